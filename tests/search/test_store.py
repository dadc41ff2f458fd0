"""The index's files, written with made vectors by tasks that run in this process."""

import random
import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sail_pdf.core.progress import Reporter
from sail_pdf.embedding.models.embedding import Model
from sail_pdf.embedding.terms import stem
from sail_pdf.search.build.embedding import page_id_of
from sail_pdf.search.query.matching import stems_of_words_beginning
from sail_pdf.search.query.vocabulary import Vocabulary
from sail_pdf.search.store import codes, merging, segments
from sail_pdf.search.store import writer as writing
from sail_pdf.search.store.index import Index
from sail_pdf.search.store.opening import open_writer
from sail_pdf.search.store.parts import stage_part
from sail_pdf.search.store.schema import NOTHING_KEPT, embedded_schema, split_into_tables

WORDS = ["anchor", "berth", "crane", "dock", "ferry", "gangway", "harbour", "jetty", "keel", "lock", "mast", "quay"]


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(merging, "PART_PAGES", 8)
    monkeypatch.setattr(merging, "SEGMENT_PAGES", 64)
    monkeypatch.setattr(segments, "POSTINGS_AT_ONCE", 20)


def opened(folder, reporter=None):
    return open_writer(
        None, Index(str(folder), Model("made", "1", "none"), {}, cluster="always"), reporter or Reporter()
    )


def add(writer, texts):
    """Commit one part. `texts` are by path and page."""
    rows = []
    for (path, page), text in texts.items():
        vector = np.random.default_rng(list(text.encode())).standard_normal(16)
        chunk = {"chunk": 0, "text": text, "embedding": vector / np.linalg.norm(vector)}
        terms = [(word, 1, 0) for word in set(text.split())]
        page_row = {"path": path, "page": page, "page_id": page_id_of(path, page), "text": text, "fingerprint": 0}
        rows.append(page_row | {"length": len(terms), "chunks": 1, "chunk_list": [chunk], "term_list": terms})
    tables = split_into_tables(pa.Table.from_pylist(rows, embedded_schema(NOTHING_KEPT)))
    writer.commit([stage_part(writer.place, tables)])


def finish(writer):
    writer.settle()
    writer.cluster()


def documents(numbers, pages=2):
    return {
        (f"/{n:03}.pdf", page): f"{WORDS[n % 12]} {WORDS[page]} n{n}" for n in numbers for page in range(1, pages + 1)
    }


def counted(index, table):
    """The rows of the files that the manifest names."""
    return [row for name in index.contents()[table] for row in pq.read_table(index.file(table, name)).to_pylist()]


def texts_in(index):
    return sorted(((row["path"], row["page"]), row["text"]) for row in counted(index, "chunks"))


def check_finished(folder, expected):
    """All that a plain reader sees, in every table, is the expected pages and no more."""
    index = Index.load(str(folder))
    assert texts_in(index) == sorted(expected.items()) and not index.loose_parts and not index.unsettled
    files = {Path(index.file(table, name)) for table, names in index.contents().items() for name in names}
    assert set(folder.rglob("*.parquet")) == files
    key_of = {row["page_slot"]: (row["path"], row["page"]) for row in counted(index, "pages")}
    assert sorted(key_of[row["page_slot"]] for row in counted(index, "vectors")) == sorted(expected)
    postings = sorted((word, key) for key, text in expected.items() for word in set(text.split()))
    assert sorted((row["term"], key_of[row["page_slot"]]) for row in counted(index, "postings")) == postings
    assert sum(row["count"] for row in counted(index, "vocabulary")) == len(postings)
    assert sorted(row["path"] for row in counted(index, "documents")) == sorted({path for path, _ in expected})
    for row in counted(index, "directory"):
        run = [key_of[row["first_slot"] + number] for number in range(row["pages"])]
        assert run == sorted(key for key in expected if key[0] == row["path"])
    for name in index.segments:
        for table, key in ("postings", ["term", "page_slot"]), ("vectors", ["cluster"]):
            keys = [tuple(row.values()) for row in pq.read_table(index.file(table, name), columns=key).to_pylist()]
            assert keys == sorted(keys)


@pytest.mark.parametrize("seed", range(2))
def test_any_additions_changes_and_removals_leave_every_table_right(tmp_path, seed):
    chance, expected = random.Random(seed), {}
    for _ in range(5):
        with opened(tmp_path) as writer:
            for _ in range(chance.randint(1, 3)):
                keys = {(f"/{chance.randrange(20)}.pdf", chance.randint(1, 4)) for _ in range(chance.randint(1, 20))}
                texts = {key: " ".join(chance.sample(WORDS, 3)) for key in sorted(keys)}
                add(writer, texts)
                expected |= texts
            removed = chance.sample(sorted(expected), len(expected) // 8)
            writer.commit(removed=[page_id_of(*key) for key in removed])
            expected = {key: text for key, text in expected.items() if key not in removed}
            finish(writer)
        check_finished(tmp_path, expected)


def test_adding_a_hundredth_rebuilds_neither_the_clusters_nor_any_full_part(tmp_path):
    with opened(tmp_path) as writer:
        add(writer, documents(range(100)))
        finish(writer)
        before = writer.index
        add(writer, documents([100]))
        finish(writer)
    after = writer.index
    assert len(before.segments) == 4 and after.clustering == before.clustering
    assert before.segments.items() <= after.segments.items() and before.parts.items() <= after.parts.items()
    check_finished(tmp_path, documents(range(101)))


def test_many_additions_leave_few_segments_and_clusters_that_fit_the_size(tmp_path):
    with opened(tmp_path) as writer:
        for start in range(0, 32, 4):
            add(writer, documents(range(start, start + 4)))
            finish(writer)
    assert len(writer.index.parts) == 8 and len(writer.index.segments) <= 2
    assert 4 * writer.index.clustering.chunks >= 64


def test_a_kill_before_any_step_of_committing_merging_or_clustering_loses_nothing(tmp_path, monkeypatch):
    folder, copies = tmp_path / "index", []
    old, new = documents(range(2)), documents(range(1, 7), pages=3)

    def after_a_copy(step):
        def run(*arguments):
            copies.append(shutil.copytree(folder, tmp_path / str(len(copies))))  # just what a kill would leave
            return step(*arguments)

        return run

    with opened(folder) as writer:
        add(writer, old)
        finish(writer)
        first_clustering = writer.index.clustering
        with monkeypatch.context() as patch:
            for owner, name in (writing, "move"), (writing, "delete"), (Index, "publish"):
                patch.setattr(owner, name, after_a_copy(getattr(owner, name)))
            add(writer, new)
            finish(writer)
        assert writer.index.clustering != first_clustering
    assert len(copies) > 50
    for number, copy in enumerate(copies):
        (index := Index.load(str(copy))).check()
        saved = dict(texts_in(index))
        assert texts_in(index) in (sorted(old.items()), sorted((old | new).items()))
        if number % 7 == 0:
            with opened(copy) as writer:
                finish(writer)
            check_finished(copy, saved)


@pytest.mark.parametrize("table", ["vectors", "postings", "centroids"])
def test_a_damaged_lookup_table_is_made_again_and_no_page_is_lost(tmp_path, table):
    with opened(tmp_path) as writer:
        add(writer, documents(range(6)))
        finish(writer)
    next((tmp_path / table).iterdir()).write_bytes(b"")
    reporter = Reporter()
    with opened(tmp_path, reporter) as writer:
        finish(writer)
    assert "is made again" in reporter.notices[0]
    check_finished(tmp_path, documents(range(6)))


def test_the_compact_copy_estimates_inner_products_in_sql(sail):
    chance = np.random.default_rng(0)
    centroids = (chance.standard_normal((4, 100)) / 16 + 0.05).astype(np.float32)  # 100 is no multiple of 64
    clusters = chance.integers(4, size=500)
    differences = (chance.standard_normal((500, 100)) / 16).astype(np.float32)
    question = centroids[0] + differences[0]
    compact = pa.table(codes.encode(centroids[clusters] + differences, clusters, centroids))
    estimates = (
        sail.createDataFrame(compact).selectExpr(codes.estimate_in_sql(question, centroids)).toArrow()[0].to_numpy()
    )
    exact = differences @ question
    assert np.std(estimates - exact) < 0.45 * np.std(exact) and abs(np.mean(estimates - exact)) < 0.005


@pytest.mark.parametrize(
    "word", ["running", "happiness", "nationalities", "sensibility", "hoping", "dying", "generalizations", "agencies"]
)
def test_every_prefix_of_a_word_leads_to_its_term(word):
    for prefix in (word[:size] for size in range(2, len(word) + 1)):
        assert stem(word).startswith(prefix) or stem(word) in stems_of_words_beginning(prefix)


def test_the_vocabulary_adds_up_its_segments_and_finds_compounds():
    def table(**counts):
        return pa.table({"term": pa.array(counts, pa.string()), "count": pa.array(counts.values(), pa.int32())})

    one = table(**{"2024": 1, "hafen": 2, "hafengebuhr": 3, "zoll": 1})
    vocabulary = Vocabulary([one, table(gebuhr=1, zoll=4, zollgebuhr=2, über=1), table()])
    assert vocabulary.pages_with(["zoll", "2024", "0", "über", "üz", "haf"]) == {"zoll": 5, "2024": 1, "über": 1}
    assert vocabulary.compounds_of("gebuhr") == {"hafengebuhr": 3, "zollgebuhr": 2}
    assert vocabulary.compounds_of("buhrzoll") == {}

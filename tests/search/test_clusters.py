"""A clustered index gives the hits of an exact search, and reads only a part of itself."""

import itertools
import json
import shutil
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sail_pdf import Error, SearchIndex, write_index
from sail_pdf.search.query import clustered, keywords, nearest, retrieval
from sail_pdf.search.store import merging
from sail_pdf.search.store.index import Index
from support import wait_for

THINGS = ["ferry", "crane", "orchard", "violin", "glacier", "bakery", "telescope", "locomotive", "beehive", "archive"]
EVENTS = ["was repaired", "caught fire", "was sold", "is insured", "was inspected", "is running late"]
PLACES = ["in Bergen", "near Porto", "at dawn", "last winter", "by the council"]
PAGES = [f"The {thing} {event} {place}." for thing, event, place in itertools.product(THINGS, EVENTS, PLACES)]
COMPANIES = ["Zorvex", "Quillam", "Brandmere", "Ostrava", "Kelpwick"]
DOCUMENTS = {
    f"/files/{number % 3}/{name}.pdf": [f"{name} Holdings\n{name} Holdings yearly report", *PAGES[number::5]]
    for number, name in enumerate(COMPANIES)
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, sail, pages_table):
    folder = tmp_path_factory.mktemp("clusters")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(merging, "PART_PAGES", 100)
        patch.setattr(merging, "SEGMENT_PAGES", 200)
        write_index(pages_table(folder / "pages", DOCUMENTS), folder / "index", cluster="always", spark=sail)
    assert len(Index.load(str(folder / "index")).segments) > 1
    return folder


@pytest.fixture(scope="module")
def index(folder, sail):
    with SearchIndex(folder / "index", spark=sail) as opened:
        yield opened


@pytest.fixture(autouse=True)
def limits_in_scale(monkeypatch):
    """With these, 300 pages are searched as a million are."""
    monkeypatch.setattr(nearest, "PROBED_CLUSTERS", 8)
    monkeypatch.setattr(keywords, "RARE_POSTINGS", 40)
    monkeypatch.setattr(keywords, "SAMPLED_PAGES", 100)
    monkeypatch.setattr(clustered, "SPARE_CANDIDATES", 10)
    monkeypatch.setattr(clustered, "MOST_TAKEN_WHOLE", 10)
    monkeypatch.setattr(clustered, "MOST_FAVOURED_CHUNKS", 1)
    monkeypatch.setattr(retrieval, "MOST_EXACT_CHUNKS", 70)


def found(index, question, k=3, **flags):
    return {hit.chunk_id: hit.score for hit in index.search(question, k, rerank=False, **flags)}


@pytest.mark.parametrize(
    ("question", "flags"),
    [
        ("which violin caught fire in Bergen", {}),
        ("a burning boat", {"mode": "vector"}),
        ("glacier inspected winter", {"mode": "keyword"}),
        ("a burning boat", {"where": "path NOT LIKE '%Zorvex%'"}),
        ("was the crane of Quillam sold", {}),
        ("was the crane of Quillam or Kelpwick sold", {}),
        ("a burning boat -ferry", {}),
        ("a burning boat +porto", {}),
    ],
)
def test_the_first_hits_are_those_of_an_exact_search(index, question, flags):
    exact = found(index, question, exact=True, **flags)
    # The hits are the same. Their scores rest on statistics that a random sample of 100 pages gives here.
    assert len(exact) == 3 and found(index, question, **flags) == pytest.approx(exact, rel=0.35)


@pytest.mark.parametrize(
    ("question", "pages"),
    [('"is running late"', 50), ("runni* +violin", 5), ('"fire caught" +nowhere', 0), ("telesc*", 30)],
)
def test_phrases_and_prefixes_find_every_page(index, question, pages):
    hits = found(index, question, k=100)
    assert len(hits) == pages and hits.keys() == found(index, question, k=100, exact=True).keys()


def test_a_narrow_filter_is_exact_to_the_last_digit(index, monkeypatch):
    monkeypatch.setattr(clustered.ClusteredIndex, "rank", None)
    hits = found(index, "a burning boat", k=100, path="Quillam.pdf")
    assert len(hits) == 61 and hits == found(index, "a burning boat", k=100, path="Quillam.pdf", exact=True)


def test_a_query_does_not_read_the_parts_that_hold_no_candidate(folder, tmp_path, sail):
    """Here the parts that have no hit, and all parts' terms, are noise that only their footers hide."""
    copy = shutil.copytree(folder / "index", tmp_path / "index")
    for file in [*copy.glob("terms/*"), *copy.glob("chunks/*"), *copy.glob("pages/*")]:
        if file.parent.name == "terms" or "/files/1/Quillam.pdf" not in pq.read_table(file)["path"].to_pylist():
            data, columns = file.read_bytes(), pq.read_metadata(file).row_group(0).to_dict()["columns"]
            size = sum(column["total_compressed_size"] for column in columns)
            file.write_bytes(data[:4] + b"\xff" * size + data[4 + size :])
    with SearchIndex(copy, spark=sail) as index:
        assert [hit.file for hit in index.search('"Quillam Holdings"')] == ["Quillam.pdf"]
        with pytest.raises(Error, match="is damaged"):
            index.search('"Quillam Holdings"', exact=True)


def test_a_file_that_goes_missing_under_an_open_index_is_an_error(folder, tmp_path, sail):
    copy = shutil.copytree(folder / "index", tmp_path / "index")
    with SearchIndex(copy, spark=sail) as index:
        assert found(index, "violin")
        next(copy.glob("vectors/*")).unlink()
        with pytest.raises(Error, match="is missing"):
            index.search("violin")


STALLS_WHILE_CLUSTERING = """
import pathlib, sys, time
from sail_pdf.search import main
from sail_pdf.search.store import merging, segments

def stall(*_, mark=sys.argv.pop()):
    pathlib.Path(mark).touch()
    time.sleep(600)

segments.directory_of, merging.PART_PAGES = stall, 100
main.main()
"""


def test_after_a_kill_while_clustering_all_is_found_and_the_same_command_finishes(folder, tmp_path, sail):
    copy, more, mark = (
        shutil.copytree(folder / "index", tmp_path / "index"),
        tmp_path / "more.parquet",
        tmp_path / "mark",
    )
    pq.write_table(pa.table({"path": ["/zoo.pdf"], "page": [1], "text": ["Walruses eat clams."]}), more)
    run = subprocess.Popen([sys.executable, "-c", STALLS_WHILE_CLUSTERING, "index", more, "--index", copy, mark])
    try:
        wait_for(lambda: mark.exists() or run.poll() is not None)
        assert run.poll() is None
    finally:
        run.kill()
        run.wait()
    killed = Index.load(str(copy))
    assert killed.segments and killed.loose_parts
    with SearchIndex(copy, spark=sail) as index:
        for _ in ("killed", "finished"):
            assert index.search("sea mammals", mode="vector")[0].file == "zoo.pdf"
            assert index.search("walrus", mode="keyword")[0].file == "zoo.pdf"
            assert "violin caught fire in Bergen" in index.search("violin fire Bergen", rerank=False)[0].text
            assert write_index(more, copy, spark=sail).pages_embedded == 0
    assert not Index.load(str(copy)).loose_parts and not list(copy.glob("_staging/*"))


def test_an_index_remembers_how_it_is_to_be_clustered(folder, tmp_path, sail):
    copy = shutil.copytree(folder / "index", tmp_path / "index")
    assert write_index(folder / "pages", copy, cluster="auto", spark=sail).pages_embedded == 0
    manifest = json.loads((copy / "index.json").read_text())
    assert (manifest["cluster"], manifest["segments"]) == ("auto", {}) and not list(copy.glob("vectors/*"))
    with pytest.raises(Error, match="--cluster"):
        write_index(folder / "pages", copy, cluster="yes", spark=sail)

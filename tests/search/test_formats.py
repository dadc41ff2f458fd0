"""Indexes of older formats answer as they are, and are upgraded without embedding anything."""

import json
import shlex
import shutil

import pyarrow.parquet as pq
import pytest

from sail_pdf import Error, SearchIndex, write_index
from sail_pdf.search.build import embedding
from sail_pdf.search.store import writer
from sail_pdf.search.store.index import Index
from support import ROOT

QUERY = '"five days" refund'


class Killed(BaseException):
    pass


@pytest.fixture
def hits(sail):
    def search(index, question=QUERY, **flags):
        with SearchIndex(index, spark=sail) as opened:
            return opened.search(question, rerank=False, **flags)

    return search


def released(version, tmp_path):
    return shutil.copytree(ROOT / "tests" / "released" / f"format-{version}", tmp_path / "work")


def vectors_of(index):
    return {row["chunk_id"]: row["embedding"] for row in pq.read_table(index / "chunks").to_pylist()}


def files_of(index):
    return {file: file.read_bytes() for file in index.rglob("*") if file.is_file()}


@pytest.mark.parametrize("version", [1, 2])
def test_an_old_index_answers_untouched_and_is_upgraded_with_its_vectors(version, tmp_path, sail, hits, pages_table):
    index = released(version, tmp_path) / "index"
    files, vectors = files_of(index), vectors_of(index)
    (before,) = hits(index)
    assert (before.file, before.page) == ("letter.pdf", 2) and before.text in before.passage
    assert hits(index, where="year IS NULL") == [before] and files_of(index) == files

    empty_page = pages_table(tmp_path / "pages", {"/blank.pdf": [""]})
    assert write_index(empty_page, index, cluster="always", spark=sail).pages_embedded == 0
    assert Index.load(str(index)).version == 3 and vectors_of(index) == vectors
    assert [hit.chunk_id for hit in hits(index)] == [before.chunk_id]
    described = {path.rpartition("/")[2] for path in pq.read_table(index / "documents")["path"].to_pylist()}
    assert described >= {"letter.pdf", "fares.pdf"}


def test_the_table_of_an_index_of_format_2_changes_nothing_in_it_until_a_refresh(tmp_path, sail, monkeypatch):
    work = released(2, tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(embedding, "embed_passage", None)
        assert write_index(work / "pages", work / "index", spark=sail).pages == 4
    write_index(work / "pages", work / "index", refresh=True, spark=sail)
    assert set(pq.read_table(work / "index/pages")["chunk_format"].to_pylist()) == {3}


@pytest.mark.parametrize("moves", [0, 3, 7])  # the upgrade moves five files, and so does the commit after it
def test_format_1_says_how_to_upgrade_and_answers_if_that_is_killed(tmp_path, sail, hits, monkeypatch, moves):
    def move_some(*paths, move=writer.move):
        if not allowed:
            raise Killed
        move(*paths)
        allowed.pop()

    work, allowed = released(1, tmp_path), [None] * moves
    index = work / "index"
    before = hits(index)
    command = shlex.split(before.notices[0].partition("To upgrade them: ")[2])
    assert command[:2] == ["sail-pdf-search", "index"] and command[3:] == ["--index", str(index), "--refresh"]
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(writer, "move", move_some)
        write_index(work / "pages", index, refresh=True, spark=sail)
    assert hits(index) == before and before[0].boxes == []
    assert not write_index(work / "pages", index, refresh=True, spark=sail).notices
    assert any("five days" in text for text in pq.read_table(index / "pages")["text"].to_pylist())


def test_a_missing_damaged_or_newer_index_is_refused(tmp_path, hits):
    with pytest.raises(Error, match="there is no index"):
        hits(tmp_path / "index")
    index = released(2, tmp_path) / "index"
    next((index / "terms").iterdir()).unlink()
    with pytest.raises(Error, match="is missing"):
        hits(index)
    (index / "index.json").write_text(json.dumps({"sail_pdf_index": 4}))
    with pytest.raises(Error, match="has format 4"):
        hits(index)

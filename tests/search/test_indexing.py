import os
import shutil

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from drawn import SENTENCES
from sail_pdf import Error, write_index
from sail_pdf.core.progress import Reporter
from sail_pdf.search.build import embedding, indexing, reading
from sail_pdf.search.query.searcher import Searcher
from sail_pdf.search.store import merging
from sail_pdf.search.store.opening import Choices, index_as_chosen, open_writer
from support import OCR, run_script, save, scanned_pdf, typed_pdf


@pytest.fixture
def folder(tmp_path):
    typed_pdf(tmp_path / "pdfs/harbour.pdf", "Pilots board at dawn.", "Fees are due monthly.", "Tugs cost extra.")
    typed_pdf(tmp_path / "pdfs/old/garden.PDF", "Roses need pruning.")
    return tmp_path / "pdfs"


@pytest.fixture
def index(tmp_path):
    return tmp_path / "index"


def contents(index):
    """What a plain reader of the index sees."""
    return sorted((row["doc"], row["page"], row["text"]) for row in pq.read_table(index / "chunks").to_pylist())


def snapshot(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def is_on_disk(word, index):
    files = [file for file in snapshot(index) if file.name not in ("index.json", "_lock")]
    return any(word in str(pq.read_table(file).to_pylist()).lower() for file in files)


def only_embed(monkeypatch, *texts):
    embed = embedding.embed_passage

    def guarded(text, model):
        assert text in texts
        return embed(text, model)

    monkeypatch.setattr(embedding, "embed_passage", guarded)


def test_the_chunks_are_plain_parquet(folder, index, cli):
    assert "2 documents, 4 pages, 4 chunks" in cli("index", folder, "--index", index).out
    query = "SELECT chunk_id, path, doc, page, chunk, text, typeof(embedding), len(embedding) FROM read_parquet(?)"
    path = str(folder / "harbour.pdf")
    row = (f"{path}:2:0", path, "harbour.pdf", 2, 0, "Fees are due monthly.", "FLOAT[]", 384)
    assert row in duckdb.execute(query, [f"{index}/chunks/*.parquet"]).fetchall()


def test_only_new_text_is_embedded(folder, index, cli, ask, monkeypatch):
    monkeypatch.setattr(merging, "PART_PAGES", 2)
    monkeypatch.setattr(indexing, "SAVE_SECONDS", 0)
    cli("index", folder, "--index", index)
    before = snapshot(index / "chunks")
    with monkeypatch.context() as patch:
        patch.setattr(reading, "isolated_once", None)
        assert "embedded: 0. Pages whose vectors were reused: 0." in cli("index", folder, "--index", index).out
    assert snapshot(index / "chunks") == before

    (folder / "old/garden.PDF").rename(folder / "roses.pdf")
    (folder / "old").rmdir()
    typed_pdf(folder / "harbour.pdf", "Cranes lift boxes.", "Pilots board at dawn.")
    with monkeypatch.context() as patch:
        only_embed(patch, "Cranes lift boxes.")
        out = cli("index", folder, "--index", index, "--prune", "--workers", 1).out
    assert "embedded: 1. Pages whose vectors were reused: 2." in out
    assert is_on_disk("pilot", index) and not any(is_on_disk(word, index) for word in ("tug", "fee", "garden"))

    cli("index", folder, "--index", index.with_name("afresh"))
    assert ask(index, "pilots and roses") == ask(index.with_name("afresh"), "pilots and roses")
    assert contents(index) == contents(index.with_name("afresh"))


def test_only_prune_removes_and_only_beneath_its_inputs(folder, index, cli, tmp_path):
    other = typed_pdf(tmp_path / "pdfs-2/other.pdf", "Kept elsewhere.")
    cli("index", folder, other, "--index", index)
    other.unlink()
    shutil.rmtree(folder / "old")
    cli("index", folder, "--index", index)
    assert is_on_disk("rose", index)
    assert "pruned: 1." in cli("index", folder, "--index", index, "--prune").err
    assert not is_on_disk("rose", index) and is_on_disk("elsewhere", index)
    (folder / "harbour.pdf").unlink()
    with pytest.raises(Error, match="no PDF"):
        cli("index", folder, "--index", index, "--prune")
    assert is_on_disk("pilot", index)


def test_a_pages_table_is_kept_current_and_pruned(index, cli, pages_table, tmp_path):
    pages = pages_table(tmp_path / "pages", {"/a.pdf": ["Apples.", "Pears."], "/b.pdf": ["Plums.", None]})
    second = pages_table(tmp_path / "second", {"/c.pdf": ["Figs."]})
    assert "/b.pdf, page 2: no text" in cli("index", pages, second, "--index", index).err
    pages_table(pages, {"/a.pdf": ["Quinces."]})
    cli("index", pages, "--index", index)
    assert contents(index) == [("a.pdf", 1, "Quinces."), ("b.pdf", 1, "Plums."), ("c.pdf", 1, "Figs.")]
    cli("index", pages, "--index", index, "--prune")
    assert contents(index) == [("a.pdf", 1, "Quinces."), ("c.pdf", 1, "Figs.")]
    pq.write_table(pq.read_table(pages).slice(0, 0), pages / "pages.parquet")
    with pytest.raises(Error, match="no rows"):
        cli("index", pages, "--index", index, "--prune")
    assert len(contents(index)) == 2


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"path": ["/a"], "text": ["x"]}, "no column page"),
        ({"path": ["/a", "/a"], "page": [1, 1], "text": ["x", "y"]}, "2 with path /a and page 1"),
        ({"path": ["/a"], "page": ["iv"], "text": ["x"]}, "a page number"),
    ],
)
def test_a_table_that_would_lose_text_is_refused(index, cli, tmp_path, columns, message):
    pq.write_table(pa.table(columns), tmp_path / "pages.parquet")
    with pytest.raises(Error, match=message):
        cli("index", tmp_path / "pages.parquet", "--index", index)
    assert not index.exists()


def test_what_cannot_be_searched_is_named_on_every_run(folder, index, cli):
    typed_pdf(folder / "gaps.pdf", "", "", "Some text.", "")
    typed_pdf(folder / "locked.pdf", "Secret plans.", password="sesame")
    save(folder / "fake.pdf", b"<html>")
    for _ in range(2):
        err = cli("index", folder, "--index", index).err
        assert "gaps.pdf, page 1-2, 4: no text" in err and "Pages without text: 3. Files that failed: 2." in err
        assert "locked.pdf: the file is locked" in err and "fake.pdf: the file is not a PDF" in err
        assert f"uv run {OCR} {folder} --out pages" in err
    assert "locked.pdf" not in cli("index", folder, "--index", index, "--password=no", "--password=sesame").err
    cli("index", folder, "--index", index)
    assert is_on_disk("secret plans", index) and not is_on_disk("sesame", index)


def test_a_scan_is_found_through_ocr_and_stays_found(index, cli, ask, tmp_path):
    scans = tmp_path / "scans"
    scan = scanned_pdf(scans / "waiver.pdf", "A master who refuses a pilot must sign the waiver.")
    typed_pdf(scans / "typed.pdf", "Roses need pruning.")
    assert "waiver.pdf, page 1: no text" in cli("index", scans, "--index", index).err
    run_script(OCR, scans, "--out", tmp_path / "pages")
    assert "embedded: 1. Pages whose vectors were reused: 1." in cli("index", tmp_path / "pages", "--index", index).out
    assert "no text" not in cli("index", scans, "--index", index).err
    hit = ask(index, "Who signs the waiver?")[0]
    assert (hit["path"], hit["page"]) == (str(scan), 1) and "refuses a pilot" in hit["text"]

    typed_pdf(scan, "Typed up since.")
    cli("index", scans, "--index", index)
    assert ("waiver.pdf", 1, "Typed up since.") in contents(index) and not is_on_disk("refuses", index)


@pytest.mark.parametrize("name", ["notes.txt", "index.json", "chunks/part.parquet"])
def test_another_folder_is_refused_and_untouched(folder, index, cli, name):
    save(index / name, b"{}")
    with pytest.raises(Error, match="not a search index"):
        cli("index", folder, "--index", index)
    assert snapshot(index) == {index / name: b"{}"}


def test_a_second_writer_is_refused(folder, index, cli):
    with (
        open_writer(None, index_as_chosen(str(index), Choices()), Reporter()),
        pytest.raises(Error, match="another run is writing"),
    ):
        cli("index", folder, "--index", index)


@pytest.mark.parametrize("writes_that_succeed", [2, 4])  # before a part's last file, and before the manifest
def test_a_failed_save_leaves_the_old_answers(folder, index, cli, ask, monkeypatch, writes_that_succeed):
    cli("index", folder, "--index", index)
    before = ask(index, "pilots")
    typed_pdf(folder / "harbour.pdf", "Cranes lift boxes.")
    fsyncs = [os.fsync] * writes_that_succeed

    def fsync(file):
        if not fsyncs:
            raise OSError("No space left on device")
        fsyncs.pop()(file)

    with monkeypatch.context() as patch, pytest.raises(Error, match="No space"):
        patch.setattr(os, "fsync", fsync)
        cli("index", folder, "--index", index)
    assert ask(index, "pilots") == before
    cli("index", folder, "--index", index)
    assert contents(index) == [("garden.PDF", 1, "Roses need pruning."), ("harbour.pdf", 1, "Cranes lift boxes.")]
    assert len(snapshot(index)) == 7  # one part of each table, the manifest and the lock


def test_a_query_starts_again_if_its_parts_are_replaced(folder, index, cli, ask, run_here, monkeypatch, capsys):
    cli("index", folder, "--index", index)
    typed_pdf(folder / "cranes.pdf", "Cranes lift boxes.")
    fetch = Searcher.fetch

    def write_meanwhile(searcher, pages):
        monkeypatch.undo()
        run_here("index", folder, "--index", index)
        capsys.readouterr()
        return fetch(searcher, pages)

    monkeypatch.setattr(Searcher, "fetch", write_meanwhile)
    assert ask(index, "cranes")[0]["file"] == "cranes.pdf"


@pytest.mark.parametrize("first_input", ["pdfs", "earlier"])
def test_a_table_prunes_only_what_came_from_it(folder, index, cli, pages_table, tmp_path, first_input):
    harbour, garden = str(folder / "harbour.pdf"), str(folder / "old/garden.PDF")
    pages_table(tmp_path / "earlier", {harbour: ["Pilots."], garden: ["Roses."]})
    beside, elsewhere = typed_pdf(folder / "new.pdf", "Lilies."), typed_pdf(tmp_path / "pdfs-2/other.pdf", "Figs.")
    cli("index", tmp_path / first_input, beside, elsewhere, "--index", index)
    (folder / "old/garden.PDF").unlink()
    elsewhere.unlink()
    cli("index", pages_table(tmp_path / "pages", {harbour: ["Pilots."]}), "--index", index, "--prune")
    assert [doc for doc, _, _ in contents(index)] == ["garden.PDF", "harbour.pdf", "new.pdf", "other.pdf"]


def test_an_index_inside_its_pages_table_is_refused(cli, pages_table, tmp_path):
    pages = pages_table(tmp_path / "pages", {"/a.pdf": ["Apples."]})
    with pytest.raises(Error, match="outside the pages table"):
        cli("index", pages, "--index", pages / "index")
    assert not (pages / "index").exists()


def test_a_table_of_several_parts_without_blocks_is_added_to(index, cli, pages_table, tmp_path):
    pages = pages_table(tmp_path / "pages", {f"/{n}.pdf": [f"Pier {n}."] for n in range(40)})
    cli("index", pages, "--index", index)
    pq.write_table(pa.table({"path": ["/new.pdf"], "page": [1], "text": ["Figs."]}), pages / "more.parquet")
    assert "embedded: 1. Pages whose vectors were reused: 0." in cli("index", pages, "--index", index).out


def test_an_emptied_folder_is_named_and_kept_unless_a_limit_allows_it(folder, index, sail):
    write_index(folder, index, spark=sail)
    (folder / "old/garden.PDF").unlink()
    summary = write_index(folder, index, prune=True, spark=sail)
    assert f"{folder / 'old'} is empty" in summary.notices[0] and is_on_disk("rose", index)
    assert write_index(folder, index, prune=True, max_prune=1, spark=sail).documents_pruned == 1
    assert not is_on_disk("rose", index)


@pytest.mark.skipif(os.name != "posix", reason="needs modes")
def test_a_new_index_is_as_private_as_its_inputs_and_an_old_one_says_if_it_is_not(index, pages_table, tmp_path, sail):
    def open_to_others(folder):
        return [
            place for place in [folder, *folder.rglob("*")] if place.stat().st_mode & 0o077 and place.name != "_lock"
        ]

    pages = pages_table(tmp_path / "pages", {"/a.pdf": ["Apples."]})
    pages.chmod(0o755)
    (pages / "pages.parquet").chmod(0o600)
    write_index(pages, index, cluster="always", spark=sail)
    assert not open_to_others(index)
    index.chmod(0o755)
    assert "Other users can read" in write_index(pages, index, spark=sail).notices[0]
    locked = typed_pdf(tmp_path / "locked.pdf", "Secret plans.", password="sesame")
    assert "Other users can read" in write_index(locked, index, password="sesame", spark=sail).notices[0]
    write_index(locked, tmp_path / "second", password="sesame", spark=sail)
    assert not open_to_others(tmp_path / "second")


def test_of_two_tables_with_one_path_the_last_counts_on_every_run(index, pages_table, tmp_path, sail):
    tables = [pages_table(tmp_path / word, {"/a.pdf": [word]}) for word in ("Apples", "Pears")]
    for embedded in (1, 0):
        assert write_index(tables, index, spark=sail).pages_embedded == embedded
        assert contents(index) == [("a.pdf", 1, "Pears")]


def test_the_size_of_chunks_is_recorded(tmp_path, index, pages_table, sail):
    pages = pages_table(tmp_path / "pages", {"/a.pdf": [" ".join(SENTENCES)]})
    assert write_index(pages, index, chunk_tokens=48, spark=sail).chunks == 3
    pages_table(pages, {"/b.pdf": [" ".join(SENTENCES[::-1])]})
    assert write_index(pages, index, spark=sail).chunks == 6
    with pytest.raises(Error, match="has chunks of 48 tokens"):
        write_index(pages, index, chunk_tokens=64, spark=sail)

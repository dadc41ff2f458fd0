"""What an earlier release wrote and offered still works.

released/format-1 was written by commit b2ad2fa and released/format-2 by 0348f70, each from the PDFs beside it as
s3://archive/pdfs.
"""

import importlib
import shutil

import duckdb
import pytest

import sail_pdf
from sail_pdf.pages import writer
from sail_pdf.pages.formats import kind_of_old_error
from support import ROOT, rows_of, typed_pdf

RELEASED = ROOT / "tests" / "released"
NAMES = {
    "sail_pdf_reader": ["NAME", "read_page"],
    "sail_pdf.datasource": ["PdfDataSource", "read_pdf"],
    "sail_pdf.datasource.main": ["PdfDataSource", "read_pdf"],
    **{f"sail_pdf.{job}.main": ["main"] for job in ("ocr", "search", "searchable", "review")},
}


@pytest.mark.parametrize("module", NAMES)
def test_released_names_are_still_offered(module):
    imported = importlib.import_module(module)
    assert all(name in imported.__all__ and getattr(imported, name) for name in NAMES[module])


def cut_down_to(value, model):
    """Without the fields, at any depth, that the model lacks."""
    if isinstance(model, dict):
        return {name: cut_down_to(value[name], field) for name, field in model.items()}
    if isinstance(model, list):
        return [cut_down_to(item, counterpart) for item, counterpart in zip(value, model, strict=True)]
    return value


@pytest.mark.parametrize(("release", "pages_with_text"), [("format-1", 3), ("format-2", 4)])
def test_a_released_table_and_index_are_queried_and_added_to_with_no_page_read_again(
    tmp_path, sail, release, pages_with_text
):
    def best(question):
        with sail_pdf.SearchIndex(index, spark=sail) as opened:
            hit = opened.search(question)[0]
        return hit.file, hit.page

    work = shutil.copytree(RELEASED / release, tmp_path / "work")
    pdfs, pages, index = work / "pdfs", work / "pages", work / "index"
    released = rows_of(pages)
    assert best("How much is a ticket?") == ("fares.pdf", 1)
    assert sail_pdf.write_index(pages, tmp_path / "new", spark=sail).pages == pages_with_text

    typed_pdf(pdfs / "new.pdf", "Walruses eat clams.")
    assert sail_pdf.write_pages(pdfs, pages, spark=sail).pages_read == 1
    kept = [row for row in rows_of(pages) if row["path"].startswith("s3:")]
    assert cut_down_to(kept, released) == released
    assert sail_pdf.write_index(pages, index, spark=sail).pages_embedded == 1
    assert (best("walrus"), best("refund")) == (("new.pdf", 1), ("letter.pdf", 2))


@pytest.mark.parametrize("parts_done", [1, 2])
def test_a_table_of_format_2_opens_whole_at_every_step_of_its_migration(tmp_path, sail, monkeypatch, parts_done):
    def move_some(source, target, move=writer.move):
        move(source, target)
        moved.append(target)
        if len(moved) == parts_done:
            raise KeyboardInterrupt

    pages, moved = shutil.copytree(RELEASED / "format-2" / "pages", tmp_path / "pages"), []
    released = rows_of(pages)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(writer, "move", move_some)
        with writer.open_writer(str(pages)):
            pass
    assert cut_down_to(rows_of(pages), released) == released
    cells = "SELECT max(len(block.cells)) FROM (SELECT unnest(blocks) AS block FROM read_parquet(?))"
    assert duckdb.execute(cells, [f"{pages}/*.parquet"]).fetchall() == [(12,)]
    assert sail.read.parquet(str(pages)).selectExpr("explode(blocks.cells) AS cells").where("size(cells) = 12").count()
    assert sail_pdf.write_index(pages, tmp_path / "index", spark=sail).pages == 4

    with writer.open_writer(str(pages)):
        pass
    migrated = {(row["file"], row["page"]): row for row in rows_of(pages)}
    (table,) = (block for block in migrated["dues.pdf", 1]["blocks"] if block["cells"])
    assert [(cell["text"], cell["x"]) for cell in table["cells"][:2]] == [("Vessel", None), ("Nights", None)]
    assert migrated["empty.pdf", None]["error_kind"] == "damaged"


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        ("reading was stopped at its limit of 0.3 seconds: --page-seconds raises it", ("time_limit", 0.3)),
        ("OCR was stopped at its limit of 4000 MB of memory", ("ocr_memory_limit", 4000)),
        ("OCR crashed (signal 6: Aborted)", ("crash", None)),
        ("the file is locked: it needs a password", ("password", None)),
        ("the file cannot be fetched: SlowDown", ("storage", None)),
    ],
)
def test_the_errors_of_older_formats_get_their_kinds(error, expected):
    assert kind_of_old_error(error) == expected

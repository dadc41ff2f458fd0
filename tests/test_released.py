"""What an earlier release wrote and offered still works.

released/format-1 was written by commit b2ad2fa and released/format-2 by 0348f70, each from the PDFs beside it as
s3://archive/pdfs.
"""

import importlib
import shutil

import pytest

import sail_pdf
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

"""Tables of format 1, --refresh, --no-layout, and pages that a run without OCR leaves half read."""

import json
import shutil

import duckdb
import pandas
import pikepdf
import pyarrow.parquet as pq
import pypdfium2 as pdfium
import pytest

import sail_pdf
from drawn import drawn, picture, text
from sail_pdf.pages import writer
from sail_pdf.pages.schema import FORMAT_1, TABLE
from support import PROSE, READERS, picture_of, rows_of, save, typed_pdf


@pytest.fixture
def old_table(tmp_path, sail):
    """Three files in three parts of format 1."""
    for name in "abc":
        typed_pdf(tmp_path / "pdfs" / f"{name}.pdf", f"Letter {name}")
        sail_pdf.write_pages(tmp_path / "pdfs", tmp_path / "pages", no_layout=True, spark=sail)
    for part in (tmp_path / "pages").glob("*.parquet"):
        pq.write_table(pq.read_table(part, columns=FORMAT_1.names), part)
    (tmp_path / "pages" / "_pages.json").write_text('{"format": 1}')
    return tmp_path / "pages"


class Killed(BaseException):
    pass


@pytest.mark.parametrize("parts_done", range(4))
def test_a_table_opens_at_every_step_of_its_migration(tmp_path, old_table, sail, monkeypatch, parts_done):
    def move_some(source, target, move=writer.move):
        if len(written) == parts_done:
            raise Killed
        written.append(move(source, target))

    written, before = [], rows_of(old_table)
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(writer, "move", move_some)
        sail_pdf.write_pages(tmp_path / "pdfs", old_table, spark=sail)
    expected = ["Letter a", "Letter b", "Letter c"]
    assert sorted(pandas.read_parquet(old_table)["text"]) == expected
    assert sorted(duckdb.execute("SELECT * FROM read_parquet(?)", [f"{old_table}/*.parquet"]).df()["text"]) == expected
    assert sorted(row.text for row in sail.read.parquet(str(old_table)).collect()) == expected
    assert sail_pdf.write_searchable(old_table, tmp_path / "copies", spark=sail).count("written") == 3

    summary = sail_pdf.write_pages(tmp_path / "pdfs", old_table, spark=sail)
    assert (summary.pages_read, summary.pages_outdated) == (0, 3)
    assert any("3. --refresh" in notice for notice in summary.notices)
    assert rows_of(old_table) == [dict.fromkeys(TABLE.names) | row for row in before]
    assert json.loads((old_table / "_pages.json").read_text()) == {"format": 3}


def test_refresh_reads_only_older_rows_and_resumes(tmp_path, old_table, sail):
    def refresh(inputs):
        summary = sail_pdf.write_pages(inputs, old_table, refresh=True, spark=sail)
        return summary.pages_read, summary.pages_outdated

    assert [refresh(tmp_path / "pdfs" / "a.pdf"), refresh(tmp_path / "pdfs"), refresh(tmp_path / "pdfs")] == [
        (1, 0),
        (2, 0),
        (0, 0),
    ]
    assert all(row["words"] and row["blocks"] and row["read_at"] for row in rows_of(old_table))


def test_no_layout_gives_the_stored_order_and_the_label(tmp_path, sail):
    def number_in_roman(pdf):
        pdf.Root.PageLabels = pikepdf.Dictionary(Nums=[0, pikepdf.Dictionary(S=pikepdf.Name.r, St=12)])

    file = save(tmp_path / "a.pdf", drawn([text(50, 200, "Below"), text(50, 100, "Above")], change=number_in_roman))
    sail_pdf.write_pages(file, tmp_path / "pages", no_layout=True, spark=sail)
    assert [(row["text"], row["words"], row["label"]) for row in rows_of(tmp_path / "pages")] == [
        ("Below\nAbove", None, "xii")
    ]


def test_a_mixed_page_is_searchable_at_once_and_completed_later(tmp_path, sail):
    def found(source, question):
        shutil.rmtree(tmp_path / "index", ignore_errors=True)
        sail_pdf.write_index(source, tmp_path / "index", spark=sail)
        with sail_pdf.SearchIndex(tmp_path / "index", spark=sail) as index:
            return index.search(question)[0].text

    content = [text(50, 70, "Walrus count"), text(50, 400, "Secret", before="1 g"), picture(30, 90, 420, 160)]
    file, pages = save(tmp_path / "a.pdf", drawn(content, image=picture_of(PROSE))), tmp_path / "pages"
    assert [sail_pdf.write_pages(file, pages, ocr="never", spark=sail).pages_read for _ in range(2)] == [1, 0]
    assert found(pages, "walrus") == found(file, "walrus") == "Walrus count"

    sail_pdf.write_pages(file, pages, reader=f"{READERS}:shade", spark=sail)
    assert [(row["status"], row["text"]) for row in rows_of(pages)] == [("ok", "Walrus count\nlight")]
    sail_pdf.write_searchable(pages, tmp_path / "copies", spark=sail)
    with pdfium.PdfDocument(tmp_path / "copies" / "a.pdf") as copy:
        assert sorted(copy[0].get_textpage().get_text_range().split()) == ["Secret", "Walrus", "count", "light"]

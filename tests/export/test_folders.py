"""Whose files the exports are."""

import pytest

import sail_pdf
from drawn import drawn, table, text
from support import save

ROWS = [["Route", "Adults", "Children"], ["Point", "70", "35"], ["Sands", "90", "45"]]
FILES = ["fares-page-1-table-1.csv", "fares.md", "fares.txt"]


@pytest.fixture
def run(tmp_path, sail):
    def run(**options):
        folders = dict.fromkeys(["text", "markdown", "tables"], tmp_path / "out")
        return sail_pdf.write_pages(tmp_path / "pdfs", tmp_path / "pages", spark=sail, **folders | options)

    save(tmp_path / "pdfs" / "2024" / "fares.pdf", drawn(table(60, 100, ROWS, [90] * 3, "grid")))
    save(tmp_path / "pdfs" / "note.pdf", drawn([text(60, 100, "A note.")]))
    return run


def names(tmp_path):
    return sorted(file.name for file in (tmp_path / "out" / "2024").iterdir())


def test_exports_come_from_the_table(run, tmp_path):
    run(text=None, markdown=None, tables=None)
    assert run().pages_read == 0
    assert names(tmp_path) == FILES
    assert "| Point | 70 | 35 |" in (tmp_path / "out" / "2024" / "fares.md").read_text()
    assert (tmp_path / "out" / "2024" / FILES[0]).read_text("utf-8-sig").splitlines()[2] == '"Sands","90","45"'


@pytest.mark.parametrize("has_ledger", [True, False], ids=["this release", "an older one"])
def test_a_changed_pdf_renews_our_files_but_not_an_edited_one(run, tmp_path, has_ledger):
    run()
    if not has_ledger:
        (tmp_path / "pages" / "_exports.json").unlink()
    edited = save(tmp_path / "out" / "2024" / "fares.md", b"My notes")
    save(tmp_path / "pdfs" / "2024" / "fares.pdf", drawn([text(60, 100, "No more fares.")]))
    assert any(edited.name in notice for notice in run().notices)
    assert edited.read_text() == "My notes"
    assert edited.with_suffix(".txt").read_text() == "No more fares."
    assert names(tmp_path) == FILES[1:]


@pytest.mark.parametrize("has_ledger", [True, False], ids=["this release", "an older one"])
def test_only_prune_removes_and_only_what_is_ours(run, tmp_path, has_ledger):
    run()
    if not has_ledger:
        (tmp_path / "pages" / "_exports.json").unlink()
    save(tmp_path / "out" / "2024" / "fares.txt", b"Corrected")
    (tmp_path / "pdfs" / "2024" / "fares.pdf").rename(tmp_path / "pdfs" / "moved.pdf")
    run()
    assert names(tmp_path) == FILES
    run(prune=True)
    assert names(tmp_path) == ["fares.txt"]
    assert (tmp_path / "out" / "moved.md").exists()

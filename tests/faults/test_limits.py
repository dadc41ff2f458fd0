"""A crash, a hang or a runaway costs one page."""

import psutil
import pytest

from support import (
    BLACK,
    LIGHT,
    OCR,
    READERS,
    SEARCH,
    hits_of,
    pages_read,
    pdf_bytes,
    rows_of,
    run_here,
    running,
    save,
    scanned_pdf,
    typed_pdf,
    unix_only,
    wait_for,
    with_costly_page,
)


@pytest.mark.parametrize("engine", [None, "cluster", "apache_spark"])
def test_a_reader_that_aborts_costs_its_page_once(engine, request, tmp_path):
    remote = ["--remote", request.getfixturevalue(engine)] if engine else []
    scan = scanned_pdf(tmp_path / "a.pdf", LIGHT, BLACK, LIGHT)
    arguments = [scan, "--out", tmp_path / "pages", "--reader", f"{READERS}:aborts_on_black", *remote]
    run_here(OCR, *arguments)
    rows = rows_of(tmp_path / "pages")
    assert [row["status"] for row in rows] == ["ok", "error", "ok"]
    assert "OCR crashed" in rows[1]["error"]
    if not engine:
        assert pages_read(run_here(OCR, *arguments)) == 0
        assert pages_read(run_here(OCR, *arguments, "--redo")) == 3


def test_a_slow_page_is_given_up_until_the_limit_is_raised(tmp_path, monkeypatch):
    monkeypatch.setenv("SAIL_PDF_PAGE_MEGABYTES", "4000")  # so that time runs out first
    arguments = [with_costly_page(tmp_path / "a.pdf", 7), "--out", tmp_path / "pages", "--page-seconds"]
    assert pages_read(run_here(OCR, *arguments, 1)) == 3
    before, costly, after = rows_of(tmp_path / "pages")
    assert (before["text"], costly["status"], after["text"]) == ("Before", "error", "After")
    assert "limit of 1 seconds" in costly["error"]
    assert pages_read(run_here(OCR, *arguments, 1)) == 0
    assert pages_read(run_here(OCR, *arguments, 1.1)) == 1


def test_a_runaway_page_stops_neither_ocr_nor_indexing(tmp_path):
    pdf, little = with_costly_page(tmp_path / "a.pdf", 7), {"SAIL_PDF_PAGE_MEGABYTES": "100"}
    run_here(OCR, pdf, "--out", tmp_path / "pages", env=little)
    assert ["limit of 100 MB" in (row["error"] or "") for row in rows_of(tmp_path / "pages")] == [False, True, False]
    assert "page 2: reading was stopped" in run_here(SEARCH, "index", pdf, "--index", tmp_path / "i", env=little).stderr
    assert hits_of(tmp_path / "i", "after")[0]["page"] == 3


def test_a_file_that_claims_pages_which_it_lacks_is_one_error(tmp_path):
    save(tmp_path / "a.pdf", pdf_bytes("Only page").replace(b"/Count 1\n", b"/Count 90000\n"))
    run_here(OCR, tmp_path / "a.pdf", "--out", tmp_path / "pages")
    (row,) = rows_of(tmp_path / "pages")
    assert row["status"] == "error" and "claims 90,000 pages" in row["error"]


@unix_only
def test_no_child_outlives_a_killed_run(tmp_path, monkeypatch):
    def has_ended(process):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE

    monkeypatch.setenv("READER_WAITS", str(waiting := tmp_path / "waiting"))
    scanned_pdf(tmp_path / "a.pdf", BLACK)
    typed_pdf(tmp_path / "b.pdf", "Typed")
    with running(OCR, tmp_path, "--out", tmp_path / "pages", "--reader", f"{READERS}:waits_on_black") as run:
        wait_for(lambda: waiting.exists() and waiting.read_text())
        children = psutil.Process(run.pid).children(recursive=True)
    assert int(waiting.read_text()) in [child.pid for child in children]
    wait_for(lambda: all(map(has_ended, children)))

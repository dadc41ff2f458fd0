"""Runs that are killed, repeated, or meet a changed archive."""

import os
import re
import shutil
import signal

import duckdb
import pytest

from support import (
    OCR,
    hasty_ocr,
    pages_read,
    run_here,
    run_script,
    running,
    scanned_pdf,
    texts,
    typed_pdf,
    unix_only,
    wait_for,
)


def saved_parts(table):
    return set(table.glob("part-1*.parquet"))


@unix_only
def test_a_killed_run_resumes_and_so_does_a_killed_redo(tmp_path):
    expected = [("long.pdf", page, f"Sheet number {page}") for page in range(1, 13)]
    pages = tmp_path / "pages"
    arguments = [scanned_pdf(tmp_path / "long.pdf", *(text for *_, text in expected)), "--out", pages, "--workers", 1]
    for flags in ([], ["--redo"]):
        before = saved_parts(pages)
        with running(hasty_ocr(tmp_path), *arguments, *flags):
            wait_for(lambda before=before: saved_parts(pages) - before)
        saved = texts(pages)
        assert saved == expected[: len(saved)]
        assert duckdb.sql(f"SELECT count(*) FROM '{pages}/*.parquet'").fetchall() == [(len(saved),)]
        assert 0 < pages_read(run_script(OCR, *arguments, *flags)) < 12
        assert texts(pages) == expected


@unix_only
def test_a_second_writer_is_refused_and_ctrl_c_saves_the_first(tmp_path):
    typed_pdf(tmp_path / "pdfs" / "a.pdf", "Read at once")
    scanned_pdf(tmp_path / "pdfs" / "b.pdf", *["Slow sheet"] * 400)
    arguments = [tmp_path / "pdfs", "--out", tmp_path / "pages", "--workers", 1]
    screen, terminal = os.openpty()
    pytest.importorskip("termios").tcsetwinsize(terminal, (24, 100))
    with running(hasty_ocr(tmp_path, SAVE_SECONDS=10_000), *arguments, stderr=terminal) as first:
        os.close(terminal)
        shown = b""
        while not re.search(rb"\| [1-9]\d*/401 \[.+<.+page", shown):  # the bar: pages, time left and rate
            shown += os.read(screen, 1000)
        assert "another run is writing" in run_script(OCR, *arguments, code=1).stderr
        assert not saved_parts(tmp_path / "pages")
        first.send_signal(signal.SIGINT)
        assert first.wait() == 130
    assert texts(tmp_path / "pages")[0] == ("a.pdf", 1, "Read at once")


def test_the_table_follows_changes_moves_and_deletions(tmp_path):
    def update(*flags):
        return pages_read(run_here(OCR, pdfs, "--out", pages, *flags))

    pdfs, pages = tmp_path / "pdfs", tmp_path / "pages"
    elsewhere = typed_pdf(tmp_path / "pdfs-2" / "elsewhere.pdf", "Elsewhere")
    for name in ("deleted", "excluded", "left", "moved", "right"):
        typed_pdf(pdfs / f"{name}.pdf", f"Born {name}")
    typed_pdf(pdfs / "changed.pdf", "First", "Second")
    typed_pdf(pdfs / "locked.pdf", "Unlocked", password="sesame")
    scanned_pdf(pdfs / "skipped.pdf", "Scanned")
    assert update(elsewhere, "--ocr", "never") == 9

    typed_pdf(pdfs / "changed.pdf", "Shorter")
    shutil.copy(pdfs / "moved.pdf", pdfs / "copy.pdf")
    for old, new in [("moved", "new name"), ("left", "spare"), ("right", "left"), ("spare", "right")]:
        (pdfs / f"{old}.pdf").rename(pdfs / f"{new}.pdf")
    (pdfs / "deleted.pdf").unlink()
    elsewhere.unlink()
    assert update("--password", "sesame") == 3  # changed, locked and skipped
    assert ("deleted.pdf", 1, "Born deleted") in texts(pages)

    os.utime(pdfs / "locked.pdf")
    assert update("--prune", "--exclude", "excluded.pdf") == 0
    expected = [
        ("elsewhere.pdf", 1, "Elsewhere"),
        ("changed.pdf", 1, "Shorter"),
        ("copy.pdf", 1, "Born moved"),
        ("excluded.pdf", 1, "Born excluded"),
        ("left.pdf", 1, "Born right"),
        ("locked.pdf", 1, "Unlocked"),
        ("new name.pdf", 1, "Born moved"),
        ("right.pdf", 1, "Born left"),
        ("skipped.pdf", 1, "Scanned"),
    ]
    assert texts(pages) == expected
    assert {path.name for path in pages.iterdir() if path.suffix != ".parquet"} <= {"_lock", "_pages.json"}

    assert update("--redo") == 6  # copies are read once, and the locked file keeps its rows
    assert texts(pages) == expected

    shutil.rmtree(pdfs)
    pdfs.mkdir()
    run_here(OCR, pdfs, "--out", pages, "--prune", code=1)
    assert texts(pages) == expected


def test_rounds_share_what_they_have_read(tmp_path):
    for number in range(5):
        typed_pdf(tmp_path / "pdfs" / f"{number}.pdf", f"Sheet {number}")
    shutil.copy(tmp_path / "pdfs" / "0.pdf", tmp_path / "pdfs" / "5.pdf")
    assert pages_read(run_script(hasty_ocr(tmp_path, ROUND_FILES=2), tmp_path / "pdfs", "--out", tmp_path / "p")) == 5
    assert [text for *_, text in texts(tmp_path / "p")] == [f"Sheet {number % 5}" for number in range(6)]


@unix_only
def test_a_full_disk_leaves_the_table_whole(tmp_path):
    def limit_file_size():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    typed_pdf(tmp_path / "pdfs" / "a.pdf", "Small", "Small too")
    typed_pdf(tmp_path / "pdfs" / "b.pdf", *(os.urandom(600).hex() for _ in range(50)))
    arguments = [tmp_path / "pdfs", "--out", tmp_path / "pages", "--ocr", "never"]
    done = run_script(hasty_ocr(tmp_path, ROUND_FILES=1), *arguments, code=1, preexec_fn=limit_file_size)
    assert "cannot write to" in done.stderr
    assert texts(tmp_path / "pages")[:2] == [("a.pdf", 1, "Small"), ("a.pdf", 2, "Small too")]

"""Workers write their own parts. Nothing shows that the client has not accepted, and nothing shows twice."""

import json
import signal
import subprocess
from functools import partial
from unittest import mock

import pytest

import sail_pdf
from sail_pdf.core import parts
from sail_pdf.ocr import committing, update
from sail_pdf.ocr.files import Inspected
from servers import free_port, sail_command, serving
from support import (
    LIGHT,
    OCR,
    READERS,
    command,
    hasty_ocr,
    new_pdf,
    rows_of,
    run_here,
    save,
    scanned_pdf,
    texts,
    typed_pdf,
    unix_only,
    wait_for,
)

DIES_WITH_A_RECEIPT = """
import os, signal
from sail_pdf.ocr import committing, main

committing.RoundInProgress.accept = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
main.main()
"""


@unix_only
def test_a_client_that_is_killed_between_receipt_and_commit_leaves_the_old_rows(tmp_path):
    arguments = [typed_pdf(tmp_path / "a.pdf", "Old"), "--out", tmp_path / "pages", "--workers", 1]
    run_here(OCR, *arguments)
    typed_pdf(tmp_path / "a.pdf", "New", "Longer")
    killed = subprocess.run(command(save(tmp_path / "dies.py", DIES_WITH_A_RECEIPT.encode()), *arguments))
    assert killed.returncode == -signal.SIGKILL and list(tmp_path.glob("pages/_staging/*/*.parquet"))
    assert texts(tmp_path / "pages") == [("a.pdf", 1, "Old")]
    run_here(OCR, *arguments)
    assert texts(tmp_path / "pages") == [("a.pdf", 1, "New"), ("a.pdf", 2, "Longer")]
    assert not (tmp_path / "pages/_staging").exists()


@unix_only
def test_a_worker_that_is_killed_keeps_what_it_had_saved(tmp_path):
    port, pages = free_port(), tmp_path / "pages"
    arguments = [
        scanned_pdf(tmp_path / "a.pdf", *[LIGHT] * 60),
        "--out",
        pages,
        "--workers",
        1,
        "--reader",
        f"{READERS}:slowly",
    ]
    with serving(sail_command(port), port, tmp_path, {"READER_SECONDS": "0.3"}) as process:
        remote = ["--remote", f"sc://127.0.0.1:{port}"]
        client = subprocess.Popen(command(hasty_ocr(tmp_path), *arguments, *remote))
        wait_for(lambda: list(pages.glob("part-1*.parquet")))
        process.kill()
    client.send_signal(signal.SIGINT)  # rather than wait while it tries to reach the server again
    client.wait()
    saved = len(rows_of(pages))
    assert 0 < saved < 60 and f"Pages read: {60 - saved}." in run_here(OCR, *arguments).stderr
    assert [row["page"] for row in rows_of(pages)] == list(range(1, 61))


@pytest.mark.parametrize("seconds", [0, 1_000], ids=["in two parts", "in one part"])
def test_a_page_that_is_read_twice_shows_once(tmp_path, sail, monkeypatch, seconds):
    def spans_twice(work, spans=committing.RoundInProgress.remaining_spans):
        once = spans(work)
        return once.union(once)

    monkeypatch.setattr(committing.RoundInProgress, "remaining_spans", spans_twice)
    monkeypatch.setattr(committing.sink, "SAVE_SECONDS", seconds)
    summary = sail_pdf.write_pages(typed_pdf(tmp_path / "a.pdf", *"123"), tmp_path / "pages", spark=sail, workers=1)
    assert summary.pages_read == 3 and [row["text"] for row in rows_of(tmp_path / "pages")] == list("123")


def report(path, pages=12):
    """Only the whole document shows that its first line is a running head."""
    pdf = new_pdf()
    for number in range(pages):
        pdf.add_page()
        pdf.set_font(size=11)
        pdf.text(40, 75, "The annual report of the harbour board")
        for line in range(12):
            pdf.text(
                40,
                110 + 14 * line,
                f"{['Ferries', 'Barges', 'Yachts'][number % 3]} paid dues {'x' * (number + line + 1)} at the quay.",
            )
    return save(path, pdf.output())


def kinds_of(table):
    return [[block["kind"] for block in row["blocks"]] for row in rows_of(table)]


def test_a_long_file_is_settled_even_if_the_run_is_stopped_just_before(tmp_path, sail, monkeypatch):
    def stop(table, paths, *_):
        if paths:
            raise KeyboardInterrupt

    pdf = report(tmp_path / "a.pdf")
    sail_pdf.write_pages(pdf, tmp_path / "whole", spark=sail)
    assert {kinds[0] for kinds in kinds_of(tmp_path / "whole")[1:]} == {"margin"}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(committing, "settle", stop)
        sail_pdf.write_pages(pdf, tmp_path / "stopped", spark=sail)
    assert kinds_of(tmp_path / "stopped") != kinds_of(tmp_path / "whole")
    assert sail_pdf.write_pages(pdf, tmp_path / "stopped", spark=sail).pages_read == 0
    assert kinds_of(tmp_path / "stopped") == kinds_of(tmp_path / "whole")


def test_the_client_writes_the_same_table_where_the_workers_cannot_reach_it(tmp_path, sail, monkeypatch):
    def rows(table):
        return [row | {"read_at": None} for row in rows_of(tmp_path / table)]

    report(tmp_path / "pdfs/long.pdf")
    typed_pdf(tmp_path / "pdfs/short.pdf", "Typed")
    assert sail_pdf.write_pages(tmp_path / "pdfs", tmp_path / "by workers", spark=sail).notices == []
    # The question is written to the client's own disk, which these workers do not share.
    monkeypatch.setattr("sail_pdf.core.spark.engine.is_embedded", lambda _: False)
    monkeypatch.setattr(parts, "read_whole", lambda path: open(f"{path}.elsewhere"))  # noqa: PTH123, SIM115
    (notice,) = sail_pdf.write_pages(tmp_path / "pdfs", tmp_path / "by client", spark=sail).notices
    assert "The workers cannot reach" in notice and rows("by client") == rows("by workers")


def test_an_event_comes_as_soon_as_its_file_is_committed(tmp_path, sail, monkeypatch):
    def note(progress):
        if progress.event:
            seen.append((progress.event.event, len(rows_of(tmp_path / "pages"))))

    seen = []
    monkeypatch.setattr(committing.sink, "SAVE_SECONDS", 0)
    for name in "abc":
        typed_pdf(tmp_path / "pdfs" / f"{name}.pdf", name)
    sail_pdf.write_pages(tmp_path / "pdfs", tmp_path / "pages", spark=sail, workers=1, progress=note)
    assert [event for event, _ in seen] == ["added"] * 3 and 1 <= seen[0][1] < 3


def test_an_unreadable_page_is_no_failure_new_or_known(tmp_path, sail):
    save(tmp_path / "pdfs/empty.pdf", b"")
    scanned_pdf(tmp_path / "pdfs/scan.pdf", "Writing that the reader does not make out")
    summary = sail_pdf.write_pages(tmp_path / "pdfs", tmp_path / "pages", reader=lambda _: ([], 0), spark=sail)
    assert [(row["status"], row["error_kind"]) for row in rows_of(tmp_path / "pages")] == [
        ("error", "damaged"),
        ("unreadable", None),
    ]
    assert (summary.event_counts["failed"], summary.known_failures) == (1, 0)


def test_a_run_whose_staging_folder_is_deleted_does_not_pass_for_complete(tmp_path, sail):
    def delete_the_sign_of_life(progress):
        for file in tmp_path.glob("pages/_staging/*/_running"):
            file.unlink()

    pdf, options = scanned_pdf(tmp_path / "a.pdf", *[LIGHT] * 60), {"reader": f"{READERS}:slowly", "workers": 1}
    with mock.patch.dict("os.environ", READER_SECONDS="0.2"), pytest.raises(sail_pdf.Error, match="has stopped"):
        sail_pdf.write_pages(pdf, tmp_path / "pages", spark=sail, progress=delete_the_sign_of_life, **options)


def test_a_limit_that_is_met_while_a_file_opens_keeps_its_rows(tmp_path, sail, monkeypatch):
    def inspect_over_the_limit(engine, files, task):
        return [Inspected(*file, error="stopped", error_kind="time_limit", error_limit=60) for file in files]

    pdf = typed_pdf(tmp_path / "a.pdf", "Typed")
    sail_pdf.write_pages(pdf, tmp_path / "pages", spark=sail, workers=1)
    monkeypatch.setattr(update, "inspect", inspect_over_the_limit)
    assert "Kept the old rows" in sail_pdf.write_pages(pdf, tmp_path / "pages", spark=sail, redo=True).notices[0]
    assert texts(tmp_path / "pages") == [("a.pdf", 1, "Typed")]


@unix_only
def test_a_refused_redo_leaves_no_trace_and_a_rewritten_part_keeps_its_mode(tmp_path, sail):
    run = partial(sail_pdf.write_pages, tmp_path / "pdfs", tmp_path / "pages", spark=sail, workers=1, prune=True)
    _, deleted = (typed_pdf(tmp_path / "pdfs" / f"{name}.pdf", name) for name in "ab")
    run()
    deleted.unlink()
    with pytest.raises(sail_pdf.Error, match="nothing was done"):
        run(redo=True, max_prune=0)
    assert json.loads((tmp_path / "pages/_pages.json").read_text()) == {"format": 3}
    (part,) = tmp_path.glob("pages/part-1*")
    part.chmod(0o600)
    assert run().files_pruned == 1 and part.stat().st_mode & 0o777 == 0o600


def test_an_interrupt_saves_the_pages_of_a_span_that_is_half_read(tmp_path, sail, monkeypatch):
    def interrupt(progress):
        if progress.done >= 2 and not interrupted:
            interrupted.append(progress.done)
            raise KeyboardInterrupt

    monkeypatch.setenv("READER_SECONDS", "1")
    interrupted, pdf = [], scanned_pdf(tmp_path / "a.pdf", *[LIGHT] * 300)
    with pytest.raises(KeyboardInterrupt):
        sail_pdf.write_pages(pdf, tmp_path / "p", reader=f"{READERS}:slowly", spark=sail, workers=1, progress=interrupt)
    assert len(rows_of(tmp_path / "p")) >= interrupted[0]

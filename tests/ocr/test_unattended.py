"""Dry runs, events, samples and the guard on pruning, for OCR and for indexing."""

import json
import os
import random
from functools import partial

import pyarrow.parquet as pq
import pytest

import sail_pdf
from support import OCR, SEARCH, pdf_bytes, rows_of, run_here, save, scanned_pdf, typed_pdf


def snapshot(folder):
    return {file: (file.stat().st_mtime_ns, file.is_file() and file.read_bytes()) for file in folder.rglob("*")}


def by_path(table):
    files = {}
    for row in sorted(pq.read_table(table).to_pylist(), key=lambda row: row["page"] or 0) if table.exists() else ():
        files.setdefault(row["path"], []).append(row | {"page_slot": None})  # an index's merging moves rows
    return files


@pytest.fixture(params=["ocr", "index", "index of a table"])
def job(request, tmp_path, sail):
    """A function that runs it on the folder `pdfs`, and the table that it writes."""
    pdfs, out = tmp_path / "pdfs", tmp_path / "out"
    if request.param == "ocr":
        return partial(sail_pdf.write_pages, pdfs, out, spark=sail), out

    def of_table(**options):
        sail_pdf.write_pages(pdfs, tmp_path / "pages", prune=True, spark=sail)
        return sail_pdf.write_index(tmp_path / "pages", out, spark=sail, **options)

    return partial(sail_pdf.write_index, pdfs, out, spark=sail) if request.param == "index" else of_table, out / "pages"


def change_at_random(folder, chance):
    def content():
        return pdf_bytes(
            *(f"Note {chance.random()} {'and so on ' * chance.randint(1, 9)}" for _ in range(chance.randint(1, 3)))
        )

    for _ in range(5):
        old = chance.choice(sorted(folder.rglob("*.pdf"))[1:] or [None])
        new = folder / chance.choice("ab") / f"{chance.randrange(10**6)}.pdf"
        new.parent.mkdir(parents=True, exist_ok=True)
        match chance.choice(["add", "add", "copy", "move", "replace", "touch", "truncate", "delete"]) if old else "add":
            case "add":
                save(new, content())
            case "copy":
                save(new, old.read_bytes())
            case "move":
                old.rename(new)
            case "replace":
                save(old, content())
            case "touch":
                os.utime(old, (0, chance.randrange(10**9)))
            case "truncate":
                save(old, old.read_bytes()[: chance.randint(100, 400)])
            case "delete":
                old.unlink()


def test_a_dry_run_foretells_the_events_and_they_account_for_every_change(job, tmp_path):
    (run, table), chance, kinds = job, random.Random(3), set()
    for night in range(6):
        change_at_random(tmp_path / "pdfs", chance)
        before, files, prune = by_path(table), snapshot(tmp_path / "out"), night != 3
        planned = run(dry_run=True, prune=prune)
        assert snapshot(tmp_path / "out") == files and (night or not (tmp_path / "out").exists())
        done, after = run(prune=prune), by_path(table)
        assert (planned.events, planned.known_failures) == (done.events, done.known_failures)
        named = {event.path for event in done.events} | {event.moved_from for event in done.events if prune}
        assert named - {None} == {path for path in before | after if before.get(path) != after.get(path)}
        failing = {path for path, rows in after.items() if rows[0]["error"] and os.path.exists(path)}  # noqa: PTH110
        assert done.event_counts["failed"] + done.known_failures == len(failing)
        kinds |= {event.event for event in done.events}
    assert kinds == {"added", "changed", "moved", "pruned", "failed"}
    assert not run().events


def test_a_sample_is_spread_and_the_same_and_its_work_is_kept(job, tmp_path):
    run, table = job
    for number in range(12):
        typed_pdf(tmp_path / "pdfs" / "abc"[number // 4] / f"{number}.pdf", f"Letter {number}.")
    assert [event.path.split("/")[-2] for event in run(sample=3).events] == ["a", "b", "c"]
    assert not run(sample=3, prune=True).events and len(by_path(table)) == 3
    assert len(run().events) == 9


def test_max_prune_stops_the_run_and_does_not_count_moves(job, tmp_path):
    run, table = job
    files = [typed_pdf(tmp_path / "pdfs" / f"{n}.pdf", f"Letter {n}.") for n in range(5)]
    run()
    for file in files[:2]:
        file.unlink()
    files[2].rename(files[2].with_name("moved.pdf"))
    before = by_path(table)
    with pytest.raises(sail_pdf.Error, match="2 files would be pruned"):
        run(prune=True, max_prune=1)
    assert by_path(table) == before
    assert run(prune=True, max_prune=2).event_counts == {"added": 0, "changed": 0, "moved": 1, "pruned": 2, "failed": 0}


def test_the_estimate_counts_pages_and_ocr_and_comes_near_the_size(tmp_path, sail):
    scanned_pdf(tmp_path / "pdfs" / "scan.pdf", "One scan", "Another")
    typed_pdf(tmp_path / "pdfs" / "typed.pdf", *(" ".join(map(str, range(n, 9000, 71))) for n in range(8)))
    estimate = sail_pdf.write_pages(tmp_path / "pdfs", tmp_path / "pages", dry_run=True, spark=sail).estimate
    assert estimate[:2] == (10, 2)
    sail_pdf.write_pages(tmp_path / "pdfs", tmp_path / "pages", spark=sail)
    assert len(rows_of(tmp_path / "pages")) == 10
    assert 0.3 < estimate.bytes / max(part.stat().st_size for part in (tmp_path / "pages").glob("*.parquet")) < 3


@pytest.mark.parametrize("command", [[OCR, "pdfs", "--out", "out"], [SEARCH, "index", "pdfs", "--index", "out"]])
def test_json_strict_and_known_failures_on_the_command_line(tmp_path, command):
    good, bad = typed_pdf(tmp_path / "pdfs" / "a.pdf", "A letter."), save(tmp_path / "pdfs" / "b.pdf", b"")
    printed = run_here(*command, "--json", "--strict", code=3, cwd=tmp_path).stdout
    *events, summary = map(json.loads, printed.splitlines())
    assert sorted(events, key=lambda event: event["path"]) == [
        {"event": "added", "path": str(good)},
        {"event": "failed", "path": str(bad), "error": "the file is empty"},
    ]
    assert summary.items() >= {"event": "summary", "added": 1, "failed": 1, "known_failures": 0}.items()
    good.rename(good.with_name("c.pdf"))
    planned = run_here(*command, "--dry-run", cwd=tmp_path).stdout
    assert f"c.pdf from {good}" in planned and "moved: 1." in planned and "0 new, 1 known" in planned

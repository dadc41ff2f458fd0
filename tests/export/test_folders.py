"""Exports follow the table from run to run, and files that are not ours are left alone."""

import hashlib
import json
import os
import random
import shutil
from functools import cache

import pytest

import sail_pdf
from drawn import drawn, table, text
from sail_pdf.export import updating
from support import save, unix_only

ROWS = [["Route", "Adults", "Children"], ["Point", "70", "35"], ["Sands", "90", "45"]]
FARES = ["2024/fares-page-1-table-1.csv", "2024/fares.md", "2024/fares.txt"]
NOTE = ["note.md", "note.txt"]


@cache
def note(words):
    return drawn([text(60, 100, words)])


@cache
def fares(adults="70"):
    return drawn(table(60, 100, [ROWS[0], ["Point", adults, "35"], ROWS[2]], [90] * 3, "grid"))


class Archive:
    """PDFs, their table, and one folder for all kinds of export."""

    def __init__(self, folder, spark):
        self.pdfs, self.pages, self.out, self.spark = folder / "pdfs", folder / "pages", folder / "out", spark

    def run(self, *inputs, exports=True, **options):
        given = dict.fromkeys(["text", "markdown", "tables"] if exports else [], self.out)
        inputs = [self.pdfs / name for name in inputs] or self.pdfs
        return sail_pdf.write_pages(inputs, self.pages, spark=self.spark, workers=1, ocr="never", **given | options)

    def files(self):
        found = sorted(file for file in self.out.rglob("*") if file.is_file())
        return {file.relative_to(self.out).as_posix(): file.read_bytes() for file in found}

    def with_ledger(self, kind):
        """Leave the ledger as an earlier release would have."""
        ledger = self.pages / "_exports.json"
        if kind == "none":
            ledger.unlink()
        elif kind == "format 1":
            written = {}
            for name, data in self.files().items():
                older = data + b"\nas another release wrote it\n"
                source = self.pdfs / ("note.pdf" if name in NOTE else "2024/fares.pdf")
                file = save(self.out / name, older).as_posix()
                written.setdefault(source.as_posix(), {})[file] = hashlib.sha256(older).hexdigest()[:20]
            ledger.write_text(json.dumps(written))


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.fixture
def empty(tmp_path, sail):
    return Archive(tmp_path, sail)


@pytest.fixture
def archive(empty):
    save(empty.pdfs / "2024" / "fares.pdf", fares())
    save(empty.pdfs / "note.pdf", note("A note."))
    return empty


def test_exports_come_from_the_table_and_are_written_once(archive):
    archive.run(exports=False)
    assert archive.run().pages_read == 0
    files = archive.files()
    assert list(files) == FARES + NOTE
    assert b"| Point | 70 | 35 |" in files["2024/fares.md"]
    assert files[FARES[0]].decode("utf-8-sig").splitlines()[2] == '"Sands","90","45"'

    written = (archive.out / "2024/fares.md").stat().st_mtime_ns
    (archive.out / "note.md").unlink()
    archive.run()
    assert archive.files() == files
    assert (archive.out / "2024/fares.md").stat().st_mtime_ns == written


@pytest.mark.parametrize("ledger", ["this release", "format 1", "none"])
def test_our_files_are_renewed_and_removed_but_never_an_edited_one(archive, ledger):
    archive.run()
    archive.with_ledger(ledger)
    edited = save(archive.out / "2024/fares.md", b"My notes")
    save(archive.out / "note.txt", b"Corrected")
    save(archive.pdfs / "2024/fares.pdf", note("No more fares."))
    (archive.pdfs / "note.pdf").unlink()
    assert any(f"Kept {edited.as_posix()}" in notice for notice in archive.run(prune=True).notices)
    assert archive.files() == {
        "2024/fares.md": b"My notes",
        "2024/fares.txt": b"No more fares.",
        "note.txt": b"Corrected",
    }


def test_namesakes_of_two_runs_both_have_their_files(empty):
    for year in ("2023", "2024"):
        save(empty.pdfs / year / "bill.pdf", note(f"The bill for {year}."))
        empty.run(year, markdown=None, tables=None)
    assert empty.files() == {"2023/bill.txt": b"The bill for 2023.", "2024/bill.txt": b"The bill for 2024."}


def test_a_folder_gets_only_the_documents_of_the_runs_that_name_it(empty):
    for year in ("2023", "2024"):
        save(empty.pdfs / year / "bill.pdf", note(f"The bill for {year}."))
        empty.run(year, exports=False, text=empty.out / f"for {year}")
    assert list(empty.files()) == ["for 2023/bill.txt", "for 2024/bill.txt"]


def test_deleting_a_namesake_turns_no_file_into_another_document(empty):
    upper = save(empty.pdfs / "a.PDF", note("Upper."))
    if (empty.pdfs / "a.pdf").exists():
        pytest.skip("this file system ignores case")
    save(empty.pdfs / "a.pdf", note("Lower."))
    empty.run(markdown=None)
    upper.unlink()
    empty.run(markdown=None)
    assert empty.files() == {"a.PDF.txt": b"Upper.", "a.txt": b"Lower."}
    empty.run(markdown=None, prune=True)
    assert empty.files() == {"a.txt": b"Lower."}


def test_exports_go_when_a_pdf_fails_or_was_pruned_without_them(archive):
    archive.run()
    (archive.pdfs / "note.pdf").unlink()
    save(archive.pdfs / "2024/fares.pdf", b"%PDF-1.4 and no more")
    archive.run(exports=False, prune=True)
    notices = archive.run(text=None, markdown=None).notices
    assert list(archive.files()) == FARES[1:] + NOTE
    assert any("out of date" in notice and "--markdown" in notice for notice in notices)
    archive.run()
    assert list(archive.out.iterdir()) == []


@unix_only
def test_a_name_of_81_chinese_characters(empty):
    save(empty.pdfs / f"{'账' * 81}.pdf", fares())
    empty.run()
    assert sorted(name.rpartition(".")[2] for name in empty.files()) == ["csv", "md", "txt"]
    assert f"{'账' * 81}.md" in empty.files()


@unix_only
@pytest.mark.parametrize(("mode", "is_private"), [(0o600, True), (0o644, False)])
def test_a_new_folder_shows_no_more_than_its_pdfs(archive, mode, is_private):
    (archive.pdfs / "note.pdf").chmod(mode)
    archive.run()
    modes = {place.stat().st_mode & 0o777 for place in [archive.out, *archive.out.rglob("*")]}
    assert modes == ({0o700, 0o600} if is_private else {0o755, 0o644})


@unix_only
def test_an_existing_folder_and_file_keep_their_modes(archive):
    archive.run()
    (archive.out / "note.md").chmod(0o640)
    save(archive.pdfs / "note.pdf", note("A secret.")).chmod(0o600)
    assert any(f"Other users can read {archive.out}" in notice for notice in archive.run().notices)
    assert b"A secret." in archive.files()["note.md"]
    assert [place.stat().st_mode & 0o777 for place in (archive.out, archive.out / "note.md")] == [0o755, 0o640]


def test_a_run_that_is_killed_among_its_files_leaves_them_ours(archive, monkeypatch):
    def replace_and_die(staged, target, replace=updating.replace):
        replace(staged, target)
        monkeypatch.setattr(shutil, "rmtree", lambda *_, **__: None)  # a kill gives no chance to tidy up
        raise KeyboardInterrupt

    monkeypatch.setattr(updating, "replace", replace_and_die)
    with pytest.raises(KeyboardInterrupt):
        archive.run()
    monkeypatch.undo()
    save(archive.pdfs / "2024/fares.pdf", note("No more fares."))
    (archive.pdfs / "note.pdf").unlink()
    archive.run(exports=False, prune=True)
    archive.run()
    assert list(archive.files()) == FARES[1:]
    assert archive.files()["2024/fares.txt"] == b"No more fares."


def test_a_folder_in_the_way_is_named_and_the_rest_is_written(archive):
    (archive.out / "note.md").mkdir(parents=True)
    assert any("note.md" in notice for notice in archive.run().notices)
    assert list(archive.files()) == [*FARES, "note.txt"]


NAMES = ["a.pdf", "a.PDF", "b.pdf", "2023/bill.pdf", "2024/bill.pdf", "2024/q1/bill.pdf", f"{'账' * 81}.pdf"]


def change_at_random(pdfs, chance):
    contents = [note("A note."), note("Another."), fares(), fares("75"), b"%PDF-1.4 and no more"]
    present = [name for name in NAMES if (pdfs / name).exists()]
    action = chance.choice(["add", "add", "edit", "rename", "delete"] if present else ["add"])
    target = pdfs / chance.choice(present if action in ("edit", "delete") else NAMES)
    if action == "delete":
        target.unlink()
    elif action == "rename":
        target.parent.mkdir(parents=True, exist_ok=True)
        (pdfs / chance.choice(present)).replace(target)
    else:
        save(target, chance.choice(contents))


@unix_only
@pytest.mark.parametrize("seed", range(2))
def test_after_any_changes_the_exports_are_those_of_a_fresh_run(empty, tmp_path, sail, seed):
    chance = random.Random(seed)
    fresh = Archive(tmp_path / "fresh", sail)
    fresh.pdfs = empty.pdfs
    save(empty.pdfs / "always.pdf", note("So that there is an input."))
    for _ in range(3):
        for exports in chance.choice([[True], [False, True]]):
            for _ in range(5):
                change_at_random(empty.pdfs, chance)
            empty.run(exports=exports, prune=True, max_prune=len(NAMES))
        shutil.rmtree(tmp_path / "fresh", ignore_errors=True)
        fresh.run()
        assert empty.files() == fresh.files()
        assert len(list(empty.out.rglob("*"))) == len(list(fresh.out.rglob("*"))), "an empty folder is left"

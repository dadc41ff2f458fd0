"""The OCR script as its users meet it: inputs, reports, scores and mistakes."""

import os
import sys
from collections import Counter

import pyarrow.dataset
import pytest

from sail_pdf.ocr.tasks import deal
from support import OCR, rows_of, run_here, save, scanned_pdf, typed_pdf

ODD_NAME = "報告 [final] 100% #2 it's.PDF"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    pdfs = folder / "pdfs"
    whole = typed_pdf(pdfs / "2023" / "report.pdf", "Old report", "", "Last page").read_bytes()
    typed_pdf(pdfs / "2024" / "report.pdf", "New report")
    typed_pdf(pdfs / ODD_NAME, "Odd name")
    scanned_pdf(pdfs / "scan.pdf", "Scanned letter")
    typed_pdf(pdfs / "flag.pdf", "Opened by flag", password="sesame-flag")
    typed_pdf(pdfs / "variable.pdf", "Opened by variable", password="sesame-variable")
    typed_pdf(pdfs / "locked.pdf", "Stays shut", password="other")
    save(pdfs / "empty.pdf", b"")
    save(pdfs / "cut.pdf", whole[: len(whole) // 2])
    save(pdfs / "html.pdf", b"<html></html>")
    save(pdfs / "notes.docx", b"")
    arguments = ["--text", folder / "text", "--password", "wrong", "--password", "sesame-flag"]
    done = run_here(OCR, pdfs, "--out", folder / "pages", *arguments, env={"SAIL_PDF_PASSWORD": "sesame-variable"})
    return folder, done


def test_every_page_and_every_broken_file_has_a_row(archive):
    folder, _ = archive
    rows = [
        (r["file"], r["page"], r["status"], r["source"], r["text"] or r["error"]) for r in rows_of(folder / "pages")
    ]
    assert rows == [
        ("report.pdf", 1, "ok", "text", "Old report"),
        ("report.pdf", 2, "blank", None, None),
        ("report.pdf", 3, "ok", "text", "Last page"),
        ("report.pdf", 1, "ok", "text", "New report"),
        ("cut.pdf", None, "error", None, "the file is cut off: its end is missing"),
        ("empty.pdf", None, "error", None, "the file is empty"),
        ("flag.pdf", 1, "ok", "text", "Opened by flag"),
        ("html.pdf", None, "error", None, "the file is not a PDF"),
        ("locked.pdf", None, "error", None, "the file is locked: no password given opens it"),
        ("scan.pdf", 1, "ok", "ocr", "Scanned letter"),
        ("variable.pdf", 1, "ok", "text", "Opened by variable"),
        (ODD_NAME, 1, "ok", "text", "Odd name"),
    ]


def test_the_columns_are_the_documented_ones(archive):
    assert " ".join(pyarrow.dataset.dataset(archive[0] / "pages").schema.names) == (
        "path file page status source lines confidence text error width height rotation words reader "
        "size modified sha256 page_count label blocks revision read_at document annotations error_kind error_limit"
    )


def test_the_run_ends_with_counts_and_errors(archive):
    _, done = archive
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert {"error 4", "ok ocr 1", "ok text 6", "blank 1", "empty.pdf the file is empty"} <= set(lines)
    assert "1 .docx" in done.stderr


def test_passwords_are_neither_printed_nor_stored(archive):
    folder, done = archive
    assert "sesame" not in f"{done.stdout} {done.stderr} {rows_of(folder / 'pages')}"
    assert "sesame" not in (folder / "pages" / "_pages.json").read_text()


def test_text_files_mirror_the_folders(archive):
    text = archive[0] / "text"
    assert (text / "2023" / "report.txt").read_text() == "Old report\f\fLast page"
    assert (text / "2024" / "report.txt").read_text() == "New report"


@pytest.mark.skipif(sys.platform != "linux", reason="makes links, and names that other systems refuse")
def test_links_and_strange_names(tmp_path):
    pdfs = tmp_path / "pdfs"
    typed_pdf(pdfs / os.fsdecode(b"latin-\xe9.pdf"), "Unreachable")
    (pdfs / "link.pdf").symlink_to(typed_pdf(tmp_path / "target.pdf", "Linked"))
    (pdfs / "gone\x1b[2J.pdf").symlink_to(tmp_path / "nowhere.pdf")
    (pdfs / "loop").symlink_to(pdfs)
    os.mkfifo(pdfs / "pipe.pdf")
    done = run_here(OCR, pdfs, "--out", tmp_path / "pages [1]")
    assert [row["text"] or row["error"] for row in rows_of(tmp_path / "pages [1]")] == [
        "the file is gone since it was listed",
        "the file's name is not UTF-8: rename it",
        "Linked",
    ]
    assert r"gone\x1b[2J.pdf" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["missing", "--out", "pages"], 1, "does not exist"),
        (["*.pdf", "--out", "pages"], 1, "matches nothing"),
        ([".", "--out", "pages"], 1, "no PDF in"),
        (["."], 2, "--out is needed"),
        (["--workers", "0"], 2, "whole number"),
        ([".", "--out", "pages", "--text", "t", "--truth", "t"], 2, "overwrite"),
    ],
)
def test_mistakes_are_named_and_leave_nothing(tmp_path, arguments, code, cause):
    assert cause in run_here(OCR, *arguments, code=code, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_scores_are_right_however_the_truth_was_saved(tmp_path):
    truth = "“Crème” brûlée – CAFÉ\nfor two\fone two three four\fabcd 港の門\f"
    encodings = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
    for encoding in encodings:
        typed_pdf(tmp_path / f"{encoding}.pdf", '"Crème" brûlée - café for  two', "two one three four", "abcd", "")
        saved = truth.replace("港の門", "x y z") if encoding == "cp1252" else truth
        (tmp_path / f"{encoding}.txt").write_text(saved, encoding=encoding, newline="\r\n")
    printed = run_here(OCR, tmp_path, "--out", tmp_path / "pages", "--truth", tmp_path).stdout
    table = [line.split() for line in printed.split("\n\n")[0].splitlines()[1:]]
    assert Counter(" ".join(row[1:]) for row in table) == {
        "1 ok 1 0.000 0.000 1.000": 4,
        "2 ok 1 0.333 0.000 1.000": 4,  # six edits in 18 characters
        "3 ok 1 0.500 0.500 0.250": 3,
        "3 ok 1 0.600 0.600 0.250": 1,
        "4 blank 0 0.000 0.000": 4,
    }
    assert "Worst page: cp1252.pdf, page 3" in printed
    assert "ok 12 0.286 0.750" in " ".join(printed.split())


def test_one_long_file_keeps_every_worker_busy_on_both_sides_of_the_sheet():
    spans = [pages for _, pages in deal({"a.pdf": set(range(1, 61))}, workers=2)]
    fronts = [sum(page % 2 for span in spans[worker::2] for page in span) for worker in range(2)]
    assert sum(fronts) == 30
    assert min(fronts) >= 10


def test_text_never_replaces_a_file_beside_its_pdf(tmp_path):
    own = save(tmp_path / "pdfs/a.txt", b"My own notes")
    for name in "ab":
        typed_pdf(tmp_path / f"pdfs/{name}.pdf", "Typed")
    done = run_here(OCR, own.parent, "--out", tmp_path / "pages", "--text", own.parent)
    assert (own.read_text(), own.with_stem("b").read_text()) == ("My own notes", "Typed")
    assert f"Kept {own}" in done.stderr


def test_an_empty_input_is_not_the_current_folder(tmp_path):
    typed_pdf(tmp_path / "a.pdf", "Typed")
    assert "a path is empty" in run_here(OCR, "", "--out", "pages", cwd=tmp_path, code=1).stderr

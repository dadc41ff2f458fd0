"""A store that fails puts no wrong text in the table, and takes no good text out."""

import hashlib
import io
import random
import re

import pikepdf
import pytest

from flaky_store import GLACIER, UNAVAILABLE
from support import OCR, SEARCH, hits_of, pages_read, pdf_bytes, rows_of, run_script, scanned_pdf, texts


def spread_out(name, pages=10):
    """A PDF of 5 MB, whose pages lie evenly through it."""
    with pikepdf.open(io.BytesIO(pdf_bytes(*(f"{name} sheet {n}" for n in range(1, pages + 1))))) as pdf:
        for number, page in enumerate(pdf.pages):
            padding = random.Random(number).randbytes(250_000).hex().encode()
            page.Contents = pdf.make_stream(page.Contents.read_bytes() + b"\n%" + padding)
        pdf.save(data := io.BytesIO(), compress_streams=False)
    return data.getvalue()


@pytest.mark.parametrize("lasts", [False, True], ids=["passing", "lasting"])
def test_a_failed_range_gives_no_page_other_text(s3, bucket, flaky, tmp_path, lasts):
    names, failed = ("alpha", "omega"), set()
    for name in names:
        bucket.pipe(f"{s3}/pdfs/{name}.pdf", spread_out(name))

    def fail_the_middle(request):
        if request.fetches("omega.pdf") and 1e6 < request.start < 4e6 and (lasts or request not in failed):
            failed.add(request)
            return UNAVAILABLE

    flaky.before, arguments = fail_the_middle, [f"{s3}/pdfs", "--out", tmp_path / "pages", "--workers", 1]
    run_script(OCR, *arguments, env=flaky.env)
    rows, clean = rows_of(tmp_path / "pages"), [(f"{n}.pdf", p, f"{n} sheet {p}") for n in names for p in range(1, 11)]
    errors = [row["error"] for row in rows if row["status"] != "ok"]
    assert failed and bool(errors) == lasts and all("ServiceUnavailable" in error for error in errors)
    assert {(row["file"], row["page"], row["text"]) for row in rows if row["status"] == "ok"} <= set(clean)
    if lasts:
        run_script(OCR, *arguments)
    assert texts(tmp_path / "pages") == clean


def test_a_file_that_is_replaced_during_a_run_lends_its_text_to_no_copy(s3, bucket, flaky, tmp_path):
    old, new = pdf_bytes("The old lease"), pdf_bytes("The new lease")
    bucket.pipe({f"{s3}/pdfs/a.pdf": old, f"{s3}/pdfs/b.pdf": old})

    def replace_once_hashed(request, _):
        if request.fetches("b.pdf"):
            bucket.pipe(f"{s3}/pdfs/a.pdf", new)

    flaky.after, arguments = replace_once_hashed, [f"{s3}/pdfs", "--out", tmp_path / "pages", "--workers", 1]
    run_script(OCR, *arguments, env=flaky.env)
    assert [(row["text"], row["sha256"]) for row in rows_of(tmp_path / "pages")] == [
        ("The new lease", hashlib.sha256(new).hexdigest()),
        ("The old lease", hashlib.sha256(old).hexdigest()),
    ]


@pytest.mark.parametrize(("refusal", "flags"), [(UNAVAILABLE, []), (GLACIER, ["--redo"])], ids=["503", "glacier"])
def test_a_file_that_cannot_be_fetched_keeps_its_rows_and_its_hits(s3, bucket, flaky, tmp_path, refusal, flags):
    bucket.pipe({f"{s3}/pdfs/a.pdf": pdf_bytes("The lighthouse"), f"{s3}/pdfs/b.pdf": pdf_bytes("The quay")})
    ocr, index = [f"{s3}/pdfs", "--out", tmp_path / "pages"], ["index", f"{s3}/pdfs", "--index", tmp_path / "index"]
    run_script(OCR, *ocr)
    flaky.before = lambda request: request.fetches("a.pdf") and refusal
    if not flags:
        run_script(SEARCH, *index)
        bucket.pipe(f"{s3}/pdfs/a.pdf", pdf_bytes("The lighthouse, repainted"))
        assert "Kept the old text of" in run_script(SEARCH, *index, env=flaky.env).stderr
        assert hits_of(tmp_path / "index", "lighthouse")[0]["text"] == "The lighthouse"
    said = run_script(OCR, *ocr, *flags, env=flaky.env).stderr
    assert re.search(rf"Kept the old rows of \S+a.pdf: .*{refusal[1]}", said)
    assert texts(tmp_path / "pages") == [("a.pdf", 1, "The lighthouse"), ("b.pdf", 1, "The quay")]


def test_a_store_that_lists_milliseconds_makes_no_file_look_changed(s3, bucket, flaky, tmp_path):
    bucket.pipe(f"{s3}/pdfs/scan.pdf", scanned_pdf(tmp_path / "scan.pdf", "The lighthouse").read_bytes())
    flaky.after = lambda request, data: "list-type" in request.path and data.replace(b".000Z<", b".437Z<")
    run_script(OCR, f"{s3}/pdfs/scan.pdf", "--out", tmp_path / "pages", env=flaky.env)
    run_script(SEARCH, "index", tmp_path / "pages", "--index", tmp_path / "index", env=flaky.env)
    run_script(SEARCH, "index", f"{s3}/pdfs", "--index", tmp_path / "index", env=flaky.env)
    assert hits_of(tmp_path / "index", "lighthouse")[0]["text"] == "The lighthouse"
    flaky.before = lambda request: request.fetches(".pdf") and UNAVAILABLE
    done = run_script(OCR, f"{s3}/pdfs", "--out", tmp_path / "pages", env=flaky.env)
    assert pages_read(done) == 0 and "Kept" not in done.stderr


def test_odd_keys_and_urls_are_read_written_and_pruned(s3, bucket, tmp_path):
    bucket.pipe({f"{s3}/pdfs/{name}.pdf": pdf_bytes(name) for name in ("plain", "2024//double", "gone")})
    s3a, out = s3.replace("s3:", "s3a:"), f"{s3}/pages [new]"
    run_script(OCR, f"{s3a}/pdfs", "--out", out)
    bucket.rm_file(f"{s3}/pdfs/gone.pdf")
    assert "Files pruned: 1." in run_script(OCR, f"{s3a}/pdfs", "--out", out, "--prune").stderr
    assert [row["text"] for row in rows_of(out)] == ["2024//double", "plain"]
    assert "2 documents" in run_script(SEARCH, "index", out, "--index", tmp_path / "index").stdout

"""Nothing leaves the machine, or becomes readable to more people than its source."""

import os
import stat

import pytest

import sail_pdf
from support import OCR, run_script, scanned_pdf, typed_pdf, unix_only

pytestmark = unix_only
not_as_root = pytest.mark.skipif(getattr(os, "geteuid", int)() == 0, reason="root may read and write every folder")


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def open_to_others(folder):
    return {place.name for place in (folder, *folder.rglob("*")) if place.stat().st_mode & stat.S_IROTH} - {"_lock"}


@pytest.mark.parametrize("secret", ["file", "folder", "password", "unknown password"])
def test_a_new_table_of_a_private_input_is_its_owners_alone(tmp_path, sail, secret):
    typed_pdf(tmp_path / "pdfs/public.pdf", "For all")
    private = typed_pdf(
        tmp_path / "pdfs/in/private.pdf", "Salaries", password="sesame" if "password" in secret else None
    )
    if secret == "file":
        private.chmod(0o600)
    if secret == "folder":
        private.parent.chmod(0o700)
    password = "sesame" if secret == "password" else None
    sail_pdf.write_pages(tmp_path / "pdfs", tmp_path / "pages", password=password, spark=sail, workers=1)
    assert open_to_others(tmp_path / "pages") == set()


def test_a_table_of_public_inputs_is_public_and_a_run_says_when_it_shows_too_much(tmp_path, sail):
    def notices(**options):
        return sail_pdf.write_pages(tmp_path / "pdfs", tmp_path / "pages", spark=sail, workers=1, **options).notices

    typed_pdf(tmp_path / "pdfs/public.pdf", "For all")
    assert notices() == notices(password="unused") == []
    assert {"pages", "part-0.parquet"} <= open_to_others(tmp_path / "pages")
    typed_pdf(tmp_path / "pdfs/locked.pdf", "Salaries", password="sesame")
    assert "Other users can read" in notices(password="sesame")[0]
    typed_pdf(tmp_path / "pdfs/private.pdf", "Bonuses").chmod(0o600)
    assert "Other users can read" in notices()[0]
    assert "pages" in open_to_others(tmp_path / "pages")


@pytest.mark.parametrize("reader", ["tuned", "plain"])
def test_ocr_leaves_no_telemetry_in_the_home_folder(tmp_path, monkeypatch, reader):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    for name in ("CI", "GITHUB_ACTIONS"):  # onnxruntime holds back where it sees these
        monkeypatch.delenv(name, raising=False)
    (home := tmp_path / "home").mkdir()
    arguments = [scanned_pdf(tmp_path / "a.pdf", "Scanned"), "--out", tmp_path / "pages", "--reader", reader]
    run_script(OCR, *arguments, "--workers", 1, env={"HOME": str(home), "XDG_CACHE_HOME": str(home / ".cache")})
    assert [file for file in home.rglob("*") if file.is_file() and "sail-pdf" not in file.relative_to(home).parts] == []


@not_as_root
@pytest.mark.parametrize("exists", [False, True])
def test_a_folder_that_may_not_be_written_is_named(tmp_path, sail, exists):
    pdf, out = typed_pdf(tmp_path / "a.pdf", "Typed"), tmp_path / "shut" / "pages"
    (shut := out if exists else out.parent).mkdir(parents=True)
    shut.chmod(0o555)
    with pytest.raises(sail_pdf.Error, match=f"cannot write to {out}: Permission denied"):
        sail_pdf.write_pages(pdf, out, spark=sail)


@not_as_root
def test_a_file_that_may_not_be_read_is_an_error_row(tmp_path, sail):
    typed_pdf(tmp_path / "pdfs/a.pdf", "Typed").chmod(0)
    (error,) = sail_pdf.write_pages(tmp_path / "pdfs", tmp_path / "pages", spark=sail).errors
    assert "Permission denied" in error.error

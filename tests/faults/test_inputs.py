"""Nothing is skipped in silence, and valid inputs do not fail."""

import os
import shutil
import subprocess

import pikepdf
import pytest

from support import OCR, command, linux_only, rows_of, run_here, texts, typed_pdf


@linux_only
def test_a_folder_that_may_not_be_read_is_named_and_not_pruned(tmp_path):
    if os.geteuid() == 0 and not shutil.which("setpriv"):
        pytest.skip("root reads every folder")
    for name in ("open", "private"):
        typed_pdf(tmp_path / "pdfs" / name / "a.pdf", name)
    run_here(OCR, *(arguments := [tmp_path / "pdfs", "--out", tmp_path / "pages", "--prune"]))
    (tmp_path / "pdfs/private").chmod(0)
    as_a_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    done = subprocess.run([*as_a_user, *command(OCR, *arguments)], capture_output=True, text=True, check=True)
    (tmp_path / "pdfs/private").chmod(0o700)
    assert f"Not searched: {tmp_path}/pdfs/private: Permission denied" in done.stderr
    assert [text for *_, text in texts(tmp_path / "pages")] == ["open", "private"]


@linux_only
def test_a_link_to_itself_is_one_error(tmp_path):
    typed_pdf(tmp_path / "pdfs/a.pdf", "Typed")
    (tmp_path / "pdfs/loop.pdf").symlink_to("loop.pdf")
    run_here(OCR, tmp_path / "pdfs", "--out", tmp_path / "pages")
    sound, loop = rows_of(tmp_path / "pages")
    assert sound["text"] == "Typed" and "symbolic links" in loop["error"]


def test_a_password_beyond_latin_1_opens_old_and_new_locks(tmp_path):
    with pikepdf.open(typed_pdf(tmp_path / "plain.pdf", "Unlocked")) as pdf:
        for revision in (4, 6):
            pdf.save(tmp_path / f"{revision}.pdf", encryption=pikepdf.Encryption("owner", "100€uro", R=revision))
    run_here(OCR, tmp_path, "--out", tmp_path / "pages", "--password", "100€uro")
    assert [row["text"] for row in rows_of(tmp_path / "pages")] == ["Unlocked"] * 3

"""Only what is gone is pruned."""

import shutil

import pytest

import sail_pdf
from sail_pdf.core.pruning import gone_from
from support import save, texts, typed_pdf, unix_only


def unmount(disk):
    shutil.rmtree(disk)
    save(disk / ".DS_Store", b"")


def leave_a_dangling_link(disk):
    shutil.rmtree(disk)
    disk.symlink_to(disk.with_name("away"))


@unix_only
@pytest.mark.parametrize(
    ("happening", "cause"),
    [(unmount, "is empty"), (leave_a_dangling_link, "is a link to nothing"), (shutil.rmtree, None)],
)
def test_a_folder_that_looks_unmounted_is_named_and_kept(tmp_path, happening, cause):
    save(tmp_path / "stays.pdf", b"")
    paths = {str(save(tmp_path / "disk" / name, b"")) for name in ("a.pdf", "2024/b.pdf")}
    happening(tmp_path / "disk")
    notices = []
    assert gone_from([str(tmp_path)], paths, notices.append) == (set() if cause else paths)
    assert [f"2, as {tmp_path}/disk {cause}" in notice for notice in notices] == ([True] if cause else [])
    assert gone_from([str(tmp_path)], paths, notices.append, max_prune=2) == paths


def test_an_empty_mount_point_keeps_its_rows_until_max_prune_allows_them(tmp_path, sail):
    def run(**options):
        return sail_pdf.write_pages(tmp_path / "pdfs", tmp_path / "pages", prune=True, workers=1, spark=sail, **options)

    for name in ("stays", "deleted", "disk/a", "disk/b"):
        typed_pdf(tmp_path / "pdfs" / f"{name}.pdf", name)
    run()
    unmount(tmp_path / "pdfs/disk")
    (tmp_path / "pdfs/deleted.pdf").unlink()
    assert run().files_pruned == 1
    with pytest.raises(sail_pdf.Error, match="2 files would be pruned"):
        run(max_prune=1)
    assert [text for *_, text in texts(tmp_path / "pages")] == ["disk/a", "disk/b", "stays"]
    assert run(max_prune=2).files_pruned == 2

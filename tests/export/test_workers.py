"""Who writes the exports, and what a fault in writing them leaves."""

import errno
import os

import pytest

import sail_pdf
from drawn import drawn, table
from sail_pdf.export import staging
from sail_pdf.ocr import exporting
from support import save

ROWS = [["Route", "Adults", "Children"], ["Point", "70", "35"], ["Sands", "90", "45"]]
NAMES = ["a-page-1-table-1.csv", "a.md", "b-page-1-table-1.csv", "b.md"]


@pytest.fixture
def run(tmp_path):
    def run(**engine):
        folders = {"markdown": tmp_path / "out", "tables": tmp_path / "out"}
        return sail_pdf.write_pages(tmp_path / "pdfs", tmp_path / "pages", ocr="never", workers=2, **folders | engine)

    for name in "ab":
        save(tmp_path / "pdfs" / f"{name}.pdf", drawn(table(60, 100, ROWS, [90] * 3, "grid")))
    return run


def check_written(tmp_path):
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == NAMES
    assert "| Point | 70 | 35 |" in (tmp_path / "out" / "b.md").read_text()


def test_the_workers_of_a_cluster_write_them(run, cluster, tmp_path, monkeypatch):
    client = os.getpid()

    def write_elsewhere(path, data, write=staging.write_whole):
        assert os.getpid() != client
        write(path, data)

    monkeypatch.setattr(staging, "write_whole", write_elsewhere)
    assert run(remote=cluster).notices == []
    check_written(tmp_path)


def test_the_client_writes_them_if_the_workers_cannot_reach_the_folder(run, sail, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "workers_reach", lambda engine, folder: "/out/" not in folder)
    assert any("the client writes the exports" in notice for notice in run(spark=sail).notices)
    check_written(tmp_path)


def test_a_full_disk_is_named_and_the_same_command_resumes(run, sail, tmp_path, monkeypatch):
    def fill_up(stager, name, data, save=staging.Stager.save):
        if name.endswith(".md"):
            raise OSError(errno.ENOSPC, "No space left on device")
        save(stager, name, data)

    monkeypatch.setattr(staging.Stager, "save", fill_up)
    with pytest.raises(sail_pdf.Error, match=r"cannot write to .*out: No space left on device"):
        run(spark=sail)
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == NAMES[::2]
    monkeypatch.undo()
    assert run(spark=sail).pages_read == 0
    check_written(tmp_path)

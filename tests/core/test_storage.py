import os

import pytest

from sail_pdf.core.storage import write_whole
from support import save


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def fail(_):
        assert (tmp_path / "a.pdf").read_bytes() == b"old"
        raise OSError("No space left on device")

    save(tmp_path / "a.pdf", b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="No space"):
        write_whole(str(tmp_path / "a.pdf"), b"new")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a.pdf": b"old"}

"""Files that take a while to derive, kept for each user."""

import io
import os
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from .storage import write_whole


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sail-pdf"


def cached(path: Path, make: Callable[[], dict[str, bytes]]) -> dict[str, bytes]:
    """The files in a zip. If it is missing or damaged, which its checksums show, they are made and stored."""
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
    files = make()
    # Other processes see the whole file or none. A home that cannot be written costs only the time to make them again.
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    with suppress(OSError):
        write_whole(path.as_posix(), packed.getvalue())
    return files

"""Paths and URLs, and files that appear whole or not at all."""

import errno
import itertools
import os
import posixpath
import re
import shutil
import time
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from .errors import Error, comes_from_surroundings

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem

DRAFT = r"\..*\.tmp"  # the name of a file that a kill left half written
RETRY_PAUSES = (0.2, 0.6, 1.8)  # seconds; S3's own client has tried several times before each of these
LASTING = (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError)

PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700

Result = TypeVar("Result")


def is_url(path: str) -> bool:
    return "://" in path


def absolute(location: str | os.PathLike[str]) -> str:
    """A URL as it is; a local path or a file: URL as an absolute path with forward slashes."""
    location = os.fspath(location)
    if not location:  # an unset shell variable must not stand for the current folder
        raise Error("a path is empty")
    if location.startswith("file:"):
        from urllib.request import url2pathname  # slow to import

        location = url2pathname(re.sub(r"^file:(//(localhost)?)?", "", location))
    if is_url(location):
        return re.sub("^s3a://", "s3://", location).rstrip("/")
    return Path(os.path.realpath(Path(location).expanduser())).as_posix()  # unlike resolve, it bears a loop of links


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def shared_folder(paths: Iterable[str]) -> str:
    """The deepest folder that holds all these files, with its closing slash."""
    levels = zip(*(path.split("/")[:-1] for path in paths), strict=False)
    return "".join(f"{names[0]}/" for names in itertools.takewhile(lambda names: len(set(names)) == 1, levels))


def filesystem(path: str) -> "AbstractFileSystem":
    import fsspec  # a child process that reads local files starts sooner without it

    try:
        return fsspec.filesystem(path.partition("://")[0] if is_url(path) else "file", use_listings_cache=False)
    except (ImportError, ValueError) as error:
        raise Error(f"cannot open {path}: {error}") from None


def full_path(name: str, beside: str) -> str:
    """A name from a file system's listing, which lacks the scheme."""
    return filesystem(beside).unstrip_protocol(name) if is_url(beside) else name


def names_in(folder: str, pattern: str = ".*") -> list[str]:
    try:
        paths = retried(lambda: filesystem(folder).ls(folder, detail=False))
    except (FileNotFoundError, NotADirectoryError):
        return []
    return sorted(name for name in map(posixpath.basename, paths) if re.fullmatch(pattern, name, re.DOTALL))


def exists(path: str) -> bool:
    """Unlike fsspec's own, this does not take a fault of the storage for a no."""
    try:
        retried(lambda: filesystem(path).info(path))
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True


def retried(action: Callable[[], Result]) -> Result:
    """Try again after a fault that may pass."""
    for pause in RETRY_PAUSES:
        try:
            return action()
        except Exception as error:
            hopeless = getattr(error, "errno", None) in (errno.ELOOP, errno.ENAMETOOLONG, errno.EINVAL)
            if hopeless or isinstance(error, LASTING) or not comes_from_surroundings(error):
                raise
        time.sleep(pause)
    return action()


def read_whole(path: str) -> bytes:
    return retried(lambda: filesystem(path).cat_file(path))


def delete(path: str) -> None:
    with suppress(FileNotFoundError):
        retried(lambda: filesystem(path).rm_file(path))


def delete_folder(folder: str) -> None:
    """Delete a folder with all that it holds. Unlike fsspec's own, this takes no name for a glob."""
    if is_url(folder):
        for name in retried(lambda: filesystem(folder).find(folder)):
            delete(full_path(name, folder))
    elif Path(folder).exists():
        shutil.rmtree(folder)


def move(source: str, target: str) -> None:
    """Give a file another name, in place of any file that has it, whose mode it takes. A store copies instead."""
    if is_url(target):
        retried(lambda: filesystem(target).cp_file(source, target))
        delete(source)
    else:
        make_folders(Path(target).parent)
        if (mode := permissions_of(target)) is not None:
            with suppress(OSError):  # some mounts have no permissions
                Path(source).chmod(mode)
        Path(source).replace(target)


def write_whole(path: str, data: bytes, mode: int | None = None) -> None:
    """Write a file that appears whole or not at all, as an object in a store does by itself.

    A local file gets these permissions, or else those of the file that it replaces. A new file in a private folder is
    private.
    """
    if is_url(path):
        retried(lambda: filesystem(path).pipe_file(path, data))
        return
    target = Path(path)
    make_folders(target.parent)
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    if mode is None:
        mode = permissions_of(path)
    if mode is None and is_private(target.parent):
        mode = PRIVATE_FILE
    try:
        with os.fdopen(create_file(draft, mode), "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def is_private(folder: Path) -> bool:
    return os.name == "posix" and not folder.stat().st_mode & 0o077


def make_folders(folder: Path) -> None:
    """Make a folder and those above it. One that is made inside a private folder is private."""
    if not folder.exists():
        make_folders(folder.parent)
        folder.mkdir(PRIVATE_FOLDER if is_private(folder.parent) else 0o777, exist_ok=True)


def create_file(path: Path, mode: int | None) -> int:
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    descriptor = os.open(path, flags, 0o666 if mode is None else mode)
    if mode is not None:
        with suppress(OSError):  # some mounts have no permissions
            path.chmod(mode)  # whatever the umask took away
    return descriptor


def permissions_of(path: str) -> int | None:
    return Path(path).stat().st_mode & 0o777 if os.name == "posix" and Path(path).is_file() else None


def read_text(file: Path) -> str:
    """A text file as editors save it: in UTF-8, UTF-16 or Windows-1252."""
    import charset_normalizer  # slow to import

    text = charset_normalizer.from_path(file, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if text is None:
        raise Error(f"{file} is not text: save it as UTF-8")
    return str(text)


def is_vacant(folder: str) -> bool:
    """Whether a folder is missing, or holds no more than a run leaves that is killed at its start."""
    leftovers = rf"_lock|_staging|\.DS_Store|\.index\.json|{DRAFT}"
    return not filesystem(folder).isfile(folder) and not names_in(folder, rf"(?!(?:{leftovers})$).+")

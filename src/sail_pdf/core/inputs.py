"""Find the PDFs that files, folders, globs and URLs name."""

import math
import os
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from fnmatch import fnmatch, fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from .errors import Error
from .storage import absolute, exists, filesystem, full_path, is_url, retried

Say = Callable[[str], object]
PICTURES = (".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff")
MAGIC = re.compile(r"[*?[]")


class InputFile(NamedTuple):
    path: str
    size: int
    modified: datetime | None

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)


def local_file(path: str, status: os.stat_result) -> InputFile:
    return InputFile(path, status.st_size, datetime.fromtimestamp(status.st_mtime, UTC))


def stored_object(url: str, info: dict[str, Any]) -> InputFile:
    modified = info.get("mtime", info.get("LastModified"))
    modified = datetime.fromtimestamp(modified, UTC) if isinstance(modified, int | float) else modified
    return InputFile(url, info["size"], modified)


def is_same_file(one: InputFile, other: InputFile) -> bool:
    """By size and time. Some stores, MinIO for one, list milliseconds but give whole seconds for a single object."""
    if is_url(one.path) and one.modified and other.modified and one.size == other.size:
        earlier, later = sorted([one.modified, other.modified])
        return earlier in (later, later.replace(microsecond=0))
    return (one.size, one.modified) == (other.size, other.modified)


def same_file_in_sql(one: str, other: str) -> str:
    """`is_same_file`, as a condition on two tables."""
    times = f"{one}.modified, {other}.modified"
    return f"""{one}.size = {other}.size AND ({one}.modified = {other}.modified
        OR (contains({one}.path, '://') AND least({times}) = date_trunc('second', greatest({times}))
            AND {one}.modified IS NOT NULL AND {other}.modified IS NOT NULL))"""


def path_matches(path: str, pattern: str) -> bool:
    """Whether a glob or a plain name matches the end of a path, or of a folder above it."""
    path, pattern = path.replace(os.sep, "/"), pattern.replace(os.sep, "/").removeprefix("./").strip("/")
    return f"/{pattern}/" in f"/{path}/" or fnmatch(f"/{path}/", f"*/{pattern}/*")


def is_glob(given: str) -> bool:
    """A name such as "report [final].pdf" is a glob only if no such file exists."""
    return bool(MAGIC.search(given)) and not exists(given)


def paths_beneath(inputs: Iterable[str]) -> re.Pattern[str]:
    from fsspec.utils import glob_translate

    patterns = [
        glob_translate(given).removesuffix(r"\Z") if is_glob(given) else re.escape(given.rstrip("/"))
        for given in inputs
    ]
    return re.compile(rf"(?:{'|'.join(patterns)})(?:/|\Z)")


def walk(folder: str, may_enter: Callable[[str], bool], say: Say) -> Iterator[InputFile]:
    """The files beneath a local folder. Whatever cannot be searched is named."""
    try:
        entries = retried(lambda: list(os.scandir(folder)))
    except OSError as error:
        say(f"Not searched: {folder}: {error.strerror}")
        return
    for entry in entries:
        path = posixpath.join(folder, entry.name)
        try:
            if entry.is_dir():
                if may_enter(path) and entry.is_symlink():
                    say(f"Not searched: {path} is a link to a folder")
                elif may_enter(path):
                    yield from walk(path, may_enter, say)
            elif entry.is_file() or not Path(path).exists():  # no pipes or devices
                yield local_file(path, entry.stat())
        except OSError:  # such as a broken link; reading it will tell why
            yield InputFile(path, 0, None)


def local_files(given: str, say: Say, depth: float) -> list[InputFile]:
    if not is_glob(given):
        if Path(given).is_dir():
            return list(walk(given, lambda _: depth > 1, say))
        return [local_file(given, Path(given).stat())] if Path(given).is_file() else []
    levels = given.split("/")
    plain = next(number for number in range(len(levels), 0, -1) if Path("/".join(levels[:number]) + "/").is_dir())
    pattern = "/".join([*(re.sub(r"[*?[]", r"[\g<0>]", level) for level in levels[:plain]), *levels[plain:]])
    fixed_levels = pattern.partition("**")[0].split("/")[: -1 if "**" in pattern else None]

    def may_enter(folder: str) -> bool:
        names = folder.split("/")
        return all(map(fnmatchcase, names, fixed_levels)) and ("**" in pattern or len(names) < len(levels) + depth)

    beneath = paths_beneath([pattern])
    return [file for file in walk("/".join(levels[:plain]) + "/", may_enter, say) if beneath.match(file.path)]


def stored_objects(given: str, depth: float) -> list[InputFile]:
    fs, found = filesystem(given), {}
    if is_glob(given):
        matches = retried(lambda: fs.glob(given, detail=True))
    else:
        matches = {given: retried(lambda: fs.info(given))} if exists(given) else {}
    for match, info in matches.items():
        if info["type"] != "directory":
            found[match] = info
        else:  # a flat listing, since a walk from folder to folder misses the keys that hold "//"
            found |= retried(lambda: fs.find(match, None if depth > 1 else 1, detail=True))  # noqa: B023
    files = {name: info for name, info in found.items() if info["type"] == "file" and not name.endswith("/")}
    return [stored_object(full_path(name, given), info) for name, info in files.items()]


def list_files(given: str, say: Say, recursive: bool = True) -> list[InputFile]:
    depth = math.inf if recursive else 1
    return stored_objects(given, depth) if is_url(given) else local_files(given, say, depth)


def list_pdfs(
    inputs: Sequence[str], say: Say, exclude: Sequence[str] = (), recursive: bool = True, pictures: bool = False
) -> list[InputFile]:
    """The documents, by path. An input without any is an error, for it may be a disk that is not mounted."""
    files: dict[str, InputFile] = {}
    others: Counter[str] = Counter()

    def advice() -> str:
        return ". sail-pdf-ocr reads pictures with --pictures" if others.keys() & set(PICTURES) else ""

    for given in map(absolute, inputs):
        found = list_files(given, say, recursive)
        kinds = (".pdf", *(PICTURES if pictures or given.lower().endswith(PICTURES) else ()))
        pdfs = {file for file in found if file.path.lower().endswith(kinds) or file.path == given}
        others.update(posixpath.splitext(file.path)[1].lower() or "without extension" for file in set(found) - pdfs)
        if not pdfs:
            is_there = found or exists(given)
            raise Error(f"no PDF in {given}{advice()}" if is_there else f"{given} does not exist and matches nothing")
        for file in pdfs:
            path = file.path.encode(errors="backslashreplace").decode()  # Arrow stores only UTF-8
            if not any(path_matches(path, glob) for glob in exclude):
                files[path] = file._replace(path=path)
    if not files:
        raise Error("every PDF is excluded")
    if others:
        say("Not PDFs, left out: " + ", ".join(f"{count} {kind}" for kind, count in sorted(others.items())) + advice())
    return [files[path] for path in sorted(files)]

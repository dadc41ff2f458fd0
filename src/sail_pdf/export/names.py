"""Name the files that are made from each document."""

import hashlib
import os
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from sail_pdf.core.inputs import PICTURES
from sail_pdf.core.storage import absolute, filesystem

NAME_BYTES = 255  # the longest name that common file systems take
NOT_ON_WINDOWS = re.compile(r'[<>:"|?*\\\x00-\x1f]')  # a URL or a key of S3 may have these


def mirrored_names(paths: Sequence[str], inputs: Sequence[str]) -> dict[str, str]:
    """Each document's name without its extension, in folders that mirror those beneath a run's inputs."""
    return stems_of(paths, folders_among(inputs))


def folders_among(inputs: Iterable[str]) -> list[str]:
    return [given for given in map(absolute, inputs) if filesystem(given).isdir(given)]


def stems_of(paths: Sequence[str], folders: Iterable[str]) -> dict[str, str]:
    """A name of its own for each document, beneath the deepest folder that holds all of them and these folders.

    The names depend on neither the order of the paths nor on earlier runs. They differ by more than case and
    accents' encoding, which macOS and Windows ignore.
    """
    if not paths:
        return {}
    root = posixpath.commonpath([rooted(folder) for folder in {*folders, *map(posixpath.dirname, paths)}])
    names = {path: portable(rooted(path).removeprefix(root).lstrip("/")) for path in paths}
    stems = {path: posixpath.splitext(name)[0] for path, name in names.items()}
    for namesakes in clashes(stems):
        best = min(map(precedence, namesakes))
        first = [path for path in namesakes if precedence(path) == best]
        stems |= {path: names[path] for path in namesakes if first != [path]}
    for namesakes in clashes(stems):
        for path in namesakes:
            stem, _ = posixpath.splitext(names[path])
            stems[path] = f"{stem}~{short_hash(path)}"
    return stems


def rooted(path: str) -> str:
    """A path or a URL as an absolute path, without any `..` that could lead out of the export folder."""
    return posixpath.normpath("/" + path.replace(":/", "/").lstrip("/"))


def portable(name: str) -> str:
    return NOT_ON_WINDOWS.sub("_", name) if os.name == "nt" else name


def clashes(stems: dict[str, str]) -> list[list[str]]:
    """The groups of paths whose names some file system takes for one."""
    alike = defaultdict(list)
    for path, stem in stems.items():
        alike[unicodedata.normalize("NFD", stem).casefold()].append(path)
    return [paths for paths in alike.values() if len(paths) > 1]


def precedence(path: str) -> tuple[bool, bool]:
    """Who gets the plain name: a.pdf, then a.PDF, then a.jpg."""
    return not path.endswith(".pdf"), path.lower().endswith(PICTURES)


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def file_name(stem: str, ending: str) -> str:
    """A file's path within an export folder, such as `2024/bill` with `.md`."""
    *folders, name = stem.split("/")
    return "/".join([*map(shortened, folders), shortened(name, ending)])


def shortened(name: str, ending: str = "") -> str:
    """A name that is too long is cut, and a hash of the whole keeps it apart from others that begin alike."""
    if len((name + ending).encode()) <= NAME_BYTES:
        return name + ending
    ending = f"~{short_hash(name)}{ending}"
    return name.encode()[: NAME_BYTES - len(ending.encode())].decode(errors="ignore") + ending

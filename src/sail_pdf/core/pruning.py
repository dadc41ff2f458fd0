"""Tell the files that are gone from those that are merely out of sight."""

import os
import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from .inputs import Say, paths_beneath
from .storage import absolute, exists, is_url


def gone_from(inputs: Sequence[str], paths: Iterable[str], say: Say, max_prune: int | None = None) -> set[str]:
    """Find the paths that lay beneath an input and no longer exist.

    A folder that is now empty, or is a link to nothing, looks like a disk that is not mounted. Its files are named and
    kept, unless the caller has a `max_prune` to hold them against.
    """
    gone, kept = set[str](), Counter[str]()
    doubt_about = cache(doubt_about_folder)
    for path in filter(paths_beneath(map(absolute, inputs)).match, paths):
        try:
            if exists(path):
                continue
            doubt = None
            if max_prune is None and not is_url(path):
                doubt = (
                    f"{path} is a link to nothing" if Path(path).is_symlink() else doubt_about(posixpath.dirname(path))
                )
        except OSError as error:
            say(f"Kept {path}: {error}")
            continue
        if doubt:
            kept[doubt] += 1
        else:
            gone.add(path)
    for doubt, count in kept.items():
        say(f"Files not pruned: {count:,}, as {doubt}. If they are really gone, give a --max-prune that allows them.")
    return gone


def doubt_about_folder(folder: str) -> str | None:
    """Give a reason to think that what this folder held is away rather than deleted."""
    nearest = next(place for place in (Path(folder), *Path(folder).parents) if os.path.lexists(place))
    if not nearest.exists():
        return f"{nearest} is a link to nothing"
    if nearest.is_dir() and not holds_a_file(nearest):
        return f"{nearest} is empty"
    return None


def holds_a_file(folder: Path) -> bool:
    """Hidden files do not count: a file manager leaves them even in a mount point."""
    return any(not name.startswith(".") for _, _, names in os.walk(folder) for name in names)


def has_vanished(path: str) -> bool:
    """What cannot be seen has not vanished."""
    try:
        return not exists(path)
    except Exception:
        return False

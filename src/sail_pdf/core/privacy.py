"""What we write of a document is never open to more people than the document is.

A new output is its owner's alone, unless all may read every input and none is locked. An existing one keeps its mode.
Files and folders that are written into a private folder are private too: see `storage.write_whole`.
"""

import os
import stat
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .errors import Error
from .storage import PRIVATE_FILE, PRIVATE_FOLDER, is_url, make_folders


def may_be_public(inputs: Iterable[str], output: str, is_locked: bool = False) -> bool:
    """Whether whoever can reach the output may read all these files or folders anyway.

    `is_locked` says that an input needs a password. Who may read a URL cannot be known, so it counts as private.
    """
    above_output = set(Path(output).parents)

    @cache
    def lets_all_in(folder: str) -> bool:
        place = Path(folder).resolve()
        return all(above in above_output or above.stat().st_mode & stat.S_IXOTH for above in (place, *place.parents))

    def is_open_to_all(path: str) -> bool:
        try:
            place = Path(path).resolve() if Path(path).is_symlink() else Path(path)
            return bool(place.stat().st_mode & stat.S_IROTH) and lets_all_in(str(place.parent))
        except (OSError, RuntimeError):  # what cannot be reached gives no text
            return True

    return not is_locked and all(not is_url(path) and is_open_to_all(path) for path in inputs)


def has_modes(output: str) -> bool:
    return os.name == "posix" and not is_url(output)


def exposure_notice(output: str, is_public: bool) -> str | None:
    """What to tell the user if an existing output shows more than its inputs do."""
    if is_public or not has_modes(output) or not Path(output).exists():
        return None
    if not Path(output).stat().st_mode & stat.S_IROTH:
        return None
    return f"Other users can read {output}, but not all that it is made from. chmod go-rwx makes it yours alone."


def make_output_folder(folder: str, is_public: bool) -> str | None:
    """Make the folder if it is missing. Returns the `exposure_notice` for one that exists."""
    if is_url(folder):
        return None
    try:
        make_folders(Path(folder).parent)
        Path(folder).mkdir(0o777 if is_public else PRIVATE_FOLDER)
    except FileExistsError:
        return exposure_notice(folder, is_public)
    except OSError as error:
        raise Error(f"cannot write to {folder}: {error.strerror}") from None
    return None


def output_file_mode(path: str, is_public: bool) -> int | None:
    """The `mode` to give `write_whole` for an output that is one file. None keeps the mode of an existing one."""
    return None if is_public or not has_modes(path) or Path(path).exists() else PRIVATE_FILE


def make_private(folder: str) -> None:
    """Close a folder that this run made, once it has turned out that an input is locked."""
    if has_modes(folder):
        for place in [Path(folder), *Path(folder).rglob("*")]:
            place.chmod(PRIVATE_FOLDER if place.is_dir() else PRIVATE_FILE)


@dataclass
class OutputFolder:
    """A table or an index. That an input is locked shows only once the run has opened it."""

    url: str
    say: Callable[[str], object]
    is_new: bool = False

    def make(self, inputs: Iterable[str], may_be_locked: bool) -> None:
        """With passwords at hand a new folder is private from the start, so that a killed run leaves none open."""
        if not has_modes(self.url):
            return
        self.is_new = not Path(self.url).exists()
        is_public = may_be_public(inputs, self.url, is_locked=may_be_locked and self.is_new)
        if notice := make_output_folder(self.url, is_public):
            self.say(notice)

    def note_locked_input(self) -> None:
        if self.is_new:
            make_private(self.url)
            self.is_new = False
        elif notice := exposure_notice(self.url, is_public=False):
            self.say(notice)

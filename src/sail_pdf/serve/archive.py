"""What the page offers: the index as it is now, less the files that were seen to be deleted or moved."""

import json
import posixpath
import threading
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from sail_pdf.core.changes import Event
from sail_pdf.core.errors import Error, plain_errors
from sail_pdf.core.inputs import paths_beneath
from sail_pdf.core.pruning import gone_from
from sail_pdf.core.storage import PRIVATE_FILE, exists, is_url, is_within, write_whole
from sail_pdf.search.store.index import Index, NoManifest

from .catalogue import Catalogue

NOTICES_SHOWN = 5  # on folders whose files are kept


def is_missing(path: str) -> bool:
    """Only a clear no counts. Someone else's table may also have names that are no paths at all."""
    with suppress(Error), plain_errors():
        return (is_url(path) or Path(path).is_absolute()) and not exists(path)
    return False


@dataclass
class ServedIndex:
    url: str  # of the index
    inputs: list[str]  # the files, folders and globs that are followed
    max_prune: int | None
    memory: Path  # keeps `departed` over a restart
    departed: dict[str, str | None] = field(default_factory=dict)  # each path's new one; None if it was deleted
    out_of_sight: set[str] = field(default_factory=set)  # missing, but perhaps only with their disk
    kept: list[str] = field(default_factory=list)  # notices that name their folders
    whole: Catalogue = field(default_factory=lambda: Catalogue.read(None))
    offered: Catalogue | None = None
    lock: threading.RLock = field(default_factory=threading.RLock)

    def recall(self) -> None:
        with suppress(OSError, ValueError, TypeError):
            self.departed = dict(json.loads(self.memory.read_bytes()))

    def current(self) -> Catalogue:
        with self.lock:
            self.reload()
            self.offered = self.offered or self.whole.without(self.departed)
            return self.offered

    def reload(self) -> None:
        while True:
            try:
                index = Index.load(self.url)
            except NoManifest:  # not yet
                index = None
            if (index and index.parts) == (self.whole.index and self.whole.index.parts):
                return
            try:
                self.whole, self.offered = Catalogue.read(index), None
            except FileNotFoundError:  # a writer has replaced a part meanwhile, unless the index is damaged
                if index is None or index.is_intact():
                    raise

    def hidden(self) -> list[str]:
        """Give the paths that a search must leave out."""
        with self.lock:
            self.reload()
            return sorted(self.departed.keys() & self.whole.paths)

    def whereabouts(self, path: str) -> str | None:
        """Give a file's path as it is now, or None if it was deleted."""
        visited = set()
        while path not in visited:
            visited.add(path)
            self.check([path])
            new_path = self.departed.get(path, path)
            if new_path is None:
                return None
            path = new_path
        return path

    def check(self, paths: Iterable[str]) -> None:
        """Look whether these files are still there, or are there again."""
        with self.lock:
            self.reload()
            known = [path for path in paths if path in self.whole.paths or path in self.departed]
        missing = set(filter(is_missing, known))
        with self.lock:
            self.welcome_back(set(known) - missing)
            self.judge(missing - self.out_of_sight - self.departed.keys(), None)

    def check_all(self, listed: Collection[str]) -> int | None:
        """Look at the inputs' files that a listing lacks, and again at all that were missing.

        Returns the `max_prune` that pruning needs in order to remove the same files, if any.
        """
        with self.lock:
            self.reload()
            beneath = filter(paths_beneath(self.inputs).match, self.whole.paths) if self.inputs else ()
            known = {*beneath, *self.out_of_sight, *self.departed} & self.whole.paths
        missing = set(filter(is_missing, known.difference(listed)))
        with self.lock:
            self.welcome_back(known.union(listed) - missing)
            is_allowed = self.max_prune is not None and len(missing - self.departed.keys()) <= self.max_prune
            self.out_of_sight = set()
            self.kept = self.judge(missing, self.max_prune if is_allowed else None)[:NOTICES_SHOWN]
            return self.max_prune if is_allowed else None

    def note_moves(self, events: Iterable[Event]) -> None:
        with self.lock:
            self.remember(self.departed | {event.moved_from: event.path for event in events if event.moved_from})

    def welcome_back(self, paths: set[str]) -> None:
        self.out_of_sight -= paths
        if not paths.isdisjoint(self.departed):
            self.remember({old: new for old, new in self.departed.items() if old not in paths})

    def judge(self, missing: set[str], max_prune: int | None) -> list[str]:
        """Decide which missing files have moved, which were deleted, and which are kept. Gives notices on the last."""
        unplaced = {path for path in missing if not self.departed.get(path)}
        if not unplaced:
            return []
        moved = self.new_paths(unplaced)
        undecided, notices = unplaced - moved.keys() - self.departed.keys(), list[str]()
        deleted = undecided if max_prune is not None else self.surely_deleted(undecided, notices)
        self.out_of_sight |= undecided - deleted
        self.remember(self.departed | dict.fromkeys(deleted) | moved)
        return notices

    def new_paths(self, missing: set[str]) -> dict[str, str]:
        """Find each file's copy in the index, if it has one that exists. One of the same name is the likeliest."""
        moved = {}
        for path, copies in self.whole.copies_of(missing).items():
            copies.sort(key=lambda copy: posixpath.basename(copy) != posixpath.basename(path))
            new_path = next((copy for copy in copies if not is_missing(copy)), None)
            if new_path:
                moved[path] = new_path
        return moved

    def surely_deleted(self, missing: set[str], notices: list[str]) -> set[str]:
        """Apply the guard of pruning. A file that no input folder holds is judged by its own folder."""
        home_of = {
            path: next((given for given in self.inputs if is_within(folder, given)), folder)
            for path, folder in zip(missing, map(posixpath.dirname, missing), strict=True)
        }
        reachable = set()
        for home, count in sorted(Counter(home_of.values()).items()):
            if is_missing(home):
                notices.append(f"Files kept: {count:,}, as {home} cannot be reached. A --max-prune lets them go.")
            else:
                reachable.add(home)
        in_reach = [path for path in missing if home_of[path] in reachable]
        return gone_from(sorted(reachable), in_reach, notices.append) if in_reach else set()

    def remember(self, departed: dict[str, str | None]) -> None:
        if departed != self.departed:
            self.departed, self.offered = departed, None
            with suppress(OSError):  # a full disk must not bring a deleted file's text back
                write_whole(self.memory.as_posix(), json.dumps(departed).encode(), PRIVATE_FILE)

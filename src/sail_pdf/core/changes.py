"""What a run did to each file, or would do: the difference between two states of a table or an index."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from .errors import Error, UsageError
from .options import check_number

KINDS = ("added", "changed", "moved", "pruned", "failed")

Item = TypeVar("Item")


class FileState(NamedTuple):
    contents: tuple[object, ...]  # a file that shares one of these is the same file
    stamp: Any  # differs whenever its rows do
    error: str | None


class Event(NamedTuple):
    event: str
    path: str
    moved_from: str | None = None
    error: str | None = None


class Estimate(NamedTuple):
    pages: int  # that would be read or embedded
    pages_for_ocr: int
    seconds: float
    bytes: int


@dataclass(frozen=True, kw_only=True)
class Changes:
    """The part of a summary that OCR and indexing share."""

    events: Sequence[Event] = ()
    known_failures: int = 0  # files that have an error, and had it before
    estimate: Estimate | None = None  # of a dry run

    @property
    def event_counts(self) -> dict[str, int]:
        counts = Counter(event.event for event in self.events)
        return {kind: counts[kind] for kind in KINDS}


Summary = TypeVar("Summary", bound=Changes)


class FilesFailed(Error):
    """Under --strict, after all the work is done and saved."""

    def __init__(self, summary: Any, count: int) -> None:
        super().__init__(f"files with an error: {count:,}")
        self.summary = summary


def checked(summary: Summary, strict: bool) -> Summary:
    if strict and (count := summary.event_counts["failed"] + summary.known_failures):
        raise FilesFailed(summary, count)
    return summary


def check_run_options(sample: int | None, prune: bool, max_prune: int | None) -> None:
    for flag, value, least in ("--sample", sample, 1), ("--max-prune", max_prune, 0):
        check_number(flag, least if value is None else value, least, 10**9)
    if max_prune is not None and not prune:
        raise UsageError("--max-prune needs --prune")


def check_pruning(events: Sequence[Event], most: int | None) -> None:
    """A file that has moved is not lost, and does not count."""
    pruned = [event.path for event in events if event.event == "pruned"]
    if most is not None and len(pruned) > most:
        found = f"{len(pruned):,} files would be pruned, such as {pruned[0]}"
        raise Error(f"{found}, and --max-prune is {most}: nothing was done")


def spread(items: Sequence[Item], count: int | None) -> list[Item]:
    """So many of them, at even steps."""
    if count is None or count >= len(items):
        return list(items)
    return [items[(2 * number + 1) * len(items) // (2 * count)] for number in range(count)]


class Ledger:
    """Turns the states of files into events, each as soon as its file is done."""

    def __init__(self, gone: Mapping[str, FileState], announce: Callable[[Event], object]) -> None:
        self.gone, self.announce = gone, announce  # the files that the run prunes at its end
        self.before: dict[str, FileState] = {}
        self.origins: dict[str, str] = {}  # of the files that moved, by their new path
        self.taken: set[str] = set()  # those origins
        self.homes: dict[object, set[str]] = defaultdict(set)  # the vanished files, by content
        self.events: dict[str, Event] = {}
        self.add_homes(gone)

    def expect(
        self, before: Mapping[str, FileState], foreseen: Mapping[str, FileState], vanished: Mapping[str, FileState]
    ) -> None:
        """Pair new files with the vanished ones that had their content, before the order of the work can matter."""
        self.before |= before
        self.add_homes(vanished)
        for path in sorted(path for path in foreseen if path not in self.before and path not in self.origins):
            homes = (old for content in foreseen[path].contents for old in self.homes.get(content, ()))
            if former := sorted(old for old in homes if old not in self.taken):
                namesakes = [old for old in former if posixpath.basename(old) == posixpath.basename(path)]
                self.origins[path] = (namesakes or former)[0]
                self.taken.add(self.origins[path])

    def add_homes(self, vanished: Mapping[str, FileState]) -> None:
        for path, state in vanished.items():
            for content in filter(None, state.contents):
                self.homes[content].add(path)

    def note(self, states: Mapping[str, FileState]) -> None:
        for path, state in sorted(states.items()):
            if path in self.before and state.stamp == self.before[path].stamp:
                continue
            if path in self.origins:
                self.record(Event("moved", path, self.origins[path], state.error))
            elif state.error:
                self.record(Event("failed", path, None, state.error))
            else:
                self.record(Event("changed" if path in self.before else "added", path))

    def record(self, event: Event) -> None:
        if self.events.get(event.path) != event:
            self.events[event.path] = event
            self.announce(event)

    def close(self) -> list[Event]:
        """Add the pruned files, and give all events in the order of their paths, with those last."""
        moved = {event.moved_from for event in self.events.values()}
        for path in sorted(self.gone.keys() - moved):
            self.record(Event("pruned", path))
        return sorted(self.events.values(), key=lambda event: (event.event == "pruned", event.path))

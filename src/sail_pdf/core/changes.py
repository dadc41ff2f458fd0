"""What a run did to each file, or would do: the difference between two states of a table or an index."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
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
        counts = Counter(own.event for own in self.events)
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
    pruned = [own.path for own in events if own.event == "pruned"]
    if most is not None and len(pruned) > most:
        found = f"{len(pruned):,} files would be pruned, such as {pruned[0]}"
        raise Error(f"{found}, and --max-prune is {most}: nothing was done")


def spread(items: Sequence[Item], count: int | None) -> list[Item]:
    """So many of them, at even steps."""
    if count is None or count >= len(items):
        return list(items)
    return [items[(2 * number + 1) * len(items) // (2 * count)] for number in range(count)]


def events_between(
    before: Mapping[str, FileState], after: Mapping[str, FileState], vanished: Collection[str], pruned: Collection[str]
) -> list[Event]:
    """`after` has the files that may have changed. `before` has those too, and the vanished and pruned ones."""
    gone = {*vanished, *pruned}
    homes: dict[object, list[str]] = defaultdict(list)
    for path in sorted(gone):
        for content in filter(None, before[path].contents):
            homes[content].append(path)
    events, left = [], set(gone)
    for path, state in sorted(after.items()):
        if path in before:
            events += [Event("failed" if state.error else "changed", path, None, state.error)] * (
                state.stamp != before[path].stamp
            )
            continue
        former = [old for content in state.contents for old in homes.get(content, ()) if old in left]
        if former:
            origin = min(former, key=lambda old: old.rpartition("/")[2] != path.rpartition("/")[2])
            left.remove(origin)
            events.append(Event("moved", path, origin, state.error))
        else:
            events.append(Event("failed" if state.error else "added", path, None, state.error))
    return events + [Event("pruned", path) for path in sorted(left & set(pruned))]

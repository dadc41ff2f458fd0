"""How a job tells its caller what it is doing."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from .changes import Event


class Progress(NamedTuple):
    """A `notice` that the user should read, a file's `event`, or how many of some `unit` are `done` of a `total`."""

    unit: str = ""
    done: int = 0
    total: int = 0  # 0 if unknown; it may be an estimate
    notice: str = ""
    event: Event | None = None  # its rows are committed by now


ProgressCallback = Callable[[Progress], object]


@dataclass
class Reporter:
    """Passes progress on, and keeps the notices for the job's result, so that none is lost without a callback."""

    callback: ProgressCallback | None = None
    notices: list[str] = field(default_factory=list)

    def say(self, notice: str) -> None:
        if notice not in self.notices[-100:]:  # a fault of one file shows on each of its pages
            self.notices.append(notice)
            if self.callback:
                self.callback(Progress(notice=notice))

    def announce(self, event: Event) -> None:
        if self.callback:
            self.callback(Progress(event=event))

    def count(self, unit: str, done: int, total: int = 0) -> None:
        if self.callback:
            self.callback(Progress(unit, done, total))

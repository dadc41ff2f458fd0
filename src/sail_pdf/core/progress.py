"""How a job tells its caller what it is doing."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple


class Progress(NamedTuple):
    """Either a `notice` that the user should read, or how many of some `unit` are `done` out of a `total`."""

    unit: str = ""
    done: int = 0
    total: int = 0  # 0 if unknown; it may be an estimate
    notice: str = ""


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

    def count(self, unit: str, done: int, total: int = 0) -> None:
        if self.callback:
            self.callback(Progress(unit, done, total))

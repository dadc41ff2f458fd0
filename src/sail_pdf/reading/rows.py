"""What reading a page yields."""

from dataclasses import dataclass
from typing import Any, NamedTuple


class Word(NamedTuple):
    text: str
    line: int
    score: float | None
    x: float
    y: float
    width: float
    height: float
    angle: float


@dataclass(frozen=True)
class PageReading:
    """The columns of the pages table that depend on the page alone."""

    status: str
    width: float
    height: float
    source: str | None = None
    lines: int | None = None
    confidence: float | None = None
    text: str | None = None
    error: str | None = None
    rotation: int | None = None
    words: list[Word] | None = None
    reader: str | None = None

    def as_row(self) -> dict[str, Any]:
        return vars(self) | {"words": None if self.words is None else [tuple(word) for word in self.words]}

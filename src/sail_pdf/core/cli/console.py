"""The terminal. Only the commands use it."""

import math
import re
import sys
from collections.abc import Callable, Iterable, Sequence

from tqdm import tqdm

from ..changes import Event
from ..progress import Progress


def printable(text: object) -> str:
    """Spell out control characters, so that a file's name or text cannot command the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda c: ascii(c[0])[1:-1], str(text))


def say(message: object) -> None:
    tqdm.write(printable(message), file=sys.stderr)


def print_table(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    def cell(value: object) -> str:
        return f"{value:.3f}" if isinstance(value, float) else printable("" if value is None else value)

    lines = [columns, *([cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print(*("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines), sep="\n", end="\n\n")


class Bar(tqdm):
    """A bar on a terminal, and a plain line now and then in a log."""

    def __init__(self, unit: str) -> None:
        plain = {"ncols": 0, "mininterval": 30, "maxinterval": math.inf, "leave": False}
        super().__init__(unit=f" {unit}", miniters=1, smoothing=0, delay=1, **({} if sys.stderr.isatty() else plain))

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        if sys.stderr.isatty():
            super().display(msg, pos)
        elif msg is None:
            print(self, file=sys.stderr)


class Display:
    """A progress callback that writes to stderr."""

    def __init__(self, on_event: Callable[[Event], object] | None = None) -> None:
        self.on_event = on_event
        self.bar: Bar | None = None

    def __call__(self, progress: Progress) -> None:
        if progress.event:
            if self.on_event:
                self.on_event(progress.event)
            return
        if progress.notice:
            say(progress.notice)
            return
        if self.bar is None or self.bar.unit.strip() != progress.unit or progress.done < self.bar.n:
            self.close()
            self.bar = Bar(progress.unit)
        self.bar.total = progress.total
        self.bar.update(progress.done - self.bar.n)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
            self.bar = None

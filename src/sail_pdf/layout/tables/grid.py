"""A table's lines with their phrases in columns, and the rules between those lines."""

from bisect import bisect
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import NamedTuple

import numpy as np

from ..boxes import Box, merge
from ..graphics import SNAP, distinct
from .columns import SAME_WALL, Columns, centre_of
from .lines import Row, Setting
from .values import is_datum, is_value

UNDERLINE = 0.7  # ems from the middle of a line, at most
LEVEL = 0.4  # ems; phrases whose middles differ less are on one baseline

Extents = list[tuple[float, float]]  # for each column, from where to where its text reaches


class GridEntry(NamedTuple):
    """A phrase in its columns, of which the last is its own."""

    box: Box
    first: int
    last: int
    is_value: bool

    @property
    def text(self) -> str:
        return self.box.text

    @property
    def columns(self) -> range:
        return range(self.first, self.last + 1)

    def meets(self, other: "GridEntry") -> bool:
        return self.first <= other.last and other.first <= self.last


@dataclass
class GridLine:
    entries: list[GridEntry]
    y: float
    top: float  # the highest and the lowest middle, which differ where cells of different heights are centred
    bottom: float
    is_bold: bool
    ruled: frozenset[int] = frozenset()  # the columns in which a rule parts it from the line above

    @property
    def has_label(self) -> bool:
        return self.entries[0].first == 0

    @property
    def is_label_only(self) -> bool:
        return len(self.entries) == 1 and self.has_label

    @cached_property
    def value_columns(self) -> set[int]:
        return {entry.first for entry in self.entries if entry.is_value}

    @cached_property
    def data_columns(self) -> set[int]:
        """The columns, but for the first, in which it has a value that cannot be a title."""
        return {entry.first for entry in self.entries if entry.first and entry.is_value and is_datum(entry.text)}


@dataclass
class TableGrid:
    lines: list[GridLine]
    columns: Columns
    setting: Setting

    def step(self, number: int) -> float:
        """In ems, how far a line lies beneath the one before it."""
        return (self.lines[number].top - self.lines[number - 1].bottom) / self.setting.em

    def room_for(self, entry: GridEntry, neighbours: list[GridEntry]) -> range:
        """The columns around an entry that its neighbours leave free."""
        start = max((other.last + 1 for other in neighbours if other.last < entry.first), default=0)
        return range(
            start, min((other.first for other in neighbours if other.first > entry.last), default=self.columns.size)
        )

    def span_between_walls(self, entry: GridEntry, room: range) -> tuple[int, int]:
        """The columns from which no wall parts an entry, at borders where the table has walls elsewhere."""
        standing = self.setting.ruling.walls_at(entry.box.middle)

        def is_open(border: float) -> bool:
            return border in self.columns.walls and not (abs(standing - border) < SAME_WALL * self.setting.em).any()

        first, last = entry.first, entry.last
        while first > room.start and is_open(self.columns.borders[first - 1]):
            first -= 1
        while last < room.stop - 1 and is_open(self.columns.borders[last]):
            last += 1
        return first, last

    def extents(self, start: int = 0) -> Extents:
        """From where to where each column's text reaches, if possible in the lines from this one on."""
        found: dict[int, tuple[float, float]] = {}
        for lines in (self.lines[:start], self.lines[start:]):
            boxes: dict[int, list[Box]] = {}
            for entry in (entry for line in lines for entry in line.entries if entry.first == entry.last):
                boxes.setdefault(entry.first, []).append(entry.box)
            for column, some in boxes.items():
                found[column] = min(box.left for box in some), max(box.right for box in some)
        left = min(line.entries[0].box.left for line in self.lines)
        sides = [left, *self.columns.borders, max(line.entries[-1].box.right for line in self.lines)]
        return [found.get(column, (sides[column], sides[column + 1])) for column in range(self.columns.size)]


def entries_of(row: Row, columns: Columns, setting: Setting) -> list[GridEntry]:
    """Phrases that share a column become one entry."""
    entries: list[GridEntry] = []
    for box in row:
        first, last = columns.span_of(box, setting.em)
        if first < last and is_datum(box.text):  # its digits decide, since its currency may stand far off
            first = last = columns.at(centre_of(max(setting.words_of(box), key=lambda word: len(word.text))))
        if entries and first <= entries[-1].last:
            before = entries.pop()
            if before.first < first:
                entries.append(before._replace(last=first - 1))
            elif first < last:
                entries.append(before)
                first = before.last + 1
            else:
                box, first, last = merge([before.box, box]), before.first, max(last, before.last)
        entries.append(GridEntry(box, first, max(first, last), is_value(box.text)))
    return entries


def line_of(row: Row, columns: Columns, setting: Setting) -> GridLine:
    middles = [box.middle for box in row]
    y, top, bottom = median(middles), min(middles), max(middles)
    if bottom - top < LEVEL * setting.em:
        top = bottom = y
    return GridLine(entries_of(row, columns, setting), y, top, bottom, all(map(setting.has_bold, row)))


def is_underlining(rules: np.ndarray, line: GridLine, em: float) -> bool:
    """Whether all these rules keep within the words just above them, as under a link."""
    near = [entry.box for entry in line.entries if rules[0, 0] - entry.box.middle < UNDERLINE * em]
    return all(
        any(box.left - SNAP * em < left and right < box.right + SNAP * em for box in near) for _, left, right in rules
    )


def mark_rules(grid: TableGrid) -> None:
    across, em = grid.setting.ruling.across, grid.setting.em
    heights, centres = [line.y for line in grid.lines], np.mean(grid.extents(), axis=1)
    for y in distinct(across[:, 0], SNAP * em):
        below = bisect(heights, y)
        rules = across[np.abs(across[:, 0] - y) <= SNAP * em]
        if 0 < below < len(heights) and not is_underlining(rules, grid.lines[below - 1], em):
            is_covered = ((rules[:, 1:2] < centres) & (rules[:, 2:] > centres)).any(axis=0)
            grid.lines[below].ruled |= frozenset(np.flatnonzero(is_covered).tolist())


def trimmed(entry: GridEntry, extents: Extents) -> GridEntry:
    """An entry that overhangs into the blank beside its column is not in the next one."""
    if entry.first == entry.last:
        return entry
    box = entry.box
    covered = [column for column in entry.columns if extents[column][0] < box.right and box.left < extents[column][1]]
    return entry._replace(first=covered[0], last=covered[-1]) if covered else entry


def grid_of(rows: list[Row], columns: Columns, setting: Setting) -> TableGrid:
    grid = TableGrid([line_of(row, columns, setting) for row in rows], columns, setting)
    extents = grid.extents()
    for line in grid.lines:
        line.entries = [trimmed(entry, extents) for entry in line.entries]
    mark_rules(grid)
    return grid

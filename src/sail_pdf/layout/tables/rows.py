"""Find the lines at which the rows of a table's body begin. Where it is in doubt, a line is a row of its own."""

import re
from collections import Counter, defaultdict
from enum import IntEnum
from itertools import pairwise

import numpy as np

from ..wording import MARKER
from .grid import Entry, GridLine, TableGrid
from .lines import OVERLAP, WIDEST_LEADING

LOOSEST_LEADING = 2.2  # unless their words say that they go on
NOISE = 0.17  # steps that differ by less are the same
BLANK_LINE = 0.7  # a step so much wider than the leading leaves a line blank
LONG_LINE = 12  # ems; a line of this length that fills its column has probably been wrapped
BROKEN_WORD = re.compile(r"\w{3}[-–\xad]$")
JOINING_ENDS = (",", "/", "&", " +", " and", " of", " or", " the", " to", " for", " in", " by", " on", " with")


class Wrap(IntEnum):
    """How much a line looks like the rest of the one above it."""

    NO = 0
    POSSIBLE = 1  # its first word would not have fitted there
    LIKELY = 2  # and that line is long
    CERTAIN = 3  # the words themselves say so


class Body:
    """The lines beneath the header, by their numbers in the grid."""

    def __init__(self, grid: TableGrid, start: int) -> None:
        self.grid, self.lines, self.numbers = grid, grid.lines, range(start, len(grid.lines))
        self.extents = grid.extents(start)
        self.steps = {number: grid.step(number) for number in self.numbers[1:]}
        self.noise = NOISE if grid.setting.is_exact else 1.5 * NOISE
        self.pitch = self.find_pitch()
        self.leading = min((step for step in self.steps.values() if step > OVERLAP), default=WIDEST_LEADING)
        starts = defaultdict(list)
        for entry in (entry for number in self.numbers for entry in self.lines[number].entries):
            starts[entry.first].append(entry.text[0].islower())
        # In a column of small letters, a small letter says nothing.
        self.in_small_letters = {column for column, lower in starts.items() if lower[0] and np.mean(lower) > 0.6}

    def find_pitch(self) -> float | None:
        """The least step between two rows. Between two values of one column, the widest step must be such a one."""
        lines = self.lines[self.numbers.start :]
        entries = Counter(entry.first for line in lines for entry in line.entries)
        values = Counter(column for line in lines for column in line.value_columns)
        numeric = {column for column, count in values.items() if 2 * count > entries[column]}
        last_value: dict[int, int] = {}
        widest: dict[tuple[int, int], float] = {}
        for number in self.numbers:
            line = self.lines[number]
            for column in line.value_columns & numeric:
                if column in last_value:
                    between = range(last_value[column] + 1, number + 1)
                    widest[between.start, number] = max(self.steps[later] for later in between)
                last_value[column] = number
        steps = sorted(step for step in widest.values() if step > OVERLAP)
        return steps[len(steps) // 5] if steps else None

    def wrap(self, above: Entry, below: Entry) -> Wrap:
        em, (left, right) = self.grid.setting.em, self.extents[above.first]
        if (MARKER.match(below.text) and below.text[0] != "(") or above.text.endswith(":"):
            return Wrap.NO
        if above.is_value:
            return Wrap.NO
        first_word = self.grid.setting.words[below.box.words[0]].width
        start = min(above.box.left, below.box.left)
        room = right - above.box.right if abs(start - left) < 4 * em else right - left - above.box.width
        is_full = first_word + 0.5 * em > room
        has_words = " " in above.text
        is_small = below.text[0].islower() and above.first not in self.in_small_letters
        if (
            above.text.endswith(JOINING_ENDS)
            or BROKEN_WORD.search(above.text)
            or above.text.count("(") > above.text.count(")")
        ):
            return Wrap.CERTAIN
        if is_small and (is_full or has_words):
            return Wrap.CERTAIN
        if is_full and has_words and (below.text[0] == "(" or above.box.width > LONG_LINE * em):
            is_same_type = self.grid.setting.has_bold(above.box) == self.grid.setting.has_bold(below.box)
            return Wrap.LIKELY if is_same_type and not above.text.endswith(".") else Wrap.POSSIBLE
        return Wrap.POSSIBLE if is_full else Wrap.NO

    def would_fuse(self, row: list[GridLine], line: GridLine) -> bool:
        """Whether a line and a row cannot be one: two values would share a cell, or one entry would join two."""
        if any(line.value_columns & other.value_columns for other in row):
            return True
        pairs = [(line, other) for other in row] + [(other, line) for other in row]
        return any(
            sum(entry.meets(wide) for entry in other.entries) > 1
            for one, other in pairs
            for wide in one.entries
            if wide.last > wide.first
        )

    def is_tight(self, number: int) -> bool | None:
        """Whether a line follows more closely than rows do. None, if rows and the lines of a cell are spaced alike."""
        step = self.steps[number]
        if self.pitch is not None:
            if step < self.pitch - self.noise:
                return True
            return None if step < min(self.leading + self.noise, WIDEST_LEADING) else False
        if step > min(self.leading + self.noise, WIDEST_LEADING + self.noise):
            return False
        wider = sum(other > self.leading + self.noise for other in self.steps.values())
        return True if wider >= max(1, 0.1 * len(self.steps)) else None

    def opens_section(self, number: int) -> bool:
        """Whether this line and the next are both indented beneath the one before, where a wrapped line is alone."""
        lefts = [line.entries[0].box.left for line in self.lines[number - 1 : number + 2]]
        return len(lefts) == 3 and min(lefts[1:]) > lefts[0] + 0.3 * self.grid.setting.em

    def begins_row(self, number: int, start: int) -> bool:
        """Whether a line begins a row, given the line at which the last one began."""
        line, row = self.lines[number], self.lines[start:number]
        if self.would_fuse(row, line):
            return True
        if self.steps[number] < OVERLAP:
            return False
        above = {entry.first: entry for other in row for entry in other.entries}
        wraps = {entry.first: self.wrap(above[entry.first], entry) for entry in line.entries if entry.first in above}
        is_tight, is_wrapped = self.is_tight(number), max(wraps.values(), default=Wrap.NO) >= Wrap.LIKELY
        has_values = bool(line.value_columns - {0})
        if is_tight is False:
            certain = sum(wrap == Wrap.CERTAIN for wrap in wraps.values())
            first = wraps.get(0, Wrap.NO) if line.has_label else max(wraps.values(), default=Wrap.NO)
            goes_on = 2 * certain > len(line.entries) or (first == Wrap.CERTAIN and all(wraps.values()))
            return has_values or not goes_on or self.steps[number] > LOOSEST_LEADING
        if set(above) == {0} and 0 in wraps:  # the title of a section, or the start of a long label
            if self.opens_section(number):
                return wraps[0] < Wrap.CERTAIN
            return wraps[0] < (Wrap.POSSIBLE if is_tight else Wrap.LIKELY)
        if is_tight:
            is_twin = len(line.entries) == len(above) == len(wraps) > 1 and line.has_label
            return is_twin and not is_wrapped and (Wrap.NO in wraps.values() or len(wraps) > 2)
        if 0 in wraps:
            likely = sum(wrap >= Wrap.LIKELY for wrap in wraps.values())
            is_short = len(line.entries) < len(above) and not has_values
            goes_on = wraps[0] >= Wrap.LIKELY or (wraps[0] == Wrap.POSSIBLE and 2 * likely >= len(wraps) and is_short)
            if len(wraps) > 1 and not is_short and min(wraps.values()) < Wrap.LIKELY:  # a whole row, by its looks
                goes_on = wraps[0] == Wrap.CERTAIN and (all(wraps.values()) or line.entries[0].text[0].islower())
            if line.is_label_only and wraps[0] == Wrap.LIKELY and any(other.value_columns for other in row):
                label = line.entries[0]  # the rest of a label is short, and opens no section
                goes_on = label.box.width < 0.7 * above[0].box.width and not label.text.endswith(":")
            return not goes_on
        if line.has_label:  # beneath a row that has none
            return True
        return len(wraps) > 1 and not is_wrapped and (has_values or len(wraps) >= len(above) - 1)

    def starts_in(self, band: range) -> list[int]:
        """The lines that begin a row, between two rules."""
        starts = [band.start]
        for number in band[1:]:
            if self.begins_row(number, starts[-1]):
                starts.append(self.best_start(number, starts[-1]))
        return starts

    def best_start(self, number: int, start: int) -> int:
        """Values that are centred in their row come after its first lines, which they take along."""
        first = number
        while first - 1 > start and not self.would_fuse(self.lines[first : number + 1], self.lines[first - 1]):
            upper, lower = self.lines[first - 1].entries, self.lines[first].entries
            overlaps = self.steps[first] < OVERLAP < self.steps[first - 1] + self.noise
            goes_on = any(self.wrap(a, b) == Wrap.CERTAIN for a in upper for b in lower if a.first == b.first)
            if not (overlaps or (goes_on and self.steps[first] < self.steps[first - 1] + self.noise)):
                break
            first -= 1
        return first

    def holds_records(self, band: range, starts: list[int]) -> bool:
        """Whether several of a band's rows have a label and values of their own."""
        records: Counter[tuple[int, int]] = Counter()  # by the columns of the label and of a value
        for start, end in pairwise([*starts, band.stop]):
            lines = self.lines[start:end]
            label = min((entry for line in lines for entry in line.entries), key=lambda entry: entry.first)
            # Between walls, a date may be wrapped after its day, so only amounts count.
            is_walled = self.grid.columns.is_walled
            values = set().union(*(line.data_columns if is_walled else line.value_columns for line in lines))
            if label.text[0] != "(":
                records.update((label.first if is_walled else 0, column) for column in values if column > label.first)
        return max(records.values(), default=0) > 1

    def holds_list(self, band: range, starts: list[int]) -> bool:
        """Whether a band is several rows of words, each with its columns filled."""
        size = self.grid.columns.size
        filled = [
            {entry.first for line in self.lines[start:end] for entry in line.entries}
            for start, end in pairwise([*starts, band.stop])
        ]
        is_parted = all(self.steps[start] > self.leading + BLANK_LINE for start in starts[1:])
        if is_parted and sum(len(columns) == size > 1 for columns in filled) > 1:
            return True
        if len(starts) < 2 or any(len(columns) < max(2, size - 1) for columns in filled):
            return False
        if self.grid.columns.is_walled:
            return len(starts) == len(band) > 2
        across_rules = [step for number, step in self.steps.items() if self.lines[number].ruled]
        is_spaced = min(self.steps[start] for start in starts[1:]) > min(across_rules, default=0) - self.noise
        return len(starts) > 2 or is_spaced

    def is_one_boxed_row(self, band: range) -> bool:
        """Whether a box without rules across holds one text in each column, and not rows."""
        lines, size = self.lines[band.start : band.stop], self.grid.columns.size
        if not self.grid.columns.is_walled or any(line.value_columns for line in lines):
            return False
        is_close = all(step < WIDEST_LEADING for step in self.steps.values())
        is_ragged = any(len(line.entries) < size for line in lines) or len(lines) < 3
        return is_close and is_ragged and 4 * sum(line.has_label for line in lines) > 3 * len(lines)

    def row_starts(self) -> list[int]:
        size = self.grid.columns.size
        cuts = [number for number in self.numbers[1:] if self.is_cut(number, size)]
        bands = [range(start, end) for start, end in pairwise([self.numbers.start, *cuts, self.numbers.stop])]
        starts = [self.starts_in(band) for band in bands]
        if len(bands) == 1:
            return starts[0][:1] if self.is_one_boxed_row(bands[0]) else starts[0]
        holds_rows = [
            self.holds_records(band, some) or self.holds_list(band, some)
            for band, some in zip(bands, starts, strict=True)
        ]
        in_open_bands = sum(len(band) for band, is_open in zip(bands, holds_rows, strict=True) if is_open)
        has_few_rules = len(bands) == 2 and not self.grid.columns.is_walled
        if has_few_rules or 4 * in_open_bands > len(self.numbers):  # the rules mark sums or sections, not every row
            return [start for some in starts for start in some]
        found = []
        for band, some, is_open in zip(bands, starts, holds_rows, strict=True):
            found += some if is_open else self.forced_starts(band, some)
        return found

    def is_cut(self, number: int, size: int) -> bool:
        """Whether a rule above a line parts two rows."""
        line = self.lines[number]
        begins_cell = any(entry.first in line.ruled for entry in line.entries)
        return 2 * len(line.ruled) >= size or (begins_cell and self.grid.columns.is_walled)

    def forced_starts(self, band: range, starts: list[int]) -> list[int]:
        """What lies between two rules is one row, unless that would fuse cells, or take in a section's title."""
        found = [band.start]
        for start, end in pairwise([*starts[1:], band.stop]):
            row, rest = self.lines[found[-1] : start], self.lines[start:end]
            if self.grid.columns.is_walled:
                row = [
                    GridLine([entry._replace(is_value=False) for entry in line.entries], 0, 0, 0, False) for line in row
                ]
            is_title = (
                self.pitch is not None
                and not self.grid.columns.is_walled
                and self.is_tight(start) is not True
                and (all(line.is_label_only for line in row) or all(line.is_label_only for line in rest))
            )
            if is_title or any(self.would_fuse(row, line) for line in rest):
                found.append(start)
        return found

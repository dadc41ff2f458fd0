"""Tell whether a line of a table's body goes on with the row above it, by its spacing and its words."""

import re
from collections import Counter, defaultdict
from enum import Enum, IntEnum, auto
from itertools import product
from statistics import fmean

from ..scripts import CJK
from ..wording import BULLETS, MARKER
from .grid import GridEntry, GridLine, TableGrid
from .lines import OVERLAP, WIDEST_LEADING

LOOSEST_LEADING = 2.2  # ems; lines this far apart are one cell only if their words say so
NOISE, SCAN_NOISE = 0.17, 0.25  # steps that differ by less are the same
LONG_LINE = 12  # a line of this length that fills its column has probably been wrapped
DEEPEST_INDENT = 4  # text that starts further into its column is centred, or set to the right
SMALLEST_INDENT, SPACE = 0.3, 0.5
SHORT_REST = 0.7  # the last line of a label is shorter than this share of the one before it
MOSTLY_SMALL = 0.6  # where this share of a column's lines begin with a small letter, that says nothing
FEW_WIDER = 0.1  # if fewer of the steps are wider than the leading, they part sections and not rows
BROKEN_WORD = re.compile(r"\w{3}[-–\xad]$")
JOINING_ENDS = (",", "/", "&", " +", " and", " of", " or", " the", " to", " for", " in", " by", " on", " with")


class Wrap(IntEnum):
    """How much a line looks like the rest of the one above it."""

    NO = 0
    POSSIBLE = 1  # its first word would not have fitted there
    LIKELY = 2  # and that line is long
    CERTAIN = 3  # the words themselves say so


class Spacing(Enum):
    """How closely a line follows the one above it."""

    TIGHT = auto()  # more closely than rows do
    EVEN = auto()  # rows and the lines of a cell are spaced alike
    WIDE = auto()


def is_cut_short(text: str) -> bool:
    return text.endswith(JOINING_ENDS) or bool(BROKEN_WORD.search(text)) or text.count("(") > text.count(")")


def crosses_cells(line: GridLine, other: GridLine) -> bool:
    """Whether an entry of one line lies across two of the other."""
    wide = (entry for entry in line.entries if entry.last > entry.first)
    return any(sum(entry.meets(narrow) for narrow in other.entries) > 1 for entry in wide)


def would_join_cells(row: list[GridLine], line: GridLine) -> bool:
    return any(crosses_cells(line, other) or crosses_cells(other, line) for other in row)


def would_fuse(row: list[GridLine], line: GridLine) -> bool:
    """Whether a line and a row cannot be one: two values would share a cell, or one entry would join two."""
    return any(line.value_columns & other.value_columns for other in row) or would_join_cells(row, line)


class Body:
    """The lines beneath the header, by their numbers in the grid."""

    def __init__(self, grid: TableGrid, start: int) -> None:
        self.grid, self.lines, self.numbers = grid, grid.lines, range(start, len(grid.lines))
        self.extents = grid.extents(start)
        self.steps = {number: grid.step(number) for number in self.numbers[1:]}
        self.noise = NOISE if grid.setting.is_exact else SCAN_NOISE
        self.pitch = self.find_pitch()
        self.leading = min((step for step in self.steps.values() if step > OVERLAP), default=WIDEST_LEADING)
        is_small = defaultdict(list)
        for entry in (entry for line in self.lines[start:] for entry in line.entries):
            is_small[entry.first].append(entry.text[0].islower())
        self.in_small_letters = {column for column, some in is_small.items() if some[0] and fmean(some) > MOSTLY_SMALL}

    def find_pitch(self) -> float | None:
        """The least step between two rows. Between two values of one column, the widest step must be such a one."""
        lines = self.lines[self.numbers.start :]
        entries = Counter(entry.first for line in lines for entry in line.entries)
        values = Counter(column for line in lines for column in line.value_columns)
        numeric = {column for column, count in values.items() if 2 * count > entries[column]}
        last_value: dict[int, int] = {}
        stretches = set()
        for number in self.numbers:
            for column in self.lines[number].value_columns & numeric:
                if column in last_value:
                    stretches.add(range(last_value[column] + 1, number + 1))
                last_value[column] = number
        widest = (max(self.steps[number] for number in stretch) for stretch in stretches)
        steps = sorted(step for step in widest if step > OVERLAP)
        return steps[len(steps) // 5] if steps else None  # not the very least, which may be a slip of OCR

    def spacing(self, number: int) -> Spacing:
        step, closest = self.steps[number], self.leading + self.noise
        if self.pitch is not None:
            if step < self.pitch - self.noise:
                return Spacing.TIGHT
            return Spacing.EVEN if step < min(closest, WIDEST_LEADING) else Spacing.WIDE
        if step > min(closest, WIDEST_LEADING + self.noise):
            return Spacing.WIDE
        wider = sum(other > closest for other in self.steps.values())
        return Spacing.TIGHT if wider >= max(1, FEW_WIDER * len(self.steps)) else Spacing.EVEN

    def is_full(self, above: GridEntry, below: GridEntry) -> bool:
        """Whether a line has no room left for the first word of the next."""
        em, (left, right) = self.grid.setting.em, self.extents[above.first]
        first_word = em if CJK.match(below.text) else self.grid.setting.words_of(below.box)[0].width
        is_set_left = min(above.box.left, below.box.left) - left < DEEPEST_INDENT * em
        room = right - above.box.right if is_set_left else right - left - above.box.width
        return first_word + SPACE * em > room

    def wrap(self, above: GridEntry, below: GridEntry) -> Wrap:
        setting, is_bracketed = self.grid.setting, below.text.startswith("(")
        if above.is_value or above.text.endswith(":") or (MARKER.match(below.text) and not is_bracketed):
            return Wrap.NO
        is_full, has_words = self.is_full(above, below), " " in above.text or CJK.search(above.text) is not None
        is_small = below.text[0].islower() and above.first not in self.in_small_letters
        if is_cut_short(above.text) or (is_small and (is_full or has_words)):
            return Wrap.CERTAIN
        if not is_full:
            return Wrap.NO
        is_long = has_words and (is_bracketed or above.box.width > LONG_LINE * setting.em)
        is_same_type = setting.has_bold(above.box) == setting.has_bold(below.box)
        return Wrap.LIKELY if is_long and is_same_type and not above.text.endswith(".") else Wrap.POSSIBLE

    def opens_section(self, number: int) -> bool:
        """Whether this line and the next are both indented beneath the one before, where a wrapped line is alone."""
        lefts = [line.entries[0].box.left for line in self.lines[number - 1 : number + 2]]
        return len(lefts) == 3 and min(lefts[1:]) > lefts[0] + SMALLEST_INDENT * self.grid.setting.em

    def goes_on(self, number: int, start: int) -> bool:
        """Whether a line goes on with the row that begins at another."""
        line, row = self.lines[number], self.lines[start:number]
        if would_fuse(row, line):
            return False
        if self.steps[number] < OVERLAP:
            return True
        above = {entry.first: entry for other in row for entry in other.entries}
        wraps = {entry.first: self.wrap(above[entry.first], entry) for entry in line.entries if entry.first in above}
        spacing, is_wrapped = self.spacing(number), any(wrap >= Wrap.LIKELY for wrap in wraps.values())
        has_bullet = any(entry.text[0] in BULLETS and not entry.is_value for entry in line.entries)
        if has_bullet and not line.has_label and not line.value_columns:  # a list in a cell
            return True
        if spacing is Spacing.WIDE:
            is_broken = 0 in wraps and is_cut_short(above[0].text) and line.entries[0].text[0].islower()
            return self.steps[number] < LOOSEST_LEADING and (is_broken or words_go_on(line, wraps))
        if set(above) == {0} and 0 in wraps:  # the title of a section, or the start of a long label
            enough = Wrap.POSSIBLE if spacing is Spacing.TIGHT else Wrap.LIKELY
            return wraps[0] >= (Wrap.CERTAIN if self.opens_section(number) else enough)
        if spacing is Spacing.TIGHT:  # unless it has all the cells of the row above, and they do not look wrapped
            is_twin = line.has_label and len(line.entries) == len(above) == len(wraps) > 1
            return not is_twin or is_wrapped or (len(wraps) == 2 and Wrap.NO not in wraps.values())
        if line.has_label:
            return 0 in wraps and label_goes_on(line, row, above, wraps)
        fills_row = bool(line.value_columns) or len(wraps) >= len(above) - 1
        return len(wraps) < 2 or is_wrapped or not fills_row

    def first_line_of(self, number: int, start: int) -> int:
        """Where the row begins that this line opens. Values that are centred, or at the bottom, come after that."""
        first = number
        while first - 1 > start and not would_fuse(self.lines[first : number + 1], self.lines[first - 1]):
            step, before = self.steps[first], self.steps[first - 1] + self.noise
            pairs = product(self.lines[first - 1].entries, self.lines[first].entries)
            is_wrapped = any(
                upper.first == lower.first and self.wrap(upper, lower) == Wrap.CERTAIN for upper, lower in pairs
            )
            if not (step < OVERLAP < before or (is_wrapped and step < before)):
                break
            first -= 1
        return first

    def starts_in(self, band: range) -> list[int]:
        """Those of some lines that begin a row, if no rules part them."""
        starts = [band.start]
        for number in band[1:]:
            if not self.goes_on(number, starts[-1]):
                starts.append(self.first_line_of(number, starts[-1]))
        return starts


def words_go_on(line: GridLine, wraps: dict[int, Wrap]) -> bool:
    """Whether its words alone make a line the rest of a row: in most of its cells, or in its label."""
    certain = [column for column, wrap in wraps.items() if wrap == Wrap.CERTAIN]
    leads = 0 in certain if line.has_label else bool(certain)
    is_possible = Wrap.NO not in wraps.values()
    return not line.value_columns - {0} and (2 * len(certain) > len(line.entries) or (leads and is_possible))


def label_goes_on(line: GridLine, row: list[GridLine], above: dict[int, GridEntry], wraps: dict[int, Wrap]) -> bool:
    """Whether a line with a label goes on with a row, where the spacing says nothing."""
    label, wrap = line.entries[0], wraps[0]
    if line.is_label_only and wrap == Wrap.LIKELY and any(other.value_columns for other in row):
        return label.box.width < SHORT_REST * above[0].box.width and not label.text.endswith(":")
    is_whole = len(line.entries) >= len(above) or bool(line.value_columns - {0})
    if is_whole and len(wraps) > 1 and min(wraps.values()) < Wrap.LIKELY:
        return wrap == Wrap.CERTAIN and (Wrap.NO not in wraps.values() or label.text[0].islower())
    others_go_on = 2 * sum(other >= Wrap.LIKELY for other in wraps.values()) >= len(wraps)
    return wrap >= Wrap.LIKELY or (wrap == Wrap.POSSIBLE and others_go_on and not is_whole)

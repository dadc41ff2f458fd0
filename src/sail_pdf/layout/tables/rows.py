"""Find the lines at which the rows of a table's body begin.

Rules across divide the body into bands. In some tables each band is a row, and in others the rules only mark sums or
sections. Where it is in doubt, a line is a row of its own.
"""

from collections import Counter
from itertools import pairwise

from .grid import GridLine, TableGrid
from .lines import WIDEST_LEADING
from .wraps import Body, Spacing, would_fuse, would_join_cells

BLANK_LINE = 0.7  # ems; a step so much wider than the leading leaves a line blank
IN_LONG_BANDS = 0.25  # if bands of several rows hold this share of the lines, the rules do not mark rows
LABELLED = 0.75  # a first column with text in more of the lines is a text of its own, and no column of labels


class Band:
    """The lines between two rules, and the rows that they would make without rules."""

    def __init__(self, body: Body, numbers: range) -> None:
        self.body, self.numbers, self.columns = body, numbers, body.grid.columns
        self.starts = body.starts_in(numbers)
        self.rows = [body.lines[start:end] for start, end in pairwise([*self.starts, numbers.stop])]

    def holds_records(self) -> bool:
        """Whether several of its rows have a label and values of their own."""
        records: Counter[tuple[int, int]] = Counter()  # by the columns of the label and of a value
        for row in self.rows:
            label = min((entry for line in row for entry in line.entries), key=lambda entry: entry.first)
            if label.text.startswith("("):
                continue
            if self.columns.is_walled:  # there a date may be wrapped after its day, so only amounts count
                found = {(label.first, column) for line in row for column in line.data_columns}
            else:
                found = {(0, column) for line in row for column in line.value_columns}
            records.update(pair for pair in found if pair[1] > label.first)
        return max(records.values(), default=0) > 1

    def holds_list(self) -> bool:
        """Whether it is several rows of words, each with its columns filled."""
        body, size = self.body, self.columns.size
        if len(self.rows) < 2 or size < 2:
            return False
        filled = [{entry.first for line in row for entry in line.entries} for row in self.rows]
        closest = min(body.steps[start] for start in self.starts[1:])
        if closest > body.leading + BLANK_LINE and sum(len(columns) == size for columns in filled) > 1:
            return True
        if any(len(columns) < max(2, size - 1) for columns in filled):
            return False
        is_long = len(self.rows) > 2 and all(0 in columns for columns in filled)
        if self.columns.is_walled:
            return is_long and len(self.rows) == len(self.numbers)
        across_rules = min((step for number, step in body.steps.items() if body.lines[number].ruled), default=0)
        return is_long or closest > across_rules - body.noise

    def is_one_boxed_row(self) -> bool:
        """Whether a box without rules across holds one text in each column, and not rows."""
        lines = [line for row in self.rows for line in row]
        if not self.columns.is_walled or any(line.value_columns for line in lines):
            return False
        is_close = all(self.body.steps[number] < WIDEST_LEADING for number in self.numbers[1:])
        is_ragged = any(len(line.entries) < self.columns.size for line in lines) or len(lines) < 3
        return is_close and is_ragged and sum(line.has_label for line in lines) > LABELLED * len(lines)

    def must_part(self, above: list[GridLine], row: list[GridLine], start: int) -> bool:
        """Whether two rows stay apart though no rule parts them: cells would fuse, or one is a section's title."""
        if self.columns.is_walled:
            return any(would_join_cells(above, line) for line in row)
        has_title = any(all(line.is_label_only for line in lines) for lines in (above, row))
        is_apart = self.body.pitch is not None and self.body.spacing(start) is not Spacing.TIGHT
        return (has_title and is_apart) or any(would_fuse(above, line) for line in row)

    def fewest_starts(self) -> list[int]:
        found = self.starts[:1]
        for start, row in zip(self.starts[1:], self.rows[1:], strict=True):
            if self.must_part(self.body.lines[found[-1] : start], row, start):
                found.append(start)
        return found


def has_rule_above(line: GridLine, grid: TableGrid) -> bool:
    """Whether the rule above a line parts two rows: it covers half the columns, or a cell of a grid begins there."""
    begins_cell = any(entry.first in line.ruled for entry in line.entries)
    return 2 * len(line.ruled) >= grid.columns.size or (begins_cell and grid.columns.is_walled)


def row_starts(grid: TableGrid, first: int) -> list[int]:
    """The numbers of the lines that begin a row, in a body that begins at this one."""
    body = Body(grid, first)
    cuts = [number for number in body.numbers[1:] if has_rule_above(grid.lines[number], grid)]
    bands = [Band(body, range(start, end)) for start, end in pairwise([first, *cuts, len(grid.lines)])]
    if len(bands) == 1:
        return [first] if bands[0].is_one_boxed_row() else bands[0].starts
    long = [band for band in bands if band.holds_records() or band.holds_list()]
    has_few_rules = len(bands) == 2 and not grid.columns.is_walled
    if has_few_rules or sum(len(band.numbers) for band in long) > IN_LONG_BANDS * len(body.numbers):
        long = bands
    return [start for band in bands for start in (band.starts if band in long else band.fewest_starts())]

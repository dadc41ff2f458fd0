"""Complete a table's region with the lines at its edges that keep to its columns.

The model knows where a table is, but may miss the top of its header, its last wrapped line, or all that follows the
title of a section.
"""

from statistics import median

from ..boxes import Box, group_rows
from ..wording import NOTE, ends_sentence, is_caption
from .cells import grid_from
from .columns import centre_of
from .grid import TableGrid
from .header import count_header_lines, numeric_columns
from .lines import WIDEST_LEADING, Row, Setting, middle_of, read_lines
from .values import is_datum, is_value, with_signs_attached

FURTHEST_ROW = 3.6  # ems from one line of a table to the next
FURTHEST_TITLE = 2.3  # from a title over several columns to the titles beneath it
SLACK = 0.3  # by which the step to a further row may exceed the table's widest
ALIGNED = 0.7  # a bracket hangs out this far
OFF_CENTRE = 4  # a table's text may lie this far off the middle of its page
LARGER_TYPE = 1.25  # a line so much larger than the table's type is no part of it
HEADER_TYPE = 1.5  # but for its header
MOST_SECTION_LINES, MOST_LABEL_WORDS = 3, 8
MOST_ABBREVIATED_WORDS = 2  # as in "Order No."


def is_running_text(box: Box) -> bool:
    """Whether a phrase ends a sentence or is a label with its value, as no title of a column does."""
    is_abbreviation = box.text.endswith(".") and box.text[0].isupper() and len(box.words) <= MOST_ABBREVIATED_WORDS
    return ": " in box.text or (ends_sentence(box.text) and not is_abbreviation)


class Edges:
    """Tells whether a line above, beneath or beside a table belongs to it."""

    def __init__(self, grid: TableGrid, page: Setting) -> None:
        self.grid, self.page, self.em = grid, page, grid.setting.em
        self.in_header = count_header_lines(grid)
        self.extents = grid.extents(self.in_header)
        self.numeric = numeric_columns(grid.lines[self.in_header :])
        self.left = min(line.entries[0].box.left for line in grid.lines)
        self.right = max(line.entries[-1].box.right for line in grid.lines)
        steps = [grid.step(number) for number in range(1, len(grid.lines))]
        self.reach = min(max([WIDEST_LEADING, *steps]) + SLACK, FURTHEST_ROW)

    def column_of(self, box: Box) -> int | None:
        """The column that a phrase lines up with, if it keeps within one."""
        if is_value(box.text):
            box = max(self.page.words_of(box), key=lambda word: len(word.text))
        first, last = self.grid.columns.span_of(box, self.em)
        entries = [entry.box for line in self.grid.lines for entry in line.entries if entry.first == first]
        is_aligned = any(
            min(abs(box.left - other.left), abs(box.right - other.right), abs(centre_of(box) - centre_of(other)))
            < ALIGNED * self.em
            for other in entries
        )
        return first if first == last and (is_aligned or first == 0) else None

    def is_plain(self, row: Row) -> bool:
        """Whether a line keeps to the table's width and type, and is no caption or note."""
        is_within = self.left - 2 * self.em < row[0].left and row[-1].right < self.right + 2 * self.em
        is_small = median([box.height for box in row]) < LARGER_TYPE * self.em or not self.page.is_exact
        return is_within and is_small and not is_caption(row[0].text) and not NOTE.match(row[0].text)

    def is_row(self, row: Row) -> bool:
        """Whether a line has cells in several columns, with values just where the table has them."""
        columns = [self.column_of(box) for box in row]
        if None in columns or len(set(columns)) < max(2, len(row)):
            return False
        return all(is_value(box.text) for box, column in zip(row, columns, strict=True) if column in self.numeric)

    def is_record(self, row: Row) -> bool:
        return self.is_row(row) and any(self.column_of(box) in self.numeric for box in row)

    def is_section(self, row: Row) -> bool:
        """Whether a line may be the title of a section, or the start of a long label."""
        is_label = self.grid.columns.span_of(row[0], self.em) == (0, 0) and not row[0].text.endswith(".")
        is_short = len(row[0].words) <= MOST_LABEL_WORDS and self.grid.columns.at(row[0].left) == 0
        return len(row) == 1 and (is_label or is_short)

    def rules_between(self, top: float, bottom: float, box: Box) -> list[list[float]]:
        across = self.page.ruling.within(box.left, top, box.right, bottom).across
        return [rule for rule in across.tolist() if rule[2] - rule[1] > box.width + self.em]

    def is_rest_of_cell(self, row: Row, above: float) -> bool:
        """Whether a line of one phrase goes on with a text in the last row."""
        box, column = row[0], self.column_of(row[0])
        if len(row) > 1 or column is None or self.rules_between(above, box.middle, box):
            return False
        step = (box.middle - above) / self.em
        if column in self.numeric:  # a word in brackets may explain a value
            return step < WIDEST_LEADING and box.text.startswith("(") and len(box.words) == 1 and not is_value(box.text)
        if column == 0:
            return box.text[0].islower() and step < WIDEST_LEADING
        return step < self.reach and abs(box.left - self.extents[column][0]) < ALIGNED * self.em

    def overhangs_a_title(self, box: Box) -> bool:
        """Whether a phrase starts flush with a title, and ends in the blank before the next column."""
        first, last = self.grid.columns.span_of(box, self.em)
        titles = [entry.box for line in self.grid.lines[: self.in_header] for entry in line.entries]
        is_flush = any(abs(box.left - title.left) < ALIGNED * self.em for title in titles)
        return is_flush and last == first + 1 and box.right < self.extents[last][0]

    def is_title(self, row: Row, below: float) -> bool:
        """Whether a line holds titles of the columns. That of the whole table is at its left or its middle."""
        step, start = (below - middle_of(row)) / self.em, self.extents[0][1]
        if step > FURTHEST_TITLE or row[0].left < start or any(map(is_running_text, row)):
            return False
        for _, left, right in self.rules_between(middle_of(row), below, row[0]):
            if left > start and abs(centre_of(row[0]) - (left + right) / 2) < 2 * self.em:
                return True  # it is centred over a rule that leaves out the labels
        if len(row) == 1 and abs(row[0].left + row[0].right - self.left - self.right) < 2 * OFF_CENTRE * self.em:
            return False
        if all(self.column_of(box) is not None or self.overhangs_a_title(box) for box in row):
            return step < WIDEST_LEADING
        return all(self.grid.columns.at(centre_of(box)) in self.numeric for box in row)

    def is_header(self, row: Row, below: float) -> bool:
        """Whether a bold line has a title for each column of a table that starts without such a line."""
        size = max(self.em, row[0].height)
        if self.grid.lines[0].is_bold or below - middle_of(row) > FURTHEST_ROW * size or size > HEADER_TYPE * self.em:
            return False
        fits = [self.column_of(box) for box in row] == list(range(self.grid.columns.size))
        is_bare = not any(line.ruled for line in self.grid.lines[: self.in_header + 1]) or self.in_header == 0
        return fits and is_bare and all(self.page.has_bold(box) and not is_datum(box.text) for box in row)

    def beneath(self, rows: list[Row]) -> list[Row]:
        count, y = 0, self.grid.lines[-1].bottom
        for number, row in enumerate(rows):
            step = (middle_of(row) - y) / self.em
            if step > FURTHEST_ROW or not self.is_plain(row):
                break
            follows = number == count and step < self.reach
            is_next = follows and (self.is_rest_of_cell(row, y) or self.is_row(row))
            if is_next or (number > count and self.is_record(row)):
                count = number + 1
            elif number - count == MOST_SECTION_LINES or not self.is_section(row):
                break
            y = middle_of(row)
        return rows[:count]

    def above(self, rows: list[Row]) -> list[Row]:
        """The rows come from the nearest on."""
        y, in_body = self.grid.lines[0].top, self.in_header == 0
        for number, row in enumerate(rows):
            is_near = (y - middle_of(row)) / self.em < self.reach
            in_body = in_body and is_near and self.is_record(row)
            if self.is_header(row, y):
                return rows[: number + 1]
            if not self.is_plain(row) or not (in_body or self.is_title(row, y)):
                return rows[:number]
            y = middle_of(row)
        return rows

    def is_ruled_in(self, box: Box) -> bool:
        """Whether a short phrase beside the table lies between two of its rules."""
        start, end = min(box.left, self.left) + self.em, max(box.right, self.right) - self.em
        y, left, right = self.page.ruling.across.T
        offsets = (y[(left < start) & (right > end)] - box.middle) / self.em
        near = offsets[abs(offsets) < WIDEST_LEADING]
        return len(box.words) <= MOST_LABEL_WORDS / 2 and (near < 0).any() and (near > 0).any()


def lines_around(phrases: list[Box], others: list[Box], page: Setting) -> list[Box]:
    """Those of a page's other phrases that belong to the table which some phrases make."""
    printed = read_lines(phrases, page)
    grid = grid_from(printed) if printed.rows else None
    if grid is None or grid.columns.size < 2:
        return []
    page = Setting(page.words, page.is_bold, page.ruling, grid.setting.em, grid.setting.is_exact)
    edges, top, bottom = Edges(grid, page), grid.lines[0].top - page.em / 2, grid.lines[-1].bottom + page.em / 2
    in_line = [box for box in others if box.right > edges.left and box.left < edges.right]

    def rows_of(boxes: list[Box], edge: float) -> list[Row]:
        """Making lines is dear, so there are none unless one is near."""
        is_near = any(abs(box.middle - edge) < FURTHEST_ROW * HEADER_TYPE * page.em for box in boxes)
        return with_signs_attached(group_rows(boxes), page.words, page.em) if is_near else []

    rows = edges.above(rows_of([box for box in in_line if box.middle < top], top)[::-1])
    rows += edges.beneath(rows_of([box for box in in_line if box.middle > bottom], bottom))
    words = {number for row in rows for box in row for number in box.words}
    return [box for box in others if box.words[0] in words or (top < box.middle < bottom and edges.is_ruled_in(box))]

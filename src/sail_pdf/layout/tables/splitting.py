"""Part a region into the tables that it holds, and the titles and notes that belong to none of them."""

import re
from itertools import pairwise
from statistics import median

import numpy as np

from ..boxes import Box
from ..wording import NOTE, is_caption
from .cells import Table, grid_from, table_from
from .columns import SOLID_WALL, centre_of
from .grid import GridLine, TableGrid
from .header import count_header_lines, numeric_columns
from .lines import WIDEST_LEADING, Printed, Row, Setting, middle_of, read_lines
from .values import is_datum, is_value

LARGER_TYPE = 1.2  # a bold line so much larger than the rest is a title
WIDE_BLANK = 2.1  # ems from line to line
WIDER = 1.3  # times the steps around it
TITLE_SPACE = 0.3  # ems above it, at least
PROSE = 0.7  # a note runs across this share of the table's width
FEWEST_PROSE_WORDS = 8

Part = Table | Row  # a row is a line of text outside the tables


def is_prose(row: Row, width: float) -> bool:
    return len(row) == 1 and len(row[0].words) >= FEWEST_PROSE_WORDS and row[0].width > PROSE * width


def count_title_lines(rows: list[Row], width: float) -> int:
    """The lines at the top that are a caption, the end of a paragraph, or words that announce the header."""
    count, is_open = 0, False
    for number, row in enumerate(rows[:-1]):
        if is_caption(row[0].text) and len(row) <= 2:
            count, is_open = number + 1, True
        elif len(row) > 1:
            is_header = not any(is_value(box.text) for box in row)
            above = rows[number - 1][0]
            return number if number and is_header and above.text.endswith(":") and above.left < row[0].right else count
        elif is_prose(row, width) or (is_open and row[0].text[0].islower()):
            count, is_open = number + 1, True
    return count


def count_note_lines(rows: list[Row], setting: Setting, width: float) -> int:
    """The lines at the bottom that are notes: they say so, or are prose that no frame holds."""
    count = 0
    for number, row in enumerate(reversed(rows[1:]), 1):
        is_framed = len(setting.ruling.walls_at(middle_of(row))) > 0
        if len(row) <= 2 and NOTE.match(row[0].text):
            count = number
        elif len(row) > 1:
            break
        elif is_prose(row, width) and not is_framed:
            count = number
    return count


def gutter_of(grid: TableGrid) -> float | None:
    """Where two tables stand side by side: each has labels, and rules of its own that leave the gutter free."""
    _, left, right = grid.setting.ruling.across.T
    centres, numeric = np.mean(grid.extents(), axis=1), numeric_columns(grid.lines)
    for column in range(2, grid.columns.size - 1):
        is_crossed = (left < centres[column - 1]) & (right > centres[column])
        has_left = (left < centres[0]) & (right > centres[column - 1])
        has_right = (left < centres[column]) & (right > centres[column + 1])
        has_values = column - 1 in numeric and column not in numeric and max(numeric) > column
        if has_values and has_left.any() and has_right.any() and not is_crossed.any():
            return grid.columns.borders[column - 1]
    return None


def change_of_walls(rows: list[Row], setting: Setting) -> range | None:
    """The lines between two grids that share a frame but not their columns."""
    left, right = min(row[0].left for row in rows), max(row[-1].right for row in rows)
    walls = [[x for x in setting.ruling.walls_at(middle_of(row)).tolist() if left < x < right] for row in rows]

    def count_shared(some: list[float], others: list[float]) -> int:
        return sum(any(abs(x - other) < setting.em for other in others) for x in some)

    def prevails(places: list[float], lines: list[list[float]]) -> bool:
        """Whether two lines or more, and most of these, have just these walls."""
        alike = sum(count_shared(places, others) == len(places) == len(others) for others in lines)
        return alike >= max(2, SOLID_WALL * len(lines))

    for last, first in pairwise(number for number, places in enumerate(walls) if places):
        upper, lower = walls[last], walls[first]
        differ = 2 * count_shared(upper, lower) <= min(len(upper), len(lower))
        if differ and prevails(upper, walls[: last + 1]) and prevails(lower, walls[first:]):
            return range(last + 1, first)
    return None


def title_key(text: str) -> str:
    return re.sub(r"\d", "0", text)


def second_header(grid: TableGrid) -> int | None:
    """The line at which the columns of values get titles again."""
    count = count_header_lines(grid)
    lines, numeric = grid.lines, numeric_columns(grid.lines[count:])
    titles = {title_key(entry.text) for line in lines[:count] for entry in line.entries if entry.first}
    records = [number for number in range(count, len(lines)) if lines[number].data_columns]

    def heads_columns(line: GridLine) -> bool:
        over_values = [entry for entry in line.entries if entry.first in numeric]
        known = sum(title_key(entry.text) in titles for entry in over_values)
        is_new = line.is_bold and not line.value_columns and len(over_values) == len(numeric)
        return not line.data_columns and (is_new or 2 * known > len(over_values)) and len(over_values) > 1

    if not records:
        return None
    for number in range(records[0], records[-1]):
        if heads_columns(lines[number]):
            while not lines[number - 1].data_columns and not lines[number - 1].is_label_only:
                number -= 1
            return number
    return None


def inner_title(rows: list[Row], setting: Setting) -> range | None:
    """A line in larger type, which heads what follows it."""
    usual = max(setting.em, median([row[0].height for row in rows]))
    for number, row in enumerate(rows[:-1]):
        is_apart = number == 0 or row[0].top > rows[number - 1][0].bottom + TITLE_SPACE * usual
        if len(row) == 1 and is_apart and setting.has_bold(row[0]) and LARGER_TYPE < row[0].height / usual < 3:
            is_framed = len(setting.ruling.walls_at(row[0].middle)) > 0
            if not is_framed and row[0].left < rows[number + 1][0].right:
                return range(number, number + 1)
    return None


def title_above_header(rows: list[Row], setting: Setting) -> range | None:
    """A bold line over the labels, which a blank parts from the titles of the columns."""
    (title, *others), below = rows[0], rows[1]
    is_apart = middle_of(below) - title.middle > WIDEST_LEADING * setting.em
    heads_other_columns = below[0].left > title.right and not any(is_datum(box.text) for box in below)
    is_framed = len(setting.ruling.walls_at(title.middle)) > 0
    is_title = not others and setting.has_bold(title) and is_apart and heads_other_columns and not is_framed
    return range(1) if is_title else None


def bridges(row: Row, other: Row) -> bool:
    """Whether a phrase of one line lies across two of another. A long label may run on over the first values."""
    pairs = list(pairwise(other[1:]))
    return any(
        box.left < centre_of(one) and centre_of(two) < box.right
        for box in row
        for one, two in pairs
        if box.left > other[0].right
    )


def has_values(row: Row) -> bool:
    return any(is_value(box.text) for box in row if len(row) > 1 or box.text[0].isdigit())


def heads_values(rows: list[Row]) -> bool:
    """Whether the first of some lines has titles, several of them over the values in one of the next two."""
    titles = rows[0]
    if len(titles) < 3 or any(is_value(box.text) for box in titles):
        return False
    values = [box for row in rows[1:3] for box in row[1:] if is_datum(box.text)]
    return sum(any(box.left < value.right and value.left < box.right for value in values) for box in titles) > 1


def blank_between_tables(rows: list[Row], setting: Setting) -> range | None:
    """Where, after a wide blank and perhaps a title, there are new titles or other columns than before it."""
    steps = np.diff([middle_of(row) for row in rows]) / setting.em
    for start in (np.flatnonzero(steps > max(WIDE_BLANK, WIDER * np.median(steps))) + 1).tolist():
        before = [row for row in rows[:start] if has_values(row)]
        end = next((number for number in range(start, len(rows)) if len(rows[number]) > 1), len(rows))
        near = np.concatenate([steps[max(0, start - 3) : start - 1], steps[end : end + 2]])
        is_framed = len(setting.ruling.walls_at((rows[start - 1][0].bottom + rows[start][0].top) / 2)) > 0
        if is_framed or steps[start - 1] < WIDER * near.max(initial=0):  # the table's rows are just far apart
            continue
        if not before or end - start > 1 or end >= len(rows) - 1:
            continue
        after = [row for row in rows[end : end + 2] if has_values(row)]
        differs = len(after) == 2 and any(bridges(row, before[-1]) or bridges(before[-1], row) for row in after)
        announces = rows[start][0].text.endswith(":") and rows[start + 1][0].left > rows[start][0].right + setting.em
        if differs or announces or heads_values(rows[end:]):
            is_title = rows[start][0].left < rows[end][0].right
            return range(start, end if is_title else start)
    return None


def parts_around(printed: Printed, between: range, page: Setting) -> list[Part]:
    """What lies above some lines, these lines as text, and what lies beneath them."""
    rows = [list(row) for row in printed.rows]
    heights = np.array([middle_of(row) for row in rows])
    for filler in printed.fillers:
        rows[int(np.abs(heights - filler.middle).argmin())].append(filler)
    above, below = ([box for row in some for box in row] for some in (rows[: between.start], rows[between.stop :]))
    return [*find_parts(above, page), *(sorted(rows[number]) for number in between), *find_parts(below, page)]


def find_parts(phrases: list[Box], page: Setting) -> list[Part]:
    """The tables of a region, and its other lines, in reading order. Every phrase is in one of them."""
    if not phrases:
        return []
    printed = read_lines(phrases, page)
    rows, setting = printed.rows, printed.setting
    if not rows or (len(rows) == 1 and len(rows[0]) == 1):
        return [*rows, *([filler] for filler in printed.fillers)]
    grid = grid_from(printed)
    if grid.columns.size == 1 and not any(line.ruled for line in grid.lines):  # only rules make one column a table
        return [*rows, *([filler] for filler in printed.fillers)]
    if (gutter := gutter_of(grid)) is not None:
        boxes = [entry.box for line in grid.lines for entry in line.entries] + printed.fillers
        left, right = (
            [box for box in boxes if centre_of(box) < gutter],
            [box for box in boxes if centre_of(box) >= gutter],
        )
        if left and right:
            return find_parts(left, page) + find_parts(right, page)
    between = lines_between_tables(grid, rows, setting)
    return [table_from(grid, printed.fillers)] if between is None else parts_around(printed, between, page)


def lines_between_tables(grid: TableGrid, rows: list[Row], setting: Setting) -> range | None:
    """Some lines that are in no table. The range is empty where one table follows another at once."""
    if grid.columns.size == 1 or len(rows) == 1:
        return None
    width = max(row[-1].right for row in rows) - min(row[0].left for row in rows)
    if titles := count_title_lines(rows, width):
        return range(titles)
    if notes := count_note_lines(rows, setting, width):
        return range(len(rows) - notes, len(rows))
    for find in (title_above_header, inner_title, change_of_walls, blank_between_tables):
        if (between := find(rows, setting)) is not None:
            return between
    start = second_header(grid)
    return None if start is None else range(start, start)

"""Make a table of some phrases: its columns, its header, its rows, and the cells that span several of them."""

from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from ..boxes import Box
from .columns import centre_of, find_columns
from .grid import TableGrid, grid_of
from .header import count_header_lines
from .lines import WIDEST_LEADING, Printed, Setting
from .rows import row_starts
from .tight import cut_at_borders, cut_at_rivers
from .titles import Titles
from .values import is_value

LABEL_COLUMNS = 2  # only in these may a label stand for a group of rows
INDENT, SCANNED_INDENT = 0.35, 0.55  # ems; labels whose starts differ less are at one level
HALFWAY = 0.3  # how far from the middle between two rows that may be, as a share of half their distance
DEEPEST_STEP = 4.5  # ems from one level to the next. A label that starts further in is centred


@dataclass(eq=False)
class Area:
    """A cell. Its last row and column are its own."""

    top: int
    left: int
    bottom: int
    right: int
    phrases: list[Box] = field(default_factory=list)
    indent: int = 0

    @property
    def places(self) -> list[tuple[int, int]]:
        return [
            (row, column) for row in range(self.top, self.bottom + 1) for column in range(self.left, self.right + 1)
        ]

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)


@dataclass
class Table:
    cells: list[Area]  # those with text, row by row
    header_rows: int
    fillers: list[Box]  # leaders and typed rules, which are in no cell

    @property
    def phrases(self) -> list[Box]:
        return [phrase for cell in self.cells for phrase in cell.phrases] + self.fillers

    @property
    def shape(self) -> tuple[int, int]:
        return max(cell.bottom for cell in self.cells) + 1, max(cell.right for cell in self.cells) + 1


def joined(areas: list[Area]) -> Area:
    return Area(
        min(area.top for area in areas),
        min(area.left for area in areas),
        max(area.bottom for area in areas),
        max(area.right for area in areas),
        [phrase for area in areas for phrase in area.phrases],
    )


def without_overlaps(areas: list[Area]) -> list[Area]:
    """Join the areas that share a place."""
    owners: dict[tuple[int, int], Area] = {}
    for area in areas:
        while others := list(dict.fromkeys(owners[place] for place in area.places if place in owners)):
            for other in others:
                for place in other.places:
                    del owners[place]
            area = joined([*others, area])
        owners |= dict.fromkeys(area.places, area)
    return sorted(set(owners.values()), key=lambda area: (area.top, area.left))


def compact(cells: list[Area]) -> list[int]:
    """Drop the rows and columns in which no cell begins, and give the rows that are left."""
    rows, columns = sorted({cell.top for cell in cells}), sorted({cell.left for cell in cells})
    for cell in cells:
        cell.top, cell.bottom = bisect(rows, cell.top) - 1, bisect(rows, cell.bottom) - 1
        cell.left, cell.right = bisect(columns, cell.left) - 1, bisect(columns, cell.right) - 1
    return rows


def header_areas(grid: TableGrid, count: int) -> list[Area]:
    """Rows are numbered by their first lines. A title reaches up and down to the nearest borders in its columns."""
    titles = Titles(grid, count)
    titles.widen()
    borders = {number: titles.columns_parted_at(number) for number in range(1, count)}
    areas = []
    for number, line in enumerate(grid.lines[:count]):
        for entry in line.entries:
            closed = [start for start, columns in borders.items() if not columns.isdisjoint(entry.columns)]
            top = max((start for start in closed if start <= number), default=0)
            end = min((start for start in closed if start > number), default=count)
            areas.append(Area(top, entry.first, end - 1, entry.last, [entry.box]))
    return without_overlaps(areas)


def body_areas(grid: TableGrid, starts: list[int]) -> list[Area]:
    areas, extents = [], grid.extents(starts[0])
    for start, end in pairwise([*starts, len(grid.lines)]):
        entries = [entry for line in grid.lines[start:end] for entry in line.entries]
        for entry in entries:
            first, last = entry.first, entry.last
            if grid.columns.is_walled and not entry.is_value:
                first, last = grid.span_between_walls(entry, grid.room_for(entry, entries))
            elif first < last and abs(entry.box.left - extents[first][0]) < DEEPEST_STEP * grid.setting.em:
                # A long label runs on into the blank beside it, and heads nothing there.
                last = first
            areas.append(Area(start, first, end - 1, last, [entry.box]))
    return without_overlaps(areas)


def is_one_text(areas: list[Area], em: float) -> bool:
    """Whether the phrases of some cells follow each other as the lines of one text do."""
    phrases = [phrase for area in areas for phrase in area.phrases]
    is_close = all(lower.middle - upper.middle < WIDEST_LEADING * em for upper, lower in pairwise(phrases))
    return is_close and (len(areas) == 1 or not any(is_value(area.text) for area in areas))


def stretches(starts: list[int], cuts: set[int], end: int) -> list[range]:
    """The runs of lines between the rows that are among the cuts."""
    kept = [start for start in starts if start in cuts or start == starts[0]]
    return [range(start, stop) for start, stop in pairwise([*kept, end])]


def spans_rows(grid: TableGrid, stretch: range, starts: list[int], inside: list[Area], numeric: set[int]) -> bool:
    """Whether what a column has in some rows is one cell: rules leave the column out, or it is centred beside them."""
    lines, em, column = grid.lines, grid.setting.em, inside[0].left
    later = [lines[start] for start in starts[1:]]
    if grid.columns.is_walled and all(line.ruled for line in later):
        return sum(is_value(cell.text) for cell in inside) < 2
    is_left_out = all(line.ruled - numeric for line in later)  # a rule under the figures alone marks a sum
    first, last = inside[0].phrases[0].middle, inside[-1].phrases[-1].middle
    is_centred = abs(first + last - lines[stretch.start].y - lines[stretch.stop - 1].y) < em
    is_between_rules = bool(lines[stretch.start].ruled) and all(len(line.entries) > 1 for line in later)
    is_group = column < LABEL_COLUMNS and column not in numeric and len(inside) < max(2, len(later))
    return (is_left_out or (is_centred and is_between_rules and is_group)) and is_one_text(inside, em)


def spanning_areas(grid: TableGrid, starts: list[int], cells: list[Area]) -> list[Area]:
    """Empty areas over the rows that one cell spans."""
    lines, spans = grid.lines, []
    numeric = {column for line in lines[starts[0] :] for column in line.data_columns}
    for column in range(grid.columns.size):
        in_column = [cell for cell in cells if cell.left <= column <= cell.right]
        ruled = {start for start in starts if column in lines[start].ruled}
        for stretch in stretches(starts, ruled, len(lines)):
            rows = starts[bisect(starts, stretch.start) - 1 : bisect(starts, stretch.stop - 1)]
            inside = [cell for cell in in_column if cell.top in stretch] if len(rows) > 1 else []
            is_one_width = len({(cell.left, cell.right) for cell in inside}) == 1
            if is_one_width and spans_rows(grid, stretch, rows, inside, numeric):
                spans.append(Area(stretch.start, inside[0].left, stretch.stop - 1, inside[0].right))
    return spans


def straddling_areas(grid: TableGrid, starts: list[int], cells: list[Area]) -> list[Area]:
    """Empty areas over two rows, for the labels that are printed halfway between them."""
    by_row: dict[int, list[Area]] = defaultdict(list)
    for cell in cells:
        by_row[cell.top].append(cell)
    middles = {cell: (cell.phrases[0].middle + cell.phrases[-1].middle) / 2 for cell in cells}
    spans = []
    for upper, lower in pairwise(starts):
        both = by_row[upper] + by_row[lower]
        for cell in (cell for cell in both if cell.left < LABEL_COLUMNS):
            above, below = (
                [middles[other] for other in by_row[row] if other.left > cell.right] for row in (upper, lower)
            )
            is_alone = sum(other.left <= cell.right and cell.left <= other.right for other in both) == 1
            if above and below and is_alone and cell.left not in grid.lines[lower].ruled:
                top, bottom = median(above), median(below)
                if abs(2 * middles[cell] - top - bottom) < HALFWAY * (bottom - top):
                    spans.append(Area(upper, cell.left, lower, cell.right))
    return spans


def mark_indents(cells: list[Area], setting: Setting) -> None:
    """Give the labels of the first column their levels, unless they are centred or set to the right."""
    labels = [cell for cell in cells if cell.left == 0 and not is_value(cell.text)]
    boxes, em = [cell.phrases[0] for cell in labels], setting.em
    least = INDENT if setting.is_exact else SCANNED_INDENT

    def count_flush(places: list[float]) -> int:
        """How many have another at the same place."""
        return sum(later - earlier < least * em / 2 for earlier, later in pairwise(sorted(places)))

    by_centre, by_right = count_flush([centre_of(box) for box in boxes]), count_flush([box.right for box in boxes])
    if count_flush([box.left for box in boxes]) < max(by_centre, by_right):
        return
    level = 0
    for before, cell in pairwise(sorted(labels, key=lambda cell: cell.phrases[0].left)):
        step = (cell.phrases[0].left - before.phrases[0].left) / em
        if step > DEEPEST_STEP:
            return
        if step > least:
            level += 1
        cell.indent = level


def grid_from(printed: Printed) -> TableGrid:
    setting = printed.setting
    rows = cut_at_rivers(printed.rows, setting)
    columns = find_columns(rows, setting)
    cut_rows = cut_at_borders(rows, columns, setting)
    if cut_rows != rows:
        columns = find_columns(cut_rows, setting)
    return grid_of(cut_rows, columns, setting)


def table_from(grid: TableGrid, fillers: list[Box]) -> Table:
    in_header = count_header_lines(grid)
    header, body = header_areas(grid, in_header), []
    if in_header < len(grid.lines):
        starts = row_starts(grid, in_header)
        body = body_areas(grid, starts)
        body = without_overlaps(body + spanning_areas(grid, starts, body) + straddling_areas(grid, starts, body))
        mark_indents(body, grid.setting)
    cells = header + body
    return Table(cells, bisect(compact(cells), in_header - 1), fillers)

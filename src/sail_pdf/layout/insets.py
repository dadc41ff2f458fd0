"""Tables and figures: the parts of a page that its text flows around."""

from typing import NamedTuple

import numpy as np

from .boxes import Box, edges, group_rows, merge
from .figures import LABEL_REACH, drawn_areas, is_chart, labels_of
from .graphics import Graphics
from .ordering import order_boxes
from .pairs import around
from .sheet import Sheet
from .tables.cells import Area, Setting, Table
from .tables.ruled import Pool, find_grids, find_stacks, table_in_grid, tables_in_stack
from .text import reflowed
from .words import GridCell, Line, Region


class Inset(NamedTuple):
    block: Region
    phrases: list[Box]

    def stand_ins(self, number: int, em: float) -> list[Box]:
        """Lines of prose that fill its place, so that it is ordered like a paragraph. Their word is -1 - number."""
        left, top, right, bottom = around(edges(self.phrases).T).tolist()
        tops = np.linspace(top, max(top, bottom - em), max(1, round((bottom - top) / (2 * em)) + 1)).tolist()
        return [Box(left, y, right, y + em, "so it runs on", (-1 - number,)) for y in tops]


def by_row(cell: Area, lines: list[Line], table: Table) -> dict[int, list[Line]]:
    """A title that spans the header's rows is read in the one that it is level with, and so is each of the corner's."""
    if not cell.top < cell.bottom < table.header_rows or (cell.left and len(lines) > 1):
        return {cell.top: lines}
    heights = {
        own.top: own.phrases[0].middle for own in table.cells if cell.top <= own.top == own.bottom <= cell.bottom
    }
    level = {
        row: [line] for line in lines for row, y in heights.items() if abs(line.box.middle - y) < line.box.height / 2
    }
    is_one_each = len(level) == len({id(own[0]) for own in level.values()}) == len(lines)
    return level if is_one_each else {cell.top: lines}


def table_block(table: Table, sheet: Sheet) -> Region:
    """A line of the block is a row of the table, in which each cell's lines stay together."""
    cells, rows = [], dict[int, list[tuple[int, Line]]]()
    for cell in table.cells:
        lines = [sheet.line_of(row) for row in (group_rows(cell.phrases) if len(cell.phrases) > 1 else [cell.phrases])]
        text = reflowed("\n".join(line.text for line in lines))
        for row, own in by_row(cell, lines, table).items():
            words, own_text = (
                [word for line in own for word in line.words],
                reflowed("\n".join(line.text for line in own)),
            )
            rows.setdefault(row, []).append((cell.left, Line(words, own_text, merge([line.box for line in own]))))
        held = tuple(word for line in lines for word in line.words)
        spans = cell.bottom - cell.top + 1, cell.right - cell.left + 1
        cells.append(GridCell(cell.top, cell.left, *spans, cell.top < table.header_rows, text, held))
    taken, (height, width) = {place for cell in table.cells for place in cell.places}, table.shape
    cells += [
        GridCell(row, column, 1, 1, row < table.header_rows, "")
        for row in range(height)
        for column in range(width)
        if (row, column) not in taken
    ]
    lines = []
    for number in sorted(rows):
        parts = [line for _, line in sorted(rows[number], key=lambda own: own[0])]
        words = [word for part in parts for word in part.words]
        lines.append(Line(words, " ".join(part.text for part in parts), merge([part.box for part in parts])))
    return Region("table", lines, sorted(cells))


def find_insets(pool: Pool, turned: Pool, graphics: Graphics, setting: Setting, sheet: Sheet) -> list[Inset]:
    """Their phrases are taken from the pool. The titles of a grid's columns may be among the turned ones."""
    insets: list[Inset] = []
    em, drawn = setting.em, drawn_areas(graphics, setting.em)

    def add_table(table: Table) -> None:
        insets.append(Inset(table_block(table, sheet), table.phrases))
        pool.take(table.phrases)

    def add_figure(area: np.ndarray, reach: float) -> None:
        near = pool.inside(*(area + em * np.array([-25, -6, 25, 6])))
        if len(labels := labels_of(area, near, em, reach) if near else []) > 2:
            insets.append(Inset(Region("figure", [sheet.line_of(row) for row in order_boxes(labels)]), labels))
            pool.take(labels)

    charts = []
    for grid in find_grids(setting.ruling, em):
        if not is_chart(grid, drawn) and (table := table_in_grid(grid, pool, turned, setting)):
            add_table(table)
            turned.take(table.phrases)
        elif (grid[2:] - grid[:2]).min() > 5 * em and (is_chart(grid, drawn) or is_bare(grid, pool)):
            charts.append(grid)
    for area in [*charts, *drawn]:
        add_figure(area, LABEL_REACH)
    for stack in find_stacks(setting.ruling, em):
        for table in tables_in_stack(stack, pool, setting):
            add_table(table)
    for area in graphics.pictures:
        add_figure(area, 0)
        if caption := caption_beside_text(area, pool, em):
            insets.append(Inset(Region("caption", list(map(sheet.line_of, group_rows(caption)))), caption))
            pool.take(caption)
    return insets


def caption_beside_text(picture: np.ndarray, pool: Pool, em: float) -> list[Box]:
    """The small lines beneath a picture that other text flows past, and would be read into."""
    left, _, right, bottom = picture.tolist()
    caption: list[Box] = []
    for row in group_rows(pool.inside(left, bottom, right, bottom + 12 * em)):
        line = merge(row)
        if line.top > bottom + em or line.height > 0.95 * em or line.left < left - em or line.right > right + em:
            break
        caption, bottom = caption + row, line.bottom
    level = pool.inside(-np.inf, picture[3], np.inf, bottom)
    return caption if any(box.height > 0.97 * em and box.width > 12 * em for box in level) else []


def is_bare(grid: np.ndarray, pool: Pool) -> bool:
    """Whether words cover as little of a grid as they do of a chart."""
    return bool(sum(box.width * box.height for box in pool.inside(*grid)) < 0.06 * np.prod(grid[2:] - grid[:2]))

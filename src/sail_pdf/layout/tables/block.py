"""Turn the phrases of a table's region into blocks, with their cells and their text."""

from collections import defaultdict

from ..boxes import Box, group_rows, merge
from ..paragraphs import into_blocks
from ..sheet import Sheet
from ..text import reflowed
from ..words import GridCell, Line, Region
from .cells import Area, Table
from .lines import Setting
from .splitting import find_parts


def lines_of(cell: Area, sheet: Sheet) -> list[Line]:
    rows = group_rows(cell.phrases) if len(cell.phrases) > 1 else [cell.phrases]
    return [sheet.line_of(row) for row in rows]


def as_one_line(lines: list[Line], text: str) -> Line:
    return Line([word for line in lines for word in line.words], text, merge([line.box for line in lines]))


def reflow(lines: list[Line]) -> Line:
    return as_one_line(lines, reflowed("\n".join(line.text for line in lines)))


def by_row(cell: Area, lines: list[Line], table: Table) -> dict[int, list[Line]]:
    """A title that spans the header's rows is read in the one that it is level with, and so is each of the corner's."""
    if not cell.top < cell.bottom < table.header_rows or (cell.left and len(lines) > 1):
        return {cell.top: lines}
    beside = [other for other in table.cells if cell.top <= other.top == other.bottom <= cell.bottom]
    level = {
        other.top: [line]
        for line in lines
        for other in beside
        if abs(line.box.middle - other.phrases[0].middle) < line.box.height / 2
    }
    is_one_each = len(level) == len({id(found[0]) for found in level.values()}) == len(lines)
    return level if is_one_each else {cell.top: lines}


def row_of_filler(filler: Box, table: Table) -> float:
    """A leader is read in its label's row, and a typed rule between two rows."""
    distance, row = min(
        ((filler.middle - phrase.middle, cell.top) for cell in table.cells for phrase in cell.phrases),
        key=lambda found: abs(found[0]),
    )
    if abs(distance) < filler.height / 2:
        return row
    return row + 0.5 if distance > 0 else row - 0.5


def empty_cells(table: Table) -> list[GridCell]:
    taken = {place for cell in table.cells for place in cell.places}
    height, width = table.shape
    return [
        GridCell(row, column, 1, 1, row < table.header_rows, "")
        for row in range(height)
        for column in range(width)
        if (row, column) not in taken
    ]


def table_block(table: Table, sheet: Sheet) -> Region:
    """A line of the block is a row of the table, in which each cell's lines stay together."""
    cells = empty_cells(table)
    rows: dict[float, list[Line]] = defaultdict(list)
    for cell in table.cells:
        lines = lines_of(cell, sheet)
        whole = reflow(lines)
        height, width = cell.bottom - cell.top + 1, cell.right - cell.left + 1
        is_header = cell.top < table.header_rows
        cells.append(
            GridCell(cell.top, cell.left, height, width, is_header, whole.text, tuple(whole.words), cell.indent)
        )
        for row, some in by_row(cell, lines, table).items():
            rows[row].append(whole if some is lines else reflow(some))
    for filler in table.fillers:
        rows[row_of_filler(filler, table)].append(sheet.line_of([filler]))
    in_order = (sorted(rows[row], key=lambda part: part.box.left) for row in sorted(rows))
    lines = [as_one_line(parts, " ".join(part.text for part in parts)) for parts in in_order]
    return Region("table", lines, sorted(cells, key=lambda cell: (cell.row, cell.column)))


def table_blocks(phrases: list[Box], setting: Setting, sheet: Sheet) -> list[Region]:
    """The tables of a region, and the titles and notes among them, in reading order.

    Every phrase is in one of the blocks. There are none if the phrases make no table.
    """
    parts = find_parts(phrases, setting)
    if not any(isinstance(part, Table) for part in parts):
        return []
    return into_blocks([table_block(part, sheet) if isinstance(part, Table) else sheet.line_of(part) for part in parts])

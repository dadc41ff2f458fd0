"""Join the part of a table that stands on the next page to the part before it, each cell under its own column."""

import math
import re
from itertools import groupby, pairwise
from typing import NamedTuple

from sail_pdf.layout.tables.values import is_value
from sail_pdf.layout.text import reflowed

from .passages import Passage, Piece, PrintedCell, shape_of
from .types import Block, Cell, Page, Word

CONTINUED = re.compile(r"\bcontinued\b|\bcont(?:'d|\.)|\bFortsetzung\b|\bsuite\b", re.IGNORECASE)
# The label of a last row. "Total assets" and "Subtotal" are none.
TOTAL = re.compile(
    r"(?:grand |invoice |net )?"
    r"(?:total[et]?|totaal|gesamt\w*|summe|endbetrag|rechnungsbetrag|razem|итого|合计|合計"
    r"|(?:amount|balance) due|closing balance)"
    r"(?: (?:due|amount|payable|\(?[a-z]{3}\)?|\(?\W\)?))?:?",
    re.IGNORECASE,
)
FULL_PAGE = 0.6  # a table that ends higher on its page than this share was not cut for want of room
SAME_WIDTH = 0.25  # the share by which the widths of a table's parts may differ
MOST_COLUMNS = 0.6  # a row that is left over has cells in this share of the columns
CELL_GAP = 0.75  # heights of a line; words further apart are in two cells
LONGEST_NOTICE = 200  # characters; a longer block that says "continued" is prose
MOST_LOOSE_LINES = 12  # of rows that are left over, and too few to have been taken for a table


class Interval(NamedTuple):
    start: float
    end: float

    def shared_with(self, other: "Interval") -> float:
        """Negative if the two lie apart."""
        return min(self.end, other.end) - max(self.start, other.start)


def stretches_of(item: Block | Cell | Word, page: Page) -> tuple[Interval, Interval]:
    """Where something lies across the page and down it, once the page is turned upright."""
    x, y, width, height = item.x or 0, item.y or 0, item.width or 0, item.height or 0
    page_width, page_height = page.width or 0, page.height or 0
    for _ in range((page.rotation or 0) // 90):
        x, y, width, height = page_height - y - height, x, height, width
        page_width, page_height = page_height, page_width
    return Interval(x, x + width), Interval(y, y + height)


def fills_its_page(table: Passage) -> bool:
    """Whether the table's last part reaches far enough down for the break to have been forced."""
    page, block = table.pieces[-1]
    height = page.width if page.rotation in (90, 270) else page.height
    return not height or not block.height or stretches_of(block, page)[1].end > FULL_PAGE * height


def ends_with_total(table: Passage) -> bool:
    last = shape_of(table.cells)[0] - 1
    return any(TOTAL.fullmatch(cell.text) for cell in table.cells if cell.row == last and not cell.header)


def header_of(cells: list[Cell]) -> list[str]:
    """The titles without what may differ from page to page. A currency or a unit may not."""
    return [re.sub(r"[\s.,:;()\[\]\-–—]", "", CONTINUED.sub("", cell.text)) for cell in cells if cell.header]


def is_bold(cells: list[PrintedCell]) -> bool:
    words = [word for cell in cells for word in cell.words]
    return bool(words) and all("bold" in (word.style or "") for word in words)


def has_false_header(table: Passage, page: Page, cells: list[Cell]) -> bool:
    """A table of words has its first row taken for a header. It is none if it lacks the real header's bold type."""
    titles = [table.printed[cell.row, cell.column][0] for cell in table.cells if cell.header]
    is_plain = not any(is_bold([PrintedCell(page, cell)]) for cell in cells if cell.header and cell.column)
    return is_bold(titles) and is_plain and page.source == "text"


def columns_of(table: Passage) -> dict[int, Interval]:
    """From where to where the text of each column reaches."""
    found: dict[int, Interval] = {}
    for cell in table.cells:
        if cell.columns == 1 and cell.width:
            across = stretches_of(cell, table.page_of(cell))[0]
            known = found.get(cell.column, across)
            found[cell.column] = Interval(min(known.start, across.start), max(known.end, across.end))
    return found


def under_columns(cells: list[Cell], page: Page, table: Passage) -> list[Cell] | None:
    """The cells with text, each in the column of the table that it stands under. None if they do not fit."""
    columns, placed = columns_of(table), {}
    for cell in (cell for cell in cells if cell.text):
        across = stretches_of(cell, page)[0]
        met = [column for column, stretch in columns.items() if stretch.shared_with(across) > 0]
        is_alone = sum(other.row == cell.row and bool(other.text) for other in cells) == 1
        if not cell.width or not met or (len(met) > cell.columns and not is_alone) or (cell.row, min(met)) in placed:
            return None
        placed[cell.row, min(met)] = cell._replace(column=min(met), columns=1)
    return list(placed.values())


def rest_of_table(table: Passage, page: Page, block: Block) -> list[Cell] | None:
    """The body of a table that goes on with the one before it, or None if it is a table of its own."""
    cells, last = list(block.cells or ()), table.pieces[-1].block
    is_as_wide = shape_of(cells)[1] == shape_of(table.cells)[1]
    titles = header_of(cells)
    if titles and titles == header_of(table.cells):
        is_announced = any(CONTINUED.search(other.text) for other in page.blocks or () if other.y <= block.y)
        goes_on = is_announced or (fills_its_page(table) and not ends_with_total(table))
        return [cell for cell in cells if not cell.header] if is_as_wide and goes_on else None
    if not fills_its_page(table) or ends_with_total(table) or (titles and not has_false_header(table, page, cells)):
        return None
    cells = [cell._replace(header=False) for cell in cells]
    if is_as_wide and not titles and abs(block.width - last.width) < SAME_WIDTH * block.width:
        return cells
    return under_columns(cells, page, table)


def loose_cells(page: Page, blocks: list[Block]) -> list[Cell]:
    """The words of some blocks as cells: one for each run of close words, with a row for each line."""
    numbers = [number for block in blocks for number in block.words or ()]
    words = page.words or []
    places = {number: stretches_of(words[number], page) for number in numbers}
    lines: list[list[int]] = []
    for number in sorted(numbers, key=lambda number: sum(places[number][1])):
        if not lines or sum(places[number][1]) / 2 > places[lines[-1][0]][1].end:
            lines.append([])
        lines[-1].append(number)
    cells = []
    for row, line in enumerate(lines):
        line.sort(key=lambda number: places[number][0])
        runs = [[line[0]]]
        for before, after in pairwise(line):
            across, down = places[after]
            if across.start - places[before][0].end > CELL_GAP * (down.end - down.start):
                runs.append([])
            runs[-1].append(after)
        cells += [cell_of(row, run, words) for run in runs]
    return cells


def cell_of(row: int, numbers: list[int], words: list[Word]) -> Cell:
    numbers = sorted(numbers)  # in the order of reading, which may be from right to left
    run = [words[number] for number in numbers]
    left, top = min(word.x for word in run), min(word.y for word in run)
    right, bottom = max(word.x + word.width for word in run), max(word.y + word.height for word in run)
    score = min((word.score for word in run if word.score is not None), default=None)
    text = " ".join(word.text for word in run)
    return Cell(row, 0, 1, 1, False, text, left, top, right - left, bottom - top, score, numbers, 0)


def level_with(first: Block, others: list[Block], page: Page) -> list[Block]:
    """A block of text, and those of the others that stand beside it."""
    down = stretches_of(first, page)[1]
    return [
        first,
        *(block for block in others if not block.cells and stretches_of(block, page)[1].shared_with(down) > 0),
    ]


def left_over_rows(table: Passage, page: Page, blocks: list[Block]) -> list[Cell] | None:
    """A last row that stands alone on its page looks like text, but has most of the table's columns."""
    if not fills_its_page(table) or ends_with_total(table) or any(block.kind == "figure" for block in blocks):
        return None
    cells = loose_cells(page, blocks)
    in_first_line = sum(cell.row == 0 for cell in cells)
    if in_first_line < max(2, MOST_COLUMNS * shape_of(table.cells)[1]) or cells[-1].row >= MOST_LOOSE_LINES:
        return None
    placed = under_columns(cells, page, table)
    with_values = {cell.column for cell in table.cells if not cell.header and is_value(cell.text)}
    is_alike = placed and all(
        is_value(cell.text) == (cell.column in with_values) for cell in placed if cell.row == 0 and cell.column
    )
    return placed if is_alike else None


def is_rest_of_row(above: list[Cell], row: list[Cell]) -> bool:
    """Whether a row only goes on with the texts of the one before it."""
    texts = {cell.column: cell.text for cell in above if cell.text and not cell.header}
    filled = [cell for cell in row if cell.text]
    if not filled or any(cell.rows > 1 or cell.column not in texts for cell in filled):
        return False
    if any(is_value(cell.text) or is_value(texts[cell.column]) for cell in filled):
        return False
    goes_on = any(cell.text[0].islower() and not texts[cell.column][0].islower() for cell in filled)
    return goes_on or (0 in texts and all(cell.column for cell in filled) and 2 * len(filled) <= len(texts))


def extend_row(table: Passage, page: Page, row: list[Cell]) -> None:
    last = shape_of(table.cells)[0] - 1
    rests = {cell.column: cell for cell in row if cell.text}
    for index, cell in enumerate(table.cells):
        if cell.row + cell.rows - 1 == last and cell.column in rests:
            rest = rests[cell.column]
            table.cells[index] = cell._replace(text=reflowed(f"{cell.text}\n{rest.text}"))
            table.printed[cell.row, cell.column].append(PrintedCell(page, rest))


def append_rows(table: Passage, page: Page, cells: list[Cell]) -> None:
    """Add rows, with an empty cell in each place that they leave open."""
    height, width = shape_of(table.cells)
    shift = height - min(cell.row for cell in cells)
    added = [cell._replace(row=cell.row + shift) for cell in cells]
    taken = {
        (cell.row + down, cell.column + across)
        for cell in added
        for down in range(cell.rows)
        for across in range(cell.columns)
    }
    places = ((row, column) for row in range(height, shape_of(added)[0]) for column in range(width))
    added += [Cell(row, column, 1, 1, False, "") for row, column in places if (row, column) not in taken]
    table.cells += sorted(added, key=lambda cell: (cell.row, cell.column))
    table.printed |= {(cell.row, cell.column): [PrintedCell(page, cell)] for cell in added}


def last_row_of(table: Passage) -> list[Cell]:
    height = shape_of(table.cells)[0]
    return [cell for cell in table.cells if cell.row + cell.rows == height]


def add_table(table: Passage, page: Page, block: Block) -> bool:
    cells = rest_of_table(table, page, block)
    if not cells:
        return False
    first = [cell for cell in cells if cell.row == cells[0].row]
    if is_rest_of_row(last_row_of(table), first):
        extend_row(table, page, first)
        cells = cells[len(first) :]
    if cells:
        append_rows(table, page, cells)
    return True


def add_lines(table: Passage, page: Page, blocks: list[Block]) -> bool:
    cells = left_over_rows(table, page, blocks)
    for _, grouped in groupby(cells or (), lambda cell: cell.row):
        line = list(grouped)
        if is_rest_of_row(last_row_of(table), line):
            extend_row(table, page, line)
        else:
            append_rows(table, page, line)
    return bool(cells)


def is_aside(block: Block) -> bool:
    """Whether a block may stand between the two parts of a table."""
    if block.cells:
        return False
    is_notice = len(block.text) < LONGEST_NOTICE and CONTINUED.search(block.text) is not None
    return block.kind in ("footnote", "margin") or is_notice or not block.text


def continue_table(table: Passage, page: Page) -> list[Block]:
    """Add to a table what goes on with it at the top of the next page, and give the blocks that this was.

    A row that is alone at the top of a page is easily taken for a running head, so margins are tried too.
    """
    if page.page != (table.pieces[-1].page.page or 0) + 1:
        return []
    body = [block for block in page.blocks or () if not is_aside(block)]
    top = stretches_of(body[0], page)[1].start if body else math.inf
    margins = [block for block in page.blocks or () if block.kind == "margin"]
    above = [block for block in margins if stretches_of(block, page)[1].end <= top]
    taken: list[Block] = []
    for block in [*above, *body]:
        if block in taken:
            continue
        if block.cells:
            blocks, is_added = [block], add_table(table, page, block)
        else:
            blocks = level_with(block, [other for other in margins + body if other not in (block, *taken)], page)
            is_added = add_lines(table, page, blocks)
        if is_added:
            taken += blocks
        if block.cells or not (is_added or block.kind == "margin"):
            break
    table.pieces += [Piece(page, block) for block in taken]
    return taken

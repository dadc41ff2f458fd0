"""Assemble tables, figures, formulas and contents: the parts of a page that its text flows around."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .boxes import Box, edges, group_rows, merge, split_at_gutters
from .finds import Find, all_finds, box_of, with_enclosed
from .formulas import formula_region
from .ordering import order_boxes
from .pairs import around
from .scored import ScoredPage
from .tables.block import table_blocks
from .tables.phrases import phrases_of
from .words import PlacedWord, Region

SURE_OF_CELLS = 0.9  # for the text of a table to follow its cells
FEWEST_LABELS = 5  # for a figure of words alone
MOST_ORDERED_LABELS = 200  # more are a map's, among which a search for columns is slow and finds none
LARGEST_LABEL = 2  # ems; a turned line in larger type is a watermark
LABEL_REACH = 2.5  # ems from a figure to the turned titles of its axes


class Inset(NamedTuple):
    regions: list[Region]
    box: np.ndarray
    pieces: np.ndarray


def take_turned(crosswise: list[list[PlacedWord]], box: np.ndarray, page: ScoredPage) -> list[list[Box]]:
    """Move the crosswise lines that lie in a box from their list to the page's sheet."""
    sheet, taken, left = page.upright.sheet, [], []
    for line in crosswise:
        ends = sheet.upright(np.array([[line[0].x, line[0].y, line[-1].x, line[-1].y]]))[0]
        is_within = (box[:2] < ends[:2]).all() and (ends[2:] < box[2:]).all()
        if is_within and line[0].height < LARGEST_LABEL * page.upright.em:
            taken.append(line)
        else:
            left.append(line)
    crosswise[:] = left
    return [sheet.add(line) for line in taken]


def lines_with(numbers: set[int], page: ScoredPage) -> list[list[Box]]:
    lines = ([word for word in line if word.words[0] in numbers] for line in page.upright.lines)
    return [line for line in lines if line]


def has_sure_cells(find: Find, page: ScoredPage) -> bool:
    """Whether a table's text may be read cell by cell. In a scan, only walls prove which lines share a cell."""
    if page.vote(find.members)["table"] < SURE_OF_CELLS:
        return False
    left, top, right, bottom = box_of(find, page).tolist()
    walls = page.upright.ruling.within(left + page.upright.em, top, right - page.upright.em, bottom).down
    return not page.is_scanned(find.members[0]) or len(walls) > 0


def as_plain_text(table: Region, page: ScoredPage) -> Region:
    """The table with its lines in the order that they would have without it, so that wrong cells spoil no text."""
    sheet = page.upright.sheet
    held = {id(word) for line in table.lines for word in line.words}
    lines = lines_with({number for number, word in enumerate(sheet.words) if id(word) in held}, page)
    return replace(table, lines=list(map(sheet.line_of, order_boxes(split_at_gutters(lines)))))


def table_regions(find: Find, turned: list[list[Box]], page: ScoredPage) -> list[Region]:
    upright, runs = page.upright, page.runs_of(find.members)
    lines = lines_with({number for run in runs for number in run.words}, page)
    phrases = [phrase for line in lines for phrase in phrases_of(line, upright.ruling, upright.em)]
    regions = table_blocks(phrases + list(map(merge, turned)), upright.setting(), upright.sheet)
    if turned or has_sure_cells(find, page):
        return regions
    return [as_plain_text(region, page) if region.cells else region for region in regions]


def assemble(find: Find, crosswise: list[list[PlacedWord]], page: ScoredPage) -> Inset | None:
    """None if the find is too slight for its kind. Then its words are set as text."""
    upright, box = page.upright, box_of(find, page)
    runs = page.runs_of(find.members)
    has_area, regions = len(runs) < len(find.members), []
    if find.kind == "table" and len(runs) > 1:
        rest = list(crosswise)
        regions = table_regions(find, take_turned(rest, around(page.pieces.boxes[find.members]), page), page)
        if regions:
            crosswise[:] = rest
    elif find.kind == "contents" and len(runs) > 1:
        regions = [Region("contents", [upright.sheet.line_of(row) for row in group_rows(runs)])]
    elif find.kind == "formula":
        regions = [formula_region(runs, box, upright)]
        regions[0].box = upright.as_printed(around(page.pieces.boxes[find.members]))
    elif find.kind == "figure" and (has_area or len(runs) >= FEWEST_LABELS):
        turned = take_turned(crosswise, box + LABEL_REACH * upright.em * np.array([-1, -0.5, 1, 1]), page)
        rows = (order_boxes(runs) if len(runs) <= MOST_ORDERED_LABELS else group_rows(runs)) + turned
        whole = around(np.vstack([box, edges([word for line in turned for word in line]).T]))
        regions = [Region("figure", list(map(upright.sheet.line_of, rows)), box=upright.as_printed(whole))]
    return Inset(regions, box, find.members) if regions else None


def find_insets(page: ScoredPage, crosswise: list[list[PlacedWord]]) -> list[Inset]:
    """The insets of a page. The crosswise lines that lie in one, as titles of columns or axes, leave their list."""
    is_free, insets = np.ones(len(page.pieces), bool), []
    for find in all_finds(page):
        whole = with_enclosed(find, is_free, page)
        if whole and (inset := assemble(whole, crosswise, page)):
            insets.append(inset)
            is_free[whole.members] = False
    return insets

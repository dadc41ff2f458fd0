"""Assemble tables, figures, formulas and contents: the parts of a page that its text flows around."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .boxes import Box, edges, group_rows, merge, split_at_gutters
from .formulas import formula_region
from .ordering import order_boxes
from .pairs import areas_of, around, groups_of, overlapping, shared_sides
from .scored import LIKELY, Links, ScoredPage
from .tables.block import table_blocks
from .tables.lines import Setting
from .tables.phrases import phrases_of
from .words import BOLD, PlacedWord, Region

# For each kind, how sure the model must be. A wrong table spoils the order of its words, so it needs more.
SURE = {"table": 0.6, "contents": LIKELY, "figure": LIKELY, "formula": LIKELY}
SURE_OF_CELLS = 0.9  # for the text of a table to follow its cells
POSSIBLE = 0.35  # a piece that is this likely to be in an inset may be linked into one
JOINING_STEPS = (0.99, 0.9, 0.7, LIKELY)  # the surest links join first
UNLIKELY = 0.1  # typed words with less stay out of a figure on which they lie
FEWEST_LABELS = 5  # for a figure of words alone
LABEL_REACH = 2.5  # ems from a figure to the turned titles of its axes
SAME_INSET = 0.2  # of the smaller box, that two parts of one inset share


@dataclass
class Find:
    """Some pieces that make an inset."""

    kind: str
    members: np.ndarray


class Inset(NamedTuple):
    regions: list[Region]
    box: np.ndarray
    pieces: np.ndarray


def box_of(find: Find, page: ScoredPage) -> np.ndarray:
    """The frame of a table or a formula may hold other text too, so only their words count."""
    runs = find.members[page.pieces.is_run[find.members]]
    return around(page.pieces.boxes[runs if len(runs) and find.kind != "figure" else find.members])


def clusters(count: int, links: Links) -> np.ndarray:
    """For each piece, its cluster. Two join if their links hold on average, so one false link joins nothing."""
    groups = np.arange(count)
    for least in JOINING_STEPS:
        while True:
            ones, others = groups[links.ones], groups[links.others]
            is_between = ones != others
            pairs = (np.minimum(ones, others) * count + np.maximum(ones, others))[is_between]
            pairs, places = np.unique(pairs, return_inverse=True)
            joined = pairs[np.bincount(places, links.strengths[is_between]) > least * np.bincount(places)]
            if not len(joined):
                break
            groups = groups_of(count, joined // count, joined % count)[groups]
    return groups


def linked_finds(page: ScoredPage) -> list[Find]:
    """Each set of linked pieces that is, by its members' vote, an inset."""
    is_possible = np.sum([page.scores.of(kind) for kind in SURE], axis=0) > POSSIBLE
    holds = is_possible[page.links.ones] & is_possible[page.links.others]
    groups, finds = clusters(len(page.pieces), Links(*(column[holds] for column in page.links))), []
    for group in np.unique(groups[is_possible]):
        members = np.flatnonzero(groups == group)
        votes = page.vote(members)
        kind = max(SURE, key=votes.__getitem__)
        if votes[kind] > SURE[kind]:
            finds.append(Find(kind, members))
    return finds


def with_overlaps_joined(finds: list[Find], page: ScoredPage) -> list[Find]:
    """Finds of one kind that lie on each other are one, though no link joins them."""
    while len(finds) > 1:
        boxes, kinds = np.array([box_of(find, page) for find in finds]), np.array([find.kind for find in finds])
        one, other = overlapping(boxes, boxes)
        smaller = np.minimum(areas_of(boxes[one]), areas_of(boxes[other]))
        is_same = (kinds[one] == kinds[other]) & (
            shared_sides(boxes[one], boxes[other]).prod(axis=1) > SAME_INSET * smaller
        )
        groups = groups_of(len(finds), one[is_same], other[is_same])
        if len(firsts := np.unique(groups)) == len(finds):
            break
        parts = [[finds[number].members for number in np.flatnonzero(groups == first)] for first in firsts]
        finds = [Find(finds[first].kind, np.concatenate(some)) for first, some in zip(firsts, parts, strict=True)]
    return finds


def enclosed(find: Find, page: ScoredPage) -> np.ndarray:
    """For each piece, whether it belongs to a find: as a member, or by lying within it."""
    pieces, box = page.pieces, box_of(find, page)
    is_inside = pieces.within(box) & (pieces.is_run | (areas_of(pieces.boxes) <= areas_of(box)))
    if find.kind == "figure":
        for piece in np.flatnonzero(is_inside & pieces.is_run & (page.scores.of("figure") < UNLIKELY)):
            is_inside[piece] = page.is_scanned(piece) and page.scores.of("paragraph")[piece] < 1 - UNLIKELY
    is_inside[find.members] = True
    return is_inside


def take_turned(crosswise: list[list[PlacedWord]], box: np.ndarray, page: ScoredPage) -> list[list[Box]]:
    """Move the crosswise lines whose middle lies in a box from their list to the page's sheet."""
    sheet, taken, left = page.upright.sheet, [], []
    for line in crosswise:
        ends = sheet.upright(np.array([[line[0].x, line[0].y, line[-1].x, line[-1].y]]))[0]
        (taken if (box[:2] < ends[:2]).all() and (ends[2:] < box[2:]).all() else left).append(line)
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
    is_bold = [bool(word.style & BOLD) for word in upright.sheet.words]
    setting = Setting(upright.sheet.boxes, is_bold, upright.ruling, upright.em)
    regions = table_blocks(phrases + list(map(merge, turned)), setting, upright.sheet)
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
        rows = [*order_boxes(runs), *turned]
        whole = around(np.vstack([box, edges([word for line in turned for word in line]).T]))
        regions = [Region("figure", list(map(upright.sheet.line_of, rows)), box=upright.as_printed(whole))]
    return Inset(regions, box, find.members) if regions else None


def find_insets(page: ScoredPage, crosswise: list[list[PlacedWord]]) -> list[Inset]:
    """The insets of a page. The crosswise lines that lie in one, as titles of columns or axes, leave their list."""
    finds = with_overlaps_joined(linked_finds(page), page)
    is_free, insets = np.ones(len(page.pieces), bool), []
    for find in sorted(finds, key=lambda find: -areas_of(box_of(find, page))):
        if not is_free[find.members].any():
            continue
        find.members = find.members[is_free[find.members]]
        find.members = np.flatnonzero(enclosed(find, page) & is_free)
        if inset := assemble(find, crosswise, page):
            insets.append(inset)
            is_free[find.members] = False
    return insets

"""Gather the scored pieces into finds: the tables, figures, formulas and contents of a page, as sets of pieces."""

import re
from typing import NamedTuple

import numpy as np

from .boxes import find_prose, group_rows
from .pairs import areas_of, around, groups_of, overlapping, shared_sides
from .scored import LIKELY, Links, ScoredPage
from .tables.extent import lines_around

# For each kind, how sure the model must be. A wrong table spoils the order of its words, so it needs more.
SURE = {"table": 0.6, "contents": LIKELY, "figure": LIKELY, "formula": LIKELY}
POSSIBLE = 0.35  # a piece that is this likely to be in an inset may be linked into one
JOINING_STEPS = (0.99, 0.9, 0.7, LIKELY)  # the surest links join first
# A table that lacks its header or a row is worse than one with a line too many, so it takes in doubtful neighbours.
WEAK_LINK, UNLIKELY = 0.25, 0.1
GROWING_STEPS = 4
NEAR_TABLE, FAINT_DOUBT = 6, 0.002  # ems around a table, and how likely a run there must be to belong to it
FEWEST_ROWS = 2
ROWS_PASSED, SHORTEST_LINE = 3, 15  # rows, and characters in a line, for prose to stand beside a table
LIST_BULLETS = frozenset("•◦▪‣")  # a line that begins with one is an item, however mathematical
PART_GAP = 4  # ems above and below a list of contents, in which the title of its next part may stand
FEWEST_CELLS = 8  # a table with fewer may be just the header of another, which therefore takes its lines first
# Runs in a row of contents: a number, a title, perhaps a leader, and a page. An outline has only the first two.
WIDEST_CONTENTS, WIDEST_OUTLINE = 3.5, 2
PAGE_NUMBER = re.compile(r"(?:^|[ .…]{2}|[^\d.,][ .…])(?:\d{1,4}|[ivxlc]{1,7})$")
LONGEST_LABEL = 30  # characters; a longer run on a figure may be the text that flows over it
SAME_INSET = 0.2  # of the smaller box, that two parts of one inset share


class Find(NamedTuple):
    kind: str
    members: np.ndarray  # the numbers of its pieces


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


def kind_of(members: np.ndarray, page: ScoredPage) -> str | None:
    """The kind of inset for which some pieces vote, if they are sure enough and can be one."""
    votes, runs = page.vote(members), page.runs_of(members)
    kind = max(SURE, key=votes.__getitem__)
    if kind == "formula" and runs and min(runs).text.partition(" ")[0] in LIST_BULLETS:
        return None
    if kind not in ("table", "contents"):
        return kind if votes[kind] > SURE[kind] else None
    rows = group_rows(runs)
    if len(rows) < FEWEST_ROWS or votes["table"] + votes["contents"] < SURE[kind]:
        return None
    has_page_numbers = 2 * sum(bool(PAGE_NUMBER.search(row[-1].text)) for row in rows) > len(rows)
    return "table" if len(runs) > (WIDEST_CONTENTS if has_page_numbers else WIDEST_OUTLINE) * len(rows) else kind


def linked_finds(page: ScoredPage) -> list[Find]:
    """Each set of linked pieces that is, by its members' vote, an inset."""
    is_possible = np.sum([page.scores.of(kind) for kind in SURE], axis=0) > POSSIBLE
    holds = is_possible[page.links.ones] & is_possible[page.links.others]
    groups = clusters(len(page.pieces), Links(*(column[holds] for column in page.links)))
    sets = [np.flatnonzero(groups == group) for group in np.unique(groups[is_possible])]
    return [Find(kind, members) for members in sets if (kind := kind_of(members, page))]


def with_doubtful_rows(finds: list[Find], page: ScoredPage) -> list[Find]:
    """Let each table and each list of contents grow over the weakly linked runs that no other find has."""
    ones, others, strengths = page.links
    is_free = page.pieces.is_run & (page.scores.of("table") + page.scores.of("contents") > UNLIKELY)
    for find in finds:
        is_free[find.members] = False
    grown = []
    for kind, members in finds:
        for _ in range(GROWING_STEPS if kind in ("table", "contents") else 0):
            is_linked = (strengths > WEAK_LINK) & (np.isin(ones, members) | np.isin(others, members))
            near = np.union1d(ones[is_linked], others[is_linked])
            if not is_free[near].any():
                break
            members = np.union1d(members, near[is_free[near]])
            is_free[near] = False
        grown.append(Find(kind, members))
    return grown


def runs_past(paragraph: np.ndarray, others: np.ndarray, page: ScoredPage) -> bool:
    """Whether a paragraph stands at one side of several full rows, with no rule that reaches over both."""
    boxes, em = page.pieces.boxes, page.upright.em
    left, top, right, bottom = around(boxes[paragraph]).tolist()
    level = others[(boxes[others, 3] > top) & (boxes[others, 1] < bottom)]
    if sum(len(row) > 1 for row in group_rows(page.runs_of(level))) < ROWS_PASSED:
        return False
    start, _, end, _ = around(boxes[level]).tolist()
    if left < end and right > start:
        return False
    gutter = (end + left) / 2 if left > end else (right + start) / 2
    return not len(page.upright.ruling.within(gutter, top - 3 * em, gutter, bottom + 3 * em).across)


def without_prose_beside(table: Find, page: ScoredPage) -> Find:
    """A cell's text keeps to its row. A paragraph whose sentences run on past several rows is no column."""
    runs = table.members[page.pieces.is_run[table.members]]
    long = runs[page.pieces.lengths[runs] > SHORTEST_LINE]
    if table.kind != "table" or len(long) < ROWS_PASSED:
        return table
    upper, lower = np.array(find_prose(page.runs_of(long)), int).reshape(-1, 2).T
    groups, members = groups_of(len(long), upper, lower), table.members
    for group in np.flatnonzero(np.bincount(groups) >= ROWS_PASSED):
        paragraph = long[groups == group]
        if runs_past(paragraph, np.setdiff1d(runs, long[np.union1d(upper, lower)]), page):
            left, _, right, _ = around(page.pieces.boxes[paragraph])
            x = page.pieces.centres[members, 0]
            members = members[(x < left) | (x > right)]
    return Find("table", members)


def with_overlaps_joined(finds: list[Find], page: ScoredPage) -> list[Find]:
    """Finds of one kind that lie on each other are one, though no link joins them."""
    while len(finds) > 1:
        boxes, kinds = np.array([box_of(find, page) for find in finds]), np.array([find.kind for find in finds])
        boxes[kinds == "contents"] += PART_GAP * page.upright.em * np.array([0, -1, 0, 1])
        one, other = overlapping(boxes, boxes)
        smaller = np.minimum(areas_of(boxes[one]), areas_of(boxes[other]))
        shared = shared_sides(boxes[one], boxes[other]).prod(axis=1)
        is_same = (kinds[one] == kinds[other]) & ((shared > SAME_INSET * smaller) | (kinds[one] == "contents"))
        groups = groups_of(len(finds), one[is_same], other[is_same])
        if len(firsts := np.unique(groups)) == len(finds):
            break
        parts = [[finds[number].members for number in np.flatnonzero(groups == first)] for first in firsts]
        finds = [Find(finds[first].kind, np.concatenate(some)) for first, some in zip(firsts, parts, strict=True)]
    return finds


def with_enclosed(find: Find, is_free: np.ndarray, page: ScoredPage) -> Find | None:
    """A find with all the free pieces that lie within it. None for a figure that turns out to be the ground of text."""
    if not is_free[find.members].any():
        return None
    pieces, box = page.pieces, box_of(Find(find.kind, find.members[is_free[find.members]]), page)
    is_inside = pieces.within(box) & (pieces.is_run | (areas_of(pieces.boxes) <= areas_of(box)))
    if find.kind == "figure":
        is_text = (pieces.lengths > LONGEST_LABEL) | (page.scores.of("caption") > LIKELY)
        is_inside &= ~(is_text & (page.scores.of("figure") < UNLIKELY))
    is_inside[find.members] = True
    members = np.flatnonzero(is_inside & is_free)
    return None if find.kind == "figure" and page.vote(members)["figure"] < POSSIBLE else Find(find.kind, members)


def runs_in_line(table: Find, is_free: np.ndarray, page: ScoredPage) -> list[int]:
    """The free runs that keep to a table's columns. Finding those is dear, so it waits for a doubt near the table."""
    is_near = page.pieces.within(box_of(table, page) + NEAR_TABLE * page.upright.em * np.array([-1, -1, 1, 1]))
    if not (is_free & is_near & (page.scores.of("table") > FAINT_DOUBT)).any():
        return []
    free = {page.pieces.runs[piece]: int(piece) for piece in np.flatnonzero(is_free)}
    return [free[run] for run in lines_around(page.runs_of(table.members), list(free), page.upright.setting())]


def with_tables_completed(finds: list[Find], page: ScoredPage) -> list[Find]:
    """From the top down, each table takes the lines that keep to its columns, from the text or from a later table."""
    is_free = np.ones(len(page.pieces), bool)
    completed = [find for find in finds if find.kind != "table"]
    for find in completed:
        is_free[find.members] = False
    tables = (find for find in finds if find.kind == "table")
    for find in sorted(tables, key=lambda find: (len(find.members) < FEWEST_CELLS, box_of(find, page)[1])):
        table = with_enclosed(find, is_free, page)
        if table is None or not page.runs_of(table.members):
            continue
        is_free[table.members] = False
        taken = runs_in_line(table, is_free & page.pieces.is_run, page)
        is_free[taken] = False
        completed.append(Find("table", np.array([*table.members, *taken])))
    return completed


def all_finds(page: ScoredPage) -> list[Find]:
    """The page's finds, from the largest on. They may still overlap."""
    finds = with_overlaps_joined(with_doubtful_rows(linked_finds(page), page), page)
    finds = [without_prose_beside(find, page) for find in finds]
    return sorted(with_tables_completed(finds, page), key=lambda find: -areas_of(box_of(find, page)))

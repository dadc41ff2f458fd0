"""Describe each piece in numbers: its place, its spelling, the rules around it and how it lies to its neighbours.

Distances are in ems of the body text. Any change here needs the model to be trained again: see docs/layout.md.
"""

from typing import NamedTuple

import numpy as np

from ..pairs import areas_of, groups_of
from ..upright import UprightPage
from .neighbours import ABOVE, BATCH, BELOW, FLUSH, HOLDER, LEFT, NONE, RIGHT, find_surroundings
from .pieces import SOURCES, Pieces, longest
from .spelling import describe_spelling

FAR = 60.0  # stands for the distance to what is not there
LOOKS = 4  # the first columns of the spelling: bold, italic, monospaced and coloured
SIZE_STEPS = 12  # to a factor of e; type within one step looks alike
STACK_SLACK = 0.4  # more than the usual gap between lines, up to which lines are in one stack
MOST_MARKS = 2_000  # shapes that are counted on a page


class PageFeatures(NamedTuple):
    features: np.ndarray  # for each piece
    relations: np.ndarray  # for each piece and side, the features of the pair
    neighbours: np.ndarray  # for each piece and side
    groups: np.ndarray  # for each piece, its row, stack, look, holder and page, as the lowest piece that shares it


def squashed(values: np.ndarray) -> np.ndarray:
    """Small distances keep their detail, and large ones stay small enough for a network."""
    return np.sign(values) * np.log1p(np.abs(values))


def body_size(pieces: Pieces, page: UprightPage) -> float:
    """The size of type of the middle character."""
    if not pieces.lengths.any():
        return page.em
    sizes = pieces.boxes[:, 3] - pieces.boxes[:, 1]
    return float(np.quantile(sizes, 0.5, weights=pieces.lengths, method="inverted_cdf"))


def describe_place(boxes: np.ndarray, is_run: np.ndarray, paper: np.ndarray) -> np.ndarray:
    sides, centres = boxes[:, 2:] - boxes[:, :2], (boxes[:, :2] + boxes[:, 2:]) / 2
    text = boxes[is_run] if is_run.any() else boxes
    start, end = text[:, :2].min(axis=0), text[:, 2:].max(axis=0)
    paper_sides = np.maximum(paper[2:] - paper[:2], 1)
    to_edges = np.hstack([boxes[:, :2] - paper[:2], paper[2:] - boxes[:, 2:]]) / np.tile(paper_sides, 2)
    size = np.where(is_run, np.log(sides[:, 1]), 0)
    return np.column_stack(
        [
            size.clip(-1.5, 1.5),
            np.tanh(8 * size),  # a tenth more or less matters
            is_run & (sides[:, 1] > 0.97 * (text[:, 3] - text[:, 1]).max()),
            squashed(sides),
            sides / paper_sides,
            sides[:, 0] / max(end[0] - start[0], 1),
            np.sqrt(to_edges.clip(0, 1)),
            squashed(np.hstack([boxes[:, :2] - start, end - boxes[:, 2:]])),
            squashed(np.abs(centres[:, 0] - (paper[0] + paper[2]) / 2)),
            squashed(np.abs(centres[:, 0] - (start[0] + end[0]) / 2)),
            np.full(len(boxes), np.sign(paper_sides[0] - paper_sides[1])),
        ]
    )


class NearestRules(NamedTuple):
    distances: np.ndarray  # from each piece to the rule before it, and to the one after it
    features: np.ndarray


def nearest_rules(boxes: np.ndarray, rules: np.ndarray) -> NearestRules:
    """Of the level rules, which are rows of y, left and right. For walls, give the boxes with x and y swapped."""
    place, start, end = np.vstack([rules, [0, 0, 0]]).T  # the last stands for none
    twins = ((np.abs(start[:, None] - start[:-1]) < 1) & (np.abs(end[:, None] - end[:-1]) < 1)).sum(axis=1)
    left, top, right, bottom = boxes.T
    x, y = (left + right)[:, None] / 2, (top + bottom)[:, None] / 2
    passes = (start < x) & (x < end)
    distances, columns, chosen = [], [], []
    for is_that_way, gaps in ((place < y, top[:, None] - place), (place >= y, place - bottom[:, None])):
        gaps = np.where(passes & is_that_way, gaps, FAR)
        distance = gaps.min(axis=1)
        is_found = distance < FAR
        rule = np.where(is_found, gaps.argmin(axis=1), len(rules))
        extent = [end[rule] - start[rule], left - start[rule], end[rule] - right, twins[rule]]
        columns += [distance, (passes & is_that_way).sum(axis=1), *(np.where(is_found, part, 0) for part in extent)]
        distances.append(distance)
        chosen.append(rule)
    before, after = chosen
    mismatch = np.abs(start[before] - start[after]) + np.abs(end[before] - end[after])
    columns.append((np.maximum(before, after) < len(rules)) & (mismatch < 2))
    return NearestRules(np.column_stack(distances), squashed(np.column_stack(columns)))


def rules_around(boxes: np.ndarray, rules: np.ndarray) -> NearestRules:
    found = [nearest_rules(boxes[start : start + 4 * BATCH], rules) for start in range(0, len(boxes), 4 * BATCH)]
    return NearestRules(*map(np.concatenate, zip(*found, strict=True)))


def describe_contents(pieces: Pieces, page: UprightPage) -> np.ndarray:
    """For each area, how many runs, shapes, pictures and rules it holds, and how much of it they take up."""
    areas, count = pieces.boxes[len(pieces.runs) :], len(pieces.runs)
    across, down = longest(page.ruling.across)[:, [1, 0, 2, 0]], longest(page.ruling.down)[:, [0, 1, 0, 2]]
    reach, sides = areas + page.em * np.array([-0.5, -0.5, 0.5, 0.5]), areas[:, 2:] - areas[:, :2]

    def held(boxes: np.ndarray) -> np.ndarray:
        return ((boxes[:, :2] > reach[:, None, :2]) & (boxes[:, 2:] < reach[:, None, 2:])).all(axis=2)

    columns = []
    for boxes in (pieces.boxes[:count], page.graphics.shapes[:MOST_MARKS], page.graphics.pictures[:MOST_MARKS]):
        holds = held(boxes)
        columns += [np.log1p(holds.sum(axis=1)), np.sqrt((holds @ areas_of(boxes) / areas_of(areas)).clip(0, 2))]
    for axis, rules in enumerate((across, down)):
        holds = held(rules)
        is_whole = rules[:, axis + 2] - rules[:, axis] > 0.85 * sides[:, axis, None]
        columns += [np.log1p((holds & is_whole).sum(axis=1)), np.log1p((holds & ~is_whole).sum(axis=1))]
    return np.vstack([np.zeros((count, len(columns))), np.column_stack(columns)])


def usual_gap(boxes: np.ndarray, neighbours: np.ndarray, lengths: np.ndarray) -> float:
    """Between the lines of the body text."""
    lower = np.flatnonzero((neighbours[:, ABOVE] != NONE) & (lengths > 0))
    if not len(lower):
        return 0.0
    gaps = boxes[lower, 1] - boxes[neighbours[lower, ABOVE], 3]
    return min(2.0, float(np.quantile(gaps, 0.4, weights=lengths[lower], method="inverted_cdf")))


def describe_relations(
    boxes: np.ndarray, neighbours: np.ndarray, looks: np.ndarray, to_rules: np.ndarray, line_gap: float
) -> np.ndarray:
    """`to_rules` has each piece's distances to the rules above, below, left and right of it."""
    left, top, right, bottom = boxes.T[:, :, None]
    other_left, other_top, other_right, other_bottom = np.moveaxis(boxes[neighbours], 2, 0)
    down, across = (
        np.maximum(top - other_bottom, other_top - bottom),
        np.maximum(left - other_right, other_left - right),
    )
    shifts = [other_left - left, other_right - right, (other_left + other_right - left - right) / 2]
    growth = np.log((other_bottom - other_top) / (bottom - top))
    is_parted, is_mutual = np.zeros((2, *neighbours.shape), bool)
    for side, opposite, gaps in (
        (ABOVE, BELOW, down),
        (BELOW, ABOVE, down),
        (LEFT, RIGHT, across),
        (RIGHT, LEFT, across),
    ):
        is_parted[:, side] = to_rules[:, side] < gaps[:, side] + 0.2
        is_mutual[:, side] = neighbours[neighbours[:, side], opposite] == np.arange(len(boxes))
    columns = [
        np.ones(neighbours.shape),
        *map(squashed, [down, across, *shifts, other_top + other_bottom - top - bottom]),
        *(np.exp(-np.abs(shift) / FLUSH) for shift in shifts),
        np.tanh(2 * (down - line_gap)),
        np.tanh(5 * growth),
        np.abs(looks[neighbours] - looks[:, None]).max(axis=2),
        is_parted,
        is_mutual,
    ]
    return np.where((neighbours != NONE)[:, :, None], np.stack(columns, axis=2), 0)


def lowest_alike(keys: np.ndarray) -> np.ndarray:
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[places]


def find_groups(
    boxes: np.ndarray, is_run: np.ndarray, neighbours: np.ndarray, looks: np.ndarray, line_gap: float
) -> np.ndarray:
    """Sets of pieces that the model sums up, which lets it see further than from neighbour to neighbour."""
    count, (above, before, holder) = len(boxes), neighbours[:, [ABOVE, LEFT, HOLDER]].T
    in_row = np.flatnonzero(is_run & (before != NONE))
    in_stack = np.flatnonzero(is_run & (above != NONE) & (boxes[:, 1] - boxes[above, 3] < line_gap + STACK_SLACK))
    size_step = np.round(SIZE_STEPS * np.log(boxes[:, 3] - boxes[:, 1]))
    look = np.where(is_run, size_step * 2**LOOKS + (looks > 0.5) @ 2 ** np.arange(LOOKS), np.inf)
    groups = [
        groups_of(count, in_row, before[in_row]),
        groups_of(count, in_stack, above[in_stack]),
        lowest_alike(look),
        lowest_alike(np.where(is_run, holder, np.arange(count))),
        np.zeros(count, int),
    ]
    return np.stack(groups, axis=1)


def describe(pieces: Pieces, page: UprightPage) -> PageFeatures:
    """What the model is told of a page that has at least one piece."""
    em = body_size(pieces, page)
    boxes, is_run = pieces.boxes / em, pieces.is_run
    neighbours, counts = find_surroundings(pieces, em)
    spelling = describe_spelling(pieces.runs, page.sheet.words)
    spelling = np.vstack([spelling, np.zeros((len(pieces) - len(spelling), spelling.shape[1]))])
    looks, line_gap = spelling[:, :LOOKS], usual_gap(boxes, neighbours, pieces.lengths)
    usual_look = pieces.lengths @ looks / max(1, pieces.lengths.sum())
    level = rules_around(boxes, longest(page.ruling.across) / em)
    plumb = rules_around(boxes[:, [1, 0, 3, 2]], longest(page.ruling.down) / em)
    relations = describe_relations(boxes, neighbours, looks, np.hstack([level.distances, plumb.distances]), line_gap)
    groups = find_groups(boxes, is_run, neighbours, looks, line_gap)
    features = [
        np.eye(len(SOURCES))[pieces.sources],
        describe_place(boxes, is_run, page.paper / em),
        spelling,
        looks - usual_look,
        level.features,
        plumb.features,
        describe_contents(pieces, page),
        np.log1p(counts),
        *(np.log1p(np.bincount(group, pieces.lengths)[group]) / 3 for group in groups.T),
        *(np.log(np.bincount(group)[group]) for group in groups.T[:2]),
    ]
    return PageFeatures(np.column_stack(features).astype(np.float32), relations.astype(np.float32), neighbours, groups)

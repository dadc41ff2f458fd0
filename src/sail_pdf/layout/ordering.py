"""Put boxes of text in reading order: column after column, and row by row where there are no columns.

The best gutter divides a zone into what lies above it, to its left, to its right and below it.
Each of these parts is ordered in the same way. Distances are measured in heights of a line.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .boxes import Box, group_rows
from .columns import Zone, column_stretches

# A line may reach this far over a channel, because margins are seldom quite straight.
SLACK = 0.4
FEWEST_BOXES = 4  # for two columns
NEARBY_LINES = 2.5  # above and below an inset, within which columns must flank it
INSET_REACH = 3  # the white around an inset, and how far its short lines may lie from its long ones
BESIDE_MARGIN = 0.25  # where a cut is tried


class Merit(NamedTuple):
    """What makes one cut better than another, weightiest first."""

    keeps_paragraphs_whole: bool
    height: int
    has_no_inset: bool


class Division(NamedTuple):
    merit: Merit
    parts: list[np.ndarray]


def is_inset(zone: Zone, box: int, others: np.ndarray) -> bool:
    """Whether columns flow around a box that lies across their gutter, as they do around a pull quote."""
    distances = np.abs(zone.middle[others] - zone.middle[box])
    is_near = (distances < NEARBY_LINES) & zone.is_wordy[others]
    is_left, is_right = zone.right[others] < zone.left[box], zone.left[others] > zone.right[box]
    if not ((is_near & is_left).any() and (is_near & is_right).any() and distances[is_left | is_right].min() < 1):
        return False
    # Further up or down, the lines of those same columns reach in to where the box is.
    left_end, right_start = zone.right[others[is_near & is_left]].max(), zone.left[others[is_near & is_right]].min()
    prose = others[zone.is_prose[others]]
    starts, ends = zone.left[prose], zone.right[prose]
    widens_left = (starts < left_end) & (ends > zone.left[box] - INSET_REACH)
    widens_right = (ends > right_start) & (starts < zone.right[box])
    return bool(widens_left.any() and widens_right.any())


def cut_along(zone: Zone, x: float, stretch: np.ndarray, insets: np.ndarray) -> Division:
    top, bottom = zone.middle[stretch].min(), zone.middle[stretch].max()
    insets = insets[(zone.middle[insets] > top) & (zone.middle[insets] < bottom)]
    if len(insets):  # their short lines, which miss the channel, belong with them
        start, end = zone.left[insets].min() - SLACK, zone.right[insets].max() + SLACK
        is_within = (zone.left[stretch] > start) & (zone.right[stretch] < end)
        insets = np.union1d(insets, stretch[is_within & zone.level(stretch, insets, INSET_REACH).any(axis=1)])
    is_inside = np.isin(np.arange(len(zone.boxes)), np.r_[stretch, insets])
    is_above = zone.middle < (top + bottom) / 2
    left, right = zone.sides(np.setdiff1d(stretch, insets), x)
    # A paragraph may well go on in a line across both columns, but not in another line of one of them.
    spans = (zone.left < zone.right[left].max(initial=-np.inf)) & (zone.right > zone.left[right].min(initial=np.inf))
    is_severed = (is_inside[zone.upper] != is_inside[zone.lower]) & ~spans[zone.upper] & ~spans[zone.lower]
    parts = [np.flatnonzero(~is_inside & is_above), left, right, insets, np.flatnonzero(~is_inside & ~is_above)]
    return Division(Merit(not is_severed.any(), round(bottom - top), not len(insets)), parts)


def cuts_at(zone: Zone, x: float, crosses: np.ndarray) -> Iterator[Division]:
    """The cuts along a vertical line: in each stretch between the boxes that cross it, if that is a gutter."""
    crossing, others = np.flatnonzero(crosses), np.flatnonzero(~crosses)
    if min(map(len, zone.sides(others, x))) < 2:
        return
    left, right = zone.right[others].min(initial=np.inf), zone.left[others].max(initial=-np.inf)
    flanked = crossing[(zone.left[crossing] > left) & (zone.right[crossing] < right)]
    insets = np.array([box for box in flanked.tolist() if is_inset(zone, box, others)], int)
    barriers = np.sort(zone.middle[np.setdiff1d(crossing, insets)])
    edges = np.r_[-np.inf, barriers, np.inf]
    for gap in np.flatnonzero(np.bincount(np.searchsorted(barriers, zone.middle[others])) >= FEWEST_BOXES):
        top, bottom = edges[gap : gap + 2]
        part = others[(zone.middle[others] > top + SLACK) & (zone.middle[others] < bottom - SLACK)]
        if min(map(len, zone.sides(part, x))) >= 2:
            for stretch in column_stretches(zone, part, x):
                yield cut_along(zone, x, stretch, insets)


def find_cuts(zone: Zone) -> Iterator[Division]:
    """Try a vertical line next to each margin of a paragraph, to each that two boxes share, and between two texts."""
    before, after = zone.left - BESIDE_MARGIN, zone.right + BESIDE_MARGIN
    is_beside_closed = np.isin(np.round(zone.middle), np.round(zone.middle[zone.is_closed]))
    margins = np.r_[before, before[zone.is_prose], after[zone.is_prose], before[is_beside_closed]]
    places, counts = np.unique(np.round(2 * margins) / 2, return_counts=True)
    tried = set()
    for x in places[counts >= 2]:
        crosses = (zone.left < x - SLACK) & (zone.right > x + SLACK)
        division = (crosses.tobytes(), (zone.centre < x).tobytes())
        if division not in tried:
            tried.add(division)
            yield from cuts_at(zone, x, crosses)


def order_boxes(boxes: list[Box], closing: frozenset[int] = frozenset()) -> list[list[Box]]:
    """The boxes as rows, in reading order. After a word in `closing`, the model sees another text begin."""
    cuts = find_cuts(Zone(boxes, closing)) if len(boxes) >= FEWEST_BOXES else []
    best = max(cuts, key=lambda cut: cut.merit, default=None)
    if best is None:
        return group_rows(boxes)
    return [row for part in best.parts for row in order_boxes([boxes[index] for index in part], closing)]

"""Put boxes of text in reading order: column after column, and row by row where there are no columns.

The best gutter divides a region into what lies above it, to its left, to its right and below it.
Each of these parts is ordered in the same way. Distances are measured in heights of a line.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .boxes import Box, group_rows
from .columns import Region, column_stretches

# A line may reach this far over a channel, because margins are seldom quite straight.
SLACK = 0.4


class Merit(NamedTuple):
    """What makes one cut better than another, weightiest first."""

    keeps_paragraphs_whole: bool
    height: int
    has_no_inset: bool


class Cut(NamedTuple):
    merit: Merit
    parts: list[np.ndarray]


def is_inset(region: Region, box: int, others: np.ndarray) -> bool:
    """Whether columns flow around a box that lies across their gutter, as they do around a pull quote."""
    distances = np.abs(region.middle[others] - region.middle[box])
    is_near = (distances < 2.5) & region.is_wordy[others]
    is_left, is_right = region.right[others] < region.left[box], region.left[others] > region.right[box]
    if not ((is_near & is_left).any() and (is_near & is_right).any() and distances[is_left | is_right].min() < 1):
        return False
    # Further up or down, the lines of those same columns reach in to where the box is.
    left_end, right_start = region.right[others[is_near & is_left]].max(), region.left[others[is_near & is_right]].min()
    prose = others[region.is_prose[others]]
    starts, ends = region.left[prose], region.right[prose]
    widens_left = (starts < left_end) & (ends > region.left[box] - 3)
    widens_right = (ends > right_start) & (starts < region.right[box])
    return bool(widens_left.any() and widens_right.any())


def cut_along(region: Region, x: float, stretch: np.ndarray, insets: np.ndarray) -> Cut:
    top, bottom = region.middle[stretch].min(), region.middle[stretch].max()
    insets = insets[(region.middle[insets] > top) & (region.middle[insets] < bottom)]
    if len(insets):  # their short lines, which miss the channel, belong with them
        start, end = region.left[insets].min() - SLACK, region.right[insets].max() + SLACK
        is_within = (region.left[stretch] > start) & (region.right[stretch] < end)
        insets = np.union1d(insets, stretch[is_within & region.level(stretch, insets, 3).any(axis=1)])
    is_inside = np.isin(np.arange(len(region.boxes)), np.r_[stretch, insets])
    is_above = region.middle < (top + bottom) / 2
    left, right = region.sides(np.setdiff1d(stretch, insets), x)
    # A paragraph may well go on in a line across both columns, but not in another line of one of them.
    spans = (region.left < region.right[left].max(initial=-np.inf)) & (
        region.right > region.left[right].min(initial=np.inf)
    )
    is_severed = (is_inside[region.upper] != is_inside[region.lower]) & ~spans[region.upper] & ~spans[region.lower]
    parts = [np.flatnonzero(~is_inside & is_above), left, right, insets, np.flatnonzero(~is_inside & ~is_above)]
    return Cut(Merit(not is_severed.any(), round(bottom - top), not len(insets)), parts)


def cuts_at(region: Region, x: float, crosses: np.ndarray) -> Iterator[Cut]:
    """The cuts along a vertical line: in each stretch between the boxes that cross it, if that is a gutter."""
    crossing, others = np.flatnonzero(crosses), np.flatnonzero(~crosses)
    left, right = region.right[others].min(initial=np.inf), region.left[others].max(initial=-np.inf)
    flanked = crossing[(region.left[crossing] > left) & (region.right[crossing] < right)]
    insets = np.array([box for box in flanked.tolist() if is_inset(region, box, others)], int)
    barriers = np.sort(region.middle[np.setdiff1d(crossing, insets)])
    for top, bottom in pairwise([-np.inf, *barriers, np.inf]):
        part = others[(region.middle[others] > top + SLACK) & (region.middle[others] < bottom - SLACK)]
        if min(map(len, region.sides(part, x))) >= 2:
            for stretch in column_stretches(region, part, x):
                yield cut_along(region, x, stretch, insets)


def find_cuts(region: Region) -> Iterator[Cut]:
    """Try a vertical line next to each margin of a paragraph, and to each that two other boxes share."""
    margins = np.r_[region.left - 0.25, region.left[region.is_prose] - 0.25, region.right[region.is_prose] + 0.25]
    places, counts = np.unique(np.round(2 * margins) / 2, return_counts=True)
    tried = set()
    for x in places[counts >= 2]:
        crosses = (region.left < x - SLACK) & (region.right > x + SLACK)
        division = (crosses.tobytes(), (region.centre < x).tobytes())
        if division not in tried:
            tried.add(division)
            yield from cuts_at(region, x, crosses)


def order_boxes(boxes: list[Box]) -> list[list[Box]]:
    """The boxes as rows, in reading order."""
    cuts = find_cuts(Region(boxes)) if len(boxes) >= 4 else []
    best = max(cuts, key=lambda cut: cut.merit, default=None)
    if best is None:
        return group_rows(boxes)
    return [row for part in best.parts for row in order_boxes([boxes[index] for index in part])]

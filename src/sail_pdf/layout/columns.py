"""Decide where a white channel down the page is a gutter between columns, and not the white inside a table.

Distances are measured in heights of a line.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

import numpy as np

from .boxes import Box, edges, find_prose, is_wordy

# The white between the two pages of a spread is wider than this.
SPREAD_GUTTER = 6
MOSTLY_CLOSED = 0.7  # the model may take two titles side by side for a label and its value
SAME_BASELINE, SAME_ROW, FACING = 0.3, 0.5, 0.7  # how far apart the middles of two boxes may be
USUAL_LINE_GAP, PARAGRAPH_GAP = 0.5, 0.6  # the second comes on top of the white between lines
NARROWEST_ENTRY, LONG_LINE = 5, 10
FEWEST_LONG_LINES, FEWEST_ENTRIES = 4, 6  # on a side
MOST = 0.7  # of a side's lines
LIST_SHARE, PROSE_SHARE = 0.75, 0.3  # of a part's boxes are entries if it is a list, or in paragraphs if it is text
ALIKE_IN_WIDTH = 0.7  # the narrower column of a list to the wider


class Zone:
    """Some boxes, with their edges and kinds as arrays. A part of a zone is an array of indices."""

    def __init__(self, boxes: list[Box], closing: frozenset[int]) -> None:
        self.boxes = boxes
        left, top, right, bottom = sides = edges(boxes)
        line_height = np.quantile(bottom - top, 0.5, weights=right - left, method="inverted_cdf")
        self.left, self.top, self.right, self.bottom = sides / line_height
        self.centre, self.middle = (self.left + self.right) / 2, (self.top + self.bottom) / 2
        self.width = self.right - self.left
        self.upper, self.lower = np.array(find_prose(boxes), int).reshape(-1, 2).T
        self.is_prose = np.isin(np.arange(len(boxes)), [self.upper, self.lower])
        self.is_wordy = np.array([is_wordy(box) for box in boxes])
        # Like a line of an index or a directory, and unlike a field of a form.
        self.is_entry = (
            self.is_wordy & (self.width > NARROWEST_ENTRY) & np.array([":" not in box.text for box in boxes])
        )
        self.is_closed = np.array([bool(box.words) and box.words[-1] in closing for box in boxes])
        line_gaps = self.top[self.lower] - self.bottom[self.upper]
        self.line_gap = float(np.median(line_gaps)) if len(line_gaps) else USUAL_LINE_GAP

    def sides(self, part: np.ndarray, x: float) -> tuple[np.ndarray, np.ndarray]:
        return part[self.centre[part] < x], part[self.centre[part] >= x]

    def level(self, some: np.ndarray, others: np.ndarray, tolerance: float) -> np.ndarray:
        """For each of some boxes and each of the others, whether they are at about one height."""
        return np.abs(self.middle[some, None] - self.middle[others]) < tolerance

    def beside(self, some: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Those of some boxes that lie within the height spanned by the others."""
        top, bottom = self.top[others].min(initial=np.inf), self.bottom[others].max(initial=-np.inf)
        return some[(self.bottom[some] > top) & (self.top[some] < bottom)]

    def facing(self, side: np.ndarray, x: float) -> np.ndarray:
        """Those boxes on one side of a channel that have no other between them and it."""
        distance = np.abs(self.centre[side] - x)
        return side[~(self.level(side, side, FACING) & (distance < distance[:, None])).any(axis=1)]


def are_independent(zone: Zone, part: np.ndarray, x: float) -> bool:
    """Whether the two sides of a channel are separate texts, and not cells of the same rows."""
    all_left, all_right = zone.sides(part, x)
    left = zone.beside(zone.facing(all_left, x), all_right)
    right = zone.beside(zone.facing(all_right, x), all_left)
    if min(len(left), len(right)) < 2:
        return False

    # Nearly wherever two boxes face each other, the model sees two texts.
    faces = zone.level(left, right, FACING).any(axis=1)
    if faces.sum() >= 2 and zone.is_closed[left[faces]].mean() > MOSTLY_CLOSED:
        return True

    # Paragraphs on both sides.
    counts = [(zone.is_prose[side].sum(), len(side)) for side in (left, right)]
    if all(prose >= 2 and prose >= min(5, 0.4 * lines) for prose, lines in counts):
        return True

    # Paragraphs on one side, and on the other a caption that keeps its own spacing, or a whole table.
    level = zone.level(left, right, SAME_BASELINE)
    are_in_step = max(level.any(axis=0).mean(), level.any(axis=1).mean()) > MOST
    for side, other, all_other in ((left, right, all_right), (right, left, all_left)):
        long_prose = (zone.is_prose[side] & (zone.width[side] > LONG_LINE)).sum()
        is_caption = not are_in_step and zone.is_wordy[other].mean() > 0.5
        is_table = len(other) > MOST * len(side) and len(zone.beside(all_other, side)) > 1.5 * len(other)
        if long_prose >= max(FEWEST_LONG_LINES, MOST * len(side)) and (is_caption or is_table):
            return True

    # One list, set in columns of about one width.
    narrower, wider = sorted(np.quantile(zone.width[side], 0.9) for side in (left, right))
    is_list = min(len(left), len(right)) >= FEWEST_ENTRIES and zone.is_entry[part].mean() > LIST_SHARE
    return bool(is_list and (narrower > ALIKE_IN_WIDTH * wider or not are_in_step))


def split_blocks(zone: Zone, part: np.ndarray) -> list[np.ndarray]:
    """Divide boxes wherever more white than that between lines runs across them all."""
    part = part[np.argsort(zone.top[part])]
    gaps = zone.top[part][1:] - np.maximum.accumulate(zone.bottom[part])[:-1]
    return np.split(part, np.flatnonzero(gaps > zone.line_gap + PARAGRAPH_GAP) + 1)


def kind_of(zone: Zone, blocks: list[np.ndarray], index: int, x: float) -> Literal["body", "break", "other"]:
    """Whether a block is text in columns, or something that ends the columns above it and starts new ones."""
    block = blocks[index]
    left, right = zone.sides(block, x)
    rows = 1 + (np.diff(np.sort(zone.middle[block])) > SAME_ROW).sum()
    is_text = zone.is_prose[block].mean() > PROSE_SHARE or zone.is_entry[block].mean() > LIST_SHARE
    if rows > 1 and (is_text or are_independent(zone, block, x)):
        return "body"
    if rows > 2 and zone.level(left, right, SAME_BASELINE).any(axis=1).sum() > 0.6 * len(left):
        return "break"  # a table across both columns
    if rows == 1 and 0 < index < len(blocks) - 1 and not (len(left) and len(right)):
        above, below = zone.sides(np.concatenate(blocks[:index]), x), zone.sides(blocks[index + 1], x)
        if all(map(len, above + below)) and abs(zone.top[below[0][0]] - zone.top[below[1][0]]) < SAME_ROW:
            return "break"  # a short heading, beneath which both columns start afresh
    return "other"


def heads_columns(zone: Zone, block: np.ndarray, body: np.ndarray, x: float) -> bool:
    """Whether a block has a heading for each column. A running head is flush with the outer margin instead."""
    left, right = zone.sides(block, x)
    lines = zone.facing(zone.sides(body, x)[1], x)
    if not (len(left) and len(right) and len(lines)):
        return False
    heading = right[zone.left[right].argmin()]
    start, end = np.quantile(zone.left[lines], 0.2), np.quantile(zone.right[lines], 0.8)
    slack = 2.5 if zone.is_closed[zone.facing(left, x)].all() else 1  # the model sees two headings
    is_placed = abs(zone.left[heading] - start) < slack or abs(zone.centre[heading] - (start + end) / 2) < 1.5
    return bool(is_placed and zone.top[lines].min() - zone.bottom[heading] < 3 * slack)


def is_spread(zone: Zone, body: np.ndarray, x: float) -> bool:
    left, right = zone.sides(body, x)
    gutter = zone.left[right].min(initial=np.inf) - zone.right[left].max(initial=-np.inf)
    return bool(gutter > SPREAD_GUTTER and np.ptp([zone.left, zone.right]) > np.ptp(zone.middle))


def column_stretches(zone: Zone, part: np.ndarray, x: float) -> Iterator[np.ndarray]:
    """The stretches of a channel that are gutters, without the running heads, footers and tables that span both."""
    blocks = split_blocks(zone, part)
    kinds = [kind_of(zone, blocks, index, x) for index in range(len(blocks))]
    breaks = [-1, *(index for index, kind in enumerate(kinds) if kind == "break"), len(blocks)]
    for before, after in pairwise(breaks):
        bodies = [index for index in range(before + 1, after) if kinds[index] == "body"]
        if not bodies:
            continue
        first, last = bodies[0], bodies[-1]
        body = np.concatenate(blocks[first : last + 1])
        if is_spread(zone, body, x):  # each page has its own head and footer
            first, last = before + 1, after - 1
        elif first > before + 1 and heads_columns(zone, blocks[first - 1], body, x):
            first -= 1
        stretch = np.concatenate(blocks[first : last + 1])
        if are_independent(zone, stretch, x):
            yield stretch

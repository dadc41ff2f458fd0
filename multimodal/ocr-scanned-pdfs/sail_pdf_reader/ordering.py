"""Put boxes of text in reading order: column after column, and row by row where there are no columns.

A gutter is a white channel with independent text on its two sides. The best one divides a region into what lies
above, left, right and below; each part is ordered in the same way. The white between a table's columns is no gutter.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .layout import Box, edges, find_prose, group_rows, is_wordy


class Region:
    """Some boxes, with their edges and properties as arrays. Parts of it are arrays of indices."""

    def __init__(self, boxes: list[Box]) -> None:
        self.boxes = boxes
        self.left, self.top, self.right, self.bottom = edges(boxes)
        self.middle, self.width = (self.top + self.bottom) / 2, self.right - self.left
        self.size = float(np.quantile(self.bottom - self.top, 0.5, weights=self.width, method="inverted_cdf"))
        self.upper, self.lower = np.array(find_prose(boxes), int).reshape(-1, 2).T
        self.is_prose = np.isin(np.arange(len(boxes)), [self.upper, self.lower])
        self.is_wordy = np.array([is_wordy(box) for box in boxes])
        self.is_entry = self.is_wordy & (self.width > 5 * self.size) & [":" not in box.text for box in boxes]
        spacing = self.top[self.lower] - self.bottom[self.upper]
        self.line_gap = float(np.median(spacing)) if len(spacing) else 0.5 * self.size

    def level(self, some: np.ndarray, others: np.ndarray, tolerance: float) -> np.ndarray:
        """For each of some boxes and each of the others, whether they are at one height, to within a tolerance."""
        return np.abs(self.middle[some, None] - self.middle[others]) < tolerance * self.size

    def beside(self, some: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Those of some boxes that lie within the height spanned by the others."""
        return some[(self.bottom[some] > self.top[others].min()) & (self.top[some] < self.bottom[others].max())]


class Cut(NamedTuple):
    merit: tuple[bool, bool, int, float]
    parts: list[np.ndarray]


def find_insets(region: Region, crossing: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Of the boxes that cross a channel, those that both columns flow around, like a pull quote."""
    insets = []
    left, right = left[region.is_prose[left]], right[region.is_prose[right]]
    for box, on_left, on_right in zip(
        crossing, region.level(crossing, left, 1.2), region.level(crossing, right, 1.2), strict=True
    ):
        if on_left.any() and on_right.any():
            start, end = region.left[left[on_left]].max(), region.right[right[on_right]].min()
            widens_left = (region.left[left] < start + region.size) & (
                region.right[left] > region.left[box] - region.size
            )
            widens_right = (region.right[right] > end - 3 * region.size) & (
                region.left[right] < region.right[box] + region.size
            )
            if widens_left.any() and widens_right.any() and start < region.left[box] and end > region.right[box]:
                insets.append(box)
    return np.array(insets, int)


def split_blocks(region: Region, members: np.ndarray) -> list[np.ndarray]:
    """Divide boxes wherever more white than that between lines runs across them all."""
    members = members[np.argsort(region.top[members])]
    gaps = region.top[members][1:] - np.maximum.accumulate(region.bottom[members])[:-1]
    return np.split(members, np.flatnonzero(gaps > region.line_gap + 0.6 * region.size) + 1)


def face_to_face(region: Region, members: np.ndarray, x: float) -> tuple[np.ndarray, np.ndarray]:
    """The boxes to the left and to the right of a channel that have no other box between them and it."""
    centres = (region.left + region.right) / 2
    sides = []
    for side in (members[centres[members] < x], members[centres[members] >= x]):
        distance = np.abs(centres[side] - x)
        sides.append(side[~(region.level(side, side, 0.7) & (distance < distance[:, None])).any(axis=1)])
    return sides[0], sides[1]


def are_independent(region: Region, members: np.ndarray, x: float) -> bool:
    """Whether the two sides of a channel are separate texts, and not cells of the same rows."""
    left, right = face_to_face(region, members, x)
    if min(len(left), len(right)) < 2:
        return False
    left, right = region.beside(left, right), region.beside(right, left)
    if min(len(left), len(right)) < 2:
        return False
    prose = [region.is_prose[side] for side in (left, right)]
    if all(side.sum() >= 2 and (side.mean() > 0.4 or side.sum() >= 8) for side in prose):
        return True
    level = region.level(left, right, 0.3)
    is_in_step = max(level.any(axis=0).mean(), level.any(axis=1).mean()) > 0.7
    for side, other in ((left, right), (right, left)):
        is_text = (region.is_prose[side] & (region.width[side] > 10 * region.size)).sum() >= max(4, 0.7 * len(side))
        if is_text and not is_in_step and region.is_wordy[other].mean() > 0.5:
            return True
        if is_text and len(other) > 0.7 * len(side) and np.median(region.width[side]) > 15 * region.size:
            return True
    measures = [np.quantile(region.width[side], 0.9) for side in (left, right)]
    is_list = min(len(left), len(right)) >= 6 and region.is_entry[members].mean() > 0.75
    return bool(is_list and (min(measures) > 0.7 * max(measures) or not is_in_step))


def heads_column(region: Region, block: np.ndarray, body: np.ndarray, x: float) -> bool:
    """Whether a block holds the heading of the right-hand column: flush with it or centred on it."""
    heading, column = block[region.left[block] > x - region.size], body[region.left[body] > x - region.size]
    if not len(heading) or not len(column) or len(block) > 6:
        return False
    first, lines = heading[region.left[heading].argmin()], face_to_face(region, body, x)[1]
    start, end = np.quantile(region.left[lines], 0.2), np.quantile(region.right[lines], 0.8)
    is_flush = abs(region.left[first] - start) < region.size
    is_centred = abs(region.left[first] + region.right[first] - start - end) < 3 * region.size
    is_near = region.top[column].min() - region.bottom[first] < 3 * region.size
    return bool(is_near and (is_flush or is_centred) and len(heading) < len(block))


def column_runs(region: Region, members: np.ndarray, x: float) -> Iterator[np.ndarray]:
    """The stretches of a channel that are left without running heads, footers, and tables or headings across it."""
    blocks = split_blocks(region, members)
    on_right = region.left > x - region.size
    sides = [(block[~on_right[block]], block[on_right[block]]) for block in blocks]
    runs: list[list[int]] = [[]]
    bodies = set()
    for index, (block, (left, right)) in enumerate(zip(blocks, sides, strict=True)):
        rows = len(group_rows([region.boxes[box] for box in block]))
        if rows > 1 and (
            region.is_prose[block].mean() > 0.3
            or region.is_entry[block].mean() > 0.75
            or are_independent(region, block, x)
        ):
            bodies.add(index)
        elif rows > 2 and region.level(left, right, 0.3).any(axis=1).sum() > 0.6 * len(left) > 0:
            runs.append([])  # a table
            continue
        elif rows == 1 and 0 < index < len(blocks) - 1 and not (len(left) and len(right)):
            before, after = sides[index - 1], sides[index + 1]
            if (
                all(map(len, before + after))
                and abs(region.top[after[0][0]] - region.top[after[1][0]]) < region.size / 2
            ):
                runs.append([])  # a heading above new columns
                continue
        runs[-1].append(index)
    for run in runs:
        inner = [index for index in run if index in bodies]
        if not inner:
            continue
        first, last = inner[0], inner[-1]
        body = np.concatenate(blocks[first : last + 1])
        if on_right[body].all() or not on_right[body].any():
            first, last = run[0], run[-1]
        elif region.left[body[on_right[body]]].min() - region.right[
            body[~on_right[body]]
        ].max() > 6 * region.size and is_spread(region):
            first, last = run[0], run[-1]
        else:
            if first > run[0] and heads_column(region, blocks[first - 1], body, x):
                first -= 1
        yield np.concatenate(blocks[first : last + 1])


def is_spread(region: Region) -> bool:
    return bool(region.right.max() - region.left.min() > region.bottom.max() - region.top.min())


def cuts_at(region: Region, x: float) -> Iterator[Cut]:
    everything = np.arange(len(region.boxes))
    slack = 0.4 * region.size
    crosses = (region.left < x - slack) & (region.right > x + slack)
    on_left = region.left + region.right < 2 * x
    insets = find_insets(region, everything[crosses], everything[~crosses & on_left], everything[~crosses & ~on_left])
    barriers = np.sort(region.middle[np.setdiff1d(everything[crosses], insets)])
    for top, bottom in pairwise([-np.inf, *barriers, np.inf]):
        clear = everything[~crosses & (region.middle > top + slack) & (region.middle < bottom - slack)]
        if min(on_left[clear].sum(), (~on_left[clear]).sum()) < 2:
            continue
        for run in column_runs(region, clear, x):
            if not are_independent(region, run, x):
                continue
            start, end = region.middle[run].min(), region.middle[run].max()
            aside = insets[(region.middle[insets] >= start) & (region.middle[insets] <= end)]
            if len(aside):
                within = (region.left[run] > region.left[aside].min() - slack) & (
                    region.right[run] < region.right[aside].max() + slack
                )
                aside = np.union1d(aside, run[within & region.level(run, aside, 3).any(axis=1)])
            rest = np.setdiff1d(everything, np.r_[run, aside])
            run = np.setdiff1d(run, aside)
            is_above = region.middle[rest] < (start + end) / 2
            is_inside = np.isin(everything, np.r_[run, aside])
            severed = (
                (is_inside[region.upper] != is_inside[region.lower]) & ~crosses[region.upper] & ~crosses[region.lower]
            )
            parts = [rest[is_above], run[on_left[run]], run[~on_left[run]], aside, rest[~is_above]]
            yield Cut((not severed.any(), not len(aside), round((end - start) / region.size), -x), parts)


def order_boxes(boxes: list[Box]) -> list[list[Box]]:
    """The boxes as rows, in reading order."""
    if len(boxes) < 4:
        return group_rows(boxes)
    region = Region(boxes)
    step = region.size / 2
    sides = np.r_[region.left - step / 2, region.right[region.is_prose] + step / 2]
    places, counts = np.unique(np.round(sides / step), return_counts=True)
    cuts = [
        cut for x in places[counts >= 2] * step for cut in cuts_at(region, x) if len(cut.parts[1]) and len(cut.parts[2])
    ]
    if not cuts:
        return group_rows(boxes)
    best = max(cuts, key=lambda cut: cut.merit)
    return [row for part in best.parts for row in order_boxes([boxes[index] for index in part])]

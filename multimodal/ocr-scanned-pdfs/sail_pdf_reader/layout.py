"""Boxes of text on an upright page, and what can be told from a box's neighbours."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .models import CJK


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    text: str
    words: tuple[int, ...] = ()  # the caller's numbers for the words inside

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


def edges(boxes: list[Box]) -> np.ndarray:
    """The arrays left, top, right and bottom."""
    return np.array([box[:4] for box in boxes], float).reshape(-1, 4).T


def merge(boxes: list[Box]) -> Box:
    left, top, right, bottom = edges(boxes)
    words = tuple(word for box in boxes for word in box.words)
    text = " ".join(box.text for box in boxes)
    return Box(left.min(), top.mean(), right.max(), bottom.mean(), text, words)


def is_gutter(before: Box, after: Box, words: np.ndarray) -> bool:
    """Whether the gap between two words goes on through many lines, with words starting flush against it."""
    left, top, right, bottom = words
    size = after.height
    near = np.flatnonzero((right > before.right - size) & (left < after.left + size))
    distances = (top[near] + bottom[near]) / 2 - after.middle
    flush = 0
    for sign in (1, -1):
        edge = after.left
        for index in near[np.argsort(sign * distances)][np.sort(sign * distances) > size / 2]:
            if left[index] < edge - 0.3 * size and right[index] > edge - 0.45 * size:
                break
            if abs(left[index] - edge) <= 0.3 * size:
                flush, edge = flush + 1, (edge + left[index]) / 2
    return flush >= 5


def split_at_gutters(lines: list[list[Box]]) -> list[Box]:
    """A box for each line of words, or several where the line was detected across a gutter or between cells."""
    words = edges([word for line in lines for word in line])
    pieces = []
    for line in lines:
        gaps = [after.left - before.right for before, after in pairwise(line)]
        usual = float(np.quantile(gaps, 0.3)) if len(gaps) > 2 else 0.0
        start = 0
        for end, gap in enumerate(gaps, 1):
            size = line[end].height
            is_wide = gap > max(0.5 * size, 1.3 * usual)
            if is_wide and is_gutter(line[end - 1], line[end], words):
                pieces.append(merge(line[start:end]))
                start = end
        pieces.append(merge(line[start:]))
    return pieces


def lines_below(boxes: list[Box]) -> list[int | None]:
    """For each box, the next line of its paragraph, if there could be one."""
    left, top, right, bottom = edges(boxes)
    result: list[int | None] = []
    for box in boxes:
        overlap = np.minimum(right, box.right) - np.maximum(left, box.left)
        is_near = (top + bottom > 2 * box.bottom) & (top < box.bottom + 1.8 * box.height)
        near = np.flatnonzero(is_near & (overlap > 0.5 * np.minimum(right - left, box.width)))
        result.append(int(near[np.argmin(top[near] + left[near] / 50)]) if len(near) else None)
    return result


def is_wordy(box: Box) -> bool:
    return 2 * sum(character.isalpha() for character in box.text) > len(box.text)


def runs_on(upper: Box, lower: Box) -> bool:
    """Whether a sentence seems to run from one line into the next, as it does not between the rows of a table."""
    size = upper.height
    if upper.width < max(7 * size, 0.7 * lower.width) or not is_wordy(upper) or not 0.6 < lower.height / size < 1.6:
        return False
    is_justified = abs(upper.left - lower.left) < size / 2 and abs(upper.right - lower.right) < size / 2
    if CJK.search(upper.text):
        return abs(upper.right - lower.right) < size or (upper.width > 12 * size and lower.width < upper.width)
    return (lower.text[0].islower() and " " in upper.text) or (is_justified and upper.text.count(" ") >= 3)


def find_prose(boxes: list[Box]) -> list[tuple[int, int]]:
    """The pairs of boxes that are successive lines of a paragraph."""
    pairs = enumerate(lines_below(boxes))
    return [(upper, lower) for upper, lower in pairs if lower is not None and runs_on(boxes[upper], boxes[lower])]


def group_rows(boxes: list[Box]) -> list[list[Box]]:
    """Boxes in rows from top to bottom, each from left to right. A row may drift, as on a curled receipt."""
    rows: list[list[Box]] = []
    for box in sorted(boxes):
        fitting = [
            row
            for row in rows
            if abs(row[-1].middle - box.middle) < 0.55 * max(box.height, row[-1].height)
            and row[-1].right - box.left < max(box.height, 0.3 * min(box.width, row[-1].width))
        ]
        if fitting:
            min(fitting, key=lambda row: abs(row[-1].middle - box.middle)).append(box)
        else:
            rows.append([box])
    return sorted(rows, key=lambda row: sum(box.middle for box in row) / len(row))

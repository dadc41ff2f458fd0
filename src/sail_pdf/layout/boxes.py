"""Boxes of text on an upright page, and what their neighbours tell about them: gutters, paragraphs and rows.

Distances are measured in heights of a line, so that nothing depends on the resolution.
"""

from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from .scripts import CJK

NARROWEST_GUTTER = 0.45
# How far up and down a gap between words is followed.
GUTTER_REACH = 14
# A gap is a gutter if so many words end or start flush against it, where the start of a line counts as three.
# Chance lines up a few ordinary spaces, so those need more than a gap that stands out in its line.
FLUSH_WORDS_AT_WIDE_GAP = 7
FLUSH_WORDS_AT_SPACE = 13
# The narrowest columns of newspapers are about ten line heights wide.
SHORTEST_PROSE = 7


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
    if len(boxes) == 1:
        return boxes[0]
    lefts, tops, rights, bottoms, texts, words = zip(*boxes, strict=True)
    top, bottom = sum(tops) / len(boxes), sum(bottoms) / len(boxes)
    return Box(min(lefts), top, max(rights), bottom, " ".join(texts), tuple(chain.from_iterable(words)))


def follow_gap(start: float, end: float, size: float, words: list[tuple[float, float, int]]) -> int:
    """Follow a gap past words (left, right, weight) until one closes it, and add up those flush with it."""
    flush = 0
    for left, right, weight in words:
        if left < end and right > start:
            start, end = (start, left) if left - start > end - right else (right, end)
        if end - start < 0.8 * NARROWEST_GUTTER * size:
            break
        if abs(left - end) < 0.3 * size:
            flush += weight
        elif abs(right - start) < 0.2 * size:
            flush += 1
    return flush


def flush_words(before: Box, after: Box, word_edges: np.ndarray, weights: np.ndarray) -> int:
    """How many words above and below are flush against the gap between two words."""
    left, top, right, bottom = word_edges
    size = after.height
    is_near = (right > before.right - size) & (left < after.left + size)
    counts, has_neighbour = [], False
    for sign in (1, -1):
        distances = sign * ((top + bottom) / 2 - after.middle) / size
        near = np.flatnonzero(is_near & (distances > 0.5) & (distances < GUTTER_REACH))
        near = near[np.argsort(distances[near])]
        words = list(zip(left[near], right[near], weights[near], strict=True))
        counts.append(follow_gap(before.right, after.left, size, words))
        has_neighbour |= counts[-1] > 0 and distances[near[0]] < 2
    # A title may happen to have a space just above the gutter, but it stands apart from the columns.
    return sum(counts) if has_neighbour or all(counts) else 0


def split_lines(lines: list[list[Box]]) -> list[list[Box]]:
    word_edges = edges([word for line in lines for word in line])
    weights = np.array([1 if index else 3 for line in lines for index in range(len(line))])
    pieces = []
    for line in lines:
        gaps = [after.left - before.right for before, after in pairwise(line)]
        space = sorted(gaps)[len(gaps) // 3] if len(gaps) > 2 else 0.0
        start = 0
        for end, gap in enumerate(gaps, 1):
            needed = FLUSH_WORDS_AT_WIDE_GAP if gap > 1.3 * space else FLUSH_WORDS_AT_SPACE
            is_wide = gap > NARROWEST_GUTTER * line[end].height
            if is_wide and flush_words(line[end - 1], line[end], word_edges, weights) >= needed:
                pieces.append(line[start:end])
                start = end
        pieces.append(line[start:])
    return pieces


def split_at_gutters(lines: list[list[Box]]) -> list[Box]:
    """A box for each line of words, or several where the line was detected across a gutter."""
    pieces = split_lines(lines)
    if len(pieces) > len(lines):  # the new starts of lines settle the doubtful gaps near them
        pieces = split_lines(pieces)
    return [merge(piece) for piece in pieces]


def is_wordy(box: Box) -> bool:
    return 2 * sum(character.isalpha() for character in box.text) > len(box.text)


def runs_on(upper: Box, lower: Box) -> bool:
    """Whether a sentence seems to run from one line into the next, as it does not between the rows of a table."""
    size = upper.height
    is_full = upper.width > max(SHORTEST_PROSE * size, 0.7 * lower.width)
    if not is_full or not is_wordy(upper) or not 0.6 < lower.height / size < 1.6:
        return False
    left_shift, right_shift = abs(upper.left - lower.left) / size, abs(upper.right - lower.right) / size
    if CJK.search(upper.text):  # no capitals to go by, but nearly always justified
        return right_shift < 1 or upper.width > max(12 * size, lower.width)
    is_justified = max(left_shift, right_shift) < 0.5 and upper.text.count(" ") >= 3
    return is_justified or (lower.text[0].islower() and " " in upper.text)


def find_prose(boxes: list[Box]) -> list[tuple[int, int]]:
    """The pairs of boxes that are successive lines of a paragraph."""
    left, top, right, bottom = edges(boxes)
    pairs = []
    for upper, box in enumerate(boxes):
        overlap = np.minimum(right, box.right) - np.maximum(left, box.left)
        is_just_below = (top + bottom > 2 * box.bottom) & (top < box.bottom + 1.8 * box.height)
        below = np.flatnonzero(is_just_below & (overlap > 0.5 * np.minimum(right - left, box.width)))
        if len(below):
            lower = int(min(below[top[below] < top[below].min() + box.height / 2], key=lambda index: left[index]))
            if runs_on(box, boxes[lower]):
                pairs.append((upper, lower))
    return pairs


def is_initial(box: Box, following: Box) -> bool:
    """Whether a box is a capital, several lines high, that opens a paragraph."""
    return len(box.text) == 1 and box.text.isupper() and box.height > 1.7 * following.height


def misfit(last: Box, box: Box) -> float:
    """How badly a box continues the row that ends with another. From 1 up, it does not."""
    if last.right - box.left > max(box.height, 0.3 * min(box.width, last.width)):
        return np.inf
    if is_initial(last, box):
        return abs(box.top - last.top) / (0.7 * box.height)
    return abs(last.middle - box.middle) / (0.55 * max(box.height, last.height))


def group_rows(boxes: list[Box]) -> list[list[Box]]:
    """Boxes in rows from top to bottom, each from left to right. A row may drift, as on a curled receipt."""
    rows: list[list[Box]] = []
    middles = np.empty(len(boxes))  # of each row's last box
    reach = max((box.height for box in boxes), default=0)
    for box in sorted(boxes):
        near = np.flatnonzero(np.abs(middles[: len(rows)] - box.middle) < reach)
        least, number = min(((misfit(rows[number][-1], box), number) for number in near), default=(1, 0))
        if least >= 1:
            number = len(rows)
            rows.append([])
        rows[number].append(box)
        middles[number] = box.middle
    return sorted(rows, key=lambda row: max(row, key=lambda box: box.width).middle)

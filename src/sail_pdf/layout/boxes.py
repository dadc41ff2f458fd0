"""Boxes of text on an upright page, and what their neighbours tell about them: gutters, paragraphs and rows.

Distances are measured in heights of a line, so that nothing depends on the resolution.
"""

from bisect import bisect_left, insort
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from .pairs import best_of_each, pairs_between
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
    return np.array([(box.left, box.top, box.right, box.bottom) for box in boxes], float).reshape(-1, 4).T


def merge(boxes: list[Box]) -> Box:
    if len(boxes) == 1:
        return boxes[0]
    lefts, tops, rights, bottoms, texts, words = zip(*boxes, strict=True)
    top, bottom = sum(tops) / len(boxes), sum(bottoms) / len(boxes)
    return Box(min(lefts), top, max(rights), bottom, " ".join(texts), tuple(chain.from_iterable(words)))


def follow_gap(start: float, end: float, size: float, words: list[list[float]]) -> float:
    """Follow a gap past words (left, right, weight, middle) until one closes it, and add up those flush with it."""
    flush = 0.0
    for left, right, weight, _middle in words:
        if left < end and right > start:
            start, end = (start, left) if left - start > end - right else (right, end)
        if end - start < 0.8 * NARROWEST_GUTTER * size:
            break
        if abs(left - end) < 0.3 * size:
            flush += weight
        elif abs(right - start) < 0.2 * size:
            flush += 1
    return flush


class WordIndex:
    """A page's words from the top down, each with its weight."""

    def __init__(self, lines: list[list[Box]]) -> None:
        left, top, right, bottom = edges([word for line in lines for word in line])
        weights = np.array([1 if index else 3 for line in lines for index in range(len(line))])
        order = np.argsort(top + bottom, kind="stable")
        self.middles: list[float] = ((top + bottom) / 2)[order].tolist()
        self.rows = np.stack([left, right, weights, (top + bottom) / 2], axis=1)[order]

    def flush_with_gap(self, before: Box, after: Box) -> float:
        """How many words above and below are flush against the gap between two words."""
        size, middle, counts, has_neighbour = after.height, after.middle, [], False
        for sign in (1, -1):
            start, end = sorted(bisect_left(self.middles, middle + sign * far * size) for far in (0.5, GUTTER_REACH))
            rows = self.rows[start:end]
            near = rows[(rows[:, 1] > before.right - size) & (rows[:, 0] < after.left + size)][::sign].tolist()
            counts.append(follow_gap(before.right, after.left, size, near))
            if counts[-1] > 0:
                *_, nearest_middle = near[0]
                has_neighbour |= abs(nearest_middle - middle) < 2 * size
        # A title may happen to have a space just above the gutter, but it stands apart from the columns.
        return sum(counts) if has_neighbour or all(counts) else 0


def split_lines(lines: list[list[Box]]) -> list[list[Box]]:
    words, pieces = WordIndex(lines), []
    for line in lines:
        gaps = [after.left - before.right for before, after in pairwise(line)]
        space = sorted(gaps)[len(gaps) // 3] if len(gaps) > 2 else 0.0
        start = 0
        for end, gap in enumerate(gaps, 1):
            needed = FLUSH_WORDS_AT_WIDE_GAP if gap > 1.3 * space else FLUSH_WORDS_AT_SPACE
            if gap > NARROWEST_GUTTER * line[end].height and words.flush_with_gap(line[end - 1], line[end]) >= needed:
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
    return 2 * sum(map(str.isalpha, box.text)) > len(box.text)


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
    heights, widths = bottom - top, right - left
    upper, lower = pairs_between(bottom - heights.max(initial=0) / 2, bottom + 1.8 * heights, top)
    overlap = np.minimum(right[upper], right[lower]) - np.maximum(left[upper], left[lower])
    is_below = ((top + bottom)[lower] > 2 * bottom[upper]) & (overlap > 0.5 * np.minimum(widths[upper], widths[lower]))
    upper, lower, highest = upper[is_below], lower[is_below], np.full(len(boxes), np.inf)
    np.minimum.at(highest, upper, top[lower])
    nearest = best_of_each(upper, top[lower] >= (highest + heights / 2)[upper], left[lower])
    pairs = zip(upper[nearest].tolist(), lower[nearest].tolist(), strict=True)
    return [(above, below) for above, below in pairs if runs_on(boxes[above], boxes[below])]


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
    middles: list[tuple[float, int]] = []  # of each row's last box, in order, with the row's number
    reach = 0.7 * max((box.height for box in boxes), default=0)
    for box in sorted(boxes):
        middle = box.middle
        near = middles[bisect_left(middles, (middle - reach, 0)) : bisect_left(middles, (middle + reach, 0))]
        least, number = min([(misfit(rows[number][-1], box), number) for _, number in near], default=(1, 0))
        if least >= 1:
            number = len(rows)
            rows.append([])
        else:
            del middles[bisect_left(middles, (rows[number][-1].middle, number))]
        rows[number].append(box)
        insort(middles, (middle, number))
    return sorted(rows, key=lambda row: max(row, key=lambda box: box.width).middle)

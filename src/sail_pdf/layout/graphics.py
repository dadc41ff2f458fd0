"""What a page shows besides words, as both drawings and pixels tell it."""

from typing import NamedTuple

import numpy as np

from .sheet import Sheet

NOTHING = np.zeros((0, 4))
SNAP, JOIN = 0.3, 0.45  # ems: rules that lie closer are one, and so are those whose ends come closer


class Graphics(NamedTuple):
    """Each row holds x and y twice: a line's ends, or a box's corners."""

    rules: np.ndarray = NOTHING  # straight lines, and the edges of shaded areas
    shapes: np.ndarray = NOTHING  # boxes around curves and slants, which tables do not have
    pictures: np.ndarray = NOTHING

    def moved(self, corner: np.ndarray, scale: float) -> "Graphics":
        return Graphics(*(rows * scale + np.tile(corner, 2) for rows in self))

    def upright(self, direction: float, is_mirrored: bool) -> "Graphics":
        """On the page turned until writing in that direction runs from left to right, with the lesser corner first."""
        return Graphics(*map(Sheet(direction, is_mirrored).upright, self))


def joined(place: np.ndarray, start: np.ndarray, end: np.ndarray, em: float) -> np.ndarray:
    """Rows of place, start and end, in which doubled, dashed and pieced rules have become one."""
    if not len(place):
        return np.zeros((0, 3))
    order = np.argsort(place)
    level = np.empty(len(place))
    level[order] = np.cumsum(np.diff(place[order], prepend=-np.inf) > SNAP * em)
    order = np.lexsort((start, level))
    place, start, end, apart = place[order], start[order], end[order], level[order] * 1e7
    reach = np.maximum.accumulate(end + apart)
    firsts = np.flatnonzero(np.append(True, (start + apart)[1:] - reach[:-1] > JOIN * em))
    weights = end - start + 1e-6
    middles = np.add.reduceat(place * weights, firsts) / np.add.reduceat(weights, firsts)
    rules = np.stack([middles, start[firsts], np.maximum.reduceat(end, firsts)], axis=1)
    return rules[rules[:, 2] - rules[:, 1] > 0.8 * em]


class Ruling(NamedTuple):
    across: np.ndarray  # rows of y, left and right
    down: np.ndarray  # rows of x, top and bottom

    @staticmethod
    def of(rules: np.ndarray, em: float) -> "Ruling":
        left, top, right, bottom = rules.T
        is_level, is_plumb = bottom - top < 0.05 * (right - left), right - left < 0.05 * (bottom - top)
        across = joined((top + bottom)[is_level] / 2, left[is_level], right[is_level], em)
        return Ruling(across, joined((left + right)[is_plumb] / 2, top[is_plumb], bottom[is_plumb], em))

    def within(self, left: float, top: float, right: float, bottom: float) -> "Ruling":
        (y, start, end), (x, upper, lower) = self.across.T, self.down.T
        is_across = (y >= top) & (y <= bottom) & (end > left) & (start < right)
        return Ruling(self.across[is_across], self.down[(x >= left) & (x <= right) & (lower > top) & (upper < bottom)])

    def walls_at(self, y: float) -> np.ndarray:
        """The x of the rules that run down past this height."""
        return self.down[(self.down[:, 1] < y) & (self.down[:, 2] > y), 0]


def distinct(places: np.ndarray, tolerance: float) -> list[float]:
    """In order, with one for those that lie close together."""
    found: list[float] = []
    for place in np.sort(places).tolist():
        if not found or place - found[-1] > tolerance:
            found.append(place)
    return found

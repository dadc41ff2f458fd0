"""Find what lies near what, without comparing everything with everything."""

import numpy as np


def pairs_between(lows: np.ndarray, highs: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every i and j for which values[j] lies from lows[i] to highs[i], by ascending i."""
    order = np.argsort(values, kind="stable")
    ordered = values[order]
    firsts = np.searchsorted(ordered, lows)
    counts = np.maximum(np.searchsorted(ordered, highs, "right") - firsts, 0)
    asking = np.repeat(np.arange(len(lows)), counts)
    return asking, order[np.arange(len(asking)) + np.repeat(firsts - np.cumsum(counts) + counts, counts)]


def groups_of(count: int, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each of some things, the lowest one to which a chain of these links leads."""
    groups = np.arange(count)
    while (apart := groups[ones] != groups[others]).any():
        one, other = groups[ones[apart]], groups[others[apart]]
        np.minimum.at(groups, np.maximum(one, other), np.minimum(one, other))
        while (groups != groups[groups]).any():
            groups = groups[groups]
    return groups


def best_of_each(asking: np.ndarray, *costs: np.ndarray) -> np.ndarray:
    """Of pairs, the index of the cheapest for each one that asks. The first cost weighs most."""
    order = np.lexsort((*reversed(costs), asking))
    return order[np.diff(asking[order], prepend=-1) != 0]


def overlapping(some: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of boxes that overlap. A box is a row of left, top, right and bottom."""
    one, other = pairs_between(some[:, 1], some[:, 3], others[:, 1])
    higher, lower = pairs_between(np.nextafter(others[:, 1], np.inf), others[:, 3], some[:, 1])
    one, other = np.concatenate([one, lower]), np.concatenate([other, higher])
    meet = (some[one, 0] <= others[other, 2]) & (others[other, 0] <= some[one, 2])
    return one[meet], other[meet]


def shared_sides(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The width and height that each box shares with the one in the same row of the others."""
    return np.minimum(some[:, 2:], others[:, 2:]) - np.maximum(some[:, :2], others[:, :2])


def around(boxes: np.ndarray) -> np.ndarray:
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def areas_of(boxes: np.ndarray) -> np.ndarray:
    return np.asarray((boxes[..., 2:] - boxes[..., :2]).prod(axis=-1))


def around_groups(boxes: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The box around the boxes of each group, in the order of the groups' numbers."""
    if not len(boxes):
        return boxes
    order = np.argsort(groups, kind="stable")
    firsts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    return np.hstack([np.minimum.reduceat(boxes[order, :2], firsts), np.maximum.reduceat(boxes[order, 2:], firsts)])


def merged(boxes: np.ndarray, reach: float = 0) -> np.ndarray:
    """A box around each group of boxes that come this near each other."""
    if len(boxes) > 2_000:  # a picture in countless strips or dots
        return around(boxes)[None]
    while len(boxes) > 1:
        groups = groups_of(len(boxes), *overlapping(boxes + reach * np.array([-1, -1, 1, 1]), boxes))
        if len(np.unique(groups)) == len(boxes):
            break
        boxes = around_groups(boxes, groups)
    return boxes

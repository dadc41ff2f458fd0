"""Find each piece's neighbours, along which the model passes what it knows."""

from typing import NamedTuple

import numpy as np

from ..pairs import areas_of
from .pieces import Pieces

# The first six are runs of words. One that is "aside" lies in a nearer row than the run straight above or below.
# The last two are areas: the smallest that holds the piece, and the nearest that does not.
ABOVE, BELOW, LEFT, RIGHT, ABOVE_ASIDE, BELOW_ASIDE, HOLDER, NEAREST_AREA = SIDES = range(8)
NONE = -1
# Pieces are compared a batch at a time, with so many runs before and after it, so that time and memory stay linear.
BATCH, WINDOW = 128, 256
FLUSH, FLUSH_REACH = 0.3, 12  # ems: how nearly two edges line up, and how far apart they may be
SAME_ROW = 0.4  # of the lower piece's height, that two pieces share
SIDEWAYS_COST = 0.1  # of a step across the page, against one up or down


class Surroundings(NamedTuple):
    neighbours: np.ndarray  # for each piece and each of SIDES, another piece or NONE
    counts: np.ndarray  # of the runs that share its left edge, its right edge, its centre and its row


def cheapest(costs: np.ndarray, is_allowed: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """For each row, the allowed candidate that costs least."""
    if not len(candidates):
        return np.full(len(costs), NONE)
    best = np.where(is_allowed, costs, np.inf).argmin(axis=1)
    return np.where(is_allowed[np.arange(len(best)), best], candidates[best], NONE)


def runs_around(boxes: np.ndarray, asking: np.ndarray, runs: np.ndarray) -> Surroundings:
    """The first six sides of some pieces. The boxes are in ems."""
    left, top, right, bottom = boxes[asking].T[:, :, None]
    other_left, other_top, other_right, other_bottom = boxes[runs].T
    lower_height = np.minimum(bottom - top, other_bottom - other_top)
    above, below, before, after = top - other_bottom, other_top - bottom, left - other_right, other_left - right
    across, shift = np.maximum(before, after), np.abs(left - other_left)
    is_level = np.maximum(above, below) < -SAME_ROW * lower_height
    is_higher, overlaps = other_top + other_bottom < top + bottom, across < 0
    straight, aside = [], []
    for gap, is_that_way in ((above, is_higher & ~is_level), (below, ~is_higher & ~is_level)):
        is_straight = is_that_way & overlaps
        straight.append(cheapest(gap + 0.01 * shift, is_straight, runs))  # of one row, the run that starts alike
        is_nearer = gap < np.where(is_straight, gap, np.inf).min(axis=1, keepdims=True, initial=np.inf) - 0.5
        aside.append(cheapest(gap + SIDEWAYS_COST * across, is_that_way & is_nearer, runs))
    beside = [
        cheapest(before, is_level & (other_left < left) & (other_right < right), runs),
        cheapest(after, is_level & (other_left > left) & (other_right > right), runs),
    ]
    is_near = ~is_level & (np.maximum(above, below) < FLUSH_REACH)
    offsets = shift, np.abs(right - other_right), np.abs(left + right - other_left - other_right) / 2
    counts = [*((is_near & (offset < FLUSH)).sum(axis=1) for offset in offsets), is_level.sum(axis=1)]
    return Surroundings(np.stack([*straight, *beside, *aside], axis=1), np.stack(counts, axis=1))


def areas_around(boxes: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """The last two sides of every piece."""
    centres, others = (boxes[:, None, :2] + boxes[:, None, 2:]) / 2, boxes[areas]
    is_other = np.arange(len(boxes))[:, None] != areas
    holds = ((others[:, :2] < centres) & (centres < others[:, 2:])).all(axis=2)
    holds &= is_other & (areas_of(others) > 0.9 * areas_of(boxes)[:, None])
    distance = np.maximum(others[:, :2] - boxes[:, None, 2:], boxes[:, None, :2] - others[:, 2:]).clip(0).sum(axis=2)
    sizes = np.broadcast_to(areas_of(others), holds.shape)
    return np.stack([cheapest(sizes, holds, areas), cheapest(distance, is_other & ~holds, areas)], axis=1)


def find_surroundings(pieces: Pieces, em: float) -> Surroundings:
    boxes, count = (pieces.boxes / em).astype(np.float32), len(pieces.runs)
    areas, found = np.arange(count, len(pieces)), []
    for start in range(0, count, BATCH):
        near = np.arange(max(0, start - WINDOW), min(count, start + BATCH + WINDOW))
        found.append(runs_around(boxes, np.arange(start, min(count, start + BATCH)), near))
    if len(areas):
        found.append(runs_around(boxes, areas, np.arange(count)))
    neighbours, counts = map(np.concatenate, zip(*found, strict=True))
    return Surroundings(np.concatenate([neighbours, areas_around(boxes, areas)], axis=1), counts)

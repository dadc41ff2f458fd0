"""Find charts, diagrams and pictures, and the words that belong to them."""

import numpy as np

from .boxes import Box, edges, find_prose
from .graphics import Graphics
from .pairs import around, merged, overlapping
from .wording import NOTE, is_caption

SMALLEST_SIDE = 4  # ems
LABEL_REACH = 2.2  # ems from a chart to its labels, and from those to others
LONGEST_LABEL = 16  # ems


def drawn_areas(graphics: Graphics, em: float) -> np.ndarray:
    """Where shapes gather. Bullets, logos and ticks in boxes are too small to count."""
    shapes = graphics.shapes[(graphics.shapes[:, 2:] - graphics.shapes[:, :2]).max(axis=1) > 1.5 * em]
    areas = merged(shapes, 1.5 * em)
    return areas[(areas[:, 2:] - areas[:, :2]).min(axis=1) > SMALLEST_SIDE * em]


def is_chart(grid: np.ndarray, drawn: np.ndarray) -> bool:
    """Whether shapes fill much of a grid. One that holds all of it is a frame or a ground."""
    shared = (np.minimum(drawn[:, 2:], grid[2:]) - np.maximum(drawn[:, :2], grid[:2])).clip(0).prod(axis=1)
    area = np.prod(grid[2:] - grid[:2])
    return bool(shared[(drawn[:, 2:] - drawn[:, :2]).prod(axis=1) < 1.5 * area].sum() > 0.3 * area)


def is_level_with(sides: np.ndarray, prose: np.ndarray, em: float) -> np.ndarray:
    """Which phrases lie within the width of some prose just above or below them, as its last line does."""
    own, other = overlapping(sides + em * np.array([0, -1, 0, 1]), prose)
    is_within = (sides[own, 0] > prose[other, 0] - em) & (sides[own, 2] < prose[other, 2] + em)
    return np.isin(np.arange(len(sides)), own[is_within])


def labels_of(area: np.ndarray, phrases: list[Box], em: float, reach: float) -> list[Box]:
    """The phrases in and around an area. None, if it is the ground of ordinary text."""
    sides = edges(phrases).T
    centres = (sides[:, :2] + sides[:, 2:]) / 2
    is_inside = ((centres > area[:2]) & (centres < area[2:])).all(axis=1)
    runs_on = np.isin(np.arange(len(phrases)), find_prose(phrases))
    is_prose = runs_on & (sides[:, 2] - sides[:, 0] > 11 * em)
    if is_prose[is_inside].sum() > max(1, 0.2 * is_inside.sum()):
        return []
    is_label = ~is_prose & (sides[:, 3] - sides[:, 1] < 1.5 * em)
    is_label &= np.array([not is_caption(box.text) and not NOTE.match(box.text) for box in phrases], bool)
    is_taken = is_inside & is_label
    is_label &= ~runs_on & (sides[:, 2] - sides[:, 0] < LONGEST_LABEL * em)
    is_label &= ~is_level_with(sides, sides[runs_on], em)
    for margin in (reach * em * np.array([-1, -0.5, 1, 0.7]), reach * em * np.array([-1, 0, 1, 0.5])) if reach else ():
        near = area + margin
        is_taken |= is_label & (sides[:, 2:] > near[:2]).all(axis=1) & (sides[:, :2] < near[2:]).all(axis=1)
        area = around(np.vstack([sides[is_taken], area]))
    return [phrases[index] for index in np.flatnonzero(is_taken)]

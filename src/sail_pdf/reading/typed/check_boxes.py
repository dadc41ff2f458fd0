"""Make words of the check boxes that a typed page draws. Its rules tell where to look, and its pixels what is there."""

import math

import numpy as np

from sail_pdf.documents.page import OpenPage
from sail_pdf.layout.arrange import main_direction
from sail_pdf.layout.pairs import around, overlapping
from sail_pdf.layout.words import PlacedWord

SMALLEST_SIDE, LARGEST_SIDE = 5.5, 20  # points
ROUNDED = 0.6  # the share of a side that is straight, at least
MOST_SQUARES = 400  # more are the markers of a chart
LOOK_SCALE, LOOK_PIXELS = 3, 4e6  # pixels to a point, and at most in all


def possible_boxes(page: OpenPage) -> np.ndarray:
    """Return a box at each corner in which two short rules of one length meet, unless a form field lies there."""
    rules = page.graphics.rules
    sides = rules[:, 2:] - rules[:, :2]
    length = sides.max(axis=1, initial=0)
    is_short = (length >= ROUNDED * SMALLEST_SIDE) & (length <= LARGEST_SIDE)
    level = np.flatnonzero(is_short & (sides[:, 0] > sides[:, 1]))
    plumb = np.flatnonzero(is_short & (sides[:, 0] < sides[:, 1]))
    reach = np.outer(length[level], [-0.35, -0.35, 0.35, 0.35])
    top, left = overlapping(np.tile(rules[level, :2], 2) + reach, np.tile(rules[plumb, :2], 2))
    top, left = level[top], plumb[left]
    is_square = np.abs(length[top] - length[left]) < 0.2 * length[top]
    boxes = np.stack([rules[left, 0], rules[top, 1], rules[top, 2], rules[left, 3]], axis=1)[is_square]
    fields = np.array([note.box for note in page.notes if note.is_tick_box]).reshape(-1, 4)
    return np.delete(boxes, overlapping(boxes, fields)[0], axis=0)


def with_drawn_check_boxes(lines: list[list[PlacedWord]], page: OpenPage) -> list[list[PlacedWord]]:
    possible = possible_boxes(page)
    if not lines or not 0 < len(possible) <= MOST_SQUARES:
        return lines
    import cv2  # slow to import

    from sail_pdf.recognition.check_boxes import CheckBox, find_check_boxes, with_check_boxes

    area = around(possible) + LARGEST_SIDE / 2 * np.array([-1, -1, 1, 1])
    scale = min(LOOK_SCALE, math.sqrt(LOOK_PIXELS / np.prod(area[2:] - area[:2])))
    grey = cv2.cvtColor(page.render_part(area, scale, forms=False), cv2.COLOR_RGB2GRAY)
    corner = np.tile(np.floor(area[:2] * scale), 2)
    found = [
        CheckBox((box + corner) / scale, is_marked)
        for box, is_marked in find_check_boxes(grey, SMALLEST_SIDE * scale, LARGEST_SIDE * scale)
    ]
    drawn = [seen for seen in found if len(overlapping(seen.box[None], possible)[0])]  # not a glyph, or in a picture
    return with_check_boxes(lines, drawn, 90.0 * round(main_direction(lines) / 90), score=None)

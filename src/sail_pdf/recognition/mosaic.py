"""Cut out the parts of a picture that may hold text, and pack them closely. The detector's time goes with the area."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from sail_pdf.layout.pairs import merged

# Distances are in pixels of the picture as the detector sees it, in which a small letter is about 6 across.
EDGE_CONTRAST = 20  # shades out of 255
LONGEST_STROKE = 25  # a longer straight edge is a rule, an axis or the side of a bar
MARGIN = 5  # around the ink: the detector must see some ground
WORD_SPACE = 7  # to each side, so that the words of a line stay in one patch
LARGEST_MARK = 48  # a longer run of edges is a curve, unless it is dense
DENSE, DENSITY_WINDOW = 0.5, 11  # the share of edge pixels in a window on print. One curve has fewer
WORTHWHILE = 0.75  # of the picture's area; a larger mosaic saves too little


class Patch(NamedTuple):
    source: tuple[slice, slice]  # its rows and columns in the picture
    target: tuple[slice, slice]  # and in the mosaic


class Mosaic(NamedTuple):
    grey: np.ndarray
    patches: list[Patch]

    def spread(self, values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """Move a value for each pixel of the mosaic back to its place in the picture."""
        result = np.zeros(shape, values.dtype)
        for source, target in self.patches:
            result[source] = values[target]
        return result


def possible_text(grey: np.ndarray) -> np.ndarray:
    """Return a mask without what is surely no text: even ground, long straight edges and lone curves."""
    edges = (cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > EDGE_CONTRAST).view(np.uint8)
    is_dense = cv2.blur(edges * np.uint8(255), (DENSITY_WINDOW, DENSITY_WINDOW)) > 255 * DENSE
    rest = edges.copy()
    for shape in (1, LONGEST_STROKE), (LONGEST_STROKE, 1):
        rest[cv2.morphologyEx(edges, cv2.MORPH_OPEN, np.ones(shape, np.uint8)) > 0] = 0
    _, labels, stats, _ = cv2.connectedComponentsWithStats(rest)
    sides = stats[:, 2:4]
    is_mark = (sides.max(axis=1) <= LARGEST_MARK) & (sides.min(axis=1) >= 3) & (sides.max(axis=1) >= 5)
    is_mark[0] = False
    return (is_mark[labels] | is_dense).view(np.uint8)


def boxes_around_text(grey: np.ndarray) -> np.ndarray:
    grown = cv2.dilate(possible_text(grey), np.ones((2 * MARGIN + 1, 2 * WORD_SPACE + 1), np.uint8))
    stats = cv2.connectedComponentsWithStats(grown)[2][1:]
    return merged(np.concatenate([stats[:, :2], stats[:, :2] + stats[:, 2:4]], axis=1), reach=-1).astype(int)


def mosaic_of(grey: np.ndarray) -> Mosaic:
    """Pack the patches on shelves, the tallest first. A picture that is busy all over is its own mosaic."""
    boxes = boxes_around_text(grey)
    sides = boxes[:, 2:] - boxes[:, :2]
    width = 32 * math.ceil(max(sides[:, 0].max(initial=1), math.sqrt(sides.prod(axis=1).sum())) / 32)
    patches = []
    x = shelf_top = shelf_bottom = 0
    for left, top, right, bottom in boxes[np.argsort(-sides[:, 1], kind="stable")].tolist():
        if x + right - left > width:
            x, shelf_top = 0, shelf_bottom
        target = np.s_[shelf_top : shelf_top + bottom - top, x : x + right - left]
        patches.append(Patch(np.s_[top:bottom, left:right], target))
        x, shelf_bottom = x + right - left + 2 * WORD_SPACE, max(shelf_bottom, shelf_top + bottom - top)
    if shelf_bottom * width > WORTHWHILE * grey.size:
        return Mosaic(grey, [Patch(np.s_[:, :], np.s_[:, :])])
    packed = np.full((max(shelf_bottom, 1), width), np.median(grey[::4, ::4]), np.uint8)
    for source, target in patches:
        packed[target] = grey[source]
    return Mosaic(packed, patches)

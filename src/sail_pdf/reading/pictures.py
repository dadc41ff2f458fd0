"""Find the parts of a page that are pictures, and tell which of them hold writing."""

import math
from typing import NamedTuple

import numpy as np

from sail_pdf.documents.drawing import FILLED, IMAGE, PATH, RECTANGLE_POINTS
from sail_pdf.documents.page import MAX_SIDE, OpenPage
from sail_pdf.layout.graphics import Graphics
from sail_pdf.layout.pairs import around, merged
from sail_pdf.layout.words import PlacedWord, corners_of, flat

GLANCE_PIXELS = 2e6  # enough to count letters on A4
FEWEST_LETTERS = 5  # fewer marks in a row are dirt
FEWEST_IN_PICTURE = 15  # beside typed text; fewer are a logo
SMALLEST_SIDE, SMALLEST_AREA = 6, 800  # points; less has no room for so many
NEAR = 3  # points between the strips of one picture
MOST_PARTS = 6  # more pictures are looked at as one
LARGEST_OUTLINE = 80  # points, of a letter or a line that is drawn as a path
OUTLINE_KINDS = 6  # letters differ in their number of points. The markers of a chart do not
POINTS_IN_LETTER = 15  # of its outline, at least
PAPER_SHADES, MOST_DIRT = 40, 0.03  # an empty sheet differs from its usual shade by more in less of its area
SCAN_SHARE = 0.4  # of its page


class Glance(NamedTuple):
    """A part of a page in grey, coarsely."""

    box: np.ndarray
    scale: float
    grey: np.ndarray

    def in_pixels(self, boxes: np.ndarray) -> np.ndarray:
        return (boxes * self.scale - np.tile(np.floor(self.box[:2] * self.scale), 2)).round().astype(int)

    def graphics(self, lines: list[list[PlacedWord]]) -> Graphics:
        """Return what a scan shows besides these words."""
        from sail_pdf.recognition.graphics import find_graphics  # OpenCV is slow to import

        em = float(np.median([word.height for word in flat(lines)])) * self.scale
        found = find_graphics(self.grey, self.in_pixels(corners_of(flat(lines))), em)
        return found.moved(self.box[:2], 1 / self.scale)


def outlines(page: OpenPage) -> np.ndarray:
    """Return the box around the paths that may be letters, if there are enough of them."""
    objects = page.drawing.objects
    is_small = (objects["box"][:, 2:] - objects["box"][:, :2]).min(axis=1) < LARGEST_OUTLINE
    paths = np.flatnonzero((objects["kind"] == PATH) & (objects["points"] > 2 * RECTANGLE_POINTS) & is_small)
    points = objects["points"][paths]
    is_filled, enough = objects["mode"][paths] & FILLED > 0, POINTS_IN_LETTER * FEWEST_IN_PICTURE
    is_varied = len(np.unique(points)) >= OUTLINE_KINDS and points.sum() > enough
    if is_varied or points[is_filled].max(initial=0) > enough:
        return around(page.drawing.painted_boxes(paths))[None] + [-2, -2, 2, 2]
    return np.zeros((0, 4))


def whole_pictures(page: OpenPage, boxes: np.ndarray) -> np.ndarray:
    """Join the strips of each picture, and leave out those that are too small to matter."""
    boxes = boxes.clip(0, [page.width, page.height] * 2)
    boxes = merged(boxes[(boxes[:, 2:] > boxes[:, :2]).all(axis=1)], NEAR)
    sides = boxes[:, 2:] - boxes[:, :2]
    return boxes[(sides.min(axis=1) >= SMALLEST_SIDE) & (sides.prod(axis=1) >= SMALLEST_AREA)]


def image_boxes(page: OpenPage) -> np.ndarray:
    return whole_pictures(page, page.drawing.painted_boxes(page.drawing.of_kind(IMAGE)))


def places_to_look(page: OpenPage) -> np.ndarray:
    """Return the boxes in which writing may be shown that is not typed: images, outlines and stamps."""
    stamps = np.array([note.box for note in page.notes if note.is_stamp]).reshape(-1, 4)
    images = page.drawing.painted_boxes(page.drawing.of_kind(IMAGE))
    boxes = whole_pictures(page, np.concatenate([images, outlines(page), stamps]))
    return boxes if len(boxes) <= MOST_PARTS else around(boxes)[None]


def glance_at(page: OpenPage, box: np.ndarray) -> Glance:
    from .marks import in_grey  # OpenCV is slow to import

    scale = min(max(page.scale(GLANCE_PIXELS), 2), math.sqrt(GLANCE_PIXELS / np.prod(box[2:] - box[:2])))
    scale = min(scale, MAX_SIDE / (box[2:] - box[:2]).max())
    return Glance(box, scale, in_grey(page.render_part(box, scale)))


def letters_shown(page: OpenPage, glance: Glance, known: np.ndarray, typed_letters: int, least: float = 0) -> float:
    """Estimate how many letters a picture shows outside the known words. Too few to read count as none.

    Beneath a mere stamp lies a scan, which is read if there is any doubt, and counts as full. Any other picture must
    show letters that stand in lines.
    """
    from .marks import count_letters, count_letters_in_lines, is_paper  # OpenCV is slow to import

    ignored = glance.in_pixels(known).tolist()
    is_large = np.prod(glance.box[2:] - glance.box[:2]) > SCAN_SHARE * page.width * page.height
    enough = max(FEWEST_LETTERS, typed_letters / 4, 2 * least)
    if is_large and is_paper(glance.grey) and count_letters(glance.grey, ignored, faint=True) >= enough:
        return math.inf
    letters = count_letters_in_lines(glance.grey, ignored)
    return letters if letters >= max(FEWEST_IN_PICTURE, least) else 0


def is_plain_white(page: OpenPage) -> bool:
    return page.room_for_letters() < FEWEST_LETTERS and np.ptp(page.render(GLANCE_PIXELS / 4)) == 0


def is_bare_paper(page: OpenPage) -> bool:
    """Whether a page without words is the scan of an empty sheet, and no photograph or drawing."""
    grey = page.render(GLANCE_PIXELS / 16).mean(axis=2)
    return bool((np.abs(grey - np.median(grey)) > PAPER_SHADES).mean() < MOST_DIRT)


def shows_any_writing(page: OpenPage) -> bool:
    """Look for writing closely and from afar, since smeared or large writing shows only from a distance."""
    from .marks import count_letters, in_grey  # OpenCV is slow to import

    return any(count_letters(in_grey(page.render(GLANCE_PIXELS / far))) >= FEWEST_LETTERS for far in (1, 16))

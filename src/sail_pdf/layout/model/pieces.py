"""Propose the pieces of a page that the model scores: runs of words, and the areas that are drawn or pictured."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..boxes import Box, edges, merge, split_lines
from ..pairs import areas_of, around_groups, groups_of, merged, overlapping, pairs_between
from ..typeface import ink_per_em
from ..upright import SMALLEST_EM, UprightPage

# A gap parts two pieces if it is wider than so many letters, within these bounds in line heights.
# The bounds leave room for a typewriter's space, which is as wide as its letters.
GAP_IN_LETTERS, NARROWEST_GAP, WIDEST_SPACE = 1.6, 0.75, 1.2
TOUCHING = 0.45  # ems between two rules of one grid
SHAPE_REACH = 1.0  # ems between two shapes of one drawing
GROUND_SHARE = 0.3  # of the page; a larger shape lies behind the others, and does not join them
SHORTEST_SIDE, LONGER_SIDE = 0.6, 2  # ems; a smaller area is a bullet or a tick
MOST_AREAS = 60  # the largest are kept
MOST_RULES = 500  # in each direction, the longest. More are the hatching of a map or a plot
WORDS, PICTURE, DRAWING, GRID = SOURCES = range(4)


@dataclass
class Pieces:
    """The runs of words come first, from the top down, and then the areas. Each array has a row for each piece."""

    runs: list[Box]
    boxes: np.ndarray  # left, top, right and bottom. A run is as high as its type is large
    sources: np.ndarray  # which of SOURCES it comes from
    lengths: np.ndarray  # in characters; 0 for an area

    def __len__(self) -> int:
        return len(self.boxes)

    @property
    def is_run(self) -> np.ndarray:
        return self.sources == WORDS

    @property
    def centres(self) -> np.ndarray:
        return (self.boxes[:, :2] + self.boxes[:, 2:]) / 2

    def within(self, box: np.ndarray) -> np.ndarray:
        """For each piece, whether its centre lies in the box."""
        centres = self.centres
        return np.asarray(((centres >= box[:2]) & (centres <= box[2:])).all(axis=1))


def longest(rules: np.ndarray) -> np.ndarray:
    """At most MOST_RULES of some rows of place, start and end."""
    return rules[np.argsort(rules[:, 1] - rules[:, 2], kind="stable")[:MOST_RULES]]


def cut_lines(page: UprightPage) -> list[list[Box]]:
    """The page's lines, cut at every wide gap and at every rule that runs down between two words."""
    words = [word for line in page.lines for word in line]
    if not words:
        return []
    left, top, right, bottom = edges(words)
    widths, letters = right - left, np.array([max(1, len(word.text)) for word in words])
    height = np.maximum(np.maximum((bottom - top)[1:], (bottom - top)[:-1]), 0.8 * page.em)
    letter_width = (widths[1:] + widths[:-1]) / (letters[1:] + letters[:-1])
    widest = np.clip(GAP_IN_LETTERS * letter_width, NARROWEST_GAP * height, WIDEST_SPACE * height)
    is_cut = left[1:] - right[:-1] > widest

    x, upper, lower = longest(page.ruling.down).T
    gap, wall = pairs_between(right[:-1] - 0.1 * page.em, left[1:] + 0.1 * page.em, x)
    middle = (top + bottom)[gap] / 2
    is_cut[gap[(upper[wall] < middle) & (middle < lower[wall])]] = True

    line_ends = np.cumsum([len(line) for line in page.lines])
    ends = np.union1d(np.flatnonzero(is_cut) + 1, line_ends).tolist()
    return [words[start:end] for start, end in pairwise([0, *ends])]


def type_sizes(page: UprightPage) -> np.ndarray:
    """For each word, the size of its type. OCR gives the height of a line's ink, which depends on its letters."""
    sizes = np.array([box.height for box in page.sheet.boxes])
    for line in page.lines:
        if page.sheet.words[line[0].words[0]].score is not None:
            sizes[[box.words[0] for box in line]] /= ink_per_em("".join([box.text for box in line]))
    return np.maximum(sizes, SMALLEST_EM)


def find_grids(page: UprightPage) -> np.ndarray:
    """The box around each set of rules that meet: a table, a frame, a shaded band or the bars of a chart."""
    across, down = longest(page.ruling.across)[:, [1, 0, 2, 0]], longest(page.ruling.down)[:, [0, 1, 0, 2]]
    level, plumb = overlapping(across + TOUCHING * page.em * np.array([-1, -1, 1, 1]), down)
    rules = np.concatenate([across, down])
    return around_groups(rules, groups_of(len(rules), level, len(across) + plumb))


def find_drawings(page: UprightPage) -> np.ndarray:
    shapes = page.graphics.shapes
    is_ground = areas_of(shapes) > GROUND_SHARE * areas_of(page.paper)
    return np.concatenate([merged(shapes[~is_ground], SHAPE_REACH * page.em), shapes[is_ground]])


def find_areas(page: UprightPage) -> tuple[np.ndarray, np.ndarray]:
    """The boxes of the areas, and the source of each."""
    found = {PICTURE: page.graphics.pictures, DRAWING: find_drawings(page), GRID: find_grids(page)}
    boxes = np.concatenate(list(found.values())).clip(np.tile(page.paper[:2], 2), np.tile(page.paper[2:], 2))
    sources = np.repeat(list(found), [len(some) for some in found.values()])
    sides = (boxes[:, 2:] - boxes[:, :2]) / page.em
    large = np.flatnonzero((sides.min(axis=1) > SHORTEST_SIDE) & (sides.max(axis=1) > LONGER_SIDE))
    kept = large[np.argsort(-areas_of(boxes[large]), kind="stable")[:MOST_AREAS]]
    return boxes[kept], sources[kept]


def propose(page: UprightPage) -> Pieces:
    """Cut a page into pieces, each so small that it belongs to one block only."""
    lines = cut_lines(page)
    if lines and 2 * sum(word.score is not None for word in page.sheet.words) > len(page.sheet.words):
        lines = split_lines(lines)  # OCR reads across a narrow gutter
    runs = sorted(map(merge, lines), key=lambda run: (run.middle, run.left))
    word_sizes = type_sizes(page).tolist()
    sizes = np.array([sorted([word_sizes[word] for word in run.words])[len(run.words) // 2] for run in runs])
    left, top, right, bottom = edges(runs)
    middle = (top + bottom) / 2
    boxes = np.stack([left, middle - sizes / 2, right, middle + sizes / 2], axis=1)
    areas, sources = find_areas(page)
    lengths = np.array([len(run.text) for run in runs] + [0] * len(areas), int)
    return Pieces(runs, np.concatenate([boxes, areas]), np.concatenate([np.full(len(runs), WORDS), sources]), lengths)

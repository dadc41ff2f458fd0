"""Make words of the bullets that a page draws as small discs, circles or squares, as browsers do."""

import numpy as np

from sail_pdf.documents.drawing import PATH, Drawing
from sail_pdf.layout.pairs import overlapping
from sail_pdf.layout.words import PlacedWord

from .styles import LEAST_HUE

BULLET = "•"
# In ems of the word that follows. A larger mark is a check box or the key of a chart.
SMALLEST, LARGEST = 0.2, 0.55
NEAREST, FURTHEST = 0.2, 1.6
OFF_MIDDLE = 0.25
POINTS = range(5, 65)  # of the path of a square or a circle. An arrowhead has fewer


def small_marks(drawing: Drawing) -> np.ndarray:
    """Return the painted paths that are simple, and about as wide as high."""
    paths = drawing.objects[drawing.of_kind(PATH)]
    sides = paths["box"][:, 2:] - paths["box"][:, :2]
    is_simple = (paths["points"] >= POINTS.start) & (paths["points"] < POINTS.stop) & (paths["mode"] > 0)
    return paths[is_simple & (sides.max(axis=1) < 1.2 * sides.min(axis=1))]


def with_drawn_bullets(lines: list[list[PlacedWord]], drawing: Drawing) -> list[list[PlacedWord]]:
    """Put a bullet before each level line that has such a mark just before it."""
    marks = small_marks(drawing)
    level = [number for number, line in enumerate(lines) if line[0].angle == 0 and line[0].text != BULLET]
    if not len(marks) or not level:
        return lines
    firsts = [lines[number][0] for number in level]
    left, y, em = np.array([(word.x - word.length / 2, word.y, word.height) for word in firsts]).T
    before = np.stack([left - FURTHEST * em, y - OFF_MIDDLE * em, left - NEAREST * em, y + OFF_MIDDLE * em], axis=1)
    centres, sides = (marks["box"][:, :2] + marks["box"][:, 2:]) / 2, marks["box"][:, 2] - marks["box"][:, 0]
    line, mark = overlapping(before, np.tile(centres, 2))
    fits = (sides[mark] > SMALLEST * em[line]) & (sides[mark] < LARGEST * em[line])
    fits &= np.bincount(line[fits], minlength=len(level))[line] == 1  # several are a row of dots, or a plot
    line, mark = line[fits], mark[fits]

    # The keys of a chart differ in colour. A list's bullets are grey or black, or else alike.
    colours = marks["colour"][mark, :3]
    _, kind, counts = np.unique(
        np.column_stack([colours, centres[mark, 0].round()]), return_inverse=True, return_counts=True, axis=0
    )
    is_bullet = (np.ptp(colours, axis=1) <= LEAST_HUE) | (counts[kind] > 1)
    result = list(lines)
    for number, chosen in zip(line[is_bullet].tolist(), mark[is_bullet].tolist(), strict=True):
        first = firsts[number]
        bullet = PlacedWord(BULLET, float(centres[chosen, 0]), first.y, float(sides[chosen]), first.height, 0.0)
        result[level[number]] = [bullet, *lines[level[number]]]
    return result

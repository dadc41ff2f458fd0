"""A page as every step of layout sees it: turned until its writing runs from left to right."""

from dataclasses import dataclass

import numpy as np

from .boxes import Box
from .direction import runs_leftwards
from .graphics import Graphics, Ruling
from .sheet import Sheet
from .tables.lines import Setting
from .words import BOLD, PlacedWord

SMALLEST_EM = 1e-3  # so that nothing is divided by zero
EMS_ON_A_PAGE = 60  # along its shorter side; it gives a page without words its scale


@dataclass
class UprightPage:
    sheet: Sheet
    lines: list[list[Box]]  # a box for each word, from left to right
    graphics: Graphics
    ruling: Ruling
    paper: np.ndarray  # left, top, right and bottom
    em: float  # the usual height of a word

    def setting(self) -> Setting:
        """What the making of cells needs to know of the page."""
        return Setting(self.sheet.boxes, [bool(word.style & BOLD) for word in self.sheet.words], self.ruling, self.em)

    def as_printed(self, box: np.ndarray) -> tuple[float, float, float, float]:
        """The corners of a box on the page as it was before it was turned."""
        corners = box[[0, 1, 2, 1, 0, 3, 2, 3]].reshape(4, 2) @ self.sheet.turn.T
        left, top, right, bottom = np.r_[corners.min(axis=0), corners.max(axis=0)].tolist()
        return left, top, right, bottom


def turn_upright(
    lines: list[list[PlacedWord]], direction: float, graphics: Graphics, size: tuple[float, float]
) -> UprightPage:
    """Turn the lines that run in `direction`, and the graphics, of a page whose width and height are `size`."""
    sheet = Sheet(direction, runs_leftwards([word.text for line in lines for word in line]))
    placed = [sheet.add(line) for line in lines]
    heights = [box.height for box in sheet.boxes] or [min(size) / EMS_ON_A_PAGE]
    em = max(float(np.median(heights)), SMALLEST_EM)
    graphics = graphics.upright(direction, sheet.is_mirrored)
    paper = sheet.upright(np.array([[0, 0, *size]], float))[0]
    return UprightPage(sheet, placed, graphics, Ruling.of(graphics.rules, em), paper, em)

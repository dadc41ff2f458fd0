"""Cut a line out of the picture and find where in it the ink lies."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from .finding import Strip

# Larger print is sampled more coarsely.
TALLEST_CUT = 96
# OpenCV cannot cut out more columns than this.
LONGEST_CUT = 32000
# A line that strikes a word out inks this share of its length.
WHOLE_STRIKE = 0.985


class Cutting(NamedTuple):
    """A strip's pixels, straightened, as dark ink on light paper."""

    strip: Strip
    grey: np.ndarray
    ink: np.ndarray  # true on this line's letters, but not on those of its neighbours or on rules
    top: int  # the rows from `top` up to `bottom` hold the letters
    bottom: int
    rules: np.ndarray  # the columns where ruled lines cross the strip

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def part(self, left: float, right: float) -> Strip:
        """Return the place in the picture of the letters between two columns."""
        rows, columns = self.grey.shape
        strip, zoom = self.strip, self.strip.length / columns
        along = ((left + right) / 2 - columns / 2) * zoom
        across = ((self.top + self.bottom) / 2 - rows / 2) * zoom
        x, y = strip.locate(along, across)
        angle = strip.angle + math.atan(8 * strip.bow * along / strip.length**2)
        return Strip(float(x), float(y), float(angle), (right - left) * zoom, (self.bottom - self.top) * zoom)


def straighten(grey: np.ndarray, strip: Strip) -> np.ndarray:
    zoom = max(1.0, strip.height / TALLEST_CUT, strip.length / LONGEST_CUT)
    rows, columns = max(2, round(strip.height / zoom)), max(2, round(strip.length / zoom))
    along = (np.arange(columns, dtype=np.float32) + 0.5 - columns / 2) * (strip.length / columns)
    across = (np.arange(rows, dtype=np.float32) + 0.5 - rows / 2) * (strip.length / columns)
    xs, ys = strip.locate(along[None, :], across[:, None])
    return cv2.remap(grey, xs - 0.5, ys - 0.5, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def cut(picture: np.ndarray, strip: Strip) -> Cutting:
    grey = straighten(picture, Strip(*map(float, strip)))
    _, dark = cv2.threshold(cv2.blur(grey, (2, 2)), 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    if dark.mean() > 0.55:  # light letters on a dark band
        grey, dark = 255 - grey, 1 - dark
    rows = len(grey)
    # The detector's strip has a margin, so a mark that reaches its edge is mostly something else.
    _, labels, stats, centres = cv2.connectedComponentsWithStats(dark)
    _, tops, widths, heights, areas = stats.T
    touches_edge = (tops == 0) | (tops + heights == rows)
    is_foreign = touches_edge & (np.abs(centres[:, 1] / rows - 0.5) > 0.3)
    is_post = (heights == rows) & (widths < rows / 5)
    is_underline = (widths > 3 * rows) & (heights < rows / 4)
    is_letter = ~is_foreign & ~is_post & ~is_underline & (areas > rows * rows / 400)
    is_letter[0] = False
    ink = is_letter[labels]
    if not ink.any():
        return Cutting(strip, grey, ink, 0, rows, centres[is_post, 0])
    top, bottom = np.searchsorted(np.cumsum(ink.sum(axis=1)) / ink.sum(), [0.004, 0.996])
    return Cutting(strip, grey, ink, int(top), int(bottom) + 1, centres[is_post, 0])


def is_speck(cutting: Cutting) -> bool:
    """Whether all the ink is one blot, over half as thick as it is long. Even a bold letter's strokes are thinner."""
    ink = np.pad(cutting.ink, 1).view(np.uint8)
    thickness = 2 * cv2.distanceTransform(ink, cv2.DIST_L2, 3).max() - 1
    return bool(thickness > 0.5 * max(cv2.boundingRect(ink)[2:]))


def is_struck(cutting: Cutting, left: float, right: float) -> bool:
    """Whether a thin line runs through the middle of all the letters between two columns."""
    ink = cutting.ink[cutting.top : cutting.bottom, max(0, round(left)) : round(right)]
    if ink.shape[1] < 1.2 * cutting.height or cutting.height < 10:
        return False
    covered = (ink[1:] | ink[:-1]).mean(axis=1)  # two rows together, as the line may be a little askew
    rows = np.flatnonzero(covered > WHOLE_STRIKE)
    if not len(rows) or np.ptp(rows) > 0.3 * cutting.height or not 0.3 < rows.mean() / cutting.height < 0.7:
        return False
    above, below = covered[: rows[0]], covered[rows[-1] + 1 :]
    beside = np.concatenate([above[-4:-1], below[1:4]])  # blurred letters fill those rows too
    return bool(len(beside) and 0.1 < np.median(beside) < 0.7)


def count_strokes(ink: np.ndarray) -> int:
    """Return how many strokes a walk along the line crosses, at the height where it crosses most."""
    return int((ink[:, 1:] & ~ink[:, :-1]).sum(axis=1).max())


def blank_runs(cutting: Cutting) -> np.ndarray:
    """Return the start and end of each run of columns without ink, from the left margin to the right one."""
    inked = np.flatnonzero(cutting.ink[cutting.top : cutting.bottom].any(axis=0))
    runs = np.column_stack([np.r_[0, inked + 1], np.r_[inked, cutting.ink.shape[1]]])
    is_run = runs[:, 1] > runs[:, 0]
    is_run[[0, -1]] = True
    return runs[is_run]

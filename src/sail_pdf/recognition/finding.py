"""Find the lines of text in a picture, as strips that follow their slope and curve."""

import math
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import cv2
import numpy as np

from .models import as_input, run
from .mosaic import mosaic_of
from .picture import INK_CONTRAST, Picture

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

Distance = TypeVar("Distance", float, np.ndarray)

# The detector sees the page shrunk until a small letter is this many pixels across.
DETECTED_LETTER = 6.0
# Within these bounds: the first for the small print on a poster, the second for time.
FEWEST_PIXELS = 0.3e6
MOST_PIXELS = 8e6
# A figure has no least size, but its large title must not shrink it until its small labels are lost.
LEAST_FIGURE_SCALE = 0.4
# Memory grows with what the detector sees at once. Its sides must be multiples of 32.
TILE = 1024
TILE_MARGIN = 32
# The detector marks a thin core along each line. These three are RapidOCR's own values: what counts as core,
# the mean over a core that makes it a line, and how much a core grows to hold its letters.
CORE_PROBABILITY = 0.3
LINE_PROBABILITY = 0.5
GROWTH = 1.6
# A core so many times longer than thick shows its slope roughly, or exactly, or even its curve.
ROUGH_SLOPE, EXACT_SLOPE, CURVE = 5, 12, 25
FEWEST_IN_ROWS, NEARLY_LEVEL = 6, 0.1  # radians


class Strip(NamedTuple):
    """The place of one line in the picture, in pixels."""

    x: float  # of the centre
    y: float
    angle: float  # the direction of reading, in radians clockwise from left-to-right
    length: float
    height: float
    bow: float = 0.0  # how far the ends hang below the centre

    def turned(self, quarters: int) -> "Strip":
        """Return the same place, read in a direction so many quarter turns further clockwise."""
        angle = self.angle + quarters * math.pi / 2
        if quarters % 2:
            return Strip(self.x, self.y, angle, self.height, self.length)
        return self._replace(angle=angle, bow=-self.bow if quarters % 4 else self.bow)

    def locate(self, along: Distance, across: Distance) -> tuple[Distance, Distance]:
        """Return the picture's x and y for distances from the strip's centre."""
        across = across + self.bow * (2 * along / self.length) ** 2
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return self.x + along * cos - across * sin, self.y + along * sin + across * cos


def text_probability(detector: "InferenceSession", grey: np.ndarray) -> np.ndarray:
    """For each pixel, how likely it is to lie on the core of a line."""
    padded = np.pad(grey, [(0, -side % 32) for side in grey.shape], mode="edge")
    result = np.zeros(padded.shape, np.float32)
    for rows, kept_rows in tiles(padded.shape[0]):
        for columns, kept_columns in tiles(padded.shape[1]):
            tile = padded[rows, columns]
            if np.ptp(tile) > INK_CONTRAST:
                found = run(detector, as_input(tile))
                result[rows, columns][kept_rows, kept_columns] = found[0, 0, kept_rows, kept_columns]
    return result[: grey.shape[0], : grey.shape[1]]


def tiles(size: int) -> list[tuple[slice, slice]]:
    """Divide a side into overlapping stretches, each with the part of it that overrides the one before."""
    step = 32 * math.ceil(size / math.ceil(size / TILE) / 32)
    return [
        (slice(max(0, start - TILE_MARGIN), start + step + TILE_MARGIN), slice(min(start, TILE_MARGIN), None))
        for start in range(0, size, step)
    ]


def main_axis(xs: np.ndarray, ys: np.ndarray) -> tuple[float, float]:
    """Return the direction in which points spread most, and how many times further they spread in it than across it."""
    xs, ys = xs - xs.mean(), ys - ys.mean()
    xx, yy, xy = (xs * xs).mean() + 1 / 12, (ys * ys).mean() + 1 / 12, (xs * ys).mean()
    excess = math.hypot(xx - yy, 2 * xy)
    return math.atan2(2 * xy, xx - yy) / 2, math.sqrt((xx + yy + excess) / (xx + yy - excess))


def fit_strip(xs: np.ndarray, ys: np.ndarray, angle: float, scale: float) -> Strip:
    """Grow the pixels of a line's core into a strip that holds the whole line."""
    cos, sin = math.cos(angle), math.sin(angle)
    along, across = xs * cos + ys * sin, ys * cos - xs * sin
    length, middle = np.ptp(along) + 1, (along.max() + along.min()) / 2
    thickness = len(xs) / length + 1
    bow, centre = 0.0, across.mean()
    if length > CURVE * thickness:
        bend = (2 * (along - middle) / length) ** 2
        bow = ((bend - bend.mean()) * across).mean() / bend.var()
        centre -= bow * bend.mean()
    margin = GROWTH * length * thickness / (length + thickness)
    x, y = middle * cos - centre * sin, middle * sin + centre * cos
    return Strip(x / scale, y / scale, angle, (length + margin) / scale, (thickness + margin) / scale, bow / scale)


def find_cores(probability: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return the x and y of the pixels in each line's core."""
    is_core = (probability > CORE_PROBABILITY).view(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(is_core, connectivity=4)
    cores = []
    for label, (left, top, width, height, area) in enumerate(stats[1:], 1):
        ys, xs = np.nonzero(labels[top : top + height, left : left + width] == label)
        if area >= 4 and probability[ys + top, xs + left].mean() >= LINE_PROBABILITY:
            cores.append((xs + left + 0.5, ys + top + 0.5))
    return cores


def skew_of_rows(cores: list[tuple[np.ndarray, np.ndarray]], guess: float) -> float:
    """Return the angle near a guess at which most cores lie in rows. Short words show their own slope badly."""
    centres = np.array([(xs.mean(), ys.mean()) for xs, ys in cores[:300]])
    dx, dy = (centres[:, None] - centres).reshape(-1, 2).T
    is_in_row = (dx > 0) & (np.abs(dy) < 2 * NEARLY_LEVEL * dx)
    angles = guess + np.linspace(-0.045, 0.045, 61)
    misses = dy[is_in_row] - np.tan(angles)[:, None] * dx[is_in_row]
    level = np.exp(-((misses / (DETECTED_LETTER / 3)) ** 2)).sum(axis=1)
    return float(angles[level.argmax()]) if level.max() > max(len(centres) / 2, 1.3 * level[30]) else guess


def find_strips(detector: "InferenceSession", picture: Picture, is_figure: bool = False) -> tuple[list[Strip], float]:
    """Return the lines of a picture, each in either direction along it, and the picture's skew in radians.

    Of a figure, the detector sees only the parts that may hold text.
    """
    size = picture.grey.size
    fewest = size * LEAST_FIGURE_SCALE**2 if is_figure else FEWEST_PIXELS
    pixels = np.clip(size * (DETECTED_LETTER / picture.letter) ** 2, fewest, MOST_PIXELS)
    scale = max(math.sqrt(pixels / size), 1 / min(picture.grey.shape))
    shrunk = cv2.resize(picture.grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    if is_figure:
        mosaic = mosaic_of(shrunk)
        cores = find_cores(mosaic.spread(text_probability(detector, mosaic.grey), shrunk.shape))
    else:
        cores = find_cores(text_probability(detector, shrunk))
    if not cores:
        return [], 0.0
    angles, slenderness = np.array([main_axis(*core) for core in cores]).T
    slopes = (angles + math.pi / 4) % (math.pi / 2) - math.pi / 4
    skew = 0.0
    if slenderness.max() > ROUGH_SLOPE:
        skew = float(np.quantile(slopes, 0.5, weights=slenderness**2, method="inverted_cdf"))
    if slenderness.max() < 2 * EXACT_SLOPE and len(cores) >= FEWEST_IN_ROWS and abs(skew) < NEARLY_LEVEL:
        skew = skew_of_rows(cores, skew)
    # A short line gets the page's slope, unless it plainly has another.
    has_own_slope = (slenderness > EXACT_SLOPE) | ((slenderness > ROUGH_SLOPE) & (np.abs(slopes - skew) > 0.1))
    angles = np.where(has_own_slope, angles, angles - slopes + skew)
    return [fit_strip(xs, ys, float(angle), scale) for (xs, ys), angle in zip(cores, angles, strict=True)], skew

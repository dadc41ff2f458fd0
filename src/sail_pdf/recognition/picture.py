"""Render a page at a size that suits its print, as dark ink on light paper."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

Render = Callable[[float], np.ndarray]

# Enough for 8-point print on A4, so that most pages are rendered once.
FIRST_PIXELS = 3.2e6
MOST_PIXELS = 36e6
# Sizes of a small letter, in pixels: below the first the page is rendered again, to reach the second.
SMALLEST_LETTER = 9.5
GOOD_LETTER = 13.0
# How much darker than its surroundings a pixel of ink is, out of 255.
INK_CONTRAST = 20
# Fewer marks than this say little about the print.
FEWEST_LETTERS = 10
# In pixels: a square of this side holds several letters of small print.
COMPANY_SQUARE = 48


class Picture(NamedTuple):
    grey: np.ndarray
    letter: float  # the size of the page's smaller letters, in pixels


def measure(rgb: np.ndarray) -> Picture:
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    # The slight blur melts the dots of dithered shading.
    relief = cv2.subtract(cv2.blur(grey, (2, 2)), cv2.blur(grey, (41, 41)), dtype=cv2.CV_16S)
    sample = relief[::4, ::4].astype(np.float32)
    # Ink is rarer than paper, and so lies further from the local mean.
    is_negative = (sample * sample * sample).sum() > 0
    ink = relief > INK_CONTRAST if is_negative else relief < -INK_CONTRAST
    return Picture(255 - grey if is_negative else grey, letter_size(ink))


def letter_size(ink: np.ndarray) -> float:
    """Return the lower quartile of the sizes of the marks that look like letters: not specks, dots or rules."""
    lefts, tops, widths, heights, areas = cv2.connectedComponentsWithStats(ink.view(np.uint8))[2][1:].T
    short, long = np.minimum(widths, heights), np.maximum(widths, heights)
    is_letter = (short >= 3) & (long >= 5) & (long < 6 * short) & (areas < 0.8 * widths * heights)
    is_letter &= long < max(ink.shape) / 8
    # The letters of the smallest print melt into words, whose thickness is what tells their size.
    sizes = np.minimum(np.sqrt(widths * heights), 1.35 * short)[is_letter]
    # Small letters stand in company, which dust does not.
    squares = (tops // COMPANY_SQUARE * ink.shape[1] + lefts // COMPANY_SQUARE)[is_letter]
    _, square_of, counts = np.unique(squares, return_inverse=True, return_counts=True)
    sizes = sizes[(sizes >= SMALLEST_LETTER) | (counts[square_of] >= 3)]
    if len(sizes) < FEWEST_LETTERS:
        return 2 * GOOD_LETTER
    return float(np.quantile(sizes, 0.25, weights=np.minimum(sizes, GOOD_LETTER), method="inverted_cdf"))


def take_picture(render: Render, pixels: float = FIRST_PIXELS) -> Picture:
    """Render so many pixels at first, and more if the print proves small."""
    picture = measure(render(pixels))
    for _ in range(2):  # melted letters seem larger than they are, so once may not be enough
        if picture.letter >= SMALLEST_LETTER or picture.grey.size >= MOST_PIXELS / 1.5:
            break
        wanted = min(MOST_PIXELS, picture.grey.size * (GOOD_LETTER / picture.letter) ** 2)
        picture = measure(render(wanted))
        if picture.grey.size < 0.9 * wanted:  # it can be had no larger
            break
    return picture

"""Find which way a page's lines run, by reading a few of them."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from .finding import Strip
from .ink import blank_runs
from .line import LineReading

QUARTER = math.pi / 2
# A strip that is stubbier than this may be one tall character, so its shape does not tell its direction.
SLENDER = 2.0
SAMPLE_LINES = 4
# Clear print scores more than this the right way up. Upside down, words score 0.5 and figures up to 0.9.
UPRIGHT_SCORE = 0.95
# A page is taken to be turned only if it then reads at least so well, and better by so much.
TURNED_SCORE = 0.6
TURN_MARGIN = 0.1


def quarters_to(strip: Strip, direction: float) -> int:
    return round((direction - strip.angle) / QUARTER) % 4


def runs_across(strip: Strip, direction: float) -> bool:
    return quarters_to(strip, direction) % 2 == 1 and strip.length > SLENDER * strip.height


def aligned(strip: Strip, direction: float) -> Strip:
    """Return the strip, to be read in about the given direction."""
    return strip.turned(quarters_to(strip, direction))


def lines_along(strips: list[Strip], direction: float) -> list[Strip]:
    return [aligned(strip, direction) for strip in strips if not runs_across(strip, direction)]


def sample_lines(strips: list[Strip]) -> list[Strip]:
    """Return a few lines, spread over the longer half."""
    longer = sorted(strips, key=lambda strip: -strip.length / strip.height)[: max(SAMPLE_LINES, len(strips) // 2)]
    return longer[:: math.ceil(len(longer) / SAMPLE_LINES) or 1]


def mean_score(readings: list[LineReading]) -> float:
    """Return the score of some lines, in which each counts by the room that it has for letters."""
    weights = [reading.cutting.strip.length / reading.cutting.strip.height for reading in readings]
    return float(np.average([reading.score for reading in readings], weights=weights)) if readings else 0.0


def stands_upright(strips: list[Strip], skew: float, read: Callable[[Strip], LineReading]) -> bool:
    """Whether some level words of a figure read well. Its longest line is often the turned title of an axis."""
    level = sorted(lines_along(strips, skew), key=lambda strip: -strip.length / strip.height)[: 2 * SAMPLE_LINES]
    return any(reading.score >= UPRIGHT_SCORE and len(reading.text) > 2 for reading in map(read, level))


def find_direction(strips: list[Strip], skew: float, read: Callable[[Strip], LineReading]) -> int:
    """Return the direction in which most lines read, in quarter turns clockwise from left-to-right."""
    level, steep = (sum(strip.length for strip in lines_along(strips, angle)) for angle in (skew, skew + QUARTER))
    candidates = (1, 3, 0, 2) if steep > 1.5 * level else (0, 2, 1, 3)
    scores = {}
    for quarters in candidates:
        sample = sample_lines(lines_along(strips, skew + quarters * QUARTER))
        scores[quarters] = mean_score([read(strip) for strip in sample])
        if scores[quarters] >= UPRIGHT_SCORE or (len(scores) == 2 and max(level, steep) > 1.5 * min(level, steep)):
            break
    likeliest, best = candidates[0], max(scores, key=scores.__getitem__)
    is_better = scores[best] >= TURNED_SCORE and scores[best] > scores[likeliest] + TURN_MARGIN
    return best if is_better else likeliest


def unstack(reading: LineReading, direction: float, read: Callable[[Strip], LineReading]) -> list[LineReading]:
    """Return the cells, if a line across the page's direction is really a table's column of single figures."""
    runs = blank_runs(reading.cutting)
    if len(runs) < 3 or sum(map(str.isalpha, reading.text)) > len(reading.text) / 2:
        return []
    places = [reading.cutting.part(start, end) for (_, start), (end, _) in pairwise(runs)]
    places = [aligned(place, direction) for place in places]
    # Figures are taller than wide, unless they lie on their sides.
    if np.median([place.height / place.length for place in places]) < 1.1:
        return []
    cells = [read(place._replace(length=place.length + place.height, height=1.4 * place.height)) for place in places]
    return cells if mean_score(cells) > TURNED_SCORE else []

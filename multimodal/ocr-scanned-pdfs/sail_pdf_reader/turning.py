"""Find which way a page's lines run, by reading a few of them."""

import math
from collections.abc import Callable
from difflib import SequenceMatcher

import numpy as np

from .finding import Strip
from .ink import Cutting
from .models import CJK, Models
from .reading import Reading, read_line

Read = Callable[[Strip], Reading]

# A strip that is stubbier than this may be one tall character, so its shape does not tell its direction.
SLENDER = 2.0
SAMPLE_LINES = 5
# Lines score about 0.5 when read upside down, and nearly always more than this when read the right way up.
UPRIGHT_SCORE = 0.9
# A page is taken to be turned only if it then reads better by this much.
TURN_MARGIN = 0.1


def quarters_to(strip: Strip, direction: float) -> int:
    return round((direction - strip.angle) / (math.pi / 2)) % 4


def runs_across(strip: Strip, direction: float) -> bool:
    return quarters_to(strip, direction) % 2 == 1 and strip.length > SLENDER * strip.height


def aligned(strip: Strip, direction: float) -> Strip:
    return strip.turned(quarters_to(strip, direction))


def sample_lines(strips: list[Strip], direction: float) -> list[Strip]:
    """A few of the longer lines that run in a direction, from all over the page."""
    along = [aligned(strip, direction) for strip in strips if not runs_across(strip, direction)]
    longer = sorted(along, key=lambda strip: -strip.length / strip.height)[: max(SAMPLE_LINES, len(along) // 2)]
    return longer[:: math.ceil(len(longer) / SAMPLE_LINES) or 1]


def mean_score(readings: list[Reading]) -> float:
    weights = [reading.cutting.strip.length / reading.cutting.strip.height for reading in readings]
    return float(np.average([reading.score for reading in readings], weights=weights)) if readings else 0.0


def find_direction(strips: list[Strip], skew: float, read: Read) -> int:
    """The direction in which most lines read, in quarter turns clockwise from left-to-right."""
    upright_length = sum(strip.length for strip in strips if runs_across(strip, skew + math.pi / 2))
    sideways_length = sum(strip.length for strip in strips if runs_across(strip, skew))
    scores: dict[int, float] = {}
    for quarters in (1, 3, 0, 2) if sideways_length > upright_length else (0, 2, 1, 3):
        sample = sample_lines(strips, skew + quarters * math.pi / 2)
        scores[quarters] = mean_score([read(strip) for strip in sample])
        if scores[quarters] >= UPRIGHT_SCORE or (len(scores) == 2 and abs(upright_length - sideways_length) > 0):
            break
    likeliest = next(iter(scores))
    return max(scores, key=lambda quarters: scores[quarters] + TURN_MARGIN * (quarters == likeliest))


def is_written_downwards(models: Models, readings: list[Reading]) -> bool:
    """Whether these lines are vertical Chinese or Japanese.

    The recogniser reads such a line with its characters lying on their left sides, and does not tell.
    Given a quarter turn clockwise each, they stand up and read the same; standing characters would fall over.
    """
    reading = max(readings, key=lambda reading: len(CJK.findall(reading.text)))
    places = [match.start() for match in CJK.finditer(reading.text) if match[0].isalpha()][:12]
    if len(places) < 2 or 3 * len(CJK.findall(reading.text)) < len(reading.text):
        return False
    cutting = reading.cutting
    size = cutting.bottom - cutting.top
    band = np.pad(cutting.grey[cutting.top : cutting.bottom], [(0, 0), (size, size)], constant_values=255)
    inked = np.pad(cutting.ink.sum(axis=0), size)
    cells = []
    for column in reading.columns[places]:
        # The recogniser places a character only roughly: take the square near there whose edges cut least ink.
        lefts = np.arange(round(column + 0.15 * size), round(column + 0.85 * size) + 1)
        cost = inked[lefts - 1] + inked[np.minimum(lefts + size, len(inked) - 1)] + np.abs(lefts - lefts.mean()) / size
        left = lefts[cost.argmin()]
        cells.append(np.pad(np.rot90(band[:, left : left + size], -1), [(0, 0), (1, 1)], constant_values=255)[:size])
    grey = np.pad(np.hstack([cell for cell in cells if len(cell) == size]), size // 6, constant_values=255)
    turned = read_line(models, Cutting(cutting.strip, grey, grey < 128, size // 6, size // 6 + size))
    return SequenceMatcher(None, turned.text, "".join(reading.text[place] for place in places)).ratio() > 0.6

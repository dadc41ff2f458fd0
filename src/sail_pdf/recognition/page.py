"""Read a whole page: each step in turn."""

import math
from functools import cache
from typing import NamedTuple, TypedDict

import numpy as np

from sail_pdf.layout.arrange import arrange
from sail_pdf.layout.graphics import Graphics
from sail_pdf.layout.scripts import BEYOND_OCR
from sail_pdf.layout.words import BOLD, PlacedWord, corners_of, flat, half_turn, join_words, score_of

from . import tesseract
from .finding import Strip, find_strips
from .foreign import is_foreign, room_of
from .graphics import find_graphics
from .ink import cut
from .line import CAREFUL, Reading, read_again_if_unsure, read_line
from .models import Models, shared_models
from .picture import Picture, Render, take_picture
from .strays import find_strays, with_figures_mended
from .turning import QUARTER, aligned, find_direction, lines_along, mean_score, runs_across, unstack
from .vertical import is_vertical, read_vertically
from .words import ReadWord, are_bold, split_words

# Lines that score less are kept out of the layout, and come last.
LEGIBLE = 0.5
# On a page in an unknown script the figures read perfectly, and would make it look well read. So where the lines
# score less than the second of these, each score is capped: at LEGIBLE where they score the first.
UNREAD_PAGE = 0.2
WELL_READ_PAGE = 0.8
WELL_READ_BY_TESSERACT = 0.7  # in the wrong language it scores about 0.4


class ReaderWord(TypedDict):
    text: str
    score: float
    x: float  # this and the next three are fractions of the page's width and height
    y: float
    width: float
    height: float
    angle: float  # of the writing, in degrees clockwise from left-to-right


class ReaderLine(TypedDict):
    text: str
    score: float
    words: list[ReaderWord]


class Scan(NamedTuple):
    """What was read, in the picture's pixels and in no order."""

    lines: list[list[PlacedWord]]
    illegible: list[list[PlacedWord]]
    direction: float  # of most lines, in degrees
    is_vertical: bool
    rotation: int
    highest_score: float
    picture: Picture
    graphics: Graphics
    is_foreign: bool  # much of it is in a script that was not read


class FirstReading(NamedTuple):
    along: list[Reading]  # the lines that run the way most do
    across: list[Reading]
    direction: float  # of the former, in radians
    is_vertical: bool
    turns: int  # the quarter turns clockwise that the picture was given
    rotation: int  # in degrees


def read_lines(models: Models, picture: Picture, turns: int = 0) -> FirstReading:
    """Find the lines and read each quickly. A page that proves to be turned is set upright and begun again."""
    strips, skew = find_strips(models.detector, picture)

    @cache  # the lines that tell the direction are not read twice
    def read(strip: Strip) -> Reading:
        return read_line(models, cut(picture.grey, strip))

    quarters = find_direction(strips, skew, read)
    direction = skew + quarters * QUARTER
    along = lines_along(strips, direction)
    longest = sorted(along, key=lambda strip: strip.length)[-3:]
    vertical = bool(along) and is_vertical(models, [read(strip) for strip in longest])
    needed = (vertical - quarters) % 4
    if needed and not turns:  # the detector misses short lines that are not upright
        return read_lines(models, picture._replace(grey=np.rot90(picture.grey, -needed).copy()), needed)
    readings, across = [read(strip) for strip in along], []
    for strip in strips:
        if runs_across(strip, direction):
            reading = max(read(strip), read(strip.turned(2)), key=lambda reading: reading.score)
            cells = [] if vertical else unstack(reading, direction, read)
            readings += cells
            across += [] if cells else [reading]
    return FirstReading(readings, across, direction, vertical, turns, 90 * ((turns + needed) % 4))


def placed(word: ReadWord, shape: tuple[int, ...], turns: int, direction: float) -> PlacedWord:
    """A word in the picture as it was before it was turned."""
    place = aligned(word.place, direction)
    x, y, (height, width) = place.x, place.y, shape
    for _ in range(turns):
        x, y, height, width = y, width - x, width, height
    angle = half_turn(math.degrees(place.angle) - 90 * turns)
    return PlacedWord(word.text, x, y, place.length, place.height, angle, word.score)


def highest_score(page_score: float) -> float:
    if page_score >= WELL_READ_PAGE:
        return 1.0
    return float(np.interp(page_score, [0, UNREAD_PAGE, WELL_READ_PAGE], [0, LEGIBLE, WELL_READ_PAGE]))


def find_words(render: Render, languages: str = "") -> Scan:
    """`languages` are Tesseract's, which then reads the lines that our model cannot."""
    models, picture = shared_models(), take_picture(render)
    along, across, direction, vertical, turns, rotation = read_lines(models, picture)
    grey = np.ascontiguousarray(np.rot90(picture.grey, -turns))
    if vertical:
        along = [read_vertically(models, reading) for reading in along]
    elif mean_score(along) > UNREAD_PAGE:
        along = [read_again_if_unsure(models, reading) for reading in along]
    foreign, page_score = is_foreign(along), mean_score(along)
    if languages and foreign and tesseract.is_upside_down(along, grey, languages):
        along = [read_line(models, cut(grey, reading.cutting.strip.turned(2))) for reading in along]
        direction, rotation = direction + math.pi, (rotation + 180) % 360
    found = list(map(split_words, along))
    if languages:
        found = tesseract.with_other_scripts(along, found, languages, foreign)
        scores = list(map(tesseract.score_of, found))
        page_score = float(np.average(scores, weights=list(map(room_of, along)))) if along else 0
        foreign &= page_score < WELL_READ_BY_TESSERACT or not any(
            BEYOND_OCR.search(w.text) for own in found for w in own
        )
    strays: list[ReadWord] = []
    if not vertical and not foreign:
        strays = find_strays(grey, found, direction, lambda strip: read_line(models, cut(grey, strip), CAREFUL))
    found = [*with_figures_mended(found, direction), *map(split_words, across), *([word] for word in strays)]
    angles = [reading.cutting.strip.angle for reading in along + across] + [direction] * len(strays)
    read = [(words, angle) for words, angle in zip(found, angles, strict=True) if words]
    lines = [
        [
            placed(word, grey.shape, turns, angle)._replace(style=BOLD * bold)
            for word, bold in zip(words, bolds, strict=True)
        ]
        for (words, angle), bolds in zip(read, are_bold([words for words, _ in read]), strict=True)
    ]
    legible, illegible = ([line for line in lines if (line_score(line) >= LEGIBLE) == kind] for kind in (True, False))
    direction = half_turn(math.degrees(direction) - 90 * turns)
    em = float(np.median([word.height for word in flat(legible)] or [0]))
    graphics = find_graphics(picture.grey, corners_of(flat(legible)), em) if len(legible) > 1 else Graphics()
    return Scan(
        legible, illegible, direction, vertical, rotation, highest_score(page_score), picture, graphics, foreign
    )


def line_score(words: list[PlacedWord]) -> float:
    return score_of(words) or 0.0


def as_fractions(word: PlacedWord, shape: tuple[int, ...]) -> ReaderWord:
    left, top, right, bottom = np.clip(np.divide(word.corners(), shape[::-1] * 2), 0, 1).tolist()
    text, score, angle = word.text, word.score or 0.0, word.angle
    return ReaderWord(text=text, score=score, x=left, y=top, width=right - left, height=bottom - top, angle=angle)


def read_page(render: Render) -> tuple[list[ReaderLine], int]:
    """The lines of a page in reading order, and the clockwise turn in degrees that makes it upright.

    `render(pixels)` gives the page as an RGB array of about so many pixels.
    """
    scan = find_words(render)
    rows = [
        line.words
        for block in arrange(scan.lines, scan.direction, scan.is_vertical, scan.graphics)
        for line in block.lines
    ]
    return [
        {
            "text": join_words(row),
            "score": min(line_score(row), scan.highest_score),
            "words": [as_fractions(word, scan.picture.grey.shape) for word in row],
        }
        for row in rows + scan.illegible
    ], scan.rotation

"""Read a whole page: each step in turn."""

import math
from functools import cache
from typing import NamedTuple, TypedDict

import numpy as np

from sail_pdf.layout.boxes import Box, merge, split_at_gutters
from sail_pdf.layout.ordering import order_boxes

from .finding import Strip, find_strips
from .ink import cut
from .models import Models, shared_models
from .picture import Picture, Render, take_picture
from .reading import Reading, read_again_if_unsure, read_line
from .turning import QUARTER, aligned, find_direction, lines_along, mean_score, runs_across, unstack
from .vertical import is_vertical, read_vertically
from .words import Word, join_words, line_score, split_words

# Lines that score less are kept out of the layout, and come last.
LEGIBLE = 0.5
# On a page in an unknown script the figures read perfectly, and would make it look well read. So where the lines
# score less than the second of these, each score is capped: at LEGIBLE where they score the first.
UNREAD_PAGE = 0.2
WELL_READ_PAGE = 0.8


class PlacedWord(TypedDict):
    text: str
    score: float
    x: float  # this and the next three are fractions of the page's width and height
    y: float
    width: float
    height: float
    angle: float  # of the writing, in degrees clockwise from left-to-right


class Line(TypedDict):
    text: str
    score: float
    words: list[PlacedWord]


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


def upright_box(word: Word, direction: float, number: int = 0) -> Box:
    """A word's box on the page turned until writing in that direction runs from left to right."""
    place, cos, sin = aligned(word.place, direction), math.cos(direction), math.sin(direction)
    x, y = place.x * cos + place.y * sin, place.y * cos - place.x * sin
    half_length, half_height = place.length / 2, place.height / 2
    return Box(x - half_length, y - half_height, x + half_length, y + half_height, word.text, (number,))


def order_lines(lines: list[list[Word]], direction: float) -> list[list[Word]]:
    """Lines that run one way, as rows in reading order. Vertical ones are thereby taken from right to left."""
    words = [word for line in lines for word in line]
    boxes = (upright_box(word, direction, number) for number, word in enumerate(words))
    rows = order_boxes(split_at_gutters([[next(boxes) for _ in line] for line in lines]))
    return [[words[number] for box in row for number in box.words] for row in rows]


def insert_crosswise(rows: list[list[Word]], line: list[Word], skew: float) -> None:
    """Put a line that runs across the others before the rows beneath it, or last if there are rows beside it."""
    own, *others = (merge([upright_box(word, skew) for word in row]) for row in (line, *rows))
    is_beside = any(abs(box.middle - own.middle) < 1.5 * box.height for box in others if box.width > box.height)
    beneath = [index for index, box in enumerate(others) if box.top > own.middle]
    is_before_all = beneath and len(beneath) == len(others) - beneath[0]
    rows.insert(beneath[0] if is_before_all and not is_beside else len(rows), line)


def place_word(word: Word, shape: tuple[int, ...], turns: int) -> PlacedWord:
    """A word with its box on the page as it was before it was turned."""
    place = word.place
    along, across = np.array([[-1, 1, 1, -1], [-1, -1, 1, 1]]) / 2
    xs, ys = place.locate(along * place.length, across * place.height)
    height, width = shape[::-1] if turns % 2 else shape
    xs, ys = np.clip(xs / width, 0, 1), np.clip(ys / height, 0, 1)
    for _ in range(turns):
        xs, ys = ys, 1 - xs
    return {
        "text": word.text,
        "score": word.score,
        "x": float(xs.min()),
        "y": float(ys.min()),
        "width": float(np.ptp(xs)),
        "height": float(np.ptp(ys)),
        "angle": 180.0 - (180 - math.degrees(place.angle) + 90 * turns) % 360 % 360,
    }


def highest_score(page_score: float) -> float:
    if page_score >= WELL_READ_PAGE:
        return 1.0
    return float(np.interp(page_score, [0, UNREAD_PAGE, WELL_READ_PAGE], [0, LEGIBLE, WELL_READ_PAGE]))


def read_page(render: Render) -> tuple[list[Line], int]:
    """The lines of a page in reading order, and the clockwise turn in degrees that makes it upright.

    `render(pixels)` gives the page as an RGB array of about so many pixels.
    """
    models, picture = shared_models(), take_picture(render)
    along, across, direction, vertical, turns, rotation = read_lines(models, picture)
    if vertical:
        along = [read_vertically(models, reading) for reading in along]
    elif mean_score(along) > UNREAD_PAGE:
        along = [read_again_if_unsure(models, reading) for reading in along]
    ceiling = highest_score(mean_score(along))

    lines, cross_lines = ([words for words in map(split_words, readings) if words] for readings in (along, across))
    rows = order_lines([line for line in lines if line_score(line) >= LEGIBLE], direction)
    for line in cross_lines:
        if line_score(line) >= LEGIBLE:
            insert_crosswise(rows, line, direction - vertical * QUARTER)
    rows += [line for line in lines + cross_lines if line_score(line) < LEGIBLE]
    return [
        {
            "text": join_words(row),
            "score": min(line_score(row), ceiling),
            "words": [place_word(word, picture.grey.shape, turns) for word in row],
        }
        for row in rows
    ], rotation

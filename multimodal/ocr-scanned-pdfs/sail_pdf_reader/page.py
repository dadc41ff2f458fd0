"""Read a whole page: each step in turn."""

import math
from functools import cache
from typing import TypedDict

import numpy as np

from .finding import Strip, find_strips
from .ink import cut
from .layout import Box, split_at_gutters
from .models import shared_models
from .ordering import order_boxes
from .picture import Render, take_picture
from .reading import Reading, read_again_if_unsure, read_line
from .turning import aligned, find_direction, is_written_downwards, runs_across
from .words import Word, join_words, split_words

# Lines that score less are kept out of the layout, and come last.
LEGIBLE = 0.5


class PlacedWord(TypedDict):
    text: str
    score: float
    x: float
    y: float
    width: float
    height: float
    angle: float


class Line(TypedDict):
    text: str
    score: float
    words: list[PlacedWord]


def upright_box(word: Word, number: int, direction: float) -> Box:
    """A word's box on the page turned until writing in that direction runs from left to right."""
    place, cos, sin = aligned(word.place, direction), math.cos(direction), math.sin(direction)
    x, y = place.x * cos + place.y * sin, place.y * cos - place.x * sin
    return Box(
        x - place.length / 2, y - place.height / 2, x + place.length / 2, y + place.height / 2, word.text, (number,)
    )


def order_lines(lines: list[list[Word]], direction: float) -> list[list[Word]]:
    words = [word for line in lines for word in line]
    boxes = iter([upright_box(word, number, direction) for number, word in enumerate(words)])
    rows = order_boxes(split_at_gutters([[next(boxes) for _ in line] for line in lines]))
    return [[words[number] for box in row for number in box.words] for row in rows]


def place_word(word: Word, shape: tuple[int, ...]) -> PlacedWord:
    place = word.place
    xs, ys = place.locate(
        np.array([-0.5, 0.5, 0.5, -0.5]) * place.length, np.array([-0.5, -0.5, 0.5, 0.5]) * place.height
    )
    xs, ys = np.clip(xs / shape[1], 0, 1), np.clip(ys / shape[0], 0, 1)
    return {
        "text": word.text,
        "score": word.score,
        "x": float(xs.min()),
        "y": float(ys.min()),
        "width": float(np.ptp(xs)),
        "height": float(np.ptp(ys)),
        "angle": 180 - (180 - math.degrees(place.angle)) % 360,
    }


def line_score(words: list[Word]) -> float:
    return float(np.average([word.score for word in words], weights=[len(word.text) for word in words]))


def read_page(render: Render) -> tuple[list[Line], int]:
    """The lines of a page in reading order, and the clockwise turn in degrees that makes it upright."""
    models, picture = shared_models(), take_picture(render)
    strips, skew = find_strips(models.detector, picture)
    if not strips:
        return [], 0

    @cache  # the lines that tell the direction are not read twice
    def read(strip: Strip) -> Reading:
        return read_line(models, cut(picture.grey, strip))

    quarters = find_direction(strips, skew, read)
    direction = skew + quarters * math.pi / 2
    along = [read(aligned(strip, direction)) for strip in strips if not runs_across(strip, direction)]
    across = [
        max(read(strip), read(strip.turned(2)), key=lambda reading: reading.score)
        for strip in strips
        if runs_across(strip, direction)
    ]
    rotation = 90 * ((bool(along) and is_written_downwards(models, along)) - quarters) % 360
    along_lines, across_lines = (
        [words for reading in readings if (words := split_words(read_again_if_unsure(models, reading)))]
        for readings in (along, across)
    )
    rows = order_lines([line for line in along_lines if line_score(line) >= LEGIBLE], direction)
    rows += across_lines + [line for line in along_lines if line_score(line) < LEGIBLE]
    shape = picture.grey.shape
    return [
        {"text": join_words(row), "score": line_score(row), "words": [place_word(word, shape) for word in row]}
        for row in rows
    ], rotation

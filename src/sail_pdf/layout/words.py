"""Words, as both typed and scanned pages give them, and the lines and blocks that layout makes of them."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from .boxes import Box
from .scripts import CJK

CELL_GAP = 1.5  # line heights; a gap this wide parts two cells of a table even in Chinese or Japanese
BOLD, ITALIC, MONO = 1, 2, 4

Angle = TypeVar("Angle", float, np.ndarray)


class Word(NamedTuple):
    text: str
    x: float  # of its centre
    y: float
    length: float
    height: float
    angle: float  # of the writing, in degrees clockwise from left-to-right
    score: float | None = None  # None if it is typed
    style: int = 0

    def corners(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom of the upright box around it."""
        cos, sin = abs(math.cos(math.radians(self.angle))), abs(math.sin(math.radians(self.angle)))
        dx, dy = (self.length * cos + self.height * sin) / 2, (self.length * sin + self.height * cos) / 2
        return self.x - dx, self.y - dy, self.x + dx, self.y + dy


class Line(NamedTuple):
    """A row in reading order, with its box on the page turned upright."""

    words: list[Word]
    text: str
    box: Box


class Cell(NamedTuple):
    row: int
    column: int
    rows: int
    columns: int
    header: bool
    text: str


@dataclass
class Block:
    kind: str
    lines: list[Line]
    cells: list[Cell] | None = None
    level: int | None = None


def half_turn(angle: Angle) -> Angle:
    """The same direction, over -180 and up to 180."""
    return 180.0 - (180 - angle) % 360 % 360


def upright_boxes(words: list[Word], direction: float, first: int = 0) -> list[Box]:
    """The boxes on a page that is turned until writing in that direction runs from left to right."""
    cos, sin = math.cos(math.radians(direction)), math.sin(math.radians(direction))
    boxes = []
    for number, (text, x, y, length, height, angle, _, _) in enumerate(words, first):
        if angle != direction and 45 < (angle - direction) % 180 < 135:
            length, height = height, length
        x, y, length, height = x * cos + y * sin, y * cos - x * sin, length / 2, height / 2
        boxes.append(Box(x - length, y - height, x + length, y + height, text, (number,)))
    return boxes


def score_of(words: list[Word]) -> float | None:
    """The mean score of the letters that came from OCR."""
    scored = [(word.score, len(word.text)) for word in words if word.score is not None]
    return sum(score * length for score, length in scored) / sum(length for _, length in scored) if scored else None


def join_words(words: list[Word]) -> str:
    """A row's text. OCR knows no spaces between CJK characters."""
    if all(word.score is None for word in words):
        return " ".join([word.text for word in words])
    text = words[0].text
    for one, other in pairwise(words):
        is_joined = False
        if CJK.match(one.text[-1]) and CJK.match(other.text[0]):
            gap = math.hypot(other.x - one.x, other.y - one.y) - (one.length + other.length) / 2
            is_joined = gap < CELL_GAP * one.height
        text += other.text if is_joined else f" {other.text}"
    return text

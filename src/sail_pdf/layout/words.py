"""Words, as both typed and scanned pages give them, and the lines and blocks that layout makes of them."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from .boxes import Box
from .pairs import areas_of, overlapping, shared_sides
from .scripts import CJK

CELL_GAP = 1.5  # line heights; a gap this wide parts two cells of a table even in Chinese or Japanese
WATERMARK_SIZE, WATERMARK_SLANT = 2.5, 20  # times the height of the words beneath it, and degrees against them
LEAST_HEIGHT = 1e-3  # of a word, so that nothing is divided by zero
COVERED = 0.4  # of a word, for it to lie on another
BOLD, ITALIC, MONO, COLOURED = 1, 2, 4, 8
STRUCK, RAISED, LOWERED, MATH = 32, 64, 128, 256

Angle = TypeVar("Angle", float, np.ndarray)


class PlacedWord(NamedTuple):
    text: str
    x: float  # of its centre
    y: float
    length: float
    height: float
    angle: float  # of the writing, in degrees clockwise from left-to-right
    score: float | None = None  # None if it is typed
    style: int = 0
    given_box: tuple[float, float, float, float] | None = None  # from a reader that tells only this
    link: str | None = None  # a URL, or "#page=N"
    indexed: str | None = None  # its text with raised and lowered parts marked, such as x_{i}^{2}

    def corners(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom of the upright box around it."""
        if self.given_box:
            return self.given_box
        cos, sin = abs(math.cos(math.radians(self.angle))), abs(math.sin(math.radians(self.angle)))
        dx, dy = (self.length * cos + self.height * sin) / 2, (self.length * sin + self.height * cos) / 2
        return self.x - dx, self.y - dy, self.x + dx, self.y + dy


class Line(NamedTuple):
    """A row in reading order, with its box on the page turned upright."""

    words: list[PlacedWord]
    text: str
    box: Box


class GridCell(NamedTuple):
    row: int
    column: int
    rows: int
    columns: int
    header: bool
    text: str
    words: tuple[PlacedWord, ...] = ()  # the very objects that the region's lines hold
    indent: int = 0


@dataclass
class Region:
    kind: str
    lines: list[Line]
    cells: list[GridCell] | None = None
    size: float | None = None  # of a paragraph's type
    style: int = 0
    box: tuple[float, float, float, float] | None = None  # its corners on the page, where its words do not tell them
    markup: str | None = None  # a formula's text, with its fractions and indices marked
    is_nearly_heading: bool = False  # the model had it as a second choice


def half_turn(angle: Angle) -> Angle:
    """The same direction, over -180 and up to 180."""
    return 180.0 - (180 - angle) % 360 % 360


def upright_boxes(words: list[PlacedWord], direction: float, first: int = 0) -> list[Box]:
    """The boxes on a page that is turned until writing in that direction runs from left to right."""
    cos, sin = math.cos(math.radians(direction)), math.sin(math.radians(direction))
    boxes = []
    for number, (text, x, y, length, height, angle, *_) in enumerate(words, first):
        if angle != direction and 45 < (angle - direction) % 180 < 135:
            length, height = height, length
        x, y, length, height = x * cos + y * sin, y * cos - x * sin, length / 2, max(height, LEAST_HEIGHT) / 2
        boxes.append(Box(x - length, y - height, x + length, y + height, text, (number,)))
    return boxes


def score_of(words: list[PlacedWord]) -> float | None:
    """The mean score of the letters that came from OCR."""
    scored = [(word.score, len(word.text)) for word in words if word.score is not None]
    return sum(score * length for score, length in scored) / sum(length for _, length in scored) if scored else None


def join_words(words: list[PlacedWord]) -> str:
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


def corners_of(words: list[PlacedWord]) -> np.ndarray:
    """A row of `PlacedWord.corners` for each."""
    if any(word.given_box for word in words):
        return np.array([word.corners() for word in words])
    x, y, length, height, angle = np.array([word[1:6] for word in words], float).reshape(-1, 5).T
    cos, sin = np.abs(np.cos(np.radians(angle))), np.abs(np.sin(np.radians(angle)))
    dx, dy = (length * cos + height * sin) / 2, (length * sin + height * cos) / 2
    return np.stack([x - dx, y - dy, x + dx, y + dy], axis=1)


def flat(lines: list[list[PlacedWord]]) -> list[PlacedWord]:
    return [word for line in lines for word in line]


def letters_in(lines: list[list[PlacedWord]]) -> int:
    return sum([len(word.text) for line in lines for word in line])


def without_words(lines: list[list[PlacedWord]], unwanted: set[PlacedWord]) -> list[list[PlacedWord]]:
    return [kept for line in lines if (kept := [word for word in line if word not in unwanted])] if unwanted else lines


def clear_of(lines: list[list[PlacedWord]], others: list[list[PlacedWord]]) -> list[list[PlacedWord]]:
    """Without the words that lie mostly on the others. A watermark is far larger than those beneath it, or slanted."""
    words, rivals = flat(lines), flat(others)
    corners, rival_corners = corners_of(words), corners_of(rivals)
    word, rival = overlapping(corners, rival_corners)
    heights, angles = np.array([(each.height, each.angle) for each in words]).reshape(-1, 2)[word].T
    rival_heights, rival_angles = np.array([(each.height, each.angle) for each in rivals]).reshape(-1, 2)[rival].T
    is_alike = (rival_heights < WATERMARK_SIZE * heights) & (np.abs(half_turn(rival_angles - angles)) < WATERMARK_SLANT)
    word, rival = word[is_alike], rival[is_alike]
    shared = np.bincount(word, shared_sides(corners[word], rival_corners[rival]).prod(axis=1), len(words))
    is_covered = shared > COVERED * areas_of(corners)
    return without_words(lines, {words[index] for index in np.flatnonzero(is_covered)})

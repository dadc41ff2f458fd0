"""The words of a page that run in one direction, on the page turned that way."""

import math
from dataclasses import dataclass, field

import numpy as np

from .boxes import Box, merge
from .direction import reading_order, runs_leftwards
from .scripts import RIGHT_TO_LEFT
from .words import Line, PlacedWord, join_words, upright_boxes


@dataclass
class Sheet:
    """Right-to-left pages are mirrored."""

    direction: float
    is_mirrored: bool
    words: list[PlacedWord] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)

    @property
    def turn(self) -> np.ndarray:
        """The matrix that takes a row of x and y from the page to this sheet. Its transpose takes it back."""
        cos, sin = math.cos(math.radians(self.direction)), math.sin(math.radians(self.direction))
        return np.array([[-cos if self.is_mirrored else cos, -sin], [-sin if self.is_mirrored else sin, cos]])

    def upright(self, boxes: np.ndarray) -> np.ndarray:
        """Rows of x and y twice, such as a rule's ends, on this sheet and with the lesser corner first."""
        return np.sort(boxes.reshape(-1, 2, 2) @ self.turn, axis=1).reshape(-1, 4)

    def add(self, line: list[PlacedWord]) -> list[Box]:
        boxes = upright_boxes(line, self.direction, len(self.words))
        if self.is_mirrored:
            boxes = [box._replace(left=-box.right, right=-box.left) for box in boxes]
        self.words += line
        self.boxes += boxes
        return boxes[::-1] if self.is_mirrored else boxes

    def line_of(self, row: list[Box]) -> Line:
        words = [self.words[number] for box in row for number in box.words]
        text = join_words(words)
        if self.is_mirrored or RIGHT_TO_LEFT.search(text):
            words = words[::-1] if self.is_mirrored else words
            texts = [word.text for word in words]
            leftwards = runs_leftwards(texts) or (self.is_mirrored and (len(row) > 1 or RIGHT_TO_LEFT.search(text)))
            words = [words[index] for index in reading_order(texts, bool(leftwards))]
            text = join_words(words)
        return Line(words, text, merge(row))

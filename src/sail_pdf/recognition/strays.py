"""Use a table's rows and columns to find lone signs that the detector passes over, and to check its figures.

Distances are measured in heights of a word's ink.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator

import cv2
import numpy as np

from sail_pdf.layout.pairs import merged, overlapping
from sail_pdf.layout.scripts import CJK
from sail_pdf.layout.wording import YEAR, is_figure

from .figures import DOUBTFUL
from .finding import Strip
from .line import LineReading
from .words import ReadWord

FEWEST_CELLS, MOST_STRAYS = 4, 400
COLUMN_REACH = 14
CONTRAST = 25  # shades
SIGN = re.compile(r"[-+−–]?\d{1,3}%?|[-+xX×✓√*†%<>≤≥=]")
LEAST_SCORE, DASH_SCORE = 0.6, 0.9
FEWEST_ALIKE, MOSTLY = 3, 0.75  # so many of a column's other figures, and this share of them, show its form
WHOLE_NUMBER = re.compile(r"[-−–]?\d{2,}%?")
DECIMAL = re.compile(r"[-−–]?\d*\.(\d+)%?")
ENDS_LIKE_PERCENT = re.compile(r"([-−–]?(?:\d+\.)?\d+)[2479]6")
LOOK_ALIKES = {"O": "0", "o": "0", "l": "1", "I": "1", "十": "+", "一": "-", "く": "<", "〈": "<", "〉": ">"}


class Grid:
    """A page's words, turned level."""

    def __init__(self, lines: list[list[ReadWord]], angle: float) -> None:
        self.turn = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
        self.words = [word for line in lines for word in line]
        centres = np.array([(word.place.x, word.place.y) for word in self.words]).reshape(-1, 2)
        sides = np.array([(word.place.length, word.place.height) for word in self.words]).reshape(-1, 2)
        self.em = float(np.median(sides[:, 1])) if self.words else 1
        self.boxes = self.level(centres, sides)
        self.is_cell = np.array([len(line) <= 3 or is_figure(word.text) for line in lines for word in line], bool)

    def level(self, centres: np.ndarray, sides: np.ndarray) -> np.ndarray:
        return np.concatenate([centres @ self.turn - sides / 2, centres @ self.turn + sides / 2], axis=1)

    def in_column(self, box: np.ndarray) -> np.ndarray:
        left, top, right, bottom = self.boxes.T
        distances = np.abs(top + bottom - box[1] - box[3]) / 2 / self.em
        is_in_line = (left < box[2] + self.em / 2) & (right > box[0] - self.em / 2)
        return np.flatnonzero(self.is_cell & is_in_line & (distances > 0.8) & (distances < COLUMN_REACH))

    def texts_in_column(self, box: np.ndarray) -> list[str]:
        return [self.words[index].text for index in self.in_column(box)]

    def text_after(self, box: np.ndarray) -> str:
        """Return the next word in a box's row, or nothing."""
        left, top, _, bottom = self.boxes.T
        following = np.flatnonzero((np.abs(top + bottom - box[1] - box[3]) < self.em) & (left > box[0] + 1))
        return self.words[following[left[following].argmin()]].text if len(following) else ""

    def is_empty_cell(self, box: np.ndarray) -> bool:
        """Whether a place has words further along its row, and others above or below."""
        left, top, right, bottom = self.boxes.T
        gaps = np.maximum(left - box[2], box[0] - right)[np.abs(top + bottom - box[1] - box[3]) < 0.8 * self.em]
        return bool(len(gaps) and gaps.min() > 1.2 * self.em and len(self.in_column(box)))


def unread_marks(grey: np.ndarray, grid: Grid) -> Iterator[np.ndarray]:
    """Yield level boxes around the ink that is in no word, and has the size of a sign or two."""
    em = grid.em
    ink = cv2.adaptiveThreshold(grey, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 2 * round(em) + 3, CONTRAST)
    stats = cv2.connectedComponentsWithStats(ink)[2][1:]
    width, height = stats[:, 2:4].T / em
    stats = stats[(np.maximum(width, height) > 0.25) & (width < 1.6) & (height < 1.4)]
    marks = grid.level(stats[:, :2] + stats[:, 2:4] / 2, stats[:, 2:4])
    marks = np.delete(marks, overlapping(marks, grid.boxes)[0], axis=0)
    reach = 0.35 * em * np.array([-1, -0.5, 1, 0.5])
    groups = merged(marks + reach) - reach if len(marks) < MOST_STRAYS else marks[:0]
    # The pieces of a dashed rule have each other for neighbours.
    is_alone = (
        np.bincount(overlapping(groups + em * np.array([-2, -0.3, 2, 0.3]), groups)[0], minlength=len(groups)) == 1
    )
    is_small = (groups[:, 2:] - groups[:, :2] < em * np.array([2.5, 1.4])).all(axis=1)
    boxes = np.array([box for box in groups[is_alone & is_small] if grid.is_empty_cell(box)]).reshape(-1, 4)
    for box in boxes:
        has_company = ((boxes[:, 0] < box[2]) & (boxes[:, 2] > box[0])).sum() > 1
        if has_company or any(map(is_figure, grid.texts_in_column(box))):
            yield box


def find_strays(
    grey: np.ndarray, lines: list[list[ReadWord]], angle: float, read: Callable[[Strip], LineReading]
) -> list[ReadWord]:
    if sum(len(line) <= 3 for line in lines) < FEWEST_CELLS:
        return []
    grid, found = Grid(lines, angle), []
    for box in unread_marks(grey, grid):
        x, y = (grid.turn @ (box[:2] + box[2:]) / 2).tolist()
        width, height = (box[2:] - box[:2]).tolist()
        place = Strip(x, y, angle, width, grid.em)
        if height < 0.3 * grid.em and 1.7 * height < width < 1.6 * grid.em:
            found.append(ReadWord("-" if width < 0.55 * grid.em else "–", DASH_SCORE, place, 0))
        elif height > 0.45 * grid.em:
            reading = read(place._replace(length=width + grid.em, height=max(1.5 * grid.em, height + 4)))
            text = LOOK_ALIKES.get(reading.text.strip(), reading.text.strip())
            if SIGN.fullmatch(text) and reading.score > LEAST_SCORE:
                found.append(ReadWord(text, reading.score, place, 0))
    return found


def as_lone_figure(word: ReadWord, column: list[str]) -> ReadWord:
    """In a column of figures, take an O for a nought, an l for a one, and a Chinese ten for a plus."""
    others = [text for text in column if text not in LOOK_ALIKES]
    is_alien = not word.text.isascii() and not any(map(CJK.search, others)) and len(others) > 1
    if is_alien or 2 * sum(map(is_figure, others)) > len(others):
        return word._replace(text=LOOK_ALIKES[word.text])
    return word


def as_dollar(word: ReadWord, box: np.ndarray, grid: Grid) -> ReadWord:
    """Take an S for the dollar sign that stands apart from its amount, unless its column has other letters."""
    is_lettered = any(len(text) <= 2 and text.isalpha() and text != "S" for text in grid.texts_in_column(box))
    return word._replace(text="$") if is_figure(grid.text_after(box)) and not is_lettered else word


def like_its_column(word: ReadWord, column: list[str]) -> ReadWord:
    """Doubt a figure that lacks the per cent sign or the decimals of the others, and mend it if its ink agrees."""
    others = [text for text in column if is_figure(text) and any(map(str.isdigit, text))]
    doubted = word._replace(score=min(word.score, DOUBTFUL))
    blurred = ENDS_LIKE_PERCENT.fullmatch(word.text)
    shares = sum(text.endswith("%") for text in others)
    are_all_shares = all(text.endswith("%") or ENDS_LIKE_PERCENT.fullmatch(text) for text in others)
    if blurred and are_all_shares and shares > 1 and len(others) >= FEWEST_ALIKE:
        return doubted._replace(text=blurred[1] + "%")
    if not WHOLE_NUMBER.fullmatch(word.text) or YEAR.fullmatch(word.text):
        return word
    decimals = Counter(len(decimal[1]) for decimal in map(DECIMAL.fullmatch, others) if decimal)
    for places, count in decimals.most_common(1):
        if count >= max(FEWEST_ALIKE, MOSTLY * len(others)) and sum(map(str.isdigit, word.text)) > places:
            mended = DECIMAL.fullmatch(word.with_point)
            return doubted._replace(text=word.with_point) if mended and len(mended[1]) == places else doubted
    return word


def with_figures_mended(lines: list[list[ReadWord]], angle: float) -> list[list[ReadWord]]:
    """Check each cell of a table against the others in its column."""
    grid, mended = Grid(lines, angle), {}
    alone = {line[0] for line in lines if len(line) == 1}
    has_dollars = any(word.text.startswith("$") for word in grid.words)
    for word, box in zip(grid.words, grid.boxes, strict=True):
        if word.text == "S" and has_dollars:
            mended[word] = as_dollar(word, box, grid)
        elif word.text in LOOK_ALIKES and word in alone:
            mended[word] = as_lone_figure(word, grid.texts_in_column(box))
        elif WHOLE_NUMBER.fullmatch(word.text) or ENDS_LIKE_PERCENT.fullmatch(word.text):
            mended[word] = like_its_column(word, grid.texts_in_column(box))
    return [[mended.get(word, word) for word in line] for line in lines]

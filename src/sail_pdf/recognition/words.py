"""Divide a line that has been read into words, each with the place of its ink."""

import re
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from sail_pdf.layout.typeface import ink_per_em
from sail_pdf.layout.words import CELL_GAP

from .finding import Strip
from .ink import blank_runs, is_speck
from .line import LETTER_REACH, Reading

# In line heights: a gap this wide parts two words even where the recogniser saw no space.
WORD_GAP = 0.6
# Dirt beside a line reads as some sign, so a word of one sign that scores less is left out.
SINGLE_SIGN = 0.5
# Bold type has strokes so many times as thick as most of its page.
BOLD_STROKE = 1.22
# The dots that lead the eye across a table of contents or a price list. An ellipsis has fewer.
LEADER = re.compile(r"(?:[.·…] *){5,}|(?:… *){3,}")
# In a tight table, two amounts may be read as one.
FUSED_NUMBERS = re.compile(r"\d,\d{3}(?=\d{1,3},\d{3})")
BARE_FIGURE = re.compile(r"[.·]?(?=\d)")


class ReadWord(NamedTuple):
    text: str
    score: float
    place: Strip
    stroke: float  # how thick its letters' strokes are, in ems


def find_space(runs: list[list[int]], before: float, after: float, height: int) -> tuple[float, float]:
    """The blank of a space between two characters. They are placed only roughly, so it may lie a little outside."""
    middle, first, last = float(before + after) / 2, float(before - 0.25 * height), float(after + 0.25 * height)
    near = [(start, end) for start, end in runs if end > first and start < last]
    widest = max((end - start for start, end in near), default=0)
    wide = [(start, end) for start, end in near if end - start > 0.6 * widest]
    return min(wide, key=lambda run: abs(sum(run) / 2 - middle), default=(middle, middle))


def find_breaks(reading: Reading, text: str) -> dict[int, tuple[float, float]]:
    """For the index of each word's first character, and for the text's end: the blank columns before it."""
    runs = blank_runs(reading.cutting)
    inner, height = runs[1:-1].tolist(), reading.cutting.height
    widths = [end - start for start, end in inner]
    runs_before = np.searchsorted(runs[1:-1].mean(axis=1), reading.columns).tolist()
    # Type that is spaced out has wide gaps between all its letters.
    wide = max(WORD_GAP * height, 2.5 * median(widths)) if len(widths) > 2 else CELL_GAP * height
    letters = [index for index, character in enumerate(text) if not character.isspace()]
    breaks = {letters[0]: tuple(runs[0]), len(text): tuple(runs[-1])}
    for before, after in pairwise(letters):
        if after > before + 2:  # a leader or a rule was taken out, and the words' own reach will bound them
            breaks[after] = (np.inf, 0)
        elif after > before + 1:
            breaks[after] = find_space(inner, reading.columns[before], reading.columns[after], height)
        else:
            widest = max(range(runs_before[before], runs_before[after]), key=widths.__getitem__, default=None)
            if widest is not None and widths[widest] > wide:
                breaks[after] = tuple(inner[widest])
    for number in FUSED_NUMBERS.finditer(text):
        breaks[number.end()] = find_space(
            inner, reading.columns[number.end() - 1], reading.columns[number.end()], height
        )
    return breaks


def without_rules(reading: Reading) -> str:
    """The text with spaces for what was read in leaders and in the rules between columns."""
    characters = list(LEADER.sub(lambda leader: " " * len(leader[0]), reading.text))
    for rule in reading.cutting.rules if characters else ():
        nearest = int(np.abs(reading.columns - rule).argmin())
        if characters[nearest] in "|1lI![]" and abs(reading.columns[nearest] - rule) < 0.3 * reading.cutting.height:
            characters[nearest] = " "
    return "".join(characters)


def stroke_measures(reading: Reading) -> tuple[np.ndarray, np.ndarray]:
    """The ink and the length of its outline, each added up to each column. Shades make them finer than a pixel."""
    cutting = reading.cutting
    rows = slice(max(0, cutting.top - 1), cutting.bottom + 1)
    grey = cutting.grey[rows].astype(np.float32)
    ink = (np.median(grey[~cutting.ink[rows]]) if not cutting.ink[rows].all() else 255) - grey
    ink = (ink / max(ink.max(), 1) - 0.15).clip(0) * cv2.dilate(
        cutting.ink[rows].view(np.uint8), np.ones((3, 3), np.uint8)
    )
    return np.cumsum(ink.sum(axis=0)), np.cumsum(np.abs(np.diff(ink, axis=1, prepend=0)).sum(axis=0))


def has_minus(reading: Reading, digit: int) -> bool:
    """Whether a line's ink begins with a bar at half height, just before a digit. The model may lose a small one."""
    cutting, runs = reading.cutting, blank_runs(reading.cutting)
    if len(runs) < 3 or not 0 < reading.columns[digit] - runs[1, 0] < 0.9 * cutting.height:
        return False
    rows = np.flatnonzero(cutting.ink[cutting.top : cutting.bottom, runs[0, 1] : runs[1, 0]].any(axis=1))
    is_bar = len(rows) < 0.3 * cutting.height and runs[1, 0] - runs[0, 1] > max(1.2 * len(rows), 0.2 * cutting.height)
    return bool(is_bar and 0.35 < rows.mean() / cutting.height < 0.75)


def split_words(reading: Reading) -> list[ReadWord]:
    text = without_rules(reading)
    if not text.strip() or (len(text.strip()) == 1 and is_speck(reading.cutting)):
        return []
    words, scores = list[ReadWord](), reading.scores * reading.completeness
    reach, em = LETTER_REACH * reading.cutting.height, reading.cutting.height / ink_per_em(text)
    ink, outline = stroke_measures(reading)
    for (start, (_, left)), (end, (right, _)) in pairwise(sorted(find_breaks(reading, text).items())):
        word = text[start:end].rstrip()
        first, last = reading.columns[start], reading.columns[start + len(word) - 1]
        # The ink gives the exact edges, unless it includes a stain or misses a faint letter.
        left, right = min(max(left, first - reach), first + reach / 2), max(min(right, last + reach), last - reach / 2)
        place = reading.cutting.part(float(left), float(max(right, left + 1)))
        score = float(scores[start : start + len(word)].mean())
        a, b = (min(max(round(side), 0), len(ink) - 1) for side in (left - 1, right + 1))
        stroke = float(2 * (ink[b] - ink[a]) / max(outline[b] - outline[a], 1) / em)
        if not words and (figure := BARE_FIGURE.match(word)) and has_minus(reading, start + figure.end()):
            word = "-" + word[figure.end() :]
        words.append(ReadWord(word, score, place, stroke))
    return [word for word in words if len(word.text) > 1 or word.score >= SINGLE_SIGN]


def are_bold(lines: list[list[ReadWord]]) -> list[list[bool]]:
    """A short word tells too little, and follows its line."""
    usual = median([word.stroke for line in lines for word in line if len(word.text) > 2] or [np.inf])
    found = []
    for line in lines:
        mean = np.average([word.stroke for word in line], weights=[len(word.text) for word in line]) / usual
        is_even = all(word.stroke > (BOLD_STROKE - 0.15) * usual for word in line if len(word.text) > 3)
        found.append(
            [bool(mean > BOLD_STROKE and is_even) or word.stroke > (BOLD_STROKE + 0.15) * usual for word in line]
        )
    return found

"""Divide a line that has been read into words, each with the place of its ink."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from sail_pdf.layout.scripts import CJK
from sail_pdf.layout.typeface import ink_per_em
from sail_pdf.layout.words import CELL_GAP

from .figures import DOUBTFUL, checked_figure
from .finding import Strip
from .foreign import is_misread
from .ink import blank_runs, is_speck, is_struck
from .line import LETTER_REACH, LineReading
from .models import SPACE

# In line heights: a gap this wide parts two words even where the recogniser saw no space.
WORD_GAP = 0.6
# A narrower one does too, if it has this share of the width of its line's spaces, and these odds of being one.
LIKE_A_SPACE, HALF_SEEN = 0.75, 0.02
FEWEST_SPACES = 2
# A space that was not seen is at least so many times as wide as the usual gap between letters.
LETTER_GAPS = 2.5
# Dirt beside a line reads as some sign, so a word of one sign that scores less is left out.
SINGLE_SIGN = 0.5
# Bold type has strokes so many times as thick as most of its page.
BOLD_STROKE = 1.22
# The dots that lead the eye across a table of contents or a price list. An ellipsis has fewer.
LEADER = re.compile(r"(?:[.·…] *){5,}|(?:… *){3,}")
# In a tight table, two amounts may be read as one.
FUSED_NUMBERS = re.compile(r"\d,\d{3}(?=\d{1,3},\d{3})")

Blank = tuple[float, float]  # the columns at which a stretch without ink starts and ends


class ReadWord(NamedTuple):
    text: str
    score: float
    place: Strip
    stroke: float  # how thick its letters' strokes are, in ems; 0 if that was not measured
    with_point: str = ""  # a whole number with the decimal point that the recogniser may have passed over
    is_misread: bool = False  # its letters do not fit its ink
    is_struck: bool = False


def width_of(blank: Sequence[float]) -> float:
    start, end = blank
    return end - start


def find_space(runs: list[list[int]], before: float, after: float, height: int) -> Blank:
    """Find the blank of a space between two characters. They are placed roughly, so it may lie a little outside."""
    middle, first, last = float(before + after) / 2, float(before - 0.25 * height), float(after + 0.25 * height)
    near = [(start, end) for start, end in runs if end > first and start < last]
    widest = max((end - start for start, end in near), default=0)
    wide = [(start, end) for start, end in near if end - start > 0.6 * widest]
    return min(wide, key=lambda run: abs(sum(run) / 2 - middle), default=(middle, middle))


def unseen_spaces(reading: LineReading, text: str, gaps: dict[int, Blank], spaces: list[Blank]) -> dict[int, Blank]:
    """Those gaps between letters that are like the line's spaces, and in which the recogniser half saw one."""
    if len(spaces) < FEWEST_SPACES or not gaps:
        return {}
    least = max(LIKE_A_SPACE * median(map(width_of, spaces)), LETTER_GAPS * median(map(width_of, gaps.values())))
    found = {}
    for after, gap in gaps.items():
        pair = text[after - 1 : after + 1]  # figures and signs have uneven room around them, and CJK has no spaces
        if width_of(gap) > least and gap not in spaces and pair.isalpha() and not CJK.search(pair):
            odds = reading.odds_of(SPACE, *reading.columns[after - 1 : after + 1])
            if odds > HALF_SEEN:
                found[after] = gap
    return found


def find_breaks(reading: LineReading, text: str) -> dict[int, Blank]:
    """For the index of each word's first character, and for the text's end: the blank columns before it."""
    runs = blank_runs(reading.cutting)
    inner, height = runs[1:-1].tolist(), reading.cutting.height
    runs_before = np.searchsorted(runs[1:-1].mean(axis=1), reading.columns).tolist()
    # Type that is spaced out has wide gaps between all its letters.
    wide = max(WORD_GAP * height, LETTER_GAPS * median(map(width_of, inner))) if len(inner) > 2 else CELL_GAP * height
    letters = [index for index, character in enumerate(text) if not character.isspace()]
    breaks = {letters[0]: tuple(runs[0]), len(text): tuple(runs[-1])}
    spaces, gaps = [], {}
    for before, after in pairwise(letters):
        if after > before + 2:  # a leader or a rule was taken out, and the words' own reach will bound them
            breaks[after] = (np.inf, 0)
        elif after > before + 1:
            breaks[after] = find_space(inner, reading.columns[before], reading.columns[after], height)
            spaces.append(breaks[after])
        elif between := inner[runs_before[before] : runs_before[after]]:
            start, end = max(between, key=width_of)
            gaps[after] = start, end
    breaks |= {after: gap for after, gap in gaps.items() if width_of(gap) > wide}
    breaks |= unseen_spaces(reading, text, gaps, spaces)
    for number in FUSED_NUMBERS.finditer(text):
        breaks[number.end()] = find_space(
            inner, reading.columns[number.end() - 1], reading.columns[number.end()], height
        )
    return breaks


def without_rules(reading: LineReading) -> str:
    """Return the text with spaces for what was read in leaders and in the rules between columns."""
    characters = list(LEADER.sub(lambda leader: " " * len(leader[0]), reading.text))
    if not characters:
        return ""
    for rule in reading.cutting.rules:
        nearest = int(np.abs(reading.columns - rule).argmin())
        if characters[nearest] in "|1lI![]" and abs(reading.columns[nearest] - rule) < 0.3 * reading.cutting.height:
            characters[nearest] = " "
    return "".join(characters)


def stroke_measures(reading: LineReading) -> tuple[np.ndarray, np.ndarray]:
    """Return the ink and the length of its outline, summed up to each column. Shades make them finer than a pixel."""
    cutting = reading.cutting
    rows = slice(max(0, cutting.top - 1), cutting.bottom + 1)
    grey = cutting.grey[rows].astype(np.float32)
    ink = (np.median(grey[~cutting.ink[rows]]) if not cutting.ink[rows].all() else 255) - grey
    ink = (ink / max(ink.max(), 1) - 0.15).clip(0) * cv2.dilate(
        cutting.ink[rows].view(np.uint8), np.ones((3, 3), np.uint8)
    )
    return np.cumsum(ink.sum(axis=0)), np.cumsum(np.abs(np.diff(ink, axis=1, prepend=0)).sum(axis=0))


def stroke_between(ink: np.ndarray, outline: np.ndarray, left: float, right: float) -> float:
    """Return the mean thickness of the strokes between two columns, given the sums from `stroke_measures`."""
    first, last = (min(max(round(side), 0), len(ink) - 1) for side in (left - 1, right + 1))
    return float(2 * (ink[last] - ink[first]) / max(outline[last] - outline[first], 1))


def split_words(reading: LineReading) -> list[ReadWord]:
    text, cutting = without_rules(reading), reading.cutting
    if not text.strip() or (len(text.strip()) == 1 and is_speck(cutting)):
        return []
    reach, em = LETTER_REACH * cutting.height, cutting.height / ink_per_em(text)
    ink, outline = stroke_measures(reading)
    words = []
    for (start, (_, left)), (end, (right, _)) in pairwise(sorted(find_breaks(reading, text).items())):
        word = text[start:end].rstrip()
        letters = slice(start, start + len(word))
        first, last = reading.columns[letters][[0, -1]]
        # Beside a leader, the breaks tell nothing of the word's edges.
        misread = 0 < left < right < np.inf and is_misread(reading, letters, left, right)
        # The ink gives the exact edges, unless it includes a stain or misses a faint letter.
        left, right = min(max(left, first - reach), first + reach / 2), max(min(right, last + reach), last - reach / 2)
        score = float(reading.scores[letters].mean()) * reading.completeness
        figure = checked_figure(reading, start, word)
        words.append(
            ReadWord(
                figure.text,
                min(score, DOUBTFUL) if figure.is_doubtful else score,
                cutting.part(float(left), float(max(right, left + 1))),
                stroke_between(ink, outline, left, right) / em,
                figure.with_point,
                is_misread=bool(misread),
                is_struck=sum(map(str.isalnum, word)) > 1 and not CJK.search(word) and is_struck(cutting, left, right),
            )
        )
    return [word for word in words if len(word.text) > 1 or word.score >= SINGLE_SIGN]


def are_bold(lines: list[list[ReadWord]]) -> list[list[bool]]:
    """Tell for each word whether it is bold. A short word tells too little, and follows its line."""
    usual = median([word.stroke for line in lines for word in line if len(word.text) > 2 and word.stroke] or [np.inf])
    found = []
    for line in lines:
        mean = sum(word.stroke * len(word.text) for word in line) / max(1, sum(len(word.text) for word in line))
        is_even = all(word.stroke > (BOLD_STROKE - 0.15) * usual for word in line if len(word.text) > 3)
        is_bold_line = bool(mean > BOLD_STROKE * usual and is_even)
        found.append([is_bold_line or word.stroke > (BOLD_STROKE + 0.15) * usual for word in line])
    return found

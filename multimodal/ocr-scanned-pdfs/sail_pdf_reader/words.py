"""Divide a line that has been read into words, each with the place of its ink."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .finding import Strip
from .ink import blank_runs
from .models import CJK
from .reading import Reading

# A gap this wide, in line heights, parts two words even where the recogniser saw no space.
PLAIN_GAP = 0.6


class Word(NamedTuple):
    text: str
    score: float
    place: Strip


def find_breaks(reading: Reading) -> dict[int, tuple[float, float]]:
    """For the index of each word's first character, and for the text's end: the blank columns before it."""
    text, columns, cutting = reading.text, reading.columns, reading.cutting
    runs = blank_runs(cutting)
    inner = runs[1:-1]
    widths, middles = inner[:, 1] - inner[:, 0], inner.mean(axis=1)
    height = cutting.bottom - cutting.top
    letters = [index for index, character in enumerate(text) if not character.isspace()]
    wide = max(PLAIN_GAP * height, 2.5 * np.median(widths)) if len(widths) > 2 else 1.5 * height
    breaks = {}
    for before, after in pairwise(letters):
        first, last = np.searchsorted(middles, [columns[before], columns[after]])
        widest = first + widths[first:last].argmax() if last > first else None
        if widest is not None and (after > before + 1 or widths[widest] > wide):
            breaks[after] = tuple(inner[widest])
        elif after > before + 1:
            breaks[after] = ((columns[before] + columns[after]) / 2,) * 2
    breaks[letters[0]] = (0, min(runs[0, 1], columns[letters[0]] + height / 2))
    breaks[len(text)] = (max(runs[-1, 0], columns[letters[-1]] - height / 2), 0)
    return breaks


def split_words(reading: Reading) -> list[Word]:
    if not reading.text.strip():
        return []
    words, scores = [], reading.scores * reading.completeness
    for (start, (_, left)), (end, (right, _)) in pairwise(sorted(find_breaks(reading).items())):
        text = reading.text[start:end].rstrip()
        place = reading.cutting.part(float(left), float(max(right, left + 1)))
        words.append(Word(text, float(scores[start : start + len(text)].mean()), place))
    return words


def line_score(words: list[Word]) -> float:
    return float(np.average([word.score for word in words], weights=[len(word.text) for word in words]))


def join_words(words: list[Word]) -> str:
    """A row's text. CJK characters are parted only by a gap as wide as that between the cells of a table."""
    text = words[0].text
    for before, after in pairwise(words):
        one, other = before.place, after.place
        gap = np.hypot(other.x - one.x, other.y - one.y) - (one.length + other.length) / 2
        is_joined = CJK.match(before.text[-1]) and CJK.match(after.text[0]) and gap < 1.5 * one.height
        text += after.text if is_joined else f" {after.text}"
    return text

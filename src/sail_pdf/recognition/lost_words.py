"""Keep a trace of the few words on a page that could not be read, such as a name in another script."""

import math

import numpy as np

from .foreign import looks_written, passed_over
from .ink import blank_runs
from .line import LineReading
from .words import ReadWord

UNREAD = "\ufffd"  # stands in the text for a word that was passed over
LEGIBLE = 0.5  # lines that score less are kept out of the layout
# On a page whose words mostly score more than this, the print is not to blame for a misread word.
CLEAR_PRINT = 0.98
MISREAD_SCORE = 0.5


def line_score(words: list[ReadWord]) -> float:
    """Return the mean score of the letters that were read in a line."""
    read = [word for word in words if word.text != UNREAD]
    return sum(word.score * len(word.text) for word in read) / max(1, sum(len(word.text) for word in read))


def is_legible(words: list[ReadWord]) -> bool:
    """Whether a line belongs in the page's text. One that holds a trace of a lost word does."""
    return line_score(words) >= LEGIBLE or any(word.text == UNREAD for word in words)


def is_clear(lines: list[list[ReadWord]]) -> bool:
    scores = [word.score for line in lines for word in line]
    return bool(scores) and float(np.median(scores)) > CLEAR_PRINT


def with_traces(reading: LineReading, words: list[ReadWord]) -> list[ReadWord]:
    """Return a line's words with a low score for each that is misread, and UNREAD for each that was passed over."""
    cutting = reading.cutting
    if line_score(words) < LEGIBLE:
        runs = blank_runs(cutting)
        left, right = float(runs[0, 1]), float(runs[-1, 0])
        is_writing = looks_written(cutting, left, right)
        return [ReadWord(UNREAD, 0.0, cutting.part(left, right), 0, is_misread=True)] if is_writing else words
    words = [word._replace(score=min(word.score, MISREAD_SCORE)) if word.is_misread else word for word in words]
    traces = [ReadWord(UNREAD, 0.0, place, 0, is_misread=True) for place in passed_over(reading)]
    if not traces:
        return words
    cos, sin = math.cos(cutting.strip.angle), math.sin(cutting.strip.angle)
    return sorted(words + traces, key=lambda word: word.place.x * cos + word.place.y * sin)

"""Tell from what the model has read that a word or a page is in a script which it does not know."""

import re

import numpy as np

from sail_pdf.layout.scripts import CJK
from sail_pdf.layout.typeface import ink_per_em

from .finding import Strip
from .ink import Cutting, blank_runs, count_strokes
from .line import LETTER_REACH, SURE_SCORE, LineReading

LONG_LINE = 6  # line heights
# It passes over most such letters, takes Hebrew and Thai for unlikely Latin ones, and knows half of Greek.
MOSTLY_UNREAD, UNLIKELY = 0.5, 0.83
# In line heights. Less ink than this is a sign or dirt, and not a word.
SHORTEST_WORD = 1.0
# A word is misread if its letters score less than the first on average. With another sign of trouble,
# a single letter under the second is enough.
UNSURE_WORD, UNSURE_LETTER = 0.7, 0.85
TOO_LONG, FAR_TOO_LONG = 1.15, 1.6  # a word that takes so many times the room of its letters may have lost some
# Writing crosses so many strokes in a line's height, and so much of it is ink. Rules, bar codes and stains differ.
STROKES, INKED = (1.2, 4.5), (0.1, 0.55)
GREEK, HORNED, VIETNAMESE = re.compile("[α-ωΑ-Ω]"), re.compile("[ươƯƠ]"), re.compile("[ươƯƠđĐă]")
GREEK_WORD = re.compile("(?:[α-ω][à-ÿ]?){3}")
# Small Cyrillic letters look like Latin capitals, or like Greek letters.
LOOKS_CYRILLIC = re.compile("^[a-z][A-Z]|[a-z]{2}[A-Z]|[a-z][α-ω][a-z]")


def room_of(reading: LineReading) -> float:
    return reading.cutting.strip.length / reading.cutting.height


def is_greek(text: str) -> bool:
    return len(GREEK.findall(text)) >= max(6, 0.45 * len(text))


def is_vietnamese(text: str) -> bool:
    """Tell Vietnamese by its letters with a horn, since those with two marks vanish without a trace."""
    return bool(HORNED.search(text)) and len(VIETNAMESE.findall(text)) >= max(2, 0.004 * len(text))


def is_foreign(readings: list[LineReading]) -> bool:
    """Whether much of a page is in a script that the model does not know."""
    lines = [reading for reading in readings if room_of(reading) > LONG_LINE]
    room = sum(map(room_of, readings))
    certain = [line for line in lines if line.unread > MOSTLY_UNREAD or is_greek(line.text)]
    unlikely = [line for line in lines if line.score < UNLIKELY]
    enough_certain = 0.1 if len(certain) > 2 else 0.4
    if sum(map(room_of, certain)) > enough_certain * room or sum(map(room_of, unlikely)) > 0.55 * room:
        return True
    return is_vietnamese(" ".join(reading.text for reading in readings))


def looks_written(cutting: Cutting, left: float, right: float) -> bool:
    """Whether the ink between two columns has the length and the texture of a word."""
    ink = cutting.ink[cutting.top : cutting.bottom, max(0, round(left)) : round(right)]
    length = ink.shape[1] / cutting.height
    if length < SHORTEST_WORD:
        return False
    return STROKES[0] < count_strokes(ink) / length < STROKES[1] and bool(INKED[0] < ink.mean() < INKED[1])


def count_tall_marks(cutting: Cutting, left: float, right: float) -> int:
    """Count the separate marks between two columns that are tall enough to be letters."""
    runs, ink = blank_runs(cutting), cutting.ink[cutting.top : cutting.bottom]
    marks = np.column_stack([runs[:-1, 1], runs[1:, 0]])
    marks = marks[(marks.mean(axis=1) > left) & (marks.mean(axis=1) < right)]
    return sum(int(ink[:, start:end].any(axis=1).mean() > 0.4) for start, end in marks)


def usual_width(sign: str) -> float:
    """Return about how many ems a character takes."""
    if CJK.match(sign):
        return 1.0
    return 0.75 if sign.isupper() or sign in "mw" else 0.53


def is_misread(reading: LineReading, letters: slice, left: float, right: float) -> bool:
    """Whether a word between two columns looks like another script that was taken for Latin, as Москва for Mockba."""
    text, scores = reading.text[letters], reading.scores[letters]
    if GREEK_WORD.search(text) or HORNED.search(text):  # the model lacks most of their accented letters
        return True
    if not any(map(str.isalnum, text)):
        return False
    cutting = reading.cutting
    stretch = (right - left) * ink_per_em(reading.text) / cutting.height / sum(map(usual_width, text))
    if stretch > FAR_TOO_LONG:
        is_odd = scores.min() < SURE_SCORE or count_tall_marks(cutting, left, right) > len(text)
    elif scores.min() < UNSURE_LETTER and any(map(str.isalpha, text)):
        has_lost_letters = stretch > TOO_LONG and count_tall_marks(cutting, left, right) > len(text)
        is_odd = has_lost_letters or scores.mean() < UNSURE_WORD or bool(LOOKS_CYRILLIC.search(text))
    else:
        return False
    return bool(is_odd) and looks_written(cutting, left, right)


def passed_over(reading: LineReading) -> list[Strip]:
    """Return the places in a line where there is writing, and nothing was read."""
    if not reading.unread:
        return []
    cutting, reach = reading.cutting, LETTER_REACH * reading.cutting.height
    seen = reading.columns[[not sign.isspace() for sign in reading.text]]
    inked = np.flatnonzero(cutting.ink[cutting.top : cutting.bottom - cutting.height // 3].any(axis=0))
    unread = inked[np.abs(inked[:, None] - seen).min(axis=1, initial=np.inf) > reach]
    stretches = np.split(unread, np.flatnonzero(np.diff(unread) > reach) + 1) if len(unread) else []
    places = []
    for stretch in stretches:
        # The word's first and last letters may lie within the reach of its neighbours'.
        columns = inked[(inked > stretch[0] - reach / 2) & (inked < stretch[-1] + reach / 2)]
        left, right = float(columns[0]), float(columns[-1] + 1)
        if looks_written(cutting, left, right):
            places.append(cutting.part(left, right))
    return places

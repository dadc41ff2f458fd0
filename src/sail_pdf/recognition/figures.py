"""Give back to a figure the sign that a poor scan has cost it, and mark it as doubtful.

The recogniser scores only what it has read, so `11%` for `-11%` looks sure. But where it passed over a minus, the minus
was still its second choice, with odds a hundred times those that it gives to bare paper.
"""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .ink import blank_runs
from .line import LineReading
from .models import MINUS, PERCENT, POINT

DOUBTFUL = 0.75  # the highest score of a figure that was changed or should be checked; reports mark those under 0.8
# Odds against what was read in that place. On made scans, bare paper before a figure stayed under the first.
MAYBE_MINUS, LIKELY_MINUS = 0.002, 0.01
MINUS_FOR_TILDE = 0.1  # a true tilde is rather like a minus
LIKELY_PERCENT = 0.002
MAYBE_POINT, LIKELY_POINT = 0.002, 0.25  # the first counts only in a column of decimals
SIGN_REACH = 1.2  # line heights before the first digit

UNSIGNED = re.compile(r"(?P<lead>[.·~]?)(?P<rest>\d[\d.,]*%?)")
# The two rings of a blurred per cent sign read as 96, or the second of them as one more 6.
BLURRED_PERCENT = re.compile(r"(?P<figure>[-−–.·~]?(?:\d[\d.,]*)?\d)(?:%6|[2479]6)")
WHOLE_NUMBER = re.compile(r"[-−–(]?\d{2,}[%)]?")


class CheckedFigure(NamedTuple):
    text: str
    is_doubtful: bool = False
    with_point: str = ""  # what it may be instead, if a decimal point was passed over


def begins_with_bar(reading: LineReading, digit: int) -> bool:
    """Whether a line's ink begins with a bar at half height, just before the digit with this index."""
    cutting, runs = reading.cutting, blank_runs(reading.cutting)
    if len(runs) < 3:
        return False
    start, end = runs[0, 1], runs[1, 0]
    if not 0 < reading.columns[digit] - end < 0.9 * cutting.height:
        return False
    rows = np.flatnonzero(cutting.ink[cutting.top : cutting.bottom, start:end].any(axis=1))
    is_bar = len(rows) < 0.3 * cutting.height and end - start > max(1.2 * len(rows), 0.2 * cutting.height)
    return bool(is_bar and 0.35 < rows.mean() / cutting.height < 0.75)


def with_percent(reading: LineReading, start: int, text: str) -> CheckedFigure:
    blurred = BLURRED_PERCENT.fullmatch(text)
    if not blurred:
        return CheckedFigure(text)
    first, last = reading.columns[start + len(text) - 2 : start + len(text)]
    if text.endswith("%6") or reading.odds_of(PERCENT, first, last) > LIKELY_PERCENT:
        return CheckedFigure(blurred["figure"] + "%", is_doubtful=True)
    return CheckedFigure(text)


def with_minus(reading: LineReading, start: int, text: str) -> CheckedFigure:
    unsigned = UNSIGNED.fullmatch(text)
    if not unsigned:
        return CheckedFigure(text)
    lead, rest = unsigned["lead"], unsigned["rest"]
    digit, before = start + len(lead), reading.text[:start].rstrip()
    if not before and lead != "~" and begins_with_bar(reading, digit):
        return CheckedFigure("-" + rest)
    left = reading.columns[digit] - SIGN_REACH * reading.cutting.height
    if before:
        if not before[-1].isalnum() and before[-1] not in "%)":  # a dash or a leader, which has been read already
            return CheckedFigure(text)
        left = max(left, reading.columns[len(before) - 1] + reading.cutting.height / 2)
    odds = reading.odds_of(MINUS, left, reading.columns[digit])
    has_two_points = lead in (".", "·") and "." in rest
    if has_two_points or odds > (MINUS_FOR_TILDE if lead else LIKELY_MINUS):
        return CheckedFigure("-" + rest, is_doubtful=True)
    return CheckedFigure(text, is_doubtful=odds > MAYBE_MINUS)


def likeliest_point(reading: LineReading, start: int, text: str) -> tuple[float, int]:
    """Return the odds of a decimal point in a whole number, and the index of the digit that it would precede."""
    digits = [index for index, sign in enumerate(text) if sign.isdigit()]
    columns = reading.columns[start:]
    return max((reading.odds_of(POINT, columns[one], columns[other]), other) for one, other in pairwise(digits))


def checked_figure(reading: LineReading, start: int, word: str) -> CheckedFigure:
    """Check the word that begins at index `start` of a line. One that is no figure stays as it is."""
    if not any(map(str.isdigit, word)):
        return CheckedFigure(word)
    percent = with_percent(reading, start, word)
    signed = with_minus(reading, start, percent.text)
    is_doubtful = percent.is_doubtful or signed.is_doubtful
    if not WHOLE_NUMBER.fullmatch(percent.text):
        return CheckedFigure(signed.text, is_doubtful)
    odds, place = likeliest_point(reading, start, percent.text)
    place -= len(percent.text)  # from the end, since a minus may have been put in front
    with_point = f"{signed.text[:place]}.{signed.text[place:]}" if odds > MAYBE_POINT else ""
    return CheckedFigure(signed.text, is_doubtful or odds > LIKELY_POINT, with_point)

"""Divide lines into phrases: runs of words that belong to one cell, if they lie in a table."""

import re
from itertools import pairwise

from ..boxes import Box, merge
from ..graphics import Ruling
from ..wording import CURRENCIES, MARKER, is_figure

Row = list[Box]  # phrases at one height, from left to right

WIDE_GAP, WIDE_IN_LETTERS = 0.75, 1.6  # a typewriter's space is as wide as its letters
FIGURE_GAP = 0.42  # thousands are set apart by less
THOUSANDS = re.compile(r"\d{3}(?!\d)(?!,\d{3})")


def are_apart(before: Box, after: Box, em: float) -> bool:
    gap, size = after.left - before.right, max(before.height, after.height, 0.8 * em)
    if gap < 0.2 * size:
        return False
    if gap > WIDE_GAP * size:
        return gap > min(
            1.2 * size, WIDE_IN_LETTERS * (before.width + after.width) / (len(before.text) + len(after.text))
        )
    if not (before.text[-1].isdigit() and after.text[0].isdigit() and is_figure(before.text) and is_figure(after.text)):
        return False
    return gap > FIGURE_GAP * size or ("," in before.text and "," in after.text and not THOUSANDS.match(after.text))


def phrases_of(line: list[Box], ruling: Ruling, em: float) -> list[Box]:
    walls = ruling.walls_at(line[0].middle).tolist() if len(ruling.down) and len(line) > 1 else []
    walls = [x for x in walls if line[0].left < x < line[-1].right]
    groups = [[line[0]]]
    for before, after in pairwise(line):
        is_walled = walls and any(before.right - 0.3 * em < x < after.left + 0.3 * em for x in walls)
        if is_walled or are_apart(before, after, em):
            groups.append([])
        groups[-1].append(after)
    return list(map(merge, groups))


def with_signs_attached(row: Row, em: float) -> Row:
    """Accounts set a currency at the left of its column, and a bracket or a percent sign beyond its right."""
    joined: Row = []
    for phrase in row:
        before = joined[-1] if joined else None
        if before and (
            (before.text in CURRENCIES and is_figure(phrase.text))
            or (phrase.text in ("%", ")", ")%", "%)") and is_figure(before.text) and phrase.left - before.right < em)
        ):
            joined[-1] = merge([before, phrase])
        else:
            joined.append(phrase)
    return joined


def is_split(row: Row) -> bool:
    """Whether a row has several phrases, and is not just an item with its bullet or number."""
    return len(row) > 2 or (len(row) == 2 and not MARKER.fullmatch(row[0].text))


def middle_of(row: Row) -> float:
    return sum([phrase.middle for phrase in row]) / len(row)


def gaps_in(row: Row) -> list[tuple[float, float]]:
    return [(before.right, after.left) for before, after in pairwise(row)]

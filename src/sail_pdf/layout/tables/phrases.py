"""Divide lines into phrases: runs of words that belong to one cell, if they lie in a table."""

import re
from itertools import pairwise

from ..boxes import Box, merge
from ..graphics import Ruling
from ..wording import is_figure
from .values import WIDEST_THOUSANDS_GAP

NARROWEST_GAP, WIDE_GAP, CERTAIN_GAP = 0.2, 0.75, 1.2  # heights of a line
WIDE_IN_LETTERS = 1.6  # a typewriter's space is as wide as its letters
SMALLEST_TYPE = 0.8  # ems; a lower box is that of a dash or of small letters
WALL_REACH = 0.3  # ems by which a word's box may reach over a wall
REMARK = re.compile(r"\([^\W\d_]+\)")  # a code or a unit in brackets, which explains the word before it
REMARK_GAP = 1.5  # heights of a line: two spaces of a typewriter
LAST_GROUP = re.compile(r"\d{3}(?!\d)(?!,\d{3})")  # as in 12 250,75, where a space sets off the thousands


def are_apart(before: Box, after: Box, em: float) -> bool:
    """Whether the gap between two words parts two cells."""
    gap, size = after.left - before.right, max(before.height, after.height, SMALLEST_TYPE * em)
    if gap < NARROWEST_GAP * size:
        return False
    if gap < REMARK_GAP * size and REMARK.fullmatch(after.text) and before.text.isalpha():
        return False
    if gap > WIDE_GAP * size:
        letter = (before.width + after.width) / (len(before.text) + len(after.text))
        return gap > min(CERTAIN_GAP * size, WIDE_IN_LETTERS * letter)
    if not (before.text[-1].isdigit() and after.text[0].isdigit() and is_figure(before.text) and is_figure(after.text)):
        return False
    are_both_whole = "," in before.text and "," in after.text and not LAST_GROUP.match(after.text)
    return gap > WIDEST_THOUSANDS_GAP * size or are_both_whole


def phrases_of(line: list[Box], ruling: Ruling, em: float) -> list[Box]:
    """Cut a line of words at its wide gaps, and at the vertical rules that pass through it."""
    walls = ruling.walls_at(line[0].middle).tolist() if len(ruling.down) and len(line) > 1 else []
    walls = [x for x in walls if line[0].left < x < line[-1].right]
    groups = [[line[0]]]
    for before, after in pairwise(line):
        is_walled = any(before.right - WALL_REACH * em < x < after.left + WALL_REACH * em for x in walls)
        if is_walled or are_apart(before, after, em):
            groups.append([])
        groups[-1].append(after)
    return [merge(group) for group in groups]

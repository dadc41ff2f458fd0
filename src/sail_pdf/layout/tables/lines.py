"""Arrange a table's phrases in the lines in which they are printed."""

import re
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import numpy as np

from ..boxes import Box, edges, group_rows, merge
from ..graphics import Ruling
from ..pairs import around
from ..scripts import CJK
from .values import with_signs_attached

Row = list[Box]  # phrases at one height, from left to right

LEADER = re.compile(r"[.·…_]{3,}|[.·…]")
TYPED_RULE = re.compile(r"[-=_─━═+|]{4,}")
FEWEST_LEADER_DOTS = 4  # three dots stand for a missing value
TIGHTEST_LEADING = 1.1  # ems from one line to the next
LETTERS_IN_EM = 2
BOX_ERROR = 1.6  # the factor by which OCR's boxes may be too high or too low
SAMPLE = 200  # phrases; enough to measure the type by
OVERLAP = 0.85  # lines that lie closer belong to cells of different heights, which are centred
WIDEST_LEADING = 1.6  # the lines of one cell lie no further apart
RULE_REACH = 8  # ems; a rule may run on this far beside the text


@dataclass
class Setting:
    """What is known of a page."""

    words: list[Box]
    is_bold: list[bool]  # by word
    ruling: Ruling
    em: float
    is_exact: bool = True  # whether the words' boxes come from type, and not from OCR

    def has_bold(self, phrase: Box) -> bool:
        return self.is_bold[phrase.words[0]]

    def words_of(self, phrase: Box) -> list[Box]:
        return [self.words[number] for number in phrase.words]


class Printed(NamedTuple):
    """A table as it is printed."""

    rows: list[Row]
    fillers: list[Box]  # leaders and typed rules, which are in no cell
    setting: Setting  # with the table's own rules and size of type


def middle_of(row: Row) -> float:
    return median([phrase.middle for phrase in row])


def has_exact_sizes(words: list[Box]) -> bool:
    """Typed words share their heights exactly, from line to line. The boxes that OCR gives never do."""
    lines = {(round(word.height, 3), round(word.middle)) for word in words}
    return len({height for height, _ in lines}) <= max(2, len(lines) / 3)


def size_of_type(phrases: list[Box], is_exact: bool) -> float:
    """OCR gives boxes that are much too low or too high, so there the letters' widths and the spacing decide."""
    sample = phrases[:: 1 + len(phrases) // SAMPLE]
    left, top, right, bottom = edges(sample)
    height, middle = float(np.median(bottom - top)), (top + bottom) / 2
    if not is_exact:
        letters = sum(len(phrase.text) + len(CJK.findall(phrase.text)) for phrase in sample)
        height = float(np.clip(LETTERS_IN_EM * (right - left).sum() / letters, height / BOX_ERROR, height * BOX_ERROR))
    steps = middle[None, :] - middle[:, None]
    is_beneath = (left[None, :] < right[:, None]) & (left[:, None] < right[None, :]) & (steps > height / 2)
    nearest = np.where(is_beneath, steps, np.inf).min(axis=1)
    pitch = float(np.median(nearest[np.isfinite(nearest)])) if is_beneath.any() else np.inf
    return max(min(height, pitch / TIGHTEST_LEADING), 1e-3)


def without_leaders(phrase: Box, setting: Setting) -> tuple[list[Box], list[Box]]:
    """The parts of a phrase between its leaders, and the leaders."""
    if phrase.text.count(".") + phrase.text.count("·") + 3 * phrase.text.count("…") < FEWEST_LEADER_DOTS:
        return [phrase], []
    runs: list[tuple[bool, list[Box]]] = []
    for word in setting.words_of(phrase):
        is_leader = bool(LEADER.fullmatch(word.text))
        if not runs or runs[-1][0] != is_leader:
            runs.append((is_leader, []))
        runs[-1][1].append(word)
    parts = [(is_leader, merge(words)) for is_leader, words in runs]
    leaders = [part for is_leader, part in parts if is_leader and len(part.text) >= FEWEST_LEADER_DOTS]
    return ([part for _, part in parts if part not in leaders], leaders) if leaders else ([phrase], [])


def read_lines(phrases: list[Box], page: Setting) -> Printed:
    """Put the phrases of a region in lines, with the leaders set aside and each sign beside its figure."""
    is_exact = has_exact_sizes(phrases)
    em = size_of_type(phrases, is_exact)
    kept, fillers = [], []
    for phrase in phrases:
        parts, leaders = without_leaders(phrase, page)
        kept += parts
        fillers += leaders
    # Boxes of one height, so that a tall one does not reach into the next line.
    levelled = {box._replace(top=box.middle - em / 2, bottom=box.middle + em / 2): box for box in kept}
    rows, typed_rules = [], []
    for row in group_rows(list(levelled)):
        is_rule = all(TYPED_RULE.fullmatch(word) for box in row for word in box.text.split())
        if is_rule:
            typed_rules += [levelled[box] for box in row]
        else:
            rows.append([levelled[box] for box in row])

    rows.sort(key=middle_of)
    left, top, right, bottom = around(edges(phrases).T).tolist()
    across, down = page.ruling.within(left - RULE_REACH * em, top, right + RULE_REACH * em, bottom)
    across = across[(across[:, 1] < right) & (across[:, 2] > left)]
    across = np.concatenate([across, np.reshape([(box.middle, box.left, box.right) for box in typed_rules], (-1, 3))])
    setting = Setting(page.words, page.is_bold, Ruling(across, down), em, is_exact)
    return Printed(with_signs_attached(rows, page.words, em), fillers + typed_rules, setting)

"""Cut the phrases that hold several cells, where a table is set so tightly that only a space parts them."""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..boxes import Box, merge
from ..wording import CURRENCIES, MARKER
from .columns import Columns, centre_of
from .lines import Row, Setting
from .values import is_datum, is_value

FLUSH = 0.07  # ems; typed cells of a column line up more exactly than this, and other words seldom do
NEARLY_FLUSH = 0.25  # enough where the gap itself is no ordinary space
ROUGHLY_FLUSH = 0.6  # enough for one side of a cut if the other is flush
ODD_SPACE = 0.07  # typed spaces differ less from each other, unless the text is justified
USUAL_SPACE, WIDE_SPACE = 0.28, 0.38
RIVER = 0.75  # of the phrases across a column's edge, so many must have a word that starts there


class Space(NamedTuple):
    """A place where a phrase could be cut."""

    before: Box
    after: Box

    @property
    def width(self) -> float:
        return self.after.left - self.before.right

    @property
    def ems(self) -> float:
        return self.width / max(self.after.height, 1e-3)


class Misfit(NamedTuple):
    """In ems, how far some words are from lining up with a column's entries."""

    left: float
    centre: float
    right: float


class Place(NamedTuple):
    """Where a phrase stands in its table."""

    is_alone: bool  # in its line
    is_by_values: bool  # its line or the next has values, so it is no title over other titles


def cut(rows: list[Row], starts: set[int], setting: Setting) -> list[Row]:
    """Cut the phrases before the words that have these numbers."""

    def parts_of(phrase: Box) -> list[Box]:
        if starts.isdisjoint(phrase.words[1:]):
            return [phrase]
        groups: list[list[Box]] = []
        for word in setting.words_of(phrase):
            if not groups or word.words[0] in starts:
                groups.append([])
            groups[-1].append(word)
        return [merge(group) for group in groups]

    return [[part for phrase in row for part in parts_of(phrase)] for row in rows]


def spaces_in(phrase: Box, setting: Setting) -> list[Space]:
    """A bullet stays with its text, and a sign with its figure."""
    return [
        Space(before, after)
        for before, after in pairwise(setting.words_of(phrase))
        if after.left > centre_of(before)
        and before.text not in CURRENCIES
        and after.text not in ("%", "€")
        and not (before.left == phrase.left and MARKER.fullmatch(before.text))
    ]


def odd_spaces(spaces: list[Space], setting: Setting) -> set[Space]:
    """The spaces that are not as wide as the type makes them. OCR does not measure well enough to tell."""
    if not setting.is_exact or not spaces:
        return set()
    widths = np.sort([space.ems for space in spaces])
    # Of the widths that a typeface's space can have, the most usual.
    alike = np.searchsorted(widths, widths + 0.02) - np.arange(len(widths))
    is_plausible = widths < WIDE_SPACE
    usual = widths[np.argmax(np.where(is_plausible, alike, 0))] if is_plausible.any() else USUAL_SPACE
    letters = [word.width / len(word.text) / word.height for space in spaces for word in space]
    if np.ptp(np.quantile(letters, [0.2, 0.8])) < 0.005 and any(space.after.text[0].isalpha() for space in spaces):
        usual = np.median(letters)  # a typewriter's space is as wide as its letters
    return {space for space in spaces if abs(space.ems - usual) > ODD_SPACE}


def cut_at_rivers(rows: list[Row], setting: Setting) -> list[Row]:
    """Cut where the words of nearly all lines start at one place, if a cell starts there or the spaces are odd."""
    phrases = [phrase for row in rows for phrase in row]
    spaces = [space for phrase in phrases if len(phrase.words) > 1 for space in spaces_in(phrase, setting)]
    if not spaces:
        return rows
    em, odd = setting.em, odd_spaces(spaces, setting)
    lefts, rights = np.array([(phrase.left, phrase.right) for phrase in phrases]).T
    ends, begins = np.array([(space.before.right, space.after.left) for space in spaces]).T
    is_odd = np.array([space in odd for space in spaces])

    def count_across(x: float) -> int:
        return int(((lefts < x - 0.6 * em) & (rights > x + 0.3 * em)).sum())

    is_cut = np.zeros(len(spaces), bool)
    for x in {round(after.left, 1) for row in rows for _, after in pairwise(row) if not is_value(after.text)}:
        is_flush = np.abs(begins - x) < FLUSH * em + 0.05
        if is_flush.sum() >= max(2, RIVER * count_across(x)):
            is_cut |= is_flush
    for index in np.flatnonzero(is_odd):
        reach = NEARLY_FLUSH * em
        river = int((is_odd & ((np.abs(begins - begins[index]) < reach) | (np.abs(ends - ends[index]) < reach))).sum())
        starting = int((np.abs(lefts - begins[index]) < reach).sum())
        if (starting or river > 2) and river >= RIVER * count_across(begins[index]):
            is_cut[index] = True
    return cut(rows, {spaces[index].after.words[0] for index in np.flatnonzero(is_cut)}, setting)


class Cutter:
    """Cuts a phrase that lies across a border, if its parts fit the columns on both sides."""

    def __init__(self, rows: list[Row], columns: Columns, setting: Setting) -> None:
        self.columns, self.setting = columns, setting
        self.entries: dict[int, list[Box]] = defaultdict(list)
        phrases = [phrase for row in rows for phrase in row]
        for phrase in phrases:
            first, last = columns.span_of(phrase, setting.em)
            if first == last:
                self.entries[first].append(phrase)
        self.odd = odd_spaces([space for phrase in phrases for space in spaces_in(phrase, setting)], setting)

    def misfit(self, words: list[Box], column: int) -> Misfit:
        left, right, entries = words[0].left, words[-1].right, self.entries[column]
        if not entries:
            return Misfit(np.inf, np.inf, np.inf)
        by_side = (
            [abs(box.left - left) for box in entries],
            [abs(centre_of(box) - (left + right) / 2) for box in entries],
            [abs(box.right - right) for box in entries],
        )
        return Misfit(*(sorted(distances)[len(entries) // 3] / self.setting.em for distances in by_side))

    def is_entry(self, words: list[Box], column: int) -> bool:
        """Whether some words are a value, in a column of values."""
        entries = self.entries[column]
        return is_datum(merge(words).text) and 2 * sum(is_value(box.text) for box in entries) > len(entries)

    def fits(self, head: list[Box], rest: list[Box], home: int, column: int, place: Place) -> bool:
        """Whether the words before a space are an entry of one column, and those after it begin with one of another."""
        tail = min((rest[:end] for end in range(1, len(rest) + 1)), key=lambda tail: min(self.misfit(tail, column)))
        if self.columns.at((tail[0].left + tail[-1].right) / 2) != column:
            return False
        before, after = self.misfit(head, home), self.misfit(tail, column)
        worst, nearest = max(min(before), min(after)), min(before.right, before.centre, after.left, after.centre)
        is_alone = place.is_alone
        if self.is_entry(rest, column):
            return min(after) < NEARLY_FLUSH or (not is_alone and worst < ROUGHLY_FLUSH)
        if is_alone:  # a title across the table has spaces that happen to fit some borders, but not all
            last = self.columns.at(rest[-1].right - 0.5 * self.setting.em)
            are_flush = (
                any(self.misfit([word], later).left < FLUSH for word in rest) for later in range(column, last + 1)
            )
            return worst < FLUSH and all(are_flush)
        if Space(head[-1], rest[0]) in self.odd:
            return worst < ROUGHLY_FLUSH or nearest < FLUSH
        return worst < (ROUGHLY_FLUSH if place.is_by_values else FLUSH) and nearest < FLUSH

    def starts_in(self, phrase: Box, place: Place) -> list[int]:
        """The numbers of the words that begin a cell."""
        words, spaces, em = self.setting.words_of(phrase), spaces_in(phrase, self.setting), self.setting.em
        narrowest = min((space.width for space in spaces), default=0)
        starts, begin = [], 0
        for space in spaces:
            end = words.index(space.after)
            head, rest = words[begin:end], words[end:]
            home, column = self.columns.at((head[0].left + head[-1].right) / 2), self.columns.at(centre_of(rest[0]))
            column = max(column, home + 1)
            if column > self.columns.span_of(phrase, em)[1]:
                continue
            is_at_border = self.columns.at(space.before.right - 0.5 * em) < self.columns.at(space.after.left + 0.5 * em)
            stands_out = space.width > max(WIDE_SPACE * em, 1.5 * narrowest)
            are_values = self.is_entry(head[-1:], home) and self.is_entry(rest[:1], column) and is_value(phrase.text)
            if (is_at_border and (stands_out or are_values)) or self.fits(head, rest, home, column, place):
                starts.append(space.after.words[0])
                begin = end
        return starts


def cut_at_borders(rows: list[Row], columns: Columns, setting: Setting) -> list[Row]:
    def is_across(phrase: Box) -> bool:
        first, last = columns.span_of(phrase, setting.em)
        return first < last and len(phrase.words) > 1

    def place_of(number: int) -> Place:
        near = [phrase for row in rows[number : number + 2] for phrase in row]
        return Place(len(rows[number]) == 1, any(is_datum(phrase.text) for phrase in near))

    across = [(phrase, place_of(number)) for number, row in enumerate(rows) for phrase in row if is_across(phrase)]
    if not across:
        return rows
    cutter = Cutter(rows, columns, setting)
    return cut(rows, {start for phrase, place in across for start in cutter.starts_in(phrase, place)}, setting)

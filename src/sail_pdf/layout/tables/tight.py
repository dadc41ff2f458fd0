"""Cut the phrases that hold several cells, where a table is set so tightly that only a space parts them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..boxes import Box, merge
from ..wording import CURRENCIES, MARKER
from .columns import Columns, centre_of, core_of
from .lines import Row, Setting
from .values import is_datum, is_value, parts_thousands

FLUSH = 0.07  # ems; typed cells of a column line up more exactly than this, and other words seldom do
NEARLY_FLUSH = 0.25  # enough where the gap itself is no ordinary space
ROUGHLY_FLUSH = 0.6  # enough for one side of a cut if the other is flush
ODD_SPACE = 0.07  # typed spaces differ less from each other, unless the text is justified
USUAL_SPACE, WIDE_SPACE = 0.28, 0.38
SAME_SPACE, SAME_LETTER = 0.02, 0.005  # widths that differ by less are the same
STANDS_OUT = 1.5  # times the narrowest space of its phrase
AT_BORDER = 0.5  # ems; a space this near a border may be the gap between its columns
DECIMAL = re.compile(r"[$€£]?\d[\d,.]*[.,]\d\d%?")
UNIT = re.compile(r"°[CF]?|[kMG]?[a-zµΩ]{1,3}[²³]?")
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


class PhrasePlace(NamedTuple):
    """Where a phrase stands in its table."""

    is_alone: bool  # in its line
    is_by_values: bool  # its line or the next has values, so it is no title over other titles


class CellEnd(NamedTuple):
    column: int  # of the cell that begins there
    misfit: float
    end: int  # how many words come before it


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
    """A bullet stays with its text, a sign with its figure, and a figure's thousands with its rest."""
    return [
        Space(before, after)
        for before, after in pairwise(setting.words_of(phrase))
        if after.left > centre_of(before)
        and not parts_thousands(before, after, setting.em)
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
    alike = np.searchsorted(widths, widths + SAME_SPACE) - np.arange(len(widths))
    is_plausible = widths < WIDE_SPACE
    usual = widths[np.argmax(np.where(is_plausible, alike, 0))] if is_plausible.any() else USUAL_SPACE
    letters = [word.width / len(word.text) / word.height for space in spaces for word in space]
    if np.ptp(np.quantile(letters, [0.2, 0.8])) < SAME_LETTER and any(
        space.after.text[0].isalpha() for space in spaces
    ):
        usual = np.median(letters)  # a typewriter's space is as wide as its letters
    return {space for space in spaces if abs(space.ems - usual) > ODD_SPACE}


def parts_amounts(space: Space) -> bool:
    """Whether a space lies between two figures with decimals, which are never one."""
    return bool(DECIMAL.fullmatch(space.before.text) and DECIMAL.fullmatch(space.after.text))


def precedes_unit(space: Space) -> bool:
    """Whether a space lies within a quantity, such as "240 °C". Figures of one length line their units up."""
    return space.ems < WIDE_SPACE and space.before.text[-1].isdigit() and bool(UNIT.fullmatch(space.after.text))


def cut_at_rivers(rows: list[Row], setting: Setting) -> list[Row]:
    """Cut where the words of nearly all lines start at one place, if a cell starts there or the spaces are odd."""
    phrases = [phrase for row in rows for phrase in row]
    spaces = [space for phrase in phrases if len(phrase.words) > 1 for space in spaces_in(phrase, setting)]
    if not spaces:
        return rows
    em, odd = setting.em, odd_spaces(spaces, setting)
    lefts, rights = np.array([(phrase.left, phrase.right) for phrase in phrases]).T
    ends, begins = np.array([(space.before.right, space.after.left) for space in spaces]).T
    is_odd = np.array([space in odd and not precedes_unit(space) for space in spaces])

    def count_across(x: float) -> int:
        return int(((lefts < x - ROUGHLY_FLUSH * em) & (rights > x + NEARLY_FLUSH * em)).sum())

    is_cut = np.array([parts_amounts(space) for space in spaces])
    for x in {after.left for row in rows for _, after in pairwise(row) if not is_value(after.text)}:
        is_flush = np.abs(begins - x) < FLUSH * em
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

    def fit(self, head: list[Box], rest: list[Box], home: int, column: int, place: PhrasePlace) -> float | None:
        """How far off the words before a space are as an entry of one column, and those after it as one of another.

        None if they are too far off to be such entries.
        """
        tail = min((rest[:end] for end in range(1, len(rest) + 1)), key=lambda tail: min(self.misfit(tail, column)))
        if self.columns.at((tail[0].left + tail[-1].right) / 2) != column:
            return None
        before, after = self.misfit(head, home), self.misfit(tail, column)
        worst = max(min(before), min(after))
        at_cut = min(before.right, before.centre, after.left, after.centre)
        if self.is_entry(rest, column):
            is_beside_cells = home == 0 or not place.is_alone
            fits = is_beside_cells and (min(after) < NEARLY_FLUSH or worst < ROUGHLY_FLUSH)
        elif place.is_alone:  # a title across the table has spaces that happen to fit some borders, but not all
            reached = range(column, self.columns.at(rest[-1].right - AT_BORDER * self.setting.em) + 1)
            fits = worst < FLUSH and all(
                any(self.misfit([word], later).left < FLUSH for word in rest) for later in reached
            )
        elif Space(head[-1], rest[0]) in self.odd:
            fits = worst < ROUGHLY_FLUSH or at_cut < FLUSH
        else:
            fits = worst < (ROUGHLY_FLUSH if place.is_by_values else FLUSH) and at_cut < FLUSH
        return worst if fits else None

    def cuts_in(self, words: list[Box], spaces: list[Space], place: PhrasePlace) -> Iterator[CellEnd]:
        """The spaces at which the first cell among some words may end."""
        em, at = self.setting.em, self.columns.at
        narrowest, last = min(space.width for space in spaces), at(core_of(words[-1], em)[1])
        for space in (space for space in spaces if space.before in words):
            end = words.index(space.after)
            head, rest = words[:end], words[end:]
            home = at((head[0].left + head[-1].right) / 2)
            column = max(at(centre_of(rest[0])), home + 1)
            if column > last:
                continue
            is_at_border = at(space.before.right - AT_BORDER * em) < at(space.after.left + AT_BORDER * em)
            stands_out = space.width > max(WIDE_SPACE * em, STANDS_OUT * narrowest)
            are_values = self.is_entry(head[-1:], home) and self.is_entry(rest[:1], column)
            misfit = self.fit(head, rest, home, column, place)
            if is_at_border and (stands_out or (are_values and is_value(merge(words).text))):
                misfit = 0
            if misfit is not None:
                yield CellEnd(column, misfit, end)

    def starts_in(self, phrase: Box, place: PhrasePlace) -> Iterator[int]:
        """The numbers of the words that begin a cell."""
        words, spaces = self.setting.words_of(phrase), spaces_in(phrase, self.setting)
        while spaces and (best := min(self.cuts_in(words, spaces, place), default=None)):
            words = words[best.end :]
            yield words[0].words[0]


def cut_at_borders(rows: list[Row], columns: Columns, setting: Setting) -> list[Row]:
    def is_across(phrase: Box) -> bool:
        first, last = columns.span_of(phrase, setting.em)
        return first < last and len(phrase.words) > 1

    def place_of(number: int) -> PhrasePlace:
        near = [phrase for row in rows[number : number + 2] for phrase in row]
        return PhrasePlace(len(rows[number]) == 1, any(is_datum(phrase.text) for phrase in near))

    across = [(phrase, place_of(number)) for number, row in enumerate(rows) for phrase in row if is_across(phrase)]
    if not across:
        return rows
    cutter = Cutter(rows, columns, setting)
    return cut(rows, {start for phrase, place in across for start in cutter.starts_in(phrase, place)}, setting)

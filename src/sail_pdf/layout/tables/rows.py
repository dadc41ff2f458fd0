"""Find where a table's rows part: at rules, and between lines that do not go on from one another."""

from bisect import bisect
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..graphics import Ruling, distinct
from ..wording import MARKER, is_amount, is_figure
from .columns import Piece

Line = list[Piece]
MOST_HEADER_LINES = 8


class Border(NamedTuple):
    y: float
    is_closed: list[bool]  # by column. Where it is open, a cell may span it


def height_of(line: Line) -> float:
    return sum([piece.box.middle for piece in line]) / len(line)


def extents_of(lines: list[Line], count: int) -> np.ndarray:
    """From where to where each column's text reaches."""
    extents = np.array([[np.inf, -np.inf]] * count)
    for own_only in (True, False):
        is_empty = np.isinf(extents[:, 0]).tolist()
        sides: dict[int, list[float]] = defaultdict(list)
        for box, first, last in (piece for line in lines for piece in line):
            for column in range(first, last + 1) if first == last or not own_only else ():
                sides[column] += [box.left, box.right] if is_empty[column] else []
        for column, own in sides.items():
            extents[column] = (min(own), max(own)) if own else extents[column]
    return np.nan_to_num(extents, posinf=0, neginf=0)


def ruled_borders(lines: list[Line], ruling: Ruling, extents: np.ndarray, em: float) -> list[Border]:
    """The rules that have text above and below. Of several without any between them, one remains."""
    middles, centres = sorted(piece.box.middle for line in lines for piece in line), extents.mean(axis=1)
    found: dict[int, Border] = {}
    for y in distinct(ruling.across[:, 0], 0.3 * em):
        own = ruling.across[np.abs(ruling.across[:, 0] - y) <= 0.3 * em]
        is_closed = ((own[:, 1:2] < centres) & (own[:, 2:] > centres)).any(axis=0)
        if 0 < (above := bisect(middles, y)) < len(middles) and is_closed.any() and not is_underlining(own, lines, em):
            found[above] = Border(y, (is_closed | (found[above].is_closed if above in found else False)).tolist())
    return list(found.values())


def is_underlining(rules: np.ndarray, lines: list[Line], em: float) -> bool:
    """Whether all these rules keep within the words just above them, as under a link."""
    near = [piece.box for line in lines if 0 < rules[0, 0] - height_of(line) < 0.7 * em for piece in line]
    return all(
        any(box.left - 0.3 * em < left and right < box.right + 0.3 * em for box in near) for _, left, right in rules
    )


def count_header_lines(lines: list[Line], borders: list[Border], is_bold: list[bool]) -> int:
    """The header ends before the first amounts beside a label: at the last full rule before them, if there is one."""
    heights = list(map(height_of, lines))
    ruled = [
        bisect(heights, border.y)
        for border in borders
        if all(border.is_closed[1:]) and (border.is_closed[0] or len(border.is_closed) > 2)
    ]
    full = [bisect(heights, border.y) for border in borders if all(border.is_closed)]
    has_data = [
        len(line) > 1 and line[0].first == 0 and 2 * sum(is_amount(p.box.text) for p in line[1:]) >= len(line) - 1
        for line in lines
    ]
    covered: set[int] = set()
    for count, line in enumerate(lines[:MOST_HEADER_LINES], 1):
        covered |= {piece.first for piece in line if piece.first == piece.last}
        is_whole = len(covered - {0}) >= 0.7 * (max(own[-1].last for own in lines))
        # Titles may be figures too: then they are bold, or alone above a rule.
        is_bold_line = count < len(lines) - 1 and is_bold[count - 1]
        is_set_off = count <= 3 and has_data[count - 1] and sum(has_data[count:]) > 2 and len(full) < len(lines) / 2
        if count in (full or ruled) and is_whole and sum(has_data[:count]) <= (is_bold_line or is_set_off):
            return count
    if True in has_data[: MOST_HEADER_LINES + 1]:
        count = has_data.index(True)
        while count and lines[count - 1][-1].last == 0:  # the title of a section, or the start of a long label
            count -= 1
        return count
    return next((count for count, bold in enumerate(is_bold[:4]) if not bold), 0) or 1


def header_borders(header: list[Line], count: int) -> list[Border]:
    """A title over several columns ends where the titles of these begin."""
    borders = []
    for number, line in enumerate(header[:-1]):
        is_closed = [False] * count
        for _, first, last in line:
            beneath = [
                piece
                for later in header[number + 1 :]
                for piece in later
                if piece.first <= last and piece.last >= first
            ]
            if last > first and beneath and (beneath[0].first, beneath[0].last) != (first, last):
                is_closed[first : last + 1] = [True] * (last + 1 - first)
        if any(is_closed):
            borders.append(Border((height_of(line) + height_of(header[number + 1])) / 2, is_closed))
    return borders


class Body:
    """The lines beneath the header."""

    def __init__(self, lines: list[Line], extents: np.ndarray, em: float) -> None:
        self.lines, self.extents, self.em = lines, extents, em
        self.heights = list(map(height_of, lines))
        self.figures = [{piece.first for piece in line if is_figure(piece.box.text)} for line in lines]
        steps = np.diff(self.heights)
        self.leading = min(steps[steps > 0.85 * em].min(initial=np.inf), 1.5 * em)
        is_tight = steps < self.leading + 0.18 * em
        is_stacked = np.array([bool(a & b) for a, b in zip(self.figures, self.figures[1:], strict=False)], bool)
        # Where rows are set further apart than the lines of a cell, that alone tells them apart.
        self.is_padded = (~is_tight).sum() >= max(1, 0.15 * len(steps)) and not (is_tight & is_stacked).any()

    def wraps(self, above: Piece, below: Piece) -> bool:
        """Whether a cell's text seems to go on in the line beneath."""
        text, (left, right) = below.box.text, self.extents[above.first]
        if is_figure(above.box.text) or MARKER.match(text):
            return False
        first_word = below.box.width * len(text.partition(" ")[0]) / len(text)
        is_full = above.box.width + first_word > right - left - 0.5 * self.em and not above.box.text.endswith(":")
        if text[0].islower() and not above.box.text[0].islower() and (is_full or " " in above.box.text):
            return True
        return above.box.text.endswith((",", "-", "/", " and", " of", " or", "&")) or (
            is_full
            and " " in above.box.text
            and (text[0].islower() or text[0] == "(" or below.box.left > above.box.left + 0.3 * self.em)
        )

    def has_figures_across(self, border: Border) -> bool:
        """Whether a border is open between two figures, which are never one cell."""
        below = bisect(self.heights, border.y)
        stacked = self.figures[below - 1] & self.figures[below] if 0 < below < len(self.lines) else set()
        return not all(border.is_closed[column] for column in stacked)

    def would_fuse(self, band: range) -> bool:
        """Whether one of these lines lies across two cells of another, so that as one row they would be one cell."""
        spans = {(first, last) for number in band for _, first, last in self.lines[number] if last > first}
        return any(
            sum(first <= piece.first <= last for piece in self.lines[number]) > 1
            for first, last in spans
            for number in band
        )

    def begins_row(self, number: int, start: int) -> bool:
        line, step = self.lines[number], self.heights[number] - self.heights[number - 1]
        if self.would_fuse(range(start, number + 1)) and not self.would_fuse(range(start, number)):
            return True
        if self.figures[number] & set().union(*self.figures[start:number]):
            return True
        if step < 0.85 * self.em:  # cells of different heights, centred
            return False
        if step > self.leading + 0.18 * self.em:
            return True
        above = {piece.first: piece for own in self.lines[start:number] for piece in own}
        stacked = [(above[piece.first], piece) for piece in line if piece.first in above]
        if self.is_padded and len(above) > 1:
            return False
        if line[0].first == 0 and 0 in above:
            wrapping = sum(self.wraps(*pair) for pair in stacked)
            return not self.wraps(*stacked[0]) and not (wrapping > len(stacked) / 2 and len(line) < len(above))
        return len(stacked) > 1 and len(stacked) >= len(above) - 1 and not any(self.wraps(*pair) for pair in stacked)

    def starts_in(self, band: range) -> list[int]:
        starts = [band.start]
        for number in band[1:]:
            if self.begins_row(number, starts[-1]):
                starts.append(number)
        return starts[1:]

    def holds_records(self, band: range) -> bool:
        """Whether several lines between two rules each have a label and figures of their own."""
        records = [n for n in band if len(self.lines[n]) > 1 and self.figures[n] - {self.lines[n][0].first}]
        labels = [self.lines[number][0].box.text for number in records]
        return sum(not label[0].islower() and label[0] != "(" for label in labels) > max(1, 0.25 * len(band))

    def borders(self, ruled: list[Border], count: int) -> list[Border]:
        cuts = sorted(
            {
                0,
                len(self.lines),
                *(bisect(self.heights, border.y) for border in ruled if sum(border.is_closed) > count / 2),
            }
        )
        bands = [range(start, end) for start, end in pairwise(cuts)]
        starts = [self.starts_in(band) for band in bands]
        has_ruled_rows = len(bands) > 2 or (len(bands) == 2 and max(map(len, starts)) < 2)
        return [
            Border((self.heights[number - 1] + self.heights[number]) / 2, [True] * count)
            for band, own in zip(bands, starts, strict=True)
            if not has_ruled_rows or self.holds_records(band) or self.is_list(band, own) or self.would_fuse(band)
            for number in own
        ]

    def is_list(self, band: range, starts: list[int]) -> bool:
        """Whether a band is several rows of one line each, with all their columns filled."""
        is_full = all(len(self.lines[number]) >= max(2, len(self.extents) - 1) for number in band)
        is_wrapped = any(self.wraps(self.lines[n - 1][-1], self.lines[n][-1]) for n in band[1:])
        return len(band) > 2 and len(starts) == len(band) - 1 and is_full and not is_wrapped

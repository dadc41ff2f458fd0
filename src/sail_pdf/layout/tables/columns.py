"""Find where a table's columns part, and which of them each phrase takes up."""

from bisect import bisect
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..boxes import Box, merge
from ..graphics import Ruling, distinct
from ..wording import MARKER, is_figure
from .phrases import Row, gaps_in, middle_of

CROSSING, LONE_CROSSING = 0.6, 0.15  # what a phrase over a channel counts against it, where a gap counts 1 for it


class Piece(NamedTuple):
    """A phrase in its columns."""

    box: Box
    first: int
    last: int


class Columns(NamedTuple):
    borders: list[float]
    is_walled: bool  # whether rules make most of them

    def of(self, x: float) -> int:
        return bisect(self.borders, x)

    def piece(self, box: Box, em: float) -> Piece:
        slack = min(0.3 * em, box.width / 2)
        return Piece(box, self.of(box.left + slack), self.of(box.right - slack))


def is_item(before: Box, after: Box) -> bool:
    """Whether two phrases are a bullet or a list's number and its text, which share a cell."""
    return bool(MARKER.fullmatch(before.text)) and not is_figure(before.text) and not is_figure(after.text)


def channels(rows: list[Row], walls: list[float]) -> list[float]:
    """The fewest lines down the table that part the neighbours in its rows, and cut few phrases."""
    pairs = [pair for row in rows for pair in pairwise(row) if not is_item(*pair)]
    gaps = np.array([(a.right, b.left) for a, b in pairs]).reshape(-1, 2)
    is_open = ~((gaps[:, :1] - 2 < walls) & (gaps[:, 1:] + 2 > walls)).any(axis=1)
    if not is_open.any():
        return []
    spans = np.array([(box.left, box.right) for row in rows for box in row])
    edges = np.unique(spans.round(1))
    places = (edges[1:] + edges[:-1]) / 2

    def count(stretches: np.ndarray, weights: np.ndarray) -> np.ndarray:
        starts, ends = (np.bincount(np.searchsorted(places, side), weights, len(places) + 1) for side in stretches.T)
        return np.cumsum(starts - ends)[:-1]

    against = count(spans, np.array([CROSSING if len(row) > 1 else LONE_CROSSING for row in rows for _ in row]))
    # Between walls, gaps come from justified text too, so there a channel needs figures beside it or many rows.
    weights = np.array([1 if not walls or is_figure(b.text) else 0.3 for _, b in pairs])
    least = max(2, 0.2 * len(rows)) if len(walls) > 1 else 0.9
    found: list[float] = []
    while (gains := count(gaps[is_open], weights[is_open]) - against).max(initial=0) >= least:
        best = np.flatnonzero(gains > gains.max() - 1e-6)
        found.append(x := float(places[best[np.diff(edges)[best].argmax()]]))
        is_open &= ~((gaps[:, 0] < x) & (gaps[:, 1] > x))
    return found


def find_columns(rows: list[Row], ruling: Ruling, em: float) -> Columns:
    centres = np.sort([(box.left + box.right) / 2 for row in rows for box in row])
    start, end, y = np.array([(*gap, middle_of(row)) for row in rows for gap in gaps_in(row)]).reshape(-1, 3).T
    walls: list[float] = []
    for x in distinct(ruling.down[:, 0], 0.5 * em):
        own, heights = ruling.down[np.abs(ruling.down[:, 0] - x) <= 0.5 * em], y[(start - em < x) & (x < end + em)]
        parts_phrases = ((own[:, 1:2] < heights) & (own[:, 2:] > heights)).any()
        if parts_phrases and np.searchsorted(centres, x) > np.searchsorted(centres, walls[-1] if walls else -np.inf):
            walls.append(x)
    found = channels(rows, walls)
    return Columns(sorted(walls + found), len(walls) >= max(1, len(found)))


def cut_at_borders(phrase: Box, words: list[Box], columns: Columns, em: float) -> list[Box]:
    """In a tight table, the cells of a row may lie no further apart than the words of a phrase."""
    if len(phrase.words) < 2 or columns.of(phrase.left) == columns.of(phrase.right):
        return [phrase]
    own = [words[number] for number in phrase.words]
    gaps = [after.left - before.right for before, after in pairwise(own)]
    groups = [[own[0]]]
    for before, after, gap in zip(own, own[1:], gaps, strict=False):
        is_across = columns.of(before.right - 0.5 * em) < columns.of(after.left + 0.5 * em)
        stands_out = gap > max(0.38 * em, 1.5 * min(gaps)) or (
            gap > 0.25 * em and all(is_figure(word.text) for word in own)
        )
        if is_across and stands_out:
            groups.append([])
        groups[-1].append(after)
    return list(map(merge, groups))


def widened(pieces: list[Piece], columns: Columns, ruling: Ruling, em: float, is_header: bool) -> list[Piece]:
    """A phrase takes up the empty columns from which no wall parts it, or those that a short rule beneath it spans."""
    borders, found = columns.borders, list(pieces)
    y = middle_of([piece.box for piece in pieces])
    walls = ruling.walls_at(y)
    for index, (box, first, last) in enumerate(pieces):
        low = found[index - 1].last + 1 if index else 0
        high = pieces[index + 1].first - 1 if index + 1 < len(pieces) else len(borders)
        if low >= first and high <= last:
            continue
        start, end = first, last
        if columns.is_walled and len(walls):
            start = columns.of(walls[walls < box.left + 0.3 * em].max(initial=-np.inf) + 0.6 * em)
            end = columns.of(walls[walls > box.right - 0.3 * em].min(initial=np.inf) - 0.6 * em)
        elif is_header:
            level, lefts, rights = ruling.across.T
            is_beneath = (level > y) & (level < y + 1.5 * em) & (lefts < box.left + em) & (rights > box.right - em)
            for _, left, right in ruling.across[is_beneath & (lefts > borders[0] - 3 * em)][:1].tolist():
                start, end = columns.of(left + 1.5 * em), columns.of(right - 1.5 * em)
        if low <= start <= first and last <= end <= high:
            found[index] = Piece(box, start, end)
    return found

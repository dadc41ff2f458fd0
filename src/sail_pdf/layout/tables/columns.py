"""Find where a table's columns part: at vertical rules, and in the channels that the gaps of its lines leave."""

from bisect import bisect
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..boxes import Box
from ..graphics import distinct
from ..wording import MARKER, is_figure
from .lines import OVERLAP, Row, Setting, middle_of
from .values import NIL, is_datum, is_value

# What a phrase across a channel counts against it, where a gap counts 1 for it. A title alone in its line counts less.
CROSSING, LONE_CROSSING = 0.6, 0.15
LEAST_GAIN = 0.8  # so one gap is enough for a border that little else crosses
BLANK = 0.17  # the share of a gap's weight that counts only where neither phrase overhangs
GAP_BETWEEN_WALLS = 0.3  # justified text has wide gaps too, so there a gap counts less unless a figure follows it
SOLID_WALL = 0.6  # of the lines; the ends of stripes pass every second one
WALLED_GAIN = 0.2  # between walls, this share of the lines must have a gap at a further border
WIDEST_STRETCH = 2  # ems; justifying text stretches no space so far
DOUBLED = 0.5  # vertical rules that lie closer are one
SAME_WALL = 0.8  # a wall on a scan strays this far from its place, and so into the boxes of words
ROUNDING = 0.1  # points; the places of borders are no more exact
OVERHANG = 0.35  # ems by which a phrase may reach over a border, as the boxes from OCR do


class Columns(NamedTuple):
    borders: list[float]
    walls: list[float]  # the borders at which a rule runs past most lines

    @property
    def is_walled(self) -> bool:
        return 2 * len(self.walls) >= max(1, len(self.borders))

    @property
    def size(self) -> int:
        return len(self.borders) + 1

    def at(self, x: float) -> int:
        return bisect(self.borders, x)

    def span_of(self, box: Box, em: float) -> tuple[int, int]:
        left, right = core_of(box, em)
        return self.at(left), self.at(right)


class Wall(NamedTuple):
    x: float
    lines: int  # how many it runs past without cutting a phrase
    grazed: int  # how many phrases reach over it, in any line


def centre_of(box: Box) -> float:
    return (box.left + box.right) / 2


def core_of(box: Box, em: float) -> tuple[float, float]:
    """The left and right of the part of a phrase that must lie in its column."""
    slack = min(OVERHANG * em, box.width / 3)
    return box.left + slack, box.right - slack


def is_item(before: Box, after: Box) -> bool:
    """Whether two phrases are a bullet or a list's number and its text, which share a cell."""
    is_dash = before.text in ("-", "–") and after.left - before.right < 2 * before.height
    return bool(MARKER.fullmatch(before.text)) and (is_dash or not is_figure(before.text)) and not is_value(after.text)


def find_walls(rows: list[Row], setting: Setting) -> list[Wall]:
    """The vertical rules that have text on both sides. Of several with none between them, the clearest remains."""
    down, em = setting.ruling.down, setting.em
    if not len(down):
        return []
    left, right, y = np.array([(box.left, box.right, middle_of(row)) for row in rows for box in row]).T
    centres, heights = np.sort((left + right) / 2), np.unique(y)
    walls: dict[int, Wall] = {}  # by the number of phrases to their left
    for x in distinct(down[:, 0], DOUBLED * em):
        _, tops, bottoms = down[np.abs(down[:, 0] - x) <= DOUBLED * em].T[:, :, None]
        passed = heights[((tops < heights) & (bottoms > heights)).any(axis=0)]
        is_across = (left + SAME_WALL * em < x) & (x < right - SAME_WALL * em)
        cuts = int(np.isin(y[is_across], passed).sum())
        before, clear = int(np.searchsorted(centres, x)), len(passed) - cuts
        # On a scan, a short stroke may be a speck, a bracket or the stem of a letter.
        is_stray = not setting.is_exact and 2 * clear < len(rows) and (clear < 2 or is_across.sum() > clear)
        if 0 < before < len(centres) and clear > 2 * cuts and not is_stray:
            wall = Wall(x, clear, int(((left + OVERHANG * em < x) & (x < right - OVERHANG * em)).sum()))
            walls[before] = max(walls.get(before, wall), wall, key=lambda wall: (-wall.grazed, wall.lines))
    return sorted(walls.values()) if setting.is_exact else without_false_walls(sorted(walls.values()), rows)


def without_false_walls(walls: list[Wall], rows: list[Row]) -> list[Wall]:
    """The dots of a shaded column give a scan false walls, which run through more phrases than they part."""
    kept = list(walls)
    for wall in sorted((wall for wall in walls if wall.grazed), key=lambda wall: -wall.grazed):
        places, index = [other.x for other in kept], kept.index(wall)
        parted = sum({index, index + 1} <= {bisect(places, centre_of(box)) for box in row} for row in rows)
        if parted < wall.grazed:
            kept.remove(wall)
    return kept


def neighbours_in(rows: list[Row], em: float) -> list[tuple[Box, Box]]:
    """The phrases that stand side by side: in one line, or in two that overlap, as cells that are centred do."""
    pairs = [pair for row in rows for pair in pairwise(row)]
    for upper, lower in pairwise(rows):
        if middle_of(lower) - middle_of(upper) < OVERLAP * em:
            pairs += [
                (before, after)
                for before, after in pairwise(sorted(upper + lower))
                if (before in upper) != (after in upper) and after.left > before.right + OVERHANG * em
            ]
    return [pair for pair in pairs if not is_item(*pair)]


def find_channels(rows: list[Row], walls: list[float], is_walled: bool, em: float) -> list[float]:
    """The fewest lines down the table that part the neighbours in its rows, and cut few phrases."""
    pairs = [
        (before, after)
        for before, after in neighbours_in(rows, em)
        if bisect(walls, centre_of(before)) == bisect(walls, centre_of(after))
    ]
    if not pairs:
        return []
    gaps = np.array([(core_of(before, em)[1], core_of(after, em)[0]) for before, after in pairs])
    blanks = np.array([(before.right, max(before.right, after.left)) for before, after in pairs])
    spans = np.array([core_of(box, em) if len(row) > 1 else (box.left, box.right) for row in rows for box in row])
    sides = np.unique(np.concatenate([spans, gaps, blanks]).round(1))
    places = (sides[1:] + sides[:-1]) / 2

    def cover(stretches: np.ndarray, weights: np.ndarray) -> np.ndarray:
        starts, ends = (np.bincount(np.searchsorted(places, side), weights, len(places) + 1) for side in stretches.T)
        return np.cumsum(starts - ends)[:-1]

    first_data = next((number for number, row in enumerate(rows) if any(is_datum(box.text) for box in row[1:])), 0)
    costs = [CROSSING if len(row) > 1 else LONE_CROSSING for row in rows]
    if first_data > 2:  # however many lines the titles over a group of columns have, they count as two
        costs[:first_data] = [cost * 2 / first_data for cost in costs[:first_data]]
    against = cover(spans, np.repeat(costs, [len(row) for row in rows]))
    is_doubtful = [
        is_walled and after.left - before.right < WIDEST_STRETCH * em and not is_figure(after.text)
        for before, after in pairs
    ]
    weights = np.where(is_doubtful, GAP_BETWEEN_WALLS, 1.0)
    least = max(2, WALLED_GAIN * len(rows)) if is_walled and len(walls) > 1 else LEAST_GAIN
    found: list[float] = []
    while True:
        gains = (1 - BLANK) * cover(gaps, weights) + BLANK * cover(blanks, weights) - against
        if gains.max(initial=0) < least:
            return found
        best = np.flatnonzero(gains > gains.max() - 1e-6)
        runs = np.split(best, np.flatnonzero(np.diff(best) > 1) + 1)
        widest = max(runs, key=lambda run: sides[run[-1] + 1] - sides[run[0]])
        x = float(sides[widest[0]] + sides[widest[-1] + 1]) / 2
        found.append(x)
        weights[(gaps[:, 0] < x + ROUNDING) & (gaps[:, 1] > x - ROUNDING)] = 0


def borders_between_amounts(rows: list[Row], columns: Columns, em: float) -> list[float]:
    """Debits and credits never share a line, so where no titles part them, only their places do."""
    by_column: dict[int, list[Box]] = {}
    for box in (box for row in rows for box in row if not NIL.fullmatch(box.text)):
        first, last = columns.span_of(box, em)
        if first == last:
            by_column.setdefault(first, []).append(box)
    found = []
    for boxes in by_column.values():
        if all(is_datum(box.text) for box in boxes):
            reach = min(boxes).right
            for box in sorted(boxes):
                if box.left > reach + em:
                    found.append((reach + box.left) / 2)
                reach = max(reach, box.right)
    return found


def borders_by_count(rows: list[Row]) -> list[float] | None:
    """If every line has a phrase for each title, the borders that put them beneath each other, if there are such.

    A spreadsheet sets titles left and figures right, so that a figure may be nearer to the next title than to its own.
    """
    titles, *body = rows
    if len(body) < 2 or any(len(row) != len(titles) for row in body) or any(is_datum(box.text) for box in titles):
        return None
    if any(row[0].right < titles[0].left for row in body):  # the labels have no title
        return None
    gaps = [
        (max(box.right for box in before), min(box.left for box in after))
        for before, after in pairwise(zip(*rows, strict=True))
    ]
    return [(start + end) / 2 for start, end in gaps] if all(start < end for start, end in gaps) else None


def find_columns(rows: list[Row], setting: Setting) -> Columns:
    walls = find_walls(rows, setting)
    solid = [wall.x for wall in walls if wall.lines >= SOLID_WALL * len(rows)]
    # Without solid walls, short ones are the ends of shaded areas, which may lie anywhere in a column.
    places = [wall.x for wall in walls] if solid else []
    columns = Columns(sorted(places + find_channels(rows, places, bool(solid), setting.em)), solid)
    if columns.is_walled:
        return columns
    counted = borders_by_count(rows) if rows and not solid else None
    if counted and len(counted) < len(columns.borders):
        return Columns(counted, solid)
    return Columns(sorted(columns.borders + borders_between_amounts(rows, columns, setting.em)), solid)

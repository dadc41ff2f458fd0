"""Find the tables that rules mark out: grids, and stacks of rules of one length."""

from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np

from ..boxes import Box, edges, find_prose
from ..graphics import Ruling
from ..pairs import around, groups_of, overlapping
from ..wording import NOTE, is_caption, is_figure
from .cells import Setting, Table, build_table
from .judging import is_contents, is_open_table, is_ruled_table
from .phrases import Row, is_split, middle_of
from .unruled import with_rows_around

SHORTEST_RULE = 6
MOST_BLANK = 2.6  # between a rule and the text that it bounds


class Pool:
    """The phrases that no table has taken yet."""

    def __init__(self, phrases: list[Box]) -> None:
        self.phrases, self.is_free = phrases, np.ones(len(phrases), bool)
        self.left, self.top, self.right, self.bottom = edges(phrases)
        self.x, self.y = (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def inside(self, left: float, top: float, right: float, bottom: float) -> list[Box]:
        is_inside = self.is_free & (self.x > left) & (self.x < right) & (self.y > top) & (self.y < bottom)
        return [self.phrases[index] for index in np.flatnonzero(is_inside)]

    def take(self, phrases: list[Box]) -> None:
        words = {number for phrase in phrases for number in phrase.words}
        self.is_free &= np.array([phrase.words[0] not in words for phrase in self.phrases], bool)


def find_grids(ruling: Ruling, em: float) -> list[np.ndarray]:
    """The box around each set of rules that meet and make more than a frame, from the smallest on."""
    across, down = ruling.across[:, [1, 0, 2, 0]], ruling.down[:, [0, 1, 0, 2]]
    level, plumb = overlapping(across + 0.45 * em * np.array([-1, -1, 1, 1]), down)
    rules = np.concatenate([across, down])
    groups, grids = groups_of(len(rules), level, len(across) + plumb), []
    for group in np.flatnonzero(np.bincount(groups, minlength=1) >= 3):
        box, walls = around(rules[groups == group]), down[groups[len(across) :] == group, 0]
        if ((walls > box[0] + em) & (walls < box[2] - em)).any() or (groups == group).sum() - len(walls) > 2:
            grids.append(box)
    return sorted(grids, key=lambda box: np.prod(box[2:] - box[:2]))


def without_title_and_notes(rows: list[Row], box: np.ndarray, setting: Setting) -> list[Row]:
    """A frame may hold them too, above and below the walls."""
    em = setting.em
    inner = setting.ruling.within(box[0] + em, box[1], box[2] - em, box[3])
    walled = [number for number, row in enumerate(rows) if len(inner.walls_at(middle_of(row)))]
    walled = walled or [number for number, row in enumerate(rows) if is_split(row)]
    if not walled:
        return []
    title, rest = rows[: walled[0]], rows[walled[-1] + 1 :]
    is_title = len(title) > 1 or any(is_caption(row[0].text) for row in title)
    start = walled[0] if is_title and not any(map(is_split, title[1:])) else 0
    is_note = rest and (
        not any(map(is_split, rest)) or NOTE.match(rest[0][0].text) or sum(map(is_split, rest)) < len(rest) / 2
    )
    return rows[start : walled[-1] + 1 if is_note else None]


def with_labels_beside(phrases: list[Box], pool: Pool, setting: Setting) -> list[Box]:
    """Rules may cover the figures alone, with the labels to their left."""
    rows = setting.rows_of(phrases)
    if sum(is_figure(row[0].text) for row in rows) < 0.6 * len(rows):
        return phrases
    left, top, _, bottom = around(edges(phrases).T)
    beside = [box for box in pool.inside(-np.inf, top, left, bottom) if box.right < left]
    level = [[box for box in beside if abs(box.middle - middle_of(row)) < 0.3 * setting.em] for row in rows]
    labels = [max(own) for own in level if own]
    if len(labels) < 0.7 * len(rows) or sum(box.text[0].islower() for box in labels) > 0.35 * len(labels):
        return phrases
    start = (
        min(box.left for box in labels if not is_figure(box.text))
        if not all(is_figure(box.text) for box in labels)
        else -np.inf
    )
    return phrases + [box for box in beside if box.right > start]


def holds_columns_of_text(box: np.ndarray, phrases: list[Box], setting: Setting) -> bool:
    """A page's frame, or its edge in a scan, may meet its other rules. Then long text runs down both halves."""
    left, top, right, bottom = box.tolist()
    _, starts, ends = setting.ruling.within(left, top + setting.em, right, bottom - setting.em).across.T
    fewest = 8 * (1 + (ends - starts > 0.7 * (right - left)).sum())
    if len(phrases) < 2 * fewest:
        return False
    middle = (min(own.left for own in phrases) + max(own.right for own in phrases)) / 2
    is_left = [phrases[upper].left + phrases[upper].right < 2 * middle for upper, _ in find_prose(phrases)]
    return min(sum(is_left), len(is_left) - sum(is_left)) >= fewest


def table_in_grid(box: np.ndarray, pool: Pool, turned: Pool, setting: Setting) -> Table | None:
    rows = without_title_and_notes(setting.rows_of(pool.inside(*box)), box, setting)
    if len(rows) < 2 or len(turned.inside(*box)) > sum(map(len, rows)):
        return None
    phrases = [phrase for row in rows for phrase in row]
    if holds_columns_of_text(box, phrases, setting):
        return None
    if len(rows) < 4:  # only the header may be boxed
        phrases = with_rows_around(rows, rows_near(box, pool, setting), setting.em)
    table = build_table(with_labels_beside(phrases, pool, setting) + turned.inside(*box), setting)
    if table is None or not is_ruled_table(table):
        return None
    return table if table.columns.is_walled or (is_open_table(table, True) and not is_contents(rows)) else None


def rows_near(box: np.ndarray, pool: Pool, setting: Setting) -> list[Row]:
    return setting.rows_of(pool.inside(box[0] - setting.em, box[1] - 8 * setting.em, box[2] + setting.em, np.inf))


def find_stacks(ruling: Ruling, em: float) -> list[np.ndarray]:
    """Sets of level rules with the same ends, the longest first, and each from the top down."""
    rules = ruling.across[ruling.across[:, 2] - ruling.across[:, 1] > SHORTEST_RULE * em]
    ends = rules[:, [1, 2, 1, 2]]
    groups = (
        groups_of(len(rules), *overlapping(ends + 0.8 * em * np.array([-1, -1, 1, 1]), ends))
        if len(rules) < 500
        else np.arange(0)
    )
    stacks = [rules[groups == group] for group in np.flatnonzero(np.bincount(groups, minlength=1) >= 2)]
    return sorted((stack[np.argsort(stack[:, 0])] for stack in stacks), key=lambda stack: stack[0, 1] - stack[0, 2])


def may_be_rows(rows: list[Row], box: tuple[float, float, float, float], em: float) -> bool:
    """Whether what lies between two rules can be part of a table."""
    left, top, right, bottom = box
    if not rows:
        return bottom - top < MOST_BLANK * em
    if any(
        row[0].left < left - em or row[-1].right > right + em or is_caption(row[0].text) or NOTE.match(row[0].text)
        for row in rows
    ):
        return False
    blanks = np.diff([top - em / 2, *map(middle_of, rows), bottom + em / 2]) - em
    if not any(map(is_split, rows)):
        return len(rows) <= 2 and blanks.sum() < 2 * em
    is_long = [not is_split(row) and row[-1].right - row[0].left > 0.75 * (right - left) for row in rows]
    has_prose = any(long and row[0].left < left + 4 * em for long, row in zip(is_long, rows, strict=True))
    return blanks.max() < MOST_BLANK * em and not has_prose and not is_long[0]


def tables_in_stack(stack: np.ndarray, pool: Pool, setting: Setting) -> Iterator[Table]:
    left, right, em = stack[:, 1].min(), stack[:, 2].max(), setting.em
    boxes = [(left, top, right, bottom) for top, bottom in pairwise(stack[:, 0].tolist())]
    bands = [(setting.rows_of(pool.inside(*box)), box) for box in boxes]
    for is_run, grouped in groupby(bands, lambda band: may_be_rows(band[0], band[1], em)):
        run = list(grouped)
        split = [number for number, (rows, _) in enumerate(run) if any(map(is_split, rows))]
        if not is_run or not split:
            continue
        first = split[0]
        while first and run[first - 1][0] and run[first - 1][0][0][0].left > run[split[-1]][0][0][0].right:
            first -= 1  # a title over the columns of figures
        rows = [row for own, _ in run[first : split[-1] + 1] for row in own]
        is_closed = split[-1] - first < len(rows) / 2 and len(split) > 1  # by a top and a bottom rule, as in books
        box = np.array([left, run[first][1][1], right, run[-1][1][3]])
        phrases = with_rows_around(rows, rows_near(box, pool, setting), em, only_split=is_closed)
        table = build_table(with_labels_beside(phrases, pool, setting), setting)
        if table and is_open_table(table, len(split) > 1) and not is_contents(setting.rows_of(phrases)):
            yield table

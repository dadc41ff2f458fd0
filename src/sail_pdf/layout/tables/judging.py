"""Tell a table from what else is set in columns: prose, lists, forms, formulas, charts and contents."""

import re
import unicodedata
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np

from ..boxes import Box, edges
from ..wording import MARKER, PAGE_NUMBER, SECTION_NUMBER, is_figure
from .cells import Table
from .phrases import Row

TICK = re.compile(r"[$€£]?([-−]?\d[\d,]*(?:\.\d+)?)%?")
PROSE_WORDS = 4  # in a line, on average


def is_contents(rows: list[Row]) -> bool:
    """Titles, each with a page number, which never falls."""
    entries = [row for row in rows if len(row) > 1 and PAGE_NUMBER.fullmatch(row[-1].text)]
    is_plain = [len(row) == 2 or (len(row) == 3 and len(row[0].text) < 12) for row in entries]
    if len(entries) < max(3, 0.5 * len(rows)) or sum(is_plain) < 0.9 * len(entries):
        return False
    numbers = [int(row[-1].text) for row in entries if row[-1].text.isdecimal()]
    falls = sum(later < earlier for earlier, later in pairwise(numbers))
    are_titles = sum(not is_figure(row[-2].text) for row in entries) > 0.8 * len(entries)
    is_numbered = sum(bool(SECTION_NUMBER.match(row[0].text)) for row in entries) > len(entries) / 2
    has_header = len(rows[0]) > 1 and rows[0] is not entries[0] and rows[0][-1].text.lower() not in ("page", "seite")
    is_far = min(row[-1].right - row[0].left for row in entries) > 18 * entries[0][0].height
    return are_titles and falls <= len(numbers) // 12 and is_far and (is_numbered or not has_header)


def is_prose(table: Table) -> bool:
    """Whether every column is lines of running text."""
    pieces = [piece for line in table.lines for piece in line]
    for column in range(len(table.columns.borders) + 1):
        texts = [piece.box.text for piece in pieces if piece.first == column]
        words, running = sum(text.count(" ") + 1 for text in texts), sum(text[0].islower() for text in texts)
        if words < PROSE_WORDS * len(texts) or running < 0.3 * len(texts):
            return False
    return True


def is_justified(table: Table) -> bool:
    """Whether the gaps are those of a paragraph whose lines were stretched to one length."""
    ends = [(line[0].box.left, line[-1].box.right) for line in table.lines]
    is_flush = all(abs(left - ends[0][0]) < 1 and abs(right - ends[0][1]) < 1 for left, right in ends[:-1])
    texts = [piece.box.text for line in table.lines for piece in line]
    has_sentences = sum(text[0].islower() for text in texts) > 0.4 * len(texts)
    return is_flush and has_sentences and len({len(line) for line in table.lines}) > 1


def aligned_share(table: Table) -> float:
    """Of the phrases beneath the header, those that keep to their column's left, right or middle."""
    columns: dict[int, list[Box]] = defaultdict(list)
    aligned = 0
    for cell in table.cells:
        columns[cell.left] += cell.phrases if cell.top >= table.header_rows else []
    for column, phrases in columns.items():
        left, top, right, bottom = edges(phrases)
        em = float(np.median(bottom - top)) if phrases else 0
        # Labels are indented, and figures keep to their decimal point.
        ragged = 1.6 if 2 * sum(is_figure(box.text) for box in phrases) > len(phrases) else 0.6
        sides = [(left, 0.6 if column else 3.2), (right, ragged), ((left + right) / 2, 0.6)]
        aligned += max(most_within(places, slack * em) for places, slack in sides)
    return aligned / max(1, sum(map(len, columns.values())))


def most_within(places: np.ndarray, width: float) -> int:
    ordered = np.sort(places)
    return int((np.searchsorted(ordered, ordered + width, "right") - np.arange(len(ordered))).max(initial=0))


def is_mathematics(text: str) -> bool:
    """The signs that tables of measurements use do not count."""
    has_operator = any(unicodedata.category(sign) in ("Sm", "So") and sign not in "+<>|±×≤≥" for sign in text)
    return text in "=⇒⇔→⎛⎜⎝⎞⎟⎠" or (has_operator and len(text) > 1 and sum(map(str.isalpha, text)) < 0.7 * len(text))


def is_formula(table: Table) -> bool:
    return sum(is_mathematics(cell.text) for cell in table.cells if not is_figure(cell.text)) > 0.25 * len(table.cells)


def is_axis(table: Table) -> bool:
    """Whether the figures at its left fall by even steps to a round one, beside few others, as on a chart."""
    firsts = [line[0].box.text.partition(" ")[0] for line in table.lines if line[0].first == 0]
    ticks = [float(tick[1].replace(",", "").replace("−", "-")) for tick in map(TICK.fullmatch, firsts) if tick]
    steps = Counter(round(upper - lower, 3) for upper, lower in pairwise(ticks))
    step, count = max(steps.items(), key=lambda item: item[1], default=(0, 0))
    figures = sum(is_figure(cell.text) for cell in table.cells)
    return step > 0 and count >= max(4, 0.7 * len(firsts)) and 0 in ticks and figures < 2.3 * len(ticks)


def full_rows(table: Table) -> int:
    tops = [cell.top for cell in table.cells]
    return len({top for top, following in pairwise(tops) if top == following})


def filled_share(table: Table) -> float:
    rows, columns = table.shape
    return sum(len(cell.places) for cell in table.cells) / (rows * columns)


def is_ruled_table(table: Table) -> bool:
    """A frame with a rule down it may hold the columns of a page."""
    is_page = len(table.cells) <= 6 and any(len(cell.phrases) > 15 and cell.left == 0 for cell in table.cells)
    has_rows = full_rows(table) >= 2 or (full_rows(table) == 1 and table.shape == (2, 2) and len(table.lines) > 8)
    return has_rows and filled_share(table) > 0.25 and not is_page and not is_axis(table)


def is_open_table(table: Table, is_ruled: bool) -> bool:
    """Without walls the words must make the case, and more so without any rules."""
    columns, rows = table.shape[1], full_rows(table)
    has_short_rows = is_ruled and rows > 2 and len(table.lines) < 6 * rows
    if rows < 2 or filled_share(table) < 0.4 or is_formula(table) or (is_prose(table) and not has_short_rows):
        return False
    if is_axis(table) or (not is_ruled and (is_justified(table) or aligned_share(table) < 0.85)):
        return False
    body = [piece for line in table.lines[len(table.lines) // 3 :] if len(line) > 1 for piece in line]
    if sum(piece.last > piece.first for piece in body) > 0.2 * len(body):
        return False
    labels = [cell.text for cell in table.cells if cell.left == 0]
    others = [cell.text for cell in table.cells if cell.left > 0 and cell.top >= table.header_rows]
    has_figures = sum(map(is_figure, others)) >= max(2, 0.3 * len(others))
    if columns == 2 and not has_figures:
        marks = [text for text in labels if MARKER.fullmatch(text) or SECTION_NUMBER.fullmatch(text) or len(text) < 3]
        is_form = sum(text.endswith(":") for text in labels) > len(labels) / 2
        fewest = 2 if is_ruled else 4 if len(table.lines) > 3 * rows else 3
        return len(marks) <= 0.7 * len(labels) and not is_form and rows >= fewest
    return rows >= 3 or is_ruled or (has_figures and columns > 2)

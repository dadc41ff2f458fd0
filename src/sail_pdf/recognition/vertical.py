"""Read Chinese and Japanese that is written from top to bottom.

Cut out like any other, such a line has its characters lying on their left sides. The recogniser reads those without
telling, but skips punctuation, small kana and long-vowel marks. So each character is stood up, and the line read again.
"""

from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np

from sail_pdf.layout.scripts import CJK

from .ink import Cutting
from .line import LineReading, read_line
from .models import Models

# The largest sizes, in line heights, of a comma or full stop and of a small kana.
PUNCTUATION = 0.42
SMALL_KANA = 0.7
# Standing up leaves a vertical line's text at least this much alike, and ruins that of a horizontal line.
ALIKE = 0.6


def cell_edges(reading: LineReading) -> list[int]:
    """Return the columns between the characters: evenly spaced as CJK type is, and through the least ink."""
    cutting = reading.cutting
    distances = np.diff(reading.columns)
    distances = distances[(distances > 0.7 * cutting.height) & (distances < 1.6 * cutting.height)]
    pitch = distances.mean() if len(distances) > 3 else 1.1 * cutting.height
    steps = np.arange(max(1, round(0.5 * pitch)), round(1.3 * pitch) + 1)
    unevenness = 2 * (steps / pitch - 1) ** 2
    margin = int(steps[-1])
    ink = np.pad(cutting.ink.sum(axis=0) / cutting.height, margin)
    costs, before = 4 * ink, np.zeros(len(ink), int)
    for column in range(margin, len(ink)):
        options = costs[column - steps] + unevenness
        costs[column] += options.min()
        before[column] = column - steps[options.argmin()]
    columns = [len(ink) - margin + int(costs[-margin:].argmin())]
    while columns[-1] >= margin:
        columns.append(int(before[columns[-1]]))
    return [max(0, column - margin) for column in reversed(columns)]


def stand_up(cutting: Cutting, edges: list[int]) -> Cutting:
    """Return the line with each character turned clockwise, and placed as in horizontal writing."""
    grey, ink = np.full_like(cutting.grey, np.median(cutting.grey[~cutting.ink])), np.zeros_like(cutting.ink)
    size = cutting.height
    for start, end in pairwise(edges):
        rows, columns = np.nonzero(cutting.ink[:, start:end])
        if not len(rows):
            continue
        top, left = max(0, rows.min() - 1), max(0, start + columns.min() - 1)
        source = np.s_[top : rows.max() + 2, left : start + columns.max() + 2]
        height, width = np.ptp(rows) + 1, np.ptp(columns) + 1
        off_centre = abs(start + (columns.min() + columns.max()) / 2 - (start + end) / 2)
        is_dash = width > 0.6 * size and height < 0.25 * size
        is_bracket = width < 0.45 * size < height and off_centre > 0.15 * size and width > 0.17 * size
        # Dashes and brackets are the signs that vertical type itself turns, so here they already stand.
        turns = 0 if is_dash or is_bracket else -1
        shades, marks = np.rot90(cutting.grey[source], turns), np.rot90(cutting.ink[source], turns)
        if turns:
            spare = size - len(marks)
            top = max(0, cutting.top + (spare if max(height, width) < SMALL_KANA * size else spare // 2))
            left = start if max(height, width) < PUNCTUATION * size else max(0, (start + end - marks.shape[1]) // 2)
        target = np.s_[top : top + marks.shape[0], left : left + marks.shape[1]]
        fitting = np.s_[: ink[target].shape[0], : ink[target].shape[1]]
        grey[target] = np.minimum(grey[target], shades[fitting])
        ink[target] |= marks[fitting]
    return cutting._replace(grey=grey, ink=ink)


def read_standing(models: Models, reading: LineReading) -> LineReading | None:
    """Return the line read with its characters stood up, or None if they were not lying."""
    if 2 * len(CJK.findall(reading.text)) <= len(reading.text):
        return None
    standing = read_line(models, stand_up(reading.cutting, cell_edges(reading)))
    is_alike = SequenceMatcher(None, standing.text, reading.text).ratio() > ALIKE
    return standing._replace(cutting=reading.cutting) if is_alike else None


def is_vertical(models: Models, readings: list[LineReading]) -> bool:
    """Whether a page's lines are vertical writing, to judge by the one with the most CJK characters."""
    return read_standing(models, max(readings, key=lambda reading: len(CJK.findall(reading.text)))) is not None


def read_vertically(models: Models, reading: LineReading) -> LineReading:
    """Return the fuller of a vertical line's two readings."""
    standing = read_standing(models, reading)
    return standing if standing and standing.scores.sum() > reading.scores.sum() else reading

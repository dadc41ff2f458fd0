"""Sort glyphs into lines by their places alone. Distances are measured in ems."""

from dataclasses import dataclass

import numpy as np

from sail_pdf.documents.glyphs import Lettering, directions
from sail_pdf.layout.pairs import groups_of, pairs_between

from .clusters import are

SAME_BASELINE = 0.06
WIDEST_SPACE = 2.2  # a wider gap ends a line
SMALLER = 0.88  # the most that raised and lowered type is of its line's size
FAR = 1e7  # points; keeps directions apart in one sort


@dataclass
class Placed:
    """Glyphs, each on the page turned until its baseline runs from left to right."""

    glyph: np.ndarray  # an index
    start: np.ndarray
    end: np.ndarray
    base: np.ndarray
    size: np.ndarray
    angle: np.ndarray
    text: np.ndarray
    line: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> "Placed":
        return Placed(*(column[chosen] for column in vars(self).values()))

    def __len__(self) -> int:
        return len(self.glyph)

    @property
    def gaps(self) -> np.ndarray:
        """The gap from each glyph to the next."""
        return (self.start[1:] - self.end[:-1]) / np.maximum(self.size[1:], self.size[:-1])


def place(glyphs: np.ndarray) -> Placed:
    (cos, sin), x, y = directions(glyphs["angle"]).T, glyphs["x"], glyphs["y"]
    start, base = x * cos + y * sin, y * cos - x * sin
    size, angle, text = (glyphs[name].copy() for name in ("size", "angle", "text"))
    return Placed(np.arange(len(x)), start, start + glyphs["advance"], base, size, angle, text, np.zeros(len(x), int))


def numbered(is_new: np.ndarray) -> np.ndarray:
    """Return the number of each thing's run, given for all but the first whether it begins one."""
    return np.concatenate([[0], np.cumsum(is_new)])


def in_segments(placed: Placed) -> Placed:
    """Sort the glyphs, and set `line` to the number of their stretch in one size on one baseline."""
    level = placed.base + placed.angle * FAR
    order = np.argsort(level)
    size = placed.size[order]
    placed.line[order] = numbered(np.diff(level[order]) > SAME_BASELINE * np.minimum(size[1:], size[:-1]))
    placed = placed[np.lexsort((placed.text, placed.start, placed.line))]
    is_resized = np.abs(np.log(placed.size[1:] / placed.size[:-1])) > -np.log(SMALLER)
    placed.line = numbered((np.diff(placed.line) != 0) | (placed.gaps > 0.6) | is_resized)
    return placed


class Segments:
    def __init__(self, placed: Placed) -> None:
        self.first = np.flatnonzero(np.diff(placed.line, prepend=-1))
        self.count = np.diff(self.first, append=len(placed))
        self.start, self.end = placed.start[self.first], np.maximum.reduceat(placed.end, self.first)
        self.level = (placed.base + placed.angle * FAR)[self.first]
        self.size = placed.size[self.first]


def lower_initials(placed: Placed, segments: Segments, glyphs: np.ndarray, lettering: Lettering) -> bool:
    """Make each capital that is several lines high the first letter of the top line. Return whether there was any."""
    is_large = (segments.count <= 2) & (segments.size > 1.7 * np.median(placed.size))
    found = False
    for initial in np.flatnonzero(is_large).tolist():
        letters = slice(segments.first[initial], segments.first[initial] + segments.count[initial])
        size, gaps = segments.size[initial], segments.start - segments.end[initial]
        rise = (segments.level[initial] - segments.level) / size
        is_beside = (rise > -0.1) & (rise < 0.75) & (np.abs(gaps) < 1.2 * segments.size) & (segments.size < 0.6 * size)
        beside = np.flatnonzero(is_beside & (segments.count > 1))
        is_capital = are(glyphs[placed.glyph[letters]], lettering, str.isupper).any()
        if is_capital and len(beside) and rise[beside].max() > 0.2:
            top = segments.first[beside[rise[beside].argmax()]]
            placed.base[letters], placed.size[letters] = placed.base[top], placed.size[top]
            placed.end[letters][-1] = placed.start[top] - 0.1 * placed.size[top]
            placed.start[letters][-1] = min(placed.start[letters][-1], placed.end[letters][-1] - 0.1 * placed.size[top])
            found = True
    return found


def link(segments: Segments) -> np.ndarray:
    """Return the line of each segment: they join if they are level, or if one is raised or lowered beside the other."""
    reach = 0.62 * segments.size
    host, guest = pairs_between(segments.level - reach, segments.level + reach, segments.level)
    is_pair = (host != guest) & (segments.size[guest] <= segments.size[host])
    host, guest = host[is_pair], guest[is_pair]
    size, small = segments.size[host], segments.size[guest]
    gap = np.maximum(segments.start[host] - segments.end[guest], segments.start[guest] - segments.end[host])
    rise = segments.level[host] - segments.level[guest]
    is_level = np.abs(rise) < np.where(gap < 0.6 * small, 0.3, 0.15) * small
    is_level &= (gap < WIDEST_SPACE * small) & ((gap > -0.5 * small) | (small > 0.6 * size))
    is_script = (small > 0.4 * size) & (rise > -0.4 * size) & (np.abs(gap) < 0.45 * size) & (segments.count[guest] < 25)
    is_script &= (small < SMALLER * size) | ((segments.count[guest] < 4) & (rise < 0.5 * size) & (gap < 0.15 * size))
    # Where a raised figure has others above or beneath it, it may lie within its line's stretch.
    is_within = (gap < 0) & (small < SMALLER * size) & (small > 0.45 * size) & (segments.count[guest] < 4)
    is_within &= (rise > -0.35 * size) & (rise < 0.55 * size)
    linked = is_level | is_script | is_within
    return groups_of(len(segments.size), host[linked], guest[linked])


def into_lines(glyphs: np.ndarray, lettering: Lettering) -> Placed:
    """Return the glyphs, line after line and each from its start."""
    placed = in_segments(place(glyphs))
    segments = Segments(placed)
    if lower_initials(placed, segments, glyphs, lettering):
        placed = in_segments(placed)
        segments = Segments(placed)
    lines = link(segments)
    # An index beneath an exponent must not be shuffled into it.
    largest = np.zeros(len(lines))
    np.maximum.at(largest, lines, segments.size)
    is_small = ((segments.size < SMALLER * largest[lines]) & (segments.count < 8))[placed.line]
    touching = np.flatnonzero(np.concatenate([[True], (np.diff(placed.line) != 0) | (placed.gaps > 0.1)]))
    starts = np.where(is_small, np.repeat(placed.start[touching], np.diff(touching, append=len(placed))), placed.start)
    placed.line = lines[placed.line]
    return placed[np.lexsort((-placed.base.round(2), starts, placed.line))]

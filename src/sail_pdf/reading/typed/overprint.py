"""Untangle lines in which glyphs lie on one another: a faked bold, a shadow, or a value typed over a blank."""

from collections import defaultdict
from statistics import median

import numpy as np

from .lines import Placed

FILLERS = ("_", ".", "…")
FURTHEST_COPY = 0.35  # ems
NEAR = 8  # glyphs in a line between which copies are sought


def overlaps(placed: Placed) -> np.ndarray:
    """For each glyph, whether the next covers most of it, or it most of the next."""
    narrower = np.minimum((placed.end - placed.start)[1:], (placed.end - placed.start)[:-1])
    is_alike = np.abs(placed.base[1:] - placed.base[:-1]) < 0.32 * placed.size[1:]
    return (placed.line[1:] == placed.line[:-1]) & (placed.end[:-1] - placed.start[1:] > 0.5 * narrower) & is_alike


def without_copies(line: Placed) -> Placed:
    """Leave out the copies of glyphs. They all lie equally far off, unlike the second letter of a true pair."""
    starts, bases, sizes, texts = (column.tolist() for column in (line.start, line.base, line.size, line.text))
    alike = [
        (one, other, starts[other] - starts[one], bases[other] - bases[one])
        for one in range(len(line))
        for other in range(one + 1, min(one + NEAR, len(line)))
        if texts[one] == texts[other] and starts[other] - starts[one] < FURTHEST_COPY * sizes[one]
        if abs(bases[other] - bases[one]) < 0.32 * sizes[one]
    ]
    widths = (line.end - line.start).tolist()
    sure = [(dx, dy) for one, _, dx, dy in alike if dx < 0.5 * widths[one]]
    shift, drop = map(median, zip(*sure, strict=True)) if sure else (np.inf, np.inf)
    is_kept = np.ones(len(line), bool)
    for one, other, dx, dy in alike:
        if is_kept[one] and (dx < 0.5 * widths[one] or abs(dx - shift) + abs(dy - drop) < 0.02 * sizes[one]):
            is_kept[other] = False
            line.end[one] = max(line.end[one], line.end[other] - dx)
    return line[is_kept]


def without_blanks(line: Placed, texts: list[str]) -> Placed:
    """Leave out a row of dots or underscores if something is written on it."""
    is_filler = np.array([texts[number] in FILLERS for number in line.text])
    is_met = overlaps(line) & (is_filler[1:] != is_filler[:-1])
    if not is_met.any() or is_filler.sum() < 3:
        return line
    fillers = np.flatnonzero(is_filler)
    run = np.cumsum(np.concatenate([[0], line.start[fillers[1:]] - line.end[fillers[:-1]] > 0.3 * line.size[0]]))
    lengths = np.bincount(run)[run]
    is_written_on = (np.append(is_met, False) | np.append(False, is_met))[fillers] & (lengths >= 3)
    return line[np.delete(np.arange(len(line)), fillers[np.isin(run, run[is_written_on])])]


def in_layers(line: Placed, owners: np.ndarray) -> list[Placed]:
    """Part texts that are printed across each other, so that their letters are not shuffled together."""
    owner = owners[line.glyph]
    if (overlaps(line) & (owner[1:] != owner[:-1])).sum() < 3:
        return [line]
    members = defaultdict(list)
    for index, drawn_by in enumerate(owner.tolist()):
        members[drawn_by].append(index)
    layers: list[list[int]] = []
    for piece in members.values():
        slack = 0.25 * line.size[piece[0]]
        free = [layer for layer in layers if line.end[layer[-1]] < line.start[piece[0]] + slack]
        if free:
            max(free, key=lambda layer: line.end[layer[-1]]).extend(piece)
        else:
            layers.append(piece)
    return [line[np.array(layer)] for layer in layers]


def untangled(placed: Placed, owners: np.ndarray, texts: list[str]) -> Placed:
    tangled = np.unique(placed.line[1:][overlaps(placed)])
    if not len(tangled):
        return placed
    pieces, unused = [placed[~np.isin(placed.line, tangled)]], int(placed.line.max()) + 1
    starts, ends = np.searchsorted(placed.line, tangled), np.searchsorted(placed.line, tangled, "right")
    for start, end in zip(starts, ends, strict=True):
        for layer in in_layers(without_blanks(without_copies(placed[np.arange(start, end)]), texts), owners):
            unused += 1
            layer.line[:] = unused
            pieces.append(layer)
    return Placed(*(np.concatenate([vars(piece)[name] for piece in pieces]) for name in vars(placed)))

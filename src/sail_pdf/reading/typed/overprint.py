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
    """A narrow letter's copy may lie as far off as a real second letter would, but all copies lie equally far."""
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
    """A row of dots or underscores goes if something is written on it."""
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
    """Texts that are printed across each other are read one after the other, not letter about."""
    owner = owners[line.glyph]
    if (overlaps(line) & (owner[1:] != owner[:-1])).sum() < 3:
        return [line]
    members = defaultdict(list)
    for index, own in enumerate(owner.tolist()):
        members[own].append(index)
    layers: list[list[int]] = []
    for own in members.values():
        slack = 0.25 * line.size[own[0]]
        free = [layer for layer in layers if line.end[layer[-1]] < line.start[own[0]] + slack]
        if free:
            max(free, key=lambda layer: line.end[layer[-1]]).extend(own)
        else:
            layers.append(own)
    return [line[np.array(layer)] for layer in layers]


def untangled(placed: Placed, owners: np.ndarray, texts: list[str]) -> Placed:
    tangled = np.unique(placed.line[1:][overlaps(placed)])
    if not len(tangled):
        return placed
    pieces, unused = [placed[~np.isin(placed.line, tangled)]], int(placed.line.max()) + 1
    for start, end in zip(*(np.searchsorted(placed.line, tangled, side) for side in ("left", "right")), strict=True):
        for layer in in_layers(without_blanks(without_copies(placed[np.arange(start, end)]), texts), owners):
            layer.line[:] = (unused := unused + 1)
            pieces.append(layer)
    return Placed(*(np.concatenate([vars(piece)[name] for piece in pieces]) for name in vars(placed)))

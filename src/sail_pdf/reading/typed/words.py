"""Divide lines of glyphs into words. Distances are measured in ems."""

import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sail_pdf.documents.drawing import Drawing
from sail_pdf.documents.glyphs import Lettering, directions
from sail_pdf.documents.signs import UNKNOWN
from sail_pdf.layout.direction import leftward_word
from sail_pdf.layout.scripts import CJK, RIGHT_TO_LEFT
from sail_pdf.layout.words import BOLD, COLOURED, ITALIC, MONO, PlacedWord, half_turn

from .clusters import MIDDLE, SPELLED, spelled_out, straightened, stretches, with_columns_turned, with_marks_attached
from .lines import SMALLER, WIDEST_SPACE, Placed, into_lines, numbered
from .overprint import untangled
from .spelling import in_logical_order, lowered, marked_if_leading, raised

WORD_GAP = 0.13  # wider than kerning, and narrower than TeX's thin space
SPACE_GAP = 0.04  # enough where the file has a space. One that takes no room parts nothing
CJK_GAP, HALF_CJK_GAP = 0.9, 0.4  # these scripts are justified between any two characters
WIDEST_TRACKING = 0.85
COLUMN_GAP = 0.9  # if it is also far wider than its line's spaces
SHORTEST_LEADER = 5  # dots; an ellipsis has fewer
VOWEL = re.compile(r"[aeiouy]|[^\x00-\x7f]", re.IGNORECASE)


class TypedLines(NamedTuple):
    lines: list[list[PlacedWord]]
    is_vertical: bool = False
    unknown: dict[PlacedWord, list[int]] = {}  # noqa: RUF012  (the shapes for which its UNKNOWNs stand)


def tracking_in(gaps: np.ndarray, texts: list[str], is_spaced: np.ndarray) -> float:
    """The gap between the letters of a word, if these lone glyphs are words that are spaced out. Else 0."""
    text, usual = "".join(texts), float(np.sort(gaps)[(len(gaps) - 1) // 2])
    letters = sum(map(str.isalpha, text))
    if letters < max(3 if text.isupper() and usual < 0.5 else 4, 0.5 * len(text)) or usual > WIDEST_TRACKING:
        return 0
    if any(unicodedata.category(sign) == "Sm" for sign in text) or text.count(",") > len(text) / 4:
        return 0  # a formula
    is_alphabet = all(ord(after) - ord(before) == 1 for before, after in pairwise(text[:4]))
    if is_alphabet or (is_spaced.mean() > 0.6 and (letters < 5 or not VOWEL.search(text))):
        return 0
    return usual


def word_ends(placed: Placed, glyphs: np.ndarray, texts: list[str]) -> np.ndarray:
    """For each glyph but the last, whether its word ends with it."""
    gaps, is_last = placed.gaps, np.diff(placed.line) != 0
    is_spaced = glyphs["space_after"][placed.glyph[:-1]] | glyphs["space_before"][placed.glyph[1:]]
    is_cjk = np.array([bool(CJK.match(text.lstrip(SPELLED))) for text in texts])[placed.text]
    least = np.array([WORD_GAP, HALF_CJK_GAP, CJK_GAP])[is_cjk[1:].astype(int) + is_cjk[:-1]]
    ends = is_last | (gaps > np.where(is_spaced, SPACE_GAP, least))

    is_loose = (gaps > SPACE_GAP) & (gaps < WIDEST_SPACE) & ~is_last & ~is_cjk[1:] & ~is_cjk[:-1]
    is_tight = (gaps <= SPACE_GAP) & ~is_last
    is_lone = ~np.append(is_tight, False) & ~np.append(False, is_tight)
    for start, end in stretches(is_loose & is_lone[1:] & is_lone[:-1]):
        own = slice(start, end - 1)
        if end - start < 3:
            continue
        if tracking := tracking_in(gaps[own], [texts[number] for number in placed.text[start:end]], is_spaced[own]):
            parts = is_spaced[own] & (is_spaced[own].mean() <= 0.6)
            ends[own] = parts | (gaps[own] > tracking + max(0.17, 0.3 * tracking))
    return ends


def shifts(placed: Placed) -> np.ndarray:
    """For each glyph: 1 if it is raised from the ordinary type beside it, -1 if it is lowered, else 0."""
    first = np.flatnonzero(np.diff(placed.line, prepend=-1))
    line = numbered(np.diff(placed.line) != 0)
    spread = np.maximum.reduceat(placed.base, first) - np.minimum.reduceat(placed.base, first)
    found = np.zeros(len(placed), int)
    is_uneven = (spread > 0.07 * placed.size[first])[line[1:]] & (np.diff(line) == 0)
    steps = np.flatnonzero(is_uneven & (np.abs(np.diff(placed.base)) > 0.05 * placed.size[1:])) + 1
    if not len(steps):
        return found
    bounds = np.union1d(np.append(first, len(placed)), steps).tolist()
    for own in np.unique(line[steps]).tolist():
        start, end = first[own], first[own + 1] if own + 1 < len(first) else len(placed)
        runs = list(pairwise(bounds[np.searchsorted(bounds, start) : np.searchsorted(bounds, end) + 1]))
        sizes = [placed.size[a:b].max() for a, b in runs]
        host = max(range(len(runs)), key=lambda run: (runs[run][1] - runs[run][0]) * sizes[run] ** 6)
        base, size = placed.base[runs[host][0]], sizes[host]
        for (a, b), own_size in zip(runs, sizes, strict=True):
            rise, is_small = (base - placed.base[a]) / size, own_size < SMALLER * size
            if rise > (0.18 if is_small else 0.28) and (is_small or b - a < 4):
                found[a:b] = 1
            elif rise < -0.07 and is_small:
                found[a:b] = -1
    return found


def spell(placed: Placed, shifted: np.ndarray, bounds: list[int], texts: list[str]) -> list[str]:
    is_plain = all(text < "\u0300" for text in texts)
    table = texts if is_plain else list(map(marked_if_leading, texts))
    signs = [table[number] for number in placed.text.tolist()]
    if shifted.any():
        cuts = np.union1d(bounds, np.flatnonzero(np.diff(shifted)) + 1)
        for start, end in zip(*(side[shifted[cuts[:-1]] != 0].tolist() for side in (cuts[:-1], cuts[1:])), strict=True):
            text, before = "".join(signs[start:end]), signs[start - 1][-1:] if start else ""
            signs[start:end] = [
                raised(text, before) if shifted[start] > 0 else lowered(text),
                *[""] * (end - start - 1),
            ]
    words = ["".join(signs[start:end]) for start, end in pairwise(bounds)]
    if any(map(RIGHT_TO_LEFT.search, texts)):
        for number, (start, end) in enumerate(pairwise(bounds)):
            if RIGHT_TO_LEFT.search(words[number]):
                words[number] = leftward_word([sign for sign in signs[start:end] if sign])
    return words if all(text.isascii() for text in texts) else in_logical_order(words)


def line_ends(placed: Placed, firsts: np.ndarray) -> np.ndarray:
    """For each word but the last, whether its line ends with it, or a gap follows that is too wide for a space."""
    gaps, is_last = placed.gaps[firsts[1:] - 1], np.diff(placed.line[firsts]) != 0
    line = np.cumsum(is_last)
    narrowest = np.full(len(firsts), np.inf)
    np.minimum.at(narrowest, line[~is_last], gaps[~is_last].clip(0.25))
    return is_last | (gaps > WIDEST_SPACE) | (gaps > np.maximum(COLUMN_GAP, 3.5 * narrowest[line]))


def without_leaders(placed: Placed, texts: list[str]) -> Placed:
    """The dots that lead the eye across a table or a list of contents are no words."""
    dots = np.array([{".": 1, "·": 1, "․": 1, "…": 2}.get(text, 0) for text in texts])[placed.text]
    is_linked = (dots[1:] > 0) & (dots[:-1] > 0) & (np.diff(placed.line) == 0)
    if is_linked.sum() < 2:
        return placed
    is_kept = np.ones(len(placed), bool)
    for start, end in stretches(is_linked):
        is_kept[start:end] = dots[start:end].sum() < SHORTEST_LEADER
    return placed[is_kept]


def words_of(glyphs: np.ndarray, drawing: Drawing, lettering: Lettering, are_hidden: bool = False) -> TypedLines:
    glyphs = with_marks_attached(spelled_out(glyphs.copy(), drawing, lettering, are_hidden), lettering)
    if not len(glyphs):
        return TypedLines([])
    glyphs, turned = with_columns_turned(glyphs, lettering)
    placed = untangled(into_lines(straightened(glyphs), lettering), glyphs["owner"], lettering.texts)
    if not len(placed := without_leaders(placed, lettering.texts)):
        return TypedLines([])
    firsts = np.flatnonzero(np.append(True, word_ends(placed, glyphs, lettering.texts)))
    bounds, shifted = [*firsts.tolist(), len(placed)], shifts(placed)
    texts = spell(placed, shifted, bounds, lettering.texts)

    # A word is as high as its largest glyph, and has that one's baseline.
    word = np.repeat(np.arange(len(firsts)), np.diff(bounds))
    size = np.maximum.reduceat(placed.size, firsts)
    largest = np.minimum.reduceat(np.where(placed.size == size[word], np.arange(len(placed)), len(placed)), firsts)
    start, end = np.minimum.reduceat(placed.start, firsts), np.maximum.reduceat(placed.end, firsts)
    along, across, angle = (start + end) / 2, placed.base[largest] - MIDDLE * size, placed.angle[firsts]
    cos, sin = directions(angle).T
    font_styles = np.array([BOLD * f.is_bold + ITALIC * f.is_italic + MONO * f.is_mono for f in lettering.fonts])
    middles = placed.glyph[firsts + np.diff(bounds) // 2]
    owners = glyphs["owner"][middles]
    is_coloured = np.ptp(drawing.objects["colour"][owners, :3], axis=1) > 50  # shades; greys have no hue
    is_stroked = drawing.objects["mode"][owners] == 2  # filled and outlined: a faked bold
    styles = font_styles[glyphs["font"][middles]] | BOLD * is_stroked | COLOURED * is_coloured
    x, y, length = along * cos - across * sin, along * sin + across * cos, np.maximum(end - start, 0.1 * size)
    columns = (column.tolist() for column in (x, y, length, size, half_turn(angle)))
    words = list(map(PlacedWord, texts, *columns, [None] * len(texts), styles.tolist()))

    unknown = {}
    if any(UNKNOWN in text for text in lettering.texts):
        for own, (a, b) in zip(words, pairwise(bounds), strict=True):
            if UNKNOWN in own.text:
                lost = [at for at in range(a, b) for _ in range(lettering.texts[placed.text[at]].count(UNKNOWN))]
                unknown[own] = glyphs["shape"][placed.glyph[lost]].tolist()
    cuts = [0, *(np.flatnonzero(line_ends(placed, firsts)) + 1).tolist(), len(words)]
    lines = ([own for own in words[a:b] if own.text] for a, b in pairwise(cuts))
    return TypedLines(list(filter(None, lines)), 2 * turned > len(glyphs), unknown)

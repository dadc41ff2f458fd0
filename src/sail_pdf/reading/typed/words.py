"""Divide lines of glyphs into words. Distances are measured in ems."""

import re
import unicodedata
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from sail_pdf.documents.glyphs import Lettering, directions
from sail_pdf.documents.page import OpenPage
from sail_pdf.documents.signs import UNKNOWN
from sail_pdf.layout.direction import leftward_word
from sail_pdf.layout.scripts import CJK, RIGHT_TO_LEFT
from sail_pdf.layout.words import BOLD, COLOURED, ITALIC, LOWERED, MATH, MONO, RAISED, STRUCK, PlacedWord, half_turn

from .clusters import MIDDLE, SPELLED, spelled_out, straightened, stretches, with_columns_turned, with_marks_attached
from .lines import SMALLER, WIDEST_SPACE, Placed, into_lines, numbered
from .overprint import untangled
from .spelling import in_logical_order, lowered, marked_if_leading, raised
from .styles import are_struck, type_styles

WORD_GAP = 0.13  # wider than kerning, and narrower than TeX's thin space
SPACE_GAP = 0.04  # enough where the file has a space. One that takes no room parts nothing
CJK_GAP, HALF_CJK_GAP = 0.9, 0.4  # these scripts are justified between any two characters
WIDEST_TRACKING = 0.85
COLUMN_GAP = 0.9  # if it is also far wider than its line's spaces
SHORTEST_LEADER = 5  # dots; an ellipsis has fewer
DOTS = {".": 1, "·": 1, "․": 1, "…": 2}
LARGE_OPERATORS = set("∑∏∫∮⋃⋂√")
UP, DOWN = 1, -1  # a glyph's shift
VOWEL = re.compile(r"[aeiouy]|[^\x00-\x7f]", re.IGNORECASE)


class TypedLines(NamedTuple):
    lines: list[list[PlacedWord]]
    is_vertical: bool = False
    unknown: dict[PlacedWord, list[int]] = {}  # noqa: RUF012  (the shapes for which its UNKNOWNs stand)


def tracking_in(gaps: np.ndarray, texts: list[str], is_spaced: np.ndarray) -> float:
    """Return the gap between the letters of a word, if these lone glyphs are words that are spaced out. Else 0."""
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
        if end - start < 3:
            continue
        between, letters = slice(start, end - 1), [texts[number] for number in placed.text[start:end]]
        if tracking := tracking_in(gaps[between], letters, is_spaced[between]):
            parts = is_spaced[between] & (is_spaced[between].mean() <= 0.6)
            ends[between] = parts | (gaps[between] > tracking + max(0.17, 0.3 * tracking))
    return ends


def strike_ends(placed: Placed, is_struck: np.ndarray, texts: list[str]) -> np.ndarray:
    """For each glyph but the last, whether a strike begins or ends there within a word, as where 30 became 60."""
    is_letter = np.array([text[-1:].isalnum() for text in texts])[placed.text]
    return (is_struck[1:] != is_struck[:-1]) & is_letter[1:] & is_letter[:-1]


def operator_ends(placed: Placed, shifted: np.ndarray, texts: list[str]) -> np.ndarray:
    """For each glyph but the last, whether a large operator with its indices begins or ends there. √2 stays whole."""
    ends = np.zeros(len(placed), bool)
    is_operator = np.array([text in LARGE_OPERATORS for text in texts])[placed.text]
    for start in np.flatnonzero(is_operator[:-1]).tolist():
        if texts[placed.text[start]] == "√" and texts[placed.text[start + 1]].isdigit():
            continue
        last = start
        while last + 1 < len(placed) and shifted[last + 1] and placed.size[last + 1] < SMALLER * placed.size[start]:
            last += 1
        ends[[start - 1, last]] = True
    return ends[:-1]


def shifts_in_line(placed: Placed, runs: list[slice]) -> list[int]:
    """Return the shift of each of a line's runs of glyphs from its longest run in large type."""
    sizes = [placed.size[run].max() for run in runs]
    lengths = [run.stop - run.start for run in runs]
    host = int(np.argmax([length * size**6 for length, size in zip(lengths, sizes, strict=True)]))
    found = []
    for run, size, length in zip(runs, sizes, lengths, strict=True):
        rise = (placed.base[runs[host].start] - placed.base[run.start]) / sizes[host]
        is_small = size < SMALLER * sizes[host]
        if (is_small and rise > 0.18) or (length < 4 and rise > 0.28):
            found.append(UP)
        else:
            found.append(DOWN if is_small and rise < -0.07 else 0)
    return found


def shifts(placed: Placed) -> np.ndarray:
    """For each glyph: UP if it is raised from the ordinary type beside it, DOWN if it is lowered, or else 0."""
    first = np.flatnonzero(np.diff(placed.line, prepend=-1))
    line = numbered(np.diff(placed.line) != 0)
    spread = np.maximum.reduceat(placed.base, first) - np.minimum.reduceat(placed.base, first)
    is_uneven = (spread > 0.07 * placed.size[first])[line[1:]] & (np.diff(line) == 0)
    steps = np.flatnonzero(is_uneven & (np.abs(np.diff(placed.base)) > 0.05 * placed.size[1:])) + 1
    found, line_bounds = np.zeros(len(placed), int), np.append(first, len(placed))
    for number in np.unique(line[steps]).tolist():
        bounds = [line_bounds[number], *steps[line[steps] == number], line_bounds[number + 1]]
        runs = [slice(start, end) for start, end in pairwise(bounds)]
        for run, shift in zip(runs, shifts_in_line(placed, runs), strict=True):
            found[run] = shift
    return found


def spell(placed: Placed, shifted: np.ndarray, bounds: list[int], texts: list[str]) -> list[str]:
    """Return the text of each word. `bounds` has the first glyph of each, and the end of the last."""
    is_plain = all(text < "\u0300" for text in texts)
    table = texts if is_plain else list(map(marked_if_leading, texts))
    signs = [table[number] for number in placed.text.tolist()]
    if shifted.any():
        cuts = np.union1d(bounds, np.flatnonzero(np.diff(shifted)) + 1)
        is_shifted = shifted[cuts[:-1]] != 0
        for start, end in zip(cuts[:-1][is_shifted].tolist(), cuts[1:][is_shifted].tolist(), strict=True):
            text, before = "".join(signs[start:end]), signs[start - 1][-1:] if start else ""
            signs[start:end] = [""] * (end - start)
            signs[start] = raised(text, before) if shifted[start] == UP else lowered(text)
    words = ["".join(signs[start:end]) for start, end in pairwise(bounds)]
    if any(map(RIGHT_TO_LEFT.search, texts)):
        for number, (start, end) in enumerate(pairwise(bounds)):
            if RIGHT_TO_LEFT.search(words[number]):
                words[number] = leftward_word([sign for sign in signs[start:end] if sign])
    return words if all(text.isascii() for text in texts) else in_logical_order(words)


def with_indices_marked(signs: list[str], shifted: list[int]) -> str:
    """Write a word's raised and lowered glyphs as TeX does: x_{i}^{2}."""
    forms, pieces = {0: "{}", UP: "^{{{}}}", DOWN: "_{{{}}}"}, []
    for shift, run in groupby(range(len(signs)), shifted.__getitem__):
        pieces.append(forms[shift].format("".join(signs[index] for index in run)))
    return in_logical_order(["".join(pieces)])[0]


def line_ends(placed: Placed, firsts: np.ndarray) -> np.ndarray:
    """For each word but the last, whether its line ends with it, or a gap follows that is too wide for a space."""
    gaps, is_last = placed.gaps[firsts[1:] - 1], np.diff(placed.line[firsts]) != 0
    line = np.cumsum(is_last)
    narrowest = np.full(len(firsts), np.inf)
    np.minimum.at(narrowest, line[~is_last], gaps[~is_last].clip(0.25))
    return is_last | (gaps > WIDEST_SPACE) | (gaps > np.maximum(COLUMN_GAP, 3.5 * narrowest[line]))


def without_leaders(placed: Placed, texts: list[str]) -> Placed:
    """Leave out the dots that lead the eye across a table or a list of contents."""
    dots = np.array([DOTS.get(text, 0) for text in texts])[placed.text]
    is_linked = (dots[1:] > 0) & (dots[:-1] > 0) & (np.diff(placed.line) == 0)
    if is_linked.sum() < 2:
        return placed
    is_kept = np.ones(len(placed), bool)
    for start, end in stretches(is_linked):
        is_kept[start:end] = dots[start:end].sum() < SHORTEST_LEADER
    return placed[is_kept]


def word_places(placed: Placed, firsts: np.ndarray) -> list[list[float]]:
    """Return the words' x, y, length, height and angle. A word has the height and the baseline of its largest glyph."""
    word = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(placed)))
    size = np.maximum.reduceat(placed.size, firsts)
    largest = np.minimum.reduceat(np.where(placed.size == size[word], np.arange(len(placed)), len(placed)), firsts)
    start, end = np.minimum.reduceat(placed.start, firsts), np.maximum.reduceat(placed.end, firsts)
    along, across, angle = (start + end) / 2, placed.base[largest] - MIDDLE * size, placed.angle[firsts]
    cos, sin = directions(angle).T
    x, y, length = along * cos - across * sin, along * sin + across * cos, np.maximum(end - start, 0.1 * size)
    return [column.tolist() for column in (x, y, length, size, half_turn(angle))]


def word_styles(glyph_styles: np.ndarray, shifted: np.ndarray, firsts: np.ndarray) -> list[int]:
    """Give each word the flags that at least half of its glyphs have."""
    styles, lengths = np.zeros(len(firsts), int), np.diff(firsts, append=len(shifted))
    for flag in (BOLD, ITALIC, MONO, COLOURED, MATH, STRUCK):
        counts = np.add.reduceat(glyph_styles & flag > 0, firsts, dtype=int)
        styles[2 * counts >= lengths] |= flag
    styles[np.minimum.reduceat(shifted, firsts) == UP] |= RAISED
    styles[np.maximum.reduceat(shifted, firsts) == DOWN] |= LOWERED
    return styles.tolist()


def unknown_shapes(
    words: list[PlacedWord], bounds: list[int], glyphs: np.ndarray, texts: list[str]
) -> dict[PlacedWord, list[int]]:
    """Return for each word with unknown signs the shapes for which they stand. The glyphs are in the words' order."""
    counts = np.array([text.count(UNKNOWN) for text in texts])[glyphs["text"]]
    return {
        word: np.repeat(glyphs["shape"][start:end], counts[start:end]).tolist()
        for word, (start, end) in zip(words, pairwise(bounds), strict=True)
        if UNKNOWN in word.text
    }


def words_of(glyphs: np.ndarray, page: OpenPage, lettering: Lettering, are_hidden: bool = False) -> TypedLines:
    """Make lines of words from a page's glyphs: those that it shows, or else those of its hidden layer."""
    texts = lettering.texts
    glyphs = with_marks_attached(spelled_out(glyphs.copy(), page.drawing, lettering, are_hidden), lettering)
    if not len(glyphs):
        return TypedLines([])
    glyphs, turned = with_columns_turned(glyphs, lettering)
    placed = untangled(into_lines(straightened(glyphs), lettering), glyphs["owner"], texts)
    placed = without_leaders(placed, texts)
    if not len(placed):
        return TypedLines([])

    is_struck, shifted = are_struck(placed, glyphs, page), shifts(placed)
    ends = word_ends(placed, glyphs, texts) | strike_ends(placed, is_struck, texts)
    ends |= operator_ends(placed, shifted, texts)
    firsts = np.flatnonzero(np.append(True, ends))
    bounds = [*firsts.tolist(), len(placed)]
    glyph_styles = type_styles(glyphs, page.drawing, lettering.fonts)[placed.glyph]
    glyph_styles[is_struck] |= STRUCK
    spelled, no_scores = spell(placed, shifted, bounds, texts), [None] * len(firsts)
    styles = word_styles(glyph_styles, shifted, firsts)
    words = list(map(PlacedWord, spelled, *word_places(placed, firsts), no_scores, styles))
    for number in np.flatnonzero(np.logical_or.reduceat(shifted != 0, firsts)).tolist():
        members = slice(bounds[number], bounds[number + 1])
        indexed = with_indices_marked([texts[text] for text in placed.text[members]], shifted[members].tolist())
        words[number] = words[number]._replace(indexed=indexed)

    has_unknown = any(UNKNOWN in text for text in texts)
    unknown = unknown_shapes(words, bounds, glyphs[placed.glyph], texts) if has_unknown else {}
    cuts = [0, *(np.flatnonzero(line_ends(placed, firsts)) + 1).tolist(), len(words)]
    lines = [[word for word in words[start:end] if word.text] for start, end in pairwise(cuts)]
    return TypedLines([line for line in lines if line], is_vertical=2 * turned > len(glyphs), unknown=unknown)

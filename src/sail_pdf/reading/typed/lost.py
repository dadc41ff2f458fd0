"""Glyphs whose characters the file does not tell: whole fonts, which go to OCR, and single signs within words."""

import re
from collections import Counter, defaultdict

import numpy as np

from sail_pdf.documents.glyphs import Lettering
from sail_pdf.documents.signs import UNKNOWN
from sail_pdf.layout.scripts import BEYOND_OCR
from sail_pdf.layout.words import PlacedWord

from ..noise import is_noise
from .words import TypedLines

ENOUGH_GLYPHS, ENOUGH_SHAPES = 120, 20  # to tell by the letters alone that a font among sound ones is not
RUNNING = 0.85  # of a font's glyphs follow one another in text, but not in formulas
# Where this share of a page is lost, another font is trusted only for the few glyphs of a stamp or a title.
MOSTLY_LOST, LONGEST_STAMP = 0.8, 60
SAMPLES = 2  # words that are read for each lost sign
MOST_SAMPLES = 24


def in_lost_fonts(glyphs: np.ndarray, lettering: Lettering) -> np.ndarray:
    """For each glyph, whether its font's map is missing or wrong as a whole."""

    def text_of(chosen: np.ndarray) -> str:
        numbers = glyphs["text"][chosen].tolist()
        return "".join([lettering.texts[number] for number in numbers[:600] + numbers[600:][-600:]])

    is_lost, doubtful = np.zeros(len(glyphs), bool), []
    for number, font in enumerate(lettering.fonts):
        is_member = glyphs["font"] == number
        if not is_member.any():
            continue
        text, shapes = text_of(is_member), len(np.unique(glyphs["shape"][is_member]))
        is_running = (is_member[1:] & is_member[:-1]).sum() > RUNNING * is_member.sum() and not font.is_mono
        is_ample = len(text) >= ENOUGH_GLYPHS and shapes >= ENOUGH_SHAPES and is_running
        is_unmapped = text.count(UNKNOWN) > len(text) / 2 and shapes >= 4
        if font.is_of_signs:  # OCR reads formulas and icons no better. But a name may mislead, and they never run on
            is_lost[is_member] = is_ample and is_unmapped and not font.is_math
        elif is_unmapped:
            is_lost[is_member] = True
        elif is_ample:
            is_lost[is_member] = is_noise(text)
        else:
            doubtful.append(is_member)
    # Fonts with too little text to tell are judged by the page.
    if doubtful and is_noise(text_of(~is_lost)):
        is_lost |= np.any(doubtful, axis=0)
    elif is_lost.sum() > MOSTLY_LOST * len(glyphs):
        for is_member in doubtful:
            if is_member.sum() > LONGEST_STAMP:
                is_lost |= is_member
    return is_lost


def with_bullets(typed: TypedLines) -> TypedLines:
    """Take a lost sign for a bullet if it begins a line, is found in no word, and is not a figure's sign."""
    if not typed.unknown:
        return typed
    in_words = {shape for word, shapes in typed.unknown.items() if len(word.text) > 1 for shape in shapes}
    for line in typed.lines:
        first = line[0]
        is_before_figure = len(line) > 1 and not line[1].text.strip("0123456789.,%")
        if first.text == UNKNOWN and in_words.isdisjoint(typed.unknown[first]) and not is_before_figure:
            line[0] = first._replace(text="•")
    return typed


def words_to_read(typed: TypedLines) -> list[PlacedWord]:
    """For each lost sign within words, the few that tell most about it."""
    chosen: list[PlacedWord] = []
    counts: Counter[int] = Counter()
    for word in sorted(typed.unknown, key=lambda word: (word.text.count(UNKNOWN), -len(word.text), word)):
        is_readable = sum(map(str.isalnum, word.text)) >= 2 and not BEYOND_OCR.search(word.text)
        if is_readable and any(counts[shape] < SAMPLES for shape in typed.unknown[word]):
            chosen.append(word)
            counts.update(set(typed.unknown[word]))
    return chosen[:MOST_SAMPLES]


def pattern_for(sign: str) -> str:
    """Return what OCR may make of one character of a typed word."""
    if sign == UNKNOWN:
        return "(.{1,3})"
    return sign if sign.isalnum() else r"\W"


def with_signs_read(
    typed: TypedLines, samples: list[PlacedWord], readings: list[list[PlacedWord]]
) -> list[list[PlacedWord]]:
    """Fill in the lost signs from OCR of some sample words. A reading must agree with all the known letters."""
    votes: dict[int, list[tuple[float, str]]] = defaultdict(list)
    for word, read in zip(samples, readings, strict=True):
        match = re.fullmatch("".join(map(pattern_for, word.text)), "".join(piece.text for piece in read))
        if match:
            score = min(piece.score or 0 for piece in read)
            for shape, sign in zip(typed.unknown[word], match.groups(), strict=False):
                votes[shape].append((score, sign))

    def mended(word: PlacedWord) -> PlacedWord:
        if UNKNOWN not in word.text:
            return word
        found = [max(votes[shape]) if shape in votes else (None, UNKNOWN) for shape in typed.unknown.get(word, ())]
        scores = [score for score, _ in found if score is not None]
        if not scores:
            return word
        signs = (sign for _, sign in found)
        text = re.sub(UNKNOWN, lambda _: next(signs, UNKNOWN), word.text)
        return word._replace(text=text, score=min(scores), indexed=None)

    return [list(map(mended, line)) for line in typed.lines]

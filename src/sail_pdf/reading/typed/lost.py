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

# Fonts of signs and formulas spell no language, and OCR reads them no better.
SIGN_FONT = re.compile(r"math|sym|ding|icon|awesome|^(cm|lm|tx|px|eu|rtx|mt)(mi|sy|ex|bsy|f)|^ms[ab]m|^xy|extra", re.I)
ENOUGH_GLYPHS, ENOUGH_SHAPES = 120, 20  # to tell by the letters alone that a font among sound ones is not
RUNNING = 0.85  # of a font's glyphs follow one another in text, but not in formulas
SAMPLES = 2  # words that are read for each lost sign
MOST_SAMPLES = 24


def in_lost_fonts(glyphs: np.ndarray, lettering: Lettering) -> np.ndarray:
    """For each glyph, whether its font's map is missing or wrong as a whole."""

    def text_of(chosen: np.ndarray) -> str:
        numbers = glyphs["text"][chosen].tolist()
        return "".join([lettering.texts[number] for number in numbers[:600] + numbers[600:][-600:]])

    is_lost, doubtful = np.zeros(len(glyphs), bool), []
    for number, font in enumerate(lettering.fonts):
        if (own := glyphs["font"] == number).any() and not SIGN_FONT.search(font.name):
            text, shapes = text_of(own), len(np.unique(glyphs["shape"][own]))
            is_running = (own[1:] & own[:-1]).sum() > RUNNING * own.sum() and not font.is_mono
            if text.count(UNKNOWN) > len(text) / 2 and shapes >= 4:
                is_lost[own] = True
            elif len(text) >= ENOUGH_GLYPHS and shapes >= ENOUGH_SHAPES and is_running:
                is_lost[own] = is_noise(text)
            else:
                doubtful.append(own)
    # Fonts with too little text to tell are judged by the page.
    if doubtful and is_noise(text_of(~is_lost)):
        is_lost |= np.any(doubtful, axis=0)
    return is_lost


def with_bullets(typed: TypedLines) -> TypedLines:
    """A lost sign that stands alone before a line, and is no more than a dot or a dingbat, marks an item."""
    within = {shape for word, shapes in typed.unknown.items() if len(word.text) > 1 for shape in shapes}
    for line in typed.lines if typed.unknown else ():
        is_before_figure = len(line) > 1 and not line[1].text.strip("0123456789.,%")
        if line[0].text == UNKNOWN and typed.unknown[line[0]][0] not in within and not is_before_figure:
            line[0] = line[0]._replace(text="•")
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


def with_signs_read(
    typed: TypedLines, samples: list[PlacedWord], readings: list[list[PlacedWord]]
) -> list[list[PlacedWord]]:
    """A reading counts only if it agrees with all the letters that are known. Those stay as they are typed."""
    votes: dict[int, list[tuple[float, str]]] = defaultdict(list)
    for word, read in zip(samples, readings, strict=True):
        pattern = "".join("(.{1,3})" if sign == UNKNOWN else sign if sign.isalnum() else r"\W" for sign in word.text)
        if match := re.fullmatch(pattern, "".join(own.text for own in read)):
            for shape, sign in zip(typed.unknown[word], match.groups(), strict=False):
                votes[shape].append((min(own.score or 0 for own in read), sign))

    def mended(word: PlacedWord) -> PlacedWord:
        found = [max(votes[shape]) if shape in votes else (None, UNKNOWN) for shape in typed.unknown.get(word, ())]
        if UNKNOWN not in word.text or not (scores := [score for score, _ in found if score is not None]):
            return word
        signs = (sign for _, sign in found)
        return word._replace(text=re.sub(UNKNOWN, lambda _: next(signs, UNKNOWN), word.text), score=min(scores))

    return [list(map(mended, line)) for line in typed.lines]

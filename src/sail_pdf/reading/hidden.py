"""Judge the hidden text that earlier OCR has laid over a scan."""

import re
import unicodedata
from difflib import SequenceMatcher

import numpy as np

from sail_pdf.documents.page import OpenPage
from sail_pdf.layout.scripts import BEYOND_OCR
from sail_pdf.layout.words import PlacedWord, corners_of, flat, score_of

from .ocr_choice import Reader
from .pictures import Glance
from .scanning import read_places

LINES_CHECKED, WORDS_CHECKED = 5, 12
SURE = 0.9  # a line that the reader doubts proves nothing against the layer
MOST_WRONG, FEWEST_WRONG = 0.03, 3  # of the letters checked


def lying_on(glance: Glance, lines: list[list[PlacedWord]]) -> list[list[PlacedWord]]:
    """The lines that have ink of this picture beneath them. Hidden text on bare paper is not what the page shows."""
    from .marks import has_ink  # OpenCV is slow to import

    is_inked = iter(has_ink(glance.grey, glance.in_pixels(corners_of(flat(lines))).tolist()))
    return [line for line in lines if 2 * sum([next(is_inked) for _ in line]) >= len(line)]


def plain(words: list[PlacedWord]) -> str:
    """Readers disagree on spaces and punctuation without being wrong."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", "".join(word.text for word in words))).casefold()


def wrong_letters(layer: str, read: str) -> int:
    """What the reader sees beyond either end belongs to a neighbour, unless there is much of it."""
    changes = SequenceMatcher(None, layer, read, autojunk=False).get_opcodes()
    return sum(
        max(end - start, read_end - read_start)
        for kind, start, end, read_start, read_end in changes
        if kind != "equal" and not (kind == "insert" and start in (0, len(layer)) and read_end - read_start < 3)
    )


def is_poor(page: OpenPage, lines: list[list[PlacedWord]], reader: Reader) -> bool:
    """Read a few long lines from all over the page, and compare. A script that OCR does not know is trusted."""
    text = plain(flat(lines))
    if len(BEYOND_OCR.findall(text)) > 0.2 * len(text):
        return False
    longer = sorted(lines, key=lambda line: -len(plain(line)))[: max(LINES_CHECKED, len(lines) // 2)]
    longer.sort(key=lambda line: line[0][1:3][::-1])
    chosen = np.unique(np.linspace(0, len(longer) - 1, LINES_CHECKED).round().astype(int))
    sample = [longer[index][:WORDS_CHECKED] for index in chosen]
    pairs = zip(sample, read_places(page, sample, reader), strict=True)
    compared = [(plain(own), plain(read)) for own, read in pairs if (score_of(read) or 0) >= SURE]
    if 2 * len(compared) < len(sample):  # it may lie beside its ink. Reading the whole tells
        return True
    wrong = sum(wrong_letters(own, read) for own, read in compared)
    return wrong >= FEWEST_WRONG and wrong > MOST_WRONG * sum(len(own) for own, _ in compared)

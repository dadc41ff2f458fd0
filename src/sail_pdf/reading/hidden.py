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
    """Return the hidden lines that have ink of this picture beneath them, and not bare paper."""
    from .marks import has_ink  # OpenCV is slow to import

    is_inked = iter(has_ink(glance.grey, glance.in_pixels(corners_of(flat(lines))).tolist()))
    return [line for line in lines if 2 * sum([next(is_inked) for _ in line]) >= len(line)]


def plain(words: list[PlacedWord]) -> str:
    """Return the letters alone, since readers disagree on spaces and punctuation without being wrong."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", "".join(word.text for word in words))).casefold()


def is_beyond_ocr(text: str) -> bool:
    """Whether much of a text is in a script that the tuned reader does not know."""
    return len(BEYOND_OCR.findall(text)) > 0.2 * len(text)


def wrong_letters(layer: str, read: str) -> int:
    """Count the letters in which two readings differ. A few beyond either end of the layer's belong to a neighbour."""
    wrong = 0
    for kind, start, end, read_start, read_end in SequenceMatcher(None, layer, read, autojunk=False).get_opcodes():
        is_neighbour = kind == "insert" and start in (0, len(layer)) and read_end - read_start < 3
        if kind != "equal" and not is_neighbour:
            wrong += max(end - start, read_end - read_start)
    return wrong


def is_poor(page: OpenPage, lines: list[list[PlacedWord]], reader: Reader) -> bool:
    """Read a few long lines from all over the page, and compare. A script that OCR does not know is trusted."""
    if is_beyond_ocr(plain(flat(lines))):
        return False
    longer = sorted(lines, key=lambda line: -len(plain(line)))[: max(LINES_CHECKED, len(lines) // 2)]
    longer.sort(key=lambda line: (line[0].y, line[0].x))
    chosen = np.unique(np.linspace(0, len(longer) - 1, LINES_CHECKED).round().astype(int))
    sample = [longer[index][:WORDS_CHECKED] for index in chosen]
    pairs = zip(sample, read_places(page, sample, reader), strict=True)
    compared = [(plain(hidden), plain(read)) for hidden, read in pairs if (score_of(read) or 0) >= SURE]
    if 2 * len(compared) < len(sample):  # the layer may lie beside its ink, which reading the whole page will tell
        return True
    wrong = sum(wrong_letters(hidden, read) for hidden, read in compared)
    return wrong >= FEWEST_WRONG and wrong > MOST_WRONG * sum(len(hidden) for hidden, _ in compared)

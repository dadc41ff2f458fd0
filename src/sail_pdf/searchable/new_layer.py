"""Lay words invisibly over a page, so that viewers find and select them in order."""

import itertools
import math
import statistics
from collections.abc import Iterator
from typing import NamedTuple

from pikepdf import Matrix, Name

from sail_pdf.layout.direction import reading_order
from sail_pdf.layout.scripts import RIGHT_TO_LEFT
from sail_pdf.layout.text import unspaced
from sail_pdf.pages.types import Word

from .font import GLYPH_DESCENT, GLYPH_WIDTH

LEVEL_WITHIN = 10  # degrees; such words are written level, each in its own place, as Poppler cuts slanted ones apart
SAME_SIZE = 0.3  # the ink of lines in one size of type varies this much in height
EM_PER_HEIGHT = 1.15  # type is a little larger than its ink
WORD_GAP = 0.2  # ems; viewers run closer words together, whatever space characters lie between them


class TextRun(NamedTuple):
    """Text to stretch over a rectangle, which is turned clockwise by `angle` about its centre."""

    text: str
    x: float
    y: float
    length: float
    size: float
    angle: float

    def distance_to(self, other: "TextRun") -> float:
        """Return the distance from centre to centre, in the direction of the writing."""
        turn = math.radians(self.angle)
        return (other.x - self.x) * math.cos(turn) + (other.y - self.y) * math.sin(turn)

    def moved(self, ahead: float, up: float = 0) -> "TextRun":
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        return self._replace(x=self.x + ahead * cos + up * sin, y=self.y + ahead * sin - up * cos)

    def extended(self, text: str, length: float) -> "TextRun":
        return self.moved(length / 2)._replace(text=self.text + text, length=self.length + length)


def word_run(word: Word) -> TextRun:
    """Return a word's own rectangle. The table has only the upright box around it."""
    text, width, height, angle = word.text, word.width, word.height, word.angle
    cos, sin = abs(math.cos(math.radians(angle))), abs(math.sin(math.radians(angle)))
    length = size = 0.0
    determinant = cos**2 - sin**2
    if abs(determinant) > 0.1:
        length, size = (width * cos - height * sin) / determinant, (height * cos - width * sin) / determinant
    if min(length, size) <= 0:  # near 45 degrees every word's box is a square, so assume letters of common width
        size = (width + height) / (cos + sin) / (1 + GLYPH_WIDTH * len(text))
        length = size * GLYPH_WIDTH * len(text)
    level = 90 * round(angle / 90)
    angle = level if abs(angle - level) <= LEVEL_WITHIN else angle
    return TextRun(text, word.x + width / 2, word.y + height / 2, length, size, angle)


def as_seen(words: list[Word]) -> list[Word]:
    """Put words and their letters from left to right. Viewers expect Arabic and Hebrew so, and turn them round."""
    turn = math.radians(words[0].angle)
    return [
        word._replace(text="".join(word.text[at] for at in reading_order(word.text, True, within_word=True)))
        if RIGHT_TO_LEFT.search(word.text)
        else word
        for word in sorted(words, key=lambda word: word.x * math.cos(turn) + word.y * math.sin(turn))
    ]


def line_runs(words: list[Word], page_text: str, usual_size: float) -> Iterator[TextRun]:
    """Yield one line's words and the spaces between them.

    PDFium sorts pieces of text from left to right for as long as they start at about the same height. That would
    reverse an upside-down line and shuffle skewed ones, so there a raised space follows to keep the order as written.
    """
    if any(RIGHT_TO_LEFT.search(word.text) for word in words):
        words = as_seen(words)
    # Poppler takes a change of size for the end of a paragraph, and then mixes up columns.
    run, *rest = (
        run._replace(size=EM_PER_HEIGHT * usual_size) if abs(run.size / usual_size - 1) < SAME_SIZE else run
        for run in map(word_run, words)
    )
    for before, following in zip(words, [*rest, None], strict=True):
        upside_down = abs(run.angle) > 90
        room = run.size
        if following:
            room = run.distance_to(following) - (run.length + following.length) / 2
            if unspaced(before.text, following.text, page_text) and abs(room) < run.size:
                if upside_down:
                    run = run.extended(following.text, room + following.length)
                else:
                    yield run
                    run = following
                continue
        cut = min(max(WORD_GAP * run.size - room, 0), run.length / 2)
        run = run.moved(-cut / 2)._replace(length=run.length - cut)
        if following and not upside_down:
            yield run.extended(" ", run.length / len(run.text))
        else:
            yield run
            # At a line's end the space is also tiny, so that even a small step to the next line counts as one.
            rise, size = (0.45, run.size) if following else (0.17, run.size / 20)
            yield run.moved(run.length / 2, rise * run.size)._replace(text=" ", length=run.size / 50, size=size)
        run = following or run


def short_number(number: float) -> str:
    return f"{round(number, 1) or 0:g}"  # never -0


def text_layer(
    words: list[Word], page_text: str, view: Matrix, unit: float, font: Name, codes: dict[str, int]
) -> bytes:
    """Return instructions that write the words in text mode 3, which paints nothing."""
    usual_size = statistics.median([word_run(word).size for word in words] or [0]) or unit
    instructions = [f"q {(Matrix().scaled(unit, unit) @ view).encode().decode()} cm BT 3 Tr {font} 1 Tf"]
    for _, line in itertools.groupby(words, key=lambda word: word.line):
        for run in line_runs(list(line), page_text, usual_size):
            cos, sin = math.cos(math.radians(run.angle)), math.sin(math.radians(run.angle))
            stretch, size = max(run.length / len(run.text) / GLYPH_WIDTH / unit, 1), max(run.size / unit, 1)
            start = run.moved(-run.length / 2, up=(GLYPH_DESCENT - 0.5) * run.size)
            shape = " ".join(map(short_number, (stretch * cos, stretch * sin, size * sin, -size * cos)))
            encoded = "".join(f"{codes[character]:04x}" for character in run.text)
            instructions.append(f"{shape} {start.x / unit:.0f} {start.y / unit:.0f} Tm<{encoded}>Tj")
    return "\n".join([*instructions, "ET Q\n"]).encode()

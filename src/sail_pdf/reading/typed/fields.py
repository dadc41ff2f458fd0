"""Put what fields and typewriter notes show where they show it."""

import math
import textwrap
from contextlib import closing
from typing import NamedTuple

import numpy as np

from sail_pdf.documents.forms import Note
from sail_pdf.documents.page import OpenPage
from sail_pdf.documents.pdf import Pdf
from sail_pdf.documents.signs import UNKNOWN
from sail_pdf.documents.visibility import read_typed
from sail_pdf.layout.arrange import main_direction, runs_along
from sail_pdf.layout.direction import reading_order, runs_leftwards
from sail_pdf.layout.text import clean_text
from sail_pdf.layout.words import PlacedWord, corners_of, flat, join_words, upright_boxes

from .lost import in_lost_fonts
from .words import words_of

USUAL_SIZE = 10  # points
LETTER_WIDTH = 0.5  # ems. A file stores no place for a value's letters
LEADING = 1.2  # ems from line to line
EMPTY_BOXES = "☐□❏❑○◯[]()"


class Filled(NamedTuple):
    """A note that shows text."""

    note: Note
    texts: list[str]
    lines: list[list[PlacedWord]] | None = None  # from its appearance. A mere value has no place for its words


def read_appearance(page: OpenPage) -> list[list[PlacedWord]]:
    """Return the text on a page that shows one note alone, or nothing if its font does not tell all of it."""
    shown, _, lettering = read_typed(page)
    if in_lost_fonts(shown, lettering).any():
        return []
    lines = words_of(shown, page, lettering).lines
    return [] if any(UNKNOWN in word.text for word in flat(lines)) else lines


def filled_notes(page: OpenPage) -> list[Filled]:
    """Return what a page's fields, signatures, stamps and typewriter notes show."""
    found = {note.place: Filled(note, note.values) for note in page.notes if note.values}
    notes, appearances = page.appearances()
    if notes:
        with closing(Pdf(appearances)) as pdf:
            for number, note in enumerate(notes, 1):
                with pdf.page(number) as alone:
                    lines = read_appearance(alone)
                if lines:
                    found[note.place] = Filled(note, list(map(join_words, lines)), lines)
    return [found[place] for place in sorted(found)]


def form_values(page: OpenPage) -> list[str]:
    """Return what was typed into fields or onto the page, or chosen from lists. The text layer has none of it."""
    return [text for filled in filled_notes(page) if not filled.note.is_tick_box for text in filled.texts]


def typeset(note: Note, direction: float) -> list[list[PlacedWord]]:
    """Place the words of a value in its field, about as a viewer would."""
    x, y = ((note.box[:2] + note.box[2:]) / 2).tolist()
    width, height = (note.box[2:] - note.box[:2]).tolist()
    if direction % 180:
        width, height = height, width
    size = max(0.5, min(note.size if note.size > 0 else USUAL_SIZE, height))
    if note.is_tick_box:
        return [[PlacedWord(note.values[0], x, y, width, size, direction)]]
    texts = [line for value in note.values for line in clean_text(value).split("\n") if line.strip()]
    if height > 2 * LEADING * size:
        wrapper = textwrap.TextWrapper(
            max(10, int(width / size / LETTER_WIDTH)), break_long_words=False, break_on_hyphens=False
        )
        texts = [part for text in texts for part in wrapper.wrap(text)]
    is_full = height <= LEADING * size * (len(texts) + 1)
    step = height / max(1, len(texts)) if is_full else LEADING * size
    cos, sin = math.cos(math.radians(direction)), math.sin(math.radians(direction))
    lines = []
    for number, text in enumerate(texts):
        words, line = text.split(), []
        letter = min(LETTER_WIDTH * size, width / len(" ".join(words)))
        along = (width - letter * len(" ".join(words))) * note.alignment - width / 2
        across = (number + 0.5) * step - height / 2
        for index in reading_order(words, runs_leftwards(words)):
            length = letter * len(words[index])
            middle = along + length / 2
            centre = x + middle * cos - across * sin, y + middle * sin + across * cos
            line.append(PlacedWord(words[index], *centre, length, min(size, step), direction))
            along += length + letter
        lines.append(line)
    return lines


def without_blank(word: PlacedWord, note: Note) -> PlacedWord:
    """Return what is left of a word beneath a filled field: not the line to write on, nor the box to tick."""
    blank = "_…." if word.text.count(".") > 3 else "_…"
    if note.is_tick_box:
        blank = EMPTY_BOXES + "_"
    ahead, behind = len(word.text) - len(word.text.lstrip(blank)), len(word.text) - len(word.text.rstrip(blank))
    signs = word.text.rstrip(",;:)")
    if signs != word.text and not signs.strip(blank):
        ahead = len(signs)
    text, letter = word.text[ahead : len(word.text) - behind], word.length / len(word.text)
    if text == word.text:
        return word
    shift, turn = (ahead - behind) * letter / 2, math.radians(word.angle)
    x, y = word.x + shift * math.cos(turn), word.y + shift * math.sin(turn)
    return word._replace(text=text, x=x, y=y, length=letter * len(text))


def with_values(lines: list[list[PlacedWord]], filled: list[Filled]) -> list[list[PlacedWord]]:
    if not filled:
        return lines
    direction = float(90 * round(main_direction(lines) / 90))
    words, line_of = flat(lines), np.repeat(np.arange(len(lines)), list(map(len, lines)))
    corners = corners_of(words)
    changed: dict[PlacedWord, PlacedWord] = {}
    added = []
    for note, texts, drawn_lines in filled:
        if (note.box[2:] <= note.box[:2]).any():
            continue
        shared = np.minimum(corners[:, 2:], note.box[2:]) - np.maximum(corners[:, :2], note.box[:2])
        beneath = np.flatnonzero(shared.min(axis=1) > 0.3 * (corners[:, 2:] - corners[:, :2]).min(axis=1)).tolist()
        is_flattened = "".join(words[index].text for index in beneath) == "".join("".join(texts).split())
        if note.is_stamp:  # it lies over the page's text, and is no part of its sentences
            beneath = []
        changed |= {words[index]: without_blank(words[index], note) for index in beneath}
        if not is_flattened:
            added += [(line, set(line_of[beneath].tolist())) for line in drawn_lines or typeset(note, direction)]
    kept = [[changed.get(word, word) for word in line] for line in lines]
    kept = [[word for word in line if word.text] for line in kept]
    for value, touched in added:
        insert_value(kept, value, sorted(touched), direction)
    return [line for line in kept if line]


def insert_value(lines: list[list[PlacedWord]], value: list[PlacedWord], touched: list[int], direction: float) -> None:
    """Put a value into one of the lines that it touches, if it stands in its midst, or else add it as a line."""
    first = upright_boxes(value, direction)[0]
    for number in touched:
        line = lines[number]
        boxes = upright_boxes(line, direction)
        before = sum(box.left < first.left for box in boxes)
        is_amid = 0 < before < len(line) and abs(boxes[0].middle - first.middle) < first.height
        if is_amid and runs_along(line, direction):
            line[before:before] = value
            return
    lines.append(value)

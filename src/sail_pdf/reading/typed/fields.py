"""Put what fields and typewriter notes show where they show it."""

import math
import textwrap

import numpy as np

from sail_pdf.documents.forms import Note
from sail_pdf.layout.arrange import main_direction, runs_along
from sail_pdf.layout.direction import reading_order, runs_leftwards
from sail_pdf.layout.text import clean_text
from sail_pdf.layout.words import PlacedWord, corners_of, flat, upright_boxes

USUAL_SIZE = 10  # points
LETTER_WIDTH = 0.5  # ems. A file stores no place for a value's letters
EMPTY_BOXES = "☐□❏❑○◯[]()"


def lines_of(note: Note, direction: float) -> list[list[PlacedWord]]:
    (x, y), (width, height) = ((note.box[:2] + note.box[2:]) / 2).tolist(), (note.box[2:] - note.box[:2]).tolist()
    width, height = (height, width) if direction % 180 else (width, height)
    size = max(0.5, min(note.size if note.size > 0 else USUAL_SIZE, height))
    if note.is_tick_box:
        return [[PlacedWord(note.values[0], x, y, width, size, direction)]]
    texts = [line for value in note.values for line in clean_text(value).split("\n") if line.strip()]
    if height > 2.4 * size:
        room = max(10, int(width / size / LETTER_WIDTH))
        texts = [
            part for text in texts for part in textwrap.wrap(text, room, break_long_words=False, break_on_hyphens=False)
        ]
    step = height / max(1, len(texts)) if height <= 1.2 * size * (len(texts) + 1) else 1.2 * size
    cos, sin, lines = math.cos(math.radians(direction)), math.sin(math.radians(direction)), []
    for number, text in enumerate(texts):
        words = text.split()
        letter = min(LETTER_WIDTH * size, width / len(" ".join(words)))
        along = (width - letter * len(" ".join(words))) * note.alignment - width / 2
        across, line = (number + 0.5) * step - height / 2, []
        for word in (words[index] for index in reading_order(words, runs_leftwards(words))):
            middle, along = along + letter * len(word) / 2, along + letter * (len(word) + 1)
            centre = x + middle * cos - across * sin, y + middle * sin + across * cos
            line.append(PlacedWord(word, *centre, letter * len(word), min(size, step), direction))
        lines.append(line)
    return lines


def without_blank(word: PlacedWord, note: Note) -> PlacedWord:
    """What is left of a word beneath a field that is filled in: not the line to write on, nor the box to tick."""
    blank = EMPTY_BOXES + "_" if note.is_tick_box else "_…." if word.text.count(".") > 3 else "_…"
    ahead, behind = len(word.text) - len(word.text.lstrip(blank)), len(word.text) - len(word.text.rstrip(blank))
    if (signs := word.text.rstrip(",;:)")) != word.text and not signs.strip(blank):
        ahead = len(signs)
    text, letter = word.text[ahead : len(word.text) - behind], word.length / len(word.text)
    shift, turn = (ahead - behind) * letter / 2, math.radians(word.angle)
    x, y = word.x + shift * math.cos(turn), word.y + shift * math.sin(turn)
    return word._replace(text=text, x=x, y=y, length=letter * len(text)) if text != word.text else word


def with_values(lines: list[list[PlacedWord]], notes: list[Note]) -> list[list[PlacedWord]]:
    if not (notes := [note for note in notes if note.values and (note.box[2:] > note.box[:2]).all()]):
        return lines
    direction = float(90 * round(main_direction(lines) / 90))
    words, line_of = flat(lines), np.repeat(np.arange(len(lines)), list(map(len, lines)))
    corners, changed, added = corners_of(words), dict[PlacedWord, PlacedWord](), []
    for note in notes:
        shared = np.minimum(corners[:, 2:], note.box[2:]) - np.maximum(corners[:, :2], note.box[:2])
        beneath = np.flatnonzero(shared.min(axis=1) > 0.3 * (corners[:, 2:] - corners[:, :2]).min(axis=1)).tolist()
        changed |= {words[index]: without_blank(words[index], note) for index in beneath}
        if "".join(words[index].text for index in beneath) != "".join("".join(note.values).split()):  # not flattened
            added += [(line, set(line_of[beneath].tolist())) for line in lines_of(note, direction)]
    kept = [[own for word in line if (own := changed.get(word, word)).text] for line in lines]
    return list(filter(None, inserted(kept, added, direction)))


def inserted(
    lines: list[list[PlacedWord]], added: list[tuple[list[PlacedWord], set[int]]], direction: float
) -> list[list[PlacedWord]]:
    """A value in the midst of a sentence joins its line. Each comes with the numbers of the lines that it touches."""
    for value, touched in added:
        first = upright_boxes(value, direction)[0]
        for line in (lines[number] for number in sorted(touched) if lines[number]):
            boxes = upright_boxes(line, direction)
            before = sum(box.left < first.left for box in boxes)
            if (
                runs_along(line, direction)
                and 0 < before < len(line)
                and abs(boxes[0].middle - first.middle) < first.height
            ):
                line[before:before] = value
                break
        else:
            lines.append(value)
    return lines

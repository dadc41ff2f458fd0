"""Gather a page's words from wherever they are exact: glyphs, fields and a hidden layer. OCR reads only the rest."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sail_pdf.documents.page import OpenPage
from sail_pdf.documents.visibility import read_typed
from sail_pdf.layout.graphics import Graphics
from sail_pdf.layout.pairs import around, merged, overlapping
from sail_pdf.layout.words import PlacedWord, clear_of, corners_of, flat, letters_in, score_of

from .hidden import is_beyond_ocr, is_poor, lying_on, plain
from .links import with_links
from .ocr_choice import Reader
from .pictures import glance_at, letters_shown, places_to_look
from .scanning import Scanned, read_places, scan_part
from .typed.bullets import with_drawn_bullets
from .typed.check_boxes import with_drawn_check_boxes
from .typed.fields import filled_notes, with_values
from .typed.lost import in_lost_fonts, with_bullets, with_signs_read, words_to_read
from .typed.words import words_of

MOST_UNCOVERED = 0.1  # of a hidden layer's letters; if the scan shows more beside them, the layer is not all of it
SURE_IN_PICTURE = 0.75  # beside typed text, where a picture is seldom all writing and its shapes read as letters
MOST_IN_FIGURE = 600  # letters; a picture that shows more is a scan of text, and not a figure with labels
LEAST_READ = 0.6  # of a doubted layer's letters; if OCR finds fewer, the layer stays


@dataclass
class Content:
    """The words of a page that has text of its own."""

    lines: list[list[PlacedWord]]
    is_vertical: bool
    scans: list[Scanned] = field(default_factory=list)  # their lines are among the others
    beneath_layers: list[Graphics] = field(default_factory=list)
    grounds: list[np.ndarray] = field(default_factory=list)  # the boxes of the pictures that are scans of text
    lacks_ocr: bool = False
    has_unchecked_layer: bool = False


class Unread(NamedTuple):
    """A part of a page that only OCR can read."""

    box: np.ndarray
    is_figure: bool
    layer: list[list[PlacedWord]]  # the hidden text there, which is in doubt


def gather(page: OpenPage, reader: Reader | None, checks_layer: bool = True) -> Content:
    """Collect a page's words, with OCR if a reader is given. A page with no text of its own is left to the caller."""
    shown, hidden, lettering = read_typed(page)
    is_lost = in_lost_fonts(shown, lettering)
    sound = shown[~is_lost] if is_lost.any() else shown
    typed = with_bullets(words_of(sound, page, lettering))
    lines, samples = typed.lines, words_to_read(typed)
    if samples and reader:
        lines = with_signs_read(typed, samples, read_places(page, [[word] for word in samples], reader))
    lines = with_drawn_bullets(with_drawn_check_boxes(lines, page), page.drawing)
    lines = with_values(lines, filled_notes(page))
    content = Content(lines, typed.is_vertical, lacks_ocr=bool(samples) and not reader)

    layer: list[list[PlacedWord]] = []
    if len(hidden):
        found = words_of(hidden[~in_lost_fonts(hidden, lettering)], page, lettering, are_hidden=True)
        layer = clear_of(found.lines, content.lines)
        content.is_vertical |= found.is_vertical and letters_in(layer) > letters_in(content.lines)
    if not content.lines and not layer:
        return content
    places = places_to_look(page)
    if len(places) or is_lost.any():
        with page.drawing.without(np.unique(sound["owner"])):
            unread = look_at_pictures(content, page, places, layer, reader if checks_layer else None)
            if is_lost.any():
                unread.append(Unread(around(shown["ink"][is_lost]) + np.array([-4, -4, 4, 4]), False, []))
            add_unread(content, page, unread, reader)
    content.lines = with_links(content.lines, page.markup)
    return content


def look_at_pictures(
    content: Content, page: OpenPage, places: np.ndarray, layer: list[list[PlacedWord]], checker: Reader | None
) -> list[Unread]:
    """Add to the content the hidden text that can be trusted, and return the pictures that show other writing.

    The page's typed text must be switched off meanwhile. `checker` reads a sample of the hidden text, if it is given.
    """
    typed_letters, unread = letters_in(content.lines), []
    in_notes = np.array([note.box for note in page.notes if note.values]).reshape(-1, 4)
    if any(note.may_show_more for note in page.notes):  # a stamp's typed words are still drawn
        in_notes = np.concatenate([in_notes, corners_of(flat(content.lines))])
    for box in places:
        glance = glance_at(page, box)
        hidden = lying_on(glance, layer)
        layer = [line for line in layer if line not in hidden]
        known = np.concatenate([in_notes, corners_of(flat(hidden))])
        letters = letters_shown(page, glance, known, typed_letters, MOST_UNCOVERED * letters_in(hidden))
        if max(letters, letters_in(hidden)) > typed_letters:
            content.grounds.append(box)
        if letters or (hidden and checker and is_poor(page, hidden, checker)):
            unread.append(Unread(box, is_figure=not hidden and letters <= MOST_IN_FIGURE, layer=hidden))
        elif hidden:
            content.lines += hidden
            content.beneath_layers.append(glance.graphics(hidden))
            content.has_unchecked_layer |= checker is None
    return unread


def add_unread(content: Content, page: OpenPage, unread: list[Unread], reader: Reader | None) -> None:
    """Add what OCR reads in these parts to the content, or without a reader note that it is lacking."""
    doubted = [line for part in unread for line in part.layer]
    if reader is None:
        content.lines += doubted
        content.lacks_ocr |= bool(unread)
        return
    of_text = np.array([part.box for part in unread if not part.is_figure]).reshape(-1, 4)
    scans = [
        scan_part(page, box, reader, is_figure=not len(overlapping(box[None], of_text)[0]))
        for box in merged(np.array([part.box for part in unread]).reshape(-1, 4))
    ]
    if outlasts(doubted, scans):
        content.lines += doubted
        scans = [scanned._replace(is_foreign=False) for scanned in scans]
    content.scans = [beside(scanned, content.lines) for scanned in scans]
    content.lines += [line for scanned in content.scans for line in scanned.lines]


def outlasts(layer: list[list[PlacedWord]], scans: list[Scanned]) -> bool:
    """Whether a doubted layer is still better than what OCR has made of the page."""
    text, read = plain(flat(layer)), [line for scanned in scans for line in scanned.lines]
    is_badly_read = letters_in(read) < LEAST_READ * len(text) or (score_of(flat(read)) or 0) < SURE_IN_PICTURE
    return is_beyond_ocr(text) or is_badly_read


def beside(scanned: Scanned, exact: list[list[PlacedWord]]) -> Scanned:
    """Return what OCR adds to the words that are known."""
    lines = clear_of([line for line in scanned.lines if line], exact)
    if letters_in(lines) < letters_in(exact):
        lines = [line for line in lines if (score_of(line) or 0) >= SURE_IN_PICTURE]
        has_word = any(sum(map(str.isalnum, word.text)) > 1 for word in flat(lines))
        if not has_word:
            lines = []
    return scanned._replace(lines=lines, illegible=clear_of(scanned.illegible, exact))

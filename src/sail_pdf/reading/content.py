"""Gather a page's words from wherever they are exact: glyphs, fields and a hidden layer. OCR reads only the rest."""

from dataclasses import dataclass, field

import numpy as np

from sail_pdf.documents.page import OpenPage
from sail_pdf.documents.visibility import read_typed
from sail_pdf.layout.graphics import NOTHING, Graphics
from sail_pdf.layout.pairs import around, merged
from sail_pdf.layout.scripts import BEYOND_OCR
from sail_pdf.layout.words import PlacedWord, clear_of, corners_of, flat, letters_in, score_of

from .hidden import is_poor, lying_on, plain
from .ocr_choice import Reader
from .pictures import find_pictures, glance_at, shows_writing
from .scanning import Scanned, read_places, scan_part
from .typed.fields import with_values
from .typed.lost import in_lost_fonts, with_bullets, with_signs_read, words_to_read
from .typed.words import words_of

MOST_UNCOVERED = 0.1  # of a hidden layer's letters; if the scan shows more beside them, the layer is not all of it
SURE_IN_PICTURE = 0.75  # beside typed text, where a picture is seldom all writing and its shapes read as letters


@dataclass
class Content:
    lines: list[list[PlacedWord]]
    is_vertical: bool
    scans: list[Scanned] = field(default_factory=list)  # their lines are among the others
    beneath_layers: list[Graphics] = field(default_factory=list)
    lacks_ocr: bool = False
    has_unchecked_layer: bool = False
    pictures: np.ndarray = field(default_factory=lambda: NOTHING)


def gather(page: OpenPage, reader: Reader | None, checks_layer: bool = True) -> Content:
    """Without a reader, no OCR is done. A page without any text of its own is left to the caller."""
    shown, hidden, lettering = read_typed(page)
    is_lost = in_lost_fonts(shown, lettering)
    sound, lost = (shown[~is_lost] if is_lost.any() else shown), shown["ink"][is_lost]
    typed = with_bullets(words_of(sound, page.drawing, lettering))
    lines, samples = typed.lines, words_to_read(typed)
    if samples and reader:
        lines = with_signs_read(typed, samples, read_places(page, [[word] for word in samples], reader))
    content = Content(with_values(lines, page.notes), typed.is_vertical, lacks_ocr=bool(samples) and not reader)

    layer: list[list[PlacedWord]] = []
    if len(hidden):
        found = words_of(hidden[~in_lost_fonts(hidden, lettering)], page.drawing, lettering, are_hidden=True)
        layer = clear_of(found.lines, content.lines)
        content.is_vertical |= found.is_vertical and letters_in(layer) > letters_in(content.lines)
    if not content.lines and not layer:
        return content
    pictures = find_pictures(page)
    if len(pictures) or len(lost):
        with page.drawing.without(np.unique(sound["owner"])):
            add_pictures(content, page, Pictures(pictures, lost, layer), reader, checks_layer)
    return content


@dataclass
class Pictures:
    boxes: np.ndarray
    lost_glyphs: np.ndarray  # their boxes
    layer: list[list[PlacedWord]]


def add_pictures(
    content: Content, page: OpenPage, pictures: Pictures, reader: Reader | None, checks_layer: bool
) -> None:
    """The page's sound text is switched off meanwhile."""
    typed, layer, doubted = list(content.lines), pictures.layer, []
    unread = [around(pictures.lost_glyphs) + np.array([-4, -4, 4, 4])] if len(pictures.lost_glyphs) else []
    values = np.array([note.box for note in page.notes if note.values]).reshape(-1, 4)
    content.pictures = pictures.boxes
    for box in pictures.boxes:
        glance = glance_at(page, box)
        own = lying_on(glance, layer)
        layer = [line for line in layer if line not in own]
        known = np.concatenate([values, corners_of(flat(own))])
        if shows_writing(page, glance, known, letters_in(typed), MOST_UNCOVERED * letters_in(own)) or (
            own and reader and checks_layer and is_poor(page, own, reader)
        ):
            unread.append(box)
            doubted += own
        else:
            content.lines += own
            content.beneath_layers += [glance.graphics(own)] if own else []
            content.has_unchecked_layer |= bool(own) and not (reader and checks_layer)
    if reader is None:
        content.lines += doubted
        content.lacks_ocr |= bool(unread)
        return
    scans = [scan_part(page, box, reader) for box in merged(np.array(unread).reshape(-1, 4))]
    if outlasts(doubted, scans):
        content.lines += doubted
        scans = [scanned._replace(is_foreign=False) for scanned in scans]
    content.scans = [beside(scanned, content.lines) for scanned in scans]
    content.lines += [line for scanned in content.scans for line in scanned.lines]


def outlasts(layer: list[list[PlacedWord]], scans: list[Scanned]) -> bool:
    """Whether a doubted layer is still better than what OCR has made of the page."""
    text, read = plain(flat(layer)), [line for scanned in scans for line in scanned.lines]
    is_foreign = len(BEYOND_OCR.findall(text)) > 0.2 * len(text)
    return is_foreign or letters_in(read) < 0.6 * len(text) or (score_of(flat(read)) or 0) < SURE_IN_PICTURE


def beside(scanned: Scanned, exact: list[list[PlacedWord]]) -> Scanned:
    """What OCR adds to the words that are known."""
    lines = clear_of(list(filter(None, scanned.lines)), exact)
    if letters_in(lines) < letters_in(exact):
        lines = [line for line in lines if (score_of(line) or 0) >= SURE_IN_PICTURE]
        lines = lines if any(sum(map(str.isalnum, word.text)) > 1 for word in flat(lines)) else []
    return scanned._replace(lines=lines, illegible=clear_of(scanned.illegible, exact))

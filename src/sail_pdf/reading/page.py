"""Read a page as it looks: gather its words, lay them out, and say how far the result can be trusted."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from statistics import fmean

import numpy as np

from sail_pdf.core.errors import Error
from sail_pdf.documents.opening import Row, failure_of, open_inspected
from sail_pdf.documents.page import OpenPage
from sail_pdf.layout.arrange import arrange, arrange_as_given, main_direction
from sail_pdf.layout.graphics import Graphics
from sail_pdf.layout.pairs import overlapping
from sail_pdf.layout.text import clean_text
from sail_pdf.layout.words import PlacedWord, Region, flat, letters_in, score_of
from sail_pdf.pages.types import Page

from .content import Content, gather
from .links import with_links
from .noise import is_noise
from .ocr_choice import Reader, check_worker
from .pictures import image_boxes, is_bare_paper, is_plain_white, shows_any_writing
from .rows import LAYER_UNCHECKED, REVISION, STORED_TEXT, reading_of
from .scanning import Scanned, scan_page
from .typed.fields import form_values

OCR_MODES = ("auto", "always", "never")
OF_THE_FILE = ("path", "file", "page", "size", "modified", "sha256", "page_count")
STAMP_LENGTH = 1_000  # characters; typed text with more is no mere stamp on a scan
DOUBTFUL_PAGE = 0.85  # the highest confidence of a page with words that could not be read. Under 0.9 is doubtful
BROKEN_IMAGE = "the page is damaged: its image cannot be decoded"
OTHER_SCRIPT = "the page has writing that cannot be read: if it is in another script, give --language, such as rus"


def read_listed_page(listed: Row, *, ocr: str, reader: Reader, passwords: Sequence[str], layout: bool = True) -> Row:
    """Return the columns of one `page` of an inspected file. This is a child process's task."""
    if ocr != "never":
        check_worker(reader)
    try:
        with open_inspected(listed, passwords).page(listed["page"]) as page:
            row = (read_page if layout else read_stored)(page, ocr, reader).as_row()
            row = {name: value for name, value in row.items() if name not in OF_THE_FILE} | {"label": page.label()}
            row |= page.about() if layout else {}
    except Exception as error:
        row = failure_of(error)
    return row | {"read_at": datetime.now(UTC)}


def read_page(page: OpenPage, ocr: str, reader: Reader, checks_layer: bool = True) -> Page:
    if stand_in := page.stand_in_for():
        raise Error(stand_in)
    if ocr != "always":
        content = gather(page, None if ocr == "never" else reader, checks_layer)
        if content.lines:
            return judged(page, content, reader)
        if is_plain_white(page):
            return replace(reading_of([], page, 0), status="blank")
    if ocr == "never":
        return Page(status="skipped", width=page.width, height=page.height, revision=REVISION)
    return read_scan(page, scan_page(page, reader), reader)


def read_stored(page: OpenPage, ocr: str, reader: Reader) -> Page:
    """Return the text as it is stored, if that is sound and no mere stamp on a scan."""
    layer = "" if ocr == "always" or page.stand_in_for() else page.text_layer()
    text = clean_text(layer)
    if not text or is_noise(layer):
        return read_page(page, ocr, reader)
    if len(text) <= STAMP_LENGTH and page.room_for_letters() > 3 * len(text):
        seen = read_page(page, ocr, reader, checks_layer=False)
        if (seen.status, seen.source) != ("ok", "text"):
            return seen
    text = "\n".join([text, *map(clean_text, form_values(page))])
    lines = text.count("\n") + 1
    return Page(
        status="ok",
        width=page.width,
        height=page.height,
        source="text",
        lines=lines,
        text=text,
        rotation=0,
        revision=STORED_TEXT,
    )


def confidence_of(blocks: list[Region], highest: float) -> float | None:
    line_scores = (score_of(line.words) for block in blocks for line in block.lines)
    scores = [min(score, highest) for score in line_scores if score is not None]
    return fmean(scores) if scores else None


def room_in(lines: list[list[PlacedWord]]) -> float:
    """For about how many letters these lines have room."""
    return sum(2 * word.length / word.height for word in flat(lines))


def graphics_of(page: OpenPage, content: Content) -> Graphics:
    """Return all that a page shows besides words. A large scan of its text is no picture, but its ground."""
    pictures = image_boxes(page)
    is_large = (pictures[:, 2:] - pictures[:, :2]).prod(axis=1) >= 0.5 * page.width * page.height
    scans, _ = overlapping(pictures, np.array(content.grounds).reshape(-1, 4))
    found = [
        page.graphics._replace(pictures=np.delete(pictures, scans[is_large[scans]], axis=0)),
        *(scanned.graphics for scanned in content.scans),
        *content.beneath_layers,
    ]
    return Graphics(*map(np.concatenate, zip(*found, strict=True)))


def turn_needed(direction: float, is_vertical: bool) -> int:
    """Return the clockwise turn in degrees that sets a page upright, given the direction of its writing."""
    upright = 90 if is_vertical else 0
    return (upright - 90 * round(direction / 90)) % 360


def judged(page: OpenPage, content: Content, reader: Reader) -> Page:
    """Lay out a page that has text of its own, and give it its status."""
    letters = letters_in(content.lines)
    main = max(content.scans, key=lambda scanned: letters_in(scanned.lines), default=None)
    direction, is_vertical = main_direction(content.lines), content.is_vertical
    if main and 2 * letters_in(main.lines) > letters:
        direction, is_vertical = main.direction, main.is_vertical
    blocks = arrange(content.lines, direction, is_vertical, graphics_of(page, content), (page.width, page.height))
    confidence = confidence_of(blocks, main.highest_score if main and main.lines else 1)
    if confidence and any(scanned.has_lost_words and scanned.lines for scanned in content.scans):
        confidence = min(confidence, DOUBTFUL_PAGE)
    reading = replace(
        reading_of(blocks, page, turn_needed(direction, is_vertical)),
        source="text" if confidence is None else "ocr",
        confidence=confidence,
        reader=reader.name if content.scans or confidence else None,
    )
    if content.has_unchecked_layer:
        reading = replace(reading, revision=LAYER_UNCHECKED)
    may_be_stamp = letters <= STAMP_LENGTH and len(image_boxes(page)) and page.room_for_letters() > 3 * letters
    if may_be_stamp and confidence is None and page.has_broken_image():
        return replace(reading, status="error", error=BROKEN_IMAGE)
    if content.lacks_ocr:
        return replace(reading, status="skipped")
    for scanned in content.scans:
        is_mostly_illegible = room_in(scanned.illegible) > max(room_in(scanned.lines), letters / 4, 20)
        if is_mostly_illegible or scanned.is_foreign:
            return unreadable(reading)
    return reading


def unreadable(reading: Page) -> Page:
    return replace(reading, status="unreadable", error=OTHER_SCRIPT)


def read_scan(page: OpenPage, scanned: Scanned, reader: Reader) -> Page:
    """Lay out a page of which OCR has read all, and give it its status."""
    scanned = scanned._replace(lines=with_links(scanned.lines, page.markup))
    if scanned.as_given is None:
        graphics = scanned.graphics
        if not scanned.lines and not is_bare_paper(page):
            graphics = page.graphics._replace(pictures=image_boxes(page))
        blocks = arrange(scanned.lines, scanned.direction, scanned.is_vertical, graphics, (page.width, page.height))
        confidence = confidence_of(blocks, scanned.highest_score)
        if confidence and scanned.has_lost_words:
            confidence = min(confidence, DOUBTFUL_PAGE)
    else:
        texts = [text for text, _ in scanned.as_given]
        blocks = arrange_as_given(scanned.lines, texts, scanned.direction, (page.width, page.height))
        confidence = fmean(score for _, score in scanned.as_given) if blocks else None
    reading = reading_of(blocks, page, scanned.rotation)
    reading = replace(reading, source="ocr", confidence=confidence, reader=reader.name)
    if scanned.lines:
        return unreadable(reading) if scanned.is_foreign else reading
    if page.has_broken_image():
        raise Error(BROKEN_IMAGE)
    return unreadable(reading) if shows_any_writing(page) else replace(reading, status="blank")

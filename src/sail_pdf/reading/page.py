"""Read a page: from its text layer if that tells all that the page shows, or else by OCR."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sail_pdf.core.child import clock
from sail_pdf.core.errors import Error
from sail_pdf.core.limits import DOCUMENT, OCR
from sail_pdf.documents.opening import Row, failure_of, open_inspected
from sail_pdf.documents.page import Page
from sail_pdf.layout.scripts import OTHER_SCRIPTS
from sail_pdf.layout.text import clean_text

from .noise import is_noise
from .readers import Reader, check_worker, load_reader
from .rows import PageReading, Word

OCR_MODES = ("auto", "always", "never")
MIN_SCORE = 0.5  # lines that score less are mostly noise
GLANCE_PIXELS = 2e6  # enough to count letters on A4
STAMP_LENGTH = 1_000  # a text layer with more characters is no stamp, and its page need not be looked at
FEWEST_LETTERS = 5  # fewer marks in a row are dirt
BROKEN_IMAGE = "the page is damaged: its image cannot be decoded"


def read_listed_page(listed: Row, *, ocr: str, reader: Reader, passwords: Sequence[str]) -> Row:
    """A child process's task: the columns of one `page` of an inspected file."""
    if ocr != "never":
        check_worker(reader)
    try:
        with open_inspected(listed, passwords).page(listed["page"]) as page:
            return read_page(page, ocr, reader).as_row()
    except Exception as error:
        return failure_of(error)


def read_page(page: Page, ocr: str, reader: Reader) -> PageReading:
    typed = None
    if ocr != "always":
        typed = read_typed(page)
        if typed and not may_be_stamp(page, typed):
            return typed
        if typed and page.has_broken_image():
            typed = replace(typed, status="error", error=BROKEN_IMAGE)
        if typed and not shows_more_than(page, typed):
            return typed
        if not typed and is_plain_white(page):
            return PageReading("blank", page.width, page.height, text="", lines=0, rotation=0)
    if ocr == "never":
        return PageReading("skipped", page.width, page.height)
    scanned, lines_lost = read_scanned(page, reader)
    if typed and length_of(scanned) <= 1.1 * length_of(typed):
        return keep_layer(typed, is_defeated=lines_lost > (scanned.lines or 0))
    return scanned if scanned.lines else without_lines(page, scanned)


def read_typed(page: Page) -> PageReading | None:
    """The text layer and the form's values, if the layer is sound."""
    layer = page.text_layer()
    if not (text := clean_text(layer)) or is_noise(layer):
        return None
    text = "\n".join([text, *map(clean_text, page.form_values())])
    return PageReading("ok", page.width, page.height, "text", text=text, lines=text.count("\n") + 1, rotation=0)


def may_be_stamp(page: Page, typed: PageReading) -> bool:
    """Looking is slow, and worth it only if images or outlines have room for much more than the layer has."""
    length = len(typed.text or "")
    return length <= STAMP_LENGTH and page.room_for_letters() > 3 * length


def shows_more_than(page: Page, typed: PageReading) -> bool:
    from .marks import count_letters  # OpenCV is slow to import

    picture = page.render(GLANCE_PIXELS, forms=False)
    # The box of a slanted watermark takes in half the page, and says nothing about what lies beneath.
    tallest = max(picture.shape) / 16
    lines = [box for box in page.layer_boxes(picture) if min(abs(box[2] - box[0]), abs(box[3] - box[1])) <= tallest]
    return count_letters(picture, lines, faint=True) >= max(FEWEST_LETTERS, len(typed.text or "") / 4)


def is_plain_white(page: Page) -> bool:
    return page.room_for_letters() < FEWEST_LETTERS and np.ptp(page.render(GLANCE_PIXELS / 4)) == 0


def read_scanned(page: Page, reader: Reader) -> tuple[PageReading, int]:
    """What OCR reads, and the number of lines that it found but could not read."""

    def render(pixels: float) -> np.ndarray:
        with clock(DOCUMENT):
            return page.render(pixels)

    read = load_reader(reader)
    with clock(OCR):
        found, rotation = read(render)
    if rotation not in (0, 90, 180, 270):
        raise Error(f"the reader gave the turn {rotation!r}, not 0, 90, 180 or 270")
    lines = [line for line in found if line["score"] >= MIN_SCORE and line["text"].strip()]
    reading = PageReading(
        "ok",
        page.width,
        page.height,
        "ocr",
        lines=len(lines),
        confidence=sum(float(line["score"]) for line in lines) / len(lines) if lines else None,
        text=clean_text("\n".join(line["text"] for line in lines)).encode().decode(),
        rotation=int(rotation),
        words=[in_points(word, number, page) for number, line in enumerate(lines, 1) for word in line["words"]],
        reader=reader.name,
    )
    return reading, len(found) - len(lines)


def in_points(word: Any, line: int, page: Page) -> Word:
    """A user's reader may give anything. What Arrow cannot store must fail here, where it costs one page."""
    x, y, width, height, score, angle = (float(word[name]) for name in ("x", "y", "width", "height", "score", "angle"))
    box = x * page.width, y * page.height, width * page.width, height * page.height
    return Word(word["text"].encode().decode(), line, score, *box, angle)


def length_of(reading: PageReading) -> int:
    return len("".join((reading.text or "").split()))


def keep_layer(typed: PageReading, is_defeated: bool) -> PageReading:
    """The layer is exact. It lies on a mere picture, unless most lines defeat the reader, and not by being typed."""
    if is_defeated and not typed.error and not re.search(f"[{OTHER_SCRIPTS}\uac00-\ud7af]", typed.text or ""):
        return replace(typed, status="unreadable")
    return typed


def without_lines(page: Page, scanned: PageReading) -> PageReading:
    from .marks import count_letters  # OpenCV is slow to import

    if page.has_broken_image():
        raise Error(BROKEN_IMAGE)
    # Smeared or large writing shows only from a distance.
    has_writing = any(count_letters(page.render(GLANCE_PIXELS / far)) >= FEWEST_LETTERS for far in (1, 16))
    return replace(scanned, status="unreadable" if has_writing else "blank")

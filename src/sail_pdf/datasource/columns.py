"""Compute a page's costly columns, in a child process."""

import io
import math

from PIL import Image

from sail_pdf.documents.opening import Row, failures_as_rows, inspect_file, open_inspected
from sail_pdf.documents.page import OpenPage
from sail_pdf.layout.text import clean_text
from sail_pdf.reading.ocr_choice import TUNED
from sail_pdf.reading.page import read_page
from sail_pdf.reading.typed.fields import form_values

from .settings import Settings


def image_of(page: OpenPage, pixels: float, settings: Settings) -> Row:
    picture = page.render(pixels)
    if settings.image_type != "RGB":
        import cv2  # slow to import

        picture = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
        picture = cv2.threshold(picture, 0, 255, cv2.THRESH_OTSU)[1] > 0 if settings.image_type == "BINARY" else picture
    dpi = page.scale(pixels) * 72  # less than was asked for, on a page past the pixel budget
    Image.fromarray(picture).save(data := io.BytesIO(), settings.image_format, dpi=(dpi, dpi))
    return {"resolution": round(dpi), "data": data.getvalue(), "height": picture.shape[0], "width": picture.shape[1]}


def document_of(page: OpenPage, pixels: float, settings: Settings) -> Row:
    if settings.ocr == "never":
        return {}
    read, scale, boxes = read_page(page, settings.ocr, TUNED), page.scale(pixels), []
    scanned_words = read.words if read.source == "ocr" else None
    for word in scanned_words or ():
        x, y = math.floor(word.x * scale), math.floor(word.y * scale)
        right, bottom = math.ceil((word.x + word.width) * scale), math.ceil((word.y + word.height) * scale)
        boxes.append({"text": word.text, "score": word.score, "x": x, "y": y, "width": right - x, "height": bottom - y})
    exception = "the page has writing that cannot be read" if read.status == "unreadable" else read.error or ""
    return {"text": read.text, "bBoxes": boxes, "exception": exception}


def count_pages(file: Row) -> Row:
    return inspect_file(file, passwords=file["passwords"])


@failures_as_rows
def compute_columns(listed: Row) -> Row:
    """Of `text`, `image` and `document`, those that the page's `settings` name."""
    settings, found = Settings(*listed["settings"]), Row()
    with open_inspected(listed, settings.passwords).page(listed["page_number"] + 1) as page:
        pixels = page.width * page.height * (settings.resolution / 72) ** 2
        if "text" in settings.columns:
            found["text"] = clean_text("\n".join([page.text_layer(), *form_values(page)]))
        if "image" in settings.columns:
            found["image"] = image_of(page, pixels, settings)
        if "document" in settings.columns:
            found["document"] = document_of(page, pixels, settings)
    return found

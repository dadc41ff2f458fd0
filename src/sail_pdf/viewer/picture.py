"""A page's picture, upright, and where things lie in it."""

import base64
import io
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from sail_pdf.core.errors import Error, FileChanged, StorageFault
from sail_pdf.core.inputs import InputFile
from sail_pdf.documents.opening import kept_open
from sail_pdf.documents.page import OpenPage
from sail_pdf.documents.source import open_source, open_stored
from sail_pdf.pages.types import Page

LONGEST_SIDE = 8_000  # pixels of a part; browsers refuse far longer ones
MOST_PIXELS_PER_POINT = 200
WEBP = {"quality": 35, "method": 0}  # method 3 makes the file a quarter smaller, and takes four times as long
GONE, CHANGED = "the file is gone", "the file has changed since it was read"
LOCKED_SINCE = (
    "the file is locked, and was not when it was read. Read it again only with its --password, or this text is lost"
)


class Shares(NamedTuple):
    """A box in parts of its page, from 0 to 1."""

    x: float
    y: float
    width: float
    height: float

    def turned(self, rotation: int) -> "Shares":
        """Give the same box on the page turned clockwise by so many degrees."""
        x, y, width, height = self
        for _ in range(rotation // 90 % 4):
            x, y, width, height = 1 - y - height, x, height, width
        return Shares(x, y, width, height)


WHOLE = Shares(0, 0, 1, 1)


def upright_size(page: Page) -> tuple[float, float]:
    """Give the width and height of the page once it is turned for reading."""
    width, height = page.width or 1, page.height or 1
    return (height, width) if page.rotation in (90, 270) else (width, height)


def shares_of(box: Any, page: Page) -> Shares | None:
    """Place anything that has `x`, `y`, `width` and `height` in points on the upright page, if both are known."""
    if box.x is None or not page.width or not page.height:
        return None
    shares = Shares(box.x / page.width, box.y / page.height, box.width / page.width, box.height / page.height)
    return shares.turned(page.rotation or 0)


def upright_picture(page: OpenPage, rotation: int, pixels: float, part: Shares = WHOLE) -> Image.Image:
    """Draw a part of the upright page in about so many pixels."""
    if part == WHOLE:
        drawn = page.render(pixels)
    else:
        x, y, width, height = np.multiply(part.turned(-rotation), [page.width, page.height] * 2)
        scale = min(math.sqrt(pixels / (width * height)), LONGEST_SIDE / max(width, height), MOST_PIXELS_PER_POINT)
        drawn = page.render_part(np.array([x, y, x + width, y + height]), scale)
    return Image.fromarray(np.rot90(drawn, -rotation // 90))


def picture_url(picture: Image.Image, most_bytes: int) -> str:
    """Give the picture as a data URL, made smaller until it fits."""
    while True:
        encoded = io.BytesIO()
        picture.save(encoded, "WEBP", **WEBP)
        url = "data:image/webp;base64," + base64.b64encode(encoded.getvalue()).decode()
        if len(url) <= most_bytes:
            return url
        shrink = 0.95 * math.sqrt(most_bytes / len(url))
        picture = picture.resize((math.ceil(picture.width * shrink), math.ceil(picture.height * shrink)))


def is_locked(path: str) -> bool:
    try:
        kept_open(object(), lambda: open_source(path), ()).page_count()
    except Error as error:
        return "is locked" in str(error)
    return False


@contextmanager
def page_as_read(file: InputFile, sha256: str, number: int, passwords: Sequence[str]) -> Iterator[OpenPage]:
    """Open a page in a child process. A failure becomes an `Error` in words for someone who only wants to see it."""
    try:
        source = open_stored(file, sha256)
        with kept_open((file.path, source.state.version), lambda: source, passwords).page(number) as page:
            yield page
    except FileChanged:
        raise Error(LOCKED_SINCE if is_locked(file.path) else CHANGED) from None
    except StorageFault as fault:
        raise Error(GONE if "is gone" in str(fault) else str(fault)) from None
    except Error as error:
        raise Error("the page is damaged" if str(error).startswith("the page is damaged") else str(error)) from None
    except (OSError, ValueError, RuntimeError, MemoryError):
        raise Error("the page cannot be drawn") from None

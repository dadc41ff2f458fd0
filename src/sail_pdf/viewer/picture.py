"""A page's picture, upright, and where things lie in it."""

import base64
import io
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from PIL import Image

from sail_pdf.core.errors import Error, FileChanged, StorageFault
from sail_pdf.core.inputs import InputFile
from sail_pdf.documents.opening import kept_open
from sail_pdf.documents.page import OpenPage
from sail_pdf.documents.source import open_source, open_stored

Shares = tuple[float, float, float, float]  # left, top, width and height, in parts of a page
WHOLE: Shares = (0, 0, 1, 1)
GONE, CHANGED = "the file is gone", "the file has changed since it was read"
LOCKED_SINCE = (
    "the file is locked, and was not when it was read. Read it again only with its --password, or this text is lost"
)


def turned(box: Shares, rotation: int) -> Shares:
    """On the page turned clockwise."""
    x, y, width, height = box
    for _ in range(rotation // 90 % 4):
        x, y, width, height = 1 - y - height, x, height, width
    return x, y, width, height


def upright_box(box: Sequence[float], size: tuple[float, float], rotation: int) -> Shares:
    """`box` has x, y, width and height in points."""
    return turned((box[0] / size[0], box[1] / size[1], box[2] / size[0], box[3] / size[1]), rotation)


def upright_picture(page: OpenPage, rotation: int, pixels: float, part: Shares = WHOLE) -> Image.Image:
    """`part` is of the upright page."""
    if part == WHOLE:
        return Image.fromarray(np.rot90(page.render(pixels), -rotation // 90))
    x, y, width, height = np.multiply(turned(part, -rotation), [page.width, page.height] * 2)
    scale = min(math.sqrt(pixels / (width * height)), 8_000 / max(width, height), 200)
    return Image.fromarray(np.rot90(page.render_part(np.array([x, y, x + width, y + height]), scale), -rotation // 90))


def picture_url(picture: Image.Image, most_bytes: int) -> str:
    """The picture as a data URL, made smaller until it fits."""
    while True:
        picture.save(encoded := io.BytesIO(), "WEBP", quality=35, method=3)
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
    """In a child process. A failure becomes an `Error` in words that suit someone who only wants to see the page."""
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

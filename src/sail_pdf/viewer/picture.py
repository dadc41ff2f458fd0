"""A page's picture, upright and small enough to send, and where its words lie in it."""

import base64
import io
import math

import numpy as np
from PIL import Image

from sail_pdf.documents.page import Page
from sail_pdf.reading.rows import Word

PIXELS = 2e6  # book type is sharp, and a newspaper legible


def upright_picture(page: Page, rotation: int) -> Image.Image:
    return Image.fromarray(np.rot90(page.render(PIXELS), -rotation // 90))


def upright_box(word: Word, size: tuple[float, float], rotation: int) -> tuple[float, float, float, float]:
    """Left, top, width and height, as shares of the page once it is turned for reading."""
    x, width = word.x / size[0], word.width / size[0]
    y, height = word.y / size[1], word.height / size[1]
    for _ in range(rotation // 90):
        x, y, width, height = 1 - y - height, x, height, width
    return x, y, width, height


def picture_url(picture: Image.Image, most_bytes: int) -> str:
    """The picture as a data URL, made smaller until it fits."""
    while True:
        picture.save(encoded := io.BytesIO(), "JPEG", quality=55, optimize=True)
        url = "data:image/jpeg;base64," + base64.b64encode(encoded.getvalue()).decode()
        if len(url) <= most_bytes:
            return url
        shrink = 0.95 * math.sqrt(most_bytes / len(url))
        picture = picture.resize((math.ceil(picture.width * shrink), math.ceil(picture.height * shrink)))

"""Have a reader read a page or a part of one, and give its words in the page's points."""

import math
from typing import Any, NamedTuple

import numpy as np

from sail_pdf.core.errors import Error
from sail_pdf.core.isolation.child import clock
from sail_pdf.core.isolation.limits import DOCUMENT, OCR
from sail_pdf.documents.page import MAX_SIDE, OpenPage
from sail_pdf.layout.graphics import Graphics
from sail_pdf.layout.words import PlacedWord, flat

from .ocr_choice import TUNED, Reader, Render, load_reader

MIN_SCORE = 0.5  # lines that score less are mostly noise
FINEST_SCALE = 6  # pixels to a point, for a part of a page
FIGURE_SCALE, FINEST_FIGURE_SCALE = 3, 4  # likewise. Figures are seldom stored more finely
MOST_OF_PAGE = 0.7  # a scan that covers so much is read as the whole page
CROP_HEIGHT = 36  # pixels


class Scanned(NamedTuple):
    lines: list[list[PlacedWord]]
    illegible: list[list[PlacedWord]]
    direction: float
    is_vertical: bool
    rotation: int
    highest_score: float = 1.0
    graphics: Graphics = Graphics()
    is_foreign: bool = False
    has_lost_words: bool = False  # a few, that are in another script or illegible
    as_given: list[tuple[str, float]] | None = None  # each line's text and score, from a reader that orders them itself


def scan(render: Render, box: np.ndarray, reader: Reader, figure_pixels: float | None = None) -> Scanned:
    """Read a box of a page, which `render` draws. If it is a figure, `figure_pixels` is a size that suits it."""

    def timed(pixels: float) -> np.ndarray:
        with clock(DOCUMENT):
            return render(pixels)

    read = load_reader(reader)
    with clock(OCR):
        if reader.module == TUNED.module:
            return scan_tuned(timed, box, reader.languages, figure_pixels)
        return in_points(*read(timed), box)


def scan_tuned(render: Render, box: np.ndarray, languages: str, figure_pixels: float | None) -> Scanned:
    from sail_pdf.recognition.page import find_words  # OpenCV and the models are slow to import

    found = find_words(render, languages, figure_pixels)
    left, top = box[:2].tolist()
    across, down = ((box[2:] - box[:2]) / found.picture.grey.shape[::-1]).tolist()

    def moved(word: PlacedWord) -> PlacedWord:
        x, y = left + word.x * across, top + word.y * down
        return word._replace(x=x, y=y, length=word.length * across, height=word.height * down)

    lines = [list(map(moved, line)) for line in found.lines]
    illegible = [list(map(moved, line)) for line in found.illegible]
    if found.highest_score < MIN_SCORE:
        lines, illegible = [], lines + illegible
    return Scanned(
        lines,
        illegible,
        found.direction,
        found.is_vertical,
        found.rotation,
        found.highest_score,
        found.graphics.moved(box[:2], across),
        found.is_foreign,
        found.has_lost_words,
    )


def in_points(found: list[Any], rotation: Any, box: np.ndarray) -> Scanned:
    """Convert what a user's reader gave. What Arrow cannot store must fail here, where it costs only one page."""
    if rotation not in (0, 90, 180, 270):
        raise Error(f"the reader gave the turn {rotation!r}, not 0, 90, 180 or 270")
    (left, top), (across, down) = box[:2].tolist(), (box[2:] - box[:2]).tolist()

    def moved(word: Any) -> PlacedWord:
        x, y, width, height = (float(word[name]) for name in ("x", "y", "width", "height"))
        x, y, width, height = left + x * across, top + y * down, width * across, height * down
        text, angle, score = word["text"].encode().decode(), float(word["angle"]), float(word["score"])
        sides = (height, width) if 45 < angle % 180 < 135 else (width, height)
        corners = x, y, x + width, y + height
        return PlacedWord(text, x + width / 2, y + height / 2, sides[0], max(sides[1], 0.01), angle, score, 0, corners)

    kept = [line for line in found if line["score"] >= MIN_SCORE and line["text"].strip()]
    lines = [list(map(moved, line["words"])) for line in kept]
    illegible = [list(map(moved, line["words"])) for line in found if line["score"] < MIN_SCORE]
    given = [(line["text"].encode().decode(), float(line["score"])) for line in kept]
    return Scanned(lines, illegible, -float(rotation), False, int(rotation), as_given=given)


def scan_page(page: OpenPage, reader: Reader) -> Scanned:
    return scan(page.render, np.array([0, 0, page.width, page.height]), reader)


def scan_part(page: OpenPage, box: np.ndarray, reader: Reader, is_figure: bool) -> Scanned:
    """Read a part of a page. A figure is mostly no text, and is searched only where there may be some."""
    area = float(np.prod(box[2:] - box[:2]))
    if area > MOST_OF_PAGE * page.width * page.height and not is_figure:
        return scan_page(page, reader)
    box = box + np.array([-3, -3, 3, 3])
    finest = min(FINEST_FIGURE_SCALE if is_figure else FINEST_SCALE, MAX_SIDE / (box[2:] - box[:2]).max())

    def render(pixels: float) -> np.ndarray:
        return page.render_part(box, min(finest, math.sqrt(pixels / area)))

    return scan(render, box, reader, FIGURE_SCALE**2 * area if is_figure else None)


def cut_out(page: OpenPage, words: list[PlacedWord]) -> np.ndarray:
    """Return a picture of some words of one line, turned upright."""
    import cv2  # slow to import

    first, last, size = words[0], words[-1], float(np.median([word.height for word in words]))
    ahead = np.array([math.cos(math.radians(first.angle)), math.sin(math.radians(first.angle))])
    start = np.array([first.x, first.y]) - ahead * first.length / 2
    end = np.array([last.x, last.y]) + ahead * last.length / 2
    centre, length, height = (start + end) / 2, math.dist(start, end) + 0.4 * size, 1.3 * size
    box = np.array(PlacedWord("", centre[0], centre[1], length, height, first.angle).corners())
    scale = min(CROP_HEIGHT / height, 3_000 / length)
    shape = max(1, round(length * scale)), max(1, round(height * scale))
    middle = centre * scale - np.floor(box[:2] * scale)
    turn = cv2.getRotationMatrix2D(middle.tolist(), first.angle, 1)
    turn[:, 2] += np.array(shape) / 2 - middle
    return cv2.warpAffine(page.render_part(box, scale), turn, shape, borderMode=cv2.BORDER_REPLICATE)


def read_places(page: OpenPage, places: list[list[PlacedWord]], reader: Reader) -> list[list[PlacedWord]]:
    """Read the places where some lines lie. They are stacked into one small picture, which is read once."""
    crops = [cut_out(page, words) for words in places]
    step, width = 2 * CROP_HEIGHT, max(crop.shape[1] for crop in crops) + 2 * CROP_HEIGHT
    bands = []
    for crop in crops:
        band = np.empty((step, width, 3), np.uint8)
        band[:] = np.median(crop, axis=(0, 1))
        band[CROP_HEIGHT // 2 :, CROP_HEIGHT:][: len(crop), : crop.shape[1]] = crop
        bands.append(band)
    found = scan(lambda _: np.concatenate(bands), np.array([0, 0, width, step * len(bands)]), reader)
    words = sorted(flat(found.lines), key=lambda word: word.x)
    return [[word for word in words if word.y // step == number] for number in range(len(places))]

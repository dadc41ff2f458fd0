"""Read a whole page: each step in turn."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple, TypedDict

import numpy as np

from sail_pdf.layout.arrange import arrange
from sail_pdf.layout.graphics import Graphics
from sail_pdf.layout.scripts import BEYOND_OCR
from sail_pdf.layout.words import BOLD, STRUCK, PlacedWord, corners_of, flat, half_turn, join_words, score_of

from . import tesseract
from .check_boxes import find_check_boxes, with_check_boxes
from .finding import Strip, find_strips
from .foreign import is_foreign, room_of
from .graphics import find_graphics
from .ink import cut
from .line import CAREFUL, SURE_SCORE, LineReading, read_again_if_unsure, read_line
from .lost_words import LEGIBLE, is_clear, is_legible, line_score, with_traces
from .models import Models, shared_models
from .picture import FIRST_PIXELS, Picture, Render, take_picture
from .strays import find_strays, with_figures_mended
from .turning import QUARTER, aligned, find_direction, lines_along, mean_score, runs_across, stands_upright, unstack
from .vertical import is_vertical, read_vertically
from .words import ReadWord, are_bold, split_words

# On a page in an unknown script the figures read perfectly, and would make it look well read. So where the lines
# score less than the second of these, each score is capped: at LEGIBLE where they score the first.
UNREAD_PAGE = 0.2
WELL_READ_PAGE = 0.8
WELL_READ_BY_TESSERACT = 0.7  # in the wrong language it scores about 0.4
SHORTEST_LABEL = 3  # line heights; less that is illegible is a part of the drawing
SMALLEST_BOX, LARGEST_BOX = 0.7, 2.4  # the side of a check box, in heights of a word's ink
CHECK_BOX_SCORE = 0.95  # its frame is measured, but a stain may pass for a tick


class ReaderWord(TypedDict):
    text: str
    score: float
    x: float  # this and the next three are fractions of the page's width and height
    y: float
    width: float
    height: float
    angle: float  # of the writing, in degrees clockwise from left-to-right


class ReaderLine(TypedDict):
    text: str
    score: float
    words: list[ReaderWord]


class Scan(NamedTuple):
    """What was read, in the picture's pixels and in no order."""

    lines: list[list[PlacedWord]]
    illegible: list[list[PlacedWord]]
    direction: float  # of most lines, in degrees
    is_vertical: bool
    rotation: int
    highest_score: float
    picture: Picture
    graphics: Graphics
    is_foreign: bool  # much of it is in a script that was not read
    has_lost_words: bool  # a few words are, or are illegible


class FirstReading(NamedTuple):
    along: list[LineReading]  # the lines that run the way most do
    across: list[LineReading]
    direction: float  # of the former, in radians
    is_vertical: bool
    turns: int  # the quarter turns clockwise that the picture was given
    rotation: int  # in degrees


class ReadWords(NamedTuple):
    lines: list[list[ReadWord]]
    score: float  # of the page
    is_foreign: bool
    has_lost_words: bool


def read_across(strip: Strip, direction: float, read: Callable[[Strip], LineReading]) -> LineReading:
    """Read a line that runs up or down the page. Most run upwards, and are then not tried the other way."""
    upwards = read(aligned(strip, direction - QUARTER))
    if upwards.score >= SURE_SCORE and len(upwards.text) > 3:
        return upwards
    return max(upwards, read(aligned(strip, direction + QUARTER)), key=lambda reading: reading.score)


def read_lines(models: Models, picture: Picture, is_figure: bool = False, turns: int = 0) -> FirstReading:
    """Find the lines and read each quickly. A page that proves to be turned is set upright and begun again."""
    strips, skew = find_strips(models.detector, picture, is_figure)

    @cache  # the lines that tell the direction are not read twice
    def read(strip: Strip) -> LineReading:
        return read_line(models, cut(picture.grey, strip))

    quarters = 0 if is_figure and stands_upright(strips, skew, read) else find_direction(strips, skew, read)
    direction = skew + quarters * QUARTER
    along = lines_along(strips, direction)
    longest = sorted(along, key=lambda strip: strip.length)[-3:]
    vertical = bool(along) and is_vertical(models, [read(strip) for strip in longest])
    upright = 1 if vertical else 0
    needed = (upright - quarters) % 4
    if needed and not turns:  # the detector misses short lines that are not upright
        return read_lines(models, picture._replace(grey=np.rot90(picture.grey, -needed).copy()), is_figure, needed)
    readings, across = [read(strip) for strip in along], []
    for strip in strips:
        if runs_across(strip, direction):
            reading = read_across(strip, direction, read)
            cells = [] if vertical else unstack(reading, direction, read)
            if cells:
                readings += cells
            else:
                across.append(reading)
    return FirstReading(readings, across, direction, vertical, turns, 90 * ((turns + needed) % 4))


def read_closely(models: Models, first: FirstReading) -> FirstReading:
    """Read vertical lines with their characters stood up, and other lines again if they are in doubt."""
    along = first.along
    if first.is_vertical:
        along = [read_vertically(models, reading) for reading in along]
    elif mean_score(along) > UNREAD_PAGE:
        along = [read_again_if_unsure(models, reading) for reading in along]
    return first._replace(along=along)


def is_shape(reading: LineReading) -> bool:
    """Whether the detector has taken a figure's marker, tick or bar for a line. It says nothing of the print."""
    return reading.score < LEGIBLE and room_of(reading) < SHORTEST_LABEL


def turned_over(models: Models, first: FirstReading, grey: np.ndarray) -> FirstReading:
    along = [read_line(models, cut(grey, reading.cutting.strip.turned(2))) for reading in first.along]
    return first._replace(along=along, direction=first.direction + math.pi, rotation=(first.rotation + 180) % 360)


def into_words(along: list[LineReading], languages: str, foreign: bool) -> ReadWords:
    """Divide the lines into words. If languages are given, Tesseract reads the lines that our model cannot."""
    ours = list(map(split_words, along))
    lines, score = ours, mean_score(along)
    if languages and along:
        lines = tesseract.with_other_scripts(along, ours, languages, foreign)
        score = float(np.average(list(map(line_score, lines)), weights=list(map(room_of, along))))
        has_script = any(BEYOND_OCR.search(word.text) for line in lines for word in line)
        foreign = foreign and not (has_script and score >= WELL_READ_BY_TESSERACT)
    if foreign or not is_clear(lines):
        return ReadWords(lines, score, foreign, has_lost_words=False)
    lines = [
        with_traces(reading, line) if line is our_line else line
        for reading, line, our_line in zip(along, lines, ours, strict=True)
    ]
    has_lost_words = any(word.is_misread for line in lines if is_legible(line) for word in line)
    return ReadWords(lines, score, foreign, has_lost_words)


def placed(word: ReadWord, is_bold: bool, shape: tuple[int, ...], turns: int, direction: float) -> PlacedWord:
    """Return a word in the picture as it was before it was turned."""
    place = aligned(word.place, direction)
    x, y, (height, width) = place.x, place.y, shape
    for _ in range(turns):
        x, y, height, width = y, width - x, width, height
    angle = half_turn(math.degrees(place.angle) - 90 * turns)
    style = BOLD if is_bold else 0
    if word.is_struck:  # the line makes its strokes seem thick
        style = STRUCK
    return PlacedWord(word.text, x, y, place.length, place.height, angle, word.score, style)


def highest_score(page_score: float) -> float:
    if page_score >= WELL_READ_PAGE:
        return 1.0
    return float(np.interp(page_score, [0, UNREAD_PAGE, WELL_READ_PAGE], [0, LEGIBLE, WELL_READ_PAGE]))


def with_boxes_and_graphics(scan: Scan) -> Scan:
    """Add what the picture shows besides the words that have been read."""
    if not scan.lines:
        return scan
    grey, em = scan.picture.grey, float(np.median([word.height for word in flat(scan.lines)]))
    boxes = find_check_boxes(grey, SMALLEST_BOX * em, LARGEST_BOX * em)
    lines = with_check_boxes(scan.lines, boxes, scan.direction, CHECK_BOX_SCORE)
    graphics = find_graphics(grey, corners_of(flat(lines)), em) if len(lines) > 1 else Graphics()
    return scan._replace(lines=lines, graphics=graphics)


def find_words(render: Render, languages: str = "", figure_pixels: float | None = None) -> Scan:
    """Read all the words of a picture.

    `languages` are Tesseract's, which then reads the lines that our model cannot. `figure_pixels` says that the picture
    is a figure with a few labels, and at what size to render it.
    """
    models, is_figure = shared_models(), figure_pixels is not None
    picture = take_picture(render, min(figure_pixels or FIRST_PIXELS, FIRST_PIXELS))
    read = read_closely(models, read_lines(models, picture, is_figure))
    if is_figure:
        read = read._replace(along=[reading for reading in read.along if not is_shape(reading)])
    grey, foreign = np.ascontiguousarray(np.rot90(picture.grey, -read.turns)), is_foreign(read.along)
    if languages and foreign and tesseract.is_upside_down(read.along, grey, languages):
        read = turned_over(models, read, grey)
    words = into_words(read.along, languages, foreign)

    def read_stray(strip: Strip) -> LineReading:
        return read_line(models, cut(grey, strip), CAREFUL)

    may_be_table = not read.is_vertical and not words.is_foreign
    strays = find_strays(grey, words.lines, read.direction, read_stray) if may_be_table else []
    lines = with_figures_mended(words.lines, read.direction)
    lines += [split_words(reading) for reading in read.across] + [[word] for word in strays]
    angles = [reading.cutting.strip.angle for reading in read.along + read.across] + [read.direction] * len(strays)
    legible, illegible = [], []
    for line, bolds, angle in zip(lines, are_bold(lines), angles, strict=True):
        in_picture = [placed(word, bold, grey.shape, read.turns, angle) for word, bold in zip(line, bolds, strict=True)]
        if is_legible(line):
            legible.append(in_picture)
        elif line:
            illegible.append(in_picture)
    return with_boxes_and_graphics(
        Scan(
            legible,
            illegible,
            direction=half_turn(math.degrees(read.direction) - 90 * read.turns),
            is_vertical=read.is_vertical,
            rotation=read.rotation,
            highest_score=highest_score(words.score),
            picture=picture,
            graphics=Graphics(),
            is_foreign=words.is_foreign,
            has_lost_words=words.has_lost_words,
        )
    )


def as_fractions(word: PlacedWord, shape: tuple[int, ...]) -> ReaderWord:
    left, top, right, bottom = np.clip(np.divide(word.corners(), shape[::-1] * 2), 0, 1).tolist()
    text, score, angle = word.text, word.score or 0.0, word.angle
    return ReaderWord(text=text, score=score, x=left, y=top, width=right - left, height=bottom - top, angle=angle)


def read_page(render: Render) -> tuple[list[ReaderLine], int]:
    """Read a page.

    Args:
        render: A function that is given a number of pixels, and returns the page as an RGB array of about that size.

    Returns:
        The lines in reading order, and the clockwise turn in degrees that makes the page upright.

    Example:
        picture = numpy.array(PIL.Image.open("scan.png").convert("RGB"))
        lines, rotation = read_page(lambda pixels: picture)
        print([line["text"] for line in lines])
    """
    scan = find_words(render)
    rows = [
        line.words
        for block in arrange(scan.lines, scan.direction, scan.is_vertical, scan.graphics, scan.picture.grey.shape[::-1])
        for line in block.lines
    ]
    return [
        {
            "text": join_words(row),
            "score": min(score_of(row) or 0.0, scan.highest_score),
            "words": [as_fractions(word, scan.picture.grey.shape) for word in row],
        }
        for row in rows + scan.illegible
    ], scan.rotation

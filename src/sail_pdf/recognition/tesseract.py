"""Have an installed Tesseract read the lines that we have found and straightened, for the scripts that it knows."""

import csv
import io
import math
import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import cv2
from PIL import Image

from .foreign import passed_over, room_of
from .ink import Cutting, blank_runs, cut
from .line import LineReading
from .lost_words import line_score
from .program import tesseract
from .words import ReadWord, find_space

LINE_PIXELS, BORDER = 44, 12
SURE_LINE = 0.97  # of ours, on a page that is mostly in a script that we know
SHORT_WORD = 2  # letters
FLIP_MARGIN = 0.08  # by which the lines must read better upside down
WORD_LEVEL = "5"  # in Tesseract's table
# Tesseract parts these at every syllable, so only a gap in the ink counts as a space.
SYLLABIC, SPACE = re.compile("[\u0e00-\u0eff\uac00-\ud7af]"), 0.24
DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")


class TesseractWord(NamedTuple):
    left: float  # columns of the cutting
    right: float
    text: str
    score: float


def as_page(cutting: Cutting) -> Image.Image:
    """Return a line as a small page, without the pieces of the lines above and below."""
    grey, zoom = cutting.grey.copy(), LINE_PIXELS / len(cutting.grey)
    paper, reach = int(cv2.medianBlur(grey, 3).max()), cutting.height // 3
    grey[: max(0, cutting.top - reach)], grey[cutting.bottom + reach :] = paper, paper
    grey = cv2.resize(grey, (max(1, round(grey.shape[1] * zoom)), LINE_PIXELS), interpolation=cv2.INTER_CUBIC)
    return Image.fromarray(cv2.copyMakeBorder(grey, BORDER, BORDER, BORDER, BORDER, cv2.BORDER_CONSTANT, value=[paper]))


def words_of(found: list[TesseractWord], cutting: Cutting) -> list[ReadWord]:
    """Place Tesseract's words by the blanks in the ink, since its own boxes are rough."""
    if not found:
        return []
    runs, found = blank_runs(cutting).tolist(), sorted(found, key=lambda word: word.left + word.right)
    words = [found[0]._replace(left=runs[0][1])]
    for before, after in pairwise(found):
        start, end = find_space(
            runs[1:-1], min(before.right, after.left), max(before.right, after.left), cutting.height
        )
        if SYLLABIC.match(before.text[-1]) and SYLLABIC.match(after.text) and end - start < SPACE * cutting.height:
            words[-1] = words[-1]._replace(text=words[-1].text + after.text, score=(words[-1].score + after.score) / 2)
        else:
            words[-1:] = words[-1]._replace(right=start), after._replace(left=end)
    words[-1] = words[-1]._replace(right=runs[-1][0])
    return [
        ReadWord(word.text, word.score, cutting.part(word.left, max(word.right, word.left + 1)), stroke=0)
        for word in words
    ]


def read_cuttings(cuttings: list[Cutting], languages: str) -> list[list[ReadWord]]:
    """Read some lines. Each is a page of one TIFF, so that Tesseract starts only once."""
    if not cuttings:
        return []
    first, *rest = map(as_page, cuttings)
    pages = io.BytesIO()
    first.save(pages, "TIFF", save_all=True, append_images=rest, dpi=(300, 300))
    table = tesseract("-", "-", "-l", languages, "--psm", "7", "-c", "tessedit_create_tsv=1", data=pages.getvalue())
    found = defaultdict(list)
    for row in csv.DictReader(io.StringIO(table), delimiter="\t", quoting=csv.QUOTE_NONE):
        text = DIRECTION_MARKS.sub("", row["text"] or "").strip()
        if row["level"] == WORD_LEVEL and text:
            number = int(row["page_num"]) - 1
            zoom = len(cuttings[number].grey) / LINE_PIXELS
            left = (int(row["left"]) - BORDER) * zoom
            score = max(float(row["conf"]), 0) / 100
            found[number].append(TesseractWord(left, left + int(row["width"]) * zoom, text, score))
    return [words_of(found[number], cutting) for number, cutting in enumerate(cuttings)]


def is_upside_down(readings: list[LineReading], grey: cv2.typing.MatLike, languages: str) -> bool:
    longest = [reading.cutting for reading in sorted(readings, key=room_of)[-4:]]
    lines = read_cuttings(longest + [cut(grey, cutting.strip.turned(2)) for cutting in longest], languages)
    upright = [word for line in lines[: len(longest)] for word in line]
    turned = [word for line in lines[len(longest) :] for word in line]
    return line_score(turned) > line_score(upright) + FLIP_MARGIN


def least_to_win(reading: LineReading, is_foreign: bool) -> float:
    """Return the score above which Tesseract's reading of a line replaces ours."""
    if reading.score > 0.985 and reading.text.isascii() and not reading.unread:
        return 0.85
    return 0.3 if is_foreign else 0.7


def with_sure_words(theirs: list[ReadWord], ours: list[ReadWord]) -> list[ReadWord]:
    """Keep our reading of the short Latin words in a line, which Tesseract may take for those of another script."""

    def better(word: ReadWord) -> ReadWord:
        for rival in ours:
            distance = math.dist((word.place.x, word.place.y), (rival.place.x, rival.place.y))
            is_same = distance < word.place.height / 2 and len(rival.text) <= SHORT_WORD
            if is_same and rival.score > SURE_LINE and rival.text.isascii() and not rival.is_misread:
                return rival
        return word

    return list(map(better, theirs))


def with_other_scripts(
    readings: list[LineReading], ours: list[list[ReadWord]], languages: str, is_foreign: bool
) -> list[list[ReadWord]]:
    """Return the better reading of each line. Ours keeps figures and Latin letters, of which it is sure."""

    def is_doubted(reading: LineReading, words: list[ReadWord]) -> bool:
        return reading.score < SURE_LINE or any(word.is_misread for word in words) or bool(passed_over(reading))

    doubted = [number for number, reading in enumerate(readings) if is_foreign or is_doubted(reading, ours[number])]
    theirs = read_cuttings([readings[number].cutting for number in doubted], languages)
    lines = list(ours)
    for number, words in zip(doubted, theirs, strict=True):
        has_script = any(sign.isalpha() and not sign.isascii() for word in words for sign in word.text)
        if has_script and line_score(words) > least_to_win(readings[number], is_foreign):
            lines[number] = words if is_foreign else with_sure_words(words, ours[number])
    return lines

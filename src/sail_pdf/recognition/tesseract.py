"""Have an installed Tesseract read the lines that we have found and straightened, for the scripts that it knows."""

import io
import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import cv2
from PIL import Image

from .foreign import room_of
from .ink import Cutting, blank_runs, cut
from .line import Reading
from .program import tesseract
from .words import ReadWord, find_space

LINE_PIXELS, BORDER = 44, 12
SURE_LINE = 0.97  # of ours, on a page that is mostly in a script that we know
FLIP_MARGIN = 0.08
# Tesseract parts these at every syllable, so only a gap in the ink counts as a space.
SYLLABIC, SPACE = re.compile("[\u0e00-\u0eff\uac00-\ud7af]"), 0.24
DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")


class Found(NamedTuple):
    left: float  # columns of the cutting
    right: float
    text: str
    score: float


def as_page(cutting: Cutting) -> Image.Image:
    """Without the pieces of the lines above and below."""
    grey, zoom = cutting.grey.copy(), LINE_PIXELS / len(cutting.grey)
    paper, reach = int(cv2.medianBlur(grey, 3).max()), cutting.height // 3
    grey[: max(0, cutting.top - reach)], grey[cutting.bottom + reach :] = paper, paper
    grey = cv2.resize(grey, (max(1, round(grey.shape[1] * zoom)), LINE_PIXELS), interpolation=cv2.INTER_CUBIC)
    return Image.fromarray(cv2.copyMakeBorder(grey, BORDER, BORDER, BORDER, BORDER, cv2.BORDER_CONSTANT, value=[paper]))


def words_of(found: list[Found], cutting: Cutting) -> list[ReadWord]:
    """Its boxes are rough, so the blanks in the ink set the edges."""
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
    return [ReadWord(own.text, own.score, cutting.part(own.left, max(own.right, own.left + 1)), 1) for own in words]


def read_cuttings(cuttings: list[Cutting], languages: str) -> list[list[ReadWord]]:
    """Each line is a page of one TIFF, so that Tesseract starts only once."""
    if not cuttings:
        return []
    first, *rest = map(as_page, cuttings)
    first.save(pages := io.BytesIO(), "TIFF", save_all=True, append_images=rest, dpi=(300, 300))
    table = tesseract("-", "-", "-l", languages, "--psm", "7", "-c", "tessedit_create_tsv=1", data=pages.getvalue())
    found = defaultdict(list)
    for level, page, _, _, _, _, left, _, width, _, score, text in (row.split("\t") for row in table.splitlines()):
        if level == "5" and (text := DIRECTION_MARKS.sub("", text).strip()):
            zoom = len(cuttings[int(page) - 1].grey) / LINE_PIXELS
            start = (int(left) - BORDER) * zoom
            found[int(page) - 1].append(Found(start, start + int(width) * zoom, text, max(float(score), 0) / 100))
    return [words_of(found[number], cutting) for number, cutting in enumerate(cuttings)]


def score_of(words: list[ReadWord]) -> float:
    return sum(word.score * len(word.text) for word in words) / max(1, sum(len(word.text) for word in words))


def is_upside_down(readings: list[Reading], grey: cv2.typing.MatLike, languages: str) -> bool:
    longest = [own.cutting for own in sorted(readings, key=room_of)[-4:]]
    lines = read_cuttings(longest + [cut(grey, own.strip.turned(2)) for own in longest], languages)
    upright, turned = (
        [word for line in half for word in line] for half in (lines[: len(longest)], lines[len(longest) :])
    )
    return score_of(turned) > score_of(upright) + FLIP_MARGIN


def with_other_scripts(
    readings: list[Reading], ours: list[list[ReadWord]], languages: str, is_foreign: bool
) -> list[list[ReadWord]]:
    """For each line the better reading. Ours keeps figures and Latin letters, of which it is sure."""
    doubted = [number for number, own in enumerate(readings) if is_foreign or own.score < SURE_LINE]
    lines = list(ours)
    for number, words in zip(doubted, read_cuttings([readings[n].cutting for n in doubted], languages), strict=True):
        own, score = readings[number], score_of(words)
        has_script = any(sign.isalpha() and not sign.isascii() for word in words for sign in word.text)
        is_plain = own.score > 0.985 and own.text.isascii() and not own.unread
        if has_script and score > (0.85 if is_plain else 0.3 if is_foreign else 0.7):
            lines[number] = words
    return lines

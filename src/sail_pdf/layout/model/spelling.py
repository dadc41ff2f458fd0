"""Describe a run of words by its kinds of characters and its type. No vocabulary is used, but for a few labels."""

import re
import unicodedata
from functools import lru_cache

import numpy as np

from ..boxes import Box
from ..wording import BULLETS, CAPTION, FOLIO, MARKER, NOTE, SCALE_NOTE, YEAR, depth_of, is_caption, is_figure
from ..words import BOLD, COLOURED, ITALIC, MATH, MONO, RAISED, PlacedWord

SIGNS = [" ", ".。", ",;，、；", ":：", "?!？！", "([（", ")]）", "-–—", "=", "$€£¥%", "_{}\\/#@|", "\"'‘’“”", BULLETS]
SMALL, CAPITAL, CASELESS, DIGIT, INDEX, OPERATOR, VARIABLE, OTHER = range(len(SIGNS), len(SIGNS) + 8)
CLASSES = OTHER + 1
SPACE = 0
STYLES = np.array([BOLD, ITALIC, MONO, COLOURED, MATH, RAISED])
EQUATION_NUMBER = re.compile(r"\((?:[A-Z]\.?)?\d[\d.]*[a-z]?\)")
NAMED_NUMBER = re.compile(r"[^\W\d]{3,12} (?:\d[\d.]*|[IVX]+|[A-Z])\b")  # as in "Chapter 3"


@lru_cache(maxsize=4096)
def class_of(character: str) -> int:
    for number, signs in enumerate(SIGNS):
        if character in signs:
            return number
    category = unicodedata.category(character)
    if "\U0001d400" <= character <= "\U0001d7ff":
        return VARIABLE
    if category in ("No", "Lm"):
        return INDEX
    return {"Ll": SMALL, "Lu": CAPITAL, "Lo": CASELESS, "Nd": DIGIT, "Sm": OPERATOR}.get(category, OTHER)


def describe_characters(texts: list[str]) -> np.ndarray:
    """The share of each class of characters, the classes of the first and the last, and the share of capitals."""
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    distinct, places = np.unique(codes, return_inverse=True)
    classes = np.array([class_of(chr(code)) for code in distinct.tolist()], int)[places]
    lengths = np.array([len(text) for text in texts])
    ends, owners = np.cumsum(lengths), np.repeat(np.arange(len(texts)), lengths)
    counts = np.bincount(owners * CLASSES + classes, minlength=len(texts) * CLASSES).reshape(-1, CLASSES)
    opens_word = np.roll(classes, 1) == SPACE
    opens_word[ends - lengths] = True
    words = 1 + counts[:, SPACE]
    openings = [np.bincount(owners, opens_word & (classes == kind), len(texts)) / words for kind in (CAPITAL, DIGIT)]
    first, last = np.eye(CLASSES)[classes[ends - lengths]], np.eye(CLASSES)[classes[ends - 1]]
    return np.column_stack([np.sqrt(counts / lengths[:, None]), first, last, *openings, np.log(lengths), np.log(words)])


def cues_of(text: str) -> tuple[bool, ...]:
    is_short, depth, marker = len(text) < 24, depth_of(text), MARKER.match(text)
    return (
        is_caption(text),
        bool(CAPTION.match(text)),
        bool(NOTE.match(text)),
        bool(marker),
        marker is not None and marker.end() == len(text),
        depth == 1,
        depth > 1,
        is_figure(text),
        is_short and bool(YEAR.fullmatch(text)),
        is_short and bool(FOLIO.fullmatch(text)),
        is_short and bool(EQUATION_NUMBER.fullmatch(text)),
        bool(NAMED_NUMBER.match(text)),
        bool(SCALE_NOTE.match(text)),
        "...." in text or ". . ." in text,
        "://" in text or "www." in text or "@" in text,
    )


def describe_type(runs: list[Box], words: list[PlacedWord]) -> np.ndarray:
    """The share of each of STYLES comes first. Then those of OCR and of indices, and how the run begins and ends."""
    members = [words[number] for run in runs for number in run.words]
    counts = np.array([len(run.words) for run in runs])
    starts = np.cumsum(counts) - counts
    has_style = np.array([word.style for word in members])[:, None] & STYLES > 0
    others = np.array([(word.score is not None, word.indexed is not None) for word in members])
    letters = np.array([max(1, len(word.text)) for word in members])[:, None]
    shares = np.add.reduceat(np.hstack([has_style, others]) * letters, starts) / np.add.reduceat(letters, starts)
    return np.hstack([shares, has_style[starts], has_style[starts + counts - 1, :2]])


def describe_spelling(runs: list[Box], words: list[PlacedWord]) -> np.ndarray:
    """A row for each run. Its first columns are the shares of STYLES."""
    if not runs:
        return describe_spelling([Box(0, 0, 0, 0, "", (0,))], [PlacedWord("", 0, 0, 0, 0, 0)])[:0]
    texts = [run.text or " " for run in runs]
    return np.hstack([describe_type(runs, words), describe_characters(texts), list(map(cues_of, texts))])

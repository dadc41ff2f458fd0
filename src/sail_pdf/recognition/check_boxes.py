"""Find the check boxes in a picture, and tell which are marked. The recogniser passes over most of them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from sail_pdf.layout.scripts import CJK
from sail_pdf.layout.words import PlacedWord, corners_of, flat, upright_boxes, without_words

MARKED, EMPTY = "☒", "☐"
READ_AS_BOX = "□☐☑☒■✓✔"
READ_AS_MARK = "xX×✗✘√vV/\\•●\ufffd" + READ_AS_BOX
LABEL_REACH = 2.5  # sides of the box

INK_CONTRAST = 25  # shades out of 255
LEAST_TINT = 12
SQUARE = 1.2  # the most that one side may be of the other
WHOLE_SIDE = 0.85  # the share of each side that must be inked
LEAST_MARK, MOST_MARK = 0.05, 0.8  # shares of ink. Less is dirt, and more is a filled square
MOST_SQUARES = 400  # more are a pattern, or the markers of a chart
INSET = 0.2  # of a side: the inside begins here, clear of a thick or skewed frame


class CheckBox(NamedTuple):
    box: np.ndarray
    is_marked: bool


class Square(NamedTuple):
    box: np.ndarray
    is_outline: bool  # or else it is filled with colour
    ink_inside: float  # as a share
    is_solid: bool  # its inside is of one shade, and darker than the paper around it


def straight_strokes(ink: np.ndarray, shortest: int) -> np.ndarray:
    """Keep only the level and the plumb strokes, so that a tick which overshoots its box is no part of the frame."""
    level = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((1, shortest | 1), np.uint8))
    plumb = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((shortest | 1, 1), np.uint8))
    return cv2.bitwise_or(level, plumb)


def has_four_sides(frame: np.ndarray) -> bool:
    """Whether ink runs along all the edges of a patch. That of an O or a D leaves the corners."""
    depth = max(2, round(0.1 * len(frame)))
    sides = frame[:depth], frame[-depth:], frame.T[:depth], frame.T[-depth:]
    return all(side.any(axis=0).mean() >= WHOLE_SIDE for side in sides)


def squares_in(grey: np.ndarray, smallest: float, largest: float) -> Iterator[Square]:
    window = 2 * round(largest) + 1
    ink = cv2.adaptiveThreshold(grey, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, window, INK_CONTRAST)
    frames = straight_strokes(ink, max(3, round(0.6 * smallest)))
    stats = cv2.connectedComponentsWithStats(frames)[2][1:, :4]
    short, long = stats[:, 2:].min(axis=1), stats[:, 2:].max(axis=1)
    for left, top, width, height in stats[(short >= smallest) & (long <= largest) & (long <= SQUARE * short)].tolist():
        place = np.s_[top : top + height, left : left + width]
        if not has_four_sides(frames[place]):
            continue
        inset = max(2, round(INSET * width))
        inside = np.s_[inset:-inset, inset:-inset]
        ink_inside = float(ink[place][inside].mean())
        is_outline = ink[place].mean() < MOST_MARK
        surroundings = grey[max(0, top - inset) : top + height + inset, max(0, left - inset) : left + width + inset]
        outline = np.concatenate([surroundings[0], surroundings[-1], surroundings[:, 0], surroundings[:, -1]])
        darkest, lightest = np.quantile(grey[place][inside], [0.05, 0.95])
        is_solid = lightest < np.median(outline) - LEAST_TINT and lightest - darkest < 1.5 * LEAST_TINT
        box = np.array([left, top, left + width, top + height], float)
        yield Square(box, bool(is_outline), ink_inside, bool(is_solid))


def stands_with(one: Square, other: Square) -> bool:
    """Whether two squares are of one size, and stand in one row or one column."""
    side = one.box[2] - one.box[0]
    left, top, right, bottom = np.abs(one.box - other.box) < 0.2 * side
    return bool((left and right) or (top and bottom))


def holds(outer: Square, inner: Square) -> bool:
    """Whether one square has another within it. A small dot is a mark, and too small to be found as a square."""
    return bool((inner.box[:2] > outer.box[:2]).all() and (inner.box[2:] < outer.box[2:]).all())


def find_check_boxes(grey: np.ndarray, smallest: float, largest: float) -> list[CheckBox]:
    """Return the boxes whose sides measure from `smallest` to `largest` pixels, in the picture's pixels."""
    squares = list(squares_in(grey, max(smallest, 7), largest))
    if len(squares) > MOST_SQUARES:
        return []
    squares = [square for square in squares if not any(holds(square, other) for other in squares)]  # as a cell may
    solid = [square for square in squares if square.is_solid]
    empty = [square for square in squares if square.ink_inside < LEAST_MARK]
    found = []
    for square in squares:
        # The keys of a chart are squares too, but some of them are solid.
        if any(stands_with(square, other) for other in solid):
            continue
        # A browser shows a white tick on colour. Without an empty box beside it, that is more often a logo.
        if square.is_outline or any(stands_with(square, other) for other in empty):
            found.append(CheckBox(square.box, is_marked=square.ink_inside >= LEAST_MARK))
    return found


def is_mere_mark(text: str, has_cjk: bool) -> bool:
    """Whether a word within a square is its tick, or the square itself. OCR may take that for a Chinese character."""
    return all(sign in READ_AS_MARK or (CJK.match(sign) and not has_cjk) or sign in "[]" for sign in text)


def without_box(word: PlacedWord, side: float) -> PlacedWord:
    """Take off the sign at the start or the end of a word that OCR has made of the box beside it."""
    is_leading, cut = word.text[0] in READ_AS_BOX, min(side, word.length / 2)
    shift, turn = cut / 2 if is_leading else -cut / 2, math.radians(word.angle)
    x, y = word.x + shift * math.cos(turn), word.y + shift * math.sin(turn)
    return word._replace(text=word.text[1:] if is_leading else word.text[:-1], x=x, y=y, length=word.length - cut)


def cleared(lines: list[list[PlacedWord]], box: np.ndarray, has_cjk: bool) -> list[list[PlacedWord]] | None:
    """Return the lines without what was read in a square, or None if it holds true text and so is no check box."""
    words, side = flat(lines), float(box[2] - box[0])
    corners = corners_of(words)
    shared = np.minimum(corners[:, 2:], box[2:]) - np.maximum(corners[:, :2], box[:2])
    for index in np.flatnonzero(shared.min(axis=1) > 0.3 * side):
        word = words[index]
        if word.length < 1.6 * side and is_mere_mark(word.text, has_cjk):
            lines = without_words(lines, {word})
        elif len(word.text) > 1 and (word.text[0] in READ_AS_BOX or word.text[-1] in READ_AS_BOX):
            lines = [[without_box(word, side) if other == word else other for other in line] for line in lines]
        else:
            return None
    return lines


def beside_label(lines: list[list[PlacedWord]], word: PlacedWord) -> list[list[PlacedWord]] | None:
    """Return the lines with a check box put into that of its label, or None if it has none."""
    (box,) = upright_boxes([word], word.angle)
    reach = LABEL_REACH * word.length
    places = []
    for number, line in enumerate(lines):
        for index, label in enumerate(upright_boxes(line, word.angle)):
            if abs(label.middle - box.middle) > box.height / 2 or line[index].text in (MARKED, EMPTY):
                continue
            if box.left < label.left < box.right + reach:
                places.append((0, label.left - box.right, number, index))
            elif box.left - reach < label.right < box.right:  # a label before the box is the second choice
                places.append((1, box.left - label.right, number, index + 1))
    if not places:
        return None
    _, _, number, index = min(places)
    line = lines[number]
    word = word._replace(height=line[min(index, len(line) - 1)].height)
    return [*lines[:number], [*line[:index], word, *line[index:]], *lines[number + 1 :]]


def with_check_boxes(
    lines: list[list[PlacedWord]], boxes: list[CheckBox], direction: float, score: float | None
) -> list[list[PlacedWord]]:
    """Return the lines with a word for each box that has a label, or that stands in a grid of boxes, as in a table."""
    has_cjk = sum(len(CJK.findall(word.text)) for word in flat(lines)) > len(boxes)
    corners = np.array([found.box for found in boxes]).reshape(-1, 4)
    for box, is_marked in boxes:
        others = cleared(lines, box, has_cjk)
        if others is None:
            continue
        (x, y), side = ((box[:2] + box[2:]) / 2).tolist(), float(box[2] - box[0])
        word = PlacedWord(MARKED if is_marked else EMPTY, x, y, side, side, direction, score)
        is_in_line = np.abs(corners - box) < 0.2 * side
        is_in_grid = is_in_line[:, 0].sum() > 1 and is_in_line[:, 1].sum() > 1
        if labelled := beside_label(others, word):
            lines = labelled
        elif is_in_grid:
            lines = [*others, [word]]
    return lines

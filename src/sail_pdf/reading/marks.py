"""Whether a picture shows writing, without reading it."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from sail_pdf.layout.pairs import around, groups_of, overlapping

Boxes = Iterable[Sequence[int]]
INK_CONTRAST = 30  # shades out of 255
MOST_MARKS = 20_000  # more in one glance are grain
QUIET = 0.5  # of the spread of a line's shades
TWO_SHADES = 0.68  # the share of the variance within a line of print that lies between its ink and its ground


def in_grey(picture: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def ground_of(grey: np.ndarray) -> np.ndarray:
    """Return the paper, of any shade, even black."""
    return cv2.resize(cv2.medianBlur(grey[::4, ::4].copy(), 11), grey.shape[::-1])


def is_paper(grey: np.ndarray) -> bool:
    """Whether most of a picture is of one shade, unlike a photograph."""
    sample = grey[::8, ::8]
    return bool((np.abs(sample - np.median(sample)) < INK_CONTRAST).mean() > 0.6)


def blot_out(ink: np.ndarray, boxes: Boxes) -> None:
    for left, top, right, bottom in boxes:
        ink[max(0, top - 4) : max(0, bottom + 4), max(0, left - 4) : max(0, right + 4)] = 0


def has_ink(grey: np.ndarray, boxes: Boxes) -> list[bool]:
    parts = (grey[max(0, top) : max(0, bottom), max(0, left) : max(0, right)] for left, top, right, bottom in boxes)
    return [part.size > 0 and int(part.max()) - int(part.min()) > INK_CONTRAST / 2 for part in parts]


def looks_printed(grey: np.ndarray) -> bool:
    """Whether a strip has two shades and a quiet ground along its top and bottom, as a line of print has."""
    if max(grey[:3].std(axis=1).min(), grey[-3:].std(axis=1).min()) > QUIET * grey.std():
        return False
    is_light = grey > cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)[0]
    share = is_light.mean()
    if not 0 < share < 1:
        return False
    return bool(share * (1 - share) * (grey[is_light].mean() - grey[~is_light].mean()) ** 2 > TWO_SHADES * grey.var())


def letters_in_rows(grey: np.ndarray, marks: np.ndarray) -> float:
    """Count the letters in rows of marks that are of one height but differ, as windows and dashes do not."""
    is_letter_sized = (marks[:, 3] >= 5) & (marks[:, 3] < 200) & (marks[:, 2] < 10 * marks[:, 3])
    x, y, width, height, area = marks[is_letter_sized].T
    boxes = np.stack([x, y, x + width, y + height], axis=1)
    one, other = overlapping(boxes + np.outer(height, [0, 0.4, 1, -0.4]), boxes)
    is_level = np.minimum(np.abs(y[one] - y[other]), np.abs(boxes[one, 3] - boxes[other, 3])) <= 0.2 * height[one] + 0.5
    linked = is_level & (x[other] >= x[one] + 0.6 * width[one]) & (np.abs(np.log(height[one] / height[other])) < 0.65)
    rows, letters = groups_of(len(x), one[linked], other[linked]), 0.0
    counts, is_solid = np.maximum(1, 1.2 * width / height), area > 0.85 * width * height
    for row in np.flatnonzero((np.bincount(rows, minlength=1) >= 3) & (np.bincount(rows, counts, 1) >= 4)):
        members = np.flatnonzero(rows == row)
        left, top, right, bottom = around(boxes[members])
        is_straight = bottom - top < 1.7 * np.median(height[members]) + 0.06 * (right - left)
        is_varied = is_solid[members].mean() < 0.6 and area[members].std() > 0.12 * area[members].mean()
        if is_straight and is_varied and looks_printed(grey[max(0, top - 3) : bottom + 3, left:right]):
            letters += counts[members].sum()
    return letters


def count_letters_in_lines(grey: np.ndarray, ignored: Boxes = ()) -> float:
    """Estimate how many letters stand in lines, across or down, dark or light, outside some boxes."""
    ground, ignored, letters = ground_of(grey), list(ignored), 0.0
    for contrast in (cv2.subtract(ground, grey), cv2.subtract(grey, ground)):
        # Half the strongest contrast nearby keeps blurred letters apart.
        strongest = cv2.dilate(contrast, np.ones((7, 7), np.uint8))
        ink = ((contrast > strongest // 2) & (strongest > 1.5 * INK_CONTRAST)).view(np.uint8)
        blot_out(ink, ignored)
        if cv2.countNonZero(ink) <= 100:
            continue
        marks = cv2.connectedComponentsWithStats(ink)[2][1:]
        if len(marks) < MOST_MARKS:
            letters += max(letters_in_rows(grey, marks), letters_in_rows(grey.T, marks[:, [1, 0, 3, 2, 4]]))
    return letters


def count_letters(grey: np.ndarray, ignored: Boxes = (), faint: bool = False) -> int:
    """Estimate how many letters a scan shows outside some boxes. Specks, rules and lone marks do not count."""
    contrast = cv2.absdiff(grey, ground_of(grey))
    # Faint ink must stand above the grain.
    least = np.clip(6 * np.median(contrast[::4, ::4]), 10, INK_CONTRAST) if faint else INK_CONTRAST
    ink = (contrast > least).astype(np.uint8)
    blot_out(ink, ignored)
    _, marks, sizes, _ = cv2.connectedComponentsWithStats(ink)
    x, y, width, height, area = sizes.T
    short, long = np.minimum(width, height), np.maximum(width, height)
    speck, rule = (short < 4) | (long < 6), (long > 15 * short) & (area < 5 * long)
    edge = (x == 0) | (y == 0) | (x + width == ink.shape[1]) | (y + height == ink.shape[0])  # the paper, or its shadow
    letters = np.where(speck | rule | edge, 0, long / np.maximum(short, 8))
    kept = np.take(letters > 0, marks.astype(int))
    _, words = cv2.connectedComponents(cv2.dilate(kept.astype(np.uint8), np.ones((9, 9), np.uint8)))
    word_of_mark = np.zeros(len(letters), int)
    word_of_mark[marks[kept].astype(int)] = words[kept]
    letters_in_word = np.bincount(word_of_mark, letters)
    return int(letters_in_word[letters_in_word >= 2.5].sum())

"""Whether a picture shows writing, without reading it."""

from collections.abc import Iterable

import cv2
import numpy as np


def count_letters(picture: np.ndarray, ignored: Iterable[tuple[int, int, int, int]] = (), faint: bool = False) -> int:
    """About how many letters a picture shows outside some boxes: marks that are no specks, no rules, and not alone."""
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    paper = cv2.resize(cv2.medianBlur(grey[::4, ::4].copy(), 11), grey.shape[::-1])  # of any shade, even black
    contrast = cv2.absdiff(grey, paper)
    least = np.clip(6 * np.median(contrast[::4, ::4]), 10, 30) if faint else 30  # faint ink must stand above the grain
    ink = (contrast > least).astype(np.uint8)
    for left, top, right, bottom in ignored:
        cv2.rectangle(ink, (left, top), (right, bottom), 0, cv2.FILLED)
        cv2.rectangle(ink, (left, top), (right, bottom), 0, 8)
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

"""Find the rules, the edges of shaded areas and the shapes in a picture, once its words are known."""

import cv2
import numpy as np

from sail_pdf.layout.graphics import Graphics

EM_PIXELS = 11  # the picture is shrunk until a line of print is about so high
EDGE_CONTRAST = 14  # shades out of 255, over two pixels
SHORTEST_ACROSS, SHORTEST_DOWN = 2.2, 1.15  # ems
FOLLOWED = 41  # ems, half to each side


def level_runs(is_edge: np.ndarray, shortest: int) -> np.ndarray:
    thickened = cv2.dilate(is_edge.view(np.uint8), np.ones((2, 1), np.uint8))
    return cv2.morphologyEx(thickened, cv2.MORPH_OPEN, np.ones((1, shortest | 1), np.uint8))


def level_lines(is_edge: np.ndarray, is_word: np.ndarray, shortest: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the ends of the lines that run from left to right, a little askew perhaps, and their pixels.

    The edges of letters line up too. So a line is found clear of words, and then followed where they touch it.
    """
    clear = level_runs(is_edge & (is_word == 0), shortest)
    ahead = cv2.dilate(clear, np.ones((1, FOLLOWED * EM_PIXELS), np.uint8))
    mask = clear | level_runs(is_edge & (ahead > 0), shortest)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    clear_pixels = np.bincount(labels[clear > 0], minlength=len(stats))
    lines = []
    for label, (left, top, width, height, area) in enumerate(stats[1:].tolist(), 1):
        if clear_pixels[label] and area < 0.9 * EM_PIXELS * width:
            pixels = labels[top : top + height, left : left + width] == label
            quarter, rows = max(1, width // 4), np.arange(height)
            start = np.average(rows, weights=pixels[:, :quarter].sum(axis=1))
            end = np.average(rows, weights=pixels[:, -quarter:].sum(axis=1))
            rise = (end - start) / 6 if width > 4 * EM_PIXELS else (start - end) / 2
            lines.append((left, top + start - rise, left + width, top + end + rise))
    return np.array(lines).reshape(-1, 4), mask


def without_stems(down: np.ndarray, is_across: np.ndarray, em: float) -> np.ndarray:
    """Leave out the stems that stick out of their words' boxes. A true rule as short as those ends at another."""
    is_near = cv2.dilate(is_across, np.ones((5, 9), np.uint8)) > 0
    x, y = (down[:, side::2].astype(int).clip(0, is_near.shape[1 - side] - 1) for side in (0, 1))
    return down[(down[:, 3] - down[:, 1] > 2.5 * em) | is_near[y, x].any(axis=1)]


def find_graphics(grey: np.ndarray, words: np.ndarray, em: float) -> Graphics:
    """Find the graphics around some words. `words` has their boxes and `em` their usual height, in pixels."""
    shrink = max(1, round(em / EM_PIXELS))
    small = grey
    if min(grey.shape) > shrink:
        small = cv2.resize(grey, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    em, is_word = em / shrink, np.zeros(small.shape, np.uint8)
    for left, top, right, bottom in (words / shrink).round().astype(int).clip(0).tolist():
        is_word[max(0, top - 1) : bottom + 1, max(0, left - 1) : right + 1] = 1
    found, is_rule, is_edge = [], np.zeros_like(is_word), np.zeros_like(is_word)
    for is_down, shortest in ((False, SHORTEST_ACROSS), (True, SHORTEST_DOWN)):
        shades, blocked = (cv2.transpose(small), cv2.transpose(is_word)) if is_down else (small, is_word)
        steep = (
            cv2.morphologyEx(cv2.blur(shades, (3, 1)), cv2.MORPH_GRADIENT, np.ones((3, 1), np.uint8)) > EDGE_CONTRAST
        )
        lines, mask = level_lines(steep, blocked, round(shortest * em))
        found.append(without_stems(lines[:, [1, 0, 3, 2]], is_rule, em) if is_down else lines)
        is_rule |= (mask.T if is_down else mask) > 0
        is_edge |= steep.T if is_down else steep
    rest = is_edge & (cv2.dilate(is_rule | is_word, np.ones((5, 5), np.uint8)) == 0)
    left, top, width, height, _ = cv2.connectedComponentsWithStats(rest)[2][1:].T
    shapes = np.stack([left, top, left + width, top + height], axis=1)[np.minimum(width, height) > 1.5 * em]
    return Graphics(np.concatenate(found) * shrink, shapes * float(shrink))

"""What layout is given for a page, and how the same page would look to it as a scan or with pictures in it."""

import re
import unicodedata
from itertools import compress
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from sail_pdf.documents.page import OpenPage
from sail_pdf.layout.graphics import NOTHING, Graphics
from sail_pdf.layout.typeface import ink_per_em
from sail_pdf.layout.words import BOLD, MATH, PlacedWord, corners_of, flat
from sail_pdf.reading.content import gather
from sail_pdf.reading.ocr_choice import Reader
from sail_pdf.reading.page import graphics_of
from sail_pdf.recognition.graphics import EM_PIXELS, find_graphics

LEADER = re.compile(r"[._…]+")  # OCR leaves these out
# How often a region of each kind is turned into a picture.
PICTURED = {"figure": 0.3, "table": 0.04}


class Label(NamedTuple):
    kind: str
    box: np.ndarray  # left, top, right and bottom, in points


class Input(NamedTuple):
    lines: list[list[PlacedWord]]
    graphics: Graphics
    size: tuple[float, float]
    labels: list[Label]


def read_input(page: OpenPage, labels: list[Label], reader: Reader | None = None) -> Input:
    content = gather(page, reader)
    return Input(content.lines, graphics_of(page, content), (page.width, page.height), labels)


def as_recognised(line: list[PlacedWord], chance: Random, noise: float) -> list[PlacedWord]:
    """A line as OCR gives it: as high as its ink, a little off, and with no style but a doubtful boldness."""
    text = " ".join(word.text for word in line)
    height = float(np.median([word.height for word in line])) * ink_per_em(text) * chance.lognormvariate(0, noise)
    y = float(np.median([word.y for word in line])) + chance.gauss(0, noise) * height
    shift = chance.gauss(0, noise) * height
    is_bold = 2 * sum(bool(word.style & BOLD) for word in line) > len(line)
    style = BOLD if chance.random() < (0.75 if is_bold else noise / 3) else 0
    return [
        PlacedWord(
            unicodedata.normalize("NFKC", word.text),
            word.x + shift,
            word.y if word.angle else y,
            max(0.5 * word.length, word.length - 0.08 * height),
            height,
            word.angle,
            score=0.9,
            style=style,
        )
        for word in line
        if not LEADER.fullmatch(word.text)
        and chance.random() > (0.01 if word.text.isalnum() or len(word.text) > 1 else 0.25)
    ]


def specks(size: tuple[float, float], em: float, chance: Random) -> list[list[PlacedWord]]:
    """Dirt that reads as signs."""
    return [
        [
            PlacedWord(
                chance.choice("1.,-li'"), chance.uniform(0, size[0]), chance.uniform(0, size[1]), em / 3, em, 0, 0.6
            )
        ]
        for _ in range(chance.choice([0, 0, 0, 1, 3]))
    ]


def cropped(page: Input, chance: Random) -> Input:
    """With less paper around its text."""
    words = corners_of(flat(page.lines))
    start = np.array([chance.uniform(0.3, 0.95) for _ in range(2)]) * words[:, :2].min(axis=0)
    end = page.size - np.array([chance.uniform(0.3, 0.95) for _ in range(2)]) * (page.size - words[:, 2:].max(axis=0))
    (left, top), (width, height) = start.tolist(), (end - start).tolist()
    lines = [[word._replace(x=word.x - left, y=word.y - top) for word in line] for line in page.lines]
    labels = [label._replace(box=label.box - np.tile(start, 2)) for label in page.labels]
    return Input(lines, page.graphics.moved(-start, 1), (width, height), labels)


def as_scan(typed: Input, page: OpenPage, chance: Random) -> Input:
    """The graphics are really found in the page's pixels. The words only look recognised, which is cheap."""
    noise = chance.uniform(0.03, 0.1)
    lines = [seen for line in typed.lines if (seen := as_recognised(line, chance, noise))]
    if not lines:
        return typed
    em = float(np.median([word.height for word in flat(lines)]))
    scale = min(EM_PIXELS / em, 2)
    grey = cv2.cvtColor(page.render(page.width * page.height * scale**2), cv2.COLOR_RGB2GRAY)
    scale = grey.shape[1] / page.width
    if chance.random() < 0.3:  # the edge of the paper shows
        inset = chance.randint(2, 20)
        cv2.rectangle(grey, (inset, inset), (grey.shape[1] - inset, grey.shape[0] - inset), (60,), 2)
    rules, shapes, _ = find_graphics(grey, corners_of(flat(typed.lines)) * scale, em * scale).moved(
        np.zeros(2), 1 / scale
    )
    loss = chance.choice([0, 0, 0.05, 0.2])
    graphics = Graphics(rules[[chance.random() >= loss for _ in rules]].reshape(-1, 4), shapes, NOTHING)
    scan = Input(lines + specks(typed.size, em, chance), graphics, typed.size, typed.labels)
    return cropped(scan, chance) if chance.random() < 0.3 else scan


def with_picture(page: Input, label: Label, chance: Random) -> Input:
    """With one region as a picture, whose words OCR has read or left."""
    is_read = label.kind == "table" or chance.random() < 0.5
    left, top, right, bottom = box = label.box + np.array([-2, -2, 2, 2])

    def outside(boxes: np.ndarray) -> np.ndarray:
        return boxes[((boxes[:, :2] < box[:2]) | (boxes[:, 2:] > box[2:])).any(axis=1)]

    lines = []
    for line in page.lines:
        if not (left < line[0].x < right and top < line[0].y < bottom and line[-1].x < right):
            lines.append(line)
        elif is_read and (seen := as_recognised(line, chance, 0.08)):
            lines.append(seen)
    rules, shapes, pictures = page.graphics
    if not is_read or (label.kind != "table" and chance.random() < 0.3):
        rules, shapes = outside(rules), outside(shapes)
    return page._replace(lines=lines, graphics=Graphics(rules, shapes, np.vstack([outside(pictures), box])))


def with_outlines(page: Input, label: Label, chance: Random) -> Input:
    """With one formula drawn as shapes, as MathJax does it. OCR may have read it."""
    left, top, right, bottom = label.box
    is_inside = [left < line[0].x < right and top < line[0].y < bottom for line in page.lines]
    drawn = [line for line, inside in zip(page.lines, is_inside, strict=True) if inside]
    lines = [line for line, inside in zip(page.lines, is_inside, strict=True) if not inside]
    letters = []
    for word in flat(drawn):
        step = word.length / len(word.text)
        for place, letter in enumerate(word.text):
            x, half = word.x - word.length / 2 + place * step, word.height * chance.uniform(0.22, 0.38)
            if letter not in "=−-.,":  # these are too thin to be shapes
                letters.append([x + 0.08 * step, word.y - half, x + 0.92 * step, word.y + half])
    if chance.random() < 0.5:
        lines += filter(None, (as_recognised(line, chance, 0.08) for line in drawn))
    shapes = np.vstack([page.graphics.shapes, np.reshape(letters, (-1, 4))])
    return page._replace(lines=lines, graphics=page.graphics._replace(shapes=shapes))


def thinned(page: Input, chance: Random) -> Input:
    """With many of its regions wiped out, since real pages are often emptier than the made ones."""
    share = chance.uniform(0.3, 0.85)
    is_wiped = np.array([chance.random() < share for _ in page.labels])
    wiped = np.array([label.box for label in page.labels])[is_wiped] + np.array([-3, -3, 3, 3])

    def is_kept(boxes: np.ndarray) -> np.ndarray:
        is_within = (boxes[:, None, :2] > wiped[:, :2]) & (boxes[:, None, 2:] < wiped[:, 2:])
        return ~is_within.all(axis=2).any(axis=1)

    ends = np.array([[line[0].x, line[0].y, line[-1].x, line[-1].y] for line in page.lines]).reshape(-1, 4)
    graphics = Graphics(*(boxes[is_kept(boxes)] for boxes in page.graphics))
    return Input(list(compress(page.lines, is_kept(ends))), graphics, page.size, list(compress(page.labels, ~is_wiped)))


def varied(page: Input, chance: Random) -> Input:
    """Still a typed page, but some regions may have become pictures, and some fonts may not tell their style."""
    change_formula = chance.choices([None, with_picture, with_outlines], [0.72, 0.14, 0.14])[0]
    for label in page.labels:
        if label.kind == "formula" and change_formula:
            page = change_formula(page, label, chance)
        elif chance.random() < PICTURED.get(label.kind, 0):
            page = with_picture(page, label, chance)
    hidden = (MATH if chance.random() < 0.25 else 0) | (BOLD if chance.random() < 0.04 else 0)
    if hidden:
        page = page._replace(
            lines=[[word._replace(style=word.style & ~hidden) for word in line] for line in page.lines]
        )
    return page

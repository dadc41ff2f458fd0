"""Lay out a page: lines of words in, blocks in reading order out.

The model scores the page's pieces. Tables, figures and formulas are assembled first, and the rest is text.
"""

from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np

from .boxes import Box, edges, split_at_gutters
from .graphics import Graphics
from .insets import Inset, find_insets
from .line_numbers import find_line_numbers
from .ordering import order_boxes
from .pairs import around
from .paragraphs import Assembly
from .scored import LIKELY, ScoredPage, score_page
from .typeface import type_of
from .upright import turn_upright
from .words import Line, PlacedWord, Region, corners_of, flat, half_turn, letters_in, upright_boxes

SAME_DIRECTION = 12  # degrees; the lines of a curled page differ less
SECTOR = 30  # degrees; directions are counted in sectors of this width
# Crosswise lines are a text in their own right with this share of the page's letters, and two lines of so many words.
OWN_TEXT_SHARE, OWN_TEXT_WORDS = 0.15, 5
WATERMARK_SIZE = 2  # times the main text's
EDGE = 0.12  # of a page's width
STAND_IN_PITCH = 2  # ems
MOST_STAND_INS = 60  # enough for a whole page

Lines = list[list[PlacedWord]]


def main_direction(lines: Lines) -> float:
    """The direction in which most is written: the median angle of the sector that has most letters."""
    letters: Counter[float] = Counter()
    for line in lines:
        letters[round(line[0].angle, 1)] += sum([len(word.text) for word in line])
    sector_of = {angle: round(angle / SECTOR) % (360 // SECTOR) for angle in letters}
    sectors: Counter[int] = Counter()
    for angle, count in letters.items():
        sectors[sector_of[angle]] += count
    best = max(sorted(sectors), key=sectors.__getitem__, default=0)
    passed = 0
    for offset, angle in sorted(
        (half_turn(angle - SECTOR * best), angle) for angle in letters if sector_of[angle] == best
    ):
        passed += letters[angle]
        if 2 * passed >= sectors[best]:
            return half_turn(offset + SECTOR * best)
    return 0.0


def runs_along(line: list[PlacedWord], direction: float) -> bool:
    return abs(half_turn(line[0].angle - direction)) <= SAME_DIRECTION


def stand_ins(inset: Inset, number: int, em: float) -> list[Box]:
    """Lines of prose that fill an inset's place, so that it is ordered like a paragraph. Their word is `~number`."""
    left, top, right, bottom = inset.box.tolist()
    count = min(round((bottom - top) / (STAND_IN_PITCH * em)) + 1, MOST_STAND_INS)
    tops = np.linspace(top, max(top, bottom - em), count).tolist()
    return [Box(left, y, right, y + em, "so it runs on", (~number,)) for y in tops]


def without(lines: list[list[Box]], numbers: set[int]) -> list[list[Box]]:
    kept = ([box for box in line if box.words[0] not in numbers] for line in lines)
    return [line for line in kept if line]


def with_code_joined(lines: list[list[Box]], page: ScoredPage) -> list[list[Box]]:
    """Make one box of each run of code, whose spaces line up with its indents and would pass for a gutter."""
    code = page.runs_of(np.flatnonzero(page.scores.of("code") > LIKELY))
    run_of = {word: run for run in code for word in run.words}
    return [list(dict.fromkeys(run_of.get(box.words[0], box) for box in line)) for line in lines] if code else lines


def cut_after(lines: list[list[Box]], numbers: frozenset[int]) -> list[list[Box]]:
    parts = []
    for line in lines:
        ends = [place for place, box in enumerate(line[:-1], 1) if box.words[-1] in numbers]
        parts += [line[start:end] for start, end in pairwise([0, *ends, len(line)])]
    return parts


def in_order(lines: list[list[Box]], insets: list[Inset], page: ScoredPage) -> list[Region]:
    """The blocks of text in reading order, with the insets among them."""
    fillers = [box for number, inset in enumerate(insets) for box in stand_ins(inset, number, page.upright.em)]
    assembly, waiting = Assembly(page), dict(enumerate(insets))
    closing = page.closing_words()
    for row in order_boxes(split_at_gutters(cut_after(with_code_joined(lines, page), closing)) + fillers, closing):
        text: list[Box] = []
        for box in row:
            if box.words[0] >= 0:
                text.append(box)
            elif inset := waiting.pop(~box.words[0], None):
                assembly.add_row(text)
                assembly.add_inset(inset.regions)
                text = []
        assembly.add_row(text)
    return assembly.regions()


def arrange_along(
    lines: Lines, direction: float, graphics: Graphics, size: tuple[float, float], crosswise: Lines
) -> list[Region]:
    """Lay out the lines of one direction. The crosswise lines that lie in a table or a figure leave their list."""
    upright = turn_upright(lines, direction, graphics, size)
    line_numbers = find_line_numbers(upright.lines, upright.ruling)
    upright.lines = without(upright.lines, {box.words[0] for box in line_numbers})
    page = score_page(upright)
    if page is None:
        return []
    insets = find_insets(page, crosswise)
    taken = {word for inset in insets for run in page.runs_of(inset.pieces) for word in run.words}
    blocks = in_order(without(upright.lines, taken), insets, page)
    if line_numbers:
        blocks.append(Region("margin", [upright.sheet.line_of([box]) for box in line_numbers]))
    return blocks


def box_of(block: Region, direction: float) -> Box:
    """On the page turned until writing in that direction runs from left to right."""
    ends = [word for line in block.lines for word in (line.words[0], line.words[-1])]
    if block.box:
        left, top, right, bottom = block.box
        ends = [PlacedWord("", x, y, 0, 0, direction) for x in (left, right) for y in (top, bottom)]
    left, top, right, bottom = around(edges(upright_boxes(ends, direction)).T).tolist()
    return Box(left, top, right, bottom, "")


def insert_crosswise(blocks: list[Region], others: list[Region], direction: float) -> list[Region]:
    """Put what runs across the page before the blocks beneath it, or last if there is text beside it."""
    boxes, places = [box_of(block, direction) for block in blocks], defaultdict(list)
    for block in others:
        middle = box_of(block, direction).middle
        is_beside = any(box.top < middle < box.bottom for box in boxes if box.width > box.height)
        beneath = [index for index, box in enumerate(boxes) if box.top > middle]
        is_before_all = beneath and len(beneath) == len(boxes) - beneath[0]
        places[beneath[0] if is_before_all and not is_beside else len(boxes)].append(block)
    return [block for index in range(len(blocks) + 1) for block in (*places[index], *blocks[index : index + 1])]


def arrange_labels(lines: Lines, direction: float, size: tuple[float, float], main: Lines) -> list[Region]:
    """A few crosswise lines are no page on which the model could tell kinds.

    A large slanted one is a watermark, and one that runs up the edge of the paper a stamp. Both count as margins.
    """
    upright, text = turn_upright(lines, direction, Graphics(), size), corners_of(flat(main))
    is_slanted = SAME_DIRECTION < (direction - main_direction(main)) % 90 < 90 - SAME_DIRECTION
    usual_height = float(np.median([line[0].height for line in main]))
    blocks = []
    for row in order_boxes(split_at_gutters(upright.lines)):
        line = upright.sheet.line_of(row)
        left, _, right, _ = around(corners_of(line.words)).tolist()
        is_at_edge = right < min(text[:, 0].min(), EDGE * size[0]) or left > max(text[:, 2].max(), (1 - EDGE) * size[0])
        if is_at_edge or (is_slanted and line.box.height > WATERMARK_SIZE * usual_height):
            blocks.append(Region("margin", [line]))
        else:
            look = type_of(line.words, line.text)
            blocks.append(Region("paragraph", [line], size=look.size, style=look.style))
    return blocks


def arrange(
    lines: Lines, direction: float, is_vertical: bool, graphics: Graphics, size: tuple[float, float]
) -> list[Region]:
    """Find a page's blocks, in reading order. Every word is in exactly one.

    Args:
        lines: Each has its words as they are seen from left to right. A page of figures alone has none.
        direction: That of the main text, in degrees clockwise; see `main_direction`.
        is_vertical: Whether that text is written in columns, which are taken from right to left.
        graphics: The rules, shapes and pictures, in the same units as the words.
        size: The page's width and height.

    Example:
        blocks = arrange(lines, main_direction(lines), False, graphics, (595, 842))
    """
    main = [line for line in lines if runs_along(line, direction)]
    rest = [line for line in lines if not runs_along(line, direction)]
    blocks = arrange_along(main, direction, graphics, size, rest)
    while rest:
        turn = main_direction(rest)
        along = [line for line in rest if runs_along(line, turn)]
        rest = [line for line in rest if not runs_along(line, turn)]
        has_sentences = sum(len(line) >= OWN_TEXT_WORDS for line in along) > 1
        is_text = not main or (letters_in(along) > OWN_TEXT_SHARE * letters_in(lines) and has_sentences)
        if is_text or len(along) > OWN_TEXT_WORDS:  # a turned table has many lines, and no sentences
            others = arrange_along(along, turn, Graphics(graphics.rules), size, [])
            others = [block for block in others if block.lines]
        else:
            others = arrange_labels(along, turn, size, main)
        # Labels and stamps are placed as the main text sees them, but a text in its own right has its own top.
        upright_for_main = direction - 90 if is_vertical else direction
        blocks = insert_crosswise(blocks, others, turn if is_text else upright_for_main)
    return blocks


def arrange_as_given(lines: Lines, texts: list[str], direction: float, size: tuple[float, float]) -> list[Region]:
    """Find the blocks among lines whose order and texts are a reader's own, and are kept. There are no insets.

    Args:
        lines: The words of each line, if the reader tells them.
        texts: The text of each line.
        direction: That of the text, in degrees clockwise.
        size: The page's width and height.
    """
    placed = [line for line in lines if line]
    page = score_page(turn_upright(placed, direction, Graphics(), size))
    if page is None or len(placed) < len(lines):
        nowhere = Box(0, 0, 1, 1, "")
        return [Region("paragraph", [Line(line, text, nowhere)]) for line, text in zip(lines, texts, strict=True)]
    assembly = Assembly(page)
    for boxes, words, text in zip(page.upright.lines, lines, texts, strict=True):
        assembly.add_line(boxes, words, text)
    return assembly.regions()

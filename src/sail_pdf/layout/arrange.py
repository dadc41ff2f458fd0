"""Lay out a page: lines of words in, blocks in reading order out."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from .boxes import Box, edges, merge, split_at_gutters
from .direction import runs_leftwards
from .graphics import Graphics, Ruling
from .insets import Inset, find_insets, table_block
from .line_numbers import find_line_numbers
from .ordering import order_boxes
from .pairs import around
from .paragraphs import into_blocks
from .sheet import Sheet
from .tables.cells import Setting, build_table
from .tables.judging import is_contents, is_open_table
from .tables.phrases import phrases_of, with_signs_attached
from .tables.ruled import Pool
from .tables.unruled import find_runs
from .words import BOLD, Line, PlacedWord, Region, half_turn, letters_in, upright_boxes, without_words

SAME_DIRECTION = 12  # degrees; the lines of a curled page differ less


def main_direction(lines: list[list[PlacedWord]]) -> float:
    """The direction in which most is written."""
    letters: Counter[float] = Counter()
    for line in lines:
        letters[round(line[0].angle, 1)] += sum([len(word.text) for word in line])
    quarters: Counter[int] = Counter()
    for angle, count in letters.items():
        quarters[round(angle / 30) % 12] += count
    best = max(sorted(quarters), key=quarters.__getitem__, default=0)
    angles = sorted(
        (half_turn(angle - 30 * best), count) for angle, count in letters.items() if round(angle / 30) % 12 == best
    )
    passed = 0
    for angle, count in angles:
        if 2 * (passed := passed + count) >= quarters[best]:
            return half_turn(angle + 30 * best)
    return 0.0


def runs_along(line: list[PlacedWord], direction: float) -> bool:
    return abs(half_turn(line[0].angle - direction)) <= SAME_DIRECTION


def in_order(lines: list[list[Box]], insets: list[Inset], setting: Setting, sheet: Sheet) -> Iterator[Line | Region]:
    """The lines in reading order, with the insets among them, and the tables that only this order reveals."""
    stand_ins = [box for number, inset in enumerate(insets) for box in inset.stand_ins(number, setting.em)]
    rows: list[list[Box]] = []
    before: dict[int, list[Region]] = defaultdict(list)  # by row
    waiting = dict(enumerate(insets))
    for row in order_boxes(split_at_gutters(lines) + stand_ins):
        rows += filter(None, [[box for box in row if box.words[0] >= 0]])
        before[len(rows)] += [waiting.pop(-1 - box.words[0]).block for box in row if -1 - box.words[0] in waiting]

    words = ([setting.words[number] for box in row for number in box.words] for row in rows)
    phrased = [with_signs_attached(phrases_of(own, setting.ruling, setting.em), setting.em) for own in words]
    taken: set[int] = set()
    for run in find_runs(phrased, setting.em):
        own = phrased[run.start : run.stop]
        if is_contents(own):
            before[run.start].append(Region("contents", [sheet.line_of(rows[number]) for number in run]))
        elif (table := build_table([box for row in own for box in row], setting)) and is_open_table(table, False):
            before[run.start].append(table_block(table, sheet))
        else:
            continue
        taken.update(run)
    for number in range(len(rows) + 1):
        yield from before[number]
        if number < len(rows) and number not in taken:
            yield sheet.line_of(rows[number])


def arrange_along(
    lines: list[list[PlacedWord]], direction: float, graphics: Graphics, crosswise: list[list[PlacedWord]]
) -> list[Region]:
    """Those of the crosswise lines that lie in a table's cells are taken out of that list."""
    if not lines:
        return []
    sheet = Sheet(direction, runs_leftwards([word.text for line in lines for word in line]))
    placed = [sheet.add(line) for line in lines]
    em = max(float(np.median([box.height for box in sheet.boxes])), 1e-3)
    graphics = graphics.upright(direction, sheet.is_mirrored)
    ruling = Ruling.of(graphics.rules, em)
    phrases = [phrase for line in placed for phrase in phrases_of(line, ruling, em)] if any(map(len, graphics)) else []
    turned = [merge(sheet.add(line)) for line in crosswise] if len(ruling.down) > 2 else []
    setting = Setting(sheet.boxes, [bool(word.style & BOLD) for word in sheet.words], ruling, em)
    insets = find_insets(Pool(phrases), Pool(turned), graphics, setting, sheet) if phrases else []
    taken = {number for inset in insets for phrase in inset.phrases for number in phrase.words}
    crosswise[:] = without_words(crosswise, {sheet.words[number] for number in taken} if turned else set())

    def without(numbers: set[int]) -> list[list[Box]]:
        return [kept for line in placed if (kept := [box for box in line if box.words[0] not in numbers])]

    numbers = find_line_numbers(without(taken))
    blocks = into_blocks(list(in_order(without(taken | {box.words[0] for box in numbers}), insets, setting, sheet)))
    return blocks + ([Region("margin", [sheet.line_of([number]) for number in numbers])] if numbers else [])


def box_of(block: Region, skew: float) -> Box:
    boxes = upright_boxes([word for line in block.lines for word in (line.words[0], line.words[-1])], skew)
    left, top, right, bottom = around(edges(boxes).T).tolist()
    return Box(left, top, right, bottom, "")


def insert_crosswise(blocks: list[Region], others: list[Region], skew: float) -> list[Region]:
    """Put what runs across the page before the blocks beneath it, or last if there is text beside it."""
    boxes, places = [box_of(block, skew) for block in blocks], defaultdict(list)
    for block in others:
        middle = box_of(block, skew).middle
        is_beside = any(box.top < middle < box.bottom for box in boxes if box.width > box.height)
        beneath = [index for index, box in enumerate(boxes) if box.top > middle]
        is_before_all = beneath and len(beneath) == len(boxes) - beneath[0]
        places[beneath[0] if is_before_all and not is_beside else len(boxes)].append(block)
    return [block for index in range(len(blocks) + 1) for block in (*places[index], *blocks[index : index + 1])]


def arrange(lines: list[list[PlacedWord]], direction: float, is_vertical: bool, graphics: Graphics) -> list[Region]:
    """Each line has its words as they are seen from left to right. Vertical lines are taken from right to left."""
    rest = [line for line in lines if not runs_along(line, direction)]
    blocks = arrange_along([line for line in lines if runs_along(line, direction)], direction, graphics, rest)
    while rest:
        own = main_direction(rest)
        along = [line for line in rest if runs_along(line, own)]
        # Labels and stamps are placed as the main text sees them, but a text in its own right has its own top.
        is_text = letters_in(along) > 0.15 * letters_in(lines) and sum(len(line) > 4 for line in along) > 1
        blocks = insert_crosswise(
            blocks, arrange_along(along, own, graphics, []), own if is_text else direction - 90 * is_vertical
        )
        rest = [line for line in rest if not runs_along(line, own)]
    return blocks

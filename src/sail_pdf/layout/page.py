"""Lay out a page: lines of words in, blocks in reading order out."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from .boxes import Box, merge, split_at_gutters
from .direction import reading_order, runs_leftwards
from .line_numbers import find_line_numbers
from .ordering import order_boxes
from .paragraphs import into_blocks
from .scripts import RIGHT_TO_LEFT
from .words import Block, Line, Word, half_turn, join_words, letters_in, upright_boxes

SAME_DIRECTION = 12  # degrees; the lines of a curled page differ less


def main_direction(lines: list[list[Word]]) -> float:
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


def runs_along(line: list[Word], direction: float) -> bool:
    return abs(half_turn(line[0].angle - direction)) <= SAME_DIRECTION


@dataclass
class Sheet:
    """Words in one direction, with their boxes on the page turned that way. Right-to-left pages are mirrored."""

    direction: float
    is_mirrored: bool
    words: list[Word] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)

    def add(self, line: list[Word]) -> list[Box]:
        boxes = upright_boxes(line, self.direction, len(self.words))
        if self.is_mirrored:
            boxes = [box._replace(left=-box.right, right=-box.left) for box in boxes]
        self.words += line
        self.boxes += boxes
        return boxes[::-1] if self.is_mirrored else boxes

    def line_of(self, row: list[Box]) -> Line:
        words = [self.words[number] for box in row for number in box.words]
        text = join_words(words)
        if self.is_mirrored or RIGHT_TO_LEFT.search(text):
            words = words[::-1] if self.is_mirrored else words
            texts = [word.text for word in words]
            leftwards = runs_leftwards(texts) or (self.is_mirrored and (len(row) > 1 or RIGHT_TO_LEFT.search(text)))
            words = [words[index] for index in reading_order(texts, bool(leftwards))]
            text = join_words(words)
        return Line(words, text, merge(row))


def arrange_along(lines: list[list[Word]], direction: float) -> list[Block]:
    sheet = Sheet(direction, runs_leftwards([word.text for line in lines for word in line]))
    placed = [sheet.add(line) for line in lines]
    if numbers := find_line_numbers(placed):
        taken = set(numbers)
        placed = [kept for line in placed if (kept := [box for box in line if box not in taken])]
    blocks = into_blocks([sheet.line_of(row) for row in order_boxes(split_at_gutters(placed))])
    return blocks + ([Block("margin", [sheet.line_of([number]) for number in numbers])] if numbers else [])


def box_of(block: Block, skew: float) -> Box:
    boxes = upright_boxes([word for line in block.lines for word in (line.words[0], line.words[-1])], skew)
    return Box(*(edge([box[side] for box in boxes]) for side, edge in enumerate((min, min, max, max))), "")


def insert_crosswise(blocks: list[Block], others: list[Block], skew: float) -> list[Block]:
    """Put what runs across the page before the blocks beneath it, or last if there is text beside it."""
    boxes, places = [box_of(block, skew) for block in blocks], defaultdict(list)
    for block in others:
        middle = box_of(block, skew).middle
        is_beside = any(box.top < middle < box.bottom for box in boxes if box.width > box.height)
        beneath = [index for index, box in enumerate(boxes) if box.top > middle]
        is_before_all = beneath and len(beneath) == len(boxes) - beneath[0]
        places[beneath[0] if is_before_all and not is_beside else len(boxes)].append(block)
    return [block for index in range(len(blocks) + 1) for block in (*places[index], *blocks[index : index + 1])]


def arrange(lines: list[list[Word]], direction: float, is_vertical: bool = False) -> list[Block]:
    """Each line has its words as they are seen from left to right. Vertical lines are taken from right to left."""
    blocks = arrange_along([line for line in lines if runs_along(line, direction)], direction)
    rest = [line for line in lines if not runs_along(line, direction)]
    while rest:
        own = main_direction(rest)
        along = [line for line in rest if runs_along(line, own)]
        # Labels and stamps are placed as the main text sees them, but a text in its own right has its own top.
        is_text = letters_in(along) > 0.15 * letters_in(lines) and sum(len(line) > 4 for line in along) > 1
        blocks = insert_crosswise(blocks, arrange_along(along, own), own if is_text else direction - 90 * is_vertical)
        rest = [line for line in rest if not runs_along(line, own)]
    return blocks

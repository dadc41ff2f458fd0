"""Find the numbers that count a page's lines in its margin, as in pleadings, bills and manuscripts."""

from itertools import pairwise
from statistics import median, mode

from .boxes import Box
from .graphics import Ruling

FEWEST = 4
LONG_LINE = 12  # line heights; the entries of a list or a table's cells are shorter
CELL_GAP = 2.5


def is_counter(box: Box) -> bool:
    return len(box.text) <= 4 and box.text.isascii() and box.text.isdecimal()


def counts_up(numbers: list[Box]) -> bool:
    steps = [int(lower.text) - int(upper.text) for upper, lower in pairwise(numbers)]
    return len(numbers) >= FEWEST and (step := mode(steps)) in (1, 5, 10) and steps.count(step) >= 0.7 * len(steps)


def stands_beside_prose(numbers: list[Box], lines: list[list[Box]]) -> bool:
    """A table's first column counts up too, but there each number has a row of cells, and no sentence runs on."""
    taken, size = {id(number) for number in numbers}, numbers[0].height
    rows = []
    for number in numbers:
        level = (line for line in lines if abs(line[0].middle - number.middle) < 0.6 * size)
        rows.append(sorted(word for line in level for word in line if id(word) not in taken))
    written = [row for row in rows if row]
    if len(written) < 2:
        return False
    if int(numbers[1].text) - int(numbers[0].text) == 1:  # every line is counted, so they are evenly spaced
        gaps = [lower.middle - upper.middle for upper, lower in pairwise(numbers)]
        if median(gaps) > 3.2 * size:
            return False
    has_cells = [any(b.left - a.right > CELL_GAP * size for a, b in pairwise(row[1:])) for row in written]
    is_long = [row[-1].right - row[0].left > LONG_LINE * size for row in written]
    runs_on = sum(long and row[0].text[0].islower() for long, row in zip(is_long, written[1:], strict=False))
    has_empty_lines = len(written) <= len(rows) - 2 and len(rows) >= 2 * FEWEST and any(is_long)
    return sum(has_cells) <= 0.3 * len(written) and (runs_on >= max(2, 0.2 * len(written)) or has_empty_lines)


def are_ruled_apart(numbers: list[Box], ruling: Ruling) -> bool:
    """Whether rules run between the numbers, as between the rows of a table."""
    first, last = numbers[0], numbers[-1]
    return 2 * len(ruling.within(first.left, first.middle, first.right, last.middle).across) >= len(numbers) - 1


def find_line_numbers(lines: list[list[Box]], ruling: Ruling) -> list[Box]:
    """The words at the left and right ends of a page's lines that only count them."""
    found: list[Box] = []
    for end, outwards in ((0, -1), (-1, 1)):
        ends = [
            line[end]
            for line in lines
            if is_counter(line[end]) and (len(line) == 1 or gap_at(line, end) > 0.5 * line[end].height)
        ]
        if len(ends) < FEWEST:
            continue
        outermost = sorted(outwards * (box.left + box.right) / 2 for box in ends)[-2]  # one may be the page's number
        column = [box for box in ends if abs(outwards * (box.left + box.right) / 2 - outermost) < 1.2 * box.height]
        numbers = sorted(set(column) - set(found), key=lambda box: box.middle)
        is_counting = counts_up(numbers) and not are_ruled_apart(numbers, ruling)
        if is_counting and is_outside(numbers, lines, end) and stands_beside_prose(numbers, lines):
            found += numbers
    return found


def gap_at(line: list[Box], end: int) -> float:
    return line[1].left - line[0].right if end == 0 else line[-1].left - line[-2].right


def is_outside(numbers: list[Box], lines: list[list[Box]], end: int) -> bool:
    """Whether hardly any text between the first number and the last reaches as far out as they do."""
    inner = max(box.right for box in numbers) if end == 0 else min(box.left for box in numbers)
    ends = [line[end] for line in lines if numbers[0].top < line[end].middle < numbers[-1].bottom]
    others = [box for box in ends if not is_counter(box) and (box.left < inner if end == 0 else box.right > inner)]
    return len(others) <= 0.15 * len(numbers)

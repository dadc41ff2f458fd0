"""Divide lines that are in reading order into paragraphs."""

import math
from itertools import groupby, pairwise
from statistics import median

from .typeface import Type, type_of, usual_type
from .wording import BULLETS, MARKER, NOTE, SECTION_NUMBER, ends_sentence, is_caption
from .words import BOLD, GAPPED, ITALIC, MONO, Line, Region

NEAR_LINES = 4  # above and below, that show how wide a column is


def step_between(upper: Line, lower: Line) -> float:
    return lower.box.middle - upper.box.middle


def is_beneath(upper: Line, lower: Line) -> bool:
    return step_between(upper, lower) > 0 and lower.box.left < upper.box.right and upper.box.left < lower.box.right


def has_wide_gap(line: Line, size: float) -> bool:
    """As a row of a table has. The tab after a section's number does not count."""
    return any(
        math.dist(one[1:3], other[1:3]) - (one.length + other.length) / 2 > 2.5 * size
        for one, other in pairwise(line.words)
        if one.text[-1].isalpha() and len(one.text) > 2
    )


class Flow:
    """Lines that no table or figure interrupts."""

    def __init__(self, lines: list[Line]) -> None:
        self.lines, self.types = lines, [type_of(line.words, line.text) for line in lines]
        self.usual = usual_type(self.types, [len(line.text) for line in lines])
        steps = [
            (step_between(upper, lower) / own.size, lower.text[0].islower())
            for (upper, lower), own in zip(pairwise(lines), self.types, strict=False)
            if is_beneath(upper, lower) and 0.8 < step_between(upper, lower) / own.size < 2.7
        ]
        running = [step for step, runs_on in steps if runs_on]
        self.leading = median(running) if running else min([1.35, *(max(step, 1.15) for step, _ in steps)])

    def room_after(self, number: int) -> float:
        """What a line leaves free of its column."""
        own = self.lines[number].box
        near = self.lines[max(0, number - NEAR_LINES) : number + NEAR_LINES + 1]
        rights = sorted(line.box.right for line in near if abs(line.box.left - own.left) < 5 * own.height)
        return max(rights[-2:][0], self.lines[number + 1].box.right) - own.right

    def is_full(self, number: int, slack: float = 1.5) -> bool:
        """Whether the next line's first word would not have fitted on a line, give or take some ems."""
        words, size = self.lines[number + 1].words, max(own.size for own in self.types[number : number + 2])
        return self.room_after(number) < (words[0].length if words else 0) + slack * size

    def is_title(self, own: Type, text: str) -> bool:
        """Its writer breaks such a line where it suits the sense."""
        return own.is_larger_than(self.usual) or (bool(own.style & ~self.usual.style & BOLD) and text.endswith(":"))

    def opens_block(self, number: int, start: int, runs_on: bool) -> bool:
        """Whether a line's first words are those of an item, a caption, a note or a section."""
        first, above, text = (self.lines[own].text for own in (start, number - 1, number))
        is_at_end = ends_sentence(above) or not self.is_full(number - 1)
        if MARKER.match(text) and text[:2] != "o " and (text[0] in BULLETS[:-3] or MARKER.match(first) or is_at_end):
            return True
        is_next_section = SECTION_NUMBER.match(text) and SECTION_NUMBER.match(first)
        return not runs_on and is_at_end and bool(is_caption(text) or NOTE.match(text) or is_next_section)

    def goes_on(self, number: int, start: int) -> bool:
        """Whether a line belongs to the paragraph that the one before is in, which began at `start`."""
        above, line = self.lines[number - 1 : number + 1]
        upper, own = self.types[number - 1 : number + 1]
        size, is_ended = max(upper.size, own.size), ends_sentence(above.text)
        runs_on, changes = line.text[0].islower() and not is_ended, upper.style ^ own.style
        furthest = (max(self.leading, 1.25) + 0.28 + 0.3 * runs_on) * size
        if not is_beneath(above, line) or step_between(above, line) > furthest:
            return False
        if upper.style & own.style & MONO and not runs_on:
            return True
        if self.opens_block(number, start, runs_on):
            return False
        is_full = self.is_full(number - 1)
        if not upper.is_like(own):
            is_near_in_size = size < (1.45 if own.is_measured else 1.12) * min(upper.size, own.size)
            is_large = own.is_larger_than(self.usual) and not upper.is_larger_than(own)
            is_mismeasured = own.is_measured and (is_large or (number > start + 1 and not changes))
            return is_near_in_size and is_full and (runs_on or is_mismeasured)
        if runs_on:
            return is_full or not changes & MONO
        indent = (line.box.left - above.box.left) / size
        is_centred = abs(line.box.left + line.box.right - above.box.left - above.box.right) < size and abs(indent) > 0.3
        if is_centred and (is_full or not is_ended):
            return True
        if not is_full and abs(indent) < 4 and number < start + 3 and self.is_title(own, above.text):
            return step_between(above, line) < 1.45 * size
        if not is_full:
            return not is_ended and abs(indent) < 0.5 and not changes & (ITALIC | MONO) and self.is_full(number - 1, 5)
        follows_first_line = number == start + 1 and (indent < 0.7 or bool(MARKER.match(above.text)))
        return follows_first_line or abs(indent) < 0.7 or not is_ended

    def blocks(self) -> list[Region]:
        starts = [0]
        for number in range(1, len(self.lines)):
            if not self.goes_on(number, starts[-1]):
                starts.append(number)
        return [self.block(start, end) for start, end in pairwise([*starts, len(self.lines)])]

    def block(self, start: int, end: int) -> Region:
        lines = self.lines[start:end]
        own: Type = usual_type(self.types[start:end], [len(line.text) for line in lines])
        is_gapped = len(lines) == 1 and has_wide_gap(lines[0], own.size)
        return Region("paragraph", lines, size=own.size, style=own.style | GAPPED * is_gapped)


def into_blocks(parts: list[Line | Region]) -> list[Region]:
    blocks: list[Region] = []
    for _, grouped in groupby(parts, type):
        run = list(grouped)
        lines = [part for part in run if isinstance(part, Line)]
        blocks += Flow(lines).blocks() if lines else [part for part in run if isinstance(part, Region)]
    return blocks

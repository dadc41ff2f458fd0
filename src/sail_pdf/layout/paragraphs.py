"""Divide lines that are in reading order into paragraphs."""

from itertools import groupby, pairwise
from statistics import median

from .typeface import Type, type_of, usual_type
from .wording import BULLETS, MARKER, NOTE, SECTION_NUMBER, ends_sentence, is_caption
from .words import ITALIC, MONO, Block, Line

NEAR_LINES = 4  # above and below, that show how wide a column is


def step_between(upper: Line, lower: Line) -> float:
    return lower.box.middle - upper.box.middle


def is_beneath(upper: Line, lower: Line) -> bool:
    return step_between(upper, lower) > 0 and lower.box.left < upper.box.right and upper.box.left < lower.box.right


class Flow:
    """Lines that no table or figure interrupts."""

    def __init__(self, lines: list[Line]) -> None:
        self.lines, self.types = lines, [type_of(line.words, line.text) for line in lines]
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

    def goes_on(self, number: int, start: int) -> bool:
        """Whether a line belongs to the paragraph that the one before is in, which began at `start`."""
        above, line = self.lines[number - 1 : number + 1]
        upper, own = self.types[number - 1 : number + 1]
        size, runs_on = max(upper.size, own.size), line.text[0].islower() and not ends_sentence(above.text)
        if (
            not is_beneath(above, line)
            or step_between(above, line) > (max(self.leading, 1.25) + 0.28 + 0.3 * runs_on) * size
        ):
            return False
        if upper.style & own.style & MONO and not runs_on:
            return True
        first_word = line.words[0].length if line.words else 0
        is_full = self.room_after(number - 1) < first_word + 1.5 * size
        if MARKER.match(line.text) and line.text[:2] != "o ":
            is_in_list = bool(MARKER.match(self.lines[start].text))
            if line.text[0] in BULLETS[:-3] or is_in_list or ends_sentence(above.text) or not is_full:
                return False
        if not upper.is_like(own):
            is_near_in_size = max(upper.size, own.size) < (1.45 if own.is_measured else 1.12) * min(
                upper.size, own.size
            )
            return (
                is_near_in_size
                and is_full
                and (runs_on or (own.is_measured and number > start + 1 and upper.style == own.style))
            )
        if runs_on:
            return is_full or not (upper.style ^ own.style) & MONO
        if (is_caption(line.text) or NOTE.match(line.text)) and (ends_sentence(above.text) or not is_full):
            return False
        if (
            SECTION_NUMBER.match(line.text)
            and SECTION_NUMBER.match(self.lines[start].text)
            and (not is_full or ends_sentence(above.text))
        ):
            return False
        indent = (line.box.left - above.box.left) / size
        is_centred = abs(line.box.left + line.box.right - above.box.left - above.box.right) < size and abs(indent) > 0.3
        if is_centred and (is_full or not ends_sentence(above.text)):
            return True
        if not is_full:
            return (
                not ends_sentence(above.text)
                and abs(indent) < 0.5
                and not (upper.style ^ own.style) & (ITALIC | MONO)
                and self.room_after(number - 1) < first_word + 5 * size
            )
        return (
            (number == start + 1 and not (indent > 0.7 and ends_sentence(above.text) and not MARKER.match(above.text)))
            or abs(indent) < 0.7
            or not ends_sentence(above.text)
        )

    def blocks(self) -> list[Block]:
        starts = [0]
        for number in range(1, len(self.lines)):
            if not self.goes_on(number, starts[-1]):
                starts.append(number)
        return [self.block(start, end) for start, end in pairwise([*starts, len(self.lines)])]

    def block(self, start: int, end: int) -> Block:
        lines = self.lines[start:end]
        own: Type = usual_type(self.types[start:end], [len(line.text) for line in lines])
        return Block("paragraph", lines, size=own.size, style=own.style)


def into_blocks(parts: list[Line | Block]) -> list[Block]:
    blocks: list[Block] = []
    for _, grouped in groupby(parts, type):
        run = list(grouped)
        lines = [part for part in run if isinstance(part, Line)]
        blocks += Flow(lines).blocks() if lines else [part for part in run if isinstance(part, Block)]
    return blocks

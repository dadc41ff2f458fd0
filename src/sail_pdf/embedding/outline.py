"""Where a page's blocks and printed lines lie in its text."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from sail_pdf.layout.text import LETTER, clean_text, count_letters
from sail_pdf.pages.types import Block, Word


class BlockRange(NamedTuple):
    """The characters of a page's text that one block covers."""

    block: int  # its place among the page's blocks
    kind: str
    start: int
    end: int
    header_end: int = 0  # of a table's header rows, if it has any


class LineBox(NamedTuple):
    x: float
    y: float
    width: float
    height: float


def box_around(words: Sequence[Word]) -> LineBox:
    left, top = min(word.x for word in words), min(word.y for word in words)
    right, bottom = max(word.x + word.width for word in words), max(word.y + word.height for word in words)
    return LineBox(left, top, right - left, bottom - top)


def letters_of(words: Sequence[Word]) -> int:
    return count_letters(clean_text(" ".join(word.text for word in words)))


def letters_in(block: Block, words: Sequence[Word]) -> int:
    """How many letters of the page's text are a block's. A formula's own text is markup, so its words are counted."""
    if block.kind == "formula" and block.words is not None:
        return letters_of([words[place] for place in block.words if place < len(words)])
    return count_letters(block.text or "")


def header_rows(block: Block) -> int:
    return len({cell.row for cell in block.cells or () if cell.header and cell.text})


class Outline:
    """Matches blocks and words to the text by counting letters, in which all three agree.

    Blocks or words that do not add up to the text, as after someone has edited that, are ignored.
    """

    def __init__(self, text: str, blocks: Sequence[Block], words: Sequence[Word] = ()) -> None:
        lines = [list(line) for _, line in groupby(words, lambda word: word.line)]
        self.letter_places = [letter.start() for letter in LETTER.finditer(text)] if blocks or lines else []
        line_letters = list(map(letters_of, lines))
        self.line_ends = list(accumulate(line_letters))
        self.line_boxes = list(map(box_around, lines)) if sum(line_letters) == len(self.letter_places) else []
        self.stretches = self.find_stretches(text, blocks, words)

    def find_stretches(self, text: str, blocks: Sequence[Block], words: Sequence[Word]) -> list[BlockRange]:
        block_letters = [letters_in(block, words) for block in blocks]
        if not blocks or sum(block_letters) != len(self.letter_places):
            return []
        ends = [self.end_of_line(text, letters) for letters in accumulate(block_letters[:-1])]
        stretches = []
        for number, (start, end) in enumerate(pairwise([0, *ends, len(text)])):
            if end > start:
                header = "".join(text[start:end].splitlines(keepends=True)[: header_rows(blocks[number])])
                stretches.append(
                    BlockRange(number, blocks[number].kind, start, end, start + len(header) if header else 0)
                )
        return stretches

    def end_of_line(self, text: str, letters: int) -> int:
        """Where the line ends that holds the last of the text's first so many letters."""
        if not letters:
            return 0
        line_break = text.find("\n", self.letter_places[letters - 1])
        return len(text) if line_break < 0 else line_break + 1

    def boxes(self, start: int, end: int) -> list[LineBox]:
        """The lines on which these characters of the text are printed."""
        first = bisect_left(self.line_ends, bisect_left(self.letter_places, start) + 1)
        last = bisect_left(self.line_ends, bisect_left(self.letter_places, end))
        return self.line_boxes[first : last + 1]

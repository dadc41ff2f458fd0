"""Where a page's blocks and printed lines lie in its text."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate, groupby, pairwise
from typing import Any, NamedTuple

from sail_pdf.documents.opening import Row
from sail_pdf.layout.text import LETTER, clean_text, count_letters


class Span(NamedTuple):
    kind: str
    start: int
    end: int
    header_end: int = 0  # of a table's header rows, if it has any


def printed_lines(words: Iterable[Any]) -> list[Row]:
    """Each word has the fields of the pages table's, in order."""
    lines = []
    for _, grouped in groupby(words, lambda word: word[1]):
        texts, _, _, lefts, tops, widths, heights, _ = zip(*grouped, strict=True)
        x, y = min(lefts), min(tops)
        width, height = max(map(sum, zip(lefts, widths, strict=True))), max(map(sum, zip(tops, heights, strict=True)))
        letters = count_letters(clean_text(" ".join(texts)))
        lines.append({"letters": letters, "x": x, "y": y, "width": width - x, "height": height - y})
    return lines


class Outline:
    """Blocks or lines that do not add up to the text, as after someone has edited that, are ignored."""

    def __init__(self, text: str, blocks: list[Row], lines: list[Row]) -> None:
        self.places = [letter.start() for letter in LETTER.finditer(text)] if blocks or lines else []
        self.lines = lines if sum(line["letters"] for line in lines) == len(self.places) else []
        self.line_ends = list(accumulate(line["letters"] for line in self.lines))
        counts = [count_letters(block["text"] or "") for block in blocks]
        self.spans = self.spans_of(text, blocks, counts) if blocks and sum(counts) == len(self.places) else []

    def spans_of(self, text: str, blocks: list[Row], counts: list[int]) -> list[Span]:
        ends = []
        for letters in accumulate(counts[:-1]):  # a block ends with the line of its last letter
            ends.append(text.find("\n", self.places[letters - 1]) + 1 or len(text) if letters else 0)
        spans = []
        for block, (start, end) in zip(blocks, pairwise([0, *ends, len(text)]), strict=True):
            rows = len({cell["row"] for cell in block.get("cells") or () if cell["header"] and cell["text"]})
            header = "".join(text[start:end].splitlines(keepends=True)[:rows])
            spans += [Span(block["kind"], start, end, start + len(header) if rows else 0)] if end > start else []
        return spans

    def boxes(self, start: int, end: int) -> list[Row]:
        """Of the lines on which a stretch of the text is printed."""
        first, last = (
            bisect_left(self.line_ends, bisect_left(self.places, at) + more) for at, more in ((start, 1), (end, 0))
        )
        return self.lines[first : last + 1]

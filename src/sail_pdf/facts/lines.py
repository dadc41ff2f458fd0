"""A page as the eye scans it for a label: lines that run right across, whatever blocks they pass through."""

import re
import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from sail_pdf.pages.types import Page, Word

from .boxes import BoxOnPage, Extent, levelled, place_of
from .dates import folded

GAP = "\t"  # stands in a line's text for a wide gap, which parts its phrases
# In heights of a word:
SAME_LINE = 0.55  # how far the middles of two words on one line may differ
WIDE_GAP = 0.9
REACH_BENEATH = 3.2  # from the middle of a label to that of a value beneath it
CLEAR_SCORE = 0.97  # OCR is seldom wrong about a word that scores so much


@dataclass(eq=False)
class TextLine:
    page: int | None
    index: int  # in the document
    words: list[Word]
    extents: list[Extent]
    text: str = ""
    plain: str = ""  # in lower case and without accents, letter for letter
    starts: list[int] = field(default_factory=list)  # of each word in the text
    above: "TextLine | None" = field(default=None, repr=False)  # on the same page
    below: "TextLine | None" = field(default=None, repr=False)

    @property
    def middle(self) -> float:
        return self.extents[0].middle

    @property
    def is_scanned(self) -> bool:
        return self.words[0].score is not None

    def phrases(self, start: int = 0, end: int | None = None) -> list["Span"]:
        """The runs of words between wide gaps, without those that are only a colon or the like."""
        found = PHRASE.finditer(self.text, start, len(self.text) if end is None else end)
        return [Span(self, *match.span()) for match in found]


PHRASE = re.compile(r"(?:[^\s:.=|]|=(?=[^\W\d]))(?:[^\t]*\S)?")


class Span(NamedTuple):
    """A part of a line's text."""

    line: TextLine
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.line.text[self.start : self.end].replace(GAP, " ")

    @property
    def plain(self) -> str:
        return self.line.plain[self.start : self.end].replace(GAP, " ")

    def _indices(self) -> list[int]:
        places = enumerate(zip(self.line.starts, self.line.words, strict=True))
        return [index for index, (start, word) in places if start < self.end and start + len(word.text) > self.start]

    @property
    def words(self) -> list[Word]:
        return [self.line.words[index] for index in self._indices()]

    @property
    def place(self) -> BoxOnPage:
        return place_of(self.line.page, self.words)

    @property
    def extent(self) -> Extent:
        extents = [self.line.extents[index] for index in self._indices()]
        return Extent(extents[0].left, extents[-1].right, extents[0].middle, max(each.height for each in extents))

    @property
    def is_clear(self) -> bool:
        """Whether it is typed, or was read with hardly any doubt."""
        return all(word.score is None or word.score >= CLEAR_SCORE for word in self.words)

    def beside(self) -> list["Span"]:
        return self.line.phrases(self.end)

    def beneath(self, reach: float = REACH_BENEATH) -> Iterator["Span"]:
        """The phrases in its column, from the nearest down."""
        return self._in_column(lambda line: line.below, reach)

    def overhead(self, reach: float = REACH_BENEATH) -> Iterator["Span"]:
        return self._in_column(lambda line: line.above, reach)

    def _in_column(self, step: Callable[[TextLine], TextLine | None], reach: float) -> Iterator["Span"]:
        extent, line = self.extent, step(self.line)
        while line and abs(line.middle - extent.middle) <= reach * extent.height:
            overlaps = {phrase: _overlap(extent, phrase.extent) for phrase in line.phrases()}
            nearest = max(overlaps, key=overlaps.__getitem__, default=None)
            if nearest and overlaps[nearest] > 0:
                yield nearest
            line = step(line)


def _overlap(one: Extent, other: Extent) -> float:
    return min(one.right, other.right) - max(one.left, other.left)


@cache
def _plain_letter(letter: str) -> str:
    return {"’": "'", "º": "°", "−": "-", "–": "-"}.get(letter) or folded(letter)[:1] or " "


def plain_letters(text: str) -> str:
    """Like `folded`, but as long as the text, so that a place in one is a place in the other."""
    return text.lower() if text.isascii() else "".join(map(_plain_letter, text))


def read_lines(pages: Sequence[Page], mend: Callable[[str], str] = str) -> list[TextLine]:
    """The lines of all the pages. `mend` may put misread letters right in the `plain` text of scanned lines."""
    lines: list[TextLine] = []
    for page in pages:
        above = None
        for placed in _group(page.words or []):
            line = TextLine(page.page, len(lines), [word for word, _ in placed], [extent for _, extent in placed])
            _write_text(line)
            line.plain = mend(plain_letters(line.text)) if line.is_scanned else plain_letters(line.text)
            line.above = above
            if above:
                above.below = line
            lines.append(line)
            above = line
    return lines


def _group(words: Sequence[Word]) -> list[list[tuple[Word, Extent]]]:
    """Words that run the way of most, level with each other once the page's slant is taken out."""
    words = [word for word in words if word.text.strip()]
    if not words:
        return []
    quarter = statistics.mode(round((word.angle or 0) / 90) % 4 for word in words) * 90
    all_slants = [((word.angle or 0) - quarter + 180) % 360 - 180 for word in words]
    slants = [slant for slant in all_slants if abs(slant) <= 45]
    words = [word for word, slant in zip(words, all_slants, strict=True) if abs(slant) <= 45]
    angle = quarter + statistics.fmean(slants, [len(word.text) for word in words])
    lines: list[list[tuple[Word, Extent]]] = []
    for word, extent in sorted(((word, levelled(word, angle)) for word in words), key=lambda pair: pair[1].middle):
        if lines and _is_level(extent, [other for _, other in lines[-1]]):
            lines[-1].append((word, extent))
        else:
            lines.append([(word, extent)])
    return [sorted(line, key=lambda pair: pair[1].left) for line in lines]


def _is_level(extent: Extent, line: list[Extent]) -> bool:
    central = line[len(line) // 2]
    if extent.middle - central.middle > SAME_LINE * max(min(extent.height, central.height), 0.6 * central.height):
        return False
    return not any(_overlap(extent, other) > extent.height for other in line[:3])


def _write_text(line: TextLine) -> None:
    pieces, length = [], 0
    for index, (word, extent) in enumerate(zip(line.words, line.extents, strict=True)):
        if index:
            before = line.extents[index - 1]
            pieces.append(GAP if extent.left - before.right > WIDE_GAP * min(extent.height, before.height) else " ")
            length += 1
        line.starts.append(length)
        pieces.append(word.text)
        length += len(word.text)
    line.text = "".join(pieces)

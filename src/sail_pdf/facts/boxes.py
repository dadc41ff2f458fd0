"""Where things are printed."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable
from typing import NamedTuple

from sail_pdf.pages.types import Block, Page, Word


class BoxOnPage(NamedTuple):
    """A box on a page, in points from its top left as a viewer shows it."""

    page: int | None = None
    x: float | None = None
    y: float | None = None
    width: float | None = None
    height: float | None = None


class Extent(NamedTuple):
    """A word's box on a page that has been turned so that its lines are level."""

    left: float
    right: float
    middle: float  # from the top
    height: float


def place_of(page: int | None, words: Iterable[Word]) -> BoxOnPage:
    words = list(words)
    if not words:
        return BoxOnPage(page)
    left, top = min(word.x for word in words), min(word.y for word in words)
    right, bottom = max(word.x + word.width for word in words), max(word.y + word.height for word in words)
    return BoxOnPage(page, left, top, round(right - left, 2), round(bottom - top, 2))


def levelled(word: Word, degrees: float) -> Extent:
    """The word's extent where the writing runs at this angle."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    x, y = word.x + word.width / 2, word.y + word.height / 2
    length, height = (word.width, word.height) if abs(cos) > abs(sin) else (word.height, word.width)
    along = x * cos + y * sin
    return Extent(along - length / 2, along + length / 2, y * cos - x * sin, height)


def words_of_cells(page: Page, table: Block) -> list[list[Word]]:
    """Each cell's words. Rows of format 2 do not say which they are, so there they are matched by their text."""
    words, cells = page.words or [], table.cells or []
    if any(cell.words for cell in cells):
        return [[words[index] for index in cell.words or ()] for cell in cells]
    unused: dict[str, deque[Word]] = defaultdict(deque)
    for word in words:
        x, y = word.x + word.width / 2, word.y + word.height / 2
        if table.x <= x <= table.x + table.width and table.y <= y <= table.y + table.height:
            unused[word.text].append(word)
    return [[unused[text].popleft() for text in cell.text.split() if unused[text]] for cell in cells]

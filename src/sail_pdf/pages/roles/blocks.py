"""Blocks as the pages table stores them, and as they lie on their page once that is upright."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from sail_pdf.layout.typeface import Type
from sail_pdf.layout.words import BOLD, COLOURED, GAPPED, ITALIC, MONO

STYLES = {"bold": BOLD, "italic": ITALIC, "mono": MONO, "coloured": COLOURED, "gapped": GAPPED}
SCANNED, MARKED = "scanned", "marked"  # its size is a guess; the file's tags or bookmarks call it a heading


class StoredBlock(NamedTuple):
    kind: str
    level: int | None
    text: str
    x: float
    y: float
    width: float
    height: float
    cells: list[Any] | None
    size: float | None  # of its type. None where its kind is settled by its page: tables, figures and the like
    style: str | None


class StoredPage(NamedTuple):
    number: int
    width: float
    height: float
    rotation: int
    blocks: list[StoredBlock]


@dataclass(eq=False)
class Part:
    """A block whose role is being found."""

    page: int
    page_height: float
    left: float
    top: float
    right: float
    bottom: float
    text: str
    type: Type
    is_marked: bool
    kind: str
    level: int | None = None

    @property
    def lines(self) -> int:
        return self.text.count("\n") + 1

    @staticmethod
    def of(block: StoredBlock, page: StoredPage) -> "Part":
        left, top, right, bottom = block.x, block.y, block.x + block.width, block.y + block.height
        width, height = page.width, page.height
        for _ in range(page.rotation // 90):
            left, top, right, bottom, width, height = height - bottom, left, height - top, right, height, width
        words = (block.style or "").split()
        own = Type(block.size or 1, sum(STYLES.get(word, 0) for word in words), SCANNED in words)
        kind = "paragraph" if block.size else block.kind
        return Part(page.number, height, left, top, right, bottom, block.text, own, MARKED in words, kind)

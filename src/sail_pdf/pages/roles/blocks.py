"""Blocks as the pages table stores them, and as they lie on their page once that is upright."""

from dataclasses import dataclass

from sail_pdf.layout.typeface import Type
from sail_pdf.layout.words import BOLD, COLOURED, GAPPED, ITALIC, MONO

from ..types import Block, Page

STYLES = {"bold": BOLD, "italic": ITALIC, "mono": MONO, "coloured": COLOURED, "gapped": GAPPED}
SCANNED, MARKED = "scanned", "marked"  # its size is a guess; the file's tags or bookmarks call it a heading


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
    def of(block: Block, page: Page) -> "Part":
        left, top, right, bottom = block.x, block.y, block.x + block.width, block.y + block.height
        width, height = page.width or 1, page.height or 1
        for _ in range((page.rotation or 0) // 90):
            left, top, right, bottom, width, height = height - bottom, left, height - top, right, height, width
        words = (block.style or "").split()
        own = Type(block.size or 1, sum(STYLES.get(word, 0) for word in words), SCANNED in words)
        kind = "paragraph" if block.size else block.kind
        return Part(page.page or 0, height, left, top, right, bottom, block.text, own, MARKED in words, kind)

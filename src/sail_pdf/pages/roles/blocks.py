"""Blocks as the pages table stores them, and as they lie on their page once that is upright."""

from dataclasses import dataclass

from sail_pdf.layout.typeface import Type
from sail_pdf.layout.words import BOLD, COLOURED, ITALIC, MONO

from ..types import Block, Page

STYLES = {"bold": BOLD, "italic": ITALIC, "mono": MONO, "coloured": COLOURED}
SCANNED, MARKED = "scanned", "marked"  # its size is a guess; the file's tags or bookmarks call it a heading
SEEN = "seen:"  # goes before the kind that the model gave it
NEARLY_HEADING = "nearly:heading"  # the model's second choice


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
    is_text: bool  # tables, figures and the like are settled by their page
    is_marked: bool
    is_nearly_heading: bool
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
        style = (block.style or "").split()
        seen = [word.removeprefix(SEEN) for word in style if word.startswith(SEEN)]
        return Part(
            page.page or 0,
            height,
            *(left, top, right, bottom),
            block.text,
            Type(block.size or 1, sum(STYLES.get(word, 0) for word in style), SCANNED in style),
            is_text=bool(block.size),
            is_marked=MARKED in style,
            is_nearly_heading=NEARLY_HEADING in style,
            kind=seen[0] if seen else block.kind,  # rows from before the model have only their settled kind
        )

"""A document's blocks without its pages: no margins, and paragraphs and tables joined where a break has parted them."""

from collections.abc import Iterable

from sail_pdf.layout.scripts import CJK
from sail_pdf.layout.wording import ends_sentence

from .continued import continue_table, is_aside
from .passages import Passage, Piece, shape_of
from .types import Block, Page

__all__ = ["Passage", "Piece", "flow_of", "shape_of"]

UNREAD = ("error", "skipped", "unreadable")  # the statuses of pages that lack some of their text
FLOATING = ("footnote", "figure", "caption", "table")  # a sentence may run on past these
PICTURES = ("figure", "formula")  # these count even if they have no text
SAME_SIZE = 0.12  # sizes of type that differ by a smaller share are those of one paragraph
SHORT_LINE, LONG_LINE, TWO_LINES = 35, 60, 120  # characters


def blocks_of(page: Page) -> list[Block]:
    """A page that was read without layout is one paragraph."""
    blocks = page.blocks or [Block("paragraph", None, page.text or "", 0, 0, 0, 0)]
    return [block for block in blocks if block.kind != "margin" and (block.text or block.kind in PICTURES)]


def type_of(block: Block) -> set[str]:
    """The words of its style that describe its type. Those with a colon are what the layout model took it for."""
    return {word for word in (block.style or "").split() if ":" not in word}


def runs_on(before: Passage, piece: Piece) -> bool:
    """Whether a block goes on with a paragraph that the end of a column or a page has cut."""
    (last_page, last), block = before.pieces[-1], piece.block
    if block.kind != "paragraph" or before.kind not in ("paragraph", "item") or ends_sentence(last.text):
        return False
    if not last.size or not block.size or abs(last.size / block.size - 1) > SAME_SIZE:
        return False
    is_elsewhere = piece.page is not last_page or block.y < last.y
    has_lines = "\n" in last.text
    if block.text[0].islower():
        is_long = has_lines or len(last.text) > SHORT_LINE
        return (is_elsewhere and is_long) or (before.kind == "paragraph" and has_lines)
    is_cut_short = has_lines and (last.text[-1].isalpha() or last.text[-1] in ",-") and type_of(last) == type_of(block)
    is_sentence = len(block.text) > LONG_LINE or ends_sentence(block.text)
    is_prose = is_sentence and (len(last.text) > TWO_LINES or CJK.match(block.text) is not None)
    return is_elsewhere and is_cut_short and is_prose


def flow_of(pages: Iterable[Page]) -> list[Passage]:
    """Join the blocks of a document's pages into passages.

    Args:
        pages: The pages of one document, in order.

    Returns:
        The passages in reading order. One of the kind "page" marks where a page begins, unless that is within a
        paragraph.

    Example:
        tables = [passage.cells for passage in flow_of(pages) if passage.cells]
    """
    flow: list[Passage] = []
    text: Passage | None = None  # the last paragraph and the last table, if they may still go on
    table: Passage | None = None
    for page in pages:
        start = Passage("page", page.page or 0)
        flow.append(start)
        if page.status in UNREAD and not blocks_of(page):  # what it holds would lie between the parts
            text = table = None
        taken = continue_table(table, page) if table else []
        for block in (block for block in blocks_of(page) if block not in taken):
            piece = Piece(page, block)
            if text and runs_on(text, piece):
                if text.pieces[-1].page is not page:
                    flow.remove(start)  # the text itself will show where the page begins
                passage = text
                passage.pieces.append(piece)
            else:
                passage = Passage.of(piece)
                flow.append(passage)
            if not is_aside(block):
                table = passage if passage.cells else None
            if block.kind not in FLOATING:
                text = passage
    return flow

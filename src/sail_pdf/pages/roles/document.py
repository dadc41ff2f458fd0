"""Settle the kind and level of every block of a document."""

from itertools import pairwise

from sail_pdf.layout.typeface import Type, usual_type

from ..types import Block, Page
from .blocks import Part
from .headings import mark_headings
from .margins import mark_margins

# In sizes of an item's type: the least step to a deeper level, and the step beyond which another column begins.
LEAST_INDENT, OTHER_COLUMN = 0.7, 8


def body_type(parts: list[Part]) -> Type:
    texts = [part for part in parts if part.is_text]
    return usual_type([part.type for part in texts], [len(part.text) for part in texts])


def set_item_levels(parts: list[Part]) -> None:
    """An item's level is how deep its list is nested."""
    indents: list[float] = []
    for before, part in pairwise([None, *parts]):
        if part is None or part.kind != "item":
            continue
        if before is None or before.kind != "item" or part.left > indents[-1] + OTHER_COLUMN * part.type.size:
            indents = []
        indents = [*(left for left in indents if left < part.left - LEAST_INDENT * part.type.size), part.left]
        part.level = len(indents)


def with_roles(pages: list[Page]) -> list[list[Block]]:
    """Give each page's blocks with their final kinds and levels. Run again on its result, it gives the same.

    Args:
        pages: The pages of one document, in order.

    Example:
        pages = [replace(page, blocks=blocks) for page, blocks in zip(pages, with_roles(pages))]
    """
    by_page = [[Part.of(block, page) for block in page.blocks or ()] for page in pages]
    everything = [part for parts in by_page for part in parts]
    body = body_type(everything)
    mark_margins(by_page, body)
    flow = [part for part in everything if part.kind != "margin"]
    mark_headings(flow, body)
    set_item_levels(flow)
    return [
        [block._replace(kind=part.kind, level=part.level) for block, part in zip(page.blocks or (), parts, strict=True)]
        for page, parts in zip(pages, by_page, strict=True)
    ]

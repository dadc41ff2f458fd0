"""Give every block of a document its kind and level."""

import re
from itertools import pairwise

from sail_pdf.layout.typeface import Type, usual_type
from sail_pdf.layout.wording import CAPTION, MARKER, is_caption
from sail_pdf.layout.words import MONO

from ..types import Block, Page
from .blocks import Part
from .headings import mark_headings
from .margins import mark_margins

FOOTNOTE_MARK = re.compile(r"\(?[⁰¹²³⁴-⁹*†‡ᵃ-ᶻ]|\d{1,3}(?![\d.,%)]) ?\D")
CODE_SIGNS = re.compile(r"[{};]$|^\s*(?:def|class|import|return|#include|\$) |\w\(.*\)$| == ", re.MULTILINE)


def body_type(parts: list[Part]) -> Type:
    texts = [part for part in parts if part.kind == "paragraph"]
    return usual_type([part.type for part in texts], [len(part.text) for part in texts])


def mark_asides(parts: list[Part], body: Type) -> None:
    """Captions, code and footnotes, on one page."""
    for before, part in pairwise([None, *parts]):
        if part is None or part.kind != "paragraph" or part.is_marked:
            continue
        is_close = before is not None and part.top - before.top > 0 and part.top - before.bottom < 1.2 * part.type.size
        is_small = body.is_larger_than(part.type)
        if is_caption(part.text) or (
            before and is_close and before.kind == "caption" and CAPTION.fullmatch(before.text.rstrip(".:"))
        ):
            part.kind = "caption"
        elif part.type.style & MONO and (not body.style & MONO or len(CODE_SIGNS.findall(part.text)) > part.lines / 3):
            part.kind = "code"
        elif is_small and part.bottom > 0.6 * part.page_height and FOOTNOTE_MARK.match(part.text):
            is_above_text = any(
                other.top > part.top
                and other.left < part.right
                and other.right > part.left
                and other.kind == "paragraph"
                and not body.is_larger_than(other.type)
                for other in parts
            )
            part.kind = "paragraph" if is_above_text else "footnote"
        elif is_small and before and is_close and before.kind == "footnote":
            part.kind = "footnote"


def mark_items(parts: list[Part]) -> None:
    """An item's level is how deep its list is nested."""
    indents: list[float] = []
    for before, part in pairwise([None, *parts]):
        if part is None or part.kind != "paragraph" or not MARKER.match(part.text) or len(part.text) < 3:
            continue
        if before is None or before.kind != "item" or part.left > indents[-1] + 8 * part.type.size:
            indents = []
        indents = [*(left for left in indents if left < part.left - 0.7 * part.type.size), part.left]
        part.kind, part.level = "item", len(indents)


def with_roles(pages: list[Page]) -> list[list[Block]]:
    """Each page's blocks. The pages are in order."""
    parts = [[Part.of(block, page) for block in page.blocks or ()] for page in pages]
    body = body_type([part for own in parts for part in own])
    mark_margins(parts, body)
    inner = [[part for part in own if part.kind != "margin"] for own in parts]
    for own in inner:
        mark_asides(own, body)
    mark_headings(flow := [part for own in inner for part in own], body)
    mark_items(flow)
    return [
        [block._replace(kind=part.kind, level=part.level) for block, part in zip(page.blocks or (), own, strict=True)]
        for page, own in zip(pages, parts, strict=True)
    ]

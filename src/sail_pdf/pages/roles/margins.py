"""Settle running heads and feet by what a document repeats from page to page, which the model cannot see."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sail_pdf.layout.typeface import Type
from sail_pdf.layout.wording import FOLIO, SCALE_NOTE, is_caption

from .blocks import Part

EDGE = 0.17  # of a page's height
SAME_PLACE = 0.015  # of a page's height
OUTERMOST, MOST_LINES = 5, 3  # blocks at each edge that may be margins, and lines in each
APART = 0.9  # sizes of its type, between a margin and the text
TITLE_SIZE = 1.25  # times the body's; running heads are smaller
FRONT_MATTER = 40  # pages, by which a printed page number may differ from the page's place in the file
NUMBER = re.compile(r"\d{1,9}")
# A short name with a number, such as "Invoice 1001" or "Order no. 17".
NUMBERED_NAME = re.compile(r"(?!(?:page|seite|página|p\.) )(?:[^\W\d]+[.:]? ){1,3}[#A-Z/-]*\d[\d/-]*", re.IGNORECASE)
TITLE_GAP = 4  # sizes of its type, between a table and a line that names it
FEWEST_PAGES = 4  # for a document to show where its margins lie


class EdgeBlock(NamedTuple):
    part: Part
    is_at_top: bool
    is_apart: bool

    @property
    def place(self) -> float:
        return self.part.top / self.part.page_height


def outermost(parts: list[Part]) -> Iterator[EdgeBlock]:
    """The short blocks at a page's top and bottom, from the edge inwards."""
    for is_at_top in (True, False):
        spans = sorted(
            (part.top, part.bottom, number)
            if is_at_top
            else (part.page_height - part.bottom, part.page_height - part.top, number)
            for number, part in enumerate(parts)
        )
        for _, end, number in spans[:OUTERMOST]:
            part = parts[number]
            if end > EDGE * part.page_height or part.lines > MOST_LINES or part.kind == "table":
                break
            inner = min((start for start, *_ in spans if start > end - 0.3 * part.type.size), default=part.page_height)
            if part.is_text and not is_caption(part.text) and not SCALE_NOTE.match(part.text):
                yield EdgeBlock(part, is_at_top, inner - end > APART * part.type.size)


def is_serial(part: Part) -> bool:
    """Whether a block names its page's own document, as "Invoice 1001" does, by a number that counts no pages."""
    if not NUMBERED_NAME.fullmatch(part.text):
        return False
    offset = abs(int(NUMBER.findall(part.text)[-1]) - part.page)
    return part.kind == "heading" or offset > (FRONT_MATTER if part.kind == "margin" else 0)


def keys_of(part: Part) -> set[str]:
    """What stays the same from page to page: the whole text, or all but a number that counts the pages."""
    text = "".join(part.text.casefold().split())
    counted = (
        f"{text[: number.start()]}<{int(number[0]) - part.page}>{text[number.end() :]}"
        for number in NUMBER.finditer(text)
    )
    return {text} if is_serial(part) else {text, *counted}


def repeated(candidates: list[EdgeBlock], pages: int, body: Type) -> set[Part]:
    """The blocks that stand in one place on several pages. A title that slides or forms repeat is no margin."""
    alike = defaultdict(list)
    for candidate in candidates:
        for key in keys_of(candidate.part):
            alike[candidate.is_at_top, key].append(candidate)
    found: set[Part] = set()
    for group in alike.values():
        usual = sorted(candidate.place for candidate in group)[len(group) // 2]
        level = [candidate for candidate in group if abs(candidate.place - usual) < SAME_PLACE]
        parts = [candidate.part for candidate in level]
        is_large, are_headings = (
            parts[0].type.size > TITLE_SIZE * body.size,
            all(part.kind == "heading" for part in parts),
        )
        is_modest = not is_large and 2 * sum(candidate.is_apart for candidate in level) >= len(level)
        is_frequent = len({part.page for part in parts}) >= (2 if is_modest else max(3, 0.6 * pages))
        if is_frequent and not (is_large and are_headings):
            found.update(parts)
    return found


def pages_with_one_like(part: Part, margins: dict[tuple[int, int], set[int]]) -> int:
    height, size = spot_of(part)
    return len(set().union(*(margins.get((height + shift, size), ()) for shift in (-1, 0, 1))))


def spot_of(part: Part) -> tuple[int, int]:
    """Its height on the page and the size of its type, roughly."""
    return round(part.top / 3), round(part.type.size)


def names_a_table(part: Part, parts: list[Part]) -> bool:
    """Whether a line stands just above a table, and is no page number."""
    gaps = (table.top - part.bottom for table in parts if table.kind == "table")
    return not FOLIO.fullmatch(part.text) and any(0 <= gap < TITLE_GAP * part.type.size for gap in gaps)


def mark_margins(pages: list[list[Part]], body: Type) -> None:
    """Each page has its blocks with the kinds that the model gave them."""
    candidates = [candidate for parts in pages for candidate in outermost(parts)]
    sure = repeated(candidates, len(pages), body)
    texts = [part for parts in pages for part in parts if part.is_text]
    serials = {part for part in texts if len(pages) > 1 and part not in sure and is_serial(part)}
    spots = defaultdict(set)
    for part in texts:
        if part in sure or (part.kind == "margin" and part not in serials):
            part.kind = "margin"
            spots[spot_of(part)].add(part.page)
        elif part.kind == "margin":
            part.kind = "paragraph"

    # A head that names its section changes too often to be repeated, but keeps its place.
    for part, _, is_apart in candidates:
        is_usual = pages_with_one_like(part, spots) >= max(2, 0.4 * len(pages))
        if is_apart and part.lines == 1 and is_usual and part not in serials:
            part.kind = "margin"
    for part in texts:
        is_alone = len(pages) >= FEWEST_PAGES and part not in sure and pages_with_one_like(part, spots) < 2
        if part.kind == "margin" and is_alone and not FOLIO.fullmatch(part.text):
            part.kind = "paragraph"

    for parts in pages:
        for part in parts:
            if part.kind == "margin" and part not in sure and names_a_table(part, parts):
                part.kind = "paragraph"

    # Where most pages would be left empty, as with tickets or labels, what they repeat is their text.
    emptied = [parts for parts in pages if parts and all(part.kind == "margin" for part in parts)]
    if 2 * len(emptied) > len(pages):
        for parts in emptied:
            for part in parts:
                part.kind = "margin" if FOLIO.fullmatch(part.text) and len(parts) > 1 else "paragraph"
    # A page's only text is not left out of exports and searches on the model's word alone.
    for parts in emptied:
        for part in parts:
            if part not in sure and not FOLIO.fullmatch(part.text):
                part.kind = "paragraph"

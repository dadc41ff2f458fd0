"""What stands above a block: the last heading, and for a table the words that say what it is."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sail_pdf.pages.types import Block, Page

NOT_EMBEDDED = ("margin", "contents")
CAPTION_WORDS = 24  # a title with its units; a longer paragraph is prose
SENTENCE_WORDS = 8  # a longer paragraph that ends in a full stop is prose too
CAPTION_BLOCKS = 5  # a name, a title, a date, a line of units and the label of the first rows
HEADINGS = 2  # the nearest ones; those further out hold for too many tables to tell them apart
SENTENCE_END = re.compile(r"(?<=[a-z0-9)][.!?]) (?=[A-Z])")
ANNOUNCES_TABLE = re.compile(r":$|\b[Tt]ab(?:le|el)")


class Above(NamedTuple):
    """What the pages before a page hand on to it."""

    heading: str | None = None  # the last one, however far back
    headings: tuple[str, ...] = ()  # those in force at the end of the page before, if they are printed on it
    caption: tuple[str, ...] = ()  # the lines for a table that begins the page


def one_line(text: str | None) -> str:
    return " ".join((text or "").split())


def is_prose(block: Block) -> bool:
    text = one_line(block.text)
    most_words = SENTENCE_WORDS if text.endswith(".") else CAPTION_WORDS
    return block.kind == "paragraph" and len(text.split()) > most_words


def caption_at(blocks: Sequence[Block], place: int) -> list[str]:
    """The short blocks just above a place, after the sentence that announces a table, if there is one."""
    lines: list[str] = []
    for block in reversed(blocks[max(0, place - CAPTION_BLOCKS) : place]):
        if block.kind not in ("heading", "caption", "paragraph"):
            break
        if is_prose(block):
            last_sentence = SENTENCE_END.split(one_line(block.text))[-1]
            if ANNOUNCES_TABLE.search(last_sentence):
                lines.insert(0, last_sentence)
            break
        lines.insert(0, one_line(block.text))
    return lines


def headings_at(blocks: Sequence[Block], place: int) -> list[str]:
    """The headings of this page under which a place lies, from the outermost in."""
    open_headings: list[Block] = []
    for block in blocks[:place]:
        if block.kind == "heading":
            open_headings = [outer for outer in open_headings if (outer.level or 0) < (block.level or 0)]
            open_headings.append(block)
    return [one_line(block.text) for block in open_headings[-HEADINGS:]]


def lines_above(body: Sequence[Block], place: int, above: Above) -> list[str]:
    """The headings and the caption of a table at this place among a page's blocks, less its margins."""
    headings, caption = headings_at(body, place), caption_at(body, place)
    if place == 0:
        return list(above.caption)
    following = body[place + 1] if place + 1 < len(body) else None
    if following and following.kind == "caption" and body[place - 1].kind != "caption":
        caption = [one_line(following.text)]  # it is printed below its table
    # A page that opens with a table's title starts afresh, even if the title was not taken for a heading.
    opens_page = len(caption) >= place
    if not headings and not opens_page:
        headings = list(above.headings)
    return list(dict.fromkeys([*headings, *caption]))


def table_contexts(blocks: Sequence[Block], above: Above) -> dict[int, list[str]]:
    """The lines that say what each table is, by its place among a page's blocks."""
    places = [place for place, block in enumerate(blocks) if block.kind not in NOT_EMBEDDED]
    body = [blocks[place] for place in places]
    return {
        place: lines_above(body, place_in_body, above)
        for place_in_body, place in enumerate(places)
        if blocks[place].kind == "table"
    }


def handed_on(blocks: Sequence[Block], above: Above) -> Above:
    """What a page hands on to the next."""
    body = [block for block in blocks if block.kind not in NOT_EMBEDDED]
    headings = headings_at(body, len(body))
    ends_in_table = bool(body) and body[-1].kind == "table"
    caption = lines_above(body, len(body) - 1 if ends_in_table else len(body), above) if body else []
    return Above(headings[-1] if headings else above.heading, tuple(headings), tuple(caption))


def above_each(pages: Iterable[Page]) -> Iterator[Above]:
    """What stands above each of a document's pages, which are given in order.

    Only the kind, level and text of their blocks are read.
    """
    above = Above()
    for page in pages:
        yield above
        above = handed_on(page.blocks or (), above)

"""What the text around a table says about it: its caption, and its note of scale."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sail_pdf.pages.flow import Passage, flow_of, shape_of
from sail_pdf.pages.types import Page

from .scales import ScaleNote, holds_for_all_tables, is_only_a_note, read_note

LEAD_IN_BLOCKS = 6  # a title, a subtitle, a date and a note may each be a block
LONGEST_TITLE = 200  # letters
LONGEST_CAPTION = 400
SENTENCE_END = re.compile(r"(?<=[a-z)]{2}[.!?]) (?=[A-Z])")


class Surrounded(NamedTuple):
    table: Passage
    caption: str | None
    note: ScaleNote | None  # the table's own
    general_note: ScaleNote | None  # the document's or the page's
    goes_on: bool  # with the table before it, as the liabilities of a balance sheet may after its assets


def _text(passage: Passage) -> str:
    return " ".join(piece.block.text for piece in passage.pieces).replace("\n", " ")


def _running_notes(pages: Sequence[Page]) -> dict[int | None, ScaleNote | None]:
    """By page. A note that heads page after page is taken for a running head, and so is not in the flow."""
    margins = ((page, block) for page in pages for block in page.blocks or () if block.kind == "margin")
    return {page.page: read_note(block.text) for page, block in margins if read_note(block.text)}


def tables_of(pages: Sequence[Page]) -> Iterator[Surrounded]:
    passages = [passage for passage in flow_of(pages) if passage.pieces]
    document_note, running_notes = None, _running_notes(pages)
    page_notes = dict(running_notes)
    previous: Surrounded | None = None
    lead_in: list[Passage] = []
    for place, passage in enumerate(passages):
        if not passage.cells:
            lead_in.append(passage)
            text = _text(passage)
            if not read_note(text):
                continue
            general = next(filter(holds_for_all_tables, SENTENCE_END.split(text)), None)
            if general:
                document_note = read_note(general)
            elif is_only_a_note(text.rpartition(" (")[2]):
                page_notes[passage.page] = read_note(text)
                if _heads_a_chapter(passages[place + 1 : place + 4]):
                    document_note = read_note(text)
            continue
        following = passages[place + 1] if place + 1 < len(passages) else None
        near = _near(lead_in, passage)
        note = _note_in(near) or _note_beneath(following, passages[place + 2 : place + 3])
        goes_on = previous is not None and _is_more_of(previous.table, passage, lead_in)
        if note is None and previous and goes_on:
            note = previous.note or _note_in_header(previous.table)
        if note is None and not any(map(_is_prose, near)) and (previous is None or previous.table.page < passage.page):
            note = running_notes.get(passage.page)
        general_note = page_notes.get(passage.page, document_note)
        previous = Surrounded(passage, _caption(near, following), note, general_note, goes_on)
        yield previous
        lead_in = []


def _heads_a_chapter(following: list[Passage]) -> bool:
    """A note that is followed by prose, and not by its own table, is for all the tables to come."""
    return any(map(_is_prose, itertools.takewhile(lambda passage: not passage.cells, following)))


def _near(lead_in: list[Passage], table: Passage) -> list[Passage]:
    """The blocks that lead to a table, from the nearest up, as far as the first long paragraph."""
    near: list[Passage] = []
    for passage in reversed(lead_in[-LEAD_IN_BLOCKS:]):
        is_on_its_page = passage.pieces[-1].page.page == table.page
        if passage.kind in ("footnote", "figure", "formula"):
            continue
        if not is_on_its_page and not _text(passage).endswith((":", ")")):
            break
        near.append(passage)
        if not is_on_its_page or _is_prose(passage):
            break
    return near


def _is_prose(passage: Passage) -> bool:
    text = _text(passage)
    return len(text) > LONGEST_TITLE or (text.endswith((".", ":")) and len(text.split()) > 8)


def _note_in(near: list[Passage]) -> ScaleNote | None:
    sentences = (sentence for passage in near for sentence in reversed(SENTENCE_END.split(_text(passage))))
    return next(filter(None, map(read_note, sentences)), None)


def _note_beneath(following: Passage | None, after_that: list[Passage]) -> ScaleNote | None:
    """Unless it leads to another table."""
    if following is None or following.cells or any(passage.cells for passage in after_that):
        return None
    text = _text(following)
    return read_note(text) if following.kind == "caption" or is_only_a_note(re.sub(r"^\w+:", "", text)) else None


def _note_in_header(table: Passage) -> ScaleNote | None:
    corner = (cell.text for cell in table.cells if cell.column == 0 and cell.row < 4)
    return next((read_note(text) for text in corner if is_only_a_note(text)), None)


def _is_more_of(before: Passage, table: Passage, between: list[Passage]) -> bool:
    """One statement may come as several tables, with at most the titles of its sections between them."""
    if table.page != before.pieces[-1].page.page or any(map(_is_prose, between)) or len(between) > 2:
        return False
    headers = [
        [cell.text for cell in each.cells if cell.header and cell.column and cell.text] for each in (before, table)
    ]
    is_headless = not headers[1] and shape_of(table.cells)[1] == shape_of(before.cells)[1]
    return is_headless or (not between and bool(set(headers[0]) & set(headers[1])))


def _caption(near: list[Passage], following: Passage | None) -> str | None:
    """A caption above or beneath, or else the sentence that leads to the table, or else the nearest title."""
    titles = [passage for passage in near if not is_only_a_note(_text(passage))]
    has_caption_above = any(passage.kind == "caption" for passage in titles)
    if following and following.kind == "caption" and not has_caption_above and _text(following).lower()[:3] == "tab":
        return _text(following)[:LONGEST_CAPTION]
    if titles and _text(titles[0]).endswith(":") and titles[0].kind != "caption":
        return SENTENCE_END.split(_text(titles[0]))[-1][:LONGEST_CAPTION]
    marked = [passage for passage in titles if passage.kind in ("caption", "heading")]
    chosen = next(iter(marked or [passage for passage in titles if not _is_prose(passage)]), None)
    return _text(chosen)[:LONGEST_CAPTION] if chosen else None

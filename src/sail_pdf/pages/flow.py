"""A document's blocks without its pages: no margins, and paragraphs and tables joined where a break has parted them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from sail_pdf.layout.scripts import CJK
from sail_pdf.layout.wording import ends_sentence

from .types import Block, Cell

CONTINUED = re.compile(r"\bcontinued\b|\bcont(?:'d|\.)|\bFortsetzung\b|\bsuite\b", re.IGNORECASE)
FLOATING = ("footnote", "figure", "caption", "table")  # a sentence may run on past these


@dataclass(eq=False)
class Passage:
    kind: str  # a block's, or "page" where one begins
    page: int
    level: int | None = None
    last: Block | None = None  # of those that it is made of
    last_page: int = 0
    pieces: list[tuple[int, str]] = field(default_factory=list)  # its text, by page
    cells: list[Cell] = field(default_factory=list)


def shape_of(cells: list[Cell]) -> tuple[int, int]:
    return max(cell.row + cell.rows for cell in cells), max(cell.column + cell.columns for cell in cells)


def header_of(cells: list[Cell]) -> list[str]:
    return [re.sub(r"\W", "", CONTINUED.sub("", cell.text)) for cell in cells if cell.header]


def runs_on(before: Passage, block: Block, page: int) -> bool:
    last = before.last
    if last is None or block.kind != "paragraph" or before.kind not in ("paragraph", "item"):
        return False
    if ends_sentence(last.text) or not last.size or not block.size or abs(last.size / block.size - 1) > 0.12:
        return False
    is_elsewhere, has_lines = page > before.last_page or block.y < last.y, "\n" in last.text
    if block.text[0].islower():
        return (is_elsewhere and (has_lines or len(last.text) > 35)) or (before.kind == "paragraph" and has_lines)
    is_cut_short = has_lines and (last.text[-1].isalpha() or last.text[-1] in ",-") and last.style == block.style
    is_prose = (len(block.text) > 60 or ends_sentence(block.text)) and (len(last.text) > 120 or CJK.match(block.text))
    return is_elsewhere and is_cut_short and bool(is_prose)


def table_goes_on(before: Passage, block: Block, cells: list[Cell], page: int) -> bool:
    """Beneath the same header, or as wide as it was and with no header of its own."""
    if before.last is None or page != before.last_page + 1 or shape_of(cells)[1] != shape_of(before.cells)[1]:
        return False
    if header_of(cells) == header_of(before.cells):
        return True
    return not header_of(cells) and abs(block.width - before.last.width) < 0.25 * block.width


def extend_table(table: Passage, cells: list[Cell]) -> None:
    body = [cell for cell in cells if not cell.header]
    shift = shape_of(table.cells)[0] - min((cell.row for cell in body), default=0)
    table.cells += [cell._replace(row=cell.row + shift) for cell in body]


def flow_of(pages: Iterable[tuple[int, list[Block]]]) -> list[Passage]:
    flow: list[Passage] = []
    text = table = None  # the last passages that may still go on
    for page, blocks in pages:
        flow.append(start := Passage("page", page))
        for block in (block for block in blocks if block.kind != "margin" and block.text):
            cells = [Cell(*cell) for cell in block.cells or ()]
            if cells and table and table_goes_on(table, block, cells, page):
                extend_table(own := table, cells)
            elif text and runs_on(text, block, page):
                if page > (own := text).last_page and start in flow[-20:]:
                    flow.remove(start)  # the text itself will show where the page begins
                own.pieces.append((page, block.text))
            else:
                flow.append(own := Passage(block.kind, page, block.level, pieces=[(page, block.text)], cells=cells))
            own.last, own.last_page = block, page
            is_aside = block.kind == "footnote" or (len(block.text) < 200 and CONTINUED.search(block.text))
            table = own if cells else table if is_aside else None
            text = text if block.kind in FLOATING else own
    return flow

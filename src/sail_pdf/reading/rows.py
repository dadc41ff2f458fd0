"""What reading a page yields."""

from dataclasses import replace
from functools import cache
from itertools import groupby

import numpy as np

from sail_pdf.documents.page import OpenPage
from sail_pdf.layout import words as laid_out
from sail_pdf.layout.pairs import around, overlapping
from sail_pdf.layout.text import clean_text
from sail_pdf.layout.wording import title_key
from sail_pdf.pages.roles.blocks import MARKED, SCANNED, STYLES
from sail_pdf.pages.roles.document import with_roles
from sail_pdf.pages.types import Block, Cell, Page, Word

# Values of `revision`. The last two go up when pages are read better, so that --refresh finds the older rows.
STORED_TEXT, LAYER_UNCHECKED, REVISION = 1, 2, 3

WORD_STYLES = {
    "bold": laid_out.BOLD,
    "italic": laid_out.ITALIC,
    "mono": laid_out.MONO,
    "struck": laid_out.STRUCK,
    "raised": laid_out.RAISED,
    "lowered": laid_out.LOWERED,
}


def revision_wanted(ocr: str, layout: bool) -> int:
    """The least that a run with these options stores."""
    return STORED_TEXT if not layout else LAYER_UNCHECKED if ocr == "never" else REVISION


def text_of(block: laid_out.Region) -> str:
    """Code keeps its indents."""
    if block.style & laid_out.MONO and all(line.words for line in block.lines):
        left, letter = min(line.box.left for line in block.lines), 0.6 * (block.size or 1)
        return "\n".join(
            " " * min(round((line.box.left - left) / letter), 80) + clean_text(line.text) for line in block.lines
        )
    return joined_text([block])


def joined_text(blocks: list[laid_out.Region]) -> str:
    """A word is rejoined across paragraphs, which a column's end may part, but not across the rows of a table."""
    runs = groupby(blocks, lambda block: block.kind == "table")
    texts = ((is_table, "\n".join(line.text for block in run for line in block.lines)) for is_table, run in runs)
    return "\n".join(text if is_table else clean_text(text) for is_table, text in texts)


def style_of(block: laid_out.Region, is_marked: bool) -> str | None:
    words = [word for line in block.lines for word in line.words]
    names = [name for name, flag in STYLES.items() if block.style & flag]
    names += [SCANNED] if words and words[0].score is not None and words[-1].score is not None else []
    names += [MARKED] if is_marked else []
    return " ".join(names) if block.size else None


def is_within(words: np.ndarray, boxes: np.ndarray) -> bool:
    """Whether most words lie in one of the boxes."""
    if not len(boxes) or not len(words):
        return False
    return len(np.unique(overlapping(np.tile((words[:, :2] + words[:, 2:]) / 2, 2), boxes)[0])) > 0.7 * len(words)


@cache
def word_style(flags: int) -> str | None:
    return " ".join(name for name, flag in WORD_STYLES.items() if flags & flag) or None


def box_around(corners: np.ndarray) -> tuple[float, float, float, float]:
    """The x, y, width and height of what lies within these corners."""
    left, top, right, bottom = around(corners).round(2).tolist() if len(corners) else (0, 0, 0, 0)
    return left, top, round(right - left, 2), round(bottom - top, 2)


def stored_cell(cell: laid_out.GridCell, place_of: dict[laid_out.PlacedWord, int], corners: np.ndarray) -> Cell:
    places = [place_of[word] for word in cell.words]
    stored = Cell(cell.row, cell.column, cell.rows, cell.columns, cell.header, cell.text, words=places)
    if not places:
        return stored
    x, y, width, height = box_around(corners[places])
    score = min((word.score for word in cell.words if word.score is not None), default=None)
    return stored._replace(x=x, y=y, width=width, height=height, score=score, indent=cell.indent)


def reading_of(regions: list[laid_out.Region], page: OpenPage, rotation: int) -> Page:
    """The blocks' roles are those that the page alone suggests."""
    titles = {title_key(bookmark.title) for bookmark in page.bookmarks()} - {""}
    tagged = page.tagged_headings()
    lines = [line for region in regions for line in region.lines]
    placed = [word for line in lines for word in line.words]
    corners = laid_out.corners_of(placed).clip(0, [page.width, page.height] * 2)
    numbers = [number for number, line in enumerate(lines, 1) for _ in line.words]
    boxes = np.concatenate([corners[:, :2], corners[:, 2:] - corners[:, :2]], axis=1).round(2).tolist()
    words = [
        Word(word.text, number, word.score, x, y, width, height, word.angle, word_style(word.style), word.link)
        for word, number, (x, y, width, height) in zip(placed, numbers, boxes, strict=True)
    ]

    blocks, start = [], 0
    for region in regions:
        end = start + sum(len(line.words) for line in region.lines)
        text, places = text_of(region), list(range(start, end))
        is_bookmarked = bool(titles and len(text) < 300 and title_key(text) in titles)
        style = style_of(region, is_bookmarked or is_within(corners[start:end], tagged))
        size = max(round(region.size, 2), 0.01) if region.size else None
        cells = None
        if region.cells is not None:
            place_of = {placed[place]: place for place in places}
            cells = [stored_cell(cell, place_of, corners) for cell in region.cells]
        blocks.append(Block(region.kind, None, text, *box_around(corners[start:end]), cells, size, style, places))
        start = end
    reading = Page(
        page=page.number,
        status="ok",
        width=page.width,
        height=page.height,
        rotation=rotation,
        lines=len(lines),
        text=joined_text(regions),
        words=words,
        blocks=blocks,
        revision=REVISION,
    )
    return replace(reading, blocks=with_roles([reading])[0])

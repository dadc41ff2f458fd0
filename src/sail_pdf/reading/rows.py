"""What reading a page yields."""

from dataclasses import replace
from functools import cache
from itertools import groupby

import numpy as np

from sail_pdf.documents.page import OpenPage
from sail_pdf.layout import words as laid_out
from sail_pdf.layout.hyphens import PageVocabulary
from sail_pdf.layout.pairs import around, overlapping
from sail_pdf.layout.text import clean_text
from sail_pdf.layout.wording import title_key
from sail_pdf.pages.roles.blocks import MARKED, NEARLY_HEADING, SCANNED, SEEN, STYLES
from sail_pdf.pages.roles.document import with_roles
from sail_pdf.pages.types import Block, Cell, Page, Word

# Values of `revision`. The last two go up when pages are read better, so that --refresh finds the older rows.
STORED_TEXT, LAYER_UNCHECKED, REVISION = 1, 4, 5

MONO_WIDTH = 0.6  # of a monospaced letter, in sizes of its type
DEEPEST_INDENT = 80  # spaces
LONGEST_BOOKMARKED = 300  # characters; a longer block is not looked up among the bookmarks
MOSTLY = 0.7  # of a block's words
WORD_STYLES = {
    "bold": laid_out.BOLD,
    "italic": laid_out.ITALIC,
    "mono": laid_out.MONO,
    "struck": laid_out.STRUCK,
    "raised": laid_out.RAISED,
    "lowered": laid_out.LOWERED,
    "math": laid_out.MATH,
}


def revision_wanted(ocr: str, layout: bool) -> int:
    """The least that a run with these options stores."""
    if not layout:
        return STORED_TEXT
    return LAYER_UNCHECKED if ocr == "never" else REVISION


def text_of(region: laid_out.Region, vocabulary: PageVocabulary) -> str:
    """A block's text. Code keeps its indents, and a formula has its fractions and indices marked."""
    if region.markup is not None:
        return region.markup
    if region.kind != "code":
        return joined_text([region], vocabulary)
    left, letter = min(line.box.left for line in region.lines), MONO_WIDTH * (region.size or 1)
    indents = (min(round((line.box.left - left) / letter), DEEPEST_INDENT) for line in region.lines)
    return "\n".join(" " * indent + clean_text(line.text) for indent, line in zip(indents, region.lines, strict=True))


def joined_text(blocks: list[laid_out.Region], vocabulary: PageVocabulary) -> str:
    """A word is rejoined across paragraphs, which a column's end may part, but not across the rows of a table."""
    runs = groupby((block for block in blocks if block.lines), lambda block: block.kind == "table")
    texts = ((is_table, "\n".join(line.text for block in run for line in block.lines)) for is_table, run in runs)
    return "\n".join(text if is_table else clean_text(text, vocabulary) for is_table, text in texts)


def style_of(region: laid_out.Region, is_marked: bool) -> str | None:
    """What settling the document needs to know of a block of text."""
    if not region.size:
        return None
    words = [word for line in region.lines for word in line.words]
    applies = {name: bool(region.style & flag) for name, flag in STYLES.items()}
    applies[SCANNED] = bool(words) and words[0].score is not None and words[-1].score is not None
    applies |= {MARKED: is_marked, SEEN + region.kind: True, NEARLY_HEADING: region.is_nearly_heading}
    return " ".join(name for name in applies if applies[name])


def is_within(words: np.ndarray, boxes: np.ndarray) -> bool:
    """Whether most words lie in one of the boxes."""
    if not len(boxes) or not len(words):
        return False
    return len(np.unique(overlapping(np.tile((words[:, :2] + words[:, 2:]) / 2, 2), boxes)[0])) > MOSTLY * len(words)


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
    """Store a page's regions as text, words and blocks, with the roles that the page alone suggests."""
    titles = {title_key(bookmark.title) for bookmark in page.bookmarks()} - {""}
    tagged = page.tagged_headings()
    lines = [line for region in regions for line in region.lines]
    vocabulary = PageVocabulary("\n".join(line.text for line in lines))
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
        text, places = text_of(region, vocabulary), list(range(start, end))
        is_bookmarked = bool(titles and len(text) < LONGEST_BOOKMARKED and title_key(text) in titles)
        style = style_of(region, is_bookmarked or is_within(corners[start:end], tagged))
        size = max(round(region.size, 2), 0.01) if region.size else None
        cells = None
        if region.cells is not None:
            place_of = {placed[place]: place for place in places}
            cells = [stored_cell(cell, place_of, corners) for cell in region.cells]
        extent = np.clip([region.box], 0, [page.width, page.height] * 2) if region.box else corners[start:end]
        blocks.append(Block(region.kind, None, text, *box_around(extent), cells, size, style, places))
        start = end
    reading = Page(
        page=page.number,
        status="ok",
        width=page.width,
        height=page.height,
        rotation=rotation,
        lines=len(lines),
        text=joined_text(regions, vocabulary),
        words=words,
        blocks=blocks,
        revision=REVISION,
    )
    return replace(reading, blocks=with_roles([reading])[0])

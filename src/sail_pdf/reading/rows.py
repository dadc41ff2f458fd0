"""What reading a page yields."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from sail_pdf.documents.page import OpenPage
from sail_pdf.layout import words as laid_out
from sail_pdf.layout.pairs import around, overlapping
from sail_pdf.layout.text import clean_text
from sail_pdf.layout.wording import title_key
from sail_pdf.pages.roles.blocks import MARKED, SCANNED, STYLES, StoredBlock, StoredPage
from sail_pdf.pages.roles.document import with_roles

# Values of `revision`. The last two go up when pages are read better, so that --refresh finds the older rows.
STORED_TEXT, LAYER_UNCHECKED, REVISION = 1, 2, 3


class Word(NamedTuple):
    text: str
    line: int
    score: float | None
    x: float
    y: float
    width: float
    height: float
    angle: float

    def scaled(self, zoom: float) -> "Word":
        return self._replace(x=self.x * zoom, y=self.y * zoom, width=self.width * zoom, height=self.height * zoom)


@dataclass(frozen=True)
class PageReading:
    """The columns of the pages table that depend on the page alone."""

    status: str
    width: float
    height: float
    source: str | None = None
    lines: int | None = None
    confidence: float | None = None
    text: str | None = None
    error: str | None = None
    rotation: int | None = None
    words: list[Word] | None = None
    reader: str | None = None
    blocks: list[StoredBlock] | None = None
    revision: int = REVISION

    def as_row(self) -> dict[str, Any]:
        """With plain tuples, which cross to a process that lacks our types."""
        words = None if self.words is None else list(map(tuple, self.words))
        plain = [tuple(own._replace(cells=own.cells and list(map(tuple, own.cells)))) for own in self.blocks or ()]
        blocks = None if self.blocks is None else plain
        return vars(self) | {"words": words, "blocks": blocks}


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


def reading_of(blocks: list[laid_out.Region], page: OpenPage, rotation: int) -> PageReading:
    """The blocks' roles are those that the page alone suggests."""
    width, height, titles = page.width, page.height, {title_key(own.title) for own in page.bookmarks()} - {""}
    tagged = page.tagged_headings()
    lines = [line for block in blocks for line in block.lines]
    words = [word for line in lines for word in line.words]
    corners = laid_out.corners_of(words).clip(0, [width, height] * 2)
    numbers = [number for number, line in enumerate(lines, 1) for _ in line.words]
    boxes = np.concatenate([corners[:, :2], corners[:, 2:] - corners[:, :2]], axis=1).round(2).T.tolist()
    texts, scores, angles = ([word[field] for word in words] for field in (0, 6, 5))

    rows, start = [], 0
    for block in blocks:
        end = start + sum(len(line.words) for line in block.lines)
        left, top, right, bottom = around(corners[start:end]).round(2).tolist() if end > start else (0, 0, 0, 0)
        text = text_of(block)
        is_marked = bool(titles and len(text) < 300 and title_key(text) in titles) or is_within(
            corners[start:end], tagged
        )
        box, start = (left, top, round(right - left, 2), round(bottom - top, 2)), end
        size = round(block.size, 2) or 0.01 if block.size else None
        rows.append(StoredBlock(block.kind, None, text, *box, block.cells, size, style_of(block, is_marked)))
    return PageReading(
        "ok",
        width,
        height,
        rotation=rotation,
        lines=len(lines),
        text=joined_text(blocks),
        words=list(map(Word, texts, numbers, scores, *boxes, angles)),
        blocks=with_roles([StoredPage(page.number, width, height, rotation, rows)])[0],
    )

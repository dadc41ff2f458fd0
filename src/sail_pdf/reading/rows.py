"""What reading a page yields."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sail_pdf.layout import words as laid_out
from sail_pdf.layout.pairs import around
from sail_pdf.layout.text import clean_text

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


class Block(NamedTuple):
    kind: str
    level: int | None
    text: str
    x: float
    y: float
    width: float
    height: float
    cells: list[laid_out.Cell] | None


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
    blocks: list[Block] | None = None
    revision: int = REVISION

    def as_row(self) -> dict[str, Any]:
        """With plain tuples, which cross to a process that lacks our types."""
        words = None if self.words is None else list(map(tuple, self.words))
        blocks = self.blocks and [(*block[:-1], block.cells and list(map(tuple, block.cells))) for block in self.blocks]
        return vars(self) | {"words": words, "blocks": blocks}


def revision_wanted(ocr: str, layout: bool) -> int:
    """The least that a run with these options stores."""
    return STORED_TEXT if not layout else LAYER_UNCHECKED if ocr == "never" else REVISION


def reading_of(blocks: list[laid_out.Block], width: float, height: float) -> PageReading:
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
        text, start = clean_text("\n".join(line.text for line in block.lines)), end
        rows.append(Block(block.kind, block.level, text, left, top, right - left, bottom - top, block.cells))
    return PageReading(
        "ok",
        width,
        height,
        lines=len(lines),
        text=clean_text("\n".join(line.text for line in lines)),
        words=list(map(Word, texts, numbers, scores, *boxes, angles)),
        blocks=rows,
    )

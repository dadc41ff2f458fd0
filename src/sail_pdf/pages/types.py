"""The typed document: a page, and its blocks, cells and words. These are the columns of the pages table.

Boxes are in points from the top left corner of the page as it is shown. A field that an older format lacks is None.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

Record = TypeVar("Record", bound=tuple[Any, ...])


class Word(NamedTuple):
    text: str
    line: int  # from 1, in reading order
    score: float | None  # OCR's confidence; None if it is typed
    x: float
    y: float
    width: float
    height: float
    angle: float
    style: str | None = None  # any of bold, italic, mono, struck, raised and lowered, with spaces between them
    link: str | None = None

    def scaled(self, zoom: float) -> "Word":
        return self._replace(x=self.x * zoom, y=self.y * zoom, width=self.width * zoom, height=self.height * zoom)


class Cell(NamedTuple):
    row: int
    column: int
    rows: int
    columns: int
    header: bool
    text: str
    x: float | None = None  # of the box around its words; an empty cell has none
    y: float | None = None
    width: float | None = None
    height: float | None = None
    score: float | None = None  # the lowest of its words, if they came from OCR
    words: list[int] | None = None  # places in the page's words, from 0
    indent: int | None = None  # how many levels a row's label is indented


class Block(NamedTuple):
    kind: str
    level: int | None
    text: str
    x: float
    y: float
    width: float
    height: float
    cells: list[Cell] | None = None
    size: float | None = None  # of its type. None where its page alone settles its kind, as for tables and figures
    style: str | None = None
    words: list[int] | None = None  # places in the page's words, from 0


@dataclass(frozen=True, kw_only=True)
class Page:
    """A row of the pages table. A file that does not open has one, whose `page` is None."""

    path: str | None = None
    file: str | None = None
    page: int | None = None
    status: str | None = None
    source: str | None = None
    lines: int | None = None
    confidence: float | None = None
    text: str | None = None
    error: str | None = None
    width: float | None = None
    height: float | None = None
    rotation: int | None = None
    words: list[Word] | None = None
    reader: str | None = None
    size: int | None = None
    modified: datetime | None = None
    sha256: str | None = None
    page_count: int | None = None
    label: str | None = None
    blocks: list[Block] | None = None
    revision: int | None = None
    read_at: datetime | None = None
    document: dict[str, Any] | None = None
    annotations: list[dict[str, Any]] | None = None
    error_kind: str | None = None
    error_limit: float | None = None

    @staticmethod
    def from_row(row: Mapping[str, Any]) -> "Page":
        """Make a page of a row from Arrow or from `as_row`. Columns may be missing, and strange ones are ignored."""
        columns = {name: row[name] for name in COLUMNS if name in row}
        if columns.get("words") is not None:
            columns["words"] = [as_record(Word, word) for word in row["words"]]
        if columns.get("blocks") is not None:
            columns["blocks"] = [as_block(block) for block in row["blocks"]]
        if columns.get("annotations") is not None:
            columns["annotations"] = [as_annotation(note) for note in row["annotations"]]
        return Page(**columns)

    def as_row(self) -> dict[str, Any]:
        """Give its columns as plain Python, which Arrow takes, and which crosses to a process that lacks our types."""
        words = None if self.words is None else [tuple(word) for word in self.words]
        blocks = None if self.blocks is None else [as_plain_block(block) for block in self.blocks]
        return vars(self) | {"words": words, "blocks": blocks}

    def words_of(self, part: Block | Cell) -> list[Word]:
        """Give the words of one of its blocks or cells. Formats 1 and 2 do not say which they are, and give none."""
        return [self.words[place] for place in part.words or ()] if self.words else []


COLUMNS = [field.name for field in fields(Page)]
ANNOTATION_FIELDS = ("kind", "text", "target", "x", "y", "width", "height")


def as_record(kind: type[Record], value: Mapping[str, Any] | Sequence[Any]) -> Record:
    return kind(**value) if isinstance(value, dict) else kind(*value)


def as_block(value: Mapping[str, Any] | Sequence[Any]) -> Block:
    block = as_record(Block, value)
    if block.cells is None:
        return block
    return block._replace(cells=[as_record(Cell, cell) for cell in block.cells])


def as_annotation(value: dict[str, Any] | Sequence[Any]) -> dict[str, Any]:
    return value if isinstance(value, dict) else dict(zip(ANNOTATION_FIELDS, value, strict=True))


def as_plain_block(block: Block) -> tuple[Any, ...]:
    cells: Any = None if block.cells is None else [tuple(cell) for cell in block.cells]
    return tuple(block._replace(cells=cells))

"""A table while it is being read: its rows, and their cells."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from sail_pdf.pages.types import Cell, Word

from ..numbers import Figure


class CellOrigin(NamedTuple):
    """Where a page keeps a cell."""

    page: int | None
    block: int | None = None  # an index into the page's blocks
    cell: int | None = None  # and into that block's cells
    words: Sequence[Word] = ()


@dataclass(eq=False)
class FilledCell:
    """A cell that is not empty. The steps that follow fill in what its figure means."""

    cell: Cell
    source: CellOrigin
    text: str
    figure: Figure | None
    column_labels: list[str] = field(default_factory=list)
    number: Decimal | None = None
    decimals: int = 0  # places
    measure: str = "amount"  # one of those in `measures`
    scale: int = 1
    unit: str | None = None
    check: str = "unchecked"
    why: str | None = None

    @property
    def column(self) -> int:
        return self.cell.column

    @property
    def columns(self) -> range:
        return range(self.cell.column, self.cell.column + self.cell.columns)


@dataclass(eq=False)
class Row:
    index: int  # in the whole table
    entries: list[FilledCell]
    is_header: bool
    figures: dict[int, FilledCell] = field(default_factory=dict)  # by column
    own_labels: list[str] = field(default_factory=list)
    parents: list["Row"] = field(default_factory=list)  # from the outermost in
    notes: list[str] = field(default_factory=list)  # of scale, from the header or from a line of their own
    corner: str = ""  # the title of the column of labels
    left: float | None = None  # where its label begins
    is_total: bool = False
    stand_ins: dict[int, list[FilledCell]] = field(default_factory=dict)  # a total's parts, in columns it leaves blank
    item: int | None = None

    @property
    def label(self) -> str:
        return " ".join(self.own_labels)

    @property
    def labels(self) -> list[str]:
        return [label for row in (*self.parents, self) for label in row.own_labels]


Section = list[Row]  # the rows beneath one header

"""A paragraph, a table or another block, whole, though it may be printed on several pages."""

from dataclasses import dataclass, field
from typing import NamedTuple

from .types import Block, Cell, Page, Word


class Piece(NamedTuple):
    """A block, with the page that it is on."""

    page: Page
    block: Block


class PrintedCell(NamedTuple):
    """A cell, or the part of one, as a page has it."""

    page: Page
    cell: Cell

    @property
    def words(self) -> list[Word]:
        return self.page.words_of(self.cell)


@dataclass(eq=False)
class Passage:
    kind: str  # a block's, or "page" where one begins
    page: int  # on which it begins
    level: int | None = None
    pieces: list[Piece] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)  # of a table: one grid for all its pages, row by row
    printed: dict[tuple[int, int], list[PrintedCell]] = field(default_factory=dict)  # by a cell's row and column

    @staticmethod
    def of(piece: Piece) -> "Passage":
        page, block = piece
        cells = list(block.cells or ())
        printed = {(cell.row, cell.column): [PrintedCell(page, cell)] for cell in cells}
        return Passage(block.kind, page.page or 0, block.level, [piece], cells, printed)

    def page_of(self, cell: Cell) -> Page:
        """The page on which one of the cells has its box."""
        return self.printed[cell.row, cell.column][0].page

    def words_of(self, cell: Cell) -> list[Word]:
        """The words of one of the cells, from both pages if a break cuts its row. Rows of format 2 have none."""
        return [word for part in self.printed[cell.row, cell.column] for word in part.words]


def shape_of(cells: list[Cell]) -> tuple[int, int]:
    """How many rows and columns a table has."""
    return max(cell.row + cell.rows for cell in cells), max(cell.column + cell.columns for cell in cells)

"""A page's tables with the cells to distrust, and a document's invoice fields."""

from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from sail_pdf.core.errors import Error
from sail_pdf.facts.fields import read_fields
from sail_pdf.facts.values import Value, read_values
from sail_pdf.pages.types import Cell, Page
from sail_pdf.viewer.picture import Shares, shares_of

from .catalogue import Catalogue, IndexedPage
from .doubts import doubt_about, score_of
from .pages import PageFiles, PageTables

# The most pages of a document that are read together: about a second's work, from a table or from the PDF itself.
STORED_PAGES, TYPED_PAGES = 100, 12
SPANS_KEPT = 8


class ShownCell(NamedTuple):
    cell: Cell
    shares: Shares | None
    check: str | None  # of its sums; None if it is no figure
    conflict: str | None
    doubt: str | None


class ShownField(NamedTuple):
    name: str
    value: str | None
    text: str | None
    sure: bool
    why: str
    page: int | None
    shares: Shares | None


class PageSpan(NamedTuple):
    """Pages of one document that follow each other, and the figures in their tables."""

    pages: dict[int, Page]
    values: list[Value]


def span_around(number: int, last_page: int, most: int) -> range:
    """Choose all pages of a short document. Of a long one, neighbouring pages share a span with room around them."""
    if last_page <= most:
        return range(1, last_page + 1)
    start = max(1, number - (number - 1) % (most // 2) - most // 4)
    return range(start, min(start + most, last_page + 1))


def span_of(pages: list[Page], numbers: range, last_page: int) -> PageSpan:
    """A table that reaches the edge of the span may go on beyond it, so its sums prove nothing."""
    values = read_values(pages)
    edges = {numbers[0], numbers[-1]} - {1, last_page}
    cut_tables = {value.table for value in values if value.page in edges}
    values = [value._replace(check="unchecked") if value.table in cut_tables else value for value in values]
    return PageSpan({page.page: page for page in pages if page.page}, values)


class Extraction:
    def __init__(self, tables: PageTables, files: PageFiles) -> None:
        self.page_tables, self.files = tables, files
        self.stored = lru_cache(SPANS_KEPT)(self.read_stored)
        self.typed = lru_cache(SPANS_KEPT)(self.read_typed)

    def read_stored(self, indexed: tuple[IndexedPage, ...], numbers: range, last_page: int) -> PageSpan:
        pages = self.page_tables.pages(indexed[0], numbers)
        if not any(page.blocks for page in pages):
            raise Error("no pages table has its blocks")
        return span_of(pages, numbers, last_page)

    def read_typed(self, indexed: tuple[IndexedPage, ...], numbers: range, last_page: int) -> PageSpan:
        return span_of([self.files.typed_text(page) for page in indexed if not page.error], numbers, last_page)

    def span(self, catalogue: Catalogue, path: str, number: int) -> PageSpan:
        """Read a page and its neighbours from their pages table, or else from the PDF. Failures are not cached."""
        document = catalogue.document(path)
        last_page = document[-1].page
        for read, most in (self.stored, STORED_PAGES), (self.typed, TYPED_PAGES):
            numbers = span_around(number, last_page, most)
            with suppress(Error):
                return read(tuple(page for page in document if page.page in numbers), numbers, last_page)
        return PageSpan({}, [])

    def page(self, catalogue: Catalogue, indexed: IndexedPage) -> Page:
        return self.span(catalogue, indexed.path, indexed.page).pages.get(indexed.page, Page())

    def tables(self, catalogue: Catalogue, indexed: IndexedPage) -> list[list[ShownCell]]:
        span = self.span(catalogue, indexed.path, indexed.page)
        page, tables = span.pages.get(indexed.page, Page()), []
        for place, block in enumerate(page.blocks or ()):
            if block.cells:
                values = [value for value in span.values if (value.page, value.block) == (page.page, place)]
                tables.append(shown_cells(block.cells, values, page))
        return tables

    def fields(self, catalogue: Catalogue, indexed: IndexedPage) -> list[ShownField]:
        """Give the fields of the page's document. One that is too long to be read whole has none."""
        document = catalogue.document(indexed.path)
        pages = self.span(catalogue, indexed.path, indexed.page).pages if len(document) <= STORED_PAGES else {}
        if any(page.page not in pages and not page.error for page in document):
            return []
        shown = []
        for field in read_fields(list(pages.values())):
            shares = shares_of(field, pages[field.page]) if field.page else None
            shown.append(ShownField(field.name, field.value, field.text, field.sure, field.why, field.page, shares))
        return shown


def shown_cells(cells: list[Cell], values: list[Value], page: Page) -> list[ShownCell]:
    value_of = {value.cell: value for value in values if value.cell is not None}
    shown = []
    for place, cell in enumerate(cells):
        value = value_of.get(place)
        shares = shares_of(value or cell, page)  # format 2 has no boxes for cells, but a value finds its own
        conflict = (value.why or "its sum does not add up") if value and value.check == "conflict" else None
        score, check = score_of(cell, value, page), value.check if value else None
        shown.append(ShownCell(cell._replace(score=score), shares, check, conflict, doubt_about(score, value, values)))
    return shown

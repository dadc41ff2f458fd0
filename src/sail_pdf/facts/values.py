"""One typed row for each figure in a document's tables."""

import itertools
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from sail_pdf.pages.types import Page

from .boxes import BoxOnPage, place_of
from .currencies import count_named
from .invoices.items import mark_invoice
from .invoices.reading import read_invoice
from .numbers import COMMA, POINT, decimal_sign_of
from .tables.balances import check_running_balance
from .tables.grid import inherit_titles, read_grid
from .tables.measures import Context, measure_section
from .tables.sums import CHECKED, UNCHECKED
from .tables.surroundings import tables_of
from .tables.totals import check_across, check_totals
from .tables.types import FilledCell, Section

MANY_WHOLE_NUMBERS = 5  # a column with three decimal places would print them on these too
# In running text, "5.02" may be a section and "1,2" a list. Only these show the decimal sign.
TELLING_IN_TEXT = re.compile(
    r"(?<![\d.,])(?:\d{1,3}(?:[.,]\d{3})+[.,]\d+|(?:(?<=[$€£])|(?<=[$€£] )|(?<=[A-Z]{3} ))\d+[.,]\d+"
    r"|\d+[.,]\d+(?= ?(?:[%€]|EUR|[Mm]illi|[Bb]illi|Mio)))(?![.,]?\d)"
)


class Value(NamedTuple):
    page: int | None
    table: int  # from 1 in its document; a table that runs over pages keeps its number
    row: int  # from 0 in the whole table
    column: int
    x: float | None
    y: float | None
    width: float | None
    height: float | None
    caption: str | None
    row_labels: list[str]  # from the outermost in
    column_labels: list[str]
    text: str  # as printed
    number: Decimal | None  # with its sign, unscaled; None where the decimal sign stays ambiguous
    scale: int
    unit: str | None
    is_total: bool
    check: str  # "checked", "conflict" or "unchecked"
    why: str | None  # what is wrong, or in doubt
    item: int | None  # which of an invoice's line items its row is, from 1
    block: int | None  # where its page keeps it: an index into `blocks`
    cell: int | None  # and into that block's `cells`


def read_values(pages: Sequence[Page]) -> list[Value]:
    """Read the figures in one document's tables.

    Args:
        pages: The document's pages, in order.

    Example:
        >>> value = read_values(pages)[0]  # doctest: +SKIP
        >>> value.row_labels, value.column_labels, value.number, value.scale, value.unit  # doctest: +SKIP
        (['Investing', 'Purchases of equipment'], ['Year ended', '2024'], Decimal('-1577'), 1000000, 'USD')
    """
    tables = [(table, read_grid(table.table)) for table in tables_of(pages)]
    for (_, earlier), (table, later) in itertools.pairwise(tables):
        if table.goes_on and earlier and later:
            inherit_titles(later[0], earlier[-1])
    sections = [section for _, own_sections in tables for section in own_sections]
    if _entries(sections):
        text = "\n".join(page.text or "" for page in pages)
        document_sign = decimal_sign_of([*_digits(sections), *TELLING_IN_TEXT.findall(text)])
        named_currencies = count_named(text)
        for table, own_sections in tables:
            context = Context(table.note, table.general_note, named_currencies)
            _interpret(own_sections, decimal_sign_of(_digits(own_sections)) or document_sign, context)
    captioned = [(table.caption, own_sections) for table, own_sections in tables]
    invoice = read_invoice(pages)
    if invoice.amounts:
        captioned.append((None, [mark_invoice(sections, invoice)]))
    return [value for number, (caption, parts) in enumerate(captioned, 1) for value in _values(number, caption, parts)]


def _entries(sections: Sequence[Section]) -> list[FilledCell]:
    return [entry for section in sections for row in section for entry in row.figures.values()]


def _digits(sections: Sequence[Section]) -> list[str]:
    return [entry.figure.digits for entry in _entries(sections) if entry.figure]


def _interpret(sections: Sequence[Section], decimal_sign: str | None, context: Context) -> None:
    entries = _entries(sections)
    if decimal_sign is None and any(entry.figure and entry.figure.number() is None for entry in entries):
        decimal_sign = _sign_by_sums(sections, context) or _sign_by_company(entries)
    _read_with(sections, decimal_sign, context)
    for entry in entries:
        if entry.number is None:
            entry.why = "nothing settles its decimal sign"


def _sign_by_sums(sections: Sequence[Section], context: Context) -> str | None:
    """1,200 and 300 make 1,500 only if the comma groups thousands."""
    totals = {row: row.is_total for section in sections for row in section}
    checked = {}
    for sign in (POINT, COMMA):
        _read_with(sections, sign, context)
        checked[sign] = sum(entry.check == CHECKED for entry in _entries(sections))
        for row, is_total in totals.items():
            row.is_total, row.stand_ins = is_total, {}
    return None if checked[POINT] == checked[COMMA] else max(checked, key=checked.__getitem__)


def _sign_by_company(entries: Sequence[FilledCell]) -> str | None:
    """1,234 is whole among many whole numbers in its column. So is $1,234, which no country writes for a fraction."""
    figures = [(entry.column, entry.figure) for entry in entries if entry.figure and not entry.figure.is_dash]
    ambiguous = [(column, figure) for column, figure in figures if figure.number() is None]
    separators, columns = {figure.digits[-4] for _, figure in ambiguous}, {column for column, _ in ambiguous}
    whole = sum(column in columns and figure.digits.isdecimal() for column, figure in figures)
    if separators == {COMMA}:
        is_money = any(figure.currency in ("$", "£", "¥") for _, figure in ambiguous)
        return POINT if is_money or whole >= MANY_WHOLE_NUMBERS else None
    return COMMA if separators == {POINT} and whole >= MANY_WHOLE_NUMBERS else None


def _read_with(sections: Sequence[Section], decimal_sign: str | None, context: Context) -> None:
    for entry in _entries(sections):
        entry.number = entry.figure.number(decimal_sign) if entry.figure else None
        entry.decimals = 0 if entry.number is None else -int(entry.number.as_tuple().exponent)
        entry.check, entry.why = UNCHECKED, None
    for section in sections:
        measure_section(section, context)
        rows = [row for row in section if row.figures]
        if not check_running_balance(rows):
            check_totals(rows)
        check_across(rows)


def _place(entry: FilledCell) -> BoxOnPage:
    cell, source = entry.cell, entry.source
    if cell.x is None:
        return place_of(source.page, source.words)
    return BoxOnPage(source.page, cell.x, cell.y, cell.width, cell.height)


def _values(number: int, caption: str | None, sections: Sequence[Section]) -> Iterator[Value]:
    for row in (row for section in sections for row in section):
        row_labels = row.labels
        for column, entry in row.figures.items():
            yield Value(
                **_place(entry)._asdict(),
                table=number,
                row=row.index,
                column=column,
                caption=caption,
                row_labels=row_labels,
                column_labels=entry.column_labels,
                text=entry.text,
                number=entry.number,
                scale=entry.scale,
                unit=entry.unit,
                is_total=row.is_total,
                check=entry.check,
                why=entry.why,
                item=row.item,
                block=entry.source.block,
                cell=entry.source.cell,
            )

"""Find an invoice's line items, and tell them from the subtotals, taxes and payments in the same tables.

Items are best known by adding up to a printed sum. The rows of a table with a title such as "Quantity" are tried
first, and then the amounts at the ends of the lines, since a till roll is seldom a clean table.
"""

import itertools
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from sail_pdf.pages.types import Cell, Word

from ..dates import folded
from ..found import DISAGREEMENT
from ..lines import Span
from ..numbers import Figure
from ..tables.measures import AMOUNT, PERCENT
from ..tables.sums import CHECKED, CONFLICT, UNCHECKED
from ..tables.types import CellOrigin, FilledCell, Row, Section
from .amounts import Amount
from .labels import ITEM_TITLE, Role, role_of
from .reading import Invoice
from .totals import TOTAL_ROLES, Reckoning

SUM_ROLES = (*TOTAL_ROLES, Role.SUBTOTAL, Role.NET)
LONGEST_SUMMARY_LABEL = 6  # words
LONGEST_TAIL = 5  # letters after an item's amount: a currency, or a code for its rate of tax
MOST_SUMS = 12  # are tried, which bounds the work on a long document
RAGGED = 3  # heights by which the right ends of a column of amounts may differ
PART_OF_ITEM = re.compile(r"(?:incl|inkl|including|of which|davon|dont)\b")
CENT = Decimal("0.01")


class Item(NamedTuple):
    row: Row
    amount: FilledCell


class Cells:
    """Finds the cell in which an amount is printed."""

    def __init__(self, sections: Sequence[Section]) -> None:
        self.by_word: dict[tuple[int | None, Word], Item] = {
            (entry.source.page, word): Item(row, entry)
            for row in itertools.chain(*sections)
            for entry in row.figures.values()
            for word in entry.source.words
        }

    def of(self, amount: Amount) -> Item | None:
        return self.by_word.get((amount.span.line.page, amount.span.words[-1]))


def mark_invoice(sections: Sequence[Section], invoice: Invoice) -> Section:
    """Number the items, mark the totals, and say what the invoice's sums confirm.

    Returns rows for the items that stand in no table.
    """
    cells, loose = Cells(sections), Section()
    sums = [amount for amount in invoice.amounts if amount.role in SUM_ROLES and amount.number]
    items = _titled_items(sections)
    adds_up = _adds_up(items, sums, cells)
    run = [] if adds_up else _run_that_adds_up(invoice.amounts, sums)
    if run:
        items = [cells.of(amount) or _loose_item(amount, loose) for amount in run]
    item_rows = {item.row for item in items}
    for section in sections:
        _mark_summary(section, item_rows)
    for number, item in enumerate(items, 1):
        item.row.item, item.row.is_total = number, False
        _set_currency(item.amount, invoice)
        if run or (adds_up and item.amount.check == UNCHECKED):  # their sum may stand outside their table
            item.amount.check, item.amount.why = CHECKED, None
    if sums and not run and not adds_up:
        _mark_wrong_sum(items, sums, Reckoning(invoice.amounts))
    _judge_summary(invoice, cells, item_rows, bool(adds_up or run))
    return loose


def _mark_wrong_sum(items: Sequence[Item], sums: Sequence[Amount], reckoning: Reckoning) -> None:
    """The items come to none of the printed sums. That is a conflict, unless tax or charges make the difference."""
    numbers = [item.amount.number for item in items if item.amount.number is not None]
    whole = sum(numbers, Decimal(0))
    additions = itertools.product([Decimal(0), *(tax.number for tax in reckoning.taxes)], reckoning.adjustments)
    explained = {whole + tax + adjustment for tax, adjustment in additions}
    if len(numbers) == len(items) and explained.isdisjoint(amount.number for amount in sums):
        for item in items:
            if item.amount.check == UNCHECKED:
                item.amount.check = CONFLICT
                item.amount.why = f"the items add up to {whole:,f}, which is none of the printed sums"


def _titles(row: Row) -> list[str]:
    return [row.corner, *(label for entry in row.figures.values() for label in entry.column_labels)]


def _role(row: Row) -> Role | None:
    labels = [folded(label) for label in row.own_labels if len(label.split()) <= LONGEST_SUMMARY_LABEL]
    return next(filter(None, map(role_of, labels[:2])), None)


def _titled_items(sections: Sequence[Section]) -> list[Item]:
    """The items of the first table with a title such as "Quantity", and of those that repeat its last title."""
    items: list[Item] = []
    for section in sections:
        found = _items_in(section)
        if not found or not any(ITEM_TITLE.search(folded(title)) for title in _titles(found[0].row)):
            continue
        if not items or found[0].amount.column_labels == items[0].amount.column_labels:
            items += found
    return items


def _amount_column(rows: Sequence[Row]) -> int | None:
    """The last column of money that most rows fill."""
    columns = [column for row in rows for column, entry in row.figures.items() if entry.measure == AMOUNT]
    counts = {column: columns.count(column) for column in set(columns)}
    return max((column for column, count in counts.items() if 2 * count >= max(counts.values())), default=None)


def _items_in(section: Section) -> list[Item]:
    """After a subtotal, only a count times a price begins another group of items."""
    rows = [row for row in section if row.figures]
    column = _amount_column(rows)
    found: list[Item] = []
    is_in_summary = False
    for row in rows:
        if column is None or column not in row.figures or PART_OF_ITEM.match(folded(row.label)):
            continue
        entry, role = row.figures[column], _role(row)
        is_priced = _is_product(row, entry) and (role not in SUM_ROLES or len(row.label.split()) > 2)
        is_in_summary = not is_priced and (is_in_summary or row.is_total or role in (*SUM_ROLES, Role.TAX))
        if not is_in_summary and (row.own_labels or len(row.figures) > 1):
            found.append(Item(row, entry))
    return found


def _is_product(row: Row, amount: FilledCell) -> bool:
    """A count times a price makes an item, even one called "Total Care wax" or "Tax advice"."""
    others = [entry for entry in row.figures.values() if entry is not amount and entry.measure != PERCENT]
    pairs = itertools.combinations([entry.number for entry in others if entry.number], 2)
    return any(abs(count * price - (amount.number or 0)) < CENT for count, price in pairs)


def _adds_up(items: Sequence[Item], sums: Sequence[Amount], cells: Cells) -> bool:
    if not items or any(item.amount.number is None for item in items):
        return False
    whole, rows = sum(item.amount.number or 0 for item in items), {item.row for item in items}
    printed = [cells.of(amount) for amount in sums if amount.number == whole]
    return any(cell is None or cell.row not in rows for cell in printed)


def _run_that_adds_up(amounts: Sequence[Amount], sums: Sequence[Amount]) -> list[Amount]:
    """The amounts that end the lines above one of the sums, if they come to it."""
    last_on_line = {amount.span.line: amount for amount in amounts}
    ending = [
        amount
        for line, amount in last_on_line.items()
        if amount.role in (None, Role.DISCOUNT, Role.CHARGE) and len(line.text) - amount.span.end <= LONGEST_TAIL
    ]
    for whole in sums[:MOST_SUMS]:
        above = [amount for amount in ending if amount.span.line.index < whole.span.line.index]
        plain = [amount for amount in above if amount.role is None]
        for run in (plain, above, _in_one_column(plain)):
            for count, found in enumerate(itertools.accumulate(amount.number for amount in reversed(run)), 1):
                if found == whole.number:
                    return run[-count:]
    return []


def _in_one_column(amounts: list[Amount]) -> list[Amount]:
    """Without those that only end a description, as in "Rope at 4.50"."""
    extents = [amount.span.extent for amount in amounts]
    edge = max((extent.right for extent in extents), default=0)
    return [amount for amount, box in zip(amounts, extents, strict=True) if edge - box.right < RAGGED * box.height]


def _loose_item(amount: Amount, rows: Section) -> Item:
    """Add a row for an item that stands in no table. Its name is before its amount, or else on the line above."""
    line = amount.span.line
    name = Span(line, 0, amount.span.start).text
    if not re.search(r"[^\W\d]{4}", name) and line.above and not re.search(r"\d[.,]\d\d\b", line.above.text):
        name = f"{line.above.text} {name}"
    source = CellOrigin(line.page, words=amount.span.words)
    figure = Figure(amount.span.text, currency=amount.sign)
    entry = FilledCell(Cell(len(rows), 1, 1, 1, False, amount.span.text), source, amount.span.text, figure)
    entry.number = amount.number
    rows.append(Row(len(rows), [entry], False, {1: entry}, [" ".join(name.split())]))
    return Item(rows[-1], entry)


def _mark_summary(section: Section, items: set[Row]) -> None:
    """A line of words beneath an item describes it. It is no title for the items that follow."""
    descriptions: set[Row] = set()
    for above, row in itertools.pairwise(section):
        if not row.figures and (above in items or above in descriptions) and not row.entries[0].text.endswith(":"):
            descriptions.add(row)
    for row in section:
        if row.figures and row not in items and _role(row) is not None:
            row.is_total, row.parents = True, []
        row.parents = [parent for parent in row.parents if parent not in descriptions]


def _set_currency(entry: FilledCell, invoice: Invoice) -> None:
    """An amount is in the invoice's currency unless it has a sign of its own. Letters after it are a code for tax."""
    if entry.figure and not (entry.figure.currency and entry.unit):
        entry.unit = invoice.fields["currency"].value


def _judge_summary(invoice: Invoice, cells: Cells, items: set[Row], items_add_up: bool) -> None:
    """The invoice's own sums know better than those of a table, which may hold only some of its lines."""
    disagreeing = [field for field in invoice.fields.values() if field.why.startswith(DISAGREEMENT)]
    disagreements = {(field.page, field.x, field.y): field.why for field in disagreeing}
    for amount in invoice.amounts:
        cell = cells.of(amount)
        if cell is None or cell.row in items or amount.role in (None, Role.OTHER):
            continue
        _set_currency(cell.amount, invoice)
        place = amount.span.place
        why = disagreements.get((place.page, place.x, place.y))
        if why:
            cell.amount.check, cell.amount.why = CONFLICT, why
        elif cell.amount.check == CONFLICT and invoice.fields["total"].sure and items_add_up:
            cell.amount.check, cell.amount.why = UNCHECKED, None

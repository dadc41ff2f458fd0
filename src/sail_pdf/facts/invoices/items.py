"""Tell an invoice's line items from the subtotals, taxes and totals in the same table."""

import itertools
from collections.abc import Iterable, Sequence
from decimal import Decimal

from sail_pdf.pages.types import Word

from ..dates import folded
from ..found import DISAGREEMENT, Field
from ..tables.grid import Entry, Row, Section
from ..tables.measures import AMOUNT
from ..tables.sums import CHECKED, CONFLICT, UNCHECKED
from .amounts import Amount
from .labels import ITEM_TITLE, Role, role_of
from .totals import TOTAL_ROLES

SUM_ROLES = (*TOTAL_ROLES, Role.SUBTOTAL, Role.NET)
LONGEST_SUMMARY_LABEL = 6  # words


def mark_items(sections: Sequence[Section], amounts: Sequence[Amount]) -> None:
    """Number the items. In their tables, every other line of figures from the first subtotal on is a total."""
    sums = [amount for amount in amounts if amount.role in SUM_ROLES]
    items: list[tuple[Row, Entry]] = []
    for section in sections:
        found = _items_in(section)
        is_titled = any(ITEM_TITLE.search(folded(text)) for row, _ in found[:1] for text in _titles(row))
        if is_titled or (not items and _adds_up(found, sums)):
            items += found
            _mark_summary(section, {row for row, _ in found})
        else:
            for row in section:
                row.is_total = row.is_total or (bool(row.figures) and _role(row) is not None)
    for number, (row, _) in enumerate(items, 1):
        row.item, row.is_total = number, False
    if _adds_up(items, sums):  # the total often stands beneath the table, and not in it
        for _, entry in items:
            if entry.check == UNCHECKED:
                entry.check, entry.why = CHECKED, None


def mark_disagreement(entries: Sequence[Entry], fields: Iterable[Field]) -> None:
    """Where net and tax do not make the total, their cells are in conflict, whichever tables they stand in."""
    for field in fields:
        if field.why.startswith(DISAGREEMENT):
            for entry in entries:
                if entry.source.page == field.page and any(word.x == field.x for word in _words_at(entry, field)):
                    entry.check, entry.why = CONFLICT, field.why


def _words_at(entry: Entry, field: Field) -> list[Word]:
    top, bottom = field.y or 0, (field.y or 0) + (field.height or 0)
    return [word for word in entry.source.words if top <= word.y + word.height / 2 <= bottom]


def _titles(row: Row) -> list[str]:
    return [row.corner, *(label for entry in row.figures.values() for label in entry.column_labels)]


def _role(row: Row) -> Role | None:
    label = folded(row.own_labels[-1]) if row.own_labels else ""
    return role_of(label) if len(label.split()) <= LONGEST_SUMMARY_LABEL else None


def _amount_column(rows: Sequence[Row]) -> int | None:
    """The last column of money that most rows fill."""
    entries = [entry for row in rows for entry in row.figures.values() if entry.measure == AMOUNT]
    counts = {column: sum(entry.column == column for entry in entries) for column in {e.column for e in entries}}
    return max((column for column, count in counts.items() if 2 * count >= max(counts.values())), default=None)


def _items_in(section: Section) -> list[tuple[Row, Entry]]:
    rows = [row for row in section if row.figures]
    column = _amount_column(rows)
    found: list[tuple[Row, Entry]] = []
    has_summary_begun = False
    for row in rows:
        if column not in row.figures:
            continue
        entry, role = row.figures[column], _role(row)
        is_priced = _is_product(row, entry)
        is_summary = row.is_total or role in (*SUM_ROLES, Role.TAX) or (has_summary_begun and role is not None)
        if is_summary and not (is_priced and role not in SUM_ROLES) and not (is_priced and len(row.label.split()) > 2):
            has_summary_begun = True
        elif row.own_labels or len(row.figures) > 1:
            found.append((row, entry))
            has_summary_begun = has_summary_begun and not is_priced
    return found


def _is_product(row: Row, amount: Entry) -> bool:
    """A count times a price makes an item, even one called "Total Care shampoo" or "Tax advice"."""
    numbers = [entry.number for entry in row.figures.values() if entry is not amount and entry.unit != "%"]
    factors = [number for number in numbers if number]
    return any(
        abs(count * price - (amount.number or 0)) < Decimal("0.01")
        for place, count in enumerate(factors)
        for price in factors[place + 1 :]
    )


def _adds_up(items: Sequence[tuple[Row, Entry]], sums: Sequence[Amount]) -> bool:
    if not items or any(entry.number is None for _, entry in items):
        return False
    whole = sum(entry.number or 0 for _, entry in items)
    own_words = {id(word) for _, entry in items for word in entry.source.words}
    return any(amount.number == whole and own_words.isdisjoint(map(id, amount.span.line.words)) for amount in sums)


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

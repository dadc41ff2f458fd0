"""Values and fields as a spreadsheet shows them: flat rows of real numbers, dates and text."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

import pyarrow as pa

from sail_pdf.facts.fields import NAMES, OwnField
from sail_pdf.facts.numbers import canonical
from sail_pdf.facts.own_fields import BUILT_IN_TYPES

LABEL_SEPARATOR = " > "
PARSERS: dict[str, Callable[[str], object]] = {"date": date.fromisoformat, "amount": Decimal, "number": Decimal}


class SheetRow(NamedTuple):
    cells: list[Any]
    doubted: frozenset[int] = frozenset()  # the places of the cells that a person should look at


class SheetPlan(NamedTuple):
    name: str
    columns: Sequence[str]
    rows_of: Callable[[pa.Table], Iterator[SheetRow]]  # from some whole documents' values or fields


def flat_sheet(name: str, columns: Sequence[str]) -> SheetPlan:
    """A row for each row of the table. A number in conflict is marked."""

    def rows_of(table: pa.Table) -> Iterator[SheetRow]:
        for row in table.to_pylist():
            doubted = [columns.index("number")] if row.get("check") == "conflict" else []
            yield SheetRow([flat(row[column]) for column in columns], frozenset(doubted))

    return SheetPlan(name, columns, rows_of)


def flat(value: object) -> object:
    if isinstance(value, list):
        return LABEL_SEPARATOR.join(value)
    return Decimal(canonical(value)) if isinstance(value, Decimal) else value


def document_sheet(own: Sequence[OwnField]) -> SheetPlan:
    """A row for each document and a column for each field. The last column says which are not sure, and why."""
    types = {name: BUILT_IN_TYPES.get(name, "text") for name in NAMES} | {field.name: field.type for field in own}

    def rows_of(table: pa.Table) -> Iterator[SheetRow]:
        for path, group in itertools.groupby(table.to_pylist(), lambda row: row["path"]):
            fields = {row["name"]: row for row in group}
            values = [fields[name]["value"] for name in types]
            cells = [
                value and PARSERS.get(kind, str)(value) for value, kind in zip(values, types.values(), strict=True)
            ]
            unsure = [name for name in types if fields[name]["text"] is not None and not fields[name]["sure"]]
            remark = "; ".join(f"{name}: {fields[name]['why']}" for name in unsure)
            if not any(values):
                remark = remark or fields["total"]["why"]
            doubted = frozenset(place for place, name in enumerate(types, 1) if name in unsure)
            yield SheetRow([path, *cells, remark or None], doubted)

    return SheetPlan("fields", ["path", *types, "unsure"], rows_of)

"""Figures that should add up to another, and what follows for them if they do or do not.

Only a sum that agrees exactly makes a figure `checked`: one that agrees within rounding would hide a misread digit.
"""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from ..dates import folded
from .measures import AMOUNT, CENTS, PERCENT, RATE, size_of
from .types import FilledCell, Row
from .vocabulary import NOT_ADDITIVE

CHECKED, CONFLICT, UNCHECKED = "checked", "conflict", "unchecked"
EXACT, ROUNDED, WRONG = "exact", "rounded", "wrong"

LEAST_ROUNDED_TO_TENS = 10_000  # smaller figures all end in zero too often by chance


class Sum(NamedTuple):
    """Figures that should add up to another."""

    total: FilledCell
    parts: list[FilledCell]
    found: Decimal
    outcome: str

    @property
    def digits(self) -> int:
        """How many digits agree, as a measure of how unlikely that is to be chance."""
        if self.outcome == WRONG or sum(bool(part.number) for part in self.parts) < 2:
            return 0
        count = len(str(abs(self.total.number or 0)).replace(".", "").strip("0"))
        return count if self.outcome == EXACT else max(0, count - 1)

    def record(self) -> None:
        """A conflict outweighs another sum that agrees, and that outweighs one that is only near."""
        why = f"the parts add up to {self.found:,f}, not {self.total.number:,f}"
        for entry in (self.total, *self.parts):
            if self.outcome == WRONG:
                entry.check, entry.why = CONFLICT, why
            elif self.outcome == EXACT and entry.check != CONFLICT:
                entry.check, entry.why = CHECKED, None
            elif entry.check == UNCHECKED:
                entry.why = f"{why}, which rounding may explain"


def sum_of(total: FilledCell, signed_parts: Iterable[tuple[int, FilledCell | None]]) -> Sum | None:
    """None if a figure is illegible, or if there is nothing to add. A percentage is no part of an amount."""
    parts = [(sign, part) for sign, part in signed_parts if part and are_alike(part, total)]
    if not parts or total.number is None or any(part.number is None for _, part in parts):
        return None
    found = sum((sign * (part.number or Decimal(0)) for sign, part in parts), Decimal(0))
    entries = [part for _, part in parts]
    return Sum(total, entries, found, _outcome(abs(found - total.number), total, entries))


def _outcome(difference: Decimal, total: FilledCell, parts: list[FilledCell]) -> str:
    if not difference:
        return EXACT
    return ROUNDED if difference <= _rounding_step([total, *parts]) * (len(parts) + 1) / 2 else WRONG


def _rounding_step(entries: list[FilledCell]) -> Decimal:
    """To what the figures seem to be rounded. Cents and plain counts are exact, and have a step of zero."""
    total, decimals = entries[0], max(entry.decimals for entry in entries)
    if total.scale > 1 or total.measure != AMOUNT or decimals not in (0, CENTS):
        return Decimal(1).scaleb(-decimals)
    are_tens = size_of(total) >= LEAST_ROUNDED_TO_TENS and not any(size_of(entry) % 10 for entry in entries)
    return Decimal(10 if are_tens and not decimals else 0)


def are_alike(part: FilledCell, total: FilledCell) -> bool:
    return (part.measure == PERCENT) == (total.measure == PERCENT) and part.scale == total.scale


def is_additive(entry: FilledCell) -> bool:
    title = folded(" ".join(entry.column_labels))
    return entry.measure not in (PERCENT, RATE) and not NOT_ADDITIVE.search(title)


def figures_in(row: Row, column: int) -> list[FilledCell]:
    """Where a subtotal leaves a column blank, its parts count in its place."""
    return [row.figures[column]] if column in row.figures else row.stand_ins.get(column, [])


def sums_of_rows(row: Row, parts: Sequence[Row], signs: Sequence[int]) -> list[Sum]:
    signed = list(zip(signs, parts, strict=True))
    sums = (
        sum_of(total, ((sign, entry) for sign, part in signed for entry in figures_in(part, column)))
        for column, total in row.figures.items()
    )
    return [found for found in sums if found]

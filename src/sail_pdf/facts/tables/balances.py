"""Check a running balance against the figures that change it."""

import itertools

from ..dates import folded
from .sums import EXACT, WRONG, Sum, sum_of, sums_of_rows
from .types import FilledCell, Row
from .vocabulary import BALANCE, names_whole

MOST_MOVEMENTS = 3  # columns that change a running balance


def check_running_balance(rows: list[Row]) -> bool:
    """Whether the table has a balance that each row's other figures change, as a bank statement has."""
    titles = {column: " ".join(entry.column_labels) for row in rows for column, entry in row.figures.items()}
    named = [column for column in sorted(titles) if BALANCE.search(folded(titles[column]))]
    if not named and 2 * sum(row.label[:1].isdecimal() for row in rows) < len(rows):
        return False  # without a title, a balance is looked for only where the rows begin with dates
    balance = named[-1] if named else max(titles, default=0)
    movements = [column for column in sorted(titles) if column < balance][-MOST_MOVEMENTS:]
    moving = [row for row in rows if not row.is_total or balance in row.figures]
    best: list[Sum] = []
    for ordered in (moving, moving[::-1]) if named else (moving,):  # some banks put the latest first
        for signs in itertools.product((1, -1, 0), repeat=len(movements)):
            steps = _steps(ordered, balance, dict(zip(movements, signs, strict=True)))
            if _agreeing(steps) > _agreeing(best):
                best = steps
    if _agreeing(best) < (1 if named else 3) or 2 * sum(step.outcome == EXACT for step in best) < len(best):
        return False
    for step in best:
        step.record()
    for row in rows:
        if row.is_total:
            entries = [other for other in rows if not other.is_total]
            for found in sums_of_rows(row, entries, [1] * len(entries)):
                if found.total.column != balance and (found.outcome != WRONG or names_whole(row.label)):
                    found.record()
    for row in rows:
        row.is_total = row.is_total or set(row.figures) == {balance}  # an opening or a closing balance
    return True


def _agreeing(steps: list[Sum]) -> int:
    return sum(step.outcome == EXACT and len(step.parts) > 1 for step in steps)


def _steps(rows: list[Row], balance: int, signs: dict[int, int]) -> list[Sum]:
    steps: list[Sum] = []
    pending: list[tuple[int, FilledCell | None]] = []  # the last balance, and the movements since
    for row in rows:
        if pending and not row.is_total:
            pending += [(sign, row.figures.get(column)) for column, sign in signs.items() if sign]
        if balance in row.figures:
            step = sum_of(row.figures[balance], pending)
            if step:
                steps.append(step)
            pending = [(1, row.figures[balance])]
    return steps

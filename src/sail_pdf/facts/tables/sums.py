"""Check a table's figures against its totals and running balances.

Only a sum that agrees exactly makes a figure `checked`: one that agrees within rounding would hide a misread digit.
"""

import bisect
import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from ..dates import folded
from .grid import FilledCell, Row, Section
from .measures import AMOUNT, PERCENT, RATE, SHARES
from .vocabulary import BALANCE, CARRIED_OVER, NOT_ADDITIVE, RESULT, is_deduction, names_total, names_whole

CHECKED, CONFLICT, UNCHECKED = "checked", "conflict", "unchecked"
EXACT, ROUNDED, WRONG = "exact", "rounded", "wrong"

# Rows add up by chance too, as 10, 20 and 30 do. So many digits must agree before a row is taken for a total:
DIGITS_FOR_A_RESULT = 3  # if it has no label, or one such as "Gross profit"
DIGITS_FOR_ANY_ROW = 7  # if its label says nothing of the kind
DIGITS_PER_WRONG_COLUMN = 2  # and so many more for each column that does not add up
MOST_SIGNED_PARTS = 7  # every choice of signs is tried for so many
MOST_UNNAMED_PARTS = 40  # a row that is not called a total is compared with so many rows above it at most
MOST_MOVEMENTS = 3  # columns that change a running balance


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
    parts = [(sign, part) for sign, part in signed_parts if part and _are_alike(part, total)]
    if not parts or total.number is None or any(part.number is None for _, part in parts):
        return None
    found = sum((sign * (part.number or Decimal(0)) for sign, part in parts), Decimal(0))
    entries = [part for _, part in parts]
    return Sum(total, entries, found, _outcome(abs(found - total.number), total, entries))


def _outcome(difference: Decimal, total: FilledCell, parts: list[FilledCell]) -> str:
    if not difference:
        return EXACT
    may_be_rounded = total.scale > 1 or total.measure != AMOUNT
    step = Decimal(1).scaleb(-max(entry.decimals for entry in (total, *parts)))
    return ROUNDED if may_be_rounded and difference <= step * (len(parts) + 1) / 2 else WRONG


def _are_alike(part: FilledCell, total: FilledCell) -> bool:
    return (part.measure == PERCENT) == (total.measure == PERCENT) and part.scale == total.scale


def _is_additive(entry: FilledCell) -> bool:
    title = folded(" ".join(entry.column_labels))
    return entry.measure not in (PERCENT, RATE) and not NOT_ADDITIVE.search(title)


def check_sums(section: Section) -> None:
    """Set `check` on the figures, and `is_total` on the rows that turn out to be totals."""
    rows = [row for row in section if row.figures]
    if not _check_running_balance(rows):
        _check_totals(rows)
    _check_across(rows)


def _check_totals(rows: list[Row]) -> None:
    """Go down the table. A total takes the place of its parts, and may then be a part of a later one."""
    open_rows: list[Row] = []
    closed: set[Row] = set()  # totals of the rows above, to which the rows beneath do not belong
    for row in _without_parts_beneath(rows):
        row.parents = [parent for parent in row.parents if parent not in closed]
        if CARRIED_OVER.search(folded(row.label)) and open_rows:
            row.is_total = True
        parts, sums = _best_parts(row, open_rows)
        if parts:
            row.is_total = True
            row.parents = [parent for parent in row.parents if parent not in parts]  # it was only indented
            closed.add(row)
            _record_agreeing(sums)
        elif row.is_total:
            parts = _expected_parts(row, open_rows)
            _record_lone_conflict(row, parts, is_last=row is rows[-1] and len(parts) == len(rows) - 1)
        if parts:
            row.parts = parts
            del open_rows[open_rows.index(parts[0]) :]
        if any(entry.measure != PERCENT for entry in row.figures.values()) or _continues_percentages(row, open_rows):
            open_rows.append(row)


def _continues_percentages(row: Row, open_rows: list[Row]) -> bool:
    """A line such as "% of sales" among amounts is an aside. Lines of percentages may also add up among themselves."""
    return not open_rows or "% of" not in row.label


def _without_parts_beneath(rows: list[Row]) -> list[Row]:
    """Check the totals that stand above their indented parts, which then count no further."""
    spent: set[Row] = set()
    for row in reversed(rows):
        children = list(itertools.takewhile(lambda below: row in below.parents, _after(row, rows)))  # noqa: B023
        children = [child for child in children if child not in spent]
        sums = _sums(row, children, [1] * len(children)) if len(children) > 1 else []
        if sum(found.digits for found in sums) >= DIGITS_FOR_A_RESULT and _mostly_agree(sums):
            _record_agreeing(sums)
            row.is_total = True
            spent.update(children)
    return [row for row in rows if row not in spent]


def _after(row: Row, rows: list[Row]) -> Iterator[Row]:
    start = bisect.bisect_right(rows, row.index, key=lambda other: other.index)
    return (rows[place] for place in range(start, len(rows)))


def _figures_in(row: Row, column: int) -> list[FilledCell]:
    """Where a subtotal leaves a column blank, its parts count in its place."""
    if column in row.figures:
        return [row.figures[column]]
    return [entry for part in row.parts for entry in _figures_in(part, column)]


def _sums(row: Row, parts: Sequence[Row], signs: Sequence[int]) -> list[Sum]:
    signed = list(zip(signs, parts, strict=True))
    sums = (
        sum_of(total, ((sign, entry) for sign, part in signed for entry in _figures_in(part, column)))
        for column, total in row.figures.items()
    )
    return [found for found in sums if found]


def _mostly_agree(sums: list[Sum]) -> bool:
    judged = [found for found in sums if _is_additive(found.total)] or sums
    judged = [found for found in judged if found.found or found.total.number] or judged
    return bool(judged) and 2 * sum(found.outcome != WRONG for found in judged) >= len(judged)


def _record_agreeing(sums: list[Sum]) -> None:
    """Where the other columns add up, one that does not is a conflict, unless its figures are not for adding."""
    agreeing = {(found.total.measure, found.total.unit) for found in sums if found.outcome != WRONG}
    for found in sums:
        if found.outcome == WRONG and found.total.number == found.parts[-1].number:
            continue  # a column of what remains, whose total is its last figure
        is_expected = _is_additive(found.total) and (found.total.measure, found.total.unit) in agreeing
        is_money = _is_additive(found.total) and found.total.measure == AMOUNT and len(found.parts) > 1
        if found.outcome != WRONG or (is_expected and found.total.measure in (AMOUNT, SHARES)) or is_money:
            found.record()


def _best_parts(row: Row, open_rows: list[Row]) -> tuple[list[Row], list[Sum]]:
    """The rows just above that add up to this one, if any do convincingly."""
    is_result = not row.label or bool(RESULT.search(folded(row.label)))
    needed = 0 if row.is_total else DIGITS_FOR_A_RESULT if is_result else DIGITS_FOR_ANY_ROW
    above = open_rows if row.is_total else open_rows[-MOST_UNNAMED_PARTS:]
    best: tuple[float, list[Row], list[Sum]] = (-1, [], [])
    for parts, signs, chance in _candidates(row, above, may_subtract=row.is_total or is_result):
        sums = _sums(row, parts, signs)
        digits = sum(found.digits for found in sums) - chance
        wrong_columns = sum(found.outcome == WRONG and _is_additive(found.total) for found in sums)
        is_copy = all(found.outcome == EXACT for found in sums) and any(found.found for found in sums)
        if len(parts) == 1 and not is_copy:
            continue
        if chance and (wrong_columns > 1 or not _are_signs_borne_out(parts, signs, sums)):
            continue
        is_convincing = digits >= needed + DIGITS_PER_WRONG_COLUMN * wrong_columns
        if is_convincing and _mostly_agree(sums) and digits > best[0]:
            best = (digits, parts, sums)
    return best[1], best[2]


def _are_signs_borne_out(parts: list[Row], signs: Sequence[int], sums: list[Sum]) -> bool:
    """Whether each row is taken away in two columns at least. In one, a free sign would excuse a lost minus."""
    agreeing = {entry for found in sums if found.digits for entry in found.parts if entry.number}
    subtracted = [part for part, sign in zip(parts, signs, strict=True) if sign < 0]
    return all(len(agreeing.intersection(part.figures.values())) > 1 for part in subtracted)


def _candidates(row: Row, above: list[Row], may_subtract: bool) -> Iterator[tuple[list[Row], Sequence[int], float]]:
    """Runs of rows, with signs, that add up in at least one column; and the digits that trying signs gives away."""
    details_left_out = [other for other in above if not any(parent.figures for parent in other.parents)]
    for rows in [above] if details_left_out == above else [above, details_left_out]:
        fitting_columns = Counter[tuple[tuple[int, ...], float]]()
        label_signs = [-1 if is_deduction(other.label) else 1 for other in rows[-MOST_SIGNED_PARTS:] if may_subtract]
        for column, total in row.figures.items():
            if total.number is not None:
                entries = [other.figures.get(column) for other in rows]
                numbers = [float(each.number or 0) if each and _are_alike(each, total) else 0.0 for each in entries]
                step = 10.0**-total.decimals
                fitting_columns.update(_sums_that_fit(float(total.number), numbers, step))
                if may_subtract:
                    fitting_columns.update(_differences_that_fit(float(total.number), numbers, step, label_signs))
        for (signs, chance), count in fitting_columns.items():
            if (len(signs) > 1 or row.is_total) and (count > 1 or not chance):
                yield rows[-len(signs) :], signs, chance


def _sums_that_fit(total: float, numbers: list[float], step: float) -> Iterator[tuple[tuple[int, ...], float]]:
    """A quick sieve in floating point, from the nearest row upwards."""
    for count, found in enumerate(itertools.accumulate(reversed(numbers)), 1):
        if abs(found - total) <= step * (count + 1) / 2:
            yield (1,) * count, 0


def _differences_that_fit(
    total: float, numbers: list[float], step: float, label_signs: list[int]
) -> Iterator[tuple[tuple[int, ...], float]]:
    """The same with rows taken away from the first. The signs that their labels suggest give no digits away."""
    signed: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
    for count, number in enumerate(reversed(numbers[-MOST_SIGNED_PARTS:]), 1):
        for rest, signs in signed:
            if abs(rest + number - total) <= step * (count + 1) / 2 and -1 in signs:
                is_suggested = list(signs) == label_signs[1 - count :]
                yield (1, *signs), 0 if is_suggested else 1 + (count - 1) * math.log10(2)
        if count < MOST_SIGNED_PARTS:
            signed = [(rest + sign * number, (sign, *signs)) for rest, signs in signed for sign in (1, -1)]


def _expected_parts(row: Row, open_rows: list[Row]) -> list[Row]:
    """The parts of a total that does not add up: the rows of its group, or else those since the last total."""
    group = row.parents[-1] if row.parents else None
    if group and not group.figures:
        members = [other for other in open_rows if group in other.parents]
        if members:
            return members
    since = list(itertools.takewhile(lambda other: not other.is_total, reversed(open_rows)))[::-1]
    if not names_whole(row.label) or row.label.lower().startswith("sub"):
        return since
    return open_rows


def _record_lone_conflict(row: Row, parts: list[Row], is_last: bool) -> None:
    """No column adds up. That is a conflict where it is plain what the parts are.

    "Total assets" among selected figures is no sum of the lines above it. Nor are many columns misread at once.
    """
    closes_group = bool(row.parents) and all(row.parents[-1] in part.parents and not part.is_total for part in parts)
    sums = [found for found in _sums(row, parts, [1] * len(parts)) if _is_additive(found.total)]
    sums = [found for found in sums if found.total.measure == AMOUNT and len(found.parts) > 1]
    is_plain = names_whole(row.label) or (len(sums) == 1 and (is_last or closes_group))
    if is_plain and len(sums) <= 2:
        for found in sums:
            if found.outcome == WRONG:
                found.record()


def _check_across(rows: list[Row]) -> None:
    """Check a column of totals against the columns to its left, if it is their sum in most rows."""
    titles = {column: entry.column_labels for row in rows for column, entry in row.figures.items()}
    columns = sorted(titles)
    for place, column in enumerate(columns):
        if not any(map(names_total, titles[column])):
            continue
        before = columns[:place]
        runs = [before[start:] for start in range(len(before) - 1)]
        runs.append([other for other in before if titles[other][-1:] == titles[column][-1:]])  # the same year
        choices = [_sums_across(rows, column, run) for run in runs if len(run) > 1]
        sums = max(choices, key=lambda sums: sum(found.digits for found in sums), default=[])
        agreeing = sum(found.outcome != WRONG for found in sums)
        if sum(found.digits for found in sums) >= DIGITS_FOR_A_RESULT and 3 * agreeing >= 2 * len(sums):
            for found in sums:
                found.record()


def _sums_across(rows: list[Row], column: int, run: list[int]) -> list[Sum]:
    totals = [(row, row.figures[column]) for row in rows if column in row.figures]
    sums = (
        sum_of(total, ((1, part) for part in map(row.figures.get, run) if part and part.measure == total.measure))
        for row, total in totals
        if total.measure in (AMOUNT, SHARES)
    )
    return [found for found in sums if found]


def _check_running_balance(rows: list[Row]) -> bool:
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
            for found in _sums(row, entries, [1] * len(entries)):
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

"""Find the rows and the columns that are totals, and check them against their parts."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..dates import folded
from .measures import AMOUNT, PERCENT, SHARES
from .sums import EXACT, WRONG, Sum, are_alike, figures_in, is_additive, sum_of, sums_of_rows
from .types import FilledCell, Row
from .vocabulary import CARRIED_OVER, RESULT, is_deduction, names_total, names_whole

# Rows add up by chance too, as 10, 20 and 30 do. So many digits must agree before a row is taken for a total:
DIGITS_FOR_A_RESULT = 3  # if it has no label, or one such as "Gross profit"
DIGITS_FOR_ANY_ROW = 7  # if its label says nothing of the kind
DIGITS_PER_WRONG_COLUMN = 2  # and so many more for each column that does not add up
MOST_SIGNED_PARTS = 7  # every choice of signs is tried for so many
MOST_UNNAMED_PARTS = 40  # a row that is not called a total is compared with so many rows above it at most


class FloatColumn(NamedTuple):
    """A total and the figures above it, for a quick sieve. What passes it is added up again in decimals."""

    total: float
    numbers: list[float]
    step: float  # of the total's last digit


def check_totals(rows: list[Row]) -> None:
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
            columns = {column for part in parts for column in (*part.figures, *part.stand_ins)} - set(row.figures)
            row.stand_ins = {at: [entry for part in parts for entry in figures_in(part, at)] for at in columns}
            del open_rows[open_rows.index(parts[0]) :]
        if any(entry.measure != PERCENT for entry in row.figures.values()) or _continues_percentages(row, open_rows):
            open_rows.append(row)


def _continues_percentages(row: Row, open_rows: list[Row]) -> bool:
    """A line such as "% of sales" among amounts is an aside. Lines of percentages may also add up among themselves."""
    return not open_rows or "% of" not in row.label


def _without_parts_beneath(rows: list[Row]) -> list[Row]:
    """Check the totals that stand above their indented parts, which then count no further."""
    spent: set[Row] = set()
    beneath: dict[Row, list[Row]] = defaultdict(list)
    for row in rows:
        for parent in row.parents:
            beneath[parent].append(row)
    for row in reversed(rows):
        children = [child for child in beneath[row] if child not in spent]
        sums = sums_of_rows(row, children, [1] * len(children)) if len(children) > 1 else []
        if sum(found.digits for found in sums) >= DIGITS_FOR_A_RESULT and _mostly_agree(sums):
            _record_agreeing(sums)
            row.is_total = True
            spent.update(children)
    return [row for row in rows if row not in spent]


def _mostly_agree(sums: list[Sum]) -> bool:
    judged = [found for found in sums if is_additive(found.total)] or sums
    judged = [found for found in judged if found.found or found.total.number] or judged
    return bool(judged) and 2 * sum(found.outcome != WRONG for found in judged) >= len(judged)


def _record_agreeing(sums: list[Sum]) -> None:
    """Where the other columns add up, one that does not is a conflict, unless its figures are not for adding."""
    agreeing = {(found.total.measure, found.total.unit) for found in sums if found.outcome != WRONG}
    for found in sums:
        if found.outcome == WRONG and found.total.number == found.parts[-1].number:
            continue  # a column of what remains, whose total is its last figure
        is_expected = is_additive(found.total) and (found.total.measure, found.total.unit) in agreeing
        is_money = is_additive(found.total) and found.total.measure == AMOUNT and len(found.parts) > 1
        if found.outcome != WRONG or (is_expected and found.total.measure in (AMOUNT, SHARES)) or is_money:
            found.record()


def _best_parts(row: Row, open_rows: list[Row]) -> tuple[list[Row], list[Sum]]:
    """The rows just above that add up to this one, if any do convincingly."""
    is_result = not row.label or bool(RESULT.search(folded(row.label)))
    needed = 0 if row.is_total else DIGITS_FOR_A_RESULT if is_result else DIGITS_FOR_ANY_ROW
    above = open_rows if row.is_total else open_rows[-MOST_UNNAMED_PARTS:]
    best: tuple[float, list[Row], list[Sum]] = (-1, [], [])
    for parts, signs, chance in _candidates(row, above, may_subtract=row.is_total or is_result):
        sums = sums_of_rows(row, parts, signs)
        digits = sum(found.digits for found in sums) - chance
        wrong_columns = sum(found.outcome == WRONG and is_additive(found.total) for found in sums)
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
    """Whether each row is taken away in two columns at least. In one, a free sign would excuse a lost minus.

    Where all are taken from the first, one such row speaks for the others.
    """
    agreeing = {entry for found in sums if found.digits for entry in found.parts if entry.number}
    subtracted = [part for part, sign in zip(parts, signs, strict=True) if sign < 0]
    are_borne_out = [len(agreeing.intersection(part.figures.values())) > 1 for part in subtracted]
    return any(are_borne_out) if len(subtracted) == len(parts) - 1 else all(are_borne_out)


def _candidates(row: Row, above: list[Row], may_subtract: bool) -> Iterator[tuple[list[Row], Sequence[int], float]]:
    """Runs of rows, with signs, that add up in at least one column; and the digits that trying signs gives away."""
    details_left_out = [other for other in above if not any(parent.figures for parent in other.parents)]
    for rows in [above] if details_left_out == above else [above, details_left_out]:
        # A column whose total is zero fits far too many runs to point at any.
        columns = [_as_floats(total, rows) for total in row.figures.values() if total.number]
        least_parts = 0 if row.is_total else 2
        fitting = Counter(found for column in columns for found in _sums_that_fit(column, least_parts))
        if may_subtract and not any(count == len(columns) and len(signs) > 1 for (signs, _), count in fitting.items()):
            label_signs = [-1 if is_deduction(other.label) else 1 for other in rows[-MOST_SIGNED_PARTS:]]
            fitting.update(found for column in columns for found in _differences_that_fit(column, label_signs))
        for (signs, chance), count in fitting.items():
            if (len(signs) > 1 or row.is_total) and (count > 1 or not chance):
                yield rows[-len(signs) :], signs, chance


def _as_floats(total: FilledCell, rows: list[Row]) -> FloatColumn:
    entries = (row.figures.get(total.column) for row in rows)
    numbers = [float(entry.number or 0) if entry and are_alike(entry, total) else 0.0 for entry in entries]
    return FloatColumn(float(total.number or 0), numbers, 10.0**-total.decimals)


def _sums_that_fit(column: FloatColumn, least_parts: int) -> Iterator[tuple[tuple[int, ...], float]]:
    """From the nearest row upwards."""
    found, parts = 0.0, 0
    for count, number in enumerate(reversed(column.numbers), 1):
        if number:
            found, parts = found + number, parts + 1
        if parts >= least_parts and abs(found - column.total) <= column.step * (parts + 1) / 2:
            yield (1,) * count, 0


def _differences_that_fit(column: FloatColumn, label_signs: list[int]) -> Iterator[tuple[tuple[int, ...], float]]:
    """The same with rows taken away from the first. The signs that their labels suggest give no digits away."""
    signed: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
    for count, number in enumerate(reversed(column.numbers[-MOST_SIGNED_PARTS:]), 1):
        for rest, signs in signed:
            if abs(rest + number - column.total) <= column.step * (count + 1) / 2 and -1 in signs:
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
    sums = [found for found in sums_of_rows(row, parts, [1] * len(parts)) if is_additive(found.total)]
    sums = [found for found in sums if found.total.measure == AMOUNT and len(found.parts) > 1]
    is_plain = names_whole(row.label) or (len(sums) == 1 and (is_last or closes_group))
    if is_plain and len(sums) <= 2:
        for found in sums:
            if found.outcome == WRONG:
                found.record()


def check_across(rows: list[Row]) -> None:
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

"""Find the groups that a table's rows are in, from their titles, their indentation and their totals."""

import re

from ..dates import find_dates, folded
from .types import Row, Section
from .vocabulary import BALANCE, names_total, stems_of

QUOTES_FIGURES = re.compile(r"\d,\d{3}\b.*(?<!,)(?<! and)$")
LEAST_INDENT = 3.0  # points; less is the side bearing of a letter, or a scan's jitter


def nest_rows(section: Section, stack: list[Row]) -> None:
    """Give each row its parents: the titles of the groups that it is in, and the rows that it is indented beneath."""
    first_child: dict[Row, Row] = {}
    previous: Row | None = None
    for row in section:
        if not row.own_labels and not row.figures:
            continue
        if previous and not previous.figures and (_continues(row) or (row.figures and _is_cut_short(previous))):
            row.own_labels[:1] = [" ".join([previous.label, *row.own_labels[:1]])]
            row.left, previous.own_labels = previous.left, []
            stack.remove(previous)
        if not row.figures and QUOTES_FIGURES.search(row.label) and not row.entries[0].text.endswith(":"):
            previous = None
            continue  # a remark such as "Shares outstanding: 576,575,168" is no title
        is_dated_entry = len(row.own_labels) > 1 and bool(find_dates(row.own_labels[0]))  # "3 May  Fuel, Total"
        row.is_total = bool(row.figures) and names_total(row.label) and not is_dated_entry
        closed = _group_closed_by(row, stack)
        if closed:
            del stack[stack.index(closed) + 1 :]
        while stack and not closed and not _is_within(row, stack[-1], first_child.get(stack[-1], row)):
            stack.pop()
        row.parents = list(stack)
        for parent in stack:
            if parent not in first_child or not first_child[parent].own_labels:
                first_child[parent] = row
        if closed:
            stack.pop()
        elif row.own_labels and not row.is_total:
            stack.append(row)
        previous = row if row.own_labels else None


def _continues(row: Row) -> bool:
    return bool(row.figures and re.match(r"[a-z]{2,}\b(?![A-Z])", row.label))


def _is_cut_short(title: Row) -> bool:
    return bool(re.search(r"(?:,|\b(?:and|of|or|to|from|for|in|on|by|the|net of|before))$", title.entries[0].text))


def _group_closed_by(row: Row, stack: list[Row]) -> Row | None:
    """The group that a row such as "Total current assets" names, wherever that row is indented."""
    if not row.is_total:
        return None
    named = stems_of(row.label) - {"total"}
    groups = [parent for parent in reversed(stack) if not parent.figures]
    return next((group for group in groups if named and named == stems_of(group.label)), None)


def _indent(row: Row, parent: Row) -> int:
    """1 if the row's label begins to the right of the parent's, -1 if to its left, and 0 if level with it."""
    if row.left is None or parent.left is None or abs(row.left - parent.left) < LEAST_INDENT:
        return 0
    return 1 if row.left > parent.left else -1


def _is_within(row: Row, parent: Row, first_child: Row) -> bool:
    indent = _indent(row, parent)
    if parent.figures:  # totals are often indented, and so are the changes to an opening balance
        return indent > 0 and not row.is_total and not BALANCE.search(folded(parent.label))
    if not row.own_labels or indent > 0:
        return True
    if _indent(first_child, parent) > 0:
        return indent == 0 and row.is_total
    # The group's rows are not indented, so it lasts until the next title. A title right beneath a title is within it.
    if row.figures:
        return True
    return first_child is row or (not first_child.figures and _rank(parent) > _rank(row))


def _rank(title: Row) -> int:
    """Among titles that are level with each other, capitals outrank lower case, and no colon outranks a colon."""
    text = title.entries[0].text
    return 2 * int(text.isupper()) + int(not text.endswith(":"))

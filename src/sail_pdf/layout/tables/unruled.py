"""Find tables by the gaps that line up from row to row."""

from collections.abc import Iterator

from ..boxes import Box
from ..wording import NOTE, is_amount, is_caption
from .phrases import Row, gaps_in, is_split, middle_of

FURTHEST_ROW = 3.3  # from the middle of one line to that of the next
NEAR_ROW, AIRY_ROW = 2.3, 5.2  # the latter only between rows that match cell for cell
MOST_TITLES = 3  # lines in a row with a label and nothing else


def lines_up(row: Row, others: list[Row]) -> bool:
    """Whether most gaps of a row go on in one of the others."""
    gaps = gaps_in(row)
    for theirs in map(gaps_in, others):
        shared = sum(any(start < right and left < end for left, right in theirs) for start, end in gaps)
        if shared and 2 * shared >= min(len(gaps), len(theirs)):
            return True
    return False


def bridges(row: Row, other: Row) -> int:
    """How many gaps of the other row this one covers."""
    return sum(any(box.left < start and box.right > end for box in row) for start, end in gaps_in(other))


def is_aside(row: Row) -> bool:
    return is_caption(row[0].text) or bool(NOTE.match(row[0].text))


def has_amounts(row: Row) -> bool:
    return any(is_amount(box.text) for box in row[1:])


def is_twin(row: Row, other: Row) -> bool:
    """Whether two rows have their cells in just the same places."""
    if len(row) != len(other) or not (len(row) > 2 or has_amounts(row) or has_amounts(other)):
        return False
    return all(a < d and c < b for (a, b), (c, d) in zip(gaps_in(row), gaps_in(other), strict=True))


def last_row(rows: list[Row], start: int, em: float, only_split: bool = False) -> int:
    """Where a table ends that has begun with a split row."""
    end, recent, pitch = start, [rows[start]], 0.0
    for number in range(start + 1, len(rows)):
        row, last, step = rows[number], recent[-1], middle_of(rows[number]) - middle_of(rows[number - 1])
        is_airy = is_twin(row, last) if number == start + 1 or pitch < FURTHEST_ROW * em else step < 1.1 * pitch
        if not 0 < step < (AIRY_ROW if is_airy else FURTHEST_ROW) * em:
            break
        if is_aside(row) or row[0].height > 1.4 * max(em, last[0].height):
            break
        if is_split(row):
            is_header = number > start + 2 and has_amounts(last) and not has_amounts(row) and len(row) > 2
            has_title = number > end + 1 and rows[number - 1][0].left > last[0].right
            if not lines_up(row, recent) or (is_header and (step > max(NEAR_ROW * em, 1.1 * pitch) or has_title)):
                break
            end, recent, pitch = number, [*recent[-3:], row], step
            continue
        width = max(own[-1].right for own in recent) - min(own[0].left for own in recent)
        if only_split or (bridges(row, last) and row[-1].right - row[0].left > 0.62 * width):
            break
        is_close = number == end + 1 and step < max(1.45 * em, min(0.75 * pitch, 1.9 * em))
        if is_close and not bridges(row, last) and (row[0].left > last[0].right or row[0].text[0].islower()):
            end = number  # a cell goes on
        elif number - end > MOST_TITLES:
            break
    return end


def first_row(rows: list[Row], start: int, body: list[Row], em: float, only_split: bool = False) -> int:
    """Where a table's header begins, above the rows that are known."""
    split = [row for row in body if is_split(row)]
    widest = max(split, key=len)
    left, right, first = min(row[0].left for row in split), max(row[-1].right for row in split), start
    for number in range(start - 1, max(-1, start - 8), -1):
        row, step = rows[number], middle_of(rows[number + 1]) - middle_of(rows[number])
        if not 0 < step < NEAR_ROW * em * (1.3 if is_split(row) else 1) or is_aside(row) or row[0].left < left - 2 * em:
            break
        is_over_figures = row[0].left > widest[0].right and row[-1].right < right + 2 * em
        is_centred = abs(row[0].left + row[-1].right - left - right) < 2 * em and not is_split(row)
        if lines_up(row, split[:4]) if is_split(row) else is_over_figures and not is_centred and not only_split:
            first = number
        elif only_split or bridges(row, widest) or first - number > 1 or not has_amounts(rows[first]):
            break
    return first


def with_rows_around(known: list[Row], rows: list[Row], em: float, only_split: bool = False) -> list[Box]:
    """The phrases of some rows, with those of the rows before and after them that go on in the same columns."""
    top, bottom = middle_of(known[0]), middle_of(known[-1])
    above = [row for row in rows if middle_of(row) < top - em / 2]
    below = [row for row in rows if middle_of(row) > bottom + em / 2]
    if split := [number for number, row in enumerate(known) if is_split(row)]:
        first = first_row([*above, known[0]], len(above), known, em, only_split)
        tail = [*known[split[-1] :], *below]
        known = [*above[first:], *known, *tail[len(known) - split[-1] : last_row(tail, 0, em, only_split) + 1]]
    return [phrase for row in known for phrase in row]


def find_runs(rows: list[Row], em: float) -> Iterator[range]:
    """The stretches of rows, which are in reading order, that may be tables."""
    start = done = 0
    while start < len(rows):
        if is_split(rows[start]) and not is_aside(rows[start]) and (end := last_row(rows, start, em)) > start:
            first = done + first_row(rows[done:], start - done, rows[start : end + 1], em)
            yield range(first, end + 1)
            start = done = end + 1
        else:
            start += 1

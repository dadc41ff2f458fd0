"""Find a table's header: how many lines it has, which columns each title heads, and where its tiers part."""

import re
from collections import Counter

import numpy as np

from .columns import centre_of
from .grid import Entry, Extents, GridLine, TableGrid, trimmed
from .lines import OVERLAP, WIDEST_LEADING

MOST_HEADER_LINES = 9
MOST_WRAPPED_LINES = 4  # in a header that neither walls nor values mark off
TITLED = 0.7  # a whole header has a title of its own over this share of the columns
AMOUNT = re.compile(r"[$€£]|^[(—–-]|^\d+,\d{3}\S*$")  # what a title in figures does not look like
NUMBER = re.compile(r"\d+(?:\.\d+)?")
ALIGNED = 0.6  # ems


def is_record(line: GridLine) -> bool:
    """Whether a line has values that make it a row of the body."""
    others = [entry for entry in line.entries if entry.first]
    return bool(line.data_columns) and (3 * len(line.data_columns) >= len(others) or line.entries[0].is_value)


def numeric_columns(lines: list[GridLine]) -> set[int]:
    entries = Counter(entry.first for line in lines for entry in line.entries)
    data = Counter(column for line in lines for column in line.data_columns)
    return {column for column, count in data.items() if 2 * count > entries[column]}


def is_ruled_off(grid: TableGrid, count: int) -> bool:
    """Whether a rule runs beneath so many lines, and these give most columns a title."""
    size = grid.columns.size
    titled = {entry.first for line in grid.lines[:count] for entry in line.entries if entry.first == entry.last}
    is_whole = len(titled - {0}) >= TITLED * (size - 1)
    return is_whole and grid.lines[count].ruled >= (titled - {0} or {0})


def are_in_order(line: GridLine) -> bool:
    """Whether a line's figures rise, fall or repeat, as those do that head columns."""
    found = (NUMBER.search(entry.text.replace(",", "")) for entry in line.entries if entry.first)
    numbers = [float(number[0]) for number in found if number]
    return sorted(numbers) in (numbers, numbers[::-1]) or 2 * len(set(numbers)) <= len(numbers)


def titles_are_figures(grid: TableGrid, first: int) -> bool:
    """Whether the first line with values heads the columns: it is bold among plain ones, or alone above a rule."""
    lines = grid.lines
    line, records = lines[first], [line for line in lines[first + 1 :] if is_record(line)]
    if first > 3 or not records or any(AMOUNT.search(entry.text) for entry in line.entries[1:]):
        return False
    if any(is_ruled_off(grid, count) and grid.lines[count - 1].entries[-1].first for count in range(1, first + 1)):
        return False
    if not are_in_order(line):
        return False
    is_ruled = is_ruled_off(grid, first + 1)
    is_bold = line.is_bold and not any(record.is_bold for record in records[:2])
    has_few_rules = 3 * sum(bool(line.ruled) for line in lines[first + 2 :]) < len(lines) - first - 2
    has_titles = any(len(above.entries) >= len(line.entries) - 1 > 1 for above in lines[:first])
    return (is_ruled and (is_bold or (has_few_rules and len(records) > 2))) or (is_bold and not has_titles)


def with_last_lines(grid: TableGrid, count: int, limit: int) -> int:
    """Take in the further lines of titles: up to a rule, or as long as they follow closely."""
    lines = grid.lines
    while count < limit and not lines[count].ruled:
        rule = next((number for number in range(count, limit + 1) if lines[number].ruled), None)
        step, following = grid.step(count), max(grid.step(number) for number in range(count + 1, limit + 1))
        is_above_rule = rule is not None and rule <= count + 2 and step < WIDEST_LEADING
        line = lines[count]
        is_close = step < min(WIDEST_LEADING, following - (0.25 if line.has_label else 0.1))
        is_section = line.is_label_only and (line.entries[0].text.endswith(":") or not lines[count - 1].has_label)
        if step > OVERLAP and (is_section or not (is_close or is_above_rule)):
            break
        count += 1
    return count


def count_above_values(grid: TableGrid, first: int) -> int:
    """The header of a table whose first values are in this line ends with the last title over a column of values."""
    lines, numeric = grid.lines, numeric_columns(grid.lines[first:])
    count = 0
    for number, line in enumerate(lines[:first]):
        titles = [entry for entry in line.entries if entry.first and not numeric.isdisjoint(entry.columns)]
        is_done = any(is_ruled_off(grid, above) for above in range(1, number + 1))
        is_centred = len(line.entries) == 1 and len(numeric) > 1 and not line.entries[0].text.startswith("(")
        is_section = line.is_label_only or is_centred
        has_label = any(numeric.isdisjoint(entry.columns) for entry in line.entries)
        if is_done and (is_section or (has_label and not line.is_bold and not is_tier(grid, number, first))):
            break
        if titles:
            count = number + 1
    return with_last_lines(grid, count, first) if count else 0


def is_tier(grid: TableGrid, number: int, first: int) -> bool:
    """Whether a labelled line is still of the header: no label stands above it, or it alone is ruled off."""
    lines = grid.lines
    is_ruled = first - number <= 2 and [bool(line.ruled) for line in lines[first : first + 3]] == [True, False, False]
    return is_ruled or (lines[number].has_label and not any(line.has_label for line in lines[:number]))


def count_above_words(grid: TableGrid) -> int:
    """The header of a table of words ends at the first rule, with the bold type, or with the first row."""
    lines = grid.lines
    limit = min(MOST_HEADER_LINES, len(lines) - 1)
    if (
        lines[0].has_label and lines[0].entries[0].text.endswith(":") and not lines[0].is_bold
    ):  # a form's labels and their values
        return 0
    rows = 0  # lines with several entries that stand apart, of which a header has one at most
    for count in range(1, limit + 1):
        if rows > 1 or (count > MOST_WRAPPED_LINES and not grid.columns.is_walled):
            break
        if is_ruled_off(grid, count):
            return count
        if len(lines[count].entries) > 1 and grid.step(count) > WIDEST_LEADING:
            rows += 1
    bold = next((count for count, line in enumerate(lines[: limit + 1]) if not line.is_bold), 0)
    while bold > 1 and lines[bold - 1].is_label_only:
        bold -= 1
    return bold or with_last_lines(grid, 1, min(limit, MOST_WRAPPED_LINES))


def count_above_rule(grid: TableGrid, records: list[int]) -> int:
    """Wrapped titles may have figures in their last lines, which then stand closely above the first long rule."""
    lines, first = grid.lines, records[0]
    count = next((number for number, line in enumerate(lines) if len(line.ruled) == grid.columns.size), 0)
    if not 0 < first < count <= first + 2 or count > records[-1] or lines[first - 1].entries[-1].first == 0:
        return 0
    is_close = all(grid.step(number) < WIDEST_LEADING for number in range(first, count))
    is_first_row = lines[first].has_label and any(line.has_label and len(line.entries) > 1 for line in lines[:first])
    return count if is_close and not is_first_row and not is_ruled_off(grid, first) else 0


def count_header_lines(grid: TableGrid) -> int:
    lines = grid.lines
    if len(lines) == 1:
        return 0 if lines[0].value_columns else 1
    records = [number for number, line in enumerate(lines) if is_record(line)]
    counts = range(1, min(len(lines), MOST_HEADER_LINES + 1))
    ruled_off = next((count for count in counts if is_ruled_off(grid, count)), len(lines))
    numeric = numeric_columns(lines[min(records[0], ruled_off + 2, MOST_WRAPPED_LINES + 1) :]) if records else set()
    records = [number for number in records if lines[number].data_columns & numeric]
    if not records or records[0] > MOST_HEADER_LINES + 3:
        return count_above_words(grid)
    first = records[0]
    if count := count_above_rule(grid, records):
        return count
    if titles_are_figures(grid, first):
        return first + 1
    return count_above_values(grid, first)


def has_walls(grid: TableGrid, line: GridLine) -> bool:
    """Whether a wall parts some entries of this line."""
    walls = grid.setting.ruling.walls_at(line.y)
    return bool(
        (
            (walls > line.entries[0].box.right - grid.setting.em)
            & (walls < line.entries[-1].box.left + grid.setting.em)
        ).any()
    )


def span_between_walls(grid: TableGrid, entry: Entry, room: range) -> tuple[int, int]:
    """The columns from which no wall parts an entry, at borders where the table has walls elsewhere."""
    borders, em = grid.columns.borders, grid.setting.em
    standing = grid.setting.ruling.walls_at(entry.box.middle)

    def is_open(border: int) -> bool:
        return borders[border] in grid.columns.walls and not (np.abs(standing - borders[border]) < 0.8 * em).any()

    first, last = entry.first, entry.last
    while first > room.start and is_open(first - 1):
        first -= 1
    while last < room.stop - 1 and is_open(last):
        last += 1
    return first, last


def span_of_rule(grid: TableGrid, entry: Entry, extents: Extents, below: float) -> tuple[int, int] | None:
    """The columns that a short rule beneath a title covers."""
    box, em = entry.box, grid.setting.em
    y, left, right = grid.setting.ruling.across.T
    is_beneath = (
        (y > box.middle) & (y < min(below, box.middle + 2 * em)) & (left < box.left + em) & (right > box.right - em)
    )
    for _, start, end in sorted(grid.setting.ruling.across[is_beneath].tolist())[:1]:
        covered = [column for column, sides in enumerate(extents) if start < sum(sides) / 2 < end]
        if covered and (covered[0] or not entry.first) and len(covered) < len(extents):
            return covered[0], covered[-1]
    return None


def with_titles(extents: Extents, titles: list[Entry]) -> Extents:
    widened = list(extents)
    for box, first, last, _ in titles:
        if first == last:
            widened[first] = min(widened[first][0], box.left), max(widened[first][1], box.right)
    return widened


def centred_span(entry: Entry, room: range, measures: list[Extents], em: float) -> tuple[int, int]:
    """The columns over which a title is best centred. Of spans that are nearly as good, the widest."""
    centre = centre_of(entry.box)
    offsets = {
        (first, last): min(abs((sides[first][0] + sides[last][1]) / 2 - centre) / em for sides in measures)
        for first in range(max(room.start, min(1, entry.first)), entry.first + 1)
        for last in range(entry.last, room.stop)
    }
    least = min(offsets.values())
    if least > 2.5:
        return entry.first, entry.last
    return max((span for span, offset in offsets.items() if offset < least + 1.2), key=lambda span: span[1] - span[0])


def is_aligned(entry: Entry, others: list[Entry], extents: Extents, em: float) -> bool:
    """Whether a title lines up with its column, or with one of the titles beneath it."""
    box = entry.box
    sides = [extents[entry.first], *((other.box.left, other.box.right) for other in others)]
    return entry.first == entry.last and any(
        min(abs(box.left - left), abs(box.right - right), abs(box.left + box.right - left - right) / 2) < ALIGNED * em
        for left, right in sides
    )


def rest_of_title(grid: TableGrid, number: int, entry: Entry, count: int) -> Entry | None:
    """The title that this one is the start of: the only one closely beneath it, with no rule between."""
    if number + 1 == count or grid.step(number + 1) > WIDEST_LEADING or entry.first in grid.lines[number + 1].ruled:
        return None
    beneath = [other for other in grid.lines[number + 1].entries if other.meets(entry)]
    is_above = len(beneath) == 1 and beneath[0].box.left < centre_of(entry.box) < beneath[0].box.right
    return beneath[0] if is_above else None


def heads_tier(grid: TableGrid, number: int, entry: Entry) -> bool:
    """Whether a rule parts a title from those beneath it, and from those of its neighbours as well."""
    return grid.lines[number + 1].ruled >= {entry.first - 1, entry.first, min(entry.last + 1, grid.columns.size - 1)}


def widen_titles(grid: TableGrid, count: int) -> None:
    """Let each title of the header take up all the columns that it heads."""
    em, extents, header = grid.setting.em, grid.extents(count), grid.lines[:count]
    for line in header:
        line.entries = [trimmed(entry, extents) for entry in line.entries]
    for number in reversed(range(count)):
        line, lower = header[number], [entry for later in header[number + 1 :] for entry in later.entries]
        below = grid.lines[number + 1].y if number + 1 < len(grid.lines) else np.inf
        level = [entry for other in header if abs(other.y - line.y) < OVERLAP * em for entry in other.entries]
        for index, entry in enumerate(line.entries):
            neighbours = line.entries + level
            low = max((other.last + 1 for other in neighbours if other.last < entry.first), default=0)
            high = min((other.first for other in neighbours if other.first > entry.last), default=grid.columns.size)
            room, beneath = range(low, high), [other for other in lower if other.meets(entry)]
            span = entry.first, entry.last
            if grid.columns.is_walled and (len(line.entries) == 1 or has_walls(grid, line)):
                span = span_between_walls(grid, entry, room)
            elif entry.first:
                ruled = span_of_rule(grid, entry, extents, below)
                if ruled and low <= ruled[0] <= entry.last and entry.first <= ruled[1] < high:
                    span = ruled
                elif rest := rest_of_title(grid, number, entry, count):
                    span = max(low, min(rest.first, entry.first)), min(high - 1, max(rest.last, entry.last))
                elif not is_aligned(entry, beneath, extents, em) or (beneath and heads_tier(grid, number, entry)):
                    span = centred_span(entry, room, [extents, with_titles(extents, lower)], em)
            line.entries[index] = entry._replace(first=span[0], last=span[1])


def tier_borders(grid: TableGrid, count: int) -> dict[int, set[int]]:
    """For each line of the header that begins a tier, the columns in which it does."""
    borders: dict[int, set[int]] = {}
    header, every = grid.lines[:count], set(range(grid.columns.size))
    for number in range(1, count):
        closed = set(header[number].ruled)
        is_apart = grid.step(number) > WIDEST_LEADING and not grid.columns.is_walled
        if is_apart and not closed:
            cut_short = [entry.columns for entry in header[number - 1].entries if entry.text.endswith(",")]
            closed = set() if len(cut_short) == len(header[number].entries) else set(every)
        for upper in header[number - 1].entries:
            beneath = [entry for line in header[number:] for entry in line.entries if entry.meets(upper)]
            if any(entry.first > upper.first or entry.last < upper.last for entry in beneath[:1]):
                closed.update(upper.columns)
        for lower in header[number].entries:
            above = [entry for line in header[:number] for entry in line.entries if entry.meets(lower)]
            if len({entry.first for entry in above if entry.first >= lower.first}) > 1:
                closed.update(lower.columns)
        if closed:
            borders[number] = closed
    return borders

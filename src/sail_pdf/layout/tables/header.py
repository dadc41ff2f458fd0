"""Find how many lines a table's header has, and the columns that hold values."""

import re
from collections import Counter

from .grid import GridLine, TableGrid
from .lines import OVERLAP, WIDEST_LEADING

MOST_HEADER_LINES = 9
MOST_WRAPPED_LINES = 4  # in a header that neither walls nor values mark off
TITLED = 0.7  # a whole header has a title of its own over this share of the columns
AMOUNT = re.compile(r"[$€£]|^[(—–-]|^\d+,\d{3}\S*$")  # what a title in figures does not look like
CENTS = re.compile(r"\d[.,]\d\d$")  # nor does the only one look like this
NUMBER = re.compile(r"\d+(?:\.\d+)?")
CLOSER, LABEL_CLOSER = 0.1, 0.25  # ems by which a title's last line follows more closely than the first row
NEAR_LINES = 2  # a header's last rule, or its last tier, comes no more lines after the rest of it
MOST_SECTION_LINES = 3  # between the header and the first values


def is_record(line: GridLine) -> bool:
    """Whether a line has values that make it a row of the body."""
    others = [entry for entry in line.entries if entry.first]
    return bool(line.data_columns) and (3 * len(line.data_columns) >= len(others) or line.entries[0].is_value)


def numeric_columns(lines: list[GridLine]) -> set[int]:
    """The columns, but for the first, in which most entries are amounts."""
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
    if first >= MOST_WRAPPED_LINES or not records or any(AMOUNT.search(entry.text) for entry in line.entries[1:]):
        return False
    if any(is_ruled_off(grid, count) and grid.lines[count - 1].entries[-1].first for count in range(1, first + 1)):
        return False
    if not are_in_order(line) or (len(line.data_columns) == 1 and CENTS.search(line.entries[-1].text)):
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
        is_above_rule = rule is not None and rule <= count + NEAR_LINES and step < WIDEST_LEADING
        line = lines[count]
        is_close = step < min(WIDEST_LEADING, following - (LABEL_CLOSER if line.has_label else CLOSER))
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
    has_last_rule = [bool(line.ruled) for line in lines[first : first + 3]] == [True, False, False]
    has_first_label = lines[number].has_label and not any(line.has_label for line in lines[:number])
    return has_first_label or (has_last_rule and first - number <= NEAR_LINES)


def count_above_words(grid: TableGrid) -> int:
    """The header of a table of words ends at the first rule, with the bold type, or with the first row."""
    lines = grid.lines
    limit = min(MOST_HEADER_LINES, len(lines) - 1)
    is_form = lines[0].has_label and lines[0].entries[0].text.endswith(":") and not lines[0].is_bold
    if is_form:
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
    if not 0 < first < count <= first + NEAR_LINES or count > records[-1] or lines[first - 1].entries[-1].first == 0:
        return 0
    is_close = all(grid.step(number) < WIDEST_LEADING for number in range(first, count))
    is_first_row = lines[first].has_label and any(line.has_label and len(line.entries) > 1 for line in lines[:first])
    return count if is_close and not is_first_row and not is_ruled_off(grid, first) else 0


def count_header_lines(grid: TableGrid) -> int:
    """A table that starts with values, as its later pages do, has none."""
    lines = grid.lines
    if len(lines) == 1:
        return 0 if lines[0].value_columns else 1
    records = [number for number, line in enumerate(lines) if is_record(line)]
    counts = range(1, min(len(lines), MOST_HEADER_LINES + 1))
    ruled_off = next((count for count in counts if is_ruled_off(grid, count)), len(lines))
    numeric = (
        numeric_columns(lines[min(records[0], ruled_off + NEAR_LINES, MOST_WRAPPED_LINES + 1) :]) if records else set()
    )
    records = [number for number in records if lines[number].data_columns & numeric]
    if not records or records[0] > MOST_HEADER_LINES + MOST_SECTION_LINES:
        return count_above_words(grid)
    first = records[0]
    if count := count_above_rule(grid, records):
        return count
    if titles_are_figures(grid, first):
        return first + 1
    return count_above_values(grid, first)

"""A table as rows of figures, each with the labels of its row and of its column."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from sail_pdf.pages.flow import Passage
from sail_pdf.pages.types import Cell, Word

from ..boxes import levelled, words_of_cells
from ..currencies import is_currency
from ..dates import find_dates, folded
from ..numbers import Figure, read_figure, without_marks
from .scales import is_only_a_note, read_note
from .vocabulary import BALANCE, IDENTIFIER_HEADER, IDENTIFIER_LABEL, names_total

YEAR = re.compile(r"(?:19|20)\d\d")
CLOSING_SIGNS = re.compile(r"\)? ?%? ?\)?|CR|DR|Cr|Dr")  # in a cell of their own, they belong to the figure before
QUOTES_FIGURES = re.compile(r"\d,\d{3}\b.*(?<!,)(?<! and)$")
FOOTNOTE_MARK = re.compile(r"\(\d\)")
LEAST_INDENT = 3.0  # points; less is the side bearing of a letter, or a scan's jitter
LONGEST_CODE = 9  # a longer run of digits without any separator is a bar code or an account


class CellOrigin(NamedTuple):
    """Where a page keeps a cell."""

    page: int | None
    block: int | None = None  # an index into the page's blocks
    cell: int | None = None  # and into that block's cells
    words: Sequence[Word] = ()


@dataclass(eq=False)
class FilledCell:
    """A cell that is not empty. The steps that follow fill in what its figure means."""

    cell: Cell
    source: CellOrigin
    text: str
    figure: Figure | None
    column_labels: list[str] = field(default_factory=list)
    number: Decimal | None = None
    decimals: int = 0  # places
    measure: str = "amount"  # one of those in `measures`
    scale: int = 1
    unit: str | None = None
    check: str = "unchecked"
    why: str | None = None

    @property
    def column(self) -> int:
        return self.cell.column

    @property
    def columns(self) -> range:
        return range(self.cell.column, self.cell.column + self.cell.columns)


@dataclass(eq=False)
class Row:
    index: int  # in the whole table
    entries: list[FilledCell]
    is_header: bool
    figures: dict[int, FilledCell] = field(default_factory=dict)  # by column
    own_labels: list[str] = field(default_factory=list)
    parents: list["Row"] = field(default_factory=list)  # from the outermost in
    notes: list[str] = field(default_factory=list)  # of scale, from the header or from a line of their own
    corner: str = ""  # the title of the column of labels
    left: float | None = None  # where its label begins
    is_total: bool = False
    parts: list["Row"] = field(default_factory=list)  # the rows above that it is the total of
    item: int | None = None

    @property
    def label(self) -> str:
        return " ".join(self.own_labels)

    @property
    def labels(self) -> list[str]:
        return [label for row in (*self.parents, self) for label in row.own_labels]


Section = list[Row]  # the rows beneath one header


def read_grid(table: Passage) -> list[Section]:
    """The table's rows, in sections of which each has its own header. Most tables have one."""
    rows = _rows_of(table)
    _mark_headers(rows)
    sections: list[Section] = []
    headers: list[list[Row]] = [[]]
    for row in rows:
        if row.is_header:
            if len(sections) == len(headers):
                headers.append([])
            headers[-1].append(row)
        else:
            if len(sections) < len(headers):
                sections.append([])
            sections[-1].append(row)
    above: list[Row] = []
    for header, section in zip(headers, sections, strict=False):
        # A later header of fewer lines replaces only the lines that it repeats, and stays beneath those that span.
        above = [row for row in above[: max(0, len(above) - len(header))] if not _has_period(row)] + header
        _label(section, above, _general_notes(headers[0]) + _general_notes(header))
        _nest(section, _section_in_corner(header))
    return sections


def _sources(table: Passage) -> list[CellOrigin]:
    """For each cell of the joined table, the page's own cell that it was made of."""
    known: dict[int, CellOrigin] = {}
    for page, block in table.pieces:
        block_index = next(index for index, other in enumerate(page.blocks or ()) if other is block)
        for index, (cell, words) in enumerate(zip(block.cells or (), words_of_cells(page, block), strict=True)):
            known[id(cell)] = CellOrigin(page.page, block_index, index, words)
    sources = []
    for cell in table.cells:
        printed = table.printed.get((cell.row, cell.column))
        if printed:
            sources.append(known.get(id(printed[0].cell)) or CellOrigin(printed[0].page.page, words=printed[0].words))
        else:
            sources.append(CellOrigin(table.page))  # it fills a column that a later page lacks
    return sources


def _rows_of(table: Passage) -> list[Row]:
    by_row: dict[int, list[FilledCell]] = defaultdict(list)
    for cell, source in zip(table.cells, _sources(table), strict=True):
        if cell.text.strip():
            entry = FilledCell(cell, source, " ".join(cell.text.split()), read_figure(cell.text))
            by_row[cell.row].append(entry)
            if entry.figure is None and not cell.header:  # a label that spans rows belongs to each
                for below in range(cell.row + 1, cell.row + cell.rows):
                    by_row[below].append(entry)
    body_rows = {cell.row for cell in table.cells if not cell.header}
    rows = []
    for number in sorted(by_row):
        entries = _with_signs_joined(sorted(by_row[number], key=lambda entry: entry.column))
        rows.append(Row(number, entries, number not in body_rows and not _holds_data(entries)))
    return [row for row in rows if row.entries]


def _holds_data(entries: list[FilledCell]) -> bool:
    """Whether a line that layout took for a header has amounts in it, as a first line in bold may."""
    amounts = [entry.figure for entry in entries if entry.figure and re.search("[.,]", entry.figure.digits)]
    return 2 * sum(figure.unit is None for figure in amounts) >= max(2, len(entries) - 1)


def _with_signs_joined(entries: list[FilledCell]) -> list[FilledCell]:
    """Give a currency sign or a closing bracket that has strayed into another cell back to its figure."""
    kept: list[FilledCell] = []
    for entry, following in zip(entries, [*entries[1:], None], strict=False):
        if entry.cell.header:
            kept.append(entry)
            continue
        rest, _, last = entry.text.rpartition(" ")
        is_open = following is not None and following.figure is not None and not following.figure.currency
        if following and is_open and last in ("$", "£", "¥") and rest:
            _rewrite(entry, rest)
            _rewrite(following, f"{last} {following.text}")
        elif is_currency(entry.text) and kept and kept[-1].figure and not is_open:
            _rewrite(kept[-1], f"{kept[-1].text} {entry.text}")
            continue
        elif following and is_open and is_currency(entry.text):
            ends_in_sign = is_currency(entries[-1].text) and kept and kept[-1].figure
            if ends_in_sign:
                _rewrite(kept[-1], f"{kept[-1].text} {entry.text}")
            else:
                _rewrite(following, f"{entry.text} {following.text}")
            continue
        elif kept and kept[-1].figure and CLOSING_SIGNS.fullmatch(entry.text):
            _rewrite(kept[-1], kept[-1].text + (" " if entry.text.isalpha() else "") + entry.text)
            continue
        kept.append(entry)
    return kept


def _rewrite(entry: FilledCell, text: str) -> None:
    figure = read_figure(text)
    if figure or not entry.figure:
        entry.text, entry.figure = text, figure


def _is_year(entry: FilledCell) -> bool:
    return bool(YEAR.fullmatch(re.sub(r" ?\(\w\)$", "", without_marks(entry.text))))


def _has_period(row: Row) -> bool:
    return any(YEAR.search(entry.text) for entry in row.entries)


def _mark_headers(rows: list[Row]) -> None:
    """Add the headers that layout did not mark: lines of words or years that stand in the columns of figures."""
    body = [row for row in rows if not row.is_header]
    figures, others = Counter[int](), Counter[int]()
    for entry in (entry for row in body for entry in row.entries):
        (figures if entry.figure else others)[entry.column] += 1
    figure_columns = {column for column, count in figures.items() if column and count >= others[column]}
    has_begun = False
    for row in body:
        inside = [entry for entry in row.entries if entry.column and figure_columns.intersection(entry.columns)]
        years = [int(YEAR.findall(entry.text)[0]) for entry in inside if _is_year(entry)]
        has_figures = any(entry.figure and not _is_year(entry) for entry in inside)
        are_periods = len(years) > 1 and max(years) - min(years) <= len(years) + 1
        titles = [entry for entry in inside if not entry.figure and _is_title(entry.text)]
        if has_figures or (years and has_begun and not are_periods):
            has_begun = True
        elif years or (titles and not has_begun):
            row.is_header = True
        elif titles:
            covered = {column for entry in titles for column in entry.columns} & figure_columns
            names_period = row.entries[0].column > 0 and any(find_dates(entry.text) for entry in titles)
            row.is_header = names_period or (len(covered) > 1 and 2 * len(covered) >= len(figure_columns))


def _is_title(text: str) -> bool:
    """Not what stands in for a missing figure, such as "n/a", "NM" or "*"."""
    has_words = bool(re.search(r"[^\W\d]{3}|[QH][1-4]|FY", text)) and folded(text) not in ("none", "yes", "n/a", "n.a.")
    return has_words or bool(find_dates(text))


def _general_notes(header: list[Row]) -> list[str]:
    """The header's notes of scale that are for all columns. One beneath the last column's title is for that alone."""
    notes = []
    last_column = max((entry.columns[-1] for row in header for entry in row.entries), default=0)
    for row in header:
        is_alone = sum(entry.column > 0 for entry in row.entries) == 1
        for entry in row.entries:
            is_over_all = is_alone and is_only_a_note(entry.text) and (row is header[0] or entry.column < last_column)
            if read_note(entry.text) and (entry.column == 0 or is_over_all):
                notes.append(entry.text)
    return notes


def _tidy(text: str) -> str:
    return without_marks(text).rstrip(" .:…·") if text.endswith(("..", ". .", "…", ":")) else without_marks(text)


def _label(section: Section, header: list[Row], notes: list[str]) -> None:
    """Part each row's cells into labels and figures."""
    titles: dict[int, list[str]] = defaultdict(list)
    for entry in (entry for row in header for entry in row.entries):
        for column in entry.columns:
            titles[column].append(_tidy(entry.text))
    naming = _naming_columns(section, titles)
    first_figure = min((e.column for r in section for e in r.entries if e.figure and e.column not in naming), default=0)
    _spread_titles(titles, header, section, first_figure)
    for row in section:
        figures = [entry for entry in row.entries if entry.figure and entry.column not in naming]
        names_code = IDENTIFIER_LABEL.search(folded(row.entries[0].text))
        row.figures = {entry.column: entry for entry in figures if not _is_code(entry, bool(names_code))}
        for entry in row.figures.values():
            entry.column_labels = next((titles[column] for column in entry.columns if titles[column]), [])
        last = max(row.figures, default=row.entries[-1].column)
        labels = [entry for entry in row.entries if not entry.figure and (entry.column <= last or not first_figure)]
        labels = labels or [entry for entry in row.entries if entry.column in naming]
        if not figures and first_figure and len(labels) > 1 and labels[-1].column >= first_figure:
            labels = []  # a label with a value that is no figure, and so no title for the rows beneath
        if not figures and is_only_a_note(" ".join(entry.text for entry in labels)):
            notes = [*notes, " ".join(entry.text for entry in labels)]
            labels = []
        row.corner = " ".join(titles[0]) if first_figure else ""
        row.own_labels, row.notes = [label for entry in labels if (label := _tidy(entry.text))], notes
        if labels and labels[0].source.words:
            first = labels[0].source.words[0]
            row.left = levelled(first, 90 * round((first.angle or 0) / 90)).left


def _spread_titles(titles: dict[int, list[str]], header: list[Row], section: Section, first_figure: int) -> None:
    """A title that stands alone on its line, over titles of their own, is centred over all of them."""
    columns = sorted({e.column for row in section for e in row.entries if e.figure and e.column >= first_figure})
    for row in reversed(header[:-1]):
        inside = [entry for entry in row.entries if entry.column >= max(first_figure, 1)]
        if len(inside) == 1 and inside[0].cell.rows == 1 and _has_period(row) and columns:
            spare_left, spare_right = inside[0].column - columns[0], columns[-1] - inside[0].columns[-1]
            if min(spare_left, spare_right) > 0 and abs(spare_left - spare_right) <= 1:
                for column in set(columns) - set(inside[0].columns):
                    titles[column].insert(0, _tidy(inside[0].text))


def _is_code(entry: FilledCell, is_named_so: bool) -> bool:
    has_leading_zero = entry.text[0] == "0" and len(entry.text) > 1
    return entry.text.isdecimal() and (is_named_so or has_leading_zero or len(entry.text) > LONGEST_CODE)


def _naming_columns(section: Section, titles: dict[int, list[str]]) -> set[int]:
    """The columns whose numbers name rows, and count nothing: years, positions, article numbers, notes."""
    columns: dict[int, list[FilledCell]] = defaultdict(list)
    for entry in (entry for row in section for entry in row.entries):
        columns[entry.column].append(entry)
    naming = set()
    for column, entries in columns.items():
        figures = [entry for entry in entries if entry.figure]
        is_first = column == min(columns) and len(columns) > 1
        is_mostly_words = 2 * len(figures) < len(entries) and not any(re.search("[.,]", e.text) for e in figures)
        is_count_up = len(figures) > 2 and [e.text.rstrip(".") for e in figures] == _counted(len(figures))
        are_marks = (
            not titles[column] and any(titles.values()) and all(FOOTNOTE_MARK.fullmatch(e.text) for e in entries)
        )
        is_identifier = bool(titles[column] and IDENTIFIER_HEADER.fullmatch(folded(titles[column][-1])))
        is_identifier |= is_first and " ".join(titles[column]).lower() in ("item", "article", "artikel", "product")
        if are_marks or is_identifier or (is_first and (all(map(_is_year, figures)) or is_mostly_words or is_count_up)):
            naming.add(column)
    return naming


def _counted(last: int) -> list[str]:
    return [str(number) for number in range(1, last + 1)]


def _section_in_corner(header: list[Row]) -> list[Row]:
    """A first section's title, such as "Revenue:", often stands on the header's last line."""
    corners = [entry for row in header for entry in row.entries if entry.column == 0]
    if not corners or not corners[-1].text.endswith(":") or is_only_a_note(corners[-1].text):
        return []
    return [Row(-1, [corners[-1]], False, own_labels=[_tidy(corners[-1].text)])]


def _nest(section: Section, stack: list[Row]) -> None:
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
        row.is_total = bool(row.figures) and names_total(row.label)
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
    named = _stems(row.label) - {"total"}
    groups = [parent for parent in reversed(stack) if not parent.figures]
    return next((group for group in groups if named and named == _stems(group.label)), None)


def _stems(label: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[^\W\d]{3,}", folded(label))}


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

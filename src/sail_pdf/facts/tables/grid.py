"""A table as rows of figures, each with the labels of its row and of its column."""

import re
from collections import Counter, defaultdict

from sail_pdf.pages.flow import Passage

from ..boxes import levelled, words_of_cells
from ..currencies import is_currency
from ..dates import find_dates, folded
from ..numbers import read_figure, without_marks
from .nesting import nest_rows
from .scales import is_only_a_note, read_note
from .types import CellOrigin, FilledCell, Row, Section
from .vocabulary import IDENTIFIER_HEADER, IDENTIFIER_LABEL, ITEM_HEADERS, QUANTITY_HEADER, names_period

YEAR = re.compile(r"(?:19|20)\d\d")
CLOSING_SIGNS = re.compile(r"\)? ?%? ?\)?|CR|DR|Cr|Dr")  # in a cell of their own, they belong to the figure before
FOOTNOTE_MARK = re.compile(r"\(\d\)")
LONGEST_CODE = 9  # a longer run of digits without any separator is a bar code or an account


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
        nest_rows(section, _section_in_corner(header))
    return sections


def inherit_titles(section: Section, earlier: Section) -> None:
    """Give the columns of a table without a header the titles of the table that it goes on with."""
    titles = {column: entry.column_labels for row in earlier for column, entry in row.figures.items()}
    entries = [entry for row in section for entry in row.figures.values()]
    if not any(entry.column_labels for entry in entries):
        for entry in entries:
            entry.column_labels = titles.get(entry.column, [])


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
    amounts = [entry for entry in entries if _looks_like_money(entry) and entry.figure and not entry.figure.unit]
    return 2 * len(amounts) >= max(2, len(entries) - 1)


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
        label = row.entries[0].text if row.entries[0].column == 0 else ""
        are_periods = len(set(years)) > 1 and max(years) - min(years) < len(set(years))  # and not "Rent  2000"
        are_periods = are_periods or (not has_begun and (not label or names_period(label) or is_only_a_note(label)))
        titles = [entry for entry in inside if not entry.figure and _is_title(entry.text)]
        if has_figures or (years and not are_periods):
            has_begun = True
        elif years or (titles and not has_begun):
            row.is_header = True
        elif titles:
            covered = {column for entry in titles for column in entry.columns} & figure_columns
            are_dates = not label and any(find_dates(entry.text) for entry in titles)
            row.is_header = are_dates or (len(covered) > 1 and 2 * len(covered) >= len(figure_columns))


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
    figure_columns = sorted({entry.column for row in section for entry in row.entries if entry.figure} - naming)
    first_figure = figure_columns[0] if figure_columns else 0
    _spread_titles(titles, header, figure_columns)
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


def _spread_titles(titles: dict[int, list[str]], header: list[Row], columns: list[int]) -> None:
    """A title that stands alone on its line, over titles of their own, is centred over all of them."""
    for row in reversed(header[:-1]):
        inside = [entry for entry in row.entries if entry.column > 0]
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
        title = folded(titles[column][-1]) if titles[column] else ""
        is_first = column == min(columns) and len(columns) > 1
        are_marks = not title and any(titles.values()) and all(FOOTNOTE_MARK.fullmatch(each.text) for each in entries)
        is_naming = are_marks or IDENTIFIER_HEADER.fullmatch(title) or (is_first and _names_its_rows(entries, title))
        if is_naming and not any(map(_looks_like_money, entries)):
            naming.add(column)
    return naming


def _names_its_rows(first_column: list[FilledCell], title: str) -> bool:
    figures = [entry for entry in first_column if entry.figure]
    counts_up = [entry.text.rstrip(".") for entry in figures] == [str(place + 1) for place in range(len(figures))]
    is_mostly_words = 2 * len(figures) < len(first_column) and not QUANTITY_HEADER.match(title)
    return is_mostly_words or all(map(_is_year, figures)) or (counts_up and not title) or title in ITEM_HEADERS


def _looks_like_money(entry: FilledCell) -> bool:
    figure = entry.figure
    return figure is not None and (figure.currency is not None or bool(re.search(r"[.,]\d{2,3}$", figure.digits)))


def _section_in_corner(header: list[Row]) -> list[Row]:
    """A first section's title, such as "Revenue:", often stands on the header's last line."""
    corners = [entry for row in header for entry in row.entries if entry.column == 0]
    if not corners or not corners[-1].text.endswith(":") or is_only_a_note(corners[-1].text):
        return []
    return [Row(-1, [corners[-1]], False, own_labels=[_tidy(corners[-1].text)])]

"""Make a table of some phrases."""

from bisect import bisect
from dataclasses import dataclass, field

from ..boxes import Box, group_rows
from ..graphics import Ruling
from .columns import Columns, cut_at_borders, find_columns, widened
from .phrases import Row, with_signs_attached
from .rows import Body, Border, Line, count_header_lines, extents_of, header_borders, height_of, ruled_borders


@dataclass
class Area:
    """A cell. Its last row and column are its own."""

    top: int
    left: int
    bottom: int
    right: int
    phrases: list[Box] = field(default_factory=list)

    @property
    def places(self) -> list[tuple[int, int]]:
        return [
            (row, column) for row in range(self.top, self.bottom + 1) for column in range(self.left, self.right + 1)
        ]

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)


@dataclass
class Table:
    cells: list[Area]  # those with text, row by row
    header_rows: int
    columns: Columns
    lines: list[Line]

    @property
    def phrases(self) -> list[Box]:
        return [phrase for cell in self.cells for phrase in cell.phrases]

    @property
    def shape(self) -> tuple[int, int]:
        return max(cell.bottom for cell in self.cells) + 1, max(cell.right for cell in self.cells) + 1


@dataclass
class Setting:
    """What is known of a page."""

    words: list[Box]
    is_bold: list[bool]  # by word
    ruling: Ruling
    em: float

    def rows_of(self, phrases: list[Box]) -> list[Row]:
        return [with_signs_attached(row, self.em) for row in group_rows(phrases)]


def without_overlaps(areas: list[Area]) -> list[Area]:
    owners: dict[tuple[int, int], Area] = {}
    for area in areas:
        while others := list({id(owners[place]): owners[place] for place in area.places if place in owners}.values()):
            for place in (place for other in others for place in other.places):
                del owners[place]
            tops, lefts, bottoms, rights, phrases = zip(*(vars(own).values() for own in [*others, area]), strict=True)
            area = Area(min(tops), min(lefts), max(bottoms), max(rights), [box for own in phrases for box in own])
        owners |= dict.fromkeys(area.places, area)
    return sorted({id(area): area for area in owners.values()}.values(), key=lambda area: (area.top, area.left))


def compacted(cells: list[Area]) -> list[int]:
    """Drop the rows and columns in which no cell begins. Gives the rows that are left."""
    rows, columns = sorted({cell.top for cell in cells}), sorted({cell.left for cell in cells})
    for cell in cells:
        cell.top, cell.bottom = bisect(rows, cell.top) - 1, bisect(rows, cell.bottom) - 1
        cell.left, cell.right = bisect(columns, cell.left) - 1, bisect(columns, cell.right) - 1
    return rows


def areas_of(lines: list[Line], borders: list[Border]) -> list[Area]:
    heights, areas = [border.y for border in borders], []
    for y, (box, first, last) in ((height_of(line), piece) for line in lines for piece in line):
        top = bottom = bisect(heights, y)
        while top and not any(borders[top - 1].is_closed[first : last + 1]):
            top -= 1
        while bottom < len(borders) and not any(borders[bottom].is_closed[first : last + 1]):
            bottom += 1
        areas.append(Area(top, first, bottom, last, [box]))
    return areas


def one_in_each_gap(borders: list[Border], lines: list[Line]) -> list[Border]:
    middles, found = sorted(map(height_of, lines)), dict[int, Border]()
    for y, is_closed in borders:
        other = found.get(above := bisect(middles, y), Border(y, is_closed))
        found[above] = Border(other.y, [a or b for a, b in zip(is_closed, other.is_closed, strict=True)])
    return sorted(found.values())


def build_table(phrases: list[Box], setting: Setting) -> Table | None:
    rows, em = setting.rows_of(phrases), setting.em
    left, top = min(box.left for box in phrases), min(box.top for box in phrases)
    ruling = setting.ruling.within(
        left - 8 * em, top, max(box.right for box in phrases) + 8 * em, max(box.bottom for box in phrases)
    )
    columns = find_columns(rows, ruling, em)
    if not columns.borders or len(rows) < 2:
        return None
    count = len(columns.borders) + 1
    lines = [
        [columns.piece(part, em) for box in row for part in cut_at_borders(box, setting.words, columns, em)]
        for row in rows
    ]
    extents = extents_of(lines, count)
    ruled = ruled_borders(lines, ruling, extents, em)
    is_bold = [all(setting.is_bold[piece.box.words[0]] for piece in line) for line in lines]
    in_header = min(count_header_lines(lines, ruled, is_bold), len(lines) - 1)
    lines = [widened(line, columns, ruling, em, number < in_header) for number, line in enumerate(lines)]

    body = Body(lines[in_header:], extents, em)
    parting = (height_of(lines[in_header - 1]) + body.heights[0]) / 2 if in_header else top
    borders = (
        [Border(parting, [True] * count)]
        if in_header and not any(abs(border.y - parting) < body.heights[0] - parting for border in ruled)
        else []
    )
    borders += header_borders(lines[:in_header], count) + body.borders(ruled, count)
    # Only walls make a cell of what an unfinished rule leaves open. Elsewhere such a rule just marks a sum.
    header_end = height_of(lines[in_header - 1]) if in_header else top
    for border in ruled:
        may_be_open = border.y < header_end or (columns.is_walled and not body.has_figures_across(border))
        borders.append(border if may_be_open else Border(border.y, [True] * count))
    borders = one_in_each_gap(borders, lines)
    cells = without_overlaps(areas_of(lines, borders))
    first_of_body = bisect([border.y for border in borders], body.heights[0])
    header_rows = bisect(compacted(cells), first_of_body - 1)
    return Table(cells, header_rows, columns, lines)

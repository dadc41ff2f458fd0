"""Find which columns each title of a header heads, and where the header's tiers part."""

import numpy as np

from .columns import centre_of
from .grid import Extents, GridEntry, GridLine, TableGrid, trimmed
from .lines import OVERLAP, WIDEST_LEADING

Span = tuple[int, int]  # the first column and the last

ALIGNED = 0.6  # ems
RULE_BENEATH = 2  # a title's own rule is no further down
OFF_CENTRE = 2.5  # a title is centred over its cells, which are wider than their text by an unknown margin
NEARLY_AS_CENTRED = 1.2


def with_titles(extents: Extents, titles: list[GridEntry]) -> Extents:
    widened = list(extents)
    for title in titles:
        if title.first == title.last:
            left, right = widened[title.first]
            widened[title.first] = min(left, title.box.left), max(right, title.box.right)
    return widened


class Titles:
    """The header's lines, by their numbers in the grid."""

    def __init__(self, grid: TableGrid, count: int) -> None:
        self.grid, self.lines, self.em = grid, grid.lines[:count], grid.setting.em
        self.extents = grid.extents(count)

    def lower_than(self, number: int) -> list[GridEntry]:
        return [entry for line in self.lines[number + 1 :] for entry in line.entries]

    def has_walls(self, line: GridLine) -> bool:
        """Whether a wall parts some entries of this line."""
        start, end = line.entries[0].box.right - self.em, line.entries[-1].box.left + self.em
        return any(start < x < end for x in self.grid.setting.ruling.walls_at(line.y))

    def span_of_rule(self, title: GridEntry, number: int) -> Span | None:
        """The columns that a short rule beneath a title covers."""
        box, across = title.box, self.grid.setting.ruling.across
        lowest = min([box.middle + RULE_BENEATH * self.em, *(line.y for line in self.grid.lines[number + 1 :])])
        y, left, right = across.T
        beneath = across[(y > box.middle) & (y < lowest) & (left < box.left + self.em) & (right > box.right - self.em)]
        if not len(beneath):
            return None
        _, start, end = min(beneath.tolist())
        covered = [column for column, sides in enumerate(self.extents) if start < np.mean(sides) < end]
        return (covered[0], covered[-1]) if covered and covered[0] > 0 else None

    def rest_of(self, title: GridEntry, number: int) -> GridEntry | None:
        """The title that this one is the start of: the only one closely beneath it, with no rule between."""
        if number + 1 == len(self.lines) or self.grid.step(number + 1) > WIDEST_LEADING:
            return None
        line = self.lines[number + 1]
        beneath = [other for other in line.entries if other.meets(title)]
        is_above = len(beneath) == 1 and beneath[0].box.left < centre_of(title.box) < beneath[0].box.right
        return beneath[0] if is_above and title.first not in line.ruled else None

    def heads_one_column(self, title: GridEntry, number: int) -> bool:
        """Whether a title lines up with its column or a title beneath it, and no long rule makes it a tier."""
        box, beneath = title.box, [other for other in self.lower_than(number) if other.meets(title)]
        around = {title.first - 1, title.first, min(title.last + 1, self.grid.columns.size - 1)}
        if title.first < title.last or (beneath and self.lines[number + 1].ruled >= around):
            return False
        sides = [self.extents[title.first], *((other.box.left, other.box.right) for other in beneath)]
        offsets = (
            min(abs(box.left - left), abs(box.right - right), abs(centre_of(box) - (left + right) / 2))
            for left, right in sides
        )
        return min(offsets) < ALIGNED * self.em

    def centred_span(self, title: GridEntry, number: int, room: range) -> Span:
        """The columns over which a title is best centred. Of spans that are nearly as good, the widest."""
        measures = [self.extents, with_titles(self.extents, self.lower_than(number))]
        offsets = {
            (first, last): min(abs((sides[first][0] + sides[last][1]) / 2 - centre_of(title.box)) for sides in measures)
            for first in range(max(room.start, 1), title.first + 1)
            for last in range(title.last, room.stop)
        }
        least = min(offsets.values())
        if least > OFF_CENTRE * self.em:
            return title.first, title.last
        centred = [span for span, offset in offsets.items() if offset < least + NEARLY_AS_CENTRED * self.em]
        return max(centred, key=lambda span: span[1] - span[0])

    def span_of(self, title: GridEntry, number: int, room: range) -> Span:
        """Walls tell best, then a rule beneath the title, and then its place. `room` is what its neighbours leave."""
        line = self.lines[number]
        if self.grid.columns.is_walled and (len(line.entries) == 1 or self.has_walls(line)):
            return self.grid.span_between_walls(title, room)
        if title.first == 0:
            return title.first, title.last
        ruled = self.span_of_rule(title, number)
        if ruled and room.start <= ruled[0] <= title.last and title.first <= ruled[1] < room.stop:
            return ruled
        if rest := self.rest_of(title, number):
            return max(room.start, min(rest.first, title.first)), min(room.stop - 1, max(rest.last, title.last))
        if self.heads_one_column(title, number):
            return title.first, title.last
        return self.centred_span(title, number, room)

    def widen(self) -> None:
        """Let each title take up all the columns that it heads, from the lowest tier up."""
        for line in self.lines:
            line.entries = [trimmed(entry, self.extents) for entry in line.entries]
        for number, line in reversed(list(enumerate(self.lines))):
            level = [other for other in self.lines if abs(other.y - line.y) < OVERLAP * self.em]
            for index, title in enumerate(line.entries):
                room = self.grid.room_for(title, [entry for other in level for entry in other.entries])
                first, last = self.span_of(title, number, room)
                line.entries[index] = title._replace(first=first, last=last)

    def columns_parted_at(self, number: int) -> set[int]:
        """The columns in which a line begins a new tier: after a rule or a blank, or where the spans change."""
        above, line = self.lines[number - 1], self.lines[number]
        parted = set(line.ruled)
        is_apart = self.grid.step(number) > WIDEST_LEADING and not self.grid.columns.is_walled
        goes_on = sum(entry.text.endswith(",") for entry in above.entries) == len(line.entries)
        if is_apart and not parted and not goes_on:
            return set(range(self.grid.columns.size))
        for upper in above.entries:
            lower = next((entry for entry in self.lower_than(number - 1) if entry.meets(upper)), upper)
            if lower.first > upper.first or lower.last < upper.last:
                parted.update(upper.columns)
        higher = [entry for other in self.lines[:number] for entry in other.entries]
        for lower in line.entries:
            if len({entry.first for entry in higher if entry.first in lower.columns}) > 1:
                parted.update(lower.columns)
        return parted

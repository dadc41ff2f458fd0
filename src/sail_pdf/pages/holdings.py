"""Which part of a table holds which files, so that a run reads only the parts that concern it."""

import posixpath
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from sail_pdf.core.parquet import map_parts

from .formats import in_current_format
from .schema import FILE, TABLE

# All that planning needs to know of a row. The text and the words are left to the workers.
OUTCOME = ["page", "status", "source", "revision", "reader", "read_at", "error", "error_kind", "error_limit"]
OUTLINE = pa.schema([*FILE, *map(TABLE.field, OUTCOME)])
HELD_COLUMNS = ["path", "sha256", "status"]


class Holding(NamedTuple):
    paths: frozenset[str]
    contents: frozenset[str | None]  # their sha256s
    failing: frozenset[str]  # the paths that have an error row here

    @staticmethod
    def of(rows: pa.Table) -> "Holding":
        errors = rows.filter(pc.field("status") == "error")
        columns = rows["path"], rows["sha256"], errors["path"]
        return Holding(*(frozenset(column.unique().to_pylist()) for column in columns))


@dataclass
class Holdings:
    read: Callable[[str, Sequence[str]], pa.Table]  # gives those of some columns that a part has
    by_part: dict[str, Holding] = field(default_factory=dict)

    def load(self, parts: Sequence[str]) -> None:
        holdings = map_parts(lambda part: Holding.of(self.read(part, HELD_COLUMNS)), parts)
        self.by_part.update(zip(parts, holdings, strict=True))

    def paths(self) -> set[str]:
        return {path for holding in self.by_part.values() for path in holding.paths}

    def failing(self) -> set[str]:
        return {path for holding in self.by_part.values() for path in holding.failing}

    def parts_of(self, paths: Collection[str]) -> list[str]:
        wanted = set(paths)
        return sorted(part for part, holding in self.by_part.items() if not holding.paths.isdisjoint(wanted))

    def outline(self, part: str, column: str, values: Collection[str | None]) -> pa.Table:
        rows = self.read(part, OUTLINE.names)
        return in_current_format(rows.filter(pc.is_in(rows[column], pa.array(values, pa.string()))), OUTLINE)

    def outline_of(self, paths: Collection[str]) -> pa.Table:
        wanted = set(paths)
        outlines = [self.outline(part, "path", self.by_part[part].paths & wanted) for part in self.parts_of(wanted)]
        return pa.concat_tables([OUTLINE.empty_table(), *outlines])

    def outlines_with(self, contents: Collection[str], since: str = "") -> Iterator[tuple[str, pa.Table]]:
        """Give each part, from a name on, with its rows of these contents under any path."""
        wanted = set(contents)
        for part in sorted(self.by_part):
            held = self.by_part[part].contents & wanted
            if held and posixpath.basename(part).lstrip("_") >= since:
                yield part, self.outline(part, "sha256", held)

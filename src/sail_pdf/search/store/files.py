"""Where a task reads the index's files, and where it leaves new ones for the client to commit."""

import posixpath
import uuid
from typing import NamedTuple

import pyarrow as pa

from sail_pdf.core.parquet import read_part, way_out_of_damage, write_part

from .schema import LAYOUT

WAY_OUT = "run the index command on its inputs again, which mends the index"


class Workplace(NamedTuple):
    """All that a task needs to know of an index. Nothing that it writes counts before the manifest names it."""

    url: str
    staging: str  # this run's folder
    kept: pa.Schema  # the user's own columns

    def file(self, table: str, name: str) -> str:
        return f"{self.url}/{table}/{name}"

    def staged(self, table: str, name: str) -> str:
        return f"{self.staging}/{name.removeprefix('part-').removesuffix('.parquet')}-{table}.parquet"

    def read(self, table: str, name: str, columns: list[str] | None = None) -> pa.Table:
        with way_out_of_damage(f"delete it, and {WAY_OUT}"):
            return read_part(self.file(table, name), columns)

    def stage(self, table: str, name: str, rows: pa.Table) -> None:
        write_part(self.staged(table, name), rows, **LAYOUT.get(table, {}))


def name_for(stem: str) -> str:
    """The name of the part whose staged files' paths begin so."""
    return f"part-{posixpath.basename(stem)}.parquet"


def new_name() -> str:
    return name_for(uuid.uuid4().hex)

"""Sum up each file's rows, so that two moments of a table can be compared."""

from collections.abc import Callable, Collection
from datetime import datetime
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from sail_pdf.core.changes import FileState
from sail_pdf.core.parquet import widened
from sail_pdf.core.storage import exists
from sail_pdf.pages.schema import TABLE
from sail_pdf.pages.stored import StoredPages

COLUMNS = [
    "path",
    "page",
    "sha256",
    "size",
    "modified",
    "page_count",
    "status",
    "source",
    "revision",
    "error",
    "reader",
    "read_at",
]
SCHEMA = pa.schema(map(TABLE.field, COLUMNS))


class Stamp(NamedTuple):
    sha256: str | None
    size: int | None
    modified: datetime | None
    error: str | None
    read_at: datetime | None
    errors: int
    rows: int


def rows_in(stored: StoredPages) -> pa.Table:
    """These columns of a table that may be of any format, and is not to be written to."""
    parts = (stored.read(part, [name for name in COLUMNS if name in held]) for part, held in stored.columns.items())
    return pa.concat_tables([SCHEMA.empty_table(), *(widened(rows, SCHEMA) for rows in parts)])


def states_of(rows: pa.Table) -> dict[str, FileState]:
    """A page that fails again in the same way has not changed."""
    read_at = pc.if_else(pc.equal(rows["status"], "error"), None, rows["read_at"])
    rows = rows.set_column(COLUMNS.index("read_at"), "read_at", read_at)
    measures = [*((name, "max") for name in ("sha256", "size", "modified", "error", "read_at")), ("error", "count")]
    files = rows.group_by("path").aggregate([*measures, ("path", "count")]).to_pylist()
    stamps = {path: Stamp(*values) for path, *values in map(dict.values, files)}
    return {path: FileState((stamp.sha256,), stamp, stamp.error) for path, stamp in stamps.items()}


def vanished_twins(
    holders: Callable[[set[str]], Collection[str]], new: Collection[FileState], listed: Collection[str]
) -> set[str]:
    """The stored files that are no longer there, and have the content of a new one. `holders` finds them by that."""
    twins = holders({str(content) for state in new for content in state.contents if content})
    return {path for path in twins if path not in listed and not is_there(path)}


def is_there(path: str) -> bool:
    try:
        return exists(path)
    except Exception:  # what cannot be seen is not gone
        return True

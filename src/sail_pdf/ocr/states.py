"""Sum up each file's rows, so that two moments of a table can be compared."""

from datetime import datetime
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from sail_pdf.core.changes import FileState


class Stamp(NamedTuple):
    sha256: str | None
    size: int | None
    modified: datetime | None
    error: str | None
    read_at: datetime | None
    error_count: int
    row_count: int


def states_of(outline: pa.Table) -> dict[str, FileState]:
    """A page that fails again in the same way has not changed, and one that is unreadable has not failed."""
    has_failed = pc.equal(outline["status"], "error")
    rows = outline.select(["path", "sha256", "size", "modified"])
    rows = rows.append_column("error", pc.if_else(has_failed, outline["error"], None))
    rows = rows.append_column("read_at", pc.if_else(has_failed, None, outline["read_at"]))
    greatest = ["sha256", "size", "modified", "error", "read_at"]
    files = rows.group_by("path").aggregate(
        [*((name, "max") for name in greatest), ("error", "count"), ("path", "count")]
    )
    states = {}
    for file in files.to_pylist():
        values = {name: file[f"{name}_max"] for name in greatest}
        stamp = Stamp(**values, error_count=file["error_count"], row_count=file["path_count"])
        states[file["path"]] = FileState((stamp.sha256,), stamp, stamp.error)
    return states

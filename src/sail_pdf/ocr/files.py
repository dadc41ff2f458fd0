"""Files as a run finds them: hashed, counted, and grouped by their content, which is read once."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import pyarrow as pa
from pyspark.sql import DataFrame

from sail_pdf.core.inputs import InputFile, is_same_file
from sail_pdf.core.isolation.workers import Row, Task, isolated, merged
from sail_pdf.core.spark.engine import Engine
from sail_pdf.pages.schema import ADDED_IN_3, FILE

INSPECTED = pa.schema(
    [*FILE.remove(1), ("version", pa.string()), ("is_locked", pa.bool_()), ("error", pa.string()), *ADDED_IN_3]
)


@dataclass
class Inspected:
    path: str
    size: int | None
    modified: datetime | None
    sha256: str | None = None
    page_count: int | None = None
    version: str | None = None
    is_locked: bool | None = None  # whether it needs a password
    error: str | None = None  # why it stays shut
    error_kind: str | None = None
    error_limit: float | None = None

    @property
    def file(self) -> str:
        return posixpath.basename(self.path)

    @property
    def listed(self) -> InputFile:
        return InputFile(self.path, self.size or 0, self.modified)

    def columns(self) -> Row:
        """Give the columns that all its rows share."""
        return {name: getattr(self, name) for name in FILE.names}

    def error_row(self) -> Row:
        failure = {"error": self.error, "error_kind": self.error_kind, "error_limit": self.error_limit}
        return self.columns() | {"status": "error"} | failure


Copies = dict[str, list[Inspected]]  # by sha256; a file without one stands alone, under its path


def by_content(files: Iterable[Inspected]) -> Copies:
    copies = defaultdict(list)
    for file in files:
        copies[file.sha256 or file.path].append(file)
    return dict(copies)


def inspect(engine: Engine, files: list[InputFile], task: Task) -> list[Inspected]:
    """Have the workers hash each file, and count its pages."""
    listed = {file.path: file for file in files}
    found: dict[str, Inspected] = {}

    def remaining() -> DataFrame:
        paths = engine.send_paths(path for path in listed if path not in found)
        return engine.map_rows(paths, lambda run, rows: merged(isolated(run, task, rows)), INSPECTED)

    for rows in engine.stream(remaining, INSPECTED):
        for file in (Inspected(**row) for row in rows.to_pylist()):
            # The listing's time is the finer, but only as long as it is that of the content.
            if file.size is None or is_same_file(file.listed, listed[file.path]):
                file.size, file.modified = listed[file.path].size, listed[file.path].modified
            found[file.path] = file
    return [found[path] for path in listed]

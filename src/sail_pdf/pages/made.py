"""A pages table from rows that are made up, for the demos that run no OCR."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from sail_pdf.core.parquet import write_part
from sail_pdf.documents.source import open_source

from .schema import TABLE


def write_made_table(folder: Path, rows: list[dict[str, Any]]) -> Path:
    """Each row's `path` is that of a real file, whose other columns are filled in."""
    sources = [open_source(row["path"].as_posix()) for row in rows]
    files = [source.state.file._asdict() | {"sha256": source.sha256()} for source in sources]
    table = pa.Table.from_pylist([row | file for row, file in zip(rows, files, strict=True)], TABLE)
    write_part((folder / "part-0.parquet").as_posix(), table)
    return folder

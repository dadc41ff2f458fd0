"""Bring rows of the older formats of the pages table into today's."""

import re

import pyarrow as pa

from sail_pdf.core.errors import Error, FileChanged, Locked, StorageFault
from sail_pdf.core.isolation import limits
from sail_pdf.core.parquet import widened

from .schema import FORMAT_1, FORMAT_2, TABLE

KNOWN_COLUMNS = (FORMAT_1.names, FORMAT_2.names, TABLE.names)

# Formats 1 and 2 have no `error_kind`, so it has to be told from the sentences that those releases wrote.
OLD_ERRORS = {
    r"reading was stopped at its limit of ([\d.]+) seconds": limits.TIME_LIMIT,
    r"reading was stopped at its limit of ([\d.]+) MB": limits.MEMORY_LIMIT,
    r"OCR was stopped at its limit of ([\d.]+) seconds": limits.OCR_TIME_LIMIT,
    r"OCR was stopped at its limit of ([\d.]+) MB": limits.OCR_MEMORY_LIMIT,
    r"(?:reading|OCR) crashed": limits.CRASH,
    r"the process that read it was killed": limits.KILLED,
    r"the file is locked:": Locked.kind,
    r"the file (?:cannot be fetched|is gone)|the file's name|(?:fetching|starting) took over": StorageFault.kind,
    r"the file changed": FileChanged.kind,
}


def kind_of_old_error(error: str | None) -> tuple[str | None, float | None]:
    """Give the `error_kind` and the `error_limit` for an error that an older release wrote."""
    if not error:
        return None, None
    for pattern, kind in OLD_ERRORS.items():
        if found := re.match(pattern, error):
            return kind, float(found[1]) if found.groups() else None
    return Error.kind, None


def in_current_format(rows: pa.Table, schema: pa.Schema = TABLE) -> pa.Table:
    """Give rows of any format these columns of today's, with the fields within them. What they lack is null."""
    if "error" in rows.column_names and "error_kind" not in rows.column_names:
        pairs = zip(rows["status"].to_pylist(), rows["error"].to_pylist(), strict=True)
        found = [kind_of_old_error(error if status == "error" else None) for status, error in pairs]
        rows = rows.append_column("error_kind", pa.array([kind for kind, _ in found], pa.string()))
        rows = rows.append_column("error_limit", pa.array([limit for _, limit in found], pa.float64()))
    return widened(rows, schema)

"""The columns of the pages table, and the files that make one up."""

import json
from typing import Any

import pyarrow as pa

from sail_pdf.core.errors import Error
from sail_pdf.core.storage import read_whole

FORMAT_VERSION = 3
MARKER = "_pages.json"
UNFINISHED_RUN = "unfinished"  # in the marker, since rows cannot show the files that a run has not reached
PART, PENDING = r"part-.*\.parquet", r"_part-.*\.pending"
WAY_OUT = "restore it, or delete it and run the OCR again, which reads its pages anew"  # for a damaged part
UNFINISHED = ("error", "skipped")  # the statuses of pages that a later run reads again

BOX = [(name, pa.float64()) for name in ("x", "y", "width", "height")]
PLACES = ("words", pa.list_(pa.int32()))  # in the page's words
WORD = pa.struct(
    [
        ("text", pa.string()),
        ("line", pa.int32()),
        ("score", pa.float64()),
        *BOX,
        ("angle", pa.float64()),
        ("style", pa.string()),
        ("link", pa.string()),
    ]
)
CELL = pa.struct(
    [
        *((name, pa.int32()) for name in ("row", "column", "rows", "columns")),
        ("header", pa.bool_()),
        ("text", pa.string()),
        *BOX,
        ("score", pa.float64()),
        PLACES,
        ("indent", pa.int32()),
    ]
)
BLOCK = pa.struct(
    [
        ("kind", pa.string()),
        ("level", pa.int32()),
        ("text", pa.string()),
        *BOX,
        ("cells", pa.list_(CELL)),
        ("size", pa.float64()),
        ("style", pa.string()),
        PLACES,
    ]
)
DOCUMENT = pa.struct(
    {
        "title": pa.string(),
        "author": pa.string(),
        "subject": pa.string(),
        "created": pa.timestamp("us", "UTC"),
        "producer": pa.string(),
        "attachments": pa.list_(pa.string()),
    }
)
ANNOTATION = pa.struct([("kind", pa.string()), ("text", pa.string()), ("target", pa.string()), *BOX])
ADDED_IN_2 = pa.schema(
    {
        "label": pa.string(),
        "blocks": pa.list_(BLOCK),
        "revision": pa.int32(),
        "read_at": pa.timestamp("us", "UTC"),
        "document": DOCUMENT,
        "annotations": pa.list_(ANNOTATION),
    }
)
PAGE_IN_1 = pa.schema(
    {
        "page": pa.int32(),
        "status": pa.string(),
        "source": pa.string(),
        "lines": pa.int32(),
        "confidence": pa.float64(),
        "text": pa.string(),
        "error": pa.string(),
        "width": pa.float64(),
        "height": pa.float64(),
        "rotation": pa.int32(),
        "words": pa.list_(WORD),
        "reader": pa.string(),
    }
)
FILE = pa.schema(
    {
        "path": pa.string(),
        "file": pa.string(),
        "size": pa.int64(),
        "modified": pa.timestamp("us", "UTC"),
        "sha256": pa.string(),
        "page_count": pa.int32(),
    }
)
ADDED_IN_3 = pa.schema({"error_kind": pa.string(), "error_limit": pa.float64()})
PAGE = pa.schema([*PAGE_IN_1, *ADDED_IN_2, *ADDED_IN_3])  # what reading a page yields
FORMAT_1 = pa.schema([*list(FILE)[:2], *PAGE_IN_1, *list(FILE)[2:]])
FORMAT_2 = pa.schema([*FORMAT_1, *ADDED_IN_2])
TABLE = pa.schema([*FORMAT_2, *ADDED_IN_3])
KEY = ["path", "page", "sha256"]  # all that decides which rows replace which


def read_marker(table: str) -> dict[str, Any] | None:
    try:
        marker = json.loads(read_whole(f"{table}/{MARKER}"))
        is_newer = marker["format"] > FORMAT_VERSION
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, LookupError, TypeError):
        raise Error(f"{table}/{MARKER} is damaged: it should hold the table's format version") from None
    if is_newer:
        raise Error(f"{table} has the newer format {marker['format']}: update sail-pdf")
    return marker


def survivors(old: pa.Table, new: pa.Table) -> pa.Array:
    """Which old rows stay beside new ones: those of other files, and the other pages of the same content."""
    pages = set(zip(new["path"].to_pylist(), new["page"].to_pylist(), strict=True))
    contents = dict(zip(new["path"].to_pylist(), new["sha256"].to_pylist(), strict=True))

    def stays(path: str, page: int | None, sha256: str | None) -> bool:
        if path not in contents:
            return True
        return page is not None and sha256 == contents[path] and not {(path, page), (path, None)} & pages

    return pa.array(map(stays, *(old[name].to_pylist() for name in KEY)), pa.bool_(), size=len(old))

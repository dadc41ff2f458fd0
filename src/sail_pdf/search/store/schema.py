"""The index's tables, how their files are laid out, and the rows from which they are made."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from sail_pdf.embedding.describing import DESCRIPTION
from sail_pdf.pages.schema import BOX, TABLE

FORMAT_VERSION = 3  # goes up when the tables, the terms or the chunks change
TEXT, INT, LONG, FLOAT, TIME = pa.string(), pa.int32(), pa.int64(), pa.float32(), pa.timestamp("us", "UTC")
VECTOR = pa.list_(FLOAT)
NOTHING_KEPT = pa.schema([])

SOURCE = pa.schema(
    {"path": TEXT, "page": INT, "page_count": INT, "size": LONG, "modified": TIME, "pages_table": TEXT, "error": TEXT}
)
SHAPE = ["width", "height", "rotation"]
BOXES = pa.list_(pa.struct([(name, FLOAT) for name, _ in BOX]))
ASIDES = pa.list_(pa.struct({"kind": TEXT, "text": TEXT}))
SLOT = pa.field("page_slot", LONG)  # see slots.py

# Each format adds its columns after those of the format before.
PAGE_IN_1 = pa.schema([*SOURCE, ("page_id", LONG), ("doc", TEXT), ("digest", TEXT), ("length", INT), ("chunks", INT)])
ABOUT = pa.schema({"label": TEXT, "status": TEXT, "title": TEXT, "author": TEXT, "created": TIME})
PAGE_IN_2 = pa.schema(
    [*PAGE_IN_1, *ABOUT, *map(TABLE.field, SHAPE), ("text", TEXT), ("asides", ASIDES), ("fingerprint", LONG)]
)
PAGE = pa.schema([*PAGE_IN_2, *map(TABLE.field, ["error_kind", "error_limit"]), ("chunk_format", INT)])
CHUNK = pa.struct(
    {
        "chunk_id": TEXT,
        "chunk": INT,
        "text": TEXT,
        "embedding": VECTOR,
        "heading": TEXT,
        "boxes": BOXES,
        "context": TEXT,
    }
)
TERM = pa.struct({"term": TEXT, "count": INT, "aside": INT})
PAGE_COLUMNS_IN = {"chunks": ["page_id", "path", "doc", "page"], "terms": ["page_id", "length"]}
DOCUMENT = pa.schema([field for field in DESCRIPTION if field.name != "keys"])
DOCUMENT_TERM = pa.schema([("path", TEXT), *DESCRIPTION.field("keys").type.value_type])

# A part is one file of the same name in each of these folders.
PAGE_TABLES = ["pages", "chunks", "terms"]
DOCUMENT_TABLES = ["documents", "document_terms"]
PART_TABLES = PAGE_TABLES + DOCUMENT_TABLES
# So is a segment, which repeats what a query needs of many parts, in the order in which it is looked up.
SEGMENT_TABLES = [
    "vectors",
    "sample",
    "postings",
    "vocabulary",
    "document_postings",
    "document_vocabulary",
    "directory",
]
CENTROIDS = "centroids"

POSTING = pa.schema([("term", TEXT), SLOT, ("count", INT), ("aside", INT), ("length", INT)])
SAMPLE = pa.schema([SLOT, ("embedding", VECTOR)])
PAGE_RUN = pa.schema({"path": TEXT, "first_slot": LONG, "pages": LONG, "chunks": LONG})  # a document's pages
TERM_COUNT = pa.schema({"term": TEXT, "count": INT})

SORT_KEYS = {
    "pages": [SLOT.name],
    "chunks": [SLOT.name, "chunk"],
    "terms": ["term", SLOT.name],
    "documents": ["path"],
    "document_terms": ["term", "path"],
}


def sorted_by(*columns: str, **layout: Any) -> dict[str, Any]:
    """Parquet options that let a reader skip by these columns. The engine keeps every file's statistics in memory."""
    return {"write_statistics": list(columns), "write_page_index": True, "use_dictionary": False} | layout


# A data page is the least that the engine reads, so tables that are read a few rows at a time have small ones.
# Every row group of a file costs each query time, even one that is skipped, so those tables have few.
LAYOUT: dict[str, dict[str, Any]] = {
    "pages": sorted_by(SLOT.name, "path", max_rows_per_page=64),
    "chunks": sorted_by(
        SLOT.name,
        "path",
        max_rows_per_page=32,
        row_group_size=16_384,
        compression=dict.fromkeys(["path", "chunk_id", "text", "heading", "context"], "zstd"),  # vectors do not shrink
    ),
    "terms": sorted_by("term", max_rows_per_page=4096, row_group_size=32_768),
    "documents": sorted_by("path", max_rows_per_page=256),
    "document_terms": sorted_by("term", max_rows_per_page=4096, row_group_size=32_768),
    "vectors": sorted_by("cluster", max_rows_per_page=256, row_group_size=2**18, compression="none"),
    "postings": sorted_by(
        "term",
        max_rows_per_page=4096,
        use_dictionary=["term", "count", "aside", "length"],
        column_encoding={SLOT.name: "DELTA_BINARY_PACKED"},
    ),
    "document_postings": sorted_by("term", max_rows_per_page=4096),
    "directory": sorted_by("path", max_rows_per_page=256),
}


def embedded_schema(kept: pa.Schema) -> pa.Schema:
    """One row holds all that is made of a page, so that a page is saved whole or not at all."""
    made = {"chunk_list": pa.list_(CHUNK), "term_list": pa.list_(TERM), "is_reused": pa.bool_()}
    return pa.schema([*PAGE, *kept, *made.items()])


def part_schemas(kept: pa.Schema = NOTHING_KEPT) -> dict[str, pa.Schema]:
    """The columns of each table of a part. `kept` has the user's own."""
    return {
        "pages": pa.schema([*PAGE, SLOT, *kept]),
        "chunks": pa.schema([*map(PAGE.field, PAGE_COLUMNS_IN["chunks"]), *CHUNK, SLOT]),
        "terms": pa.schema([*map(PAGE.field, PAGE_COLUMNS_IN["terms"]), *TERM, SLOT]),
        "documents": DOCUMENT,
        "document_terms": DOCUMENT_TERM,
    }


def exploded(rows: pa.Table, column: str, beside: list[str]) -> pa.Table:
    """A row for each struct in a column of lists, with the columns `beside` of the row that held it."""
    parents = rows.select(beside).take(pc.list_parent_indices(rows[column]))
    children = pa.Table.from_struct_array(pc.list_flatten(rows[column]).combine_chunks())
    return pa.table(parents.columns + children.columns, parents.column_names + children.column_names)


def split_into_tables(embedded: pa.Table) -> dict[str, pa.Table]:
    """Turn embedded rows into the flat tables `pages`, `chunks` and `terms`."""
    return {
        "pages": embedded.drop_columns(["chunk_list", "term_list", "is_reused"]),
        "chunks": exploded(embedded, "chunk_list", PAGE_COLUMNS_IN["chunks"]),
        "terms": exploded(embedded, "term_list", PAGE_COLUMNS_IN["terms"]),
    }


def as_matrix(vectors: pa.ChunkedArray) -> Any:
    """A column of vectors, of which there is at least one, as a NumPy matrix."""
    return pc.list_flatten(vectors).to_numpy().reshape(len(vectors), -1)

"""The index's tables, and the rows from which they are made."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from sail_pdf.pages.schema import BOX, TABLE

FORMAT_VERSION = 2  # goes up when the tables, the terms or the chunks change
TEXT, INT, LONG, TIME = pa.string(), pa.int32(), pa.int64(), pa.timestamp("us", "UTC")

SOURCE = pa.schema(
    {"path": TEXT, "page": INT, "page_count": INT, "size": LONG, "modified": TIME, "pages_table": TEXT, "error": TEXT}
)
# What is read, from PDFs or from a pages table. A file that cannot be opened is one row with a null page.
SHAPE = ["width", "height", "rotation"]
READ = pa.schema([*SOURCE, *map(TABLE.field, ["text", "label", "status", "document", "annotations", "blocks", *SHAPE])])
LINES = pa.field("printed_lines", pa.list_(pa.struct([("letters", INT), *BOX])))  # all that is needed of its words

BOXES = pa.list_(pa.struct([(name, pa.float32()) for name, _ in BOX]))
ASIDES = pa.list_(pa.struct({"kind": TEXT, "text": TEXT}))
PAGE_IN_1 = pa.schema([*SOURCE, ("page_id", LONG), ("doc", TEXT), ("digest", TEXT), ("length", INT), ("chunks", INT)])
ABOUT = pa.schema({"label": TEXT, "status": TEXT, "title": TEXT, "author": TEXT, "created": TIME})
PAGE = pa.schema(
    [*PAGE_IN_1, *ABOUT, *map(TABLE.field, SHAPE), ("text", TEXT), ("asides", ASIDES), ("fingerprint", LONG)]
)
CHUNK = pa.struct(
    {"chunk_id": TEXT, "chunk": INT, "text": TEXT, "embedding": pa.list_(pa.float32()), "heading": TEXT, "boxes": BOXES}
)
TERM = pa.struct({"term": TEXT, "count": INT, "aside": INT})
PARENTS = {"chunks": ["page_id", "path", "doc", "page"], "terms": ["page_id", "length"]}
COLUMNS_IN_1 = {"pages": len(PAGE_IN_1), "chunks": 8, "terms": 4}  # later formats add theirs after these

# Each table is sorted by what a query looks up in it, so Parquet's statistics let the engine skip the rest.
# Vectors do not compress, and scan faster in small row groups.
SORT_KEYS = {"pages": ["path", "page"], "chunks": ["path", "page", "chunk"], "terms": ["term", "page_id"]}
LAYOUT: dict[str, dict[str, Any]] = {
    "pages": {"compression": "zstd", "max_rows_per_page": 64},
    "chunks": {
        "compression": dict.fromkeys(["path", "chunk_id", "text", "heading"], "zstd"),
        "row_group_size": 1024,
    },
    "terms": {"compression": "zstd", "max_rows_per_page": 4096},
}
NOTHING_KEPT = pa.schema([])


def embedded_schema(kept: pa.Schema) -> pa.Schema:
    """One row holds all that is made of a page, so that a page is saved whole or not at all."""
    made = {"chunk_list": pa.list_(CHUNK), "term_list": pa.list_(TERM), "is_reused": pa.bool_()}
    return pa.schema([*PAGE, *kept, *made.items()])


def split_into_tables(embedded: pa.Table) -> dict[str, pa.Table]:
    """Turn embedded rows into the index's three flat tables."""

    def explode(column: str, kept: list[str]) -> pa.Table:
        parents = embedded.select(kept).take(pc.list_parent_indices(embedded[column]))
        children = pa.Table.from_struct_array(pc.list_flatten(embedded[column]).combine_chunks())
        return pa.table(parents.columns + children.columns, parents.column_names + children.column_names)

    return {
        "pages": embedded.drop_columns(["chunk_list", "term_list", "is_reused"]),
        "chunks": explode("chunk_list", PARENTS["chunks"]),
        "terms": explode("term_list", PARENTS["terms"]),
    }


def empty_tables(kept: pa.Schema = NOTHING_KEPT) -> dict[str, pa.Table]:
    return split_into_tables(embedded_schema(kept).empty_table())


TABLES = list(SORT_KEYS)
RESERVED = {*embedded_schema(NOTHING_KEPT).names, *READ.names, LINES.name, "words", "stored", "heading_before"}

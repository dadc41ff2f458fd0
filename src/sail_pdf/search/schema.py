"""The index's tables, and the rows from which they are made."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

FORMAT_VERSION = 1  # goes up when the tables, the terms or the chunks change

# What is read, from PDFs or from a pages table. A file that cannot be opened is one row with a null page.
READ = pa.schema(
    {
        "path": pa.string(),
        "page": pa.int32(),
        "page_count": pa.int32(),
        "size": pa.int64(),
        "modified": pa.timestamp("us", "UTC"),
        "pages_table": pa.string(),
        "error": pa.string(),
        "text": pa.string(),
    }
)
CHUNK = pa.struct(
    {"chunk_id": pa.string(), "chunk": pa.int32(), "text": pa.string(), "embedding": pa.list_(pa.float32())}
)
TERM = pa.struct({"term": pa.string(), "count": pa.int32()})
# One row holds all that is made of a page, so that a page is saved whole or not at all.
EMBEDDED = pa.schema(
    [
        *READ.remove(READ.get_field_index("text")),
        ("page_id", pa.int64()),
        ("doc", pa.string()),
        ("digest", pa.string()),
        ("length", pa.int32()),
        ("chunks", pa.list_(CHUNK)),
        ("terms", pa.list_(TERM)),
    ]
)

# Each table is sorted by what a query looks up in it, so Parquet's statistics let the engine skip the rest.
# Vectors do not compress, and scan faster in small row groups.
SORT_KEYS = {"pages": ["path", "page"], "chunks": ["path", "page", "chunk"], "terms": ["term", "page_id"]}
LAYOUT: dict[str, dict[str, Any]] = {
    "pages": {"compression": "zstd"},
    "chunks": {"compression": {"path": "zstd", "chunk_id": "zstd", "text": "zstd"}, "row_group_size": 1024},
    "terms": {"compression": "zstd", "max_rows_per_page": 4096},
}


def split_into_tables(embedded: pa.Table) -> dict[str, pa.Table]:
    """Turn rows of EMBEDDED into the index's three flat tables."""

    def explode(column: str, *kept: str) -> pa.Table:
        parents = embedded.select(kept).take(pc.list_parent_indices(embedded[column]))
        children = pa.Table.from_struct_array(pc.list_flatten(embedded[column]).combine_chunks())
        return pa.table(parents.columns + children.columns, parents.column_names + children.column_names)

    chunk_counts = pc.list_value_length(embedded["chunks"])
    return {
        "pages": embedded.drop_columns(["chunks", "terms"]).append_column("chunks", chunk_counts),
        "chunks": explode("chunks", "page_id", "path", "doc", "page"),
        "terms": explode("terms", "page_id", "length"),
    }


NO_ROWS = split_into_tables(EMBEDDED.empty_table())

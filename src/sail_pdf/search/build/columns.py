"""The columns of the pages that come to be indexed, from PDFs or from a pages table."""

import pyarrow as pa

from sail_pdf.pages.schema import TABLE

from ..store.schema import NOTHING_KEPT, SHAPE, SLOT, SOURCE, embedded_schema

# A file that cannot be opened is one row with a null page.
READ = pa.schema(
    [
        *SOURCE,
        *map(TABLE.field, ["error_kind", "error_limit", "text", "label", "status", "document", "annotations"]),
        *map(TABLE.field, ["blocks", *SHAPE]),
    ]
)
WORDS = TABLE.field("words")  # most of a table's bytes, and so read only for the pages that are embedded
RESERVED = {*embedded_schema(NOTHING_KEPT).names, *READ.names, SLOT.name, WORDS.name, "above", "twin", "stored"}

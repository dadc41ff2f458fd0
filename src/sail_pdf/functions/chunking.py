"""Cut pages into chunks, as the search index does."""

from collections.abc import Sequence

import pyarrow as pa
from pyspark.sql import DataFrame

from sail_pdf.core.options import Location
from sail_pdf.embedding.models.embedding import DEFAULT_MODEL, choose_model
from sail_pdf.embedding.pages import chunk_rows, chunk_tokens_for
from sail_pdf.pages.schema import BOX

from .columns import check_has
from .grouping import map_documents

CHUNKS = pa.schema(
    {
        "page": pa.int32(),
        "chunk": pa.int32(),
        "text": pa.string(),
        "heading": pa.string(),
        "boxes": pa.list_(pa.struct(BOX)),
    }
)


def chunk_pages(
    pages: DataFrame,
    *,
    tokens: int | None = None,
    model: Location = DEFAULT_MODEL,
    by: str | Sequence[str] | None = None,
) -> DataFrame:
    """Cut pages into chunks that end with a paragraph or a table's row where they can, and give a row for each.

    Margins and tables of contents are left out. A page without text gives no row.

    Args:
        pages: Rows from `read_pages` or a pages table. Only `page` and `text` are needed; `blocks` and `words` give the
            structure and the boxes. Columns of the caller's own are passed through.
        tokens: The most tokens in a chunk. By default 160, or fewer if the model takes no more.
        model: The model whose tokens are counted, as for `embed`.
        by: The columns that say which document a page belongs to. By default, the caller's own and `path`.

    Returns:
        The document's columns, then `page`, `chunk` (from 0 on each page), `text`, `heading` and `boxes`. The text of
        a table's rows begins with its headings, its caption and its header, so it can be embedded and read alone.

    Example:
        chunk_pages(spark.read.parquet("pages"), tokens=256).write.parquet("chunks")
    """
    check_has(pages, ["page", "text"])
    chosen = choose_model(str(model))
    most = chunk_tokens_for(chosen, tokens, "tokens")
    columns = ["text", "blocks", "words"]
    return map_documents(pages, chunk_rows, CHUNKS, columns=columns, by=by, model=chosen._asdict(), tokens=most)

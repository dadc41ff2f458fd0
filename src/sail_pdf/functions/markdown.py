"""Turn the pages of each document into Markdown."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StringType

from sail_pdf.core.isolation.runs import shared_run
from sail_pdf.core.isolation.workers import Row, Task
from sail_pdf.export.files import LAYOUT_COLUMNS, TEXT_COLUMNS, has_failed
from sail_pdf.export.markdown import markdown_of
from sail_pdf.pages.types import Page

from .columns import check_has
from .grouping import map_documents
from .reading import rows_of_value

MARKDOWN = pa.schema({"markdown": pa.string()})


def to_markdown(pages: DataFrame, by: str | Sequence[str] | None = None) -> DataFrame:
    """Give a row for each document, with the Markdown that the OCR command's --markdown writes.

    Args:
        pages: What `read_pages` gives, or a pages table. Without `words` there are no styles or links, and without
            `blocks` each page is one paragraph.
        by: The columns that tell one document from another. By default they are the caller's own columns and `path`.
            Several files that agree in `by` follow each other in the order of their paths.

    Returns:
        Those columns, and `markdown`. It is null for a document of which nothing could be read; its pages' `error`
        says why.

    Example:
        pages = spark.read.format("delta").load("pages")  # id, and the columns of the pages table
        to_markdown(pages).select("id", "markdown").show()
    """
    check_has(pages, ["page", "text"])
    return map_documents(pages, markdown_rows, MARKDOWN, columns=[*TEXT_COLUMNS, *LAYOUT_COLUMNS], by=by)


def markdown_rows(pages: list[Page]) -> list[Row]:
    """No paragraph or table runs on from one file into the next."""
    files = [list(file) for _, file in groupby(pages, lambda page: (page.path, page.sha256))]
    texts = [markdown_of(file) for file in files if not has_failed(file)]
    return [{"markdown": "\n".join(texts) if texts else None}]


def markdown_function(task: Task) -> Any:
    """Make `pdf_markdown`, which takes a document's bytes or its path."""

    def pdf_markdown(document: str | bytes | None) -> str | None:
        with shared_run().task():
            rows = rows_of_value(shared_run(), task, document)
        pages = [Page.from_row(row) for row in rows]
        return None if has_failed(pages) else markdown_of(pages)

    return F.udf(pdf_markdown, StringType(), useArrow=False)

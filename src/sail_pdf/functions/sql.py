"""The functions, for Spark SQL."""

from collections.abc import Iterable, Iterator
from typing import Any

from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from sail_pdf.core.isolation.runs import shared_run
from sail_pdf.core.isolation.workers import Task
from sail_pdf.core.process import usable_cores
from sail_pdf.core.spark.pickling import send_code_with_udfs
from sail_pdf.embedding.models.embedding import DEFAULT_MODEL
from sail_pdf.pages.schema import TABLE
from sail_pdf.reading.document import reading_with

from .embedding import embed_function
from .markdown import markdown_function
from .reading import cores_for, rows_of_value


def register(spark: SparkSession, *, model: str = DEFAULT_MODEL, **options: Any) -> None:
    """Make `pdf_pages`, `pdf_markdown` and `pdf_embed` functions of Spark SQL in this session.

    Sail runs a query in as many threads as its table has partitions, so repartition a small table before you make it
    a view.

    Args:
        spark: Any Spark Connect session.
        model: The model of `pdf_embed`, as for `embed`.
        **options: How documents are read: the keywords of `read_pages`, such as `ocr` and `password`.

    Example:
        register(spark)
        files.repartition(8).createOrReplaceTempView("files")
        spark.sql("SELECT id, p.page FROM files, LATERAL pdf_pages(content) p WHERE p.text LIKE '%overdue%'")
    """
    send_code_with_udfs()
    task = reading_with(**options).task
    spark.udtf.register("pdf_pages", pages_function(task))
    spark.udf.register("pdf_markdown", markdown_function(task))
    spark.udf.register("pdf_embed", embed_function(model))


def pages_function(task: Task) -> Any:
    """A plain table function, since one that takes Arrow batches does not work with LATERAL."""

    class PdfPages:
        def eval(self, document: str | bytes | None) -> Iterator[Iterable[object]]:
            with shared_run().task():
                rows = rows_of_value(shared_run(), task, document, cores=cores_for(usable_cores()))
            for row in rows:
                yield tuple(row.get(name) for name in TABLE.names)

    return F.udtf(PdfPages, returnType=from_arrow_schema(TABLE))

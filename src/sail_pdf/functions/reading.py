"""Read the documents in a column."""

import os
import posixpath
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import BinaryType, NullType, StringType, StructType

from sail_pdf.core.errors import Error, UsageError
from sail_pdf.core.isolation.limits import PAGE_SECONDS
from sail_pdf.core.isolation.runs import Run, shared_run
from sail_pdf.core.isolation.workers import Row, Task
from sail_pdf.core.options import engine_options
from sail_pdf.core.process import usable_cores
from sail_pdf.core.spark.pickling import udf_for
from sail_pdf.core.storage import absolute
from sail_pdf.pages.schema import TABLE
from sail_pdf.reading.document import document_rows, reading_with
from sail_pdf.reading.ocr_choice import ReadPage

from .columns import check_has, check_no_clash, with_passed_columns, with_plain_names

BATCH_PAGES = 200  # their words take some 6 MB
BATCH_BYTES = 8_000_000  # of the columns that are passed through
NOTHING_TO_READ = {"status": "error", "error": "there is no document: the value is null or empty", "error_kind": "null"}


def read_pages(
    df: DataFrame,
    column: str,
    *,
    ocr: str = "auto",
    reader: str | ReadPage | None = None,
    language: str | None = None,
    no_layout: bool = False,
    password: str | Iterable[str] | None = None,
    page_seconds: float = PAGE_SECONDS,
    workers: int | None = None,
) -> DataFrame:
    """Read the PDFs or pictures in a column, and give a row for each page.

    Nothing is read until the result is used, and it is read again at each use, so write it before you query it.

    Args:
        df: Any DataFrame of a Spark Connect session. Its other columns are passed through.
        column: The name of a column of bytes, which is dropped, or of paths and URLs that the workers can open.
            A string column called `path` beside the bytes names the documents.
        ocr: "auto" decides page by page. "always" and "never" do not.
        reader: "tuned", "plain", or a function of your own that does the OCR.
        language: Tesseract's codes for scripts that the tuned reader lacks, such as "rus" or "ara+eng".
        no_layout: Take typed pages' text as it is stored, which is quick and gives no words or blocks.
        password: One or more passwords to try on locked files.
        page_seconds: A page that takes longer, OCR aside, becomes an error row.
        workers: How many documents are read at once. By default, one for each core of the client.

    Returns:
        The caller's columns, then those of the pages table. Every row of `df` gives at least one row: a null, a file
        that does not open, a crash and a hang give rows whose `status` is "error".

    Example:
        files = spark.read.format("delta").load("files")  # id, content
        read_pages(files, "content").write.format("delta").save("pages")
    """
    check_has(df, [column])
    kind = df.schema[column].dataType
    if not isinstance(kind, BinaryType | StringType | NullType):
        raise UsageError(f"the column {column!r} must hold bytes or paths, not {kind.simpleString()}")
    has_paths = isinstance(kind, StringType)
    has_names = not has_paths and "path" in df.columns and isinstance(df.schema["path"].dataType, StringType)
    consumed = {"path"} & {column} if has_paths else {column, *(["path"] if has_names else [])}
    passed = [name for name in df.columns if name not in consumed]
    check_no_clash(passed, TABLE.names)
    options: dict[str, Any] = {"ocr": ocr, "reader": reader, "language": language, "no_layout": no_layout}
    task = reading_with(**options, password=password, page_seconds=page_seconds).task

    partitions, names = engine_options(workers, None, None).workers, df.columns

    def read(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        with shared_run().task():
            for batch in (batch.rename_columns(names) for batch in batches):
                for number in range(len(batch)):
                    name = batch["path"][number].as_py() if has_names else None
                    rows = rows_of_value(shared_run(), task, batch[column][number].as_py(), name, cores_for(partitions))
                    yield from beside_their_row(rows, pa.table(batch.select(passed)), number)

    schema = StructType([*(df.schema[name] for name in passed), *from_arrow_schema(TABLE)])
    # Sail runs all partitions at once, so their number is what bounds the work.
    return with_plain_names(df).repartition(partitions).mapInArrow(udf_for(df.sparkSession, read), schema)


def beside_their_row(rows: list[Row], passed: pa.Table, number: int) -> Iterator[pa.RecordBatch]:
    """Each page repeats the caller's columns, so large ones make the batches short."""
    size = sum(column.take([number]).get_total_buffer_size() for column in passed.columns)
    length = max(1, min(BATCH_PAGES, BATCH_BYTES // max(size, 1)))
    for start in range(0, len(rows), length):
        pages = pa.Table.from_pylist(rows[start : start + length], TABLE)
        yield from with_passed_columns(passed, [number] * len(pages), pages).to_batches()


def cores_for(workers: int) -> int:
    """Count the cores that one task may take while they are idle.

    Sail's tasks share a process, so each can see what the others use. Apache Spark's cannot, and keep to one core.
    """
    return 1 if "PYTHON_WORKER_FACTORY_SECRET" in os.environ else min(workers, usable_cores())


def rows_of_value(
    run: Run, task: Task, value: str | bytes | bytearray | None, name: str | None = None, cores: int = 1
) -> list[Row]:
    """Give the rows of the pages table for one value of a caller's column."""
    if value is None or value == "":
        return [NOTHING_TO_READ | {"path": name}]
    try:
        source = absolute(value) if isinstance(value, str) else bytes(value)
    except (Error, ValueError, RuntimeError) as error:  # a NUL, or the home folder of nobody
        return [{"path": value, "status": "error", "error": f"this is no path: {error}", "error_kind": "storage"}]
    for rows in document_rows(run, task, source, name, cores):
        run.check()
        if isinstance(rows, list) and isinstance(value, str):  # as it was given, so that a join finds its row
            return [row | {"path": value, "file": posixpath.basename(value)} for row in rows]
        if isinstance(rows, list):
            return rows
    raise AssertionError("a document always gives rows")

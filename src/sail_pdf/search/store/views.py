"""Offer an index's tables to Spark SQL, in the shape of the newest format."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import pyarrow as pa
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame

from sail_pdf.core.errors import Error
from sail_pdf.core.parquet import describe_part, read_part, widened
from sail_pdf.core.spark.engine import Engine

from .index import Index
from .schema import DOCUMENT, DOCUMENT_TERM, PAGE_TABLES, POSTING, SLOT, part_schemas

# A segment holds its parts' rows of these tables in one file, sorted together.
IN_SEGMENTS = {
    "terms": ("postings", POSTING),
    "documents": ("directory", DOCUMENT),
    "document_terms": ("document_postings", DOCUMENT_TERM),
}


def read_files(engine: Engine, files: Sequence[str], schema: pa.Schema) -> DataFrame:
    return engine.read(files, schema) if files else engine.send(schema.empty_table())


def rows_in_parts(engine: Engine, index: Index, table: str, parts: Iterable[str]) -> DataFrame:
    """The columns that an older format lacks are null, and its `page_id` serves as the slot."""
    schema = part_schemas(index.kept)[table]
    if index.version >= 3:
        return read_files(engine, [index.file(table, part) for part in parts], schema)
    if table not in PAGE_TABLES:
        return read_files(engine, [], schema)
    rows = read_files(engine, [index.file(table, part) for part in parts], schema)
    return rows.withColumn(SLOT.name, rows["page_id"])


def create_views(engine: Engine, index: Index, tables: Iterable[str]) -> None:
    """Offer each of these tables as {name}."""
    for table in tables:
        if table in IN_SEGMENTS and index.segments:
            merged, schema = IN_SEGMENTS[table]
            files = [index.file(merged, segment) for segment in index.segments]
            engine.view(table, engine.read(files + [index.file(table, part) for part in index.loose_parts], schema))
        else:
            engine.view(table, rows_in_parts(engine, index, table, index.parts))


def read_or_send(engine: Engine, files: Sequence[str], schema: pa.Schema) -> DataFrame:
    """These columns of some files. If the server cannot read them, the client does, and sends it the rows."""
    if not files:
        return engine.send(schema.empty_table())
    with suppress(PySparkException):  # Apache Spark refuses a file that it cannot see
        if engine.is_embedded or engine.read(files[:1], schema).count() == describe_part(files[0])[0] > 0:
            return engine.read(files, schema)
    return engine.send(pa.concat_tables(widened(read_part(file, schema.names), schema) for file in files))


def check_visible(engine: Engine, index: Index) -> None:
    """Sail reads a file that it cannot see as no rows. If it sees one of the index's, it sees them all."""
    for part, pages in list(index.parts.items())[:1]:
        if rows_in_parts(engine, index, "pages", [part]).count() != pages:
            raise Error(f"the server cannot read {index.url}: keep the index in storage that it shares, such as S3")

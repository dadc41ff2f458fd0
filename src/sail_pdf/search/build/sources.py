"""An index's inputs: pages tables, and PDFs."""

import re
from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema, from_arrow_type, to_arrow_type

from sail_pdf.core.changes import spread
from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.errors import Error, UsageError
from sail_pdf.core.inputs import InputFile, list_files, list_pdfs, path_matches
from sail_pdf.core.progress import Reporter
from sail_pdf.core.storage import absolute, filesystem, is_url, is_within
from sail_pdf.pages.schema import TABLE
from sail_pdf.pages.stored import StoredPages, parquet_parts

from .pruning import paths_of
from ..store.schema import NOTHING_KEPT, READ, RESERVED


class Sources(NamedTuple):
    tables: list[StoredPages]
    pdf_inputs: list[str]
    pdfs: list[InputFile]


def is_pages_table(url: str) -> bool:
    """A Parquet file, or a folder with Parquet files and no PDFs."""
    files = list_files(url, lambda _: None) if filesystem(url).isdir(url) or url.endswith(".parquet") else []
    return bool(parquet_parts(url, files)) and not any(file.path.lower().endswith(".pdf") for file in files)


def find_sources(inputs: list[str], index: str, reporter: Reporter, exclude: list[str]) -> Sources:
    urls = list(filter(is_pages_table, dict.fromkeys(map(absolute, inputs))))
    if any(is_within(index, url) for url in urls):
        raise Error("--index must lie outside the pages table, which would no longer open")
    pdf_inputs = [given for given in inputs if absolute(given) not in urls]
    pdfs = list_pdfs(pdf_inputs, reporter.say, exclude) if pdf_inputs else []
    return Sources([StoredPages.open(url) for url in urls], pdf_inputs, pdfs)


def kept_columns(tables: list[StoredPages], names: list[str]) -> pa.Schema:
    """With the types that they have once they have passed through the engine."""
    fields = []
    for name in dict.fromkeys(names):
        if name.lower() in RESERVED or not re.fullmatch(r"\w[\w -]*", name):
            raise UsageError(f"--keep cannot take {name!r}: the index has such a column itself, or the name has signs")
        holders = [table.schema for table in tables if name in table.schema.names]
        if not holders:
            raise Error(f"no pages table among the inputs has the column {name} for --keep")
        fields.append(pa.field(name, to_arrow_type(from_arrow_type(holders[0].field(name).type))))
    return pa.schema(fields)


def fitting_columns(table: StoredPages) -> list[str]:
    """Someone else's table may have a column called `blocks` or `document` that is nothing like ours."""
    own = {field.name: field.type for field in table.schema if field.name != "pages_table"}
    return [
        field.name
        for field in [*READ, TABLE.field("words")]
        if field.name in own
        and (own[field.name] == field.type or not field.type.num_fields + own[field.name].num_fields)
    ]


def pages_of_table(engine: Engine, table: StoredPages, kept: pa.Schema = NOTHING_KEPT) -> DataFrame:
    """A pages table in the shape of READ, with the kept columns."""
    if not any(table.row_counts.values()):
        raise Error(f"{table.url} has no rows")
    if missing := {"path", "page", "text"} - set(table.schema.names):
        raise Error(f"{table.url} is not a pages table: it has no column {' or '.join(sorted(missing))}")
    present = [name for name in fitting_columns(table) if name != "words"]
    present += [name for name in kept.names if name in table.schema.names]
    if not is_url(table.url):  # the engine ignores checksums. From a store, this would fetch all the text twice
        table.verify(present)
    pages = in_shape(table.frame(engine, present, shared=True), pa.schema([*READ, *kept]))
    pages = pages.withColumn("pages_table", F.lit(table.url))
    counted = pages.groupBy("path", "page").agg(F.count("*").alias("rows"), F.max(F.length("text")).alias("length"))
    for row in counted.where("rows > 1 OR path IS NULL OR (page IS NULL AND length > 0)").head(1):
        found = f"{row.rows} with path {row.path} and page {row.page}"
        raise Error(f"{table.url} must have one row per page, with a path and a page number, but has {found}")
    return pages


def in_shape(rows: DataFrame, schema: pa.Schema) -> DataFrame:
    """The columns that the rows lack are null."""
    present = set(rows.columns)
    return rows.select(
        [
            (F.col(field.name) if field.name in present else F.lit(None)).try_cast(field.dataType).alias(field.name)
            for field in from_arrow_schema(schema)
        ]
    )


def all_paths(sources: Sources, tables: dict[str, DataFrame]) -> set[str]:
    return {file.path for file in sources.pdfs}.union(*map(paths_of, tables.values()))


def chosen_paths(
    sources: Sources, tables: dict[str, DataFrame], exclude: list[str], sample: int | None
) -> set[str] | None:
    """None, if all are."""
    if sample is None and not (exclude and tables):
        return None
    paths = [path for path in all_paths(sources, tables) if not any(path_matches(path, glob) for glob in exclude)]
    if not paths:
        raise Error("every document is excluded")
    return set(spread(sorted(paths), sample))

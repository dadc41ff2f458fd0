"""An index's inputs: pages tables, and PDFs."""

import re
from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_type, to_arrow_type

from sail_pdf.core.changes import spread
from sail_pdf.core.errors import Error, UsageError
from sail_pdf.core.inputs import InputFile, list_files, list_pdfs, path_matches
from sail_pdf.core.progress import Reporter
from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.storage import absolute, filesystem, is_url, is_within
from sail_pdf.pages.stored import StoredPages, parquet_parts

from .columns import READ, RESERVED, WORDS

GROWN = ("blocks", "words")  # newer formats have more fields in these, so they stay as their table has them
FEWEST_FIELDS = 6  # that any of their structs has ever had


class Sources(NamedTuple):
    tables: list[StoredPages]
    pdf_inputs: list[str]
    pdfs: list[InputFile]

    @property
    def files(self) -> list[str]:
        """The PDFs, and the tables' parts."""
        return [file.path for files in [self.pdfs, *(table.files for table in self.tables)] for file in files]


class TableInput(NamedTuple):
    stored: StoredPages
    pages: DataFrame  # all its rows
    paths: set[str]


class Inputs(NamedTuple):
    """The sources, opened."""

    sources: Sources
    tables: list[TableInput]
    all_paths: set[str]
    chosen: set[str]  # the paths that --exclude and --sample leave


def is_pages_table(url: str) -> bool:
    """Whether it is a Parquet file, or a folder with Parquet files and no PDFs."""
    files = list_files(url, lambda _: None) if filesystem(url).isdir(url) or url.endswith(".parquet") else []
    return bool(parquet_parts(url, files)) and not any(file.path.lower().endswith(".pdf") for file in files)


def find_sources(inputs: list[str], index: str, reporter: Reporter, exclude: list[str]) -> Sources:
    urls = list(filter(is_pages_table, dict.fromkeys(map(absolute, inputs))))
    if any(is_within(index, url) for url in urls):
        raise Error("--index must lie outside the pages table, which would no longer open")
    pdf_inputs = [given for given in inputs if absolute(given) not in urls]
    pdfs = list_pdfs(pdf_inputs, reporter.say, exclude) if pdf_inputs else []
    return Sources([StoredPages.open(url) for url in urls], pdf_inputs, pdfs)


def open_inputs(engine: Engine, sources: Sources, kept: pa.Schema, exclude: list[str], sample: int | None) -> Inputs:
    tables = []
    for table in sources.tables:
        pages = checked_pages(engine, table, kept)
        tables.append(TableInput(table, pages, set(paths_of(pages))))
    all_paths = {file.path for file in sources.pdfs}.union(*(table.paths for table in tables))
    included = sorted(path for path in all_paths if not any(path_matches(path, glob) for glob in exclude))
    if not included:
        raise Error("every document is excluded")
    return Inputs(sources, tables, all_paths, set(spread(included, sample)))


def kept_columns(tables: list[StoredPages], names: list[str]) -> pa.Schema:
    """The columns for --keep, with the types that they have once they have passed through the engine."""
    fields = []
    for name in dict.fromkeys(names):
        if name.lower() in RESERVED or not re.fullmatch(r"\w[\w -]*", name):
            raise UsageError(f"--keep cannot take {name!r}: the index has such a column itself, or the name has signs")
        holders = [table.schema for table in tables if name in table.schema.names]
        if not holders:
            raise Error(f"no pages table among the inputs has the column {name} for --keep")
        fields.append(pa.field(name, to_arrow_type(from_arrow_type(holders[0].field(name).type))))
    return pa.schema(fields)


def is_older_form(found: pa.DataType, ours: pa.DataType) -> bool:
    """Whether a type is ours, but for the fields that later formats have added at the end of its structs."""
    if pa.types.is_list(found) and pa.types.is_list(ours):
        return is_older_form(found.value_type, ours.value_type)
    if pa.types.is_struct(found) and pa.types.is_struct(ours):
        pairs = zip(found, ours, strict=False)
        fit = all(one.name == other.name and is_older_form(one.type, other.type) for one, other in pairs)
        return fit and min(FEWEST_FIELDS, len(ours)) <= len(found) <= len(ours)
    return found == ours


def fitting_columns(table: StoredPages) -> list[str]:
    """Someone else's table may have a column called `blocks` or `document` that is nothing like ours."""
    fitting = []
    for wanted in [*READ, WORDS]:
        if wanted.name in table.schema.names and wanted.name != "pages_table":
            found = table.schema.field(wanted.name).type
            are_plain = not found.num_fields and not wanted.type.num_fields
            if are_plain or found == wanted.type or (wanted.name in GROWN and is_older_form(found, wanted.type)):
                fitting.append(wanted.name)
    return fitting


def pages_of_table(engine: Engine, table: StoredPages, kept: pa.Schema, paths: list[str] | None = None) -> DataFrame:
    """A table's rows with the columns of READ and the kept ones. Those of some `paths` come with their words."""
    wanted = pa.schema([*READ, *kept] if paths is None else [*READ, *kept, WORDS])
    present = [name for name in fitting_columns(table) if name in wanted.names]
    present += [name for name in kept.names if name in table.schema.names]
    if paths is None:
        rows = table.frame(engine, present, shared=True)
    else:
        rows = table.frame(engine, present, shared=True, path=paths)
    return in_shape(rows, present, wanted).withColumn("pages_table", F.lit(table.url))


def checked_pages(engine: Engine, table: StoredPages, kept: pa.Schema) -> DataFrame:
    """All the rows of `pages_of_table`, once it is sure that indexing them would lose no text."""
    if not any(table.row_counts.values()):
        raise Error(f"{table.url} has no rows")
    if missing := {"path", "page", "text"} - set(table.schema.names):
        raise Error(f"{table.url} is not a pages table: it has no column {' or '.join(sorted(missing))}")
    if not is_url(table.url):  # the engine ignores checksums. From a store, this would fetch all the text twice
        table.verify([name for name in table.schema.names if name in {*READ.names, *kept.names}])
    pages = pages_of_table(engine, table, kept)
    counted = pages.groupBy("path", "page").agg(F.count("*").alias("rows"), F.max(F.length("text")).alias("length"))
    faulty = counted.where("rows > 1 OR path IS NULL OR (page IS NULL AND length > 0)").head()
    if faulty:
        found = f"{faulty.rows} with path {faulty.path} and page {faulty.page}"
        raise Error(f"{table.url} must have one row per page, with a path and a page number, but has {found}")
    return pages


def in_shape(rows: DataFrame, present: list[str], schema: pa.Schema) -> DataFrame:
    """The rows with a schema's columns. Those that are not `present` are null."""
    columns = []
    for field in schema:
        column = F.col(field.name) if field.name in present else F.lit(None)
        is_left_alone = field.name in present and field.name in GROWN
        columns.append((column if is_left_alone else column.try_cast(from_arrow_type(field.type))).alias(field.name))
    return rows.select(columns)


def paths_of(pages: DataFrame) -> list[str]:
    return pages.select("path").distinct().toArrow()["path"].to_pylist()

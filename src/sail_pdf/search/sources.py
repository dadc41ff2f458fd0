"""An index's inputs: pages tables, and PDFs."""

from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from sail_pdf.core.engine import Engine
from sail_pdf.core.errors import Error
from sail_pdf.core.inputs import InputFile, list_files, list_pdfs
from sail_pdf.core.progress import Reporter
from sail_pdf.core.storage import absolute, filesystem, is_url, is_within
from sail_pdf.pages.stored import StoredPages, parquet_parts

from .schema import READ


class Sources(NamedTuple):
    tables: list[StoredPages]
    pdf_inputs: list[str]
    pdfs: list[InputFile]


def is_pages_table(url: str) -> bool:
    """A Parquet file, or a folder with Parquet files and no PDFs."""
    files = list_files(url, lambda _: None) if filesystem(url).isdir(url) or url.endswith(".parquet") else []
    return bool(parquet_parts(url, files)) and not any(file.path.lower().endswith(".pdf") for file in files)


def find_sources(inputs: list[str], index: str, reporter: Reporter) -> Sources:
    urls = list(filter(is_pages_table, dict.fromkeys(map(absolute, inputs))))
    if any(is_within(index, url) for url in urls):
        raise Error("--index must lie outside the pages table, which would no longer open")
    pdf_inputs = [given for given in inputs if absolute(given) not in urls]
    pdfs = list_pdfs(pdf_inputs, reporter.say) if pdf_inputs else []
    return Sources([StoredPages.open(url) for url in urls], pdf_inputs, pdfs)


def pages_of_table(engine: Engine, table: StoredPages) -> DataFrame:
    """A pages table in the shape of READ."""
    if not any(table.row_counts.values()):
        raise Error(f"{table.url} has no rows")
    if missing := {"path", "page", "text"} - set(table.schema.names):
        raise Error(f"{table.url} is not a pages table: it has no column {' or '.join(sorted(missing))}")
    present = [name for name in READ.names if name in table.schema.names and name != "pages_table"]
    if not is_url(table.url):  # the engine ignores checksums. From a store, this would fetch all the text twice
        table.verify(present)
    absent = {name: F.lit(None) for name in READ.names if name not in present}
    rows = table.frame(engine, present, shared=True).withColumns(absent | {"pages_table": F.lit(table.url)})
    pages = rows.select([F.col(f.name).try_cast(f.dataType).alias(f.name) for f in from_arrow_schema(READ)])
    counted = pages.groupBy("path", "page").agg(F.count("*").alias("rows"), F.max(F.length("text")).alias("length"))
    for row in counted.where("rows > 1 OR path IS NULL OR (page IS NULL AND length > 0)").head(1):
        found = f"{row.rows} with path {row.path} and page {row.page}"
        raise Error(f"{table.url} must have one row per page, with a path and a page number, but has {found}")
    return pages

"""The data source's rows from one UDF for each costly column, which the engine skips when the column goes unused."""

import itertools
from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema, from_arrow_type

from sail_pdf.core.isolation.runs import shared_run
from sail_pdf.core.options import Locations, as_list

from .rows import COSTLY, COUNTED, PLANNED, RUN, counted, find_pdfs, page_columns, pages_of, plan_runs
from .settings import Settings, parse_options

UDF_PAGES = 8  # a scalar UDF returns its whole batch at once, images included
NEEDED = ["path", "page_number", "version", "error"]


def list_pages(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    with shared_run().task():
        rows = pages_of(run for batch in batches for run in batch.to_pylist())
        while not shared_run().ended and (batch := list(itertools.islice(rows, UDF_PAGES))):
            yield pa.RecordBatch.from_pylist(batch, PLANNED)


def lazy_column(name: str, settings: Settings) -> Column:
    def compute(*arguments: pa.Array) -> pa.Array:
        with shared_run().task():
            rows = pa.table(arguments, names=NEEDED).to_pylist()
            return pa.array([page_columns(row, [name], settings)[name] for row in rows], COSTLY.field(name).type)

    # PySpark's stubs demand the UDF's type, and its code warns if that is given.
    udf = F.arrow_udf(compute, from_arrow_type(COSTLY.field(name).type))  # type: ignore[call-overload]
    return udf(*NEEDED).alias(name)


def read_pdf(spark: SparkSession, paths: Locations, **options: object) -> DataFrame:
    """The rows of the format "pdf", computing only the columns that a query uses. `paths` may be a list."""
    if isinstance(columns := options.get("columns"), list | tuple):
        options["columns"] = ",".join(columns)
    settings = parse_options(options)
    pdfs = pa.table({"path": [file.path for file in find_pdfs(as_list(paths), settings)]})

    def count_all(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield pa.RecordBatch.from_pylist(list(counted(batch["path"].to_pylist(), settings)), COUNTED)

    listed = spark.createDataFrame(pdfs).repartition(settings.workers)
    files = listed.mapInArrow(count_all, from_arrow_schema(COUNTED)).toArrow().sort_by("path").to_pylist()
    runs = pa.Table.from_pylist(plan_runs(files, settings.pages_per_partition), RUN)
    pages = spark.createDataFrame(runs).repartition(settings.workers).mapInArrow(list_pages, from_arrow_schema(PLANNED))
    return pages.select(*(lazy_column(name, settings) if name in COSTLY.names else name for name in settings.columns))

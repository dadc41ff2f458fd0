"""A job's use of Spark: its views, its UDFs, and the rows that go to and from the server."""

import re
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import reduce
from pathlib import Path
from typing import Any, cast
from urllib.parse import quote

import pyarrow as pa
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.connect import functions as F
from pyspark.sql.connect.dataframe import DataFrame as ConnectDataFrame
from pyspark.sql.connect.plan import SQL
from pyspark.sql.pandas.types import from_arrow_schema

from ..inputs import InputFile
from ..isolation.runs import Run, part_of_run, run_named
from ..isolation.workers import Row, as_batches, rows_of
from ..options import EngineOptions
from ..storage import is_url
from .fetching import Fetch, has_lost_a_task
from .pickling import send_code_with_udfs, udf_for
from .sessions import is_embedded, session

ATTEMPTS = 5  # at a job, on a cluster that loses workers
MESSAGE_BYTES = 24_000_000  # Sail refuses a message of 128 MiB, and a plan may hold several tables

LISTED = pa.schema({"path": pa.string(), "size": pa.int64(), "modified": pa.timestamp("us", "UTC")})

BatchMapper = Callable[[Run, Iterable[pa.RecordBatch]], Iterable[Row | None]]
RowMapper = Callable[[Run, Iterator[Row]], Iterable[Row | None]]


class Engine:
    """A session, which may be the caller's. So our views get names of their own, and are dropped at the end."""

    def __init__(self, spark: SparkSession, workers: int) -> None:
        self.spark, self.workers, self.is_embedded = spark, workers, is_embedded(spark)
        self.name = f"sail_pdf_{uuid.uuid4().hex}"
        self.views: dict[str, str] = {}

    def view(self, name: str, rows: DataFrame) -> DataFrame:
        """Offer rows to `sql` as {name}."""
        rows.createOrReplaceTempView(self.views.setdefault(name, f"{self.name}_{name}"))
        return self.table(name)

    def table(self, name: str) -> DataFrame:
        return self.spark.table(self.views[name])

    def sql(self, query: str, values: Mapping[str, Any] | None = None) -> DataFrame:
        """A SELECT, in which {name} stands for a view, and :name for one of the values, which never become SQL.

        `spark.sql` would have it parsed twice, and Sail never frees some 90 kB for each time.
        """
        literals = {name: F.lit(value) for name, value in (values or {}).items()}
        return ConnectDataFrame(SQL(query.format_map(self.views), [], literals), cast(Any, self.spark))

    def send(self, rows: pa.Table) -> DataFrame:
        """A table of the client's, however large."""
        if rows.nbytes <= MESSAGE_BYTES or len(rows) == 1:
            return self.spark.createDataFrame(rows, from_arrow_schema(rows.schema))
        # A cluster sends each stage's plan to its workers in one message too, so each piece gets a stage of its own.
        pieces = [self.view(f"piece_{len(self.views)}", self.send(piece).repartition(2)) for piece in in_pieces(rows)]
        return reduce(lambda whole, piece: whole.union(piece), pieces)

    def send_paths(self, paths: Iterable[str]) -> DataFrame:
        return self.send(pa.table({"path": pa.array(paths, pa.string())}))

    def send_files(self, files: Iterable[InputFile]) -> DataFrame:
        return self.send(pa.Table.from_pylist([file._asdict() for file in files], LISTED))

    def read(self, urls: Sequence[str], schema: pa.Schema | None = None) -> DataFrame:
        """Exactly these Parquet files. Sail reads one that is missing or empty as no rows, so check them first."""
        reader = self.spark.read.schema(from_arrow_schema(schema)) if schema else self.spark.read
        return reader.parquet(*map(literal_url, urls))

    def map_rows(self, rows: DataFrame, mapper: RowMapper, schema: pa.Schema) -> DataFrame:
        return self.map_batches(rows, lambda run, batches: mapper(run, rows_of(batches)), schema)

    def map_batches(self, rows: DataFrame, mapper: BatchMapper, schema: pa.Schema) -> DataFrame:
        """A mapInArrow UDF in one partition for each worker: Sail runs all partitions at once."""
        name = self.name

        def udf(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            with part_of_run(name) as run:
                yield from as_batches(until_end(run, mapper(run, batches)), schema)

        return rows.repartition(self.workers).mapInArrow(udf_for(self.spark, udf), from_arrow_schema(schema))

    def stream(self, remaining: Callable[[], DataFrame], schema: pa.Schema) -> Iterator[pa.Table]:
        """Rows as they are made, and an empty table now and then while none come. Rows may come twice."""
        for attempts_left in reversed(range(ATTEMPTS)):
            try:
                with Fetch(remaining()) as fetch:
                    while not fetch.has_ended:
                        rows = fetch.next_rows()
                        yield schema.empty_table() if rows is None else rows.cast(schema)
                return
            except PySparkException as error:
                if not attempts_left or not has_lost_a_task(error):
                    raise

    def drop_views(self) -> None:
        with suppress(PySparkException):
            for view in reversed(self.views.values()):
                self.spark.catalog.dropTempView(view)


def until_end(run: Run, rows: Iterable[Row | None]) -> Iterator[Row | None]:
    for row in rows:
        run.check()
        yield row


def in_pieces(rows: pa.Table) -> Iterator[pa.Table]:
    if rows.nbytes <= MESSAGE_BYTES or len(rows) == 1:
        yield rows
    else:
        yield from in_pieces(rows.slice(0, len(rows) // 2))
        yield from in_pieces(rows.slice(len(rows) // 2))


def literal_url(url: str) -> str:
    """The engine would take a name such as "index [old]" for a glob."""
    if not re.search(r"[][{}*?#%\\]", url):
        return url
    return quote(url, safe=":/") if is_url(url) else Path(url).as_uri()


@contextmanager
def open_engine(options: EngineOptions) -> Iterator[Engine]:
    send_code_with_udfs()
    with session(options) as spark:
        engine = Engine(spark, options.workers)
        run = run_named(engine.name)
        try:
            yield engine
        finally:
            run.end()
            if options.spark is not None:
                engine.drop_views()

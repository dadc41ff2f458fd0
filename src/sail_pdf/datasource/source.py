"""The format "pdf". A Python data source is never told which columns a query uses, so it computes all that it has."""

import json
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql.datasource import DataSource, DataSourceReader, Filter, InputPartition
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from pyspark.sql.types import StructType

from sail_pdf.core.isolation.runs import shared_run
from sail_pdf.core.isolation.workers import Row

from .pacing import paced
from .rows import LISTED, SCHEMA, counted, find_pdfs, page_columns, pages_of, plan_runs
from .settings import Settings, check_columns, parse_options

# Not StringStartsWith and its kin: Sail pushes NOT LIKE and ILIKE under the same names as LIKE.
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "EqualTo": operator.eq,
    "GreaterThan": operator.gt,
    "GreaterThanOrEqual": operator.ge,
    "LessThan": operator.lt,
    "LessThanOrEqual": operator.le,
    "In": lambda value, values: value in values,
}


class PdfReader(DataSourceReader):
    def __init__(self, pdfs: list[str], settings: Settings, schema: pa.Schema) -> None:
        self.pdfs, self.settings, self.schema = pdfs, settings, schema
        self.columns = [name for name in schema.names if name in settings.columns]
        self.filters: list[Filter] = []

    def partitions(self) -> list[InputPartition]:
        """One for each worker. Sail starts all partitions at once, and each computes a row even after a limit."""
        runs = plan_runs(counted(self.pdfs, self.settings), self.settings.pages_per_partition)
        workers = min(self.settings.workers, len(runs))
        return [InputPartition(runs[worker::workers]) for worker in range(workers)]

    def read(self, partition: InputPartition) -> Iterator[pa.RecordBatch]:
        run = shared_run()
        left_out = dict.fromkeys(set(self.schema.names) - set(self.columns))

        def rows() -> Iterator[Row]:
            for row in pages_of(partition.value):
                if run.ended:
                    return
                if all(holds(condition, row) is not False for condition in self.filters):
                    yield page_columns(row, self.columns, self.settings) | left_out

        with run.task():
            yield from paced(rows(), self.schema)


def holds(condition: Any, row: Row) -> bool | None:
    """Whether a listed page meets a pushed-down filter. None where only the engine can tell."""
    kind = type(condition).__name__
    if kind == "Not":
        inner = holds(condition.child, row)
        return None if inner is None else not inner
    if kind not in COMPARISONS or (name := ".".join(condition.attribute)) not in LISTED.names or row[name] is None:
        return None
    return None if condition.value is None else COMPARISONS[kind](row[name], condition.value)


class FilteringPdfReader(PdfReader):
    def pushFilters(self, filters: list[Filter]) -> Iterable[Filter]:
        self.filters = list(filters)
        return self.filters  # we only skip pages; the engine has the last word


class PdfDataSource(DataSource):
    """The format "pdf": one row per page."""

    @classmethod
    def name(cls) -> str:
        return "pdf"

    def pdfs(self) -> list[str]:
        paths = json.loads(self.options.get("paths", "[]"))  # how Apache Spark passes a list
        paths = paths or list(filter(None, [self.options.get("path")]))
        return [file.path for file in find_pdfs(paths, parse_options(self.options))]

    def schema(self) -> StructType:
        columns = parse_options(self.options).columns
        self.pdfs()  # so that a wrong path fails here, and not in the middle of a job
        return from_arrow_schema(pa.schema(map(SCHEMA.field, columns)))

    def reader(self, schema: StructType | pa.Schema) -> DataSourceReader:
        check_columns(schema.names)
        if isinstance(schema, StructType):  # Apache Spark, which by default refuses a reader that takes filters
            return PdfReader(self.pdfs(), parse_options(self.options), to_arrow_schema(schema))
        return FilteringPdfReader(self.pdfs(), parse_options(self.options), schema)

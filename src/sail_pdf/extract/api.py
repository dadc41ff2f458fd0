"""Get the values of tables and the fields of invoices out of a pages table."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession

from sail_pdf.core.errors import explain, plain_errors
from sail_pdf.core.options import EngineOptions, Location, as_list, engine_options
from sail_pdf.core.progress import ProgressCallback, Reporter
from sail_pdf.core.spark.engine import Engine, open_engine
from sail_pdf.core.storage import absolute
from sail_pdf.facts.fields import NAMES, parse_own_fields
from sail_pdf.functions import extracting
from sail_pdf.pages.schema import UNFINISHED_RUN, read_marker
from sail_pdf.pages.stored import StoredPages, rounds_of

from . import totals
from .outputs import Outputs, checked_targets
from .sheets import document_sheet, flat_sheet

VALUES = pa.schema([("path", pa.string()), *extracting.VALUES])
FIELDS = pa.schema([("path", pa.string()), *extracting.FIELDS])
NEEDED_COLUMNS = ["path", "page", "status", "text", "words"]
ITEM_COLUMNS = ["path", "item", "row_labels", "column_labels", "text", "number", "unit", "check", "page"]
UNREAD = "SELECT count_if(status NOT IN ('ok', 'blank')), count_if(status = 'ok' AND {no_layout}) FROM {{statuses}}"

RowsCallback = Callable[[pa.Table], object]


class CheckCount(NamedTuple):
    check: str
    values: int
    ambiguous: int  # of them have no number


class Conflict(NamedTuple):
    path: str
    page: int
    table: int
    values: int


class FieldCount(NamedTuple):
    name: str
    found: int  # in so many documents
    sure: int


class InvoiceSum(NamedTuple):
    currency: str | None
    sure: bool
    invoices: int
    total: Decimal


@dataclass(frozen=True)
class ValuesSummary:
    documents: int
    checks: list[CheckCount]
    conflicts: list[Conflict]  # the tables whose sums disagree
    notices: list[str]


@dataclass(frozen=True)
class FieldsSummary:
    documents: int
    fields: list[FieldCount]
    sums: list[InvoiceSum]  # of the invoices' totals
    notices: list[str]


def write_values(
    pages: Location,
    out: Location | None = None,
    *,
    csv: Location | None = None,
    xlsx: Location | None = None,
    on_rows: RowsCallback | None = None,
    workers: int | None = None,
    remote: str | None = None,
    spark: SparkSession | None = None,
    progress: ProgressCallback | None = None,
) -> ValuesSummary:
    """Write a typed row for each figure in the tables of a pages table, as `sail-pdf-extract values` does.

    Args:
        pages: The folder or URL of the pages table.
        out: A folder for the rows as Parquet.
        csv: A CSV file for them.
        xlsx: An Excel workbook for them.
        on_rows: Is called with the rows of some whole documents at a time, in order.
        workers: How many documents are worked on at once. By default, one for each core.
        remote: The address of a Spark Connect server to use.
        spark: A session to use.
        progress: Is told how far the run is.

    Example:
        summary = sail_pdf.write_values("pages", "values")
        print(summary.conflicts)
    """
    reporter, choice = Reporter(progress), engine_options(workers, remote, spark)
    with plain_errors(), tempfile.TemporaryDirectory() as scratch:
        targets = checked_targets("values", absolute(pages), out, csv, xlsx)
        outputs = Outputs(targets, VALUES, [flat_sheet("values", VALUES.names)], scratch)
        with open_pages(pages, choice, reporter) as source:
            columns = ["path", "page", "table", "number", "check"]
            counted = totals.RunningTotals(source.engine, columns, [totals.CHECKS, totals.CONFLICTS])
            for paths in source.rounds():
                rows = source.values_of(paths)
                outputs.add(rows)
                counted.add(rows)
                if on_rows:
                    on_rows(rows)
            checks = [CheckCount(**row) for row in counted.of(totals.CHECKS)]
            conflicts = [Conflict(**row) for row in counted.of(totals.CONFLICTS)]
        outputs.save(source.table.url, reporter)
    return ValuesSummary(len(source.page_counts), checks, conflicts, reporter.notices)


def write_fields(
    pages: Location,
    out: Location | None = None,
    *,
    field: str | Iterable[str] | None = None,
    csv: Location | None = None,
    xlsx: Location | None = None,
    on_rows: RowsCallback | None = None,
    workers: int | None = None,
    remote: str | None = None,
    spark: SparkSession | None = None,
    progress: ProgressCallback | None = None,
) -> FieldsSummary:
    """Write the fields of each invoice or receipt in a pages table, as `sail-pdf-extract fields` does.

    Args:
        pages: The folder or URL of the pages table.
        out: A folder for the fields as Parquet, with a row for each field of each document.
        field: Fields of your own, each as NAME=LABEL[,LABEL…][:TYPE].
        csv: A CSV file with a row for each document.
        xlsx: An Excel workbook with that sheet, one of the line items, and one of the evidence.
        on_rows: Is called with the fields of some whole documents at a time, in order.
        workers: How many documents are worked on at once. By default, one for each core.
        remote: The address of a Spark Connect server to use.
        spark: A session to use.
        progress: Is told how far the run is.

    Example:
        summary = sail_pdf.write_fields("pages", xlsx="invoices.xlsx", field="order=Your order,Bestellung")
        print(summary.sums)
    """
    definitions = as_list(field)
    own = parse_own_fields(definitions)
    names = list(dict.fromkeys([*NAMES, *(each.name for each in own)]))
    reporter, choice = Reporter(progress), engine_options(workers, remote, spark)
    sheets = [document_sheet(own), flat_sheet("items", ITEM_COLUMNS), flat_sheet("evidence", FIELDS.names)]
    with plain_errors(), tempfile.TemporaryDirectory() as scratch:
        outputs = Outputs(checked_targets("fields", absolute(pages), out, csv, xlsx), FIELDS, sheets, scratch)
        with open_pages(pages, choice, reporter) as source:
            counted = totals.RunningTotals(
                source.engine, ["path", "name", "value", "sure"], [totals.FOUND, totals.AMOUNTS]
            )
            for paths in source.rounds():
                rows = source.fields_of(paths, definitions, names)
                outputs.add(rows, source.items_of(rows) if xlsx else None)
                counted.add(rows)
                if on_rows:
                    on_rows(rows)
            found = sorted((FieldCount(**row) for row in counted.of(totals.FOUND)), key=lambda f: names.index(f.name))
            sums = [InvoiceSum(**row) for row in counted.of(totals.AMOUNTS)]
        outputs.save(source.table.url, reporter)
    return FieldsSummary(len(source.page_counts), found, sums, reporter.notices)


@dataclass
class PagesInUse:
    """A pages table on an engine. It is taken in rounds, so that the engine holds the words of only some files."""

    engine: Engine
    table: StoredPages
    page_counts: dict[str, int]
    reporter: Reporter

    def rounds(self) -> Iterator[list[str]]:
        done, total = 0, sum(self.page_counts.values())
        for paths in rounds_of(self.page_counts):
            yield paths
            done += sum(self.page_counts[path] for path in paths)
            self.reporter.count("pages", done, total)
        self.table.check_unchanged()

    def extracted(
        self, paths: list[str], wanted: list[str], function: Callable[[DataFrame], DataFrame], schema: pa.Schema
    ) -> pa.Table:
        """A document that fails is named and left out, so that it does not stop the run."""
        columns = [name for name in ("path", "page", *wanted) if name in self.table.schema.names]
        while paths:
            try:
                return function(self.table.frame(self.engine, columns, path=paths)).toArrow().cast(schema)
            except PySparkException as error:
                cause = explain(error)
                others = [path for path in paths if not cause.startswith(f"{path}: ")]
                if others == paths:
                    raise
                self.reporter.say(f"Left out {cause}")
                paths = others
        return schema.empty_table()

    def values_of(self, paths: list[str]) -> pa.Table:
        rows = self.extracted(paths, extracting.VALUE_COLUMNS, extracting.table_values, VALUES)
        return rows.sort_by([(name, "ascending") for name in ("path", "table", "row", "column")])

    def fields_of(self, paths: list[str], definitions: list[str], names: list[str]) -> pa.Table:
        rows = self.extracted(paths, extracting.FIELD_COLUMNS, partial(extracting.fields, field=definitions), FIELDS)
        order = pa.table({"path": rows["path"], "place": pc.index_in(rows["name"], pa.array(names))})
        return rows.take(pc.sort_indices(order, [("path", "ascending"), ("place", "ascending")]))

    def items_of(self, fields: pa.Table) -> pa.Table:
        invoices = fields.filter((pc.field("name") == "total") & pc.field("value").is_valid())["path"].to_pylist()
        return self.values_of(invoices).filter(pc.field("item").is_valid()) if invoices else VALUES.empty_table()


@contextmanager
def open_pages(pages: Location, choice: EngineOptions, reporter: Reporter) -> Iterator[PagesInUse]:
    table = StoredPages.with_columns(absolute(pages), NEEDED_COLUMNS)
    with open_engine(choice) as engine, table.in_use():
        page_counts = dict(map(tuple, table.frame(engine, ["path"]).groupBy("path").count().collect()))
        say_what_is_missing(engine, table, reporter)
        yield PagesInUse(engine, table, page_counts, reporter)


def say_what_is_missing(engine: Engine, table: StoredPages, reporter: Reporter) -> None:
    """A sum over the values would otherwise leave such pages out in silence."""
    has_revisions = "revision" in table.schema.names
    engine.view("statuses", table.frame(engine, ["status", "revision"] if has_revisions else ["status"]))
    no_layout = "coalesce(revision, 1) = 1" if has_revisions else "true"
    unread, without_layout = engine.sql(UNREAD.format(no_layout=no_layout)).collect()[0]
    if unread:
        reporter.say(f"Pages or files that were not read, and give nothing: {unread:,}. See their status in the table.")
    if without_layout:
        reporter.say(f"Pages without layout, which give no values: {without_layout:,}. Read them again with --refresh.")
    if (read_marker(table.url) or {}).get(UNFINISHED_RUN):
        reporter.say("The pages table is unfinished: some files or pages may be missing.")

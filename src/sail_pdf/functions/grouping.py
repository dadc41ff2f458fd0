"""Run plain Python on each document of a DataFrame of pages, with the caller's columns passed through."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from pyspark.sql.types import StructType

from sail_pdf.core.errors import Error, UsageError
from sail_pdf.core.isolation.limits import Limits
from sail_pdf.core.isolation.runs import shared_run
from sail_pdf.core.isolation.workers import Row, isolated_once, task_of
from sail_pdf.core.options import as_list
from sail_pdf.core.spark.pickling import udf_for
from sail_pdf.pages.schema import TABLE
from sail_pdf.pages.whole import on_whole_document

from .columns import check_has, check_no_clash, quoted, with_passed_columns, with_plain_names

KEY = "_sail_pdf_document"
IDENTITY = ["path", "sha256"]  # they keep apart the files that share the caller's columns, as those of one customer do


def passed_through(pages: DataFrame) -> list[str]:
    """Name the caller's own columns."""
    return [name for name in pages.columns if name not in TABLE.names]


def map_documents(
    pages: DataFrame,
    function: Callable[..., Iterable[Row]],
    schema: pa.Schema,
    *,
    columns: Sequence[str],
    by: str | Sequence[str] | None = None,
    **settings: Any,
) -> DataFrame:
    """Give the rows that `function(list[Page], **settings)` makes of each document, after the document's own columns.

    The function stands at the top of one of our modules, and runs in a child process. It gets the pages in order, with
    those of `columns` that the DataFrame has. A document is the rows that agree in `by`. By default that is the
    caller's columns and `path`, and two files that agree in all of them still stay two documents.
    """
    check_has(pages, ["page", *as_list(by)])
    default = [*passed_through(pages), *(["path"] if "path" in pages.columns else [])]
    named = as_list(by) if by is not None else default
    if not named and "sha256" not in pages.columns:
        raise UsageError("the pages do not say which document they belong to: keep their path, or give by")
    shown = [name for name in named if name not in schema.names or name not in TABLE.names]
    check_no_clash(shown, schema.names)
    identity = [name for name in IDENTITY if name in pages.columns]
    keys = named if by is not None else [*named, *identity]
    needed = [name for name in dict.fromkeys(["page", *identity, *columns]) if name in pages.columns]
    task = task_of(on_whole_document, Limits(), work=function, settings=settings)
    is_one_document, names = by is not None, [*dict.fromkeys([*shown, *needed]), KEY]

    def work_on_group(rows: pa.Table) -> pa.Table:
        rows, made = rows.rename_columns(names), list[Row]()
        ordered = sorted(rows.select(needed).to_pylist(), key=place_of)
        for document in [ordered] if is_one_document else split_copies(ordered):
            with shared_run().task():
                answer = isolated_once(shared_run(), task, {"pages": document})
            if "rows" not in answer:
                raise Error(f"{document[0].get('path') or 'a document'}: {answer['error']}")
            made += answer["rows"]
        joined = with_passed_columns(rows.select(shown), [0] * len(made), pa.Table.from_pylist(made, schema))
        return joined.cast(to_arrow_schema(result))  # the engine gives time zones other names than it takes back

    key = F.to_json(F.struct(*(as_key(pages, name).alias(f"key{number}") for number, name in enumerate(keys))))
    selected = with_plain_names(pages.select(*map(quoted, names[:-1]), key))
    result = StructType([*(pages.schema[name] for name in shown), *from_arrow_schema(schema)])
    return selected.groupBy(selected.columns[-1]).applyInArrow(udf_for(pages.sparkSession, work_on_group), result)


def as_key(pages: DataFrame, name: str) -> Column:
    """JSON holds every type but intervals, and unlike a map can be grouped by."""
    return quoted(name).cast("string") if "interval" in pages.schema[name].dataType.simpleString() else quoted(name)


def place_of(row: Row) -> tuple[str, str, int]:
    return row.get("path") or "", row.get("sha256") or "", row["page"] or 0


def split_copies(rows: list[Row]) -> list[list[Row]]:
    """Two input rows that agree in everything give each page twice, and are two documents."""
    seen: Counter[int | None] = Counter()
    copies, first_of = defaultdict(list), dict[int | None, Row]()
    for row in rows:
        if "sha256" not in row and row != first_of.setdefault(row["page"], row):
            raise Error("two documents have the same columns: keep sha256 among the pages' columns, or give by")
        copies[seen[row["page"]]].append(row)
        seen[row["page"]] += 1
    return list(copies.values())

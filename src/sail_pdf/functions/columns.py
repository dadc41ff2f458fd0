"""The caller's columns: checked, and passed through beside ours."""

from collections.abc import Iterable, Sequence

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sail_pdf.core.errors import UsageError


def quoted(name: str) -> Column:
    """Refer to a column whose name may hold dots or backticks."""
    return F.col("`" + name.replace("`", "``") + "`")


def with_plain_names(frame: DataFrame) -> DataFrame:
    """Number the columns, since `mapInArrow` and `applyInArrow` take a dot in a name for a path into a struct."""
    return frame.toDF(*(f"column{place}" for place in range(len(frame.columns))))


def check_has(frame: DataFrame, names: Iterable[str]) -> None:
    for name in names:
        if name not in frame.columns:
            raise UsageError(f"the DataFrame has no column {name!r}; its columns are {', '.join(frame.columns)}")


def check_no_clash(passed: Iterable[str], added: Iterable[str]) -> None:
    """Spark ignores case in names, so we do too."""
    ours = {name.lower() for name in added}
    passed = list(passed)
    for name in passed:
        if passed.count(name) > 1:
            raise UsageError(f"the DataFrame has two columns called {name!r}: rename or drop one")
        if name.lower() in ours:
            cure = f"df.withColumnRenamed({name!r}, {'my_' + name!r})"
            raise UsageError(f"the column {name!r} has the name of one that the function adds: use {cure}, or drop it")


def with_passed_columns(passed: pa.Table, owners: Sequence[int], made: pa.Table) -> pa.Table:
    """Put before each row that we made the caller's columns of the row that it was made from."""
    places = pa.array(owners, pa.int64())
    columns = [column.take(places) for column in passed.columns]
    return pa.table([*columns, *made.columns], names=[*passed.column_names, *made.column_names])

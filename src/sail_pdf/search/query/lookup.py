"""Filters and reads that let the engine skip most of a sorted file."""

from collections.abc import Collection, Iterable
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sail_pdf.core.spark.engine import Engine

from ..store.index import Index
from ..store.schema import SLOT
from ..store.slots import part_number, part_number_of
from ..store.views import rows_in_parts

LONGEST_LIST = 20  # Sail skips by a list of values only if it is no longer
MOST_LISTS = 10  # beyond that, weighing the filter takes longer than reading the file
MOST_LISTED_SLOTS = 400
MOST_RANGES = 40


def in_lists(values: Iterable[Any]) -> list[list[Any]]:
    ordered = sorted(values)
    return [ordered[start : start + LONGEST_LIST] for start in range(0, len(ordered), LONGEST_LIST)]


def any_of(conditions: list[Column]) -> Column:
    """A balanced tree of ORs, since a deep one cannot be sent."""
    if len(conditions) <= 1:
        return conditions[0] if conditions else F.lit(False)
    return any_of(conditions[: len(conditions) // 2]) | any_of(conditions[len(conditions) // 2 :])


def is_among(column: str, values: Collection[Any]) -> Column:
    """Like `isin`, for a column by which the files are sorted."""
    lists = in_lists(values)
    if len(lists) == 1 or len(lists) > MOST_LISTS:
        return F.col(column).isin(sorted(values))
    # Without the ranges, Sail would join the short lists into one long one.
    return any_of([F.col(column).between(some[0], some[-1]) & F.col(column).isin(some) for some in lists])


def send_slots(engine: Engine, slots: np.ndarray) -> DataFrame:
    return engine.send(pa.table({SLOT.name: pa.array(slots, SLOT.type)}))


def slots_in(rows: DataFrame) -> np.ndarray:
    return np.unique(rows.select(SLOT.name).toArrow()[SLOT.name].to_numpy())


class Lookup:
    """Fetches pages of an index of format 3 by their slots, from only the files that hold them."""

    def __init__(self, engine: Engine, index: Index) -> None:
        self.engine, self.index = engine, index
        self.parts = {part_number(part): part for part in index.parts}

    def parts_holding(self, table: str, slots: Iterable[int] | np.ndarray) -> DataFrame:
        numbers = np.unique(part_number_of(np.fromiter(slots, np.int64)))
        return rows_in_parts(self.engine, self.index, table, [self.parts[number] for number in numbers])

    def rows(self, table: str, slots: np.ndarray) -> DataFrame:
        """The rows of `pages` or `chunks` that have these slots."""
        slots, slot = np.unique(slots), F.col(SLOT.name)
        runs = np.flatnonzero(np.diff(slots, prepend=-2, append=-2) != 1)  # where each run of neighbours starts
        is_long = np.diff(runs) > LONGEST_LIST // 2
        long_runs = [slots[start:end] for start, end in zip(runs[:-1][is_long], runs[1:][is_long], strict=True)]
        scattered = np.setdiff1d(slots, np.concatenate([slots[:0], *long_runs]))
        if len(scattered) > MOST_LISTED_SLOTS or len(long_runs) > MOST_RANGES:
            return self.parts_holding(table, slots).join(send_slots(self.engine, slots), SLOT.name, "semi")
        # The engine weighs a filter anew for each file, so each short filter gets only its own files.
        reads = [self.parts_holding(table, some).where(slot.isin(some)) for some in in_lists(scattered.tolist())]
        if long_runs or not reads:
            ranges = any_of([slot.between(int(run[0]), int(run[-1])) for run in long_runs])
            reads.append(self.parts_holding(table, [run[0] for run in long_runs]).where(ranges))
        return reduce(lambda whole, more: whole.union(more), reads)

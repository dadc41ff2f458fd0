"""Estimate what reading some pages takes. Scans, typed pages and mixed ones differ much, so each has its sample."""

import io
import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark.sql import DataFrame

from sail_pdf.core.changes import Estimate, spread
from sail_pdf.core.isolation.workers import Row, Task, isolated, merged, task_of
from sail_pdf.core.options import DocumentOptions
from sail_pdf.core.spark.engine import Engine
from sail_pdf.reading.ocr_choice import Reader
from sail_pdf.reading.sampling import glance_at_page, timed

MOST_GLANCED = 1_500
SAMPLED_SHARE, FEWEST_SAMPLED, MOST_SAMPLED = 0.045, 3, 100  # of each kind
LISTED = pa.schema({"path": pa.string(), "version": pa.string(), "page": pa.int32(), "kind": pa.string()})
TIMES = pa.schema({"seconds": pa.float64(), "loading": pa.float64()})


class Stratum(NamedTuple):
    rows: pa.Table
    weight: float  # the pages for which each stands


def results_of(engine: Engine, task: Task, rows: pa.Table, schema: pa.Schema) -> pa.Table:
    def frame() -> DataFrame:
        return engine.map_rows(engine.send(rows), lambda run, items: merged(isolated(run, task, items)), schema)

    return pa.concat_tables([schema.empty_table(), *(engine.stream(frame, schema) if len(rows) else ())])


def weight_of(file_and_pages: tuple[Row, Sequence[int]]) -> tuple[float, str]:
    """Bytes for each page tell scans from typed files, so a sample in this order has both."""
    file, _ = file_and_pages
    return file["size"] / file["page_count"], file["path"]


def sample_pages(
    engine: Engine,
    files: Iterable[tuple[Row, Sequence[int]]],
    documents: DocumentOptions,
    reading: Task,
    reader: Reader | None,
    schema: pa.Schema,
) -> list[Stratum]:
    """Each file has its `path`, `version`, `size` and `page_count`, and comes with its pages to read."""
    by_weight = sorted(files, key=weight_of)
    pages = [(file, number) for file, numbers in by_weight for number in numbers]
    glanced = [{"path": file["path"], "version": file["version"], "page": n} for file, n in spread(pages, MOST_GLANCED)]
    glancing = task_of(glance_at_page, documents.limits, passwords=documents.passwords)._replace(code=reading.code)
    found = results_of(engine, glancing, pa.Table.from_pylist(glanced, LISTED), LISTED).to_pylist()
    kinds = {(row["path"], row["page"]): row["kind"] or "typed" for row in found}
    counts, chosen = Counter(kinds.values()), []
    for kind, count in counts.items():
        size = min(max(round(SAMPLED_SHARE * count * len(pages) / len(glanced)), FEWEST_SAMPLED), MOST_SAMPLED)
        chosen += spread([row | {"kind": kind} for row in glanced if kinds[row["path"], row["page"]] == kind], size)
    timing = reading._replace(call=pickle.dumps(partial(timed, read=pickle.loads(reading.call), reader=reader)))
    read = results_of(
        engine, timing, pa.Table.from_pylist(chosen, LISTED), pa.schema([*schema, LISTED.field("kind"), *TIMES])
    )
    samples = {kind: read.filter(pc.field("kind") == kind) for kind in counts}
    return [Stratum(rows, counts[kind] * len(pages) / len(glanced) / len(rows)) for kind, rows in samples.items()]


def bytes_of(rows: pa.Table) -> int:
    """Measure the rows as Parquet, less what a part takes without rows."""

    def size_of(table: pa.Table) -> int:
        pq.write_table(table, file := io.BytesIO(), compression="zstd", write_statistics=False)
        return file.tell()

    return size_of(rows) - size_of(rows.slice(0, 0))


def estimate_of(strata: list[Stratum], workers: int, start_up: float, size: Callable[[pa.Table], int]) -> Estimate:
    def total(measure: Callable[[pa.Table], float]) -> float:
        return sum(weight * measure(rows) for rows, weight in strata)

    def for_ocr(rows: pa.Table) -> int:
        columns = rows.select([name for name in ("status", "reader") if name in rows.column_names])
        return sum(row["status"] == "skipped" or bool(row.get("reader")) for row in columns.to_pylist())

    pages = round(total(len))
    loading = max((seconds or 0 for rows, _ in strata for seconds in rows["loading"].to_pylist()), default=0)
    work = total(lambda rows: sum(seconds or 0 for seconds in rows["seconds"].to_pylist()))
    seconds = start_up + loading + work / max(1, min(workers, pages))
    return Estimate(pages, round(total(for_ocr)), round(seconds, 1), round(total(size)))

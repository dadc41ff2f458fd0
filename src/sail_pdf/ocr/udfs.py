"""The two UDFs: one fingerprints files and counts their pages, and the other reads pages."""

import random
from collections.abc import Iterator

import pyarrow as pa
from pyspark.sql import DataFrame

from sail_pdf.core.isolation.runs import Run
from sail_pdf.core.isolation.workers import Row, Task, isolated, merged
from sail_pdf.core.spark.engine import Engine
from sail_pdf.pages.schema import FILE, PAGE

SPAN_PAGES = 8  # dealt to a worker together, so that few workers open a short file

TEXT = pa.string()
INSPECTED = pa.schema([*FILE.remove(1), ("version", TEXT), ("error", TEXT), ("fault", TEXT)])
SPAN = pa.schema({"path": TEXT, "version": TEXT, "sha256": TEXT, "pages": pa.list_(pa.int32())})
READ = pa.schema([("path", TEXT), *PAGE, ("fault", TEXT)])


def inspect_files(engine: Engine, paths: DataFrame, task: Task) -> DataFrame:
    """A row of INSPECTED for each `path`."""
    return engine.map_rows(paths, lambda run, files: merged(isolated(run, task, files)), INSPECTED)


def read_pages(engine: Engine, spans: DataFrame, task: Task) -> DataFrame:
    """A row of READ for each page of each SPAN."""

    def read(run: Run, spans: Iterator[Row]) -> Iterator[Row | None]:
        pages = (span | {"page": number, "status": "error"} for span in spans for number in span.pop("pages"))
        return merged(isolated(run, task, pages))

    return engine.map_rows(spans, read, READ)


def deal(pages_of: dict[str, set[int]], workers: int) -> list[tuple[str, list[int]]]:
    """Spans of pages, in the order in which `repartition` deals them round the workers."""
    length = min(SPAN_PAGES, 1 + sum(map(len, pages_of.values())) // (32 * workers))
    spans = [
        (path, pages[start : start + length])
        for path, pages in zip(pages_of, map(sorted, pages_of.values()), strict=True)
        for start in range(0, len(pages), length)
    ]
    # Shuffle each hand, or one of two workers would get all the empty backs of a two-sided scan.
    shuffle = random.Random(0).sample
    hands = [spans[start : start + workers] for start in range(0, len(spans), workers)]
    return [span for hand in hands for span in shuffle(hand, len(hand))]

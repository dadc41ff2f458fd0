"""What only a dry run needs: how PDFs would turn out once they are read, and how long the work would take."""

import time
from collections.abc import Iterator

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sail_pdf.core.changes import Estimate, FileState, spread
from sail_pdf.core.isolation.limits import FAULT_KINDS
from sail_pdf.core.isolation.workers import Row, task_of
from sail_pdf.core.plan import States
from sail_pdf.core.spark.engine import Engine
from sail_pdf.documents.opening import inspect_file
from sail_pdf.embedding.models.embedding import load_model
from sail_pdf.functions.estimating import (
    FEWEST_SAMPLED,
    MOST_SAMPLED,
    SAMPLED_SHARE,
    Stratum,
    bytes_of,
    estimate_of,
    results_of,
    sample_pages,
)
from sail_pdf.reading.document import Reading

from ..store.index import Index
from ..store.schema import INT, LONG, TEXT, embedded_schema, split_into_tables
from .embedding import Recipe, embed_page
from .reading import STAGED_PAGES

INSPECTED = pa.schema(
    {"path": TEXT, "size": LONG, "version": TEXT, "page_count": INT, "error": TEXT, "error_kind": TEXT}
)


def inspect_files(engine: Engine, unread: pa.Table, reading: Reading) -> list[Row]:
    """Open each of the PDFs, without reading its pages."""
    inspecting = task_of(inspect_file, reading.documents.limits, passwords=reading.documents.passwords)
    return results_of(engine, inspecting, unread.select(["path"]), INSPECTED).to_pylist()


def states_once_read(unread: pa.Table, inspected: list[Row], before: States) -> dict[str, FileState]:
    """The states that reading would give those of the PDFs that it changes, as far as that can be told ahead."""
    opened, states = {file["path"]: file for file in inspected}, {}
    for path, stamp in zip(unread["path"].to_pylist(), unread["stamp"].to_pylist(), strict=True):
        old, file = before.get(path), opened.get(path, {})
        if old is not None:
            # A file that is as it was is read again only for its errors, which are likely to stay.
            is_unchanged, has_failed_pages = old.stamp.file == stamp, old.stamp.rows > 1
            fails_again = old.error and is_unchanged and (file.get("error") or has_failed_pages)
            if fails_again or file.get("error_kind") in FAULT_KINDS:
                continue
        states[path] = FileState((stamp,), object(), file.get("error"))
    return states


def estimate(
    engine: Engine, index: Index, inspected: list[Row], changed: list[DataFrame], reading: Reading, start_up: float
) -> Estimate:
    """Read and embed a sample of the `inspected` PDFs and of the tables' `changed` pages, and scale that up."""
    to_read = [(file, range(1, file["page_count"] + 1)) for file in inspected if not file["error"]]
    read = sample_pages(engine, to_read, reading.documents, reading.task, None, STAGED_PAGES)
    strata = [Stratum(timed_embedding(index, rows.to_pylist()), weight) for rows, weight in read]
    for pages in changed:
        strata += table_stratum(engine, index, pages)

    def size_of(rows: pa.Table) -> int:
        return sum(map(bytes_of, split_into_tables(rows).values()))

    return estimate_of(strata, engine.workers, start_up, size_of)


def table_stratum(engine: Engine, index: Index, changed: DataFrame) -> Iterator[Stratum]:
    """A sample of a table's pages whose text the index has no vectors for, if it has such pages."""
    pages = changed.where("text != ''").join(engine.table("pages").select("digest"), "digest", "anti")
    if count := pages.count():
        size = min(max(round(SAMPLED_SHARE * count), FEWEST_SAMPLED), MOST_SAMPLED)
        some = pages.where(F.pmod(F.xxhash64("path", "page"), F.lit(max(1, count // (3 * size)))) == 0).toArrow()
        rows = spread((some if len(some) else pages.limit(size).toArrow()).to_pylist(), size)
        yield Stratum(timed_embedding(index, rows), count / len(rows))


def timed_embedding(index: Index, pages: list[Row]) -> pa.Table:
    """The pages embedded, with the `seconds` that each took, its reading included."""
    recipe, rows, seconds = Recipe(index.model, index.chunk_tokens), [], []
    load_model(recipe.model)
    for page in pages:
        start = time.perf_counter()
        rows.append(embed_page(page, recipe))
        seconds.append(time.perf_counter() - start + (page.get("seconds") or 0))
    table = pa.Table.from_pylist(rows, embedded_schema(index.kept)).append_column("seconds", pa.array(seconds))
    return table.append_column("loading", pa.nulls(len(rows), pa.float64()))

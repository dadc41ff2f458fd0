"""Index PDFs or pages tables, so that they can be searched by meaning and by keyword.

One UDF reads the pages' text, and a second cuts it into chunks and embeds them. The index is plain Parquet.
"""

import time
from collections.abc import Iterable
from contextlib import ExitStack

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from sail_pdf.core.changes import check_run_options, checked
from sail_pdf.core.spark.engine import open_engine
from sail_pdf.core.errors import UsageError, plain_errors
from sail_pdf.core.isolation.limits import PAGE_SECONDS
from sail_pdf.core.options import Location, Locations, as_list, document_options, engine_options
from sail_pdf.core.progress import ProgressCallback, Reporter
from sail_pdf.core.storage import absolute

from .job import Job
from ..store.schema import NOTHING_KEPT
from .sources import chosen_paths, find_sources, kept_columns, pages_of_table
from .summary import IndexSummary
from ..store.writer import existing_index, index_as_chosen, open_writer, with_columns


def write_index(
    inputs: Locations,
    index: Location,
    *,
    model: Location | None = None,
    password: str | Iterable[str] | None = None,
    exclude: str | Iterable[str] | None = None,
    keep: str | Iterable[str] | None = None,
    chunk_tokens: int | None = None,
    refresh: bool = False,
    prune: bool = False,
    max_prune: int | None = None,
    dry_run: bool = False,
    sample: int | None = None,
    strict: bool = False,
    page_seconds: float = PAGE_SECONDS,
    workers: int | None = None,
    remote: str | None = None,
    spark: SparkSession | None = None,
    progress: ProgressCallback | None = None,
) -> IndexSummary:
    """Bring the index up to date with PDFs and pages tables. The keywords are the flags of the index command."""
    engine_choice, documents = engine_options(workers, remote, spark), document_options(password, page_seconds)
    url, reporter, started = absolute(index), Reporter(progress), time.monotonic()
    if not (given := as_list(inputs)):
        raise UsageError("give at least one input")
    check_run_options(sample, prune, max_prune)
    with plain_errors(), ExitStack() as stack:
        sources = find_sources(given, url, reporter, as_list(exclude))
        choice, old = None if model is None else str(model), existing_index(url)
        kept = with_columns(old.kept if old else NOTHING_KEPT, kept_columns(sources.tables, as_list(keep)))
        engine = stack.enter_context(open_engine(engine_choice))
        for table in sources.tables:
            stack.enter_context(table.in_use())
        table_pages = {table.url: pages_of_table(engine, table, kept) for table in sources.tables}
        chosen = chosen_paths(sources, table_pages, as_list(exclude), sample)
        job = Job(engine, sources, table_pages, chosen, documents, reporter, refresh, prune)
        if dry_run:
            summary = job.dry_run(index_as_chosen(url, old, choice, chunk_tokens, kept), max_prune, started)
        else:
            if max_prune is not None:
                job.check_pruning(index_as_chosen(url, old, choice, chunk_tokens, kept), max_prune)
            writer = stack.enter_context(open_writer(url, choice, reporter.say, chunk_tokens, kept))
            try:
                summary = job.run(writer)
            except PySparkException:
                writer.index.blame()
                raise
    return checked(summary, strict)

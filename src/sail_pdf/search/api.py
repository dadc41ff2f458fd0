"""Index PDFs or pages tables, so that they can be searched by meaning and by keyword.

One UDF reads the pages' text, and a second cuts it into chunks and embeds them. The index is plain Parquet.
"""

import itertools
import time
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from sail_pdf.core.changes import Changes, Event, FileState, check_pruning, check_run_options, checked, events_between
from sail_pdf.core.engine import Engine, open_engine
from sail_pdf.core.errors import UsageError, plain_errors
from sail_pdf.core.limits import PAGE_SECONDS
from sail_pdf.core.options import Location, Locations, as_list, document_options, engine_options
from sail_pdf.core.progress import ProgressCallback, Reporter
from sail_pdf.core.storage import absolute
from sail_pdf.pages.stored import StoredPages

from .indexing import Indexing
from .planning import Planning, states_in
from .pruning import gone_documents, page_ids_of
from .schema import NOTHING_KEPT, READ
from .sources import Sources, all_paths, chosen_paths, find_sources, in_shape, kept_columns, pages_of_table
from .upgrading import upgrade_notice
from .writer import existing_index, index_as_chosen, open_writer, with_columns

HAS_TEXT = "(chunks > 0 OR coalesce(text, '') != '')"
TOTALS = "SELECT count(DISTINCT path), count(*), coalesce(sum(chunks), 0) FROM {pages} WHERE "


class Gap(NamedTuple):
    """Pages of a document that a search cannot find. A file that failed as a whole has none."""

    path: str
    pages: list[int]
    error: str | None

    def __str__(self) -> str:
        runs = [[n for _, n in run] for _, run in itertools.groupby(enumerate(self.pages), lambda at: at[1] - at[0])]
        ranges = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
        return f"{self.path}{', page ' if runs else ''}{ranges}: {self.error or 'no text'}"


@dataclass(frozen=True)
class IndexSummary(Changes):
    pages_embedded: int  # by this run
    pages_reused: int
    documents_pruned: int
    documents: int  # in the whole index
    pages: int
    chunks: int
    gaps: list[Gap]
    inputs_for_ocr: list[str]  # the inputs that are PDFs, if some of their pages need OCR
    notices: list[str]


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
        pdfs = [file for file in sources.pdfs if chosen is None or file.path in chosen]

        def incoming(table: StoredPages, kept: pa.Schema) -> DataFrame:
            pages = in_shape(table_pages[table.url], pa.schema([*READ, *kept]))
            return pages if chosen is None else pages.join(engine.send_paths(chosen), "path", "semi")

        def gone_now() -> set[str]:
            return gone_documents(engine, table_pages, sources.pdf_inputs, reporter.say if prune else lambda _: None)

        if dry_run or max_prune is not None:
            planned = index_as_chosen(url, old, choice, chunk_tokens, kept)
            planned.check()
            planned.create_views(engine)
            planning, gone = Planning(engine, planned, states_in(engine), refresh), gone_now()
            if dry_run or len(gone) > (max_prune or 0):
                for table in sources.tables:
                    planning.add_table(incoming(table, kept))
                if pdfs:
                    planning.add_pdfs(pdfs, documents)
                events = events_between(planning.before, planning.after, gone, gone if prune else ())
                check_pruning(events, max_prune)
        if dry_run:
            estimate = planning.estimate(documents, time.monotonic() - started)
            changes = changes_of(events, planning.before | planning.after, chosen or all_paths(sources, table_pages))
            return checked(
                IndexSummary(0, 0, 0, 0, 0, 0, [], [], reporter.notices, **changes, estimate=estimate), strict
            )

        writer = stack.enter_context(open_writer(url, choice, reporter.say, chunk_tokens, kept))
        try:
            writer.index.create_views(engine)
            indexing, before = Indexing(engine, writer, reporter, refresh), states_in(engine)
            for table in sources.tables:
                indexing.add_table(incoming(table, writer.index.kept), table)
            if pdfs:
                indexing.add_pdfs(pdfs, documents)
            after = states_in(engine)
            gone = gone_now() & before.keys() if prune or (before and after.keys() - before.keys()) else set()
            events = events_between(before, after, gone, pruned := gone if prune else set())
            if pruned:
                for table in sources.tables:
                    table.check_unchanged()
                writer.commit([], page_ids_of(engine, pruned), merge=True)
                writer.index.create_views(engine)
            has_errors = any(state.error for state in after.values())
            changes = changes_of(events, after, (chosen or all_paths(sources, table_pages)) if has_errors else set())
            gaps, needs_ocr = find_gaps(engine, sources)
            if notice := upgrade_notice(engine, url):
                reporter.say(notice)
            held_documents, pages, chunks = engine.sql(TOTALS + HAS_TEXT).collect()[0]
        except PySparkException:
            writer.index.blame()
            raise
    work, for_ocr = (indexing.embedded, indexing.reused, len(pruned)), sources.pdf_inputs if needs_ocr else []
    return checked(
        IndexSummary(*work, held_documents, pages, chunks, gaps, for_ocr, reporter.notices, **changes), strict
    )


def changes_of(events: list[Event], states: dict[str, FileState], inputs: set[str]) -> dict[str, Any]:
    failing = sum(bool(states[path].error) for path in inputs & states.keys())
    return {"events": events, "known_failures": failing - sum(own.event == "failed" for own in events)}


def find_gaps(engine: Engine, sources: Sources) -> tuple[list[Gap], bool]:
    """Every page and file of the inputs that a search cannot find, and whether OCR might help."""
    without_text = engine.table("pages").where(f"NOT {HAS_TEXT}")
    listed = engine.send_paths(file.path for file in sources.pdfs)
    of_pdfs = without_text.where("pages_table IS NULL").join(listed, "path", "semi")
    of_tables = without_text.where(F.col("pages_table").isin("", *(table.url for table in sources.tables)))
    numbers = F.sort_array(F.collect_list("page")).alias("pages")
    rows = of_pdfs.unionByName(of_tables).groupBy("path", "error", "pages_table").agg(numbers)
    found = rows.orderBy("path", "error").collect()
    needs_ocr = any(row.pages_table is None and row.error is None for row in found)
    needs_ocr |= bool(
        engine.table("pages").where("pages_table IS NULL AND status = 'skipped'").join(listed, "path").head()
    )
    return [Gap(row.path, row.pages, row.error) for row in found], needs_ocr

"""Index PDFs or pages tables, so that they can be searched by meaning and by keyword.

One UDF reads the pages' text, and a second cuts it into chunks and embeds them. The index is plain Parquet.
"""

import itertools
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from sail_pdf.core.engine import Engine, open_engine
from sail_pdf.core.errors import UsageError, plain_errors
from sail_pdf.core.limits import PAGE_SECONDS
from sail_pdf.core.options import Location, Locations, as_list, document_options, engine_options
from sail_pdf.core.progress import ProgressCallback, Reporter
from sail_pdf.core.storage import absolute

from .indexing import Indexing
from .pruning import gone_documents, page_ids_of
from .schema import READ
from .sources import Sources, find_sources, in_shape, kept_columns, pages_of_table, without_excluded
from .upgrading import upgrade_notice
from .writer import existing_index, open_writer, with_columns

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
class IndexSummary:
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
    page_seconds: float = PAGE_SECONDS,
    workers: int | None = None,
    remote: str | None = None,
    spark: SparkSession | None = None,
    progress: ProgressCallback | None = None,
) -> IndexSummary:
    """Bring the index up to date with PDFs and pages tables. The keywords are the flags of the index command."""
    engine_choice, documents = engine_options(workers, remote, spark), document_options(password, page_seconds)
    url, reporter = absolute(index), Reporter(progress)
    if not (given := as_list(inputs)):
        raise UsageError("give at least one input")
    with plain_errors(), ExitStack() as stack:
        sources = find_sources(given, url, reporter, as_list(exclude))
        kept = kept_columns(sources.tables, as_list(keep))
        engine = stack.enter_context(open_engine(engine_choice))
        for table in sources.tables:
            stack.enter_context(table.in_use())
        columns = with_columns(before.kept, kept) if (before := existing_index(url)) else kept
        table_pages = {table.url: pages_of_table(engine, table, columns) for table in sources.tables}
        choice = None if model is None else str(model)
        writer = stack.enter_context(open_writer(url, choice, reporter.say, chunk_tokens, columns))
        try:
            writer.index.create_views(engine)
            indexing = Indexing(engine, writer, reporter, refresh)
            for table in sources.tables:
                pages = in_shape(table_pages[table.url], pa.schema([*READ, *writer.index.kept]))
                indexing.add_table(without_excluded(engine, pages, as_list(exclude)), table)
            if sources.pdfs:
                indexing.add_pdfs(sources.pdfs, documents)
            gone = gone_documents(engine, table_pages, sources.pdf_inputs, reporter.say) if prune else set()
            if gone:
                for table in sources.tables:
                    table.check_unchanged()
                writer.commit([], page_ids_of(engine, gone), merge=True)
                writer.index.create_views(engine)
            gaps, needs_ocr = find_gaps(engine, sources)
            if notice := upgrade_notice(engine, url):
                reporter.say(notice)
            totals = tuple(engine.sql(TOTALS + HAS_TEXT).collect()[0])
        except PySparkException:
            writer.index.blame()
            raise
    for_ocr = sources.pdf_inputs if needs_ocr else []
    held_documents, held_pages, chunks = totals
    work = indexing.embedded, indexing.reused, len(gone)
    return IndexSummary(*work, held_documents, held_pages, chunks, gaps, for_ocr, reporter.notices)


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

"""Index PDFs or pages tables, so that they can be searched by meaning and by keyword.

A run plans what has changed, has workers read and embed that, and commits the parts that they write.
"""

import time
from collections.abc import Iterable
from contextlib import ExitStack

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from sail_pdf.core.changes import check_run_options, checked
from sail_pdf.core.errors import UsageError, plain_errors
from sail_pdf.core.isolation.limits import PAGE_SECONDS
from sail_pdf.core.options import Location, Locations, as_list, engine_options
from sail_pdf.core.plan import run_update
from sail_pdf.core.privacy import OutputFolder
from sail_pdf.core.progress import ProgressCallback, Reporter
from sail_pdf.core.spark.engine import open_engine
from sail_pdf.core.storage import absolute
from sail_pdf.reading.document import reading_with

from ..store.formats import upgrade_notice
from ..store.opening import Choices, index_as_chosen, open_writer
from ..store.writer import IndexWriter
from .comparing import changed_pages
from .dry_run import estimate
from .sources import find_sources, kept_columns, open_inputs
from .summary import TOTALS, IndexSummary, find_gaps, known_failures
from .update import IndexUpdate, Options, ReadPdfs


def write_index(
    inputs: Locations,
    index: Location,
    *,
    exclude: str | Iterable[str] | None = None,
    password: str | Iterable[str] | None = None,
    sample: int | None = None,
    page_seconds: float = PAGE_SECONDS,
    model: Location | None = None,
    keep: str | Iterable[str] | None = None,
    chunk_tokens: int | None = None,
    cluster: str | None = None,
    max_prune: int | None = None,
    prune: bool = False,
    refresh: bool = False,
    dry_run: bool = False,
    workers: int | None = None,
    remote: str | None = None,
    spark: SparkSession | None = None,
    strict: bool = False,
    progress: ProgressCallback | None = None,
) -> IndexSummary:
    """Bring an index up to date with PDFs and pages tables. Only new text is embedded.

    Args:
        inputs: Pages tables, and PDFs or folders, globs and URLs of them. Of a PDF only the typed text is read.
        index: The index's folder or URL. It is made if it is missing, and upgraded if its format is older.
        exclude: Globs of documents to leave out.
        password: Passwords to try on locked PDFs.
        sample: Take only so many of the documents.
        page_seconds: How long one page may take to read.
        model: The embedding model of a new index: a Hugging Face repository, or a folder.
        keep: Columns of the pages tables to keep, for `where` and for the hits.
        chunk_tokens: The size of a new index's chunks.
        cluster: `auto` clusters the vectors from 50,000 chunks on, or `always` or `never`. The index remembers it.
        max_prune: Do nothing if more documents than this would be pruned.
        prune: Remove the documents that are gone from the inputs.
        refresh: Cut the pages that an older release has indexed into chunks anew.
        dry_run: Only say what would happen, and how long it would take.
        workers: How many tasks run at once. The default is one for each core.
        remote: The `sc://` URL of a Spark Connect server to run on.
        spark: A Spark Connect session to run in.
        strict: Raise at the end if any file has an error.
        progress: Called with each `Progress`.

    Example:
        >>> summary = write_index("pages", "index", prune=True)
        >>> print(summary.pages_embedded, "pages embedded")
    """
    engine_choice = engine_options(workers, remote, spark)
    reading = reading_with(ocr="never", password=password, page_seconds=page_seconds)
    options = Options(reading, refresh, prune, max_prune)
    url, reporter, started = absolute(index), Reporter(progress), time.monotonic()
    if not as_list(inputs):
        raise UsageError("give at least one input")
    check_run_options(sample, prune, max_prune)
    with plain_errors(), ExitStack() as stack:
        sources = find_sources(as_list(inputs), url, reporter, as_list(exclude))
        kept = kept_columns(sources.tables, as_list(keep))
        chosen = index_as_chosen(url, Choices(None if model is None else str(model), chunk_tokens, cluster, kept))
        engine = stack.enter_context(open_engine(engine_choice))
        for table in sources.tables:
            stack.enter_context(table.in_use())
        opened = open_inputs(engine, sources, chosen.kept, as_list(exclude), sample)
        folder = OutputFolder(url, reporter.say)
        if dry_run:
            chosen.check()
            summary = foresee(IndexUpdate(engine, chosen, None, opened, options, folder, reporter), started)
        else:
            folder.make(sources.files, may_be_locked=bool(reading.documents.passwords and sources.pdfs))
            writer = stack.enter_context(open_writer(engine, chosen, reporter))
            try:
                summary = carry_out(
                    IndexUpdate(engine, writer.index, writer, opened, options, folder, reporter), writer
                )
            except PySparkException:
                writer.index.blame()
                raise
    return checked(summary, strict)


def foresee(update: IndexUpdate, started: float) -> IndexSummary:
    engine, index, options = update.engine, update.index, update.options
    outcome = run_update(update, update.reporter, dry_run=True, max_prune=options.max_prune)
    inspected, changed, states = [], [], dict(update.before)
    for step in outcome.steps:
        states |= step.foreseen
        if isinstance(step, ReadPdfs):
            inspected += step.inspected
        else:
            changed.append(changed_pages(engine, step.pages, index.kept, options.refresh))
    return IndexSummary(
        notices=update.reporter.notices,
        estimate=estimate(engine, index, inspected, changed, options.reading, time.monotonic() - started),
        events=outcome.events,
        known_failures=known_failures(outcome.events, states, update.inputs.chosen),
    )


def carry_out(update: IndexUpdate, writer: IndexWriter) -> IndexSummary:
    engine, reporter, sources = update.engine, update.reporter, update.inputs.sources
    outcome = run_update(update, reporter, dry_run=False, max_prune=update.options.max_prune)
    writer.settle()
    writer.cluster()

    update.offer_pages()
    (totals,) = engine.sql(TOTALS).collect()
    gaps, needs_ocr = find_gaps(engine, sources) if totals.lacking else ([], False)
    if totals.old_pages and (notice := upgrade_notice(engine, writer.index.url)):
        reporter.say(notice)
    return IndexSummary(
        notices=reporter.notices,
        pages_embedded=update.counts.embedded,
        pages_reused=update.counts.reused,
        documents_pruned=len(outcome.pruned),
        documents=totals.documents,
        pages=totals.pages,
        chunks=totals.chunks,
        gaps=gaps,
        inputs_for_ocr=sources.pdf_inputs if needs_ocr else [],
        events=outcome.events,
        known_failures=known_failures(outcome.events, {**update.before, **update.finished}, update.inputs.chosen),
    )

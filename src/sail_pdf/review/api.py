"""Show what OCR saw: one HTML file with a pages table's totals, and its worst pages beside their text."""

from collections.abc import Iterable
from dataclasses import dataclass

from pyspark.sql import SparkSession

from sail_pdf.core.errors import Error, UsageError, plain_errors
from sail_pdf.core.isolation.limits import PAGE_SECONDS
from sail_pdf.core.isolation.workers import task_of
from sail_pdf.core.options import Location, check_number, document_options, engine_options
from sail_pdf.core.progress import ProgressCallback, Reporter
from sail_pdf.core.spark.engine import open_engine
from sail_pdf.core.storage import absolute, is_within, write_whole
from sail_pdf.pages.schema import read_marker
from sail_pdf.pages.stored import StoredPages

from .card import draw_card
from .findings import COLUMNS, Totals, WorstPage, examine
from .overview import report_html

PAGES_SHOWN = 50
MOST_PAGES = 1_000  # a browser opens no more than some hundred MB of HTML


@dataclass(frozen=True)
class ReviewSummary:
    totals: Totals
    shown: list[WorstPage]  # from the worst on
    notices: list[str]


def write_review(
    pages: Location,
    out: Location,
    *,
    limit: int = PAGES_SHOWN,
    password: str | Iterable[str] | None = None,
    page_seconds: float = PAGE_SECONDS,
    workers: int | None = None,
    remote: str | None = None,
    spark: SparkSession | None = None,
    progress: ProgressCallback | None = None,
) -> ReviewSummary:
    """Write the report on a pages table. The keywords are the flags of sail-pdf-review."""
    if not str(out).lower().endswith((".html", ".htm")):  # so that a slip replaces no PDF
        raise UsageError("--out must end in .html")
    check_number("--limit", limit, 0, MOST_PAGES)
    engine_choice, documents = engine_options(workers, remote, spark), document_options(password, page_seconds)
    task, reporter = task_of(draw_card, documents.limits, passwords=documents.passwords), Reporter(progress)
    with plain_errors():
        table = StoredPages.with_columns(absolute(pages), COLUMNS)
        if is_within(absolute(out), table.url):
            raise Error("--out must lie outside the pages table, which holds nothing but the table")
        with open_engine(engine_choice) as engine, table.in_use():
            findings = examine(engine, table, limit, task, reporter)
        is_running = bool((read_marker(table.url) or {}).get("unfinished"))
        write_whole(absolute(out), report_html(findings, table.url, is_running).encode())
    return ReviewSummary(findings.totals, list(findings.cards), reporter.notices)

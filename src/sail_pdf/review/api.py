"""Show what OCR saw: one HTML file with a pages table's totals, and its worst pages beside their text."""

from collections.abc import Iterable
from dataclasses import dataclass

from pyspark.sql import SparkSession

from sail_pdf.core.errors import Error, UsageError, plain_errors
from sail_pdf.core.isolation.limits import PAGE_SECONDS
from sail_pdf.core.isolation.workers import task_of
from sail_pdf.core.options import Location, check_number, document_options, engine_options
from sail_pdf.core.privacy import exposure_notice, may_be_public, output_file_mode
from sail_pdf.core.progress import ProgressCallback, Reporter
from sail_pdf.core.spark.engine import open_engine
from sail_pdf.core.storage import absolute, is_within, write_whole
from sail_pdf.pages.schema import UNFINISHED_RUN, read_marker
from sail_pdf.pages.stored import StoredPages

from .card import draw_card
from .findings import COLUMNS, Findings, Totals, WorstPage, examine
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
    """Write the report on a pages table.

    Args:
        pages: The folder or URL of the table.
        out: The file or URL of the report, which must end in .html. An earlier one is replaced.
        limit: How many pages to show, from the worst on.
        password: One or several, for the pictures of locked PDFs.
        page_seconds: A page that takes longer to draw gets no picture.
        workers: How many pages are drawn at once. By default, one for each core.
        remote: The sc:// URL of a Spark Connect server to use.
        spark: A session of your own to use.
        progress: Is called with each notice, and with the count of pages drawn.

    Example:
        >>> summary = sail_pdf.write_review("pages", "report.html", limit=20)
        >>> print(summary.totals.unreadable, [page.name for page in summary.shown])
    """
    if not str(out).lower().endswith((".html", ".htm")):  # so that a slip replaces no PDF
        raise UsageError("--out must end in .html")
    check_number("--limit", limit, 0, MOST_PAGES)
    engine_choice, documents = engine_options(workers, remote, spark), document_options(password, page_seconds)
    task, reporter = task_of(draw_card, documents.limits, passwords=documents.passwords), Reporter(progress)
    with plain_errors():
        table, url = StoredPages.with_columns(absolute(pages), COLUMNS), absolute(out)
        if is_within(url, table.url):
            raise Error("--out must lie outside the pages table, which holds nothing but the table")
        with open_engine(engine_choice) as engine, table.in_use():
            findings = examine(engine, table, limit, task, reporter)
        is_running = bool((read_marker(table.url) or {}).get(UNFINISHED_RUN))
        html = report_html(findings, table.url, is_running)
        is_public = may_be_shown_to_all(table, findings, url, bool(documents.passwords))
        notice = exposure_notice(url, is_public)
        write_whole(url, html.encode(), output_file_mode(url, is_public))
    if notice:
        reporter.say(notice)
    return ReviewSummary(findings.totals, list(findings.cards), reporter.notices)


def may_be_shown_to_all(table: StoredPages, findings: Findings, report: str, has_passwords: bool) -> bool:
    """The report holds what the table does, and pictures of the PDFs that it shows."""
    inputs = {table.url, *table.row_counts, *(page.path for page in findings.cards)}
    lacks_pictures = any(card.problem for card in findings.cards.values())  # such a file may be, or have been, private
    return may_be_public(inputs, report, is_locked=has_passwords or lacks_pictures)

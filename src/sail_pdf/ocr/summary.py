"""What a run reports about its inputs' rows."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pyarrow as pa

from sail_pdf.core.changes import Changes
from sail_pdf.core.inputs import InputFile, Say
from sail_pdf.core.spark.engine import Engine
from sail_pdf.pages.stored import StoredPages

from .freshness import Freshness
from .scoring import Scores, score

REPORTED_COLUMNS = ["path", "file", "page", "status", "source", "lines", "confidence", "error", "revision"]
MOST_ERRORS = 1_000
COUNTS = "SELECT status, source, revision, count(*) AS pages FROM {pages} GROUP BY 1, 2, 3 ORDER BY 1, 2"
ERRORS = "SELECT path, file, page, error FROM {pages} WHERE status = 'error' ORDER BY path, page"


class Count(NamedTuple):
    status: str
    source: str | None
    pages: int


class PageError(NamedTuple):
    path: str
    file: str
    page: int | None
    error: str


@dataclass(frozen=True)
class PagesSummary(Changes):
    files: int
    notices: list[str]
    pages_read: int = 0  # by this run
    files_pruned: int = 0  # with the old paths of those that moved
    counts: list[Count] = field(default_factory=list)  # of all the inputs' rows, whenever they were read
    errors: list[PageError] = field(default_factory=list)  # the first MOST_ERRORS
    scores: Scores | None = None
    pages_outdated: int = 0  # that --refresh would read again


def summary_of(
    engine: Engine, stored: StoredPages, files: list[InputFile], freshness: Freshness, truth: pa.Table | None, say: Say
) -> dict[str, Any]:
    """Give the fields of the summary that describe these files' rows, whenever they were read."""
    with stored.in_use():
        rows = stored.frame(engine, [*REPORTED_COLUMNS, "text"] if truth else REPORTED_COLUMNS)
        engine.view("pages", rows.join(engine.send_paths(file.path for file in files), "path", "left_semi"))
        counted: Counter[tuple[str, str | None]] = Counter()
        outdated = 0
        for status, source, revision, pages in engine.sql(COUNTS).collect():
            counted[status, source] += pages
            if freshness.is_outdated(status, source, revision):
                outdated += pages
        counts = [Count(status, source, pages) for (status, source), pages in counted.items()]
        has_errors = any(count.status == "error" for count in counts)
        errors = [PageError(*row) for row in engine.sql(ERRORS).limit(MOST_ERRORS).collect()] if has_errors else []
        scores = score(engine, truth) if truth else None
    if outdated:
        say(f"Pages that older code or a quicker run has read: {outdated:,}. --refresh reads them again.")
    return {"counts": counts, "errors": errors, "scores": scores, "pages_outdated": outdated}

"""What a run reports about its inputs' rows."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from sail_pdf.core.changes import Changes
from sail_pdf.core.spark.engine import Engine

from .freshness import Freshness
from .scoring import Scores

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


def totals(engine: Engine, freshness: Freshness) -> tuple[list[Count], list[PageError], int, int]:
    """The last are the numbers of files with an error, and of pages that are outdated."""
    counted: Counter[tuple[str, str | None]] = Counter()
    outdated = 0
    for status, source, revision, pages in engine.sql(COUNTS).collect():
        counted[status, source] += pages
        outdated += pages * freshness.is_outdated(status, source, revision)
    counts = [Count(*kind, pages) for kind, pages in counted.items()]
    has_errors = any(count.status == "error" for count in counts)
    errors = [PageError(*row) for row in engine.sql(ERRORS).limit(MOST_ERRORS).collect()] if has_errors else []
    failing = engine.sql(ERRORS).select("path").distinct().count() if has_errors else 0
    return counts, errors, failing, outdated

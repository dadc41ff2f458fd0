"""What a run reports about an index."""

import itertools
from dataclasses import dataclass, field
from typing import NamedTuple

from pyspark.sql import functions as F

from sail_pdf.core.changes import Changes, Event, FileState
from sail_pdf.core.spark.engine import Engine

from .sources import Sources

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
    notices: list[str]
    pages_embedded: int = 0  # by this run
    pages_reused: int = 0
    documents_pruned: int = 0
    documents: int = 0  # in the whole index
    pages: int = 0
    chunks: int = 0
    gaps: list[Gap] = field(default_factory=list)
    inputs_for_ocr: list[str] = field(default_factory=list)  # the inputs that are PDFs, if some of their pages need OCR


def known_failures(events: list[Event], states: dict[str, FileState], inputs: set[str]) -> int:
    failing = sum(bool(states[path].error) for path in inputs & states.keys())
    return failing - sum(own.event == "failed" for own in events)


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

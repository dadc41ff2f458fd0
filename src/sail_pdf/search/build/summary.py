"""What a run reports about an index."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pyspark.sql import functions as F

from sail_pdf.core.changes import Changes, Event, FileState
from sail_pdf.core.spark.engine import Engine

from .sources import Sources

HAS_TEXT = "(chunks > 0 OR digest != sha2('', 256))"
TOTALS = f"""
SELECT count(DISTINCT path) FILTER (WHERE {HAS_TEXT}) AS documents, count_if({HAS_TEXT}) AS pages,
    coalesce(sum(chunks), 0) AS chunks, count_if(fingerprint IS NULL AND chunks > 0) AS old_pages,
    count_if(NOT {HAS_TEXT} OR status = 'skipped') AS lacking
FROM {{pages}}
"""


class Gap(NamedTuple):
    """Pages of a document that a search cannot find. A file that failed as a whole has none."""

    path: str
    pages: list[int]
    error: str | None

    def __str__(self) -> str:
        runs: list[range] = []
        for page in self.pages:
            if runs and runs[-1].stop == page:
                runs[-1] = range(runs[-1].start, page + 1)
            else:
                runs.append(range(page, page + 1))
        ranges = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
        place = f"{self.path}, page {ranges}" if runs else self.path
        return f"{place}: {self.error or 'no text'}"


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
    """How many of the inputs have an error that this run did not find."""
    newly_failed = {event.path for event in events if event.event == "failed"}
    return sum(bool(states[path].error) for path in (inputs & states.keys()) - newly_failed)


def find_gaps(engine: Engine, sources: Sources) -> tuple[list[Gap], bool]:
    """Every page and file of the inputs that a search cannot find, and whether OCR might help."""
    pages, listed = engine.table("pages"), engine.send_paths(file.path for file in sources.pdfs)
    of_pdfs = pages.where("pages_table IS NULL").join(listed, "path", "semi")
    of_tables = pages.where(F.col("pages_table").isin("", *(table.url for table in sources.tables)))
    without_text = of_pdfs.unionByName(of_tables).where(f"NOT {HAS_TEXT}")
    numbers = F.sort_array(F.collect_list("page")).alias("pages")
    found = without_text.groupBy("path", "error", "pages_table").agg(numbers).orderBy("path", "error").collect()
    has_empty_pages = any(row.pages_table is None and row.error is None for row in found)
    needs_ocr = has_empty_pages or bool(sources.pdfs and of_pdfs.where("status = 'skipped'").select("path").head())
    return [Gap(row.path, row.pages, row.error) for row in found], needs_ocr

"""Which stored rows a run is content with, and which it reads again."""

from typing import NamedTuple

import pyarrow as pa

from sail_pdf.core.isolation.limits import Limits
from sail_pdf.pages.schema import UNFINISHED
from sail_pdf.reading.rows import STORED_TEXT, revision_wanted

JUDGED_COLUMNS = ["status", "source", "revision", "reader", "error_kind", "error_limit"]


class Freshness(NamedTuple):
    limits: Limits
    ocr: str = "auto"
    layout: bool = True
    refresh: bool = False
    script_reader: str | None = None  # the name of the reader, if it has --language

    def is_outdated(self, status: str, source: str | None, revision: int | None) -> bool:
        """Whether this run would read the page better. One without OCR never replaces what OCR has read."""
        is_older = (revision or STORED_TEXT) < revision_wanted(self.ocr, self.layout)
        return is_older and status not in UNFINISHED and not (source == "ocr" and self.ocr == "never")

    def is_finished(
        self,
        status: str,
        source: str | None,
        revision: int | None,
        reader: str | None,
        error_kind: str | None,
        error_limit: float | None,
    ) -> bool:
        if status == "unreadable" and self.script_reader not in (None, reader) and self.ocr != "never":
            return False
        if status == "skipped":
            return self.ocr == "never" and (revision or 0) >= revision_wanted(self.ocr, self.layout)
        if status == "error":
            return self.limits.would_repeat(error_kind, error_limit)
        return not (self.refresh and self.is_outdated(status, source, revision))

    def finished(self, rows: pa.Table) -> pa.Table:
        judged = map(self.is_finished, *(rows[name].to_pylist() for name in JUDGED_COLUMNS))
        return rows.filter(pa.array(judged, pa.bool_(), size=len(rows)))

    def finished_pages(self, rows: pa.Table) -> pa.Table:
        return self.finished(rows.filter(rows["page"].is_valid()))

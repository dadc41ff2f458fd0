"""A run of the OCR command, step by step, and the same plan as a dry run."""

import hashlib
import time
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from sail_pdf.core.inputs import InputFile
from sail_pdf.core.plan import Outcome, run_update
from sail_pdf.core.privacy import OutputFolder
from sail_pdf.core.progress import Reporter
from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.storage import absolute
from sail_pdf.export.options import ExportOptions
from sail_pdf.functions.estimating import bytes_of, estimate_of, sample_pages
from sail_pdf.pages.holdings import Holdings
from sail_pdf.pages.schema import TABLE, UNFINISHED_RUN, read_marker
from sail_pdf.pages.stored import StoredPages
from sail_pdf.pages.writer import check_is_table, open_writer
from sail_pdf.reading.document import Reading

from .exporting import Exports
from .freshness import Freshness
from .planning import Planner, Round
from .settling import settle_what_was_left
from .summary import PagesSummary, summary_of
from .update import TableUpdate


@dataclass(kw_only=True)
class OcrRun:
    url: str
    inputs: list[str]
    listed: set[str]
    files: list[InputFile]  # those listed, or a sample of them
    reading: Reading
    freshness: Freshness
    reporter: Reporter
    redo: bool
    prune: bool
    max_prune: int | None
    started: float = field(default_factory=time.monotonic)

    def run(self, engine: Engine, exporting: ExportOptions, truth: pa.Table | None) -> PagesSummary:
        check_is_table(self.url)
        folder = OutputFolder(self.url, self.reporter.say)
        folder.make(self.paths(), may_be_locked=bool(self.reading.documents.passwords))
        with open_writer(self.url, engine, self.reporter.say) as table:
            exports = Exports(
                engine, self.url, exporting, self.inputs, self.paths(), self.reading.documents, self.reporter.say
            )
            exports.claim()
            settle_what_was_left(table, self.reading.task, engine.workers)
            redo = self.redo_of(table.marker)
            update = self.update_of(engine, table.stored(), table.holdings, redo)
            update.table, update.on_locked_file = table, folder.note_locked_input
            outcome = run_update(update, self.reporter, dry_run=False, max_prune=self.max_prune)
            table.mark(UNFINISHED_RUN, None)
            if redo:
                table.mark("redo", None)
            table.merge_small_parts()
            exports.update()
            return PagesSummary(
                **summary_of(engine, table.stored(), self.files, self.freshness, truth, self.reporter.say),
                **self.changes(outcome, table.holdings),
                pages_read=update.pages_read,
                files_pruned=len(outcome.pruned),
            )

    def dry_run(self, engine: Engine) -> PagesSummary:
        check_is_table(self.url)
        stored = StoredPages.open(self.url)
        holdings = Holdings(stored.read)
        holdings.load(list(stored.row_counts))
        update = self.update_of(engine, stored, holdings, self.redo_of(read_marker(self.url) or {}))
        outcome = run_update(update, self.reporter, dry_run=True, max_prune=self.max_prune)
        start_up = time.monotonic() - self.started
        to_read = {
            content: (vars(step.copies[content][0]), sorted(pages))
            for step in outcome.steps
            for content, pages in step.missing.items()
        }
        reader = None if self.reading.ocr == "never" else self.reading.reader
        strata = sample_pages(engine, to_read.values(), self.reading.documents, self.reading.task, reader, TABLE)
        estimate = estimate_of(strata, engine.workers, start_up, bytes_of)
        return PagesSummary(**self.changes(outcome, holdings), estimate=estimate)

    def paths(self) -> set[str]:
        return {file.path for file in self.files}

    def redo_of(self, marker: dict[str, Any]) -> dict[str, str] | None:
        """Give the name from which parts count as read again. The marker keeps it, so that --redo too resumes."""
        if not self.redo:
            return None
        command = list(map(absolute, self.inputs)), self.reading.ocr, self.reading.reader.name, not self.reading.layout
        digest = hashlib.sha256(repr(command).encode()).hexdigest()
        if marker.get("redo", {}).get("command") == digest:
            return marker["redo"]
        return {"command": digest, "since": f"part-{time.time_ns()}"}

    def update_of(
        self, engine: Engine, stored: StoredPages, holdings: Holdings, redo: dict[str, str] | None
    ) -> TableUpdate:
        since = redo["since"] if redo else ""
        if since:
            stored = StoredPages.open(self.url, [file for file in stored.files if file.name.lstrip("_") >= since])
        return TableUpdate(
            engine=engine,
            stored=stored,
            planner=Planner(holdings, self.freshness, self.listed, since),
            files=self.files,
            task=self.reading.task,
            reporter=self.reporter,
            pruned_beneath=self.inputs if self.prune else [],
            max_prune=self.max_prune,
            redo=redo,
        )

    def changes(self, outcome: Outcome[Round], holdings: Holdings) -> dict[str, Any]:
        """Give the fields of the summary that a dry run has too."""
        failing = holdings.failing() & self.paths()
        for step in outcome.steps:
            failing -= step.foreseen.keys()
            failing |= {path for path, state in step.foreseen.items() if state.error}
        known = failing - {event.path for event in outcome.events if event.event == "failed"}
        return {
            "files": len(self.files),
            "notices": self.reporter.notices,
            "events": outcome.events,
            "known_failures": len(known),
        }

"""A run's inputs and settings, and the two things to do with them: a dry run, or the run."""

import time
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from sail_pdf.core.changes import Event, check_pruning
from sail_pdf.core.inputs import InputFile
from sail_pdf.core.isolation.workers import Task
from sail_pdf.core.options import DocumentOptions
from sail_pdf.core.progress import Reporter
from sail_pdf.core.pruning import gone_from
from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.storage import absolute
from sail_pdf.export.folders import Exports
from sail_pdf.export.names import mirrored_names
from sail_pdf.functions.estimating import bytes_of, estimate_of, sample_pages
from sail_pdf.pages.stored import StoredPages
from sail_pdf.pages.writer import check_is_table, open_writer
from sail_pdf.reading.ocr_choice import Reader

from .freshness import Freshness
from .planning import Plan, plan_run
from .scoring import score
from .summary import REPORTED_COLUMNS, PagesSummary, totals
from .udfs import READ
from .update import Update


@dataclass
class Job:
    url: str
    inputs: list[str]
    listed: set[str]
    files: list[InputFile]  # those listed, or a sample of them
    documents: DocumentOptions
    reader: Reader
    inspecting: Task
    reading: Task
    freshness: Freshness
    reporter: Reporter
    redo: bool
    prune: bool

    def to_prune(self, known: set[str]) -> set[str]:
        return gone_from(self.inputs, known - self.listed, self.reporter.say) if self.prune else set()

    def as_it_stands(self) -> tuple[StoredPages, set[str]]:
        """The table, and the files to prune from it."""
        check_is_table(self.url)
        stored = StoredPages.open(self.url)
        return stored, self.to_prune(set(stored.parts_of))

    def plan(self, engine: Engine, stored: StoredPages, gone: set[str], max_prune: int | None) -> Plan:
        plan = plan_run(engine, stored, self.files, self.inspecting, self.freshness, gone=gone, redo=self.redo)
        check_pruning(plan.events, max_prune)
        return plan

    def check_pruning(self, engine: Engine, max_prune: int) -> None:
        stored, gone = self.as_it_stands()
        if len(gone) > max_prune:  # some may only have moved
            self.plan(engine, stored, gone, max_prune)

    def dry_run(self, engine: Engine, max_prune: int | None, started: float) -> PagesSummary:
        plan = self.plan(engine, *self.as_it_stands(), max_prune)
        start_up, reader = time.monotonic() - started, None if self.freshness.ocr == "never" else self.reader
        strata = sample_pages(engine, plan.to_read, self.documents, self.reading, reader, READ)
        return PagesSummary(
            files=len(self.files),
            notices=self.reporter.notices,
            events=plan.events,
            known_failures=plan.known_failures,
            estimate=estimate_of(strata, engine.workers, start_up, bytes_of),
        )

    def run(
        self, engine: Engine, folders: dict[str, Path], names: dict[str, str], truth: pa.Table | None
    ) -> PagesSummary:
        """`names` are those of the listed files' exports."""
        with open_writer(self.url) as table:
            gone = self.to_prune(table.known_paths())
            former = mirrored_names(sorted(self.listed | gone), self.inputs) if gone and folders else {}
            exports = Exports(table, folders, former | names, self.reporter.say)
            if folders:
                exports.claim()
            settings = list(map(absolute, self.inputs)), self.freshness.ocr, self.reader.name, not self.freshness.layout
            since = table.begin_redo(settings) if self.redo else ""
            update = Update(engine, table, self.inspecting, self.reading, self.reporter, self.freshness, since)
            update.run(self.files)
            if self.redo:
                table.end_redo()
            events = update.events(self.listed, gone)
            if folders:
                exports.prune(gone)
                exports.write([file.path for file in self.files])
            table.remove(gone)
            table.merge_small_parts()
            with (stored := table.stored()).in_use():
                rows = stored.frame(engine, [*REPORTED_COLUMNS, *(["text"] if truth else [])])
                engine.view("pages", rows.join(engine.table("files"), "path", "left_semi"))
                return self.summary(engine, update.pages_read, len(gone), events, truth)

    def summary(
        self, engine: Engine, read: int, pruned: int, events: list[Event], truth: pa.Table | None
    ) -> PagesSummary:
        scores = score(engine, truth) if truth else None
        counts, errors, failing, outdated = totals(engine, self.freshness)
        if outdated:
            self.reporter.say(
                f"Pages that older code or a quicker run has read: {outdated:,}. --refresh reads them again."
            )
        return PagesSummary(
            files=len(self.files),
            notices=self.reporter.notices,
            pages_read=read,
            files_pruned=pruned,
            counts=counts,
            errors=errors,
            scores=scores,
            pages_outdated=outdated,
            events=events,
            known_failures=failing - sum(own.event == "failed" for own in events),
        )

"""Carry out the plan for some files: start the workers' tasks, and commit what their receipts name."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame

from sail_pdf.core import sink
from sail_pdf.core.errors import FileChanged
from sail_pdf.core.isolation.limits import FAULT_KINDS
from sail_pdf.core.isolation.workers import Row, Task
from sail_pdf.core.parts import Job
from sail_pdf.core.plan import States
from sail_pdf.core.progress import Reporter
from sail_pdf.core.spark.engine import Engine
from sail_pdf.pages.holdings import HELD_COLUMNS
from sail_pdf.pages.rewriting import read_stored
from sail_pdf.pages.schema import TABLE, UNFINISHED
from sail_pdf.pages.writer import PagesWriter

from .files import Inspected
from .planning import Round
from .settling import UNSETTLED, settle
from .states import states_of
from .tasks import SPAN, Copying, copy_rows, deal, is_fault, read_into_rows, stage_rows

ATTACHMENTS_NAMED = 10


@dataclass
class RoundInProgress:
    engine: Engine
    table: PagesWriter
    task: Task
    plan: Round
    reporter: Reporter
    count: Callable[[int], object]  # is told of pages as they are read
    finished: Callable[[States], object]
    is_last_try: bool
    pages_read: int = 0
    awaited: dict[str, set[int]] = field(default_factory=dict)  # the pages that no receipt has named, by path
    content_of: dict[str, str] = field(default_factory=dict)
    in_spans: set[str] = field(default_factory=set)  # the contents that no single task sees whole
    changed: set[str] = field(default_factory=set)  # the contents whose file changed while it was read
    whole: set[str] = field(default_factory=set)  # the paths that have all their rows, and wait for `tidy`
    tidied_at: float = -float("inf")

    def run(self) -> list[Inspected]:
        """Returns the files that changed meanwhile, and their copies, which deserve a second try."""
        for content, files in self.plan.copies.items():
            for file in files:
                self.content_of[file.path] = content
                self.awaited[file.path] = set(self.plan.missing.get(content, ()))
        self.whole = {path for path, pages in self.awaited.items() if not pages}
        self.copy_stored_rows()
        self.table.store(pa.Table.from_pylist([file.error_row() for file in self.plan.shut], TABLE))
        self.finish_whole_files()
        if self.plan.missing:
            produce, writer = partial(read_into_rows, task=self.task), sink.Sink(stage_rows, sink.SAVE_SECONDS)
            self.table.staging.run(Job(self.remaining_spans, produce, writer, self.accept, self.tidy, self.count))
            self.finish_whole_files()
            self.table.mark(UNSETTLED, None)
        return [*self.plan.changing, *(file for content in self.changed for file in self.plan.copies[content])]

    def copy_stored_rows(self) -> None:
        """All is staged before any row is replaced, since two files may have swapped names."""
        copyings = [Copying(part, self.table.new_staged(), owners) for part, owners in self.plan.reuse.items()]
        self.table.staging.tasks.run(copy_rows, copyings)
        for copying in copyings:
            keys = read_stored(copying.staged, HELD_COLUMNS)
            self.table.accept(copying.staged, keys, not self.plan.stored_paths.isdisjoint(keys["path"].to_pylist()))

    def remaining_spans(self) -> DataFrame:
        copies = self.plan.copies
        missing = {
            content: set().union(*(self.awaited[file.path] for file in copies[content]))
            for content in self.plan.missing
        }
        spans = deal(missing, self.engine.workers)
        self.in_spans |= {content for content, pages in spans if len(pages) < (copies[content][0].page_count or 0)}
        self.table.mark(UNSETTLED, sorted(self.in_spans))
        files = {content: [file.columns() for file in copies[content]] for content in missing}
        rows = [
            {"version": copies[content][0].version, "copies": files[content], "pages": pages}
            for content, pages in spans
        ]
        return self.engine.send(pa.Table.from_pylist(rows, SPAN))

    def accept(self, receipt: sink.Receipt) -> None:
        rows = receipt.keys.to_pylist()
        is_repeated = any(row["page"] not in self.awaited[row["path"]] for row in rows)  # by a task that ran again
        replaces = is_repeated or any(row["path"] in self.plan.stored_paths for row in rows)
        sound = receipt.keys.filter(pc.invert(is_fault(receipt.keys)))
        if len(sound):
            self.table.accept(f"{receipt.stem}.parquet", sound, replaces)
        faults = []
        for row in rows:
            if row["page"] in self.awaited[row["path"]]:
                self.note_arrival(row)
                if row["error_kind"] in FAULT_KINDS and self.content_of[row["path"]] not in self.changed:
                    faults.append(row)
            elif not self.awaited[row["path"]] and self.content_of[row["path"]] not in self.changed:
                self.whole.add(row["path"])  # it replaces a row that may have been settled
        self.store_faults(faults)

    def note_arrival(self, row: Row) -> None:
        path, content = row["path"], self.content_of[row["path"]]
        self.awaited[path].remove(row["page"])
        if row["error_kind"] == FileChanged.kind and not self.is_last_try:
            self.changed.add(content)
        elif path == self.plan.copies[content][0].path:
            self.pages_read += 1
        if not self.awaited[path] and content not in self.changed:
            self.whole.add(path)
        if names := row["attachments"]:
            shown = names if len(names) <= ATTACHMENTS_NAMED else [*names[:ATTACHMENTS_NAMED], "…"]
            self.reporter.say(f"Attachments not read, in {path}: {', '.join(shown)}")

    def store_faults(self, faults: list[Row]) -> None:
        """A fault becomes an error row, unless the table has that page from before a --redo or a --refresh."""
        stored = self.table.holdings.outline_of({row["path"] for row in faults} & self.plan.stored_paths).to_pylist()
        with_text = {(row["path"], row["page"], row["sha256"]) for row in stored if row["status"] not in UNFINISHED}
        errors = []
        for row in faults:
            if (row["path"], row["page"], row["sha256"]) in with_text:
                self.reporter.say(f"Kept the old rows of {row['path']}: {row['error']}")
            else:
                errors.append(row)
        self.table.store(pa.Table.from_pylist(errors, TABLE))

    def tidy(self) -> None:
        """Replacing and settling rewrite parts, so the work for them is gathered for a while."""
        needs_tasks = self.table.pending or any(self.content_of[path] in self.in_spans for path in self.whole)
        if not needs_tasks:
            self.finish_whole_files()
        elif time.monotonic() - self.tidied_at >= sink.SAVE_SECONDS:
            self.finish_whole_files()
            self.tidied_at = time.monotonic()

    def finish_whole_files(self) -> None:
        paths, self.whole = self.whole, set()  # more may come while the tasks run
        self.table.finish_pending()
        if paths:
            unsettled = {path for path in paths if self.content_of[path] in self.in_spans}
            settle(self.table, unsettled, self.task, self.engine.workers)
            self.finished(states_of(self.table.holdings.outline_of(paths)))

"""A run's inputs and settings, and the two things to do with them: a dry run, or the run."""

import time
from dataclasses import dataclass

import pyarrow as pa
from pyspark.sql import DataFrame

from sail_pdf.core.changes import Event, check_pruning, events_between
from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.inputs import InputFile
from sail_pdf.core.options import DocumentOptions
from sail_pdf.core.progress import Reporter
from sail_pdf.pages.stored import StoredPages

from ..store.index import Index
from .indexing import Indexing
from .planning import Planning, states_in
from .pruning import gone_documents, page_ids_of
from ..store.schema import READ
from .sources import Sources, all_paths, in_shape
from .summary import HAS_TEXT, TOTALS, IndexSummary, find_gaps, known_failures
from ..store.formats import upgrade_notice
from ..store.writer import IndexWriter


@dataclass
class Job:
    engine: Engine
    sources: Sources
    table_pages: dict[str, DataFrame]  # by the table's URL
    chosen: set[str] | None  # the paths that --exclude and --sample leave, or None for all
    documents: DocumentOptions
    reporter: Reporter
    refresh: bool
    prune: bool

    @property
    def pdfs(self) -> list[InputFile]:
        return [file for file in self.sources.pdfs if self.chosen is None or file.path in self.chosen]

    def paths(self) -> set[str]:
        return self.chosen or all_paths(self.sources, self.table_pages)

    def incoming(self, table: StoredPages, kept: pa.Schema) -> DataFrame:
        pages = in_shape(self.table_pages[table.url], pa.schema([*READ, *kept]))
        return pages if self.chosen is None else pages.join(self.engine.send_paths(self.chosen), "path", "semi")

    def gone(self) -> set[str]:
        say = self.reporter.say if self.prune else lambda _: None
        return gone_documents(self.engine, self.table_pages, self.sources.pdf_inputs, say)

    def as_it_stands(self, index: Index) -> tuple[Planning, set[str]]:
        """A plan with nothing in it yet, and the documents that are gone."""
        index.check()
        index.create_views(self.engine)
        return Planning(self.engine, index, states_in(self.engine), self.refresh), self.gone()

    def plan(self, planning: Planning, gone: set[str], max_prune: int | None) -> list[Event]:
        for table in self.sources.tables:
            planning.add_table(self.incoming(table, planning.index.kept))
        if self.pdfs:
            planning.add_pdfs(self.pdfs, self.documents)
        events = events_between(planning.before, planning.after, gone, gone if self.prune else ())
        check_pruning(events, max_prune)
        return events

    def check_pruning(self, index: Index, max_prune: int) -> None:
        planning, gone = self.as_it_stands(index)
        if len(gone) > max_prune:  # some may only have moved
            self.plan(planning, gone, max_prune)

    def dry_run(self, index: Index, max_prune: int | None, started: float) -> IndexSummary:
        planning, gone = self.as_it_stands(index)
        events = self.plan(planning, gone, max_prune)
        return IndexSummary(
            notices=self.reporter.notices,
            estimate=planning.estimate(self.documents, time.monotonic() - started),
            events=events,
            known_failures=known_failures(events, planning.before | planning.after, self.paths()),
        )

    def run(self, writer: IndexWriter) -> IndexSummary:
        engine = self.engine
        writer.index.create_views(engine)
        indexing, before = Indexing(engine, writer, self.reporter, self.refresh), states_in(engine)
        for table in self.sources.tables:
            indexing.add_table(self.incoming(table, writer.index.kept), table)
        if self.pdfs:
            indexing.add_pdfs(self.pdfs, self.documents)
        after = states_in(engine)
        gone = self.gone() & before.keys() if self.prune or (before and after.keys() - before.keys()) else set()
        events = events_between(before, after, gone, pruned := gone if self.prune else set())
        if pruned:
            self.remove(writer, pruned)
        has_errors = any(state.error for state in after.values())
        gaps, needs_ocr = find_gaps(engine, self.sources)
        if notice := upgrade_notice(engine, writer.index.url):
            self.reporter.say(notice)
        documents, pages, chunks = engine.sql(TOTALS + HAS_TEXT).collect()[0]
        return IndexSummary(
            notices=self.reporter.notices,
            pages_embedded=indexing.embedded,
            pages_reused=indexing.reused,
            documents_pruned=len(pruned),
            documents=documents,
            pages=pages,
            chunks=chunks,
            gaps=gaps,
            inputs_for_ocr=self.sources.pdf_inputs if needs_ocr else [],
            events=events,
            known_failures=known_failures(events, after, self.paths() if has_errors else set()),
        )

    def remove(self, writer: IndexWriter, paths: set[str]) -> None:
        for table in self.sources.tables:
            table.check_unchanged()
        writer.commit([], page_ids_of(self.engine, paths), merge=True)
        writer.index.create_views(self.engine)

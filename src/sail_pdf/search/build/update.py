"""Bring an index up to date, in steps that are planned and then carried out: one for each table, and some for PDFs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sail_pdf.core.changes import FileState
from sail_pdf.core.errors import FileChanged, StorageFault
from sail_pdf.core.isolation.workers import Row
from sail_pdf.core.plan import States, Step
from sail_pdf.core.privacy import OutputFolder
from sail_pdf.core.progress import Reporter
from sail_pdf.core.pruning import gone_from
from sail_pdf.core.spark.engine import Engine
from sail_pdf.pages.stored import ROUND_PAGES, rounds_of
from sail_pdf.reading.document import Reading

from ..store.index import Index
from ..store.merging import PART_PAGES
from ..store.writer import IndexWriter
from .columns import READ, WORDS
from .comparing import Difference, difference_of, offer_pages, states_of, unread_files, with_hashes
from .dry_run import inspect_files, states_once_read
from .indexing import Counts, EmbeddingRound
from .reading import ReadFiles
from .sources import Inputs, in_shape, pages_of_table, paths_of

BATCH_FILES = 1_000  # PDFs that are read before any of them is embedded
PAGES_PER_WORKER = 250  # in a round, at least; all workers wait while the client plans the next

# Files that could not be had whole, and of which the index has text.
UNFETCHED_FILES = f"""
SELECT path, min(error) AS cause FROM {{read}} SEMI JOIN (SELECT path FROM {{pages}} WHERE chunks > 0) old USING (path)
WHERE error_kind IN {(StorageFault.kind, FileChanged.kind)} GROUP BY path ORDER BY path
"""


class Options(NamedTuple):
    reading: Reading
    refresh: bool
    prune: bool
    max_prune: int | None


@dataclass(kw_only=True)
class EmbedPages(Step):
    """Index pages that are there to be had: a table's, or those of PDFs that have been read."""

    pages: DataFrame  # with their hashes
    with_words: Callable[[list[str]], DataFrame]  # the pages of some paths
    difference: Difference
    check_source: Callable[[], None]  # raises if the pages may not have been read whole


@dataclass(kw_only=True)
class ReadPdfs(Step):
    unread: pa.Table
    inspected: list[Row]  # only a dry run opens the files ahead


@dataclass
class IndexUpdate:
    """The index's side of `run_update`. Without a writer it can only plan."""

    engine: Engine
    index: Index  # as it is at the start
    writer: IndexWriter | None
    inputs: Inputs
    options: Options
    folder: OutputFolder
    reporter: Reporter
    counts: Counts = field(default_factory=Counts)
    read: ReadFiles | None = None  # by the last step
    pages_read: int = 0
    finished: dict[str, FileState] = field(default_factory=dict)

    def offer_pages(self) -> DataFrame:
        return offer_pages(self.engine, self.writer.index if self.writer else self.index)

    @cached_property
    def before(self) -> States:
        return states_of(self.engine, self.offer_pages()) if self.index.parts else {}

    @cached_property
    def vanished(self) -> States:
        """The documents that have left the pages table that they came from, or a folder among the inputs."""
        inputs, options = self.inputs, self.options
        absent = self.before.keys() - inputs.all_paths
        if not absent or not (options.prune or inputs.chosen - self.before.keys()):
            return {}  # unless they are pruned, they matter only as the former paths of new files
        say = self.reporter.say if options.prune else lambda _: None
        gone: set[str] = set()
        if inputs.sources.pdf_inputs:
            gone |= gone_from(inputs.sources.pdf_inputs, absent, say, options.max_prune)
        if inputs.tables:
            urls = [table.stored.url for table in inputs.tables]
            gone |= absent.intersection(paths_of(self.offer_pages().where(F.col("pages_table").isin(urls))))
        return {path: self.before[path] for path in gone}

    def gone(self) -> States:
        return self.vanished if self.options.prune else {}

    def steps(self) -> Iterator[EmbedPages | ReadPdfs]:
        engine, inputs, kept = self.engine, self.inputs, self.index.kept
        for number, (stored, pages, paths) in enumerate(inputs.tables):
            # Of several tables that hold a path, the last one counts.
            taken = (paths & inputs.chosen).difference(*(later.paths for later in inputs.tables[number + 1 :]))
            if taken != paths:
                pages = pages.join(engine.send_paths(taken), "path", "semi")
            yield self.plan_embedding(pages, partial(pages_of_table, engine, stored, kept), stored.check_unchanged)
        unread = self.unread_pdfs()
        for start in range(0, len(unread), BATCH_FILES):
            yield self.plan_reading(unread.slice(start, BATCH_FILES))
            if read := self.read:  # that step was carried out
                yield self.plan_embedding_of(read)
                read.delete()
                self.read = None

    def unread_pdfs(self) -> pa.Table:
        pdfs = [file for file in self.inputs.sources.pdfs if file.path in self.inputs.chosen]
        if not pdfs:
            return pa.table({})
        self.offer_pages()
        tables = [table.pages for table in self.inputs.tables]
        return unread_files(self.engine, pdfs, tables, self.options.reading.documents.limits, self.options.refresh)

    def plan_reading(self, unread: pa.Table) -> ReadPdfs:
        inspected = [] if self.writer else inspect_files(self.engine, unread, self.options.reading)
        foreseen = states_once_read(unread, inspected, self.before)
        return ReadPdfs(**self.context_of(foreseen), foreseen=foreseen, unread=unread, inspected=inspected)

    def plan_embedding_of(self, read: ReadFiles) -> EmbedPages:
        self.offer_pages()
        pages, kept = self.engine.view("read", read.pages()), self.index.kept
        unfetched = self.engine.sql(UNFETCHED_FILES).collect() if self.before else []
        for file in unfetched:
            self.reporter.say(f"Kept the old text of {file.path}: {file.cause}")
        if unfetched:
            pages = pages.join(self.engine.send_paths(file.path for file in unfetched), "path", "anti")

        def with_words(paths: list[str]) -> DataFrame:
            return in_shape(read.pages(paths), [*READ.names, WORDS.name], pa.schema([*READ, *kept, WORDS]))

        return self.plan_embedding(in_shape(pages, READ.names, pa.schema([*READ, *kept])), with_words, lambda: None)

    def plan_embedding(
        self, pages: DataFrame, with_words: Callable[[list[str]], DataFrame], check_source: Callable[[], None]
    ) -> EmbedPages:
        self.offer_pages()
        pages = with_hashes(pages, self.index.kept)
        difference = difference_of(self.engine, pages, self.index.kept, self.options.refresh)
        states = states_of(self.engine, pages) if difference.paths else {}
        check_source()
        foreseen = {path: states[path] for path in difference.paths}
        return EmbedPages(
            **self.context_of(foreseen),
            foreseen=foreseen,
            pages=pages,
            with_words=with_words,
            difference=difference,
            check_source=check_source,
        )

    def context_of(self, foreseen: States) -> dict[str, States]:
        return {
            "before": {path: self.before[path] for path in foreseen.keys() & self.before.keys()},
            "vanished": self.vanished,
        }

    def carry_out(self, step: EmbedPages | ReadPdfs, finished: Callable[[States], object]) -> None:
        assert self.writer
        if isinstance(step, ReadPdfs):
            self.read = ReadFiles(self.engine, self.writer.staging)
            self.read.read(step.unread, self.options.reading.task, self.count_read)
            if self.read.has_unlocked:
                self.folder.note_locked_input()
            return

        def finish(paths: list[str]) -> None:
            states = {path: step.foreseen[path] for path in paths}
            self.finished |= states
            finished(states)

        writer, (changed, lost) = self.writer, step.difference
        self.counts.planned += sum(changed.values())
        # The engine holds all the pages of a changed document, not only those that have changed.
        most_pages = max(ROUND_PAGES, PAGES_PER_WORKER * self.engine.workers)
        for paths in rounds_of({path: step.foreseen[path].stamp.rows for path in changed}, most_pages):
            pages = with_hashes(step.with_words(paths), self.index.kept)
            lost_pages = [page_id for path in paths for page_id in lost.get(path, ())]
            embedding = EmbeddingRound(self.engine, writer, self.reporter, self.counts, pages, lost_pages, finish)
            embedding.run(self.options.refresh, step.check_source)
            unsettled_pages = sum(writer.index.parts[part] for part in writer.index.unsettled)
            if unsettled_pages >= PART_PAGES * self.engine.workers:  # enough to give each worker a part to merge
                writer.settle()
        if only_shortened := sorted(lost.keys() - changed.keys()):
            writer.commit(removed=[page_id for path in only_shortened for page_id in lost[path]])
            finish(only_shortened)

    def count_read(self, pages: int) -> None:
        self.pages_read += pages
        self.reporter.count("pages read", self.pages_read)

    def remove(self, paths: set[str]) -> None:
        assert self.writer
        for table in self.inputs.tables:
            table.stored.check_unchanged()
        pages = self.offer_pages().join(self.engine.send_paths(paths), "path", "semi")
        self.writer.commit(removed=pages.select("page_id").toArrow()["page_id"].to_pylist())

"""Have workers embed the changed pages of some documents and stage them as parts, and commit those as they come."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from sail_pdf.core.errors import Error
from sail_pdf.core.isolation.runs import Run
from sail_pdf.core.isolation.workers import Row
from sail_pdf.core.parts import Job
from sail_pdf.core.progress import Reporter
from sail_pdf.core.sink import SAVE_SECONDS, Product, Receipt, Sink
from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.spark.pickling import udf_for

from ..store.files import Workplace, name_for
from ..store.parts import StagedPart, stage_part
from ..store.schema import CHUNK, SLOT, embedded_schema, split_into_tables
from ..store.slots import part_number, part_number_of
from ..store.views import read_or_send
from ..store.writer import IndexWriter
from .comparing import changed_pages, offer_pages
from .embedding import PAGES_ABOVE, Recipe, above_pages, embed_page

REUSED = pa.schema([SLOT, *(CHUNK.field(name) for name in ("text", "context", "embedding"))])
IN_RECEIPT = ["path", "page", "page_id", "chunks", "is_reused"]

# What embedding needs beyond a page's own row. Its twin is an indexed page with the same text, whose vectors may serve.
WORK = """
WITH twins AS (SELECT digest, min(page_slot) AS twin FROM {pages} SEMI JOIN {changed} USING (digest) GROUP BY digest)
SELECT changed.path, changed.page, above, twin
FROM {changed} changed LEFT JOIN twins USING (digest)
LEFT JOIN {pages_above} found ON changed.path = found.path AND changed.page = found.page
"""
TO_EMBED = """
WITH reusable AS (
    SELECT page_slot AS twin, collect_list(struct(text, context, embedding)) AS stored
    FROM {twin_chunks} GROUP BY page_slot
),
work AS (SELECT path AS work_path, page AS work_page, above, stored FROM {work} LEFT JOIN reusable USING (twin))
SELECT * FROM work JOIN {round} ON work_path = path AND work_page <=> page
"""


@dataclass
class Counts:
    """Of a run's pages."""

    embedded: int = 0
    reused: int = 0
    done: int = 0
    planned: int = 0  # so far


def embedding_job(place: Workplace, recipe: Recipe) -> tuple[Callable[[Run, Iterator[Row]], Iterator[Product]], Sink]:
    """What runs in a task. It is made here so that it takes nothing else of the client along."""
    schema = embedded_schema(place.kept)

    def produce(_: Run, rows: Iterator[Row]) -> Iterator[Product]:
        for row in rows:
            yield pa.Table.from_struct_array(pa.array([embed_page(row, recipe)], pa.struct(schema)))
            yield 1

    def write(rows: pa.Table, stem: str) -> pa.Table:
        rows = rows.combine_chunks()
        stage_part(place, split_into_tables(rows), name_for(stem))
        return rows.select(IN_RECEIPT)

    return produce, Sink(write, SAVE_SECONDS)


@dataclass
class EmbeddingRound:
    """Indexes some documents, which are few enough for the engine to hold their words."""

    engine: Engine
    writer: IndexWriter
    reporter: Reporter
    counts: Counts
    pages: DataFrame  # all their pages, with words and hashes
    lost: Collection[int]  # the `page_id` of each page that they no longer have
    finished: Callable[[list[str]], object]  # is told the documents whose pages are all committed
    received: set[tuple[str, int | None]] = field(default_factory=set)
    accepted: list[StagedPart] = field(default_factory=list)  # and not yet committed
    awaited: Counter[str] = field(default_factory=Counter)  # by path, the pages that have not been received

    def run(self, refresh: bool, check_source: Callable[[], None]) -> None:
        """`check_source` raises if the pages may not have been read whole."""
        index, work = self.writer.index, self.work(refresh)
        check_source()
        self.awaited.update(work["path"].to_pylist())
        produce, sink = embedding_job(self.writer.place, Recipe(index.model, index.chunk_tokens))
        try:
            self.writer.staging.run(
                Job(lambda: self.remaining(work), produce, sink, self.accept, self.commit, self.count)
            )
        finally:
            self.commit()
        if len(self.received) < len(work):
            check_source()
            raise Error("the workers stopped before they had embedded the pages: run the command again")

    def work(self, refresh: bool) -> pa.Table:
        """A row for each changed page: its `path` and `page`, what stands `above` it, and its `twin`."""
        engine, index = self.engine, self.writer.index
        offer_pages(engine, index)
        engine.view("changed", changed_pages(engine, self.pages, index.kept, refresh).select("path", "page", "digest"))
        outlined = self.pages.where("page IS NOT NULL AND size(blocks) > 0").select("path", "page", "blocks")
        above = outlined.groupBy("path").applyInArrow(
            udf_for(engine.spark, above_pages), from_arrow_schema(PAGES_ABOVE)
        )
        engine.view("pages_above", above)
        return engine.sql(WORK).toArrow()

    def remaining(self, work: pa.Table) -> DataFrame:
        """The rows for `embed_page`. Only the parts that hold twins are read for their vectors."""
        engine, index = self.engine, self.writer.index
        keys = zip(work["path"].to_pylist(), work["page"].to_pylist(), strict=True)
        work = work.filter(pa.array([key not in self.received for key in keys], pa.bool_()))
        twins = np.unique(work["twin"].drop_null().to_numpy())
        numbers = set(part_number_of(twins).tolist())
        files = [index.file("chunks", part) for part in index.parts if part_number(part) in numbers]
        chunks = read_or_send(engine, files, REUSED)
        engine.view("twin_chunks", chunks.join(engine.send(pa.table({SLOT.name: twins})), SLOT.name, "semi"))
        engine.view("work", engine.send(work))
        engine.view("round", self.pages)
        return engine.sql(TO_EMBED)

    def accept(self, receipt: Receipt) -> None:
        """A task that is tried again repeats some pages. They count once, and their later rows replace the earlier."""
        pages = receipt.keys.to_pylist()
        new = [page for page in pages if (page["path"], page["page"]) not in self.received]
        for page in new:
            self.received.add((page["path"], page["page"]))
            self.awaited[page["path"]] -= 1
            if page["chunks"] and page["is_reused"]:
                self.counts.reused += 1
            elif page["chunks"]:
                self.counts.embedded += 1
        if new:
            pages_of, chunks = Counter(page["path"] for page in pages), sum(page["chunks"] for page in pages)
            page_ids = [page["page_id"] for page in pages]
            self.accepted.append(StagedPart(name_for(receipt.stem), pages_of, page_ids, chunks))

    def commit(self) -> None:
        parts, self.accepted = self.accepted, []  # more may be accepted meanwhile
        if parts:
            complete = sorted({path for part in parts for path in part.pages_of if not self.awaited[path]})
            self.writer.commit(parts, self.lost)
            self.finished(complete)

    def count(self, pages: int) -> None:
        self.counts.done = min(self.counts.done + pages, self.counts.planned)
        self.reporter.count("pages indexed", self.counts.done, self.counts.planned)

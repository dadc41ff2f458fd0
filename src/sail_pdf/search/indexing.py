"""Bring an index up to date with some documents' pages, saving as it goes."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema

from sail_pdf.core.engine import Engine
from sail_pdf.core.errors import FileChanged, StorageFault
from sail_pdf.core.inputs import InputFile, same_file_in_sql
from sail_pdf.core.options import DocumentOptions
from sail_pdf.core.progress import Reporter
from sail_pdf.core.storage import filesystem
from sail_pdf.core.workers import task_of
from sail_pdf.documents.opening import inspect_file
from sail_pdf.pages.stored import errors_that_would_repeat
from sail_pdf.reading.page import read_listed_text

from .schema import EMBEDDED
from .udfs import embed_pages, read_files
from .writer import PART_PAGES, IndexWriter

SAVE_SECONDS = 15  # the most work that a kill can cost

# All files but those that the index has as they are now: read whole, as far as they can be, or taken from a pages
# table, whose OCR text must not give way to a scan's empty text layer.
UNREAD_FILES = f"""
WITH known AS (
    SELECT path, size, modified, pages_table IS NOT NULL OR count(*) = coalesce(max(page_count), 1) AS is_finished,
        collect_list(struct(page, error)) FILTER (WHERE repeating IS NOT NULL) AS given_up
    FROM {{pages}} LEFT JOIN {{repeating}} ON error = repeating
    WHERE pages_table IS NOT NULL OR error IS NULL OR repeating IS NOT NULL
    GROUP BY path, size, modified, pages_table
),
unread AS (
    SELECT * FROM {{files}} listed ANTI JOIN known
    ON listed.path = known.path AND is_finished AND (known.size IS NULL OR ({same_file_in_sql("listed", "known")}))
)
SELECT unread.*, given_up FROM unread LEFT JOIN (SELECT * FROM known WHERE size(given_up) > 0) known
ON unread.path = known.path AND {same_file_in_sql("unread", "known")}
"""

# Files that could not be had whole, and of which the index has text.
UNFETCHED_FILES = f"""
SELECT path, min(error) AS cause FROM {{read}} SEMI JOIN (SELECT path FROM {{pages}} WHERE chunks > 0) old USING (path)
WHERE fault IN {(StorageFault.kind, FileChanged.kind)} GROUP BY path ORDER BY path
"""

# The pages that differ from the index's, each with the chunks of an indexed page of the same text, if there is one.
CHANGED_PAGES = """
WITH changed AS (
    SELECT * FROM (SELECT *, sha2(coalesce(text, ''), 256) AS digest FROM {incoming}) new
    ANTI JOIN {pages} old
    ON new.path = old.path AND new.page <=> old.page AND new.digest = old.digest AND new.error <=> old.error
        AND new.size <=> old.size AND new.modified <=> old.modified AND new.pages_table <=> old.pages_table
),
twins AS (SELECT digest, min(page_id) AS page_id FROM {pages} SEMI JOIN changed USING (digest) GROUP BY digest),
reusable AS (
    SELECT digest, collect_list(struct(chunk, text, embedding)) AS stored
    FROM twins JOIN {chunks} USING (page_id) GROUP BY digest
)
SELECT * FROM changed LEFT JOIN reusable USING (digest) ORDER BY path, page
"""

# Pages that their document no longer has.
LOST_PAGES = """
SELECT page_id FROM (SELECT * FROM {pages} SEMI JOIN {incoming} USING (path)) old
ANTI JOIN {incoming} new ON new.path = old.path AND new.page <=> old.page
"""


@dataclass
class Indexing:
    engine: Engine
    writer: IndexWriter
    reporter: Reporter
    embedded: int = 0  # pages
    reused: int = 0

    def add_pdfs(self, files: list[InputFile], documents: DocumentOptions) -> None:
        engine = self.engine
        engine.view("files", engine.send_files(files))
        engine.view("repeating", errors_that_would_repeat(engine, engine.table("pages"), documents.limits))
        inspecting, reading = (
            task_of(step, documents.limits, passwords=documents.passwords) for step in (inspect_file, read_listed_text)
        )
        read = self.stage(read_files(engine, engine.sql(UNREAD_FILES), inspecting, reading), "pages read")
        engine.view("read", read)
        unfetched = engine.sql(UNFETCHED_FILES).collect()
        for path, cause in unfetched:
            self.reporter.say(f"Kept the old text of {path}: {cause}")
        if unfetched:
            read = read.join(engine.send_paths(row.path for row in unfetched), "path", "anti")
        self.add_pages(read.drop("fault"))

    def add_pages(self, incoming: DataFrame, check_source: Callable[[], None] = lambda: None) -> None:
        """`check_source` may raise once the pages have been read, and before any is stored or removed."""
        engine = self.engine
        engine.view("incoming", incoming)
        lost = engine.sql(LOST_PAGES).toArrow()["page_id"].to_pylist()
        changed = self.stage(engine.sql(CHANGED_PAGES), "pages changed")
        check_source()
        total, reused = changed.agg(F.count("*"), F.count("stored")).collect()[0]
        self.embedded += self.embed(changed, total, lost) - reused
        self.reused += reused
        self.writer.index.create_views(engine)

    def embed(self, changed: DataFrame, total: int, lost: list[int]) -> int:
        """Returns the number of pages with text. However it ends, what has come is saved."""
        received: set[tuple[str, int | None]] = set()

        def remaining() -> DataFrame:
            keys = [{"path": path, "page": page} for path, page in received]
            sent = pa.Table.from_pylist(keys, pa.schema(map(EMBEDDED.field, ["path", "page"])))
            pages = changed.join(self.engine.send(sent), ["path", "page"], "anti") if received else changed
            return embed_pages(self.engine, pages, self.writer.index.model)

        unsaved: list[pa.Table] = []
        with_text, saved_at = 0, time.monotonic()
        try:
            for rows in self.engine.stream(remaining, EMBEDDED) if total else ():
                keys = zip(rows["path"].to_pylist(), rows["page"].to_pylist(), strict=True)
                fresh = {key: number for number, key in enumerate(keys) if key not in received}
                received.update(fresh)
                if fresh:
                    unsaved.append(rows := rows.take(list(fresh.values())))
                    with_text += sum(map(bool, pc.list_value_length(rows["chunks"]).to_pylist()))
                if unsaved and (time.monotonic() - saved_at > SAVE_SECONDS or sum(map(len, unsaved)) >= PART_PAGES):
                    self.writer.commit(unsaved, lost)
                    unsaved, saved_at = [], time.monotonic()
                self.reporter.count("pages indexed", len(received), total)
        except BaseException:
            if unsaved:
                self.writer.commit(unsaved, lost)
            raise
        self.writer.commit(unsaved, lost, merge=True)
        return with_text

    def stage(self, rows: DataFrame, unit: str) -> DataFrame:
        """Write rows and read them back: Sail has no cache, and runs a UDF again wherever its result is used."""
        url, schema, count = self.writer.staging_file(), to_arrow_schema(rows.schema), 0
        with filesystem(url).open(url, "wb") as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
            for some in self.engine.stream(lambda: rows, schema):
                if len(some):
                    writer.write_table(some, row_group_size=1024)
                self.reporter.count(unit, count := count + len(some))
        staged = self.engine.read([url], schema)
        self.writer.index.check_visible(staged, count)
        return staged

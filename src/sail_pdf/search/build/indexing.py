"""Bring an index up to date with some documents' pages, saving as it goes."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from string import Template

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema

from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.errors import FileChanged, StorageFault
from sail_pdf.core.inputs import InputFile, same_file_in_sql
from sail_pdf.core.options import DocumentOptions
from sail_pdf.core.progress import Reporter
from sail_pdf.core.storage import filesystem
from sail_pdf.core.isolation.workers import task_of
from sail_pdf.documents.opening import inspect_file
from sail_pdf.pages.schema import TABLE
from sail_pdf.pages.stored import StoredPages, errors_that_would_repeat, rounds_of

from .reading import read_for_index
from ..store.schema import LINES, READ, SHAPE, embedded_schema
from .sources import fitting_columns, in_shape
from .udfs import Recipe, embed_pages, read_files
from ..store.writer import PART_PAGES, IndexWriter

SAVE_SECONDS = 15  # the most work that a kill can cost

# All files but those that the index has as they are now: read whole, as far as they can be, or taken from a pages
# table, whose OCR text must not give way to a scan's empty text layer.
UNREAD_FILES = f"""
WITH known AS (
    SELECT path, size, modified, pages_table IS NOT NULL OR count(*) = coalesce(max(page_count), 1) AS is_finished,
        collect_list(struct(page, error)) FILTER (WHERE repeating IS NOT NULL) AS given_up
    FROM {{pages}} LEFT JOIN {{repeating}} ON error = repeating
    WHERE pages_table IS NOT NULL
        OR ((error IS NULL OR repeating IS NOT NULL) AND (fingerprint IS NOT NULL OR NOT :refresh))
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
# Sail's xxhash64 can panic on nested nulls, so it gets a string. A page of format 1 has no fingerprint,
# and differs only if its text or file does.
CHANGED_PAGES = Template("""
WITH slim AS (
    SELECT $columns, sha2(coalesce(text, ''), 256) AS digest, xxhash64(concat_ws('|',
        transform(blocks, block -> concat(block.kind, length(block.text))), to_json(struct($described))
    )) AS fingerprint
    FROM {incoming}
),
changed AS (
    SELECT * FROM slim new ANTI JOIN {pages} old
    ON new.path = old.path AND new.page <=> old.page AND new.digest = old.digest AND new.error <=> old.error
        AND new.size <=> old.size AND new.modified <=> old.modified AND new.pages_table <=> old.pages_table
        AND coalesce(new.fingerprint = old.fingerprint, NOT :refresh)
),
twins AS (SELECT digest, min(page_id) AS page_id FROM {pages} SEMI JOIN changed USING (digest) GROUP BY digest),
reusable AS (
    SELECT digest, collect_list(struct(text, embedding)) AS stored
    FROM twins JOIN {chunks} USING (page_id) GROUP BY digest
)
SELECT * FROM changed LEFT JOIN reusable USING (digest) ORDER BY path, page
""")

# What chunks need of some files beyond their text. A heading holds until the next, over pages too.
STRUCTURE = """
WITH headings AS (
    SELECT path, page, last(last_heading, true) OVER (
        PARTITION BY path ORDER BY page ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ) AS heading_before
    FROM (
        SELECT path, page, replace(try_element_at(filter(blocks, b -> b.kind = 'heading'), -1).text, '\\n', ' ')
            AS last_heading
        FROM {structure}
    )
)
SELECT * FROM {round} LEFT JOIN headings USING (path, page) LEFT JOIN {structure} USING (path, page)
"""

# Pages that their document no longer has.
LOST_PAGES = """
SELECT page_id, path FROM (SELECT * FROM {pages} SEMI JOIN {incoming} USING (path)) old
ANTI JOIN {incoming} new ON new.path = old.path AND new.page <=> old.page
"""


DESCRIBED = ["label", "status", "document", "annotations", *SHAPE]

Structure = Callable[[list[str]], DataFrame]  # for some paths: `path`, `page`, `blocks`, and words or printed lines


def unread_files(engine: Engine, files: list[InputFile], documents: DocumentOptions, refresh: bool) -> DataFrame:
    engine.view("files", engine.send_files(files))
    engine.view("repeating", errors_that_would_repeat(engine, engine.table("pages"), documents.limits))
    return engine.sql(UNREAD_FILES, {"refresh": refresh})


def changed_pages(engine: Engine, incoming: DataFrame, kept: pa.Schema, refresh: bool) -> tuple[DataFrame, pa.Table]:
    """And the pages that are lost."""
    engine.view("incoming", incoming)
    own = [f"`{name}`" for name in kept.names]
    columns = [name for name in READ.names if name != "blocks"] + own
    query = CHANGED_PAGES.substitute(columns=", ".join(columns), described=", ".join(DESCRIBED + own))
    return engine.sql(query, {"refresh": refresh or bool(own)}), engine.sql(LOST_PAGES).toArrow()


@dataclass
class Indexing:
    engine: Engine
    writer: IndexWriter
    reporter: Reporter
    refresh: bool = False
    embedded: int = 0  # pages
    reused: int = 0

    def add_pdfs(self, files: list[InputFile], documents: DocumentOptions) -> None:
        engine = self.engine
        inspecting, reading = (
            task_of(step, documents.limits, passwords=documents.passwords) for step in (inspect_file, read_for_index)
        )
        unread = unread_files(engine, files, documents, self.refresh)
        read = engine.view("read", self.stage(read_files(engine, unread, inspecting, reading), "pages read"))
        unfetched = engine.sql(UNFETCHED_FILES).collect()
        for path, cause in unfetched:
            self.reporter.say(f"Kept the old text of {path}: {cause}")
        if unfetched:
            read = read.join(engine.send_paths(row.path for row in unfetched), "path", "anti")
        structure = read.select("path", "page", "blocks", LINES.name)
        incoming = in_shape(read, pa.schema([*READ, *self.writer.index.kept]))
        self.add_pages(incoming, lambda paths: structure.where(F.col("path").isin(paths)))

    def add_table(self, pages: DataFrame, table: StoredPages) -> None:
        columns = [name for name in ("blocks", "words") if name in fitting_columns(table)]
        shape = pa.schema(map(TABLE.field, ["path", "page", "blocks", "words"]))

        def structure(paths: list[str]) -> DataFrame:
            return in_shape(table.frame(self.engine, ["path", "page", *columns], shared=True, path=paths), shape)

        self.add_pages(pages, structure if columns else None, table.check_unchanged)

    def add_pages(
        self, incoming: DataFrame, structure: Structure | None, check_source: Callable[[], None] = lambda: None
    ) -> None:
        """`check_source` may raise once the pages have been read, and before any is stored or removed."""
        engine = self.engine
        differing, lost = changed_pages(engine, incoming, self.writer.index.kept, self.refresh)
        changed = self.stage(differing, "pages changed")
        check_source()
        counts = dict(map(tuple, changed.groupBy("path").count().collect()))

        def rounds() -> Iterator[DataFrame]:
            if not structure:
                yield from [changed.withColumn("heading_before", F.lit(None).cast("string"))] if counts else []
                return
            for paths in rounds_of(counts):
                engine.view("round", changed.where(F.col("path").isin(paths)))
                engine.view("structure", structure(paths))
                check_source()
                yield engine.sql(STRUCTURE)

        self.save(
            (rows for pages in rounds() for rows in self.embed(pages)),
            sum(counts.values()),
            lost["page_id"].to_pylist(),
        )
        self.writer.index.create_views(engine)

    def embed(self, pages: DataFrame) -> Iterator[pa.Table]:
        """Each page once, and an empty table now and then."""
        index, received = self.writer.index, set[tuple[str, int | None]]()
        schema = embedded_schema(index.kept)

        def remaining() -> DataFrame:
            keys = [{"path": path, "page": page} for path, page in received]
            sent = pa.Table.from_pylist(keys, pa.schema(map(schema.field, ["path", "page"])))
            left = pages.join(self.engine.send(sent), ["path", "page"], "anti") if received else pages
            return embed_pages(self.engine, left, Recipe(index.model, index.chunk_tokens), schema)

        for rows in self.engine.stream(remaining, schema):
            keys = zip(rows["path"].to_pylist(), rows["page"].to_pylist(), strict=True)
            fresh = {key: number for number, key in enumerate(keys) if key not in received}
            received.update(fresh)
            yield rows.take(pa.array(fresh.values(), pa.int64()))

    def save(self, embedded: Iterator[pa.Table], total: int, lost: list[int]) -> None:
        """However it ends, what has come is saved."""
        unsaved: list[pa.Table] = []
        done, saved_at = 0, time.monotonic()
        try:
            for rows in embedded:
                unsaved += [rows] if len(rows) else []
                are_reused = rows.filter(pc.field("chunks") > 0)["is_reused"].to_pylist()
                self.reused += sum(are_reused)
                self.embedded += are_reused.count(False)
                if unsaved and (time.monotonic() - saved_at > SAVE_SECONDS or sum(map(len, unsaved)) >= PART_PAGES):
                    self.writer.commit(unsaved, lost)
                    unsaved, saved_at = [], time.monotonic()
                self.reporter.count("pages indexed", done := done + len(rows), total)
        except BaseException:
            if unsaved:
                self.writer.commit(unsaved, lost)
            raise
        self.writer.commit(unsaved, lost, merge=True)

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

"""Compare files and pages with what the index has of them, in Spark SQL. `offer_pages` comes first."""

from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sail_pdf.core.changes import FileState
from sail_pdf.core.inputs import InputFile, same_file_in_sql
from sail_pdf.core.isolation.limits import Limits
from sail_pdf.core.spark.engine import Engine

from ..store.formats import kind_of_error
from ..store.index import Index
from ..store.schema import PAGE, SHAPE, SLOT
from ..store.views import read_or_send

COMPARED = pa.schema([*(field for field in PAGE if field.name not in ("text", "asides")), SLOT])
FINGERPRINTED = ["label", "status", "document", "annotations", *SHAPE]

# All files but those that the index has as they are now: read whole, as far as they can be, or taken from a pages
# table, whose OCR text must not give way to a scan's empty text layer.
UNREAD_FILES = f"""
WITH known AS (
    SELECT path, size, modified, pages_table IS NOT NULL OR count(*) = coalesce(max(page_count), 1) AS is_finished,
        collect_list(struct(page, error, error_kind, error_limit)) FILTER (WHERE repeating IS NOT NULL) AS given_up
    FROM {{pages}} LEFT JOIN {{repeating}} ON error = repeating
    WHERE pages_table IS NOT NULL
        OR ((error IS NULL OR repeating IS NOT NULL) AND (chunk_format IS NOT NULL OR NOT :refresh))
    GROUP BY path, size, modified, pages_table
),
unread AS (
    SELECT * FROM {{files}} listed ANTI JOIN known
    ON listed.path = known.path AND is_finished AND (known.size IS NULL OR ({same_file_in_sql("listed", "known")}))
)
SELECT unread.*, concat(unread.size, ' ', unread.modified) AS stamp, given_up
FROM unread LEFT JOIN (SELECT * FROM known WHERE size(given_up) > 0) known
ON unread.path = known.path AND {same_file_in_sql("unread", "known")}
"""

# A page of format 1 has no fingerprint, and differs only if its text or its file does.
CHANGED_PAGES = """
SELECT * FROM {incoming} new ANTI JOIN {pages} old
ON new.path = old.path AND new.page <=> old.page AND new.digest = old.digest AND new.error <=> old.error
    AND new.size <=> old.size AND new.modified <=> old.modified AND new.pages_table <=> old.pages_table
    AND coalesce(new.fingerprint = old.fingerprint, NOT :has_kept) AND (chunk_format IS NOT NULL OR NOT :refresh)
"""

# Pages that their document no longer has.
LOST_PAGES = """
SELECT page_id, path FROM (SELECT * FROM {pages} SEMI JOIN {incoming} USING (path)) old
ANTI JOIN {incoming} new ON new.path = old.path AND new.page <=> old.page
"""

# A PDF is known again by its size and time, and a table's document by its text.
STATES = """
SELECT path, concat(max(size), ' ', max(modified)) AS file, max(error) AS error, count(*) AS rows,
    if(bool_or(digest != sha2('', 256)), bit_xor(xxhash64(page, digest)), NULL) AS text,
    bit_xor(xxhash64(page, error, pages_table, fingerprint)) AS stamp
FROM {stated} GROUP BY path
"""


class DocumentStamp(NamedTuple):
    """Differs whenever a document's rows do."""

    file: str | None  # its size and time
    rows: int
    text: int | None
    rest: int


class Difference(NamedTuple):
    """How some documents differ from the index."""

    changed: dict[str, int]  # by path, the number of its new and changed pages
    lost: dict[str, list[int]]  # by path, the `page_id` of each page that it no longer has

    @property
    def paths(self) -> set[str]:
        return {*self.changed, *self.lost}


def offer_pages(engine: Engine, index: Index) -> DataFrame:
    """Make the view {pages} of an index as it is now, without their text."""
    return engine.view("pages", read_or_send(engine, [index.file("pages", part) for part in index.parts], COMPARED))


def with_hashes(pages: DataFrame, kept: pa.Schema) -> DataFrame:
    """Add the `digest` of each page's text, and the `fingerprint` of all else that the index takes from it."""
    columns = ", ".join([*FINGERPRINTED, *(f"`{name}`" for name in kept.names)])
    outline = "transform(blocks, block -> concat(block.kind, length(block.text)))"
    fingerprint = f"xxhash64(concat_ws('|', {outline}, to_json(struct({columns}))))"  # nested nulls make Sail's panic
    return pages.selectExpr("*", "sha2(coalesce(text, ''), 256) AS digest", f"{fingerprint} AS fingerprint")


def unread_files(
    engine: Engine, files: list[InputFile], tables: list[DataFrame], limits: Limits, refresh: bool
) -> pa.Table:
    """The files that have to be read, since neither the index nor one of some tables has them as they are.

    Each has its `stamp`, and the pages that have been `given_up` under these limits.
    """
    errors = engine.table("pages").select("error", "error_kind", "error_limit").distinct().collect()
    repeating = {row.error for row in errors if limits.would_repeat(*kind_of_error(row.asDict()))}
    engine.view("repeating", engine.send(pa.table({"repeating": pa.array(repeating, pa.string())})))
    listed = engine.send_files(files)
    for pages in tables:
        is_held = F.expr(f"listed.path = held.path AND (held.size IS NULL OR ({same_file_in_sql('listed', 'held')}))")
        listed = listed.alias("listed").join(pages.alias("held"), is_held, "anti")
    engine.view("files", listed)
    return engine.sql(UNREAD_FILES, {"refresh": refresh}).toArrow().sort_by("path")


def changed_pages(engine: Engine, incoming: DataFrame, kept: pa.Schema, refresh: bool) -> DataFrame:
    """Those of some pages, which have their hashes, that the index lacks or has otherwise."""
    engine.view("incoming", incoming)
    return engine.sql(CHANGED_PAGES, {"refresh": refresh, "has_kept": bool(kept.names)})


def difference_of(engine: Engine, incoming: DataFrame, kept: pa.Schema, refresh: bool) -> Difference:
    changed = changed_pages(engine, incoming, kept, refresh).groupBy("path").count().toArrow()
    lost = engine.sql(LOST_PAGES).groupBy("path").agg(F.collect_list("page_id").alias("page_ids")).toArrow()
    return Difference(
        dict(zip(changed["path"].to_pylist(), changed["count"].to_pylist(), strict=True)),
        dict(zip(lost["path"].to_pylist(), lost["page_ids"].to_pylist(), strict=True)),
    )


def states_of(engine: Engine, pages: DataFrame) -> dict[str, FileState]:
    """The state of each document among some pages that have their hashes."""
    engine.view("stated", pages)
    states = {}
    for row in engine.sql(STATES).toArrow().to_pylist():
        stamp = DocumentStamp(row["file"], row["rows"], row["text"], row["stamp"])
        states[row["path"]] = FileState((row["file"], row["text"]), stamp, row["error"])
    return states

"""The tasks that write parts: of new pages, of an old part less some pages, or of several parts merged."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from sail_pdf.core.parquet import widened
from sail_pdf.embedding.describing import DESCRIPTION, describe

from .files import Workplace, new_name
from .formats import upgraded_tables
from .schema import DOCUMENT_TABLES, PAGE_TABLES, PART_TABLES, SLOT, SORT_KEYS, exploded, part_schemas
from .slots import slots_of

Tables = dict[str, pa.Table]

DESCRIBED_FROM = ["path", "page", "page_id", "text", "asides", "title", "author"]


class StagedPart(NamedTuple):
    """What the client needs to commit a part without reading it."""

    name: str
    pages_of: dict[str, int]  # by path
    page_ids: list[int]
    chunks: int


def stage_part(place: Workplace, tables: Tables, name: str | None = None) -> StagedPart:
    """Write a part's files. Its pages get their slots here, and a table that is not given is empty."""
    name, schemas = name or new_name(), part_schemas(place.kept)
    pages = tables["pages"].select(["path", "page", "page_id"]).sort_by([("path", "ascending"), ("page", "ascending")])
    slots = pa.array(slots_of(name, len(pages)))
    for table, schema in schemas.items():
        rows = widened(tables[table], schema) if table in tables else schema.empty_table()
        if table in PAGE_TABLES:
            slot_of_row = slots.take(pc.index_in(rows["page_id"], pages["page_id"].combine_chunks()))
            rows = rows.set_column(schema.get_field_index(SLOT.name), SLOT, slot_of_row)
        place.stage(table, name, rows.sort_by([(key, "ascending") for key in SORT_KEYS[table]]))
    pages_of = dict(Counter(pages["path"].to_pylist()))
    return StagedPart(name, pages_of, pages["page_id"].to_pylist(), len(tables["chunks"]))


def stage_without(place: Workplace, part: str, page_ids: Collection[int]) -> StagedPart:
    """Write a part anew without some of its pages, and without what it said of their documents."""
    tables = {table: place.read(table, part) for table in PART_TABLES}
    is_outdated = pc.field("page_id").isin(pa.array(page_ids, pa.int64()))
    is_touched = pc.field("path").isin(tables["pages"].filter(is_outdated)["path"].unique())
    survivors = {table: tables[table].filter(~is_outdated) for table in PAGE_TABLES}
    return stage_part(place, survivors | {table: tables[table].filter(~is_touched) for table in DOCUMENT_TABLES})


def stage_merged(place: Workplace, paths_in: dict[str, list[str]], is_upgrade: bool) -> StagedPart:
    """Write one part of whole documents, each with its description.

    `paths_in` says which documents to take from which parts. In an upgrade these are of an older format.
    """
    schemas, holders = part_schemas(place.kept), Counter(path for paths in paths_in.values() for path in paths)
    pieces: dict[str, list[pa.Table]] = {table: [] for table in PART_TABLES}
    for part, paths in paths_in.items():
        tables = {table: place.read(table, part) for table in PAGE_TABLES}
        page_ids = tables["pages"].filter(pc.field("path").isin(paths))["page_id"].combine_chunks()
        tables = {
            table: widened(rows.filter(pc.field("page_id").isin(page_ids)), schemas[table])
            for table, rows in tables.items()
        }
        if is_upgrade:
            tables = upgraded_tables(tables)
        else:  # a description still holds if its document has no pages elsewhere
            is_whole = pc.field("path").isin(pa.array([path for path in paths if holders[path] == 1], pa.string()))
            tables |= {table: place.read(table, part).filter(is_whole) for table in DOCUMENT_TABLES}
        for table, rows in tables.items():
            pieces[table].append(widened(rows, schemas[table]))
    merged = {table: pa.concat_tables([schemas[table].empty_table(), *pieces[table]]) for table in PART_TABLES}
    return stage_part(place, with_descriptions(merged))


def with_descriptions(tables: Tables) -> Tables:
    """The tables of whole documents, with the rows that `documents` and `document_terms` still lack."""
    described = pa.Table.from_pylist(list(missing_descriptions(tables)), DESCRIPTION)
    new = {"documents": described, "document_terms": exploded(described, "keys", ["path"])}
    return tables | {
        table: pa.concat_tables([tables[table], widened(new[table], tables[table].schema)]) for table in new
    }


def missing_descriptions(tables: Tables) -> Iterator[dict[str, Any]]:
    """Describe each document that has something to find and no row in `documents`."""
    pages = tables["pages"]
    findable = pages.filter((pc.field("chunks") > 0) | (pc.field("length") > 0))["path"].unique()
    is_described = pc.field("path").isin(tables["documents"]["path"].combine_chunks())
    pages = pages.select(DESCRIBED_FROM).filter(pc.field("path").isin(findable) & ~is_described)
    pages = pages.filter(pc.field("page").is_valid()).sort_by([("path", "ascending"), ("page", "ascending")])
    texts_of_old_pages = chunk_texts(tables["chunks"], pages.filter(pc.field("text").is_null())["page_id"])
    rows = (row for batch in pages.to_batches(256) for row in batch.to_pylist())
    for path, of_document in groupby(rows, lambda row: row["path"]):
        with_texts = [row | {"text": row["text"] or texts_of_old_pages.get(row["page_id"], "")} for row in of_document]
        yield describe(path, with_texts)._asdict()


def chunk_texts(chunks: pa.Table, page_ids: pa.ChunkedArray) -> dict[int, str]:
    """The text of some pages of format 1, which kept only their chunks."""
    wanted = chunks.select(["page_id", "chunk", "text"]).filter(pc.field("page_id").isin(page_ids.combine_chunks()))
    rows = wanted.sort_by([("page_id", "ascending"), ("chunk", "ascending")]).to_pylist()
    by_page = groupby(rows, lambda row: row["page_id"])
    return {page_id: "\n".join(row["text"] for row in of_page) for page_id, of_page in by_page}

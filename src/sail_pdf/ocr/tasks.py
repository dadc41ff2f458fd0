"""What the workers do for the pages table: read pages, copy rows to other names, and settle long files."""

import random
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from sail_pdf.core.isolation.limits import FAULT_KINDS
from sail_pdf.core.isolation.runs import Run
from sail_pdf.core.isolation.workers import HOLD_SECONDS, Row, Task
from sail_pdf.core.sink import Product
from sail_pdf.pages.formats import in_current_format
from sail_pdf.pages.holdings import OUTLINE
from sail_pdf.pages.rewriting import UNCHANGED, Rewrite, in_order, read_stored, write_rows, write_staged
from sail_pdf.pages.schema import FILE, TABLE
from sail_pdf.reading.document import SETTLED_BY, read_numbered_pages, settled, settled_blocks

SPAN_PAGES = 8  # dealt to a worker together. A file with no more is read and settled in one task
SPANS_FOR_A_WORKER = 32  # at least, so that all workers end at about the same time
SPAN = pa.schema({"version": pa.string(), "copies": pa.list_(pa.struct(FILE)), "pages": pa.list_(pa.int32())})
PATCH = pa.schema(map(TABLE.field, ["path", "page", "blocks"]))


def deal(pages_of: dict[str, set[int]], workers: int) -> list[tuple[str, list[int]]]:
    """Cut files into spans of pages, in the order in which `repartition` deals them round the workers."""
    length = min(SPAN_PAGES, 1 + sum(map(len, pages_of.values())) // (SPANS_FOR_A_WORKER * workers))
    spans = []
    for content, unordered in pages_of.items():
        pages = sorted(unordered)
        spans += [(content, pages[start : start + length]) for start in range(0, len(pages), length)]
    # Shuffle each hand, or one of two workers would get all the empty backs of a two-sided scan.
    shuffle = random.Random(0).sample
    hands = [spans[start : start + workers] for start in range(0, len(spans), workers)]
    return [span for hand in hands for span in shuffle(hand, len(hand))]


def read_into_rows(run: Run, spans: Iterator[Row], task: Task) -> Iterator[Product]:
    """Read each SPAN from the first of its copies, and give its rows to all of them."""
    for span in spans:
        file = span["copies"][0] | {"version": span["version"]}
        is_whole = len(span["pages"]) == file["page_count"]  # then its rows are saved only together, once settled
        held, held_since = list[Row](), time.monotonic()
        for rows in read_numbered_pages(run, task, file, span["pages"]):
            held += rows
            if held and not is_whole and time.monotonic() - held_since > HOLD_SECONDS:
                yield for_each_copy(held, span["copies"])
                held, held_since = [], time.monotonic()
            yield len(rows) or None
        if held:
            yield for_each_copy(settled(run, task, held) if is_whole else held, span["copies"])


def for_each_copy(rows: list[Row], copies: list[Row]) -> pa.Table:
    """Give one table, so that the files of one content are always saved together."""
    return pa.concat_tables(pa.Table.from_pylist([row | copy for row in rows], TABLE) for copy in copies)


def is_fault(rows: pa.Table) -> pa.Array:
    return pc.is_in(rows["error_kind"], pa.array(FAULT_KINDS))


def stage_rows(rows: pa.Table, stem: str) -> pa.Table:
    """Write a part, and give the receipt's rows. A fault is only in the receipt, so that it never replaces text."""
    place_of = {key: place for place, key in enumerate(keys_of(rows))}  # an engine may hand a task an item twice
    rows = rows.take(list(place_of.values())) if len(place_of) < len(rows) else rows
    sound = rows.filter(pc.invert(is_fault(rows)))
    if len(sound):
        write_rows(f"{stem}.parquet", in_order(sound))
    attachments = map(attachments_of, rows.select(["page", "document", "annotations"]).to_pylist())
    return rows.select(OUTLINE.names).append_column("attachments", pa.array(attachments, pa.list_(pa.string())))


def attachments_of(page: Row) -> list[str]:
    of_document = page["document"]["attachments"] if page["page"] == 1 and page["document"] else None
    of_page = [note["text"] for note in page["annotations"] or () if note["kind"] == "attachment"]
    return [*(of_document or ()), *of_page]


class Copying(NamedTuple):
    part: str
    staged: str
    owners: dict[tuple[str, int], list[Row]]  # by the path and page of a row: the columns of the files that get it


def copy_rows(_: Run, copying: Copying) -> str:
    rows = read_stored(copying.part)
    keys = zip(rows["path"].to_pylist(), rows["page"].to_pylist(), strict=True)
    copies = [(place, owner) for place, key in enumerate(keys) for owner in copying.owners.get(key, ())]
    pages = rows.drop_columns(FILE.names).take([place for place, _ in copies])
    files = pa.Table.from_pylist([owner for _, owner in copies], FILE)
    joined = pa.table([*files.columns, *pages.columns], names=[*files.column_names, *pages.column_names])
    return write_staged(copying.staged, in_order(in_current_format(joined)))


class Settling(NamedTuple):
    paths: list[str]
    parts: list[str]  # that hold their rows
    staged: str  # where the patch goes


def stage_patch(run: Run, settling: Settling, task: Task) -> list[str]:
    """Write the blocks that change once these files are seen whole, and name the parts that hold their pages."""
    documents = defaultdict(list)
    for part in settling.parts:
        rows = read_stored(part, ["path", *SETTLED_BY])
        for row in rows.filter(pc.field("path").isin(settling.paths) & pc.field("page").is_valid()).to_pylist():
            documents[row["path"]].append(row | {"part": part})
    patch = []
    for pages in documents.values():
        pages.sort(key=lambda row: row["page"])
        changes = zip(pages, settled_blocks(run, task, pages), strict=True)
        patch += [row | {"blocks": blocks} for row, blocks in changes if blocks is not None]
    if patch:
        write_staged(settling.staged, pa.Table.from_pylist(patch, PATCH))
    return sorted({row["part"] for row in patch})


def apply_patches(_: Run, rewrite: Rewrite) -> str:
    """Give a part's rows their new blocks, and a new `read_at`, by which exports and indexes know of the change."""
    rows, patch = read_stored(rewrite.part), pa.concat_tables(map(read_stored, rewrite.others))
    place_in_patch = {key: len(rows) + place for place, key in enumerate(keys_of(patch))}
    places = [place_in_patch.get(key, place) for place, key in enumerate(keys_of(rows))]
    if max(places) < len(rows):
        return UNCHANGED
    now = pa.repeat(pa.scalar(datetime.now(UTC), TABLE.field("read_at").type), len(patch))
    for name, new_values in ("blocks", patch["blocks"].chunks), ("read_at", [now]):
        values = pa.chunked_array([*rows[name].chunks, *new_values]).take(places)
        rows = rows.set_column(TABLE.get_field_index(name), TABLE.field(name), values)
    return write_staged(rewrite.staged, rows)


def keys_of(rows: pa.Table) -> Iterator[tuple[str, int]]:
    return zip(rows["path"].to_pylist(), rows["page"].to_pylist(), strict=True)

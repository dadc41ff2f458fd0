"""Tasks that stage a part of the table anew. Each returns whether it has staged one, and the client commits that."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from sail_pdf.core.isolation.runs import Run
from sail_pdf.core.parquet import read_part, way_out_of_damage, write_part
from sail_pdf.core.sink import writing_to

from .formats import in_current_format
from .schema import KEY, WAY_OUT, survivors

UNCHANGED, STAGED, EMPTIED = "unchanged", "staged", "emptied"
FILTERED_COLUMNS = ["path", "file", "page", "status", "source", "confidence", "modified", "read_at"]


class Rewrite(NamedTuple):
    part: str
    staged: str  # where the task writes
    others: Sequence[str] = ()  # parts or paths, depending on the task


def read_stored(part: str, columns: Sequence[str] | None = None) -> pa.Table:
    with way_out_of_damage(WAY_OUT):
        return read_part(part, columns)


def write_rows(url: str, rows: pa.Table) -> None:
    """Write a part with a small footer: every run reads that, and nested fields' statistics would double it."""
    write_part(url, rows, store_schema=False, write_statistics=FILTERED_COLUMNS)


def write_staged(staged: str, rows: pa.Table) -> str:
    with writing_to(staged.rpartition("/_staging/")[0]):
        write_rows(staged, rows)
    return STAGED


def in_order(rows: pa.Table) -> pa.Table:
    return rows.sort_by([("path", "ascending"), ("page", "ascending")])


def keep_rows(rewrite: Rewrite, stays: pa.Array) -> str:
    count = pc.sum(stays).as_py() or 0
    if count == len(stays):
        return UNCHANGED
    return write_staged(rewrite.staged, read_stored(rewrite.part).filter(stays)) if count else EMPTIED


def drop_replaced_rows(_: Run, rewrite: Rewrite) -> str:
    """Leave out the rows that the other parts replace."""
    keys = read_stored(rewrite.part, KEY)
    stays = pa.repeat(True, len(keys))
    for newer in rewrite.others:
        stays = pc.and_(stays, survivors(keys, read_stored(newer, KEY)))
    return keep_rows(rewrite, stays)


def drop_files(_: Run, rewrite: Rewrite) -> str:
    paths = read_stored(rewrite.part, ["path"])["path"]
    return keep_rows(rewrite, pc.invert(pc.is_in(paths, pa.array(rewrite.others, pa.string()))))


def merge_parts(_: Run, rewrite: Rewrite) -> str:
    return write_staged(rewrite.staged, in_order(pa.concat_tables(map(read_stored, [rewrite.part, *rewrite.others]))))


def migrate_part(_: Run, rewrite: Rewrite) -> str:
    return write_staged(rewrite.staged, in_current_format(read_stored(rewrite.part)))

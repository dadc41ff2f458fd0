"""Files grouped by their content, which is read once however many names it has."""

import posixpath
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain

import pyarrow as pa

from sail_pdf.core.inputs import InputFile
from sail_pdf.pages.schema import FILE, TABLE, in_current_format
from sail_pdf.pages.writer import PagesWriter

from .freshness import Freshness


@dataclass
class Inspected:
    path: str
    size: int | None
    modified: datetime | None
    sha256: str | None = None
    page_count: int | None = None
    version: str | None = None
    error: str | None = None  # why it stays shut
    fault: str | None = None

    @property
    def file(self) -> str:
        return posixpath.basename(self.path)

    @property
    def listed(self) -> InputFile:
        return InputFile(self.path, self.size or 0, self.modified)


Copies = dict[str, list[Inspected]]  # by sha256; a file without one stands alone, under its path


def by_content(files: Iterable[Inspected]) -> Copies:
    copies = defaultdict(list)
    for file in files:
        copies[file.sha256 or file.path].append(file)
    return dict(copies)


def rows_for(files: Sequence[Inspected], pages: pa.Table) -> pa.Table:
    """Rows of the table: each of these pages, as a page of the file beside it. Columns that they lack are null."""
    own = {field.name: pa.array([getattr(file, field.name) for file in files], field.type) for field in FILE}
    return in_current_format(pa.table({name: pages[name] for name in pages.column_names} | own))


def reuse_rows(table: PagesWriter, copies: Copies, since: str, freshness: Freshness) -> dict[str, set[int]]:
    """Give each file the rows that the table has of its content, under any name. Returns the pages so covered."""
    covered: dict[str, set[int]] = defaultdict(set)
    in_place = set()
    shut = {sha256 for sha256, files in copies.items() if files[0].error}  # not even --redo trades text for an error
    with tempfile.TemporaryFile() as spool:  # all is read before any is replaced: two files may have swapped names
        with pa.ipc.new_stream(spool, TABLE, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
            current = map(freshness.finished_pages, table.rows_with(copies.keys() - shut, since))
            for rows in chain(current, map(freshness._replace(refresh=False).finished_pages, table.rows_with(shut))):
                writer.write_table(rows, max_chunksize=100)
                in_place |= {tuple(row.values()) for row in rows.select([*FILE.names, "page"]).to_pylist()}
        spool.seek(0)
        for batch in pa.ipc.open_stream(spool):
            numbers, owners = [], []
            for number, row in enumerate(batch.select(["sha256", "page", "page_count"]).to_pylist()):
                for file in copies[row["sha256"]] if row["page"] not in covered[row["sha256"]] else ():
                    file.page_count = file.page_count or row["page_count"]
                    if (*(getattr(file, name) for name in FILE.names), row["page"]) not in in_place:
                        numbers.append(number)
                        owners.append(file)
                covered[row["sha256"]].add(row["page"])
            table.add(rows_for(owners, pa.table(batch).take(pa.array(numbers, pa.int64()))))
    return covered

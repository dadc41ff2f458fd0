"""What a worker does: make the exports of a batch of documents, stage those that differ, and return receipts."""

import posixpath
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple, cast

import pyarrow as pa
import pyarrow.compute as pc

from sail_pdf.core.parquet import read_part
from sail_pdf.core.storage import write_whole
from sail_pdf.pages.types import Block, Page, Word

from .files import LAYOUT_COLUMNS, TEXT_COLUMNS, files_of
from .ledger import checksum_at, checksum_of

Row = dict[str, Any]
Draw = Callable[[Row], Row]  # `draw_figure`, in a child process

FILE_COLUMNS = ["path", "size", "modified", "sha256"]
PAGES_WITH_WORDS = 4  # a document is written from front to back, and a passage looks a page or two ahead


class Order(NamedTuple):
    """One kind of export of one document."""

    path: str
    kind: str
    stem: str
    drawn: list[str]  # the pictures that are there already, and need not be drawn again


class Batch(NamedTuple):
    """The work of one task."""

    parts: list[str]  # those of the table that hold the documents' rows
    orders: list[Order]


class Destination(NamedTuple):
    folder: str
    staging: str | None  # None only compares: nothing is written


class MadeFile(NamedTuple):
    name: str
    checksum: str | None  # None for a picture that was not drawn again
    staged: str | None  # where it waits. None if the folder has it already


@dataclass
class ExportReceipt:
    path: str
    kind: str
    files: list[MadeFile] = field(default_factory=list)
    undrawn: str | None = None  # why a figure has no picture
    error: str | None = None  # why the files could not be written

    @staticmethod
    def from_json(fields: Row) -> "ExportReceipt":
        files = [MadeFile(*file) for file in fields["files"]]
        return ExportReceipt(fields["path"], fields["kind"], files, fields["undrawn"], fields["error"])


def stage_batch(batch: Batch, destinations: Mapping[str, Destination], draw: Draw | None) -> Iterator[ExportReceipt]:
    """A receipt for each order. `destinations` are by kind."""
    orders = defaultdict(list)
    for order in batch.orders:
        orders[order.path].append(order)
    needs_layout = any(order.kind != "text" for order in batch.orders)
    columns = [*FILE_COLUMNS, *TEXT_COLUMNS, *(LAYOUT_COLUMNS if needs_layout else [])]
    is_wanted = pc.field("path").isin(list(orders))
    rows = pa.concat_tables(read_part(part, columns).filter(is_wanted) for part in batch.parts)
    for path, document_orders in orders.items():
        document = rows.filter(pc.field("path") == path).sort_by("page")
        (file,) = document.select(FILE_COLUMNS).slice(0, 1).to_pylist()
        pages = pages_of(document)
        for order in document_orders:
            yield Stager(order, destinations[order.kind], file, draw).stage(pages)


class StoredWords:
    """Stands for a page's list of words. As objects, all those of a long document would take gigabytes."""

    def __init__(self, load: Callable[[int], list[Word]], row: int) -> None:
        self.load, self.row = load, row

    def __len__(self) -> int:
        return len(self.load(self.row))

    def __getitem__(self, place: int) -> Word:
        return self.load(self.row)[place]


def pages_of(document: pa.Table) -> list[Page]:
    """A document's rows as pages, whose words are made when they are needed."""

    @lru_cache(PAGES_WITH_WORDS)
    def load(row: int) -> list[Word]:
        words = document["words"][row].values
        return [] if words is None else list(map(Word, *(column.to_pylist() for column in words.flatten())))

    has_words = "words" in document.column_names
    pages = []
    for number, row in enumerate((document.drop_columns("words") if has_words else document).to_batches(1)):
        page = Page.from_row(row.to_pylist()[0])
        pages.append(replace(page, words=cast(list[Word], StoredWords(load, number))) if has_words else page)
    return pages


class Stager:
    """Carries out one order."""

    def __init__(self, order: Order, destination: Destination, file: Row, draw: Draw | None) -> None:
        self.order, self.destination, self.file, self.draw = order, destination, file, draw
        self.receipt = ExportReceipt(order.path, order.kind)

    def stage(self, pages: Sequence[Page]) -> ExportReceipt:
        try:
            files = files_of(self.order.kind, pages, self.order.stem, self.save_picture if self.draw else None)
            for name, data in files.items():
                self.save(name, data)
        except OSError as error:
            self.receipt.error = error.strerror or str(error)
        return self.receipt

    def save(self, name: str, data: bytes) -> None:
        folder, staging = self.destination
        checksum = checksum_of(data)
        if checksum_at(posixpath.join(folder, name)) == checksum:
            self.receipt.files.append(MadeFile(name, checksum, None))
        elif staging:
            staged = f"{staging}/{uuid.uuid4().hex}"
            write_whole(staged, data)
            self.receipt.files.append(MadeFile(name, checksum, staged))

    def save_picture(self, name: str, page: Page, figure: Block) -> bool:
        assert self.draw
        if name in self.order.drawn:
            self.receipt.files.append(MadeFile(name, None, None))
            return True
        box = figure.x, figure.y, figure.width, figure.height
        drawn = self.draw(self.file | {"page": page.page, "rotation": page.rotation, "box": box})
        if drawn.get("error"):
            self.receipt.undrawn = drawn["error"]
            return False
        self.save(name, drawn["picture"])
        return True

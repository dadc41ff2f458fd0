"""Have workers read the typed text of PDFs that no OCR run has read, into the staging folder."""

from collections.abc import Callable, Collection, Iterator

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sail_pdf.core.errors import Error
from sail_pdf.core.inputs import InputFile, is_same_file
from sail_pdf.core.isolation.runs import Run
from sail_pdf.core.isolation.workers import Row, Task, isolated_once
from sail_pdf.core.parquet import write_part
from sail_pdf.core.parts import Job, Staging
from sail_pdf.core.sink import Product, Receipt, Sink
from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.storage import delete
from sail_pdf.reading.document import read_spans, settled

from ..store.views import read_or_send
from .columns import READ, WORDS

STAGED_PAGES = pa.schema([*READ, WORDS, ("is_unlocked", pa.bool_())])  # by one of the passwords


def typed_pages(run: Run, task: Task, listed: Row) -> Iterator[Product]:
    """Read one file. `listed` has its `path`, `size` and `modified`, and the pages that were `given_up`."""
    path, given_up = listed["path"], {page["page"]: page for page in listed["given_up"] or ()}
    as_listed = InputFile(path, listed["size"], listed["modified"])
    file = as_listed._asdict() | isolated_once(run, task, {"path": path}, affinity=path)
    if is_same_file(as_listed, InputFile(path, file["size"], file["modified"])):
        file |= as_listed._asdict()  # the listing's time is the finer
    if file.get("error"):
        rows = [file | {"status": "error"}]
    else:
        numbers = [number for number in range(1, file["page_count"] + 1) if number not in given_up]
        rows = settled(run, task, (yield from read_spans(run, task, file, numbers)))
        rows += [file | page | {"status": "error"} for page in given_up.values()]
        rows[0]["is_unlocked"] = file.get("is_locked")
    yield pa.Table.from_pylist(rows, STAGED_PAGES)


def write_pages_read(rows: pa.Table, stem: str) -> pa.Table:
    write_part(f"{stem}.parquet", rows)
    return rows.group_by("path", use_threads=False).aggregate([("is_unlocked", "any")])


class ReadFiles:
    """Some PDFs' pages, staged. Sail has no cache, and would read them again wherever they are used."""

    def __init__(self, engine: Engine, staging: Staging) -> None:
        self.engine, self.staging = engine, staging
        self.files: dict[str, list[str]] = {}  # by staged file, the documents that count in it
        self.paths: set[str] = set()
        self.has_unlocked = False

    def read(self, unread: pa.Table, task: Task, count: Callable[[int], object]) -> None:
        def remaining() -> DataFrame:
            return self.engine.send(unread.filter(~pc.field("path").isin(pa.array(self.paths, pa.string()))))

        def produce(run: Run, files: Iterator[Row]) -> Iterator[Product]:
            for listed in files:
                yield from typed_pages(run, task, listed)

        while len(self.paths) < len(unread):
            read_before = len(self.paths)
            self.staging.run(Job(remaining, produce, Sink(write_pages_read), self.accept, count=count))
            if len(self.paths) == read_before:
                raise Error("the workers stopped before they had read the files: run the command again")

    def accept(self, receipt: Receipt) -> None:
        """A task that was tried again repeats some documents. Such a file is passed over, and its others read again."""
        paths = receipt.keys["path"].to_pylist()
        if self.paths.isdisjoint(paths):
            self.files[f"{receipt.stem}.parquet"] = paths
            self.paths.update(paths)
            self.has_unlocked |= any(receipt.keys["is_unlocked_any"].to_pylist())

    def pages(self, paths: Collection[str] | None = None) -> DataFrame:
        """The pages of all the documents, or of some."""
        if paths is None:
            return read_or_send(self.engine, list(self.files), READ)
        files = [file for file, held in self.files.items() if not set(held).isdisjoint(paths)]
        return read_or_send(self.engine, files, STAGED_PAGES).where(F.col("path").isin(list(paths)))

    def delete(self) -> None:
        for file in self.files:
            delete(file)

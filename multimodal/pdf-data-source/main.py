# /// script
# requires-python = ">=3.11,<3.15"
# dependencies = ["sail-pdf"]
#
# [tool.uv]
# exclude-newer = "2026-12-25T00:00:00Z"
#
# [tool.uv.sources]
# sail-pdf = { path = "../..", editable = true }
# ///
"""Read PDFs as a DataFrame with the columns and options of spark-pdf, and no JVM.

    spark.dataSource.register(PdfDataSource)
    spark.read.format("pdf").option("resolution", 200).load("scans/")

A Python data source is never told which columns a query uses, so it renders and OCRs every page. `read_pdf` gives
the same rows from one UDF per costly column, which the engine skips when the column goes unused:

    read_pdf(spark, ["scans/", "letters/*.pdf"]).select("filename", "text")

Both get their values from `page_columns`. As a script, it shows a typed page and a scanned one.
"""

import argparse
import atexit
import io
import itertools
import json
import math
import operator
import os
import shutil
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import pyarrow as pa
from PIL import Image
from pyspark import cloudpickle
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.datasource import DataSource, DataSourceReader, Filter, InputPartition
from pyspark.sql.pandas.types import from_arrow_schema, from_arrow_type, to_arrow_schema
from pyspark.sql.types import StructType

from sail_pdf.ocr.main import (
    FILE,
    SAMPLES,
    Page,
    Pdf,
    Record,
    Refusal,
    absolute,
    add_engine_arguments,
    cause_of,
    choose_reader,
    clean_text,
    list_pdfs,
    process_lock,
    process_state,
    read_page,
    run_command,
    show,
    start_spark,
    usable_cores,
)

__all__ = ["PdfDataSource", "read_pdf"]

for module in (__name__, Pdf.__module__):  # a cluster's workers need this package's dependencies, but not the package
    cloudpickle.register_pickle_by_value(sys.modules[module])

READER = choose_reader("tuned")
QUEUE_BATCHES = 16  # how many batches Sail queues for each partition of a source
QUEUE_BYTES = 16e6  # how far a partition may run ahead of the query
PATIENCE_SECONDS = 60  # a query that lets go of no batch for so long is collecting them, as a join does
UDF_PAGES = 8  # a scalar UDF returns its whole batch at once, images included
SHOWN_PAGES = 4  # by the command line; each costs an OCR

TEXT, INT = pa.string(), pa.int32()
BOX = pa.struct({"text": TEXT, "score": pa.float32(), "x": INT, "y": INT, "width": INT, "height": INT})
IMAGE = pa.struct(
    {
        "path": TEXT,
        "resolution": INT,
        "data": pa.binary(),
        "imageType": TEXT,
        "exception": TEXT,
        "height": INT,
        "width": INT,
    }
)
DOCUMENT = pa.struct({"path": TEXT, "text": TEXT, "outputType": TEXT, "bBoxes": pa.list_(BOX), "exception": TEXT})
LISTED = pa.schema({"path": TEXT, "filename": TEXT, "page_number": INT, "partition_number": INT})
COSTLY = pa.schema({"text": TEXT, "image": IMAGE, "document": DOCUMENT})
SCHEMA = pa.schema([*LISTED, *COSTLY])
COUNTED = pa.schema({"path": TEXT, "filename": TEXT, "version": TEXT, "page_count": INT, "error": TEXT})
RUN = pa.schema([*COUNTED, ("partition_number", INT), ("pages", pa.list_(INT))])
PLANNED = pa.schema([*COUNTED, ("partition_number", INT), ("page_number", INT)])

# Not StringStartsWith and its kin: Sail pushes NOT LIKE and ILIKE under the same names as LIKE.
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "EqualTo": operator.eq,
    "GreaterThan": operator.gt,
    "GreaterThanOrEqual": operator.ge,
    "LessThan": operator.lt,
    "LessThanOrEqual": operator.le,
    "In": lambda value, values: value in values,
}


# Options


class Settings(NamedTuple):
    image_type: str
    resolution: int
    image_format: str
    pages_per_partition: int
    passwords: tuple[str, ...]
    ocr: str
    columns: list[str]
    workers: int


def parse_options(options: Mapping[str, Any]) -> Settings:
    given = {name.lower(): str(value) for name, value in options.items() if value is not None}
    known = []

    def option(name: str, default: str = "") -> str:
        known.append(name)
        return given.pop(name.lower(), default)

    def one_of(name: str, *choices: str) -> str:
        value = option(name, choices[0])
        for choice in choices:
            if value.lower() == choice.lower():
                return choice
        raise ValueError(f"the option {name} must be one of {', '.join(choices)}, not {value!r}")

    def number(name: str, default: int, most: int) -> int:
        value = option(name, str(default))
        if not value.isdecimal() or not 1 <= int(value) <= most:
            raise ValueError(f"the option {name} must be a whole number from 1 to {most}, not {value!r}")
        return int(value)

    one_of("reader", "pdfBox", "gs")  # PDFium serves both
    option("ocrConfig")  # Tesseract's settings have no counterpart
    columns = [name.strip() for name in option("columns", ",".join(SCHEMA.names)).split(",")]
    check_columns(columns)
    settings = Settings(
        image_type=one_of("imageType", "RGB", "GREY", "BINARY"),
        resolution=number("resolution", 300, 2_400),
        image_format=one_of("outputImageType", "jpeg", "png"),
        pages_per_partition=number("pagePerPartition", 5, 2**31 - 1),
        passwords=tuple(filter(None, [option("password")])),
        ocr=one_of("ocr", "always", "auto", "never"),
        columns=[name for name in SCHEMA.names if name in columns],
        workers=number("workers", usable_cores(), 10_000),
    )
    if unknown := given.keys() - {"path", "paths"}:
        raise ValueError(f"unknown option {min(unknown)!r}; the options are {', '.join(sorted(known))}")
    return settings


def check_columns(names: Iterable[str]) -> None:
    if unknown := set(names) - set(SCHEMA.names):
        raise ValueError(f"unknown column {min(unknown)!r}; the columns are {', '.join(SCHEMA.names)}")


def find_pdfs(paths: Sequence[str]) -> list[Record]:
    if not paths:
        raise ValueError("no path was given. Sail drops a list passed to load(): use read_pdf(spark, [a, b])")
    try:
        return list_pdfs(paths)
    except Refusal as refusal:
        raise FileNotFoundError(str(refusal)) from None


# One page


class Shared:
    """What all queries in a process share: a turn for each core, open files, and a clean way out."""

    def __init__(self) -> None:
        self.turns = threading.Semaphore(usable_cores())
        self.idle: list[tuple[object, Pdf]] = []
        self.tasks: set[object] = set()
        self.exiting = False
        atexit.register(self.finish)

    @staticmethod
    def get() -> "Shared":
        with process_lock("data source"):
            if "data source" not in process_state():
                process_state()["data source"] = Shared()
            return process_state()["data source"]

    @contextmanager
    def task(self) -> Iterator[None]:
        self.tasks.add(token := object())
        try:
            yield
        finally:
            self.tasks.remove(token)

    @contextmanager
    def pdf(self, path: str, version: str, passwords: Sequence[str]) -> Iterator[Pdf]:
        """Wait for a turn, and borrow the file. A UDF sees a few pages a call, too few to open a long file for."""
        key = (path, version, passwords)
        with self.turns:
            with process_lock("data source"):
                index = next((index for index, (other, _) in enumerate(self.idle) if other == key), None)
                pdf = Pdf(path, passwords) if index is None else self.idle.pop(index)[1]
            try:
                yield pdf
            finally:
                with process_lock("data source"):
                    self.idle.append((key, pdf))
                    if len(self.idle) > usable_cores():
                        self.idle.pop(0)[1].close()

    def finish(self) -> None:
        """Tasks outlive a query that met its limit, and Python aborts if it exits beneath them."""
        self.exiting = True
        while self.tasks:
            time.sleep(0.05)
        time.sleep(0.1)  # their threads still have to leave the interpreter
        for _, pdf in self.idle:
            pdf.close()


def image_of(page: Page, pixels: float, settings: Settings) -> Record:
    picture = page.render(pixels)
    if settings.image_type != "RGB":
        picture = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    if settings.image_type == "BINARY":
        picture = cv2.threshold(picture, 0, 255, cv2.THRESH_OTSU)[1] > 0
    dpi = page.scale(pixels) * 72  # less than was asked for, on a page past the pixel budget
    Image.fromarray(picture).save(data := io.BytesIO(), settings.image_format, dpi=(dpi, dpi))
    return {"resolution": round(dpi), "data": data.getvalue(), "height": picture.shape[0], "width": picture.shape[1]}


def document_of(page: Page, pixels: float, settings: Settings) -> Record:
    if settings.ocr == "never":
        return {}
    read, scale, boxes = read_page(page, settings.ocr, READER), page.scale(pixels), []
    for word in read.get("words", ()):
        x, y = math.floor(word["x"] * scale), math.floor(word["y"] * scale)
        right, bottom = (math.ceil((word[at] + word[size]) * scale) for at, size in (("x", "width"), ("y", "height")))
        boxes.append(word | {"x": x, "y": y, "width": right - x, "height": bottom - y})
    exception = "the page has writing that cannot be read" if read["status"] == "unreadable" else read.get("error", "")
    return {"text": read["text"], "bBoxes": boxes, "exception": exception}


def page_columns(row: Record, columns: Iterable[str], settings: Settings) -> Record:
    """A listed page with those of its costly columns that are asked for. What fails becomes an `exception`."""
    base = {"path": row["path"], "exception": row["error"]}
    image = base | {"resolution": settings.resolution, "data": b"", "imageType": settings.image_type}
    image |= {"height": 0, "width": 0}
    document = base | {"text": "", "outputType": "ocr", "bBoxes": []}
    text, shared = "", Shared.get()
    if not row["error"] and set(columns) & set(COSTLY.names) and not shared.exiting:
        try:
            with shared.pdf(row["path"], row["version"], settings.passwords) as pdf:  # noqa: SIM117
                with pdf.page(row["page_number"] + 1) as page:
                    pixels = page.width * page.height * (settings.resolution / 72) ** 2
                    if "text" in columns:
                        text = clean_text("\n".join([page.text_layer(), *page.form_values()]))
                    if "image" in columns:
                        image |= image_of(page, pixels, settings)
                    if "document" in columns:
                        document |= document_of(page, pixels, settings)
        except Exception as error:
            image["exception"] = document["exception"] = cause_of(error, row["path"])
    return row | {"text": text, "image": image, "document": document}


# Partitions


def count_pages(file: Record, settings: Settings) -> Record:
    counted = {"path": file["path"], "filename": file["file"], "version": f"{file['size']} {file['modified']}"}
    try:
        with closing(Pdf(file["path"], settings.passwords)) as pdf:
            return counted | {"page_count": pdf.page_count(), "error": ""}
    except Exception as error:
        return counted | {"page_count": 0, "error": cause_of(error, file["path"])}


def plan_runs(counted: Iterable[Record], length: int) -> list[Record]:
    """spark-pdf's partitions: runs of pages within a file. A file that will not open has one page, numbered null."""
    runs: list[Record] = []
    for file in counted:
        pages: Sequence[int | None] = range(file["page_count"]) or [None]
        for start in range(0, len(pages), length):
            runs.append(file | {"partition_number": len(runs), "pages": list(pages[start : start + length])})
    return runs


def pages_of(runs: Iterable[Record]) -> Iterator[Record]:
    return (run | {"page_number": number} for run in runs for number in run["pages"])


def paced(rows: Iterable[Record], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """Batches, as small as may be without ever filling Sail's queue.

    Sail waits for room in its queue while holding the GIL, so a Python UDF downstream could never make room. It
    does not say how full the queue is, but a batch whose memory has been freed has left it, as have all before.
    """
    sent: list[tuple[weakref.ref[np.ndarray], int]] = []

    def tracked(rows: list[Record]) -> pa.RecordBatch:
        memory = np.frombuffer(pa.RecordBatch.from_pylist(rows, schema).serialize(), np.uint8)
        sent.append((weakref.ref(memory), memory.size))
        return pa.ipc.read_record_batch(pa.py_buffer(memory), schema)

    def queued() -> int:
        del sent[: max((index for index, (memory, _) in enumerate(sent, 1) if memory() is None), default=0)]
        return len(sent)

    held: list[Record] = []
    last_sent, waited_out = 0.0, None
    for row in rows:
        held.append(row)
        # Batches grow as the queue fills, and two places stay free: for the empty batch below, and for the last.
        if time.monotonic() - last_sent < 0.05 or queued() >= QUEUE_BATCHES - 2 or len(held) < 2 ** (queued() - 2):
            continue
        yield tracked(held)
        held, last_sent = [], time.monotonic()
        if queued() and sent[0] is not waited_out and sum(size for _, size in sent) > QUEUE_BYTES:
            yield tracked([row]).slice(1)  # a step that keeps its input, such as a sort, still drops an empty batch
            deadline = time.monotonic() + PATIENCE_SECONDS
            # A UDF holds on to its last batch until the next comes.
            while queued() > 2 and not Shared.get().exiting and time.monotonic() < deadline:
                time.sleep(0.01)
            waited_out = sent[0] if len(sent) > 2 else None
    if held:
        yield tracked(held)


# The data source


class PdfReader(DataSourceReader):
    def __init__(self, pdfs: list[Record], settings: Settings, schema: pa.Schema) -> None:
        self.pdfs, self.settings, self.schema = pdfs, settings, schema
        self.columns = [name for name in schema.names if name in settings.columns]
        self.filters: list[Filter] = []

    def partitions(self) -> list[InputPartition]:
        """One for each worker. Sail starts all partitions at once, and each computes a row even after a limit."""
        runs = plan_runs((count_pages(file, self.settings) for file in self.pdfs), self.settings.pages_per_partition)
        workers = min(self.settings.workers, len(runs))
        return [InputPartition(runs[worker::workers]) for worker in range(workers)]

    def read(self, partition: InputPartition) -> Iterator[pa.RecordBatch]:
        shared = Shared.get()
        left_out = dict.fromkeys(set(self.schema.names) - set(self.columns))

        def rows() -> Iterator[Record]:
            for row in pages_of(partition.value):
                if shared.exiting:
                    return
                if all(holds(condition, row) is not False for condition in self.filters):
                    yield page_columns(row, self.columns, self.settings) | left_out

        with shared.task():
            yield from paced(rows(), self.schema)


def holds(condition: Any, row: Record) -> bool | None:
    """Whether a listed page meets a pushed-down filter. None where only the engine can tell."""
    kind = type(condition).__name__
    if kind == "Not":
        inner = holds(condition.child, row)
        return None if inner is None else not inner
    if kind not in COMPARISONS or (name := ".".join(condition.attribute)) not in LISTED.names or row[name] is None:
        return None
    return None if condition.value is None else COMPARISONS[kind](row[name], condition.value)


class FilteringPdfReader(PdfReader):
    def pushFilters(self, filters: list[Filter]) -> Iterable[Filter]:
        self.filters = list(filters)
        return self.filters  # we only skip pages; the engine has the last word


class PdfDataSource(DataSource):
    """The format "pdf": one row per page."""

    @classmethod
    def name(cls) -> str:
        return "pdf"

    def pdfs(self) -> list[Record]:
        paths = json.loads(self.options.get("paths", "[]"))  # how Apache Spark passes a list
        return find_pdfs(paths or list(filter(None, [self.options.get("path")])))

    def schema(self) -> StructType:
        columns = parse_options(self.options).columns
        self.pdfs()  # so that a wrong path fails here, and not in the middle of a job
        return from_arrow_schema(pa.schema(map(SCHEMA.field, columns)))

    def reader(self, schema: StructType | pa.Schema) -> DataSourceReader:
        check_columns(schema.names)
        if isinstance(schema, StructType):  # Apache Spark, which by default refuses a reader that takes filters
            return PdfReader(self.pdfs(), parse_options(self.options), to_arrow_schema(schema))
        return FilteringPdfReader(self.pdfs(), parse_options(self.options), schema)


def read_pdf(
    spark: SparkSession, paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]], **options: object
) -> DataFrame:
    """The rows of the format "pdf", computing only the columns that a query uses. `paths` may be a list."""
    if isinstance(columns := options.get("columns"), list | tuple):
        options["columns"] = ",".join(columns)
    settings = parse_options(options)
    pdfs = find_pdfs([os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)])

    def count_all(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield pa.RecordBatch.from_pylist([count_pages(file, settings) for file in batch.to_pylist()], COUNTED)

    def list_pages(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        with Shared.get().task():
            rows = pages_of(run for batch in batches for run in batch.to_pylist())
            while not Shared.get().exiting and (batch := list(itertools.islice(rows, UDF_PAGES))):
                yield pa.RecordBatch.from_pylist(batch, PLANNED)

    def lazy(name: str) -> Column:
        def compute(*arguments: pa.Array) -> pa.Array:
            with Shared.get().task():
                rows = pa.table(arguments, names=needed).to_pylist()
                values = [page_columns(row, [name], settings)[name] for row in rows]
                return pa.array(values, COSTLY.field(name).type)

        needed = ["path", "page_number", "version", "error"]
        # PySpark's stubs demand the UDF's type, and its code warns if that is given.
        udf = F.arrow_udf(compute, from_arrow_type(COSTLY.field(name).type))  # type: ignore[call-overload]
        return udf(*needed).alias(name)

    listed = spark.createDataFrame(pa.Table.from_pylist(pdfs, FILE)).repartition(settings.workers)
    counted = listed.mapInArrow(count_all, from_arrow_schema(COUNTED)).toArrow().sort_by("path").to_pylist()
    runs = pa.Table.from_pylist(plan_runs(counted, settings.pages_per_partition), RUN)
    pages = spark.createDataFrame(runs).repartition(settings.workers).mapInArrow(list_pages, from_arrow_schema(PLANNED))
    return pages.select(*(lazy(name) if name in COSTLY.names else name for name in settings.columns))


# The command line


def write_samples(folder: Path) -> str:
    from fpdf import FPDF

    letter = FPDF()
    letter.add_page()
    letter.set_font("helvetica", size=12)
    letter.multi_cell(0, 7, "Dear Sir,\nThe fares on the enclosed notice apply from the first of May.")
    letter.output(str(folder / "letter.pdf"))
    shutil.copy(SAMPLES / "fares.pdf", folder)
    return str(folder)


def run(options: argparse.Namespace, cleanup: ExitStack) -> None:
    inputs = options.inputs or [write_samples(Path(cleanup.enter_context(tempfile.TemporaryDirectory())))]
    spark = start_spark(options.remote, cleanup)
    if len(inputs) == 1:
        spark.dataSource.register(PdfDataSource)
        pages = spark.read.format("pdf").option("workers", options.workers).load(absolute(inputs[0]))
    else:
        pages = read_pdf(spark, inputs, workers=options.workers)
    pages.printSchema()
    first = pages.limit(SHOWN_PAGES).selectExpr(
        "filename",
        "page_number",
        "concat(image.width, ' x ', image.height) AS image",
        "size(document.bBoxes) AS words",
        r"left(replace(text, '\n', ' '), 40) AS text",
        r"left(replace(document.text, '\n', ' '), 40) AS `document.text`",
        "document.exception",
    )
    show(first.orderBy("filename", "page_number"))


def main() -> None:
    parser = argparse.ArgumentParser(description='Show what spark.read.format("pdf") makes of some PDFs.')
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help="a file, folder, glob or URL; none: two samples")
    add_engine_arguments(parser)
    options = parser.parse_args()
    run_command(lambda cleanup: run(options, cleanup))


if __name__ == "__main__":
    main()

"""The rows that both routes give: listing files, cutting them into runs of pages, and filling in the columns."""

import logging
import posixpath
import threading
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

import pyarrow as pa

from sail_pdf.core.errors import Error
from sail_pdf.core.inputs import InputFile, list_pdfs
from sail_pdf.core.isolation.limits import Limits
from sail_pdf.core.isolation.runs import shared_run
from sail_pdf.core.isolation.workers import Row, isolated, isolated_once, task_of
from sail_pdf.core.options import page_limits
from sail_pdf.core.process import once_per_process, usable_cores
from sail_pdf.core.spark.pickling import send_code_with_udfs

from .columns import compute_columns, count_pages
from .settings import Settings

send_code_with_udfs()

# Made on import, since the server, which makes the readers, has no source of ours.
COUNTING, COMPUTING = task_of(count_pages, Limits()), task_of(compute_columns, Limits())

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


def find_pdfs(paths: Sequence[str], settings: Settings) -> list[InputFile]:
    if not paths:
        raise ValueError("no path was given. Sail drops a list passed to load(): use read_pdf(spark, [a, b])")

    def warn(notice: str) -> None:
        if notice.startswith("Not searched"):
            logging.getLogger("sail_pdf").warning(notice)

    try:
        files = list_pdfs(paths, warn, recursive=settings.recursive)
    except Error as error:
        raise FileNotFoundError(str(error)) from None
    if not (files := [file for file in files if any(fnmatchcase(file.name, glob) for glob in settings.name_globs)]):
        raise FileNotFoundError(f"no PDF in {', '.join(paths)} matches the option pathGlobFilter")
    return files


def counted(paths: Iterable[str], settings: Settings) -> Iterator[Row]:
    """A row of COUNTED for each file."""
    task = COUNTING._replace(limits=page_limits(settings.page_seconds))
    files = ({"path": path, "passwords": settings.passwords} for path in paths)
    for file, found in filter(None, isolated(shared_run(), task, files)):
        named = {"path": file["path"], "filename": posixpath.basename(file["path"]), "version": found.get("version")}
        yield named | {"page_count": found.get("page_count", 0), "error": found.get("error", "")}


def plan_runs(files: Iterable[Row], length: int) -> list[Row]:
    """spark-pdf's partitions: runs of pages within a file. A file that will not open has one page, numbered null."""
    runs: list[Row] = []
    for file in files:
        pages: Sequence[int | None] = range(file["page_count"]) or [None]
        for start in range(0, len(pages), length):
            runs.append(file | {"partition_number": len(runs), "pages": list(pages[start : start + length])})
    return runs


def pages_of(runs: Iterable[Row]) -> Iterator[Row]:
    return (run | {"page_number": number} for run in runs for number in run["pages"])


def page_columns(row: Row, columns: Iterable[str], settings: Settings) -> Row:
    """A listed page with those of its costly columns that are asked for. What fails becomes an `exception`."""
    found: Row = {"error": row["error"]}
    if (wanted := [name for name in columns if name in COSTLY.names]) and not row["error"]:
        task = COMPUTING._replace(limits=page_limits(settings.page_seconds))
        request = row | {"settings": tuple(settings._replace(columns=wanted))}
        with once_per_process("data source turns", lambda: threading.Semaphore(usable_cores())):
            if not shared_run().ended:
                found = isolated_once(shared_run(), task, request, affinity=row["path"])
    base = {"path": row["path"], "exception": found.get("error", "")}
    image = base | {"resolution": settings.resolution, "data": b"", "imageType": settings.image_type}
    image |= {"height": 0, "width": 0} | found.get("image", {})
    document = base | {"text": "", "outputType": "ocr", "bBoxes": []} | found.get("document", {})
    return row | {"text": found.get("text", ""), "image": image, "document": document}

# /// script
# requires-python = ">=3.11,<3.15"
# dependencies = [
#     "fsspec==2026.9.0",
#     "pillow==13.0.0",
#     "pyarrow==27.0.0",
#     "pypdfium2==5.15.2",
#     "pysail==0.7.2",
#     "pyspark-client==4.1.3",
#     "s3fs==2026.9.0",
#     "tqdm==4.70.2",
# ]
#
# [tool.uv]
# exclude-newer = "2026-12-25T00:00:00Z"
# ///
"""Show what OCR saw: one HTML file with a pages table's totals, and its worst pages beside their text.

    uv run main.py pages --out report.html

Spark SQL sums up the table and picks the pages to distrust. A mapInArrow UDF draws only those. The report needs no
server and no network. With no arguments, it reports on a few smudged pages that it makes itself.

To look at other pages, change `WORST`. To show more of each, change `page_html`.
"""

import argparse
import base64
import hashlib
import io
import itertools
import json
import math
import os
import re
import signal
import socket
import sys
import tempfile
import textwrap
import threading
import types
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime
from html import escape
from pathlib import Path
from typing import Any, NamedTuple, NoReturn
from urllib.parse import urlsplit
from urllib.request import url2pathname

import fsspec
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pypdfium2 as pdfium
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from pyspark import cloudpickle
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema
from tqdm import tqdm

__all__ = ["main"]

FORMAT_VERSION = 1  # the newest pages table that this script reads
SUMMED_COLUMNS = ["path", "page", "status", "source", "confidence", "error"]
COLUMNS = [*SUMMED_COLUMNS, "text", "width", "height", "rotation", "words", "size", "modified", "sha256"]
CHANGED = "the file has changed since it was read: run the OCR again"
PICTURE_PIXELS = 2e6  # book type is sharp, and a newspaper legible
MAX_SIDE = 16_000  # pixels; a till roll must stay within what browsers show
PAGE_BYTES = 370_000  # for a page's words and picture together, so that the default 50 pages stay under 20 MB
LEAST_PICTURE_BYTES = 50_000  # however many words crowd the page
MOST_PAGES = 1_000  # a browser opens no more than some hundred MB of HTML
SURE, DOUBTFUL = 0.95, 0.8  # the scores from which a word has these colours; below both it is poor
BARS = 20  # from 0 to 1; OCR keeps only lines that score 0.5, so the lower half is normally left out
CAUSES_LISTED = 20  # a message may name details of its file, so a large table can have thousands

Record = dict[str, Any]


class Review(NamedTuple):
    totals: Record
    histogram: dict[int, int]
    errors: list[Record]
    worst: list[Record]


class Refusal(Exception):
    """Something that the user can put right, in words that say how."""


# Helpers that the examples share


def process_state() -> dict[str, Any]:
    """Each task gets its own copy of this script's globals, so what is one per process lives in sys.modules."""
    return vars(sys.modules.setdefault("sail_pdf_process", types.ModuleType("sail_pdf_process")))


def process_lock(name: str) -> threading.RLock:
    return process_state().setdefault(f"{name} lock", threading.RLock())


def printable(text: object) -> str:
    """Spell out control characters, so that a file's name or text cannot command the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda c: ascii(c[0])[1:-1], str(text))


def say(message: object) -> None:
    tqdm.write(printable(message), file=sys.stderr)


class Progress(tqdm):
    """A bar on a terminal, and a plain line now and then in a log."""

    def __init__(self, unit: str, total: int = 0) -> None:
        plain = {"ncols": 0, "mininterval": 30, "maxinterval": math.inf, "leave": False}
        super().__init__(
            total=total, unit=f" {unit}", miniters=1, smoothing=0, delay=1, **({} if sys.stderr.isatty() else plain)
        )

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        if sys.stderr.isatty():
            super().display(msg, pos)
        elif msg is None:
            print(self, file=sys.stderr)


def absolute(location: str) -> str:
    """A URL as it is; a local path or a file: URL as an absolute path with forward slashes."""
    if not location:  # an unset shell variable must not stand for the current folder
        raise Refusal("a path is empty")
    if location.startswith("file:"):
        location = url2pathname(re.sub(r"^file:(//(localhost)?)?", "", location))
    return location.rstrip("/") if "://" in location else Path(location).expanduser().resolve().as_posix()


def filesystem(path: str) -> fsspec.AbstractFileSystem:
    try:
        return fsspec.filesystem(path.partition("://")[0] if "://" in path else "file", use_listings_cache=False)
    except (ImportError, ValueError) as error:
        raise Refusal(f"cannot open {path}: {error}") from None


def usable_cores() -> int:
    """The cores that this process may use, within its affinity mask and its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join(Path("/sys/fs/cgroup", name).read_text() for name in names).split())
            cores = min(cores, math.ceil(quota / period)) if quota > 0 else cores
    return cores


def start_spark(remote: str | None, cleanup: ExitStack) -> SparkSession:
    """Connect to a running Spark Connect server, or start Sail inside this process."""
    cloudpickle.register_pickle_by_value(sys.modules[__name__])  # workers cannot import this script
    if remote:
        try:  # PySpark would keep trying for ten minutes
            socket.create_connection((urlsplit(remote).hostname, urlsplit(remote).port or 15002), timeout=5).close()
        except (OSError, ValueError) as error:
            raise Refusal(f"no Spark Connect server answers at {urlsplit(remote).netloc}: {error}") from None
        spark = SparkSession.builder.remote(remote).create()
        cleanup.callback(spark.stop)
        return spark
    os.environ.setdefault("RUST_LOG", "off")
    os.environ.setdefault("SAIL_SPARK__SESSION_TIMEOUT_SECS", str(365 * 24 * 3600))
    from pysail.spark import SparkConnectServer

    server = process_state()["server"] = SparkConnectServer("127.0.0.1", 0)
    server.start()
    spark = SparkSession.builder.remote("sc://{}:{}".format(*server.listening_address or ())).create()
    signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT))  # take Ctrl-C back from Sail
    return spark


def explain(error: BaseException) -> str:
    """One line for the user. The engine's errors carry a worker's whole traceback."""
    if missing := re.search(r"No module named '([\w.]+)'", str(error)):
        return f"the workers lack the module {missing[1]}: install the packages of this script's header on each of them"
    causes = re.findall(r"^[\w.]*(?:Error|Exception|Refusal): .*", str(error), re.MULTILINE)
    return causes[-1] if causes else str(error).strip().partition("\n\nJVM stacktrace")[0]


def leave(cleanup: ExitStack, code: int, message: str = "") -> NoReturn:
    """Clean up and end the process at once: a normal exit would wait for the UDFs' threads, or abort."""
    try:
        if code == 130:
            threading.Timer(2.5, os._exit, [code]).start()
        try:
            cleanup.close()
        except Exception as error:
            code, message = code or 1, message or f"error: {explain(error)}"
        if message:
            say(message)
        sys.stdout.flush()
    finally:
        os._exit(code)


def run_command(job: Callable[[ExitStack], None]) -> NoReturn:
    """Run a job to its exit code: 0 if it ran, 1 if it could not, 130 on Ctrl-C. Its clean-up runs in each case."""
    cleanup = ExitStack()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    signal.signal(signal.SIGINT, lambda *_: leave(cleanup, 130, "Interrupted."))
    try:
        job(cleanup)
    except Exception as error:
        if isinstance(error, Refusal | OSError | PySparkException) or "botocore" in type(error).__module__:
            leave(cleanup, 1, f"error: {explain(error)}")
        sys.excepthook(type(error), error, error.__traceback__)  # no mistake of the user's, so show where it happened
        leave(cleanup, 1)
    leave(cleanup, 0)


def add_engine_arguments(parser: argparse.ArgumentParser) -> None:
    def count(text: str) -> int:
        if not text.isdecimal() or not 1 <= int(text) <= 10_000:
            raise argparse.ArgumentTypeError("must be a whole number from 1 to 10000")
        return int(text)

    def server(text: str) -> str:
        if not text.startswith("sc://"):
            raise argparse.ArgumentTypeError("must look like sc://host:port")
        return text

    parser.add_argument("--workers", type=count, default=usable_cores(), metavar="N", help="default: one for each core")
    parser.add_argument("--remote", type=server, metavar="sc://HOST:PORT", help="use a running Spark Connect server")


def add_password_argument(parser: argparse.ArgumentParser) -> None:
    default = list(filter(None, [os.environ.get("SAIL_PDF_PASSWORD")]))
    parser.add_argument("--password", action="append", default=default, help="may be repeated; or SAIL_PDF_PASSWORD")


def write_whole(path: str, data: bytes) -> None:
    """Write a file that appears whole or not at all, as an object in a store does by itself."""
    if "://" in path:
        filesystem(path).pipe_file(path, data)
        return
    draft = Path(path).with_name(f".{uuid.uuid4().hex}.tmp")
    draft.parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_source(source: Record) -> None:
    """Refuse a file that is no longer the one that the table describes."""
    fs = filesystem(source["path"])
    try:
        info = fs.info(source["path"])
    except (FileNotFoundError, NotADirectoryError):
        raise Refusal("the file is gone") from None
    modified = datetime.fromtimestamp(info["mtime"], UTC) if "mtime" in info else info.get("LastModified")
    if (info["size"], modified) != (source["size"], source["modified"]):
        with fs.open(source["path"], block_size=2**23) as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != source["sha256"]:
                raise Refusal(CHANGED)


def shared_folder(paths: Iterable[str]) -> str:
    """The deepest folder that holds all these files, with its closing slash."""
    levels = zip(*(path.split("/")[:-1] for path in paths), strict=False)
    return "".join(f"{names[0]}/" for names in itertools.takewhile(lambda names: len(set(names)) == 1, levels))


def unspaced(first: str, second: str, page_text: str) -> bool:
    """Whether one word follows the other without a space, as in Chinese and Japanese."""
    return first + second in page_text and f"{first} {second}" not in page_text


class StoredPages:
    """A pages table, to read from."""

    def __init__(self, location: str, remote: bool) -> None:
        self.url = absolute(location)
        self.fs, marker = filesystem(self.url), f"{self.url}/_pages.json"
        if not self.fs.isdir(self.url):
            raise Refusal(f"{self.url} is not a folder: give the pages table that ocr-scanned-pdfs wrote")
        # The engine would decode the words of every part to find a few files' rows, so note where each file's are.
        self.parts_of: dict[str, set[str]] = defaultdict(set)
        try:
            if self.fs.exists(marker) and json.loads(self.fs.cat_file(marker))["format"] > FORMAT_VERSION:
                raise Refusal(f"{self.url} has a newer format than this script reads: update this script")
            self.dataset = ds.dataset(self.url.split("://")[-1], filesystem=self.fs)
            if missing := [column for column in COLUMNS if column not in self.dataset.schema.names]:
                raise Refusal(f"{self.url} is not a pages table: it lacks the columns {', '.join(missing)}")
            for rows, part in self.dataset.scanner(["path"]).scan_batches():
                for path in rows["path"].unique().to_pylist():
                    self.parts_of[path].add(part.path)
        except (ValueError, LookupError, TypeError) as error:
            raise Refusal(f"{self.url} is not a pages table, or is damaged: {error}") from None
        # A server elsewhere does not see this disk, and the engine takes brackets in a path for a pattern.
        self.through_client = (remote and "://" not in self.url) or re.search(r"[][{}*?]", self.url)

    def frame(self, spark: SparkSession, columns: Sequence[str], **among: Sequence[Any]) -> DataFrame:
        """These columns, of the rows whose values are among those given."""
        parts = sorted({part for path in among.get("path", []) for part in self.parts_of[path]})
        if self.through_client:
            condition = ds.scalar(True)
            for name, values in among.items():
                condition &= ds.field(name).isin(values)
            dataset = ds.dataset(parts, filesystem=self.fs) if parts else self.dataset
            found = dataset.to_table(list(columns), condition)
            return spark.createDataFrame(found, from_arrow_schema(found.schema))
        urls = [self.fs.unstrip_protocol(part) if "://" in self.url else part for part in parts]
        rows = spark.read.parquet(*urls or [f"{self.url}/"])
        for name, values in among.items():
            rows = rows.where(rows[name].isin(list(values)))
        return rows.select(*columns)


# One page


def grade(score: float) -> str:
    return "sure" if score >= SURE else "doubtful" if score >= DOUBTFUL else "poor"


def verdict(page: Record) -> str:
    return page["status"] if page["confidence"] is None else f"{page['confidence']:.3f}"


def upright_box(word: Record, page: Record) -> tuple[float, float, float, float]:
    """Left, top, width and height, as shares of the page once it is turned for reading."""
    x, width = word["x"] / page["width"], word["width"] / page["width"]
    y, height = word["y"] / page["height"], word["height"] / page["height"]
    for _ in range((page["rotation"] or 0) // 90):
        x, y, width, height = 1 - y - height, x, height, width
    return x, y, width, height


def words_html(page: Record) -> str:
    """A paragraph for each line. The report's script draws a box for each word from its data-word."""
    lines = []
    for _, line in itertools.groupby(page["words"] or [], key=lambda word: word["line"]):
        spans, before = [], ""
        for word in line:
            box = " ".join(f"{1000 * share:.0f}" for share in upright_box(word, page))
            spans.append("" if not before or unspaced(before, word["text"], page["text"]) else " ")
            spans.append(f'<span data-word="{box} {word["score"]:.3f}">{escape(word["text"])}</span>')
            before = word["text"]
        lines.append(f"<p>{''.join(spans)}</p>")
    return "".join(lines) or '<p class="note">No line was read with enough confidence to keep.</p>'


def picture_url(picture: Image.Image, most_bytes: int) -> str:
    """The picture as a data URL, made smaller until it fits."""
    while True:
        picture.save(encoded := io.BytesIO(), "JPEG", quality=55, optimize=True)
        url = "data:image/jpeg;base64," + base64.b64encode(encoded.getvalue()).decode()
        if len(url) <= most_bytes:
            return url
        shrink = 0.95 * math.sqrt(most_bytes / len(url))
        picture = picture.resize((math.ceil(picture.width * shrink), math.ceil(picture.height * shrink)))


def page_html(page: Record, picture: Image.Image | str) -> str:
    """A page's picture beside its text. In place of the picture may come the reason why there is none."""
    words = words_html(page)
    width, height = page["width"], page["height"]
    if page["rotation"] in (90, 270):
        width, height = height, width
    if isinstance(picture, str):
        image, note = "", f'<p class="note">No picture: {escape(picture)}</p>'
    else:
        url = picture_url(picture, max(PAGE_BYTES - len(words.encode()), LEAST_PICTURE_BYTES))
        image, note = f'<img alt="Page {page["page"]} of {escape(page["name"])}" src="{url}">', ""
    return f"""
        <article tabindex="0" data-name="{escape(page["name"])}">
          <header>
            <h3 title="{escape(page["path"])}"><bdi>{escape(page["name"])}</bdi> <small>page {page["page"]}</small></h3>
            <b class="{grade(page["confidence"] or 0)}">{escape(verdict(page))}</b> <output></output>{note}
          </header>
          <div class="pane"><figure style="aspect-ratio: {width:.2f} / {height:.2f}">{image}</figure></div>
          <div class="pane text" tabindex="-1">{words}</div>
        </article>"""


def render(document: pdfium.PdfDocument, page: Record) -> Image.Image:
    with process_lock("pdfium"), closing(document[page["page"] - 1]) as sheet:
        width, height = sheet.get_size()
        scale = min(math.sqrt(PICTURE_PIXELS / (width * height)), MAX_SIDE / max(width, height))
        with closing(sheet.render(scale=scale, rotation=page["rotation"] or 0)) as bitmap:
            return bitmap.to_pil().convert("RGB")


# The UDF


def open_document(source: Record, passwords: Sequence[str], opened: ExitStack) -> pdfium.PdfDocument:
    def close() -> None:
        with process_lock("pdfium"):  # not left to the garbage collector, which holds no lock
            document.close()

    check_source(source)
    # At a URL, PDFium's small reads are served from blocks that are fetched once.
    file = filesystem(source["path"]).open(source["path"], block_size=2**19, cache_type="blockcache")
    opened.enter_context(file)
    for password in [None, *passwords]:
        with process_lock("pdfium"):
            try:
                document = pdfium.PdfDocument(file, password)
            except pdfium.PdfiumError as error:
                if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
                    continue
                raise
            opened.callback(close)
            document.init_forms()
            return document
    raise Refusal("the file is locked: " + ("no password given opens it" if passwords else "it needs --password"))


def pictures(pages: list[Record], passwords: Sequence[str]) -> Iterator[Image.Image | str]:
    """For each of one file's pages, its picture or the reason why there is none."""
    with ExitStack() as opened:
        try:
            document = open_document(pages[0], passwords, opened)
        except (Refusal, OSError, pdfium.PdfiumError) as error:
            yield from [str(error)] * len(pages)
            return
        for page in pages:
            try:
                yield render(document, page)
            except pdfium.PdfiumError as error:
                yield f"the page is damaged: {error}"


def draw_pages(pages: DataFrame, passwords: Sequence[str]) -> DataFrame:
    """For each row of the table: its part of the report as `html`, and the `problem` if it has no picture."""

    def udf(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        rows = sorted((row for batch in batches for row in batch.to_pylist()), key=lambda row: row["path"])
        for path, group in itertools.groupby(rows, lambda row: row["path"]):
            of_file = list(group)
            for page, picture in zip(of_file, pictures(of_file, passwords), strict=True):
                drawn = {"html": page_html(page, picture), "problem": picture if isinstance(picture, str) else ""}
                yield pa.RecordBatch.from_pylist([{"path": path, "page": page["page"], **drawn}])

    return pages.mapInArrow(udf, "path string, page long, html string, problem string")


# The Spark pipeline

TOTALS = """
    SELECT count(DISTINCT path) AS files,
           count(page) AS pages,
           count_if(status = 'ok' AND source = 'ocr') AS read_by_ocr,
           count_if(status = 'ok' AND source = 'text') AS text_layer,
           count_if(status = 'blank') AS blank,
           count_if(status = 'skipped') AS skipped,
           count_if(status = 'unreadable') AS unreadable,
           count_if(status = 'error') AS errors,
           round(avg(confidence), 3) AS mean_confidence
    FROM pages
"""
HISTOGRAM = """
    SELECT least(floor(confidence * :bars + 1e-9), :bars - 1) AS bar, count(*) AS pages
    FROM pages WHERE confidence IS NOT NULL
    GROUP BY 1
"""
ERRORS = """
    SELECT error AS cause, count(*) AS errors, count(DISTINCT path) AS files, min(name) AS example
    FROM pages WHERE status = 'error'
    GROUP BY error ORDER BY errors DESC, cause
"""
WORST = """
    SELECT path, name, page, status, confidence
    FROM pages WHERE status = 'unreadable' OR (status = 'ok' AND confidence IS NOT NULL)
    ORDER BY status = 'unreadable' DESC, confidence, path, page
"""


def review_table(spark: SparkSession, table: StoredPages, options: argparse.Namespace) -> Review:
    """The words are most of a table, so they are read only for the pages that are shown."""
    name = f"substr(path, {len(shared_folder(table.parts_of)) + 1}) AS name"
    table.frame(spark, SUMMED_COLUMNS).selectExpr("*", name).createOrReplaceTempView("pages")
    totals = spark.sql(TOTALS).collect()[0].asDict()
    histogram = {row.bar: row.pages for row in spark.sql(HISTOGRAM, args={"bars": BARS}).collect()}
    errors = [row.asDict() for row in spark.sql(ERRORS).limit(CAUSES_LISTED).collect()]
    worst = {(row.path, row.page): row.asDict() for row in spark.sql(WORST).limit(options.limit).collect()}
    if worst:
        paths, numbers = zip(*worst, strict=True)
        chosen = spark.createDataFrame(pa.Table.from_pylist(list(worst.values())).select(["path", "page", "name"]))
        pages = table.frame(spark, COLUMNS, path=paths, page=numbers).join(chosen, ["path", "page"])
        say(f"Pages to draw: {len(worst):,}.")
        with Progress("pages", len(worst)) as progress:
            for row in draw_pages(pages.repartition(options.workers), options.password).toLocalIterator():
                worst[row.path, row.page] |= row.asDict()
                progress.update()
    return Review(totals, histogram, errors, [page for page in worst.values() if "html" in page])


# The report

STYLE = """
:root { color-scheme: light dark; --line: light-dark(#dde1e7, #333a45); --soft: light-dark(#5b6472, #a2abb9);
  --card: light-dark(#fff, #1d222a); --ground: light-dark(#f4f5f7, #13161b); --mark: light-dark(#1d4ed8, #8ab4ff) }
.sure { --hue: #0d9488 } .doubtful { --hue: #e09200 } .poor { --hue: #e11d48 }
* { box-sizing: border-box } [hidden] { display: none }
body { max-width: 84rem; margin: auto; padding: 1.5rem; font: 15px/1.5 system-ui, sans-serif;
  background: var(--ground) }
h1, h2, h3, p, dl, dd, figure { margin: 0 } h1 { font-size: 1.5rem } h2, h3 { font-size: 1rem }
small, dt, th, output, .path, .note, .keys { color: var(--soft); font-size: .85rem; font-weight: 400 }
h3, td, .path, .text { overflow-wrap: anywhere }
section, article, dl { background: var(--card); border: 1px solid var(--line); border-radius: 10px; padding: 1rem }
dl { display: flex; flex-wrap: wrap; justify-content: space-between; gap: .5rem 2rem; margin: 1rem 0 }
dd { font-size: 1.4rem; font-weight: 600 }
.overview, article { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: .75rem 1rem }
.bars { display: flex; gap: 4px; margin-top: .5rem; text-align: center; font-size: .75rem; align-items: end }
.bars div { flex: 1 } .bars i { display: block; min-height: 1px; border-radius: 3px 3px 0 0; background: var(--hue) }
table { width: 100%; border-collapse: collapse } th, td { padding: .25rem .75rem .25rem 0; text-align: left }
td { border-top: 1px solid var(--line); vertical-align: top }
nav { position: sticky; top: 0; z-index: 2; display: flex; flex-wrap: wrap; gap: .5rem 1rem; align-items: center;
  padding: .75rem 0; margin-top: .5rem; background: var(--ground) }
input { font: inherit; padding: .3rem .6rem; border: 1px solid var(--line); border-radius: 6px;
  background: var(--card) }
.keys { margin-left: auto } kbd { padding: 0 .35em; border: 1px solid var(--line); border-radius: 4px; font: inherit }
b[class] { padding: .1rem .55rem; border-radius: 1rem; font-size: .8rem; background: rgb(from var(--hue) r g b / .25) }
article { margin-bottom: 1rem; scroll-margin: 4.5rem } :focus-visible { outline: 2px solid var(--mark) }
article header { grid-column: 1 / -1; display: flex; flex-wrap: wrap; gap: 0 .75rem; align-items: baseline }
article header p { width: 100% } article output { margin-left: auto }
.pane { max-height: calc(100vh - 11rem); overflow: auto; border: 1px solid var(--line); border-radius: 6px }
figure { position: relative; background: #fff; overflow: hidden } img { display: block; width: 100%; height: 100% }
figure { cursor: zoom-in } figure.zoomed { width: 250%; cursor: zoom-out }
figure i { position: absolute; outline: 1px solid var(--hue); background: rgb(from var(--hue) r g b / .18) }
figure i.sure { outline-color: rgb(from var(--hue) r g b / .4); background: none }
.text { padding: .75rem 1rem; font: 1rem/1.7 Georgia, serif } .text p { padding-left: 1em; text-indent: -1em }
.note { font-family: system-ui, sans-serif }
span.doubtful, span.poor { background: rgb(from var(--hue) r g b / .2); text-decoration: underline dotted var(--hue) }
span.poor { text-decoration-style: wavy } .pane .marked, figure i.marked { outline: 3px solid var(--mark); z-index: 1 }
@media (max-width: 44rem) { .overview, article { grid-template-columns: minmax(0, 1fr) } nav { position: static } }
"""

SCRIPT = """
const cards = [...document.querySelectorAll("article")], filter = document.querySelector("input");
const shown = () => cards.filter(card => !card.hidden), twins = new Map();
const {sure, doubtful} = document.body.dataset;
let marked;

for (const word of document.querySelectorAll("[data-word]")) {
  const [x, y, width, height, score] = word.dataset.word.split(" ").map(Number), box = document.createElement("i");
  box.style.cssText = `left: ${x / 10}%; top: ${y / 10}%; width: ${width / 10}%; height: ${height / 10}%`;
  box.className = word.className = score >= sure ? "sure" : score >= doubtful ? "doubtful" : "poor";
  word.closest("article").querySelector("figure").append(box);
  twins.set(word, box).set(box, word);
}

function mark(word) {
  for (const old of document.querySelectorAll(".marked")) old.classList.remove("marked");
  if (marked) marked.closest("article").querySelector("output").value = "";
  marked = word;
  if (!word) return;
  for (const each of [word, twins.get(word)]) each.classList.add("marked");
  const score = word.dataset.word.split(" ").pop();
  word.closest("article").querySelector("output").value = `${word.textContent} scored ${score}`;
}

function reveal(element) {  // scrolls its own pane only, so that the other stays still under the pointer
  const pane = element.closest(".pane"), inner = element.getBoundingClientRect(), outer = pane.getBoundingClientRect();
  if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - outer.height / 2;
  if (inner.left < outer.left || inner.right > outer.right) pane.scrollLeft += inner.x - outer.x - outer.width / 2;
}

function zoom(figure, x = 0.5, y = 0.5) {  // about a point, in shares of the picture
  const pane = figure.parentElement;
  figure.classList.toggle("zoomed");
  pane.scrollTo(x * figure.offsetWidth - pane.clientWidth / 2, y * figure.offsetHeight - pane.clientHeight / 2);
  if (marked) reveal(twins.get(marked));
}

document.addEventListener("click", ({target, x, y}) => {
  const figure = target.closest("figure"), box = figure?.getBoundingClientRect();
  if (figure) zoom(figure, (x - box.x) / box.width, (y - box.y) / box.height);
});

document.addEventListener("pointermove", ({target}) => {
  if (!twins.has(target)) return mark();
  mark(target.dataset.word ? target : twins.get(target));
  reveal(twins.get(target));
});

function applyFilter() {
  const plain = text => text.normalize("NFKC").toLowerCase();
  for (const card of cards) card.hidden = !plain(card.dataset.name).includes(plain(filter.value.trim()));
  document.querySelector("nav output").value = `${shown().length} of ${cards.length}`;
}
filter.addEventListener("input", applyFilter);
applyFilter();

function go(card) {
  card?.focus({preventScroll: true});
  card?.scrollIntoView();
}

function stepWord(card, step, wanted = "span") {
  const words = [...card.querySelectorAll("[data-word]")];
  if (step < 0) words.reverse();
  const word = words.slice(words.indexOf(marked) + 1).find(each => each.matches(wanted));
  if (!word) return;
  go(card);
  mark(word);
  [word, twins.get(word)].forEach(reveal);
}

document.addEventListener("keydown", event => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const pages = shown(), at = pages.indexOf(event.target.closest("article")), card = pages[Math.max(at, 0)];
  const typing = {Enter: () => go(pages[0]), Escape: () => (filter.value = "", applyFilter(), filter.blur())};
  const browsing = {
    "/": () => filter.focus(), j: () => go(pages[at + 1]), k: () => go(pages[at - 1]), Escape: () => mark(),
    ArrowRight: () => card && stepWord(card, 1), ArrowLeft: () => card && stepWord(card, -1),
    n: () => card && stepWord(card, 1, ":not(.sure)"), z: () => card && zoom(card.querySelector("figure")),
  };
  const action = (event.target === filter ? typing : browsing)[event.key];
  if (action) event.preventDefault(), action();
});
"""


def histogram_html(counts: dict[int, int]) -> str:
    if not counts:
        return '<p class="note">No page was read by OCR.</p>'
    bars = [
        f'<div class="{grade(bar / BARS)}">{counts.get(bar, 0):,}'
        f'<i style="height: {5 * counts.get(bar, 0) / max(counts.values()):.2f}rem"></i>{bar / BARS:.2f}</div>'
        for bar in range(min(BARS // 2, *counts), BARS)
    ]
    return f'<div class="bars">{"".join(bars)}</div>'


def errors_html(errors: list[Record], total: int) -> str:
    if not errors:
        return '<p class="note">None.</p>'
    rows = "".join(
        f'<tr><td>{escape(row["cause"] or "")}<p class="path">{escape(row["example"])}</p>'
        f"<td>{row['errors']:,}<td>{row['files']:,}"
        for row in errors
    )
    if others := total - sum(row["errors"] for row in errors):
        rows += f"<tr><td>Rarer causes<td>{others:,}<td>"
    return f"<table><tr><th>Cause, and one file that has it<th>Errors<th>Files{rows}</table>"


def labelled(totals: Record) -> dict[str, str]:
    labels = {name: name.replace("_", " ").capitalize().replace("ocr", "OCR") for name in totals}
    return {labels[name]: f"{value:,}" for name, value in totals.items() if value is not None}


def report_html(review: Review) -> str:
    totals = "".join(f"<div><dt>{label}<dd>{value}</div>" for label, value in labelled(review.totals).items())
    # Should a name or a word ever slip through unescaped, the browser still runs only our script and fetches nothing.
    script_hash = base64.b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{script_hash}'"
    return f"""<!doctype html>
        <html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
        <meta http-equiv="Content-Security-Policy" content="{policy}">
        <title>OCR review</title><style>{STYLE}</style>
        <body data-sure="{SURE}" data-doubtful="{DOUBTFUL}">
        <h1>OCR review</h1><dl>{totals}</dl>
        <div class="overview">
          <section><h2>Pages by confidence</h2>{histogram_html(review.histogram)}</section>
          <section><h2>Errors by cause</h2>{errors_html(review.errors, review.totals["errors"])}</section>
        </div>
        <nav>
          <h2>Worst pages</h2><input type="search" placeholder="Filter by file" aria-label="Filter by file">
          <output></output>
          <p><b class="poor">under {DOUBTFUL}</b> <b class="doubtful">under {SURE}</b> <b class="sure">sure</b></p>
          <p class="keys"><kbd>/</kbd> filter &ensp; <kbd>j</kbd> <kbd>k</kbd> page &ensp;
            <kbd>←</kbd> <kbd>→</kbd> word &ensp; <kbd>n</kbd> doubt &ensp; <kbd>z</kbd> zoom</p>
        </nav>
        <main>{"".join(page["html"] for page in review.worst)}</main>
        <script>{SCRIPT}</script></body></html>"""


# The command line

SAMPLE_TEXT = """The pear trees on the south wall flowered early this year and escaped the frost. We picked forty crates
in the second week of September, of which twelve went to the grocer at four shillings each. The rest are laid on
straw in the loft, where they should keep until the new year. The press needs a new screw before it can be used
again, and the smith has promised one by Friday. Two ladders were left out in the rain and must be mended."""


def draw_smudged(path: Path, smudge: float) -> Record:
    """Save a page with a stain of this strength. Returns a row for it, with made-up scores that fall with the blur."""
    picture, font = Image.new("RGB", (1200, 660), "#faf6ec"), ImageFont.load_default(34)
    words: list[Record] = []
    for number, line in enumerate(textwrap.wrap(SAMPLE_TEXT, 62), 1):
        x, y = 90, 25 + 62 * number
        for text in line.split():
            box = x - 4, y, x + round(font.getlength(text)) + 4, y + 44
            blur = max(0, smudge * (1 - math.dist((x, y), (620, 330)) / (300 * smudge)))
            ImageDraw.Draw(picture).text((x, y), text, "#2b2622", font)
            picture.paste(picture.crop(box).filter(ImageFilter.GaussianBlur(4 * blur)), box)
            x += round(font.getlength(f"{text}  "))
            read = text.replace("e", "c").replace("m", "rn") if blur > 0.5 else text
            place = {"x": box[0] / 2, "y": y / 2, "width": (box[2] - box[0]) / 2, "height": 22.0}
            words.append({"text": read, "line": number, "score": max(0.5, 0.99 - 0.4 * blur), **place})
    picture.save(path, resolution=144, quality=90)
    file = {"path": path.as_posix(), "size": path.stat().st_size, "modified": datetime.now(UTC)}
    page = {"page": 1, "source": "ocr", "text": "", "error": "", "width": 600.0, "height": 330.0, "rotation": 0}
    confidence = sum(word["score"] for word in words) / len(words)
    read_as = {"status": "ok", "confidence": confidence, "words": words}
    return file | page | read_as | {"sha256": hashlib.sha256(path.read_bytes()).hexdigest()}


def demo(options: argparse.Namespace, cleanup: ExitStack) -> None:
    folder = Path(absolute(cleanup.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))))
    smudges = {"clean": 0.1, "thumbed": 0.6, "spotted": 0.9, "damp": 1.2, "flooded": 4}
    rows = [draw_smudged(folder / f"{name}.pdf", smudge) for name, smudge in smudges.items()]
    rows[-1] |= {"status": "unreadable", "confidence": None, "words": []}
    rows.append({"path": f"{folder.as_posix()}/locked.pdf", "status": "error", "error": "the file is locked"})
    pq.write_to_dataset(pa.Table.from_pylist(rows), folder / "pages")
    options.pages, options.out = str(folder / "pages"), options.out or "ocr-review-sample.html"
    run(options, cleanup)


def run(options: argparse.Namespace, cleanup: ExitStack) -> None:
    table, out = StoredPages(options.pages, bool(options.remote)), absolute(options.out)
    if out.startswith(f"{table.url}/"):
        raise Refusal("--out must lie outside the pages table, which holds nothing but the table")
    review = review_table(start_spark(options.remote, cleanup), table, options)
    write_whole(out, report_html(review).encode())
    for path, problem in sorted({(page["path"], page["problem"]) for page in review.worst if page["problem"]}):
        say(f"No picture of {path}: {problem}")
    for label, value in labelled(review.totals).items():
        print(f"{label:<16}{value:>9}")
    print(f"\nPages shown in {printable(options.out)}: {len(review.worst):,}")
    for page in review.worst[:10]:
        print(printable(f"  {verdict(page):<12}{page['name']}, page {page['page']}"))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Write an HTML report on a pages table, with its worst pages.")
    parser.add_argument("pages", nargs="?", metavar="PAGES", help="the folder or URL of a pages table; none: a sample")
    parser.add_argument("--out", metavar="REPORT.html", help="the file or URL of the report")
    parser.add_argument("--limit", type=int, default=50, metavar="N", help="how many pages to show; default: 50")
    add_password_argument(parser)
    add_engine_arguments(parser)
    options = parser.parse_args()
    if options.pages is not None and not options.out:
        parser.error("--out is needed: the file for the report")
    if options.out and not options.out.lower().endswith((".html", ".htm")):  # so that a slip replaces no PDF
        parser.error("--out must end in .html")
    if not 0 <= options.limit <= MOST_PAGES:
        parser.error(f"--limit must be from 0 to {MOST_PAGES}")
    return options


def main() -> None:
    options = parse_arguments()
    run_command(lambda cleanup: (demo if options.pages is None else run)(options, cleanup))


if __name__ == "__main__":
    main()

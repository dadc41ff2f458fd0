# /// script
# requires-python = ">=3.11,<3.15"
# dependencies = [
#     "charset-normalizer==3.5.3",
#     "filelock==4.7.0",
#     "fsspec==2026.9.0",
#     "numpy==2.4.6",
#     "onnx==1.24.0",
#     "onnxruntime==1.32.0",
#     "opencv-python-headless==5.0.0.93",
#     "pikepdf==10.13.0.post1",
#     "pyarrow==27.0.0",
#     "pypdfium2==5.15.2",
#     "pysail==0.7.2",
#     "pyspark-client==4.1.3",
#     "rapidocr==3.10.0",
#     "s3fs==2026.9.0",
#     "tqdm==4.70.2",
# ]
#
# [tool.uv]
# exclude-newer = "2026-12-25T00:00:00Z"
# ///
"""Turn a folder of PDFs into a Parquet table with one row per page.

    uv run main.py ~/scans --out pages

Spark SQL finds the files that the table lacks. One mapInArrow UDF fingerprints them and counts their pages. A second
reads the pages: from the text layer where that is sound, by OCR where it is not. Rows stream back and are saved as
they come, so the same command resumes after any interruption. With no arguments, it reads and scores its samples.

To use another OCR model, replace `read_plain`. To add a column, put it in `PAGE` and fill it in `read_page`.
"""

import argparse
import ctypes
import hashlib
import io
import itertools
import json
import math
import os
import posixpath
import random
import re
import signal
import socket
import sys
import tempfile
import threading
import time
import types
import unicodedata
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, NoReturn
from urllib.parse import urlsplit
from urllib.request import url2pathname

import charset_normalizer
import cv2
import filelock
import fsspec
import numpy as np
import pikepdf
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from pyspark import cloudpickle
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema
from tqdm import tqdm

__all__ = ["main"]

SAMPLES = Path(__file__).resolve().with_name("samples")
FORMAT_VERSION = 1
MIN_SCORE = 0.5  # lines that score less are mostly noise
MAX_PIXELS = 36e6  # a broadsheet at 300 dpi: 108 MB, whatever size the page claims
MAX_SIDE = 16_000  # pixels; a till roll must stay within what OpenCV can warp
PLAIN_PIXELS = 2e6  # A4 at 144 dpi; RapidOCR shrinks anything much larger
STAMP_LENGTH = 1_000  # a text layer with more characters is no stamp, and its page need not be looked at
FEWEST_LETTERS = 5  # fewer marks in a row are dirt
SAVE_SECONDS = 15  # the most that a finished page waits for the disk
SAVE_ROWS = 2_000  # bounds the client's memory when pages come fast
PDFIUM_SECONDS = 120  # no honest page takes so long, and a call into PDFium cannot be cancelled
ROUND_FILES, ROUND_BYTES = 5_000, 1e9  # fingerprinted ahead of reading, so lost to an interruption: seconds of work
SPAN_PAGES = 8  # dealt to a worker together, so that few workers open a short file
ATTEMPTS = 5  # at a round, on a cluster that loses workers
OPEN_PAGES, OPEN_BYTES = 500, 64e6  # PDFium keeps all it has parsed, so a document is reopened after this much
OTHER_SCRIPTS = "\u0370-\u1dff"  # Greek, Cyrillic, and most scripts of western and southern Asia
BROKEN_IMAGE = "the page is damaged: its image cannot be decoded"

WORD = pa.struct(
    [("text", pa.string()), ("line", pa.int32())]
    + [(name, pa.float64()) for name in ("score", "x", "y", "width", "height", "angle")]
)
PAGE = pa.schema(  # what reading a page yields
    {
        "page": pa.int32(),
        "status": pa.string(),
        "source": pa.string(),
        "lines": pa.int32(),
        "confidence": pa.float64(),
        "text": pa.string(),
        "error": pa.string(),
        "width": pa.float64(),
        "height": pa.float64(),
        "rotation": pa.int32(),
        "words": pa.list_(WORD),
        "reader": pa.string(),
    }
)
FILE = pa.schema({"path": pa.string(), "file": pa.string(), "size": pa.int64(), "modified": pa.timestamp("us", "UTC")})
CONTENT = pa.schema({"sha256": pa.string(), "page_count": pa.int32()})
TABLE = pa.schema([FILE.field("path"), FILE.field("file"), *PAGE, FILE.field("size"), FILE.field("modified"), *CONTENT])

Record = dict[str, Any]
Render = Callable[[float], np.ndarray]  # the page as RGB, in about so many pixels


class Reader(NamedTuple):
    """`read` returns a page's lines in order, and the clockwise turn that makes them upright.

    A line has `text`, `score` and `words`. A word has `text`, `score`, `angle`, and a box (`x`, `y`, `width`,
    `height`) in fractions of the picture.
    """

    name: str
    read: Callable[[Render], tuple[list[Any], int]]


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


def list_pdfs(inputs: Sequence[str], exclude: Sequence[str] = ()) -> list[Record]:
    """The `path`, `file`, `size` and `modified` of each PDF that the files, folders, globs and URLs name."""
    files: dict[str, Record] = {}
    others: Counter[str] = Counter()
    exclude = [glob.replace(os.sep, "/").removeprefix("./").rstrip("/") for glob in exclude]
    for given in map(absolute, inputs):
        fs = filesystem(given)
        # A name such as "report [final].pdf" is a glob only if no such file exists.
        matches = {given: fs.info(given)} if fs.exists(given) else fs.glob(given, detail=True)
        found = {}
        for match, info in matches.items():
            if info["type"] != "directory":
                found[match] = info
                continue
            for _, _, entries in fs.walk(match, detail=True, on_error=lambda error: say(f"Not searched: {error}")):
                found |= {entry["name"]: entry for entry in entries.values()}
        found = {name: info for name, info in found.items() if info["type"] == "file" or info.get("islink")}  # no pipes
        pdfs = {name: info for name, info in found.items() if name.lower().endswith(".pdf") or name == given}
        others.update(posixpath.splitext(name)[1].lower() or "without extension" for name in found.keys() - pdfs)
        if not pdfs:
            raise Refusal(f"no PDF in {given}" if matches else f"{given} does not exist and matches nothing")
        for name, info in pdfs.items():
            path = (fs.unstrip_protocol(name) if "://" in given else name).encode(errors="backslashreplace").decode()
            if any(f"/{glob}/" in f"/{path}/" or fnmatch(f"/{path}/", f"*/{glob}/*") for glob in exclude):
                continue
            with suppress(OSError):  # a link has the size and time of its target, if it has one
                info = fs.info(Path(name).resolve()) if info.get("islink") else info
            modified = info.get("mtime", info.get("LastModified"))
            modified = datetime.fromtimestamp(modified, UTC) if isinstance(modified, int | float) else modified
            files[path] = {"path": path, "file": posixpath.basename(path), "size": info["size"], "modified": modified}
    if not files:
        raise Refusal("every PDF is excluded")
    if others:
        say("Not PDFs, left out: " + ", ".join(f"{count} {kind}" for kind, count in sorted(others.items())))
    return [files[path] for path in sorted(files)]


def gone_from(inputs: Sequence[str], paths: Iterable[str]) -> set[str]:
    """The paths that lay beneath an input and no longer exist. One that merely cannot be seen is not gone."""
    patterns = [
        re.escape(given) if filesystem(given).exists(given) else fsspec.utils.glob_translate(given).removesuffix(r"\Z")
        for given in map(absolute, inputs)
    ]
    gone = set()
    for path in filter(re.compile(rf"(?:{'|'.join(patterns)})(?:/|\Z)").match, paths):
        try:
            filesystem(path).info(path)
        except (FileNotFoundError, NotADirectoryError):
            gone.add(path)
        except OSError as error:
            say(f"Kept {path}: {error}")
    return gone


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


# Text and ink


def clean_text(text: str) -> str:
    """Plain letters and line ends, with words that were split at a line end rejoined."""

    def rejoin(split: re.Match[str]) -> str:
        before, rest = split.string[split.start() - 1], split[1]
        # "Anglo-Saxon" keeps its hyphen.
        return rest + "\n" if rest[0].islower() or (before + rest[:2]).isupper() else split[0]

    text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = re.sub("[\ufffe\x02]\n?|\xad\n", "-\n", text)  # PDFium's marks for a hyphen that ends a line
    text = re.sub("[\x00-\x08\x0b-\x1f\xad]", "", text)
    text = re.sub("[\ufb00-\ufb06]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    text = re.sub(r"[-\u2010¬](?<=[^\W\d_].) *\n *([^\W\d_]\S*) *\n?", rejoin, text)
    return unicodedata.normalize("NFC", text).strip()


def is_jumble_of_scripts(signs: str) -> bool:
    """Glyph numbers that are taken for characters change their script every few letters."""
    scripts = [unicodedata.name(sign, "")[:4] for sign in re.findall(f"[{OTHER_SCRIPTS}]", signs)]
    return len(list(itertools.groupby(scripts))) > max(4, len(signs) / 4)


def is_rare_han(signs: str) -> bool:
    """Pairs of bytes that are taken for characters land all over the Han block. Real text keeps to the common ones."""
    han = re.findall("[\u3400-\u9fff]", signs)
    last_common = {"gb2312": b"\xd7\xf9", "big5": b"\xc6\x7e", "shift_jis": b"\x98\x72"}  # each standard's level 1
    rare = sum(not any(b"" < sign.encode(code, "ignore") <= last for code, last in last_common.items()) for sign in han)
    return len(han) >= 20 and rare > 0.4 * len(han)


def is_noise(layer: str) -> bool:
    """Whether a text layer is what a missing or wrong font map yields."""
    layer = layer[:600] + layer[600:][-600:]  # both ends: enough to tell, and quick
    signs = "".join(re.sub(r"([-._*=])(?: ?\1)+", "", layer).split())  # leaders and rules say nothing
    unmapped = len(re.findall("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]", signs))
    punctuation = len(re.findall(r"[!-/:-@\[-`{-~\xa1-\xbf\u2190-\u24ff\u2580-\u27ff\u2900-\u2bff]", signs))
    if unmapped > 0.25 * len(signs) or (len(signs) > 3 and unmapped + punctuation > 0.65 * len(signs)):
        return True
    if not signs.isascii() and (is_jumble_of_scripts(signs) or is_rare_han(signs)):
        return True
    # Languages in Latin script have 35 to 60% vowels and accented letters. A shuffled alphabet has about 23%.
    letters = "".join(re.findall("[a-zß-ɏḀ-ỿ]{4,}", layer.lower()))
    consonants = sum(map(letters.count, "bcdfghjklmnpqrstvwxz"))
    return len(letters) >= 60 and not 0.2 < consonants / len(letters) < 0.72


def count_letters(picture: np.ndarray, ignored: Iterable[tuple[int, int, int, int]] = (), faint: bool = False) -> int:
    """About how many letters a picture shows outside some boxes: marks that are no specks, no rules, and not alone."""
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    paper = cv2.resize(cv2.medianBlur(grey[::4, ::4].copy(), 11), grey.shape[::-1])  # of any shade, even black
    contrast = cv2.absdiff(grey, paper)
    least = np.clip(6 * np.median(contrast[::4, ::4]), 10, 30) if faint else 30  # faint ink must stand above the grain
    ink = (contrast > least).astype(np.uint8)
    for left, top, right, bottom in ignored:
        cv2.rectangle(ink, (left, top), (right, bottom), 0, cv2.FILLED)
        cv2.rectangle(ink, (left, top), (right, bottom), 0, 8)
    _, marks, sizes, _ = cv2.connectedComponentsWithStats(ink)
    x, y, width, height, area = sizes.T
    short, long = np.minimum(width, height), np.maximum(width, height)
    speck, rule = (short < 4) | (long < 6), (long > 15 * short) & (area < 5 * long)
    edge = (x == 0) | (y == 0) | (x + width == ink.shape[1]) | (y + height == ink.shape[0])  # the paper, or its shadow
    letters = np.where(speck | rule | edge, 0, long / np.maximum(short, 8))
    kept = np.take(letters > 0, marks.astype(int))
    _, words = cv2.connectedComponents(cv2.dilate(kept.astype(np.uint8), np.ones((9, 9), np.uint8)))
    word_of_mark = np.zeros(len(letters), int)
    word_of_mark[marks[kept].astype(int)] = words[kept]
    letters_in_word = np.bincount(word_of_mark, letters)
    return int(letters_in_word[letters_in_word >= 2.5].sum())


# Readers


def read_plain(render: Render) -> tuple[list[Record], int]:
    """RapidOCR as it comes: lines from top to bottom, on a page that is taken to be upright."""
    with process_lock("rapidocr"):
        if "rapidocr" not in process_state():
            from rapidocr import RapidOCR

            settings = {"Global.log_level": "critical", "EngineConfig.onnxruntime.intra_op_num_threads": 1}
            process_state()["rapidocr"] = RapidOCR(params=settings)
    picture = render(PLAIN_PIXELS)
    found = process_state()["rapidocr"](picture[..., ::-1].copy(), return_word_box=True, text_score=0)
    if not getattr(found, "txts", None):
        return [], 0
    lines = []
    for text, score, outline, pieces in zip(found.txts, found.scores, found.boxes, found.word_results, strict=False):
        across, down = outline[1] - outline[0]
        angle = math.degrees(math.atan2(down, across))
        words = []
        for word, word_score, corners in pieces:
            corners = np.array(corners) / picture.shape[1::-1]
            (x, y), (width, height) = corners.min(0).tolist(), np.ptp(corners, axis=0).tolist()
            box = {"x": x, "y": y, "width": width, "height": height}
            words.append({"text": word, "score": float(word_score), "angle": angle, **box})
        lines.append({"text": text, "score": float(score), "words": words})
    return lines, 0


def choose_reader(name: str | None) -> Reader:
    if name != "plain":
        try:
            import sail_pdf_reader
        except ModuleNotFoundError as error:
            if name == "tuned" or error.name != "sail_pdf_reader":
                raise Refusal(f"the tuned reader needs its sail_pdf_reader folder beside the script: {error}") from None
            say("Using the plain reader: the tuned one, sail_pdf_reader, does not lie beside this script.")
        else:
            cloudpickle.register_pickle_by_value(sail_pdf_reader)
            return Reader(sail_pdf_reader.NAME, sail_pdf_reader.read_page)
    return Reader("plain 1", read_plain)


# PDFium


@contextmanager
def pdfium_for(place: str) -> Iterator[None]:
    """PDFium must never run in two threads at once. Who holds it is noted for `keep_watch`."""
    with process_lock("pdfium"):
        process_state()["pdfium holder"] = [place]
        try:
            yield
        finally:
            process_state()["pdfium holder"] = None


def shown_text(page: pdfium.PdfPage, layer: pdfium.PdfTextPage) -> str:
    """A page's text layer, without what is cropped off: the two halves of a split spread share one layer."""
    text = layer.get_text_range(errors="ignore")  # drops half a surrogate pair, which Arrow cannot store
    if page.get_cropbox(fallback_ok=False) in (None, page.get_mediabox()):
        return text
    left, bottom, right, top = page.get_bbox()
    boxes = map(layer.get_rect, range(layer.count_rects()))
    if all(box[0] >= left and box[1] >= bottom and box[2] <= right and box[3] <= top for box in boxes):
        return text
    shown = ""  # sign by sign, because get_text_bounded runs the lines of a turned page together
    for index in range(layer.count_chars()):
        sign, box = chr(pdfium.raw.FPDFText_GetUnicode(layer, index)), layer.get_charbox(index)
        if sign.isspace() or (box[0] < right and box[1] < top and box[2] > left and box[3] > bottom):
            shown += sign
    shown = shown.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return re.sub(r"\s\s+", lambda gap: "\n" if "\n" in gap[0] else " ", shown)


def values_of(annotation: Any, form: Any) -> list[str]:
    """The text that a field or a typewriter note shows. The caller holds the PDFium lock."""

    def string(getter: Callable[..., int], *arguments: object) -> str:
        value = (ctypes.c_ushort * (getter(*arguments, None, 0) // 2))()
        getter(*arguments, value, ctypes.sizeof(value))
        return bytes(value).decode("utf-16-le", "ignore").rstrip("\0")

    subtype = pdfium_c.FPDFAnnot_GetSubtype(annotation)
    if subtype == pdfium_c.FPDF_ANNOT_FREETEXT:
        return [string(pdfium_c.FPDFAnnot_GetStringValue, annotation, b"Contents")]
    if subtype != pdfium_c.FPDF_ANNOT_WIDGET:
        return []
    kind = pdfium_c.FPDFAnnot_GetFormFieldType(form, annotation) if form else -1
    if kind < 0:  # merging or splitting a file often keeps its fields and drops its form
        pdfium_c.FPDFAnnot_GetNumberValue(annotation, b"Ff", flags := ctypes.c_float())
        is_text = pdfium_c.FPDFAnnot_GetValueType(annotation, b"V") == pdfium_c.FPDF_OBJECT_STRING
        shown = is_text and not int(flags.value) & pdfium_c.FPDF_FORMFLAG_TEXT_PASSWORD
        return [string(pdfium_c.FPDFAnnot_GetStringValue, annotation, b"V")] if shown else []
    masked = pdfium_c.FPDFAnnot_GetFormFieldFlags(form, annotation) & pdfium_c.FPDF_FORMFLAG_TEXT_PASSWORD
    if masked or not pdfium_c.FPDF_FORMFIELD_COMBOBOX <= kind <= pdfium_c.FPDF_FORMFIELD_TEXTFIELD:
        return []
    labels = [  # the value of a list is only a code, such as DE for Germany
        string(pdfium_c.FPDFAnnot_GetOptionLabel, form, annotation, option)
        for option in range(pdfium_c.FPDFAnnot_GetOptionCount(form, annotation))
        if pdfium_c.FPDFAnnot_IsOptionSelected(form, annotation, option)
    ]
    return labels or [string(pdfium_c.FPDFAnnot_GetFormFieldValue, form, annotation)]


class Page:
    """One open page. Its methods take the PDFium lock, so what its caller does runs in parallel."""

    def __init__(self, page: pdfium.PdfPage, place: str) -> None:
        self.page, self.place = page, place
        self.width, self.height = page.get_size()

    def text_layer(self) -> str:
        with pdfium_for(self.place), closing(self.page.get_textpage()) as layer:
            return shown_text(self.page, layer)

    def form_values(self) -> list[str]:
        """What was typed into fields or onto the page, or chosen from lists. The text layer has none of it."""
        values = []
        with pdfium_for(self.place):
            for index in range(pdfium_c.FPDFPage_GetAnnotCount(self.page)):
                annotation = pdfium_c.FPDFPage_GetAnnot(self.page, index)
                if not pdfium_c.FPDFAnnot_GetFlags(annotation) & pdfium_c.FPDF_ANNOT_FLAG_HIDDEN:
                    values += values_of(annotation, self.page.pdf.formenv)
                pdfium_c.FPDFPage_CloseAnnot(annotation)
        return list(filter(None, values))

    def scale(self, pixels: float) -> float:
        scale = math.sqrt(min(pixels, MAX_PIXELS) / (self.width * self.height))
        return min(scale, MAX_SIDE / max(self.width, self.height)) * (1 - 1e-9)  # sides are rounded up

    def render(self, pixels: float, forms: bool = True) -> np.ndarray:
        options = {"rev_byteorder": True, "may_draw_forms": forms, "draw_annots": forms}
        with pdfium_for(self.place), closing(self.page.render(self.scale(pixels), **options)) as bitmap:
            return bitmap.to_numpy()[..., :3].copy()

    def room_for_letters(self) -> float:
        """How many letters the page's images and outlines could show. Far quicker than looking."""
        letters = 0.0
        with pdfium_for(self.place):
            for item in self.page.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE, pdfium_c.FPDF_PAGEOBJ_PATH]):
                if item.type == pdfium_c.FPDF_PAGEOBJ_IMAGE:
                    left, bottom, right, top = item.get_bounds()  # in a nested form, not in the page's units
                    letters += 5_000 * (1 if item.level else (right - left) * (top - bottom) / self.width / self.height)
                elif (segments := pdfium_c.FPDFPath_CountSegments(item)) > 5:  # no rule or box
                    letters += segments / 10
        return letters

    def has_broken_image(self) -> bool:
        with pdfium_for(self.place):
            images = self.page.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE])
            return any(image.get_metadata().bits_per_pixel == 0 for image in images)

    def letters_outside_layer(self) -> int:
        picture = self.render(PLAIN_PIXELS, forms=False)
        with pdfium_for(self.place), closing(self.page.get_textpage()) as layer:
            place = pdfium.PdfPosConv(self.page, (0, 0, *picture.shape[1::-1], 0)).to_bitmap
            boxes = [layer.get_rect(index) for index in range(layer.count_rects())]
            covered = [(*place(left, top), *place(right, bottom)) for left, bottom, right, top in boxes]
        # The box of a slanted watermark takes in half the page, and says nothing about what lies beneath.
        lines = [box for box in covered if min(abs(box[2] - box[0]), abs(box[3] - box[1])) <= max(picture.shape) / 16]
        return count_letters(picture, lines, faint=True)


class Pdf:
    """A PDF, local or at a URL, that is opened when first needed and then stays open: opening a long one is slow."""

    def __init__(self, path: str, passwords: Sequence[str]) -> None:
        self.path, self.passwords = path, passwords
        self.file: Any = None
        self.document: pdfium.PdfDocument | None = None
        self.pages_until_reopening = 0
        self.password = ""  # the one that opened it
        self.second_opinion: pikepdf.Pdf | None = None

    def open(self) -> pdfium.PdfDocument:
        if self.document is not None and self.pages_until_reopening > 0:
            return self.document
        if self.file is None:  # at a URL, PDFium's small reads are served from blocks that are fetched once
            self.file = filesystem(self.path).open(self.path, block_size=2**19, cache_type="blockcache")
        size = self.file.seek(0, os.SEEK_END)
        with pdfium_for(self.path):
            self.close_document()
            source = self.file if "://" in self.path else self.path
            document = self.document = self.load(source, size)
            document.init_forms()
            self.pages_until_reopening = min(OPEN_PAGES, math.ceil(OPEN_BYTES * len(document) / size))
        return document

    def load(self, source: Any, size: int) -> pdfium.PdfDocument:
        def cut_off() -> bool:
            self.file.seek(max(0, size - 65_536))
            tail = self.file.read()
            return tail.rfind(b"%%EOF") <= tail.rfind(b" obj")  # a file may have several ends, but one must be last

        for password in [None, *self.passwords]:
            try:
                document = pdfium.PdfDocument(source, password)
            except pdfium.PdfiumError as error:
                if (code := error.err_code) == pdfium_c.FPDF_ERR_PASSWORD:
                    continue
                break
            # PDFium opens some files that lack their end, and shows what is missing as empty pages.
            if pdfium_c.FPDF_DocumentHasValidCrossReferenceTable(document) or not cut_off():
                self.password = password or ""
                return document
            document.close()
            code = pdfium_c.FPDF_ERR_FORMAT
            break
        self.file.seek(0)
        if size == 0:
            raise Refusal("the file is empty")
        if b"%PDF-" not in self.file.read(1024):
            raise Refusal("the file is not a PDF")
        if code == pdfium_c.FPDF_ERR_PASSWORD:
            raise Refusal(
                "the file is locked: " + ("no password given opens it" if self.passwords else "it needs a password")
            )
        if code == pdfium_c.FPDF_ERR_SECURITY:
            raise Refusal("the file is locked by a certificate or DRM, which no password opens")
        raise Refusal(
            "the file is cut off: its end is missing" if cut_off() else "the file is damaged, or has no pages"
        )

    def page_count(self) -> int:
        document = self.open()
        with pdfium_for(self.path):
            return len(document)

    @contextmanager
    def page(self, number: int) -> Iterator[Page]:
        document, place = self.open(), f"{self.path}, page {number}"
        self.pages_until_reopening -= 1
        with pdfium_for(place):
            page = Page(document[number - 1], place)
            empty = pdfium_c.FPDFPage_CountObjects(page.page) == 0
        try:
            if empty and self.has_lost_content(number):
                raise Refusal("the page is damaged: its content cannot be decoded")
            yield page
        finally:
            with pdfium_for(place):
                page.page.close()

    def has_lost_content(self, number: int) -> bool:
        """PDFium silently shows as empty a page that it cannot decode or whose image is missing, so ask qpdf."""
        try:
            if self.second_opinion is None:
                self.second_opinion = pikepdf.new()  # stays if opening fails, which is slow and not tried again
                self.second_opinion = pikepdf.open(self.file, password=self.password, inherit_page_attributes=False)
            page = self.second_opinion.pages[number - 1]
        except (pikepdf.PdfError, pikepdf.PasswordError, IndexError):
            return False  # only PDFium can read this file
        contents = page.get("/Contents", pikepdf.Array())
        try:
            for stream in contents if isinstance(contents, pikepdf.Array) else [contents]:
                if isinstance(stream, pikepdf.Stream):
                    stream.read_bytes()
            return len(pikepdf.parse_content_stream(page, "Do")) > 0
        except pikepdf.PdfError:
            return True

    def close_document(self) -> None:
        if self.document is not None:
            self.document.close()
            self.document = None

    def close(self) -> None:
        with pdfium_for(self.path):  # not left to the garbage collector, which holds no lock
            self.close_document()
        if self.second_opinion is not None:
            self.second_opinion.close()
        if self.file is not None:
            self.file.close()


def cause_of(error: Exception, path: str) -> str:
    if isinstance(error, ImportError):
        raise error  # the worker's fault, not the file's
    if isinstance(error, FileNotFoundError):
        return "the file's name is not UTF-8: rename it" if "\\udc" in path else "the file is gone since it was listed"
    if isinstance(error, pdfium.PdfiumError):
        return f"the page is damaged: {error}"
    return str(error) if isinstance(error, Refusal) else f"reading failed: {type(error).__name__}: {error}"


def read_page(page: Page, ocr: str, reader: Reader) -> Record:
    """A page's columns, from its text layer if that tells all that the page shows, or else by OCR."""
    size = {"width": page.width, "height": page.height}
    typed = None
    if ocr != "always":
        layer = page.text_layer()
        text = clean_text(layer)
        if text and not is_noise(layer):
            text = "\n".join([text, *map(clean_text, page.form_values())])
            typed = {"status": "ok", "source": "text", "text": text, "lines": text.count("\n") + 1, "rotation": 0}
            # Looking is slow, and worth it only if images or outlines have room for much more than the layer has.
            may_be_stamp = len(text) <= STAMP_LENGTH and page.room_for_letters() > 3 * len(text)
            if may_be_stamp and page.has_broken_image():
                typed |= {"status": "error", "error": BROKEN_IMAGE}
            if not may_be_stamp or page.letters_outside_layer() < max(FEWEST_LETTERS, len(text) / 4):
                return size | typed
        elif page.room_for_letters() < FEWEST_LETTERS and np.ptp(page.render(PLAIN_PIXELS / 4)) == 0:
            return size | {"status": "blank", "text": "", "lines": 0, "rotation": 0}
    if ocr == "never":
        return size | {"status": "skipped"}

    found, rotation = reader.read(page.render)
    lines = [line for line in found if line["score"] >= MIN_SCORE and line["text"].strip()]
    text = clean_text("\n".join(line["text"] for line in lines))
    if typed and len("".join(text.split())) <= 1.1 * len("".join(str(typed["text"]).split())):
        # The layer is exact. It lies on a mere picture, unless most lines defeat the reader, and not by being typed.
        defeated = len(found) > 2 * len(lines) and not re.search(f"[{OTHER_SCRIPTS}\uac00-\ud7af]", str(typed["text"]))
        return size | typed | ({"status": "unreadable"} if defeated and "error" not in typed else {})
    row = size | {"source": "ocr", "reader": reader.name, "text": text, "lines": len(lines), "rotation": rotation}
    if not lines:
        if page.has_broken_image():
            raise Refusal(BROKEN_IMAGE)
        # Smeared or large writing shows only from a distance.
        writing = any(count_letters(page.render(PLAIN_PIXELS / far)) >= FEWEST_LETTERS for far in (1, 16))
        return row | {"status": "unreadable" if writing else "blank", "words": []}
    points = {"x": page.width, "width": page.width, "y": page.height, "height": page.height}
    words = [
        word | {"line": number} | {side: word[side] * length for side, length in points.items()}
        for number, line in enumerate(lines, 1)
        for word in line["words"]
    ]
    return row | {"status": "ok", "confidence": sum(line["score"] for line in lines) / len(lines), "words": words}


# The UDFs


def as_batches(rows: Iterable[Record], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """Sending a batch costs more than reading a typed page, but a row that is held back is not yet safe."""
    batch, sent = [], time.monotonic()
    for count, row in enumerate(rows):
        batch.append(row)
        if len(batch) > min(count / 10, 250) or time.monotonic() - sent > 0.5:
            yield pa.RecordBatch.from_pylist(batch, schema)
            batch, sent = [], time.monotonic()
    if batch:
        yield pa.RecordBatch.from_pylist(batch, schema)


def inspect_files(files: DataFrame, passwords: Sequence[str]) -> DataFrame:
    """For each `path`: its `sha256`, and its `page_count` or the `error` that keeps it shut."""
    schema = pa.schema([("path", pa.string()), *CONTENT, ("error", pa.string())])

    def inspect(path: str) -> Record:
        row: Record = {"path": path}
        try:
            with filesystem(path).open(path, block_size=2**23) as file:
                row["sha256"] = hashlib.file_digest(file, "sha256").hexdigest()
            with closing(Pdf(path, passwords)) as pdf:
                row["page_count"] = pdf.page_count()
        except Exception as error:
            row["error"] = cause_of(error, path)
        return row

    def udf(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return as_batches((inspect(path) for batch in batches for path in batch["path"].to_pylist()), schema)

    return files.mapInArrow(udf, from_arrow_schema(schema))


def read_pages(work: DataFrame, ocr: str, reader: Reader, passwords: Sequence[str]) -> DataFrame:
    """For each `path` and list of `pages`: a row per page."""
    schema = pa.schema([("path", pa.string()), *PAGE])

    def read(spans: Iterable[Record]) -> Iterator[Record]:
        for path, spans_of_file in itertools.groupby(spans, lambda span: span["path"]):
            with closing(Pdf(path, passwords)) as pdf:
                for number in (number for span in spans_of_file for number in span["pages"]):
                    try:
                        with pdf.page(number) as page:
                            row = read_page(page, ocr, reader)
                    except Exception as error:
                        row = {"status": "error", "error": cause_of(error, path)}
                    yield row | {"path": path, "page": number}

    def udf(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for module in ("onnx", "onnxruntime", "rapidocr") if ocr != "never" else ():
            if not find_spec(module):  # say so now, and not at the first scan
                raise ModuleNotFoundError(f"No module named {module!r}")
        return as_batches(read(span for batch in batches for span in batch.to_pylist()), schema)

    return work.mapInArrow(udf, from_arrow_schema(schema))


# The pages table


class PagesTable:
    """A folder of Parquet parts that is whole at every moment, with one row for each `path` and `page`.

    The engine's own writer saves nothing until a job ends, so the client writes. New rows land under a pending name
    that readers ignore. Then the rows that they replace are removed, and the new part gets its real name. Whoever
    opens the table next finishes what a crash left pending.
    """

    def __init__(self, location: str) -> None:
        self.url = absolute(location)
        self.fs, self.local = filesystem(self.url), "://" not in self.url
        self.marker = f"{self.url}/_pages.json"
        self.unsaved: dict[tuple[str, int], Record] = {}
        self.saving = threading.RLock()
        self.claim()
        for name in self.names(r"\..*\.tmp"):
            self.fs.rm_file(name)
        if not self.fs.exists(self.marker):
            self.write_marker()
        if not self.parts():  # so that even a table without rows opens
            self.write(f"{self.url}/part-0.parquet", TABLE.empty_table())
        with ThreadPoolExecutor(8) as pool:
            keys = pool.map(lambda part: self.read(part, ["path", "sha256"]), self.parts())
            self.keys = dict(zip(self.parts(), map(self.keys_of, keys), strict=True))
        for name in self.names(r"_part-.*\.pending"):
            self.commit(name, self.read(name))

    def claim(self) -> None:
        if self.fs.exists(self.marker):
            try:
                self.state = json.loads(self.fs.cat_file(self.marker))
                newer = self.state["format"] > FORMAT_VERSION
            except (ValueError, LookupError, TypeError):
                raise Refusal(f"{self.marker} is damaged: it should hold the table's format version") from None
            if newer:
                raise Refusal(f"{self.url} has the newer format {self.state['format']}: update this script")
        elif self.fs.isfile(self.url) or self.names(r"(?!_lock$|\._pages\.json\.tmp$|\.DS_Store$).+"):
            raise Refusal(f"{self.url} holds something that is not a pages table: give --out a new or empty folder")
        else:
            self.state = {"format": FORMAT_VERSION}
        if self.local:
            self.lock = filelock.FileLock(f"{self.url}/_lock", blocking=False, thread_local=False)
            try:
                self.lock.acquire()
            except filelock.Timeout:
                raise Refusal(f"another run is writing to {self.url}: wait for it to end") from None

    def names(self, pattern: str) -> list[str]:
        names = map(posixpath.basename, self.fs.ls(self.url, detail=False) if self.fs.exists(self.url) else [])
        return [f"{self.url}/{name}" for name in sorted(names) if re.fullmatch(pattern, name)]

    def parts(self, since: str = "") -> list[str]:
        return [part for part in self.names(r"part-.*\.parquet") if posixpath.basename(part) >= since]

    @staticmethod
    def keys_of(rows: pa.Table) -> set[str]:
        return {*rows["path"].unique().to_pylist(), *rows["sha256"].drop_null().unique().to_pylist()}

    def read(self, part: str, columns: list[str] | None = None) -> pa.Table:
        try:
            with self.fs.open(part, cache_type="none") as file:
                parquet = pq.ParquetFile(file)
                if parquet.schema_arrow.names != TABLE.names:
                    raise Refusal(f"{self.url} has other columns than this script writes: give --out a new folder")
                return parquet.read(columns, use_threads=False)
        except pa.ArrowInvalid as error:
            raise Refusal(f"{part} is damaged ({error}): delete it, and its pages will be read again") from None

    def put(self, name: str, data: bytes) -> None:
        """Write a file that appears whole or not at all, as an object in a store does by itself."""
        if not self.local:
            self.fs.pipe_file(name, data)
            return
        draft = Path(self.url, f".{posixpath.basename(name)}.tmp")
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(name)
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise Refusal(f"cannot write to {self.url}: {error.strerror}. The same command resumes.") from None

    def write(self, name: str, rows: pa.Table) -> None:
        pq.write_table(rows, data := io.BytesIO(), compression="zstd")
        self.put(name, data.getvalue())

    def write_marker(self) -> None:
        self.put(self.marker, json.dumps(self.state).encode())

    def add(self, row: Record) -> None:
        with self.saving:
            self.unsaved[row["path"], row["page"] or 0] = row  # a task that the engine retries repeats its rows
            if len(self.unsaved) >= SAVE_ROWS:
                self.save()

    def save(self) -> None:
        with self.saving:
            if self.unsaved:
                rows = pa.Table.from_pylist([self.unsaved[key] for key in sorted(self.unsaved)], TABLE)
                pending = f"{self.url}/_part-{time.time_ns()}-{uuid.uuid4().hex[:8]}.pending"
                self.write(pending, rows)
                self.unsaved = {}
                self.commit(pending, rows)

    def commit(self, pending: str, rows: pa.Table) -> None:
        new = {(row["path"], row["page"]): row["sha256"] for row in rows.select(["path", "page", "sha256"]).to_pylist()}
        contents = {path: sha256 for (path, _), sha256 in new.items()}

        def replaced(path: str, page: int | None, sha256: str) -> bool:
            return page is None or (path, None) in new or (path, page) in new or sha256 != contents[path]

        self.remove(set(contents), replaced)
        part = f"{self.url}/{Path(pending).stem[1:]}.parquet"
        self.keys[part] = self.keys_of(rows)
        self.fs.mv(pending, part)

    def remove(self, paths: set[str], where: Callable[..., bool] = lambda **_: True) -> None:
        """Rewrite just the parts that hold such rows, so that their text is in no file."""
        for part in [part for part, keys in self.keys.items() if keys & paths and self.fs.exists(part)]:
            rows = self.read(part, ["path", "page", "sha256"]).to_pylist()
            kept = [not (row["path"] in paths and where(**row)) for row in rows]
            if not any(kept):
                self.fs.rm_file(part)
            elif not all(kept):
                self.write(part, self.read(part).filter(kept))

    def good_rows(self, sha256s: set[str], since: str = "") -> Iterator[pa.Table]:
        for part in self.parts(since):
            if self.keys[part] & sha256s:
                failed = pc.field("status").isin(["error", "skipped"])
                yield self.read(part).filter(pc.field("sha256").isin(list(sha256s)) & ~failed)

    def begin_redo(self, command: object) -> str:
        """The name from which parts count as read again. It outlives a crash, so that --redo too resumes."""
        digest = hashlib.sha256(repr(command).encode()).hexdigest()
        if self.state.get("redo", {}).get("command") != digest:
            self.state["redo"] = {"command": digest, "since": f"part-{time.time_ns()}"}
            self.write_marker()
        return self.state["redo"]["since"]

    def end_redo(self) -> None:
        del self.state["redo"]
        self.write_marker()

    def frame(self, spark: SparkSession, columns: list[str], remote: bool, since: str = "") -> DataFrame:
        parts = self.parts(since)
        if parts and not (remote and self.local) and not re.search(r"[][{}*?]", self.url):
            with suppress(PySparkException):  # Apache Spark, for one, knows no s3:// without a connector
                frame = spark.read.parquet(*(parts if since else [f"{self.url}/"])).select(*columns)
                if frame.schema:
                    return frame
        # The engine cannot reach the folder, so it is sent the columns.
        rows = pa.concat_tables([TABLE.empty_table().select(columns), *(self.read(part, columns) for part in parts)])
        return spark.createDataFrame(rows, from_arrow_schema(rows.schema))


def keep_watch(table: PagesTable, cleanup: ExitStack) -> None:
    """Save on time however slow the next page is, and end the run if PDFium never comes back."""
    holder, held = None, 0
    for second in itertools.count(1):
        time.sleep(1)
        last, holder = holder, process_state().get("pdfium holder")
        held = held + 1 if holder is last else 0
        if holder and held >= PDFIUM_SECONDS:
            advice = "The work so far is saved. Run again with --exclude and this file's name."
            leave(cleanup, 1, f"error: PDFium has been stuck for {held} seconds on {holder[0]}. {advice}")
        try:
            if second % SAVE_SECONDS == 0:
                table.save()
        except Exception as error:
            leave(cleanup, 1, f"error: {explain(error)}")


# The Spark pipeline

UNREAD_FILES = """
    WITH finished AS (
        SELECT path, size, modified FROM stored WHERE status NOT IN ('error', 'skipped')
        GROUP BY path, size, modified HAVING count(*) = max(page_count)
    )
    SELECT f.path FROM files f LEFT ANTI JOIN finished t
    ON f.path = t.path AND f.size = t.size AND f.modified = t.modified
"""


def in_rounds(files: list[Record]) -> Iterator[dict[str, Record]]:
    batch, size = {}, 0
    for file in files:
        batch[file["path"]] = dict(file)
        size += file["size"] or 0
        if len(batch) >= ROUND_FILES or size >= ROUND_BYTES or file is files[-1]:
            yield batch
            batch, size = {}, 0


def deal(pages_of: dict[str, set[int]], workers: int) -> list[tuple[str, list[int]]]:
    """Spans of pages, in the order in which `repartition` deals them round the workers."""
    length = min(SPAN_PAGES, 1 + sum(map(len, pages_of.values())) // (32 * workers))
    spans = [
        (path, pages[start : start + length])
        for path, pages in zip(pages_of, map(sorted, pages_of.values()), strict=True)
        for start in range(0, len(pages), length)
    ]
    # Shuffle each hand, or one of two workers would get all the empty backs of a two-sided scan.
    shuffle = random.Random(0).sample
    hands = [spans[start : start + workers] for start in range(0, len(spans), workers)]
    return [span for hand in hands for span in shuffle(hand, len(hand))]


def reuse_rows(table: PagesTable, copies: dict[str, list[Record]], since: str) -> dict[str, set[int]]:
    """Give each file the rows that the table has of its content, under any name. Returns the pages so covered."""
    covered: dict[str, set[int]] = defaultdict(set)
    in_place = set()
    shut = {sha256 for sha256, files in copies.items() if files[0]["error"]}  # not even --redo trades text for an error
    with tempfile.TemporaryFile() as spool:  # all is read before any is replaced: two files may have swapped names
        with pq.ParquetWriter(spool, TABLE) as writer:
            for rows in itertools.chain(table.good_rows(copies.keys() - shut, since), table.good_rows(shut)):
                writer.write_table(rows)
                in_place |= {tuple(row.values()) for row in rows.select([*FILE.names, "sha256", "page"]).to_pylist()}
        for row in (row for batch in pq.ParquetFile(spool).iter_batches(100) for row in batch.to_pylist()):
            sha256, page = row["sha256"], row["page"]
            for file in copies[sha256] if page not in covered[sha256] else ():
                file["page_count"] = row["page_count"]
                if (*(file[name] for name in FILE.names), sha256, page) not in in_place:
                    table.add(row | {name: file[name] for name in FILE.names})
            covered[sha256].add(page)
    for file in (file for sha256 in shut if since and covered[sha256] for file in copies[sha256]):
        say(f"Kept the old rows of {file['path']}: {file['error']}")
    return covered


def stream_rows(remaining: Callable[[], DataFrame]) -> Iterator[Record]:
    """Rows as they are made. A Sail cluster cannot retry a task that has sent some, so start a job on what remains."""
    for attempts_left in reversed(range(ATTEMPTS)):
        try:
            yield from (row.asDict(recursive=True) for row in remaining().toLocalIterator())
            return
        except PySparkException as error:
            if not attempts_left or "a different attempt" not in str(error):
                raise


def plan_pages(table: PagesTable, copies: dict[str, list[Record]], since: str) -> dict[str, set[int]]:
    """The pages to read, of one file for each content. Files that stay shut get their error row."""
    covered, missing = reuse_rows(table, copies, since), {}
    for sha256, files in copies.items():
        if page_count := files[0]["page_count"]:
            missing[files[0]["path"]] = set(range(1, page_count + 1)) - covered[sha256]
        else:
            for file in files:
                table.add(file | {"page": None, "status": "error"})
    return missing


def update_table(spark: SparkSession, table: PagesTable, files: list[Record], options: argparse.Namespace) -> int:
    """Read what the table lacks of these files. Returns the number of pages read."""
    reader, workers = choose_reader(options.reader), options.workers
    since = table.begin_redo((list(map(absolute, options.inputs)), options.ocr, reader.name)) if options.redo else ""
    columns = ["path", "status", "size", "modified", "page_count"]
    table.frame(spark, columns, options.remote, since).createOrReplaceTempView("stored")
    spark.createDataFrame(pa.Table.from_pylist(files, FILE)).createOrReplaceTempView("files")
    paths = {row.path for row in spark.sql(UNREAD_FILES).collect()}
    # New names go first: one may be the new home of rows that a changed file is about to lose.
    known = set().union(*table.keys.values())
    unread = sorted((file for file in files if file["path"] in paths), key=lambda file: file["path"] in known)
    files_seen = pages_seen = 0

    def inspection() -> DataFrame:
        listed = spark.createDataFrame([(path,) for path in batch], "path string")
        return inspect_files(listed.repartition(workers), options.password)

    def reading() -> DataFrame:
        work = spark.createDataFrame(deal(missing, workers), "path string, pages array<int>")
        return read_pages(work.repartition(workers), options.ocr, reader, options.password)

    with Progress("pages") as progress:
        for batch in in_rounds(unread):
            for content in stream_rows(inspection):
                batch[content["path"]] |= content
            copies = defaultdict(list)
            for file in batch.values():
                copies[file["sha256"] or file["path"]].append(file)
            missing = plan_pages(table, copies, since)
            files_seen, pages_seen = files_seen + len(batch), pages_seen + sum(map(len, missing.values()))
            progress.total = pages_seen * len(unread) // files_seen  # an estimate until the last round
            for page in stream_rows(reading) if any(missing.values()) else ():
                missing[page["path"]].discard(page["page"])
                for file in copies[batch[page["path"]]["sha256"]]:
                    table.add(file | page | {"path": file["path"]})
                progress.update()
            table.save()
    if options.redo:
        table.end_redo()
    return pages_seen


# Reports, in Spark SQL

SCORES = """
    WITH plain AS (
        SELECT path, file, page, status, lines, confidence, error, text, truth,
               transform(array(coalesce(text, ''), truth),
                         t -> trim(regexp_replace(translate(lower(t), :fancy, :plain), :spaces, ' '))) AS texts
        FROM pages LEFT JOIN truth ON path = truth_path AND coalesce(page, 0) = truth_page
    ), compared AS (
        SELECT *, greatest(length(texts[1]), 1) AS true_length,
               transform(texts, t -> array_join(array_sort(split(t, ' ')), ' ')) AS sorted,
               transform(texts, t -> array_distinct(regexp_extract_all(regexp_replace(t, :unspaced, ' $1 '), :word, 0)))
                   AS words
        FROM plain
    )
    SELECT path, file, page, status, lines, confidence,
           levenshtein(texts[0], texts[1]) / true_length AS cer,
           levenshtein(sorted[0], sorted[1]) / true_length AS cer_sorted_words,
           CASE WHEN size(words[1]) > 0 THEN size(array_intersect(words[1], words[0])) / size(words[1]) END
               AS word_recall,
           error, text, truth
    FROM compared
"""
SCORING_PATTERNS = {
    "fancy": "‘’‚‛“”„‟«»‐‑‒–—―−",
    "plain": "''''" + '""""""' + "-------",
    "spaces": r"[\s\p{Z}]+",
    "word": r"[\p{L}\p{M}\p{N}]+",
    "unspaced": "([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff])",  # Thai, Lao, Japanese, Chinese: a sign counts as a word
}


def show(frame: DataFrame) -> None:
    def cell(value: object) -> str:
        return f"{value:.3f}" if isinstance(value, float) else printable("" if value is None else value)

    rows = [frame.columns, *([cell(value) for value in row] for row in frame.collect())]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print(*("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows), sep="\n", end="\n\n")


def text_names(files: list[Record], inputs: Sequence[str]) -> dict[str, str]:
    """Each PDF's .txt name, in folders that mirror those beneath the inputs."""

    def rooted(path: str) -> str:
        return posixpath.normpath("/" + path.replace(":/", "/").lstrip("/"))

    folders = [given for given in map(absolute, inputs) if filesystem(given).isdir(given)]
    root = posixpath.commonpath(map(rooted, {*folders, *(posixpath.dirname(file["path"]) for file in files)}))
    names, taken = {}, set()
    for file in files:
        name = posixpath.splitext(rooted(file["path"]).removeprefix(root).lstrip("/"))[0]
        while name.lower() in taken:  # a.pdf beside a.PDF
            name += "_"
        taken.add(name.lower())
        names[file["path"]] = f"{name}.txt"
    return names


def load_truth(folder: Path, names: dict[str, str]) -> pa.Table:
    rows, namesakes = [], Counter(map(posixpath.basename, names.values()))
    for path, name in names.items():
        flat = posixpath.basename(name)
        if (file := folder / name).is_file() or (namesakes[flat] == 1 and (file := folder / flat).is_file()):
            text = charset_normalizer.from_path(file, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
            if text is None:
                raise Refusal(f"{file} is not text: save it as UTF-8")
            pages = [str(text), *str(text).split("\f")]  # page 0, the whole, is what a file that stays shut has lost
            rows += [{"truth_path": path, "truth_page": n, "truth": clean_text(page)} for n, page in enumerate(pages)]
    if not rows:
        raise Refusal(f"{folder} has no transcription of these PDFs, such as {next(iter(names.values()), '')}")
    return pa.Table.from_pylist(rows)


def print_scores(spark: SparkSession, truth: pa.Table) -> None:
    spark.createDataFrame(truth).createOrReplaceTempView("truth")
    # Sail caches nothing, so fetch the scores once instead of computing them for each query.
    scores = spark.createDataFrame(spark.sql(SCORES, args=SCORING_PATTERNS).toArrow())
    scores.createOrReplaceTempView("scores")
    show(scores.orderBy("path", "page").drop("path", "text", "truth"))
    for worst in spark.sql("SELECT * FROM scores WHERE cer > 0 ORDER BY cer DESC, path, page LIMIT 1").collect():
        print(printable(f"Worst page: {worst.file}, page {worst.page}"))
        lines = itertools.zip_longest((worst.text or "").split("\n"), worst.truth.split("\n"), fillvalue="")
        show(spark.createDataFrame(list(lines), "read string, transcription string"))
    by_status = """
        SELECT status, count(*) AS pages, avg(cer) AS mean_character_error_rate, avg(word_recall) AS mean_word_recall
        FROM scores GROUP BY status ORDER BY status
    """
    show(spark.sql(by_status))


def write_texts(spark: SparkSession, folder: Path, names: dict[str, str]) -> None:
    pages = spark.sql("SELECT path, text FROM pages WHERE page IS NOT NULL ORDER BY path, page").toLocalIterator()
    for path, rows in itertools.groupby(pages, lambda row: row.path):
        file = folder / names[path]
        file.parent.mkdir(parents=True, exist_ok=True)
        text = "\f".join(row.text or "" for row in rows).encode()
        if file.parent == Path(path).parent and file.exists() and file.read_bytes() != text:  # it may be someone's own
            say(f"Kept {file}, which differs from what was read: delete it to have it written.")
        else:
            file.write_bytes(text)


def print_summary(spark: SparkSession) -> None:
    show(spark.sql("SELECT status, source, count(*) AS pages FROM pages GROUP BY status, source ORDER BY 1, 2"))
    errors = spark.sql("SELECT file, page, error FROM pages WHERE status = 'error' ORDER BY path, page LIMIT 10")
    if not errors.isEmpty():
        show(errors)


# The command line


def run(options: argparse.Namespace, cleanup: ExitStack) -> None:
    files = list_pdfs(options.inputs, options.exclude)
    names = text_names(files, options.inputs) if options.text or options.truth else {}
    truth = load_truth(options.truth, names) if options.truth else None
    spark = start_spark(options.remote, cleanup)
    table = PagesTable(options.out or cleanup.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
    cleanup.callback(table.save)
    threading.Thread(target=keep_watch, args=(table, cleanup), daemon=True).start()

    pages_read = update_table(spark, table, files, options)
    say(f"Pages read: {pages_read:,}. Files: {len(files):,}.")
    if options.prune:
        gone = gone_from(options.inputs, set().union(*table.keys.values()) - {file["path"] for file in files})
        table.remove(gone)
        say(f"Files pruned: {len(gone):,}.")

    columns = ["path", "file", "page", "status", "source", "lines", "confidence", "error", *(["text"] if names else [])]
    pages = table.frame(spark, columns, options.remote)
    pages.join(spark.table("files"), "path", "left_semi").createOrReplaceTempView("pages")
    if options.text:
        write_texts(spark, options.text, names)
    if truth:
        print_scores(spark, truth)
    print_summary(spark)


def parse_arguments() -> argparse.Namespace:
    def folder(text: str) -> Path:
        if not text or "://" in text:
            raise argparse.ArgumentTypeError("must be a local folder")
        return Path(absolute(text))

    parser = argparse.ArgumentParser(description="Turn PDFs into a Parquet table with one row per page.")
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help="a file, folder, glob or URL; none: the samples")
    parser.add_argument("--out", metavar="PAGES", help="the folder or URL of the pages table")
    parser.add_argument("--ocr", choices=["auto", "always", "never"], default="auto", help="auto decides page by page")
    parser.add_argument("--reader", choices=["tuned", "plain"], help="default: tuned, if it lies beside this script")
    add_password_argument(parser)
    parser.add_argument("--exclude", action="append", default=[], metavar="GLOB", help="leave out such paths or names")
    parser.add_argument("--redo", action="store_true", help="read the inputs again, even if the table has them")
    parser.add_argument("--prune", action="store_true", help="remove the rows of files gone from beneath the inputs")
    parser.add_argument("--truth", type=folder, metavar="FOLDER", help="score against one .txt per PDF")
    parser.add_argument("--text", type=folder, metavar="FOLDER", help="also write one .txt per PDF")
    add_engine_arguments(parser)
    options = parser.parse_intermixed_args()
    if not options.inputs:
        if not SAMPLES.is_dir():
            parser.error("the samples do not lie beside this script: give an INPUT and --out")
        options.inputs, options.truth = [str(SAMPLES)], options.truth or SAMPLES
    elif not options.out:
        parser.error("--out is needed: the folder for the pages table")
    if options.text and options.text == options.truth:
        parser.error("--text would overwrite the transcriptions in --truth")
    if options.text and options.out and options.text.is_relative_to(absolute(options.out)):
        parser.error("--text must lie outside --out, which holds nothing but the table")
    return options


def main() -> None:
    options = parse_arguments()
    run_command(lambda cleanup: run(options, cleanup))


if __name__ == "__main__":
    main()

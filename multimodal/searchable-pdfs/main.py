# /// script
# requires-python = ">=3.11,<3.15"
# dependencies = [
#     "fonttools==4.69.1",
#     "fsspec==2026.9.0",
#     "pikepdf==10.13.0.post1",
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
"""Write a copy of each PDF in a pages table, with the words that OCR read hidden over the scanned pages.

    uv run main.py pages --out searchable

Spark SQL gathers each file's pages into one row. A mapInArrow UDF opens the file, removes any old hidden text,
writes the new, and saves the copy. No OCR runs here, and no picture is decoded. With no arguments, it makes a small
scan and shows what a search finds in it before and after.

To change what is done to a PDF, replace `add_text`.
"""

import argparse
import hashlib
import io
import itertools
import json
import math
import os
import re
import signal
import socket
import statistics
import sys
import tempfile
import threading
import types
import uuid
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, NoReturn
from unicodedata import normalize
from urllib.parse import urlsplit
from urllib.request import url2pathname

import fsspec
import pikepdf
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pypdfium2 as pdfium
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pikepdf import Dictionary, Matrix, Name, Rectangle
from PIL import Image, ImageDraw, ImageFont
from pyspark import cloudpickle
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema
from tqdm import tqdm

__all__ = ["main"]

FORMAT_VERSION = 1  # the newest pages table that this script reads
COLUMNS = ["path", "page", "status", "source", "text", "error", "words", "size", "modified", "sha256"]
CHANGED = "the file has changed since it was read: run the OCR again"
ROUND_PAGES = 2_000  # the engine holds all the words of a round in memory, some 30 kB a page
ATTEMPTS = 3  # at a round that loses a task
GLYPH_WIDTH, GLYPH_DESCENT = 0.5, 0.2  # ems; the hidden font's one glyph is a rectangle, one em high
LEVEL_WITHIN = 10  # degrees; such words are written level, each in its own place, as Poppler cuts slanted ones apart
SAME_SIZE = 0.3  # the ink of lines in one size of type varies this much in height
EM_PER_HEIGHT = 1.15  # type is a little larger than its ink
WORD_GAP = 0.2  # ems; viewers run closer words together, whatever space characters lie between them
GRID = 10_000  # steps along a page's longer side: positions are short, and as exact on a stamp as on a poster

# Each copy ends with this comment and a fingerprint of what it was made from. That is all the state there is: it tells
# a finished copy from a stale one, and both from a file that is not ours to replace. The 1 is the stamp's format.
STAMP = b"%sail-pdf-searchable 1 "

OPAQUE = {"/ca": 1, "/BM": "/Normal", "/SMask": "/None"}  # the settings under which paint hides what is beneath
TEXT_OPERATORS = {"Tj", "TJ", "'", '"'}
NEW_LINE_OPERATORS = {"BT", "Td", "TD", "Tm", "T*", "'", '"'}

Record = dict[str, Any]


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


# Removing an old hidden layer


class Graphics(NamedTuple):
    """As much of PDF's graphics state as decides whether text can be seen."""

    text_mode: int = 0
    transparent: bool = False
    covered: bool = False  # a picture is painted over it later
    opaque: bool = True  # nothing has clipped or blended what is painted now
    matrix: Matrix = Matrix()


def follow_graphics(instructions: list[Any], resources: Any, state: Graphics) -> Iterator[Graphics]:
    """The state in which each instruction runs."""
    saved = []
    for operands, operator in instructions:
        match str(operator), list(operands):
            case "q", _:
                saved.append(state)
            case "Q", _ if saved:
                state = saved.pop()
            case "Tr", [mode]:
                state = state._replace(text_mode=int(mode))
            case "cm", [_, _, _, _, _, _] as numbers:
                state = state._replace(matrix=Matrix(*map(float, numbers)) @ state.matrix)
            case "gs", [name]:
                settings = resources.get("/ExtGState", {}).get(name, {})
                if "/ca" in settings:
                    state = state._replace(transparent=settings["/ca"] == 0)
                if any(settings.get(key, plain) != plain for key, plain in OPAQUE.items()):
                    state = state._replace(opaque=False)
            case ("W" | "W*", _) | ("BDC", [Name.OC, _]):
                state = state._replace(opaque=False)
        yield state


def covers(picture: Any, state: Graphics, sheet: Rectangle) -> bool:
    """Whether this object is a picture that hides everything drawn before it, as in "text under the image"."""
    see_through = any(picture.get(key) for key in ("/ImageMask", "/SMaskInData"))
    if picture.get("/Subtype") != "/Image" or see_through or any(key in picture for key in ("/SMask", "/Mask", "/OC")):
        return False
    a, b, c, d, _, _ = state.matrix.shorthand
    square = a == d == 0 or b == c == 0
    inset = Rectangle(sheet.llx + 1, sheet.lly + 1, sheet.urx - 1, sheet.ury - 1)
    return state.opaque and square and inset.width > 0 and inset <= state.matrix.transform(Rectangle(0, 0, 1, 1))


def without_hidden_text(
    pdf: pikepdf.Pdf,
    content: Any,
    resources: Any,
    start: Graphics,
    sheet: Rectangle,
    parents: tuple[Any, ...] = (),
) -> bytes | None:
    """The content of a page or form less its hidden text, or None if it has none. Adds to `resources`."""
    instructions = pikepdf.parse_content_stream(content)
    states = follow_graphics(instructions, resources, start)
    kept: list[Any] = []
    changed = covered = visible_text_follows = False
    # Backwards, because whether text can go depends on what comes after it.
    for instruction, state in reversed(list(zip(instructions, states, strict=True))):
        operands, operator = instruction.operands, str(instruction.operator)
        state = state._replace(covered=state.covered or covered)
        replacement = None
        if operator in TEXT_OPERATORS:
            # Modes 4 to 7 clip later drawing, so even unseen they change the picture.
            unseen = state.text_mode == 3 or (state.text_mode == 0 and state.transparent)
            if not (unseen or (state.covered and state.text_mode < 4)):
                visible_text_follows = True
            elif visible_text_follows:
                # Its width places the visible text, so it stays, and reads as a space.
                replacement = [([Name.Span, Dictionary(ActualText=" ")], "BDC"), instruction, ([], "EMC")]
            else:
                spacing = [([operands[0]], "Tw"), ([operands[1]], "Tc")] if operator == '"' else []
                replacement = [*spacing, ([], "T*")] if operator in NEW_LINE_OPERATORS else []
        elif operator == "Do" and (drawn := resources.get("/XObject", {}).get(operands[0])) is not None:
            covered = covered or covers(drawn, state, sheet)
            if drawn.get("/Subtype") == "/Form" and drawn.objgen not in parents:
                inner = own_copy(pdf, drawn.get("/Resources", resources))
                inside = state._replace(opaque=False)
                cleaned = without_hidden_text(pdf, drawn, inner, inside, sheet, (*parents, drawn.objgen))
                if cleaned is not None:
                    form = deflated(pdf, cleaned, Resources=inner)
                    for key in drawn.keys() - form.keys() - {"/DecodeParms", "/Length"}:
                        form[key] = drawn[key]
                    replacement = [([add_resource(resources, "/XObject", form)], "Do")]
        visible_text_follows = visible_text_follows and operator not in NEW_LINE_OPERATORS
        changed = changed or replacement is not None
        kept.extend([instruction] if replacement is None else reversed(replacement))
    return pikepdf.unparse_content_stream(kept[::-1]) if changed else None


def own_copy(pdf: pikepdf.Pdf, resources: Any) -> Dictionary:
    """Pages share resources, and what is added for one must not reach the others."""
    for kind, entries in list(resources.items()):
        if isinstance(entries, Dictionary) and not entries.is_indirect:
            resources[kind] = pdf.make_indirect(entries)  # or each page would repeat a whole book's list of pictures
    return Dictionary({kind: entries for kind, entries in resources.items() if entries is not None})


def add_resource(resources: Dictionary, kind: str, resource: Any) -> Name:
    entries = dict(resources.get(kind, {}).items())
    name = next(f"/Ocr{number}" for number in itertools.count() if f"/Ocr{number}" not in entries)
    resources[kind] = Dictionary(entries | {name: resource})
    return Name(name)


def deflated(pdf: pikepdf.Pdf, data: bytes, **entries: Any) -> pikepdf.Stream:
    return pdf.make_stream(zlib.compress(data, 9), Filter=Name.FlateDecode, **entries)


# Writing the new one


def hidden_font(pdf: pikepdf.Pdf, codes: dict[str, int]) -> Dictionary:
    """A font that draws every character as the same rectangle, and tells viewers which character each code is.

    It is embedded and its glyph has an outline, because PDFium drops text that covers no area.
    """
    width, bottom, top = round(1000 * GLYPH_WIDTH), round(-1000 * GLYPH_DESCENT), round(1000 * (1 - GLYPH_DESCENT))
    pen = TTGlyphPen(None)
    pen.moveTo((0, bottom))
    for corner in (0, top), (width, top), (width, bottom):
        pen.lineTo(corner)
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", "box"], pen.glyph())
    builder = FontBuilder(unitsPerEm=1000)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (width, 0)))
    builder.setupHorizontalHeader(ascent=top, descent=bottom)
    builder.setupNameTable({"familyName": "Hidden", "styleName": "Regular", "psName": "Hidden"})
    builder.setupPost()
    builder.save(program := io.BytesIO())

    pairs = [f"<{code:04x}> <{character.encode('utf-16-be').hex()}>" for character, code in codes.items()]
    blocks = [pairs[start : start + 100] for start in range(0, len(pairs), 100)]  # a CMap's limit
    to_unicode = [
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapName /Hidden def /CMapType 2 def",
        "1 begincodespacerange <0000> <ffff> endcodespacerange",
        *("\n".join([f"{len(block)} beginbfchar", *block, "endbfchar"]) for block in blocks),
        "endcmap CMapName currentdict /CMap defineresource pop end end",
    ]
    descriptor = Dictionary(
        Type=Name.FontDescriptor,
        FontName=Name.Hidden,
        Flags=4,
        FontBBox=[0, bottom, width, top],
        ItalicAngle=0,
        Ascent=top,
        Descent=bottom,
        CapHeight=top,
        StemV=80,
        FontFile2=deflated(pdf, program.getvalue(), Length1=len(program.getvalue())),
    )
    shapes = Dictionary(
        Type=Name.Font,
        Subtype=Name.CIDFontType2,
        BaseFont=Name.Hidden,
        CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
        CIDToGIDMap=deflated(pdf, b"\0\1" * (len(codes) + 1)),
        DW=width,
        FontDescriptor=pdf.make_indirect(descriptor),
    )
    font = Dictionary(
        Type=Name.Font,
        Subtype=Name.Type0,
        BaseFont=Name.Hidden,
        Encoding=Name("/Identity-H"),
        DescendantFonts=[pdf.make_indirect(shapes)],
        ToUnicode=deflated(pdf, "\n".join(to_unicode).encode()),
    )
    return pdf.make_indirect(font)


class Run(NamedTuple):
    """Text to stretch over a rectangle, which is turned clockwise by `angle` about its centre."""

    text: str
    x: float
    y: float
    length: float
    size: float
    angle: float

    def distance_to(self, other: "Run") -> float:
        """From centre to centre, in the direction of the writing."""
        turn = math.radians(self.angle)
        return (other.x - self.x) * math.cos(turn) + (other.y - self.y) * math.sin(turn)

    def moved(self, ahead: float, up: float = 0) -> "Run":
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        return self._replace(x=self.x + ahead * cos + up * sin, y=self.y + ahead * sin - up * cos)

    def extended(self, text: str, length: float) -> "Run":
        return self.moved(length / 2)._replace(text=self.text + text, length=self.length + length)


def word_run(word: Record) -> Run:
    """The table has the upright box around a slanted word. This finds the word's own rectangle inside it."""
    text, width, height, angle = word["text"], word["width"], word["height"], word["angle"]
    cos, sin = abs(math.cos(math.radians(angle))), abs(math.sin(math.radians(angle)))
    length = size = 0.0
    if abs(determinant := cos**2 - sin**2) > 0.1:
        length, size = (width * cos - height * sin) / determinant, (height * cos - width * sin) / determinant
    if min(length, size) <= 0:  # near 45 degrees every word's box is a square, so assume letters of common width
        size = (width + height) / (cos + sin) / (1 + GLYPH_WIDTH * len(text))
        length = size * GLYPH_WIDTH * len(text)
    level = 90 * round(angle / 90)
    angle = level if abs(angle - level) <= LEVEL_WITHIN else angle
    return Run(text, word["x"] + width / 2, word["y"] + height / 2, length, size, angle)


def line_runs(words: list[Record], page_text: str, usual_size: float) -> Iterator[Run]:
    """One line's words and the spaces between them.

    PDFium sorts pieces of text from left to right for as long as they start at about the same height. That would
    reverse an upside-down line and shuffle skewed ones, so there a raised space follows to keep the order as written.
    """
    # Poppler takes a change of size for the end of a paragraph, and then mixes up columns.
    run, *rest = (
        run._replace(size=EM_PER_HEIGHT * usual_size) if abs(run.size / usual_size - 1) < SAME_SIZE else run
        for run in map(word_run, words)
    )
    for before, following in zip(words, [*rest, None], strict=True):
        upside_down = abs(run.angle) > 90
        room = run.size
        if following:
            room = run.distance_to(following) - (run.length + following.length) / 2
            if unspaced(before["text"], following.text, page_text) and abs(room) < run.size:
                if upside_down:
                    run = run.extended(following.text, room + following.length)
                else:
                    yield run
                    run = following
                continue
        cut = min(max(WORD_GAP * run.size - room, 0), run.length / 2)
        run = run.moved(-cut / 2)._replace(length=run.length - cut)
        if following and not upside_down:
            yield run.extended(" ", run.length / len(run.text))
        else:
            yield run
            # At a line's end the space is also tiny, so that even a small step to the next line counts as one.
            rise, size = (0.45, run.size) if following else (0.17, run.size / 20)
            yield run.moved(run.length / 2, rise * run.size)._replace(text=" ", length=run.size / 50, size=size)
        run = following or run


def text_layer(
    words: list[Record], page_text: str, view: Matrix, unit: float, font: Name, codes: dict[str, int]
) -> bytes:
    """Instructions that write the words in text mode 3, which paints nothing."""
    usual_size = statistics.median([word_run(word).size for word in words] or [0]) or unit
    instructions = [f"q {(Matrix().scaled(unit, unit) @ view).encode().decode()} cm BT 3 Tr {font} 1 Tf"]
    for _, line in itertools.groupby(words, key=lambda word: word["line"]):
        for run in line_runs(list(line), page_text, usual_size):
            cos, sin = math.cos(math.radians(run.angle)), math.sin(math.radians(run.angle))
            stretch, size = max(run.length / len(run.text) / GLYPH_WIDTH / unit, 1), max(run.size / unit, 1)
            start = run.moved(-run.length / 2, up=(GLYPH_DESCENT - 0.5) * run.size)
            shape = " ".join(f"{round(n, 1) + 0:g}" for n in (stretch * cos, stretch * sin, size * sin, -size * cos))
            encoded = "".join(f"{codes[character]:04x}" for character in run.text)
            instructions.append(f"{shape} {start.x / unit:.0f} {start.y / unit:.0f} Tm<{encoded}>Tj")
    return "\n".join([*instructions, "ET Q\n"]).encode()


def view_to_page(page: pdfium.PdfPage) -> Matrix:
    """From the table's coordinates, which start at the top left of what a viewer shows, to the PDF's own."""
    left, bottom, right, top = page.get_bbox()
    return {
        0: Matrix(1, 0, 0, -1, left, top),
        90: Matrix(0, 1, 1, 0, left, bottom),
        180: Matrix(-1, 0, 0, 1, right, bottom),
        270: Matrix(0, -1, -1, 0, right, top),
    }[page.get_rotation()]


def already_there(word: Record, text: pdfium.PdfTextPage, view: Matrix) -> bool:
    """OCR also reads real text, such as a stamp on a scan. Written again, it would be found twice."""
    box = view.transform(Rectangle(word["x"], word["y"], word["x"] + word["width"], word["y"] + word["height"]))
    there = text.get_text_bounded(box.llx, box.lly, box.urx, box.ury)
    return normalize("NFKC", word["text"]).casefold() in normalize("NFKC", there).casefold()


def add_text(pdf: pikepdf.Pdf, scans: pa.StructArray) -> None:
    """Replace the hidden text of these pages, each a `page` with its `text` and `words`, by what OCR read."""
    sheets = list(pdf.pages)
    for number in scans.field("page").to_pylist():
        page = sheets[number - 1]
        page.Resources = own_copy(pdf, page.obj.get("/Resources", {}))
        sheet = Matrix().transform(Rectangle(*map(float, page.mediabox)))  # whichever two corners it names
        cleaned = without_hidden_text(pdf, page, page.Resources, Graphics(), sheet)
        if cleaned is not None:
            page.Contents = deflated(pdf, cleaned)

    characters = "".join(scans.field("words").flatten().field("text").unique().to_pylist())
    codes = {character: code for code, character in enumerate(sorted({" ", *characters}), start=1)}
    font = hidden_font(pdf, codes)
    pdf.save(without_old_layers := io.BytesIO(), compress_streams=False, fix_metadata_version=False)
    with process_lock("pdfium"), pdfium.PdfDocument(without_old_layers.getvalue()) as viewer:
        for row in (scan.as_py() for scan in scans):
            with closing(viewer[row["page"] - 1]) as shown, closing(shown.get_textpage()) as text:
                view, unit = view_to_page(shown), max(shown.get_size()) / GRID
                words = [word for word in row["words"] if word["text"].strip()]
                if text.count_chars():
                    words = [word for word in words if not already_there(word, text, view)]
            page = sheets[row["page"] - 1]
            layer = text_layer(words, row["text"], view, unit, add_resource(page.Resources, "/Font", font), codes)
            # In front, it starts from a clean graphics state, whatever the page's own content leaves behind.
            page.contents_add(deflated(pdf, layer), prepend=True)


# One file


def unlock(original: bytes, passwords: Sequence[str]) -> pikepdf.Pdf:
    for password, encoding in itertools.product(["", *passwords], ["utf-8", "latin-1"]):  # new locks, and old ones
        with suppress(pikepdf.PasswordError):
            return pikepdf.open(io.BytesIO(original), password=password.encode(encoding, "replace"))
    raise Refusal("the file is locked: " + ("no password given opens it" if passwords else "it needs --password"))


def is_signed(pdf: pikepdf.Pdf) -> bool:
    dictionaries = (item for item in pdf.objects if isinstance(item, Dictionary))
    return any("/ByteRange" in item or (item.get("/FT") == "/Sig" and "/V" in item) for item in dictionaries)


def stamped(pdf: pikepdf.Pdf, original: bytes, fingerprint: str) -> bytes:
    """The PDF's bytes, under the lock that it came with."""
    # Streams are copied as they are, unless the file packs its objects: those packs must be compressed anew.
    packed = b"/ObjStm" in original
    pdf.save(saved := io.BytesIO(), encryption=pdf.is_encrypted, compress_streams=packed, fix_metadata_version=False)
    end = saved.getvalue().rindex(b"startxref")
    return b"".join([saved.getbuffer()[:end], STAMP, fingerprint.encode(), b"\n", saved.getbuffer()[end:]])


def stamp_of(path: str) -> str | None:
    """The fingerprint of a copy that nobody has edited since."""
    stamp = re.search(STAMP + rb"(\S+)\nstartxref\s+\d+\s+%%EOF\s*\Z", filesystem(path).cat_file(path, start=-200))
    return stamp[1].decode() if stamp else None


def write_copy(file: Record, pages: pa.ListScalar, passwords: Sequence[str]) -> tuple[str, list[str]]:
    """Returns whether the copy was `written`, `kept` or `unwritten`, and what the user should know about it."""
    path, target = file["path"], file["target"]
    if file["error"]:
        raise Refusal(f"it was not read: {file['error']}")
    if ".." in target.split("/"):  # an object's key can hold that
        raise Refusal("its copy would lie outside --out")
    check_source(file)
    exists = filesystem(target).exists(target)
    stamp = stamp_of(target) if exists else None
    if stamp == file["fingerprint"]:
        return "kept", []
    original = filesystem(path).cat_file(path)
    if hashlib.sha256(original).hexdigest() != file["sha256"]:
        raise Refusal(CHANGED)

    with unlock(original, passwords) as pdf:
        signed, scans, unread = is_signed(pdf), pages.values or [], len(pdf.pages) - file["pages_read"]
        as_it_is = signed and not len(scans)  # with nothing to add, the signature can hold
        if exists and not stamp:
            if as_it_is and filesystem(target).cat_file(target) == original:
                return "kept", []
            raise Refusal(f"{target} is in the way: this script did not write it, or it was edited since")
        if file["last_page"] > len(pdf.pages):
            raise Refusal("the file is damaged: not all its pages can be copied")
        if len(scans):
            add_text(pdf, scans)
        data = original if as_it_is else stamped(pdf, original, file["fingerprint"])
    try:
        write_whole(target, data)
    except OSError as error:
        return "unwritten", [f"cannot write {target}: {error.strerror or error}"]
    notes = ["the file is signed, and the signature no longer holds in the copy"] if signed and not as_it_is else []
    return "written", notes + [f"{unread:,} of its pages have not been read, and got no text"] * bool(unread)


# The UDF


def write_copies(files: DataFrame, passwords: Sequence[str]) -> DataFrame:
    """For each file: a `result`, which is `skipped` if the file is at fault, and a `note`."""

    def udf(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            # The words stay in Arrow until their page's turn: as Python objects they take ten times the memory.
            for file, pages in zip(batch.drop_columns("scans").to_pylist(), batch["scans"], strict=True):
                try:
                    result, notes = write_copy(file, pages, passwords)
                except ImportError:
                    raise  # the worker's fault, not the file's
                except Refusal as refusal:
                    result, notes = "skipped", [str(refusal)]
                except pikepdf.PdfError as error:
                    result, notes = "skipped", [f"the file is damaged: {str(error).rpartition(': ')[2]}"]
                except Exception as error:
                    result, notes = "skipped", [f"copying failed: {type(error).__name__}: {error}"]
                yield pa.RecordBatch.from_pylist([{"path": file["path"], "result": result, "note": "; ".join(notes)}])

    return files.mapInArrow(udf, "path string, result string, note string")


# The Spark pipeline

FILES = """
    SELECT path, target, sha256, max(size) AS size, max(modified) AS modified, max(page) AS last_page,
           max(CASE WHEN page IS NULL THEN error END) AS error,
           count_if(status NOT IN ('error', 'skipped')) AS pages_read,
           concat(sha256, '/', bit_xor(xxhash64(page, source, text, words))) AS fingerprint,
           collect_list(struct(page, text, words)) FILTER (WHERE source = 'ocr' AND size(words) > 0) AS scans
    FROM pages JOIN targets USING (path)
    GROUP BY path, target, sha256
"""


def mirror(paths: Sequence[str], root: str | None, out: str) -> dict[str, str]:
    """Where each file's copy goes: beneath `out` as the file lies beneath `root`, or the folder that all share."""
    if root:
        prefix = root.rstrip("/") + "/"
        if outside := [path for path in paths if not path.startswith(prefix)]:
            raise Refusal(f"{outside[0]} does not lie beneath --root")
    else:
        prefix = shared_folder(paths)
    # With no folder in common, "s3://" and "C:/" become folders themselves.
    targets = {path: f"{out}/" + re.sub(r"^/|^(\w+):/+", r"\1/", path[len(prefix) :]).lstrip("/") for path in paths}
    if originals := targets.keys() & set(targets.values()):
        raise Refusal(
            f"a copy would replace {min(originals)}, which the table lists as an original: choose another --out"
        )
    return targets


def rounds_of(page_counts: dict[str, int]) -> Iterator[list[str]]:
    paths: list[str] = []
    pages = 0
    for path in sorted(page_counts):
        if paths and pages + page_counts[path] > ROUND_PAGES:
            yield paths
            paths, pages = [], 0
        paths.append(path)
        pages += page_counts[path]
    if paths:
        yield paths


def results_of(job: DataFrame) -> Iterator[Record]:
    """The rows as they come. A Sail cluster does not retry a task that has sent some, so start such a job anew."""
    for attempts_left in reversed(range(ATTEMPTS)):
        try:
            yield from (row.asDict() for row in job.toLocalIterator())
            return
        except PySparkException as error:
            if not attempts_left or "a different attempt" not in str(error):
                raise


def make_searchable(spark: SparkSession, table: StoredPages, options: argparse.Namespace) -> list[Record]:
    """Write the copies that are missing or stale. Returns each file's `path`, `result` and `note`."""
    page_counts = dict(map(tuple, table.frame(spark, ["path"]).groupBy("path").count().collect()))
    targets = mirror(list(page_counts), options.root, options.out)
    results: dict[str, Record] = {}  # by path, as a task that the engine retries repeats its rows
    say(f"Files in the table: {len(targets):,}.")
    with Progress("files", len(targets)) as progress:
        for paths in rounds_of(page_counts):
            table.frame(spark, COLUMNS, path=paths).createOrReplaceTempView("pages")
            places = pa.table({"path": paths, "target": [targets[path] for path in paths]})
            spark.createDataFrame(places).createOrReplaceTempView("targets")
            for row in results_of(write_copies(spark.sql(FILES).repartition(options.workers), options.password)):
                results.setdefault(row["path"], row)
                progress.update(len(results) - progress.n)
    return [results[path] for path in sorted(results)]


# The command line


def draw_scan(path: Path, lines: list[str], sideways: bool) -> Record:
    """Save a picture of these lines as a PDF. Returns the row that OCR would make of it."""
    picture, font, words = Image.new("1", (600, 200), "white"), ImageFont.load_default(20), []
    for number, line in enumerate(lines, 1):
        x, y = 30.0, 40 * number
        for text in line.split():
            ImageDraw.Draw(picture).text((x, y), text, "black", font)
            length = font.getlength(text)
            box = (200 - y - 24, x, 24, length, 90.0) if sideways else (x, y, length, 24, 0.0)
            sides = dict(zip(["x", "y", "width", "height", "angle"], map(float, box), strict=True))
            words.append({"text": text, "line": number, **sides})
            x += font.getlength(f"{text} ")
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.rotate(-90 * sideways, expand=True).save(path)
    file = {"path": path.as_posix(), "size": path.stat().st_size, "modified": datetime.now(UTC)}
    page = {"page": 1, "status": "ok", "source": "ocr", "text": "\n".join(lines), "error": "", "words": words}
    return file | page | {"sha256": hashlib.sha256(path.read_bytes()).hexdigest()}


def demo(options: argparse.Namespace, cleanup: ExitStack) -> None:
    folder = Path(absolute(cleanup.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))))
    scans = {
        "letters/orchard.pdf": [
            "The orchard gave forty crates of pears this year,",
            "and the press is ready for them.",
        ],
        "receipts/sideways.pdf": ["Received: twelve crates of pears.", "Paid in full."],
    }
    rows = [draw_scan(folder / "scans" / name, lines, "sideways" in name) for name, lines in scans.items()]
    pq.write_to_dataset(pa.Table.from_pylist(rows), folder / "pages")
    options.pages, options.out = str(folder / "pages"), absolute(options.out or str(folder / "searchable"))
    run(options, cleanup)
    for name in scans:
        print(f"\n{name}")
        for label, place in ("scan", (folder / "scans").as_posix()), ("copy", options.out):
            with process_lock("pdfium"), pdfium.PdfDocument(filesystem(place).cat_file(f"{place}/{name}")) as pdf:
                text = pdf[0].get_textpage()
                print(f"  text of the {label}: {' '.join(text.get_text_range().split()) or '(none)'}")
                if hit := text.search("pears").get_next():
                    text.count_rects(*hit)
                    left, bottom, right, top = map(round, text.get_rect(0))
                    print(f'  "pears" is marked from x={left} to {right}, y={bottom} to {top}')


def run(options: argparse.Namespace, cleanup: ExitStack) -> None:
    table = StoredPages(options.pages, bool(options.remote))
    if f"{options.out}/".startswith(f"{table.url}/"):
        raise Refusal("--out must lie outside the pages table, which holds nothing but the table")
    if filesystem(options.out).isfile(options.out):
        raise Refusal(f"{options.out} is a file: give --out a folder")
    results = make_searchable(start_spark(options.remote, cleanup), table, options)
    for row in results:
        if row["note"]:
            print(printable(f"{row['result'].capitalize()}: {row['path']}: {row['note']}"))
    counts = Counter(row["result"] for row in results)
    print(f"Copies written: {counts['written']:,}. Already done: {counts['kept']:,}. Skipped: {counts['skipped']:,}.")
    if counts["unwritten"]:
        raise Refusal(f"copies that could not be written: {counts['unwritten']:,}. The same command resumes.")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Write copies of scanned PDFs in which text can be found and selected."
    )
    parser.add_argument("pages", nargs="?", metavar="PAGES", help="the folder or URL of a pages table; none: a sample")
    parser.add_argument("--out", type=absolute, metavar="FOLDER", help="the folder or URL for the copies")
    parser.add_argument("--root", type=absolute, metavar="FOLDER", help="what --out mirrors; default: the PDFs' folder")
    add_password_argument(parser)
    add_engine_arguments(parser)
    options = parser.parse_args()
    if options.pages is not None and not options.out:
        parser.error("--out is needed: the folder for the copies")
    return options


def main() -> None:
    options = parse_arguments()
    run_command(lambda cleanup: (demo if options.pages is None else run)(options, cleanup))


if __name__ == "__main__":
    main()

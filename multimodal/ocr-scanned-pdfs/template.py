# /// script
# requires-python = ">=3.11,<3.15"
# dependencies = [
#     "charset-normalizer==3.5.3", "numpy==2.4.6", "onnxruntime==1.32.0", "opencv-python-headless==5.0.0.93",
#     "pillow==13.0.0", "psutil==7.2.2", "pyarrow==27.0.0", "pypdfium2==5.15.2", "pysail==0.7.2",
#     "pyspark-client==4.1.3", "rapidocr==3.10.0",
# ]
#
# [tool.uv]
# exclude-newer = "2026-12-25T00:00:00Z"
# ///
"""OCR scanned PDFs into a Parquet table on Sail, and score the result in Spark SQL.

    uv run template.py                      makes a few scans, and reads them
    uv run template.py scans --out pages    reads yours; NAME.txt beside NAME.pdf is its transcription

    files -> a mapInArrow UDF: render, OCR -> Parquet, a row for each page -> SQL: scores, the worst page

This file stands alone: copy it and change it. It leaves resuming, clusters, columns, turned pages and odd files to the
sail-pdf library.
"""

import argparse
import itertools
import os
import shutil
import signal
import sys
import tempfile
import threading
import types
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np
import psutil
import pyarrow as pa
import pypdfium2 as pdfium
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from pysail.spark import SparkConnectServer
from pyspark.sql import DataFrame
from pyspark.sql.connect.client import DefaultChannelBuilder
from pyspark.sql.connect.session import SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads this as it is imported
from rapidocr import RapidOCR

# 1. The input: the user's PDFs, or else some made scans with their transcriptions.

SAMPLES = {  # how blurred each is, and its pages
    "letter": (0.6, ["Dear Madam,\nThe ferry will not sail on Sunday.\nYour fare of 70 pence is enclosed.", ""]),
    "notice": (0.8, ["HARBOUR NOTICE\nThe north quay is closed until 12 May.\nBoats may moor at the steps."]),
    "ticket": (0.8, ["Heron Point and back\nValid on the day of issue\nNo dogs"]),
}


def write_samples(folder: Path) -> Path:
    for name, (blur, pages) in SAMPLES.items():
        pictures = [Image.new("L", (900, 300), 235) for _ in pages]
        for picture, text in zip(pictures, pages, strict=True):
            printed = text.removesuffix("No dogs")  # torn off, so that there is a worst page
            ImageDraw.Draw(picture).text((50, 50), printed, 30, ImageFont.load_default(36), spacing=24)
        first, *others = (picture.filter(ImageFilter.GaussianBlur(blur)) for picture in pictures)
        first.save(folder / f"{name}.pdf", resolution=150, save_all=True, append_images=others)
        (folder / f"{name}.txt").write_text("\f".join(pages), encoding="utf-8")
    (folder / "broken.pdf").write_text("This is no PDF.")
    return folder


def find_pdfs(inputs: list[Path]) -> list[Path]:
    found: set[Path] = set()
    for given in inputs:
        pdfs = [given] if given.is_file() else [file for file in given.rglob("*.[pP][dD][fF]") if not file.is_dir()]
        if not pdfs:
            sys.exit(f"error: no PDF at {given}")
        found.update(file.resolve() for file in pdfs)
    return sorted(found)


# 2. The engine: a Sail server inside this process. It speaks Spark Connect, so the client is plain PySpark.


def start_spark() -> tuple[SparkConnectServer, SparkSession]:
    os.environ.setdefault("RUST_LOG", "error")
    os.environ["no_grpc_proxy"] = "127.0.0.1"  # noqa: SIM112  (or gRPC sends even loopback through https_proxy)
    os.environ["SAIL_MODE"] = "local"  # a local cluster would open more ports
    server = SparkConnectServer("127.0.0.1", 0)
    server.start()
    host, port = server.listening_address
    channel = DefaultChannelBuilder(f"sc://{host}:{port}", [("grpc.client_idle_timeout_ms", 2**31 - 1)])  # never idle
    spark = SparkSession(channel)
    spark.sql("SELECT 1").collect()  # by now Sail has taken Ctrl-C for itself, and would wait for the UDFs
    signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    if sys.platform != "win32":
        close_port(port)
    return server, spark


def close_port(port: int) -> None:
    """Whoever connects to Sail can run code as you. We are connected now, so take its listening socket away."""
    sockets = psutil.Process().net_connections()
    (listener,) = (held for held in sockets if held.laddr.port == port and held.status == "LISTEN")
    os.dup2(os.open(os.devnull, os.O_RDONLY), listener.fd)
    sockets = psutil.Process().net_connections()
    clients = {held.raddr.port for held in sockets if held.laddr == listener.laddr and held.raddr}
    if clients - {held.laddr.port for held in sockets}:
        print("error: another program connected to Sail as it started", file=sys.stderr)
        os._exit(1)


def shared() -> Any:
    """UDFs run as threads, each with its own copy of our globals. What must be one per process lives here."""
    state = sys.modules.setdefault("ocr_template_state", types.ModuleType("ocr_template_state"))
    vars(state).setdefault("pdfium_lock", threading.Lock())  # PDFium must never run in two threads at once
    return state


# 3. The UDF: paths in, a row for each page out. Whatever fails becomes a row too.

PAGES = pa.schema(
    {
        "path": pa.string(),
        "file": pa.string(),
        "page": pa.int32(),  # null if the file does not open
        "status": pa.string(),  # ok, blank, unreadable or error
        "confidence": pa.float64(),
        "text": pa.string(),
        "error": pa.string(),
    }
)
PIXELS = 2e6  # A4 at 144 dpi; RapidOCR shrinks anything much larger
MIN_SCORE = 0.5  # lines that score less are mostly noise
INK = 64  # shades between the lightest and the darkest pixel; an empty sheet has fewer


def render(document: pdfium.PdfDocument, index: int) -> np.ndarray:
    with shared().pdfium_lock, closing(document[index]) as page:
        scale = (PIXELS / page.get_width() / page.get_height()) ** 0.5
        with closing(page.render(scale)) as bitmap:
            return bitmap.to_numpy()[..., :3].copy()  # BGR, as RapidOCR wants it


def read_picture(picture: np.ndarray, model: RapidOCR) -> dict[str, Any]:
    """OCR runs outside the lock, so the partitions read side by side."""
    found: Any = model(picture, text_score=0)
    lines = list(zip(getattr(found, "txts", None) or (), getattr(found, "scores", None) or (), strict=True))
    kept = [(text, score) for text, score in lines if score >= MIN_SCORE]
    if not kept:
        return {"status": "unreadable" if np.ptp(picture.mean(axis=2)) > INK else "blank", "text": ""}
    texts, scores = zip(*kept, strict=True)
    status = "ok" if 2 * len(kept) > len(lines) else "unreadable"
    return {"status": status, "text": "\n".join(texts), "confidence": float(np.mean(scores))}


def read_file(path: str, model: RapidOCR) -> Iterator[dict[str, Any]]:
    try:
        with shared().pdfium_lock:
            document = pdfium.PdfDocument(Path(path).read_bytes())
            document.init_forms()  # or the values in a form's fields are not drawn
            page_count = len(document)
    except (OSError, pdfium.PdfiumError) as error:
        yield {"status": "error", "error": str(error)}
        return
    try:
        for index in range(page_count):
            try:
                yield {"page": index + 1, **read_picture(render(document, index), model)}
            except Exception as error:
                yield {"page": index + 1, "status": "error", "error": str(error) or type(error).__name__}
    finally:
        with shared().pdfium_lock:  # the garbage collector would close it without the lock
            document.close()


def ocr(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """One call for each partition, so the model is loaded once for many files."""
    model = RapidOCR(params={"Global.log_level": "critical", "EngineConfig.onnxruntime.intra_op_num_threads": 1})
    for batch in batches:
        for path in batch["path"].to_pylist():
            rows = [{"path": path, "file": Path(path).name, **row} for row in read_file(path, model)]
            yield pa.RecordBatch.from_pylist(rows, PAGES)


def read_pages(spark: SparkSession, pdfs: list[Path], folder: Path) -> DataFrame:
    """Sail caches nothing, and runs a UDF again wherever its result is used. So write it, and read it back."""
    files = spark.createDataFrame(pa.table({"path": [pdf.as_posix() for pdf in pdfs]}))
    workers = min(len(pdfs), os.cpu_count() or 1, 8)  # Sail runs all partitions at once, and each takes 1 GB or more
    files.repartition(workers).mapInArrow(ocr, from_arrow_schema(PAGES)).write.parquet(str(folder))
    return spark.read.parquet(str(folder))


# 4. The table: plain Parquet. It replaces an earlier one of this template's, and nothing else.

PART = "ocr-template-*.parquet"


def check_out(out: Path) -> None:
    if out.is_file() or (out.is_dir() and set(out.glob("[!.]*")) - set(out.glob(PART))):
        sys.exit(f"error: {out} holds something that this template did not write: give --out a new folder")


def keep(written: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for old in out.glob(PART):
        old.unlink()
    for number, part in enumerate(written.glob("*.parquet")):
        shutil.copyfile(part, out / PART.replace("*", str(number)))


# 5. The scores, in SQL. `cer` is the edits needed to reach the transcription, over its length. If it falls once the
# words of both are sorted, the right words were read in the wrong order. Case and spacing do not count.

SCORES = r"""
    WITH plain AS (
        SELECT *, transform(array(coalesce(text, ''), truth), t -> trim(regexp_replace(lower(t), :spaces, ' '))) AS pair
        FROM pages LEFT JOIN truths USING (path, page)
    ), compared AS (
        SELECT *, greatest(length(pair[1]), 1) AS true_length,
               transform(pair, t -> array_join(array_sort(split(t, ' ')), ' ')) AS sorted,
               transform(pair, t -> array_distinct(regexp_extract_all(t, :word, 0))) AS words
        FROM plain
    )
    SELECT file, page, status, round(confidence, 2) AS confidence,
           round(levenshtein(pair[0], pair[1]) / true_length, 3) AS cer,
           round(levenshtein(sorted[0], sorted[1]) / true_length, 3) AS cer_sorted_words,
           round(size(array_intersect(words[1], words[0])) / nullif(size(words[1]), 0), 3) AS word_recall,
           error, text, truth
    FROM compared ORDER BY path, page
"""
TRUTHS = pa.schema({"path": pa.string(), "page": pa.int32(), "truth": pa.string()})


def load_truths(pdfs: list[Path]) -> pa.Table:
    """A transcription's pages are separated by form feeds."""
    rows = []
    for pdf in pdfs:
        if (file := pdf.with_suffix(".txt")).is_file():
            text = charset_normalizer.from_path(file, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
            pages = enumerate(str(text).split("\f"), 1) if text is not None else sys.exit(f"error: {file} is not text")
            rows += [{"path": pdf.as_posix(), "page": number, "truth": page} for number, page in pages]
    return pa.Table.from_pylist(rows, TRUTHS)


def print_table(rows: Iterable[Iterable[object]]) -> None:
    def cell(value: object) -> str:  # a file's name or text must not command the terminal
        return "".join(sign if sign.isprintable() else " " for sign in ("" if value is None else str(value)))

    lines = [list(map(cell, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print(*("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines), sep="\n", end="\n\n")


def report(spark: SparkSession, pages: DataFrame, truths: pa.Table) -> None:
    pages.createOrReplaceTempView("pages")
    spark.createDataFrame(truths, from_arrow_schema(TRUTHS)).createOrReplaceTempView("truths")
    scores = spark.sql(SCORES, {"spaces": r"\s+", "word": r"[\p{L}\p{N}]+"})
    shown = scores.drop("text", "truth")
    print_table([shown.columns, *shown.collect()])
    for worst in scores.where("cer > 0").orderBy("cer", ascending=False).head(1):
        print_table([[f"Worst page: {worst.file}, page {worst.page}"]])
        lines = itertools.zip_longest((worst.text or "").splitlines(), worst.truth.splitlines())
        print_table([("read", "transcription"), *lines])


def main() -> None:
    parser = argparse.ArgumentParser(description="OCR scanned PDFs into a Parquet table, and score the result.")
    parser.add_argument("inputs", nargs="*", type=Path, metavar="INPUT", help="a PDF or a folder; none: samples")
    parser.add_argument("--out", type=Path, metavar="PAGES", help="the folder for the table")
    options = parser.parse_intermixed_args()
    if options.out:
        check_out(options.out)
    elif options.inputs:
        parser.error("--out is needed: the folder for the table")
    with tempfile.TemporaryDirectory() as scratch:
        pdfs = find_pdfs(options.inputs or [write_samples(Path(scratch))])
        truths = load_truths(pdfs)
        server, spark = start_spark()
        pages = read_pages(spark, pdfs, written := Path(scratch, "pages"))
        if options.out:
            keep(written, options.out)
        report(spark, pages, truths)
        spark.stop()
        server.stop()


if __name__ == "__main__":
    main()

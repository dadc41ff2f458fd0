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
import uuid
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

# 1. The method. Spark deals the paths out to a UDF, which gives a row for each page. The rows are kept as Parquet.


def ocr(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """The UDF. Spark calls it once for each partition, so one model serves many files."""
    model = RapidOCR(params={"Global.log_level": "critical", "EngineConfig.onnxruntime.intra_op_num_threads": 1})
    for batch in batches:
        for path in batch["path"].to_pylist():
            rows = [{"path": path, "file": Path(path).name, **row} for row in read_file(path, model)]
            yield pa.RecordBatch.from_pylist(rows, PAGES)


def read_pages(spark: SparkSession, pdfs: list[Path], folder: Path) -> DataFrame:
    """The pipeline. Sail would run the UDF again wherever its result is used, so we write that and read it back."""
    files = spark.createDataFrame(pa.table({"path": [pdf.as_posix() for pdf in pdfs]}))
    files = files.repartition(min(len(pdfs), WORKERS))
    pages = files.mapInArrow(ocr, from_arrow_schema(PAGES))
    pages.write.parquet(str(folder))
    return spark.read.parquet(str(folder))


WORKERS = min(os.cpu_count() or 1, 8)  # Sail runs all partitions at once, and each takes 1 GB or more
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

# 2. Reading a file: PDFium draws each page, and RapidOCR reads the picture. Whatever fails becomes a row too.

PIXELS = 2e6  # A4 at 144 dpi; RapidOCR shrinks anything much larger
MIN_SCORE = 0.5  # lines that score less are mostly noise
INK = 64  # shades between the lightest and the darkest pixel; an empty sheet has fewer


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


def render(document: pdfium.PdfDocument, index: int) -> np.ndarray:
    with shared().pdfium_lock, closing(document[index]) as page:
        scale = (PIXELS / page.get_width() / page.get_height()) ** 0.5
        with closing(page.render(scale)) as bitmap:
            return bitmap.to_numpy()[..., :3].copy()  # BGR, as RapidOCR wants it


def read_picture(picture: np.ndarray, model: RapidOCR) -> dict[str, Any]:
    """OCR runs outside the lock, so the partitions read side by side."""
    found: Any = model(picture, text_score=0)
    texts, scores = getattr(found, "txts", None) or (), getattr(found, "scores", None) or ()
    kept = [line for line, score in enumerate(scores) if score >= MIN_SCORE]
    if not kept:
        has_ink = np.ptp(picture.mean(axis=2)) > INK
        return {"status": "unreadable" if has_ink else "blank", "text": ""}
    return {
        "status": "ok" if len(kept) > len(texts) / 2 else "unreadable",
        "text": "\n".join(texts[line] for line in kept),
        "confidence": float(np.mean([scores[line] for line in kept])),
    }


def shared() -> Any:
    """UDFs run as threads, each with its own copy of our globals. What must be one per process lives here."""
    state = sys.modules.setdefault("ocr_template_state", types.ModuleType("ocr_template_state"))
    vars(state).setdefault("pdfium_lock", threading.Lock())  # PDFium must never run in two threads at once
    return state


# 3. The scores, in SQL. `cer` is the number of edits that turn the text into its transcription, over the length of
# that. If it falls once the words are sorted, the right words were read in the wrong order.

SCORES = """
    WITH plain AS (  -- case and spacing do not count
        SELECT *, trim(regexp_replace(lower(coalesce(text, '')), :spaces, ' ')) AS read_text,
                  trim(regexp_replace(lower(truth), :spaces, ' ')) AS true_text
        FROM pages LEFT JOIN truths USING (path, page)
    ), compared AS (
        SELECT *, greatest(length(true_text), 1) AS true_length,
                  array_join(array_sort(split(read_text, ' ')), ' ') AS read_sorted,
                  array_join(array_sort(split(true_text, ' ')), ' ') AS true_sorted,
                  array_distinct(regexp_extract_all(read_text, :word, 0)) AS read_words,
                  array_distinct(regexp_extract_all(true_text, :word, 0)) AS true_words
        FROM plain
    )
    SELECT file, page, status, round(confidence, 2) AS confidence,
           round(levenshtein(read_text, true_text) / true_length, 3) AS cer,
           round(levenshtein(read_sorted, true_sorted) / true_length, 3) AS cer_sorted_words,
           round(size(array_intersect(true_words, read_words)) / nullif(size(true_words), 0), 3) AS word_recall,
           error, text, truth
    FROM compared ORDER BY path, page
"""
TRUTHS = pa.schema({"path": pa.string(), "page": pa.int32(), "truth": pa.string()})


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


def load_truths(pdfs: list[Path]) -> pa.Table:
    """Read NAME.txt beside each NAME.pdf that has one. Form feeds separate its pages."""
    rows = []
    for pdf in pdfs:
        file = pdf.with_suffix(".txt")
        if not file.is_file():
            continue
        text = charset_normalizer.from_path(file, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
        if text is None:
            sys.exit(f"error: {file} is not text")
        for number, page in enumerate(str(text).split("\f"), 1):
            rows.append({"path": pdf.as_posix(), "page": number, "truth": page})
    return pa.Table.from_pylist(rows, TRUTHS)


def print_table(rows: Iterable[Iterable[object]]) -> None:
    def cell(value: object) -> str:  # a file's name or text must not command the terminal
        return "".join(sign if sign.isprintable() else " " for sign in ("" if value is None else str(value)))

    lines = [list(map(cell, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print(*("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines), sep="\n", end="\n\n")


# 4. The engine: a Sail server inside this process. It speaks Spark Connect, so the client is plain PySpark.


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


# 5. The command. Its table replaces an earlier one of this template's, and nothing else.

PARTS = "ocr-template-*.parquet"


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
        try:
            written = Path(scratch, "pages")
            pages = read_pages(spark, pdfs, written)
            if options.out:
                keep(written, options.out)
            report(spark, pages, truths)
        finally:  # or PySpark would keep calling the server as Python exits
            spark.stop()
            server.stop()


def find_pdfs(inputs: list[Path]) -> list[Path]:
    found: set[Path] = set()
    for given in inputs:
        pdfs = [given] if given.is_file() else [file for file in given.rglob("*.[pP][dD][fF]") if not file.is_dir()]
        if not pdfs:
            sys.exit(f"error: no PDF at {given}")
        found.update(file.resolve() for file in pdfs)
    return sorted(found)


def check_out(out: Path) -> None:
    if out.is_file() or (out.is_dir() and set(out.glob("[!.]*")) - set(out.glob(PARTS))):
        sys.exit(f"error: {out} holds something that this template did not write: give --out a new folder")


def keep(written: Path, out: Path) -> None:
    """Copy the new parts under names that readers ignore, and delete the old ones only once all are there."""
    out.mkdir(mode=0o700, parents=True, exist_ok=True)  # the text may be private, so a new table is yours alone
    old_parts = [*out.glob(PARTS), *out.glob(f".{PARTS}")]  # the hidden ones are those of a copy that failed
    mode = old_parts[0].stat().st_mode if old_parts else 0o600
    drafts = []
    for part in written.glob("*.parquet"):
        draft = out / f".ocr-template-{uuid.uuid4().hex}.parquet"
        draft.touch(mode)
        drafts.append(shutil.copyfile(part, draft))
    for draft in drafts:
        draft.rename(out / draft.name.removeprefix("."))
    for old in old_parts:
        old.unlink()


# 6. The samples: three small scans with their transcriptions, and a file that is no PDF.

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


if __name__ == "__main__":
    main()

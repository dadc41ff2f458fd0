# /// script
# requires-python = ">=3.11,<3.15"
# dependencies = [
#     "cryptography==51.0.1", "fpdf2==2.9.0", "huggingface-hub==1.33.0", "numpy==2.4.6", "onnxruntime==1.32.0",
#     "psutil==7.2.2", "pyarrow==27.0.0", "pypdf==7.4.2", "pysail==0.7.2", "pyspark-client==4.1.3",
#     "tokenizers==0.22.2",
# ]
#
# [tool.uv]
# exclude-newer = "2026-12-25T00:00:00Z"
# ///
"""Search PDFs by meaning on Sail, and cite each hit by document and page.

    uv run template.py                                    writes four documents, and asks a question of them
    uv run template.py "When are the fees due?" folder    asks your PDFs

    files -> a UDF: pages -> a second UDF: chunks, vectors -> Parquet -> SQL: the nearest pages

This file stands alone: copy it and change it. It embeds all again on each run, and leaves updating, keywords, scans,
clusters and odd files to the sail-pdf library.
"""

import argparse
import logging
import os
import shutil
import signal
import sys
import tempfile
import textwrap
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil
import pyarrow as pa
import pypdf
from fpdf import FPDF
from huggingface_hub import hf_hub_download
from pysail.spark import SparkConnectServer
from pyspark.sql import DataFrame
from pyspark.sql.connect.client import DefaultChannelBuilder
from pyspark.sql.connect.session import SparkSession
from pyspark.sql.pandas.types import from_arrow_schema
from tokenizers import Tokenizer

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads this as it is imported
import onnxruntime

# 1. The input: the user's PDFs, or else four short documents of a made-up company.

QUESTION = "What happens if a customer is charged twice?"
DOCUMENTS = {
    "billing.pdf": [
        "Invoices go out on the first working day of each month. Payment is due within 30 days.",
        "If a customer pays the same invoice two times, we refund the second payment within five working days.",
    ],
    "incident.pdf": [
        "On 12 March a retry job sent 214 card payments to the bank again, so those customers were billed double.",
        "Retries now reuse the key of the first attempt, and a nightly job checks the ledger against the bank.",
    ],
    "onboarding.pdf": [
        "On your first day, collect a laptop and a badge at reception.",
        "You have 28 days of paid leave a year. Ask your manager two weeks ahead.",
    ],
    "retention.pdf": [
        "Accounts are kept for seven years, support tickets for two, and server logs for 90 days.",
        "Anyone may ask us to erase their personal data. We do so within a month.",
    ],
}


def write_documents(folder: Path) -> Path:
    for name, pages in DOCUMENTS.items():
        pdf = FPDF()
        pdf.set_font("helvetica", size=12)
        for text in pages:
            pdf.add_page()
            pdf.multi_cell(0, 7, text, align="L")
        pdf.output(str(folder / name))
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


def run_udf(spark: SparkSession, rows: DataFrame, udf: Any, schema: pa.Schema, folder: Path) -> DataFrame:
    """Sail caches nothing, and runs a UDF again wherever its result is used. So write it, and read it back."""
    workers = os.cpu_count() or 1  # Sail runs all partitions at once, so their number bounds the work
    rows.repartition(workers).mapInArrow(udf, from_arrow_schema(schema)).write.parquet(str(folder))
    return spark.read.schema(from_arrow_schema(schema)).parquet(str(folder))


# 3. The first UDF: paths in, a row for each page out. A file that fails becomes a row too.

PAGES = pa.schema({"path": pa.string(), "page": pa.int32(), "text": pa.string(), "error": pa.string()})


def read_file(path: str) -> list[dict[str, Any]]:
    try:
        texts = [page.extract_text() for page in pypdf.PdfReader(path).pages]
    except Exception as error:  # pypdf raises many kinds
        return [{"path": path, "error": str(error) or type(error).__name__}]
    texts = [" ".join(text.encode(errors="ignore").decode().split()) for text in texts]  # Arrow stores only UTF-8
    return [{"path": path, "page": number, "text": text} for number, text in enumerate(texts, 1)]


def extract(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        for path in batch["path"].to_pylist():
            yield pa.RecordBatch.from_pylist(read_file(path), PAGES)


# 4. The second UDF: pages in, chunks with their vectors out. The model is MiniLM in ONNX, so it needs no PyTorch.

MODEL, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
MODEL_FILES = ["tokenizer.json", "onnx/model_quantized.onnx"]
CHUNK_TOKENS, OVERLAP_TOKENS = 160, 24  # a paragraph or so; a phrase that one cut splits is whole in the next chunk
CHUNKS = pa.schema({"path": pa.string(), "page": pa.int32(), "text": pa.string(), "embedding": pa.list_(pa.float32())})


class Model(NamedTuple):
    tokenizer: Tokenizer
    session: onnxruntime.InferenceSession


def download_model() -> list[str]:
    try:
        return [hf_hub_download(MODEL, file, revision=REVISION) for file in MODEL_FILES]
    except Exception as error:
        sys.exit(f"error: {MODEL} is not cached, and Hugging Face did not deliver it: {error}")


def load_model(files: list[str]) -> Model:
    tokenizer, options = Tokenizer.from_file(files[0]), onnxruntime.SessionOptions()
    tokenizer.no_padding()
    tokenizer.no_truncation()
    options.intra_op_num_threads = 1  # the partitions are the parallelism
    return Model(tokenizer, onnxruntime.InferenceSession(files[1], options))


def split_into_chunks(text: str, model: Model) -> list[str]:
    """By tokens, not words: Chinese has no spaces, and the model counts tokens."""
    offsets = model.tokenizer.encode(text, add_special_tokens=False).offsets
    starts = range(0, max(len(offsets) - OVERLAP_TOKENS, 1), CHUNK_TOKENS - OVERLAP_TOKENS) if offsets else ()
    return [text[offsets[start][0] : offsets[start : start + CHUNK_TOKENS][-1][1]] for start in starts]


def embed(text: str, model: Model) -> np.ndarray:
    """The mean of the tokens' vectors. One text at a time: in int8, a batch would make it depend on its neighbours."""
    ids = np.array([model.tokenizer.encode(text).ids[:512]], np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    mean = model.session.run(None, inputs)[0][0].mean(axis=0)
    return mean / np.linalg.norm(mean)


def embed_pages(batches: Iterable[pa.RecordBatch], files: list[str]) -> Iterator[pa.RecordBatch]:
    """One call for each partition, so the model is loaded once for many pages."""
    model = load_model(files)
    for batch in batches:
        for page in batch.to_pylist():
            chunks = split_into_chunks(page["text"], model)
            rows = [page | {"text": chunk, "embedding": embed(chunk, model)} for chunk in chunks]
            yield pa.RecordBatch.from_pylist(rows, CHUNKS)


# 5. The index: plain Parquet, kept for other programs. It replaces an earlier one of this template's, and nothing else.

INDEX, PART = Path("search-template-index"), "search-template-*.parquet"


def check_index() -> None:
    if INDEX.is_file() or set(INDEX.glob("[!.]*")) - set(INDEX.glob(PART)):
        sys.exit(f"error: {INDEX} holds something that this template did not write: move it, or run from elsewhere")


def keep(written: Path) -> None:
    INDEX.mkdir(exist_ok=True)
    for old in INDEX.glob(PART):
        old.unlink()
    for number, part in enumerate(written.glob("*.parquet")):
        shutil.copyfile(part, INDEX / PART.replace("*", str(number)))


# 6. The search, in SQL: a page scores as its nearest chunk. The question reaches the engine as data, never as SQL.

NEAREST_PAGES = """
    WITH scored AS (
        SELECT path, page, text, vector_cosine_similarity(embedding, vector) AS score FROM chunks CROSS JOIN question
    )
    SELECT path, page, max(score) AS score, max_by(text, score) AS text
    FROM scored GROUP BY path, page
    ORDER BY score DESC, path, page LIMIT 3
"""


def printable(text: str) -> str:
    """A file's name or text must not command the terminal."""
    return "".join(sign if sign.isprintable() else " " for sign in text)


def search(spark: SparkSession, chunks: DataFrame, question: str, model: Model) -> None:
    chunks.createOrReplaceTempView("chunks")
    spark.createDataFrame(pa.table({"vector": [embed(question, model)]})).createOrReplaceTempView("question")
    print(printable(question), end="\n\n")
    for rank, hit in enumerate(spark.sql(NEAREST_PAGES).collect(), 1):
        print(printable(f"{rank}. {Path(hit.path).name}, page {hit.page}  (cosine {hit.score:.2f})"))
        print(textwrap.fill(printable(hit.text), 100, initial_indent="   ", subsequent_indent="   "))


def main() -> None:
    parser = argparse.ArgumentParser(description="Search PDFs by meaning, and cite each hit by document and page.")
    parser.add_argument("question", nargs="?", default=QUESTION, metavar="QUESTION")
    parser.add_argument("inputs", nargs="*", type=Path, metavar="INPUT", help="a PDF or a folder; none: samples")
    options = parser.parse_args()
    if not options.question.strip():
        parser.error("the question is empty")
    check_index()
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        pdfs, model_files = find_pdfs(options.inputs or [write_documents(scratch)]), download_model()
        server, spark = start_spark()
        files = spark.createDataFrame(pa.table({"path": [pdf.as_posix() for pdf in pdfs]}))
        pages = run_udf(spark, files, extract, PAGES, scratch / "pages")
        for gap in pages.where("coalesce(text, '') = ''").orderBy("path", "page").collect():
            cause = gap.error or f"page {gap.page} has no text: OCR it first"
            print(printable(f"Not searched: {gap.path}: {cause}"), file=sys.stderr)
        if (with_text := pages.where("text <> ''")).isEmpty():
            sys.exit("error: no page has any text")
        chunks = run_udf(spark, with_text, partial(embed_pages, files=model_files), CHUNKS, scratch / "chunks")
        keep(scratch / "chunks")
        search(spark, chunks, options.question, load_model(model_files))
        spark.stop()
        server.stop()


if __name__ == "__main__":
    main()

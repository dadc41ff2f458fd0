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

# 1. The method. One UDF turns paths into pages, a second turns pages into chunks with vectors, and SQL ranks them.


def extract(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """The first UDF. It gives a row for each page, or one with the error of a file that fails."""
    for batch in batches:
        for path in batch["path"].to_pylist():
            yield pa.RecordBatch.from_pylist(read_file(path), PAGES)


def embed_pages(batches: Iterable[pa.RecordBatch], model_files: "ModelFiles") -> Iterator[pa.RecordBatch]:
    """The second UDF. Spark calls it once for each partition, so one model serves many pages."""
    model = load_model(model_files)
    for batch in batches:
        for page in batch.to_pylist():
            chunks = split_into_chunks(page["text"], model)
            rows = [page | {"text": chunk, "embedding": embed(chunk, model)} for chunk in chunks]
            yield pa.RecordBatch.from_pylist(rows, CHUNKS)


def search(spark: SparkSession, pdfs: list[Path], question: str, model_files: "ModelFiles", scratch: Path) -> DataFrame:
    """The pipeline. The question reaches the engine as a vector in a table, never as SQL."""
    files = spark.createDataFrame(pa.table({"path": [pdf.as_posix() for pdf in pdfs]}))
    pages = run_udf(files, extract, PAGES, scratch / "pages")
    chunks = run_udf(with_text(pages), partial(embed_pages, model_files=model_files), CHUNKS, scratch / "chunks")
    asked = spark.createDataFrame(pa.table({"vector": [embed(question, load_model(model_files))]}))
    return spark.sql(NEAREST_PAGES, chunks=chunks, question=asked)


NEAREST_PAGES = """
    WITH scored AS (
        SELECT path, page, text, vector_cosine_similarity(embedding, vector) AS score
        FROM {chunks} CROSS JOIN {question}
    )
    SELECT path, page, max(score) AS score, max_by(text, score) AS text  -- a page scores as its nearest chunk
    FROM scored GROUP BY path, page
    ORDER BY score DESC, path, page LIMIT 3
"""
PAGES = pa.schema({"path": pa.string(), "page": pa.int32(), "text": pa.string(), "error": pa.string()})
CHUNKS = pa.schema({"path": pa.string(), "page": pa.int32(), "text": pa.string(), "embedding": pa.list_(pa.float32())})


def run_udf(rows: DataFrame, udf: Any, schema: pa.Schema, folder: Path) -> DataFrame:
    """Sail would run a UDF again wherever its result is used, so we write that and read it back."""
    workers = os.cpu_count() or 1  # Sail runs all partitions at once, so their number bounds the work
    rows.repartition(workers).mapInArrow(udf, from_arrow_schema(schema)).write.parquet(str(folder))
    return rows.sparkSession.read.schema(from_arrow_schema(schema)).parquet(str(folder))


# 2. Reading a file, with pypdf.


def read_file(path: str) -> list[dict[str, Any]]:
    try:
        texts = [page.extract_text() for page in pypdf.PdfReader(path).pages]
    except Exception as error:  # pypdf raises many kinds
        return [{"path": path, "error": str(error) or type(error).__name__}]
    texts = [" ".join(text.encode(errors="ignore").decode().split()) for text in texts]  # Arrow stores only UTF-8
    return [{"path": path, "page": number, "text": text} for number, text in enumerate(texts, 1)]


def with_text(pages: DataFrame) -> DataFrame:
    """Give the pages that can be searched, and name the others."""
    for gap in pages.where("coalesce(text, '') = ''").orderBy("path", "page").collect():
        cause = gap.error or f"page {gap.page} has no text: OCR it first"
        print(printable(f"Not searched: {gap.path}: {cause}"), file=sys.stderr)
    searchable = pages.where("text <> ''")
    if searchable.isEmpty():
        sys.exit("error: no page has any text")
    return searchable


# 3. Chunks and vectors. The model is MiniLM in ONNX, so it needs no PyTorch.

MODEL, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
CHUNK_TOKENS, OVERLAP_TOKENS = 160, 24  # a paragraph or so; a phrase that one cut splits is whole in the next chunk
MODEL_TOKENS = 512  # the most that the model takes


class ModelFiles(NamedTuple):
    tokenizer: str
    weights: str


class Model(NamedTuple):
    tokenizer: Tokenizer
    session: onnxruntime.InferenceSession


def split_into_chunks(text: str, model: Model) -> list[str]:
    """Cut by tokens, not by words: Chinese has no spaces, and the model counts tokens."""
    spans = model.tokenizer.encode(text, add_special_tokens=False).offsets  # where each token starts and ends
    if not spans:
        return []
    chunks = []
    for first in range(0, max(len(spans) - OVERLAP_TOKENS, 1), CHUNK_TOKENS - OVERLAP_TOKENS):
        starts, ends = zip(*spans[first : first + CHUNK_TOKENS], strict=True)
        chunks.append(text[min(starts) : max(ends)])
    return chunks


def embed(text: str, model: Model) -> np.ndarray:
    """Average the tokens' vectors. Texts go one at a time: in int8, a batch would make each depend on the others."""
    ids = np.array([model.tokenizer.encode(text).ids[:MODEL_TOKENS]], np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    (token_vectors,) = model.session.run(["last_hidden_state"], inputs)
    mean = token_vectors.mean(axis=(0, 1))
    return mean / np.linalg.norm(mean)


def load_model(files: ModelFiles) -> Model:
    tokenizer, options = Tokenizer.from_file(files.tokenizer), onnxruntime.SessionOptions()
    tokenizer.no_padding()
    tokenizer.no_truncation()
    options.intra_op_num_threads = 1  # the partitions are the parallelism
    return Model(tokenizer, onnxruntime.InferenceSession(files.weights, options))


def download_model() -> ModelFiles:
    download = partial(hf_hub_download, MODEL, revision=REVISION)
    try:
        return ModelFiles(download("tokenizer.json"), download("onnx/model_quantized.onnx"))
    except Exception as error:
        sys.exit(f"error: {MODEL} is not cached, and Hugging Face did not deliver it: {error}")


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


# 5. The command. It keeps nothing: pages and chunks lie in a private temporary folder, which is deleted at the end.


def main() -> None:
    parser = argparse.ArgumentParser(description="Search PDFs by meaning, and cite each hit by document and page.")
    parser.add_argument("question", nargs="?", default=QUESTION, metavar="QUESTION")
    parser.add_argument("inputs", nargs="*", type=Path, metavar="INPUT", help="a PDF or a folder; none: samples")
    options = parser.parse_args()
    if not options.question.strip():
        parser.error("the question is empty")
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        pdfs = find_pdfs(options.inputs or [write_documents(scratch)])
        model_files = download_model()
        server, spark = start_spark()
        try:
            hits = search(spark, pdfs, options.question, model_files, scratch).collect()
        finally:  # or PySpark would keep calling the server as Python exits
            spark.stop()
            server.stop()
    print(printable(options.question), end="\n\n")
    for rank, hit in enumerate(hits, 1):
        print(printable(f"{rank}. {Path(hit.path).name}, page {hit.page}  (cosine {hit.score:.2f})"))
        print(textwrap.fill(printable(hit.text), 100, initial_indent="   ", subsequent_indent="   "))


def find_pdfs(inputs: list[Path]) -> list[Path]:
    found: set[Path] = set()
    for given in inputs:
        pdfs = [given] if given.is_file() else [file for file in given.rglob("*.[pP][dD][fF]") if not file.is_dir()]
        if not pdfs:
            sys.exit(f"error: no PDF at {given}")
        found.update(file.resolve() for file in pdfs)
    return sorted(found)


def printable(text: str) -> str:
    """A file's name or text must not command the terminal."""
    return "".join(sign if sign.isprintable() else " " for sign in text)


# 6. The samples: four short documents of a made-up company.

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


if __name__ == "__main__":
    main()

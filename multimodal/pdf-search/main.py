# /// script
# requires-python = ">=3.11,<3.15"
# dependencies = [
#     "charset-normalizer==3.5.3",
#     "filelock==4.7.0",
#     "fpdf2==2.9.0",
#     "fsspec==2026.9.0",
#     "huggingface-hub==1.33.0",
#     "numpy==2.4.6",
#     "onnxruntime==1.32.0",
#     "pyarrow==27.0.0",
#     "pypdfium2==5.15.2",
#     "pysail==0.7.2",
#     "pyspark-client==4.1.3",
#     "pystemmer==3.1.0",
#     "regex==2026.12.23",
#     "s3fs==2026.9.0",
#     "tokenizers==0.22.2",
#     "tqdm==4.70.2",
# ]
#
# [tool.uv]
# exclude-newer = "2026-12-25T00:00:00Z"
# ///
"""Search a folder of PDFs by meaning and by keyword, and get the passage with its document and page.

    uv run main.py                                        a demo on four small documents
    uv run main.py index FOLDER --index INDEX             index PDFs, or a pages table made by OCR
    uv run main.py query "QUESTION" --index INDEX

One mapInArrow reads the pages' text, and a second cuts it into chunks and embeds them. The index is plain Parquet.
Spark SQL ranks the pages by cosine similarity and BM25.

To read another type of file, replace `read_text_layers`. To use another kind of model, replace `embed`.
"""

import argparse
import hashlib
import io
import itertools
import json
import math
import os
import posixpath
import re
import shlex
import signal
import socket
import sys
import tempfile
import textwrap
import threading
import time
import types
import unicodedata
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple, NoReturn
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

import charset_normalizer
import filelock
import fsspec
import numpy as np
import onnxruntime
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pypdfium2 as pdfium
import regex
import Stemmer
from pyspark import cloudpickle
from pyspark.errors import AnalysisException, PySparkException
from pyspark.sql import DataFrame, Row, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from tokenizers import Tokenizer, pre_tokenizers
from tqdm import tqdm

__all__ = ["main"]

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")  # in order of preference: int8 is faster
MODEL_TOKENS = 512  # all that a BERT-like model can take; only a question can be longer
CHUNK_TOKENS = 160  # a paragraph or so; the cost of attention grows with the square of this
OVERLAP_TOKENS = 16  # a phrase that a cut splits is whole in the next chunk
CUT_SLACK_TOKENS = 12  # how far a cut may move to meet the end of a sentence or a word
LONGEST_WORD = 64  # characters; WordPiece would read a word of over 100 as a single [UNK]
K1, B = 1.2, 0.75  # the usual constants of BM25
PASSAGE_CHARACTERS = 280  # three lines of a terminal
SCORES_PER_PASS = 2_000_000  # questions times pages; the engine holds that many scores in memory

FORMAT_VERSION = 1  # goes up when the tables, the terms or the chunks change
OPEN_PAGES = 500  # PDFium keeps all it has parsed, so a long document is reopened after this many
SAVE_SECONDS = 15  # the most work that a kill can cost
ATTEMPTS = 3  # at a job that loses a task
PART_PAGES = 4096  # a query pays for each part, and a change rewrites a whole one

# Left out of a question's terms, unless it has no others or they are in capitals, like IT and WHO.
STOP_WORDS = regex.compile(
    "a|an|and|are|as|at|be|been|but|by|can|could|did|do|does|for|from|had|has|have|how|i|if|in|into|is|it|its|me|my|of"
    "|on|or|our|s|should|so|such|than|that|the|their|them|then|there|these|they|this|those|to|was|we|were|what|when"
    "|where|which|who|whom|why|with|would|you|your"
)

# What is read, from PDFs or from a pages table. A file that cannot be opened is one row with a null page.
READ = pa.schema(
    {
        "path": pa.string(),
        "page": pa.int32(),
        "page_count": pa.int32(),
        "size": pa.int64(),
        "modified": pa.timestamp("us", "UTC"),
        "pages_table": pa.string(),
        "error": pa.string(),
        "text": pa.string(),
    }
)
CHUNK = pa.struct(
    {"chunk_id": pa.string(), "chunk": pa.int32(), "text": pa.string(), "embedding": pa.list_(pa.float32())}
)
TERM = pa.struct({"term": pa.string(), "count": pa.int32()})
# One row holds all that is made of a page, so that a page is saved whole or not at all.
EMBEDDED = pa.schema(
    [
        *READ.remove(READ.get_field_index("text")),
        ("page_id", pa.int64()),
        ("doc", pa.string()),
        ("digest", pa.string()),
        ("length", pa.int32()),
        ("chunks", pa.list_(CHUNK)),
        ("terms", pa.list_(TERM)),
    ]
)

# Each table is sorted by what a query looks up in it, so Parquet's statistics let the engine skip the rest.
# Vectors do not compress, and scan faster in small row groups.
SORT_KEYS = {"pages": ["path", "page"], "chunks": ["path", "page", "chunk"], "terms": ["term", "page_id"]}
LAYOUT: dict[str, dict[str, Any]] = {
    "pages": {"compression": "zstd"},
    "chunks": {"compression": {"path": "zstd", "chunk_id": "zstd", "text": "zstd"}, "row_group_size": 1024},
    "terms": {"compression": "zstd", "max_rows_per_page": 4096},
}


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


# Terms and chunks

# Scripts that put no spaces between words or, like Korean, join particles to them.
UNSPACED = r"[[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&\p{L}]"
LETTER = r"[[\p{L}\p{N}]--" + UNSPACED + "]"
WORD = "(?P<word>" + LETTER + "[" + LETTER + r"\p{M}\u00ad\u200c\u200d]*)"
# A run of unspaced characters, which may wrap anywhere, or words and the signs that join them in INV-2024/17.
WORDS = regex.compile(rf"(?:(?={UNSPACED})(?P<character>\X)\n?)+|{WORD}(?:[\p{{Pd}}_/.,]{WORD})*", regex.VERSION1)
# Accents, Hebrew and Arabic vowel points, and invisible characters. Other marks, as in が, make another letter.
ACCENTS = regex.compile(r"[[\u0300-\u036f\u0591-\u065f]&&\p{Mn}]|\p{Default_Ignorable_Code_Point}", regex.VERSION1)
PLAIN_LETTERS = str.maketrans({"æ": "ae", "đ": "d", "ð": "d", "ı": "i", "ł": "l", "ø": "o", "œ": "oe", "þ": "th"})


def fold(word: str) -> str:
    """Drop case, accents and typographic variants, so that Müller and MULLER are one word."""
    if word.isascii():
        return word.lower()
    unaccented = ACCENTS.sub("", unicodedata.normalize("NFKD", word).casefold())
    return unicodedata.normalize("NFC", unaccented).translate(PLAIN_LETTERS)


def find_terms(text: str, *, is_question: bool = False) -> Iterator[tuple[str, int, int]]:
    """Yield each term that BM25 counts, with its start and end in the text."""
    stem = Stemmer.Stemmer("english", 0).stemWord  # a stemmer cannot be shared between threads
    for match in WORDS.finditer(text):
        words, characters = match.spans("word"), match.spans("character")
        for start, end in words:
            yield stem(fold(text[start:end])), start, end
        # A code also counts as a whole, or INV-2024-17 would be no different from INV-17-2024.
        if len(words) > 1 and any(map(str.isdigit, match[0])):
            yield fold("".join(match.captures("word"))), match.start(), match.end()
        elif is_question:  # "well-known" is stored as "wellknown" where it was split at a line end
            for (start, dash), (after, end) in itertools.pairwise(words):
                if unicodedata.category(text[dash]) == "Pd":
                    yield stem(fold(text[start:dash] + text[after:end])), start, end
        for (start, _), (_, end) in itertools.pairwise(characters):
            yield fold(text[start:end].replace("\n", "")), start, end
        # Single characters are stored only for the sake of one-character words.
        if len(characters) == 1 or not is_question:
            for start, end in characters:
                yield fold(text[start:end]), start, end


def question_terms(question: str) -> set[str]:
    """The terms to look up for a question."""
    found = [(term, question[start:end]) for term, start, end in find_terms(question, is_question=True)]
    telling = {term for term, word in found if not STOP_WORDS.fullmatch(word.lower()) or word[1:].isupper()}
    return telling or {term for term, _ in found}


def split_into_chunks(text: str, tokenizer: Tokenizer) -> list[str]:
    """Cut a page into overlapping chunks of about equal size, none longer than CHUNK_TOKENS."""
    tokens = tokenizer.encode(text, add_special_tokens=False)
    offsets, words = tokens.offsets, tokens.word_ids

    def merit_of_cut_before(token: int) -> tuple[bool, bool, bool]:
        end = offsets[token - 1][1]
        at_space = text[end : end + 1].isspace()
        ends_sentence = text[end - 1] in ("。！？.!?" if at_space else "。！？")
        return ends_sentence, at_space, words[token] != words[token - 1]

    def cut_near(token: int, limit: int) -> int:
        candidates = range(token - CUT_SLACK_TOKENS, min(token + CUT_SLACK_TOKENS, limit) + 1)
        return max(candidates, key=lambda cut: (merit_of_cut_before(cut), -abs(cut - token)))

    chunks, start = [], 0
    while (left := len(offsets) - start) > CHUNK_TOKENS:
        chunks_left = math.ceil((left - OVERLAP_TOKENS) / (CHUNK_TOKENS - OVERLAP_TOKENS))
        end = cut_near(start + OVERLAP_TOKENS + (left - OVERLAP_TOKENS) // chunks_left, limit=start + CHUNK_TOKENS)
        chunks.append(text[offsets[start][0] : offsets[end - 1][1]].strip())
        start = cut_near(end - OVERLAP_TOKENS, limit=end - OVERLAP_TOKENS // 2)
    return [*chunks, text[offsets[start][0] :].strip()] if offsets else []


# The model


class Model(NamedTuple):
    """Says exactly which model made an index's vectors."""

    name: str  # a Hugging Face repository, or a folder's absolute path
    revision: str  # the repository's commit, or the SHA-256 of the folder's weights
    weights: str


def model_file(name: str, revision: str | None, file: str) -> Path:
    """Find one file of a model on this machine. A cached file of a known commit needs no network."""
    if Path(name).is_absolute():
        return Path(name, file).resolve(strict=True)
    from huggingface_hub import errors, hf_hub_download  # slow to import

    try:
        return Path(hf_hub_download(name, file, revision=revision))
    except errors.RemoteEntryNotFoundError:
        raise FileNotFoundError(f"it has no {file}") from None
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError, errors.HFValidationError):
        raise Refusal(f"the model {name} is neither a folder nor to be found on Hugging Face") from None
    except Exception:
        raise Refusal(
            f"the model {name} is not cached, and Hugging Face did not deliver it: check its name and run once with "
            "a network, or index with --model FOLDER, where FOLDER holds a copy of its tokenizer.json and onnx/"
        ) from None


def choose_model(choice: str) -> Model:
    """Pin a folder, REPOSITORY or REPOSITORY@REVISION to the weights that it holds now."""
    is_folder = Path(choice).is_dir()
    name, _, revision = (str(Path(choice).resolve()), "", "") if is_folder else choice.partition("@")
    for weights in WEIGHTS:
        with suppress(FileNotFoundError):
            file = model_file(name, revision or None, weights)
            commit = file.parents[weights.count("/")].name  # the cache names a snapshot's folder so
            return Model(name, hashlib.sha256(file.read_bytes()).hexdigest() if is_folder else commit, weights)
    raise Refusal(f"the model {name} has no ONNX weights: looked for {', '.join(WEIGHTS)}")


def load_model(model: Model) -> tuple[Tokenizer, onnxruntime.InferenceSession]:
    """Load a model once for all the tasks of a process."""
    with process_lock("embedding model"):
        if repr(model) not in process_state():
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1  # the partitions are the parallelism
            try:
                weights = model_file(model.name, model.revision, model.weights).read_bytes()
                tokenizer = Tokenizer.from_file(str(model_file(model.name, model.revision, "tokenizer.json")))
                session = onnxruntime.InferenceSession(weights, options)
            except Exception as error:  # both libraries raise plain exceptions
                raise Refusal(f"cannot load {model.name}: {error}") from None
            if Path(model.name).is_absolute() and hashlib.sha256(weights).hexdigest() != model.revision:
                raise Refusal(f"the model in {model.name} is no longer the one that made this index")
            tokenizer.no_padding()
            tokenizer.no_truncation()
            steps = [tokenizer.pre_tokenizer, pre_tokenizers.FixedLength(LONGEST_WORD)]
            tokenizer.pre_tokenizer = pre_tokenizers.Sequence([step for step in steps if step])
            process_state()[repr(model)] = tokenizer, session
        return process_state()[repr(model)]


def embed(text: str, model: Model) -> np.ndarray:
    """Turn a text into a vector of unit length. Replace this function for another kind of model.

    Each text runs alone: an int8 model takes its scale from the whole batch, which would make a vector depend on its
    neighbours, and on one thread a batch is no faster.
    """
    tokenizer, session = load_model(model)
    ids = np.array([tokenizer.encode(text).ids[:MODEL_TOKENS]], np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    token_vectors = session.run(None, {wanted.name: inputs[wanted.name] for wanted in session.get_inputs()})[0]
    mean = token_vectors[0].mean(axis=0)
    return mean / np.linalg.norm(mean)


# The UDFs


def open_with_passwords(source: Any, passwords: Sequence[str]) -> pdfium.PdfDocument:
    for password in [None, *passwords]:
        try:
            return pdfium.PdfDocument(source, password)
        except pdfium.PdfiumError as error:
            if error.err_code != pdfium.raw.FPDF_ERR_PASSWORD:
                raise Refusal("the file is empty, cut off, damaged or not a PDF") from None
    raise Refusal("the file is locked: " + ("no password given opens it" if passwords else "it needs a --password"))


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


def read_text_layers(path: str, passwords: Sequence[str]) -> Iterator[Record]:
    """Yield each page's `page`, `page_count`, and `text` or `error`. Replace this function for another file type."""
    # At a URL, PDFium's small reads are served from blocks that are fetched once.
    with filesystem(path).open(path, block_size=2**19, cache_type="blockcache") as file:
        done, page_count = 0, 1
        while done < page_count:
            pages = []
            # PDFium must never run in two threads at once, not even to close something.
            with process_lock("pdfium"), open_with_passwords(file if "://" in path else path, passwords) as document:
                page_count = len(document)
                for number in range(done + 1, min(done + OPEN_PAGES, page_count) + 1):
                    try:
                        with closing(document[number - 1]) as page, closing(page.get_textpage()) as layer:
                            found = {"text": clean_text(shown_text(page, layer))}
                    except pdfium.PdfiumError:
                        found = {"error": "the page is damaged"}
                    pages.append({"page": number, "page_count": page_count, **found})
            done += OPEN_PAGES
            yield from pages


def read_files(files: DataFrame, passwords: Sequence[str]) -> DataFrame:
    """The first UDF: for each file, a row per page."""

    def read(file: Record) -> Iterator[Record]:
        try:
            yield from (file | page for page in read_text_layers(file["path"], passwords))
        except Exception as error:  # one file's failure must not end the job
            yield file | {"error": str(error) if isinstance(error, Refusal) else f"reading failed: {error!r}"}

    def udf(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return as_batches((page for batch in batches for file in batch.to_pylist() for page in read(file)), READ)

    return files.mapInArrow(udf, from_arrow_schema(READ))


def embed_pages(pages: DataFrame, model: Model) -> DataFrame:
    """The second UDF: each page's chunks, vectors and terms. `stored` has the chunks of text embedded before."""

    def embed_page(page: Record) -> Record:
        key, text = f"{page['path']}:{page['page']}", page["text"] or ""
        chunks = page["stored"] or [
            {"chunk": number, "text": piece, "embedding": embed(piece, model)}
            for number, piece in enumerate(split_into_chunks(text, load_model(model)[0]))
        ]
        counts = Counter(term for term, _, _ in find_terms(text))
        return page | {
            "page_id": int.from_bytes(hashlib.sha256(key.encode()).digest()[:8], signed=True),
            "doc": posixpath.basename(page["path"]),
            "length": counts.total(),
            "chunks": [chunk | {"chunk_id": f"{key}:{chunk['chunk']}"} for chunk in chunks],
            "terms": list(counts.items()),
        }

    def udf(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        rows = (batch.slice(row, 1).to_pylist()[0] for batch in batches for row in range(batch.num_rows))
        return as_batches(map(embed_page, rows), EMBEDDED)

    return pages.mapInArrow(udf, from_arrow_schema(EMBEDDED))


# The index on disk


def read_parquet(spark: SparkSession, urls: list[str], schema: pa.Schema | None = None) -> DataFrame:
    """Read exactly these files. The engine would take a name such as "index [old]" for a glob."""

    def literal(url: str) -> str:
        if not re.search(r"[][{}*?#%]", url):
            return url
        return quote(url, safe=":/") if "://" in url else Path(url).as_uri()

    reader = spark.read.schema(from_arrow_schema(schema)) if schema else spark.read
    return reader.parquet(*map(literal, urls))


def split_into_tables(embedded: pa.Table) -> dict[str, pa.Table]:
    """Turn rows of EMBEDDED into the index's three flat tables."""

    def explode(column: str, *kept: str) -> pa.Table:
        parents = embedded.select(kept).take(pc.list_parent_indices(embedded[column]))
        children = pa.Table.from_struct_array(pc.list_flatten(embedded[column]).combine_chunks())
        return pa.table(parents.columns + children.columns, parents.column_names + children.column_names)

    chunk_counts = pc.list_value_length(embedded["chunks"])
    return {
        "pages": embedded.drop_columns(["chunks", "terms"]).append_column("chunks", chunk_counts),
        "chunks": explode("chunks", "page_id", "path", "doc", "page"),
        "terms": explode("terms", "page_id", "length"),
    }


NO_ROWS = split_into_tables(EMBEDDED.empty_table())


class Index:
    """Three folders of Parquet parts, and a manifest that names the parts which count.

    A part is never changed. Replacing the manifest is the one step that changes answers, so a kill cannot spoil them.
    """

    def __init__(self, location: str) -> None:
        self.url = absolute(location)
        self.fs, self.manifest = filesystem(self.url), f"{self.url}/index.json"
        self.parts: dict[str, int] = {}  # the number of pages in each

    def load(self) -> Record:
        if not self.fs.isfile(self.manifest):
            raise Refusal(f"there is no index at {self.url}: make one with the index command")
        try:
            manifest = json.loads(self.fs.cat_file(self.manifest))
            if (version := manifest["sail_pdf_index"]) != FORMAT_VERSION:
                raise Refusal(f"{self.url} has format {version}, and this script reads format {FORMAT_VERSION}")
            self.model, self.parts = Model(**manifest["model"]), manifest["parts"]
        except (ValueError, LookupError, TypeError):
            raise Refusal(f"{self.url} is not a search index: its index.json is damaged, or something else") from None
        return manifest

    def is_intact(self) -> bool:
        """Whether no writer has replaced any of the parts since they were loaded."""
        return self.parts.keys() <= Index(self.url).load()["parts"].keys()

    def names(self, folder: str = "") -> set[str]:
        url = f"{self.url}/{folder}"
        return set(map(posixpath.basename, self.fs.ls(url, detail=False) if self.fs.isdir(url) else []))

    def create_views(self, spark: SparkSession) -> None:
        """Offer the tables to SQL as `pages`, `chunks` and `terms`. Sail would read a missing file as no rows."""
        for table, no_rows in NO_ROWS.items():
            if missing := self.parts.keys() - self.names(table):
                raise Refusal(f"the index is damaged: {self.url}/{table}/{min(missing)} is missing")
            files = [f"{self.url}/{table}/{part}" for part in self.parts]
            rows = (
                read_parquet(spark, files, no_rows.schema)
                if files
                else spark.createDataFrame(no_rows, from_arrow_schema(no_rows.schema))
            )
            rows.createOrReplaceTempView(table)
        self.check_visible(spark.table("pages"), sum(self.parts.values()))

    def check_visible(self, rows: DataFrame, expected: int) -> None:
        if rows.count() != expected:
            raise Refusal(f"the server cannot read {self.url}: keep the index in storage that it shares, such as S3")


class IndexWriter(Index):
    """The client writes, because the engine's own writer saves nothing until a job ends."""

    def __init__(self, location: str, model_choice: str | None, cleanup: ExitStack) -> None:
        super().__init__(location)
        self.page_ids: dict[str, np.ndarray] = {}
        self.writer = uuid.uuid4().hex
        if self.fs.isfile(self.manifest):
            self.load()
        elif self.fs.isfile(self.url) or self.names() - {"_lock", ".index.json", ".DS_Store"}:
            raise Refusal(f"{self.url} holds something that is not a search index: give --index a new or empty folder")
        if self.parts and model_choice in (None, self.model.name):
            chosen = self.model
        else:
            load_model(chosen := choose_model(model_choice or DEFAULT_MODEL))  # fail before anything is written
        if "://" not in self.url:
            try:
                cleanup.enter_context(filelock.FileLock(f"{self.url}/_lock", blocking=False, thread_local=False))
            except filelock.Timeout:
                raise Refusal(f"another run is writing to {self.url}: wait for it to end") from None
        if self.fs.isfile(self.manifest):
            self.load()  # again, now that nobody else can change it
        if self.parts and chosen != self.model:
            raise Refusal(f"{self.url} holds vectors of {self.model.name}@{self.model.revision}: use a new --index")
        self.model = chosen
        self.publish(self.parts)
        self.clear_staging(writer="")  # a killed run's
        cleanup.callback(self.clear_staging, self.writer)

    def put(self, url: str, data: bytes) -> None:
        """Write a file that appears whole or not at all, as an object in a store does by itself."""
        if "://" in url:
            self.fs.pipe_file(url, data)
            return
        draft = Path(url).with_name(f".{Path(url).name}")
        draft.parent.mkdir(exist_ok=True)
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(url)

    def publish(self, parts: dict[str, int]) -> None:
        """Switch to these parts. Delete all others: those replaced, and those that a killed run left unfinished."""
        manifest = {"sail_pdf_index": FORMAT_VERSION, "model": self.model._asdict(), "writer": self.writer}
        self.put(self.manifest, json.dumps(manifest | {"parts": parts}, indent=2).encode())
        self.parts = parts
        for table in NO_ROWS:
            for name in self.names(table) - parts.keys():
                if re.fullmatch(r"\.?part-[0-9a-f]{32}\.parquet", name):
                    self.fs.rm_file(f"{self.url}/{table}/{name}")

    def read(self, table: str, part: str, columns: list[str] | None = None) -> pa.Table:
        with self.fs.open(f"{self.url}/{table}/{part}") as file:
            return pq.ParquetFile(file).read(columns)

    def write_part(self, pieces: list[dict[str, pa.Table]]) -> str:
        part = f"part-{uuid.uuid4().hex}.parquet"
        for table, keys in SORT_KEYS.items():
            rows = pa.concat_tables(piece[table] for piece in pieces).sort_by([(key, "ascending") for key in keys])
            pq.write_table(rows, data := io.BytesIO(), use_dictionary=False, write_page_index=True, **LAYOUT[table])
            self.put(f"{self.url}/{table}/{part}", data.getvalue())
        return part

    def commit(self, embedded: list[pa.RecordBatch], removed: Iterable[int], *, merge: bool = False) -> None:
        """Add pages in place of their earlier rows, remove others by `page_id`, and if asked, merge the small parts."""
        new = split_into_tables(pa.Table.from_batches(embedded, EMBEDDED))
        outdated = pa.array([*removed, *new["pages"]["page_id"].to_pylist()], pa.int64())
        for part in self.parts.keys() - self.page_ids.keys():
            self.page_ids[part] = self.read("pages", part, ["page_id"])["page_id"].to_numpy()
        small = [part for part, pages in self.parts.items() if pages < PART_PAGES]
        merged = small if merge and len(small) + bool(embedded) > 1 else []
        rewritten = [part for part in self.parts if part in merged or np.isin(self.page_ids[part], outdated).any()]

        parts = {part: pages for part, pages in self.parts.items() if part not in rewritten}
        current = ~pc.field("page_id").isin(outdated)
        survivors = ({table: self.read(table, part).filter(current) for table in NO_ROWS} for part in rewritten)
        pieces: list[dict[str, pa.Table]] = []
        for piece in itertools.chain(survivors, [new]):
            pieces.append(piece)
            pages = sum(len(gathered["pages"]) for gathered in pieces)
            if pages >= PART_PAGES or (pages and piece is new):
                parts[self.write_part(pieces)], pieces = pages, []
        if Index(self.url).load()["writer"] != self.writer:  # an object store has no lock
            raise Refusal(f"another run has begun writing to {self.url}, so this one stops")
        self.publish(parts)

    def staging_file(self) -> str:
        if "://" not in self.url:
            Path(self.url, "_staging").mkdir(exist_ok=True)
        return f"{self.url}/_staging/{self.writer}-{uuid.uuid4().hex}.parquet"

    def clear_staging(self, writer: str) -> None:
        for name in self.names("_staging"):
            if name.startswith(writer):
                self.fs.rm_file(f"{self.url}/_staging/{name}")


# Indexing

# All files but those that the index has as they are now: read whole and without error, or taken from a pages table,
# whose OCR text must not give way to a scan's empty text layer.
UNREAD_FILES = """
SELECT * FROM files
ANTI JOIN (
    SELECT path, size, modified, pages_table FROM pages
    WHERE pages_table IS NOT NULL OR error IS NULL
    GROUP BY path, size, modified, pages_table
    HAVING pages_table IS NOT NULL OR count(*) = max(page_count)
) known
ON files.path = known.path AND (known.size IS NULL OR (files.size = known.size AND files.modified = known.modified))
"""

# The pages that differ from the index's, each with the chunks of an indexed page of the same text, if there is one.
CHANGED_PAGES = """
WITH changed AS (
    SELECT * FROM (SELECT *, sha2(coalesce(text, ''), 256) AS digest FROM incoming) new
    ANTI JOIN pages old
    ON new.path = old.path AND new.page <=> old.page AND new.digest = old.digest AND new.error <=> old.error
        AND new.size <=> old.size AND new.modified <=> old.modified AND new.pages_table <=> old.pages_table
),
twins AS (SELECT digest, min(page_id) AS page_id FROM pages SEMI JOIN changed USING (digest) GROUP BY digest),
reusable AS (
    SELECT digest, collect_list(struct(chunk, text, embedding)) AS stored
    FROM twins JOIN chunks USING (page_id) GROUP BY digest
)
SELECT * FROM changed LEFT JOIN reusable USING (digest) ORDER BY path, page
"""

# Pages that their document no longer has.
LOST_PAGES = """
SELECT page_id FROM (SELECT * FROM pages SEMI JOIN incoming USING (path)) old
ANTI JOIN incoming new ON new.path = old.path AND new.page <=> old.page
"""


def stream_batches(remaining: Callable[[], DataFrame], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """Like toLocalIterator, without a Python object for every number of every vector. Rows may come twice."""
    for attempts_left in reversed(range(ATTEMPTS)):
        frame: Any = remaining()
        client = frame.sparkSession.client
        try:
            for table in client.to_table_as_iterator(frame._plan.to_proto(client), {}):
                yield from table.cast(schema).to_batches() if isinstance(table, pa.Table) else []
            return
        except PySparkException as error:
            # A Sail cluster gives up on retrying a task that has already sent rows.
            if not attempts_left or "a different attempt" not in str(error):
                raise


def stage(rows: DataFrame, index: IndexWriter, unit: str) -> DataFrame:
    """Write rows and read them back: Sail has no cache, and runs a UDF again wherever its result is used."""
    url, schema, count = index.staging_file(), to_arrow_schema(rows.schema), 0
    with (
        index.fs.open(url, "wb") as file,
        pq.ParquetWriter(file, schema, compression="zstd") as writer,
        Progress(unit) as progress,
    ):
        for batch in stream_batches(lambda: rows, schema):
            writer.write_batch(batch, row_group_size=1024)
            progress.update(len(batch))
            count += len(batch)
    staged = read_parquet(rows.sparkSession, [url], schema)
    index.check_visible(staged, count)
    return staged


def index_pages(spark: SparkSession, incoming: DataFrame, index: IndexWriter, workers: int) -> Counter[str]:
    """Bring the index up to date with some documents' pages, saving as it goes."""
    incoming.createOrReplaceTempView("incoming")
    lost = [row.page_id for row in spark.sql(LOST_PAGES).collect()]
    changed = stage(spark.sql(CHANGED_PAGES), index, "pages changed")
    total, reused = changed.agg(F.count("*"), F.count("stored")).collect()[0]
    has_text: dict[tuple[str, int | None], bool] = {}  # of the pages received so far

    def remaining() -> DataFrame:
        received = spark.createDataFrame(list(has_text), "path string, page int")
        pages = changed.join(received, ["path", "page"], "anti") if has_text else changed
        return embed_pages(pages.repartition(workers), index.model)

    unsaved, saved_at = [], time.monotonic()
    with Progress("pages indexed", total) as progress:
        for batch in stream_batches(remaining, EMBEDDED):
            for row, key in enumerate(zip(batch["path"].to_pylist(), batch["page"].to_pylist(), strict=True)):
                if key not in has_text:
                    has_text[key] = len(batch["chunks"][row]) > 0
                    unsaved.append(batch.slice(row, 1))
                    progress.update()
            if time.monotonic() - saved_at > SAVE_SECONDS or len(unsaved) >= PART_PAGES:
                index.commit(unsaved, lost)
                unsaved, saved_at = [], time.monotonic()
    index.commit(unsaved, lost, merge=True)
    index.create_views(spark)
    return Counter(embedded=sum(has_text.values()) - reused, reused=reused)


def unread_pages(
    spark: SparkSession, files: list[Record], index: IndexWriter, workers: int, passwords: Sequence[str]
) -> DataFrame:
    """The pages of the PDFs that are new or changed."""
    listed = pa.Table.from_pylist(files, pa.schema(map(READ.field, ["path", "size", "modified"])))
    spark.createDataFrame(listed).createOrReplaceTempView("files")
    return stage(read_files(spark.sql(UNREAD_FILES).repartition(workers), passwords), index, "pages read")


def parquet_files(url: str) -> list[str]:
    """The files of a pages table, or none if the input is anything else."""
    fs = filesystem(url)
    names = fs.find(url) if fs.isdir(url) or url.endswith(".parquet") else []
    if any(name.lower().endswith(".pdf") for name in names):
        return []
    urls = (fs.unstrip_protocol(name) if "://" in url else name for name in names)
    return [file for file in urls if file.endswith(".parquet") and not re.search("/[._]", file.removeprefix(url))]


def pages_of_table(spark: SparkSession, url: str, files: list[str]) -> DataFrame:
    """A pages table in the shape of READ."""
    table = read_parquet(spark, files)
    if not table.columns or table.isEmpty():
        raise Refusal(f"{url} has no rows, or the server cannot read it")
    if missing := {"path", "page", "text"} - set(table.columns):
        raise Refusal(f"{url} is not a pages table: it has no column {' or '.join(sorted(missing))}")
    absent = {name: F.lit(None) for name in READ.names if name not in table.columns}
    table = table.withColumns(absent | {"pages_table": F.lit(url)})
    pages = table.select([F.col(f.name).try_cast(f.dataType).alias(f.name) for f in from_arrow_schema(READ)])
    counted = pages.groupBy("path", "page").agg(F.count("*").alias("rows"), F.max(F.length("text")).alias("length"))
    for row in counted.where("rows > 1 OR path IS NULL OR (page IS NULL AND length > 0)").head(1):
        found = f"{row.rows} with path {row.path} and page {row.page}"
        raise Refusal(f"{url} must have one row per page, with a path and a page number, but has {found}")
    return pages


def paths_of(pages: DataFrame) -> list[str]:
    return pages.select("path").distinct().toArrow()["path"].to_pylist()


def prune(spark: SparkSession, index: IndexWriter, tables: dict[str, DataFrame], pdf_inputs: list[str]) -> int:
    """Remove the documents that are gone from their pages table, or from beneath the inputs. Returns how many."""
    stored = spark.table("pages").select("page_id", "path", "pages_table")
    gone: list[Row] = []
    paths = gone_from(pdf_inputs, paths_of(stored)) if pdf_inputs else set()
    for url, pages in tables.items():
        absent = stored.join(pages.select("path"), "path", "anti")
        gone += absent.where(F.col("pages_table") == url).collect()
        # A document may have come from its PDF, or from a table that this one replaces. Then the disk must tell.
        others = paths_of(absent)
        first, last = pages.agg(F.min("path"), F.max("path")).collect()[0]
        folder = posixpath.commonprefix([first, last]).rpartition("/")[0]
        if others and folder.count("/") > ("://" in folder) and filesystem(first).exists(first):
            paths |= gone_from([folder], others)
    gone += stored.join(spark.createDataFrame([[path] for path in paths], "path string"), "path").collect()
    index.commit([], [row.page_id for row in gone], merge=True)
    index.create_views(spark)
    return len({row.path for row in gone})


def report_gaps(pages: DataFrame) -> None:
    """Name every page and file that a search cannot find."""
    gaps = pages.where("chunks = 0").groupBy("path", "error").agg(F.sort_array(F.collect_list("page")).alias("pages"))
    pages_lost = files_lost = 0
    for path, error, numbers in gaps.orderBy("path", "error").collect():
        runs = [[n for _, n in run] for _, run in itertools.groupby(enumerate(numbers), lambda at: at[1] - at[0])]
        ranges = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
        say(f"{path}{', page ' if runs else ''}{ranges}: {error or 'no text'}")
        pages_lost, files_lost = pages_lost + len(numbers), files_lost + (not numbers)
    if pages_lost or files_lost:
        say(f"Pages without text: {pages_lost:,}. Files that failed: {files_lost:,}.")


# Searching

# Vectors have unit length, so their inner product is their cosine. Apache Spark 4.1 lacks the function.
SAIL_COSINE = "vector_inner_product(embedding, vector)"
SPARK_COSINE = "aggregate(zip_with(embedding, vector, (a, b) -> a * b), 0D, (total, product) -> total + product)"

TERM_WEIGHTS = """
SELECT term, ln(1 + (:pages - count(*) + 0.5D) / (count(*) + 0.5D)) AS idf FROM wanted_terms GROUP BY term
"""

# A page's meaning score is that of its nearest chunk; its keyword score is BM25 over the whole page.
RANKING = """
WITH by_meaning AS (
    SELECT question, page_id, max({cosine}) AS cosine
    FROM question_vectors CROSS JOIN chunks GROUP BY question, page_id
),
by_keyword AS (
    SELECT question, page_id, sum(idf * count / (count + :k1 * (1 - :b + :b * length / :mean_length))) AS bm25
    FROM question_terms JOIN wanted_terms USING (term) GROUP BY question, page_id
),
scored AS ({scores}),
ranked AS (
    SELECT *, row_number() OVER (PARTITION BY question ORDER BY round(meaning + keyword, 5) DESC, path, page) AS rank
    FROM scored
)
SELECT * FROM ranked WHERE rank <= :k
"""
SCORES = {
    "vector": "SELECT *, CAST(cosine AS DOUBLE) AS meaning, 0D AS keyword FROM by_meaning JOIN scope USING (page_id)",
    "keyword": "SELECT *, 0D AS meaning, bm25 AS keyword FROM by_keyword JOIN scope USING (page_id)",
    # Each score counts in standard deviations from the mean page, so neither needs a weight, and the one page that
    # holds a rare word stands far out.
    "hybrid": """
        SELECT question, page_id, path, page,
            coalesce((cosine - avg(cosine) OVER rivals) / nullif(stddev_pop(cosine) OVER rivals, 0), 0) AS meaning,
            coalesce((bm25 - avg(bm25) OVER rivals) / nullif(stddev_pop(bm25) OVER rivals, 0), 0) AS keyword
        FROM (
            SELECT question, page_id, path, page, cosine, coalesce(bm25, 0) AS bm25
            FROM by_meaning JOIN scope USING (page_id) LEFT JOIN by_keyword USING (question, page_id)
        )
        WINDOW rivals AS (PARTITION BY question)
    """,
}


class Searcher:
    """Answers questions from an index as it was when this was made."""

    def __init__(self, spark: SparkSession, index: Index, path_glob: str | None = None) -> None:
        self.spark, self.index = spark, index
        index.create_views(spark)
        with_text = spark.table("pages").where("chunks > 0")
        self.pages, self.mean_length = with_text.agg(F.count("*"), F.avg("length")).collect()[0]
        if not self.pages:
            raise Refusal(f"the index at {index.url} holds no text")
        scope = with_text.select("page_id", "path", "page")
        if path_glob is not None:
            paths = [[path] for path in paths_of(scope) if in_scope(path, path_glob)]
            if not paths:
                raise Refusal(f"no document with text in the index matches --path {path_glob}")
            scope = scope.join(spark.createDataFrame(paths, "path string"), "path", "semi")
        scope.createOrReplaceTempView("scope")
        try:
            spark.sql("SELECT vector_inner_product(array(1F), array(1F))").collect()
            self.cosine = SAIL_COSINE
        except AnalysisException:
            self.cosine = SPARK_COSINE

    def search(self, questions: list[str], k: int, mode: str) -> list[list[Record]]:
        """Rank pages for all the questions in one pass. Their text reaches the engine as data, never as SQL."""
        spark = self.spark
        terms = [question_terms(question) if mode != "vector" else set() for question in questions]
        vectors = [embed(question, self.index.model) for question in questions] if mode != "keyword" else []
        spark.table("terms").where(F.col("term").isin("", *set().union(*terms))).createOrReplaceTempView("wanted_terms")
        idf = {row.term: row.idf for row in spark.sql(TERM_WEIGHTS, {"pages": self.pages}).collect()}
        spark.createDataFrame(
            [(n, term, idf[term]) for n, wanted in enumerate(terms) for term in sorted(wanted & idf.keys())],
            "question int, term string, idf double",
        ).createOrReplaceTempView("question_terms")
        spark.createDataFrame(
            [(n, vector.tolist()) for n, vector in enumerate(vectors)], "question int, vector array<float>"
        ).createOrReplaceTempView("question_vectors")
        settings = {"k": k, "k1": K1, "b": B, "mean_length": self.mean_length or 1.0}
        ranked = spark.sql(RANKING.format(cosine=self.cosine, scores=SCORES[mode]), settings).collect()

        chunks = self.chunks_of(ranked)
        hits: list[list[Record]] = [[] for _ in questions]
        for row in sorted(ranked, key=lambda row: row.rank):
            # Show the chunk that earned the page its rank: by its words or by its meaning, whichever counted for more.
            by_words = mode == "keyword" or row.keyword > row.meaning
            weights = {term: idf[term] for term in terms[row.question] & idf.keys() if by_words}
            chunk = best_chunk(chunks[row.page_id], weights, vectors[row.question] if vectors else None)
            hits[row.question].append(
                {
                    "question": questions[row.question],
                    "rank": row.rank,
                    "score": round(row.meaning + row.keyword, 5),
                    "path": row.path,
                    "file": chunk["doc"],
                    "page": row.page,
                    "chunk_id": chunk["chunk_id"],
                    "text": chunk["text"],
                }
            )
        return hits

    def chunks_of(self, pages: list[Row]) -> dict[int, list[Record]]:
        """Fetch text only for the hits. The filters on path and page are those that let the engine skip."""
        chunks: dict[int, list[Record]] = {row.page_id: [] for row in pages}
        wanted = self.spark.table("chunks")
        for column in ("path", "page", "page_id"):
            wanted = wanted.where(F.col(column).isin(list({row[column] for row in pages})))
        for chunk in wanted.toArrow().to_pylist() if pages else []:
            chunks[chunk["page_id"]].append(chunk)
        return chunks


def in_scope(path: str, pattern: str) -> bool:
    """Whether a glob or a plain name matches the end of a path, or of a folder above it."""
    pattern = absolute(pattern) if pattern.startswith(("./", "../", "~")) else pattern
    path, pattern = f"/{Path(path).as_posix()}/", Path(pattern).as_posix().strip("/")
    return f"/{pattern}/" in path or fnmatch(path, f"*/{pattern}/*")


def best_chunk(chunks: list[Record], weights: dict[str, float], vector: np.ndarray | None) -> Record:
    """The chunk with the most weight of terms, then the nearest to the vector, then the first."""

    def merit(chunk: Record) -> tuple[float, float, int]:
        found = {term for term, _, _ in find_terms(chunk["text"])} if weights else set()
        nearness = 0.0 if vector is None else float(vector @ chunk["embedding"])
        return math.fsum(weights[term] for term in found & weights.keys()), nearness, -chunk["chunk"]

    return max(chunks, key=merit)


def passage(text: str, question: str, *, marked: bool) -> str:
    """The stretch of a chunk that holds most of the question's terms, or all of it if none. Safe for a terminal."""
    text, wanted = printable(" ".join(text.split())), question_terms(question)
    matches = [match for match in find_terms(text) if match[0] in wanted]

    def terms_shown(start: int) -> int:
        return len({term for term, left, right in matches if start <= left and right <= start + PASSAGE_CHARACTERS})

    sentences = [0, *(stop.end() for stop in re.finditer(r"[.!?] |[。！？]", text))]
    start = max([*sentences, *(left for _, left, _ in matches)], key=terms_shown)
    end = start + PASSAGE_CHARACTERS if matches else len(text)
    end = len(text) if end >= len(text) else max(text.find(" ", end, end + 20), end)
    bold = {position for _, left, right in matches for position in range(left, right) if marked}
    shown = ""
    for is_bold, positions in itertools.groupby(range(start, end), bold.__contains__):
        piece = "".join(text[position] for position in positions)
        shown += f"\x1b[1m{piece}\x1b[0m" if is_bold else piece
    return ("…" if start else "") + shown + ("…" if end < len(text) else "")


def answer(
    spark: SparkSession, index: Index, rounds: Iterable[list[str]], options: argparse.Namespace
) -> Iterator[tuple[str, list[Record]]]:
    """Yield each question with its hits, in as few passes as memory allows, also while the index is being written."""
    searcher = None
    for questions in rounds:
        while questions:
            parts = index.parts
            if index.load()["parts"] != parts:
                searcher = None
            try:
                searcher = searcher or Searcher(spark, index, options.path)
                some = questions[: max(1, SCORES_PER_PASS // searcher.pages)]
                hits = searcher.search(some, options.k, options.mode)
            except (Refusal, PySparkException):
                if index.is_intact():
                    raise
                continue
            if index.is_intact():
                yield from zip(some, hits, strict=True)
                questions = questions[len(some) :]


# The command line


def print_hits(question: str, hits: list[Record], home: str) -> None:
    wrapper = textwrap.TextWrapper(100, "   ", "   ", break_long_words=False, break_on_hyphens=False)
    for hit in hits:
        document = printable(hit["path"].removeprefix(home)).replace("\n", "\\n")
        print(f"{hit['rank']}. {document}, page {hit['page']}  (score {hit['score']:.2f})")
        print(wrapper.fill(passage(hit["text"], question, marked=sys.stdout.isatty() and not os.getenv("NO_COLOR"))))
    print("" if hits else "No page has any of these words.\n", flush=True)


def prompt() -> Iterator[list[str]]:
    say("Ask a question. An empty line ends.")
    while True:
        print("? ", end="", file=sys.stderr, flush=True)
        if not (question := sys.stdin.readline().strip()):
            return
        yield [valid_text(question)]


def valid_text(typed: str) -> str:
    """Bytes that the terminal's encoding does not know arrive as lone surrogates, which the tokenizer refuses."""
    return typed.encode(errors="replace").decode()


def read_questions(file: Path) -> list[str]:
    text = charset_normalizer.from_path(file, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if text is None:
        raise Refusal(f"{file} is not text: save it as UTF-8")
    questions = [line.strip() for line in re.split(r"[\r\n]", str(text)) if line.strip()]
    if not questions:
        raise Refusal(f"{file} holds no question")
    return questions


def query_command(options: argparse.Namespace, cleanup: ExitStack) -> None:
    index = Index(options.index)
    index.load()
    rounds: Iterable[list[str]] = prompt()
    if options.questions or options.question:
        rounds = [read_questions(options.questions) if options.questions else [options.question]]
    spark = start_spark(options.remote, cleanup)
    with suppress(BrokenPipeError):  # as after | head
        for question, hits in answer(spark, index, rounds, options):
            if options.json:
                print(*(f"{json.dumps(hit)}\n" for hit in hits), sep="", end="", flush=True)
                continue
            if options.questions:
                print(printable(question))
            print_hits(question, hits, home=f"{absolute('.')}/")


def index_command(options: argparse.Namespace, cleanup: ExitStack) -> tuple[SparkSession, Index]:
    tables = {url: parts for url in map(absolute, options.inputs) if (parts := parquet_files(url))}
    if any(f"{absolute(options.index)}/".startswith(f"{url}/") for url in tables):
        raise Refusal("--index must lie outside the pages table, which would no longer open")
    pdf_inputs = [given for given in options.inputs if absolute(given) not in tables]
    files = list_pdfs(pdf_inputs) if pdf_inputs else []
    spark = start_spark(options.remote, cleanup)
    table_pages = {url: pages_of_table(spark, url, tables[url]) for url in tables}
    index = IndexWriter(options.index, options.model, cleanup)
    index.create_views(spark)

    counts: Counter[str] = Counter()
    for pages in table_pages.values():
        counts += index_pages(spark, pages, index, options.workers)
    if files:
        pages = unread_pages(spark, files, index, options.workers, options.password)
        counts += index_pages(spark, pages, index, options.workers)
    if options.prune:
        say(f"Documents pruned: {prune(spark, index, table_pages, pdf_inputs):,}.")

    listed = spark.createDataFrame([[file["path"]] for file in files], "path string")
    of_pdfs = spark.table("pages").where("pages_table IS NULL").join(listed, "path", "semi")
    report_gaps(of_pdfs.unionByName(spark.table("pages").where(F.col("pages_table").isin("", *tables))))
    if not of_pdfs.where("chunks = 0 AND error IS NULL").isEmpty():
        script = Path(__file__).resolve().parent.with_name("ocr-scanned-pdfs") / "main.py"
        ocr = ["uv", "run", str(script)] if script.is_file() else ["sail-pdf-ocr"]
        say(f"To search scans, OCR them, then index the table `pages`: {shlex.join([*ocr, *pdf_inputs])} --out pages")
    held = "SELECT count(DISTINCT path), count(*), coalesce(sum(chunks), 0) FROM pages WHERE chunks > 0"
    print(f"Pages embedded: {counts['embedded']:,}. Pages whose vectors were reused: {counts['reused']:,}.")
    print("In the index: {:,} documents, {:,} pages, {:,} chunks.".format(*spark.sql(held).collect()[0]))
    return spark, index


DEMO_QUESTION = "What happens if a customer is charged twice?"
DEMO_DOCUMENTS = {
    "billing-policy.pdf": [
        "Billing policy: invoices. We invoice on the first working day of each month, in the currency of the "
        "contract. Payment is due within 30 days. An invoice can be corrected only by a credit note.",
        "Billing policy: duplicate payments. When the same invoice is paid or debited two times, we refund the second "
        "payment to the customer's card within five working days. No fee is kept, and no request is needed.",
        "Billing policy: late payment. A reminder goes out after 7 days and again after 21. After 45 days the "
        "account becomes read-only until the balance is settled.",
    ],
    "incident-report.pdf": [
        "Incident report INC-2041: summary. On 12 March a fault in the payment service charged 214 customers twice. "
        "All of them had their money back by 15 March, with an apology by email.",
        "Incident report INC-2041: timeline. At 09:02 a new release of the payment service went live. It shortened "
        "the time that we wait for the bank from thirty seconds to five. At 09:40 the bank slowed down under its "
        "morning load, and our requests began to time out although the bank went on to accept them. The retry job "
        "took each of these for a failure and sent it again under a new key, so the bank saw two separate orders. "
        "At 10:15 the support desk noticed a run of similar complaints and paged the engineer on call. She stopped "
        "the retry job at 10:31 and rolled the release back at 10:48. By noon the finance team had matched the "
        "bank's statement against our ledger and listed every account affected. No alert fired at any point, "
        "because each request, taken alone, had succeeded. The status page was updated at 12:20, later than our own "
        "rules allow. In the afternoon the team replayed the morning's traffic against a test system, reproduced "
        "the fault on the first attempt, and confirmed that no other service shares the retry code. The next day "
        "we asked the bank how long it keeps the key of an order, and learned that it is a full week, which is ample. "
        "We also went through the records of the past twelve months for earlier cases of the same kind, and found "
        "none. The corrected release went out on 14 March, to one region first, and to all others a day later. The "
        "review meeting took place on 19 March, with engineering, finance and support present.",
        "Incident report INC-2041: actions. Retries now keep the key of the first attempt. A nightly job compares "
        "the ledger with the bank's statement. Timeouts can be changed only after a review.",
    ],
    "onboarding-guide.pdf": [
        "Onboarding guide: your first day. Collect your laptop and badge at reception. Your buddy will show you "
        "round and help you set up two-factor sign-in.",
        "Onboarding guide: time off. You have 28 days of paid leave a year. Ask your manager two weeks ahead, and "
        "report sickness before ten in the morning.",
    ],
    "data-retention.pdf": [
        "Data retention: periods. Accounting records are kept for seven years, support tickets for two, and server "
        "logs for 90 days. Backups expire after 35 days.",
        "Data retention: erasure. Anyone may ask us to delete their personal data. We do so within a month, except "
        "for what the law obliges us to keep.",
    ],
}


def demo(options: argparse.Namespace, cleanup: ExitStack) -> None:
    from fpdf import FPDF  # slow to import

    folder = absolute(cleanup.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
    for name, pages in DEMO_DOCUMENTS.items():
        pdf = FPDF()
        pdf.set_font("helvetica", size=12)
        for text in pages:
            pdf.add_page()
            pdf.multi_cell(0, 7, text, align="L")
        pdf.output(f"{folder}/{name}")
    options.inputs, options.index, options.k = [folder], f"{folder}/index", 3
    spark, index = index_command(options, cleanup)
    print(f"\n{'document':24}pages  chunks")
    for row in spark.sql("SELECT doc, count(DISTINCT page), count(*) FROM chunks GROUP BY doc ORDER BY doc").collect():
        print("{:24}{:5}{:8}".format(*row))
    print(f"\n{DEMO_QUESTION}\n")
    for question, hits in answer(spark, index, [[DEMO_QUESTION]], options):
        print_hits(question, hits, home=f"{folder}/")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Search PDFs by meaning and by keyword. With no command: a demo.")
    parser.set_defaults(job=demo, model=None, password=[], prune=False, mode="hybrid", path=None)
    commands = parser.add_subparsers(metavar="COMMAND")

    index = commands.add_parser("index", help="add PDFs or a pages table to an index")
    index.set_defaults(job=index_command)
    index.add_argument("inputs", nargs="+", metavar="INPUT", help="a file, folder, glob or URL, or a pages table")
    index.add_argument("--model", metavar="M", help="a new index's ONNX model: a folder, or REPOSITORY[@REVISION]")
    add_password_argument(index)
    index.add_argument("--prune", action="store_true", help="remove the documents that are gone from the inputs")

    query = commands.add_parser("query", help="find the pages that answer a question")
    query.set_defaults(job=query_command)
    query.add_argument("question", nargs="?", type=valid_text, metavar="QUESTION", help="none: ask at a prompt")
    query.add_argument("-k", type=int, default=5, metavar="N", help="pages to show (default: 5)")
    query.add_argument("--mode", choices=list(SCORES), default="hybrid", help="default: hybrid, both together")
    query.add_argument("--path", metavar="GLOB", help="search only such files or folders")
    query.add_argument("--questions", type=Path, metavar="FILE", help="answer one question per line")
    query.add_argument("--json", action="store_true", help="print one JSON object per hit")

    add_engine_arguments(parser)
    for command in (index, query):
        command.add_argument("--index", required=True, metavar="FOLDER", help="the index's folder or URL")
        add_engine_arguments(command)
    # A command's defaults would silently replace options given before it.
    if sys.argv[1:2] not in (["index"], ["query"]) and {"index", "query"} & set(sys.argv[2:]):
        parser.error("put the command first, and its options after it")
    options = parser.parse_args()
    if options.job is query_command:
        if options.question is not None and not options.question.strip():
            query.error("the question is empty")
        if options.question and options.questions:
            query.error("give a QUESTION or --questions, not both")
        if not (options.question or options.questions or sys.stdin.isatty()):
            query.error("give a QUESTION or --questions FILE")
        if not 1 <= options.k <= 10_000:
            query.error("-k must be from 1 to 10000")
    return options


def main() -> None:
    options = parse_arguments()
    run_command(lambda cleanup: options.job(options, cleanup))


if __name__ == "__main__":
    main()

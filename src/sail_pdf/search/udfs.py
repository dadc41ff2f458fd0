"""The two UDFs: one reads the typed text of PDFs, and the other cuts pages into chunks and embeds them."""

import hashlib
import posixpath
from collections import Counter
from collections.abc import Iterator

import pyarrow as pa
from pyspark.sql import DataFrame

from sail_pdf.core.engine import Engine
from sail_pdf.core.inputs import InputFile, is_same_file
from sail_pdf.core.runs import Run
from sail_pdf.core.workers import Row, Task, isolated, isolated_once, merged

from .chunks import split_into_chunks
from .model import Model, embed, load_model
from .schema import EMBEDDED, READ
from .terms import find_terms

READ_OR_FAULT = READ.append(pa.field("fault", pa.string()))


def read_files(engine: Engine, files: DataFrame, inspecting: Task, reading: Task) -> DataFrame:
    """For each file, a row per page. `given_up` lists its pages that crashed or met a limit, with their errors."""

    def read_file(run: Run, listed: Row) -> Iterator[Row | None]:
        path, given_up = listed["path"], {page["page"]: page["error"] for page in listed.pop("given_up") or ()}
        file = listed | isolated_once(run, inspecting, listed, affinity=path)
        if is_same_file(*(InputFile(path, row["size"], row["modified"]) for row in (listed, file))):
            file |= listed  # the listing's time is the finer
        if file.get("error"):
            yield file
            return
        yield from (file | {"page": number, "error": error} for number, error in given_up.items())
        pages = (file | {"page": number} for number in range(1, file["page_count"] + 1) if number not in given_up)
        yield from merged(isolated(run, reading, pages, affinity=path))

    return engine.map_rows(
        files, lambda run, rows: (page for row in rows for page in read_file(run, row)), READ_OR_FAULT
    )


def embed_page(page: Row, model: Model) -> Row:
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


def embed_pages(engine: Engine, pages: DataFrame, model: Model) -> DataFrame:
    """Each page's chunks, vectors and terms. `stored` has the chunks of text that was embedded before."""
    return engine.map_rows(pages, lambda _, rows: (embed_page(row, model) for row in rows), EMBEDDED)

"""The two UDFs: one reads the typed text of PDFs, and the other cuts pages into chunks and embeds them."""

import hashlib
import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame

from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.inputs import InputFile, is_same_file
from sail_pdf.core.isolation.runs import Run
from sail_pdf.core.isolation.workers import Row, Task, isolated, isolated_once, merged
from sail_pdf.pages.types import Page, as_plain_block
from sail_pdf.pages.roles.document import with_roles

from sail_pdf.embedding.chunks import NOT_EMBEDDED, split_into_chunks
from sail_pdf.embedding.models.embedding import Model, embed, load_model
from sail_pdf.embedding.outline import Outline, printed_lines
from ..store.schema import LINES, READ
from ..store.terms import find_terms

READ_OR_FAULT = pa.schema([*READ, LINES, ("fault", pa.string())])
SAID_OF_DOCUMENT = ("title", "author", "subject")


class Recipe(NamedTuple):
    model: Model
    chunk_tokens: int


def read_files(engine: Engine, files: DataFrame, inspecting: Task, reading: Task) -> DataFrame:
    """For each file, a row per page. `given_up` lists its pages that crashed or met a limit, with their errors."""

    def read_file(run: Run, listed: Row) -> Iterator[Row | None]:
        path, given_up = listed["path"], {page["page"]: page["error"] for page in listed.pop("given_up") or ()}
        file: Row = listed | {"status": "error"} | isolated_once(run, inspecting, listed, affinity=path)
        if is_same_file(*(InputFile(path, row["size"], row["modified"]) for row in (listed, file))):
            file |= listed  # the listing's time is the finer
        if file.get("error"):
            yield file
            return
        yield from (file | {"page": number, "error": error} for number, error in given_up.items())
        pages = (file | {"page": number} for number in range(1, file["page_count"] + 1) if number not in given_up)
        read = []
        for page in merged(isolated(run, reading, pages, affinity=path)):
            read += [page] if page else []
            yield None
        yield from with_roles_settled(read)

    return engine.map_rows(
        files, lambda run, rows: (page for row in rows for page in read_file(run, row)), READ_OR_FAULT
    )


def with_roles_settled(rows: Sequence[Row]) -> Iterator[Row]:
    pages = [Page.from_row(row | {"words": None}) for row in rows]
    for row, blocks in zip(rows, with_roles(pages), strict=True):
        yield row | {"blocks": list(map(as_plain_block, blocks)) or None}


def said_about(page: Row) -> Iterator[tuple[str, str | None]]:
    """What a file says beside what a page shows. What concerns all its pages is found on the first."""
    document = page["document"] if page["page"] == 1 and page["document"] else {}
    yield from ((kind, document.get(kind)) for kind in SAID_OF_DOCUMENT)
    yield from (("attachment", name) for name in document.get("attachments") or ())
    for note in page["annotations"] or ():
        address = None if (note["target"] or "").startswith("#") else note["target"]
        yield note["kind"], " ".join(filter(None, [note["text"], address]))


def count_terms(texts: Sequence[str]) -> Counter[str]:
    return Counter(term for text in texts for term, _, _ in find_terms(text))


def embed_page(page: Row, recipe: Recipe) -> Row:
    key, text, model = f"{page['path']}:{page['page']}", page["text"] or "", recipe.model
    lines = page.get(LINES.name) or printed_lines(tuple(word.values()) for word in page.get("words") or ())
    outline = Outline(text, page.get("blocks") or [], lines)
    stored, chunks = {chunk["text"]: chunk["embedding"] for chunk in page["stored"] or ()}, []
    pieces = split_into_chunks(text, outline.spans, load_model(model)[0], recipe.chunk_tokens, page["heading_before"])
    for number, piece in enumerate(pieces):
        chunk = {"chunk_id": f"{key}:{number}", "chunk": number, "text": (own := piece.text_in(text))}
        vector = stored.get(own) or embed(model.passage_prefix + own, model)
        chunks.append(chunk | {"embedding": vector, "heading": piece.heading, "boxes": outline.boxes(*piece[:2])})

    left_out = [(span.kind, text[span.start : span.end].strip()) for span in outline.spans if span.kind in NOT_EMBEDDED]
    said = list(dict.fromkeys((kind, own) for kind, own in said_about(page) if own))
    # A bookmark repeats its heading, and a title its first page, so these count no more than a margin does.
    counts, aside = count_terms([text, *(own for _, own in said)]), count_terms([own for _, own in left_out + said])
    return (
        page
        | (page["document"] or {})
        | {
            "page_id": int.from_bytes(hashlib.sha256(key.encode()).digest()[:8], signed=True),
            "doc": posixpath.basename(page["path"]),
            "text": text,
            "asides": left_out + said,
            "length": counts.total(),
            "chunks": len(chunks),
            "chunk_list": chunks,
            "term_list": [(term, count, aside[term]) for term, count in counts.items()],
            "is_reused": all(chunk["text"] in stored for chunk in chunks),
        }
    )


def embed_pages(engine: Engine, pages: DataFrame, recipe: Recipe, schema: pa.Schema) -> DataFrame:
    """Each page's chunks, vectors and terms. `stored` has the chunks of text that was embedded before."""
    return engine.map_rows(pages, lambda _, rows: (embed_page(row, recipe) for row in rows), schema)

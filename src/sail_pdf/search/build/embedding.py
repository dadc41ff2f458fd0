"""What a worker makes of a page: its chunks with their vectors, and its terms."""

import hashlib
import posixpath
from typing import NamedTuple

import pyarrow as pa

from sail_pdf.core.isolation.workers import Row
from sail_pdf.embedding.models.embedding import Model, embed_passage
from sail_pdf.embedding.pages import Above, above_each, asides_of, chunk_page, count_terms, embedded_text
from sail_pdf.pages.types import Page

from ..store.formats import kind_of_error
from ..store.schema import FORMAT_VERSION, INT, TEXT

ABOVE = pa.struct({"heading": TEXT, "headings": pa.list_(TEXT), "caption": pa.list_(TEXT)})
PAGES_ABOVE = pa.schema({"path": TEXT, "page": INT, "above": ABOVE})


class Recipe(NamedTuple):
    model: Model
    chunk_tokens: int


def page_id_of(path: str, page: int | None) -> int:
    return int.from_bytes(hashlib.sha256(f"{path}:{page}".encode()).digest()[:8], signed=True)


def above_pages(document: pa.Table) -> pa.Table:
    """For each of one document's pages, the headings and the caption that the pages before hand on to it."""
    pages = [Page.from_row(row) for row in document.sort_by("page").to_pylist()]
    found = zip(pages, above_each(pages), strict=True)
    rows = [{"path": page.path, "page": page.page, "above": above._asdict()} for page, above in found]
    return pa.Table.from_pylist(rows, PAGES_ABOVE)


def embed_page(row: Row, recipe: Recipe) -> Row:
    """Make a row of `embedded_schema`. In the given row, `stored` has the chunks of a page with the same text."""
    page, above = Page.from_row(row), Above(**row.get("above") or {})
    text, asides = page.text or "", asides_of(page)
    stored = {embedded_text(old["context"], old["text"]): old["embedding"] for old in row.get("stored") or ()}
    chunks = chunk_page(page, above, recipe.model, recipe.chunk_tokens)
    chunk_list = [
        chunk._asdict()
        | {
            "chunk_id": f"{page.path}:{page.page}:{chunk.chunk}",
            "embedding": stored.get(chunk.embedded_text) or embed_passage(chunk.embedded_text, recipe.model),
            "boxes": [{side: getattr(box, side) for side in ("x", "y", "width", "height")} for box in chunk.boxes],
        }
        for chunk in chunks
    ]
    counted = count_terms(text, asides, [chunk.context for chunk in chunks])
    document, (error_kind, error_limit) = page.document or {}, kind_of_error(row)
    return row | {
        **{name: document.get(name) for name in ("title", "author", "created")},
        "page_id": page_id_of(row["path"], page.page),
        "doc": posixpath.basename(row["path"]),
        "error_kind": error_kind,
        "error_limit": error_limit,
        "text": text,
        "asides": asides,
        "length": counted.length,
        "chunks": len(chunks),
        "chunk_format": FORMAT_VERSION,
        "chunk_list": chunk_list,
        "term_list": counted.terms,
        "is_reused": all(chunk.embedded_text in stored for chunk in chunks),
    }

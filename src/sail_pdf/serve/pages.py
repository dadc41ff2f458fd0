"""Pictures, words and originals of the pages in an index."""

import threading
from collections.abc import Iterator
from contextlib import suppress

import pyarrow.compute as pc

from sail_pdf.core.errors import Error
from sail_pdf.core.inputs import InputFile
from sail_pdf.core.isolation.limits import LIMIT_KINDS
from sail_pdf.core.isolation.runs import Run
from sail_pdf.core.isolation.workers import Row, isolated_once, task_of
from sail_pdf.core.options import DocumentOptions
from sail_pdf.core.storage import filesystem
from sail_pdf.documents.source import look_at
from sail_pdf.pages.stored import StoredPages, list_parts
from sail_pdf.pages.types import Page
from sail_pdf.viewer.picture import GONE, Shares

from .catalogue import IndexedPage
from .tasks import look_at_page

CHILDREN = 4
SIGNATURE_BYTES = 1024  # a PDF's header may follow other bytes
PIECE_BYTES = 2**20
MEDIA_TYPES = {b"\xff\xd8\xff": "image/jpeg", b"\x89PNG": "image/png", b"RIFF": "image/webp"}
MEDIA_TYPES |= {b"II": "image/tiff", b"MM": "image/tiff"}


class PageTables:
    """Reads the rows from which an index's pages were made."""

    def __init__(self) -> None:
        self.tables: dict[str, StoredPages] = {}

    def table(self, url: str) -> StoredPages:
        if url not in self.tables or self.tables[url].files != list_parts(url):
            self.tables[url] = StoredPages.open(url)
        return self.tables[url]

    def pages(self, indexed: IndexedPage, numbers: range, columns: list[str] | None = None) -> list[Page]:
        """Read some pages of the same file, in order. There are none if its table is gone, or has moved on."""
        if not indexed.pages_table:
            return []
        is_wanted = (pc.field("path") == indexed.path) & pc.field("page").isin(list(numbers))
        found: list[Page] = []
        try:
            table = self.table(indexed.pages_table)
            for part in table.parts_of.get(indexed.path, ()):
                held = table.columns[part]
                wanted = [name for name in held if name in ("path", "page", "size", "modified", *(columns or held))]
                found += map(Page.from_row, table.read(part, wanted).filter(is_wanted).to_pylist())
        except (Error, OSError, TypeError):  # someone else's table may have `words` that are nothing like ours
            return []
        current = [page for page in found if (page.size, page.modified) == (indexed.size, indexed.modified)]
        return sorted(current, key=lambda page: page.page or 0)


class PageFiles:
    """Opens pages in child processes, one page of a document at a time, so that a heavy one holds up no other."""

    def __init__(self, run: Run, documents: DocumentOptions, tables: PageTables) -> None:
        self.run, self.tables = run, tables
        self.task = task_of(look_at_page, documents.limits, passwords=documents.passwords)
        self.turns = threading.Semaphore(CHILDREN)
        self.locks: dict[str, threading.Lock] = {}
        self.too_heavy: set[object] = set()

    def size(self, page: IndexedPage) -> tuple[float, float]:
        return self.look(page)["size"]

    def picture(self, page: IndexedPage, pixels: float, part: Shares) -> bytes:
        return self.look(page, pixels=pixels, part=tuple(part), rotation=page.rotation or 0)["picture"]

    def typed_text(self, page: IndexedPage) -> Page:
        """Read a page without OCR, for an index that was made straight from PDFs and so has no words."""
        return Page.from_row(self.look(page, reads=True)["page"] | {"path": page.path, "page": page.page})

    def look(self, page: IndexedPage, **wanted: object) -> Row:
        key = page.path, page.page, page.modified
        with self.locks.setdefault(page.path, threading.Lock()), self.turns:
            if key not in self.too_heavy:
                file, sha256 = self.file_of(page)
                asked = {"file": tuple(file), "sha256": sha256, "page": page.page, **wanted}
                found = isolated_once(self.run, self.task, asked, affinity=page.path)
                if found.get("error_kind") in LIMIT_KINDS:
                    self.too_heavy.add(key)
            if key in self.too_heavy:
                raise Error("the page is too heavy to draw")
        if "error" in found:
            raise Error(found["error"])
        return found

    def file_of(self, page: IndexedPage) -> tuple[InputFile, str]:
        """Give the file as it was read, and its hash if that is needed to know one that was only touched."""
        file = InputFile(page.path, page.size or 0, page.modified)
        with suppress(OSError):
            now = look_at(page.path).file
            if page.size is None or now == file:  # some tables tell nothing of their files
                return now, ""
            for stored in self.tables.pages(page, range(page.page, page.page + 1), ["sha256"]):
                return file, stored.sha256 or ""
        return file, ""


def media_type(start: bytes) -> str:
    for signature, kind in MEDIA_TYPES.items():
        if start.startswith(signature):
            return kind
    if b"%PDF-" not in start:
        raise Error("the file is no longer a PDF")
    return "application/pdf"


def original(path: str) -> tuple[str, Iterator[bytes]]:
    """Give a file's media type and its bytes. Whatever a table may list, only a PDF or a picture is given out."""

    def pieces() -> Iterator[bytes]:
        with filesystem(path).open(path) as file:
            yield from iter(lambda: file.read(PIECE_BYTES), b"")

    try:
        return media_type(filesystem(path).cat_file(path, start=0, end=SIGNATURE_BYTES)), pieces()
    except (FileNotFoundError, NotADirectoryError):
        raise Error(GONE) from None

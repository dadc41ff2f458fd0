"""Pictures, tables and originals of the pages in an index."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pyarrow.compute as pc

from sail_pdf.core.errors import Error
from sail_pdf.core.inputs import InputFile
from sail_pdf.core.isolation.runs import Run
from sail_pdf.core.isolation.workers import Row, isolated_once, task_of
from sail_pdf.core.options import DocumentOptions
from sail_pdf.core.storage import filesystem
from sail_pdf.documents.source import look_at
from sail_pdf.pages.stored import StoredPages, list_parts
from sail_pdf.pages.types import Cell, Page

from .tasks import look_at_page

CHILDREN = 4
MEDIA_TYPES = {b"\xff\xd8\xff": "image/jpeg", b"\x89PNG": "image/png", b"RIFF": "image/webp"}
MEDIA_TYPES |= {b"II": "image/tiff", b"MM": "image/tiff"}


class Pages:
    """Each is drawn in a child process. One page at a time of a document, so that a heavy one holds up no other."""

    def __init__(self, run: Run, documents: DocumentOptions) -> None:
        self.run, self.task = run, task_of(look_at_page, documents.limits, passwords=documents.passwords)
        self.turns = threading.Semaphore(CHILDREN)
        self.locks: dict[str, threading.Lock] = {}
        self.too_heavy: dict[object, str] = {}
        self.tables: dict[str, StoredPages] = {}

    def look(self, page: Row, **wanted: object) -> Row:
        with self.locks.setdefault(page["path"], threading.Lock()), self.turns:
            if cause := self.too_heavy.get(key := (page["path"], page["page"], page["modified"])):
                raise Error(cause)
            file, row = self.file_of(page)
            asked = {"file": tuple(file), "sha256": row.get("sha256", ""), "page": page["page"], **wanted}
            found = isolated_once(self.run, self.task, asked, affinity=page["path"])
            if found.get("fault") == "limit":
                found["error"] = self.too_heavy[key] = "the page is too heavy to draw"
        if "error" in found:
            raise Error(found["error"])
        return found

    def file_of(self, page: Row) -> tuple[InputFile, Row]:
        """A file that was only touched or copied is known by the hash in its table. Some tables tell nothing of it."""
        file = InputFile(page["path"], page["size"], page["modified"])
        with suppress(OSError):
            now = look_at(file.path).file
            return (now, {}) if file.size is None or now == file else (file, self.stored_row(page, "sha256"))
        return file, {}

    def stored_row(self, page: Row, column: str) -> Row:
        """Nothing, if its pages table is gone or has moved on."""
        with suppress(Error, OSError):
            if url := page["pages_table"]:
                if url not in self.tables or self.tables[url].files != list_parts(url):
                    self.tables[url] = StoredPages.open(url)
                table, keys = self.tables[url], ["path", "page", "size", "modified"]
                is_it = (pc.field("path") == page["path"]) & (pc.field("page") == page["page"])
                for part in table.parts_of.get(page["path"], ()) if {*keys, column} <= set(table.schema.names) else ():
                    for row in table.read(part, [*keys, column]).filter(is_it).to_pylist():
                        return row if all(row[key] == page[key] for key in keys) else {}
        return {}

    def tables_on(self, page: Row) -> list[list[Cell]]:
        found: list[Any] = []
        if blocks := self.stored_row(page, "blocks").get("blocks"):
            found = [block.cells for block in Page.from_row({"blocks": blocks}).blocks or () if block.cells]
        else:
            with suppress(Error):
                found = self.look(page, tables=True)["tables"]
        return [list(map(Cell._make, cells)) for cells in found]


def original(path: str) -> tuple[str, Iterator[bytes]]:
    """Its media type and its bytes. Whatever a table may list, only a PDF or a picture is given out."""
    start = filesystem(path).cat_file(path, start=0, end=1024)
    kinds = [kind for signature, kind in MEDIA_TYPES.items() if start.startswith(signature)]
    if not (kinds := kinds or ["application/pdf"] * (b"%PDF-" in start)):
        raise Error("the file is no longer a PDF")

    def pieces() -> Iterator[bytes]:
        with filesystem(path).open(path) as file:
            yield from iter(lambda: file.read(2**20), b"")

    return kinds[0], pieces()

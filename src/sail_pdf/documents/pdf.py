"""The one way to open a PDF, and to say why it does not open."""

import ctypes
import io
import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from sail_pdf.core.errors import Error
from sail_pdf.core.inputs import PICTURES

from .calls import pdfium_lock
from .page import OpenPage
from .passwords import keys_to_try, still_locked
from .source import WHOLE_BYTES, Source
from .structure import Structure

OPEN_PAGES, OPEN_BYTES = 500, 64e6  # PDFium keeps all it has parsed, so a document is reopened after this much
MOST_MISSING = 1_000  # pages; a file that lacks more of those it claims is not searched for the rest

logging.getLogger("pypdfium2").setLevel(logging.ERROR)  # it advises another build for each XFA form


def load(data: bytes | Source, key: bytes) -> pdfium.PdfDocument:
    """Open a PDF with any bytes as its key. PDFium is given UTF-8, but also tries that text in Latin-1."""
    try:
        password = key.decode()
    except UnicodeDecodeError:
        password = key.decode("latin-1")
    return pdfium.PdfDocument(data, password or None)


class Pdf:
    """A PDF that is opened when first needed and then stays open: opening a long one is slow."""

    needs_password = False  # known once it has opened

    def __init__(self, content: Source | bytes, passwords: Sequence[str] = ()) -> None:
        self.content, self.passwords = content, passwords
        self.file: Any = io.BytesIO(content) if isinstance(content, bytes) else content
        self.size = len(content) if isinstance(content, bytes) else content.size
        self.document: pdfium.PdfDocument | None = None
        self.pages_until_reopening = 0
        self.structure = Structure(self.file, b"", None)

    @contextmanager
    def checked(self) -> Iterator[None]:
        """Raise a fault of the storage instead of whatever PDFium has made of it, be that a result or an error."""
        source = self.content if isinstance(self.content, Source) else None
        try:
            if source:
                source.check()
            yield
        except pdfium.PdfiumError as error:
            raise Error(f"the page is damaged: {error}") from None
        finally:
            if source:
                source.check()

    def open(self) -> pdfium.PdfDocument:
        if self.document is None or self.pages_until_reopening <= 0:
            with self.checked(), pdfium_lock():
                self.close_document()
                self.document = self.unlock()
                self.document.init_forms()
                self.pages_until_reopening = min(OPEN_PAGES, math.ceil(OPEN_BYTES * len(self.document) / self.size))
        return self.document

    def unlock(self) -> pdfium.PdfDocument:
        if not self.size:
            raise Error("the file is empty")
        data = self.content.whole() if isinstance(self.content, Source) and self.size <= WHOLE_BYTES else self.content
        for key in keys_to_try(self.passwords):
            try:
                document = load(data, key)
            except pdfium.PdfiumError as error:
                if error.err_code == pdfium_c.FPDF_ERR_PASSWORD:
                    continue
                raise self.why_not(error.err_code) from None
            # PDFium opens some files that lack their end, and shows what is missing as empty pages.
            if not pdfium_c.FPDF_DocumentHasValidCrossReferenceTable(document) and self.is_cut_off():
                document.close()
                raise self.why_not(pdfium_c.FPDF_ERR_FORMAT)
            self.needs_password = bool(key)
            if self.structure.pdf is None:
                self.structure = Structure(self.file, key, data if isinstance(data, bytes) else None)
            return document
        raise still_locked(self.passwords)

    def is_cut_off(self) -> bool:
        self.file.seek(max(0, self.size - 65_536))
        tail = self.file.read()
        return tail.rfind(b"%%EOF") <= tail.rfind(b" obj")  # a file may have several ends, but one must be last

    def why_not(self, code: int) -> Error:
        self.file.seek(0)
        if b"%PDF-" not in self.file.read(1024):
            is_called_picture = getattr(self.content, "path", "").lower().endswith(PICTURES)
            return Error("the file is not a " + ("JPEG, PNG, WebP or TIFF picture" if is_called_picture else "PDF"))
        if code == pdfium_c.FPDF_ERR_SECURITY:
            return Error("the file is locked by a certificate or DRM, which no password opens")
        if self.is_cut_off():
            return Error("the file is cut off: its end is missing")
        return Error("the file is damaged, or has no pages")

    def page_count(self) -> int:
        """Count the pages. Those that the file claims beyond its last count as one, whose row will say so."""
        document = self.open()
        with self.checked(), pdfium_lock():
            claimed = len(document)
            last = next((number for number in range(claimed, 0, -1)[:MOST_MISSING] if self.has_page(number)), 0)
            if claimed - last > max(last, 10):  # then its list of pages cannot be trusted at all
                raise Error(f"the file is damaged: it claims {claimed:,} pages, and lacks most of them")
            return min(claimed, last + 1)

    def has_page(self, number: int) -> bool:
        size = ctypes.byref(pdfium_c.FS_SIZEF())
        return bool(pdfium_c.FPDF_GetPageSizeByIndexF(self.document, number - 1, size))

    @contextmanager
    def page(self, number: int) -> Iterator[OpenPage]:
        """Open a page. What is read from it counts only if the block ends without an exception."""
        document = self.open()
        self.pages_until_reopening -= 1
        with self.checked():
            with pdfium_lock():
                try:
                    page = OpenPage(document[number - 1], number, self.structure)
                except pdfium.PdfiumError:
                    if number < len(document) and number == self.page_count():
                        raise Error(f"the file is damaged: pages {number:,} to {len(document):,} are missing") from None
                    raise
                is_empty = pdfium_c.FPDFPage_CountObjects(page.page) == 0
            try:
                if is_empty and self.structure.has_lost_content(number):
                    raise Error("the page is damaged: its content cannot be decoded")
                yield page
            finally:
                with pdfium_lock():
                    page.page.close()

    def close_document(self) -> None:
        if self.document is not None:
            self.document.close()
            self.document = None

    def close(self) -> None:
        with pdfium_lock():  # not left to the garbage collector, which holds no lock
            self.close_document()
        self.structure.close()
        self.file.close()

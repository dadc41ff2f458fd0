"""One open page of a PDF."""

import math
import re
from contextlib import closing
from functools import cached_property
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from sail_pdf.layout.graphics import Graphics

from .about import MOST_ANNOTATIONS, Annotation, read_annotations, read_document, tidy
from .appearances import appearances_as_pdf
from .calls import address, matrices, pdfium_lock, string
from .drawing import RECTANGLE_POINTS, Drawing, read_drawing
from .forms import Note, read_notes
from .markup import Markup, read_markup
from .named_values import form_fields, invoice_fields
from .paths import read_graphics
from .structure import Structure
from .text_layer import shown_text
from .titles import Bookmark, read_bookmarks, tagged_headings

MAX_PIXELS = 36e6  # a broadsheet at 300 dpi: 108 MB, whatever size the page claims
MAX_SIDE = 16_000  # pixels; a till roll must stay within what OpenCV can warp and browsers show
NOTICE_LENGTH = 2_000  # characters; the notice to get another viewer may come in two languages
LETTERS_ON_PAGE, SEGMENTS_IN_LETTER = 5_000, 10
XFA = "the file is a dynamic XFA form, and its page only a notice: print it to PDF from Adobe Reader, and read that"
PORTFOLIO = "the file is a PDF portfolio, and its page only a cover: save the files attached to it, and read those"

Rectangle = tuple[float, float, float, float]  # left, bottom, right and top, in the PDF's own coordinates


class OpenPage:
    """An open page. Its methods take the PDFium lock, so that any thread may call them."""

    def __init__(self, page: pdfium.PdfPage, number: int, structure: Structure) -> None:
        self.page, self.number, self.structure = page, number, structure
        self.handle = address(page.raw)
        self.unit = structure.user_unit(number)  # PDFium ignores it
        self.width, self.height = (side * self.unit for side in page.get_size())
        self.loaded_layer: pdfium.PdfTextPage | None = None

    @property
    def layer(self) -> pdfium.PdfTextPage:
        if self.loaded_layer is None:
            self.loaded_layer = self.page.get_textpage()  # closed with the page
        return self.loaded_layer

    def text_layer(self) -> str:
        with pdfium_lock():
            return shown_text(self.page, self.layer)

    def has_text(self) -> bool:
        with pdfium_lock():
            return self.layer.count_chars() > 0

    def text_within(self, box: Rectangle) -> str:
        with pdfium_lock():
            return self.layer.get_text_bounded(*box)

    def find(self, word: str) -> Rectangle | None:
        """Return what a viewer marks first in a search."""
        with pdfium_lock(), closing(self.layer.search(word)) as search:
            hit = search.get_next()
            return self.layer.get_rect(0) if hit and self.layer.count_rects(*hit) else None

    def view_to_page(self) -> tuple[float, ...]:
        """Return the matrix from the table's coordinates, which start at the top left, to the PDF's."""
        with pdfium_lock():
            left, bottom, right, top = self.page.get_bbox()
            step = 1 / self.unit
            return {
                0: (step, 0, 0, -step, left, top),
                90: (0, step, step, 0, left, bottom),
                180: (-step, 0, 0, step, right, bottom),
                270: (0, -step, -step, 0, right, top),
            }[self.page.get_rotation()]

    @cached_property
    def to_view(self) -> np.ndarray:
        return np.linalg.inv(matrices(np.array([self.view_to_page()]))[0])

    @cached_property
    def drawing(self) -> Drawing:
        has_layers = self.structure.catalogue_has("/OCProperties")
        with pdfium_lock():
            return read_drawing(self.handle, self.to_view, (self.width, self.height), has_layers)

    @property
    def form(self) -> int:
        """The handle of the document's form, or 0 if it has none."""
        form = self.page.pdf.formenv
        return address(form.raw) if form else 0

    @cached_property
    def notes(self) -> list[Note]:
        with pdfium_lock():
            if not pdfium_c.FPDFPage_GetAnnotCount(self.page):
                return []
            return list(read_notes(self.handle, self.form, self.to_view))

    @cached_property
    def graphics(self) -> Graphics:
        """The rules and shapes that the page's paths draw."""
        return read_graphics(self.drawing)

    @cached_property
    def markup(self) -> Markup:
        with pdfium_lock():
            return read_markup(address(self.page.pdf.raw), self.handle, self.to_view)

    def appearances(self) -> tuple[list[Note], bytes]:
        """Return the notes that show other text than their value, and a PDF that shows each on a page like this."""
        notes = [note for note in self.notes if note.may_show_more]
        if not notes:
            return [], b""
        with pdfium_lock():
            box, turn = self.page.get_bbox(), self.page.get_rotation()
        view = {"/MediaBox": list(box), "/Rotate": turn, "/UserUnit": self.unit}
        return appearances_as_pdf(self.structure, self.number, notes, view)

    def label(self) -> str | None:
        with pdfium_lock():
            return string("FPDF_GetPageLabel", address(self.page.pdf.raw), self.number - 1) or None

    def bookmarks(self) -> list[Bookmark]:
        with pdfium_lock():
            if self.structure.bookmarks is None:
                self.structure.bookmarks = read_bookmarks(address(self.page.pdf.raw))
        return self.structure.bookmarks.get(self.number, [])

    def about(self) -> dict[str, Any]:
        """Return the columns `document` and `annotations`."""
        bookmarks = [Annotation("bookmark", tidy(mark.title), f"#page={self.number}") for mark in self.bookmarks()]
        with pdfium_lock():
            document = address(self.page.pdf.raw)
            if self.structure.document is None:
                self.structure.document = read_document(document, self.structure)
            found = [*bookmarks[:MOST_ANNOTATIONS], *read_annotations(document, self.handle, self.to_view)]
            found += form_fields(self.handle, self.form, self.to_view)
            if self.number == 1:
                found += invoice_fields(document)
        annotations = [(note.kind, note.text, note.target, *note.box) for note in found]
        return {"document": self.structure.document, "annotations": annotations}

    def tagged_headings(self) -> np.ndarray:
        with pdfium_lock():
            is_tagged = pdfium_c.FPDFCatalog_IsTagged(self.page.pdf)
            return tagged_headings(self.handle, self.drawing) if is_tagged else np.zeros((0, 4))

    def stand_in_for(self) -> str | None:
        """Return why the page is not the document, if it only asks for another viewer."""
        if self.number > 1:
            return None
        with pdfium_lock():
            document = self.page.pdf
            attachments, is_xfa = document.count_attachments(), pdfium_c.FPDF_GetXFAPacketCount(document) > 0
            is_dynamic = document.get_formtype() == pdfium_c.FORMTYPE_XFA_FULL
            is_bare = is_xfa and len(document) == 1 and not self.notes and len(self.text_layer()) < NOTICE_LENGTH
        if is_bare and (is_dynamic or re.search("adobe|acrobat", self.text_layer(), re.IGNORECASE)):
            return XFA
        return PORTFOLIO if attachments and self.structure.catalogue_has("/Collection") else None

    def scale(self, pixels: float) -> float:
        scale = math.sqrt(min(pixels, MAX_PIXELS) / (self.width * self.height))
        return min(scale, MAX_SIDE / max(self.width, self.height)) * (1 - 1e-9)  # sides are rounded up

    def render(self, pixels: float, forms: bool = True) -> np.ndarray:
        """Render the page as RGB, in about so many pixels."""
        options = {"rev_byteorder": True, "may_draw_forms": forms, "draw_annots": forms}
        with pdfium_lock(), closing(self.page.render(self.scale(pixels) * self.unit, **options)) as bitmap:
            return bitmap.to_numpy()[..., :3].copy()

    def render_part(self, box: np.ndarray, scale: float, forms: bool = True) -> np.ndarray:
        """Render a box as RGB, at so many pixels to a point. Its corner is rounded down to a whole pixel."""
        left, top, right, bottom = (int(side) for side in (*np.floor(box[:2] * scale), *np.ceil(box[2:] * scale)))
        place = -left, -top, round(self.width * scale), round(self.height * scale), 0
        flags = pdfium_c.FPDF_REVERSE_BYTE_ORDER | (pdfium_c.FPDF_ANNOT if forms else 0)
        size = max(1, right - left), max(1, bottom - top)
        with pdfium_lock(), closing(pdfium.PdfBitmap.new_native(*size, pdfium_c.FPDFBitmap_BGR, True)) as bitmap:
            bitmap.fill_rect((255, 255, 255, 255), 0, 0, *size)
            pdfium_c.FPDF_RenderPageBitmap(bitmap, self.page, *place, flags)
            if forms and self.page.pdf.formenv:
                pdfium_c.FPDF_FFLDraw(self.page.pdf.formenv, bitmap, self.page, *place, flags)
            return bitmap.to_numpy().copy()

    def room_for_letters(self) -> float:
        """Estimate how many letters the page's images and outlines could show, without rendering them."""
        letters = 0.0
        with pdfium_lock():
            for item in self.page.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE, pdfium_c.FPDF_PAGEOBJ_PATH]):
                if item.type == pdfium_c.FPDF_PAGEOBJ_IMAGE:
                    left, bottom, right, top = item.get_bounds()
                    is_in_form = item.level > 0  # then its bounds are not in the page's units
                    share = 1 if is_in_form else (right - left) * (top - bottom) / (self.width * self.height)
                    letters += LETTERS_ON_PAGE * share
                elif (segments := pdfium_c.FPDFPath_CountSegments(item)) > RECTANGLE_POINTS:
                    letters += segments / SEGMENTS_IN_LETTER
        return letters

    def has_broken_image(self) -> bool:
        with pdfium_lock():
            images = self.page.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE])
            return any(image.get_metadata().bits_per_pixel == 0 for image in images)

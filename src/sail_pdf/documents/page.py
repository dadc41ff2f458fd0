"""One open page of a PDF."""

import math
import threading
from contextlib import closing

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from sail_pdf.core.process import process_lock

from .forms import values_of
from .text_layer import shown_text

MAX_PIXELS = 36e6  # a broadsheet at 300 dpi: 108 MB, whatever size the page claims
MAX_SIDE = 16_000  # pixels; a till roll must stay within what OpenCV can warp and browsers show

Rectangle = tuple[float, float, float, float]  # left, bottom, right and top, in the PDF's own coordinates


def pdfium_lock() -> threading.RLock:
    """PDFium must never run in two threads at once, not even to close something."""
    return process_lock("pdfium")


class Page:
    """Its methods take the PDFium lock, so a reader may call them from threads of its own."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self.page = page
        self.width, self.height = page.get_size()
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
        """What a viewer marks first in a search."""
        with pdfium_lock(), closing(self.layer.search(word)) as search:
            hit = search.get_next()
            return self.layer.get_rect(0) if hit and self.layer.count_rects(*hit) else None

    def view_to_page(self) -> tuple[float, ...]:
        """The matrix from the table's coordinates, which start at the top left of what is shown, to the PDF's own."""
        with pdfium_lock():
            left, bottom, right, top = self.page.get_bbox()
            return {
                0: (1, 0, 0, -1, left, top),
                90: (0, 1, 1, 0, left, bottom),
                180: (-1, 0, 0, 1, right, bottom),
                270: (0, -1, -1, 0, right, top),
            }[self.page.get_rotation()]

    def form_values(self) -> list[str]:
        """What was typed into fields or onto the page, or chosen from lists. The text layer has none of it."""
        values = []
        with pdfium_lock():
            for index in range(pdfium_c.FPDFPage_GetAnnotCount(self.page)):
                annotation = pdfium_c.FPDFPage_GetAnnot(self.page, index)
                if not pdfium_c.FPDFAnnot_GetFlags(annotation) & pdfium_c.FPDF_ANNOT_FLAG_HIDDEN:
                    values += values_of(annotation, self.page.pdf.formenv)
                pdfium_c.FPDFPage_CloseAnnot(annotation)
        return list(filter(None, values))

    def scale(self, pixels: float) -> float:
        scale = math.sqrt(min(pixels, MAX_PIXELS) / (self.width * self.height))
        return min(scale, MAX_SIDE / max(self.width, self.height)) * (1 - 1e-9)  # sides are rounded up

    def render(self, pixels: float, forms: bool = True) -> np.ndarray:
        """The page as RGB, in about so many pixels."""
        options = {"rev_byteorder": True, "may_draw_forms": forms, "draw_annots": forms}
        with pdfium_lock(), closing(self.page.render(self.scale(pixels), **options)) as bitmap:
            return bitmap.to_numpy()[..., :3].copy()

    def room_for_letters(self) -> float:
        """How many letters the page's images and outlines could show. Far quicker than looking."""
        letters = 0.0
        with pdfium_lock():
            for item in self.page.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE, pdfium_c.FPDF_PAGEOBJ_PATH]):
                if item.type == pdfium_c.FPDF_PAGEOBJ_IMAGE:
                    left, bottom, right, top = item.get_bounds()  # in a nested form, not in the page's units
                    letters += 5_000 * (1 if item.level else (right - left) * (top - bottom) / self.width / self.height)
                elif (segments := pdfium_c.FPDFPath_CountSegments(item)) > 5:  # no rule or box
                    letters += segments / 10
        return letters

    def has_broken_image(self) -> bool:
        with pdfium_lock():
            images = self.page.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE])
            return any(image.get_metadata().bits_per_pixel == 0 for image in images)

    def layer_boxes(self, picture: np.ndarray) -> list[tuple[int, int, int, int]]:
        """Where the text layer's lines lie in a picture of the page: left, top, right and bottom."""
        with pdfium_lock():
            place = pdfium.PdfPosConv(self.page, (0, 0, *picture.shape[1::-1], 0)).to_bitmap
            boxes = [self.layer.get_rect(index) for index in range(self.layer.count_rects())]
            return [(*place(left, top), *place(right, bottom)) for left, bottom, right, top in boxes]

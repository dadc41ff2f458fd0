"""Replace the hidden text of a PDF's scanned pages by what OCR read."""

import io
from collections.abc import Iterator
from contextlib import closing
from unicodedata import normalize

import pikepdf
import pyarrow as pa
from pikepdf import Matrix, Rectangle

from sail_pdf.core.isolation.child import allow
from sail_pdf.documents.page import OpenPage
from sail_pdf.documents.pdf import Pdf
from sail_pdf.documents.signs import UNKNOWN
from sail_pdf.pages.types import Page, Word

from .font import hidden_font
from .new_layer import text_layer
from .objects import add_resource, deflated, own_copy
from .old_layer import PaintState, without_hidden_text

GRID = 10_000  # steps along a page's longer side: positions are short, and as exact on a stamp as on a poster


def remove_old_layer(pdf: pikepdf.Pdf, page: pikepdf.Page) -> None:
    page.Resources = own_copy(pdf, page.obj.get("/Resources", {}))
    sheet = Matrix().transform(Rectangle(*map(float, page.mediabox)))  # whichever two corners it names
    cleaned = without_hidden_text(pdf, page, page.Resources, PaintState(), sheet)
    if cleaned is not None:
        page.Contents = deflated(pdf, cleaned)


def folded(text: str) -> str:
    return normalize("NFKC", text).casefold()


def missing_words(words: list[Word], shown: OpenPage, view: Matrix) -> Iterator[Word]:
    """Yield the words that the page does not have as text. Any other would be found twice, such as a stamp's.

    A word without a score is typed. It is missing only if it was in the hidden layer that has just been removed.
    """
    has_text = shown.has_text()
    fields = [note.box for note in shown.notes if note.values or note.may_show_more]
    for word in words:
        if word.text.strip() in ("", UNKNOWN):
            continue
        box = view.transform(Rectangle(word.x, word.y, word.x + word.width, word.y + word.height))
        there = shown.text_within((box.llx, box.lly, box.urx, box.ury)) if has_text else ""
        if word.score is None:
            x, y = word.x + word.width / 2, word.y + word.height / 2
            is_in_field = any(left <= x <= right and top <= y <= bottom for left, top, right, bottom in fields)
            is_missing = not there.strip() and not is_in_field
        else:
            is_missing = folded(word.text) not in folded(there)
        if is_missing:
            yield word


def layer_for(page: Page, shown: OpenPage, font: pikepdf.Name, codes: dict[str, int]) -> bytes:
    """Return the instructions that hide a stored page's words over the page that shows them."""
    view, unit = Matrix(*shown.view_to_page()), max(shown.width, shown.height) / GRID
    zoom = shown.width / (page.width or shown.width)  # rows of format 1 ignore a page's /UserUnit
    words = list(missing_words([word.scaled(zoom) for word in page.words or ()], shown, view))
    return text_layer(words, page.text or "", view, unit, font, codes)


def add_text(pdf: pikepdf.Pdf, scans: pa.StructArray) -> None:
    """Replace the hidden text of some pages. Their rows stay in Arrow until their turn, to spare memory."""
    sheets, numbers = list(pdf.pages), scans.field("page").to_pylist()
    for number in numbers:
        allow()
        remove_old_layer(pdf, sheets[number - 1])

    characters = "".join(scans.field("words").flatten().field("text").unique().to_pylist())
    codes = {character: code for code, character in enumerate(sorted({" ", *characters}), start=1)}
    font, cleaned = hidden_font(pdf, codes), io.BytesIO()
    pdf.save(cleaned, compress_streams=False, fix_metadata_version=False, progress=lambda _: allow())
    with closing(Pdf(cleaned.getvalue())) as viewer:
        for number, scan in zip(numbers, scans, strict=True):
            allow()
            sheet = sheets[number - 1]
            with viewer.page(number) as shown:
                layer = layer_for(
                    Page.from_row(scan.as_py()), shown, add_resource(sheet.Resources, "/Font", font), codes
                )
            # In front, it starts from a clean graphics state, whatever the page's own content leaves behind.
            sheet.contents_add(deflated(pdf, layer), prepend=True)

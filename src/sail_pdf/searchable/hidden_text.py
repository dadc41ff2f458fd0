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
from sail_pdf.pages.types import Word

from .font import hidden_font
from .new_layer import text_layer
from .objects import add_resource, deflated, own_copy
from .old_layer import Graphics, without_hidden_text

GRID = 10_000  # steps along a page's longer side: positions are short, and as exact on a stamp as on a poster


def remove_old_layer(pdf: pikepdf.Pdf, page: pikepdf.Page) -> None:
    page.Resources = own_copy(pdf, page.obj.get("/Resources", {}))
    sheet = Matrix().transform(Rectangle(*map(float, page.mediabox)))  # whichever two corners it names
    cleaned = without_hidden_text(pdf, page, page.Resources, Graphics(), sheet)
    if cleaned is not None:
        page.Contents = deflated(pdf, cleaned)


def missing_words(words: list[Word], shown: OpenPage, view: Matrix) -> Iterator[Word]:
    """Real text, written again, would be found twice. OCR may have read some too, such as a stamp on a scan.

    A word without a score is typed. It is missing only if it was in the hidden layer that has just been removed.
    """
    has_text = shown.has_text()
    fields = [note.box for note in shown.notes if note.values]
    for word in words:
        box = view.transform(Rectangle(word.x, word.y, word.x + word.width, word.y + word.height))
        there = shown.text_within((box.llx, box.lly, box.urx, box.ury)) if has_text else ""
        x, y = word.x + word.width / 2, word.y + word.height / 2
        if word.score is None:
            if not there.strip() and not any(box[0] <= x <= box[2] and box[1] <= y <= box[3] for box in fields):
                yield word
        elif word.text.strip() and normalize("NFKC", word.text).casefold() not in normalize("NFKC", there).casefold():
            yield word


def add_text(pdf: pikepdf.Pdf, scans: pa.StructArray) -> None:
    """Each scan is a `page` with its `text` and `words`. These stay in Arrow until their turn, to spare memory."""
    sheets = list(pdf.pages)
    for number in scans.field("page").to_pylist():
        allow()
        remove_old_layer(pdf, sheets[number - 1])

    characters = "".join(scans.field("words").flatten().field("text").unique().to_pylist())
    codes = {character: code for code, character in enumerate(sorted({" ", *characters}), start=1)}
    font = hidden_font(pdf, codes)
    pdf.save(cleaned := io.BytesIO(), compress_streams=False, fix_metadata_version=False, progress=lambda _: allow())
    with closing(Pdf(cleaned.getvalue())) as viewer:
        for scan in (scan.as_py() for scan in scans):
            allow()
            with viewer.page(scan["page"]) as shown:
                view, unit = Matrix(*shown.view_to_page()), max(shown.width, shown.height) / GRID
                zoom = shown.width / (scan.get("width") or shown.width)  # rows of format 1 ignore a page's /UserUnit
                words = list(missing_words([Word(**word).scaled(zoom) for word in scan["words"]], shown, view))
            page = sheets[scan["page"] - 1]
            layer = text_layer(words, scan["text"], view, unit, add_resource(page.Resources, "/Font", font), codes)
            # In front, it starts from a clean graphics state, whatever the page's own content leaves behind.
            page.contents_add(deflated(pdf, layer), prepend=True)

"""A field of a document, as the extraction gives it."""

from collections.abc import Sequence
from typing import NamedTuple

from sail_pdf.pages.types import Page, as_record

from .boxes import BoxOnPage
from .lines import Span

DISAGREEMENT = "the sums disagree"  # with which `why` then begins


class Field(NamedTuple):
    name: str
    value: str | None = None  # a date in ISO form, an amount as a plain decimal, or text
    text: str | None = None  # as printed
    sure: bool = False
    why: str = "not found"  # the evidence, or the doubt
    page: int | None = None
    x: float | None = None
    y: float | None = None
    width: float | None = None
    height: float | None = None

    def at(self, place: BoxOnPage) -> "Field":
        return self._replace(page=place.page, x=place.x, y=place.y, width=place.width, height=place.height)

    def doubted(self, why: str) -> "Field":
        return self._replace(sure=False, why=why) if self.value is not None else self


class NamedValue(NamedTuple):
    """One of a page's `annotations`: a form field, or a field of an embedded invoice."""

    kind: str
    text: str
    target: str  # its name
    x: float | None
    y: float | None
    width: float | None
    height: float | None


def named_values(pages: Sequence[Page], kind: str) -> list[tuple[int | None, NamedValue]]:
    """Each with the number of its page."""
    found = ((page.page, as_record(NamedValue, note)) for page in pages for note in page.annotations or ())
    return [(number, value) for number, value in found if value.kind == kind]


def printed_field(name: str, value: str, span: Span, sure: bool, why: str) -> Field:
    return Field(name, value, span.text, sure, why).at(span.place)

"""A field of a document, as the extraction gives it."""

from typing import NamedTuple

from .boxes import Place
from .lines import Span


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

    def at(self, place: Place) -> "Field":
        return self._replace(page=place.page, x=place.x, y=place.y, width=place.width, height=place.height)

    def doubted(self, why: str) -> "Field":
        return self._replace(sure=False, why=why) if self.value is not None else self


def printed_field(name: str, value: str, span: Span, sure: bool, why: str) -> Field:
    return Field(name, value, span.text, sure, why).at(span.place)

"""Values and fields as plain rows, which is how they leave a child process."""

from collections.abc import Iterator, Sequence
from typing import Any

from sail_pdf.pages.types import Page

from .fields import OwnField, read_fields
from .numbers import DECIMAL_PLACES
from .values import read_values


def value_rows(pages: Sequence[Page]) -> Iterator[dict[str, Any]]:
    for value in read_values(pages):
        yield value._asdict() | {"number": None if value.number is None else round(value.number, DECIMAL_PLACES)}


def field_rows(pages: Sequence[Page], own: Sequence[OwnField]) -> Iterator[dict[str, Any]]:
    return (field._asdict() for field in read_fields(pages, own))

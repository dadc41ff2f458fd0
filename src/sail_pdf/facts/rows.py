"""Values and fields as plain rows, which is how they leave a child process."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sail_pdf.core.errors import Error
from sail_pdf.pages.types import Page

from .fields import OwnField, read_fields
from .numbers import DECIMAL_PLACES
from .values import read_values


@contextmanager
def naming_the_document(pages: Sequence[Page]) -> Iterator[None]:
    """Among thousands of documents, a failure is of no use unless it says which."""
    try:
        yield
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise Error(f"{pages[0].path or 'a document'}: extraction failed with {error!r}") from error


def value_rows(pages: Sequence[Page]) -> Iterator[dict[str, Any]]:
    with naming_the_document(pages):
        for value in read_values(pages):
            yield value._asdict() | {"number": None if value.number is None else round(value.number, DECIMAL_PLACES)}


def field_rows(pages: Sequence[Page], own: Sequence[OwnField]) -> Iterator[dict[str, Any]]:
    with naming_the_document(pages):
        for field in read_fields(pages, own):
            yield field._asdict()

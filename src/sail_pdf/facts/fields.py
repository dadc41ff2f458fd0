"""The fields of an invoice or a receipt, and those that the user defines."""

from collections.abc import Sequence

from sail_pdf.pages.types import Page

from .found import Field
from .invoices.reading import NAMES, read_invoice
from .own_fields import OwnField, parse_own_fields, read_own_fields

__all__ = ["NAMES", "Field", "OwnField", "parse_own_fields", "read_fields"]


def read_fields(pages: Sequence[Page], own: Sequence[OwnField] = ()) -> list[Field]:
    """Read one document's fields.

    Args:
        pages: The document's pages, in order.
        own: Further fields, from `parse_own_fields`.

    Returns:
        A field for each of `NAMES`, and then the user's own. One that was not found has no value, and in a document
        that is no invoice none of `NAMES` has.

    Example:
        >>> {field.name: field.value for field in read_fields(pages) if field.sure}  # doctest: +SKIP
        {'number': '2041', 'date': '2025-03-14', 'currency': 'EUR', 'net': '100.00', 'tax': '19.00', 'total': '119.00'}
    """
    fields = read_invoice(pages).fields | {field.name: field for field in read_own_fields(pages, own)}
    return list(fields.values())

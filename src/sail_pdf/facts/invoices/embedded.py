"""Use what an embedded Factur-X or ZUGFeRD invoice says, where the page says the same.

People pay what they see, so a value that is only in the XML never replaces a printed one.
"""

import re
from collections.abc import Sequence
from decimal import Decimal, InvalidOperation

from sail_pdf.pages.types import Page

from ..currencies import code_of, count_named, signs_in
from ..dates import find_dates
from ..found import DISAGREEMENT, Field, named_values, printed_field
from ..lines import Span, TextLine, plain_letters
from .amounts import Amount

AMOUNTS = ("net", "tax", "total")


def with_embedded(
    fields: dict[str, Field], pages: Sequence[Page], lines: Sequence[TextLine], amounts: Sequence[Amount]
) -> dict[str, Field]:
    stated = {note.target: note.text for _, note in named_values(pages, "invoice")}
    return {
        name: _compared(field, stated[name], lines, amounts) if stated.get(name) else field
        for name, field in fields.items()
    }


def _compared(field: Field, stated: str, lines: Sequence[TextLine], amounts: Sequence[Amount]) -> Field:
    if field.value is not None and _is_same(field.name, field.value, stated):
        if field.why.startswith(DISAGREEMENT):
            return field
        return field._replace(sure=True, why="the embedded XML says the same")
    span = _where_printed(field.name, stated, lines, amounts)
    is_reading = span is not None and span.text == field.text  # as of 03/04/2025, or of "$"
    is_unlabelled = field.name not in AMOUNTS and not field.sure
    is_fuller_name = field.name == "sender" and span is not None and span.place.y == field.y
    if span and (field.value is None or is_unlabelled or (is_reading and not field.sure) or is_fuller_name):
        return printed_field(field.name, stated, span, True, "the embedded XML says so, and the page shows it")
    if field.value is None:
        return field._replace(why=f"the embedded XML says {stated}, which the page does not show")
    return field.doubted(f"the embedded XML disagrees: it says {stated}")


def _number(text: str) -> Decimal | None:
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


def _is_same(name: str, value: str, stated: str) -> bool:
    if name in AMOUNTS:
        return _number(value) == _number(stated)
    return "".join(value.casefold().split()) == "".join(stated.casefold().split())


def _where_printed(name: str, stated: str, lines: Sequence[TextLine], amounts: Sequence[Amount]) -> Span | None:
    if name in AMOUNTS:
        return next((amount.span for amount in reversed(amounts) if amount.number == _number(stated)), None)
    pattern = re.compile(r"(?<!\w)" + r"\s*".join(map(re.escape, plain_letters(stated).split())) + r"(?!\w)")
    for line in lines:
        if name in ("date", "due_date"):
            places = [date[:2] for date in find_dates(line.text) if stated in map(str, date.readings)]
        elif name == "currency":
            signs = [sign for sign in signs_in(line.text) if code_of(sign, count_named(stated)) == stated]
            places = [(line.text.index(sign), line.text.index(sign) + len(sign)) for sign in signs]
        else:
            places = [match.span() for match in pattern.finditer(plain_letters(line.text))]
        if places:
            return Span(line, *places[0])
    return None

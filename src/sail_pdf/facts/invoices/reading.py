"""Decide whether a document is an invoice or a receipt, and read its fields."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sail_pdf.pages.types import Page

from ..currencies import SHARED_SIGNS, code_of, count_named, signs_in
from ..found import Field, printed_field
from ..lines import Span, TextLine, plain_letters, read_lines
from . import labels
from .amounts import Amount, find_amounts_of_money
from .dating import choose_dates, date_order, printed_dates
from .embedded import with_embedded
from .labels import Role
from .numbering import choose_number
from .sender import choose_sender
from .totals import TOTAL_ROLES, choose_totals

NAMES = ("sender", "number", "date", "due_date", "currency", "net", "tax", "total")
TITLE_PAGES = 2  # an invoice says what it is on its first page, or behind a covering letter
LONGEST_TITLE = 7  # words, with its number and its date
HEAD_LINES = 16  # further down, "Statement" or "Quote" heads a part of the document and not the whole
MOST_PAGES_UNTITLED = 2
UNTITLED = "no invoice: it does not call itself one"
ANY_TITLE = re.compile(rf"\b(?:{labels.INVOICE}|{labels.NUMBERED_INVOICE})(?:\b|n[ru])")
FOREIGN_TAX = re.compile(r"\b(?:gst|vat|iva)\b")  # to the United States
AMERICAN_ADDRESS = re.compile(r"\b[A-Z]{2},? \d{5}(?:-\d{4})?$|\bUnited States\b|\bUSA\b", re.MULTILINE)


class Invoice(NamedTuple):
    fields: dict[str, Field]  # by name, all of NAMES
    amounts: Sequence[Amount] = ()  # none if the document is no invoice


def _nothing(why: str) -> Invoice:
    return Invoice({name: Field(name, why=why) for name in NAMES})


def read_invoice(pages: Sequence[Page]) -> Invoice:
    if not any(page.words for page in pages):
        has_text = any(page.text for page in pages)
        return _nothing("it was read without boxes, by --no-layout" if has_text else "no text could be read")
    opening = " ".join(page.text or "" for page in pages[:TITLE_PAGES])
    if len(pages) > MOST_PAGES_UNTITLED and not ANY_TITLE.search(labels.mend_words(plain_letters(opening))):
        return _nothing(UNTITLED)
    head = read_lines(pages[:TITLE_PAGES], labels.mend_words)
    title, other_title = _titles(head)
    if other_title:
        return _nothing(f"no invoice: its title is {other_title.text}")
    if not title and len(pages) > MOST_PAGES_UNTITLED:
        return _nothing(UNTITLED)
    lines = head if len(pages) <= TITLE_PAGES else read_lines(pages, labels.mend_words)
    amounts = find_amounts_of_money(lines)
    fields, total = choose_totals(amounts)
    roles = {amount.role for amount in amounts}
    if not title and (total is None or total.number.as_tuple().exponent != -2):
        return _nothing(UNTITLED)
    fields["currency"] = _currency(lines, amounts, total)
    fields["sender"] = choose_sender(lines)
    fields["number"], has_several = choose_number(lines)
    dates = printed_dates(lines)
    is_american = _seems_american(fields["currency"].value, lines)
    fields |= choose_dates(dates, date_order(dates, lines, is_american))
    is_from_a_till = Role.PAID in roles and (Role.CHANGE in roles or (Role.TAX in roles and bool(dates)))
    doubt = None
    if not title and not is_from_a_till:
        if not dates:
            return _nothing(UNTITLED)
        doubt = "it may be no invoice: it does not call itself one"
    elif total is None or not roles.intersection([*TOTAL_ROLES, Role.CHANGE]):
        doubt = "it may be no invoice: it has no total"
    elif has_several:
        doubt = "the file seems to hold several invoices"
    if doubt:
        fields = {name: field.doubted(doubt) for name, field in fields.items()}
    if any(page.status not in ("ok", "blank") for page in pages):
        fields |= {name: fields[name].doubted("a page could not be read") for name in ("net", "tax", "total")}
    return Invoice(with_embedded({name: fields[name] for name in NAMES}, pages, lines, amounts), amounts)


def _seems_american(currency: str | None, lines: Sequence[TextLine]) -> bool:
    """Then a date that nothing settles is taken to have its month first."""
    if currency not in (None, "USD"):
        return False
    if any(AMERICAN_ADDRESS.search(line.text) for line in lines):
        return True
    return currency == "USD" and not any(FOREIGN_TAX.search(line.plain) for line in lines)


def _titles(lines: Sequence[TextLine]) -> tuple[Span | None, Span | None]:
    """Where it calls itself an invoice; and where something else, such as a quotation, if that is more prominent."""
    titles, others = [], []
    for phrase in (phrase for line in lines for phrase in line.phrases()):
        is_at_head = phrase.line.index < HEAD_LINES
        other, title = labels.OTHER_TITLE.match(phrase.plain), labels.TITLE.match(phrase.plain)
        if other:
            if is_at_head and _is_heading(phrase, other.end()) and not phrase.text.endswith(":"):
                others.append(phrase)
        elif (title and _is_heading(phrase, title.end())) or labels.INVOICE_NUMBER.match(phrase.plain):
            titles.append(phrase)
    title_span = max(titles, key=lambda span: span.extent.height, default=None)
    other_span = max(others, key=lambda span: span.extent.height, default=None)
    if title_span and other_span and other_span.extent.height < 1.2 * title_span.extent.height:
        return title_span, None
    return title_span, other_span


def _is_heading(phrase: Span, title_end: int) -> bool:
    """A title may have a number, a date or a word or two after it, but no sentence."""
    rest = phrase.plain[title_end:]
    if not phrase.text.lstrip("*<>=-[( ")[:1].isupper() and rest:
        return False
    has_digits = any(map(str.isdecimal, rest))
    return len(rest.split()) <= (LONGEST_TITLE if has_digits else 1)


def _currency(lines: Sequence[TextLine], amounts: Sequence[Amount], total: Amount | None) -> Field:
    """The one beside the total, or else the one that is labelled, or else the one that is printed most."""
    printed = [(phrase, sign) for line in lines for phrase in line.phrases() for sign in signs_in(phrase.text)]
    printed = [(phrase, sign) for phrase, sign in printed if not labels.LEGAL_FORM.fullmatch(sign.lower())]
    beside_amounts = {amount.sign for amount in amounts if amount.sign}
    labelled = [
        (phrase, sign)
        for phrase, sign in printed
        if labels.CURRENCY.match(phrase.line.plain[: phrase.line.text.index(sign, phrase.start)])
    ]
    counts = Counter(sign for _, sign in printed if sign in beside_amounts) or Counter(sign for _, sign in printed)
    sign = (total.sign if total else None) or (
        labelled[0][1] if labelled else max(counts, key=counts.__getitem__, default=None)
    )
    places = [phrase for phrase, other in labelled + printed if other == sign]
    if sign is None or not places:
        return Field("currency")
    phrase = next((phrase for phrase in places if total and phrase.line is total.span.line), places[0])
    start = phrase.line.text.index(sign, phrase.start)
    named = count_named(" ".join(other for _, other in printed))
    code = code_of(sign, named)
    if sign in SHARED_SIGNS and not named[code]:
        sure, why = False, f"several currencies use {sign}"
    elif total and total.sign:
        sure, why = True, "it stands beside the total"
    elif labelled:
        sure, why = True, "it has its label"
    elif set(named) - set(SHARED_SIGNS) == {code} and (sign in beside_amounts or named[code] > 1):
        sure, why = True, "no other currency is printed"
    else:
        sure, why = False, "it does not stand beside the total"
    return printed_field("currency", code, Span(phrase.line, start, start + len(sign)), sure, why)

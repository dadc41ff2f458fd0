"""Every amount of money on an invoice, with the role that its label gives it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from ..currencies import is_currency, signs_in
from ..dates import find_dates
from ..lines import Span, TextLine
from ..numbers import COMMA, PLAIN_SIGNS, Figure, decimal_sign_of
from .labels import ITEM_TITLE, Role, role_of

# OCR may put a space after the decimal sign, or double it.
DIGITS = re.compile(
    r"(?<![\d.,'/#])(?<!\d:)(?:(?P<spaced>\d{1,3}(?: \d{3})+(?:[.,]\d\d)?)|\d+(?:[,.']\d+)*(?:(?:\. |\.\.)\d\d)?)"
    r"(?![\d/]|[.,:]\d|[ \t]?%)"
)
SIGN_BEFORE = re.compile(
    r"(?P<minus>[-(] ?)?(?P<sign>[A-Z]{0,2}\$|[A-Za-z]{2,4}\.?|[^\w\s.,:()-])?[ \t]?(?P<inner>-)?$"
)
SIGN_AFTER = re.compile(r"(?:[.,]-+)?(?P<minus>-(?![\w ]*\d))?[ \t]?(?P<sign>[^\W\d]{2,5}\b|[^\w\s.,:()-])?")
NEIGHBOUR_REACH = 1.8  # heights; a label that has slipped off the line of its amount, or stands right above it
TITLE_REACH = 8.0  # heights; from a row of a tax summary up to the titles of its columns


@dataclass(eq=False)
class Amount:
    span: Span
    number: Decimal
    sign: str | None  # of its currency
    label: str = ""
    role: Role | None = None
    is_in_column: bool = False  # its role comes from the title of its column, and it may be one of several

    @property
    def size(self) -> Decimal:
        return abs(self.number)


def find_amounts_of_money(lines: Sequence[TextLine]) -> list[Amount]:
    """In the order of reading. Whole numbers count only beside a currency, unless the document prints no cents."""
    matches = [(line, match) for line in lines for match in DIGITS.finditer(_without_dates(line.text))]
    decimal_sign = decimal_sign_of(_digits(match[0]) for _, match in matches)
    has_cents = any(_has_cents(match[0]) for _, match in matches)
    by_line: dict[TextLine, list[Amount]] = {}
    for line, match in matches:
        amount = _amount(line, match, decimal_sign, has_cents)
        if amount:
            by_line.setdefault(line, []).append(amount)
    for line, amounts in by_line.items():
        _label(line, amounts, by_line)
    return [amount for amounts in by_line.values() for amount in amounts]


def _without_dates(text: str) -> str:
    plain = "\t".join(phrase.translate(PLAIN_SIGNS) for phrase in text.split("\t"))
    for mention in find_dates(text):
        if "\t" not in text[mention.start : mention.end]:
            plain = plain[: mention.start] + "_" * (mention.end - mention.start) + plain[mention.end :]
    return plain


def _digits(printed: str) -> str:
    return re.sub(r"\.[. ]", ".", printed)


def _has_cents(printed: str) -> bool:
    return bool(re.search(r"[.,]\d\d$", _digits(printed)))


def _amount(line: TextLine, match: re.Match[str], decimal_sign: str | None, has_cents: bool) -> Amount | None:
    start, end = match.span()
    if match["spaced"] and line.is_scanned and decimal_sign != COMMA:
        start = match.string.rindex(" ", start, end) + 1  # on a till roll, "2 150.00" is a count and a price
    digits = _digits(match.string[start:end])
    before = SIGN_BEFORE.search(match.string, max(0, start - 8), start)
    after = SIGN_AFTER.match(match.string, end)
    assert before and after  # both match the empty string
    sign = next((sign for sign in (before["sign"], after["sign"]) if sign and is_currency(sign)), None)
    is_alone = not match.string[end:].strip() and match.string[start - 1 : start] in ("", "\t", " ")
    is_money = _has_cents(digits) or sign or match.string[end : end + 2] in (".-", ",-")
    if not is_money and (has_cents or not is_alone):
        return None
    opening = before["minus"] or ""
    is_negative = opening == "-" or (opening.startswith("(") and match.string[end:].startswith(")"))
    figure = Figure(digits, is_negative=bool(is_negative or before["inner"] or after["minus"]))
    number = figure.number(decimal_sign)
    if number is None and not has_cents and decimal_sign is None:
        number = Figure(re.sub("[.,]", "", digits), figure.is_negative).number() if sign else None  # "¥1,200"
    if number is None:
        return None
    return Amount(Span(line, start - 1 if before["inner"] or before[0] == "-" else start, end), number, sign)


def _words_of(span: Span) -> str:
    """Its text as a label: empty if it has no more than a currency, a tax code or signs."""
    plain = span.plain
    for sign in signs_in(span.text):
        plain = re.sub(rf"(?<![a-z]){re.escape(sign.lower())}(?![a-z])", " ", plain)
    return " ".join(plain.split()) if re.search("[a-z]{2}", plain) else ""


def _label(line: TextLine, amounts: list[Amount], by_line: dict[TextLine, list[Amount]]) -> None:
    """Amounts with no words between them are one run, and share the label before the first."""
    runs: list[tuple[Span, list[Amount]]] = []
    start = 0
    for amount in amounts:
        before = Span(line, start, amount.span.start)
        if not runs or len(_words_of(before)) > 2:
            runs.append((before, []))
        runs[-1][1].append(amount)
        start = amount.span.end
    for before, run in runs:
        label = _nearest_label(before)
        if not label and len(run) == 1 and len(runs) == 1:
            label = _label_nearby(run[0], by_line)
        role = role_of(label)
        if role is Role.TAX and run is not runs[0][1] and amounts[0].role is None and "%" in label and ":" not in label:
            role = None  # an item's price, its rate of tax, and its amount
        if len(run) == 1 and role:
            run[0].label, run[0].role = label, role
        else:
            _label_run(run, label, role)


def _nearest_label(before: Span) -> str:
    """Other columns of the page may share the line, so begin with the nearest phrase, and widen until it has a role."""
    phrases = before.line.phrases(before.start, before.end)
    whole = _words_of(before)
    for phrase in reversed(phrases):
        label = _words_of(Span(before.line, phrase.start, before.end))
        is_fragment = len(label.split()) == 1 and phrase is not phrases[0] and role_of(label) is not Role.TOTAL
        if role_of(label) and not (is_fragment and role_of(whole)):
            return label
    return whole


def _label_nearby(amount: Amount, by_line: dict[TextLine, list[Amount]]) -> str:
    """The label of an amount that stands alone: on a line without amounts just above it, or slipped just below."""
    line, extent = amount.span.line, amount.span.extent
    neighbours = [other for other in (line.above, line.below) if other and other not in by_line]
    for other in sorted(neighbours, key=lambda other: abs(other.middle - extent.middle)):
        reach = NEIGHBOUR_REACH if other is line.above else 0.9
        if abs(other.middle - extent.middle) <= reach * extent.height and len(other.phrases()) <= 2:
            label = _words_of(Span(other, 0, len(other.text)))
            if role_of(label) and not ITEM_TITLE.search(label):
                return label
    return ""


def _label_run(run: list[Amount], label: str, role: Role | None) -> None:
    """Amounts in a row, as in a summary of taxes, or an amount beneath its label."""
    is_total = role in (Role.TOTAL, Role.GROSS, Role.SUBTOTAL)
    for amount in run:
        amount.label = label
        title = next((span for span in amount.span.overhead(TITLE_REACH) if _is_title(span)), None)
        if title is None or (ITEM_TITLE.search(title.line.plain) and not is_total):
            continue
        titled = role_of(_words_of(title))
        if titled in (Role.NET, Role.TAX) and (len(run) > 1 or not label):
            amount.role, amount.is_in_column = titled, not is_total and (bool(label) or len(run) > 1)
        elif titled and not label and title == next(amount.span.overhead(), None):
            amount.label, amount.role = _words_of(title), titled
    if len(run) >= 3 and run[-3].number + run[-2].number == run[-1].number and (is_total or run[-2].role is Role.TAX):
        run[-3].role, run[-2].role = Role.NET, Role.TAX
        run[-3].is_in_column = run[-2].is_in_column = not is_total
        run[-1].role = Role.GROSS if is_total else run[-1].role
    elif len(run) >= 2 and (run[-1].role is Role.TAX or role is Role.TAX or (is_total and run[-1].size < run[-2].size)):
        base, tax = sorted(run[-2:], key=lambda amount: amount.size, reverse=True)
        base.role, tax.role = Role.NET, Role.TAX
        base.is_in_column, tax.is_in_column = True, not is_total
    elif role and run[-1].role is None:
        run[-1].role = role


def _is_title(span: Span) -> bool:
    return bool(re.search("[a-z]{3}", _words_of(span))) and not re.search(r"\d[.,]\d\d(?! ?%)", span.line.text)

"""Terms for amounts, dates, months, quarters and years, which are the same however these are written."""

import re
from collections.abc import Iterator
from datetime import date

from sail_pdf.facts.dates import find_dates, month_numbers
from sail_pdf.facts.numbers import find_amounts

from .terms import TermSpan, fold

# No word's term begins with either sign.
VALUE = "="
WHOLE_PART = "~"  # of an amount with a fraction, so that 48920 comes near 48,920.50
LONG_WHOLE_PART = 4  # digits; a shorter one is near too many amounts

YEAR = r"(?:19|20)\d\d"
PART_OF_YEAR = r"(?:[QH][1-4]|[1-4][QH])"
# 2018, FY2018, Q42018 and 2018Q4, but not part of 1.2018, 12018 or INV-2018-17; and FY18, AY'18 and 4Q18.
YEARS = re.compile(
    rf"(?<![^\W_])(?<!\d[.,])(?:{PART_OF_YEAR}?(?:[A-Z]Y)?(?P<year>{YEAR})"
    rf"|(?:{PART_OF_YEAR}?[A-Z]Y|FY |{PART_OF_YEAR})['’]?(?P<short>\d\d)){PART_OF_YEAR}?(?![^\W_]|[.,]\d)",
    re.IGNORECASE,
)
ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4}
QUARTERS = re.compile(
    rf"(?<![A-Za-z])Q(?P<after>[1-4])(?=\D|$|(?:{YEAR}|\d\d)\b)|\b(?P<before>[1-4])Q(?![a-z])"
    rf"|\b(?P<ordinal>{'|'.join(ORDINALS)})[\s-]+quarter",
    re.IGNORECASE,
)
MONTHS = re.compile(rf"\b(?P<month>[^\W\d_]{{3,10}})\.?[ -](?:of |de )?(?P<year>{YEAR})\b")
LAST_SHORT_YEAR = 68  # of this century, as POSIX has it


def amount_term(reading: str) -> str:
    return VALUE + reading


def date_term(day: date) -> str:
    return VALUE + day.isoformat()


def month_term(year: int, month: int) -> str:
    return f"{VALUE}{year}-{month:02}"


def find_months(text: str) -> Iterator[TermSpan]:
    """Each month that is named with its year, as in March 2023."""
    for match in MONTHS.finditer(text):
        month = month_numbers().get(fold(match["month"]))
        if month:
            yield TermSpan(month_term(int(match["year"]), month), *match.span())


def find_years(text: str) -> Iterator[TermSpan]:
    """Each year, with its four digits as its term."""
    for match in YEARS.finditer(text):
        if match["year"]:
            yield TermSpan(match["year"], *match.span())
        elif match[0].isupper() or match[0].lower().startswith("fy"):  # "by18" is no year
            century = "20" if int(match["short"]) <= LAST_SHORT_YEAR else "19"
            yield TermSpan(century + match["short"], *match.span())


def find_quarters(text: str) -> Iterator[TermSpan]:
    """Each quarter of a year, with a term from q1 to q4."""
    for match in QUARTERS.finditer(text):
        number = match["after"] or match["before"] or ORDINALS[fold(match["ordinal"])]
        yield TermSpan(f"q{number}", *match.span())


def find_value_terms(text: str) -> Iterator[TermSpan]:
    """A term for each reading of each amount and date, and for each year that is part of a word."""
    for amount in find_amounts(text):
        for reading in amount.readings:
            yield TermSpan(amount_term(reading), amount.start, amount.end)
            whole, _, fraction = reading.partition(".")
            if fraction and len(whole) >= LONG_WHOLE_PART:
                yield TermSpan(WHOLE_PART + whole, amount.start, amount.end)
    for mention in find_dates(text):
        for day in mention.readings:
            yield TermSpan(date_term(day), mention.start, mention.end)
    yield from (year for year in find_years(text) if text[year.start : year.end] != year.term)

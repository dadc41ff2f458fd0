"""Find dates in text, with every day that each may mean."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache
from typing import NamedTuple

from babel.dates import get_month_names

LANGUAGES = ("en", "de", "fr", "es", "nl", "it", "pt")
DAY_FIRST, MONTH_FIRST = "day first", "month first"
YEARS = range(1900, 2100)
LAST_SHORT_YEAR = 68  # of this century, as POSIX has it

START, END = r"(?<![\d])(?<!\d[./-])", r"(?:(?=\d\d:\d\d)|(?![./-]?\d|:\d\d))"  # OCR may join a time to the year
DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|er|º|°)?"
MONTH = r"(?P<month>[^\W\d_]{3,10})\.?"
YEAR_FIRST = re.compile(
    rf"{START}(?P<year>\d{{4}}) ?(?P<mark>[./-]|年) ?(?P<month>\d\d?) ?(?:(?P=mark)|月) ?(?P<day>\d\d?){END}日?"
)
NUMERIC = re.compile(
    rf"{START}(?P<first>\d\d?) ?(?P<mark>[./-]) ?(?P<second>\d\d?) ?(?P=mark) ?(?P<year>\d{{4}}|\d\d){END}"
)
DAY_THEN_NAME = re.compile(
    rf"(?<!\d){DAY}[ ./-]{{0,2}}(?:de |of )?{MONTH}[ ,/-]{{0,2}}(?:del? )?'?(?P<year>\d{{4}}|\d\d(?!,? \d{{4}})){END}",
    re.IGNORECASE,
)
NAME_THEN_DAY = re.compile(rf"(?<![^\W\d_]){MONTH}[ /-]?{DAY}(?: ?, ?|[ /-]|\. )(?P<year>\d{{4}}){END}", re.IGNORECASE)
RANGE_DASH = re.compile(r"(?<=[./]\d{4})-(?=\d\d?[./])|(?<=[./]\d\d[./]\d\d)-(?=\d\d?[./])")
ACCENT = re.compile("[\u0300-\u036f]")
PLAIN_SIGNS = str.maketrans("–‐‑−\xa0\u2009\u202f\n\t", "----     ")


class DateMention(NamedTuple):
    start: int
    end: int
    readings: tuple[date, ...]  # two for 03/04/2025, of which the first has the day first
    order: str | None = None  # what this date shows of how its document orders day and month

    def day(self, order: str | None) -> date | None:
        """The day that is meant, or None if that depends on an order that is not known."""
        if len(self.readings) == 1 or order == DAY_FIRST:
            return self.readings[0]
        return self.readings[1] if order == MONTH_FIRST else None


def folded(text: str) -> str:
    """In lower case and without accents."""
    if text.isascii():
        return text.lower()
    return ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))


@cache
def month_numbers() -> dict[str, int]:
    months = {"sept": 9, "mrz": 3, "maerz": 3, "janner": 1, "setiembre": 9}
    for language in LANGUAGES:
        for names in (get_month_names("wide", locale=language), get_month_names("abbreviated", locale=language)):
            for number, name in names.items():
                months.setdefault(folded(name).rstrip("."), number)
    return months


def _days(year: str, *months_and_days: tuple[int, int]) -> tuple[date, ...]:
    """Those of these days that exist."""
    number = int(year)
    if len(year) == 2:
        number += 2000 if number <= LAST_SHORT_YEAR else 1900
    days = []
    for month, day in dict.fromkeys(months_and_days):
        try:
            days.append(date(number, month, day))
        except ValueError:
            continue
    return tuple(days) if number in YEARS else ()


def _numeric(match: re.Match[str]) -> DateMention:
    first, second = int(match["first"]), int(match["second"])
    days = _days(match["year"], (second, first), (first, second))
    if match["mark"] == "." and len(match["year"]) == 2 and len(match["first"] + match["second"]) == 2:
        days = ()  # 1.2.10 is a version or a section
    if match["mark"] == "." and len(days) == 2:
        return DateMention(*match.span(), days[:1])  # no country puts the month first between dots
    if len(days) != 1 or first == second:
        return DateMention(*match.span(), days)
    return DateMention(*match.span(), days, DAY_FIRST if days[0].day == first else MONTH_FIRST)


def _unambiguous(match: re.Match[str]) -> DateMention:
    month = int(match["month"]) if match["month"].isdecimal() else month_numbers().get(folded(match["month"]), 0)
    return DateMention(*match.span(), _days(match["year"], (month, int(match["day"]))))


def _with_month_name(pattern: re.Pattern[str], text: str) -> Iterator[DateMention]:
    """The patterns take any word for a month, so a match that is no date must not hide one that begins within it."""
    start = 0
    while match := pattern.search(text, start):
        mention = _unambiguous(match)
        yield mention
        start = match.end() if mention.readings else match.start() + 1


def find_dates(text: str) -> list[DateMention]:
    """Every full date in the text, in the order of the text. Months may be named in any of `LANGUAGES`.

    >>> [[day.isoformat() for day in mention.readings] for mention in find_dates("5. März 2018 or 03/04/25")]
    [['2018-03-05'], ['2025-04-03', '2025-03-04']]
    """
    if not re.search(r"\d\d", text):
        return []
    plain = RANGE_DASH.sub(" ", text.translate(PLAIN_SIGNS))
    found = [*map(_numeric, NUMERIC.finditer(plain)), *map(_unambiguous, YEAR_FIRST.finditer(plain))]
    found += [*_with_month_name(DAY_THEN_NAME, plain), *_with_month_name(NAME_THEN_DAY, plain)]
    mentions: list[DateMention] = []
    for mention in sorted(found, key=lambda mention: (mention.start, -mention.end)):
        if mention.readings and (not mentions or mention.start >= mentions[-1].end):
            mentions.append(mention)
    return mentions


def order_of(mentions: Iterable[DateMention]) -> str | None:
    """The order of day and month that a document's dates show, or None if they show none or disagree."""
    orders = {mention.order for mention in mentions if mention.order}
    return orders.pop() if len(orders) == 1 else None

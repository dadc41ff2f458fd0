"""Find the year, the quarter, the month and the date that a document is about."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from sail_pdf.facts.dates import find_dates, order_of

from .keys import PART_OF_YEAR, DocumentKey
from .names import is_short, top_lines
from .values import date_term, find_months, find_quarters, find_years, month_term

MOST_YEARS, MOST_DATES = 6, 4
MENTIONED_PERIOD = 0.4  # at most, is the weight of a year or a date that is not the document's own
POSSIBLE_PERIOD = 0.7  # the weight of a quarter or a year that a quarterly document may be about
EARLY_MONTHS = 4  # a report that is dated in one of these is often about the year before
ABOUT_YEAR_BEFORE = 1.4  # it then names that year so many times as often as its own
NEW_YEAR_DAYS = 7  # or just more often, if it is dated in these: a year of whole weeks may end there
QUARTERLY = re.compile(r"\bquarter(?:ly)?\b", re.IGNORECASE)


class DocumentPeriod(NamedTuple):
    year: int | None
    years: list[int]  # that it names most
    date: date | None
    keys: list[DocumentKey]


def years_in(text: str) -> list[int]:
    return [int(found.term) for found in find_years(text)]


def own_year(
    dated: date | None, in_path: Sequence[int], in_headline: Sequence[int], counts: Counter[int]
) -> int | None:
    """A year in its path counts if the text bears it out: it may be that of a scan, or a mere counter."""
    confirmed = [year for year in in_path if counts[year] and (not dated or abs(year - dated.year) <= 1)]
    if confirmed:
        return confirmed[-1]
    if not dated:
        return max(in_headline or in_path, key=lambda year: (counts[year], year), default=None)
    ratio = 1 if dated.timetuple().tm_yday <= NEW_YEAR_DAYS else ABOUT_YEAR_BEFORE
    is_about_year_before = dated.month <= EARLY_MONTHS and counts[dated.year - 1] > ratio * counts[dated.year]
    return dated.year - 1 if is_about_year_before else dated.year


def quarter_keys(labels: str, displayed: str, text: str) -> list[DocumentKey]:
    """For a document whose labels name a quarter, or that displays that it is about one."""
    named = [DocumentKey(found.term) for found in find_quarters(labels)]
    if named:
        return [DocumentKey(PART_OF_YEAR), *named]
    if not QUARTERLY.search(displayed):
        return []
    commonest = Counter(found.term for found in find_quarters(text)).most_common(1)
    possible = [DocumentKey(f"q{number}", POSSIBLE_PERIOD) for number in range(1, 5)]
    return [DocumentKey(PART_OF_YEAR), *possible, *(DocumentKey(term) for term, _ in commonest)]


def year_keys(year: int | None, counts: Counter[int], is_part_of_year: bool) -> Iterator[DocumentKey]:
    if year:
        yield DocumentKey(str(year))
    for other, count in counts.most_common(MOST_YEARS):
        share = count / max(counts.values())
        yield DocumentKey(str(other), MENTIONED_PERIOD * share)
        if is_part_of_year and other - 1 == year:  # a year that begins in summer is often named after its end
            yield DocumentKey(str(other), min(POSSIBLE_PERIOD, 2 * share))


def period_of(path_words: str, headline: str, first_page: str, text: str) -> DocumentPeriod:
    """Its date is the first at the top of its first page. One further down counts only if the top names no year."""
    lines, mentions, counts = top_lines(first_page), find_dates(first_page), Counter(years_in(text))
    top = "\n".join(lines)
    dated = next(iter(find_dates(top) if years_in(top) else mentions), None)
    in_path = years_in(path_words)
    year = own_year(dated.readings[0] if dated else None, in_path, years_in(headline), counts)

    quarters = quarter_keys(f"{path_words} {headline}", " ".join(filter(is_short, lines)), text)
    keys = [*quarters, *year_keys(year, counts, is_part_of_year=bool(quarters))]
    keys += [DocumentKey(str(other), MENTIONED_PERIOD) for other in in_path]
    for mention in mentions[:MOST_DATES]:
        keys += [DocumentKey(date_term(day), MENTIONED_PERIOD) for day in mention.readings]
    for mention in filter(None, [dated, *find_dates(path_words)]):
        keys += [DocumentKey(date_term(day)) for day in mention.readings]
        keys += [DocumentKey(month_term(day.year, day.month)) for day in mention.readings]
    keys += [DocumentKey(month.term) for month in find_months(f"{path_words} {top}")]
    years = sorted(other for other, _ in counts.most_common(MOST_YEARS))
    return DocumentPeriod(year, years, dated.day(order_of(mentions)) if dated else None, keys)

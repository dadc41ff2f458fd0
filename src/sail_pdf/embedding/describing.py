"""Describe a document from what it says of itself, so that a question can pick it among many that are alike.

A description sees one document. Which of its keys set it apart from the others is decided when a question is asked.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import islice, pairwise
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import pyarrow as pa

from sail_pdf.facts.dates import DateMention, find_dates, order_of

from .names import (
    DISPLAYED,
    PrintedName,
    Usage,
    closed_up,
    find_names,
    is_short,
    short_forms,
    top_lines,
)
from .terms import find_terms, fold, is_stop_word, stem, telling_terms
from .values import YEARS, date_term, find_quarters, find_years

DESCRIBED_PAGES = 60
KEY = pa.struct({"term": pa.string(), "weight": pa.float32(), "pages": pa.int32()})
DESCRIPTION = pa.schema(
    {
        "path": pa.string(),
        "name": pa.string(),
        "names": pa.list_(pa.string()),
        "year": pa.int32(),
        "years": pa.list_(pa.int32()),
        "date": pa.date32(),
        "keys": pa.list_(KEY),
    }
)
SHORT_FORM = "^"  # begins the key for a short form that was guessed, and is not printed
CLOSED_UP = "+"  # begins the key for two words of a name, written as one
TOPIC = ":"  # begins the key for a word of its headline or its path
ORDINARY = "-"  # begins the key for a word that it often uses in lower case, and that is therefore no name
PART_OF_YEAR = "=quarter"  # the key of a document that is about a quarter

OPENING_PAGES = 2  # with some text; a cover may have only a logo
OPENING_CHARACTERS = 6_000  # of each
FOLDERS = 2  # the nearest; those further up hold the whole archive
MOST_NAMES, MOST_NAME_KEYS, NAMES_WITH_SHORT_FORMS = 12, 70, 4
MOST_YEARS, MOST_DATES, MOST_CODES, MOST_TOPICS = 6, 4, 8, 16
ANY_QUARTER = 0.7  # the weight of a quarter that a quarterly document may be about
MOST_ORDINARY = 20
HEADLINES = 3  # the first lines
CHIEF_NAME = 0.6  # the least weight of a name that is listed
LATER_WORD = 0.5  # of its name's weight, at least, is that of a word after the first
TITLE_WORDS = 30
RUNNING_SHARE = 0.3  # of the pages have a running head; it may alternate between left and right pages
OTHER_PERIOD = 0.4  # at most, is the weight of a year or a date that is not the document's own
EARLY_MONTHS = 4  # a report that is dated in one of these is often about the year before
ABOUT_YEAR_BEFORE = 1.4  # it then names that year so many times as often
NEW_YEAR_DAYS = 7  # or just more often, if it is dated in these: a year of whole weeks may end there
PATH_WORD = re.compile(r"[^\W_]+")
CODE = re.compile(r"(?<![\w.,/-])(?=[\w/-]*\d)(?:\w+(?:[/-]\w+)+|\w{4,})(?![\w/-]|[.,]\d)")
QUARTERLY = re.compile(r"\bquarter(?:ly)?\b", re.IGNORECASE)
CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z0-9])")


class DocumentKey(NamedTuple):
    """A term that may pick a document."""

    term: str
    weight: float  # up to 1, for what it calls itself and for its own year
    pages: int  # about how many of its pages have the term


class Description(NamedTuple):
    """A row of the index's `documents`."""

    path: str
    name: str | None
    names: list[str]
    year: int | None
    years: list[int]
    date: date | None
    keys: list[DocumentKey]


def path_parts(path: str) -> list[str]:
    """The nearest folders' names and the file's, as words."""
    file = PurePosixPath(path.replace("\\", "/"))
    name = file.stem if file.suffix[1:].isalpha() else file.name
    return [" ".join(PATH_WORD.findall(part)) for part in [*file.parent.parts[-FOLDERS:], name]]


def running_heads(pages: Sequence[Mapping[str, Any]]) -> list[str]:
    lines = Counter(
        line
        for page in pages
        for aside in page["asides"] or ()
        if aside["kind"] == "margin"
        for line in re.sub(r"\b\d{1,3}\b", "", aside["text"]).splitlines()
    )
    return [line for line, count in lines.most_common(MOST_NAMES) if count >= max(2, RUNNING_SHARE * len(pages))]


def word_keys(word: str, weight: float, pages: int) -> list[DocumentKey]:
    is_letter = len(word) == 1 and word.isascii()
    return [] if is_letter else [DocumentKey(found.term, weight, pages) for found in find_terms(word)]


def pair_keys(first: str, second: str, weight: float, usage: Usage) -> list[DocumentKey]:
    if usage.is_common_phrase([first, second]):
        return []
    return [DocumentKey(CLOSED_UP + closed_up(first, second), weight, usage.pages_with_pair(first, second))]


def name_keys(name: PrintedName, usage: Usage) -> Iterator[DocumentKey]:
    """A name is known by its beginning and by its rare words: of Northern Paper Mills, "paper" says little."""
    yield from word_keys(name.words[0], name.weight, name.pages)
    for place, (before, word) in enumerate(pairwise(name.words)):
        pages = usage.pages_with([word])
        share = max(LATER_WORD, min(1, pages / max(name.pages, 1)))
        yield from word_keys(word, name.weight * share, pages)
        yield from pair_keys(before, word, name.weight * (LATER_WORD if place else 1), usage)


def short_form_keys(names: Sequence[PrintedName], usage: Usage) -> Iterator[DocumentKey]:
    """For the names that a document uses most. A short form that it prints itself is no mere guess."""
    most_used = sorted(names, key=lambda name: -name.pages)[:NAMES_WITH_SHORT_FORMS]
    for name in most_used:
        for form in sorted(short_forms(name)):
            yield DocumentKey(SHORT_FORM + form, name.weight, usage.pages_with([form]))


def path_keys(part: str, usage: Usage) -> Iterator[DocumentKey]:
    words = [word for word in CAMEL_HUMP.sub(" ", part).split() if not is_stop_word(word) and not years_in(word)]
    for word in words:
        yield from word_keys(word, 1, usage.pages_with([word]))
    for first, second in pairwise(words):
        yield from pair_keys(first, second, 1, usage)


def code_keys(lines: Sequence[str], usage: Usage) -> Iterator[DocumentKey]:
    """The number of a form, a contract or the like, whole."""
    for line in lines:
        for code in CODE.findall(line):
            if not YEARS.fullmatch(code) and not find_dates(code):
                yield DocumentKey(
                    fold("".join(PATH_WORD.findall(code))), DISPLAYED, sum(code in text for text in usage.texts)
                )


def own_year(dated: date | None, in_path: Sequence[int], on_top: Sequence[int], counts: Counter[int]) -> int | None:
    """The year that a document is about."""
    confirmed = [year for year in in_path if counts[year]]
    if confirmed:
        return confirmed[-1]
    if dated:
        is_at_new_year = dated.timetuple().tm_yday <= NEW_YEAR_DAYS
        is_about_year_before = (
            counts[dated.year - 1] > (1 if is_at_new_year else ABOUT_YEAR_BEFORE) * counts[dated.year]
        )
        return dated.year - 1 if dated.month <= EARLY_MONTHS and is_about_year_before else dated.year
    return max(on_top or in_path, key=lambda year: (counts[year], year), default=None)


def years_in(text: str) -> list[int]:
    return [int(found.term) for found in find_years(text)]


def strongest(keys: Sequence[DocumentKey]) -> list[DocumentKey]:
    """Each term once, with the weightiest first."""
    best: dict[str, DocumentKey] = {}
    for key in sorted(keys, key=lambda key: -key.weight):
        first = best.setdefault(key.term, key)
        best[key.term] = first._replace(pages=max(first.pages, key.pages))
    return list(best.values())


def own_name(chief: Sequence[PrintedName], lines: Sequence[str]) -> str | None:
    """The name that a document displays and keeps using, or else its first line."""
    for name in chief:
        if name.is_displayed and name.pages > 1 and name.weight == 1:
            return name.text
    return " ".join(lines[0].split()[:TITLE_WORDS]) if lines else None


def first_day(first_page: str, top: str) -> DateMention | None:
    """The date at the top of the first page. One further down counts only if the top names no year."""
    return next(iter(find_dates(top if years_in(top) else first_page)), None)


def quarter_keys(top: str, labels: str, text: str) -> list[DocumentKey]:
    """For a document whose labels name a quarter, or whose top says that it is about one."""
    named = [DocumentKey(found.term, 1, 0) for found in find_quarters(labels)]
    if named:
        return [DocumentKey(PART_OF_YEAR, 1, 0), *named]
    if not QUARTERLY.search(top):
        return []
    commonest = Counter(found.term for found in find_quarters(text)).most_common(1)
    any_quarter = [DocumentKey(f"q{number}", ANY_QUARTER, 0) for number in range(1, 5)]
    return [DocumentKey(PART_OF_YEAR, 1, 0), *any_quarter, *(DocumentKey(term, 1, 0) for term, _ in commonest)]


def year_keys(year: int | None, counts: Counter[int], is_part_of_year: bool) -> Iterator[DocumentKey]:
    if year:
        yield DocumentKey(str(year), 1, 0)
    for other, count in counts.most_common(MOST_YEARS):
        share = count / max(counts.values())
        yield DocumentKey(str(other), OTHER_PERIOD * share, 0)
        if is_part_of_year and other - 1 == year:  # a year that begins in summer is named after its end
            yield DocumentKey(str(other), min(ANY_QUARTER, 2 * share), 0)


def topic_keys(labels: str) -> list[DocumentKey]:
    """What kind of document it is, or what it is about: the words of its headline and its path, in any case."""
    terms = [term for term, word in telling_terms(labels).items() if word.isalpha()]
    return [DocumentKey(TOPIC + term, 1, 0) for term in terms[:MOST_TOPICS]]


def describe(path: str, pages: Sequence[Mapping[str, Any]]) -> Description:
    """Describe a document from its rows of the index's `pages`, in order, with `text`, `asides` and `title`."""
    described = [page for page in pages[:DESCRIBED_PAGES] if (page["text"] or "").strip()]
    texts = [page["text"] for page in described] or [""]
    opening, usage = [text[:OPENING_CHARACTERS] for text in texts[:OPENING_PAGES]], Usage(texts)
    title, parts = (pages[0]["title"] if pages else None) or "", path_parts(path)
    lines = top_lines(opening[0])
    top, headline, whole_text = "\n".join(lines), " ".join([title, *lines[:HEADLINES]]), " ".join(texts)

    names = find_names(opening, [title, *running_heads(described)], usage)
    chief = [name for name in names if name.weight >= CHIEF_NAME][:MOST_NAMES]
    keys = strongest([key for name in names[:MOST_NAME_KEYS] for key in name_keys(name, usage)])[:MOST_NAME_KEYS]
    keys += [key for part in parts for key in path_keys(part, usage)]
    keys += list(code_keys(list(filter(is_short, lines)), usage))[:MOST_CODES]
    keys += short_form_keys(chief, usage)
    keys += [DocumentKey(ORDINARY + stem(fold(word)), 1, 0) for word in islice(usage.ordinary_words(), MOST_ORDINARY)]

    dated, year_counts = first_day(opening[0], top), Counter(years_in(whole_text))
    year = own_year(dated.readings[0] if dated else None, years_in(" ".join(parts)), years_in(headline), year_counts)
    labels = " ".join([*parts, headline])
    quarters = quarter_keys(" ".join(filter(is_short, lines)), labels, whole_text)
    keys += [*quarters, *year_keys(year, year_counts, bool(quarters)), *topic_keys(labels)]
    mentions = find_dates(opening[0])
    keys += [
        DocumentKey(date_term(day), OTHER_PERIOD, 0) for mention in mentions[:MOST_DATES] for day in mention.readings
    ]
    for mention in filter(None, [dated, *find_dates(path)]):
        keys += [DocumentKey(date_term(day), 1, 0) for day in mention.readings]

    scale = max(1, len(pages) / DESCRIBED_PAGES)
    return Description(
        path=path,
        name=own_name(chief, lines),
        names=[name.text for name in chief],
        year=year,
        years=sorted(other for other, _ in year_counts.most_common(MOST_YEARS)),
        date=dated.day(order_of(mentions)) if dated else None,
        keys=[key._replace(pages=round(key.pages * scale)) for key in strongest(keys)],
    )

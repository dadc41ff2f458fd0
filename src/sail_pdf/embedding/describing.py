"""Describe a document from what it says of itself, so that a question can pick it among many that are alike.

A description sees one document. Which of its keys set it apart from the others is decided when a question is asked.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import islice, pairwise
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import pyarrow as pa

from sail_pdf.facts.dates import find_dates

from .keys import CLOSED_UP, ORDINARY, SHORT_FORM, TOPIC, DocumentKey, strongest
from .names import DISPLAYED, PrintedName, Usage, closed_up, find_names, is_short, short_forms, top_lines
from .periods import period_of, years_in
from .terms import find_terms, fold, is_stop_word, stem, telling_terms
from .values import YEARS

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

OPENING_PAGES = 2  # with some text; a cover may have only a logo
OPENING_CHARACTERS = 6_000  # of each
FOLDERS = 2  # the nearest; those further up hold the whole archive
HEADLINES = 3  # the first lines
TITLE_WORDS = 30
RUNNING_SHARE = 0.3  # of the pages have a running head; it may alternate between left and right pages
CHIEF_NAME = 0.6  # the least weight of a name that is listed
LATER_WORD = 0.5  # of its name's weight, at least, is that of a word after the first
# These keep a description below 200 keys.
MOST_NAMES, MOST_NAME_KEYS, NAMES_WITH_SHORT_FORMS, MOST_CODES, MOST_TOPICS, MOST_ORDINARY = 12, 70, 4, 8, 16, 20

PLAIN_WORD = re.compile(r"[^\W_]+")
CODE = re.compile(r"(?<![\w.,/-])(?=[\w/-]*\d)(?:\w+(?:[/-]\w+)+|\w{4,})(?![\w/-]|[.,]\d)")
CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z0-9])")
PAGE_NUMBER = re.compile(r"\b\d{1,3}\b")


class DocumentDescription(NamedTuple):
    """A row of the index's `documents`."""

    path: str
    name: str | None
    names: list[str]
    year: int | None
    years: list[int]
    date: date | None
    keys: list[DocumentKey]


def path_parts(path: str) -> list[str]:
    """The names of the nearest folders and of the file, without its extension."""
    file = PurePosixPath(path.replace("\\", "/").replace("_", " "))
    return [*file.parent.parts[-FOLDERS:], file.stem if file.suffix[1:].isalpha() else file.name]


def running_heads(pages: Sequence[Mapping[str, Any]]) -> list[str]:
    lines = Counter(
        line
        for page in pages
        for aside in page["asides"] or ()
        if aside["kind"] == "margin"
        for line in PAGE_NUMBER.sub("", aside["text"]).splitlines()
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
    words = PLAIN_WORD.findall(CAMEL_HUMP.sub(" ", part))
    words = [word for word in words if not is_stop_word(word) and not years_in(word)]
    for word in words:
        yield from word_keys(word, 1, usage.pages_with([word]))
    for first, second in pairwise(words):
        yield from pair_keys(first, second, 1, usage)


def code_keys(lines: Iterable[str], usage: Usage) -> Iterator[DocumentKey]:
    """The number of a form, a contract or the like, whole."""
    for code in CODE.findall("\n".join(lines)):
        if not YEARS.fullmatch(code) and not find_dates(code):
            pages = sum(code in text for text in usage.texts)
            yield DocumentKey(fold("".join(PLAIN_WORD.findall(code))), DISPLAYED, pages)


def own_name(chief: Sequence[PrintedName], lines: Sequence[str]) -> str | None:
    """The name that a document displays and keeps using, or else its first line."""
    for name in chief:
        if name.is_displayed and name.pages > 1 and name.weight == 1:
            return name.text
    return " ".join(lines[0].split()[:TITLE_WORDS]) if lines else None


def topic_keys(labels: str) -> list[DocumentKey]:
    """What kind of document it is, or what it is about: the words of its headline and its path, in any case."""
    terms = [term for term, word in telling_terms(labels).items() if word.isalpha()]
    return [DocumentKey(TOPIC + term) for term in terms[:MOST_TOPICS]]


def describe(path: str, pages: Sequence[Mapping[str, Any]]) -> DocumentDescription:
    """Describe a document from its rows of the index's `pages`, in order, with `text`, `asides` and `title`."""
    described = [page for page in pages[:DESCRIBED_PAGES] if (page["text"] or "").strip()]
    texts = [page["text"] for page in described] or [""]
    opening, usage = [text[:OPENING_CHARACTERS] for text in texts[:OPENING_PAGES]], Usage(texts)
    title, parts = (pages[0]["title"] if pages else None) or "", path_parts(path)
    lines = top_lines(opening[0])
    path_words, headline = " / ".join(parts), " ".join([title, *lines[:HEADLINES]])
    names = find_names(opening, [title, *running_heads(described)], usage)
    chief = [name for name in names if name.weight >= CHIEF_NAME][:MOST_NAMES]
    period = period_of(path_words, headline, opening[0], " ".join(texts))

    keys = [
        *strongest(key for name in names[:MOST_NAME_KEYS] for key in name_keys(name, usage))[:MOST_NAME_KEYS],
        *(key for part in parts for key in path_keys(part, usage)),
        *islice(code_keys(filter(is_short, lines), usage), MOST_CODES),
        *short_form_keys(chief, usage),
        *topic_keys(f"{path_words} {headline}"),
        *(DocumentKey(ORDINARY + stem(fold(word))) for word in islice(usage.ordinary_words(), MOST_ORDINARY)),
        *period.keys,
    ]
    pages_per_described = max(1, len(pages) / DESCRIBED_PAGES)
    return DocumentDescription(
        path=path,
        name=own_name(chief, lines),
        names=[name.text for name in chief],
        year=period.year,
        years=period.years,
        date=period.date,
        keys=[key._replace(pages=round(key.pages * pages_per_described)) for key in strongest(keys)],
    )

"""The keys by which a question picks a document. A sign before a key says what kind it is."""

from collections.abc import Iterable
from typing import NamedTuple

SHORT_FORM = "^"  # a short form of its name, which was guessed
CLOSED_UP = "+"  # two words of a name, written as one
TOPIC = ":"  # a word of its headline or its path
ORDINARY = "-"  # a word that it often uses in lower case, and that is therefore no name
PART_OF_YEAR = "=quarter"  # the whole key of a document that is about a quarter


class DocumentKey(NamedTuple):
    term: str
    weight: float = 1  # up to 1, for what it calls itself and for its own year
    pages: int = 0  # about how many of its pages have a name


def strongest(keys: Iterable[DocumentKey]) -> list[DocumentKey]:
    """Each term once, with the weightiest first."""
    best: dict[str, DocumentKey] = {}
    for key in sorted(keys, key=lambda key: -key.weight):
        first = best.setdefault(key.term, key)
        best[key.term] = first._replace(pages=max(first.pages, key.pages))
    return list(best.values())

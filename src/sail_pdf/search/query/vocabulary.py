"""An index's terms, how many pages have each, and those among them that come near a word."""

import string
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sail_pdf.embedding.terms import stem

MOST_NEAR = 12
SHORTEST_NEAR, SHORTEST_MISTYPED = 5, 6  # letters; a change to a shorter word makes another word
LONGEST_WORD = 40
# Of a compound. Shorter ones lie inside other words by chance, which matters less if the word itself is nowhere.
SHORTEST_PART, SHORTEST_UNKNOWN_PART = 7, 4
SHORTEST_REST = 3  # bytes that a compound has beside the word
MISREAD = [("m", "rn"), ("d", "cl"), ("w", "vv"), ("o", "0"), ("l", "1"), ("i", "1"), ("l", "i"), ("s", "5")]
UMLAUTS = {"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"}


def swaps(word: str, old: str, new: str) -> Iterator[str]:
    """The word with every `old` replaced, and with each one alone."""
    yield word.replace(old, new)
    for at in range(len(word)):
        if word.startswith(old, at):
            yield word[:at] + new + word[at + len(old) :]


def misreadings(word: str, written: str) -> set[str]:
    """The word as OCR might misread it, and with its umlauts spelled out or dropped."""
    spelled_out, plain = written.casefold(), word
    for umlaut, two_letters in UMLAUTS.items():
        spelled_out = spelled_out.replace(umlaut, two_letters)
        plain = plain.replace(two_letters, two_letters[0])
    found = {spelled_out, plain}
    for one, other in [*MISREAD, *((two_letters, two_letters[0]) for two_letters in UMLAUTS.values())]:
        found.update(swaps(word, one, other), swaps(word, other, one))
    return found


def typing_errors(word: str) -> Iterator[str]:
    for at in range(len(word) + 1):
        start, rest = word[:at], word[at:]
        yield start + rest[1:]
        yield start + rest[1:2] + rest[:1] + rest[2:]
        for letter in string.ascii_lowercase:
            yield start + letter + rest
            yield start + letter + rest[1:]


class SortedTerms:
    """A table of `term` and `count`, sorted by term, in which a term is found by bisection."""

    def __init__(self, rows: pa.Table) -> None:
        self.terms = rows["term"].cast(pa.string()).combine_chunks()
        self.counts = rows["count"].to_numpy()

    def counts_of(self, terms: pa.Array) -> dict[str, int]:
        if not len(self.terms):
            return {}
        places = np.minimum(pc.search_sorted(self.terms, terms).to_numpy(), len(self.terms) - 1)
        return self.at(places[pc.equal(self.terms.take(places), terms).to_numpy(zero_copy_only=False)])

    def at(self, places: np.ndarray) -> dict[str, int]:
        return dict(zip(self.terms.take(places).to_pylist(), self.counts[places].tolist(), strict=True))

    @cached_property
    def words(self) -> tuple[bytes, np.ndarray, int]:
        """The terms that begin with a letter as one text, where each ends in it, and the place of the first."""
        first = pc.search_sorted(self.terms, pa.array(["a"]))[0].as_py()  # numbers and codes, the many, come before
        words = self.terms.slice(first)
        text = pc.binary_join(pa.ListArray.from_arrays([0, len(words)], words), "\n")[0].as_buffer().to_pybytes()
        return text, np.cumsum(pc.binary_length(words).to_numpy() + 1), first

    def containing(self, part: str) -> dict[str, int]:
        """One search through all the words together is fifty times faster than one in each."""
        text, ends, first = self.words
        wanted, found = part.encode(), []
        at = text.find(wanted)
        while at >= 0:
            found.append(at)
            at = text.find(wanted, at + 1)
        return self.at(first + np.unique(np.searchsorted(ends, found, side="right")))


class Vocabulary:
    """The terms of pages and of documents' descriptions. Each segment has its own tables, whose counts add up."""

    def __init__(self, of_pages: Iterable[pa.Table], of_documents: Iterable[pa.Table] = ()) -> None:
        self.of_pages = list(map(SortedTerms, of_pages))
        self.of_documents = list(map(SortedTerms, of_documents))

    def pages_with(self, terms: Iterable[str]) -> dict[str, int]:
        """How many pages have each of the terms. Those that none has are left out."""
        wanted = pa.array(set(terms), pa.string())
        return added_up(table.counts_of(wanted) for table in self.of_pages)

    def documents_with(self, terms: Iterable[str]) -> dict[str, int]:
        """How many documents' descriptions have each of the terms. Those that none has are left out."""
        wanted = pa.array(set(terms), pa.string())
        return added_up(table.counts_of(wanted) for table in self.of_documents)

    def compounds_of(self, term: str) -> dict[str, int]:
        found = added_up(table.containing(term) for table in self.of_pages)
        return {longer: pages for longer, pages in found.items() if len(longer.encode()) >= len(term) + SHORTEST_REST}

    def near(self, word: str, written: str, is_known: bool) -> dict[str, int]:
        """The commonest terms that may stand for a folded word, with their numbers of pages.

        They are the word misread or with other umlauts, compounds of it, and if it is nowhere, typing errors.
        """
        term, is_word = stem(word), word.isalpha() and len(word) < LONGEST_WORD
        found: dict[str, int] = {}
        if SHORTEST_NEAR <= len(word) < LONGEST_WORD:
            found |= self.pages_with(map(stem, misreadings(word, written)))
        if is_word and len(term) >= (SHORTEST_PART if is_known else SHORTEST_UNKNOWN_PART):
            found |= self.compounds_of(term)
        if is_word and not is_known and not found and len(word) >= SHORTEST_MISTYPED:
            found = self.pages_with(map(stem, typing_errors(word)))
        commonest = sorted(found.keys() - {term}, key=lambda other: (-found[other], other))
        return {other: found[other] for other in commonest[:MOST_NEAR]}


def added_up(counts: Iterable[dict[str, int]]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for some in counts:
        total.update(some)
    return dict(total)

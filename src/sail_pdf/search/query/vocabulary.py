"""An index's terms, and those among them that come near a word."""

import string
from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from ..store.terms import stem

MOST_NEAR = 12
SHORTEST_NEAR, SHORTEST_MISTYPED = 5, 6  # letters; a change to a shorter word makes another word
SHORTEST_PART = 7  # of a compound. Shorter ones lie inside other words by chance
MISREAD = [("m", "rn"), ("d", "cl"), ("w", "vv"), ("o", "0"), ("l", "1"), ("i", "1"), ("l", "i"), ("s", "5")]
UMLAUTS = {"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"}


def swaps(word: str, old: str, new: str) -> Iterator[str]:
    yield word.replace(old, new)
    yield from (word[:at] + new + word[at + len(old) :] for at in range(len(word)) if word.startswith(old, at))


def typing_errors(word: str) -> Iterator[str]:
    for start, rest in ((word[:at], word[at:]) for at in range(len(word) + 1)):
        yield from (start + rest[1:], start + rest[1:2] + rest[:1] + rest[2:])
        yield from (start + letter + rest[skipped:] for letter in string.ascii_lowercase for skipped in (0, 1))


class Vocabulary:
    def __init__(self, counts: pa.Table) -> None:
        """`counts` has each `term`, and the number of `pages` that have it."""
        self.counts = counts.combine_chunks()

    def pages_with(self, terms: Iterable[str]) -> dict[str, int]:
        return self.among(pc.is_in(self.counts["term"], pa.array(set(terms), pa.string())))

    def among(self, is_chosen: pa.ChunkedArray) -> dict[str, int]:
        chosen = self.counts.filter(is_chosen)
        return dict(zip(chosen["term"].to_pylist(), chosen["pages"].to_pylist(), strict=True))

    def near(self, word: str, written: str, is_known: bool) -> dict[str, int]:
        """Spelled without its umlauts or with them, misread, or within a compound. If it is nowhere, mistyped too."""
        own, is_word = stem(word), word.isalpha() and len(word) < 40
        spelled_out, plain = written.casefold(), word
        for umlaut, two in UMLAUTS.items():
            spelled_out, plain = spelled_out.replace(umlaut, two), plain.replace(two, two[0])
        pairs = [*MISREAD, *((two, two[0]) for two in UMLAUTS.values())]
        others = {other for a, b in pairs for old, new in ((a, b), (b, a)) for other in swaps(word, old, new)}
        found = self.pages_with(map(stem, others | {spelled_out, plain})) if SHORTEST_NEAR <= len(word) < 40 else {}
        if is_word and len(own) >= (SHORTEST_PART if is_known else 4):
            terms = self.counts["term"]
            found |= self.among(
                pc.and_(pc.match_substring(terms, own), pc.greater(pc.binary_length(terms), len(own) + 2))
            )
        if is_word and not is_known and not found and len(word) >= SHORTEST_MISTYPED:
            found = self.pages_with(map(stem, typing_errors(word)))
        return {term: found[term] for term in sorted(found.keys() - {own}, key=lambda t: (-found[t], t))[:MOST_NEAR]}

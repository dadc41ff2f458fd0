"""Tell a hyphen that only splits a word at a line's end from one that belongs to it, as in "cost-benefit"."""

import re
from functools import cached_property
from itertools import pairwise

WORD = re.compile(r"[^\W\d_]+(?:[-\u2010][^\W\d_]+)*")
SPLIT_WORD = re.compile(r"[^\W\d_]+[-\u2010¬\xad\ufffe\x02](?: *\r?\n *|(?<=[\xad\ufffe\x02]))[^\W\d_]+")

# Halves that English nearly always joins with a hyphen, and that few other words begin or end with.
FIRST_HALVES = frozenset({"non", "self", "well", "cross", "low", "high", "long", "short", "third", "half", "quasi"})
SECOND_HALVES = frozenset({"based", "related", "specific", "oriented", "driven", "level", "scale", "term", "looking"})
ENDINGS = frozenset({"ing", "er", "est", "ly", "ed", "en", "ish", "ness", "less", "age", "es", "ers", "ened", "ening"})
LINKS = frozenset({"of", "the", "to", "by", "for", "and", "over", "in", "on"})  # state-of-the-art, year-over-year
SHORTEST_HALF = 4  # letters. Shorter words are often mere syllables: "in-form", "car-pet"
# Words that are written in one with what follows them, or with what comes before.
CLOSED_FIRST = frozenset({"with", "there", "where", "some", "over", "under", "through", "every", "more", "further"})
CLOSED_SECOND = frozenset({"able", "less", "ship", "work", "line", "thing", "ever", "self", "selves", "mark", "base"})
STEM = 7  # letters. A half that begins with so long a word is a word too: "effectiveness"


class PageVocabulary:
    """The words that a page prints whole. Few pages need it, so it is made when first asked."""

    def __init__(self, text: str = "") -> None:
        self.text = text

    @cached_property
    def printed(self) -> set[str]:
        return set(WORD.findall(SPLIT_WORD.sub(" ", self.text).replace("\u2010", "-")))

    @cached_property
    def spellings(self) -> set[str]:
        """In small letters: each part of a compound, and each two neighbouring parts with their hyphen."""
        found: set[str] = set()
        for word in self.printed:
            parts = word.lower().split("-")
            found.update(parts, map("-".join, pairwise(parts)))
        return found

    def is_word(self, half: str) -> bool:
        """A German noun has its capital, so it vouches for no half of a compound, which German writes in one."""
        stems = (half[:length] for length in range(STEM, len(half)))
        return len(half) >= SHORTEST_HALF and (half in self.printed or not self.printed.isdisjoint(stems))


def keeps_hyphen(before: str, after: str, vocabulary: PageVocabulary) -> bool:
    """Whether the hyphen between two lines' words is the word's own. Either may have more hyphens."""
    *earlier, first = before.lower().split("-")
    second, *later = after.lower().split("-")
    if first + second in vocabulary.spellings:
        return False
    if f"{first}-{second}" in vocabulary.spellings:
        return True
    if second in ENDINGS:
        return False
    if len(first) == 1 or first in FIRST_HALVES or second in SECOND_HALVES:  # no one splits after a single letter
        return True
    if (earlier and (first in LINKS or earlier[-1] in LINKS)) or (later and second in LINKS):
        return True
    if first in CLOSED_FIRST or second.removesuffix("s") in CLOSED_SECOND:
        return False
    return vocabulary.is_word(first) and vocabulary.is_word(second)

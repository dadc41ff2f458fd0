"""The size and style of some words' type."""

import re
from collections import Counter
from typing import NamedTuple

from .scripts import CJK
from .words import BOLD, COLOURED, ITALIC, MONO, PlacedWord

TALL, DEEP = re.compile(r"[^acegmnopqrsuvwxyz.,:;=+\-–— ]"), re.compile(r"[gjpqyQ()\[\]/@|çß]")


class Type(NamedTuple):
    size: float
    style: int  # what nearly all its letters share
    is_measured: bool  # from ink, and so only roughly

    def is_larger_than(self, other: "Type") -> bool:
        return self.size > other.size * (1.17 if self.is_measured or other.is_measured else 1.06)

    def is_like(self, other: "Type") -> bool:
        return not (self.is_larger_than(other) or other.is_larger_than(self) or (self.style ^ other.style) & BOLD)


def ink_per_em(text: str) -> float:
    """OCR tells the height of a line's ink, which depends on its letters."""
    return 0.92 if CJK.search(text) else (0.72 if TALL.search(text) else 0.5) + 0.21 * bool(DEEP.search(text))


def type_of(words: list[PlacedWord], text: str) -> Type:
    sizes: Counter[float] = Counter()
    styles: Counter[int] = Counter()
    for word in words:
        sizes[word.height] += len(word.text)
        styles[word.style] += len(word.text)
    if not words:
        return Type(1, 0, True)
    style = sum(
        flag
        for flag in (BOLD, ITALIC, MONO, COLOURED)
        if sum(n for own, n in styles.items() if own & flag) > 0.8 * styles.total()
    )
    size, is_measured = max(sizes, key=sizes.__getitem__), words[0].score is not None and words[-1].score is not None
    return Type(max(size / ink_per_em(text) if is_measured else size, 1e-3), style, is_measured)


def usual_type(types: list[Type], weights: list[int]) -> Type:
    """The middle size, and the commonest style."""
    styles: Counter[int] = Counter()
    for own, weight in zip(types, weights, strict=True):
        styles[own.style] += weight
    passed = 0
    for own, weight in sorted(zip(types, weights, strict=True)):
        if 2 * (passed := passed + weight) >= styles.total():
            return own._replace(style=max(sorted(styles), key=styles.__getitem__))
    return Type(1, 0, False)

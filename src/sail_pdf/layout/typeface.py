"""The size and style of some words' type."""

import re
from collections import Counter
from typing import NamedTuple

from .scripts import CJK
from .words import BOLD, COLOURED, ITALIC, MONO, PlacedWord

TALL, DEEP = re.compile(r"[^acegmnopqrsuvwxyz.,:;=+\-–— ]"), re.compile(r"[gjpqyQ()\[\]/@|çß]")

# In ems: the height of the ink of small letters, of tall ones and of Chinese, and what hangs beneath the line.
SMALL_INK, TALL_INK, CJK_INK, DEEP_INK = 0.5, 0.72, 0.92, 0.21
LARGER, LARGER_IF_MEASURED = 1.06, 1.17  # sizes that differ less are the same
NEARLY_ALL = 0.8  # of a line's letters
SMALLEST_SIZE = 1e-3  # so that nothing is divided by zero


class Type(NamedTuple):
    size: float
    style: int  # what nearly all its letters share
    is_measured: bool  # from ink, and so only roughly

    def is_larger_than(self, other: "Type") -> bool:
        return self.size > other.size * (LARGER_IF_MEASURED if self.is_measured or other.is_measured else LARGER)


def ink_per_em(text: str) -> float:
    """OCR tells the height of a line's ink, which depends on its letters."""
    if CJK.search(text):
        return CJK_INK
    return (TALL_INK if TALL.search(text) else SMALL_INK) + (DEEP_INK if DEEP.search(text) else 0)


def type_of(words: list[PlacedWord], text: str) -> Type:
    """The commonest size of a line's words, and the styles that nearly all its letters share."""
    if not words:
        return Type(1, 0, True)
    sizes: Counter[float] = Counter()
    styles: Counter[int] = Counter()
    for word in words:
        sizes[word.height] += len(word.text)
        styles[word.style] += len(word.text)
    shared, enough = 0, NEARLY_ALL * styles.total()
    for flag in (BOLD, ITALIC, MONO, COLOURED):
        if sum(letters for style, letters in styles.items() if style & flag) > enough:
            shared |= flag
    size, is_measured = max(sizes, key=sizes.__getitem__), words[0].score is not None and words[-1].score is not None
    return Type(max(size / ink_per_em(text) if is_measured else size, SMALLEST_SIZE), shared, is_measured)


def usual_type(types: list[Type], weights: list[int]) -> Type:
    """The middle size, and the commonest style."""
    styles: Counter[int] = Counter()
    for look, weight in zip(types, weights, strict=True):
        styles[look.style] += weight
    passed = 0
    for look, weight in sorted(zip(types, weights, strict=True)):
        passed += weight
        if 2 * passed >= styles.total():
            return look._replace(style=max(sorted(styles), key=styles.__getitem__))
    return Type(1, 0, False)

"""Regular expressions for what terms cannot tell: words in a row, the start of a word, a number however it is grouped.

They mean the same to Sail, Apache Spark and Python, so they look neither ahead nor behind. Group 1 is the match.
"""

from collections import defaultdict
from functools import cache
from itertools import chain
from typing import NamedTuple

import regex

from sail_pdf.embedding.terms import UNSPACED, fold, stem

OTHER = r"[^\p{L}\p{N}\p{M}]"
START, END = rf"(?:^|{OTHER})", rf"(?:$|{OTHER}|[⁰¹²³⁴-⁹])"
IS_UNSPACED = regex.compile(UNSPACED, regex.VERSION1)
PLAIN_WORD = regex.compile(rf"[[\p{{L}}\p{{Nd}}\p{{M}}]--{UNSPACED}]+", regex.VERSION1)
GROUPING = r"[ \n\u00a0\u2009\u202f,.'’/\-]"
LONG_NUMBER = 8  # from so many signs on it may be an account's, which is grouped in any way
# Latin, Greek and Cyrillic letters with their accents, ligatures, and full-width letters.
VARIANT_LETTERS = (range(0xC0, 0x530), range(0x1E00, 0x2000), range(0xFB00, 0xFB07), range(0xFF10, 0xFF5B))


class Pattern(NamedTuple):
    """A regular expression, with what lets the index pass over most pages without reading their text."""

    regex: str
    terms: tuple[str, ...] = ()  # every page that matches has them all
    prefix: str = ""  # and a word that begins so; it is folded, but not stemmed


def is_pattern(term: str) -> bool:
    """A pattern's expression takes the place of a term, none of which begins with a bracket."""
    return term.startswith("(")


@cache
def spellings() -> dict[str, str]:
    """For a plain letter or two, all the characters that fold to it."""
    found: dict[str, str] = defaultdict(str)
    for character in map(chr, chain(*VARIANT_LETTERS)):
        if character.isalnum() and fold(character) != character.lower():
            found[fold(character)] += character
    return dict(found)


def letter_pattern(letter: str) -> str:
    line_break = r"\n?" if IS_UNSPACED.match(letter) else ""
    return rf"[{letter}{spellings().get(letter, '')}]\p{{M}}*{line_break}"


def word_pattern(word: str) -> str:
    """Matches the word in any case, and with any accents."""
    pattern, rest = "", fold(word)
    while rest:
        size = 2 if rest[:2] in spellings() else 1
        plain, rest = rest[:size], rest[size:]
        letters = "".join(letter_pattern(letter) for letter in plain if regex.match(r"\w", letter))
        pattern += f"(?:{letters}|[{spellings()[plain]}])" if len(plain) == 2 else letters
    return pattern


def phrase_pattern(text: str, is_prefix: bool = False) -> Pattern:
    """Matches the words in a row, whatever signs stand between them."""
    pieces = regex.split(f"({OTHER}+)", regex.sub(f"^{OTHER}+|{OTHER}+$", "", text))
    words, gaps = pieces[::2], pieces[1::2]
    pattern, whole = word_pattern(words[0]), [bool(PLAIN_WORD.fullmatch(word)) for word in words]
    for place, (gap, word) in enumerate(zip(gaps, words[1:], strict=True)):
        may_touch = gap == "-" or IS_UNSPACED.match(word)  # a hyphen may have been closed at a line end
        pattern += OTHER + ("*" if may_touch else "+") + word_pattern(word)
        if may_touch:
            whole[place] = whole[place + 1] = False
    start = "" if IS_UNSPACED.match(words[0][0]) else START
    end = "" if is_prefix or IS_UNSPACED.match(words[-1][-1]) else END
    complete = len(words) - 1 if is_prefix else len(words)
    terms = tuple(stem(fold(words[place])) for place in range(complete) if whole[place])
    prefix = fold(words[-1]) if is_prefix and whole[-1] else ""
    return Pattern(f"(?iu){start}({pattern}){end}", terms, prefix)


def number_pattern(signs: str) -> Pattern:
    """Matches 48920 in 48,920.00 too, but not in 148,920 or 48,920,000."""
    pattern = signs[0]
    for place in range(1, len(signs)):
        may_be_grouped = len(signs) >= LONG_NUMBER or (len(signs) - place) % 3 == 0
        pattern += f"{GROUPING}?{signs[place]}" if may_be_grouped else signs[place]
    before, after = r"(?:^|[^\p{L}\p{N},.]|(?:^|\D)[,.])", r"(?:$|[^\p{N},.]|[,.](?:$|\D|\d\d?(?:$|\D)))"
    return Pattern(f"(?iu){before}({pattern}){after}")

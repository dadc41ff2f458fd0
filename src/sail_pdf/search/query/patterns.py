"""Regular expressions for what terms cannot tell: words in a row, the start of a word, a number however it is grouped.

They mean the same to Sail, Apache Spark and Python, so they look neither ahead nor behind. Group 1 is the match.
"""

from collections import defaultdict
from functools import cache
from itertools import chain

import regex

from ..store.terms import UNSPACED, fold

OTHER = r"[^\p{L}\p{N}\p{M}]"
START, END = rf"(?:^|{OTHER})", rf"(?:$|{OTHER}|[⁰¹²³⁴-⁹])"
IS_UNSPACED = regex.compile(UNSPACED, regex.VERSION1)
GROUPING = r"[ \n\u00a0\u2009\u202f,.'’/\-]"
LONG_NUMBER = 8  # from so many signs on it may be an account's, which is grouped in any way


@cache
def spellings() -> dict[str, str]:
    """For a plain letter or two, all the characters that fold to it."""
    found: dict[str, str] = defaultdict(str)
    for character in map(
        chr, chain(range(0xC0, 0x530), range(0x1E00, 0x2000), range(0xFB00, 0xFB07), range(0xFF10, 0xFF5B))
    ):
        if character.isalnum() and (plain := fold(character)) != character.lower():
            found[plain] += character
    return dict(found)


def spelled(word: str) -> str:
    """In any case, and with any accents."""
    pattern, rest, others = "", fold(word), spellings()

    def one(letter: str) -> str:
        return rf"[{letter}{others.get(letter, '')}]\p{{M}}*" + r"\n?" * bool(IS_UNSPACED.match(letter))

    while rest:
        size = 2 if rest[:2] in others else 1
        plain, rest = rest[:size], rest[size:]
        own = "".join(one(letter) for letter in plain if regex.match(r"\w", letter))
        pattern += f"(?:{own}|[{others[plain]}])" if len(plain) == 2 else own
    return pattern


def phrase_pattern(text: str, is_prefix: bool = False) -> str:
    """A hyphen may have been closed at a line end."""
    first, *rest = pieces = regex.split(f"({OTHER}+)", regex.sub(f"^{OTHER}+|{OTHER}+$", "", text))
    pattern = spelled(first)
    for between, word in zip(rest[::2], rest[1::2], strict=True):
        pattern += OTHER + ("*" if between == "-" or IS_UNSPACED.match(word) else "+") + spelled(word)
    start, end = ("" if IS_UNSPACED.match(sign) else edge for sign, edge in ((first[0], START), (pieces[-1][-1], END)))
    return f"(?iu){start}({pattern}){'' if is_prefix else end}"


def number_pattern(signs: str) -> str:
    """48920 is 48,920.00 too, but not 148,920 or 48,920,000."""
    is_long = len(signs) >= LONG_NUMBER
    pattern = "".join(
        (f"{GROUPING}?" if place and (is_long or (len(signs) - place) % 3 == 0) else "") + sign
        for place, sign in enumerate(signs)
    )
    before, after = r"(?:^|[^\p{L}\p{N},.]|(?:^|\D)[,.])", r"(?:$|[^\p{N},.]|[,.](?:$|\D|\d\d?(?:$|\D)))"
    return f"(?iu){before}({pattern}){after}"

"""The terms that BM25 counts."""

import itertools
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import regex
import Stemmer

# Left out of a question's terms, unless it has no others or they are in capitals, like IT and WHO.
STOP_WORDS = regex.compile(
    "a|an|and|are|as|at|be|been|but|by|can|could|did|do|does|for|from|had|has|have|how|i|if|in|into|is|it|its|me|my|of"
    "|on|or|our|s|should|so|such|than|that|the|their|them|then|there|these|they|this|those|to|was|we|were|what|when"
    "|where|which|who|whom|why|with|would|you|your"
)

# Scripts that put no spaces between words or, like Korean, join particles to them.
UNSPACED = r"[[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&\p{L}]"
# A raised figure is no part of its word or number: 10⁶ is not 106, and a footnote's mark hides no word.
LETTER = r"[[\p{L}\p{N}]--" + UNSPACED + "--[⁰¹²³⁴-⁹]]"
WORD = "(?P<word>" + LETTER + "[" + LETTER + r"\p{M}\u00ad\u200c\u200d]*)"
# A run of unspaced characters, which may wrap anywhere, or words and the signs that join them in INV-2024/17.
WORDS = regex.compile(rf"(?:(?={UNSPACED})(?P<character>\X)\n?)+|{WORD}(?:[\p{{Pd}}_/.,]{WORD})*", regex.VERSION1)
# Accents, Hebrew and Arabic vowel points, and invisible characters. Other marks, as in が, make another letter.
ACCENTS = regex.compile(r"[[\u0300-\u036f\u0591-\u065f]&&\p{Mn}]|\p{Default_Ignorable_Code_Point}", regex.VERSION1)
PLAIN_LETTERS = str.maketrans({"æ": "ae", "đ": "d", "ð": "d", "ı": "i", "ł": "l", "ø": "o", "œ": "oe", "þ": "th"})


class TermSpan(NamedTuple):
    """A term, and the characters of a text that it stands for."""

    term: str
    start: int
    end: int


def fold(word: str) -> str:
    """Drop case, accents and typographic variants, so that Müller and MULLER are one word."""
    if word.isascii():
        return word.lower()
    unaccented = ACCENTS.sub("", unicodedata.normalize("NFKD", word).casefold())
    return unicodedata.normalize("NFC", unaccented).translate(PLAIN_LETTERS)


def stem(word: str) -> str:
    return Stemmer.Stemmer("english", 0).stemWord(word)


def find_terms(text: str, *, is_question: bool = False) -> Iterator[TermSpan]:
    """Yield each term that BM25 counts, with its start and end in the text."""
    stem = Stemmer.Stemmer("english", 0).stemWord  # a stemmer cannot be shared between threads
    for match in WORDS.finditer(text):
        words, characters = match.spans("word"), match.spans("character")
        for start, end in words:
            yield TermSpan(stem(fold(text[start:end])), start, end)
        # A code also counts as a whole, or INV-2024-17 would be no different from INV-17-2024.
        if len(words) > 1 and any(map(str.isdigit, match[0])):
            yield TermSpan(fold("".join(match.captures("word"))), match.start(), match.end())
        elif is_question:  # "well-known" is stored as "wellknown" where it was split at a line end
            for (start, dash), (after, end) in itertools.pairwise(words):
                if unicodedata.category(text[dash]) == "Pd":
                    yield TermSpan(stem(fold(text[start:dash] + text[after:end])), start, end)
        for (start, _), (_, end) in itertools.pairwise(characters):
            yield TermSpan(fold(text[start:end].replace("\n", "")), start, end)
        # Single characters are stored only for the sake of one-character words.
        if len(characters) == 1 or not is_question:
            for start, end in characters:
                yield TermSpan(fold(text[start:end]), start, end)


def is_stop_word(word: str) -> bool:
    return bool(STOP_WORDS.fullmatch(word.lower())) and not word[1:].isupper()


def telling_terms(question: str) -> dict[str, str]:
    """The terms to look up for a question, each with the word that it stands for."""
    found = {term: question[start:end] for term, start, end in find_terms(question, is_question=True)}
    return {term: word for term, word in found.items() if not is_stop_word(word)} or found

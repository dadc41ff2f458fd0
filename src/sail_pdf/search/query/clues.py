"""The words of a question that may say which documents are meant, and what each is worth to a document."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import regex

from sail_pdf.embedding.keys import CLOSED_UP, ORDINARY, PART_OF_YEAR, SHORT_FORM, TOPIC
from sail_pdf.embedding.names import closed_up
from sail_pdf.embedding.terms import find_terms, fold, is_stop_word, stem
from sail_pdf.embedding.values import date_term, find_months, find_quarters, find_years
from sail_pdf.facts.dates import find_dates

# What a document gains, in the standard deviations of the first ranking. The best page of a document stands about
# four above its others, so a wrong name is hard to make up for, and a wrong year takes a much better page.
NAME = 10.0
PERIOD = 6.0  # its year, quarter, month or date
TOPIC_WORD = 1.5
WRONG_SPAN = -2.0  # it is about a quarter, and the question is not
EARLIER_YEAR = 0.15  # of a period's worth, for each year but the latest: a report also has the years before its own
YEAR_BEFORE = 0.3  # for a document of the year before the latest, which may look ahead

# A word's strength as a name runs from 0 to 1.
FAINT, NAMING, SURE, BEYOND_DOUBT = 0.05, 0.3, 0.5, 0.75
GUESSED = 0.9  # of its name's weight, is that of a short form
RIVAL = 0.6  # of the strongest name's strength; a weaker one only orders the documents that the others pick
OWN_SHARE = 0.4  # of a word's pages lie in the documents that it names, if it is nothing but their name
POSSESSIVE_CONCENTRATION = 0.5  # at least, is assumed of a word such as Target's
# Powers of a key's weight and concentration: a word with a capital needs little evidence, and one without much.
LENIENT, STRICT = (1.5, 0.5), (4, 2)
FULL_MATCH = 0.5  # of a key's highest weight. Above this, documents differ by their layout and not by their name

MOST_WORDS = 200
BETWEEN_WORDS = regex.compile(r" ?[-&+ ] ?| (?:of|and) ")
SENTENCE_START = regex.compile(r"(?r)(?:^|[.?!:]\s)\W*\Z")
POSSESSIVE = regex.compile(r"['’]s\b")


class KeyUse(NamedTuple):
    """What all the descriptions together say of one key."""

    documents: float  # the sum of its weights
    best: float  # its highest weight
    pages: int  # that have it, in the documents for which it weighs much


class KeyMatch(NamedTuple):
    """What a key gives a document: `worth` times its weight there, as a share of `full_weight` and up to 1."""

    key: str
    worth: float
    full_weight: float = 1


class Clue(NamedTuple):
    """A word or a period in a question. A document gets the best of its matches."""

    start: int
    end: int
    matches: list[KeyMatch]
    picks: bool = False  # only the documents that match such a clue are meant
    is_spent: bool = False  # it is so surely their name that it says nothing about the page
    is_period: bool = False


@dataclass
class AskedWord:
    start: int
    end: int
    term: str
    is_marked: bool  # by a capital that no sentence explains, or by a digit
    is_possessive: bool
    pairs: dict[str, str] = field(default_factory=dict)  # what it makes when closed up, with the neighbour's term
    short_forms: list[str] = field(default_factory=list)

    @property
    def terms(self) -> list[str]:
        """Those whose number of pages is needed to judge it."""
        return [self.term, *(stem(form.removeprefix(SHORT_FORM)) for form in self.short_forms)]

    @property
    def name_keys(self) -> list[str]:
        return [prefix + term for term in (self.term, *self.pairs) for prefix in ("", CLOSED_UP)]

    @property
    def keys(self) -> list[str]:
        return [*self.name_keys, *self.short_forms, TOPIC + self.term, ORDINARY + self.term]

    def possible_names(self, described: Mapping[str, int]) -> list[str]:
        """Those of its keys by which it may name a document, given the keys that any description has."""
        keys = [key for key in (*self.name_keys, *self.short_forms) if key in described]
        if not self.is_marked and ORDINARY + self.term in described:
            return [key for key in keys if key.removeprefix(CLOSED_UP) in self.pairs]
        return keys


def periods_in(text: str) -> list[Clue]:
    """A clue for each year, quarter, month and date."""
    clues, years = [], {year.term: year for year in find_years(text)}
    for term, start, end in years.values():
        if term == max(years):
            clues.append(Clue(start, end, [KeyMatch(term, PERIOD), KeyMatch(str(int(term) - 1), PERIOD * YEAR_BEFORE)]))
        else:
            clues.append(Clue(start, end, [KeyMatch(term, PERIOD * EARLIER_YEAR)]))
    for mention in find_dates(text):
        clues.append(Clue(mention.start, mention.end, [KeyMatch(date_term(day), PERIOD) for day in mention.readings]))
    for term, start, end in {part.term: part for part in [*find_quarters(text), *find_months(text)]}.values():
        clues.append(Clue(start, end, [KeyMatch(term, PERIOD)]))
    return [clue._replace(is_period=True) for clue in clues]


def span_clues(text: str) -> list[Clue]:
    """A question that names no part of a year is more likely about a whole one."""
    has_part = any(find_quarters(text)) or any(find_months(text)) or find_dates(text) or "quarter" in text.lower()
    return [] if has_part else [Clue(0, 0, [KeyMatch(PART_OF_YEAR, WRONG_SPAN)])]


def words_in(text: str) -> list[AskedWord]:
    """The words that may be part of a name."""
    periods = [(found.start, found.end) for found in [*find_years(text), *find_quarters(text), *find_months(text)]]
    periods += [(found.start, found.end) for found in find_dates(text)]
    words = []
    for term, start, end in list(find_terms(text, is_question=True))[:MOST_WORDS]:
        written = text[start:end]
        is_initial = written.isupper() and "&" in (text[start - 1 : start], text[end : end + 1])
        if (is_stop_word(written) and not is_initial) or any(first <= start and end <= last for first, last in periods):
            continue
        telling = written[1:] if SENTENCE_START.search(text[:start]) else written
        is_possessive = written != written.lower() and bool(POSSESSIVE.match(text, end))
        is_marked = is_possessive or telling != telling.lower() or any(map(str.isdigit, written))
        words.append(AskedWord(start, end, term, is_marked, is_possessive, short_forms=[SHORT_FORM + fold(written)]))
    for first, second in pairwise(word for word in words if text[word.start : word.end].isalnum()):
        if BETWEEN_WORDS.fullmatch(text, first.end, second.start):
            left, right = text[first.start : first.end], text[second.start : second.end]
            first.pairs[closed_up(left, right)], second.pairs[closed_up(left, right)] = second.term, first.term
            if len(left) == len(right) == 1:  # initials, as in J&J
                first.short_forms.append(SHORT_FORM + fold(left + right))
    return words


@dataclass(frozen=True)
class Archive:
    """What an index knows of a question's words."""

    documents: int
    described: Mapping[str, int]  # the number of documents, by key
    uses: Mapping[str, KeyUse]  # by the keys of possible names
    pages_with: Mapping[str, int]  # by term

    def rarity(self, key: str) -> float:
        """1 for a key of at most half the documents, and 0 for one of all."""
        with_key = self.uses[key].documents if key in self.uses else self.described[key]
        return max(0, min(1, 2 * (1 - with_key / self.documents)))

    def sureness(self, word: AskedWord, key: str) -> float:
        """How surely the word is meant as the name that a key stands for, from 0 to 1.

        A name weighs much in some description, and is seldom printed outside the documents that it names.
        """
        neighbour = word.pairs.get(key.removeprefix(CLOSED_UP))
        if neighbour:
            is_printed_apart = key.startswith(CLOSED_UP)
            everywhere = min(self.pages_with.get(term, 0) for term in (word.term, neighbour)) if is_printed_apart else 0
        else:
            everywhere = self.pages_with.get(stem(key[1:]) if key.startswith(SHORT_FORM) else word.term, 0)
        concentration = min(1, (self.uses[key].pages + 1) / (everywhere + 1) / OWN_SHARE)
        if word.is_possessive:
            concentration = max(concentration, POSSESSIVE_CONCENTRATION)
        weight = self.uses[key].best * (GUESSED if key.startswith(SHORT_FORM) else 1)
        weight_power, concentration_power = LENIENT if word.is_marked else STRICT
        return weight**weight_power * concentration**concentration_power

    def strengths(self, word: AskedWord, keys: Sequence[str]) -> dict[str, float]:
        possible = word.possible_names(self.described)
        found = {key: self.sureness(word, key) for key in keys if key in possible and key in self.uses}
        return {key: strength for key, strength in found.items() if strength >= FAINT}


class NameWord(NamedTuple):
    word: AskedWord
    sureness: float  # that it is a name
    strengths: dict[str, float]  # by key; less for one that most documents have

    @property
    def strength(self) -> float:
        return max(self.strengths.values())


def name_words(words: Sequence[AskedWord], archive: Archive) -> list[NameWord]:
    def found(keys_of_each: Sequence[Sequence[str]]) -> Iterator[NameWord]:
        for word, keys in zip(words, keys_of_each, strict=True):
            sureness = archive.strengths(word, keys)
            if sureness:
                strengths = {key: sure * archive.rarity(key) for key, sure in sureness.items()}
                yield NameWord(word, max(sureness.values()), strengths)

    # Short forms are guesses, and any abbreviation may be somebody's initials. So beside a name that is beyond doubt,
    # they only find more documents for the words that are names anyway.
    printed = list(found([word.name_keys for word in words]))
    is_settled = any(name.word.is_marked and name.strength >= BEYOND_DOUBT for name in printed)
    named = {name.word.start for name in printed if name.strength >= NAMING}
    may_be_short = [not is_settled or word.start in named for word in words]
    keys = [
        word.name_keys + word.short_forms if may else word.name_keys
        for word, may in zip(words, may_be_short, strict=True)
    ]
    names = list(found(keys))
    marked = [name for name in names if name.word.is_marked]
    if any(name.strength >= SURE for name in marked):  # whoever writes one name with a capital writes all so
        return [name for name in names if any(is_same_name(name, other) for other in marked)]
    return names


def is_same_name(name: NameWord, other: NameWord) -> bool:
    return name is other or any(key.removeprefix(CLOSED_UP) in other.word.pairs for key in name.strengths)


def mentions_of(names: Sequence[NameWord], text: str) -> list[list[NameWord]]:
    """Words that stand side by side are one name."""
    mentions: list[list[NameWord]] = []
    end = -1
    for name in names:
        if mentions and (name.word.start <= end or BETWEEN_WORDS.fullmatch(text, end, name.word.start)):
            mentions[-1].append(name)
        else:
            mentions.append([name])
        end = max(end, name.word.end)
    return mentions


def name_clues(text: str, words: Sequence[AskedWord], archive: Archive) -> Iterator[Clue]:
    """The words of a name share its worth, so that a long name counts no more than a short one."""
    names, counted = name_words(words, archive), set[tuple[str, ...]]()
    strongest = max((name.strength for name in names), default=0)
    for mention in mentions_of(names, text):
        strength, terms = max(name.strength for name in mention), tuple(name.word.term for name in mention)
        worth = 0.0 if terms in counted else NAME * (strength / max(strongest, SURE)) ** 2
        counted.add(terms)
        scale = worth / (sum(name.strength for name in mention) or 1)
        for name in mention:
            matches = [
                KeyMatch(key, scale * share, FULL_MATCH * archive.uses[key].best)
                for key, share in name.strengths.items()
            ]
            picks = name.sureness >= NAMING and name.strength >= RIVAL * strongest
            yield Clue(name.word.start, name.word.end, matches, picks, is_spent=picks and name.strength >= RIVAL)


def topic_clues(words: Sequence[AskedWord], names: Sequence[Clue], archive: Archive) -> Iterator[Clue]:
    named = {clue.start for clue in names if clue.picks}
    for word in {word.term: word for word in words if word.start not in named}.values():
        key = TOPIC + word.term
        if key in archive.described and archive.rarity(key):
            yield Clue(word.start, word.end, [KeyMatch(key, TOPIC_WORD * archive.rarity(key))])

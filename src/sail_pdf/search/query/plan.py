"""What to look up for a query, and what each find is worth."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from ..store.terms import STOP_WORDS, find_terms, fold, telling_terms
from .patterns import LONG_NUMBER, number_pattern, phrase_pattern
from .syntax import Condition, Query
from .vocabulary import Vocabulary

# What a near match is worth beside an exact one. BM25 gives one match on a long page a fifth of what many get.
NEAR = 0.15
MOST_NEAR_WORDS = 40
LOOKUP_WORDS = 3  # so few, without a question's small words, ask for just those words
GROUP = r"(?=[^\W_]*\d)[A-Za-z0-9]{2,6}"
SPACED = rf"{GROUP}(?: [A-Z]{{4}})?(?: {GROUP}){{2,}}(?: \d)?|\d{{3,6}} \d{{4,7}}"
ACCOUNT = SPACED + r"|(?=(?:[A-Za-z]*\d){6})[A-Za-z0-9]{8,40}"
AMOUNT = r"\d{1,3}(?:[,.' ]\d{3})+|\d{4,7}"
NUMBERS = regex.compile(
    rf"(?<![\w.,-])(?:(?P<account>{ACCOUNT})|(?P<amount>{AMOUNT})(?:[.,]00)?)(?![\w-]|[.,]\d)", regex.ASCII
)
YEARS = regex.compile(r"(?:(?:19|20)\d\d ?)+")


def is_pattern(term: str) -> bool:
    return term.startswith("(")


class Word(NamedTuple):
    """Something that a query asks for. A page gets the best of its terms, which may be patterns."""

    worth: dict[str, float]  # by term, up to 1
    weight: float
    is_key: bool  # a code or a name, which must be found as it is


@dataclass
class Plan:
    query: Query
    words: list[Word] = field(default_factory=list)
    required: set[str] = field(default_factory=set)
    forbidden: set[str] = field(default_factory=set)
    notices: list[str] = field(default_factory=list)
    unknown: float = 0  # the weight of the words that are nowhere

    @property
    def terms(self) -> set[str]:
        return self.required.union(self.forbidden, *(word.worth for word in self.words))

    def finds(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Each of the words' terms in a text, with its start and end."""
        wanted = {term for word in self.words for term in word.worth}
        yield from (found for found in (find_terms(text) if wanted else ()) if found[0] in wanted)
        for pattern in filter(is_pattern, wanted):
            yield from ((pattern, match.start(1), match.end(1)) for match in regex.finditer(pattern, text))

    def worth_in(self, text: str) -> list[float]:
        """For each word, that of its best term in a text."""
        found = {term for term, _, _ in self.finds(text)}
        return [max((word.worth[term] for term in word.worth.keys() & found), default=0) for word in self.words]


def term_of(condition: Condition) -> str:
    """A plain word is met in any of its forms, as everywhere."""
    terms = [term for term, _, _ in find_terms(condition.text, is_question=True)]
    if condition.kind == "word" and len(terms) == 1:
        return terms[0]
    return phrase_pattern(condition.text, is_prefix=condition.kind == "prefix")


def numbers_in(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each without its grouping, and its groups."""
    for match in list(NUMBERS.finditer(text))[:MOST_NEAR_WORDS]:
        groups = regex.findall(r"\w+", written := match["account"] or match["amount"])
        if not YEARS.fullmatch(written) and (match["amount"] or len("".join(groups)) >= LONG_NUMBER):
            yield "".join(groups).lower(), groups


def patterns_of(query: Query) -> set[str]:
    numbers = {number_pattern(signs) for signs, _ in numbers_in(query.words)}
    return numbers | set(filter(is_pattern, map(term_of, query.conditions)))


def plan_for(query: Query, vocabulary: Vocabulary, matches: dict[str, int], pages: int) -> Plan:
    """`matches` has the number of pages for each of the query's patterns."""

    def idf(count: int) -> float:
        return math.log(1 + (max(pages - count, 0) + 0.5) / (count + 0.5))

    plan, written = Plan(query), telling_terms(query.words)
    known, numbers = vocabulary.pages_with(written), dict(numbers_in(query.words))
    typed = query.words.split()
    is_lookup = len(typed) <= LOOKUP_WORDS and not any(STOP_WORDS.fullmatch(word.lower()) for word in typed)
    # Where a whole number is found, a page with only some of its groups has another.
    parts = {
        own for signs, groups in numbers.items() if groups[1:] and matches[number_pattern(signs)] for own in groups
    }
    for number, (term, word) in enumerate(own for own in written.items() if own[1] not in parts):
        has_near = word.isalnum() and not word.isdigit() and number < MOST_NEAR_WORDS
        near = vocabulary.near(fold(word), word, term in known) if has_near else {}
        if term in numbers and (count := matches[pattern := number_pattern(term)]):
            near[pattern] = count
        if term not in known and not near:
            plan.unknown += idf(0)
            continue
        worth = dict.fromkeys(near, NEAR) | {term: 1} if term in known else dict.fromkeys(near, 1.0)
        is_code = len(term) > 4 and any(map(str.isdigit, term))
        is_name = word[0].isupper() and word != typed[0] and known.get(term, pages) <= max(1, pages / 100)
        plan.words.append(Word(worth, idf(known.get(term) or max(near.values())), is_lookup or is_code or is_name))
    for signs, groups in numbers.items():
        if (signs not in written or groups[1:]) and (count := matches[pattern := number_pattern(signs)]):
            plan.words.append(Word({pattern: 1}, len(groups) * idf(count), True))

    for condition in query.conditions:
        term = term_of(condition)
        if condition.sign == "-":
            plan.forbidden.add(term)
        elif condition.kind == "phrase" and not condition.sign and not matches[term]:
            plan.notices.append(f'No page has the phrase "{condition.text}", so its words were searched.')
        else:
            plan.required.add(term)
            plan.words += [Word({term: 1}, idf(matches[term]), True)] if is_pattern(term) else []
    return plan

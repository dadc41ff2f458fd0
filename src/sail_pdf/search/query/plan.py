"""What to look up for a query, and what each find is worth."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import regex

from sail_pdf.embedding.terms import TermSpan, find_terms, fold, is_stop_word
from sail_pdf.embedding.values import find_value_terms, find_years

from .figures import AskedFigure, find_figures, only_figure_in
from .patterns import Pattern, is_pattern, phrase_pattern
from .syntax import Condition, ParsedQuery
from .vocabulary import Vocabulary
from .wording import asking_words, telling_words

# What a near match is worth beside an exact one. BM25 gives one match on a long page a fifth of what many get.
NEAR = 0.15
MOST_NEAR_WORDS = 40
LOOKUP_WORDS = 3  # so few, without a question's small words, ask for just those words
SHORTEST_CODE = 5  # signs, with a digit among them
RARE_SHARE = 0.01  # of the pages; a word with a capital that is on fewer is taken for a name
KEY_DIGITS = 4  # an amount with fewer, such as 2.5, is too common to be insisted on
CODE = regex.compile(r"\w+(?:[-/_.]\w+)+")


class Wanted(NamedTuple):
    """Something that a query asks for. A page gets the best of its terms, which may be patterns."""

    worth: dict[str, float]  # by term, up to 1
    weight: float
    is_key: bool  # a code, a name or an amount, which must be found as it is
    is_decisive: bool = False  # an amount that few pages have


class Spent(NamedTuple):
    """The starts and ends, in a query's words, of those that have picked documents."""

    names: Sequence[tuple[int, int]] = ()
    periods: Sequence[tuple[int, int]] = ()


@dataclass
class QueryPlan:
    query: ParsedQuery
    words: list[Wanted] = field(default_factory=list)
    required: set[str] = field(default_factory=set)
    forbidden: set[str] = field(default_factory=set)
    notices: list[str] = field(default_factory=list)
    unknown: float = 0  # the weight of the words that are nowhere
    only_figure: str | None = None  # if it asks for nothing else, such as "the amount 18,310.63"
    has_spent_words: bool = False  # `query.words` is without those that picked documents
    lacks_key: bool = False  # it asks for an amount or an account number that is nowhere

    @property
    def terms(self) -> set[str]:
        return self.required.union(self.forbidden, *(word.worth for word in self.words))

    def finds(self, text: str) -> Iterator[TermSpan]:
        """Each of the words' terms in a text, with its start and end."""
        wanted = {term for word in self.words for term in word.worth}
        if not wanted:
            return
        has_digits = any(sign.isdigit() for term in wanted for sign in term)
        for found in chain(find_terms(text), find_value_terms(text) if has_digits else ()):
            if found.term in wanted:
                yield found
        for pattern in filter(is_pattern, wanted):
            for match in regex.finditer(pattern, text):
                yield TermSpan(pattern, *match.span(1))

    def worth_in(self, text: str) -> list[float]:
        """For each word, the worth of its best term in a text."""
        present = {found.term for found in self.finds(text)}
        return [max((word.worth[term] for term in word.worth.keys() & present), default=0) for word in self.words]


def pattern_for(condition: Condition) -> Pattern | None:
    """None for a plain word, which is met in any of its forms, as everywhere."""
    if condition.kind == "word" and len(list(find_terms(condition.text, is_question=True))) == 1:
        return None
    return phrase_pattern(condition.text, is_prefix=condition.kind == "prefix")


def term_of(condition: Condition) -> str:
    pattern = pattern_for(condition)
    return pattern.regex if pattern else next(find_terms(condition.text, is_question=True)).term


def patterns_of(query: ParsedQuery, has_value_terms: bool) -> set[Pattern]:
    """What has to be looked for in the pages' text before the query can be planned."""
    numbers = [figure.pattern for figure in find_figures(query.words, has_value_terms)]
    return set(filter(None, [*numbers, *map(pattern_for, query.conditions)]))


@dataclass(frozen=True)
class QueryPlanner:
    """Plans queries for one index."""

    vocabulary: Vocabulary
    pages: int
    matches: Mapping[str, int]  # the number of pages for each of the queries' patterns
    has_value_terms: bool

    def idf(self, pages_with_term: int) -> float:
        return math.log(1 + (max(self.pages - pages_with_term, 0) + 0.5) / (pages_with_term + 0.5))

    def is_rare(self, pages_with_term: int) -> bool:
        return pages_with_term <= max(1, RARE_SHARE * self.pages)

    def pages_with(self, terms: Iterable[str]) -> dict[str, int]:
        """The number of pages for those of the terms and patterns that are on any."""
        terms = set(terms)
        patterns = {term: self.matches[term] for term in terms if is_pattern(term) and self.matches.get(term)}
        return patterns | self.vocabulary.pages_with(term for term in terms if not is_pattern(term))

    def plan(self, query: ParsedQuery, spent: Spent) -> QueryPlan:
        """Plan the search of the pages, for which the words that have picked documents are left out."""
        plan = QueryPlan(on_the_page(query, spent))
        text = plan.query.words
        plan.has_spent_words = text != query.words
        figures = find_figures(text, self.has_value_terms)
        found = list(find_terms(text, is_question=True))
        others = [word for word in found if not any(figure.overlaps(word.start, word.end) for figure in figures)]
        other_words = blanked(text, [(figure.start, figure.end) for figure in figures]).split()
        is_lookup = len(other_words) + len(figures) <= LOOKUP_WORDS and not any(map(is_stop_word, other_words))
        is_lookup &= not plan.has_spent_words  # or a page of any document that has the rest would win
        if only_figure_in(query.words, self.has_value_terms):
            plan.only_figure, others = label_of(figures[0], text), []
        for figure in figures:
            self.add_figure(plan, figure, is_lookup)
            if figure.kind == "date" and not is_lookup:  # a table may give the day above a row of years
                others += [
                    word for word in found if figure.overlaps(word.start, word.end) and word.end - word.start > 2
                ]
        self.add_words(plan, others, is_lookup)
        for condition in query.conditions:
            self.add_condition(plan, condition)
        return plan

    def add_figure(self, plan: QueryPlan, figure: AskedFigure, is_lookup: bool) -> None:
        written = plan.query.words[figure.start : figure.end]
        known = self.pages_with(figure.exact + figure.near)
        is_telling = figure.kind != "date" and sum(map(str.isdigit, written)) >= KEY_DIGITS
        if not known:
            plan.unknown += self.idf(0)
            if is_lookup or is_telling:
                plan.notices.append(absence_of(label_of(figure, plan.query.words)))
                plan.lacks_key |= is_lookup
            return
        has_exact = not known.keys().isdisjoint(figure.exact)
        worth = {term: NEAR if has_exact and term in figure.near else 1 for term in known}
        groups = 1 if figure.kind == "date" else len(regex.findall(r"\w+", written))  # each would count as a word
        pages = max(known.values())
        plan.words.append(
            Wanted(worth, groups * self.idf(pages), is_lookup or is_telling, is_telling and self.is_rare(pages))
        )

    def add_words(self, plan: QueryPlan, found: list[TermSpan], is_lookup: bool) -> None:
        text = plan.query.words
        words = {word.term: text[word.start : word.end] for word in found}
        idle = asking_words(plan.query.text)
        telling = {term: word for term, word in words.items() if not is_stop_word(word) and term not in idle}
        if telling or plan.words or plan.notices:
            words = telling
        years = {text[year.start : year.end]: year.term for year in find_years(text)}
        known = self.pages_with([*words, *years.values()])
        first_word = next(iter(text.split()), "")
        for number, (term, word) in enumerate(words.items()):
            if word in years:
                spellings = {spelling: known[spelling] for spelling in (term, years[word]) if spelling in known}
                if spellings:
                    plan.words.append(Wanted(dict.fromkeys(spellings, 1), self.idf(max(spellings.values())), is_lookup))
                    continue
            has_near = word.isalnum() and not word.isdigit() and word not in years and number < MOST_NEAR_WORDS
            near = self.vocabulary.near(fold(word), word, term in known) if has_near else {}
            if term not in known and not near:
                plan.unknown += self.idf(0)
                continue
            worth = dict.fromkeys(near, NEAR) | {term: 1} if term in known else dict.fromkeys(near, 1.0)
            is_code = len(term) >= SHORTEST_CODE and any(map(str.isdigit, term))
            is_name = word[0].isupper() and word != first_word and self.is_rare(known.get(term, self.pages))
            weight = self.idf(known.get(term) or max(near.values()))
            plan.words.append(Wanted(worth, weight, is_lookup or is_code or is_name))

    def add_condition(self, plan: QueryPlan, condition: Condition) -> None:
        term = term_of(condition)
        if condition.sign == "-":
            plan.forbidden.add(term)
        elif condition.kind == "phrase" and not condition.sign and not self.matches.get(term):
            if not plan.only_figure:  # which is found in any form, or has a notice of its own
                plan.notices.append(f'No page has the phrase "{condition.text}", so its words were searched.')
        else:
            plan.required.add(term)
            if is_pattern(term):
                plan.words.append(Wanted({term: 1}, self.idf(self.matches.get(term, 0)), True))


def label_of(figure: AskedFigure, text: str) -> str:
    return f"the {figure.kind} {text[figure.start : figure.end]}"


def absence_of(label: str) -> str:
    return f"No page has {label}."


def blanked(text: str, places: Iterable[tuple[int, int]]) -> str:
    """With spaces between each start and end."""
    for start, end in places:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def without(text: str, places: Iterable[tuple[int, int]]) -> str:
    """With spaces for what lies between each start and end. A code that is only partly there stays whole."""
    rest = blanked(text, places)
    for code in CODE.finditer(text):
        if any(map(str.isalnum, rest[code.start() : code.end()])):
            rest = rest[: code.start()] + code[0] + rest[code.end() :]
    return rest


def on_the_page(query: ParsedQuery, spent: Spent) -> ParsedQuery:
    """What is left of a query to be found on the pages; all of it, if it says nothing but which documents it means.

    The models still read the names, since the reranker is told each document's. A period only draws them to covers.
    """
    words = without(query.words, [*spent.names, *spent.periods])
    if not telling_words(blanked(words, [(year.start, year.end) for year in find_years(words)]), frozenset()):
        return query
    text = " ".join(without(query.words, spent.periods).split()) if spent.periods else query.text
    return query._replace(words=words, text=text)

"""BM25 in a large index, added up only for the pages that can matter."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sail_pdf.core.spark.engine import Engine

from ..store.index import Index
from ..store.schema import SLOT
from ..store.slots import slots_of
from .estimates import NO_SLOTS, Allowed, Moments
from .lookup import send_slots, slots_in
from .plan import QueryPlan
from .questions import offer_terms, postings_with
from .ranking import ASIDE, K1, KEYWORD_SCORES, B
from .statistics import Statistics

RARE_POSTINGS = 20_000  # the question's rarest terms have up to so many in all, and each of their pages contends
SAMPLED_PAGES = 4_000  # they stand for the pages that have only common terms


class KeywordScores(NamedTuple):
    slots: np.ndarray = NO_SLOTS  # sorted
    bm25: np.ndarray = np.empty(0)
    stands_for: np.ndarray = np.empty(0)  # how many pages of the index each one represents

    def best(self, allowed: Allowed, wanted: int) -> np.ndarray:
        eligible = np.flatnonzero(allowed.includes(self.slots))
        return self.slots[eligible[np.argsort(-self.bm25[eligible], kind="stable")[:wanted]]]

    def moments(self, pages: int, scope: np.ndarray | None) -> Moments:
        """Over the pages of the scope, or over all `pages` of the index. Those without any term have 0."""
        weights = self.stands_for
        if scope is not None:
            pages, weights = len(scope), np.where(np.isin(self.slots, scope), weights, 0)
        pages = max(pages, weights.sum())  # by chance a sample can stand for more pages than there are
        mean = float(weights @ self.bm25) / pages
        variance = float(weights @ self.bm25**2) / pages - mean**2
        return Moments(mean, variance**0.5 if variance > 1e-12 else 1.0)


def rarest(terms: set[str], counts: Counter[str], most_postings: float) -> set[str]:
    """The rarest terms. One that has too many postings is still taken if the rarer ones have hardly any."""
    rare, postings = set(), 0
    for term in sorted(terms, key=lambda term: (counts[term], term)):
        if postings + counts[term] > most_postings and postings >= most_postings / 10:
            break
        rare.add(term)
        postings += counts[term]
    return rare


def every_slot(index: Index, step: int) -> np.ndarray:
    """The index's slots that are multiples of a step."""
    of_parts = [slots_of(part, pages) for part, pages in index.parts.items()]
    return np.concatenate([slots[-slots[0] % step :: step] for slots in of_parts])


def keyword_scores(
    engine: Engine,
    index: Index,
    statistics: Statistics,
    plan: QueryPlan,
    matches: pa.Table,
    named: np.ndarray | None,
    share: float,
) -> KeywordScores:
    """BM25 of the `named` pages, of those with a rare term, and of a sample. If none are named, of all pages.

    `matches` has the postings of the plan's patterns. The scope has this `share` of the index's pages.
    """
    terms = {term for word in plan.words for term in word.worth}
    if not terms:
        return KeywordScores()
    counts = Counter(statistics.vocabulary.pages_with(terms)) + Counter(matches["term"].to_pylist())
    rare = terms if named is None else rarest(terms, counts, RARE_POSTINGS / share) | (plan.required & terms)
    step = 1 + 2 * int(statistics.pages * share / SAMPLED_PAGES / 2)  # odd, or every part would give its first page
    offer_terms(engine, [plan], rare)
    postings = postings_with(engine, terms, matches)
    if named is not None and rare != terms:
        # Sent as a table, their number is known, so the engine hashes them and not the common terms' many postings.
        with_rare = slots_in(postings_with(engine, rare, matches))
        contenders = np.unique(np.concatenate([named, with_rare, every_slot(index, step)]))
        postings = send_slots(engine, contenders).join(postings, SLOT.name)
    engine.view("wanted_terms", postings)
    values = {"k1": K1, "b": B, "mean_length": statistics.mean_length, "aside": ASIDE}
    rows = engine.sql(KEYWORD_SCORES, values).toArrow().sort_by(SLOT.name)
    slots = rows[SLOT.name].to_numpy()
    stands_for = np.where(rows["has_rare"].to_numpy(), 1, np.where(slots % step == 0, step, 0))
    return KeywordScores(slots, rows["bm25"].to_numpy(), stands_for)

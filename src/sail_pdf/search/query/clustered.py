"""Rank the pages of a large index by reading a small part of it.

The compact vectors of the nearest clusters, and the pages with the question's rarer words, give a few candidates.
Those are scored exactly. What is approximate is only which pages become candidates, and the means and spreads by
which the two scores are weighed.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import functions as F

from sail_pdf.core.spark.engine import Engine

from ..store.index import Index
from ..store.schema import PAGE_RUN, SLOT
from ..store.views import rows_in_parts
from .estimates import NO_SLOTS, Allowed, Moments
from .keywords import KeywordScores, keyword_scores
from .lookup import Lookup, is_among, slots_in
from .nearest import Clusters
from .plan import QueryPlan
from .questions import offer_vectors, postings_with
from .ranking import RankedPage, rescoring_query
from .statistics import IS_FINDABLE, Statistics

SPARE_CANDIDATES = 30  # by meaning, and as many by keyword, beyond the pages that are asked for
MOST_TAKEN_WHOLE = 200  # pages; if the operators allow no more, scoring all is quicker than choosing among them
MOST_FAVOURED_CHUNKS = 12_000  # are scored exactly, which takes as long as the rest of the query


class Favoured(NamedTuple):
    """The pages of the documents that a question names."""

    slots: np.ndarray = NO_SLOTS  # from the highest bonus down
    bonuses: np.ndarray = np.empty(0)
    exact: int = 0  # so many of the first are candidates outright


def values_at(wanted: np.ndarray, slots: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The value of each wanted slot, or 0 if it has none."""
    found = np.zeros(len(wanted))
    _, in_wanted, in_slots = np.intersect1d(wanted, slots, assume_unique=True, return_indices=True)
    found[in_wanted] = values[in_slots]
    return found


@dataclass
class ClusteredIndex:
    engine: Engine
    index: Index
    statistics: Statistics
    lookup: Lookup
    clusters: Clusters

    @staticmethod
    def open(engine: Engine, index: Index, statistics: Statistics, cosine: str) -> "ClusteredIndex":
        engine.view("directory", engine.read([index.file("directory", name) for name in index.segments], PAGE_RUN))
        clusters = Clusters.open(engine, index, statistics.pages, cosine)
        return ClusteredIndex(engine, index, statistics, Lookup(engine, index), clusters)

    def rank(
        self,
        plan: QueryPlan,
        matches: pa.Table,
        vector: np.ndarray | None,
        bonuses: dict[str, float],
        scope: np.ndarray | None,
        k: int,
        mode: str,
    ) -> list[RankedPage]:
        """The best `k` pages for one question.

        `matches` has the postings of its patterns, `bonuses` its favoured documents, and `scope` the slots that
        are searched, or None for all.
        """
        wanted, allowed = k + SPARE_CANDIDATES, self.allowed_pages(plan, matches, scope)
        favoured = self.favoured_pages(bonuses)
        outright, others = favoured.slots[: favoured.exact], allowed.among(favoured.slots[favoured.exact :])
        candidates = outright[allowed.includes(outright)]
        if vector is not None:
            offer_vectors(self.engine, [vector])
            candidates = np.union1d(candidates, self.by_meaning(vector, allowed, others, wanted))

        scores, meaning, keyword = KeywordScores(), Moments(), Moments()
        if mode != "vector":
            share = 1 if scope is None else len(scope) / self.statistics.pages
            named = None if vector is None else candidates
            scores = keyword_scores(self.engine, self.index, self.statistics, plan, matches, named, share)
            best = [scores.best(allowed, wanted), scores.best(others, wanted)]
            candidates = np.unique(np.concatenate([candidates, *best]))
        if vector is None:  # a favoured page without any of the words is no hit
            candidates = np.intersect1d(candidates, scores.slots)
        elif mode == "hybrid":
            meaning, keyword = self.clusters.moments(vector, scope), scores.moments(self.statistics.pages, scope)
        if not len(candidates):
            return []
        columns = {
            SLOT.name: candidates,
            "bm25": values_at(candidates, scores.slots, scores.bm25),
            "bonus": values_at(candidates, favoured.slots, favoured.bonuses),
        }
        return self.rescored(pa.table(columns), meaning, keyword, k, mode)

    def by_meaning(self, vector: np.ndarray, allowed: Allowed, favoured: Allowed, wanted: int) -> np.ndarray:
        """Candidates among all the allowed pages, and as many again among some favoured ones."""
        if allowed.only is not None and len(allowed.only) <= MOST_TAKEN_WHOLE:
            return allowed.only
        found = self.clusters.nearest_pages(vector, allowed, wanted)
        if favoured.only is not None and len(favoured.only):
            return np.union1d(found, self.clusters.probe(vector, favoured, wanted))
        return found

    def allowed_pages(self, plan: QueryPlan, matches: pa.Table, scope: np.ndarray | None) -> Allowed:
        only, never = scope, NO_SLOTS
        if plan.required:
            counted = postings_with(self.engine, plan.required, matches).groupBy(SLOT.name).count()
            with_all = slots_in(counted.where(F.col("count") == len(plan.required)))
            only = with_all if scope is None else np.intersect1d(scope, with_all)
        if plan.forbidden:
            never = slots_in(postings_with(self.engine, plan.forbidden, matches))
        return Allowed(None, never) if only is None else Allowed(np.setdiff1d(only, never))

    def favoured_pages(self, bonuses: dict[str, float]) -> Favoured:
        if not bonuses:
            return Favoured()
        runs = self.engine.table("directory").where(is_among("path", bonuses))
        if loose := self.index.loose_parts:
            pages = rows_in_parts(self.engine, self.index, "pages", loose).where(is_among("path", bonuses))
            runs = runs.union(pages.select("path", SLOT.name, F.lit(1).cast("long"), F.col("chunks").cast("long")))
        slots, page_bonuses, exact, chunks = [NO_SLOTS], [np.empty(0)], 0, 0
        for run in sorted(runs.collect(), key=lambda run: (-bonuses[run.path], run.path)):
            slots.append(run.first_slot + np.arange(run.pages))
            page_bonuses.append(np.full(run.pages, bonuses[run.path]))
            if chunks < MOST_FAVOURED_CHUNKS:
                exact, chunks = exact + run.pages, chunks + run.chunks
        return Favoured(np.concatenate(slots), np.concatenate(page_bonuses), exact)

    def rescored(self, candidates: pa.Table, meaning: Moments, keyword: Moments, k: int, mode: str) -> list[RankedPage]:
        engine, slots = self.engine, candidates[SLOT.name].to_numpy()
        engine.view("candidates", engine.send(candidates))
        engine.view("candidate_rows", self.lookup.rows("pages" if mode == "keyword" else "chunks", slots))
        values = {"mean_cosine": meaning.mean, "spread": meaning.spread, "least_cosine": meaning.least}
        values |= {"mean_bm25": keyword.mean, "bm25_spread": keyword.spread}
        rows = engine.sql(rescoring_query(mode, self.clusters.cosine, k), values).toArrow().to_pylist()
        return [RankedPage(question=0, spread=meaning.spread, **row) for row in self.with_their_pages(rows)]

    def with_their_pages(self, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """A page's chunks say which page it is. One that has none is looked up, and left out if nothing is on it."""
        unnamed = np.array([row[SLOT.name] for row in rows if row["path"] is None], np.int64)
        if not len(unnamed):
            return rows
        pages = self.lookup.rows("pages", unnamed).where(IS_FINDABLE).select(SLOT.name, "page_id", "path", "page")
        page_in = {page[SLOT.name]: page for page in pages.toArrow().to_pylist()}
        return [row | page_in.get(row[SLOT.name], {}) for row in rows if row["path"] or row[SLOT.name] in page_in]

"""Rank the pages of a large index by reading a small part of it.

The compact vectors of the nearest clusters, and the pages with the question's rarer words, give a few candidates.
Those are scored exactly. What is approximate is only which pages become candidates, and the means and spreads by
which the two scores are weighed.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import functions as F

from sail_pdf.core.spark.engine import Engine

from ..store.clusters import FEWEST_CLUSTERED, nearness
from ..store.codes import estimate_in_sql
from ..store.index import Index
from ..store.schema import CENTROIDS, PAGE_RUN, SAMPLE, SLOT, as_matrix
from ..store.views import rows_in_parts
from .lookup import MOST_LISTED_SLOTS, Lookup, is_among, send_slots, slots_in
from .plan import QueryPlan
from .questions import offer_terms, offer_vectors, postings_with
from .ranking import ALL_BY_KEYWORD, ASIDE, CONTENDERS_BY_KEYWORD, K1, B, RankedPage, rescoring_query
from .statistics import IS_FINDABLE, Statistics, read_stored

PROBED_CLUSTERS = 60
SPARE_CANDIDATES = 30  # by meaning, and as many by keyword, beyond the pages that are asked for
RARE_POSTINGS = 20_000  # the question's rarest terms have so many in all, and each of their pages contends
MOST_FAVOURED_CHUNKS = FEWEST_CLUSTERED
# If a filter leaves less of the index, its pages may lie in any cluster, so all the compact vectors are read.
LEAST_SHARE_FOR_PROBING = 0.9
FEWEST_SAMPLED = 200  # pages; with fewer in the scope, the whole sample gives a better spread
KEYWORD_SAMPLE = 4000  # pages
NO_SLOTS = np.empty(0, np.int64)


class Moments(NamedTuple):
    """How a score is spread over the pages of the scope. The default leaves a score as it is."""

    mean: float = 0.0
    spread: float = 1.0
    least: float = 0.0


class Allowed(NamedTuple):
    """The pages that may be hits: those in `only`, or if it is None, all but those in `never`."""

    only: np.ndarray | None
    never: np.ndarray = NO_SLOTS

    def includes(self, slots: np.ndarray) -> np.ndarray:
        return ~np.isin(slots, self.never) if self.only is None else np.isin(slots, self.only)


class KeywordScores(NamedTuple):
    slots: np.ndarray
    bm25: np.ndarray
    stands_for: np.ndarray  # how many pages of the index each one represents


@dataclass
class ClusteredIndex:
    engine: Engine
    index: Index
    lookup: Lookup
    statistics: Statistics
    cosine: str  # the engine's SQL for it
    centroids: np.ndarray
    sample_slots: np.ndarray  # sorted, one for each chunk
    sample: np.ndarray

    @staticmethod
    def open(engine: Engine, index: Index, statistics: Statistics, cosine: str) -> "ClusteredIndex":
        assert index.clustering
        centroids = as_matrix(read_stored(index, CENTROIDS, index.clustering.name)["centroid"])
        samples = [read_stored(index, "sample", name).cast(SAMPLE) for name in index.segments]
        sample = pa.concat_tables(samples).sort_by(SLOT.name)
        vectors = as_matrix(sample["embedding"]) if len(sample) else centroids[:0]
        engine.view("vectors", engine.read([index.file("vectors", name) for name in index.segments]))
        directory = engine.read([index.file("directory", name) for name in index.segments], PAGE_RUN)
        engine.view("directory", directory)
        lookup, slots = Lookup(engine, index), sample[SLOT.name].to_numpy()
        return ClusteredIndex(engine, index, lookup, statistics, cosine, centroids, slots, vectors)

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
        wanted = k + SPARE_CANDIDATES
        allowed = self.allowed_pages(plan, matches, scope)
        bonus_of, favoured = self.favoured_pages(bonuses)
        candidates = favoured[allowed.includes(favoured)]
        if allowed.only is not None and len(allowed.only) <= MOST_LISTED_SLOTS // 2:
            candidates = allowed.only
        elif vector is not None:
            candidates = np.union1d(candidates, self.nearest_pages(vector, allowed, wanted))

        by_meaning, by_keyword, bm25_of = Moments(), Moments(), {}
        if mode != "vector":
            scores = self.keyword_scores(plan, matches, candidates, scope, is_complete=mode == "keyword")
            bm25_of = dict(zip(scores.slots.tolist(), scores.bm25.tolist(), strict=True))
            eligible = np.flatnonzero(allowed.includes(scores.slots))
            best = eligible[np.lexsort((scores.slots[eligible], -scores.bm25[eligible]))[:wanted]]
            candidates = np.union1d(candidates, scores.slots[best])
            if vector is None:
                candidates = np.intersect1d(candidates, scores.slots)
            else:
                by_meaning, by_keyword = self.meaning_moments(vector, scope), self.keyword_moments(scores, scope)

        rows = [
            {SLOT.name: slot, "bm25": bm25_of.get(slot, 0.0), "bonus": bonus_of.get(slot, 0.0)}
            for slot in candidates.tolist()
        ]
        return self.rescored(pa.Table.from_pylist(rows), vector, by_meaning, by_keyword, k, mode) if rows else []

    def allowed_pages(self, plan: QueryPlan, matches: pa.Table, scope: np.ndarray | None) -> Allowed:
        only, never = scope, NO_SLOTS
        if plan.required:
            counted = postings_with(self.engine, plan.required, matches).groupBy(SLOT.name).count()
            with_all = slots_in(counted.where(F.col("count") == len(plan.required)))
            only = with_all if scope is None else np.intersect1d(scope, with_all)
        if plan.forbidden:
            never = slots_in(postings_with(self.engine, plan.forbidden, matches))
        return Allowed(None, never) if only is None else Allowed(np.setdiff1d(only, never))

    def favoured_pages(self, bonuses: dict[str, float]) -> tuple[dict[int, float], np.ndarray]:
        """The bonus of each favoured page, and the pages of as many of the most favoured documents as can be read."""
        if not bonuses:
            return {}, NO_SLOTS
        runs = self.engine.table("directory").where(is_among("path", bonuses))
        if loose := self.index.loose_parts:
            pages = rows_in_parts(self.engine, self.index, "pages", loose).where(is_among("path", bonuses))
            runs = runs.union(pages.select("path", SLOT.name, F.lit(1).cast("long"), F.col("chunks").cast("long")))
        bonus_of: dict[int, float] = {}
        candidates: list[int] = []
        chunks = 0
        for run in sorted(runs.collect(), key=lambda run: (-bonuses[run.path], run.path)):
            slots = range(run.first_slot, run.first_slot + run.pages)
            bonus_of |= dict.fromkeys(slots, bonuses[run.path])
            if chunks < MOST_FAVOURED_CHUNKS:
                candidates += slots
                chunks += run.chunks
        return bonus_of, np.unique(np.array(candidates, np.int64))

    def nearest_pages(self, vector: np.ndarray, allowed: Allowed, wanted: int) -> np.ndarray:
        """The pages whose chunks seem nearest, by their compact vectors."""
        clusters = np.argsort(-nearness(vector[None], self.centroids)[0])
        pages = self.statistics.pages
        allowed_count = pages - len(allowed.never) if allowed.only is None else len(allowed.only)
        if allowed_count >= LEAST_SHARE_FOR_PROBING * pages:
            found = self.nearest_in(clusters[:PROBED_CLUSTERS], vector, allowed, wanted)
            if len(found) == wanted or len(clusters) <= PROBED_CLUSTERS:
                return found
        return self.nearest_in(clusters, vector, allowed, wanted)

    def nearest_in(self, clusters: np.ndarray, vector: np.ndarray, allowed: Allowed, wanted: int) -> np.ndarray:
        engine, rows = self.engine, self.engine.table("vectors")
        if len(clusters) < len(self.centroids):
            rows = rows.where(is_among("cluster", clusters.tolist()))
        centres = pa.table({"cluster": clusters.astype(np.int32), "centre": self.centroids[clusters] @ vector})
        estimate = f"centre + {estimate_in_sql(vector, self.centroids)} AS cosine"
        scored = engine.send(centres).join(rows, "cluster").selectExpr(SLOT.name, estimate)
        if loose := self.index.loose_parts:
            offer_vectors(engine, [vector])
            chunks = engine.table("question_vectors").crossJoin(rows_in_parts(engine, self.index, "chunks", loose))
            scored = scored.union(chunks.selectExpr(SLOT.name, f"CAST({self.cosine} AS DOUBLE)"))
        if allowed.only is not None:
            scored = scored.join(send_slots(engine, allowed.only), SLOT.name, "semi")
        elif len(allowed.never):
            scored = scored.join(send_slots(engine, allowed.never), SLOT.name, "anti")
        pages = scored.groupBy(SLOT.name).agg(F.max("cosine").alias("cosine"))
        return slots_in(pages.orderBy(F.desc("cosine"), SLOT.name).limit(wanted))

    def keyword_scores(
        self, plan: QueryPlan, matches: pa.Table, candidates: np.ndarray, scope: np.ndarray | None, is_complete: bool
    ) -> KeywordScores:
        """BM25 of the candidates, of the pages with a rare term, and of a sample. If `is_complete`, of all pages."""
        engine, statistics = self.engine, self.statistics
        terms = {term for word in plan.words for term in word.worth}
        if not terms:
            return KeywordScores(NO_SLOTS, np.empty(0), np.empty(0))
        share = 1 if scope is None else len(scope) / statistics.pages
        counts = Counter(statistics.vocabulary.pages_with(terms)) + Counter(matches["term"].to_pylist())
        rare = terms if is_complete else rarest(terms, counts, RARE_POSTINGS / share) | plan.required
        step = 1 + 2 * int(statistics.pages * share / KEYWORD_SAMPLE / 2)  # odd, or each part would give its first page
        offer_terms(engine, [plan], rare)
        engine.view("wanted_terms", postings_with(engine, terms, matches))
        values = {"k1": K1, "b": B, "mean_length": statistics.mean_length, "aside": ASIDE}
        if terms <= rare:
            rows = engine.sql(ALL_BY_KEYWORD, values).toArrow()
        else:
            contenders = postings_with(engine, rare, matches).select(SLOT.name)
            engine.view("contenders", contenders.union(send_slots(engine, candidates)))
            rows = engine.sql(CONTENDERS_BY_KEYWORD, values | {"step": step}).toArrow()
        slots = rows[SLOT.name].to_numpy()
        stands_for = np.where(rows["has_rare"].to_numpy(), 1, np.where(slots % step == 0, step, 0))
        return KeywordScores(slots, rows["bm25"].to_numpy(), stands_for)

    def keyword_moments(self, scores: KeywordScores, scope: np.ndarray | None) -> Moments:
        pages = self.statistics.pages if scope is None else len(scope)
        weights = scores.stands_for if scope is None else np.where(np.isin(scores.slots, scope), scores.stands_for, 0)
        pages = max(pages, weights.sum())  # by chance a sample can stand for more pages than there are
        mean = float(weights @ scores.bm25) / pages
        variance = float(weights @ scores.bm25**2) / pages - mean**2
        return Moments(mean, variance**0.5 if variance > 1e-12 else 1.0)

    def meaning_moments(self, vector: np.ndarray, scope: np.ndarray | None) -> Moments:
        slots, starts = np.unique(self.sample_slots, return_index=True)
        if len(slots) < 2:
            return Moments()
        cosines = np.maximum.reduceat(self.sample @ vector, starts)
        if scope is not None and np.isin(slots, scope).sum() >= FEWEST_SAMPLED:
            cosines = cosines[np.isin(slots, scope)]
        return Moments(float(cosines.mean()), float(cosines.std()) or 1.0, float(cosines.min()))

    def rescored(
        self, candidates: pa.Table, vector: np.ndarray | None, meaning: Moments, keyword: Moments, k: int, mode: str
    ) -> list[RankedPage]:
        engine = self.engine
        engine.view("candidates", engine.send(candidates))
        slots = candidates[SLOT.name].to_numpy()
        engine.view("candidate_rows", self.lookup.rows("pages" if vector is None else "chunks", slots))
        if vector is not None:
            offer_vectors(engine, [vector])
        values = {"mean_cosine": meaning.mean, "spread": meaning.spread, "least_cosine": meaning.least}
        values |= {"mean_bm25": keyword.mean, "bm25_spread": keyword.spread}
        rows = engine.sql(rescoring_query(mode, self.cosine, k), values).toArrow().to_pylist()
        return [RankedPage(question=0, spread=meaning.spread, **row) for row in self.with_their_pages(rows)]

    def with_their_pages(self, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """A page's chunks say which page it is. One that has none is looked up, and left out if nothing is on it."""
        unnamed = np.array([row[SLOT.name] for row in rows if row["path"] is None], np.int64)
        if not len(unnamed):
            return rows
        pages = self.lookup.rows("pages", unnamed).where(IS_FINDABLE).select(SLOT.name, "page_id", "path", "page")
        page_in = {page[SLOT.name]: page for page in pages.toArrow().to_pylist()}
        return [row | page_in.get(row[SLOT.name], {}) for row in rows if row["path"] or row[SLOT.name] in page_in]


def rarest(terms: set[str], counts: Counter[str], most_postings: float) -> set[str]:
    """The rarest terms, until they have enough postings together."""
    rare, postings = set(), 0
    for term in sorted(terms, key=lambda term: (counts[term], term)):
        if postings + counts[term] > most_postings and postings >= most_postings / 10:
            break
        rare.add(term)
        postings += counts[term]
    return rare

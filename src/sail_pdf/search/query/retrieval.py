"""Find the best pages in Spark SQL, in an index as it was at one moment."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sail_pdf.core.errors import Error
from sail_pdf.core.spark.engine import Engine

from ..store.clusters import FEWEST_CLUSTERED
from ..store.index import Index
from ..store.schema import POSTING, SLOT
from ..store.views import check_visible, create_views
from .clustered import ClusteredIndex
from .lookup import Lookup, is_among, send_slots
from .matching import pages_with_terms_of, postings_of_matches
from .options import Scope
from .patterns import Pattern
from .plan import QueryPlan
from .questions import FAVOURED, offer_conditions, offer_terms, offer_vectors, postings_with
from .ranking import ASIDE, K1, SAIL_COSINE, SPARK_COSINE, B, RankedPage, ranking_query
from .scoping import SAME_PAGE, Selection, is_whole, pages_in, selection_of
from .statistics import Statistics, statistics_of
from .vocabulary import Vocabulary

EVERYTHING = Scope()
SCOPE_COLUMNS = [SLOT.name, "page_id", "path", "page", "length", "text", "asides"]  # a kept one may have any name
MOST_EXACT_CHUNKS = FEWEST_CLUSTERED  # a filter that leaves no more is searched exactly


@dataclass
class Retrieval:
    """An open index. It searches all its pages until `narrow` is called."""

    engine: Engine
    index: Index
    statistics: Statistics
    cosine: str  # the engine's SQL for it
    clustered: ClusteredIndex | None
    scope: Scope = EVERYTHING
    selection: Selection | None = None  # of a clustered index, if the scope is not all of it
    has_all_pages: bool = False  # as views
    has_scope: bool = False

    @staticmethod
    def open(engine: Engine, index: Index) -> "Retrieval":
        index.check()
        check_visible(engine, index)
        create_views(engine, index, ["terms", "documents", "document_terms"])
        statistics, cosine = statistics_of(engine, index), cosine_in_sql(engine)
        if not statistics.pages:
            raise Error(f"the index at {index.url} holds no text")
        clustered = ClusteredIndex.open(engine, index, statistics, cosine) if index.segments else None
        pa.default_memory_pool().release_unused()  # decoding the stored tables took several times their size
        retrieval = Retrieval(engine, index, statistics, cosine, clustered)
        if retrieval.old_pages:
            retrieval.offer_all_pages()
        return retrieval

    @property
    def pages(self) -> int:
        """How many pages have anything to find."""
        return self.statistics.pages

    @property
    def old_pages(self) -> int:
        """How many of them format 1 has chunked."""
        return self.statistics.old_pages

    @property
    def documents(self) -> int:
        """How many documents have a description."""
        return self.statistics.documents

    @property
    def vocabulary(self) -> Vocabulary:
        return self.statistics.vocabulary

    @property
    def has_value_terms(self) -> bool:
        """Whether every page's amounts and dates are among its terms."""
        return self.index.version >= 3 and not self.old_pages

    def offer_all_pages(self) -> None:
        """Make the views {pages} and {chunks}. The engine then opens every part, which most large queries can spare."""
        if not self.has_all_pages:
            create_views(self.engine, self.index, ["pages", "chunks"])
            self.has_all_pages = True

    def narrow(self, scope: Scope) -> None:
        """Search only this scope from now on. If it is not the whole index, its pages are the view {scope}."""
        if scope != self.scope:
            self.scope, self.selection, self.has_scope = EVERYTHING, None, False  # in case this one is refused
            if not is_whole(scope):
                self.offer_scope(scope)
            self.scope = scope

    def offer_scope(self, scope: Scope) -> None:
        """Make the views {scope}, of its pages, and {scope_chunks}, which has at least their chunks."""
        if self.has_scope:
            return
        self.offer_all_pages()
        pages, chunks = pages_in(self.engine, scope), self.engine.table("chunks")
        if self.clustered and not is_whole(scope):
            self.selection = selection_of(pages)
            if self.is_narrow:
                pages, chunks = (
                    self.clustered.lookup.rows(table, self.selection.slots) for table in ("pages", "chunks")
                )
        self.engine.view("scope", pages.select(SCOPE_COLUMNS))
        self.engine.view("scope_chunks", chunks)
        self.has_scope = True

    @property
    def is_narrow(self) -> bool:
        return self.selection is not None and self.selection.chunks <= MOST_EXACT_CHUNKS

    @property
    def shortcut(self) -> ClusteredIndex | None:
        """The way to read only a part of the index, unless it is to be searched exactly."""
        return None if self.scope.exact or self.is_narrow else self.clustered

    def postings_of(self, patterns: Collection[Pattern]) -> pa.Table:
        """The pages of the scope that match each pattern, as if its regular expression were a term."""
        engine, found, untold = self.engine, [POSTING.empty_table()], []
        for pattern in patterns:
            if not self.shortcut or not (pattern.terms or pattern.prefix):
                untold.append(pattern.regex)
                continue
            slots = pages_with_terms_of(engine, pattern)
            if self.selection is not None:
                slots = np.intersect1d(slots, self.selection.slots)
            if len(slots):
                pages, chunks = (self.shortcut.lookup.rows(table, slots) for table in ("pages", "chunks"))
                found.append(postings_of_matches(engine, [pattern.regex], pages, chunks if self.old_pages else None))
        if untold:  # this reads all the scope's text
            self.offer_scope(self.scope)
            old_texts = engine.table("scope_chunks") if self.old_pages else None
            found.append(postings_of_matches(engine, untold, engine.table("scope"), old_texts))
        return pa.concat_tables(found)

    def rank(
        self,
        plans: Sequence[QueryPlan],
        postings: pa.Table,
        vectors: Sequence[np.ndarray],
        k: int,
        mode: str,
        favoured: pa.Table | None = None,
    ) -> list[RankedPage]:
        """The best `k` pages for each question, in order.

        Args:
            plans: What to look up for each question.
            postings: What `postings_of` gave for their patterns.
            vectors: One for each question, or none for the mode `keyword`.
            k: How many pages each question gets at most.
            mode: `hybrid`, `vector` or `keyword`.
            favoured: Rows of `question`, `path` and a `bonus` that each page of that document gets.
        """
        favoured = FAVOURED.empty_table() if favoured is None else favoured.select(FAVOURED.names).cast(FAVOURED)
        if not (clustered := self.shortcut):
            return self.rank_exactly(plans, postings, vectors, k, mode, favoured)
        scope, ranked = None if self.selection is None else self.selection.slots, []
        for question, plan in enumerate(plans):
            bonuses = {row["path"]: row["bonus"] for row in favoured.to_pylist() if row["question"] == question}
            pages = clustered.rank(plan, postings, vectors[question] if vectors else None, bonuses, scope, k, mode)
            ranked += [page._replace(question=question) for page in pages]
        return ranked

    def rank_exactly(
        self,
        plans: Sequence[QueryPlan],
        postings: pa.Table,
        vectors: Sequence[np.ndarray],
        k: int,
        mode: str,
        favoured: pa.Table,
    ) -> list[RankedPage]:
        """Score every page of the scope, for all the questions in one pass."""
        engine = self.engine
        self.offer_scope(self.scope)
        wanted = postings_with(engine, (term for plan in plans for term in plan.terms), postings)
        if self.selection is not None and self.is_narrow:
            wanted = wanted.join(send_slots(engine, self.selection.slots), SLOT.name, "semi")
        engine.view("wanted_terms", wanted)
        engine.view("favoured_paths", engine.send(favoured))
        offer_terms(engine, plans)
        offer_vectors(engine, vectors)
        has_conditions = any(plan.required or plan.forbidden for plan in plans)
        if has_conditions:
            offer_conditions(engine, plans)
        values = {"k": k, "k1": K1, "b": B, "mean_length": self.statistics.mean_length, "aside": ASIDE}
        rows = engine.sql(ranking_query(mode, self.cosine, has_conditions), values).toArrow()
        return [RankedPage(**row) for row in rows.to_pylist()]

    def rows_for(self, table: str, ranked: Sequence[RankedPage]) -> pa.Table:
        """The rows that `pages`, `chunks` or `documents` has of some ranked pages.

        A row of `pages` also has its document's `name`, as `document_name`.
        """
        rows = self.frame_for(table, ranked)
        if table == "pages":
            names = self.frame_for("documents", ranked).select("path", F.col("name").alias("document_name"))
            rows = rows.join(names, "path", "left")
        return rows.toArrow()

    def frame_for(self, table: str, ranked: Sequence[RankedPage]) -> DataFrame:
        engine, slots = self.engine, np.array([page.page_slot for page in ranked], np.int64)
        if table != "documents" and self.index.version >= 3:
            return Lookup(engine, self.index).rows(table, slots)
        is_theirs = is_among("path", {page.path for page in ranked})
        if table == "documents":
            return engine.table(table).where(is_theirs)
        self.offer_all_pages()
        rows = engine.table(table).where(is_theirs)
        rows = rows.where(is_among("page", {page.page for page in ranked}))  # older files are sorted by these two
        return rows.where(is_among("page_id", {page.page_id for page in ranked}))

    def copies_of(self, pages: list[dict[str, Any]]) -> dict[tuple[str, int], list[str]]:
        """The paths that have each of these pages, by its digest and number."""
        copies = defaultdict(list)
        alike = self.engine.table("with_copies").where(is_among("digest", {page["digest"] for page in pages}))
        for digest, page, path in sorted(alike.select(*SAME_PAGE, "path").collect()):
            copies[digest, page].append(path)
        return copies


def cosine_in_sql(engine: Engine) -> str:
    try:
        engine.sql("SELECT vector_inner_product(array(1F), array(1F))").collect()
    except AnalysisException:
        return SPARK_COSINE
    return SAIL_COSINE

"""Answer questions: rank documents and then pages, and choose and describe the best chunks of those."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from sail_pdf.core.errors import Error
from sail_pdf.embedding.models.embedding import Model, embed_question
from sail_pdf.embedding.models.reranker import Reranker, load_reranker

from ..store.formats import upgrade_notice
from ..store.index import WAY_OUT
from .candidates import (
    RERANKED,
    Excerpt,
    FetchedPage,
    ScoredExcerpt,
    best_of_each_page,
    candidates_on,
    in_order,
    is_poor,
    reranked,
)
from .figures import only_figure_in
from .hits import Hit, Hits, url_of
from .options import Search
from .passages import stitched, widened
from .picking import pick_documents
from .plan import QueryPlan, QueryPlanner, absence_of, patterns_of
from .ranking import RankedPage
from .retrieval import Retrieval
from .syntax import parse
from .wording import asking_words, telling_words

Copies = Mapping[tuple[str, int], list[str]]  # the paths that have a page, by its digest and number
PRINTED = ("text", "margin", "contents")  # what is part of a page's text


@dataclass
class Searcher:
    retrieval: Retrieval
    notices: list[str] = field(default_factory=list)  # that hold for every question
    lacks_reranker: bool = False

    @staticmethod
    def open(retrieval: Retrieval) -> "Searcher":
        notice = upgrade_notice(retrieval.engine, retrieval.index.url) if retrieval.old_pages else None
        return Searcher(retrieval, [notice] if notice else [])

    def reranker(self) -> Reranker | None:
        try:
            return None if self.lacks_reranker else load_reranker()
        except Error as error:
            self.lacks_reranker = True
            self.notices.append(f"The hits are not reranked: {error}.")
            return None

    def search(self, questions: list[str], search: Search) -> list[Hits]:
        """The hits of each question. One that is only an amount or a date is looked up as a keyword, in any mode."""
        self.retrieval.narrow(search.scope)
        lookup, groups = replace(search, mode="keyword", rerank=False), defaultdict(list)
        for question in dict.fromkeys(questions):
            is_lookup = only_figure_in(parse(question, search.literal).words, self.retrieval.has_value_terms)
            groups[lookup if is_lookup else search].append(question)
        answers: dict[str, Hits] = {}
        for chosen, some in groups.items():
            answers.update(zip(some, self.search_together(some, chosen), strict=True))
        return [answers[question] for question in questions]

    def search_together(self, questions: list[str], search: Search) -> list[Hits]:
        retrieval = self.retrieval
        queries = [parse(question, search.literal) for question in questions]
        patterns = {pattern for query in queries for pattern in patterns_of(query, retrieval.has_value_terms)}
        postings = retrieval.postings_of(sorted(patterns))
        picked = pick_documents(retrieval, queries, search.scope.is_narrowed)
        matches = Counter(postings["term"].to_pylist())
        planner = QueryPlanner(retrieval.vocabulary, retrieval.pages, matches, retrieval.has_value_terms)
        plans = [planner.plan(query, spent) for query, spent in zip(queries, picked.spent, strict=True)]
        vectors = [] if search.mode == "keyword" else [vector_of(plan, retrieval.index.model) for plan in plans]
        reranker = self.reranker() if search.rerank else None

        most_pages = max(search.k, RERANKED) if reranker else search.k
        ranked = retrieval.rank(plans, postings, vectors, most_pages, search.mode, picked.favoured)
        pages = self.fetch(ranked)
        copies = retrieval.copies_of([dict(page.row) for page in pages.values()]) if search.scope.distinct else {}

        answers = []
        for number, (question, plan) in enumerate(zip(questions, plans, strict=True)):
            found = in_order(
                [
                    candidate
                    for page in ranked
                    if page.question == number
                    for candidate in candidates_on(
                        page, pages[page.page_id], plan, vectors[number] if vectors else None
                    )
                ]
            )
            if reranker and found:
                found = reranked(found, plan, reranker)
            best = list(islice(best_of_each_page(found, search.passages), search.k))
            answers.append(self.hits_of(question, plan, best, copies))
        return answers

    def fetch(self, ranked: Sequence[RankedPage]) -> dict[int, FetchedPage]:
        """The text and the chunks of these pages, by their `page_id`."""
        if not ranked:
            return {}
        with ThreadPoolExecutor() as pool:
            rows, chunk_rows = pool.map(lambda table: self.retrieval.rows_for(table, ranked), ("pages", "chunks"))
        chunk_rows, chunks = chunk_rows.sort_by("chunk"), defaultdict(list)
        vectors = chunk_rows["embedding"].to_numpy(zero_copy_only=False)
        for row, vector in zip(chunk_rows.drop_columns("embedding").to_pylist(), vectors, strict=True):
            chunk = Excerpt(row["chunk_id"], row["text"], row["heading"], row["context"], row["boxes"], vector)
            chunks[row["page_id"]].append(chunk)
        pages = {}
        for row in rows.to_pylist():
            page_chunks = chunks[row["page_id"]]
            if len(page_chunks) == row["chunks"]:
                text = row["text"] or stitched(chunk.text for chunk in page_chunks)
                pages[row["page_id"]] = FetchedPage(row | {"text": text}, page_chunks)
        # The engine reads a part that has just been replaced as no rows.
        if any(page.page_id not in pages for page in ranked):
            raise Error(f"{self.retrieval.index.url} lacks the text of some of its pages: {WAY_OUT}")
        return pages

    def hits_of(self, question: str, plan: QueryPlan, best: list[ScoredExcerpt], copies: Copies) -> Hits:
        notices = [*self.notices, *plan.notices]
        if plan.only_figure and not best and not plan.lacks_key:  # it is only outside the scope
            notices.append(absence_of(plan.only_figure))
        hits = Hits([], notices, are_poor=bool(best) and is_poor(best[0], plan))
        for rank, candidate in enumerate(best, 1):
            hit = self.hit_of(question, rank, candidate, copies)
            hits.append(hit)
            hits.marks.append(sorted({(found.start, found.end) for found in plan.finds(hit.passage)}))
        return hits

    def hit_of(self, question: str, rank: int, candidate: ScoredExcerpt, copies: Copies) -> Hit:
        page, excerpt = candidate.page, candidate.excerpt
        return Hit(
            question=question,
            rank=rank,
            score=round(candidate.score, 5),
            path=page["path"],
            file=page["doc"],
            page=page["page"],
            chunk_id=excerpt.chunk_id,
            text=excerpt.text,
            passage=widened(excerpt.text, page["text"]) if excerpt.found_in in PRINTED else excerpt.text,
            label=page["label"],
            heading=excerpt.heading,
            boxes=[{side: round(value, 2) for side, value in box.items()} for box in excerpt.boxes or ()],
            found_in=excerpt.found_in,
            title=page["title"],
            author=page["author"],
            created=page["created"],
            url=url_of(page["path"], page["page"]),
            kept={name: page[name] for name in self.retrieval.index.kept.names},
            also_in=[path for path in copies.get((page["digest"], page["page"]), ()) if path != page["path"]],
            context=excerpt.context,
        )


def vector_of(plan: QueryPlan, model: Model) -> np.ndarray:
    """A question's meaning. If it is wordy or names a document, its telling words count as much as all of it."""
    vector, idle = embed_question(plan.query.text, model), asking_words(plan.query.text)
    words = " ".join(telling_words(plan.query.words, idle).values())
    if not words or not (idle or plan.has_spent_words):
        return vector
    both = vector + embed_question(words, model)
    return both / np.linalg.norm(both)

"""Answer questions: plan each, have the engine rank pages, and choose and describe their best chunks."""

from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from pyspark.sql import Row

from sail_pdf.core.errors import Error
from sail_pdf.embedding.models.embedding import embed
from sail_pdf.embedding.models.reranker import Reranker, load_reranker

from ..store.formats import upgrade_notice
from ..store.index import WAY_OUT
from .candidates import RERANKED, Candidate, best_of_each_page, candidates_on, in_order, is_poor, reranked
from .hits import Hit, Hits, url_of
from .options import Search
from .passages import stitched, widened
from .plan import Plan, patterns_of, plan_for
from .retrieval import Retrieval
from .syntax import parse

Pages = dict[int, tuple[dict[str, Any], list[dict[str, Any]]]]  # by page_id: its row, and its chunks in order


@dataclass
class Searcher:
    retrieval: Retrieval
    notices: list[str] = field(default_factory=list)  # that hold for every question
    lacks_reranker: bool = False

    def __post_init__(self) -> None:
        if self.retrieval.old_pages:
            self.notices += filter(None, [upgrade_notice(self.retrieval.engine, self.retrieval.index.url)])

    def reranker(self) -> Reranker | None:
        try:
            return None if self.lacks_reranker else load_reranker()
        except Error as error:
            self.lacks_reranker = True
            self.notices.append(f"The hits are not reranked: {error}.")
            return None

    def search(self, questions: list[str], search: Search) -> list[Hits]:
        retrieval, model = self.retrieval, self.retrieval.index.model
        retrieval.narrow(search.scope)
        queries = [parse(question, search.literal) for question in questions]
        postings = retrieval.postings_of(sorted(set().union(*map(patterns_of, queries))))
        matches = Counter(postings["term"].to_pylist())
        plans = [plan_for(query, retrieval.vocabulary, matches, retrieval.pages) for query in queries]
        vectors = [embed(model.query_prefix + query.text, model) for query in queries if search.mode != "keyword"]
        reranker = self.reranker() if search.rerank else None
        ranked = retrieval.rank(plans, postings, vectors, max(search.k, RERANKED if reranker else 0), search.mode)
        pages, answers = self.pages_of(ranked), []
        copies = retrieval.copies_of([page for page, _ in pages.values()]) if search.scope.distinct else {}
        for number, (question, plan) in enumerate(zip(questions, plans, strict=True)):
            rows, vector = [row for row in ranked if row.question == number], vectors[number] if vectors else None
            found = in_order([own for row in rows for own in candidates_on(row, *pages[row.page_id], plan, vector)])
            found = reranked(found, plan, reranker) if reranker and found else found
            best = list(islice(best_of_each_page(found, search.passages), search.k))
            answers.append(self.hits_of(question, plan, best, copies))
        return answers

    def pages_of(self, ranked: list[Row]) -> Pages:
        if not ranked:
            return {}
        with ThreadPoolExecutor() as pool:
            pages, rows = pool.map(lambda table: self.retrieval.rows_for(table, ranked), ("pages", "chunks"))
        chunks, vectors = defaultdict(list), rows["embedding"].to_numpy(zero_copy_only=False)
        for chunk, vector in zip(rows.drop_columns("embedding").to_pylist(), vectors, strict=True):
            chunks[chunk["page_id"]].append(chunk | {"embedding": vector})
        found = {
            page["page_id"]: (page, sorted(chunks[page["page_id"]], key=lambda chunk: chunk["chunk"]))
            for page in pages.to_pylist()
        }
        # The engine reads a part that has just been replaced as no rows.
        if any(row.page_id not in found for row in ranked) or any(a["chunks"] != len(b) for a, b in found.values()):
            raise Error(f"{self.retrieval.index.url} lacks the text of some of its pages: {WAY_OUT}")
        for page, own in found.values():
            page["text"] = page["text"] or stitched(chunk["text"] for chunk in own)
        return found

    def hits_of(
        self, question: str, plan: Plan, best: list[Candidate], copies: dict[tuple[str, int], list[str]]
    ) -> Hits:
        hits = Hits([], [*self.notices, *plan.notices], bool(best) and is_poor(best[0], plan))
        for rank, candidate in enumerate(best, 1):
            page, chunk = candidate.page, candidate.chunk
            found_in = chunk.get("found_in", "text")
            passage = widened(chunk["text"], page["text"] if found_in in ("text", "margin", "contents") else "")
            hit = Hit(
                question,
                rank,
                round(candidate.score, 5),
                page["path"],
                page["doc"],
                page["page"],
                chunk["chunk_id"],
                chunk["text"],
                passage,
                heading=chunk["heading"],
                boxes=[{side: round(value, 2) for side, value in box.items()} for box in chunk["boxes"] or ()],
                found_in=found_in,
                url=url_of(page["path"], page["page"]),
                kept={name: page[name] for name in self.retrieval.index.kept.names},
                also_in=[path for path in copies.get((page["digest"], page["page"]), ()) if path != page["path"]],
                **{name: page[name] for name in ("label", "title", "author", "created")},
            )
            hits.append(hit)
            hits.marks.append(sorted({(start, end) for _, start, end in plan.finds(passage)}))
        return hits

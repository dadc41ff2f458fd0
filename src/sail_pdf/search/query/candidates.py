"""Choose among the chunks of the best pages: by the first ranking, and then by the reranker."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pyspark.sql import Row

from sail_pdf.embedding.models.reranker import Reranker

from .plan import Plan

RERANKED = 30
FIRST_RANKING = 0.75  # what it still counts beside the reranker's logit
KEY_BONUS = 10  # for a chunk with the code or name that was asked for: half the range of the logits
POOR_LOGIT, POOR_COSINE = -8, 0.3


@dataclass(frozen=True)
class Candidate:
    page: dict[str, Any]  # its row of the index's `pages`
    chunk: dict[str, Any]  # and of `chunks`, or the like for a text that is not embedded
    worth: list[float]  # of each of the query's words in it
    cosine: float | None
    score: float = 0
    logit: float | None = None


def asides_of(page: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for number, aside in enumerate(page["asides"] or ()):
        for text in aside["text"].split("\n") if aside["kind"] == "contents" else [aside["text"]]:
            chunk_id = f"{page['path']}:{page['page']}:{aside['kind']}-{number}"
            yield {"chunk_id": chunk_id, "text": text, "heading": None, "boxes": None, "found_in": aside["kind"]}


def weight_of(worth: list[float], plan: Plan) -> float:
    return sum(word.weight * own for word, own in zip(plan.words, worth, strict=True))


def candidates_on(
    ranked: Row, page: dict[str, Any], chunks: list[dict[str, Any]], plan: Plan, vector: np.ndarray | None
) -> list[Candidate]:
    """The best has its page's score, and the others less as they are further in meaning and have fewer words."""
    found = [
        Candidate(page, own, plan.worth_in(own["text"]), None if vector is None else float(vector @ own["embedding"]))
        for own in chunks
    ]
    # A margin, a line of the contents or a note is shown only for a word that the text itself lacks.
    missing = [number for number in range(len(plan.words)) if not any(own.worth[number] for own in found)]
    asides = [Candidate(page, own, plan.worth_in(own["text"]), None) for own in asides_of(page)] if missing else []
    asides = [own for own in asides if any(own.worth[number] for number in missing)]
    found += [max(asides, key=lambda own: weight_of(own.worth, plan))] if asides else []
    heaviest = max((weight_of(own.worth, plan) for own in found), default=0) or 1
    cosines = [own.cosine for own in found if own.cosine is not None]
    # A page that is found by its words, more than by its meaning, shows those words.
    words_count = max(ranked.keyword, 0) + 1e-3 + bool(plan.required) * KEY_BONUS

    def merit(own: Candidate) -> float:
        nearness = (min(cosines, default=0) if own.cosine is None else own.cosine) / (ranked.spread or 1)
        return nearness + words_count * weight_of(own.worth, plan) / heaviest

    best = max(map(merit, found), default=0)
    scored = [replace(own, score=ranked.meaning + ranked.keyword - best + merit(own)) for own in found]
    return [own for own in scored if vector is not None or any(own.worth)] or scored[:1]


def in_order(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda own: (-round(own.score, 5), own.page["path"], own.page["page"]))


def key_bonus(candidate: Candidate, plan: Plan) -> float:
    """For having all the codes and names. A near match gets some of it."""
    keys = [worth for word, worth in zip(plan.words, candidate.worth, strict=True) if word.is_key]
    return KEY_BONUS * min(keys, default=0) ** 0.5


def reranked(candidates: list[Candidate], plan: Plan, reranker: Reranker) -> list[Candidate]:
    """The candidates are in order. Those that it does not read count as the worst that it has."""
    texts, question = [own.chunk["text"] for own in candidates[:RERANKED]], plan.query.text
    if reranker.understands(question) and 2 * sum(map(reranker.understands, texts[:5])) >= len(texts[:5]):
        logits = reranker.scores(question, texts)
        candidates = [
            replace(own, score=logit + FIRST_RANKING * own.score, logit=logit)
            for own, logit in zip(candidates, logits + [min(logits)] * len(candidates), strict=False)
        ]
    return in_order([replace(own, score=own.score + key_bonus(own, plan)) for own in candidates])


def best_of_each_page(candidates: list[Candidate], most: int) -> Iterator[Candidate]:
    counts: Counter[int] = Counter()
    for own in candidates:
        counts[own.page["page_id"]] += 1
        if counts[own.page["page_id"]] <= most:
            yield own


def is_poor(best: Candidate, plan: Plan) -> bool:
    """It has less than half of the words, by their weight, and no model finds it near."""
    found = sum(word.weight for word, own in zip(plan.words, best.worth, strict=True) if own)
    if 2 * found > plan.unknown + sum(word.weight for word in plan.words):
        return False
    return best.logit < POOR_LOGIT if best.logit is not None else (best.cosine or 0) < POOR_COSINE

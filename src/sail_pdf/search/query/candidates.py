"""Choose among the chunks of the best pages: by the first ranking, and then by the reranker."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from sail_pdf.embedding.models.reranker import Reranker
from sail_pdf.embedding.pages import embedded_text

from .plan import QueryPlan
from .ranking import RankedPage
from .wording import gist_of, is_statement

RERANKED = 30
FIRST_RANKING = 0.75  # what a page's first score still counts beside the reranker's logit
FIRST_RANKING_OF_STATEMENT = 3  # the reranker has learnt from questions, and judges a statement less well
DOCUMENT_RANKING = 5 / 3  # of that, is what its document's bonus counts: no code in a wrong document may outweigh it
KEY_BONUS = 10  # for a chunk with the code or name that was asked for: half the range of the logits
TIE_BREAK = 1e-3  # for its words, where they did not help a page
LANGUAGE_SAMPLE = 5  # texts, of which half must be English
POOR_LOGIT, POOR_COSINE = -8, 0.3


class Excerpt(NamedTuple):
    """A chunk, or one of the texts of a page that are not embedded."""

    chunk_id: str
    text: str
    heading: str | None = None
    context: str | None = None
    boxes: list[dict[str, float]] | None = None
    embedding: np.ndarray | None = None
    found_in: str = "text"


class FetchedPage(NamedTuple):
    row: Mapping[str, Any]  # of the index's `pages`
    chunks: list[Excerpt]


@dataclass(frozen=True)
class ScoredExcerpt:
    page: Mapping[str, Any]
    excerpt: Excerpt
    worth: list[float]  # of each of the query's words in it
    cosine: float | None
    bonus: float  # of its document; the score includes it
    score: float = 0
    logit: float | None = None


def asides_of(page: Mapping[str, Any]) -> Iterator[Excerpt]:
    for number, aside in enumerate(page["asides"] or ()):
        kind = aside["kind"]
        for text in aside["text"].split("\n") if kind == "contents" else [aside["text"]]:
            yield Excerpt(f"{page['path']}:{page['page']}:{kind}-{number}", text, found_in=kind)


def weight_of(candidate: ScoredExcerpt, plan: QueryPlan) -> float:
    return sum(word.weight * worth for word, worth in zip(plan.words, candidate.worth, strict=True))


def candidates_on(
    ranked: RankedPage, page: FetchedPage, plan: QueryPlan, vector: np.ndarray | None
) -> list[ScoredExcerpt]:
    """The best has its page's score, and the others less as they are further in meaning and have fewer words."""

    def candidate_for(excerpt: Excerpt) -> ScoredExcerpt:
        cosine = None if vector is None or excerpt.embedding is None else float(vector @ excerpt.embedding)
        worth = plan.worth_in(embedded_text(excerpt.context, excerpt.text))
        return ScoredExcerpt(page.row, excerpt, worth, cosine, ranked.bonus)

    found = list(map(candidate_for, page.chunks))
    # A margin, a line of the contents or a note is shown only for a word that the text itself lacks.
    missing = [number for number in range(len(plan.words)) if not any(chunk.worth[number] for chunk in found)]
    if missing:
        asides = [aside for aside in map(candidate_for, asides_of(page.row)) if any(aside.worth[n] for n in missing)]
        if asides:
            found.append(max(asides, key=lambda aside: weight_of(aside, plan)))
    heaviest = max((weight_of(candidate, plan) for candidate in found), default=0) or 1
    furthest = min((candidate.cosine for candidate in found if candidate.cosine is not None), default=0)
    # A page that is found by its words, more than by its meaning, shows those words.
    words_count = max(ranked.keyword, 0) + (KEY_BONUS if plan.required or plan.only_figure else TIE_BREAK)

    def merit(candidate: ScoredExcerpt) -> float:
        nearness = (furthest if candidate.cosine is None else candidate.cosine) / (ranked.spread or 1)
        return nearness + words_count * weight_of(candidate, plan) / heaviest

    page_score, best = ranked.meaning + ranked.keyword + ranked.bonus, max(map(merit, found), default=0)
    scored = [replace(candidate, score=page_score - best + merit(candidate)) for candidate in found]
    with_words = [candidate for candidate in scored if any(candidate.worth)]
    if plan.only_figure:
        return with_words
    return scored if vector is not None else with_words or scored[:1]


def in_order(candidates: Sequence[ScoredExcerpt]) -> list[ScoredExcerpt]:
    return sorted(candidates, key=lambda found: (-round(found.score, 5), found.page["path"], found.page["page"]))


def key_bonus(candidate: ScoredExcerpt, plan: QueryPlan) -> float:
    """For having all the codes and names. A near match gets some of it, and a rare amount twice as much."""
    keys = [worth for word, worth in zip(plan.words, candidate.worth, strict=True) if word.is_key]
    bonus = 2 * KEY_BONUS if any(word.is_decisive for word in plan.words) else KEY_BONUS
    return bonus * min(keys, default=0) ** 0.5


def texts_to_rerank(candidates: Sequence[ScoredExcerpt], plan: QueryPlan) -> list[str]:
    """Each with its table's caption, and with its document's name if that is asked for or tells it from the others."""
    needs_names = plan.has_spent_words or len({candidate.page["path"] for candidate in candidates}) > 1
    texts = []
    for candidate in candidates:
        text = embedded_text(candidate.excerpt.context, candidate.excerpt.text)
        name = candidate.page.get("document_name")
        is_new = needs_names and name and not " ".join(text.split()).startswith(name)
        texts.append(f"{name}\n{text}" if is_new else text)
    return texts


def reranked(candidates: list[ScoredExcerpt], plan: QueryPlan, reranker: Reranker) -> list[ScoredExcerpt]:
    """Score candidates, which are given in order, again. Those that the model does not read count as its worst."""
    question, sample = gist_of(plan.query.text), [found.excerpt.text for found in candidates[:LANGUAGE_SAMPLE]]
    if reranker.understands(question) and 2 * sum(map(reranker.understands, sample)) >= len(sample):
        logits = reranker.scores(question, texts_to_rerank(candidates[:RERANKED], plan))
        logits += [min(logits)] * (len(candidates) - len(logits))
        weight = FIRST_RANKING_OF_STATEMENT if is_statement(plan.query.text) else FIRST_RANKING
        candidates = [with_logit(found, logit, weight) for found, logit in zip(candidates, logits, strict=True)]
    return in_order([replace(found, score=found.score + key_bonus(found, plan)) for found in candidates])


def with_logit(candidate: ScoredExcerpt, logit: float, weight: float) -> ScoredExcerpt:
    earlier = candidate.score + (DOCUMENT_RANKING - 1) * candidate.bonus
    return replace(candidate, score=logit + weight * earlier, logit=logit)


def best_of_each_page(candidates: Sequence[ScoredExcerpt], most: int) -> Iterator[ScoredExcerpt]:
    counts: Counter[int] = Counter()
    for candidate in candidates:
        counts[candidate.page["page_id"]] += 1
        if counts[candidate.page["page_id"]] <= most:
            yield candidate


def is_poor(best: ScoredExcerpt, plan: QueryPlan) -> bool:
    """It lacks an amount that was looked up, or it has under half the words by weight and no model finds it near."""
    if plan.lacks_key:
        return True
    found = sum(word.weight for word, worth in zip(plan.words, best.worth, strict=True) if worth)
    if 2 * found > plan.unknown + sum(word.weight for word in plan.words):
        return False
    return best.logit < POOR_LOGIT if best.logit is not None else (best.cosine or 0) < POOR_COSINE

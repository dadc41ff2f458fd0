"""Rank documents: those that a question names get a bonus for all their pages."""

from collections.abc import Sequence
from string import Template
from typing import NamedTuple

import pyarrow as pa

from .clues import NAME, Archive, AskedWord, Clue, KeyUse, name_clues, periods_in, span_clues, topic_clues, words_in
from .lookup import is_among
from .plan import Spent
from .questions import FAVOURED
from .retrieval import Retrieval
from .syntax import ParsedQuery

MOST_DOCUMENTS = 200  # for a question. If more are as good, its words are left to be found on the pages
UNNAMED = 0.35  # of a period's worth, in a question without a name: its year may be that of an event and not of a file
RECENCY = 1.5  # what an old document loses against the newest of its name, if no period is asked for
SAME_NAME = 0.8  # of the best score
WEIGHTY = 0.5  # from this weight on, a key is taken for a document's own

MATCHES = pa.schema(
    {
        "question": pa.int32(),
        "clue": pa.int32(),
        "term": pa.string(),
        "worth": pa.float64(),
        "full_weight": pa.float64(),
        "is_first": pa.bool_(),  # of its clue's matches
        "picks": pa.bool_(),
        "is_undated": pa.bool_(),
    }
)

KEY_USES = """
SELECT term, sum(weight) AS documents, max(weight) AS best, sum(if(weight >= :weighty, pages, 0)) AS pages
FROM {wanted_keys} GROUP BY term
"""

# The best document gets at most a name's worth, and the others as much less as they score less.
# `met` has the clues that a document meets in full.
# Documents that tie across the limit are all left out, since none of them is meant more than another.
DOCUMENT_RANKING = Template("""
WITH by_clue AS (
    SELECT question, path, clue, max(worth * least(weight / full_weight, 1)) AS score, bool_or(picks) AS picks,
        bool_or(is_undated) AS is_undated, bool_or(is_first AND weight >= 1) AS is_met
    FROM {question_matches} JOIN {wanted_keys} USING (term) GROUP BY question, path, clue
),
picked AS (
    SELECT question, path, sum(score) AS score, bool_or(is_undated) AS is_undated,
        collect_list(if(is_met, clue, -1)) AS met
    FROM by_clue GROUP BY question, path HAVING bool_or(picks)
),
in_scope AS (SELECT *, max(score) OVER (PARTITION BY question) AS best FROM picked $within),
scored AS ($scores),
ranked AS (
    SELECT question, path, met, score - greatest(max(score) OVER (PARTITION BY question) - :most_bonus, 0) AS bonus,
        count(*) OVER (PARTITION BY question ORDER BY round(score, 4) DESC) AS as_good
    FROM scored
)
SELECT question, path, CAST(bonus AS DOUBLE) AS bonus, met FROM ranked WHERE bonus > 0 AND as_good <= :most_documents
""")
WITHIN_SCOPE = "SEMI JOIN {scope} USING (path)"
PLAIN_SCORES = "SELECT question, path, met, score FROM in_scope"
NEWEST_FIRST = """
    SELECT question, path, met, score - if(is_undated AND age > 0, :recency * (1 - pow(0.5, age)), 0) AS score
    FROM (
        SELECT *, max(if(score >= :same_name * best, year, NULL)) OVER (PARTITION BY question) - year AS age
        FROM in_scope JOIN (SELECT path, year FROM {documents}) years USING (path)
    ) aged
"""


class Picked(NamedTuple):
    favoured: pa.Table  # FAVOURED
    spent: list[Spent]  # for each query


def key_uses(retrieval: Retrieval, keys: set[str]) -> dict[str, KeyUse]:
    offer_keys(retrieval, keys)
    rows = retrieval.engine.sql(KEY_USES, {"weighty": WEIGHTY}).collect()
    return {row.term: KeyUse(row.documents, row.best, row.pages) for row in rows}


def offer_keys(retrieval: Retrieval, keys: set[str]) -> None:
    retrieval.engine.view("wanted_keys", retrieval.engine.table("document_terms").where(is_among("term", keys)))


def clues_of(text: str, words: Sequence[AskedWord], archive: Archive) -> list[Clue]:
    names = list(name_clues(text, words, archive))
    if any(clue.picks for clue in names):
        return [*names, *periods_in(text), *span_clues(text), *topic_clues(words, names, archive)]
    return [
        clue._replace(matches=[match._replace(worth=match.worth * UNNAMED) for match in clue.matches], picks=True)
        for clue in periods_in(text)
    ]


def pick_documents(retrieval: Retrieval, queries: Sequence[ParsedQuery], is_narrowed: bool) -> Picked:
    """Rank the documents for each query from their descriptions. No page or chunk is read."""
    nothing = Picked(FAVOURED.empty_table(), [Spent() for _ in queries])
    if retrieval.documents < 2:
        return nothing
    vocabulary, words = retrieval.vocabulary, [words_in(query.words) for query in queries]
    all_words = [word for some in words for word in some]
    described = vocabulary.documents_with({key for word in all_words for key in word.keys})
    possible_names = {key for word in all_words for key in word.possible_names(described)}
    archive = Archive(
        retrieval.documents,
        described,
        key_uses(retrieval, possible_names) if possible_names else {},
        vocabulary.pages_with({term for word in all_words for term in word.terms}),
    )
    clues = [clues_of(query.words, some, archive) for query, some in zip(queries, words, strict=True)]
    matches = [
        (question, number, *match, place == 0, clue.picks, not periods_in(query.words))
        for question, query in enumerate(queries)
        for number, clue in enumerate(clues[question])
        for place, match in enumerate(clue.matches)
    ]
    if not matches:
        return nothing
    ranked = rank_documents(retrieval, pa.Table.from_struct_array(pa.array(matches, pa.struct(MATCHES))), is_narrowed)
    best = {
        row["question"]: row["met"]
        for row in ranked.sort_by([("bonus", "ascending"), ("path", "descending")]).to_pylist()
    }
    spent = [spent_by(some, best[question]) if question in best else Spent() for question, some in enumerate(clues)]
    return Picked(ranked.select(FAVOURED.names).cast(FAVOURED), spent)


def spent_by(clues: Sequence[Clue], met_by_best: Sequence[int]) -> Spent:
    """A period that is not the best document's own is still to be found on the page, as is one without a name."""
    has_name = any(clue.picks and not clue.is_period for clue in clues)
    return Spent(
        names=[(clue.start, clue.end) for clue in clues if clue.is_spent],
        periods=[
            (clue.start, clue.end)
            for number, clue in enumerate(clues)
            if has_name and clue.is_period and number in met_by_best
        ],
    )


def rank_documents(retrieval: Retrieval, matches: pa.Table, is_narrowed: bool) -> pa.Table:
    engine = retrieval.engine
    offer_keys(retrieval, set(matches["term"].to_pylist()))
    engine.view("question_matches", engine.send(matches))
    query = DOCUMENT_RANKING.substitute(
        within=WITHIN_SCOPE if is_narrowed else "",
        scores=NEWEST_FIRST if any(matches["is_undated"].to_pylist()) else PLAIN_SCORES,
    )
    values = {"most_bonus": NAME, "most_documents": MOST_DOCUMENTS, "recency": RECENCY, "same_name": SAME_NAME}
    return engine.sql(query, values).toArrow()

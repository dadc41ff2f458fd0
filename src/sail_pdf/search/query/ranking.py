"""The SQL that scores and ranks pages. {name} is a view, and $name a piece that depends on the query or the engine."""

from string import Template
from typing import NamedTuple

K1, B = 1.2, 0.75  # the usual constants of BM25
ASIDE = 0.15  # what a term is worth that a page has only in its margins, its contents or its metadata
FORBIDDEN_VOTE = -1_000  # each required term that a page has counts 1, and a forbidden one outweighs them all


class RankedPage(NamedTuple):
    """A page's place for a question. Its score is meaning + keyword + bonus."""

    question: int
    page_slot: int
    page_id: int
    path: str
    page: int
    meaning: float
    keyword: float
    bonus: float  # of its document
    spread: float | None  # the cosine that counts as 1 in `meaning`


# Vectors have unit length, so their inner product is their cosine. Apache Spark 4.1 lacks the function.
SAIL_COSINE = "vector_inner_product(embedding, vector)"
SPARK_COSINE = "aggregate(zip_with(embedding, vector, (a, b) -> a * b), 0D, (total, product) -> total + product)"

# Which of some patterns each page matches. Of a page of format 1, only the chunks are kept.
MATCHES = Template("""
WITH texts AS (
    SELECT page_slot, length, concat_ws('\\n', text, transform(asides, aside -> aside.text)) AS text FROM {tested_pages}
    $old_texts
)
SELECT DISTINCT page_slot, length, explode(filter(array($tests), number -> number >= 0)) AS number FROM texts
""")
OLD_TEXTS = """
    UNION ALL
    SELECT page_slot, length, text
    FROM {tested_chunks} JOIN (SELECT page_slot, length FROM {tested_pages} WHERE text IS NULL) old USING (page_slot)
"""

# BM25 over the whole page. Of the terms that stand for one word of the question, a page gets the best.
BY_KEYWORD = """
by_word AS (
    SELECT question, page_slot, bool_or(is_rare) AS has_rare,
        max(weight * share * tf / (tf + :k1 * (1 - :b + :b * length / :mean_length))) AS bm25
    FROM {question_terms} JOIN (
        SELECT term, page_slot, length, greatest(count - coalesce(aside, 0), 1) AS tf,
            if(count = aside, :aside, 1D) AS share
        FROM {wanted_terms}
    ) postings USING (term)
    GROUP BY question, page_slot, word
),
by_keyword AS (
    SELECT question, page_slot, sum(bm25) AS bm25, bool_or(has_rare) AS has_rare
    FROM by_word GROUP BY question, page_slot
)
"""

# The exact ranking, of every page in the scope. A page's meaning score is that of its nearest chunk.
RANKING = Template("""
WITH by_meaning AS (
    SELECT question, page_slot, max($cosine) AS cosine
    FROM {question_vectors} CROSS JOIN {scope_chunks} GROUP BY question, page_slot
),
$by_keyword,
scored AS ($scores),
favoured AS (
    SELECT question, page_slot, page_id, path, page, meaning, keyword, coalesce(bonus, 0D) AS bonus, spread
    FROM ($allowed) allowed LEFT JOIN {favoured_paths} USING (question, path)
),
ranked AS (
    SELECT *,
        row_number() OVER (PARTITION BY question ORDER BY round(meaning + keyword + bonus, 5) DESC, path, page) AS rank
    FROM favoured
)
SELECT question, page_slot, page_id, path, page, meaning, keyword, bonus, spread FROM ranked WHERE rank <= :k
ORDER BY question, rank
""")
SCORES = {
    "vector": """
        SELECT *, CAST(cosine AS DOUBLE) AS meaning, 0D AS keyword, 1D AS spread
        FROM by_meaning JOIN {scope} USING (page_slot)
    """,
    "keyword": "SELECT *, 0D AS meaning, bm25 AS keyword, 1D AS spread FROM by_keyword JOIN {scope} USING (page_slot)",
    # Each score counts in standard deviations from the mean page, so neither needs a weight, and the one page that
    # holds a rare word stands far out. A page without chunks is as near in meaning as the furthest.
    "hybrid": """
        SELECT question, page_slot, page_id, path, page, stddev_pop(cosine) OVER rivals AS spread,
            coalesce((coalesce(cosine, min(cosine) OVER rivals) - avg(cosine) OVER rivals)
                / nullif(stddev_pop(cosine) OVER rivals, 0), 0) AS meaning,
            coalesce((bm25 - avg(bm25) OVER rivals) / nullif(stddev_pop(bm25) OVER rivals, 0), 0) AS keyword
        FROM (
            SELECT question, page_slot, page_id, path, page, cosine, coalesce(bm25, 0) AS bm25
            FROM by_meaning FULL JOIN by_keyword USING (question, page_slot) JOIN {scope} USING (page_slot)
        )
        WINDOW rivals AS (PARTITION BY question)
    """,
}
ALLOWED = """
    SELECT * FROM scored JOIN {question_needs} USING (question) LEFT JOIN (
        SELECT question, page_slot, sum(vote) AS votes FROM {question_conditions} JOIN {wanted_terms} USING (term)
        GROUP BY question, page_slot
    ) met USING (question, page_slot)
    WHERE coalesce(votes, 0) = needed
"""

KEYWORD_SCORES = f"WITH {BY_KEYWORD} SELECT page_slot, bm25, has_rare FROM by_keyword"

# The exact scores of some candidates. The means and spreads of the whole scope come as estimates.
RESCORING = Template("""
WITH by_meaning AS (
    SELECT page_slot, page_id, path, page, max($cosine) AS cosine FROM $rows GROUP BY page_slot, page_id, path, page
),
scored AS (
    SELECT page_slot, page_id, path, page, (coalesce(cosine, :least_cosine) - :mean_cosine) / :spread AS meaning,
        (bm25 - :mean_bm25) / :bm25_spread AS keyword, bonus
    FROM {candidates} $join by_meaning USING (page_slot)
)
SELECT * FROM scored ORDER BY round(meaning + keyword + bonus, 5) DESC, path NULLS LAST, page, page_slot LIMIT $k
""")


def ranking_query(mode: str, cosine: str, has_conditions: bool) -> str:
    allowed = ALLOWED if has_conditions else "SELECT * FROM scored"
    return RANKING.substitute(cosine=cosine, by_keyword=BY_KEYWORD, scores=SCORES[mode], allowed=allowed)


def rescoring_query(mode: str, cosine: str, k: int) -> str:
    """{candidate_rows} are the candidates' chunks, or for keywords alone their pages."""
    if mode == "keyword":
        return RESCORING.substitute(cosine="0D", rows="{candidate_rows}", join="JOIN", k=int(k))
    join = "LEFT JOIN" if mode == "hybrid" else "JOIN"  # keywords also find a page that has no chunks
    return RESCORING.substitute(
        cosine=cosine, rows="{question_vectors} CROSS JOIN {candidate_rows}", join=join, k=int(k)
    )


def matches_query(count: int, has_old_pages: bool) -> str:
    """The patterns are the values p0, p1 and so on."""
    tests = ", ".join(f"if(regexp_like(text, :p{number}), {number}, -1)" for number in range(count))
    return MATCHES.substitute(tests=tests, old_texts=OLD_TEXTS if has_old_pages else "")

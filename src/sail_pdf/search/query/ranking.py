"""The SQL that scores and ranks pages. {name} is a view, and $name a piece that depends on the query or the engine."""

from string import Template

K1, B = 1.2, 0.75  # the usual constants of BM25
ASIDE = 0.15  # what a term is worth that a page has only in its margins, its contents or its metadata

# Vectors have unit length, so their inner product is their cosine. Apache Spark 4.1 lacks the function.
SAIL_COSINE = "vector_inner_product(embedding, vector)"
SPARK_COSINE = "aggregate(zip_with(embedding, vector, (a, b) -> a * b), 0D, (total, product) -> total + product)"

VOCABULARY = "SELECT term, count(*) AS pages FROM {terms} GROUP BY term"

# Which of some patterns each page matches. Of a page of format 1, only the chunks are kept.
MATCHES = Template("""
WITH texts AS (
    SELECT page_id, concat_ws('\\n', text, transform(asides, aside -> aside.text)) AS text FROM {pages}
    UNION ALL
    SELECT page_id, text FROM {chunks} SEMI JOIN (SELECT page_id FROM {pages} WHERE text IS NULL) old USING (page_id)
    WHERE :has_old_pages
),
found AS (SELECT DISTINCT page_id, explode(filter(array($tests), number -> number >= 0)) AS number FROM texts)
SELECT number, page_id, length FROM found JOIN {scope} USING (page_id)
""")

# A page's meaning score is that of its nearest chunk; its keyword score is BM25 over the whole page.
RANKING = Template("""
WITH by_meaning AS (
    SELECT question, page_id, max($cosine) AS cosine
    FROM {question_vectors} CROSS JOIN {chunks} GROUP BY question, page_id
),
by_word AS (
    SELECT question, page_id, max(weight * share * tf / (tf + :k1 * (1 - :b + :b * length / :mean_length))) AS bm25
    FROM {question_terms} JOIN (
        SELECT term, page_id, length, greatest(count - coalesce(aside, 0), 1) AS tf,
            if(count = aside, :aside, 1D) AS share
        FROM {wanted_terms}
    ) postings USING (term)
    GROUP BY question, page_id, word
),
by_keyword AS (SELECT question, page_id, sum(bm25) AS bm25 FROM by_word GROUP BY question, page_id),
scored AS ($scores),
ranked AS (
    SELECT *, row_number() OVER (PARTITION BY question ORDER BY round(meaning + keyword, 5) DESC, path, page) AS rank
    FROM ($allowed) allowed
)
SELECT question, page_id, path, page, meaning, keyword, spread, rank FROM ranked WHERE rank <= :k
""")
SCORES = {
    "vector": """
        SELECT *, CAST(cosine AS DOUBLE) AS meaning, 0D AS keyword, 1D AS spread
        FROM by_meaning JOIN {scope} USING (page_id)
    """,
    "keyword": "SELECT *, 0D AS meaning, bm25 AS keyword, 1D AS spread FROM by_keyword JOIN {scope} USING (page_id)",
    # Each score counts in standard deviations from the mean page, so neither needs a weight, and the one page that
    # holds a rare word stands far out. A page without chunks is as near in meaning as the furthest.
    "hybrid": """
        SELECT question, page_id, path, page, stddev_pop(cosine) OVER rivals AS spread,
            coalesce((coalesce(cosine, min(cosine) OVER rivals) - avg(cosine) OVER rivals)
                / nullif(stddev_pop(cosine) OVER rivals, 0), 0) AS meaning,
            coalesce((bm25 - avg(bm25) OVER rivals) / nullif(stddev_pop(bm25) OVER rivals, 0), 0) AS keyword
        FROM (
            SELECT question, page_id, path, page, cosine, coalesce(bm25, 0) AS bm25
            FROM by_meaning FULL JOIN by_keyword USING (question, page_id) JOIN {scope} USING (page_id)
        )
        WINDOW rivals AS (PARTITION BY question)
    """,
}
# Each required term that a page has counts 1, and a forbidden one outweighs them all.
ALLOWED = """
    SELECT * FROM scored JOIN {question_needs} USING (question) LEFT JOIN (
        SELECT question, page_id, sum(vote) AS votes FROM {question_conditions} JOIN {wanted_terms} USING (term)
        GROUP BY question, page_id
    ) met USING (question, page_id)
    WHERE coalesce(votes, 0) = needed
"""
FORBIDDEN_VOTE = -1_000


def ranking_query(mode: str, cosine: str, has_conditions: bool) -> str:
    allowed = ALLOWED if has_conditions else "SELECT * FROM scored"
    return RANKING.substitute(cosine=cosine, scores=SCORES[mode], allowed=allowed)


def matches_query(count: int) -> str:
    """The patterns are the values p0, p1 and so on."""
    return MATCHES.substitute(tests=", ".join(f"if(regexp_like(text, :p{n}), {n}, -1)" for n in range(count)))

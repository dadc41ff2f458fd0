"""The SQL that scores and ranks pages. {name} is a view, and $name a piece that depends on the mode or the engine."""

from string import Template

K1, B = 1.2, 0.75  # the usual constants of BM25

# Vectors have unit length, so their inner product is their cosine. Apache Spark 4.1 lacks the function.
SAIL_COSINE = "vector_inner_product(embedding, vector)"
SPARK_COSINE = "aggregate(zip_with(embedding, vector, (a, b) -> a * b), 0D, (total, product) -> total + product)"

TERM_WEIGHTS = """
SELECT term, ln(1 + (:pages - count(*) + 0.5D) / (count(*) + 0.5D)) AS idf FROM {wanted_terms} GROUP BY term
"""

# A page's meaning score is that of its nearest chunk; its keyword score is BM25 over the whole page.
RANKING = """
WITH by_meaning AS (
    SELECT question, page_id, max($cosine) AS cosine
    FROM {question_vectors} CROSS JOIN {chunks} GROUP BY question, page_id
),
by_keyword AS (
    SELECT question, page_id, sum(idf * count / (count + :k1 * (1 - :b + :b * length / :mean_length))) AS bm25
    FROM {question_terms} JOIN {wanted_terms} USING (term) GROUP BY question, page_id
),
scored AS ($scores),
ranked AS (
    SELECT *, row_number() OVER (PARTITION BY question ORDER BY round(meaning + keyword, 5) DESC, path, page) AS rank
    FROM scored
)
SELECT * FROM ranked WHERE rank <= :k
"""
SCORES = {
    "vector": "SELECT *, CAST(cosine AS DOUBLE) AS meaning, 0D AS keyword FROM by_meaning JOIN {scope} USING (page_id)",
    "keyword": "SELECT *, 0D AS meaning, bm25 AS keyword FROM by_keyword JOIN {scope} USING (page_id)",
    # Each score counts in standard deviations from the mean page, so neither needs a weight, and the one page that
    # holds a rare word stands far out.
    "hybrid": """
        SELECT question, page_id, path, page,
            coalesce((cosine - avg(cosine) OVER rivals) / nullif(stddev_pop(cosine) OVER rivals, 0), 0) AS meaning,
            coalesce((bm25 - avg(bm25) OVER rivals) / nullif(stddev_pop(bm25) OVER rivals, 0), 0) AS keyword
        FROM (
            SELECT question, page_id, path, page, cosine, coalesce(bm25, 0) AS bm25
            FROM by_meaning JOIN {scope} USING (page_id) LEFT JOIN by_keyword USING (question, page_id)
        )
        WINDOW rivals AS (PARTITION BY question)
    """,
}


def ranking_query(mode: str, cosine: str) -> str:
    return Template(RANKING).substitute(cosine=cosine, scores=SCORES[mode])

"""Score what was read against transcriptions, in Spark SQL."""

import posixpath
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from sail_pdf.core.errors import Error
from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.storage import read_text
from sail_pdf.layout.text import clean_text

SCORES = """
    WITH plain AS (
        SELECT path, file, page, status, lines, confidence, error, text, truth,
               transform(array(coalesce(text, ''), truth),
                         t -> trim(regexp_replace(translate(lower(t), :fancy, :plain), :spaces, ' '))) AS texts
        FROM {pages} LEFT JOIN {truth} ON path = truth_path AND coalesce(page, 0) = truth_page
    ), compared AS (
        SELECT *, greatest(length(texts[1]), 1) AS true_length,
               transform(texts, t -> array_join(array_sort(split(t, ' ')), ' ')) AS sorted,
               transform(texts, t -> array_distinct(regexp_extract_all(regexp_replace(t, :unspaced, ' $1 '), :word, 0)))
                   AS words
        FROM plain
    )
    SELECT path, file, page, status, lines, confidence,
           levenshtein(texts[0], texts[1]) / true_length AS cer,
           levenshtein(sorted[0], sorted[1]) / true_length AS cer_sorted_words,
           CASE WHEN size(words[1]) > 0 THEN size(array_intersect(words[1], words[0])) / size(words[1]) END
               AS word_recall,
           error, text, truth
    FROM compared
"""
SCORING_PATTERNS = {
    "fancy": "‘’‚‛“”„‟«»‐‑‒–—―−",
    "plain": "''''" + '""""""' + "-------",
    "spaces": r"[\s\p{Z}]+",
    "word": r"[\p{L}\p{M}\p{N}]+",
    "unspaced": "([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff])",  # Thai, Lao, Japanese, Chinese: a sign counts as a word
}
BY_STATUS = """
    SELECT status, count(*) AS pages, avg(cer) AS mean_character_error_rate, avg(word_recall) AS mean_word_recall
    FROM {scores} GROUP BY status ORDER BY status
"""


class Scores(NamedTuple):
    pages: pa.Table  # a row for each page, with its `text` and its `truth`
    by_status: pa.Table


def load_truth(folder: Path, names: dict[str, str]) -> pa.Table:
    rows, namesakes = [], Counter(map(posixpath.basename, names.values()))
    for path, name in names.items():
        flat = posixpath.basename(name)
        places = [folder / f"{name}.txt", *([folder / f"{flat}.txt"] if namesakes[flat] == 1 else [])]
        if file := next(filter(Path.is_file, places), None):
            text = read_text(file)
            pages = [text, *text.split("\f")]  # page 0, the whole, is what a file that stays shut has lost
            rows += [{"truth_path": path, "truth_page": n, "truth": clean_text(page)} for n, page in enumerate(pages)]
    if not rows:
        raise Error(f"{folder} has no transcription of these PDFs, such as {next(iter(names.values()), '')}.txt")
    return pa.Table.from_pylist(rows)


def score(engine: Engine, truth: pa.Table) -> Scores:
    """Scores for the view `pages`."""
    engine.view("truth", engine.send(truth))
    # Sail caches nothing, so fetch the scores once instead of computing them for each query.
    pages = engine.sql(SCORES, SCORING_PATTERNS).orderBy("path", "page").toArrow()
    engine.view("scores", engine.send(pages.select(["status", "cer", "word_recall"])))
    return Scores(pages, engine.sql(BY_STATUS).toArrow())

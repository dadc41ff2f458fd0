"""Find the pages that match a phrase or a prefix. In a large index, only the pages that have its terms are tested."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sail_pdf.core.spark.engine import Engine
from sail_pdf.embedding.terms import stem

from ..store.schema import POSTING, SLOT
from .lookup import is_among, slots_in
from .patterns import Pattern
from .ranking import matches_query

PATTERNS_PER_PASS = 50
LAST_CHARACTER = "\U0010ffff"
# The endings that the English stemmer removes or changes. A prefix may stop in the middle of one.
SUFFIXES = (
    "s sses ies ied eed eedly ed edly ing ingly y e tional enci ency anci ancy abli ably entli ently izer ization "
    "ational ation ator alism aliti ality alli ally fulness ousli ously ousness iveness iviti ivity biliti bility bly "
    "ogy ogist fully lessly ly alize icate icity ical ful ness ative al ance ence er ic able ible ant ement ment ent "
    "ism ate ity ous ive ize ion"
)
ENDS_OF_SUFFIXES = {suffix[start:] for suffix in SUFFIXES.split() for start in range(len(suffix) + 1)}


def stems_of_words_beginning(prefix: str) -> set[str]:
    """The terms that do not begin with a prefix although a word of theirs does, as `run` for `runni*`."""
    return {term for end in ENDS_OF_SUFFIXES if not (term := stem(prefix + end)).startswith(prefix)}


def pages_with_terms_of(engine: Engine, pattern: Pattern) -> np.ndarray:
    """The slots of the pages that may match. The pattern has terms or a prefix."""
    postings, term, found = engine.table("terms"), F.col("term"), []
    if terms := set(pattern.terms):
        counted = postings.where(is_among("term", terms)).groupBy(SLOT.name).count()
        found.append(counted.where(F.col("count") == len(terms)).select(SLOT.name))
    if prefix := pattern.prefix:
        fits = term.between(prefix, prefix + LAST_CHARACTER) | is_among("term", stems_of_words_beginning(prefix))
        found.append(postings.where(fits).select(SLOT.name))
    return slots_in(found[0].join(found[1], SLOT.name, "semi") if len(found) == 2 else found[0])


def postings_of_matches(engine: Engine, regexes: Sequence[str], pages: DataFrame, chunks: DataFrame | None) -> pa.Table:
    """Test the text of some pages. Give their `chunks` too if some are of format 1, which kept no other text."""
    engine.view("tested_pages", pages)
    if chunks is not None:
        engine.view("tested_chunks", chunks)
    found = [POSTING.empty_table()]
    for start in range(0, len(regexes), PATTERNS_PER_PASS):
        some = regexes[start : start + PATTERNS_PER_PASS]
        values = {f"p{number}": regex for number, regex in enumerate(some)}
        rows = engine.sql(matches_query(len(some), chunks is not None), values).toArrow()
        columns = {"term": pa.array(some).take(rows["number"]), SLOT.name: rows[SLOT.name], "length": rows["length"]}
        found.append(pa.table(columns | {"count": pa.repeat(1, len(rows)), "aside": pa.repeat(0, len(rows))}, POSTING))
    return pa.concat_tables(found)

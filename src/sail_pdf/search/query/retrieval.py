"""Find the best pages in Spark SQL, in an index as it was at one moment."""

from collections import defaultdict
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from operator import or_
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.errors import AnalysisException, PySparkException
from pyspark.sql import Column, DataFrame, Row
from pyspark.sql import functions as F

from sail_pdf.core.errors import Error, UsageError
from sail_pdf.core.inputs import path_matches
from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.storage import absolute

from ..build.pruning import paths_of
from ..store.index import Index
from ..store.schema import INT, LONG, TEXT
from .options import Scope
from .plan import Plan, is_pattern
from .ranking import ASIDE, FORBIDDEN_VOTE, K1, SAIL_COSINE, SPARK_COSINE, VOCABULARY, B, matches_query, ranking_query
from .vocabulary import Vocabulary

QUESTION_TERMS = pa.schema({"question": INT, "word": INT, "term": TEXT, "weight": pa.float64()})
QUESTION_VECTORS = pa.schema({"question": INT, "vector": pa.list_(pa.float32())})
CONDITIONS = pa.schema({"question": INT, "term": TEXT, "vote": INT})
POSTINGS = pa.schema({"page_id": LONG, "length": INT, "term": TEXT, "count": INT, "aside": INT})
PATTERNS_PER_PASS = 50
LONGEST_LIST = 20  # Sail skips the pages of a sorted file only for so many values in one list
SAME_PAGE = ["digest", "page"]


@dataclass
class Retrieval:
    engine: Engine
    index: Index
    pages: int  # with anything to find
    old_pages: int  # of format 1
    mean_length: float
    cosine: str
    vocabulary: Vocabulary
    scope: Scope | None = None

    @staticmethod
    def open(engine: Engine, index: Index) -> "Retrieval":
        index.check()
        index.create_views(engine)
        findable = engine.view("findable", engine.table("pages").where("chunks > 0 OR length > 0"))
        pages, new, mean_length = findable.agg(F.count("*"), F.count("fingerprint"), F.avg("length")).collect()[0]
        if not pages:
            raise Error(f"the index at {index.url} holds no text")
        vocabulary = Vocabulary(engine.sql(VOCABULARY).toArrow())
        return Retrieval(engine, index, pages, pages - new, mean_length or 1.0, cosine_in_sql(engine), vocabulary)

    def narrow(self, scope: Scope) -> None:
        if scope == self.scope:
            return
        self.scope, pages = None, self.engine.table("findable")
        if scope.where is not None:
            try:
                (pages := pages.where(scope.where)).count()
            except PySparkException as error:
                cause = str(error).partition("\n")[0]
                raise UsageError(
                    f"--where fails ({cause}). It sees {', '.join(self.engine.table('pages').columns)}"
                ) from None
        if scope.paths:
            pages = pages.join(self.engine.send_paths(self.paths_matching(scope.paths)), "path", "semi")
        pages = self.engine.view("with_copies", pages)
        if scope.distinct:
            firsts = pages.groupBy(*SAME_PAGE).agg(F.min_by("page_id", "path").alias("page_id")).select("page_id")
            pages = pages.join(firsts, "page_id", "semi")
        self.engine.view("scope", pages.select("page_id", "path", "page", "length"))
        self.scope = scope

    def paths_matching(self, globs: tuple[str, ...]) -> set[str]:
        known, paths = paths_of(self.engine.table("findable")), set()
        for glob in globs:
            pattern = absolute(glob) if glob.startswith(("./", "../", "~")) else glob
            if not (own := [path for path in known if path_matches(path, pattern)]):
                raise Error(f"no document with text in the index matches --path {glob}")
            paths.update(own)
        return paths

    def postings_of(self, patterns: list[str]) -> pa.Table:
        """The pages that match each, as if it were a term. This reads all the text."""
        found = [POSTINGS.empty_table()]
        for start in range(0, len(patterns), PATTERNS_PER_PASS):
            some = patterns[start : start + PATTERNS_PER_PASS]
            values = {f"p{number}": own for number, own in enumerate(some)} | {"has_old_pages": bool(self.old_pages)}
            rows = self.engine.sql(matches_query(len(some)), values).toArrow()
            ones, zeros = pa.repeat(1, len(rows)), pa.repeat(0, len(rows))
            found.append(
                pa.table([rows["page_id"], rows["length"], pa.array(some).take(rows["number"]), ones, zeros], POSTINGS)
            )
        return pa.concat_tables(found)

    def rank(self, plans: list[Plan], postings: pa.Table, vectors: list[np.ndarray], k: int, mode: str) -> list[Row]:
        """Rank pages for all the questions in one pass. Their text reaches the engine as data, never as SQL."""
        engine = self.engine

        def offer(name: str, rows: list[tuple[Any, ...]], schema: pa.Schema) -> None:
            engine.view(name, engine.send(pa.Table.from_struct_array(pa.array(rows, pa.struct(schema)))))

        terms = {term for plan in plans for term in plan.terms if not is_pattern(term)}
        wanted = engine.table("terms").where(is_among("term", terms))
        engine.view("wanted_terms", wanted.unionByName(engine.send(postings)) if len(postings) else wanted)
        weights = [
            (question, number, term, word.weight * worth)
            for question, plan in enumerate(plans)
            for number, word in enumerate(plan.words)
            for term, worth in word.worth.items()
        ]
        offer("question_terms", weights, QUESTION_TERMS)
        offer("question_vectors", list(enumerate(vectors)), QUESTION_VECTORS)
        votes = [(n, term, 1) for n, plan in enumerate(plans) for term in plan.required]
        votes += [(n, term, FORBIDDEN_VOTE) for n, plan in enumerate(plans) for term in plan.forbidden]
        if votes:
            offer("question_conditions", votes, CONDITIONS)
            needs = [(number, len(plan.required)) for number, plan in enumerate(plans)]
            offer("question_needs", needs, pa.schema({"question": INT, "needed": INT}))
        settings = {"k": k, "k1": K1, "b": B, "mean_length": self.mean_length, "aside": ASIDE}
        return engine.sql(ranking_query(mode, self.cosine, bool(votes)), settings).collect()

    def rows_for(self, table: str, ranked: list[Row]) -> pa.Table:
        """Fetch text only for the best pages. The filters on path and page are those that let the engine skip."""
        rows: DataFrame = self.engine.table(table)
        for column in ("path", "page", "page_id"):
            rows = rows.where(is_among(column, {row[column] for row in ranked}))
        return rows.toArrow()

    def copies_of(self, pages: list[dict[str, Any]]) -> dict[tuple[str, int], list[str]]:
        """The paths that have each of these pages."""
        copies = defaultdict(list)
        alike = self.engine.table("with_copies").where(is_among("digest", {page["digest"] for page in pages}))
        for digest, page, path in sorted(alike.select(*SAME_PAGE, "path").collect()):
            copies[digest, page].append(path)
        return copies


def is_among(column: str, values: set[Any]) -> Column:
    ordered = sorted(values)
    size = LONGEST_LIST if len(ordered) <= 10 * LONGEST_LIST else len(ordered)
    lists = (F.col(column).isin(ordered[start : start + size]) for start in range(0, len(ordered), size))
    return reduce(or_, chain(lists, [] if ordered else [F.lit(False)]))


def cosine_in_sql(engine: Engine) -> str:
    try:
        engine.sql("SELECT vector_inner_product(array(1F), array(1F))").collect()
    except AnalysisException:
        return SPARK_COSINE
    return SAIL_COSINE

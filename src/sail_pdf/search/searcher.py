"""Answer questions from an index as it was at one moment."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.errors import AnalysisException
from pyspark.sql import Row
from pyspark.sql import functions as F

from sail_pdf.core.engine import Engine
from sail_pdf.core.errors import Error
from sail_pdf.core.inputs import path_matches
from sail_pdf.core.storage import absolute

from .index import WAY_OUT, Index
from .model import embed
from .pruning import paths_of
from .ranking import K1, SAIL_COSINE, SPARK_COSINE, TERM_WEIGHTS, B, ranking_query
from .terms import find_terms, question_terms

QUESTION_TERMS = pa.schema({"question": pa.int32(), "term": pa.string(), "idf": pa.float64()})
QUESTION_VECTORS = pa.schema({"question": pa.int32(), "vector": pa.list_(pa.float32())})


@dataclass(frozen=True)
class Hit:
    """A page, with the chunk that earned it its rank."""

    question: str
    rank: int
    score: float
    path: str
    file: str
    page: int
    chunk_id: str
    text: str


class Chunk(NamedTuple):
    chunk_id: str
    doc: str
    chunk: int
    text: str
    embedding: list[float]


@dataclass
class Searcher:
    engine: Engine
    index: Index
    path_glob: str | None
    pages: int  # with text
    mean_length: float
    cosine: str

    @staticmethod
    def open(engine: Engine, index: Index, path_glob: str | None) -> "Searcher":
        index.check()
        index.create_views(engine)
        with_text = engine.table("pages").where("chunks > 0")
        pages, mean_length = with_text.agg(F.count("*"), F.avg("length")).collect()[0]
        if not pages:
            raise Error(f"the index at {index.url} holds no text")
        scope = with_text.select("page_id", "path", "page")
        if path_glob is not None:
            pattern = absolute(path_glob) if path_glob.startswith(("./", "../", "~")) else path_glob
            if not (paths := [path for path in paths_of(scope) if path_matches(path, pattern)]):
                raise Error(f"no document with text in the index matches --path {path_glob}")
            scope = scope.join(engine.send_paths(paths), "path", "semi")
        engine.view("scope", scope)
        return Searcher(engine, index, path_glob, pages, mean_length or 1.0, cosine_in_sql(engine))

    def search(self, questions: list[str], k: int, mode: str) -> list[list[Hit]]:
        terms = [question_terms(question) if mode != "vector" else set() for question in questions]
        vectors = [embed(question, self.index.model) for question in questions] if mode != "keyword" else []
        weights = self.weigh(terms)
        ranked = self.rank(weights, vectors, k, mode)
        chunks = self.chunks_of(ranked)
        hits: list[list[Hit]] = [[] for _ in questions]
        for row in sorted(ranked, key=lambda row: row.rank):
            # Show the chunk that earned the page its rank: by its words or by its meaning, whichever counted for more.
            by_words = weights[row.question] if mode == "keyword" or row.keyword > row.meaning else {}
            best = best_chunk(chunks[row.page_id], by_words, vectors[row.question] if vectors else None)
            score = round(row.meaning + row.keyword, 5)
            place = row.path, best.doc, row.page, best.chunk_id
            hits[row.question].append(Hit(questions[row.question], row.rank, score, *place, best.text))
        return hits

    def weigh(self, terms: list[set[str]]) -> list[dict[str, float]]:
        """The weight of each question's terms, as far as the index has them."""
        engine = self.engine
        engine.view("wanted_terms", engine.table("terms").where(F.col("term").isin("", *set().union(*terms))))
        idf = {row.term: row.idf for row in engine.sql(TERM_WEIGHTS, {"pages": self.pages}).collect()}
        return [{term: idf[term] for term in sorted(wanted & idf.keys())} for wanted in terms]

    def rank(self, weights: list[dict[str, float]], vectors: list[np.ndarray], k: int, mode: str) -> list[Row]:
        """Rank pages for all the questions in one pass. Their text reaches the engine as data, never as SQL."""
        engine = self.engine
        terms = [{"question": n, "term": term, "idf": own[term]} for n, own in enumerate(weights) for term in own]
        engine.view("question_terms", engine.send(pa.Table.from_pylist(terms, QUESTION_TERMS)))
        engine.view("question_vectors", engine.send(pa.table([range(len(vectors)), vectors], QUESTION_VECTORS)))
        settings = {"k": k, "k1": K1, "b": B, "mean_length": self.mean_length}
        return engine.sql(ranking_query(mode, self.cosine), settings).collect()

    def chunks_of(self, pages: list[Row]) -> dict[int, list[Chunk]]:
        """Fetch text only for the hits. The filters on path and page are those that let the engine skip."""
        chunks: dict[int, list[Chunk]] = {row.page_id: [] for row in pages}
        wanted = self.engine.table("chunks")
        for column in ("path", "page", "page_id"):
            wanted = wanted.where(F.col(column).isin(list({row[column] for row in pages})))
        for chunk in wanted.select("page_id", *Chunk._fields).toArrow().to_pylist() if pages else []:
            chunks[chunk.pop("page_id")].append(Chunk(**chunk))
        if not all(chunks.values()):  # the engine reads a part that has just been replaced as no rows
            raise Error(f"{self.index.url} lacks the text of some of its pages: {WAY_OUT}")
        return chunks


def cosine_in_sql(engine: Engine) -> str:
    try:
        engine.sql("SELECT vector_inner_product(array(1F), array(1F))").collect()
    except AnalysisException:
        return SPARK_COSINE
    return SAIL_COSINE


def best_chunk(chunks: list[Chunk], weights: dict[str, float], vector: np.ndarray | None) -> Chunk:
    """The chunk with the most weight of terms, then the nearest to the vector, then the first."""

    def merit(chunk: Chunk) -> tuple[float, float, int]:
        found = {term for term, _, _ in find_terms(chunk.text)} if weights else set()
        nearness = 0.0 if vector is None else float(vector @ chunk.embedding)
        return math.fsum(weights[term] for term in found & weights.keys()), nearness, -chunk.chunk

    return max(chunks, key=merit)

"""Offer questions to the ranking's SQL as views. Their text reaches the engine as data, never as SQL."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame

from sail_pdf.core.spark.engine import Engine

from ..store.schema import INT, POSTING, TEXT, VECTOR
from .lookup import is_among
from .plan import QueryPlan, is_pattern
from .ranking import FORBIDDEN_VOTE

QUESTION_TERMS = pa.schema({"question": INT, "word": INT, "term": TEXT, "weight": pa.float64(), "is_rare": pa.bool_()})
QUESTION_VECTORS = pa.schema({"question": INT, "vector": VECTOR})
CONDITIONS = pa.schema({"question": INT, "term": TEXT, "vote": INT})
NEEDS = pa.schema({"question": INT, "needed": INT})
FAVOURED = pa.schema({"question": INT, "path": TEXT, "bonus": pa.float64()})


def offer(engine: Engine, name: str, rows: Sequence[tuple[Any, ...]], schema: pa.Schema) -> None:
    engine.view(name, engine.send(pa.Table.from_struct_array(pa.array(rows, pa.struct(schema)))))


def postings_with(engine: Engine, terms: Iterable[str], matches: pa.Table) -> DataFrame:
    """The postings of some terms. Those that are patterns have theirs in `matches`."""
    terms = set(terms)
    stored = engine.table("terms").select(POSTING.names)
    stored = stored.where(is_among("term", {term for term in terms if not is_pattern(term)}))
    matches = matches.filter(pc.field("term").isin(pa.array(terms, TEXT)))
    return stored.union(engine.send(matches)) if len(matches) else stored


def offer_terms(engine: Engine, plans: Sequence[QueryPlan], rare: Collection[str] = ()) -> None:
    weights = [
        (question, number, term, word.weight * worth, term in rare)
        for question, plan in enumerate(plans)
        for number, word in enumerate(plan.words)
        for term, worth in word.worth.items()
    ]
    offer(engine, "question_terms", weights, QUESTION_TERMS)


def offer_vectors(engine: Engine, vectors: Sequence[np.ndarray]) -> None:
    offer(engine, "question_vectors", list(enumerate(vectors)), QUESTION_VECTORS)


def offer_conditions(engine: Engine, plans: Sequence[QueryPlan]) -> None:
    votes = []
    for question, plan in enumerate(plans):
        votes += [(question, term, 1) for term in plan.required]
        votes += [(question, term, FORBIDDEN_VOTE) for term in plan.forbidden]
    offer(engine, "question_conditions", votes, CONDITIONS)
    offer(engine, "question_needs", [(question, len(plan.required)) for question, plan in enumerate(plans)], NEEDS)

"""What BM25 needs to know of the whole index. Segments have it stored, so only the loose parts are counted."""

from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import functions as F

from sail_pdf.core.parquet import read_part, way_out_of_damage
from sail_pdf.core.spark.engine import Engine

from ..store.files import WAY_OUT
from ..store.index import Index
from ..store.views import rows_in_parts
from .vocabulary import Vocabulary

IS_FINDABLE = "chunks > 0 OR length > 0"


class Statistics(NamedTuple):
    pages: int  # with anything to find
    old_pages: int  # of those, the ones that format 1 has chunked
    mean_length: float
    documents: int  # that have a description
    vocabulary: Vocabulary


def read_stored(index: Index, table: str, name: str) -> pa.Table:
    with way_out_of_damage(f"delete it, and {WAY_OUT}"):
        return read_part(index.file(table, name))


def statistics_of(engine: Engine, index: Index) -> Statistics:
    segments, loose = index.segments.values(), index.loose_parts
    pages = sum(segment.pages for segment in segments)
    old_pages = sum(segment.old_pages for segment in segments)
    length = sum(segment.length for segment in segments)
    documents = sum(segment.documents for segment in segments)
    of_pages = [read_stored(index, "vocabulary", name) for name in index.segments]
    of_documents = [read_stored(index, "document_vocabulary", name) for name in index.segments]
    if loose:
        findable = rows_in_parts(engine, index, "pages", loose).where(IS_FINDABLE)
        found, new, found_length = findable.agg(F.count("*"), F.count("fingerprint"), F.sum("length")).collect()[0]
        pages, old_pages, length = pages + found, old_pages + found - new, length + (found_length or 0)
        documents += rows_in_parts(engine, index, "documents", loose).count()
        for table, counts in ("terms", of_pages), ("document_terms", of_documents):
            counts.append(rows_in_parts(engine, index, table, loose).groupBy("term").count().toArrow().sort_by("term"))
    mean_length = length / pages if length else 1.0
    return Statistics(pages, old_pages, mean_length, documents, Vocabulary(of_pages, of_documents))

"""Make a large index out of a small real one, without embedding anything.

    uv run tests/benchmarks/made_index.py REAL_INDEX NEW_INDEX --chunks 2000000

Each made page has the text and terms of a real page, and a reference number that no other page has. So a word is on
the same share of the pages at every size, which is the worst case for BM25, and the vocabulary grows with the index.

Each made vector is its real chunk's vector, moved by a random mix of the steps that lead from real vectors to their
nearest neighbours on other pages. It lies as far from its parent as real neighbours do, in the directions in which
they differ. So topics are as dense and as uneven as the real ones, and no two vectors are the same.
"""

import argparse
import math
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sail_pdf.core.parquet import widened
from sail_pdf.core.progress import Reporter
from sail_pdf.core.storage import absolute
from sail_pdf.search.store.index import Index
from sail_pdf.search.store.merging import PART_PAGES
from sail_pdf.search.store.opening import open_writer
from sail_pdf.search.store.parts import stage_part, with_descriptions
from sail_pdf.search.store.schema import PAGE_TABLES, as_matrix, part_schemas

DOCUMENT_PAGES = 256
MIXED_STEPS = 3


def steps_to_neighbours(chunks, chance):
    vectors, pages = as_matrix(chunks["embedding"]), chunks["page_id"].to_numpy()
    some = chance.choice(len(vectors), min(4000, len(vectors)), replace=False)
    cosines = np.where(pages[some, None] == pages, -1, vectors[some] @ vectors.T)
    return vectors[cosines.argmax(axis=1)] - vectors[some]


def moved(vectors, steps, chance):
    vectors = vectors.copy()
    for _ in range(MIXED_STEPS):
        signs = chance.choice(np.float32([-1, 1]), (len(vectors), 1))
        vectors += signs * steps[chance.integers(len(steps), size=len(vectors))] / math.sqrt(MIXED_STEPS)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return pa.ListArray.from_arrays(np.arange(len(vectors) + 1) * vectors.shape[1], vectors.ravel())


def with_columns(rows, **columns):
    return pa.table({name: columns.get(name, rows[name]) for name in rows.column_names}).cast(rows.schema)


def made_part(real, steps, first_page, chance):
    """The tables of one part, whose pages are numbered from `first_page` on."""
    pages = real["pages"].take(chance.permutation(len(real["pages"]))[:PART_PAGES])
    numbers = first_page + np.arange(len(pages))
    names = pa.array([f"report-{number // DOCUMENT_PAGES:06}.pdf" for number in numbers])
    own = {
        "page_id": pa.array(chance.integers(-(2**63), 2**63 - 1, len(pages))),
        "doc": names,
        "path": pc.binary_join_element_wise("/made/archive", names, "/"),
        "page": pa.array(numbers % DOCUMENT_PAGES + 1),
    }
    tables = {table: schema.empty_table() for table, schema in part_schemas().items()}
    for table in PAGE_TABLES:
        places = pc.index_in(real[table]["page_id"], pages["page_id"].combine_chunks())
        rows = real[table].filter(places.is_valid())
        tables[table] = with_columns(rows, **{name: values.take(places.drop_null()) for name, values in own.items()})
    chunks = tables["chunks"]
    chunk_ids = pc.binary_join_element_wise(*(chunks[name].cast("string") for name in ("path", "page", "chunk")), ":")
    vectors = moved(as_matrix(chunks["embedding"]), steps, chance)
    tables["chunks"] = with_columns(chunks, chunk_id=chunk_ids, embedding=vectors)
    ones = np.ones(len(pages), np.int32)
    references = {"term": [f"{number:08}" for number in numbers], "count": ones, "aside": 0 * ones}
    references = pa.table(references | {"page_id": own["page_id"], "length": pages["length"]})
    tables["terms"] = pa.concat_tables([tables["terms"], widened(references, tables["terms"].schema)])
    return with_descriptions(tables)


def make_index(source, target, chunks):
    chance, schemas = np.random.default_rng(1), part_schemas()
    real = {table: widened(pq.read_table(source / table), schemas[table]) for table in PAGE_TABLES}
    steps, model = steps_to_neighbours(real["chunks"], chance), Index.load(absolute(source)).model
    with open_writer(None, Index(absolute(target), model, {}, cluster="always"), Reporter()) as writer:
        while sum(writer.index.chunks.values()) < chunks:
            part = stage_part(writer.place, made_part(real, steps, sum(writer.index.parts.values()), chance))
            writer.publish(writer.replacing([], [part]))
        writer.cluster()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("real", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument("--chunks", type=int, default=200_000)
    options = parser.parse_args()
    make_index(options.real, options.new, options.chunks)

"""A warm hybrid query beside a bare cosine scan, and the cold command, on an index of 200,000 chunks or more.

    uv run tests/benchmarks/search_query.py BEIR_FOLDER WORK_FOLDER

Run search_quality.py first: the large index is made of copies of the one that it leaves in WORK_FOLDER.
"""

import argparse
import json
import math
import statistics
import sys
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from search_indexing import SEARCH

from measure import measure
from sail_pdf import SearchIndex
from sail_pdf.core.spark.sessions import embedded_session
from sail_pdf.core.storage import absolute
from sail_pdf.embedding.models.embedding import embed
from sail_pdf.search.store.index import Index
from sail_pdf.search.store.schema import TABLES
from sail_pdf.search.store.writer import open_writer

CHUNKS, QUESTIONS = 200_000, 20


def texts_of(file):
    return [json.loads(line)["text"] for line in file.read_bytes().splitlines()]


def copy_index(source, target):
    tables = {name: pq.read_table(source / name) for name in TABLES}
    with open_writer(absolute(target), None, print) as index:
        parts = {}
        for copy in range(math.ceil(CHUNKS / len(tables["chunks"]))):
            renamed = {}
            for name, rows in tables.items():
                columns = {column: rows[column] for column in rows.column_names}
                columns["page_id"] = pc.add(rows["page_id"], copy)
                for column in columns.keys() & {"path", "chunk_id"}:
                    columns[column] = pc.binary_join_element_wise(f"/copy-{copy:02}", rows[column], "")
                renamed[name] = pa.table(columns)
            parts[index.write([renamed])] = len(tables["pages"])
        index.publish(parts)


def time_warm_queries(options, spark):
    index, searched = Index.load(absolute(options.work / "large")), SearchIndex(options.work / "large", spark=spark)
    spark.read.parquet(f"{index.url}/chunks").createOrReplaceTempView("chunks")
    questions = texts_of(options.beir / "queries.jsonl")[: QUESTIONS + 1]
    hybrid, reranked, bare = [], [], []
    for question in questions:
        for times in (hybrid, reranked):
            start = time.perf_counter()
            assert searched.search(question, k=10, rerank=times is reranked)
            times.append(time.perf_counter() - start)
        vector = ", ".join(f"{value}F" for value in embed(question, index.model).tolist())
        start = time.perf_counter()
        scan = f"SELECT page_id, vector_cosine_similarity(embedding, array({vector})) AS cosine FROM chunks"
        assert len(spark.sql(f"{scan} ORDER BY cosine DESC LIMIT 10").collect()) == 10
        bare.append(time.perf_counter() - start)
    print(f"{spark.table('chunks').count():,} chunks of {sum(index.parts.values()):,} pages")
    hybrid, reranked, bare = (statistics.median(times[1:]) for times in (hybrid, reranked, bare))
    print(f"Median of {QUESTIONS}: hybrid query {hybrid:.2f} s, bare scan {bare:.2f} s, ratio {hybrid / bare:.2f}")
    print(f"Reranking adds {reranked - hybrid:.2f} s, which is {(reranked - hybrid) / bare:.2f} scans")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("beir", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--warm", action="store_true", help="only time the warm queries, in this process")
    options = parser.parse_args()
    if options.warm:
        with embedded_session() as spark:
            return time_warm_queries(options, spark)
    if not (options.work / "large").exists():
        copy_index(options.work / "index", options.work / "large")
    warm = measure(sys.executable, *sys.argv, "--warm")
    print(f"{warm.stdout}Peak memory: {warm.megabytes:.0f} MB")
    question = texts_of(options.beir / "queries.jsonl")[1]
    cold = measure(sys.executable, SEARCH, "query", question, "--index", options.work / "large", "-k10")
    print(f"Cold command: {cold.wall:.1f} s, {cold.megabytes:.0f} MB")


if __name__ == "__main__":
    main()

"""A warm hybrid query beside a bare cosine scan, and the cold command, on an index of 200,000 chunks or more.

    uv run tests/benchmarks/search_query.py BEIR_FOLDER WORK_FOLDER

Run search_quality.py first: the large index is made of copies of the one that it leaves in WORK_FOLDER.
"""

import argparse
import json
import math
import os
import statistics
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from search_indexing import SEARCH

from measure import measure
from sail_pdf.search import main as search

CHUNKS, QUESTIONS = 200_000, 20


def texts_of(file):
    return [json.loads(line)["text"] for line in file.read_bytes().splitlines()]


def copy_index(source, target):
    tables = {name: pq.read_table(source / name) for name in search.NO_ROWS}
    with ExitStack() as cleanup:
        index, parts = search.IndexWriter(str(target), None, cleanup), {}
        for copy in range(math.ceil(CHUNKS / len(tables["chunks"]))):
            renamed = {}
            for name, rows in tables.items():
                columns = {column: rows[column] for column in rows.column_names}
                columns["page_id"] = pc.add(rows["page_id"], copy)
                for column in columns.keys() & {"path", "chunk_id"}:
                    columns[column] = pc.binary_join_element_wise(f"/copy-{copy:02}", rows[column], "")
                renamed[name] = pa.table(columns)
            parts[index.write_part([renamed])] = len(tables["pages"])
        index.publish(parts)


def time_warm_queries(options):
    spark = search.start_spark(None, ExitStack())
    index = search.Index(str(options.work / "large"))
    questions = texts_of(options.beir / "queries.jsonl")[: QUESTIONS + 1]
    settings = argparse.Namespace(k=10, mode="hybrid", path=None)
    answers = search.answer(spark, index, ([question] for question in questions), settings)
    hybrid, bare = [], []
    for question in questions:
        start = time.perf_counter()
        assert len(next(answers)[1]) == 10
        hybrid.append(time.perf_counter() - start)
        vector = ", ".join(f"{value}F" for value in search.embed(question, index.model).tolist())
        start = time.perf_counter()
        scan = f"SELECT page_id, vector_cosine_similarity(embedding, array({vector})) AS cosine FROM chunks"
        assert len(spark.sql(f"{scan} ORDER BY cosine DESC LIMIT 10").collect()) == 10
        bare.append(time.perf_counter() - start)
    print(f"{spark.table('chunks').count():,} chunks of {sum(index.parts.values()):,} pages")
    hybrid, bare = statistics.median(hybrid[1:]), statistics.median(bare[1:])
    print(f"Median of {QUESTIONS}: hybrid query {hybrid:.2f} s, bare scan {bare:.2f} s, ratio {hybrid / bare:.2f}")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("beir", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--warm", action="store_true", help="only time the warm queries, in this process")
    options = parser.parse_args()
    if options.warm:
        time_warm_queries(options)
        sys.stdout.flush()
        os._exit(0)
    if not (options.work / "large").exists():
        copy_index(options.work / "index", options.work / "large")
    warm = measure(sys.executable, *sys.argv, "--warm")
    print(f"{warm.stdout}Peak memory: {warm.megabytes:.0f} MB")
    question = texts_of(options.beir / "queries.jsonl")[1]
    cold = measure(sys.executable, SEARCH, "query", question, "--index", options.work / "large", "-k10")
    print(f"Cold command: {cold.wall:.1f} s, {cold.megabytes:.0f} MB")


if __name__ == "__main__":
    main()

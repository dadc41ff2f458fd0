"""A warm hybrid query beside a bare cosine scan, on made indexes of 200,000 and two million chunks.

    uv run tests/benchmarks/search_query.py BEIR_FOLDER WORK_FOLDER

Run search_quality.py first. The large indexes are made by made_index.py from the one that it leaves in WORK_FOLDER,
which takes ten minutes and 6 GB, and are used again by later runs.
"""

import argparse
import json
import resource
import shutil
import statistics
import sys
import time
from pathlib import Path

from made_index import make_index

from measure import measure
from sail_pdf import SearchIndex
from sail_pdf.core.spark.sessions import embedded_session
from sail_pdf.core.storage import absolute
from sail_pdf.embedding.models.embedding import embed
from sail_pdf.search.store.index import Index

SIZES = (200_000, 2_000_000)
QUESTIONS, SCANS = 20, 3


def median_seconds(action, items):
    """The first item only warms up."""
    times = []
    for item in items:
        start = time.perf_counter()
        action(item)
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def time_one_index(folder, questions):
    """Memory is read before the scans, which are not ours."""
    index = Index.load(absolute(folder))

    def ask(question):
        assert len(searched.search(question, k=10, rerank=False)) == 10

    def scan(question):
        vector = ", ".join(f"{value}F" for value in embed(question, index.model).tolist())
        scored = f"SELECT page_id, vector_cosine_similarity(embedding, array({vector})) AS cosine FROM chunks"
        assert len(spark.sql(f"{scored} ORDER BY cosine DESC LIMIT 10").collect()) == 10

    with embedded_session() as spark, SearchIndex(folder, spark=spark) as searched:
        query = median_seconds(ask, questions[: QUESTIONS + 1])
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
            1e6 if sys.platform == "darwin" else 1e6 / 1024
        )
        spark.read.parquet(f"{index.url}/chunks").createOrReplaceTempView("chunks")
        bare = median_seconds(scan, questions[: SCANS + 1])
    return {"chunks": sum(index.chunks.values()), "query": query, "scan": bare, "megabytes": megabytes}


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("beir", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--chunks", type=int, nargs="+", default=SIZES, help="the sizes of the indexes")
    parser.add_argument("--only", type=Path, help="time just this index, in this process")
    options = parser.parse_args()
    if options.only:
        questions = [json.loads(line)["text"] for line in (options.beir / "queries.jsonl").read_bytes().splitlines()]
        print(json.dumps(time_one_index(options.only, questions)))
        return
    times = []
    for chunks in options.chunks:
        folder = options.work / f"made-{chunks}"
        if not folder.exists():
            unfinished = folder.with_suffix(".new")
            shutil.rmtree(unfinished, ignore_errors=True)
            make_index(options.work / "index", unfinished, chunks)
            unfinished.rename(folder)
        found = json.loads(measure(sys.executable, __file__, options.beir, options.work, "--only", folder).stdout)
        times.append(found["query"])
        print(
            f"{found['chunks']:,} chunks: hybrid query {found['query']:.3f} s, bare scan {found['scan']:.2f} s, "
            f"ratio {found['query'] / found['scan']:.3f}, peak memory {found['megabytes']:.0f} MB"
        )
    print(f"Largest to smallest: {times[-1] / times[0]:.2f} times as long")


if __name__ == "__main__":
    main()

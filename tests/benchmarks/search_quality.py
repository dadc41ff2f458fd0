"""nDCG@10 of each mode on a BEIR collection, and the cost of building its index and of adding one document.

    uv run tests/benchmarks/search_quality.py BEIR_FOLDER WORK_FOLDER

The index stays in WORK_FOLDER, so a second run resumes the build, or only scores.
"""

import argparse
import json
import math
import sys
from collections import defaultdict
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from search_indexing import SEARCH, write_pages_table

from measure import measure


def ndcg(found, judged):
    def gain(grades):
        return sum(grade / math.log2(rank + 1) for rank, grade in enumerate(grades[:10], 1))

    return gain([judged.get(document, 0) for document in found]) / gain(sorted(judged.values(), reverse=True))


def search(*arguments):
    return measure(sys.executable, SEARCH, *arguments)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("beir", type=Path, help="holds corpus.jsonl, queries.jsonl and qrels.tsv")
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    pages, index = options.work / "pages", ["--index", options.work / "index"]

    write_pages_table(options.beir, pages)
    resumed = (options.work / "index").exists()
    build = search("index", pages, *index, "--prune")
    print(f"{build.stdout}Indexing: {build.cpu:.1f} CPU s, {build.wall:.1f} s, {build.megabytes:.0f} MB")
    one_more = {"path": ["/beir/one-more"], "page": [1], "text": ["A new abstract of ordinary length. " * 40]}
    pq.write_table(pa.table(one_more), pages / "one-more.parquet")
    added = search("index", pages, *index)
    share = "" if resumed else f", {added.cpu / build.cpu:.1%} of the build's CPU"
    print(f"Adding one document: {added.cpu:.1f} CPU s, {added.wall:.1f} s{share}")
    (pages / "one-more.parquet").unlink()
    search("index", pages, *index, "--prune")

    judgements = defaultdict(dict)
    for line in (options.beir / "qrels.tsv").read_text().splitlines()[1:]:
        query, document, grade = line.split("\t")
        judgements[query][document] = int(grade)
    queries = map(json.loads, (options.beir / "queries.jsonl").read_bytes().splitlines())
    questions = {query["_id"]: " ".join(query["text"].split()) for query in queries if query["_id"] in judgements}
    (options.work / "questions.txt").write_text("\n".join(set(questions.values())), encoding="utf-8")
    for mode in ("--mode=vector", "--mode=keyword", "--no-rerank", "--mode=hybrid"):
        cost = search("query", *index, "--questions", options.work / "questions.txt", "-k10", mode, "--json")
        found = defaultdict(list)
        for hit in map(json.loads, cost.stdout.splitlines()):
            found[hit["question"]].append(hit["path"].removeprefix("/beir/"))
        mean = sum(ndcg(found[text], judgements[query]) for query, text in questions.items()) / len(questions)
        print(
            f"{mode}: nDCG@10 {mean:.4f} on {len(questions)} queries, {cost.wall:.1f} s, {cost.megabytes:.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    main()

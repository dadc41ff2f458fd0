"""How many of the top ten pages of a clustered index are those of --exact.

    uv run tests/benchmarks/search_agreement.py INDEX QUESTIONS

Make INDEX with --cluster always. QUESTIONS has one on each line, as plain text or as BEIR's JSON.
"""

import argparse
import json
import statistics
from pathlib import Path

from sail_pdf import SearchIndex
from sail_pdf.core.storage import absolute
from sail_pdf.search.store.index import Index


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("index", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--modes", nargs="+", default=["hybrid", "vector"])
    options = parser.parse_args()
    index = Index.load(absolute(options.index))
    if not index.segments:
        parser.error("the index is not clustered")
    lines = options.questions.read_text(encoding="utf-8").splitlines()
    questions = [json.loads(line)["text"] if line.startswith("{") else line for line in lines]
    print(f"{sum(index.chunks.values()):,} chunks, {len(questions):,} questions")
    with SearchIndex(options.index) as searched:

        def top_ten(mode, exact):
            answers = searched.search_each(questions, k=10, mode=mode, rerank=False, exact=exact)
            return [{(hit.path, hit.page) for hit in hits} for hits in answers]

        for mode in options.modes:
            pairs = zip(top_ten(mode, exact=False), top_ten(mode, exact=True), strict=True)
            agreement = statistics.mean(len(found & exact) / len(exact) for found, exact in pairs if exact)
            print(f"{mode}: {agreement:.3f} of the top ten agree with --exact")


if __name__ == "__main__":
    main()

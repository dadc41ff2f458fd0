"""How often the first hits are in the right file, are a right page, and show the answer.

    uv run tests/benchmarks/search_answers.py FOLDER INDEX [--within-file]

FOLDER has the PDFs and questions.jsonl, with `file`, `question`, `pages` and, where it is known, `answer`. Each
question is asked of the whole index, or only of its own file. The index stays, so a second run only scores.
"""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import sail_pdf


def plain(text):
    return f" {' '.join(re.findall(r'[0-9]+(?:[.,][0-9]+)*|[a-z]+', text.lower().replace('-', '')))} "


def scores_of(asked, hits):
    are_right = [hit.file == asked["file"] and hit.page in asked["pages"] for hit in hits]
    yield "file@1", any(hit.file == asked["file"] for hit in hits[:1])
    yield "page@1", any(are_right[:1])
    yield "page@5", any(are_right)
    if asked.get("answer"):
        yield "answer@1", any(are_right[:1]) and plain(asked["answer"]) in plain(hits[0].passage)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("index", type=Path)
    parser.add_argument("--within-file", action="store_true")
    options = parser.parse_args()
    by_scope = defaultdict(list)
    for asked in map(json.loads, (options.folder / "questions.jsonl").read_bytes().splitlines()):
        by_scope[asked["file"] if options.within_file else None].append(asked)

    sail_pdf.write_index(options.folder, options.index)
    with sail_pdf.SearchIndex(options.index) as index:
        for rerank in (False, True):
            scores = defaultdict(list)
            for path, questions in by_scope.items():
                texts = [" ".join(asked["question"].split()) for asked in questions]
                for asked, hits in zip(questions, index.search_each(texts, 5, path=path, rerank=rerank), strict=True):
                    for name, is_right in scores_of(asked, hits):
                        scores[name].append(is_right)
            print(f"Reranked: {rerank}.", *(f"{name} {fmean(values):.3f}" for name, values in scores.items()))


if __name__ == "__main__":
    main()

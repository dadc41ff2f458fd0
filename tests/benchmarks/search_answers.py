"""How often the first hit is a right page, and shows the answer.

    uv run tests/benchmarks/search_answers.py FOLDER INDEX

FOLDER has the PDFs and questions.jsonl, with `file`, `question`, `pages` and `answer`. Each is asked within its file.
"""

import json
import re
import sys
from pathlib import Path
from statistics import fmean

import sail_pdf


def plain(text):
    return f" {' '.join(re.findall(r'[0-9]+(?:[.,][0-9]+)*|[a-z]+', text.lower().replace('-', '')))} "


def main(folder, index):
    questions = [json.loads(line) for line in (folder / "questions.jsonl").read_bytes().splitlines()]
    sail_pdf.write_index(folder, index)
    with sail_pdf.SearchIndex(index) as searched:
        for rerank in (False, True):
            firsts = []
            for file in sorted({own["file"] for own in questions}):
                asked = [own for own in questions if own["file"] == file]
                found = searched.search_each([own["question"] for own in asked], 1, path=file, rerank=rerank)
                firsts += [(own, hits[0], hits[0].page in own["pages"]) for own, hits in zip(asked, found, strict=True)]
            answers = [
                right and plain(own["answer"]) in plain(hit.passage) for own, hit, right in firsts if own["answer"]
            ]
            pages, words = fmean(right for *_, right in firsts), fmean(len(hit.passage.split()) for _, hit, _ in firsts)
            print(f"Reranked: {rerank}. Right page {pages:.3f}, answer shown {fmean(answers):.3f}, {words:.0f} words")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

"""How soon the search page shows its hits and its picture, beside a warm query. Needs chromium.

    uv run tests/benchmarks/search_page.py BEIR_FOLDER WORK_FOLDER PDF

Run search_query.py first: this serves a copy of its large index, with one PDF added for the picture.
"""

import shutil
import statistics
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright
from search_query import texts_of

import sail_pdf
from sail_pdf.serve.api import serving

QUESTIONS = 8
DRAWN = "n => document.querySelector(`figure img[src*='page=${n}&']`)?.naturalWidth"


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def main(beir, work, pdf):
    index = shutil.copytree(work / "large", work / "served", dirs_exist_ok=True)
    sail_pdf.write_index(pdf, index)
    questions = texts_of(beir / "queries.jsonl")[: QUESTIONS + 1]
    with sail_pdf.SearchIndex(index) as searched:
        warm = statistics.median([seconds(lambda own=own: searched.search(own, 10)) for own in questions][1:])
    with serving(index=index) as url, sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(bypass_csp=True)

        def ask(question):
            tab.fill("input", question)
            with tab.expect_response("**/api/search?*"):
                tab.keyboard.press("Enter")
            tab.wait_for_function("document.querySelector('ol').ariaBusy === 'false'")

        def show(page):
            tab.evaluate("([path, page]) => go({path, page})", [pdf.resolve().as_posix(), page])
            tab.wait_for_function(DRAWN, arg=page)

        tab.goto(url)
        hits = statistics.median([seconds(lambda own=own: ask(own)) for own in questions][1:])
        pictures = statistics.median([seconds(lambda page=page: show(page)) for page in range(1, 7)][1:])
    print(f"Warm query {warm:.2f} s, hits shown {hits:.2f} s, ratio {hits / warm:.2f}. Picture: {pictures:.2f} s more")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

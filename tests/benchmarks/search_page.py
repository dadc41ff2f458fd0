"""How soon the search page shows its hits and its picture, beside a warm query. Needs chromium.

uv run tests/benchmarks/search_page.py TYPED_PDF

The PDF needs ten pages of prose. The questions are twelve words from the middle of each of its first pages.
"""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode

import pyarrow.dataset
from playwright.sync_api import sync_playwright

import sail_pdf

ROUNDS = 8
QUESTION_WORDS = 12
PAUSE_SECONDS = 0.7  # in which the last page's picture and tables arrive, as they do while a person reads
WHEN_DRAWN = "selector => document.querySelector(selector).ariaBusy === 'false'"


def median_seconds(action, items):
    """The first item only warms up."""
    times = []
    for item in items:
        time.sleep(PAUSE_SECONDS)
        start = time.perf_counter()
        action(item)
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def questions_from(table):
    pages = pyarrow.dataset.dataset(table).to_table(["page", "text"]).sort_by("page")
    texts = [[word for word in (text or "").split() if word.isalpha()] for text in pages["text"].to_pylist()]
    return [" ".join(words[len(words) // 2 :][:QUESTION_WORDS]) for words in texts if words][: ROUNDS + 1]


def main(pdf, work, spark):
    def ask(question):
        tab.fill("input", question)
        tab.keyboard.press("Enter")
        tab.wait_for_function(WHEN_DRAWN, arg="ol")

    def turn_page(_):
        tab.click("#next")
        tab.wait_for_function(WHEN_DRAWN, arg="#page")

    sail_pdf.write_pages(pdf, work / "pages", ocr="never", spark=spark)
    sail_pdf.write_index(work / "pages", work / "index", spark=spark)
    questions = questions_from(work / "pages")
    with sail_pdf.SearchIndex(work / "index", spark=spark) as index:
        warm = median_seconds(lambda question: index.search(question, 10), questions)
    with sail_pdf.serving(index=work / "index", spark=spark) as url, sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(bypass_csp=True)
        tab.goto(url)
        hits = median_seconds(ask, questions)
        tab.goto(f"{url}?{urlencode({'path': pdf.resolve().as_posix()})}")
        picture = median_seconds(turn_page, range(ROUNDS + 1))
    print(f"Warm query {warm:.2f} s, hits shown {hits:.2f} s, ratio {hits / warm:.2f}. A page turns in {picture:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sail_pdf.local_spark() as session:
        main(Path(sys.argv[1]), Path(folder), session)

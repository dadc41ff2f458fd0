"""How the OCR command scales with files, pages and workers, and how it compares with pypdf on typed pages.

uv run tests/benchmarks/ocr_scale.py [TYPED.pdf ...]

pypdf's speed depends much on how a page was typeset, so name some real typed PDFs. Each is repeated to make a long one.
"""

import sys
import tempfile
import time
import uuid
from pathlib import Path

import pikepdf
import pyarrow.dataset
import pypdf

from corpus import typed
from measure import measure

OCR = Path(__file__).parents[2] / "multimodal" / "ocr-scanned-pdfs" / "main.py"
SAMPLES = Path(__file__).parents[2] / "src" / "sail_pdf" / "samples"
SCANNED_PAGES = 80


def run(label, source, out, pages, *flags):
    cost = measure(sys.executable, OCR, source, "--out", out, "--no-layout", *flags)
    assert pyarrow.dataset.dataset(out).to_table(["status"])["status"].to_pylist() == ["ok"] * pages
    print(f"{label:34} {cost.wall:6.1f} s {cost.cpu:6.1f} CPU s {cost.megabytes:6.0f} MB", flush=True)
    return cost


def compare_with_pypdf(path, our_rate):
    """pypdf reads 200 pages, and is spared its start-up and the opening of the file."""
    pages = list(pypdf.PdfReader(path).pages[:200])
    start = time.process_time()
    for page in pages:
        page.extract_text()
    rate = len(pages) / (time.process_time() - start)
    print(f"  pages per CPU second: {our_rate:.0f}, pypdf {rate:.0f}: {our_rate / rate:.1f} times", flush=True)


def new_table(folder):
    return folder / uuid.uuid4().hex


def files_and_pages(folder):
    for number in range(10_000):
        typed(folder / "files" / str(number // 1_000) / f"{number}.pdf", 1)
    few = run("1,000 one-page files", folder / "files" / "0", new_table(folder), 1_000)
    many = run("10,000 one-page files", folder / "files", out := new_table(folder), 10_000)
    again = run("the same, unchanged", folder / "files", out, 10_000)
    print(f"  ten times the files: {many.wall / few.wall:.1f} times the time; rerun: {again.wall / many.wall:.2f}")

    short = run("one file of 1,000 pages", typed(folder / "short.pdf", 1_000), new_table(folder), 1_000)
    long = run("one file of 10,000 pages", typed(folder / "long.pdf", 10_000), out := new_table(folder), 10_000)
    again = run("the same, unchanged", folder / "long.pdf", out, 10_000)
    print(f"  ten times the pages: {long.wall / short.wall:.1f} times the time; rerun: {again.wall / long.wall:.2f}")
    compare_with_pypdf(folder / "short.pdf", 10_000 / long.cpu)


def real_typesetting(folder, typed_pdfs):
    for path in typed_pdfs:
        with pikepdf.open(path) as original, pikepdf.new() as repeated:
            while (pages := len(repeated.pages)) < 5_000:
                repeated.pages.extend(original.pages)
            repeated.save(folder / path.name)
        cost = run(f"{path.name}, {pages:,} pages", folder / path.name, new_table(folder), pages)
        compare_with_pypdf(folder / path.name, pages / cost.cpu)


def workers(folder):
    with pikepdf.open(SAMPLES / "book.pdf") as book, pikepdf.new() as scan:
        scan.pages.extend([book.pages[0]] * SCANNED_PAGES)
        scan.save(folder / "scan.pdf")
    measure(sys.executable, OCR)  # fills the cache of tuned models
    one, two = (
        run(
            f"{SCANNED_PAGES} scanned pages, --workers {n}",
            folder / "scan.pdf",
            new_table(folder),
            SCANNED_PAGES,
            "--workers",
            n,
        )
        for n in (1, 2)
    )
    print(f"  two workers: {one.wall / two.wall:.2f} times the speed of one")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        files_and_pages(Path(scratch))
        real_typesetting(Path(scratch), map(Path, sys.argv[1:]))
        workers(Path(scratch))

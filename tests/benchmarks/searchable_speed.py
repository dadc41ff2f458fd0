"""Time OCR plus searchable copies beside OCRmyPDF, on a folder of scans. Keeps its table and copies.

uv run tests/benchmarks/searchable_speed.py SCANS SCRATCH_FOLDER
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import measure

EXAMPLES = Path(__file__).parents[2] / "multimodal"
WORKERS = 2
# Its least work for the same result: no PDF/A, no optimising of pictures, no page turning, English only.
OCRMYPDF = ["ocrmypdf", "--output-type", "pdf", "--optimize", "0", "--jobs", "1"]


def main(scans, scratch):
    scratch, files = Path(scratch), sorted(Path(scans).glob("*.pdf"))
    (scratch / "ocrmypdf").mkdir(parents=True)
    print("OCRmyPDF", measure("ocrmypdf", "--version").stdout.strip(), "on", len(files), "files")
    ours = 0
    for example, source, out in ("ocr-scanned-pdfs", scans, "pages"), ("searchable-pdfs", scratch / "pages", "copies"):
        script = EXAMPLES / example / "main.py"
        cost = measure(sys.executable, script, source, "--out", scratch / out, "--workers", WORKERS)
        print(f"{example}: {cost.wall:.1f} s, {cost.cpu:.1f} CPU s, {cost.megabytes:.0f} MB peak")
        ours += cost.cpu

    start = time.perf_counter()
    with ThreadPoolExecutor(WORKERS) as pool:  # it takes one file at a time
        costs = list(pool.map(lambda file: measure(*OCRMYPDF, file, scratch / "ocrmypdf" / file.name), files))
    theirs = sum(cost.cpu for cost in costs)
    print(f"ocrmypdf: {time.perf_counter() - start:.1f} s, {theirs:.1f} CPU s")
    print(f"  of which starting it for each file: {len(files) * measure('ocrmypdf', '--version').cpu:.1f} CPU s")
    print(f"Ours takes {ours / theirs:.2f} of its CPU")


if __name__ == "__main__":
    main(*sys.argv[1:])

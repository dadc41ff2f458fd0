"""The CPU that reading a folder with the default options takes, beside another checkout's in the same run.

    uv run tests/benchmarks/pictures_cost.py FOLDER OTHER_CHECKOUT

The folder should hold typed pages with pictures. Start-up is measured on an empty page, and given apart.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import pyarrow.dataset
from fpdf import FPDF

from measure import measure

COMMAND = Path("multimodal/ocr-scanned-pdfs/main.py")


def cost_of(checkout, source):
    """The CPU seconds of one run, the pages that went to OCR, and the words that it read on them."""
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "pages"
        arguments = [source, "--out", table, "--workers", 2]
        cpu = measure(sys.executable, checkout / COMMAND, *arguments, env={"PYTHONPATH": str(checkout / "src")}).cpu
        rows = pyarrow.dataset.dataset(table).to_table(["reader", "words"]).to_pylist()
    scanned = [row for row in rows if row["reader"]]
    return cpu, len(scanned), sum(word["score"] is not None for row in scanned for word in row["words"])


def main(folder, other):
    with tempfile.TemporaryDirectory() as temporary:
        pdf, empty = FPDF(), Path(temporary) / "empty.pdf"
        pdf.add_page()
        pdf.output(empty)
        costs = []
        for name, checkout in ("The other checkout", other.resolve()), ("This checkout", Path(__file__).parents[2]):
            start_up, _, _ = cost_of(checkout, empty)
            cpu, pages, words = cost_of(checkout, folder)
            print(f"{name}: {cpu:.1f} s, of which {start_up:.1f} s start-up. OCR read {words:,} words on {pages} pages")
            costs.append((cpu, cpu - start_up))
    (other_whole, other_net), (whole, net) = costs
    print(f"Ratio: {whole / other_whole:.2f}, and {net / other_net:.2f} without start-up")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("other", type=Path, help="the root of another checkout of this project")
    main(**vars(parser.parse_args()))

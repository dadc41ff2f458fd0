"""Score and time our Markdown beside PyMuPDF4LLM's. NAME.json lies beside each NAME.pdf.

    uv run tests/benchmarks/structure.py FOLDER [--only NAMES] [--ocr auto] [--peer PYTHON]

NAMES is a file that lists the documents to take, such as training/set-aside.txt.
PyMuPDF4LLM is AGPL and no dependency of ours: PYTHON is that of an environment which has it.
"""

import argparse
import shutil
import sys
import tempfile
from itertools import product
from pathlib import Path

from measure import measure
from structure_scores import region_scores, scores

OCR = Path(__file__).parents[2] / "multimodal" / "ocr-scanned-pdfs" / "main.py"
PEER = """
import pathlib, sys, pymupdf4llm
for file in pathlib.Path(sys.argv[1]).glob("*.pdf"):
    markdown = pymupdf4llm.to_markdown(str(file), table_output="html", use_ocr=False)
    pathlib.Path(sys.argv[2], file.stem + ".md").write_text(markdown, encoding="utf-8")
"""


def report(name, cost, figures):
    print(
        f"{name}: {', '.join(f'{kind} {score:.3f}' for kind, score in figures.items())}; {cost.cpu:.1f} CPU s",
        flush=True,
    )


def copy_of(folder, names, target):
    target.mkdir()
    for name, suffix in product(names, (".pdf", ".json")):
        shutil.copy(folder / f"{name}{suffix}", target)
    return target


def main(folder, only, ocr, peer):
    with tempfile.TemporaryDirectory() as scratch:
        if only:
            folder = copy_of(folder, only.read_text(encoding="utf-8").split(), Path(scratch, "chosen"))
        pages, ours, theirs = (Path(scratch, name) for name in ("pages", "ours", "theirs"))
        cost = measure(sys.executable, OCR, folder, "--out", pages, "--ocr", ocr, "--markdown", ours, "--workers", 1)
        report("sail-pdf", cost, scores(ours, folder) | region_scores(pages, folder))
        if peer:
            theirs.mkdir()
            other = measure(peer, "-c", PEER, folder, theirs)
            report("PyMuPDF4LLM", other, scores(theirs, folder))
            print(f"Ours takes {cost.cpu / other.cpu:.3f} of its CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", type=Path)
    parser.add_argument("--ocr", default="never")
    parser.add_argument("--peer")
    main(**vars(parser.parse_args()))

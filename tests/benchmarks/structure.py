"""Score and time our Markdown beside PyMuPDF4LLM's. NAME.json lies beside each NAME.pdf.

    uv run tests/benchmarks/structure.py FOLDER [--ocr auto] [--peer PYTHON]

PyMuPDF4LLM is AGPL and no dependency of ours: PYTHON is that of an environment which has it.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from measure import measure
from structure_scores import scores

OCR = Path(__file__).parents[2] / "multimodal" / "ocr-scanned-pdfs" / "main.py"
PEER = """
import pathlib, sys, pymupdf4llm
for file in pathlib.Path(sys.argv[1]).glob("*.pdf"):
    markdown = pymupdf4llm.to_markdown(str(file), table_output="html", use_ocr=False)
    pathlib.Path(sys.argv[2], file.stem + ".md").write_text(markdown, encoding="utf-8")
"""


def report(name, cost, markdown, truth):
    figures = ", ".join(f"{kind} {score:.3f}" for kind, score in scores(markdown, truth).items())
    print(f"{name}: {figures}; {cost.cpu:.1f} CPU s", flush=True)


def main(folder, ocr, peer):
    with tempfile.TemporaryDirectory() as scratch:
        ours, theirs = Path(scratch, "ours"), Path(scratch, "theirs")
        flags = ["--out", Path(scratch, "pages"), "--ocr", ocr, "--markdown", ours, "--workers", 1]
        report("sail-pdf", cost := measure(sys.executable, OCR, folder, *flags), ours, folder)
        if peer:
            theirs.mkdir()
            report("PyMuPDF4LLM", other := measure(peer, "-c", PEER, folder, theirs), theirs, folder)
            print(f"Ours takes {cost.cpu / other.cpu:.3f} of its CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--ocr", default="never")
    parser.add_argument("--peer")
    main(**vars(parser.parse_args()))

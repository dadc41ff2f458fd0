"""The error rate for each script that needs --language, on one made page. Needs Tesseract's data and the Noto fonts.

uv run tests/benchmarks/ocr_scripts.py
"""

import sys
import tempfile
from pathlib import Path

from rapidfuzz.distance import Levenshtein

import sail_pdf

sys.path.insert(0, str(Path(__file__).parents[1]))
from scripts import TEXTS, page_in
from support import rows_of

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for language, text in TEXTS.items():
            page_in(language).save(file := Path(folder, f"{language}.png"), dpi=(200, 200))
            statuses = []
            for choice in (None, language):
                sail_pdf.write_pages(file, Path(folder, language), language=choice, workers=1)
                statuses += [(row := rows_of(Path(folder, language))[0])["status"]]
            read, true = (" ".join(own.split()) for own in (row["text"], text))
            rate = Levenshtein.distance(read, true) / len(true)
            print(
                f"{language}: {statuses[0]} without the flag, {statuses[1]} with it, error rate {rate:.3f}", flush=True
            )

"""Error rate, CPU seconds and peak memory of the tuned reader, stock RapidOCR and Tesseract.

    uv run tests/benchmarks/ocr_accuracy.py FOLDER [--language GLOB=CODE]... [--only NAME...]

FOLDER holds NAME.pdf and its transcription NAME.txt. What precedes the first "-" in NAME is the kind of page.
"""

import argparse
import re
import sys
import tempfile
import unicodedata
from pathlib import Path
from statistics import mean

import pyarrow.dataset
import pypdfium2 as pdfium
from rapidfuzz.distance import Levenshtein

from measure import measure

SCRIPT = Path(__file__).parents[2] / "multimodal" / "ocr-scanned-pdfs" / "main.py"
PLAIN_SIGNS = str.maketrans(dict.fromkeys("‘’‚", "'") | dict.fromkeys("“”„", '"') | dict.fromkeys("‐‑‒–—―¬", "-"))
LETTER = "[0-9a-zß-ɏ]"


def comparable(text):
    """The text without what transcribers differ on: case, style of quotes, line ends, and spaces outside words."""
    text = unicodedata.normalize("NFKC", text).lower().translate(PLAIN_SIGNS)
    text = re.sub(rf"(?<={LETTER})-[ \t\r]*\n\s*(?={LETTER})", "", text)
    return re.sub(rf"(?<!{LETTER}) | (?!{LETTER})", "", " ".join(text.split()))


def error_rate(text, truth):
    text, truth = comparable(text), comparable(truth)
    return min(1.0, Levenshtein.distance(text, truth) / len(truth))


def run_script(reader, files, scratch):
    """The whole command, from starting Sail to the last row written, with an empty cache of tuned models."""
    table = scratch / reader
    arguments = ["--out", table, "--reader", reader, "--ocr", "always", "--workers", 1]
    cost = measure(sys.executable, SCRIPT, *files, *arguments, env={"XDG_CACHE_HOME": str(scratch / "cache")})
    rows = pyarrow.dataset.dataset(table).to_table().sort_by("page").to_pylist()
    return ["\n".join(row["text"] or "" for row in rows if row["file"] == file.name) for file in files], [cost]


def run_tesseract(files, languages, scratch):
    """One process for each page. Rendering the page for it is not counted."""
    texts, costs = [], []
    for file in files:
        language = next((code for pattern, code in languages if file.match(pattern)), "eng")
        pages = []
        with pdfium.PdfDocument(file) as document:
            for page in document:
                page.render(300 / 72, grayscale=True).to_pil().save(scratch / "page.pgm")
                arguments = [scratch / "page.pgm", "-", "-l", language, "--dpi", 300]
                pages.append(measure("tesseract", *arguments, env={"OMP_THREAD_LIMIT": "1"}))
        texts.append("\n".join(cost.stdout for cost in pages))
        costs += pages
    return texts, costs


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--language", action="append", default=[], metavar="GLOB=CODE", help="for Tesseract; otherwise eng"
    )
    contenders = ["tuned", "tesseract", "plain"]
    parser.add_argument("--only", nargs="+", choices=contenders, default=contenders, help="plain is stock RapidOCR")
    options = parser.parse_args()
    files = sorted(file for file in options.folder.glob("*.pdf") if file.with_suffix(".txt").exists())
    if not files:
        parser.error(f"{options.folder} has no PDF with a transcription")
    truths = [file.with_suffix(".txt").read_text(encoding="utf-8") for file in files]
    kinds = [file.stem.split("-")[0] for file in files]
    pages = sum(len(pdfium.PdfDocument(file)) for file in files)

    columns = {}
    for name in options.only:
        with tempfile.TemporaryDirectory() as scratch:
            if name == "tesseract":
                languages = [setting.rsplit("=", 1) for setting in options.language]
                texts, costs = run_tesseract(files, languages, Path(scratch))
            else:
                texts, costs = run_script(name, files, Path(scratch))
        rates = list(map(error_rate, texts, truths))
        columns[name] = {
            "CPU seconds a page": f"{sum(cost.cpu for cost in costs) / pages:.2f}",
            "Peak memory, MB": f"{max(cost.megabytes for cost in costs):.0f}",
            f"Error rate, all ({len(files)})": f"{mean(rates):.4f}",
        }
        for kind in sorted(set(kinds)):
            own = [rate for rate, other in zip(rates, kinds, strict=True) if other == kind]
            columns[name][f"{kind} ({len(own)})"] = f"{mean(own):.4f}"
        print(name, columns[name], file=sys.stderr)

    print("| |", " | ".join(columns), "|\n|---|" + "---|" * len(columns))
    for label in columns[options.only[0]]:
        print(f"| {label} |", " | ".join(column[label] for column in columns.values()), "|")


if __name__ == "__main__":
    main()

"""How right values and fields are, and what extraction costs beside reading the same pages.

uv run tests/benchmarks/extraction.py FOLDER [--only LIST]

FOLDER holds PDFs, and either or both of these. LIST is a text file that names the files to score, one a line.

values.jsonl   A fact a line: file, page, phrases of its row's and its column's labels, number, scale
expected.json  By file: sender, number, date, total
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

import psutil
import pyarrow.parquet as pq
from rapidfuzz import fuzz

EXAMPLES = Path(__file__).parents[2] / "multimodal"
MOST_MATCHES = 3  # a fact's phrases must single out its value


def cpu_seconds(example, *arguments):
    """Of a command and its workers. They are watched as they run, since the command does not wait for their end."""
    command = [sys.executable, EXAMPLES / example / "main.py", *arguments, "--workers", "1"]
    root, spent = psutil.Popen(command, stdout=subprocess.DEVNULL), {}
    while root.poll() is None:
        with suppress(psutil.Error):
            for process in [root, *root.children(recursive=True)]:
                spent[process.pid] = sum(process.cpu_times()[:2])
        time.sleep(0.1)
    if root.returncode:
        sys.exit(f"{example} failed")
    return sum(spent.values())


def letters(text):
    return "".join(filter(str.isalnum, text.casefold()))


def has_phrases(labels, phrases):
    return all(letters(phrase) in letters("".join(labels)) for phrase in phrases)


def score_values(values, facts):
    right = 0
    for fact in facts:
        matches = [
            (value["number"], value["scale"])
            for value in values
            if (Path(value["path"]).name, value["page"]) == (fact["file"], fact["page"])
            and has_phrases(value["row_labels"], fact["row"])
            and has_phrases(value["column_labels"], fact["column"])
        ]
        right += len(matches) <= MOST_MATCHES and (Decimal(str(fact["number"])), fact["scale"]) in matches
    print(f"facts {len(facts)}  right {right / len(facts):.3f}")


def is_right(name, expected, found):
    if found is None:
        return False
    if name == "sender":
        is_within = len(found) <= 60 and letters(expected) in letters(found)
        return is_within or fuzz.ratio(letters(expected), letters(found)) >= 85
    if name == "total":
        return Decimal(expected) == Decimal(found)
    return expected.replace(" ", "").lstrip("#") == found.replace(" ", "")


def score_fields(fields, expected):
    found = {(Path(field["path"]).name, field["name"]): field for field in fields}
    verdicts = [
        (is_right(name, value, found[file, name]["value"]), found[file, name]["sure"])
        for file, values in expected.items()
        for name, value in values.items()
    ]
    right, sure = [verdict for verdict, _ in verdicts], [verdict for verdict, is_sure in verdicts if is_sure]
    shares = f"right {sum(right) / len(right):.3f}  sure {len(sure) / len(right):.3f}"
    print(f"fields {len(right)}  {shares}  right among the sure {sum(sure) / max(1, len(sure)):.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", type=Path)
    options = parser.parse_args()
    listed = options.only.read_text("utf-8").splitlines() if options.only else options.folder.glob("*.pdf")
    names = {Path(file).name for file in listed}
    with tempfile.TemporaryDirectory() as scratch:
        reading = cpu_seconds("ocr-scanned-pdfs", options.folder, "--out", f"{scratch}/pages")
        print(f"reading  {reading:.1f} CPU s")
        for kind in ("values", "fields"):
            seconds = cpu_seconds("pdf-extract", kind, f"{scratch}/pages", "--out", f"{scratch}/{kind}")
            print(f"{kind}   {seconds:.1f} CPU s, {seconds / reading:.2f} of reading")
        values, fields = (pq.read_table(f"{scratch}/{kind}").to_pylist() for kind in ("values", "fields"))
    if (options.folder / "values.jsonl").exists():
        facts = map(json.loads, (options.folder / "values.jsonl").read_text("utf-8").splitlines())
        score_values(values, [fact for fact in facts if fact["file"] in names])
    if (options.folder / "expected.json").exists():
        expected = json.loads((options.folder / "expected.json").read_text("utf-8"))
        score_fields(fields, {file: known for file, known in expected.items() if file in names})


if __name__ == "__main__":
    main()

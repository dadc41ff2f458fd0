"""Check searchable copies against their originals and the table, with Poppler, PDFium and qpdf.

uv run tests/benchmarks/searchable_fidelity.py PAGES COPIES [PASSWORD]
"""

import ctypes
import html
import os
import re
import subprocess
import sys
from collections import Counter
from itertools import groupby
from pathlib import Path

import pyarrow.dataset
import pypdfium2 as pdfium

LEAST_OVERLAP = 0.5  # intersection over union, the usual bar for "the same box"
UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")


def box_of(word):
    return word["x"], word["y"], word["x"] + word["width"], word["y"] + word["height"]


def area(box):
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def shared_area(a, b):
    return area((max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])))


def overlap(a, b):
    return shared_area(a, b) / (area(a) + area(b) - shared_area(a, b) or 1)


def missed_by_pdfium(page, words):
    """The words that PDFium's text does not have at their boxes."""
    layer, (width, height), steps = page.get_textpage(), page.get_size(), 100_000
    codes = [pdfium.raw.FPDFText_GetUnicode(layer, index) for index in range(layer.count_chars())]
    text = "".join(map(chr, codes)).replace("\x02", "-")  # its mark for a hyphen that ends a line

    def shown(x, y):
        across, down = ctypes.c_int(), ctypes.c_int()
        pdfium.raw.FPDF_PageToDevice(page, 0, 0, steps, steps, 0, x, y, across, down)
        return across.value * width / steps, down.value * height / steps

    def box(start, length):
        boxes = [layer.get_charbox(index) for index in range(start, start + length)]
        xs, ys = zip(*(shown(*corner) for each in boxes for corner in (each[:2], each[2:])), strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    def found(word):
        units = re.sub(  # it counts in UTF-16
            "[\U00010000-\U0010ffff]",
            lambda sign: chr(0xD7C0 + (ord(sign[0]) >> 10)) + chr(0xDC00 + (ord(sign[0]) & 0x3FF)),
            word["text"],
        )
        hits = re.finditer(f"(?={re.escape(units)})", text)
        return any(overlap(box(hit.start(), len(units)), box_of(word)) >= LEAST_OVERLAP for hit in hits)

    return [word for word in words if not found(word)]


def missed_by_poppler(path, number, words, password=""):
    """The words that pdftotext does not have at their boxes."""
    command = ["pdftotext", "-bbox", "-cropbox", "-upw", password, "-f", str(number), "-l", str(number), path, "-"]
    listing = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    pattern = r'<word xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</word>'
    listed = [(html.unescape(text), tuple(map(float, box))) for *box, text in re.findall(pattern, listing)]

    def found(word):
        box = box_of(word)
        return any(
            # It lists a run of Chinese or Japanese as one word, which must then cover the table's.
            (shared_area(other, box) / (area(box) or 1) if UNSPACED.search(text) else overlap(other, box))
            >= LEAST_OVERLAP
            for text, other in listed
            if word["text"] in text
        )

    return [word for word in words if not found(word)]


def pixels(page):
    return bytes(page.render(1200 / max(page.get_size())).buffer)


def check(rows, copy, password):
    original = Path(rows[0]["path"])
    qpdf = subprocess.run(["qpdf", "--check", f"--password={password}", copy], capture_output=True)
    if qpdf.returncode == 2:  # a file that opens without a password refuses a wrong one
        password, qpdf = "", subprocess.run(["qpdf", "--check", copy], capture_output=True)
    allowed = 0.1 * original.stat().st_size + 30_000 * len(rows)
    growth = (copy.stat().st_size - original.stat().st_size) / allowed
    counts = Counter(files=1, files_failing_qpdf=int(qpdf.returncode != 0), files_too_large=int(growth > 1))
    with pdfium.PdfDocument(original, password) as before, pdfium.PdfDocument(copy, password) as after:
        for row in rows:
            page, words = after[row["page"] - 1], row["words"] or []
            counts["pages"] += 1
            counts["pages_that_look_different"] += pixels(page) != pixels(before[row["page"] - 1])
            counts["words"] += len(words)
            counts["missed_by_pdfium"] += len(missed_by_pdfium(page, words))
            counts["missed_by_poppler"] += len(missed_by_poppler(copy, row["page"], words, password))
    return counts, growth


def main(table, copies, password=""):
    rows = sorted(pyarrow.dataset.dataset(table).to_table().to_pylist(), key=lambda row: row["path"])
    root = os.path.commonpath([Path(row["path"]).parent for row in rows])
    totals, most_growth = Counter(), 0
    for path, pages in groupby((row for row in rows if row["page"]), lambda row: row["path"]):
        counts, growth = check(list(pages), Path(copies, Path(path).relative_to(root)), password)
        totals.update(counts)
        most_growth = max(most_growth, growth)
        if faults := {name: count for name, count in counts.items() if count and "_" in name}:
            print(Path(path).name, counts["words"], "words", faults)
    print(dict(totals))
    for viewer in "pdfium", "poppler":
        print(f"{viewer} finds {1 - totals[f'missed_by_{viewer}'] / totals['words']:.2%} of the words at their boxes")
    print(f"The largest growth is {most_growth:.0%} of 10% plus 30 kB a page")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""What reading typed pages costs beside bare PDFium, and how that grows with the glyphs on a page. Start-up aside.

uv run tests/benchmarks/typed_pages.py FOLDER [FOLDER ...]
"""

import gc
import random
import sys
import time
from contextlib import closing
from pathlib import Path

import pypdfium2 as pdfium
from fpdf import FPDF

from corpus import WORDS
from sail_pdf.documents.pdf import Pdf
from sail_pdf.reading.ocr_choice import TUNED
from sail_pdf.reading.page import read_page, read_stored

gc.set_threshold(50_000)  # as in a worker


def seconds(read, files):
    start = time.process_time()
    for data in files:
        with closing(Pdf(data)) as pdf:
            for number in range(1, pdf.page_count() + 1):
                with pdf.page(number) as page:
                    read(page, "never", TUNED)
    return time.process_time() - start


def crowded(lines):
    pdf = FPDF(unit="pt", format=(595, 100 + 12 * lines))
    pdf.set_font("times", size=10)
    pdf.add_page()
    for line in range(lines):
        pdf.text(50, 50 + 12 * line, " ".join(random.Random(line).choices(WORDS, k=15)))
    return bytes(pdf.output())


if __name__ == "__main__":
    files = [file.read_bytes() for folder in sys.argv[1:] for file in sorted(Path(folder).glob("*.pdf"))]
    start = time.process_time()
    pages = len([page.get_textpage().get_text_range() for data in files for page in pdfium.PdfDocument(data)])
    bare = time.process_time() - start
    print(f"{pages} pages. Bare PDFium: {1000 * bare / pages:.1f} ms a page")
    for name, read in ("As they look", read_page), ("--no-layout", read_stored):
        own = seconds(read, files)
        print(f"{name}: {1000 * own / pages:.1f} ms, {own / bare:.1f} times that")
    about = seconds(lambda page, *_: page.about(), files) - seconds(lambda *_: None, files)
    print(f"What the files say about themselves: {1000 * about / pages:.1f} ms a page")
    few, many = (seconds(read_page, [crowded(lines)] * 5) for lines in (100, 1_000))
    print(f"Ten times the glyphs: {many / few:.1f} times the time")

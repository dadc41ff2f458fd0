"""Make PDFs, run the scripts as users do, and read what they wrote."""

import io
import os
import subprocess
import sys
import time
from pathlib import Path

import pyarrow.dataset
import pypdfium2 as pdfium
from fpdf import FPDF

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "multimodal"
OCR = EXAMPLES / "ocr-scanned-pdfs" / "main.py"


def new_pdf(size=(420, 595)):
    pdf = FPDF(unit="pt", format=size)
    pdf.set_font("helvetica", size=14)
    return pdf


def save(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def picture_of(text, size=(420, 160), dpi=144):
    """The text as a scanner would see it, as a Pillow image."""
    pdf = new_pdf(size)
    pdf.set_auto_page_break(False)
    pdf.add_page()
    pdf.multi_cell(0, 20, text, align="L")
    with pdfium.PdfDocument(io.BytesIO(pdf.output())) as document:
        return document[0].render(dpi / 72).to_pil().convert("L")


def typed_pdf(path, *pages, password=None):
    """A PDF with a text layer and one page for each text."""
    pdf = new_pdf()
    if password:
        pdf.set_encryption(owner_password="owner", user_password=password)
    for text in pages:
        pdf.add_page()
        pdf.multi_cell(0, 20, text, align="L")
    return save(path, pdf.output())


def scanned_pdf(path, *pages, size=(420, 160)):
    """An image-only PDF with one page for each text or Pillow image."""
    pdf = new_pdf(size)
    for page in pages:
        pdf.add_page()
        pdf.image(picture_of(page, size) if isinstance(page, str) else page, 0, 0, *size)
    return save(path, pdf.output())


def command(script, *arguments):
    return [sys.executable, str(script), *map(str, arguments)]


def run_script(script, *arguments, code=0, env=None, **options):
    """Run a script, and check its exit code and that it shows no traceback."""
    done = subprocess.run(
        command(script, *arguments),
        capture_output=True,
        encoding="utf-8",
        env=os.environ | (env or {}),
        timeout=600,
        **options,
    )
    assert done.returncode == code, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def rows_of(table):
    rows = pyarrow.dataset.dataset(table).to_table().to_pylist()
    return sorted(rows, key=lambda row: (row["path"], row["page"] or 0))


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


def hasty_ocr(folder, **constants):
    """The OCR script with other constants, by default saving each second, so that a test need not wait."""
    constants = {"SAVE_SECONDS": 1} | constants
    program = f"from sail_pdf.ocr import main\nvars(main).update({constants!r})\nmain.main()\n"
    return save(folder / "hasty.py", program.encode())


def pages_read(done):
    return int(done.stderr.partition("Pages read: ")[2].partition(".")[0].replace(",", ""))

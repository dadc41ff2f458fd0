"""Make PDFs, run the scripts as users do, and read what they wrote."""

import io
import json
import os
import runpy
import subprocess
import sys
import time
import zlib
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

import pikepdf
import pyarrow.dataset
import pypdfium2 as pdfium
import pytest
import s3fs
from fpdf import FPDF
from PIL import Image

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "multimodal"
OCR = EXAMPLES / "ocr-scanned-pdfs" / "main.py"
SEARCH = EXAMPLES / "pdf-search" / "main.py"
SEARCHABLE = EXAMPLES / "searchable-pdfs" / "main.py"
REVIEW = EXAMPLES / "ocr-review" / "main.py"
DATA_SOURCE = EXAMPLES / "pdf-data-source" / "main.py"
LAKEHOUSE = EXAMPLES / "pdf-lakehouse" / "main.py"
SAMPLES = ROOT / "src" / "sail_pdf" / "samples"
READERS = ROOT / "tests" / "readers.py"

PROSE = "The ferry leaves the northern quay every morning\nand returns before the evening tide turns."
LIGHT, BLACK = (Image.linear_gradient("L").point(lambda shade, least=least: least + shade // 4) for least in (190, 0))

unix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs Unix signals and limits")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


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


def pdf_bytes(*pages, password=None):
    """A PDF with a text layer and one page for each text."""
    pdf = new_pdf()
    if password:
        pdf.set_encryption(owner_password="owner", user_password=password)
    for text in pages:
        pdf.add_page()
        pdf.multi_cell(0, 20, text, align="L")
    return bytes(pdf.output())


def typed_pdf(path, *pages, password=None):
    return save(path, pdf_bytes(*pages, password=password))


def scanned_pdf(path, *pages, size=(420, 160)):
    """An image-only PDF with one page for each text or Pillow image."""
    pdf = new_pdf(size)
    for page in pages:
        pdf.add_page()
        pdf.image(picture_of(page, size) if isinstance(page, str) else page, 0, 0, *size)
    return save(path, pdf.output())


def with_costly_page(path, times):
    """Three pages. The second draws a form that draws a form, and so on: a small file, and much to do."""
    with pikepdf.open(io.BytesIO(pdf_bytes("Before", "Costly", "After"))) as pdf:
        page, kind = pdf.pages[1], {"Subtype": pikepdf.Name.Form, "BBox": [0, 0, 400, 400]}
        form = pdf.make_stream(b"BT /F1 9 Tf 9 9 Td (again) Tj ET", Resources=page.Resources, **kind)
        for _ in range(times):
            form = pdf.make_stream(b"/X Do " * 10, Resources={"/XObject": {"/X": form}}, **kind)
        page.Resources = pikepdf.Dictionary(XObject={"/X": form})
        page.Contents = pdf.make_stream(zlib.compress(b"/X Do"), Filter=pikepdf.Name.FlateDecode)
        pdf.save(path)
    return path


def command(script, *arguments):
    return [sys.executable, str(script), *map(str, arguments)]


def run_script(script, *arguments, code=0, env=None, **options):
    """Run a script, and check its exit code and that it shows no traceback."""
    if "preexec_fn" in options:  # under a limit on file sizes, Python caches cut-off bytecode that breaks later tests
        env = (env or {}) | {"PYTHONDONTWRITEBYTECODE": "1"}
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


def run_here(launcher, *arguments, code=0, env=None, cwd="."):
    """Like `run_script` for a launcher, but in this process, which saves the seconds that its imports take."""
    stdout, stderr = io.StringIO(), io.StringIO()
    with (
        mock.patch.dict(os.environ, env or {}),
        mock.patch.multiple(sys, argv=[str(launcher), *map(str, arguments)], path=list(sys.path)),
        mock.patch("os._exit", sys.exit),
        mock.patch("signal.signal"),
        chdir(cwd),
        redirect_stdout(stdout),
        redirect_stderr(stderr),
        pytest.raises(SystemExit) as ended,
    ):
        runpy.run_path(str(launcher))["main"]()
    assert ended.value.code == code, stderr.getvalue()
    return subprocess.CompletedProcess(arguments, code, stdout.getvalue(), stderr.getvalue())


@contextmanager
def running(script, *arguments, stderr=subprocess.DEVNULL, **options):
    process = subprocess.Popen(command(script, *arguments), stdout=subprocess.DEVNULL, stderr=stderr, **options)
    try:
        yield process
    finally:
        process.kill()
        process.communicate()


def rows_of(table):
    store = s3fs.S3FileSystem(use_listings_cache=False) if str(table).startswith("s3://") else None
    rows = pyarrow.dataset.dataset(str(table).removeprefix("s3://"), filesystem=store).to_table().to_pylist()
    return sorted(rows, key=lambda row: (row["path"], row["page"] or 0))


def texts(table):
    return [(row["file"], row["page"], row["text"]) for row in rows_of(table)]


def hits_of(index, *arguments):
    run = run_script if str(index).startswith("s3:") else run_here  # this process keeps its first S3 settings
    printed = run(SEARCH, "query", "--index", index, "--json", *arguments).stdout
    return [json.loads(line) for line in printed.splitlines()]


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


def hasty_ocr(folder, **constants):
    """The OCR command with other constants, by default saving each second, so that a test need not wait."""
    constants = {"SAVE_SECONDS": 1} | constants
    program = f"""
from sail_pdf.core import sink
from sail_pdf.ocr import main, update
from sail_pdf.pages import writer

for name, value in {constants!r}.items():
    (module,) = (module for module in (sink, update, writer) if hasattr(module, name))
    setattr(module, name, value)
main.main()
"""
    return save(folder / "hasty.py", program.encode())


def pages_read(done):
    return int(done.stderr.partition("Pages read: ")[2].partition(".")[0].replace(",", ""))


# The start of a program in which the UDF that yields a column fails once, after it has sent its rows.
LOSES_A_TASK = """
import pathlib, time
from sail_pdf.core.spark import engine

def fail_once(rows, schema, as_batches=engine.as_batches):
    yield from as_batches(rows, schema)
    failed = pathlib.Path({mark!r})
    if {column!r} in schema.names and not failed.exists():
        time.sleep(1)
        failed.touch()
        raise RuntimeError("the worker was lost")

engine.as_batches = fail_once
"""

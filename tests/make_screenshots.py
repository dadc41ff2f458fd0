"""Take the docs' pictures of the search page and of the report, on made documents. Needs chromium.

uv run tests/make_screenshots.py
"""

import shutil
import tempfile
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image, ImageFilter
from playwright.sync_api import sync_playwright
from serve.browsing import ask, wait_for_update

import sail_pdf
from drawn import drawn, table, text
from make_invoices import write_invoices
from sail_pdf.extract.demo import write_samples
from sail_pdf.review.demo import write_sample_table
from support import ROOT, SAMPLES

ITEMS = [
    ["Description", "Quantity", "Price", "Amount"],
    ["Anchor chain, per metre", "30", "18.50", "555.00"],
    ["Mooring buoy", "2", "142.00", "284.00"],
    ["Net amount", "", "", "839.00"],
    ["VAT 20%", "", "", "167.80"],
    ["Total", "", "", "£1,006.80"],
]


def scan_invoice(path):
    heading = ["Invoice no. 7315", "Date: 14 March 2025", "Due date: 13 April 2025"]
    content = [text(40, 635, "Gannet Marine Ltd", 17, "B"), text(40, 651, "12 Harbour Street, Oban")]
    content += [text(300, 627 + 14 * number, line) for number, line in enumerate(heading)]
    content += table(40, 680, ITEMS, [170, 70, 70, 80], "book")
    with pdfium.PdfDocument(drawn(content, MediaBox=[0, 0, 470, 250])) as pdf:
        ink = pdf[0].render(200 / 72).to_pil().convert("L").rotate(0.4, Image.Resampling.BICUBIC, fillcolor=255)
    paper = Image.composite(Image.new("RGB", ink.size, "#f7f3e8"), Image.new("RGB", ink.size, "#26221e"), ink)
    paper.filter(ImageFilter.GaussianBlur(0.6)).save(path, resolution=200, quality=85)


def write_archive(folder):
    write_samples(folder / "suppliers")
    write_invoices(folder / "harbour")
    (folder / "scans").mkdir()
    shutil.copy(SAMPLES / "fares.pdf", folder / "scans")
    scan_invoice(folder / "scans" / "scan-0012.pdf")
    return folder


def main(folder, spark, browser):
    tab = browser.new_page(viewport={"width": 1200, "height": 760})
    tab.is_phone = False
    stores = {"pages": folder / "pages", "index": folder / "index"}
    with sail_pdf.serving(write_archive(folder / "archive"), **stores, spark=spark) as url:
        wait_for_update(url)
        tab.goto(url)
        ask(tab, "What did the anchor chain cost?")
        tab.click("#show-tables")
        tab.wait_for_selector("figure i.field")
        tab.mouse.move(0, 0)
        tab.screenshot(path=ROOT / "docs" / "search-page.png")

    (folder / "stained").mkdir()
    sail_pdf.write_review(write_sample_table(folder / "stained"), folder / "report.html", spark=spark)
    tab.set_viewport_size({"width": 1200, "height": 960})
    tab.goto((folder / "report.html").as_uri())
    tab.evaluate("document.querySelector('.path').textContent = 'pages'")  # in place of a temporary folder's name
    tab.fill("input[type=search]", "damp")
    tab.screenshot(path=ROOT / "docs" / "ocr-review.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary, sail_pdf.local_spark() as session, sync_playwright() as playwright:
        main(Path(temporary), session, playwright.chromium.launch(executable_path=shutil.which("chromium")))

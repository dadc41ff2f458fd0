"""Two small scans, and the table that OCR would make of them."""

from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from sail_pdf.pages.made import write_made_table
from sail_pdf.pages.types import Word

SCANS = {
    "letters/orchard.pdf": ["The orchard gave forty crates of pears this year,", "and the press is ready for them."],
    "receipts/sideways.pdf": ["Received: twelve crates of pears.", "Paid in full."],
}


def draw_scan(path: Path, lines: list[str], sideways: bool) -> dict[str, Any]:
    """Save a picture of these lines as a PDF. Returns the row that OCR would make of it."""
    picture, font, words = Image.new("1", (600, 200), "white"), ImageFont.load_default(20), []
    for number, line in enumerate(lines, 1):
        x, y = 30.0, 40 * number
        for text in line.split():
            ImageDraw.Draw(picture).text((x, y), text, "black", font)
            length = font.getlength(text)
            word = Word(text, number, None, x, y, width=length, height=24, angle=0)
            if sideways:
                word = word._replace(x=200 - y - 24, y=x, width=24, height=length, angle=90)
            words.append(word)
            x += font.getlength(f"{text} ")
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.rotate(-90 if sideways else 0, expand=True).save(path)
    return {"path": path, "page": 1, "status": "ok", "source": "ocr", "text": "\n".join(lines), "words": words}


def write_sample_table(folder: Path) -> Path:
    rows = [draw_scan(folder / "scans" / name, lines, "sideways" in name) for name, lines in SCANS.items()]
    return write_made_table(folder / "pages", rows)

"""Two small scans, and the table that OCR would make of them."""

from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from sail_pdf.pages.made import write_made_table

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
            box = (200 - y - 24, x, 24, length, 90.0) if sideways else (x, y, length, 24, 0.0)
            sides = dict(zip(["x", "y", "width", "height", "angle"], map(float, box), strict=True))
            words.append({"text": text, "line": number, **sides})
            x += font.getlength(f"{text} ")
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.rotate(-90 * sideways, expand=True).save(path)
    return {"path": path, "page": 1, "status": "ok", "source": "ocr", "text": "\n".join(lines), "words": words}


def write_sample_table(folder: Path) -> Path:
    rows = [draw_scan(folder / "scans" / name, lines, "sideways" in name) for name, lines in SCANS.items()]
    return write_made_table(folder / "pages", rows)

"""A few smudged pages, and a table for them with made-up scores."""

import math
import textwrap
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFilter, ImageFont

from sail_pdf.pages.made import write_made_table

SAMPLE_TEXT = """The pear trees on the south wall flowered early this year and escaped the frost. We picked forty crates
in the second week of September, of which twelve went to the grocer at four shillings each. The rest are laid on
straw in the loft, where they should keep until the new year. The press needs a new screw before it can be used
again, and the smith has promised one by Friday. Two ladders were left out in the rain and must be mended."""


def draw_smudged(path: Path, smudge: float) -> dict[str, Any]:
    """Save a page with a stain of this strength. Returns a row for it, with made-up scores that fall with the blur."""
    picture, font = Image.new("RGB", (1200, 660), "#faf6ec"), ImageFont.load_default(34)
    words: list[dict[str, Any]] = []
    for number, line in enumerate(textwrap.wrap(SAMPLE_TEXT, 62), 1):
        x, y = 90, 25 + 62 * number
        for text in line.split():
            left, right = x - 4, x + round(font.getlength(text)) + 4
            box = left, y, right, y + 44
            blur = max(0, smudge * (1 - math.dist((x, y), (620, 330)) / (300 * smudge)))
            ImageDraw.Draw(picture).text((x, y), text, "#2b2622", font)
            picture.paste(picture.crop(box).filter(ImageFilter.GaussianBlur(4 * blur)), box)
            x += round(font.getlength(f"{text}  "))
            read = text.replace("e", "c").replace("m", "rn") if blur > 0.5 else text
            place = {"x": left / 2, "y": y / 2, "width": (right - left) / 2, "height": 22.0}
            words.append({"text": read, "line": number, "score": max(0.5, 0.99 - 0.4 * blur), **place})
    picture.save(path, resolution=144, quality=90)
    page = {"path": path, "page": 1, "source": "ocr", "text": "", "width": 600.0, "height": 330.0, "rotation": 0}
    return page | {"status": "ok", "confidence": sum(word["score"] for word in words) / len(words), "words": words}


def write_sample_table(folder: Path) -> Path:
    smudges = {"clean": 0.1, "thumbed": 0.6, "spotted": 0.9, "damp": 1.2, "flooded": 4}
    rows = [draw_smudged(folder / f"{name}.pdf", smudge) for name, smudge in smudges.items()]
    rows[-1] |= {"status": "unreadable", "confidence": None, "words": []}
    (folder / "locked.pdf").touch()
    rows.append({"path": folder / "locked.pdf", "status": "error", "error": "the file is locked"})
    return write_made_table(folder / "pages", rows)

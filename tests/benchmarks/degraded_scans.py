"""Turn typed pages into poor scans, each with its true text beside it.

    uv run tests/benchmarks/degraded_scans.py FOLDER OUT [--every 4]

Pages take turns at being a fax at 91 dpi, a fax of 204 by 98 dpi, a small JPEG, and a blurred and noisy photograph.
"""

import argparse
from itertools import cycle
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from sail_pdf.documents.pdf import Pdf
from sail_pdf.reading.ocr_choice import TUNED
from sail_pdf.reading.page import read_page

DPI = 300
KINDS = {"fax": (91, 91), "coarse": (204, 98), "jpeg": (96, 96), "photo": (150, 150)}


def degraded(picture, kind, chance):
    picture = picture.rotate(chance.uniform(-1.5, 1.5), Image.Resampling.BICUBIC, fillcolor=255)
    picture = picture.filter(ImageFilter.GaussianBlur(2.2 if kind == "photo" else 0.9))
    size = [side * dpi // DPI for side, dpi in zip(picture.size, KINDS[kind], strict=True)]
    shades = np.asarray(picture.resize(size, Image.Resampling.BOX), float)
    if kind == "photo":
        shades = 40 + shades * np.linspace(0.5, 0.8, size[0])
    shades += chance.normal(0, 3 if kind == "jpeg" else 8, shades.shape)
    return Image.fromarray(shades > 175 if kind in ("fax", "coarse") else shades.clip(0, 255).astype(np.uint8))


def main(folder, out, every):
    out.mkdir(parents=True, exist_ok=True)
    kinds, chance = cycle(KINDS), np.random.default_rng(0)
    files = {file.stem: Pdf(file.read_bytes()) for file in sorted(folder.glob("*.pdf"))}
    for name, number in [(name, n + 1) for name, pdf in files.items() for n in range(pdf.page_count())][::every]:
        with files[name].page(number) as page:
            if (row := read_page(page, "never", TUNED)).status == "ok" and len(row.text) > 500:
                picture = Image.fromarray(page.render(page.width * page.height * (DPI / 72) ** 2)).convert("L")
                file = out / f"{(kind := next(kinds))}-{name}-{number}.pdf"
                degraded(picture, kind, chance).save(
                    file, dpi=KINDS[kind], **({"quality": 35} if kind == "jpeg" else {})
                )
                file.with_suffix(".txt").write_text(row.text, encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--every", type=int, default=4, help="take every Nth page")
    main(**vars(parser.parse_args()))

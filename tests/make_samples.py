"""Make the OCR example's samples: texts written for this project, typeset and then aged like old scans.

uv run tests/make_samples.py
"""

import io

import numpy as np
import pypdfium2 as pdfium
from fpdf import FPDF
from PIL import Image, ImageDraw, ImageFilter

from support import SAMPLES

BOOK = """\
THE SALT ROAD
The old road left the marsh at a gate which no one
had troubled to shut for forty years. Carts had once
come this way by the hundred, each with its load of
grey salt under canvas, and the ruts they cut could
still be traced in the turf after a dry summer.
We followed them inland for most of the morning.
At the third milestone the ground began to rise, and
from the top of the bank we saw the drying pans laid
out behind us like the panes of a broken window.
A toll house stood there, roofless, with an ash tree
growing from the hearth. The board above its door
asked a penny for a horse and twopence for a wagon;
sheep, it added, might pass for nothing on Sundays.
47"""
NEWSPAPER = """\
NEW BRIDGE OPENED
The iron bridge at the lower ford
was opened to traffic on Tuesday,
eleven months after the floods
carried away the wooden one.
It has three spans of sixty feet,
and cost the county 4,200 pounds.
A steam roller was driven across
to prove the work, followed by the
town band and a flock of geese.
The ferry will continue to run
until the end of September."""
FARES = """\
TABLE OF FARES
Destination|Miles|Single|Return
Mill Quay|2|0.15|0.25
Heron Point|5|0.40|0.70
Long Reach|9|0.65|1.10
Outer Light|14|1.05|1.85
Children under twelve travel at half fare."""
HANDBILL = """\
GRAND AUTUMN FAIR
On the Common, Saturday 12 October
Ploughing match at nine o'clock
Prizes for cheese, honey and poultry
Lantern procession at dusk
Admission threepence. No dogs."""


def typeset(text, size, points, align="L"):
    pdf = FPDF(unit="pt", format=size)
    pdf.set_margins(30, 36)
    pdf.set_auto_page_break(False)
    pdf.add_page()
    for number, line in enumerate(text.splitlines()):
        pdf.set_font("times", "" if number else "B", points * (1 if number else 1.3))
        cells = line.split("|")
        for cell in cells:
            centred = number == 0 or line.isdigit()
            pdf.cell(pdf.epw / len(cells), points * 1.4, cell, align="C" if centred else align)
        pdf.ln(points * (1.4 if number else 2.4))
    return bytes(pdf.output())


def age(typeset_pdf, dpi, skew, random):
    with pdfium.PdfDocument(typeset_pdf) as document:
        page = document[0].render(dpi / 72).to_pil().convert("L")
    page = page.rotate(skew, Image.Resampling.BICUBIC, fillcolor=255)
    for x, y, radius in random.random((70, 3)) * (*page.size, dpi / 130):
        # A speck beside a word may or may not pass for a full stop, and the recorded output must not hang on that.
        if page.crop((x - dpi / 5, y - dpi / 12, x + dpi / 5, y + dpi / 12)).getextrema()[0] == 255:
            ImageDraw.Draw(page).circle((x, y), radius, fill=110)
    light = np.asarray(page.filter(ImageFilter.GaussianBlur(0.7))) / 255
    stains = np.asarray(Image.fromarray(random.uniform(0.9, 1, (7, 5)).astype("float32")).resize(page.size))
    shade = (0.18 + 0.82 * light) * stains + random.normal(0, 0.015, light.shape)
    Image.fromarray((shade.clip(0, 1)[..., None] * (244, 232, 204)).astype("uint8")).save(
        jpeg := io.BytesIO(), "JPEG", quality=55
    )
    return jpeg


def make(name, texts, size, points, dpi, skew, align="L", worn_off=""):
    random = np.random.default_rng(list(name.encode()))
    pdf = FPDF(unit="pt", format=size)
    for text in texts:
        pdf.add_page()
        pdf.image(age(typeset(text.removesuffix(worn_off), size, points, align), dpi, skew, random), 0, 0, *size)
    pdf.output(str(SAMPLES / f"{name}.pdf"))
    (SAMPLES / f"{name}.txt").write_text("\f".join(texts).replace("|", " "), encoding="utf-8")


if __name__ == "__main__":
    SAMPLES.mkdir(exist_ok=True)
    make("book", [BOOK, ""], (320, 340), 12, dpi=200, skew=0.6)
    make("newspaper", [NEWSPAPER], (190, 240), 9, dpi=200, skew=-1.0)
    make("fares", [FARES], (340, 210), 12, dpi=200, skew=0.4)
    make("handbill", [HANDBILL], (300, 200), 12, dpi=90, skew=1.5, align="C", worn_off=" No dogs.")
    (SAMPLES / "not-a-pdf.pdf").write_text("<html><body>Please sign in to download this file.</body></html>\n")

"""Made PDFs for the benchmarks of scale."""

import random

from fpdf import FPDF

WORDS = "the harbour ledger records each vessel berth fee morning pilot weather cargo invoice of and to in a".split()  # noqa: SIM905


def typed(path, pages):
    """A4 pages of 50 lines and about 4,000 characters, no two alike."""
    choose = random.Random(path.name).choices
    pdf = FPDF(unit="pt")
    pdf.set_font("times", size=11)
    for _ in range(pages):
        pdf.add_page()
        for line in range(50):
            pdf.text(60, 60 + 14.5 * line, " ".join(choose(WORDS, k=15)))
    path.parent.mkdir(parents=True, exist_ok=True)
    pdf.output(str(path))
    return path

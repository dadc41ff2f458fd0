"""Make the invoices that the docs show and query, and the README's picture of one.

uv run tests/make_invoices.py
"""

import pypdfium2 as pdfium

from drawn import drawn, paragraph, table, text
from support import ROOT, save

INVOICES = {
    "march": [("Berth, 12 nights", 12, 38.5), ("Pilot over the bar,\nin and out", 2, 410), ("Water", 3, 6.25)],
    "april": [("Berth, 30 nights", 30, 38.5), ("Crane, by the hour", 4, 95), ("Refund of deposit", 1, -200)],
}


def invoice(month, lines):
    rows = [[what, str(count), f"{price:,.2f}", f"{count * price:,.2f}"] for what, count, price in lines]
    total = ["Total", "", "", f"{sum(count * price for _, count, price in lines):,.2f}"]
    content = [
        text(40, 560, f"Harbour dues for {month.title()}", 17, "B"),
        *paragraph(40, 585, "These are the charges for your vessel at the northern quay, as the ledger has them.", 300),
        *table(40, 615, [["Item", "Count", "Price", "Amount"], *rows, total], [130, 50, 55, 65], "book"),
        text(40, 748, "How to pay", 12, "B"),
        text(46, 767, "\u2022 By transfer, within 30 days"),
        text(46, 781, "\u2022 In cash, at the harbour office"),
        text(175, 822, "Page 1", 8),
    ]
    return drawn(content, MediaBox=[0, 0, 380, 320])


def write_invoices(folder):
    return [save(folder / f"{month}.pdf", invoice(month, lines)) for month, lines in INVOICES.items()]


if __name__ == "__main__":
    with pdfium.PdfDocument(invoice("march", INVOICES["march"])) as pdf:
        pdf[0].render(2, grayscale=True).to_pil().save(ROOT / "docs" / "invoice.png", optimize=True)

"""Made invoices for the demo: three languages, one total that is wrong, and a letter that is no invoice."""

from pathlib import Path
from typing import NamedTuple

from fpdf import FPDF


class Sample(NamedTuple):
    sender: list[str]
    heading: list[str]
    table: list[str]  # with "|" between the cells


SAMPLES = {
    "chandler.pdf": Sample(
        ["Heron Point Chandlery Ltd", "4 Quay Road, Oban", "Tel 01631 496 000", "www.heronpointchandlery.example"],
        ["Invoice no. HP-2041", "Date: 14/03/2025", "Due date: 13/04/2025", "Your order: PO 7731"],
        [
            "Description|Quantity|Price|Amount",
            "Rope, 20 mm|40|25.00|1,000.00",
            "Shackles|10|5.50|55.00",
            "Returned lamp|1|(5.00)|(5.00)",
            "Subtotal|||1,050.00",
            "VAT 20%|||210.00",
            "Total|||£1,260.00",
        ],
    ),
    "seilerei.pdf": Sample(
        ["Seilerei Nordlicht GmbH", "Am Hafen 3, 24103 Kiel", "Tel 0431 000000", "www.seilerei-nordlicht.example"],
        ["Rechnung Nr. 2025-017", "Rechnungsdatum: 3. März 2025", "Bestellung: PO 7740"],
        [
            "Bezeichnung|Menge|Preis|Betrag",
            "Tauwerk|2|1.086,55|2.173,10",
            "Spleißarbeiten|3|42,30|126,90",
            "Summe netto|||2.300,00",
            "MwSt. 19 %|||437,00",
            "Gesamtbetrag|||2.737,00 EUR",
        ],
    ),
    "voilerie.pdf": Sample(
        ["Voilerie du Ponant SARL", "12 rue des Cordiers, 29200 Brest"],
        ["Facture n° F-031", "Date : 03/04/2025"],
        [
            "Désignation|Quantité|Prix|Montant",
            "Grand-voile|1|1 480,00|1 480,00",
            "Housse|2|60,00|120,00",
            "Total HT|||1 600,00",
            "TVA 20 %|||320,00",
            "Total TTC|||1 290,00 EUR",
        ],
    ),
    "letter.pdf": Sample(["Island Ferries Ltd"], ["14 March 2025", "We have paid all three invoices in total."], []),
}


def write_samples(folder: Path) -> Path:
    folder.mkdir(parents=True)
    for name, sample in SAMPLES.items():
        pdf = FPDF()
        pdf.add_page()
        for lines in (sample.sender, sample.heading):
            for number, line in enumerate(lines):
                pdf.set_font("helvetica", "" if number else "B", 10 if number else 13)
                pdf.cell(text=line, h=6, new_x="LMARGIN", new_y="NEXT")
            pdf.ln(10)
        if sample.table:
            with pdf.table(col_widths=(3, 1, 1, 2), text_align=("LEFT", "RIGHT", "RIGHT", "RIGHT")) as table:
                for line in sample.table:
                    table.row(line.split("|"))
        pdf.output(str(folder / name))
    return folder

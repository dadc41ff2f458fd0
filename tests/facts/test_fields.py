"""The fields of invoices and receipts, and when they are sure."""

import pytest
from facts.made import typed

from sail_pdf.core.errors import UsageError
from sail_pdf.facts.fields import NAMES, parse_own_fields, read_fields

ENGLISH = """
Heron Point Chandlery Ltd                    INVOICE
4 Quay Road, Oban PA34 4LW
Tel 01631 496 000                            Invoice no:     HP-2041
www.heronpoint.example                       Order date:     02/03/2025
                                             Invoice date:   14/03/2025
Bill to:                                     Due date:       13/04/2025
Island Ferries Ltd                           Your order:     PO 7731
1 Pier Street, Tarbert

Description              Qty      Price       Amount
Rope, 20 mm               40      25.00     1,000.00
Shackles                  10       5.00        50.00
                                Subtotal    1,050.00
                                VAT 20%       210.00
                                Total      £1,260.00
"""
GERMAN = """
Seilerei Nordlicht GmbH · Am Hafen 3 · 24103 Kiel

Inselfähren Möwe AG
Deichstraße 9
25938 Wyk

Rechnung
Rechnungsnummer      Kundennummer      Lieferdatum      Rechnungsdatum
RE-2025-017          40012             28.02.2025       03.03.2025

Pos   Bezeichnung         Menge     Einzelpreis      Gesamt
1     Tauwerk                 2        1.000,00    2.000,00 €
2     Seekarte                1           50,00       50,00 €
                          Summe netto              2.050,00 €
                          zzgl. 19 % MwSt.           380,00 €
                          zzgl. 7 % MwSt.              3,50 €
                          Gesamtbetrag             2.433,50 €
                          Anzahlung                 -400,00 €
                          Zahlbetrag               2.033,50 €
Zahlbar ohne Abzug bis 17.03.2025.
Seilerei Nordlicht GmbH      USt-IdNr. DE136695976      Förde Bank AG
"""
FRENCH = """
Voilerie du Ponant SARL                        Client :
12 rue des Cordiers                            Navettes de l'Iroise SAS
29200 Brest                                    3 quai Est
SIRET 123 456 789 00012                        29217 Le Conquet

Facture n° F2025/031 du 1er avril 2025
Date d'échéance : 1 mai 2025

Désignation             Qté       Prix HT       Montant HT
Grand-voile               1      1 480,00         1 480,00
                        Total HT                  1 480,00 €
                        TVA 20 %                    296,00 €
                        Total TTC                 1 776,00 €
"""
SPANISH = """
Efectos Navales Faro, S.L.                 FACTURA
Calle del Muelle 8, 36202 Vigo
CIF B00000000                              Nº de factura: A-118
                                           Fecha: 20 de mayo de 2025
Cliente:                                   Vencimiento: 19/06/2025
Transbordadores Cíes S.A.

Concepto             Cantidad     Precio      Importe
Ancla                       2     150,00       300,00

Base imponible       % IVA        Cuota IVA       Total factura
300,00               21 %         63,00           363,00 €
"""
RECEIPT = """
THE NET LOFT CAFE
9 Shore Street
Tel 01631 496 111
23/06/25 12:46
Soup               4.52
Bread              1.50
Tota1              6.02
Rounding          -0.02
TOTAL              6.00
CASH              10.00
CHANGE             4.00
"""


def fields_of(*texts, own=(), **options):
    pages = [typed(text, number, **options) for number, text in enumerate(texts, 1)]
    return {field.name: field for field in read_fields(pages, parse_own_fields(own))}


def sure_names(fields):
    return {name for name, field in fields.items() if field.sure}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ENGLISH, "Heron Point Chandlery Ltd|HP-2041|2025-03-14|2025-04-13|GBP|1050.00|210.00|1260.00"),
        (GERMAN, "Seilerei Nordlicht GmbH|RE-2025-017|2025-03-03|2025-03-17|EUR|2050.00|383.50|2433.50"),
        (FRENCH, "Voilerie du Ponant SARL|F2025/031|2025-04-01|2025-05-01|EUR|1480.00|296.00|1776.00"),
        (SPANISH, "Efectos Navales Faro, S.L.|A-118|2025-05-20|2025-06-19|EUR|300.00|63.00|363.00"),
    ],
    ids=["English", "German", "French", "Spanish"],
)
def test_an_invoice_gives_all_its_fields(text, expected):
    fields = fields_of(text)
    assert {name: field.value for name, field in fields.items()} == dict(zip(NAMES, expected.split("|"), strict=True))
    assert sure_names(fields) >= set(NAMES) - {"sender"}


def test_a_field_has_its_text_box_and_evidence():
    total = fields_of(ENGLISH)["total"]
    assert (total.text, total.page, total.x, total.y, total.width, total.height) == ("1,260.00", 1, 215, 196, 45, 10)
    assert total.why == "net 1050.00 plus tax 210.00 is the total"


def test_a_receipts_total_is_the_rounded_one_and_not_the_cash():
    fields = fields_of(RECEIPT, score=0.99)
    assert [fields[name].value for name in ("sender", "date", "total")] == ["THE NET LOFT CAFE", "2025-06-23", "6.00"]
    assert sure_names(fields) == {"date", "total"}


def test_a_label_with_its_own_amount_is_no_title_for_the_date_beneath():
    fields = fields_of("NET LOFT\nTOTAL   6.00\nCASH   6.00\nCHANGE DUE   0.00\n23/06/25")
    assert (fields["date"].value, fields["due_date"].value) == ("2025-06-23", None)


def test_the_sender_is_not_the_company_in_the_address_window():
    text = "Ada Kruse, Weg 1, 24103 Kiel\nInselfähren GmbH\nDeichstraße 9\n25938 Wyk\nRechnung 17\nSumme   80,00 €"
    assert fields_of(text)["sender"].value == "Ada Kruse"


@pytest.mark.parametrize(
    ("head", "sender"),
    [
        ("Oars, Rowlocks & Co.", "Oars, Rowlocks & Co."),
        ("HERON POINT SHIP\nCO. (UK) LTD", "HERON POINT SHIP CO. (UK) LTD"),
        ("ROPES &\nSHACKLES", "ROPES & SHACKLES"),
        ("paid by anna\nNET LOFT", "NET LOFT"),
        ("Welcome to The Net Loft", "Net Loft"),
    ],
)
def test_a_name_at_the_head_of_a_receipt(head, sender):
    assert fields_of(RECEIPT.replace("THE NET LOFT CAFE", head), score=0.99)["sender"].value == sender


def test_what_ocr_doubts_is_not_sure_unless_a_sum_confirms_it():
    assert sure_names(fields_of(RECEIPT, score=0.8)) == {"total"}


def test_sums_that_disagree_are_reported():
    fields = fields_of(ENGLISH.replace("1,260.00", "1,280.00"))
    assert (fields["total"].value, sure_names(fields) & {"net", "tax", "total"}) == ("1280.00", set())
    assert fields["total"].why == "the sums disagree: net 1050.00 plus tax 210.00 is 1260.00, not 1280.00"


def test_a_total_that_leaves_out_the_tax_on_its_net_disagrees():
    total = fields_of("INVOICE\nRope   100.00\nTotal excl. VAT   100.00\nVAT   20.00\nTotal due   100.00")["total"]
    assert (total.sure, total.why[:17]) == (False, "the sums disagree")


def test_a_total_to_which_something_unknown_is_added_is_not_sure():
    total = fields_of("INVOICE\nRep   60.00\nTjära   40.00\nTotal   100.00\nMoms   25.00\nAtt betala   125.00")["total"]
    assert (total.sure, total.why) == (False, "another total is printed too: 125.00")


def test_a_total_without_evidence_is_not_sure():
    total = fields_of("Invoice no. 12\nFor the season's work\nTotal   480.00")["total"]
    assert (total.value, total.sure) == ("480.00", False)


def test_shipping_and_discounts_stand_between_net_and_total():
    text = "INVOICE\nSubtotal    $200.00\nDiscount    -$20.00\nShipping    $15.00\nSales tax   $14.40\nTotal    $209.40"
    fields = fields_of(text)
    assert (fields["total"].value, fields["currency"].value) == ("209.40", "USD")
    assert sure_names(fields) == {"tax", "total"}


@pytest.mark.parametrize(
    ("more", "value", "sure"),
    [
        ("", "2025-04-03", False),
        ("Due date: 03/05/2025", "2025-04-03", False),
        ("Due date: 17/04/2025", "2025-04-03", True),
        ("Due date: 03/18/2025", "2025-03-04", True),
        ("Due date: 04/03/2025\nTerms: net 30 days", "2025-03-04", True),
    ],
)
def test_the_order_of_day_and_month_must_be_settled(more, value, sure):
    found = fields_of(f"INVOICE\nDate: 03/04/2025\n{more}\nTotal   €10.00")["date"]
    assert (found.value, found.sure) == (value, sure)


@pytest.mark.parametrize(
    "text",
    [
        ENGLISH.replace("INVOICE", "QUOTATION").replace("Invoice", "Quote"),
        GERMAN.replace("Rechnungs", "Angebots").replace("Rechnung", "Angebot"),
        "Dear Sir,\nYour invoice no. 2041 of 14 March 2025 has been paid.\nThe total was £1,260.00.",
        "Budget, 14 March 2025\nNet    100.00\nTax     20.00\nTotal   €120.00",
        "Invoices and how to pay them\nA guide, 14 March 2025",
        "",
    ],
)
def test_what_is_no_invoice_gives_no_sure_field(text):
    assert not sure_names(fields_of(text))


def test_a_file_of_several_invoices_gives_no_sure_field():
    assert not sure_names(fields_of(ENGLISH, ENGLISH.replace("HP-2041", "HP-2042")))


def embedded(**stated):
    return [{"kind": "invoice", "target": name, "text": text} for name, text in stated.items()]


def test_embedded_xml_settles_what_the_page_leaves_open():
    page = "Oars & Co.\nINVOICE\nDate: 03/04/2025\nTotal   $10.00"
    fields = fields_of(page, annotations=embedded(sender="Oars & Co.", date="2025-04-03", currency="CAD", total="10"))
    sure = {name: field.value for name, field in fields.items() if field.sure}
    assert sure == {"sender": "Oars & Co.", "date": "2025-04-03", "currency": "CAD", "total": "10.00"}


def test_embedded_xml_never_replaces_what_the_page_shows():
    fields = fields_of(ENGLISH, annotations=embedded(total="1050.00", number="X-1", sender="Island Ferries Ltd"))
    assert [(fields[name].value, fields[name].sure) for name in ("total", "number", "sender")] == [
        ("1260.00", False),
        ("HP-2041", False),
        ("Heron Point Chandlery Ltd", False),
    ]
    assert fields["total"].why == "the embedded XML disagrees: it says 1050.00"


@pytest.mark.parametrize(
    ("text", "definition", "value", "sure"),
    [
        (ENGLISH, "x=Bestellung,your order", "PO 7731", True),
        (ENGLISH, "x=Order date:date", "2025-03-02", True),
        (ENGLISH, "x=Bill to:", "Island Ferries Ltd", True),
        (ENGLISH, "x=Vessel", None, False),
        (GERMAN, "x=Kundennummer", "40012", True),
        (GERMAN, "x=Anzahlung:amount", "-400.00", True),
        (GERMAN, "x=USt-IdNr:vat", "DE136695976", True),
        ("IBAN: DE89 3704 0044 0532 0130 00 BIC X", "x=IBAN:iban", "DE89370400440532013000", True),
        ("IBAN: DE89 3704 0044 0532 0130 01", "x=IBAN:iban", "DE89370400440532013001", False),
        ("Vessel    Master    Port\nHeron     Kruse     Oban", "x=Vessel", "Heron", False),
        ("Vessel:\nMaster    Kruse", "x=Vessel", "Master", False),
        ("Reading ........ 4,512.5 kWh", "x=Reading:number", "4512.5", True),
        ("Kd.-Nr. 4711 Re.-Nr. 5", "x=Kd.-Nr.", "4711", True),
        ("Berth: 4\nBerth: 5", "x=Berth", "4", False),
        ("Weight: 1,234", "x=Weight:number", None, False),
        ("Vessel (a+b):   Heron", "x=Vessel (a+b)", "Heron", True),
        ("Every vessel must carry a lamp.", "x=Vessel", "must carry a lamp.", False),
    ],
)
def test_a_users_own_field(text, definition, value, sure):
    found = fields_of(text, own=[definition])["x"]
    assert (found.value, found.sure) == (value, sure)


def test_a_users_field_may_replace_one_of_ours():
    fields = fields_of(GERMAN, own=["total=Zahlbetrag"])
    assert (list(fields), fields["total"].value) == (list(NAMES), "2033.50")


@pytest.mark.parametrize("definitions", [["order"], ["=Order"], ["x="], ["x=Order:colour"], ["path=A"], ["x=A", "X=B"]])
def test_a_definition_that_makes_no_sense_is_refused(definitions):
    with pytest.raises(UsageError, match="--field"):
        parse_own_fields(definitions)

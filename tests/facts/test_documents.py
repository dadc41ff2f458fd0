"""Values and fields of real PDFs, typed and scanned, and what a file holds by name."""

import pikepdf
import pytest
from pikepdf import Name

from drawn import drawn, field, scanned, table, text
from sail_pdf.facts.fields import parse_own_fields, read_fields
from sail_pdf.facts.values import read_values
from sail_pdf.reading.document import read_document, reading_with

ROWS = [
    ["Description", "Quantity", "Price", "Amount"],
    ["Berth, by the night", "12", "38.50", "462.00"],
    ["Pilot over the bar", "2", "410.00", "820.00"],
    ["Water", "3", "6.25", "18.75"],
    ["Subtotal", "", "", "1,300.75"],
    ["VAT 20%", "", "", "260.15"],
    ["Total", "", "", "1,560.90"],
]
INVOICE = [
    text(50, 60, "Northern Quay Ltd", 14, "B"),
    text(50, 100, "Invoice no. 2041"),
    text(50, 115, "Date: 03/04/2025"),
    *table(50, 150, ROWS, [170, 70, 70, 80], "book"),
]
FACTUR_X = """<?xml version="1.0" encoding="UTF-8"?>
<rsm:CrossIndustryInvoice xmlns:rsm="urn:rsm" xmlns:ram="urn:ram" xmlns:udt="urn:udt">
  <rsm:ExchangedDocument><ram:ID>2041</ram:ID>
    <ram:IssueDateTime><udt:DateTimeString format="102">20250304</udt:DateTimeString></ram:IssueDateTime>
  </rsm:ExchangedDocument>
  <rsm:SupplyChainTradeTransaction>
    <ram:SellerTradeParty><ram:ID>7</ram:ID><ram:Name>Northern Quay Ltd</ram:Name></ram:SellerTradeParty>
    <ram:InvoiceCurrencyCode>GBP</ram:InvoiceCurrencyCode>
    <ram:SpecifiedTradeSettlementHeaderMonetarySummation>
      <ram:TaxTotalAmount currencyID="EUR">301.00</ram:TaxTotalAmount>
      <ram:TaxTotalAmount currencyID="GBP">260.15</ram:TaxTotalAmount>
      <ram:GrandTotalAmount>1650.90</ram:GrandTotalAmount>
    </ram:SpecifiedTradeSettlementHeaderMonetarySummation>
  </rsm:SupplyChainTradeTransaction>
</rsm:CrossIndustryInvoice>"""


def pages_of(data, ocr):
    return list(read_document(data, reading_with(ocr=ocr)))


def fields_of(data, *own, ocr="never"):
    return {found.name: found for found in read_fields(pages_of(data, ocr), parse_own_fields(own))}


@pytest.mark.parametrize("is_scanned", [False, True], ids=["typed", "scanned"])
def test_a_scan_gives_what_its_typed_page_gives(is_scanned):
    pages = pages_of(scanned(drawn(INVOICE)) if is_scanned else drawn(INVOICE), "auto")
    amounts = [value for value in read_values(pages) if value.column_labels == ["Amount"]]
    assert [(value.text, value.item, value.check) for value in amounts] == [
        (row[3], item, "checked") for row, item in zip(ROWS[1:], [1, 2, 3, None, None, None], strict=True)
    ]
    assert (amounts[0].x + amounts[0].width, amounts[0].y) == pytest.approx((435, 172), abs=7)
    found = {each.name: (each.value, each.sure) for each in read_fields(pages)}
    assert [found[name] for name in ("net", "tax", "total")] == [("1300.75", True), ("260.15", True), ("1560.90", True)]


def test_a_page_on_its_side_gives_the_same_fields():
    upright, turned = fields_of(drawn(INVOICE)), fields_of(drawn(INVOICE, Rotate=90))
    assert [found[:5] for found in turned.values()] == [found[:5] for found in upright.values()]


def with_attachment(content):
    def attach(pdf):
        pdf.attachments["factur-x.xml"] = pikepdf.AttachedFileSpec(pdf, content)

    return drawn(INVOICE, change=attach)


def test_factur_x_is_used_where_it_agrees_with_the_page():
    found = fields_of(with_attachment(FACTUR_X.encode()))
    assert [(found[name].value, found[name].sure) for name in ("sender", "date", "tax", "currency", "total")] == [
        ("Northern Quay Ltd", True),
        ("2025-03-04", True),
        ("260.15", True),
        (None, False),
        ("1560.90", False),
    ]
    assert found["total"].why == "the embedded XML disagrees: it says 1650.90"


@pytest.mark.parametrize("content", [b"", b"<cut", b'<?xml version="1.0" encoding="none"?><a/>', b"<other/>"])
def test_an_attachment_that_is_no_invoice_changes_nothing(content):
    assert fields_of(with_attachment(content)) == fields_of(drawn(INVOICE))


def test_a_form_field_is_found_by_its_name():
    widgets = [
        field(200, 90, 100, 14, FT=Name.Tx, T="form[0].Vessel_Name[0]", V="Heron"),
        field(200, 120, 100, 14, FT=Name.Tx, T="f2", V="1.250,50"),
        field(200, 150, 100, 14, FT=Name.Tx, T="pin", V="1234", Ff=1 << 13),
    ]
    data = drawn([text(50, 60, "Application for a berth")], annotations=widgets)
    found = fields_of(data, "vessel=Vessel name", "fee=f2:amount", "pin=PIN")
    assert [(found[name].value, found[name].sure) for name in ("vessel", "fee", "pin")] == [
        ("Heron", True),
        ("1250.50", True),
        (None, False),
    ]
    assert found["vessel"][5:] == (1, 200, 90, 100, 14)

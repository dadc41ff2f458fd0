"""Values that a file holds by name: its form fields, and the fields of an embedded Factur-X or ZUGFeRD invoice.

Whatever cannot be understood is left out. The caller holds the PDFium lock.
"""

import ctypes
import re
from collections.abc import Iterator
from xml.etree import ElementTree

import numpy as np
import pypdfium2.raw as pdfium_c

from .about import MOST_ANNOTATIONS, Annotation, name_of, tidy
from .calls import annotations_of, moved_boxes, outputs, plain, results, string
from .forms import NOT_SHOWN, tick_of, values_of

INVOICE_FILES = ("factur-x.xml", "zugferd-invoice.xml", "xrechnung.xml")
LARGEST_INVOICE = 20_000_000  # bytes
MOST_ATTACHMENTS_TRIED = 100
HEADER, SUMS = (
    ("ExchangedDocument", "HeaderExchangedDocument"),
    (
        "SpecifiedTradeSettlementHeaderMonetarySummation",
        "ApplicableSupplyChainTradeSettlement/SpecifiedTradeSettlementMonetarySummation",
    ),
)
# Where the Cross Industry Invoice keeps each field. The second of two places is that of ZUGFeRD 1.
PLACES = {
    "sender": ["SellerTradeParty/Name"],
    "number": [f"{header}/ID" for header in HEADER],
    "date": [f"{header}/IssueDateTime/DateTimeString" for header in HEADER],
    "due_date": ["SpecifiedTradePaymentTerms/DueDateDateTime/DateTimeString"],
    "currency": ["InvoiceCurrencyCode"],
    "net": [f"{sums}/TaxBasisTotalAmount" for sums in SUMS],
    "tax": [f"{sums}/TaxTotalAmount" for sums in SUMS],
    "total": [f"{sums}/GrandTotalAmount" for sums in SUMS],
}


def form_fields(page: int, form: int, to_view: np.ndarray) -> Iterator[Annotation]:
    """Each field that shows a value, with its name as the target."""
    with annotations_of(page) as annotations:
        for handle, subtype in annotations[:MOST_ANNOTATIONS]:
            if subtype != pdfium_c.FPDF_ANNOT_WIDGET or plain("FPDFAnnot_GetFlags")(handle) & NOT_SHOWN:
                continue
            name = string("FPDFAnnot_GetFormFieldName", form, handle) if form else ""
            name = name or string("FPDFAnnot_GetStringValue", handle, b"T")
            value = tidy(_shown_value(handle, form))
            if value and tidy(name):
                corners = moved_boxes(outputs("FPDFAnnot_GetRect", np.float32, 4, [handle]), to_view)
                left, top, right, bottom = np.round(corners, 2).tolist()[0]
                yield Annotation(
                    "field", value, tidy(name), (left, top, round(right - left, 2), round(bottom - top, 2))
                )


def _shown_value(handle: int, form: int) -> str:
    """A radio button stands for its choice, and only while it is chosen."""
    if form and plain("FPDFAnnot_GetFormFieldType")(form, handle) == pdfium_c.FPDF_FORMFIELD_RADIOBUTTON:
        is_chosen = plain("FPDFAnnot_IsChecked")(form, handle)
        return string("FPDFAnnot_GetFormFieldExportValue", form, handle) if is_chosen else ""
    return tick_of(handle, form) or ", ".join(values_of(handle, form))


def invoice_fields(document: int) -> Iterator[Annotation]:
    """The fields of the embedded invoice, with their names as the targets. Dates are in ISO form."""
    count = min(plain("FPDFDoc_GetAttachmentCount")(document), MOST_ATTACHMENTS_TRIED)
    attachments = results("FPDFDoc_GetAttachment", document, range(count))
    attachment = next((each for each in attachments if name_of(each).lower() in INVOICE_FILES), None)
    try:
        invoice = ElementTree.fromstring(_content_of(attachment).lstrip()) if attachment else None
    except (ElementTree.ParseError, ValueError, LookupError):  # the last two are for its encoding
        return
    if invoice is None:
        return
    currency = invoice.findtext(".//{*}InvoiceCurrencyCode", "").strip()
    for name, places in PLACES.items():
        found = [element for place in places for element in invoice.iterfind(".//{*}" + place.replace("/", "/{*}"))]
        # The tax may be given in a second currency too.
        texts = [tidy(element.text or "") for element in found if element.get("currencyID", currency) == currency]
        if texts and texts[0]:
            text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", texts[0]) if name.endswith("date") else texts[0]
            yield Annotation("invoice", text, name)


def _content_of(attachment: int) -> bytes:
    size = ctypes.c_ulong()
    plain("FPDFAttachment_GetFile")(attachment, None, 0, ctypes.byref(size))
    buffer = ctypes.create_string_buffer(size.value if size.value <= LARGEST_INVOICE else 0)
    plain("FPDFAttachment_GetFile")(attachment, buffer, len(buffer), ctypes.byref(size))
    return buffer.raw

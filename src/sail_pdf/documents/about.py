"""What a file says about itself: its title and the like, and its pages' notes, links and bookmarks.

Whatever cannot be understood is left out. The caller holds the PDFium lock.
"""

import ctypes
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
import pypdfium2.raw as pdfium_c

from .calls import moved_boxes, outputs, plain, results, string
from .forms import NOT_SHOWN
from .structure import Structure

MOST_ANNOTATIONS, MOST_ATTACHMENTS, LONGEST_TEXT = 2_000, 1_000, 10_000
LARGEST_XMP = 2_000_000  # bytes
DC, XMP, PDF = "{http://purl.org/dc/elements/1.1/}", "{http://ns.adobe.com/xap/1.0/}", "{http://ns.adobe.com/pdf/1.3/}"
FIELDS = {  # by its key in Info and in XMP
    "title": (b"Title", f"{DC}title"),
    "author": (b"Author", f"{DC}creator"),
    "subject": (b"Subject", f"{DC}description"),
    "created": (b"CreationDate", f"{XMP}CreateDate"),
    "producer": (b"Producer", f"{PDF}Producer"),
}
DATE = re.compile(
    r"(?:D:)?(\d{4})(?:-?(\d\d)(?:-?(\d\d)(?:[T ]?(\d\d)(?::?(\d\d)(?::?(\d\d))?)?)?)?)?(?:\.\d+)?"
    r" ?(?:Z[0':]*|([-+])(\d\d?)[':]?(\d\d)?'*)?"
)
OTHER_DATES = ("%a %b %d %H:%M:%S %Y", "%A, %B %d, %Y %I:%M:%S %p")  # as old producers wrote them
SHOWN_AS_TEXT = (pdfium_c.FPDF_ANNOT_FREETEXT, pdfium_c.FPDF_ANNOT_WIDGET, pdfium_c.FPDF_ANNOT_POPUP)


class Annotation(NamedTuple):
    kind: str
    text: str | None
    target: str | None
    box: tuple[float | None, ...] = (None,) * 4


def tidy(text: str) -> str | None:
    return " ".join(re.sub("[\x00-\x1f\ufeff]", " ", text[:LONGEST_TEXT]).split()) or None


def date_of(text: str) -> datetime | None:
    """One without a zone is taken as UTC."""
    for form in OTHER_DATES if text[:1].isalpha() and text[:2] != "D:" else ():
        with suppress(ValueError):
            return datetime.strptime(text, form).replace(tzinfo=UTC)
    with suppress(ValueError):
        if (match := DATE.fullmatch(text)) and 1800 < int(match[1]) < 2200:
            year, month, day, hour, minute, second = (int(own or (n < 3)) for n, own in enumerate(match.groups()[:6]))
            zone = timedelta(hours=int(match[8] or 0), minutes=int(match[9] or 0)) * (-1 if match[7] == "-" else 1)
            return datetime(year, month, day, hour, minute, second, tzinfo=UTC) - zone
    return None


def xmp_of(structure: Structure) -> dict[str, str]:
    """A property is an attribute, an element's text, or a list. Only the authors' list is more than translations."""
    found: dict[str, str] = {}
    with suppress(Exception):  # qpdf and expat have many ways to fail
        if (
            structure.catalogue_has("/Metadata")
            and len(data := structure.open().Root.Metadata.read_bytes()) < LARGEST_XMP
        ):
            for description in ElementTree.fromstring(data.strip(b"\0 \r\n")).iterfind(".//{*}RDF/{*}Description"):
                found |= description.attrib
                for own in description:
                    texts = [text.strip() for text in own.itertext() if text.strip()]
                    found[own.tag] = "; ".join(texts if own.tag == f"{DC}creator" else texts[:1])
    return found


def read_document(document: int, structure: Structure) -> dict[str, Any]:
    def understood(name: str, text: str) -> Any:
        return date_of(text.strip()) if name == "created" else tidy(text)

    found = {name: understood(name, string("FPDF_GetMetaText", document, key)) for name, (key, _) in FIELDS.items()}
    xmp = {} if all(found.values()) else xmp_of(structure)
    found = {name: found[name] or understood(name, xmp.get(key, "")) for name, (_, key) in FIELDS.items()}
    places = range(min(plain("FPDFDoc_GetAttachmentCount")(document), MOST_ATTACHMENTS))
    return found | {"attachments": list(map(name_of, results("FPDFDoc_GetAttachment", document, places)))}


def name_of(attachment: int | None) -> str:
    return (tidy(string("FPDFAttachment_GetName", attachment)) if attachment else None) or "unnamed"


def target_of(document: int, link: int) -> str | None:
    action = plain("FPDFLink_GetAction")(link)
    kind = plain("FPDFAction_GetType")(action) if action else pdfium_c.PDFACTION_GOTO
    if kind == pdfium_c.PDFACTION_GOTO:
        place = plain("FPDFLink_GetDest")(document, link)
        page = plain("FPDFDest_GetDestPageIndex")(document, place) + 1 if place else 0
        return f"#page={page}" if page else None
    buffer = ctypes.create_string_buffer(LONGEST_TEXT)
    if kind == pdfium_c.PDFACTION_URI:
        plain("FPDFAction_GetURIPath")(document, action, buffer, len(buffer))
    else:
        plain("FPDFAction_GetFilePath")(action, buffer, len(buffer))
    return tidy(buffer.value.decode(errors="replace"))


def describe(document: int, annotation: int, subtype: int) -> Annotation:
    if subtype == pdfium_c.FPDF_ANNOT_LINK:
        return Annotation("link", None, target_of(document, plain("FPDFAnnot_GetLink")(annotation)))
    if subtype == pdfium_c.FPDF_ANNOT_FILEATTACHMENT:
        return Annotation("attachment", name_of(plain("FPDFAnnot_GetFileAttachment")(annotation)), None)
    is_note = subtype not in SHOWN_AS_TEXT and not plain("FPDFAnnot_GetFlags")(annotation) & NOT_SHOWN
    return Annotation(
        "note", tidy(string("FPDFAnnot_GetStringValue", annotation, b"Contents")) if is_note else None, None
    )


def read_annotations(document: int, page: int, to_view: np.ndarray) -> Iterator[Annotation]:
    """Where there are too many, links give way."""
    handles = list(filter(None, results("FPDFPage_GetAnnot", page, range(plain("FPDFPage_GetAnnotCount")(page)))))
    try:
        found = zip(handles, results("FPDFAnnot_GetSubtype", handles), strict=True)
        kept = sorted(found, key=lambda own: own[1] == pdfium_c.FPDF_ANNOT_LINK)[:MOST_ANNOTATIONS]
        corners = outputs("FPDFAnnot_GetRect", np.float32, 4, [own for own, _ in kept]) if kept else np.zeros((0, 4))
        boxes = moved_boxes(corners, to_view)
        for (handle, subtype), (left, top, right, bottom) in zip(kept, np.round(boxes, 2).tolist(), strict=True):
            if (own := describe(document, handle, subtype)).text or own.target:
                yield own._replace(box=(left, top, round(right - left, 2), round(bottom - top, 2)))
    finally:
        results("FPDFPage_CloseAnnot", handles)

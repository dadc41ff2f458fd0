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

from .calls import annotations_of, moved_boxes, outputs, plain, results, string
from .damage import ignoring_damage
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


def date_in_words(text: str) -> datetime | None:
    for form in OTHER_DATES:
        with suppress(ValueError):
            return datetime.strptime(text, form).replace(tzinfo=UTC)
    return None


def date_of(text: str) -> datetime | None:
    """Parse a date as PDF, XMP or an old producer writes it. One without a zone is taken as UTC."""
    match = DATE.fullmatch(text)
    if not match:
        return date_in_words(text) if text[:1].isalpha() else None
    year, month, day, hour, minute, second, sign, zone_hours, zone_minutes = match.groups()
    if not 1800 < int(year) < 2200:
        return None
    zone = timedelta(hours=int(zone_hours or 0), minutes=int(zone_minutes or 0))
    try:
        day_began = datetime(int(year), int(month or 1), int(day or 1), tzinfo=UTC)
        local = day_began.replace(hour=int(hour or 0), minute=int(minute or 0), second=int(second or 0))
    except ValueError:
        return None
    return local + zone if sign == "-" else local - zone


def xmp_of(structure: Structure) -> dict[str, str]:
    """Return the properties in the file's XMP. A list holds translations, unless it is that of the authors."""
    found: dict[str, str] = {}
    with ignoring_damage():
        data = structure.open().Root.Metadata.read_bytes() if structure.catalogue_has("/Metadata") else b""
        if not 0 < len(data) < LARGEST_XMP:
            return found
        for description in ElementTree.fromstring(data.strip(b"\0 \r\n")).iterfind(".//{*}RDF/{*}Description"):
            found |= description.attrib
            for element in description:
                texts = [text.strip() for text in element.itertext() if text.strip()]
                found[element.tag] = "; ".join(texts if element.tag == f"{DC}creator" else texts[:1])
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
    if subtype in SHOWN_AS_TEXT or plain("FPDFAnnot_GetFlags")(annotation) & NOT_SHOWN:
        return Annotation("note", None, None)
    return Annotation("note", tidy(string("FPDFAnnot_GetStringValue", annotation, b"Contents")), None)


def read_annotations(document: int, page: int, to_view: np.ndarray) -> Iterator[Annotation]:
    """Yield a page's notes, attachments and links. Where there are too many, links give way."""
    with annotations_of(page) as annotations:
        links = [(handle, subtype) for handle, subtype in annotations if subtype == pdfium_c.FPDF_ANNOT_LINK]
        others = [(handle, subtype) for handle, subtype in annotations if subtype != pdfium_c.FPDF_ANNOT_LINK]
        kept = [*others, *links][:MOST_ANNOTATIONS]
        corners = outputs("FPDFAnnot_GetRect", np.float32, 4, [handle for handle, _ in kept])
        boxes = moved_boxes(corners, to_view).round(2).tolist()
        for (handle, subtype), (left, top, right, bottom) in zip(kept, boxes, strict=True):
            annotation = describe(document, handle, subtype)
            if annotation.text or annotation.target:
                yield annotation._replace(box=(left, top, round(right - left, 2), round(bottom - top, 2)))

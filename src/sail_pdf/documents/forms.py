"""The text that fields and typewriter notes show. The caller holds the PDFium lock."""

import ctypes
import html
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pypdfium2.raw as pdfium_c

from .calls import annotations_of, moved_boxes, outputs, plain, string

NOT_SHOWN = pdfium_c.FPDF_ANNOT_FLAG_HIDDEN | pdfium_c.FPDF_ANNOT_FLAG_NOVIEW
NEVER_PAINTED = (pdfium_c.FPDF_ANNOT_LINK, pdfium_c.FPDF_ANNOT_POPUP)
STAMPS = (pdfium_c.FPDF_ANNOT_STAMP, pdfium_c.FPDF_ANNOT_WATERMARK)
PUSH_BUTTON = 1 << 16
WRITES_TEXT = re.compile(r"(?:T[jJ]|Do|['\"])(?:\s|$)")  # operators in an appearance
TICKED, UNTICKED = "☒", "☐"


class Note(NamedTuple):
    """An annotation that is shown."""

    box: np.ndarray
    values: list[str]
    is_tick_box: bool
    size: float  # of its type; 0 if that is left to the viewer
    alignment: float  # 0 is left, 0.5 is centre and 1 is right
    is_stamp: bool
    place: int  # in the page's list of annotations
    may_show_more: bool  # than its values: only its appearance can tell


def number(annotation: int, key: bytes) -> float:
    value = ctypes.c_float()
    plain("FPDFAnnot_GetNumberValue")(annotation, key, ctypes.byref(value))
    return value.value


def tick_of(annotation: int, form: int) -> str:
    """Return the sign that a check box or a radio button shows, or nothing for another field."""
    kind = plain("FPDFAnnot_GetFormFieldType")(form, annotation) if form else -1
    is_button = string("FPDFAnnot_GetStringValue", annotation, b"FT") == "Btn"
    state = string("FPDFAnnot_GetStringValue", annotation, b"AS")
    if kind in (pdfium_c.FPDF_FORMFIELD_CHECKBOX, pdfium_c.FPDF_FORMFIELD_RADIOBUTTON):
        is_ticked = state != "Off" if state else plain("FPDFAnnot_IsChecked")(form, annotation)
    elif kind < 0 and (is_button or state) and not int(number(annotation, b"Ff")) & PUSH_BUTTON:
        is_ticked = (state or string("FPDFAnnot_GetStringValue", annotation, b"V")) not in ("", "Off")
    else:
        return ""
    return TICKED if is_ticked else UNTICKED


def values_of(annotation: int, form: int) -> list[str]:
    kind = plain("FPDFAnnot_GetFormFieldType")(form, annotation) if form else -1
    if kind < 0:  # merging or splitting a file often keeps its fields and drops its form
        is_text = plain("FPDFAnnot_GetValueType")(annotation, b"V") == pdfium_c.FPDF_OBJECT_STRING
        shown = is_text and not int(number(annotation, b"Ff")) & pdfium_c.FPDF_FORMFLAG_TEXT_PASSWORD
        return [string("FPDFAnnot_GetStringValue", annotation, b"V")] if shown else []
    masked = plain("FPDFAnnot_GetFormFieldFlags")(form, annotation) & pdfium_c.FPDF_FORMFLAG_TEXT_PASSWORD
    if masked or not pdfium_c.FPDF_FORMFIELD_COMBOBOX <= kind <= pdfium_c.FPDF_FORMFIELD_TEXTFIELD:
        return []
    labels = [  # the value of a list is only a code, such as DE for Germany
        string("FPDFAnnot_GetOptionLabel", form, annotation, option)
        for option in range(plain("FPDFAnnot_GetOptionCount")(form, annotation))
        if plain("FPDFAnnot_IsOptionSelected")(form, annotation, option)
    ]
    return labels or [string("FPDFAnnot_GetFormFieldValue", form, annotation)]


def text_of_note(annotation: int) -> str:
    """Return a typewriter note's plain text, or else its rich text without the tags."""
    if plain_text := string("FPDFAnnot_GetStringValue", annotation, b"Contents"):
        return plain_text
    rich_text = re.sub(r"</p>|<br\s*/?>", "\n", string("FPDFAnnot_GetStringValue", annotation, b"RC"))
    return html.unescape(re.sub(r"<[^<>]*>", "", rich_text))


def may_show_more(annotation: int, subtype: int, form: int, has_value: bool) -> bool:
    """Whether an annotation may draw text that is not its value: a formatted amount, a signature or a stamp."""
    if subtype == pdfium_c.FPDF_ANNOT_WIDGET:
        flags = max(0, plain("FPDFAnnot_GetFormFieldFlags")(form, annotation)) | int(number(annotation, b"Ff"))
        if flags & (PUSH_BUTTON | pdfium_c.FPDF_FORMFLAG_TEXT_PASSWORD):
            return False
        if has_value:  # the script that formats it is among the actions of the field, or of its parent
            return any(plain("FPDFAnnot_HasKey")(annotation, key) for key in (b"AA", b"Parent"))
    elif has_value or subtype not in (pdfium_c.FPDF_ANNOT_FREETEXT, *STAMPS):
        return False
    return bool(WRITES_TEXT.search(string("FPDFAnnot_GetAP", annotation, pdfium_c.FPDF_ANNOT_APPEARANCEMODE_NORMAL)))


def note_of(place: int, annotation: int, subtype: int, form: int, to_view: np.ndarray) -> Note:
    values, tick, size = [], "", ctypes.c_float()
    if subtype == pdfium_c.FPDF_ANNOT_FREETEXT:
        values = [text_of_note(annotation)]
    elif subtype == pdfium_c.FPDF_ANNOT_WIDGET:
        tick = tick_of(annotation, form)
        values = [tick] if tick else values_of(annotation, form)
        if form:
            plain("FPDFAnnot_GetFontSize")(form, annotation, ctypes.byref(size))
    values = [value for value in values if value.strip()]
    (box,) = moved_boxes(outputs("FPDFAnnot_GetRect", np.float32, 4, [annotation]), to_view)
    return Note(
        box,
        values,
        is_tick_box=bool(tick),
        size=size.value,
        alignment=min(max(number(annotation, b"Q"), 0), 2) / 2,
        is_stamp=subtype in STAMPS,
        place=place,
        may_show_more=not tick and may_show_more(annotation, subtype, form, has_value=bool(values)),
    )


def read_notes(page: int, form: int, to_view: np.ndarray) -> Iterator[Note]:
    with annotations_of(page) as annotations:
        for place, (annotation, subtype) in enumerate(annotations):
            if annotation and subtype not in NEVER_PAINTED and not plain("FPDFAnnot_GetFlags")(annotation) & NOT_SHOWN:
                yield note_of(place, annotation, subtype, form, to_view)

"""The text that fields and typewriter notes show. The caller holds the PDFium lock."""

import ctypes
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pypdfium2.raw as pdfium_c

from .calls import moved_boxes, outputs, plain, results, string

NOT_SHOWN = pdfium_c.FPDF_ANNOT_FLAG_HIDDEN | pdfium_c.FPDF_ANNOT_FLAG_NOVIEW
NEVER_PAINTED = (pdfium_c.FPDF_ANNOT_LINK, pdfium_c.FPDF_ANNOT_POPUP)
STAMPS = (pdfium_c.FPDF_ANNOT_STAMP, pdfium_c.FPDF_ANNOT_WATERMARK)
PUSH_BUTTON = 1 << 16
TICKED, UNTICKED = "☒", "☐"


class Note(NamedTuple):
    """An annotation that is shown."""

    box: np.ndarray
    values: list[str]
    is_tick_box: bool
    size: float  # of its type; 0 if that is left to the viewer
    alignment: float  # 0 is left, 0.5 is centre and 1 is right
    is_stamp: bool  # only looking tells what it says


def number(annotation: int, key: bytes) -> float:
    plain("FPDFAnnot_GetNumberValue")(annotation, key, ctypes.byref(value := ctypes.c_float()))
    return value.value


def tick_of(annotation: int, form: int) -> str:
    """A check box or a radio button shows the state that /AS names."""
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


def note_of(annotation: int, subtype: int, form: int, to_view: np.ndarray) -> Note:
    values, tick, size = [], "", ctypes.c_float()
    if subtype == pdfium_c.FPDF_ANNOT_FREETEXT:
        values = [string("FPDFAnnot_GetStringValue", annotation, b"Contents")]
    elif subtype == pdfium_c.FPDF_ANNOT_WIDGET:
        values = [tick] if (tick := tick_of(annotation, form)) else values_of(annotation, form)
        if form:
            plain("FPDFAnnot_GetFontSize")(form, annotation, ctypes.byref(size))
    (box,) = moved_boxes(outputs("FPDFAnnot_GetRect", np.float32, 4, [annotation]), to_view)
    alignment = min(max(number(annotation, b"Q"), 0), 2) / 2
    return Note(box, [value for value in values if value.strip()], bool(tick), size.value, alignment, subtype in STAMPS)


def read_notes(page: int, form: int, to_view: np.ndarray) -> Iterator[Note]:
    annotations = list(filter(None, results("FPDFPage_GetAnnot", page, range(plain("FPDFPage_GetAnnotCount")(page)))))
    try:
        for annotation, subtype in zip(annotations, results("FPDFAnnot_GetSubtype", annotations), strict=True):
            if subtype not in NEVER_PAINTED and not plain("FPDFAnnot_GetFlags")(annotation) & NOT_SHOWN:
                yield note_of(annotation, subtype, form, to_view)
    finally:
        results("FPDFPage_CloseAnnot", annotations)

"""The text that fields and typewriter notes show."""

import ctypes
from collections.abc import Callable
from typing import Any

import pypdfium2.raw as pdfium_c


def values_of(annotation: Any, form: Any) -> list[str]:
    """The text that a field or a typewriter note shows. The caller holds the PDFium lock."""

    def string(getter: Callable[..., int], *arguments: object) -> str:
        value = (ctypes.c_ushort * (getter(*arguments, None, 0) // 2))()
        getter(*arguments, value, ctypes.sizeof(value))
        return bytes(value).decode("utf-16-le", "ignore").rstrip("\0")

    subtype = pdfium_c.FPDFAnnot_GetSubtype(annotation)
    if subtype == pdfium_c.FPDF_ANNOT_FREETEXT:
        return [string(pdfium_c.FPDFAnnot_GetStringValue, annotation, b"Contents")]
    if subtype != pdfium_c.FPDF_ANNOT_WIDGET:
        return []
    kind = pdfium_c.FPDFAnnot_GetFormFieldType(form, annotation) if form else -1
    if kind < 0:  # merging or splitting a file often keeps its fields and drops its form
        pdfium_c.FPDFAnnot_GetNumberValue(annotation, b"Ff", flags := ctypes.c_float())
        is_text = pdfium_c.FPDFAnnot_GetValueType(annotation, b"V") == pdfium_c.FPDF_OBJECT_STRING
        shown = is_text and not int(flags.value) & pdfium_c.FPDF_FORMFLAG_TEXT_PASSWORD
        return [string(pdfium_c.FPDFAnnot_GetStringValue, annotation, b"V")] if shown else []
    masked = pdfium_c.FPDFAnnot_GetFormFieldFlags(form, annotation) & pdfium_c.FPDF_FORMFLAG_TEXT_PASSWORD
    if masked or not pdfium_c.FPDF_FORMFIELD_COMBOBOX <= kind <= pdfium_c.FPDF_FORMFIELD_TEXTFIELD:
        return []
    labels = [  # the value of a list is only a code, such as DE for Germany
        string(pdfium_c.FPDFAnnot_GetOptionLabel, form, annotation, option)
        for option in range(pdfium_c.FPDFAnnot_GetOptionCount(form, annotation))
        if pdfium_c.FPDFAnnot_IsOptionSelected(form, annotation, option)
    ]
    return labels or [string(pdfium_c.FPDFAnnot_GetFormFieldValue, form, annotation)]

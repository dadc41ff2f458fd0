"""A page's text as it is stored."""

import re

import pypdfium2 as pdfium


def shown_text(page: pdfium.PdfPage, layer: pdfium.PdfTextPage) -> str:
    """Return a page's text layer without what is cropped off. The two halves of a split spread share one."""
    text = layer.get_text_range(errors="ignore")  # drops half a surrogate pair, which Arrow cannot store
    if page.get_cropbox(fallback_ok=False) in (None, page.get_mediabox()):
        return text
    left, bottom, right, top = page.get_bbox()
    boxes = map(layer.get_rect, range(layer.count_rects()))
    if all(box[0] >= left and box[1] >= bottom and box[2] <= right and box[3] <= top for box in boxes):
        return text
    shown = ""  # sign by sign, because get_text_bounded runs the lines of a turned page together
    for index in range(layer.count_chars()):
        sign, box = chr(pdfium.raw.FPDFText_GetUnicode(layer, index)), layer.get_charbox(index)
        if sign.isspace() or (box[0] < right and box[1] < top and box[2] > left and box[3] > bottom):
            shown += sign
    shown = shown.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return re.sub(r"\s\s+", lambda gap: "\n" if "\n" in gap[0] else " ", shown)

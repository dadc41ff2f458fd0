"""The annotations that mark a page's words: links and strike-outs. The caller holds the PDFium lock."""

from typing import NamedTuple

import numpy as np
import pypdfium2.raw as pdfium_c

from .about import MOST_ANNOTATIONS, target_of
from .calls import annotations_of, moved, moved_boxes, outputs, plain
from .forms import NOT_SHOWN

MOST_LINES = 200  # that one annotation may mark


class Markup(NamedTuple):
    """Each box covers the marked words of one line."""

    link_boxes: np.ndarray
    link_targets: list[str]  # one for each box
    struck_boxes: np.ndarray


def marked_boxes(annotation: int, to_view: np.ndarray) -> np.ndarray:
    """Return the boxes of the lines that an annotation marks, or else its own rectangle."""
    count = min(plain("FPDFAnnot_CountAttachmentPoints")(annotation), MOST_LINES)
    if not count:
        return moved_boxes(outputs("FPDFAnnot_GetRect", np.float32, 4, [annotation]), to_view)
    points = outputs("FPDFAnnot_GetAttachmentPoints", np.float32, 8, annotation, range(count))
    corners = moved(points.reshape(-1, 4, 2), to_view)
    return np.concatenate([corners.min(axis=1), corners.max(axis=1)], axis=1)


def read_markup(document: int, page: int, to_view: np.ndarray) -> Markup:
    link_boxes, struck_boxes = [np.zeros((0, 4))], [np.zeros((0, 4))]
    targets: list[str] = []
    with annotations_of(page) as annotations:
        for annotation, subtype in annotations[:MOST_ANNOTATIONS]:
            if plain("FPDFAnnot_GetFlags")(annotation) & NOT_SHOWN:
                continue
            if subtype == pdfium_c.FPDF_ANNOT_STRIKEOUT:
                struck_boxes.append(marked_boxes(annotation, to_view))
            elif subtype == pdfium_c.FPDF_ANNOT_LINK:
                target = target_of(document, plain("FPDFAnnot_GetLink")(annotation))
                if target:
                    boxes = marked_boxes(annotation, to_view)
                    link_boxes.append(boxes)
                    targets += [target] * len(boxes)
    return Markup(np.concatenate(link_boxes), targets, np.concatenate(struck_boxes))

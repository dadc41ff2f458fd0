"""Which of a page's glyphs a person sees.

Geometry and colour clear nearly all text. What they leave in doubt is drawn with and without it, and the two compared.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import pypdfium2.raw as pdfium_c

from sail_pdf.layout.pairs import around, best_of_each, overlapping, shared_sides

from .calls import outputs, pdfium_lock, results
from .drawing import FILLED, IMAGE, PATH, RECTANGLE_POINTS, SHADING, STROKED, TEXT, Drawing, within
from .fonts import Fonts
from .glyphs import GLYPH, Lettering, read_glyphs
from .page import OpenPage

CLEAR_CONTRAST = 40  # shades out of 255; text that differs less from its ground is looked at
LEAST_CONTRAST = 8  # less than this, nobody sees
LOOK_SCALE, LOOK_PIXELS = 1.5, 4e6  # pixels to a point, and at most in all
THINNEST_COVER = 2.5  # points; a rule hides no letter
MOST_INK = 0.95  # of a text's box; paint that fills more was not clipped by its letters
WHITE = 255


class Typed(NamedTuple):
    shown: np.ndarray  # of GLYPH
    hidden: np.ndarray  # unseen on purpose, as a layer from OCR is: invisible, or beneath a picture
    lettering: Lettering


def paints(drawing: Drawing) -> np.ndarray:
    """Return the objects that can hide text, or be its ground."""
    objects = drawing.objects
    is_wide = (objects["box"][:, 2:] - objects["box"][:, :2]).min(axis=1) > THINNEST_COVER
    is_path = is_wide & (objects["kind"] == PATH)
    is_paint = (is_path & (objects["mode"] & FILLED > 0)) | np.isin(objects["kind"], (IMAGE, SHADING))
    strokes = np.flatnonzero(is_path & (objects["mode"] == STROKED) & (objects["points"] == 2))
    widths = outputs("FPDFPageObj_GetStrokeWidth", np.float32, 1, objects["handle"][strokes].tolist())[:, 0]
    is_paint[strokes] = widths > THINNEST_COVER  # as from a marker pen
    return np.flatnonzero(is_paint)


def meeting(texts: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the pairs in which the other box could hold a letter of the text."""
    text, other = overlapping(texts, others)
    thickness = (texts[text, 2:] - texts[text, :2]).min(axis=1)
    meets = shared_sides(texts[text], others[other]).min(axis=1) > 0.4 * thickness
    return text[meets], other[meets]


def doubts(page: OpenPage, texts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of these text objects: whether some of it may be unseen, and whether a picture is drawn over it."""
    objects, painted = page.drawing.objects, paints(page.drawing)
    written, is_doubtful = objects[texts], objects["is_doubtful"][texts].copy()
    text, paint = meeting(written["box"], page.drawing.painted_boxes(painted))
    paint = painted[paint]
    is_over = paint > texts[text]
    is_doubtful[text[is_over]] = True
    is_pictured = np.isin(np.arange(len(texts)), text[is_over & (objects["kind"][paint] == IMAGE)])
    is_doubtful[meeting(written["box"], np.array([note.box for note in page.notes]).reshape(-1, 4))[0]] = True

    # The ground is the last plain box that holds all the text, or else the paper, and whatever was drawn on that.
    text, paint = text[~is_over], paint[~is_over]
    ground = objects[paint]
    holds = (within(written["box"][text], ground["box"] + [-1, -1, 1, 1]) == written["box"][text]).all(axis=1)
    is_plain = (ground["kind"] == PATH) & (ground["points"] <= RECTANGLE_POINTS) & (ground["colour"][:, 3] == WHITE)
    floors = np.flatnonzero(holds & is_plain)
    floors = floors[best_of_each(text[floors], -paint[floors])]
    floor = np.full(len(texts), -1)
    floor[text[floors]] = paint[floors]
    colour, opacity = written["colour"][:, :3], written["colour"][:, 3] / WHITE
    is_doubtful |= (floor < 0) & ((WHITE - colour).max(axis=1) * opacity < CLEAR_CONTRAST)
    contrast = np.abs(ground["colour"][:, :3] - colour[text]).max(axis=1) * opacity[text]
    is_doubtful[text[(paint >= floor[text]) & (ground["kind"] == PATH) & (contrast < CLEAR_CONTRAST)]] = True
    return is_doubtful, is_pictured


def in_layers(boxes: np.ndarray) -> list[np.ndarray]:
    """Part the texts that lie on one another. Looked at together, the upper would vouch for the lower."""
    lower, upper = meeting(boxes, boxes)
    is_lower = np.isin(np.arange(len(boxes)), lower[lower < upper])
    return [layer for layer in (np.flatnonzero(is_lower), np.flatnonzero(~is_lower)) if len(layer)]


def changes_without(page: OpenPage, chosen: np.ndarray, area: np.ndarray, size: float) -> tuple[np.ndarray, float]:
    """Return the pixels of an area that change without some objects, and a scale that suits type of this size."""
    scale = min(LOOK_SCALE * max(1, 8 / size), (LOOK_PIXELS / np.prod(area[2:] - area[:2] + 1)) ** 0.5)
    whole = page.render_part(area, scale)
    with page.drawing.without(chosen):
        without = page.render_part(area, scale)
    differs = np.maximum(whole, without) - np.minimum(whole, without) >= LEAST_CONTRAST
    return differs[..., 0] | differs[..., 1] | differs[..., 2], scale


def are_painted_through(page: OpenPage, texts: np.ndarray) -> np.ndarray:
    """For each text that only clips, whether something that is drawn later shows the shapes of its letters."""
    objects, is_seen = page.drawing.objects, np.zeros(len(texts), bool)
    if not len(texts):
        return is_seen
    painted, boxes = paints(page.drawing), objects["box"][texts]
    clips = results("FPDFPageObj_GetClipPath", objects["handle"][painted].tolist())
    painted = painted[np.array(results("FPDFClipPath_CountPaths", clips), int) >= 0]  # those that have any clip
    text, paint = meeting(boxes, page.drawing.painted_boxes(painted))
    is_later = painted[paint] > texts[text]
    if not is_later.any():
        return is_seen
    area = within(around(boxes), np.array([0, 0, page.width, page.height]))
    size = float(np.median((boxes[:, 2:] - boxes[:, :2]).min(axis=1)))
    differs, scale = changes_without(page, np.unique(painted[paint[is_later]]), area, max(size, 1))
    pixels = (boxes * scale - np.tile(np.floor(area[:2] * scale), 2)).round().clip(0).astype(int)
    for index in np.unique(text[is_later]):
        left, top, right, bottom = pixels[index]
        patch = differs[top:bottom, left:right]
        is_seen[index] = patch.any() and patch.mean() < MOST_INK
    return is_seen


def makes_a_difference(page: OpenPage, owners: np.ndarray, glyphs: np.ndarray) -> np.ndarray:
    """For each glyph of these objects, whether the page looks different there without them."""
    area = within(around(glyphs["ink"]), np.array([0, 0, page.width, page.height]))
    differs, scale = changes_without(page, owners, area, float(np.median(glyphs["size"])))
    inset = 0.2 * (glyphs["ink"][:, 2:] - glyphs["ink"][:, :2])  # clear of its neighbours, and of a cover's edge
    corner = np.floor(area[:2] * scale)
    starts = np.floor((glyphs["ink"][:, :2] + inset) * scale - corner).clip(0).astype(int).tolist()
    ends = np.ceil((glyphs["ink"][:, 2:] - inset) * scale - corner).clip(1).astype(int).tolist()
    seen = np.array([differs[y:bottom, x:right].any() for (x, y), (right, bottom) in zip(starts, ends, strict=True)])
    seen[1:-1] |= seen[:-2] & seen[2:] & (glyphs["owner"][:-2] == glyphs["owner"][2:])  # its ink may miss its middle
    return seen


def read_typed(page: OpenPage) -> Typed:
    fonts_on = cache(lambda: page.structure.fonts_on(page.number))
    drawing, lettering = page.drawing, Lettering(Fonts(lambda name: fonts_on().get(name, [])))
    objects, texts = drawing.objects, drawing.of_kind(TEXT)

    def glyphs_of(owners: np.ndarray) -> np.ndarray:
        """Read these objects alone: PDFium drops a glyph that lies on its like, even if that one is covered."""
        if not len(owners):
            return np.zeros(0, GLYPH)
        with drawing.without(np.setdiff1d(texts, owners, assume_unique=True)):
            glyphs = read_glyphs(page.handle, drawing, page.to_view, lettering)
        centres, clips = (glyphs["ink"][:, :2] + glyphs["ink"][:, 2:]) / 2, objects["clip"][glyphs["owner"]]
        slack = 0.1 * glyphs["size"][:, None]  # a tight clip may cut the tail of a comma
        return glyphs[((centres + slack >= clips[:, :2]) & (centres - slack <= clips[:, 2:])).all(axis=1)]

    mode, is_clear = objects["mode"][texts], objects["colour"][texts, 3] == 0
    is_invisible = (mode == pdfium_c.FPDF_TEXTRENDERMODE_INVISIBLE) | (is_clear & (mode == 0))
    only_clips = mode == pdfium_c.FPDF_TEXTRENDERMODE_CLIP
    visible = texts[~is_invisible & ~only_clips]
    with pdfium_lock():
        is_invisible[only_clips] = ~are_painted_through(page, texts[only_clips])
        is_doubtful, is_pictured = doubts(page, visible)
        sure = np.union1d(visible[~is_doubtful], texts[only_clips & ~is_invisible])
        shown, hidden = [glyphs_of(sure)], [glyphs_of(texts[is_invisible])]
        doubtful = visible[is_doubtful]
        for layer in in_layers(objects["box"][doubtful]):
            glyphs = glyphs_of(doubtful[layer])
            if len(glyphs):
                seen = makes_a_difference(page, doubtful[layer], glyphs)
                shown.append(glyphs[seen])
                hidden.append(glyphs[~seen & np.isin(glyphs["owner"], visible[is_pictured])])
    return Typed(np.concatenate(shown), np.concatenate(hidden), lettering)

"""Find the style of typed words: their type, and whether a line strikes them out."""

import numpy as np

from sail_pdf.documents.drawing import Drawing
from sail_pdf.documents.fonts import Font
from sail_pdf.documents.page import OpenPage
from sail_pdf.documents.paths import pen_of
from sail_pdf.layout.graphics import Graphics
from sail_pdf.layout.pairs import overlapping
from sail_pdf.layout.words import BOLD, COLOURED, ITALIC, MATH, MONO

from .lines import Placed

LEAST_HUE = 50  # shades out of 255 between a colour's strongest and weakest channel
FILLED_AND_OUTLINED = 2  # the render mode with which bold is faked
# In ems above the baseline. An underline lies below the first, and an overline above the second.
LOWEST_STRIKE, HIGHEST_STRIKE = 0.15, 0.5
# In ems. A strike ends about where its text does, unlike a table's rule or a chart's grid that runs through text.
STRIKE_OVERHANG = 1.0
# Of a strike's length, this much must lie on letters: a rule may happen to pass through one label at each end.
LEAST_STRUCK = 0.4
THICKEST_STRIKE = 0.25  # ems; more is a marker pen
SAME_COLOUR = 60  # shades out of 255


def style_of_font(font: Font) -> int:
    flags = {BOLD: font.is_bold, ITALIC: font.is_italic, MONO: font.is_mono, MATH: font.is_math}
    return sum(flag for flag, applies in flags.items() if applies)


def type_styles(glyphs: np.ndarray, drawing: Drawing, fonts: list[Font]) -> np.ndarray:
    """Return the style that each glyph has from its font and from the way it is painted."""
    owners = drawing.objects[glyphs["owner"]]
    styles = np.array([style_of_font(font) for font in fonts])[glyphs["font"]]
    styles[owners["mode"] == FILLED_AND_OUTLINED] |= BOLD
    styles[glyphs["is_slanted"]] |= ITALIC
    styles[np.ptp(owners["colour"][:, :3], axis=1) > LEAST_HUE] |= COLOURED
    return styles


def crossings(placed: Placed, rules: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the pairs of a rule and a glyph in which the rule lies as a strike does. Both are turned level."""
    left, top, right, bottom = rules.T
    level = np.flatnonzero(bottom - top < 0.05 * (right - left))
    middle = (placed.start + placed.end) / 2
    highest, lowest = placed.base - HIGHEST_STRIKE * placed.size, placed.base - LOWEST_STRIKE * placed.size
    rule, glyph = overlapping(rules[level], np.stack([middle, highest, middle, lowest], axis=1))
    rule = level[rule]

    text_start, text_end = np.full(len(rules), np.inf), np.full(len(rules), -np.inf)
    overhang = STRIKE_OVERHANG * placed.size[glyph]
    np.minimum.at(text_start, rule, placed.start[glyph] - overhang)
    np.maximum.at(text_end, rule, placed.end[glyph] + overhang)
    on_letters = np.bincount(rule, (placed.end - placed.start)[glyph], len(rules))
    is_strike = (left >= text_start) & (right <= text_end)
    is_strike &= on_letters >= LEAST_STRUCK * (right - left)
    return rule[is_strike[rule]], glyph[is_strike[rule]]


def is_drawn_as_strike(rule: np.ndarray, glyph: np.void, drawing: Drawing) -> bool:
    """Whether a rule is thin, and over a glyph or in its colour. Lined paper and highlights are not."""
    pen = pen_of(drawing, rule)
    if pen is None or pen.width > THICKEST_STRIKE * glyph["size"]:
        return False
    colour = drawing.objects["colour"][glyph["owner"], :3]
    return bool(pen.order > glyph["owner"] or np.abs(pen.colour - colour).max() < SAME_COLOUR)


def are_struck(placed: Placed, glyphs: np.ndarray, page: OpenPage) -> np.ndarray:
    """Return for each placed glyph whether one of the page's rules, or a reviewer's mark, strikes it out."""
    is_struck, rules = np.zeros(len(placed), bool), page.graphics.rules
    for angle in (0, 90, 180, 270):
        along = np.flatnonzero(placed.angle == angle)
        if not len(along) or not len(rules):
            continue
        rule, glyph = crossings(placed[along], Graphics(rules).upright(angle, is_mirrored=False).rules)
        for number in np.unique(rule):
            crossed = along[glyph[rule == number]]
            is_struck[crossed] |= is_drawn_as_strike(rules[number], glyphs[placed.glyph[crossed[0]]], page.drawing)
    if len(page.markup.struck_boxes):
        ink = glyphs["ink"][placed.glyph]
        centres = (ink[:, :2] + ink[:, 2:]) / 2
        is_struck[overlapping(np.tile(centres, 2), page.markup.struck_boxes)[0]] = True
    return is_struck

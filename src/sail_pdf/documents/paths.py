"""The rules, shaded areas and shapes among a page's paths."""

from typing import NamedTuple

import numpy as np
import pypdfium2.raw as pdfium_c

from sail_pdf.layout.graphics import NOTHING, Graphics
from sail_pdf.layout.pairs import best_of_each, overlapping

from .calls import matrices, outputs, pdfium_lock, results
from .drawing import FILLED, PATH, SHADING, STROKED, Drawing, within

THICKEST_RULE = 3.2  # points
MOST_POINTS = 30_000  # on a page, the shortest paths first. The rest are maps and plots
MOST_AREAS = 6_000
LEAST_CONTRAST = 5  # shades out of 255


class Points(NamedTuple):
    place: np.ndarray
    kind: np.ndarray  # how the pen comes to it
    owner: np.ndarray


def points_of(drawing: Drawing, paths: np.ndarray) -> Points:
    objects = drawing.objects[paths]
    path = np.repeat(np.arange(len(paths)), objects["points"])
    numbers = np.arange(len(path)) - (np.cumsum(objects["points"]) - objects["points"])[path]
    with pdfium_lock():
        segments = results("FPDFPath_GetPathSegment", objects["handle"][path].tolist(), numbers.tolist())
        places = outputs("FPDFPathSegment_GetPoint", np.float32, 2, segments)
        kinds = np.array(results("FPDFPathSegment_GetType", segments), int)
        moves = matrices(outputs("FPDFPageObj_GetMatrix", np.float32, 6, objects["handle"].tolist()))
    moves = (moves @ np.array([frame.to_view for frame in drawing.frames])[objects["frame"]])[path]
    kinds[numbers == 0] = pdfium_c.FPDF_SEGMENT_MOVETO
    return Points(np.einsum("ni,nij->nj", places, moves[:, :2, :2]) + moves[:, 2, :2], kinds, paths[path])


def middle_lines(boxes: np.ndarray) -> np.ndarray:
    left, top, right, bottom = boxes.T
    x, y, is_level = (left + right) / 2, (top + bottom) / 2, right - left > bottom - top
    return np.where(is_level, [left, y, right, y], [x, top, x, bottom]).T


def sides_of(boxes: np.ndarray) -> np.ndarray:
    return boxes[:, [0, 1, 2, 1, 0, 3, 2, 3, 0, 1, 0, 3, 2, 1, 2, 3]].reshape(-1, 4)


def visible_edges(areas: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """Return the sides of filled boxes at which the colour changes. A thin box gives one line."""
    is_thin = (areas[:, 2:] - areas[:, :2]).min(axis=1) < THICKEST_RULE
    lines = np.concatenate([middle_lines(areas[is_thin]), sides_of(areas[~is_thin])])
    middles, is_level = (lines[:, :2] + lines[:, 2:]) / 2, lines[:, 1] == lines[:, 3]
    thin = slice(is_thin.sum())  # the lines that are whole areas
    step = np.where(is_level[:, None], [0.0, 1.0], [1.0, 0.0])
    step[thin] *= (areas[is_thin, 2:] - areas[is_thin, :2]) / 2 + 0.3
    probes = np.concatenate([middles - step, middles + step])
    probe, area = overlapping(np.tile(probes, 2), areas[~is_thin])
    top = best_of_each(probe, -area)
    seen = np.full((len(probes), 3), 255.0)
    seen[probe[top]] = colours[~is_thin][area[top]]
    before, after = np.split(seen, 2)
    contrast = np.abs(before - after).max(axis=1)
    contrast[thin] = np.maximum(contrast[thin], np.abs(before[thin] - colours[is_thin]).max(axis=1))
    return lines[contrast >= LEAST_CONTRAST]


def clipped(boxes: np.ndarray, clips: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the boxes within their clips, and for each whether anything is left."""
    boxes = within(boxes, clips)
    return boxes, (boxes[:, 2] >= boxes[:, 0]) & (boxes[:, 3] >= boxes[:, 1])


class Pen(NamedTuple):
    """How a rule was drawn."""

    order: int  # of its path among the page's objects
    colour: np.ndarray  # red, green and blue
    width: float  # roughly, in points


def pen_of(drawing: Drawing, rule: np.ndarray) -> Pen | None:
    """Return the pen of the smallest path that holds a rule."""
    paths = drawing.of_kind(PATH)
    boxes = drawing.objects["box"][paths]
    holds = (boxes[:, :2] <= rule[:2] + 1).all(axis=1) & (boxes[:, 2:] >= rule[2:] - 1).all(axis=1)
    if not holds.any():
        return None
    sides = (boxes[:, 2:] - boxes[:, :2])[holds]
    smallest = sides.sum(axis=1).argmin()
    order = int(paths[holds][smallest])
    path = drawing.objects[order]
    if not path["mode"] & STROKED:
        return Pen(order, path["colour"][:3], 0.0)  # a filled area is a rule only if it is thin
    with pdfium_lock():
        (colour,) = outputs("FPDFPageObj_GetStrokeColor", np.uint32, 4, [int(path["handle"])])
    # PDFium's box around a stroke is twice as thick as the stroke.
    return Pen(order, colour[:3], float(sides[smallest].min()) / 2 if path["points"] == 2 else 0.0)


def read_graphics(drawing: Drawing) -> Graphics:
    objects, paths = drawing.objects, drawing.of_kind(PATH)
    paths = paths[(objects["mode"][paths] > 0) & (objects["points"][paths] > 1)]
    if not len(paths):
        return Graphics()
    paths = paths[np.argsort(objects["points"][paths], kind="stable")]
    is_read = np.cumsum(objects["points"][paths]) <= MOST_POINTS
    unread = drawing.painted_boxes(np.concatenate([paths[~is_read], drawing.of_kind(SHADING)]))
    if not is_read.any():
        return Graphics(shapes=unread)
    place, kind, owner = points_of(drawing, np.sort(paths[is_read]))

    is_drawn = kind != pdfium_c.FPDF_SEGMENT_MOVETO
    steps = np.sort(np.stack([np.roll(place, 1, axis=0), place], axis=1), axis=1).reshape(-1, 4)
    sides = steps[:, 2:] - steps[:, :2]
    is_square = (kind == pdfium_c.FPDF_SEGMENT_LINETO) & (sides.min(axis=1) < 0.3 + 0.01 * sides.max(axis=1))
    is_stroke = is_square & (objects["mode"][owner] & STROKED > 0)
    strokes, is_left = clipped(steps[is_stroke], objects["clip"][owner[is_stroke]] + [-1, -1, 1, 1])

    firsts = np.flatnonzero(~is_drawn)  # of each figure that the pen draws without being lifted
    painters = objects[owner[firsts]]
    figures = np.concatenate([np.minimum.reduceat(place, firsts), np.maximum.reduceat(place, firsts)], axis=1)
    figures, is_shown = clipped(figures, painters["clip"])
    thickness = (figures[:, 2:] - figures[:, :2]).min(axis=1)
    step_lengths = np.where(is_drawn, sides.max(axis=1), 0)
    length, bent = np.add.reduceat(step_lengths, firsts), np.add.reduceat(np.where(is_square, 0, step_lengths), firsts)
    is_shape = (bent > 0.25 * length) & (thickness >= THICKEST_RULE)  # a box with round corners is still a box
    colour, opacity = painters["colour"][:, :3], painters["colour"][:, 3:] / 255
    is_area = is_shown & ~is_shape & (painters["mode"] & FILLED > 0) & (length > 0) & (opacity[:, 0] > 0)
    colours = 255 - (255 - colour) * opacity
    edges = visible_edges(figures[is_area], colours[is_area]) if 0 < is_area.sum() <= MOST_AREAS else NOTHING
    return Graphics(np.concatenate([strokes[is_left], edges]), np.concatenate([figures[is_shape & is_shown], unread]))

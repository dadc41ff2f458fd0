"""All that a page draws, in the order of drawing, with its forms opened. The caller holds the PDFium lock.

Boxes are left, top, right and bottom, in points from the top left of the page as a viewer shows it.
"""

import ctypes
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pypdfium2.raw as pdfium_c

from .calls import matrices, moved, moved_boxes, outputs, pdfium_lock, plain, results

TEXT, PATH, IMAGE = pdfium_c.FPDF_PAGEOBJ_TEXT, pdfium_c.FPDF_PAGEOBJ_PATH, pdfium_c.FPDF_PAGEOBJ_IMAGE
SHADING, FORM = pdfium_c.FPDF_PAGEOBJ_SHADING, pdfium_c.FPDF_PAGEOBJ_FORM
RECTANGLE_POINTS = 5
NEARLY_CLEAR = 26  # opacity out of 255
MOST_CLIP_POINTS = 40  # a clip with more is not measured, and so is checked by looking

OBJECT = np.dtype(
    [
        ("handle", np.int64),
        ("kind", np.int8),
        ("box", float, 4),
        ("clip", float, 4),  # around all that it may paint
        ("is_doubtful", bool),  # a layer, a shaped clip or a clear form may hide it
        ("colour", float, 4),  # of its fill: red, green, blue and opacity, up to 255
        ("mode", np.int8),  # text's render mode; for a path, 1 if it is filled plus 2 if it is stroked
        ("points", np.int32),  # of a path
        ("frame", np.int32),  # an index into `frames`
        ("span", np.int32),  # an index into `actual_texts`, or -1
    ]
)
FILLED, STROKED = 1, 2
LANGUAGE_ESCAPE = re.compile("\x1b[^\x1b]{1,4}\x1b")  # a text string may name its language between two escapes


class Frame(NamedTuple):
    """The page, or a form on it."""

    to_view: np.ndarray
    clip: np.ndarray
    is_doubtful: bool


class Drawing(NamedTuple):
    objects: np.ndarray  # of OBJECT
    frames: list[Frame]
    actual_texts: list[str]  # what stretches of glyphs claim to spell

    def of_kind(self, *kinds: int) -> np.ndarray:
        return np.flatnonzero(np.isin(self.objects["kind"], kinds))

    def painted_boxes(self, chosen: np.ndarray) -> np.ndarray:
        return within(self.objects["box"][chosen], self.objects["clip"][chosen])

    @contextmanager
    def without(self, chosen: np.ndarray) -> Iterator[None]:
        """Switch some objects off within the block, so that PDFium neither draws nor reads them."""
        handles = self.objects["handle"][chosen].tolist()
        with pdfium_lock():
            results("FPDFPageObj_SetIsActive", handles, 0)
        try:
            yield
        finally:
            with pdfium_lock():
                results("FPDFPageObj_SetIsActive", handles, 1)


def within(boxes: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Return the part of each box inside the bounds. If there is none, its sides have crossed."""
    return np.concatenate([np.maximum(boxes, bounds)[..., :2], np.minimum(boxes, bounds)[..., 2:]], axis=-1)


def mark_string(name: str, *arguments: object) -> str | None:
    length = ctypes.c_ulong()
    if not plain(name)(*arguments, None, 0, ctypes.byref(length)):
        return None
    buffer = ctypes.create_string_buffer(length.value)
    plain(name)(*arguments, buffer, len(buffer), ctypes.byref(length))
    return buffer.raw.decode("utf-16-le", "ignore").rstrip("\0")


@dataclass
class Walk:
    has_layers: bool
    frames: list[Frame] = field(default_factory=list)
    actual_texts: list[str] = field(default_factory=list)
    marks: dict[int, tuple[bool, int]] = field(default_factory=dict)  # whether it is a layer, and its span
    spelled: list[tuple[int, int]] = field(default_factory=list)  # objects, and their marks with an ActualText
    clips: dict[tuple[int, int], tuple[np.ndarray, bool]] = field(default_factory=dict)  # by frame and first point

    def objects_in(self, handles: list[int], frame: Frame) -> Iterator[np.ndarray]:
        found = np.zeros(len(handles), OBJECT)
        found["handle"], found["kind"] = handles, results("FPDFPageObj_GetType", handles)
        found["box"] = moved_boxes(outputs("FPDFPageObj_GetBounds", np.float32, 4, handles), frame.to_view)
        found["colour"] = outputs("FPDFPageObj_GetFillColor", np.uint32, 4, handles)
        found["clip"], found["is_doubtful"] = frame.clip, frame.is_doubtful
        found["frame"], found["span"] = len(self.frames), -1
        self.frames.append(frame)
        is_text, is_path = found["kind"] == TEXT, found["kind"] == PATH
        texts, paths = found["handle"][is_text].tolist(), found["handle"][is_path].tolist()
        found["mode"][is_text] = results("FPDFTextObj_GetTextRenderMode", texts)
        fill_rules, strokes = outputs("FPDFPath_GetDrawMode", np.int32, 2, paths).T
        found["mode"][is_path] = np.where(fill_rules, FILLED, 0) | np.where(strokes, STROKED, 0)
        found["points"][is_path] = results("FPDFPath_CountSegments", paths)
        self.add_clips(found, np.flatnonzero(~is_path))
        self.add_marks(found, np.flatnonzero(is_text | (found["kind"] == FORM)))

        start = 0
        for index in np.flatnonzero(found["kind"] == FORM).tolist():
            yield found[start:index]
            form, start = found[index], index + 1
            inside = results("FPDFFormObj_GetObject", handles[index], range(count_in(handles[index])))
            (matrix,) = matrices(outputs("FPDFPageObj_GetMatrix", np.float32, 6, [handles[index]]))
            is_doubtful = bool(form["is_doubtful"] or self.has_layers or form["colour"][3] < NEARLY_CLEAR)
            yield from self.objects_in(inside, Frame(matrix @ frame.to_view, form["clip"], is_doubtful))
        yield found[start:]

    def add_clips(self, found: np.ndarray, chosen: np.ndarray) -> None:
        clips = results("FPDFPageObj_GetClipPath", found["handle"][chosen].tolist())
        counts = np.array(results("FPDFClipPath_CountPaths", clips), int)
        for path in range(counts.max(initial=0)):
            clipped = np.flatnonzero(counts > path).tolist()
            handles = [clips[index] for index in clipped]
            keys = [(len(self.frames), first) for first in results("FPDFClipPath_GetPathSegment", handles, path, 0)]
            for key, clip in dict(zip(keys, handles, strict=True)).items():
                if key not in self.clips:
                    self.clips[key] = clip_box(clip, path, self.frames[-1])
            boxes, are_shaped = zip(*map(self.clips.__getitem__, keys), strict=True)
            found["clip"][chosen[clipped]] = within(np.array(boxes), found["clip"][chosen[clipped]])
            found["is_doubtful"][chosen[clipped]] |= np.array(are_shaped)

    def add_marks(self, found: np.ndarray, chosen: np.ndarray) -> None:
        counts = np.array(results("FPDFPageObj_CountMarks", found["handle"][chosen].tolist()), int)
        for depth in reversed(range(counts.max(initial=0))):  # the outermost has the last word
            marked = chosen[counts > depth]
            handles = found["handle"][marked].tolist()
            marks = results("FPDFPageObj_GetMark", handles, depth)
            for mark in dict.fromkeys(marks):
                if mark not in self.marks:
                    self.marks[mark] = self.read_mark(mark)
            is_layer, spans = np.array([self.marks[mark] for mark in marks]).T
            found["is_doubtful"][marked] |= is_layer > 0
            found["span"][marked[spans >= 0]] = spans[spans >= 0]
            self.spelled += [(handles[index], marks[index]) for index in np.flatnonzero(spans >= 0)]

    def read_mark(self, mark: int) -> tuple[bool, int]:
        is_layer = self.has_layers and mark_string("FPDFPageObjMark_GetName", mark) == "OC"
        text = actual_text(mark)
        if text is None:
            return is_layer, -1
        self.actual_texts.append(text)
        return is_layer, len(self.actual_texts) - 1


def actual_text(mark: int) -> str | None:
    """Return a mark's ActualText. It is fetched as bytes, because PDFium's decoding takes UTF-16 for UTF-8."""
    length, get = ctypes.c_ulong(), plain("FPDFPageObjMark_GetParamBlobValue")
    if not get(mark, b"ActualText", None, 0, ctypes.byref(length)):
        return None
    import pikepdf  # slow to import

    buffer = ctypes.create_string_buffer(length.value)
    get(mark, b"ActualText", buffer, len(buffer), ctypes.byref(length))
    return LANGUAGE_ESCAPE.sub("", str(pikepdf.String(buffer.raw)))


def count_in(form: int) -> int:
    return max(0, plain("FPDFFormObj_CountObjects")(form))


def clip_box(clip: int, path: int, frame: Frame) -> tuple[np.ndarray, bool]:
    """Return the box around one path of a clip, and whether the path is anything other than that box."""
    count = plain("FPDFClipPath_CountPathSegments")(clip, path)
    if not 0 < count <= MOST_CLIP_POINTS:
        return frame.clip, True
    segments = results("FPDFClipPath_GetPathSegment", clip, path, range(count))
    points = moved(outputs("FPDFPathSegment_GetPoint", np.float32, 2, segments), frame.to_view)
    is_square = count in (4, RECTANGLE_POINTS) and np.abs(np.diff(points, axis=0)).min(axis=1).max() < 0.5
    return np.concatenate([points.min(axis=0), points.max(axis=0)]), not is_square


def read_drawing(page: int, to_view: np.ndarray, size: tuple[float, float], has_layers: bool) -> Drawing:
    handles = results("FPDFPage_GetObject", page, range(plain("FPDFPage_CountObjects")(page)))
    walk = Walk(has_layers)
    objects = np.concatenate(list(walk.objects_in(handles, Frame(to_view, np.array([0, 0, *size]), False))))
    # PDFium would give an ActualText the place of its first glyph alone. Without the mark it gives every glyph.
    for handle, mark in walk.spelled:
        plain("FPDFPageObj_RemoveMark")(handle, mark)
    return Drawing(objects, walk.frames, walk.actual_texts)

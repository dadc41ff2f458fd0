"""Call PDFium for thousands of glyphs or objects at once. The caller holds the PDFium lock.

Handles are plain numbers here, and results land in arrays: pypdfium2's objects would cost more than the calls.
"""

import ctypes
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium_c

from sail_pdf.core.process import process_lock


def pdfium_lock() -> threading.RLock:
    """Return the process's lock. PDFium must never run in two threads at once, not even to close something."""
    return process_lock("pdfium")


@cache
def plain(name: str) -> Any:
    """Return one of PDFium's functions, with numbers for its pointers."""

    def as_number(kind: Any) -> Any:
        return ctypes.c_void_p if hasattr(kind, "contents") else kind

    function = getattr(pdfium_c, name)
    return ctypes.PYFUNCTYPE(as_number(function.restype), *map(as_number, function.argtypes))(address(function))


def address(pointer: Any) -> int:
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0


def results(name: str, *arguments: int | Iterable[int]) -> list[Any]:
    """Call a function for each of the values in the arguments. An argument that is a number goes to every call."""
    return list(map(plain(name), *(repeat(given) if isinstance(given, int) else given for given in arguments)))


def outputs(name: str, kind: type, width: int, *arguments: int | Sequence[int]) -> np.ndarray:
    """Call a function as `results` does, and return the row of numbers that it writes through its pointers."""
    count = max(len(given) for given in arguments if not isinstance(given, int))
    rows: np.ndarray = np.zeros((count, width), kind)
    first, step = rows.ctypes.data, width * rows.itemsize
    pointers = range(len(plain(name).argtypes) - len(arguments))
    results(name, *arguments, *(range(first + n * rows.itemsize, first + count * step, step) for n in pointers))
    return np.nan_to_num(rows.astype(float), copy=False, posinf=1e9, neginf=-1e9)


def string(name: str, *arguments: Any) -> str:
    """Return what a function writes in UTF-16 into a buffer, whose size it first tells."""
    function = plain(name)
    buffer = ctypes.create_string_buffer(function(*arguments, None, 0))
    function(*arguments, buffer, len(buffer))
    return buffer.raw.decode("utf-16-le", "ignore").rstrip("\0")


@contextmanager
def annotations_of(page: int) -> Iterator[list[tuple[int, int]]]:
    """Open a page's annotations, and yield the handle and the subtype of each. A damaged one has the handle 0."""
    places = range(plain("FPDFPage_GetAnnotCount")(page))
    handles = [handle or 0 for handle in results("FPDFPage_GetAnnot", page, places)]
    try:
        yield list(zip(handles, results("FPDFAnnot_GetSubtype", handles), strict=True))
    finally:
        results("FPDFPage_CloseAnnot", handles)


def matrices(rows: np.ndarray) -> np.ndarray:
    """Return PDF's six numbers as matrices by which a row of x, y and 1 is multiplied."""
    return np.concatenate([rows.reshape(-1, 3, 2), np.broadcast_to([[0], [0], [1]], (len(rows), 3, 1))], axis=2)


def moved(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return points @ matrix[:2, :2] + matrix[2, :2]


def moved_boxes(boxes: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Return the upright boxes around boxes that a matrix has moved. A box is the least x and y, then the greatest."""
    centres = moved((boxes[:, :2] + boxes[:, 2:]) / 2, matrix)
    halves = np.abs(boxes[:, 2:] - boxes[:, :2]) / 2 @ np.abs(matrix[:2, :2])
    return np.concatenate([centres - halves, centres + halves], axis=1)

"""Tune the models once for each user, and load them once for each process."""

import importlib.util
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np

from sail_pdf.core.cache import cache_folder, cached
from sail_pdf.core.process import once_per_process
from sail_pdf.core.runtime import load_onnxruntime
from sail_pdf.layout.scripts import CJK

from .tuning import body, head, in_int8, load_graph, serialise

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

# Names of files that come with RapidOCR, or absolute paths.
DETECTOR = "PP-OCRv6_det_small.onnx"
RECOGNISER = "PP-OCRv6_rec_small.onnx"
# Raise this with every change to how models are tuned, so that those in the cache are not used.
TUNING_VERSION = 1
# The recogniser was trained on lines 48 pixels high. Lines cut closer read nearly as well at 32.
QUICK_HEIGHT = 32
CAREFUL_HEIGHT = 48
# The signs that the recogniser tends to pass over, each in its forms.
SMALL_SIGNS = MINUS, POINT, PERCENT, SPACE = "-−–", ".", "%", " "


class Head(NamedTuple):
    """A last layer for the recogniser, and what its classes stand for. The first stands for no character."""

    session: "InferenceSession"
    characters: list[str]
    small_signs: list[list[int]]  # the classes of each of SMALL_SIGNS

    @staticmethod
    def of(session: "InferenceSession", characters: list[str]) -> "Head":
        classes = [[characters.index(sign) for sign in signs if sign in characters] for signs in SMALL_SIGNS]
        return Head(session, characters, classes)


class Models(NamedTuple):
    detector: "InferenceSession"
    quick_body: "InferenceSession"
    careful_body: "InferenceSession"
    alphabet_head: Head  # without CJK
    full_head: Head


def bundled(name: str) -> Path:
    """Return the path of one of RapidOCR's models, found without the second that it takes to import RapidOCR."""
    spec = importlib.util.find_spec("rapidocr")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("No module named 'rapidocr'", name="rapidocr")
    return Path(spec.origin).parent / "models" / name


def tune(detector: Path, recogniser: Path) -> dict[str, bytes]:
    graph = load_graph(recogniser)
    characters = ["", *graph.metadata["character"].splitlines(), " "]
    alphabet = [index for index, character in enumerate(characters) if not CJK.match(character)]
    return {
        "detector": serialise(load_graph(detector)),
        "quick_body": serialise(in_int8(body(graph, QUICK_HEIGHT))),
        "careful_body": serialise(body(graph, CAREFUL_HEIGHT)),
        "alphabet_head": serialise(head(graph, alphabet), input_rank=3),
        "full_head": serialise(head(graph, list(range(len(characters)))), input_rank=3),
        "characters": "\n".join(characters).encode(),
    }


def cache_file(*sources: Path) -> Path:
    """Every child process comes here, and a CRC tells the models apart in a fifth of the time of a hash."""
    checksums = "".join(f"{zlib.crc32(source.read_bytes()):08x}" for source in sources)
    return cache_folder() / f"reader-{TUNING_VERSION}-{checksums}.zip"


def tuned_files(detector: Path, recogniser: Path) -> dict[str, bytes]:
    return cached(cache_file(detector, recogniser), lambda: tune(detector, recogniser))


def open_session(model: bytes) -> "InferenceSession":
    onnxruntime = load_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the workers read a page each
    options.enable_mem_pattern = False  # it plans anew for each width of line
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def run(session: "InferenceSession", values: np.ndarray) -> np.ndarray:
    return session.run(None, {session.get_inputs()[0].name: values})[0]


def as_input(grey: np.ndarray) -> np.ndarray:
    return grey[None, None] / np.float32(127.5) - 1


def load_models() -> Models:
    cv2.setNumThreads(1)
    files = tuned_files(bundled(DETECTOR), bundled(RECOGNISER))
    characters = files.pop("characters").decode().split("\n")
    sessions = {name: open_session(model) for name, model in files.items()}
    return Models(
        sessions["detector"],
        sessions["quick_body"],
        sessions["careful_body"],
        Head.of(sessions["alphabet_head"], [character for character in characters if not CJK.match(character)]),
        Head.of(sessions["full_head"], characters),
    )


def shared_models() -> Models:
    """Return the process's one copy."""
    return once_per_process(f"reader {TUNING_VERSION} {DETECTOR} {RECOGNISER}", load_models)

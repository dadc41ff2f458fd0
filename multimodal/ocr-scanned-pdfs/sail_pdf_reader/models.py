"""Load the models once for each process."""

import importlib.util
import sys
import threading
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

import cv2

from .tuning import tune_detector, tune_recogniser

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

DETECTOR = "PP-OCRv6_det_small.onnx"
RECOGNISER = "PP-OCRv6_rec_small.onnx"
QUICK_HEIGHT = 32


class Models(NamedTuple):
    detector: "InferenceSession"
    quick: "InferenceSession"
    careful: "InferenceSession"
    characters: list[str]


def open_session(model: bytes) -> "InferenceSession":
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def load_models() -> Models:
    import onnx

    cv2.setNumThreads(1)
    folder = Path(importlib.util.find_spec("rapidocr").origin).parent / "models"
    quick = open_session(tune_recogniser(onnx.load(folder / RECOGNISER), QUICK_HEIGHT))
    careful = open_session(tune_recogniser(onnx.load(folder / RECOGNISER), 48))
    characters = ["", *quick.get_modelmeta().custom_metadata_map["character"].split("\n"), " "]
    return Models(open_session(tune_detector(onnx.load(folder / DETECTOR))), quick, careful, characters)


def shared_models() -> Models:
    shared = vars(sys.modules.setdefault("sail_pdf_reader_models", ModuleType("sail_pdf_reader_models")))
    with shared.setdefault("lock", threading.Lock()):
        if "models" not in shared:
            shared["models"] = load_models()
    return shared["models"]

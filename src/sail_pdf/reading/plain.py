"""RapidOCR as it comes, behind the readers' interface."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from sail_pdf.core.process import once_per_process
from sail_pdf.core.runtime import load_onnxruntime

PIXELS = 2e6  # A4 at 144 dpi; RapidOCR shrinks anything much larger


def load_rapidocr() -> Any:
    load_onnxruntime()  # before RapidOCR does
    from rapidocr import RapidOCR  # slow to import

    return RapidOCR(params={"Global.log_level": "critical", "EngineConfig.onnxruntime.intra_op_num_threads": 1})


def read_page(render: Callable[[float], np.ndarray]) -> tuple[list[dict[str, Any]], int]:
    """Read the lines from top to bottom, on a page that is taken to be upright."""
    picture = render(PIXELS)
    rapidocr = once_per_process("rapidocr", load_rapidocr)
    found = rapidocr(picture[..., ::-1].copy(), return_word_box=True, text_score=0)
    if not getattr(found, "txts", None):
        return [], 0
    lines = []
    for text, score, outline, pieces in zip(found.txts, found.scores, found.boxes, found.word_results, strict=False):
        across, down = outline[1] - outline[0]
        angle = math.degrees(math.atan2(down, across))
        words = []
        for word, word_score, corners in pieces:
            corners = np.array(corners) / picture.shape[1::-1]
            (x, y), (width, height) = corners.min(0).tolist(), np.ptp(corners, axis=0).tolist()
            box = {"x": x, "y": y, "width": width, "height": height}
            words.append({"text": word, "score": float(word_score), "angle": angle, **box})
        lines.append({"text": text, "score": float(score), "words": words})
    return lines, 0

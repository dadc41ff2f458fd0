"""Read one line: its characters, their scores and their places."""

from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np

from .ink import Cutting, count_strokes
from .models import QUICK_HEIGHT, Models

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

STEP = 8
STEPS_PER_STROKE = 0.9
MARGIN = 0.15
SQUEEZE = (0.55, 1.4)
SURE = 0.95


class Reading(NamedTuple):
    cutting: Cutting
    text: str
    scores: np.ndarray  # for each character
    columns: np.ndarray  # where in the cutting each character was seen

    @property
    def score(self) -> float:
        return float(self.scores.mean()) if self.text.strip() else 0.0


def recognise(
    session: "InferenceSession", characters: list[str], cutting: Cutting, height: int, density: float
) -> Reading:
    band = cutting.bottom - cutting.top
    margin = max(round(MARGIN * band), (round(0.6 * len(cutting.grey)) - band) // 2)
    grey = cutting.grey[max(0, cutting.top - margin) : cutting.bottom + margin]
    natural = grey.shape[1] * height / grey.shape[0] / STEP
    steps = max(3, round(np.clip(density * count_strokes(cutting) + 2, SQUEEZE[0] * natural, SQUEEZE[1] * natural)))
    shrinks = grey.shape[0] > height
    line = cv2.resize(grey, (steps * STEP, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)
    logits = session.run(None, {"x": line[None, None] / np.float32(127.5) - 1})[0][0]
    best = logits.argmax(axis=1)
    starts = np.flatnonzero((best != 0) & (best != np.r_[0, best[:-1]]))
    chosen = logits[starts]
    scores = 1 / np.exp(chosen - chosen.max(axis=1, keepdims=True)).sum(axis=1)
    return Reading(
        cutting, "".join(characters[index] for index in best[starts]), scores, (starts + 0.5) * grey.shape[1] / steps
    )


def read_quickly(models: Models, cutting: Cutting) -> Reading:
    return recognise(models.quick, models.characters, cutting, QUICK_HEIGHT, STEPS_PER_STROKE)


def read_again_if_unsure(models: Models, reading: Reading) -> Reading:
    if reading.score >= SURE:
        return reading
    return recognise(models.careful, models.characters, reading.cutting, 48, 1.3)

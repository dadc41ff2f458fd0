"""Read one line: its characters, their scores and their places."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

import cv2
import numpy as np

from sail_pdf.layout.scripts import CJK

from .ink import Cutting, count_strokes
from .models import CAREFUL_HEIGHT, QUICK_HEIGHT, SMALL_SIGNS, Head, Models, as_input, run

# The recogniser gives one character, or none, for each step of this many pixels. Its time goes with the steps.
STEP = 8
# On squeezed lines it is too ready to see none, so that choice loses this much from its logit.
BLANK_PENALTY = 1.0
# In line heights: no letter's ink lies further than this from where a letter was seen.
LETTER_REACH = 0.7
# A line in which less of the ink was read scores less in proportion.
COMPLETE = 0.9
# A line that scores less is tried with the CJK characters too.
ALPHABET_SCORE = 0.9
# A line that scores less is read again with care. Such lines are few, and hold most of the curable errors.
SURE_SCORE = 0.98
# A dash looks like the Chinese "one".
ONE = "一"


class Manner(NamedTuple):
    """How a line is scaled for the recogniser."""

    height: int
    margin: float  # above and below the letters, in line heights
    steps_per_stroke: float  # with too few, thin and doubled letters are lost
    least_width: float  # as a share of the width that keeps the letters' shapes


QUICK = Manner(QUICK_HEIGHT, 0.04, 1.0, 0.78)
CAREFUL = Manner(CAREFUL_HEIGHT, 0.15, 1.2, 0.85)


class LineReading(NamedTuple):
    cutting: Cutting
    text: str
    scores: np.ndarray  # for each character
    columns: np.ndarray  # where in the cutting each character was seen
    unread: float  # the share of the line's letters, by their ink, in which nothing was seen
    odds: np.ndarray  # for each step and each of SMALL_SIGNS: the odds of that sign against what was read there

    def odds_of(self, sign: str, left: float, right: float) -> float:
        """Return the highest odds of one of SMALL_SIGNS between two columns of the cutting."""
        step = self.cutting.grey.shape[1] / len(self.odds)
        steps = slice(max(0, int(left / step)), int(right / step) + 1)
        return float(self.odds[steps, SMALL_SIGNS.index(sign)].max(initial=0))

    @property
    def completeness(self) -> float:
        """What the scores are worth. The recogniser passes over scripts that it does not know, and is sure of it."""
        return min(1.0, (1 - self.unread) / COMPLETE)

    @property
    def score(self) -> float:
        return float(self.scores.mean()) * self.completeness if self.text.strip() else 0.0


def unread_share(cutting: Cutting, seen: np.ndarray) -> float:
    """Return the share of ink that is far from where characters were seen. Dots and underscores do not count."""
    weights = cutting.ink[cutting.top : cutting.bottom - cutting.height // 3].sum(axis=0)
    columns, places = np.arange(len(weights)), np.r_[-np.inf, seen, np.inf]
    following = np.searchsorted(places, columns)
    distances = np.minimum(places[following] - columns, columns - places[following - 1])
    return float(weights[distances > LETTER_REACH * cutting.height].sum() / max(1, weights.sum()))


def scale_line(cutting: Cutting, manner: Manner) -> np.ndarray:
    """Return the line as the recogniser is to see it: no wider than its letters need."""
    # A line of low letters only is not blown up to the height of one with tall ones.
    margin = max(round(manner.margin * cutting.height), (round(0.55 * len(cutting.grey)) - cutting.height) // 2)
    grey = cutting.grey[max(0, cutting.top - margin) : cutting.bottom + margin]
    natural = grey.shape[1] * manner.height / len(grey) / STEP
    wanted = manner.steps_per_stroke * count_strokes(cutting.ink) + 2
    steps = max(3, round(np.clip(wanted, manner.least_width * natural, 1.4 * natural)))
    method = cv2.INTER_AREA if len(grey) > manner.height else cv2.INTER_LINEAR
    return cv2.resize(grey, (steps * STEP, manner.height), interpolation=method)


def decode(head: Head, features: np.ndarray, cutting: Cutting) -> LineReading:
    """Take the likeliest class at each step; a run of one class is one character."""
    logits = run(head.session, features)[0]
    logits[:, 0] -= BLANK_PENALTY
    best = logits.argmax(axis=1)
    steps = np.flatnonzero(best)
    highest = logits.max(axis=1, keepdims=True)
    odds = np.stack([np.exp(logits[:, classes] - highest).sum(axis=1) for classes in head.small_signs], axis=1)
    if not len(steps):
        return LineReading(cutting, "", np.empty(0), np.empty(0), 1.0, odds)
    chances = 1 / np.exp(logits[steps] - highest[steps]).sum(axis=1)
    starts = np.flatnonzero((best != np.r_[0, best[:-1]])[steps])
    text = "".join(head.characters[index] for index in best[steps[starts]])
    centres = np.add.reduceat(steps + 0.5, starts) / np.diff(np.r_[starts, len(steps)])
    columns = centres * cutting.grey.shape[1] / len(best)
    unread = unread_share(cutting, columns[[not character.isspace() for character in text]])
    return LineReading(cutting, text, np.maximum.reduceat(chances, starts), columns, unread, odds)


def read_line(models: Models, cutting: Cutting, manner: Manner = QUICK) -> LineReading:
    """Read a line. The last layer is seven times quicker without CJK, which is tried only if that leaves doubt."""
    line = scale_line(cutting, manner)
    features = run(models.quick_body if manner is QUICK else models.careful_body, as_input(line))
    reading = decode(models.alphabet_head, features, cutting)
    if reading.unread or reading.score < ALPHABET_SCORE:
        fuller = decode(models.full_head, features, cutting)
        if CJK.search(fuller.text.replace(ONE, "")):
            return fuller
    return reading


def read_again_if_unsure(models: Models, reading: LineReading) -> LineReading:
    has_doubtful_dash = re.search(f"{CJK.pattern}[-–]{CJK.pattern}", reading.text)
    if reading.score >= SURE_SCORE and not has_doubtful_dash:
        return reading
    careful = read_line(models, reading.cutting, CAREFUL)
    # Stains and ornaments read differently each time, so doubt counts twice where the two readings differ.
    is_confirmed = np.zeros(len(careful.text), bool)
    for start, _, size in SequenceMatcher(None, careful.text, reading.text, autojunk=False).get_matching_blocks():
        is_confirmed[start : start + size] = True
    return careful._replace(scores=np.where(is_confirmed, careful.scores, careful.scores**2))

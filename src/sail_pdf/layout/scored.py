"""A page with the model's scores, from which its blocks are assembled."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .boxes import Box
from .model.features import describe
from .model.neighbours import NONE
from .model.network import KINDS, Scores, score
from .model.pieces import Pieces, propose
from .pairs import around
from .upright import UprightPage

LIKELY = 0.5
MOST_BEYOND_MARGIN = 40  # characters, such as those of a stamp
AREA_WEIGHT = 20  # in a vote on a block's kind, an area counts as a run of so many characters


class Links(NamedTuple):
    """Each pair of neighbours once, with the probability that they are in one block."""

    ones: np.ndarray
    others: np.ndarray
    strengths: np.ndarray


def links_of(scores: Scores) -> Links:
    """Two pieces that are each other's neighbour are scored from both ends, and get the mean."""
    count = len(scores.kinds)
    piece, side = np.nonzero(scores.neighbours != NONE)
    other = scores.neighbours[piece, side]
    pairs, places = np.unique(np.minimum(piece, other) * count + np.maximum(piece, other), return_inverse=True)
    return Links(pairs // count, pairs % count, np.bincount(places, scores.links[piece, side]) / np.bincount(places))


@dataclass
class ScoredPage:
    upright: UprightPage
    pieces: Pieces
    scores: Scores
    links: Links

    def vote(self, members: np.ndarray | list[int]) -> dict[str, float]:
        """The probability of each kind for some pieces together. A long run counts more than a short one."""
        lengths = self.pieces.lengths[members]
        weights = np.sqrt(np.where(lengths > 0, lengths, AREA_WEIGHT))
        return dict(zip(KINDS, (weights @ self.scores.kinds[members] / weights.sum()).tolist(), strict=True))

    def runs_of(self, members: np.ndarray) -> list[Box]:
        return [self.pieces.runs[piece] for piece in members if piece < len(self.pieces.runs)]

    def is_outermost(self, members: list[int]) -> bool:
        """Whether, on some side of these pieces, hardly any of the page's main text lies further out."""
        boxes, box = self.pieces.boxes, around(self.pieces.boxes[members])
        (left, top, right, bottom), (start, upper, end, lower) = boxes.T, box
        is_beyond = np.column_stack([bottom < upper, top > lower, left < end, right > start])
        lengths = np.where(self.scores.of("margin") < LIKELY, self.pieces.lengths, 0)
        lengths[members] = 0
        return bool((lengths @ is_beyond).min() <= MOST_BEYOND_MARGIN)

    def is_scanned(self, piece: int) -> bool:
        return self.upright.sheet.words[self.pieces.runs[piece].words[0]].score is not None


def score_page(page: UprightPage) -> ScoredPage | None:
    """Propose, describe and score. None if the page shows nothing."""
    pieces = propose(page)
    if not len(pieces):
        return None
    scores = score(describe(pieces, page))
    return ScoredPage(page, pieces, scores, links_of(scores))

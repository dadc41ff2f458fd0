"""A page with the model's scores, from which its blocks are assembled."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .boxes import Box
from .model.features import describe
from .model.neighbours import NONE, RIGHT
from .model.network import KINDS, PieceScores, score
from .model.pieces import Pieces, propose
from .upright import UprightPage
from .wording import PLAIN_BULLETS

LIKELY, SURELY_NOT = 0.5, 0.05
AREA_WEIGHT = 20  # in a vote on a block's kind, an area counts as a run of so many characters


class Links(NamedTuple):
    """Each pair of neighbours once, with the probability that they are in one block."""

    ones: np.ndarray
    others: np.ndarray
    strengths: np.ndarray


def links_of(scores: PieceScores) -> Links:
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
    scores: PieceScores
    links: Links

    def vote(self, members: np.ndarray | list[int]) -> dict[str, float]:
        """The probability of each kind for some pieces together. A long run counts more than a short one."""
        lengths = self.pieces.lengths[members]
        weights = np.sqrt(np.where(lengths > 0, lengths, AREA_WEIGHT))
        return dict(zip(KINDS, (weights @ self.scores.kinds[members] / weights.sum()).tolist(), strict=True))

    def runs_of(self, members: np.ndarray | list[int]) -> list[Box]:
        return [self.pieces.runs[piece] for piece in members if piece < len(self.pieces.runs)]

    def closing_words(self) -> frozenset[int]:
        """The last word of each typed run that surely shares no block with the run to its right, nor a table's row."""
        is_text = self.scores.of("table") + self.scores.of("contents") < SURELY_NOT
        is_text &= self.scores.of("margin") < LIKELY
        following = self.scores.neighbours[:, RIGHT]
        has_bullet = np.zeros(len(self.pieces), bool)
        has_bullet[: len(self.pieces.runs)] = [run.text[:1] in PLAIN_BULLETS for run in self.pieces.runs]
        is_heading = self.scores.of("heading") > LIKELY
        least = np.where(is_heading & is_heading[following], LIKELY, SURELY_NOT)
        is_unlinked = (self.scores.links[:, RIGHT] < least) | has_bullet[following]
        is_closed = self.pieces.is_run & (following != NONE) & is_unlinked
        closed = np.flatnonzero(is_closed & is_text & is_text[following]).tolist()
        return frozenset(self.pieces.runs[piece].words[-1] for piece in closed if not self.is_scanned(piece))

    def is_scanned(self, piece: int) -> bool:
        return self.upright.sheet.words[self.pieces.runs[piece].words[0]].score is not None


def score_page(page: UprightPage) -> ScoredPage | None:
    """Propose, describe and score. None if the page shows nothing."""
    pieces = propose(page)
    if not len(pieces):
        return None
    scores = score(describe(pieces, page))
    return ScoredPage(page, pieces, scores, links_of(scores))

"""A page with the model's scores, from which its blocks are assembled."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .boxes import Box, group_rows
from .model.features import describe
from .model.neighbours import NONE, RIGHT
from .model.network import KINDS, PieceScores, score
from .model.pieces import Pieces, propose
from .pairs import around
from .upright import UprightPage
from .wording import FOLIO, PLAIN_BULLETS

LIKELY, SURELY_NOT = 0.5, 0.05
HARDLY_MARGIN = 0.2  # a piece that is less likely to be a margin is main text
MARGIN_EDGE = 0.2  # of the page, within which a margin begins
MOST_IN_MARGIN = 3  # runs in a row; more are the cells of a table
MOST_BEYOND_MARGIN = 40  # characters, such as those of a stamp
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

    def may_be_margin(self, members: list[int]) -> bool:
        """Whether some pieces stand outside the main text: beside it, or above or below it in a row of their own."""
        left, top, right, bottom = self.pieces.boxes.T
        start, upper, end, lower = around(self.pieces.boxes[members])
        lengths = np.where(self.scores.of("margin") < HARDLY_MARGIN, self.pieces.lengths, 0)
        lengths[members] = 0
        paper = self.upright.paper
        to_edges = np.array([start, upper, -end, -lower]) - paper * [1, 1, -1, -1]
        is_at_edge = to_edges < MARGIN_EDGE * np.tile(paper[2:] - paper[:2], 2)
        if is_at_edge[0::2].any() and lengths.any() and min(lengths @ (left < end), lengths @ (right > start)) == 0:
            return True
        # A short page may have its number anywhere beneath its text, in the middle or at the right.
        is_folio = FOLIO.fullmatch(" ".join(run.text for run in self.runs_of(members)))
        if not is_at_edge[1::2].any() and not (is_folio and end > (paper[0] + paper[2]) / 2 - self.upright.em):
            return False
        is_level = self.pieces.is_run & (upper < (top + bottom) / 2) & ((top + bottom) / 2 < lower)
        widest_row = max(map(len, group_rows(self.runs_of(np.flatnonzero(is_level)))), default=0)
        has_own_row = not lengths[is_level].any() and widest_row <= MOST_IN_MARGIN
        return bool(has_own_row and min(lengths @ (bottom < upper), lengths @ (top > lower)) <= MOST_BEYOND_MARGIN)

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

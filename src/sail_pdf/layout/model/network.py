"""Score the pieces of a page with a small graph network: what each is, and which neighbours share its block."""

import io
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple, Protocol

import numpy as np

from sail_pdf.core.isolation.shipping import package_file

from .features import PageFeatures
from .neighbours import NONE

# An area that is no figure, such as a ground or a logo, counts as a paragraph.
KINDS = (
    *("paragraph", "heading", "item", "caption", "footnote", "margin"),
    *("code", "contents", "table", "figure", "formula"),
)
ROUNDS = 4  # in which pieces hear from their neighbours and groups
WEIGHTS = "layout/model/weights.npz"

Array = Any  # numpy's here, and PyTorch's in training, so that both run the very same `forward`


class Graph(Protocol):
    def of_neighbours(self, values: Array) -> Array:
        """For each piece and side, the neighbour's row of values, or zeros."""

    def of_groups(self, values: Array) -> Array:
        """For each piece and each of its groups, the mean of the members' rows."""


class PieceScores(NamedTuple):
    kinds: np.ndarray  # for each piece, the probability of each of KINDS
    links: np.ndarray  # for each piece and side, the probability that the neighbour is in the same block
    neighbours: np.ndarray

    def of(self, kind: str) -> np.ndarray:
        return self.kinds[:, KINDS.index(kind)]


class PageGraph:
    def __init__(self, description: PageFeatures) -> None:
        self.neighbours = description.neighbours
        count, self.ways = description.groups.shape
        keys = (description.groups * self.ways + np.arange(self.ways)).ravel()
        _, self.places, self.sizes = np.unique(keys, return_inverse=True, return_counts=True)
        self.members = np.argsort(keys, kind="stable") // self.ways
        self.places = self.places.reshape(count, self.ways)

    def of_neighbours(self, values: np.ndarray) -> np.ndarray:
        return np.vstack([values, np.zeros_like(values[:1])])[self.neighbours]  # NONE is the last row

    def of_groups(self, values: np.ndarray) -> np.ndarray:
        sums = np.add.reduceat(values[self.members], np.cumsum(self.sizes) - self.sizes)
        return (sums / self.sizes[:, None].astype(values.dtype))[self.places]


def forward(weights: Mapping[str, Array], features: Array, relations: Array, graph: Graph) -> tuple[Array, Array]:
    """The logits of each piece's kinds, and of its links."""
    count, sides = relations.shape[:2]

    def layer(name: str, values: Array) -> Array:
        return values @ weights[name] + weights[f"{name} bias"]

    def rectified(values: Array) -> Array:
        return values.clip(min=0)

    def normalised(values: Array) -> Array:
        return values * ((values * values).mean(axis=1, keepdims=True) + 1e-5) ** -0.5

    seen = layer("features", (features - weights["mean"]) * weights["scale"])
    state = layer("start", rectified(seen + relations.reshape(count, -1) @ weights["relations"]))
    for number in range(ROUNDS):
        known = normalised(state)
        message = layer(f"message {number}", known)
        heard = graph.of_neighbours(message).reshape(count, -1) @ weights[f"neighbours {number}"]
        pooled = graph.of_groups(message).reshape(count, -1) @ weights[f"groups {number}"]
        state = state + layer(f"update {number}", rectified(layer(f"own {number}", known) + heard + pooled))
    state = normalised(state)
    pairs = layer("asking", state).reshape(count, sides, -1) + graph.of_neighbours(state @ weights["asked"])
    links = (rectified(pairs + relations @ weights["pair"]) * weights["link"]).sum(axis=2) + weights["link bias"]
    return layer("kinds", state), links


@cache
def trained_networks() -> list[dict[str, np.ndarray]]:
    """The file has the weights of several networks, stacked along the first axis of each array."""
    with np.load(io.BytesIO(package_file(WEIGHTS))) as stored:
        stacked = {name: stored[name].astype(np.float32) for name in stored.files}
    return [{name: array[number] for name, array in stacked.items()} for number in range(len(stacked["mean"]))]


def score(description: PageFeatures) -> PieceScores:
    """The mean of what the networks say of each piece and link."""
    graph = PageGraph(description)
    logits = [forward(weights, description.features, description.relations, graph) for weights in trained_networks()]
    kinds, links = map(np.stack, zip(*logits, strict=True))
    odds = np.exp(kinds - kinds.max(axis=2, keepdims=True))
    strengths = np.where(description.neighbours == NONE, 0, (1 + np.tanh(links / 2).mean(axis=0)) / 2)
    return PieceScores((odds / odds.sum(axis=2, keepdims=True)).mean(axis=0), strengths, description.neighbours)

"""Fit the network's weights to examples, with PyTorch."""

from collections.abc import Callable, Iterator
from random import Random

import numpy as np
import torch
from torch.nn import functional

from sail_pdf.layout.model.neighbours import NONE, SIDES
from sail_pdf.layout.model.network import KINDS, ROUNDS, forward

from .examples import UNKNOWN, Example

FIRST_WIDTH, WIDTH, MESSAGE, PAIR = 96, 64, 24, 16
BATCH_PIECES = 700
LEARNING_RATE, WEIGHT_DECAY = 4e-3, 0.05
# Features are dropped and blurred, so that the network leans on no single trait of the made pages.
DROPPED, BLUR = 0.06, 0.12
LINK_WEIGHT = 2.0
KIND_WEIGHTS = {"heading": 2.5, "margin": 1.5, "caption": 1.5}  # rare, and short


class Batch:
    """Several pages as one graph."""

    def __init__(self, examples: list[Example]) -> None:
        features, relations, neighbours, groups = zip(*(example.description for example in examples), strict=True)
        sizes = np.array([len(rows) for rows in features])
        starts = np.repeat(np.cumsum(sizes) - sizes, sizes)[:, None]
        self.features, self.relations = (
            torch.from_numpy(np.concatenate(part)).float() for part in (features, relations)
        )
        self.allowed = torch.from_numpy(np.concatenate([example.allowed for example in examples]))
        self.links = torch.from_numpy(np.concatenate([example.links for example in examples]))
        all_neighbours, all_groups = np.concatenate(neighbours), np.concatenate(groups) + starts
        self.neighbours = torch.from_numpy(
            np.where(all_neighbours == NONE, sizes.sum(), all_neighbours + starts).ravel()
        )
        self.ways = all_groups.shape[1]
        _, places, counts = np.unique(
            (all_groups * self.ways + np.arange(self.ways)).ravel(), return_inverse=True, return_counts=True
        )
        self.places, self.counts = torch.from_numpy(places), torch.from_numpy(counts).float()[:, None]
        # A page counts by the root of its size, or large tables would be all that is learned.
        self.weights = torch.from_numpy(np.repeat(np.maximum(sizes, 30) ** -0.5, sizes)).float()

    def of_neighbours(self, values: torch.Tensor) -> torch.Tensor:
        return functional.pad(values, (0, 0, 0, 1)).index_select(0, self.neighbours).view(len(values), len(SIDES), -1)

    def of_groups(self, values: torch.Tensor) -> torch.Tensor:
        repeated = values[:, None].expand(-1, self.ways, -1).reshape(-1, values.shape[1])
        sums = values.new_zeros(len(self.counts), values.shape[1]).index_add(0, self.places, repeated)
        return (sums / self.counts).index_select(0, self.places).view(len(values), self.ways, -1)


def new_weights(examples: list[Example]) -> dict[str, torch.Tensor]:
    first, sides = examples[0].description, len(SIDES)
    biased = {"features": (first.features.shape[1], FIRST_WIDTH), "start": (FIRST_WIDTH, WIDTH)}
    biased |= {"kinds": (WIDTH, len(KINDS)), "asking": (WIDTH, sides * PAIR)}
    plain = {"relations": (first.relations[0].size, FIRST_WIDTH), "asked": (WIDTH, PAIR)}
    plain |= {"pair": (first.relations.shape[2], PAIR), "link": (sides, PAIR)}
    for number in range(ROUNDS):
        biased |= {
            f"message {number}": (WIDTH, MESSAGE),
            f"own {number}": (WIDTH, WIDTH),
            f"update {number}": (WIDTH, WIDTH),
        }
        plain |= {
            f"neighbours {number}": (sides * MESSAGE, WIDTH),
            f"groups {number}": (first.groups.shape[1] * MESSAGE, WIDTH),
        }
    weights = {name: torch.randn(shape) * 0.6 * shape[0] ** -0.5 for name, shape in (biased | plain).items()}
    weights |= {f"{name} bias": torch.zeros(shape[1]) for name, shape in biased.items()} | {
        "link bias": torch.zeros(sides)
    }
    for weight in weights.values():
        weight.requires_grad_()
    features = torch.from_numpy(np.concatenate([example.description.features for example in examples[::3]])).float()
    return weights | {"mean": features.mean(dim=0), "scale": 1 / features.std(dim=0).clamp(min=0.3)}


def batches_of(examples: list[Example], chance: Random) -> Iterator[list[Example]]:
    batch, pieces = [], 0
    for example in chance.sample(examples, len(examples)):
        batch.append(example)
        pieces += len(example.allowed)
        if pieces >= BATCH_PIECES:
            yield batch
            batch, pieces = [], 0


def loss_of(weights: dict[str, torch.Tensor], batch: Batch) -> torch.Tensor:
    # One draw serves a whole batch, since random numbers cost as much as the network does.
    kept = torch.rand(16, batch.features.shape[1]) > DROPPED
    blur = BLUR * torch.randn(61, batch.features.shape[1]) / weights["scale"]
    rows = torch.randint(16 * 61, (len(batch.features),))
    features = torch.where(kept[rows % 16], batch.features + blur[rows % 61], weights["mean"])
    kinds, links = forward(weights, features, batch.relations, batch)
    wrong = kinds.logsumexp(dim=1) - kinds.masked_fill(~batch.allowed, -1e4).logsumexp(dim=1)
    rarity = (
        batch.allowed.float() @ torch.tensor([KIND_WEIGHTS.get(kind, 1) for kind in KINDS]) / batch.allowed.sum(dim=1)
    )
    broken = functional.binary_cross_entropy_with_logits(links, (batch.links == 1).float(), reduction="none")
    broken = broken.masked_fill(batch.links == UNKNOWN, 0).mean(dim=1)
    return (batch.weights * (rarity * wrong + LINK_WEIGHT * broken)).sum() / batch.weights.sum()


def fit(examples: list[Example], epochs: int, seed: int, report: Callable[[str], None]) -> dict[str, np.ndarray]:
    """Train one network, and give its weights in half precision."""
    torch.manual_seed(seed)
    chance, weights = Random(seed), new_weights(examples)
    learned = [weight for weight in weights.values() if weight.requires_grad]
    rounds = [list(batches_of(examples, chance)) for _ in range(epochs)]
    optimiser = torch.optim.AdamW(learned, LEARNING_RATE, betas=(0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, sum(map(len, rounds)), pct_start=0.08, cycle_momentum=False
    )
    for epoch, batches in enumerate(rounds, 1):
        total = 0.0
        for batch in batches:
            optimiser.zero_grad()
            loss = loss_of(weights, Batch(batch))
            loss.backward()
            torch.nn.utils.clip_grad_norm_(learned, 1, foreach=True)
            optimiser.step()
            schedule.step()
            total += loss.item()
        report(f"Epoch {epoch} of {epochs}: loss {total / len(batches):.4f}")
    return {name: weight.detach().numpy().astype(np.float16) for name, weight in weights.items()}

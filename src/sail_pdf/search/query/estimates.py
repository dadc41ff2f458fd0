"""What the two halves of a clustered search share."""

from typing import NamedTuple

import numpy as np

NO_SLOTS = np.empty(0, np.int64)


class Moments(NamedTuple):
    """How a score is spread over the pages of the scope. The default leaves a score as it is."""

    mean: float = 0.0
    spread: float = 1.0
    least: float = 0.0


class Allowed(NamedTuple):
    """The pages that may be hits: those in `only`, or if it is None, all but those in `never`."""

    only: np.ndarray | None
    never: np.ndarray = NO_SLOTS

    def includes(self, slots: np.ndarray) -> np.ndarray:
        return ~np.isin(slots, self.never) if self.only is None else np.isin(slots, self.only)

    def among(self, slots: np.ndarray) -> "Allowed":
        return Allowed(slots[self.includes(slots)])

"""The flags of a query."""

from dataclasses import dataclass
from typing import NamedTuple

from sail_pdf.core.options import check_choice, check_number

from .ranking import SCORES

MOST_HITS = 10_000


class Scope(NamedTuple):
    """Which pages are searched."""

    paths: tuple[str, ...] = ()
    where: str | None = None
    distinct: bool = False
    exact: bool = False  # every one of them is scored, however large the index
    folders: tuple[str, ...] = ()  # literal beginnings of paths
    without: tuple[str, ...] = ()  # literal paths

    @property
    def is_narrowed(self) -> bool:
        return bool(self.paths or self.folders) or self.where is not None


@dataclass(frozen=True)
class Search:
    k: int
    mode: str
    scope: Scope
    passages: int
    rerank: bool
    literal: bool

    def __post_init__(self) -> None:
        check_number("-k", self.k, 1, MOST_HITS)
        check_number("--passages", self.passages, 1, MOST_HITS)
        check_choice("--mode", self.mode, SCORES)

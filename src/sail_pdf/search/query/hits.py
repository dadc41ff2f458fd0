"""What a search returns."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any
from urllib.parse import quote

from sail_pdf.core.storage import is_url


@dataclass(frozen=True)
class Hit:
    """A page, with the chunk that earned it its rank."""

    question: str
    rank: int
    score: float
    path: str
    file: str
    page: int
    chunk_id: str
    text: str
    passage: str = ""
    label: str | None = None
    heading: str | None = None
    boxes: list[dict[str, float]] = field(default_factory=list, hash=False)
    found_in: str = "text"
    title: str | None = None
    author: str | None = None
    created: datetime | None = None
    url: str = ""
    kept: dict[str, Any] = field(default_factory=dict, hash=False)
    also_in: list[str] = field(default_factory=list, hash=False)
    context: str | None = None


class Hits(list[Hit]):
    """A question's hits, with what the command would say about them."""

    def __init__(self, hits: Iterable[Hit] = (), notices: Iterable[str] = (), are_poor: bool = False) -> None:
        super().__init__(hits)
        self.notices, self.are_poor = list(notices), are_poor
        self.marks: list[list[tuple[int, int]]] = []  # for each hit, where its passage has the query's words


def url_of(path: str, page: int) -> str:
    """An address that opens a document at a page, whichever system its path comes from."""
    for local in (PurePosixPath(path), PureWindowsPath(path)):
        if local.is_absolute() and not is_url(path):
            return f"{local.as_uri()}#page={page}"
    return f"{quote(path, safe=':/')}#page={page}"

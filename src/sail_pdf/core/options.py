"""The options that all jobs take, checked before any work."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from .errors import UsageError
from .isolation.limits import MEGABYTES_VARIABLE, PAGE_MEGABYTES, Limits
from .process import usable_cores

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

Location = str | os.PathLike[str]
Locations = Location | Iterable[Location]
MOST_WORKERS = 10_000


def as_list(given: Locations | None) -> list[str]:
    """What a repeatable flag takes: one value or several."""
    return [os.fspath(value) for value in ([given] if isinstance(given, str | os.PathLike) else given or [])]


def check_number(flag: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, int) or not least <= value <= most:
        raise UsageError(f"{flag} must be a whole number from {least} to {most}")


def check_choice(flag: str, value: str, choices: Iterable[str]) -> None:
    if value not in choices:
        raise UsageError(f"{flag} must be one of {', '.join(choices)}, not {value!r}")


@dataclass(frozen=True)
class EngineOptions:
    workers: int
    remote: str | None = None
    spark: "SparkSession | None" = None


def engine_options(workers: int | None, remote: str | None, spark: "SparkSession | None") -> EngineOptions:
    workers = usable_cores() if workers is None else workers
    check_number("--workers", workers, 1, MOST_WORKERS)
    if remote is not None and not remote.startswith("sc://"):
        raise UsageError("--remote must look like sc://host:port")
    if remote and spark is not None:
        raise UsageError("give remote or spark, not both")
    return EngineOptions(workers, remote, spark)


@dataclass(frozen=True)
class DocumentOptions:
    passwords: tuple[str, ...] = field(repr=False)
    limits: Limits


def page_limits(page_seconds: float) -> Limits:
    if not isinstance(page_seconds, int | float) or not 0.001 <= page_seconds <= 1e9:
        raise UsageError("--page-seconds must be a number above 0")
    megabytes = os.environ.get(MEGABYTES_VARIABLE) or str(PAGE_MEGABYTES)
    if not megabytes.isdecimal() or not int(megabytes):
        raise UsageError(f"{MEGABYTES_VARIABLE} must be a whole number above 0")
    return Limits(page_seconds, int(megabytes))


def document_options(password: str | Iterable[str] | None, page_seconds: float) -> DocumentOptions:
    passwords = filter(None, [os.environ.get("SAIL_PDF_PASSWORD"), *as_list(password)])
    return DocumentOptions(tuple(passwords), page_limits(page_seconds))

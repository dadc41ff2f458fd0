"""The time and memory that a page may take, and the words for a page that took more."""

import re
from typing import NamedTuple

from ..errors import Fault

PAGE_SECONDS = 60
PAGE_MEGABYTES = 1_000
MEGABYTES_VARIABLE = "SAIL_PDF_PAGE_MEGABYTES"

# What a child process can be doing. Each has a clock of its own.
DOCUMENT, OCR, STORAGE, STARTING = "reading", "OCR", "fetching", "starting"
OCR_SECONDS = 600  # at least; ours needs some 20 for a broadsheet, but a large model may be far slower
OCR_MEMORY_FACTOR = 4  # room for the models
WAITING_SECONDS = 600  # for one answer of the store, or for the imports

STOPPED = re.compile(rf"({DOCUMENT}|{OCR}) (?:was stopped at its limit of ([\d.]+) (seconds|MB)|crashed)")


class OverLimit(Fault):
    """A crash, a hang or a runaway."""

    kind = "limit"


class Limits(NamedTuple):
    seconds: float = PAGE_SECONDS
    megabytes: float = PAGE_MEGABYTES

    def of(self, phase: str) -> "Limits":
        if phase == DOCUMENT:
            return self
        seconds = max(OCR_SECONDS, self.seconds) if phase == OCR else WAITING_SECONDS
        return Limits(seconds, OCR_MEMORY_FACTOR * self.megabytes)

    def would_repeat(self, error: str | None) -> bool:
        """Whether a stored error is a crash, or a limit that has not been raised since. Trying again would waste it."""
        stopped = STOPPED.match(error or "")
        if not stopped or not stopped[2]:
            return bool(stopped)
        limits = self.of(stopped[1])
        return (limits.seconds if stopped[3] == "seconds" else limits.megabytes) <= float(stopped[2])


def over_time(phase: str, limits: Limits) -> str:
    return f"{phase} was stopped at its limit of {limits.of(phase).seconds:.12g} seconds: --page-seconds raises it"


def over_memory(phase: str, limits: Limits) -> str:
    megabytes = limits.of(phase).megabytes
    return f"{phase} was stopped at its limit of {megabytes:.12g} MB of memory: {MEGABYTES_VARIABLE} raises it"


def crashed(phase: str, how: str) -> str:
    return f"{phase} crashed ({how})"

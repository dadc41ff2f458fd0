"""The time and memory that a page may take, and the words for a page that took more."""

from typing import NamedTuple

from ..errors import Fault, FileChanged, StorageFault

PAGE_SECONDS = 60
PAGE_MEGABYTES = 1_000
MEGABYTES_VARIABLE = "SAIL_PDF_PAGE_MEGABYTES"

# What a child process can be doing. Each has a clock of its own.
DOCUMENT, OCR, STORAGE, STARTING = "reading", "OCR", "fetching", "starting"
WHOLE_DOCUMENT = "working on the whole document"  # which no limit for one page fits
OCR_SECONDS = 600  # at least; ours needs some 20 for a broadsheet, but a large model may be far slower
OCR_MEMORY_FACTOR = 4  # room for the models
WAITING_SECONDS = 600  # for one answer of the store, or for the imports

TIME_LIMIT, MEMORY_LIMIT, CRASH = "time_limit", "memory_limit", "crash"
OCR_TIME_LIMIT, OCR_MEMORY_LIMIT = "ocr_time_limit", "ocr_memory_limit"
LIMIT_KINDS = (TIME_LIMIT, MEMORY_LIMIT, OCR_TIME_LIMIT, OCR_MEMORY_LIMIT, CRASH)
KILLED = "killed"
FAULT_KINDS = (*LIMIT_KINDS, KILLED, StorageFault.kind, FileChanged.kind)  # they say nothing about a file's content


class OverLimit(Fault):
    """A crash, a hang or a runaway."""

    def __init__(self, message: str, kind: str = CRASH, limit: float | None = None) -> None:
        super().__init__(message)
        self.kind, self.limit = kind, limit


class Limits(NamedTuple):
    seconds: float = PAGE_SECONDS
    megabytes: float = PAGE_MEGABYTES

    def of(self, phase: str) -> "Limits":
        if phase == DOCUMENT:
            return self
        seconds = max(OCR_SECONDS, self.seconds) if phase == OCR else WAITING_SECONDS
        return Limits(seconds, OCR_MEMORY_FACTOR * self.megabytes)

    def by_kind(self) -> dict[str, float]:
        ocr = self.of(OCR)
        return {
            TIME_LIMIT: self.seconds,
            MEMORY_LIMIT: self.megabytes,
            OCR_TIME_LIMIT: ocr.seconds,
            OCR_MEMORY_LIMIT: ocr.megabytes,
        }

    def would_repeat(self, error_kind: str | None, error_limit: float | None) -> bool:
        """Whether a stored error is a crash, or a limit that has not been raised since. Trying again would waste it."""
        if error_kind in self.by_kind() and error_limit is not None:
            return self.by_kind()[error_kind] <= error_limit
        return error_kind == CRASH


def over_time(phase: str, limits: Limits) -> OverLimit:
    seconds = limits.of(phase).seconds
    message = f"{phase} was stopped at its limit of {seconds:.12g} seconds: --page-seconds raises it"
    return OverLimit(message, OCR_TIME_LIMIT if phase == OCR else TIME_LIMIT, seconds)


def over_memory(phase: str, limits: Limits) -> OverLimit:
    megabytes = limits.of(phase).megabytes
    message = f"{phase} was stopped at its limit of {megabytes:.12g} MB of memory: {MEGABYTES_VARIABLE} raises it"
    return OverLimit(message, OCR_MEMORY_LIMIT if phase == OCR else MEMORY_LIMIT, megabytes)


def crashed(phase: str, how: str) -> OverLimit:
    return OverLimit(f"{phase} crashed ({how})")

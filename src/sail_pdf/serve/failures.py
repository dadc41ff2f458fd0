"""Name each file that could not be read whole, with the cause and what to do about it."""

from collections import defaultdict
from typing import NamedTuple

from sail_pdf.core.errors import Error, FileChanged, Locked, StorageFault
from sail_pdf.core.isolation.limits import CRASH, KILLED, LIMIT_KINDS
from sail_pdf.pages.formats import kind_of_old_error

from .catalogue import IS_INCOMPLETE, Catalogue, IndexedPage

CURES = {  # by error_kind
    **dict.fromkeys(LIMIT_KINDS, "Read it with the OCR command and a higher limit, and serve that table."),
    **dict.fromkeys([KILLED, FileChanged.kind], "The next update reads it again."),
    CRASH: "Print it to a new PDF, or replace it with another copy.",
    Locked.kind: "Start serve with its --password.",
    StorageFault.kind: "Check that it exists, and that you may read it.",
    Error.kind: "Replace it with another copy, or take it out of the folder.",
}
UNREADABLE = "the page has writing that cannot be read: if it is in another script, give --language"


class Failure(NamedTuple):
    path: str
    pages: list[int]  # none, if the file did not open
    cause: str
    cure: str | None


def cause_and_cure(page: IndexedPage) -> tuple[str, str | None]:
    if page.status == "unreadable":
        return page.error or UNREADABLE, "If it is blurred, scan it again."
    if not page.error:
        return "it has not been read by OCR", "Start serve with the file or its folder as an input."
    old_kind, _ = kind_of_old_error(page.error)
    return page.error, CURES.get(page.error_kind or old_kind or "")


def failures_in(catalogue: Catalogue) -> list[Failure]:
    """Give one entry for each cause in each file."""
    pages: dict[tuple[str, str, str | None], list[int | None]] = defaultdict(list)
    for page in catalogue.pages_where(IS_INCOMPLETE):
        pages[page.path, *cause_and_cure(page)].append(page.page)
    failures = [
        Failure(path, sorted(filter(None, numbers)), cause, cure) for (path, cause, cure), numbers in pages.items()
    ]
    return sorted(failures, key=lambda failure: (failure.path, failure.pages))

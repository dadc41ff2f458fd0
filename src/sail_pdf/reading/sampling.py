"""A child process's tasks for a dry run: sort pages by what they will cost, and time a few."""

import time
from collections.abc import Callable, Sequence

from sail_pdf.documents.opening import Row, failures_as_rows, open_inspected

from .ocr_choice import TUNED, Reader, load_reader

ROOM_IN_LOGO = 100  # letters


@failures_as_rows
def glance_at_page(listed: Row, *, passwords: Sequence[str]) -> Row:
    with open_inspected(listed, passwords).page(listed["page"]) as page:
        return {
            "kind": "scan" if not page.has_text() else "mixed" if page.room_for_letters() > ROOM_IN_LOGO else "typed"
        }


def timed(listed: Row, *, read: Callable[[Row], Row], reader: Reader | None) -> Row:
    """Read a page, and time that apart from loading the reader, which a run does only once."""
    start = time.perf_counter()
    if reader and listed["kind"] != "typed":
        load_reader(reader)
        if reader.module == TUNED.module:
            from sail_pdf.recognition.models import shared_models  # slow to import

            shared_models()
    loaded = time.perf_counter()
    return read(listed) | {"seconds": time.perf_counter() - loaded, "loading": loaded - start}

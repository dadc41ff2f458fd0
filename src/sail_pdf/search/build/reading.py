"""A child process's task, for an index of PDFs that no OCR run has read."""

from collections.abc import Sequence

from sail_pdf.documents.opening import Row
from sail_pdf.reading.page import read_listed_page
from sail_pdf.reading.ocr_choice import TUNED

from sail_pdf.embedding.outline import printed_lines

WANTED = (
    "text",
    "error",
    "fault",
    "status",
    "label",
    "document",
    "annotations",
    "blocks",
    "width",
    "height",
    "rotation",
)


def read_for_index(listed: Row, *, passwords: Sequence[str]) -> Row:
    """One `page`, as --ocr never reads it."""
    row = read_listed_page(listed, ocr="never", reader=TUNED, passwords=passwords)
    found = {name: row[name] for name in WANTED if name in row}
    return found | {"printed_lines": printed_lines(row.get("words") or ())}

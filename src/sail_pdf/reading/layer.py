"""A page's text layer alone, for an index of PDFs that no OCR run has read."""

from collections.abc import Sequence

from sail_pdf.documents.opening import Row, failures_as_rows, open_inspected
from sail_pdf.layout.text import clean_text


@failures_as_rows
def read_text_layer(listed: Row, *, passwords: Sequence[str]) -> Row:
    """A child process's task: the `text` of one `page` of an inspected file."""
    with open_inspected(listed, passwords).page(listed["page"]) as page:
        return {"text": clean_text(page.text_layer())}

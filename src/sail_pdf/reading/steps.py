"""The steps of reading a document that run in a child process."""

from collections.abc import Sequence

from sail_pdf.core.isolation.child import clock
from sail_pdf.core.isolation.limits import WHOLE_DOCUMENT
from sail_pdf.documents.opening import Row, inspect_file
from sail_pdf.pages.roles.document import with_roles
from sail_pdf.pages.types import Page, as_plain_block

from .ocr_choice import Reader
from .page import read_listed_page


def take_step(request: Row, *, ocr: str, reader: Reader, passwords: Sequence[str], layout: bool) -> Row:
    """Settle a document's `pages`, read one `page` of it, or else inspect it."""
    if "pages" in request:
        return settle(request["pages"])
    if "page" in request:
        return read_listed_page(request, ocr=ocr, reader=reader, passwords=passwords, layout=layout)
    return inspect_file(request, passwords=passwords, with_hash=True)


def settle(rows: list[Row]) -> Row:
    """Give each page's `blocks`, with the roles that need the whole document, or None where they are as they were."""
    with clock(WHOLE_DOCUMENT):
        pages = [Page.from_row(row) for row in rows]
        settled = [
            None if blocks == (page.blocks or []) else [as_plain_block(block) for block in blocks]
            for page, blocks in zip(pages, with_roles(pages), strict=True)
        ]
    return {"blocks": settled}

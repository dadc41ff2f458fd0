"""Settle what needs a whole document, such as heading levels and running heads, when its last page has come."""

import pyarrow as pa

from sail_pdf.pages.roles.document import with_roles
from sail_pdf.pages.schema import TABLE
from sail_pdf.pages.types import Page
from sail_pdf.pages.writer import PagesWriter

from .contents import Inspected

COLUMNS = ["path", "page", "sha256", "width", "height", "rotation", "blocks"]


def with_documents_settled(new: pa.Table, finished: list[Inspected], table: PagesWriter) -> pa.Table:
    """The new rows, and after them each row of the files that they finish whose blocks have changed.

    They are saved together, so a file is never whole in the table without being settled.
    """
    contents = {file.path: file.sha256 for file in finished if (file.page_count or 0) > 1}
    if not contents:
        return new
    rows = pa.concat_tables([table.latest_rows(set(contents)), new])
    latest: dict[str, dict[int, tuple[int, Page]]] = {path: {} for path in contents}
    for number, row in enumerate(rows.select(COLUMNS).to_pylist()):
        if row["page"] and row["sha256"] == contents.get(row["path"], ""):
            page = Page.from_row(row)
            latest[row["path"]][row["page"]] = number, page
    changed = {}
    for own in latest.values():
        pages = [own[number] for number in sorted(own)]
        for (number, page), blocks in zip(pages, with_roles([page for _, page in pages]), strict=True):
            if blocks != (page.blocks or []):
                changed[number] = list(map(tuple, blocks))
    field = TABLE.field("blocks")
    settled = rows.take(pa.array(changed, pa.int64()))
    settled = settled.set_column(TABLE.get_field_index("blocks"), field, pa.array(changed.values(), field.type))
    return pa.concat_tables([new, settled])

"""The files that each kind of export makes of one document's rows."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from sail_pdf.pages.flow import Passage, flow_of
from sail_pdf.pages.types import Block, Page

from .markdown import as_markdown
from .tables import as_csv

Rows = list[dict[str, Any]]  # of the pages table, in order
Files = dict[str, bytes]  # by what follows the document's name


def passages(rows: Rows) -> list[Passage]:
    """A row without blocks, from --no-layout or format 1, is one paragraph."""

    def blocks_of(row: dict[str, Any]) -> list[Block]:
        whole = Block("paragraph", None, row["text"] or "", 0, 0, 0, 0, None, None, None)
        return Page.from_row(row).blocks or [whole]

    return flow_of((row["page"], blocks_of(row)) for row in rows)


def text_files(rows: Rows) -> Files:
    return {".txt": "\f".join(row["text"] or "" for row in rows).encode()}


def markdown_files(rows: Rows) -> Files:
    return {".md": as_markdown(passages(rows)).encode()}


def table_files(rows: Rows) -> Files:
    files, counts = {}, Counter[int]()
    for table in (passage for passage in passages(rows) if passage.cells):
        counts[table.page] += 1
        files[f"-page-{table.page}-table-{counts[table.page]}.csv"] = as_csv(table.cells)
    return files


MAKERS: dict[str, Callable[[Rows], Files]] = {"text": text_files, "markdown": markdown_files, "tables": table_files}

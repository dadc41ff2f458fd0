"""A child process's task: call a function on all the pages of a document."""

from collections.abc import Callable, Iterable
from typing import Any

from sail_pdf.core.isolation.child import clock
from sail_pdf.core.isolation.limits import WHOLE_DOCUMENT

from .types import Page

Row = dict[str, Any]


def on_whole_document(request: Row, *, work: Callable[..., Iterable[Row]], settings: Row) -> Row:
    with clock(WHOLE_DOCUMENT):
        return {"rows": list(work([Page.from_row(row) for row in request["pages"]], **settings))}

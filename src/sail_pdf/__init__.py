"""Turn PDFs into tables to query and search, on Sail. Each name is imported when it is first used."""

from typing import TYPE_CHECKING

from .core.errors import Error
from .core.lazy import lazy_names

if TYPE_CHECKING:
    from .core.sessions import local_spark
    from .ocr.api import write_pages
    from .review.api import write_review
    from .search.api import write_index
    from .search.querying import SearchIndex
    from .searchable.api import write_searchable

__all__ = ["Error", "SearchIndex", "local_spark", "write_index", "write_pages", "write_review", "write_searchable"]

__getattr__, __dir__ = lazy_names(
    __name__,
    SearchIndex=".search.querying",
    local_spark=".core.sessions",
    write_index=".search.api",
    write_pages=".ocr.api",
    write_review=".review.api",
    write_searchable=".searchable.api",
)

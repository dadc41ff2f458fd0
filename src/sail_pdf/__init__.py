"""Turn PDFs into tables to query and search, on Sail. Each name is imported when it is first used.

__init__.pyi gives type checkers the same names.
"""

from .core.errors import Error
from .core.lazy import lazy_names

__all__ = [
    "Error",
    "SearchIndex",
    "local_spark",
    "serving",
    "write_fields",
    "write_index",
    "write_pages",
    "write_review",
    "write_searchable",
    "write_values",
]

__getattr__, __dir__ = lazy_names(
    __name__,
    SearchIndex=".search.query.querying",
    local_spark=".core.spark.sessions",
    serving=".serve.api",
    write_fields=".extract.api",
    write_index=".search.build.api",
    write_pages=".ocr.api",
    write_review=".review.api",
    write_searchable=".searchable.api",
    write_values=".extract.api",
)

"""Functions that take a DataFrame and give a DataFrame. They are lazy, and run in the caller's session."""

from sail_pdf.core.lazy import lazy_names

__all__ = ["chunk_pages", "embed", "fields", "read_pages", "register", "table_values", "to_markdown"]

__getattr__, __dir__ = lazy_names(
    __name__,
    chunk_pages=".chunking",
    embed=".embedding",
    fields=".extracting",
    read_pages=".reading",
    register=".sql",
    table_values=".extracting",
    to_markdown=".markdown",
)

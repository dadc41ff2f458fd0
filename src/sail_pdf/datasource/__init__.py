"""spark.read.format("pdf") without a JVM."""

from typing import TYPE_CHECKING

from sail_pdf.core.lazy import lazy_names

if TYPE_CHECKING:
    from .frame import read_pdf
    from .source import PdfDataSource

__all__ = ["PdfDataSource", "read_pdf"]

__getattr__, __dir__ = lazy_names(__name__, PdfDataSource=".source", read_pdf=".frame")

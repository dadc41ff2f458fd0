"""spark.read.format("pdf") without a JVM."""

from .main import PdfDataSource, read_pdf

__all__ = ["PdfDataSource", "read_pdf"]

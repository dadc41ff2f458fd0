"""The tuned reader: pixels in, ordered words out."""

from sail_pdf.reader import NAME
from sail_pdf.reader.page import read_page

__all__ = ["NAME", "read_page"]

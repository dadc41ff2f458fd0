"""The tuned reader: pixels in, ordered words out."""

from sail_pdf.recognition import NAME
from sail_pdf.recognition.page import read_page

__all__ = ["NAME", "read_page"]

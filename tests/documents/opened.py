"""Open a PDF in the test's own process."""

from contextlib import closing

from sail_pdf.documents.pdf import Pdf
from sail_pdf.documents.source import open_source


def opened(path, passwords=()):
    return closing(Pdf(open_source(str(path)), passwords))

"""Opening PDFs, and saying why they do not open."""

import io

import pikepdf
import pytest
from PIL import Image

from documents.opened import opened
from sail_pdf import Error
from sail_pdf.documents import pdf as opening
from sail_pdf.documents.page import MAX_PIXELS, MAX_SIDE
from support import PROSE, save, scanned_pdf, typed_pdf


def text_of(path, passwords=()):
    with opened(path, passwords) as pdf, pdf.page(1) as page:
        return page.text_layer().replace("\r", "")


@pytest.mark.parametrize("size", [(14_400, 14_400), (3, 14_400)])
def test_rendering_stays_within_the_budget(tmp_path, size):
    path = scanned_pdf(tmp_path / "a.pdf", Image.new("L", (8, 8)), size=size)
    with opened(path) as pdf, pdf.page(1) as page:
        height, width, _ = page.render(1e12).shape
    assert height * width <= MAX_PIXELS
    assert height == pytest.approx(min(6_000 * (size[1] / size[0]) ** 0.5, MAX_SIDE), abs=1)


def test_a_cut_off_file_is_refused_even_if_pdfium_opens_it(tmp_path):
    with pikepdf.open(scanned_pdf(tmp_path / "whole.pdf", PROSE, "two", "three")) as pdf:
        pdf.save(whole := io.BytesIO(), linearize=True)
    with pytest.raises(Error, match="cut off"):
        text_of(save(tmp_path / "a.pdf", whole.getvalue()[:-1500]))


def test_bytes_around_the_pdf_do_no_harm(tmp_path):
    whole = typed_pdf(tmp_path / "whole.pdf", PROSE).read_bytes()
    assert text_of(save(tmp_path / "a.pdf", b"\r\n\xef\xbb\xbf" + whole + bytes(5_000))) == PROSE


def test_a_long_file_is_reopened_to_free_what_pdfium_keeps(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "OPEN_PAGES", 2)
    documents = []
    with opened(typed_pdf(tmp_path / "a.pdf", *"12345")) as pdf:
        for number in range(1, 6):
            with pdf.page(number) as page:
                assert page.text_layer() == str(number)
                documents.append(pdf.document)
    assert len(set(documents)) == 3

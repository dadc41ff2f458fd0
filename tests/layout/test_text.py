import pytest

from sail_pdf.layout.text import clean_text


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("o\ufb03ce \ufb02oor x²", "office floor x²"),
        ("is permit\ufffeted only\r\nhere", "is permitted\nonly\nhere"),
        ("Ge-\nbühr\nfällig", "Gebühr\nfällig"),
        ("HAR-\nBOUR DUES", "HARBOUR\nDUES"),
        ("Anglo\ufffeSaxon", "Anglo-\nSaxon"),
        ("pages 10-\n12 -\nand", "pages 10-\n12 -\nand"),
        ("soft\xadly\x00\x0c cafe\u0301", "softly café"),
    ],
)
def test_text_is_cleaned(raw, clean):
    assert clean_text(raw) == clean

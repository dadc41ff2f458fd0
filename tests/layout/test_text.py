import pytest

from sail_pdf.layout.hyphens import PageVocabulary
from sail_pdf.layout.text import clean_text, reflowed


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


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("a cost-\nbenefit study, the cost-benefit one", "a cost-benefit study, the cost-benefit one"),
        ("its cost-\neffectiveness: low cost, and effective", "its cost-effectiveness: low cost, and effective"),
        ("the data-\nbases, all data and databases", "the databases, all data and databases"),
        ("the mainte-\nnance of boats", "the maintenance of boats"),
        ("with-\nout it, with and out", "without it, with and out"),
        ("n-\nheptane and non-\nfood", "n-heptane and non-food"),
        ("the high-\nest rule-\nbased one", "the highest rule-based one"),
        ("state-of-the-\nart, well-estab-\nlished", "state-of-the-art, well-established"),
        ("die Steuer-\nerklärung: Steuer, Erklärung", "die Steuererklärung: Steuer, Erklärung"),
        ("Ein-\nund Ausgang", "Ein- und Ausgang"),
        ("non\xad\nsense", "nonsense"),
    ],
)
def test_a_hyphen_at_a_line_end_stays_only_if_it_belongs_to_the_word(raw, clean):
    assert reflowed(raw) == clean
    assert reflowed(clean_text(raw)) == clean


def test_the_rest_of_the_page_vouches_for_a_compound():
    assert clean_text("a log-\nlikelihood test") == "a loglikelihood\ntest"
    assert clean_text("a log-\nlikelihood test", PageVocabulary("The log-likelihood")) == "a log-likelihood\ntest"

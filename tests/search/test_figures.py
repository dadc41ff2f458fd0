"""Amounts and dates are found however they are typed, and one that is nowhere is said to be so."""

import pytest

import sail_pdf

PAGES = {
    "comma": "Rechnung. Gesamtbetrag 18310,63 EUR",
    "tenfold": "The total is 183,106.30, of which 18 items cost 310 and 63 were free.",
    "swiss": "Total CHF 7'450.20",
    "spaced": "Montant total : 1 204 977,15 €",
    "round": "A deposit of 5,000.00 is held.",
    "cents": "The invoice is for 48,920.50 euros.",
    "named": "Signed on 1 July 2022 in Lerwick.",
    "dotted": "Geliefert am 07.01.2022 in Kiel.",
    "iso": "Logged 2023-11-05 at noon.",
    "year": "The plan for FY2031 is ready.",
}
MODES = [{}, {"mode": "keyword"}, {"mode": "vector"}]


@pytest.fixture(scope="module")
def index(tmp_path_factory, sail, pages_table):
    folder = tmp_path_factory.mktemp("figures")
    pages = pages_table(folder / "pages", {f"/{name}": [text] for name, text in PAGES.items()})
    sail_pdf.write_index(pages, folder / "index", spark=sail)
    with sail_pdf.SearchIndex(folder / "index", spark=sail) as index:
        yield index


TYPED = {
    "comma": ["18,310.63", "18.310,63", "18310.63", "18 310,63", "€18,310.63", '"18,310.63"', "EUR 18'310.630"],
    "swiss": ["7450.2", "7.450,20"],
    "spaced": ["1,204,977.15", "12,04,977.15"],
    "round": ["5000", "5.000", "$5,000"],
    "cents": ["48920,5", "48920"],
    "named": ["July 1, 2022", "2022-07-01", "01.07.2022", "1. Juli 2022"],
    "dotted": ["7th January 2022"],
    "iso": ["Nov 5, 2023", "11/05/2023"],
}


@pytest.mark.parametrize("flags", MODES)
def test_a_figure_alone_finds_just_the_pages_that_have_it(index, flags):
    expected = {typed: [file] for file, ways in TYPED.items() for typed in ways}
    answers = dict(zip(expected, index.search_each(expected, **flags), strict=True))
    assert {typed: [hit.file for hit in hits] for typed, hits in answers.items()} == expected
    assert not any(hits.notices or hits.are_poor for hits in answers.values())


def test_an_amount_in_a_question_wins_and_is_marked(index):
    hits = index.search("Which invoice has a total of 18,310.63 euros?")
    assert hits[0].file == "comma" and "18310,63" in [hits[0].passage[start:end] for start, end in hits.marks[0]]


@pytest.mark.parametrize("flags", MODES)
@pytest.mark.parametrize(("typed", "kind"), [("18,310.64", "amount"), ("77123", "amount"), ("2 July 2022", "date")])
def test_a_figure_that_is_nowhere_finds_nothing_and_says_so(index, flags, typed, kind):
    hits = index.search(typed, **flags)
    assert hits == [] and hits.notices == [f"No page has the {kind} {typed}."]


def test_the_other_words_are_still_searched(index):
    hits = index.search("deposit 6,000.00")
    assert hits[0].file == "round" and hits.are_poor and hits.notices == ["No page has the amount 6,000.00."]


def test_an_amount_outside_the_filter_is_not_found(index):
    hits = index.search("18,310.63", path="swiss")
    assert hits == [] and hits.notices == ["No page has the amount 18,310.63."]


@pytest.mark.parametrize("typed", ["2031", "FY31", "FY2031"])
def test_a_year_is_found_within_a_word(index, typed):
    assert [hit.file for hit in index.search(typed, mode="keyword")] == ["year"]

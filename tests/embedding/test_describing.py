"""What a document is taken to be, from what it says of itself."""

import random
from datetime import date

import pyarrow as pa
import pytest
import regex

from sail_pdf.embedding.describing import DESCRIPTION, describe
from sail_pdf.embedding.pages import count_terms
from sail_pdf.embedding.values import find_quarters, find_years
from sail_pdf.search.query.clues import Archive, KeyUse, words_in
from sail_pdf.search.query.picking import clues_of
from sail_pdf.search.query.plan import patterns_of
from sail_pdf.search.query.syntax import parse

BODY = "The {name} fleet carried more cars in {year} than in {before}, and the Company bought a crane."


def rows(*texts, title=None, margin=None):
    asides = [{"kind": "margin", "text": margin}] if margin else []
    return [{"text": text, "asides": asides, "title": title} for text in texts]


def report(cover, name="Zetland", year=2018):
    return rows(cover, *[BODY.format(name=name, year=year, before=year - 1)] * 4)


def weights(description):
    return {key.term: key.weight for key in description.keys}


def test_a_cover_gives_the_name_the_date_and_the_year():
    cover = "HARBOUR AUTHORITY\nForm 7-B\nFor the year ended 31 December 2018\nZETLAND FERRIES LTD\nAct of 1964"
    found = describe("/scans/scan-0012.pdf", report(cover))
    assert (found.name, found.year, found.date) == ("ZETLAND FERRIES LTD", 2018, date(2018, 12, 31))
    assert found.years == [1964, 2017, 2018]
    keys = weights(found)
    assert keys["zetland"] == keys["2018"] == keys["=2018-12-31"] == 1 > keys["harbour"] > keys["2017"]
    assert "7b" in keys and "compani" not in keys and "crane" not in keys
    assert pa.Table.from_pylist([found._asdict()], DESCRIPTION)["keys"][0][0]["weight"].as_py() == 1


def test_a_name_that_the_cover_lacks_is_found_on_the_other_pages():
    assert weights(describe("/scan.pdf", report("Annual report\nfor the members", name="old Zetland")))["zetland"] > 0.8


def test_a_name_that_is_a_web_address_is_displayed():
    found = describe("/scan.pdf", report("HARBOUR AUTHORITY\nZETLAND.COM, INC.", name="Zetland.com"))
    assert weights(found)["zetland"] == 1


def test_a_running_head_a_title_and_folders_name_a_document():
    pages = rows("Some text.", "More text.", title="Orkney Towage", margin="Table of Contents\nSkerry Line 12")
    keys = weights(describe("/archive/clients/NorthSound/2021/minutes.pdf", pages))
    assert min(keys[term] for term in ("orkney", "skerri", "north", "+northsound", "minut", "2021")) > 0.6
    assert "tabl" not in keys and "archiv" not in keys


@pytest.mark.parametrize(
    ("path", "cover", "body_year", "year"),
    [
        ("/a.pdf", "Year ended February 2, 2019", 2019, 2019),
        ("/a.pdf", "Year ended January 1, 2023", 2022, 2022),
        ("/a.pdf", "Published on 9 March 2021", 2020, 2020),
        ("/a.pdf", "Report 2016", 2016, 2016),
        ("/FY2017/a.pdf", "Printed on 1 June 2018", 2018, 2017),
        ("/scanned-2024/a.pdf", "Year ended 30 June 2018\nThe loan is due in 2024.", 2018, 2018),
        ("/scan-2044.pdf", "Year ended 30 June 2018", 2018, 2018),
    ],
)
def test_its_year_is_the_one_that_it_is_about(path, cover, body_year, year):
    assert describe(path, report(cover, year=body_year)).year == year


@pytest.mark.parametrize("texts", [[], [None], ["", " \n"], ["\x00😀 ---"], ["A " * 50_000], ["請求書\n東京電力"]])
def test_any_document_gets_a_description_of_bounded_size(texts):
    found = describe("s3://bucket/x", rows(*texts))
    assert found.path == "s3://bucket/x" and found.year is None and len(found.keys) < 200


@pytest.mark.parametrize("written", ["2018", "FY2018", "fiscal 2018", "FY 2018", "FY18", "fy'18", "Q42018", "FY2018Q4"])
def test_a_year_is_one_however_it_is_written(written):
    assert [year.term for year in find_years(f"in {written}.")] == ["2018"]


@pytest.mark.parametrize("written", ["12018", "1.2018", "2018.5", "by18", "RS2018", "18"])
def test_what_is_no_year(written):
    assert not list(find_years(written))


@pytest.mark.parametrize("written", ["Q2", "2Q", "second quarter", "2nd-quarter", "Q22023", "FY2023Q2", "Q2'23"])
def test_a_quarter_is_one_however_it_is_written(written):
    assert [quarter.term for quarter in find_quarters(written)] == ["q2"]


WORDS = "Zetland ZETLAND zetland Ferries A & of The \u3164 \u3164\u3164 İ ß fırst quarter Q2 FY18 東京電力 עברית"
FIGURES = "20١٨ 2018 ² ½ 31.12.2018 1,234.50 10-K ١٢٣٤٥ 0000 99999999999999999999999999"
SCRAPS = [*WORDS.split(), *FIGURES.split(), *".,-_'\"*+\x00\u00ad\u0301😀\n\n\n"]


@pytest.mark.parametrize("seed", range(3))
def test_no_text_makes_describing_or_asking_fail(seed):
    chance = random.Random(seed)

    def scraps(most):
        return "".join(chance.choice(SCRAPS) + chance.choice(["", " ", " "]) for _ in range(chance.randint(1, most)))

    for _ in range(60):
        texts, question = [scraps(40)] * chance.randint(1, 4), parse(scraps(8))
        found = describe(f"/{scraps(2)}/{scraps(3)}.pdf", rows(*texts, title=scraps(3), margin=scraps(3)))
        assert all(0 < key.weight <= 1 for key in found.keys)
        assert all(term.count > 0 for term in count_terms(texts[0], []).terms)
        uses = {key.term: KeyUse(key.weight, key.weight, key.pages) for key in found.keys}
        clues = clues_of(question.words, words_in(question.words), Archive(9, dict.fromkeys(uses, 1), uses, {}))
        assert all(0 <= clue.start <= clue.end <= len(question.words) for clue in clues)
        assert all(regex.compile(pattern.regex) for old in (False, True) for pattern in patterns_of(question, old))

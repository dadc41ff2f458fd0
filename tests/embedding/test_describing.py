"""What a document is taken to be, from what it says of itself."""

from datetime import date

import pyarrow as pa
import pytest

from sail_pdf.embedding.describing import DESCRIPTION, describe
from sail_pdf.embedding.values import find_quarters, find_years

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

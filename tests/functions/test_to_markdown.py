import pytest

import sail_pdf
from drawn import drawn, table, text
from sail_pdf import functions as pdf
from support import save

ROWS = [["Route", "Adults", "Children"], ["Point", "70", "35"], ["Sands", "90", "45"]]
FARES = drawn(table(60, 100, ROWS, [90] * 3, "grid"), [text(60, 300, "Pay on"), text(93, 300, "board.", font="B")])
NOTE = drawn([text(60, 300, "A note.")])


@pytest.fixture(scope="module")
def pages(sail):
    rows = [(1, "ann", FARES), (2, "ann", NOTE), (3, "bob", NOTE), (4, "bob", b"junk"), (5, "eve", None)]
    files = sail.createDataFrame(rows, "id int, customer string, content binary")
    read = pdf.read_pages(files, "content", ocr="never", workers=1)
    return sail.createDataFrame(read.toArrow(), read.schema)


def test_each_document_is_one_row_with_what_the_command_writes(pages, sail, tmp_path):
    documents = pdf.to_markdown(pages)
    assert documents.columns == ["id", "customer", "path", "markdown"]
    found = {row.id: row.markdown for row in documents.collect()}
    note = "<!-- page 1 -->\n\nA note.\n"
    assert found == {1: found[1], 2: note, 3: note, 4: None, 5: None}
    assert "| Point | 70 | 35 |" in found[1]
    assert found[1].endswith("<!-- page 2 -->\n\nPay on **board**.\n")

    sail_pdf.write_pages(save(tmp_path / "a.pdf", FARES), tmp_path / "pages", markdown=tmp_path / "md", spark=sail)
    assert (tmp_path / "md" / "a.md").read_text() == found[1]


def test_by_gathers_files_and_plain_text_is_enough(pages):
    plain = pages.select("customer", "sha256", "page", "text")
    found = {row.customer: row.markdown for row in pdf.to_markdown(plain, by="customer").collect()}
    assert found["ann"].count("<!-- page 1 -->") == 2
    assert (found["bob"], found["eve"]) == ("<!-- page 1 -->\n\nA note.\n", None)


def test_a_dataframe_that_is_not_of_pages_is_refused(pages):
    with pytest.raises(sail_pdf.Error, match="no column 'text'"):
        pdf.to_markdown(pages.drop("text"))

"""Chunks and hits that follow a page's blocks, and the columns that come with them."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sail_pdf
from drawn import SENTENCES, drawn, paragraph, table, text
from support import save

FARES = [["Route", "Adults", "Children"], *([f"Stop {n}", f"{n},250.50", f"{n}17.25"] for n in range(1, 30))]
FARES[25][0] = "Heron Point"
TOPICS = ["1 Winter timetable", "2 Fares of the year", "3 Repairs to the slipway", "4 Accounts"]


def page(*content):
    return [text(60, 40, "Ledger of the Zetland board", 9), *content]


@pytest.fixture(scope="module", params=["pdfs", "pages"])
def folder(request, tmp_path_factory, sail):
    folder = tmp_path_factory.mktemp("structure")
    contents = [
        text(x, 120 + 16 * n, words) for n, title in enumerate(TOPICS) for x, words in ((60, title), (500, str(n + 2)))
    ]
    prose = [
        line
        for n in range(6)
        for line in paragraph(60, 150 + 60 * n, " ".join(SENTENCES[n:] + SENTENCES[:n])[:260] + ".")
    ]
    pages = [
        page(*contents),
        page(text(60, 120, "Winter timetable", 15, "B"), *prose),
        page(text(60, 120, "Dogs travel free on every boat."), *table(60, 150, FARES, [130, 90, 90], "grid")),
    ]
    save(folder / "pdfs" / "März #1.pdf", drawn(*pages))
    if request.param == "pages":
        sail_pdf.write_pages(folder / "pdfs", folder / "pages", spark=sail)
    sail_pdf.write_index(folder / request.param, folder / "index", spark=sail)
    return folder


@pytest.fixture(scope="module")
def index(folder, sail):
    with sail_pdf.SearchIndex(folder / "index", spark=sail) as index:
        yield index


def test_chunks_end_with_a_paragraph_and_leave_out_margins_and_contents(folder):
    chunks = pq.read_table(folder / "index" / "chunks").to_pylist()
    prose = [chunk["text"] for chunk in chunks if chunk["page"] == 2]
    assert len(prose) > 1 and all(chunk.endswith(".") for chunk in prose)
    assert not any("Zetland" in chunk["text"] or chunk["page"] == 1 for chunk in chunks)


def test_rows_carry_their_header_and_are_boxed(index):
    hit = index.search("Heron Point")[0]
    assert hit.text.startswith("Route Adults Children\nStop") and "Stop 1 " not in hit.text
    assert hit.text in hit.passage and hit.passage != hit.text
    assert hit.context.endswith("Dogs travel free on every boat.")
    assert len(hit.boxes) == hit.text.count("\n")
    assert any(box["y"] < 150 + 25 * 18 + 9 < box["y"] + box["height"] for box in hit.boxes)


def test_a_hit_names_the_heading_above_it_from_an_earlier_page(index):
    hit = index.search("Do dogs pay?")[0]
    assert (hit.page, hit.heading, hit.found_in) == (3, "Winter timetable", "text")
    assert hit.url.startswith("file:///") and hit.url.endswith("/M%C3%A4rz%20%231.pdf#page=3")


@pytest.mark.parametrize("mode", ["keyword", "hybrid"])
def test_keywords_find_margins_and_contents_but_they_do_not_win(index, mode):
    assert index.search("winter timetable", mode=mode)[0].page == 2
    assert [(hit.page, hit.found_in) for hit in index.search("accounts", 1, mode=mode)] == [(1, "contents")]
    assert index.search("Zetland", mode=mode)[0].found_in == "margin"


@pytest.fixture
def own_table(tmp_path):
    columns = {"path": ["/a/1.pdf", "/b/1.pdf", "/c/2.pdf"], "page": [1] * 3, "client no": [7, 8, 9]}
    columns |= {"text": ["Walruses eat clams."] * 2 + ["Seals eat fish."], "document": ["not", "ours", "at all"]}
    pq.write_table(pa.table(columns), tmp_path / "own.parquet")
    return tmp_path / "own.parquet"


def test_keep_exclude_and_distinct(own_table, tmp_path, cli, ask):
    index = tmp_path / "index"
    cli("index", own_table, "--index", index, "--exclude", "c")
    assert [hit["path"] for hit in ask(index, "eat")] == ["/a/1.pdf", "/b/1.pdf"]
    assert "embedded: 1." in cli("index", own_table, "--index", index, "--keep", "client no").out
    assert "embedded: 0. Pages whose vectors were reused: 0." in cli("index", own_table, "--index", index).out
    assert [hit["kept"] for hit in ask(index, "eat", "--where", "`client no` = 8")] == [{"client no": 8}]
    hits = ask(index, "walrus", "--distinct")
    assert [(hit["path"], hit["also_in"]) for hit in hits] == [("/a/1.pdf", ["/b/1.pdf"]), ("/c/2.pdf", [])]
    for column, reason in ("colour", "has the column colour"), ("digest", "such a column itself"):
        with pytest.raises(sail_pdf.Error, match=reason):
            cli("index", own_table, "--index", index, "--keep", column)

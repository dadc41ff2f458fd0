"""Find the right document among many that are alike, and then the right page in it."""

import itertools

import pytest

import sail_pdf
from sail_pdf.search.query import picking

OWNERS = ["Zetland Ferries", "Marr & Ogilvy", "Northern Island Packets", "Good Hope"]
YEARS = [2017, 2018, 2019]
FILES = {key: f"scan-{number:04}.pdf" for number, key in enumerate(itertools.product(OWNERS, YEARS))}
FUEL, CREW = 3, 4


def report(owner, year):
    """Only the cover and the foreword say whose report it is, and only the cover for which year."""
    return [
        f"HARBOUR AUTHORITY\nAnnual return\nFor the year ended 31 December {year}\n{owner}",
        f"The directors of {owner} thank their passengers, and hope for a good season.",
        "The boats burned 410 tonnes of diesel. Fuel was dearer than expected.",
        "The crews had 52 members, whose wages rose with the cost of living.",
    ]


@pytest.fixture(scope="module")
def index(tmp_path_factory, sail, pages_table):
    folder = tmp_path_factory.mktemp("picking")
    documents = {f"/returns/{file}": report(*key) for key, file in FILES.items()}
    documents["/returns/scan-0100.pdf"] = [
        "HARBOUR AUTHORITY\nQuarterly return\nSecond quarter, ended 30 June 2019\nZetland Ferries",
        *report("Zetland Ferries", 2019)[1:],
    ]
    documents["/returns/Skerry Line/scan-0101.pdf"] = ["A return.", *report("the line", 2019)[1:]]
    documents["/returns/NIP 2016.pdf"] = report("Northern Island Packets", 2016)  # the only one with its initials
    for month in (2, 3, 4):
        documents[f"/bills/scan-{month}.pdf"] = [f"Voe Chandlers\nBill of 14.0{month}.2023", "Paint costs 80 pounds."]
    documents["/bills/1.pdf"] = documents["/bills/2.pdf"] = ["Invoice\nRope and tar", "Invoice\nThank you"]
    documents["/notes/terms.pdf"] = ["We refund an invoice that was paid twice."]
    documents["/notes/birds.pdf"] = ["Notes", "Puffins left the cliffs in 2018, after a storm.", "Gulls stayed."]
    sail_pdf.write_index(pages_table(folder / "pages", documents), folder / "index", spark=sail)
    with sail_pdf.SearchIndex(folder / "index", spark=sail) as index:
        yield index


def first(hits):
    return hits[0].file, hits[0].page


CASES = {
    "How much fuel did Zetland Ferries use in 2018?": (FILES["Zetland Ferries", 2018], FUEL),
    "What were Zetland's FY2017 wages?": (FILES["Zetland Ferries", 2017], CREW),
    "zetland diesel fiscal 2018": (FILES["Zetland Ferries", 2018], FUEL),
    "Did Zetland's wages rise between FY17 and FY19?": (FILES["Zetland Ferries", 2019], CREW),
    "What fuel did Zetland burn in Q2 2019?": ("scan-0100.pdf", FUEL),
    "Zetland's wages as of June 30, 2019": ("scan-0100.pdf", CREW),
    "How large were the crews of MnO in 2017?": (FILES["Marr & Ogilvy", 2017], CREW),
    "How large were the crews of M&O in 2018?": (FILES["Marr & Ogilvy", 2018], CREW),
    "NIP diesel 2018": (FILES["Northern Island Packets", 2018], FUEL),
    "What did GoodHope pay its crews in 2017?": (FILES["Good Hope", 2017], CREW),
    "How much diesel does Good Hope burn?": (FILES["Good Hope", 2019], FUEL),
    "How much diesel does the Skerry Line burn?": ("scan-0101.pdf", FUEL),
    "Assume that you are asked a question. What did Marr & Ogilvy spend on fuel in FY2018? Please answer using only "
    "the information that is shown, and round your answer to two decimal places.": (FILES["Marr & Ogilvy", 2018], FUEL),
    "What did paint cost at Voe Chandlers in March 2023?": ("scan-3.pdf", 2),
    "Which birds left in 2018?": ("birds.pdf", 2),
}


@pytest.mark.parametrize("flags", [{}, {"rerank": False}, {"mode": "vector"}])
def test_a_question_picks_its_document_and_then_its_page(index, flags):
    assert dict(zip(CASES, map(first, index.search_each(CASES, 1, **flags)), strict=True)) == CASES


def test_a_name_counts_for_all_its_pages_and_is_not_looked_for_on_them(index):
    hits = index.search("Zetland 2018 diesel", 3, mode="keyword")
    assert (FILES["Zetland Ferries", 2018], FUEL) in [(hit.file, hit.page) for hit in hits]
    assert 2 not in [hit.page for hit in hits]  # the foreword, which has only the name


def test_a_name_alone_finds_the_pages_that_have_it(index):
    assert "Zetland" in index.search("Zetland", 1)[0].text


@pytest.mark.parametrize(
    "question", ["Is there hope of a good season?", "What do the crews earn?", "refund of an invoice"]
)
def test_a_question_that_names_no_document_is_ranked_by_pages_alone(index, question, monkeypatch):
    hits = index.search(question, rerank=False)
    monkeypatch.setattr(picking, "clues_of", lambda *_: [])
    assert index.search(question, rerank=False) == hits


def test_documents_that_are_too_many_and_equally_good_are_not_picked_by_chance(index, monkeypatch):
    monkeypatch.setattr(picking, "MOST_DOCUMENTS", 0)
    hits = index.search("Where does Zetland sail?", 8, mode="keyword")
    assert len(hits) == 8 and all("Zetland" in hit.text for hit in hits)


def test_a_filter_comes_first(index):
    hits = index.search("Zetland's diesel in 2018", 50, where="year = 2017 AND name LIKE 'Zetland%'")
    assert {hit.file for hit in hits} == {FILES["Zetland Ferries", 2017]} and hits[0].page == FUEL
    assert first(index.search("Zetland's diesel in 2018", path="Skerry Line")) == ("scan-0101.pdf", FUEL)


def test_a_folder_and_paths_to_leave_out_are_taken_literally(index):
    assert {hit.file for hit in index.search("diesel", folder="/returns/Skerry Line")} == {"scan-0101.pdf"}
    assert index.search("diesel", folder="/returns/Sk*") == index.search("diesel", folder="/returns/Skerry") == []
    gone = f"/returns/{FILES['Zetland Ferries', 2018]}"
    assert gone not in [hit.path for hit in index.search("Zetland's diesel in 2018", 50, without=gone)]

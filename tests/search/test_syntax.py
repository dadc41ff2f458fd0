"""Queries as people type them."""

import csv
import io

import pytest

import sail_pdf
from sail_pdf.search.query import searcher
from sail_pdf.search.query.ranking import SCORES

PAGES = {
    "phrase": "The late\nPayment fee is charged at the Café.",
    "apart": "A payment that is late costs a fee.",
    "refund": "Refunds of a late fee take a week.",
    "cold": 'The store is kept at -40 degrees, in a 6" pipe.',
    "amount": "The total is 48,920.00 euros.",
    "larger": "The total is 148,920.00 euros, or 48,920,000 in all.",
    "spaced": "Pay to DE44 5001 0517 5407 3249 31 by May.",
    "unspaced": "Pay to NL91ABNA0417164300 by May.",
    "other": "Pay to NL91 ABNA 0417 1643 99 by May.",
    "umlaut": "Signed by Anna Schröder.",
    "spelled": "Signed by Karl Mueller.",
    "compound": "Die Nebenkostenabrechnung liegt bei.",
    "whole": "Die Abrechnung folgt im Mai, zusammen mit der Liste aller Mieter und der Übersicht über das Jahr.",
    "misread": "Shipped from Rotterdarn.",
    "exact": "The crates were shipped from Rotterdam on a wet Monday, after a long wait for the tide and the pilot.",
    "code": "Ref. ZX-4471-Q.",
    "about": "What is the status of an order? The status of each order is shown with its code, such as ZX-4417-Q.",
    "formula": "=HYPERLINK(1) walrus",
    "japanese": "月末までに請求\n書を送ってください。",
    "long": " ".join(f"Gulls nest on pier {n} of the harbour, and the keeper counts them." for n in range(40)),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, sail, pages_table):
    folder = tmp_path_factory.mktemp("syntax")
    pages = pages_table(folder / "pages", {f"/{name}": [text] for name, text in PAGES.items()})
    sail_pdf.write_index(pages, folder / "index", spark=sail)
    return folder / "index"


@pytest.fixture(scope="module")
def index(folder, sail):
    with sail_pdf.SearchIndex(folder, spark=sail) as index:
        yield index


def files(hits):
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    return [hit.file for hit in hits]


@pytest.mark.parametrize("mode", SCORES)
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('"late payment"', {"phrase"}),
        ("fee “at the cafe”", {"phrase"}),
        ("+late +fee", {"phrase", "apart", "refund"}),
        ("+late -refund", {"phrase", "apart"}),
        ('+fee -"late payment"', {"apart", "refund"}),
        ("refun*", {"refund"}),
        ("degree* store", {"cold"}),
        ("+ZX-4471-Q", {"code"}),
        ('"請求書を"', {"japanese"}),
        ("+xylophone fee", set()),
    ],
)
def test_operators_choose_the_pages(index, mode, query, expected):
    assert set(files(index.search(query, 50, mode=mode))) == expected


@pytest.mark.parametrize("query", ["-40 degrees", 'store 6" pipe', '"store degrees', "store - degrees * +", '"" store'])
def test_what_is_no_operator_is_no_error(index, query):
    hits = index.search(query)
    assert files(hits)[0] == "cold" and len(hits) == 5 and not hits.notices


def test_a_phrase_that_matches_nothing_is_searched_as_words_and_literal_has_no_operators(index):
    hits = index.search('"fee payment"', mode="keyword")
    assert set(files(hits)) == {"phrase", "apart", "refund"} and "fee payment" in hits.notices[0]
    assert files(index.search("-refund", mode="keyword", literal=True)) == ["refund"]


@pytest.mark.parametrize("mode", ["keyword", "hybrid"])
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("48920", ["amount"]),
        ("DE44500105175407324931", ["spaced"]),
        ("NL91 ABNA 0417 1643 00", ["unspaced"]),
        ("Schroeder", ["umlaut"]),
        ("Müller", ["spelled"]),
        ("Abrechnung", ["whole", "compound"]),
        ("Rotterdam", ["exact", "misread"]),
        ("Rotterdarn", ["misread", "exact"]),
        ("Roterdam", ["exact"]),
    ],
)
def test_near_matches_follow_exact_ones(index, mode, query, expected):
    assert files(index.search(query, mode=mode))[: len(expected)] == expected


def test_another_amount_is_no_match(index):
    assert files(index.search("48920", mode="keyword")) == ["amount"]


def test_the_reranker_does_not_bury_a_code(index):
    assert files(index.search("What is the status of order ZX-4471-Q?"))[0] == "code"


def test_several_hits_on_a_page(index):
    assert files(index.search("gulls", 3)).count("long") == 1
    hits = index.search("gulls", 4, passages=3)
    assert files(hits).count("long") == len({hit.chunk_id for hit in hits if hit.file == "long"}) == 3


def test_where_sees_the_pages_columns(index):
    assert files(index.search("fee", where="doc LIKE 'a%t' AND page = 1 AND modified IS NULL", k=1)) == ["apart"]
    assert index.search("fee", where="page > 1") == []
    with pytest.raises(sail_pdf.Error, match=r"--where fails.*modified"):
        index.search("fee", where="colour = 1")


def test_csv_keeps_text_as_text(folder, cli):
    out = cli("query", "walrus", "--index", folder, "--csv", "--mode", "keyword").out
    (row,) = csv.DictReader(io.StringIO(out.removeprefix("\ufeff")))
    assert (row["file"], row["text"]) == ("formula", "'=HYPERLINK(1) walrus")


def test_the_terminal_says_when_the_best_hit_is_poor(folder, cli):
    assert "a poor one" in cli("query", "How do I bake sourdough bread?", "--index", folder).out
    assert "a poor one" not in cli("query", "How long does a refund take?", "--index", folder).out


def test_without_the_reranker_it_answers_and_says_so(folder, cli, monkeypatch):
    expected = cli("query", "late fee", "--index", folder, "--no-rerank").out
    assert cli("query", "late fee", "--index", folder).out != expected

    def fail():
        raise sail_pdf.Error("no network")

    monkeypatch.setattr(searcher, "load_reranker", fail)
    printed = cli("query", "late fee", "--index", folder)
    assert printed.out == expected and "not reranked: no network" in printed.err

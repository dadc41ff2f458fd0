import subprocess

import bm25s
import numpy as np
import pyarrow.parquet as pq
import pytest

import sail_pdf
from sail_pdf import Error
from sail_pdf.core.errors import UsageError
from sail_pdf.embedding.models.embedding import embed
from sail_pdf.embedding.terms import find_terms
from sail_pdf.search.demo import DEMO_DOCUMENTS
from sail_pdf.search.main import read_questions
from sail_pdf.search.query import querying
from sail_pdf.search.query.printing import as_plain
from sail_pdf.search.query.ranking import SCORES
from support import SEARCH, run_script

FILLER = " ".join(f"The committee met on day {n} and discussed the garden." for n in range(30))
HOSTILE = "O'Brien said \"100%\" \\n {k} :k ${x} '); DROP VIEW pages; -- \x1b[2J\x9b31m\x07 zebra"
DOCUMENTS = {f"/company/{name}": pages for name, pages in DEMO_DOCUMENTS.items()} | {
    "/invoices/2024/march.pdf": [
        "Invoice INV-2024-0042 for consulting.",
        "Invoice INV-2024-0043 for consulting, order 0042.",
        "Invoice INV-0042-2024 for consulting.",
    ],
    "/letters/report [final].pdf": [f"{FILLER} Zoë Müller signed the lease. {FILLER}", "", HOSTILE],
    "/letters/日本.pdf": ["月末までに請求書を送ってください。", "京都の天気は晴れです。"],
    "/twins/b\x1b[2J.pdf": ["Walruses eat clams.", "Walruses eat clams."],
    "/twins/a.pdf": ["Walruses eat clams."],
}


@pytest.fixture(scope="module")
def index(tmp_path_factory, sail, pages_table):
    folder = tmp_path_factory.mktemp("query")
    sail_pdf.write_index(pages_table(folder / "pages", DOCUMENTS), folder / "index [1] 100% #2", spark=sail)
    return folder / "index [1] 100% #2"


@pytest.fixture(scope="module")
def search(index, sail):
    with sail_pdf.SearchIndex(index, spark=sail) as opened:
        yield lambda *arguments, **flags: list(map(as_plain, opened.search(*arguments, **flags)))


def places(hits):
    return [(hit["file"], hit["page"]) for hit in hits]


def scores(hits):
    return {(hit["path"], hit["page"]): hit["score"] for hit in hits}


@pytest.mark.parametrize(
    ("question", "place", "words"),
    [
        ("how many vacation weeks do employees get", ("onboarding-guide.pdf", 2), "paid leave"),
        ("which marine mammals feed on shellfish", ("a.pdf", 1), "Walruses"),
        ("INV-2024-0042", ("march.pdf", 1), "INV-2024-0042"),
        ("zoe muller", ("report [final].pdf", 1), "Zoë Müller"),
        ("請求書", ("日本.pdf", 1), "請求書"),
        (HOSTILE, ("report [final].pdf", 3), HOSTILE),
    ],
)
def test_the_first_hit_is_the_right_page_and_chunk(search, question, place, words):
    hits = search(question, literal=True)
    assert places(hits)[0] == place and words in hits[0]["text"] and hits[0]["question"] == question
    assert [hit["rank"] for hit in hits] == [1, 2, 3, 4, 5] and len(set(places(hits))) == 5
    assert list(hits[0])[:8] == ["question", "rank", "score", "path", "file", "page", "chunk_id", "text"]


def test_each_mode_scores_as_its_reference_does(index, search, model):
    pages = {(path, n): text for path, texts in DOCUMENTS.items() for n, text in enumerate(texts, 1) if text}
    question = "When is the payment for an invoice refunded by the bank?"

    reference = bm25s.BM25(k1=1.2, b=0.75, method="lucene")
    reference.index([[term for term, _, _ in find_terms(text)] for text in pages.values()], show_progress=False)
    bm25 = reference.get_scores(["payment", "invoic", "refund", "bank"])
    chunks = pq.read_table(index / "chunks").to_pylist()
    vector = embed(question, model)
    cosine = np.array([max(vector @ c["embedding"] for c in chunks if (c["path"], c["page"]) == p) for p in pages])
    fused = (bm25 - bm25.mean()) / bm25.std() + (cosine - cosine.mean()) / cosine.std()

    for mode, expected in {"keyword": bm25, "vector": cosine, "hybrid": fused}.items():
        hits = search(question, 100, mode=mode, rerank=False)
        wanted = {page: score for page, score in zip(pages, expected, strict=True) if score}
        assert scores(hits) == pytest.approx(wanted, abs=1e-4)
        assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)


@pytest.mark.parametrize("mode", SCORES)
def test_ties_go_by_path_and_page(search, mode):
    assert places(search("walruses", 2, mode=mode)) == [("a.pdf", 1), ("b\x1b[2J.pdf", 1)]


def test_path_narrows_the_search(index, search, ask):
    def files(pattern):
        return {hit["file"] for hit in search("invoice", 50, path=pattern)}

    assert files("invoices") == files("/invoices/*/m*.pdf") == {"march.pdf"}
    assert files("*-re*.pdf") == {"incident-report.pdf", "data-retention.pdf"}
    assert files("report [final].pdf") == {"report [final].pdf"}
    assert files("a.pdf") == {"a.pdf"}
    both = ask(index, "invoice", "-k", 50, "--path", "invoices", "--path", "a.pdf", "--exact")
    assert {hit["file"] for hit in both} == {"march.pdf", "a.pdf"}
    with pytest.raises(Error, match="matches --path"):
        files("' OR 1=1 --")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_of_questions_is_read_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "q.txt").write_text("Zoë Müller\r\n\r\n  Who’s late? \r\n", encoding=encoding, newline="")
    assert read_questions(tmp_path / "q.txt") == ["Zoë Müller", "Who’s late?"]


def test_many_questions_get_the_hits_of_each_alone(index, search, ask, tmp_path, monkeypatch):
    questions = ["late payment", "%", "zoe muller", "late payment"]
    (tmp_path / "q.txt").write_text("\n".join(questions))
    alone = [hit for question in questions for hit in search(question)]
    assert len(alone) == 20 and ask(index, "--questions", tmp_path / "q.txt") == alone
    monkeypatch.setattr(querying, "SCORES_PER_PASS", 60)
    assert ask(index, "--questions", tmp_path / "q.txt") == alone


def test_documents_cannot_command_the_terminal(index, cli):
    for format_option in ([], ["--json"]):
        out = cli("query", "zebra walruses", "--index", index, "--mode", "keyword", *format_option).out
        assert "[2J.pdf" in out and "31m" in out and not set(out) & set("\x1b\x9b\x07")


def test_words_that_are_nowhere_find_nothing_by_keyword(index, cli):
    assert "No page has" in cli("query", "xylophone", "--index", index, "--mode", "keyword").out
    assert cli("query", "%", "--index", index, "--mode", "keyword", "--json").out == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([" "], "question is empty"),
        (["a", "-k0"], "-k must"),
        (["a", "--questions=q"], "both"),
    ],
)
def test_wrong_usage(index, cli, arguments, message):
    with pytest.raises(UsageError, match=message):
        cli("query", "--index", index, *arguments)


def test_wrong_usage_ends_with_code_2(index):
    assert "give a QUESTION" in run_script(SEARCH, "query", "--index", index, code=2, stdin=subprocess.DEVNULL).stderr

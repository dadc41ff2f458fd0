import random

import pytest

from sail_pdf.embedding.chunks import CHUNK_TOKENS, split_into_chunks
from sail_pdf.embedding.models.embedding import load_model
from sail_pdf.embedding.terms import find_terms, telling_terms
from sail_pdf.layout.text import clean_text
from sail_pdf.search.query.passages import excerpt, stitched, widened


def terms_of(question):
    return set(telling_terms(question))


def chunks_of(text, tokenizer):
    return [piece.text_in(text) for piece in split_into_chunks(text, [], tokenizer)]


def passage(text, question, marked):
    marks = [(start, end) for term, start, end in find_terms(text) if term in terms_of(question)]
    return excerpt(text.strip(), marks, marked=marked)


def terms(text):
    return [term for term, _, _ in find_terms(text)]


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("Müller", "MULLER"),
        ("Mu\u0308ller", "Müller"),
        ("Łódź Søren Straße", "lodz soren strasse"),
        ("Nguyễn Đức", "nguyen duc"),
        ("ΟΔΌΣ", "οδος"),
        ("refunded invoices", "refunds invoice"),
        ("ﬁnal co\u00adoperation", "final cooperation"),
        ("ＩＮＶ－２０２４", "inv-2024"),
        ("INV\u20112024/17", "INV202417"),
        ("月末に請求\n書を送る", "請求書"),
        ("ﾃﾞｰﾀを保存", "データ"),
        ("我的猫很可爱", "猫"),
        ("型番ABC123です", "abc123"),
        ("계약서를 보냅니다", "계약서"),
        ("ใบแจ้งหนี้ประจำเดือน", "แจ้งหนี้"),
    ],
)
def test_a_question_finds_its_words_however_they_are_written(written, asked):
    wanted = terms_of(asked)
    assert wanted and wanted <= set(terms(written))


@pytest.mark.parametrize(("written", "asked"), [("かき", "かぎ"), ("京都", "東京"), ("काम", "कम")])
def test_different_words_stay_different(written, asked):
    assert not terms_of(asked) & set(terms(written))


def test_stop_words_count_only_when_they_are_meant():
    assert terms_of("What does John Doe's contract say?") == {"john", "doe", "contract", "say"}
    assert terms_of("what is the IT budget") == {"it", "budget"}
    assert terms_of("the who") == {"the", "who"}


ALPHABETS = {
    "prose": ["the ", "harbour ", "unbelievably ", "INV-2024-0042 ", "ends. ", "line\n", "naïve ", "3.14 "],
    "japanese": list("請求書を月末までに送ってください。東京都"),
    "hiragana": list("あいうえおかきくけこさしすせそ"),
    "korean": ["계약서를", "보냅니다", "읽었던", " "],
    "run-on": list("abcdefghijklmnopqrstuvwxyz"),
    "signs": [*"-.|_", "\x00", "😀", "\u0301", " "],
}


@pytest.mark.parametrize("kind", ALPHABETS)
def test_chunks_cover_the_page_overlap_and_fit_the_model(kind, model):
    tokenizer, _ = load_model(model)
    chance = random.Random(kind)
    for length in (1, 150, 161, 170, 700, 2000):
        text = "".join(chance.choices(ALPHABETS[kind], k=length)) + "z"
        chunks = chunks_of(text, tokenizer)
        start, end = -1, 0
        for chunk in chunks:
            start = text.index(chunk, start + 1)
            assert start < end if end else not tokenizer.encode(text[:start], add_special_tokens=False).ids
            end = start + len(chunk)
            # A piece cut out of a word can take a few more tokens alone.
            assert len(tokenizer.encode(chunk, add_special_tokens=False)) <= CHUNK_TOKENS + 4
        assert end == len(text)
        assert len(chunks) > 1 or length < 700


def test_chunks_end_with_a_sentence_where_one_is_near(model):
    text = " ".join(f"The ship number {n} left the harbour at dawn." for n in range(60))
    chunks = chunks_of(text, load_model(model)[0])
    assert len(chunks) > 3 and all(chunk.startswith("The ") and chunk.endswith("dawn.") for chunk in chunks)


def test_the_passage_shows_and_marks_the_match():
    text = "Nothing here. " * 40 + "Ms Müller refunded it. " + "Nothing there. " * 40
    plain = passage(text, "muller refunds", marked=False)
    assert plain.startswith("…") and plain.endswith("…") and "Ms Müller refunded it." in plain and len(plain) < 320
    assert "Ms \x1b[1mMüller\x1b[0m \x1b[1mrefunded\x1b[0m it." in passage(text, "muller refunds", marked=True)
    assert passage("月末に請求書を送る", "請求書", marked=True) == "月末に\x1b[1m請求書\x1b[0mを送る"
    assert passage(text, "unrelated", marked=True) == text.strip()


def test_a_hyphenated_word_is_found_where_a_line_end_closed_it():
    stored = {term for term, _, _ in find_terms(clean_text("the break-\nwaters"))}
    assert terms_of("break-water") & stored == {"breakwat"}


@pytest.mark.parametrize("seed", range(20))
def test_a_passage_holds_its_chunk_and_up_to_200_words_of_its_page(seed, model):
    chance = random.Random(seed)
    page = " ".join(f"w{n}" + chance.choice(["", "", "", ".", "\n"]) for n in range(chance.randint(1, 900))).strip()
    chunks = chunks_of(page, load_model(model)[0])
    assert stitched(chunks).split() == page.split()
    for chunk in chunks:
        wide = widened(chunk, page)
        assert chunk in wide and wide in page
        assert min(175, len(page.split())) <= len(wide.split()) <= 200

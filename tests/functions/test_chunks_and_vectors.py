"""`chunk_pages`, `embed` and `pdf_embed` on a caller's DataFrame."""

import numpy as np
import pyarrow.parquet as pq
import pytest

import sail_pdf
from drawn import SENTENCES, drawn, paragraph, table, text
from sail_pdf import functions as pdf
from sail_pdf.embedding.models.embedding import embed_passage
from sail_pdf.functions.embedding import embed_function
from support import save

STOPS = " ".join(SENTENCES).split()[:29]
FARES = [["Route", "Adults", "Children"], *([word, f"{n},250.50", f"{n}17.25"] for n, word in enumerate(STOPS, 1))]
DOCUMENT = drawn(
    [text(60, 120, "Winter fares", 15, "B"), *paragraph(60, 150, " ".join(SENTENCES))],
    [text(60, 120, "Prices by stop, in pounds"), *table(60, 150, FARES, [130, 90, 90], "grid")],
)


def test_they_give_the_chunks_and_vectors_of_the_index_beside_the_callers_columns(sail, tmp_path):
    files = sail.createDataFrame([(1, DOCUMENT), (2, DOCUMENT), (3, b"junk")], "id int, content binary")
    rows = pdf.embed(pdf.chunk_pages(pdf.read_pages(files, "content")), "text").toArrow()
    assert rows.column_names == ["id", "path", "page", "chunk", "text", "heading", "boxes", "embedding"]

    sail_pdf.write_index(save(tmp_path / "a.pdf", DOCUMENT), tmp_path / "index", spark=sail)
    indexed = pq.read_table(tmp_path / "index" / "chunks").to_pylist()
    assert any("Prices by stop" in (chunk["context"] or "") for chunk in indexed)

    def described(chunk):
        whole = "\n".join(filter(None, [chunk.get("context"), chunk["text"]]))
        return chunk["page"], chunk["chunk"], whole, chunk["heading"], len(chunk["boxes"]), chunk["embedding"]

    found = sorted((row["id"], described(row)) for row in rows.to_pylist())
    assert found == sorted((number, described(chunk)) for number in (1, 2) for chunk in indexed)


def test_plain_text_is_cut_to_the_size_that_is_asked_for(sail):
    pages = sail.createDataFrame([("a", 1, " ".join(SENTENCES)), ("a", 2, None)], "name string, page int, text string")
    chunks = pdf.chunk_pages(pages, tokens=48).collect()
    assert sorted((row.name, row.page, row.chunk) for row in chunks) == [("a", 1, number) for number in range(3)]
    with pytest.raises(sail_pdf.Error, match="tokens must be a whole number from 32 to 510"):
        pdf.chunk_pages(pages, tokens=1_000)


def test_every_row_stays_and_null_gives_null_in_python_and_in_sql(sail, model):
    texts = ["The cat sleeps.", None, "", "word " * 100_000]
    frame = sail.createDataFrame(list(enumerate(texts)), "id int, `my.text` string")
    sail.udf.register("embedded_in_test", embed_function())
    in_sql = frame.selectExpr("id", "embedded_in_test(`my.text`) AS embedding")
    for result in (pdf.embed(frame, "my.text"), in_sql):
        vectors = {row.id: row.embedding for row in result.collect()}
        assert vectors.pop(1) is None and len(vectors) == 3
        assert all(np.array_equal(vector, embed_passage(texts[number], model)) for number, vector in vectors.items())
    assert pdf.embed(frame.where("id > 9"), "my.text").collect() == []


@pytest.mark.parametrize(
    ("column", "reason"), [("body", "has no column 'body'"), ("id", "must hold strings"), ("text", "withColumnRenamed")]
)
def test_a_wrong_column_is_refused_at_once(sail, column, reason):
    with pytest.raises(sail_pdf.Error, match=reason):
        pdf.embed(sail.createDataFrame([(1, "a", "b")], "id int, text string, Embedding string"), column)

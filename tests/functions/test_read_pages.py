"""`read_pages` and the SQL functions, on a caller's own DataFrame."""

import pytest
from pyspark.errors import PySparkException

import sail_pdf
from sail_pdf import functions as pdf
from sail_pdf.core.isolation.runs import Run
from sail_pdf.core.spark.sessions import remote_session
from sail_pdf.pages.schema import TABLE
from sail_pdf.reading.document import read_document, reading_with
from support import BLACK, LIGHT, READERS, pdf_bytes, rows_of, scanned_pdf, typed_pdf, with_costly_page


@pytest.fixture(params=["sail", "cluster", "apache_spark"])
def spark(request):
    engine = request.getfixturevalue(request.param)
    if request.param == "sail":
        yield engine
    else:
        with remote_session(engine) as session:
            yield session


def files_of(spark, *contents):
    return spark.createDataFrame(list(enumerate(contents)), "id int, content binary")


def outcomes(pages, *columns):
    return [tuple(row) for row in pages.orderBy("id", "page").select("id", "page", *columns).collect()]


def test_every_row_gives_pages_or_an_error_on_every_engine(spark, tmp_path):
    twice, crashing = pdf_bytes("Overdue", "Paid"), scanned_pdf(tmp_path / "a.pdf", LIGHT, BLACK, LIGHT).read_bytes()
    files = files_of(spark, twice, twice, None, b"", b"junk", crashing, pdf_bytes("Secret", password="sesame"))
    pages = pdf.read_pages(files, "content", reader=f"{READERS}:aborts_on_black")
    assert pages.columns == ["id", *TABLE.names]
    assert outcomes(pages, "text", "error_kind") == [
        *((copy, page, text, None) for copy in (0, 1) for page, text in ((1, "Overdue"), (2, "Paid"))),
        (2, None, None, "null"),
        (3, None, None, "damaged"),
        (4, None, None, "damaged"),
        (5, 1, "light", None),
        (5, 2, None, "crash"),
        (5, 3, "light", None),
        (6, None, None, "password"),
    ]


def test_the_functions_chain_and_work_in_sql_on_every_engine(spark, model):
    files = files_of(spark, pdf_bytes("The bill is overdue", "Thanks"), None)
    pages = pdf.read_pages(files, "content", workers=1)
    chunks = pdf.embed(pdf.chunk_pages(pages), "text")
    assert outcomes(chunks.selectExpr("*", "size(embedding) AS length"), "text", "length") == [
        (0, 1, "The bill is overdue", 384),
        (0, 2, "Thanks", 384),
    ]
    assert "overdue" in pdf.to_markdown(pages).where("id = 0").first().markdown

    pdf.register(spark)
    files.createOrReplaceTempView("files")
    found = spark.sql(
        "SELECT id, p.page, p.status, p.words[0].text FROM files, LATERAL pdf_pages(content) p ORDER BY 1, 2"
    )
    assert list(map(tuple, found.collect())) == [(0, 1, "ok", "The"), (0, 2, "ok", "Thanks"), (1, None, "error", None)]
    markdown, length = spark.sql("SELECT pdf_markdown(content), size(pdf_embed('a')) FROM files WHERE id = 0").first()
    assert "overdue" in markdown and length == 384


def test_bytes_and_paths_give_the_rows_of_the_command(sail, tmp_path):
    def comparable(rows):
        return [row | {"read_at": None, "modified": None} for row in rows]

    file = typed_pdf(tmp_path / "März [1].pdf", *(f"Sheet {number}" for number in range(10)), "")
    sail_pdf.write_pages(file, tmp_path / "pages", spark=sail)
    named = sail.createDataFrame([(str(file), file.read_bytes())], "path string, content binary")
    for pages in pdf.read_pages(named, "content"), pdf.read_pages(named.select("path"), "path"):
        assert comparable(pages.orderBy("page").toArrow().to_pylist()) == comparable(rows_of(tmp_path / "pages"))


def test_columns_of_any_type_and_name_pass_through(sail):
    columns = "`a.b` map<string, int>, at timestamp, price decimal(5, 2), tags array<string>, `the url` string"
    files = sail.createDataFrame(
        [({"k": 1}, None, None, ["x"], "/no/such.pdf"), (None, None, None, [], "a\0b")], columns
    )
    pages = pdf.read_pages(files, "the url", workers=1)
    assert (
        pdf.to_markdown(pages).toArrow().select(files.columns).sort_by("the url").to_pylist()
        == files.toArrow().to_pylist()
    )
    rows = pages.orderBy("`the url`").collect()
    assert [row[:5] for row in rows] == [tuple(row) for row in files.collect()]
    assert [row.error_kind for row in rows] == ["storage", "storage"]


def test_a_hang_is_an_error_row_with_its_limit(sail, tmp_path, monkeypatch):
    monkeypatch.setenv("SAIL_PDF_PAGE_MEGABYTES", "4000")  # so that time runs out first
    files = files_of(sail, with_costly_page(tmp_path / "a.pdf", 7).read_bytes())
    pages = pdf.read_pages(files, "content", page_seconds=1)
    assert outcomes(pages, "error_kind", "error_limit") == [
        (0, 1, None, None),
        (0, 2, "time_limit", 1),
        (0, 3, None, None),
    ]


def test_one_long_document_takes_the_idle_cores(sail, tmp_path, monkeypatch):
    def name_the_process(render):
        import os

        return [{"text": str(os.getpid()), "score": 1, "words": []}], 0

    monkeypatch.setattr("sail_pdf.functions.reading.usable_cores", lambda: 2)
    files = files_of(sail, scanned_pdf(tmp_path / "a.pdf", *[LIGHT] * 8).read_bytes())
    assert pdf.read_pages(files, "content", reader=name_the_process, workers=2).select("text").distinct().count() == 2


def test_documents_that_share_the_callers_columns_stay_apart(sail):
    rows = [("ann", pdf_bytes("First")), *[("ann", pdf_bytes("Second"))] * 2]
    pages = pdf.read_pages(sail.createDataFrame(rows, "customer string, content binary"), "content", workers=1)
    assert sorted(row.markdown.split()[-1] for row in pdf.to_markdown(pages).collect()) == ["First", "Second", "Second"]


def test_mistakes_are_refused_at_once_with_their_cure(sail):
    files = files_of(sail, b"")
    for frame, column, options, cause in [
        (files.withColumnRenamed("id", "Text"), "content", {}, "withColumnRenamed"),
        (files, "contents", {}, "no column 'contents'"),
        (files, "id", {}, "must hold bytes or paths"),
        (files, "content", {"ocr": "maybe"}, "must be one of"),
    ]:
        with pytest.raises(sail_pdf.Error, match=cause):
            pdf.read_pages(frame, column, **options)


def test_a_document_is_read_without_spark_into_typed_pages():
    (page,) = read_document(pdf_bytes("Plain words"), reading_with(ocr="never"))
    assert [word.text for word in page.words_of(page.blocks[0])] == ["Plain", "words"]


def test_documents_that_nothing_tells_apart_are_not_mixed(sail):
    pages = sail.createDataFrame([(1, 1, "alpha"), (1, 1, "beta"), (1, 2, "gamma")], "id int, page int, text string")
    with pytest.raises(PySparkException, match="keep sha256"):
        pdf.to_markdown(pages).collect()


def test_a_path_stays_as_it_was_given_and_an_interval_passes_through(sail, tmp_path):
    url = typed_pdf(tmp_path / "a.pdf", "Typed").as_uri()
    files = sail.sql("SELECT :url AS path, INTERVAL 2 DAY AS grace", {"url": url})
    (document,) = pdf.to_markdown(pdf.read_pages(files, "path", workers=1)).collect()
    assert (document.path, document.grace.days) == (url, 2) and "Typed" in document.markdown


def test_a_child_keeps_numpy_to_one_thread(tmp_path, monkeypatch):
    def name_the_setting(render):
        import os

        return [{"text": os.environ["OPENBLAS_NUM_THREADS"], "score": 1, "words": []}], 0

    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    run, scan = Run(), scanned_pdf(tmp_path / "a.pdf", LIGHT)
    (page,) = read_document(str(scan), reading_with(reader=name_the_setting), run)
    run.end()
    assert page.text == "1"

"""The format "pdf" and read_pdf: the same rows, little work, and no hangs."""

import io
import shutil
import textwrap
from pathlib import Path

import pytest
from fpdf import FPDF
from PIL import Image, ImageDraw, ImageFont
from pysail.spark import SparkConnectServer
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from sail_pdf.datasource import PdfDataSource, read_pdf
from support import new_pdf, run_script, save, scanned_pdf, typed_pdf

JAPANESE_FONT = Path("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc")


@pytest.fixture(scope="module")
def spark():
    server = SparkConnectServer("127.0.0.1", 0)
    server.start()
    session = SparkSession.builder.remote("sc://{}:{}".format(*server.listening_address)).create()
    session.dataSource.register(PdfDataSource)
    yield session
    session.stop()
    server.stop()


@pytest.fixture(params=["format", "read_pdf"])
def load(request, spark):
    if request.param == "format":
        return lambda path, **options: spark.read.format("pdf").options(**options).load(str(path))
    return lambda path, **options: read_pdf(spark, path, **options)


@pytest.fixture(scope="module")
def pdfs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my 書類")
    save(folder / "broken.pdf", b"")
    typed_pdf(folder / "locked.pdf", "Secret", password="sesame")
    typed_pdf(folder / "long.pdf", *(f"Sheet {number}" for number in range(7)))
    scanned_pdf(folder / "請求 scan.pdf", "Harbour dues")
    return folder


def test_the_schema_is_that_of_spark_pdf(load, pdfs):
    assert load(pdfs).schema.simpleString() == (
        "struct<path:string,filename:string,page_number:int,partition_number:int,text:string,"
        "image:struct<path:string,resolution:int,data:binary,imageType:string,exception:string,height:int,width:int>,"
        "document:struct<path:string,text:string,outputType:string,"
        "bBoxes:array<struct<text:string,score:float,x:int,y:int,width:int,height:int>>,exception:string>>"
    )


def test_rows_partitions_and_exceptions(load, pdfs):
    pages = load(pdfs, pagePerPartition=3, ocr="auto", resolution=144, reader="gs", ocrConfig="psm=11")
    rows = pages.orderBy("filename", "page_number").collect()
    assert [(r.page_number, r.partition_number, r.text, r.document.text, r.document.exception) for r in rows] == [
        (None, 0, "", "", "the file is empty"),
        (None, 1, "", "", "the file is locked: it needs a password"),
        *((number, 2 + number // 3, f"Sheet {number}", f"Sheet {number}", "") for number in range(7)),
        (0, 5, "", "Harbour dues", ""),
    ]
    assert rows[0].image.exception == "the file is empty"
    harbour = rows[-1].document.bBoxes[0]
    assert harbour.text == "Harbour"
    assert (harbour.x, harbour.width) == pytest.approx((62, 2 * new_pdf().get_string_width("Harbour")), abs=8)


def test_ocr_runs_by_default_even_on_typed_pages(load, pdfs):
    (row,) = load(pdfs / "locked.pdf", password="sesame").collect()
    assert (row.text, row.document.text, len(row.document.bBoxes)) == ("Secret", "Secret", 1)
    assert (row.image.resolution, row.image.width) == (300, 1750)


@pytest.mark.skipif(not JAPANESE_FONT.exists(), reason="needs Debian's fonts-noto-cjk")
def test_a_japanese_scan_gives_japanese(spark, tmp_path):
    picture = Image.new("L", (840, 320), 255)
    ImageDraw.Draw(picture).text((60, 60), "本日の船は午後三時に出ます", 0, ImageFont.truetype(JAPANESE_FONT, 36))
    (row,) = read_pdf(spark, scanned_pdf(tmp_path / "a.pdf", picture)).select("document.text").collect()
    assert row.text == "本日の船は午後三時に出ます"


@pytest.mark.parametrize(
    ("kind", "form", "mode"), [("RGB", "jpeg", "RGB"), ("GREY", "jpeg", "L"), ("BINARY", "png", "1")]
)
def test_images_open_in_pillow(spark, pdfs, kind, form, mode):
    (row,) = (
        read_pdf(spark, pdfs / "請求*", imageType=kind, outputImageType=form, resolution=72).select("image").collect()
    )
    picture = Image.open(io.BytesIO(row.image.data))
    assert (picture.format.lower(), picture.mode, picture.size) == (form, mode, (420, 160))
    assert (row.image.imageType, row.image.width, row.image.height) == (kind, 420, 160)
    assert picture.convert("L").getextrema()[0] < 100


def test_paths_of_every_kind(load, spark, pdfs):
    for path in (pdfs / "long.pdf", pdfs / "lon*", (pdfs / "long.pdf").as_uri(), f"file:{pdfs}/long.pdf"):
        assert load(path, columns="text").count() == 7
    assert read_pdf(spark, [pdfs / "long.pdf", str(pdfs / "請求 scan.pdf")]).count() == 8


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("long.pdf", {"imageType": "SEPIA"}, "imageType must be one of RGB, GREY, BINARY"),
        ("long.pdf", {"resolution": "high"}, "resolution must be a whole number"),
        ("long.pdf", {"resolutoin": 200}, "unknown option 'resolutoin'"),
        ("long.pdf", {"columns": "txet"}, "unknown column 'txet'"),
        ("none*.pdf", {}, "matches nothing"),
    ],
)
def test_mistakes_fail_before_any_work(load, pdfs, name, options, cause):
    with pytest.raises((PySparkException, ValueError, FileNotFoundError), match=cause):
        load(pdfs / name, **options).printSchema()


@pytest.mark.parametrize(
    ("condition", "count"),
    [
        ("filename LIKE 'lo%'", 8),
        ("filename NOT LIKE 'lo%'", 2),
        ("filename NOT LIKE '%scan.pdf'", 9),
        ("NOT contains(filename, 'ong')", 3),
        ("filename ILIKE 'LONG%'", 7),
        ("filename NOT IN ('long.pdf', 'locked.pdf', 'a', 'b', 'c')", 2),
        ("page_number NOT BETWEEN 1 AND 5", 3),
        ("2 > page_number", 3),
        ("page_number < 1.5", 3),
        ("NOT page_number <=> 0", 8),
        ("page_number IS NULL", 2),
    ],
)
def test_a_filter_loses_no_row(load, pdfs, condition, count):
    assert load(pdfs, columns="filename, page_number").where(condition).count() == count


def test_a_list_given_to_load_points_to_read_pdf(spark, pdfs):
    with pytest.raises(PySparkException, match="use read_pdf"):
        spark.read.format("pdf").load([str(pdfs / "long.pdf"), str(pdfs / "locked.pdf")]).count()


def test_a_changed_file_is_not_read_from_an_old_handle(load, tmp_path):
    for text in ("Before", "After the change"):
        shutil.move(typed_pdf(tmp_path / "new.pdf", text), tmp_path / "a.pdf")
        assert load(tmp_path / "a.pdf", columns="text").collect()[0].text == text


# These run in a process of their own, to see it exit. It and its children log each rendering and each encoding.
LOGGING = """
import os, pathlib, time
import pypdfium2
from PIL import Image

def logged(function, name):
    def call(*arguments, **options):
        with open(pathlib.Path(__file__).with_name(name), "ab", buffering=0) as log:
            log.write(b"+")
            time.sleep(0.002 if name == "encodings" else 0)
            result = function(*arguments, **options)
            log.write(b"-")
        return result
    return call

pypdfium2.PdfPage.render = logged(pypdfium2.PdfPage.render, "renders")
Image.Image.save = logged(Image.Image.save, "encodings")
"""
PRELUDE = """
import pathlib, sys, time
from pysail.spark import SparkConnectServer
from pyspark.sql import SparkSession
from sail_pdf.datasource import PdfDataSource, pacing, read_pdf

server = SparkConnectServer("127.0.0.1", 0)
server.start()
spark = SparkSession.builder.remote("sc://{}:{}".format(*server.listening_address)).create()
spark.dataSource.register(PdfDataSource)
path = sys.argv[1]
render_log, encoding_log = (pathlib.Path(path).with_name(name) for name in ("renders", "encodings"))
render_log.write_text("")
encoding_log.write_text("")

def renders():
    return render_log.read_text().count("+")

def source(**options):
    return spark.read.format("pdf").options(**options)
"""


@pytest.fixture(scope="module")
def run_on_long_pdf(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    pdf = FPDF(unit="pt", format=(200, 100))
    pdf.set_font("helvetica")
    for number in range(600):
        pdf.add_page()
        pdf.text(20, 50, f"Sheet {number}")
    path = save(folder / "long.pdf", pdf.output())
    save(folder / "sitecustomize.py", LOGGING.encode())

    def run(program):
        script = save(folder / "p.py", (PRELUDE + textwrap.dedent(program)).encode())
        return run_script(script, path, env={"PYTHONPATH": str(folder)})

    return run


def test_unused_columns_and_filtered_pages_are_never_rendered(run_on_long_pdf):
    run_on_long_pdf("""
        assert read_pdf(spark, path).count() == 600
        assert len(read_pdf(spark, path).select("text").collect()) == 600
        assert len(source(columns="filename, text").load(path).collect()) == 600
        narrow = source().schema("text string, page_number int").load(path)
        assert narrow.where("page_number = 5").head().text == "Sheet 5"
        assert source().load(path).where("filename = 'other.pdf'").count() == 0
        assert not renders()
        for pages in (source(ocr="never").load(path), read_pdf(spark, path, ocr="never")):
            render_log.write_text("")
            some = pages.where("page_number >= 597 AND page_number != 598 AND filename = 'long.pdf'")
            assert len(some.select("image.width", "image.height").collect()) == renders() == 2, renders()
    """)


@pytest.mark.parametrize("pages", ["source(**options).load(path)", "read_pdf(spark, path, **options)"])
def test_a_limit_stops_the_work_and_the_process_exits_cleanly(run_on_long_pdf, pages):
    run_on_long_pdf(f"""
        options = dict(pagePerPartition=1, workers=2)
        (row,) = {pages}.limit(1).collect()
        assert row.document.text == row.text
        assert 0 < renders() < 40, renders()
    """)


def test_a_slow_udf_downstream_neither_deadlocks_nor_is_outrun(run_on_long_pdf):
    run_on_long_pdf("""
        import faulthandler, pyarrow
        pacing.QUEUE_BYTES = 50_000  # some ten pages
        spark.dataSource.register(PdfDataSource)  # again, with that value
        faulthandler.dump_traceback_later(55, exit=True)

        def slow(batches):
            for number, batch in enumerate(batches):
                time.sleep(0.01 if number else 5)
                rendered = renders()
                yield batch.select(["page_number"]).append_column("rendered", pyarrow.repeat(rendered, batch.num_rows))

        pages = source(columns="page_number,image", resolution=150, workers=2).load(path)
        rows = pages.mapInArrow(slow, "page_number int, rendered long").collect()
        assert sorted(row.page_number for row in rows) == list(range(600))
        assert min(row.rendered for row in rows) < 150
    """)


def test_a_sort_that_keeps_every_batch_is_not_waited_for(run_on_long_pdf):
    run_on_long_pdf("""
        pacing.QUEUE_BYTES, pacing.PATIENCE_SECONDS = 50_000, 10_000
        spark.dataSource.register(PdfDataSource)
        rows = source(columns="page_number,image", resolution=30).load(path).orderBy("page_number").collect()
        assert [row.page_number for row in rows] == list(range(600))
    """)


def test_work_in_flight_is_bounded_by_the_cores(run_on_long_pdf):
    run_on_long_pdf("""
        import itertools
        from sail_pdf.core.process import usable_cores

        assert len(source(columns="image", resolution=20, workers=60).load(path).collect()) == 600
        steps = [1 if sign == "+" else -1 for sign in encoding_log.read_text()]
        assert len(steps) == 2 * 600
        assert max(itertools.accumulate(steps)) <= usable_cores()
    """)


def test_sparks_own_options_choose_the_files(load, tmp_path):
    def names(**options):
        return sorted(row.filename for row in load(tmp_path, columns="filename", **options).collect())

    for name in ("a1.pdf", "b1.pdf", "c2.pdf", "deep/a2.pdf"):
        typed_pdf(tmp_path / name, "Typed")
    assert names(pathGlobFilter="{a,b}*.pdf", recursiveFileLookup="true") == ["a1.pdf", "a2.pdf", "b1.pdf"]
    assert names(pathGlobFilter="*2.pdf", recursiveFileLookup=False) == ["c2.pdf"]

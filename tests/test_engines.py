"""The same scripts on a Sail cluster, on Apache Spark, and with everything on S3."""

import io
import os
import subprocess

import pikepdf
import pytest
import s3fs

from servers import free_port, sail_cluster
from support import (
    DATA_SOURCE,
    LOSES_A_TASK,
    OCR,
    SEARCH,
    command,
    hasty_ocr,
    pages_read,
    rows_of,
    run_here,
    run_script,
    save,
    scanned_pdf,
    texts,
    typed_pdf,
    wait_for,
)


@pytest.fixture(params=["cluster", "apache_spark"])
def remote(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def pdfs(tmp_path):
    folder = tmp_path / "pdfs"
    typed_pdf(folder / "typed [1] März.pdf", "Première page", "")
    scanned_pdf(folder / "scan.pdf", "Scanned for the cluster")
    save(folder / "empty.pdf", b"")
    (folder / "typed [1] März.txt").write_text("PREMIÈRE pages\f", encoding="utf-8")
    return folder


def test_a_remote_engine_gives_the_same_table_and_scores(remote, pdfs, tmp_path):
    here = run_here(OCR, pdfs, "--out", tmp_path / "here", "--truth", pdfs)
    there = run_here(OCR, pdfs, "--out", tmp_path / "there", "--truth", pdfs, "--remote", remote, "--workers", 3)
    assert [row["status"] for row in rows_of(tmp_path / "there")] == ["error", "ok", "ok", "blank"]
    tables = ([row | {"read_at": None} for row in rows_of(tmp_path / side)] for side in ("here", "there"))
    assert next(tables) == next(tables)
    assert there.stdout == here.stdout


@pytest.mark.parametrize("inputs", [["."], ["empty.pdf", "scan.pdf"]], ids=["format", "read_pdf"])
def test_the_data_source_reads_on_a_remote_engine(remote, pdfs, inputs):
    printed = run_script(DATA_SOURCE, *inputs, "--remote", remote, cwd=pdfs).stdout
    assert "Scanned for the cluster" in printed
    assert "the file is empty" in printed


def test_the_client_opens_no_pdf_and_the_server_no_local_table(cluster, pdfs, tmp_path):
    program = """
import sys
from sail_pdf.ocr import main

def refuse(event, arguments):
    assert event != "subprocess.Popen" or "sail_pdf" not in str(arguments[1])
    assert event != "open" or not str(arguments[0]).endswith(".pdf")

sys.addaudithook(refuse)
del sys.modules["pypdfium2"].PdfDocument.__init__
import pyspark.sql.connect.readwriter as readwriter
del readwriter.DataFrameReader.parquet
main.main()
"""
    client = save(tmp_path / "client.py", program.encode())
    run_script(client, pdfs, "--out", tmp_path / "pages", "--ocr", "never", "--remote", cluster)
    assert [row["status"] for row in rows_of(tmp_path / "pages")] == ["error", "skipped", "ok", "blank"]


def test_a_task_that_is_retried_leaves_no_duplicates(cluster, tmp_path):
    program = LOSES_A_TASK.format(column="status", mark=str(tmp_path / "failed"))
    program += "from sail_pdf.ocr import main\nmain.main()"
    arguments = [typed_pdf(tmp_path / "a.pdf", *"12345"), "--out", tmp_path / "pages", "--remote", cluster]
    subprocess.run(command(save(tmp_path / "flaky.py", program.encode()), *arguments, "--workers", 1), check=True)
    assert (tmp_path / "failed").exists()
    assert [row["text"] for row in rows_of(tmp_path / "pages")] == list("12345")


def test_an_unreachable_server_is_named(pdfs, tmp_path):
    done = run_here(OCR, pdfs, "--out", tmp_path / "pages", "--remote", f"sc://127.0.0.1:{free_port()}", code=1)
    assert "no Spark Connect server answers at 127.0.0.1" in done.stderr


def test_a_package_that_the_workers_lack_is_named(pdfs, tmp_path):
    with sail_cluster(tmp_path, {}, hidden=["onnxruntime"]) as remote:
        done = run_here(OCR, pdfs, "--out", tmp_path / "pages", "--remote", remote, code=1)
    assert "the workers lack the module onnxruntime" in done.stderr


def test_ocr_is_killed_resumed_indexed_and_searched_on_s3(s3, tmp_path):
    store, pages = s3fs.S3FileSystem(use_listings_cache=False), f"{s3}/pages"
    expected = [("long scan.pdf", page, f"Sheet number {page}") for page in range(1, 11)]
    store.pipe(f"{s3}/pdfs/long scan.pdf", scanned_pdf(tmp_path / "a.pdf", *(row[2] for row in expected)).read_bytes())
    store.pipe(f"{s3}/pdfs/memo.pdf", typed_pdf(tmp_path / "b.pdf", "Old memo", "Second page").read_bytes())
    store.pipe(f"{s3}/pdfs/note.pdf", typed_pdf(tmp_path / "c.pdf", "To be deleted").read_bytes())
    arguments = [f"{s3}/pdfs", "--out", pages, "--workers", 1]
    with subprocess.Popen(command(hasty_ocr(tmp_path), *arguments)) as first:
        wait_for(lambda: first.poll() is not None or store.glob(f"{pages}/part-1*.parquet"))
        first.kill()
    assert 0 < pages_read(run_script(OCR, *arguments)) < 13

    store.pipe(f"{s3}/pdfs/memo.pdf", typed_pdf(tmp_path / "b.pdf", "The lighthouse needs paint").read_bytes())
    store.rm_file(f"{s3}/pdfs/note.pdf")
    assert pages_read(run_script(OCR, *arguments, "--prune")) == 1
    assert texts(pages) == [*expected, ("memo.pdf", 1, "The lighthouse needs paint")]

    run_script(SEARCH, "index", pages, "--index", f"{s3}/index")
    hit = run_script(SEARCH, "query", "lighthouse", "--index", f"{s3}/index", "-k", 1, "--json").stdout
    assert f'"{s3}/pdfs/memo.pdf"' in hit


def test_a_remote_engine_reads_s3_without_a_download_for_each_page(remote, s3, s3_server, tmp_path):
    with pikepdf.open(typed_pdf(tmp_path / "a.pdf", *(f"Sheet {number}" for number in range(200)))) as pdf:
        pdf.attachments["ballast"] = os.urandom(3_000_000)
        pdf.save(data := io.BytesIO())
    s3fs.S3FileSystem().pipe(f"{s3}/long.pdf", data.getvalue())
    run_script(OCR, f"{s3}/*.pdf", "--out", f"{s3}/pages", "--remote", remote, "--workers", 2)
    assert texts(f"{s3}/pages") == [("long.pdf", page, f"Sheet {page - 1}") for page in range(1, 201)]
    assert 0 < s3_server.read_text().count(f"GET /{s3.removeprefix('s3://')}/long.pdf") < 20

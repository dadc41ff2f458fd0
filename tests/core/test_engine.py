"""The server that a command starts, and the connection to one that it is given."""

import gc
import os
import pickle
import socket
import subprocess
import sys
import time
import weakref
from pathlib import Path

import psutil
import pyarrow as pa
import pytest
from pyspark.sql import SparkSession

from sail_pdf import Error, SearchIndex, local_spark, write_index
from sail_pdf.core.options import engine_options
from sail_pdf.core.spark.embedded import closed_to_others, start_server
from sail_pdf.core.spark.engine import open_engine
from sail_pdf.core.spark.pickling import pickled_for, send_code_with_udfs
from sail_pdf.core.spark.sessions import remote_session
from sail_pdf.export.markdown import markdown_of
from sail_pdf.pages.types import Page
from servers import free_port, sail_cluster
from support import OCR, linux_only, run_script, save, texts, typed_pdf, unix_only

HTTP2_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0"


def listening_ports():
    return {held.laddr.port for held in psutil.Process().net_connections() if held.status == "LISTEN"}


def answers(port):
    try:
        with socket.create_connection(("127.0.0.1", port), timeout=1) as guest:
            guest.sendall(HTTP2_GREETING)
            return bool(guest.recv(1))
    except OSError:
        return False


@unix_only
def test_the_embedded_server_answers_nobody_else_whatever_sail_mode_says(monkeypatch):
    monkeypatch.setenv("SAIL_MODE", "local-cluster")
    before = listening_ports()
    with local_spark() as spark:
        assert spark.range(3).mapInArrow(lambda batches: batches, "id long").count() == 3
        (port,) = listening_ports() - before
        assert not answers(port)
        assert spark.range(4).count() == 4
    assert listening_ports() == before and os.environ["SAIL_MODE"] == "local-cluster"


def test_a_local_session_is_the_active_one_while_it_lasts():
    with local_spark() as spark:
        assert SparkSession.getActiveSession() is spark
    assert SparkSession.getActiveSession() is None


def test_a_local_session_reads_each_binary_file_once(tmp_path):
    names = ["a.bin", "b.bin", "c.bin"]
    for name in names:
        (tmp_path / name).write_bytes(bytes(5_000_000))  # enough for Sail to share them among its cores
    with local_spark() as spark:
        files = spark.read.format("binaryFile").load(str(tmp_path)).selectExpr("path", "length(content)").collect()
    assert sorted((Path(path).name, size) for path, size in files) == [(name, 5_000_000) for name in names]


@unix_only
def test_a_run_stops_if_someone_connected_before_the_server_was_closed():
    server = start_server()
    _, port = server.listening_address
    guest = (
        f"import socket; held = socket.create_connection(('127.0.0.1', {port})); "
        f"held.sendall({HTTP2_GREETING!r}); print(len(held.recv(1)), flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", guest], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        assert other.stdout.readline() == b"1\n"  # an open server does answer the greeting
        with pytest.raises(Error, match="another program connected to the engine"), closed_to_others(port):
            pass
        server.stop()
        other.communicate(b"\n")


def test_a_closed_session_is_not_closed_again_when_it_is_collected():
    with local_spark() as spark:
        closings = []
    spark.client.close = lambda: closings.append("again")
    collected = weakref.ref(spark)
    del spark
    gc.collect()
    assert collected() is None and closings == []


def test_a_proxy_is_not_used_for_loopback(tmp_path):
    proxy = dict.fromkeys(["https_proxy", "http_proxy"], f"http://127.0.0.1:{free_port()}")
    no_exceptions = dict.fromkeys(["no_proxy", "NO_PROXY"], "")
    run_script(OCR, typed_pdf(tmp_path / "a.pdf", "Typed"), "--out", tmp_path / "pages", env=proxy | no_exceptions)
    assert texts(tmp_path / "pages") == [("a.pdf", 1, "Typed")]


def test_an_open_index_outlasts_the_session_that_a_server_ends(tmp_path, sail):
    write_index(typed_pdf(tmp_path / "a.pdf", "The lighthouse"), tmp_path / "index", spark=sail)
    with (
        sail_cluster(tmp_path, {"SAIL_SPARK__SESSION_TIMEOUT_SECS": "2"}) as remote,
        SearchIndex(tmp_path / "index", remote=remote) as index,
    ):
        first = index.search("lighthouse", mode="keyword")
        time.sleep(3)
        assert first and index.search("lighthouse", mode="keyword") == first


@pytest.mark.parametrize("server", ["cluster", "apache_spark"])
def test_a_table_that_is_too_large_for_one_message_is_sent(server, request):
    rows = pa.table({"text": [f"{number:010}" * 10_000 for number in range(1_400)]})
    with open_engine(engine_options(2, request.getfixturevalue(server), None)) as engine:
        engine.view("rows", engine.send(rows))
        totals = engine.sql("SELECT count(DISTINCT left(text, 10)), sum(length(text)) FROM {rows}").collect()
    assert rows.nbytes > 2**27 and tuple(totals[0]) == (1_400, 140_000_000)


def test_our_code_travels_only_to_an_engine_in_another_process(sail, cluster):
    send_code_with_udfs()
    assert pickle.loads(pickled_for(sail, [markdown_of, Page])) == [markdown_of, Page]
    with remote_session(cluster) as remote:
        assert len(pickled_for(remote, markdown_of)) > 100 * len(pickled_for(sail, markdown_of))


@linux_only
def test_the_engine_leaves_huge_pages_to_the_rest_of_the_process(tmp_path):
    program = """
import re, sail_pdf

def setting():
    return re.search("THP_enabled.*", open("/proc/self/status").read())[0]

before = setting()
with sail_pdf.local_spark():
    assert setting() == before
"""
    run_script(save(tmp_path / "program.py", program.encode()))

"""The server that a command starts, and the connection to one that it is given."""

import socket
import subprocess
import sys
import time

import psutil
import pyarrow as pa
import pytest

from sail_pdf import SearchIndex, write_index
from sail_pdf.core.engine import open_engine
from sail_pdf.core.options import engine_options
from servers import free_port, sail_cluster
from support import OCR, linux_only, run_script, running, scanned_pdf, texts, typed_pdf, wait_for


@linux_only
def test_nobody_else_can_connect_to_the_embedded_server(tmp_path):
    scan = scanned_pdf(tmp_path / "a.pdf", *["Slow sheet"] * 400)
    with running(OCR, scan, "--out", tmp_path / "pages", "--workers", 1) as run:
        wait_for((tmp_path / "pages" / "_pages.json").exists)
        (server,) = (held.laddr for held in psutil.Process(run.pid).net_connections() if held.status == "LISTEN")
        with pytest.raises(TimeoutError):
            socket.create_connection(server, timeout=1).close()
        assert run.poll() is None


@linux_only
def test_a_run_stops_if_someone_connected_before_the_server_was_closed():
    program = """
import subprocess, sys
from sail_pdf.core.embedded import close_to_others, start_server

_, port = (server := start_server()).listening_address
guest = f"import socket; held = socket.create_connection(('127.0.0.1', {port})); print(flush=True); input()"
with subprocess.Popen([sys.executable, "-c", guest], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
    other.stdout.readline()
    close_to_others(port)
"""
    said = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120).stderr
    assert "another program connected to the engine" in said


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

"""Starting and stopping the server."""

import os
import signal
import subprocess

import psutil
import pytest
from serve.browsing import fetch, files_found, wait_for_update

import sail_pdf
from drawn import SENTENCES, drawn, paragraph
from support import SEARCH, command, save, typed_pdf, unix_only, wait_for


@unix_only
def test_it_listens_on_loopback_alone_names_failures_and_ends_quietly_on_ctrl_c_in_an_update(tmp_path, model):
    def is_reading():
        return fetch(url, "status")["steps"].get("reading", {}).get("done")

    save(tmp_path / "pdfs" / "broken.pdf", b"This is no PDF.")
    typed_pdf(tmp_path / "pdfs" / "short.pdf", "Pilots board at dawn.")
    serve = command(SEARCH, "serve", "pdfs", "--pages", "pages", "--index", "index", "--no-browser", "--workers", 1)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    process = subprocess.Popen(serve, cwd=tmp_path, start_new_session=True, **pipes)
    try:
        url = process.stdout.readline().strip()
        wait_for_update(url)
        sockets = psutil.Process(process.pid).net_connections()
        assert {held.laddr.ip for held in sockets if held.status == "LISTEN"} == {"127.0.0.1"}
        save(tmp_path / "pdfs" / "long.pdf", drawn(*[paragraph(60, 80, " ".join(SENTENCES))] * 1_000))
        wait_for(is_reading)
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        _, said = process.communicate(timeout=60)
    finally:
        process.kill()
    failure = f"New failure: {tmp_path.resolve()}/pdfs/broken.pdf: the file is not a PDF"
    assert (process.returncode, set(said.splitlines())) == (130, {"Ctrl-C stops the server.", failure, "Interrupted."})


def test_with_no_arguments_it_serves_the_demo(tmp_path, monkeypatch, sail, model):
    monkeypatch.chdir(tmp_path)
    with sail_pdf.serving(workers=1, spark=sail) as url:
        wait_for_update(url)
        assert files_found(url, "How much leave do I get?")[0] == "onboarding-guide.pdf"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("wrong", [{"inputs": "nowhere"}, {"index": "nowhere"}, {"pages": "pages"}, {"port": 70_000}])
def test_wrong_arguments_are_refused_at_once(wrong, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(sail_pdf.Error), sail_pdf.serving(**wrong):
        pytest.fail("it serves")
    assert not list(tmp_path.iterdir())

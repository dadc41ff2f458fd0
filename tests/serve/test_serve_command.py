"""The serve command, in a process of its own."""

import os
import signal
import subprocess

import psutil
import pytest
from serve.browsing import files_found, request, wait_for_update

import sail_pdf
from support import SEARCH, command, unix_only


@unix_only
def test_it_serves_the_demo_on_loopback_alone_and_ctrl_c_ends_it_quietly(tmp_path, model):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    process = subprocess.Popen(command(SEARCH, "serve", "--no-browser"), cwd=tmp_path, start_new_session=True, **pipes)
    try:
        url = process.stdout.readline().strip()
        wait_for_update(url)
        assert files_found(url, "How much leave do I get?")[0] == "onboarding-guide.pdf"
        sockets = psutil.Process(process.pid).net_connections()
        assert {held.laddr.ip for held in sockets if held.status == "LISTEN"} == {"127.0.0.1"}
        assert request(url, "search.js").status == 200
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        _, said = process.communicate(timeout=60)
    finally:
        process.kill()
    assert (process.returncode, said.partition("Ctrl-C stops the server.\n")[2]) == (130, "Interrupted.\n")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("wrong", [{"inputs": "nowhere"}, {"index": "nowhere"}, {"pages": "pages"}, {"port": 70_000}])
def test_wrong_arguments_are_refused_at_once(wrong, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(sail_pdf.Error), sail_pdf.serving(**wrong):
        pytest.fail("it serves")
    assert not list(tmp_path.iterdir())

"""The Python API, as programs and notebooks call it."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import sail_pdf
from support import (
    BLACK,
    LIGHT,
    OCR,
    READERS,
    rows_of,
    run_here,
    run_script,
    save,
    scanned_pdf,
    texts,
    typed_pdf,
    unix_only,
)


def test_importing_starts_nothing():
    program = "import sail_pdf, sys, threading; print(threading.active_count(), *sys.modules)"
    threads, *modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert threads == "1" and not {"pyspark", "pyarrow", "numpy"} & set(modules)


def test_a_script_without_a_guard_runs_every_job_in_silence_and_ends_well(tmp_path):
    program = """
import signal, sail_pdf
from concurrent.futures import ThreadPoolExecutor

handler = signal.getsignal(signal.SIGINT)
print(sail_pdf.write_pages(["scans"], out="pages").pages_read)
print(ThreadPoolExecutor().submit(sail_pdf.write_pages, "scans", "pages").result().pages_read)
sail_pdf.write_index(["pages"], index="index")
with sail_pdf.SearchIndex("index") as index:
    for hit in index.search("When are the fees due?", k=1):
        print(hit.file, hit.page, hit.text)
print(sail_pdf.write_searchable("pages", "copies").count("written"))
print(sail_pdf.write_review("pages", "report.html").totals.pages)
print(signal.getsignal(signal.SIGINT) is handler)
"""
    scanned_pdf(tmp_path / "scans/a.pdf", "The quay is closed.", "Fees are due in May.")
    done = run_script(save(tmp_path / "job.py", program.encode()), cwd=tmp_path)
    assert done.stdout.splitlines() == ["2", "0", "a.pdf 2 Fees are due in May.", "1", "2", "True"]
    assert done.stderr == ""


def test_jobs_share_the_callers_session_and_leave_it_as_it_was(tmp_path, sail):
    def job(name):
        sail_pdf.write_pages(typed_pdf(tmp_path / f"{name}.pdf", name), tmp_path / name, spark=sail)
        return texts(tmp_path / name)

    sail.range(3).createOrReplaceTempView("pages")
    before = set(psutil.Process().children()), {view.name for view in sail.catalog.listTables()}
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(job, "ab")) == [[("a.pdf", 1, "a")], [("b.pdf", 1, "b")]]
    assert sail.table("pages").count() == 3
    assert set(psutil.Process().children()) <= before[0]
    assert {view.name for view in sail.catalog.listTables()} == before[1]


def test_mistakes_are_errors(tmp_path):
    for call, cause in [
        (lambda: sail_pdf.write_pages(tmp_path / "missing", tmp_path / "pages"), "does not exist"),
        (lambda: sail_pdf.write_pages(tmp_path, tmp_path / "pages", ocr="maybe"), "must be one of"),
        (lambda: sail_pdf.write_pages(tmp_path, tmp_path / "pages", reader=f"{READERS}:absent"), "no function absent"),
        (lambda: sail_pdf.SearchIndex(tmp_path).search("fees"), "there is no index"),
    ]:
        with pytest.raises(sail_pdf.Error, match=cause):
            call()
    assert not list(tmp_path.iterdir())


@unix_only
def test_an_interrupt_in_a_notebook_saves_the_work_and_leaves_the_kernel_usable(tmp_path):
    from jupyter_client.manager import run_kernel

    scanned_pdf(tmp_path / "a.pdf", *[LIGHT] * 200)
    cell = """
import sail_pdf, time

def read(render):
    time.sleep(pause)
    return [{"text": "Seen", "score": 1, "words": []}], 0

summary = sail_pdf.write_pages("a.pdf", "pages", reader=read, progress=lambda progress: progress.done and print("."))
"""
    with run_kernel(cwd=str(tmp_path)) as client:

        def interrupt_once(message):
            if message["msg_type"] == "stream" and not interrupted:
                interrupted.append(psutil.Process(kernel).send_signal(signal.SIGINT))

        asked = client.execute_interactive("import os", user_expressions={"pid": "os.getpid()"})
        kernel, interrupted = int(asked["content"]["user_expressions"]["pid"]["data"]["text/plain"]), []
        stopped = client.execute_interactive(f"pause = 0.5\n{cell}", output_hook=interrupt_once, stop_on_error=False)
        assert stopped["content"]["ename"] == "KeyboardInterrupt"
        saved = len(rows_of(tmp_path / "pages"))
        assert 0 < saved < 200
        resumed = client.execute_interactive(f"pause = 0\n{cell}\nassert summary.pages_read == {200 - saved}")
        assert resumed["content"]["status"] == "ok"


@pytest.mark.parametrize("engine", [None, "cluster", "apache_spark"])
def test_a_reader_and_its_neighbours_travel_from_a_file_or_a_module(engine, request, tmp_path):
    remote = ["--remote", request.getfixturevalue(engine)] if engine else []
    save(tmp_path / "mine/neighbour.py", READERS.read_bytes())
    save(tmp_path / "mine/model.py", b"import neighbour\ndef read(render): return neighbour.raises_on_black(render)")
    scan = scanned_pdf(tmp_path / "a.pdf", LIGHT, BLACK)
    for out, reader in ("by file", tmp_path / "mine/model.py:read"), ("by module", "model:read"):
        run_here(OCR, scan, "--out", tmp_path / out, "--reader", reader, *remote, cwd=tmp_path / "mine")
        light, black = rows_of(tmp_path / out)
        assert (light["text"], light["words"][0]["x"]) == ("light", 42) and light["reader"].endswith(":read")
        assert (black["status"], black["error"]) == ("error", "reading failed: ValueError: too dark")

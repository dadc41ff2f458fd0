"""The script in a process of its own, as a user runs it."""

import json
import os
import select
import subprocess
import sys

import fsspec
import pyarrow.parquet as pq
import pytest

from support import SEARCH, command, run_script, typed_pdf, wait_for


def test_without_the_model_or_a_network_the_message_says_what_to_do(tmp_path):
    pdf = typed_pdf(tmp_path / "a.pdf", "Pilots board at dawn.")
    env = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "cache")}
    done = run_script(SEARCH, "index", pdf, "--index", tmp_path / "index", code=1, env=env)
    assert "run once with a network" in done.stderr and "--model FOLDER" in done.stderr
    assert not (tmp_path / "index").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_on_a_terminal_it_prompts_marks_words_and_sees_new_documents_offline(tmp_path, cli):
    index = ["--index", tmp_path / "index"]
    cli("index", typed_pdf(tmp_path / "a.pdf", "Pilots board at dawn.", "Fees are due."), *index)
    keyboard, terminal = os.openpty()
    env = os.environ | {"HF_HUB_OFFLINE": "1", "NO_COLOR": ""}
    session = subprocess.Popen(command(SEARCH, "query", *index), stdin=terminal, stdout=terminal, env=env, cwd=tmp_path)

    def reply_to(question):
        os.write(keyboard, question + b"\n")
        screen = b""
        while not screen.endswith(b"\r\n\r\n"):
            assert select.select([keyboard], [], [], 120)[0], screen
            screen += os.read(keyboard, 4096)
        return screen

    try:
        screen = reply_to(b"pilot")
        assert b"1. a.pdf, page 1" in screen and b"\x1b[1mPilots\x1b[0m board" in screen
        cli("index", typed_pdf(tmp_path / "b.pdf", "Cranes lift boxes."), *index)
        assert b"1. b.pdf, page 1" in reply_to(b"crane")
        os.write(keyboard, b"\x04")
        assert session.wait(60) == 0
    finally:
        session.kill()
        os.close(keyboard)
        os.close(terminal)


# Saves at once instead of every few seconds, and stalls at one page so that the kill finds the run unfinished.
STALLS_IN_A_TASK = """
import time
from sail_pdf.search.build import embedding, indexing
from sail_pdf.search import main
embed, indexing.SAVE_SECONDS, calls = embedding.embed_passage, 0, []
embedding.embed_passage = lambda *arguments: calls.append(1) or (time.sleep(600) if calls[8:] else embed(*arguments))
main.main()
"""
# Commits a few pages, and then stalls with a receipt in hand.
STALLS_BEFORE_A_COMMIT = """
import time
from sail_pdf.search.build import indexing
from sail_pdf.search.store.writer import IndexWriter
from sail_pdf.search import main
commit, indexing.SAVE_SECONDS = IndexWriter.commit, 0

def commit_few(writer, new, lost):
    for part in new:
        time.sleep(600) if sum(writer.index.parts.values()) > 3 else commit(writer, [part], lost)

IndexWriter.commit = commit_few
main.main()
"""


@pytest.mark.parametrize(
    ("storage", "program"),
    [("disk", STALLS_IN_A_TASK), ("s3", STALLS_IN_A_TASK), ("disk", STALLS_BEFORE_A_COMMIT)],
    ids=["disk", "s3", "between receipt and commit"],
)
def test_kill_keeps_the_old_answers_and_the_same_command_resumes(storage, program, request, tmp_path, cli, ask):
    root = request.getfixturevalue("s3") if storage == "s3" else str(tmp_path)
    fs, index = fsspec.url_to_fs(root, use_listings_cache=False)[0], f"{root}/index"

    def upload(name, *pages):
        fs.pipe_file(f"{root}/{name}", typed_pdf(tmp_path / "draft", *pages).read_bytes())

    upload("old.pdf", "Roses need pruning.")
    arguments = ["index", f"{root}/*.pdf", "--index", index, "--workers", "1"]
    cli(*arguments)
    upload("ships.pdf", *(f"Ship {n} is in berth B{n}." for n in range(1, 13)))
    run = subprocess.Popen([sys.executable, "-c", program, *arguments])
    try:
        wait_for(lambda: run.poll() or sum(json.loads(fs.cat_file(f"{index}/index.json"))["parts"].values()) > 3)
        assert run.poll() is None
        if program is STALLS_BEFORE_A_COMMIT:
            wait_for(lambda: fs.glob(f"{index}/_staging/*/*-chunks.parquet"))
    finally:
        run.kill()
        run.wait()

    assert ask(index, "roses")[0]["file"] == "old.pdf"
    saved = len(ask(index, "ship", "--mode", "keyword", "-k", 20))
    assert 3 <= saved < 12
    assert f"embedded: {12 - saved}." in cli(*arguments).out
    assert ask(index, "B11")[0]["page"] == 11
    chunk_ids = pq.read_table(fs.glob(f"{index}/chunks/*"), filesystem=fs)["chunk_id"].to_pylist()
    assert len(chunk_ids) == len(set(chunk_ids)) == 13
    assert not fs.find(f"{index}/_staging")

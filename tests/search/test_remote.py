import json
import os
import signal
import time

import pyarrow.parquet as pq
import pytest
import s3fs

from sail_pdf import Error, write_index
from sail_pdf.core import parts
from sail_pdf.core.progress import Reporter
from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.spark.sessions import remote_session
from sail_pdf.embedding.models.embedding import embed_passage
from sail_pdf.search.build import embedding, indexing
from sail_pdf.search.demo import DEMO_DOCUMENTS, DEMO_QUESTION
from sail_pdf.search.query.ranking import SCORES
from sail_pdf.search.store.opening import Choices, index_as_chosen, open_writer
from servers import sail_cluster
from support import save, typed_pdf


@pytest.fixture
def folder(tmp_path):
    for name, pages in DEMO_DOCUMENTS.items():
        typed_pdf(tmp_path / "pdfs" / name, *pages[:1], *pages[-1:])
    typed_pdf(tmp_path / "pdfs/März's [1] 100%.pdf", "A customer complained.", "")
    save(tmp_path / "pdfs/fake.pdf", b"<html>")
    return tmp_path / "pdfs"


@pytest.mark.parametrize("server", ["cluster", "apache_spark"])
def test_a_server_gives_the_hits_of_embedded_sail(server, request, folder, tmp_path, cli, ask):
    remote = ["--remote", request.getfixturevalue(server)]
    here, there = tmp_path / "here", tmp_path / "there"
    cli("index", folder, "--index", here, "--cluster", "always")
    cli("index", folder, "--index", there, "--cluster", "always", *remote)
    (folder / "billing-policy.pdf").rename(folder / "billing.pdf")
    assert cli("index", folder, "--index", there, "--prune", *remote).out == (
        cli("index", folder, "--index", here, "--prune").out
    )
    for query in [
        *([DEMO_QUESTION, "--mode", mode] for mode in SCORES),
        ['"A customer" compl* -bank 2041'],
        ['"A customer" compl* -bank 2041', "--distinct", "--path", "pdfs"],  # so narrow a scope is searched exactly
    ]:
        expected = ask(here, *query)
        found = ask(there, *query, *remote)
        assert expected and found == [hit | {"score": pytest.approx(hit["score"], abs=1e-4)} for hit in expected]


def test_a_cluster_indexes_pdfs_and_a_table_with_everything_on_s3(cluster, s3, folder, tmp_path, cli, ask, pages_table):
    fs, options = s3fs.S3FileSystem(use_listings_cache=False), ["--remote", cluster]
    index = f"{s3}/index [1] 100%"
    pages_table(folder.with_name("pages"), {"/scans/zoo.pdf": ["Walruses eat clams."]})
    for file in tmp_path.glob("*/*"):
        fs.pipe_file(f"{s3}/{file.parent.name}/{file.name}", file.read_bytes())
    cli("index", f"{s3}/pdfs", f"{s3}/pages", "--index", index, *options)
    assert ask(index, "walrus", *options)[0]["path"] == "/scans/zoo.pdf"
    assert ask(index, "complained", *options)[0]["path"] == f"{s3}/pdfs/März's [1] 100%.pdf"

    fs.rm_file(f"{s3}/pdfs/billing-policy.pdf")
    fs.pipe_file(f"{s3}/pdfs/data-retention.pdf", typed_pdf(tmp_path / "new.pdf", "Keep nothing.").read_bytes())
    out = cli("index", f"{s3}/pdfs", "--index", index, "--prune", *options).out
    assert "embedded: 1. Pages whose vectors were reused: 0." in out
    hits = ask(index, "keep nothing, invoice, backups", "--mode", "keyword", *options)
    assert hits[0]["text"] == "Keep nothing." and not any("nvoice" in h["text"] or "Backups" in h["text"] for h in hits)


def test_on_s3_a_second_writer_is_refused_until_the_first_has_ended(s3, folder, cli):
    first = open_writer(None, index_as_chosen(f"{s3}/index", Choices()), Reporter())
    with first, pytest.raises(Error, match="another run is writing"):
        cli("index", folder, "--index", f"{s3}/index")
    assert "In the index: 5 documents" in cli("index", folder, "--index", f"{s3}/index").out


def test_a_task_that_is_retried_leaves_no_duplicates(cluster, tmp_path, cli, monkeypatch):
    pdf = typed_pdf(tmp_path / "ships.pdf", *(f"Ship {n}." for n in range(1, 13)))
    failed = tmp_path / "failed"

    def fail_once(text, model):
        if text == "Ship 9." and not failed.exists():
            failed.touch()
            raise ConnectionError("the worker was lost")
        return embed_passage(text, model)

    monkeypatch.setattr(embedding, "embed_passage", fail_once)
    monkeypatch.setattr(indexing, "SAVE_SECONDS", 0)
    out = cli("index", pdf, "--index", tmp_path / "index", "--remote", cluster, "--workers", 1).out
    assert failed.exists() and "embedded: 12." in out
    assert sorted(pq.read_table(tmp_path / "index/chunks")["page"].to_pylist()) == list(range(1, 13))
    terms = pq.read_table(tmp_path / "index/terms", columns=["term", "page_id"]).to_pylist()
    assert sum(row["term"] == "ship" for row in terms) == 12 and len({tuple(row.values()) for row in terms}) == len(
        terms
    )


def test_a_worker_that_is_killed_after_its_receipts_leaves_no_duplicates_and_no_gap(tmp_path, pages_table, monkeypatch):
    """The server's process dies with its task. The client says so, and the same command on a new one goes on."""
    pages = pages_table(tmp_path / "pages", {"/ships.pdf": [f"Ship {n}." for n in range(1, 13)]})
    manifest, calls = tmp_path / "index" / "index.json", []

    def die_at_the_ninth(text, model):
        calls.append(text)
        if len(calls) == 9:
            while not json.loads(manifest.read_text())["parts"]:
                time.sleep(0.1)
            os.kill(os.getpid(), signal.SIGKILL)
        return embed_passage(text, model)

    (tmp_path / "server").mkdir()
    with sail_cluster(tmp_path / "server", {}) as server, remote_session(server) as spark:
        spark.client.set_retry_policies([])
        with monkeypatch.context() as patch, pytest.raises(Error):
            patch.setattr(embedding, "embed_passage", die_at_the_ninth)
            patch.setattr(indexing, "SAVE_SECONDS", 0)
            write_index(pages, tmp_path / "index", spark=spark, workers=1)
    saved = pq.read_table(tmp_path / "index/chunks").num_rows
    assert 0 < saved < 9 and write_index(pages, tmp_path / "index").pages_embedded == 12 - saved
    assert sorted(pq.read_table(tmp_path / "index/chunks")["page"].to_pylist()) == list(range(1, 13))


def test_the_client_writes_an_index_that_the_server_cannot_reach(cluster, folder, tmp_path, ask, monkeypatch):
    read, index = Engine.read, tmp_path / "index"
    with monkeypatch.context() as patch:
        patch.setattr(parts, "workers_reach", lambda *_: False)
        patch.setattr(
            Engine, "read", lambda engine, urls, schema: read(engine, [f"{url}-elsewhere" for url in urls], schema)
        )
        first = write_index(folder, index, remote=cluster, cluster="always")
        (folder / "billing-policy.pdf").rename(folder / "billing.pdf")
        second = write_index(folder, index, remote=cluster, prune=True)
    assert any("so the client writes it" in notice for notice in first.notices)
    assert (second.pages_embedded, second.pages_reused, second.pages) == (0, 2, first.pages)
    assert ask(index, "complained")[0]["file"] == "März's [1] 100%.pdf"

"""Each template, copied alone into an empty folder. Their demos run there through uv, in the docs' tests."""

import shutil

import pyarrow.parquet as pq
import pytest

from sail_pdf import SearchIndex, write_index
from servers import free_port
from support import EXAMPLES, rows_of, run_script, save, scanned_pdf, typed_pdf, unix_only

PROXY = dict.fromkeys(["https_proxy", "http_proxy"], f"http://127.0.0.1:{free_port()}")
BEHIND_A_PROXY = PROXY | {"no_proxy": "", "NO_PROXY": "", "HF_HUB_OFFLINE": "1"}


def alone(example, folder):
    return shutil.copy(EXAMPLES / example / "template.py", folder)


@pytest.mark.parametrize("template", sorted(EXAMPLES.glob("*/template.py")), ids=lambda template: template.parent.name)
def test_a_template_imports_nothing_of_ours(template):
    assert "sail_pdf" not in template.read_text(encoding="utf-8")


@unix_only
@pytest.mark.parametrize("template", sorted(EXAMPLES.glob("*/template.py")), ids=lambda template: template.parent.name)
def test_a_template_listens_on_no_port_once_it_is_connected(template, tmp_path):
    program = f"""
import psutil, runpy
server, spark = runpy.run_path({str(template)!r})["start_spark"]()
print(spark.range(3).count(), [held for held in psutil.Process().net_connections() if held.status == "LISTEN"])
server.stop()
"""
    assert (
        run_script(save(tmp_path / "start.py", program.encode()), env={"SAIL_MODE": "local-cluster"}).stdout == "3 []\n"
    )


def test_the_ocr_template_reads_and_scores_own_files_for_the_index(tmp_path, sail):
    scanned_pdf(tmp_path / "pdfs/März [1].PDF", "The lighthouse needs paint", "")
    (tmp_path / "pdfs/März [1].txt").write_text("paint needs THE lighthouse\r\n\f", encoding="utf-16")
    typed_pdf(tmp_path / "pdfs/locked.pdf", "Secret", password="sesame")
    save(tmp_path / "pdfs/empty.pdf", b"")
    stale = save(tmp_path / "pages [new]/ocr-template-9.parquet", b"of an earlier run")
    template = alone("ocr-scanned-pdfs", tmp_path)
    printed = run_script(template, "pdfs", "--out", stale.parent, cwd=tmp_path, env=BEHIND_A_PROXY).stdout
    assert [(row["file"], row["page"], row["status"]) for row in rows_of(stale.parent)] == [
        ("März [1].PDF", 1, "ok"),
        ("März [1].PDF", 2, "blank"),
        ("empty.pdf", None, "error"),
        ("locked.pdf", None, "error"),
    ]
    cer, of_sorted_words, recall = map(float, printed.splitlines()[1].split()[-3:])
    assert cer > 0.5 and (of_sorted_words, recall) == (0, 1)
    assert "Worst page: März [1].PDF, page 1" in printed

    write_index(stale.parent, tmp_path / "index", spark=sail)
    with SearchIndex(tmp_path / "index", spark=sail) as index:
        assert index.search("paint")[0].text == "The lighthouse needs paint"


def test_the_search_template_finds_the_end_of_a_long_page_among_own_files(tmp_path, model):
    filler = "The board met again and approved its minutes. " * 22
    typed_pdf(tmp_path / "pdfs/it's.pdf", "Tides are high in spring.", filler + "Walruses eat clams and mussels.", "")
    save(tmp_path / "pdfs/empty.pdf", b"")
    question = "What's a walrus' food? :x {y}"
    done = run_script(alone("pdf-search", tmp_path), question, "pdfs", cwd=tmp_path, env=BEHIND_A_PROXY)
    assert done.stdout.startswith(f"{question}\n\n1. it's.pdf, page 2 ")
    assert "mussels" in done.stdout.partition("\n2. ")[0]
    assert "empty.pdf" in done.stderr and "page 3 has no text" in done.stderr
    assert sorted(pq.read_table(tmp_path / "search-template-index")["page"].to_pylist()) == [1, 2, 2]


@pytest.mark.parametrize(
    ("example", "arguments"), [("ocr-scanned-pdfs", ["--out", "search-template-index"]), ("pdf-search", [])]
)
def test_a_template_leaves_a_folder_that_it_did_not_write(tmp_path, example, arguments):
    own = save(tmp_path / "search-template-index/part-0.parquet", b"mine")
    assert "did not write" in run_script(alone(example, tmp_path), *arguments, cwd=tmp_path, code=1).stderr
    assert list(own.parent.iterdir()) == [own] and own.read_bytes() == b"mine"

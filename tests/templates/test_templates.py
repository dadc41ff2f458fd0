"""Each template, copied alone into an empty folder. Their demos run there through uv, in the docs' tests."""

import ast
import runpy
import shutil
import stat

import pytest

from sail_pdf import SearchIndex, write_index
from servers import free_port
from support import EXAMPLES, rows_of, run_script, save, scanned_pdf, typed_pdf, unix_only

PROXY = dict.fromkeys(["https_proxy", "http_proxy"], f"http://127.0.0.1:{free_port()}")
BEHIND_A_PROXY = PROXY | {"no_proxy": "", "NO_PROXY": "", "HF_HUB_OFFLINE": "1"}


def alone(example, folder):
    return shutil.copy(EXAMPLES / example / "template.py", folder)


@pytest.mark.parametrize("template", sorted(EXAMPLES.glob("*/template.py")), ids=lambda template: template.parent.name)
def test_a_template_imports_nothing_of_ours_and_has_its_udf_first_and_its_samples_last(template):
    source = template.read_text(encoding="utf-8")
    assert "sail_pdf" not in source
    first, *_, last = (node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef))
    assert first.args.args[0].arg == "batches" and last.name in ("write_samples", "write_documents")


@unix_only
@pytest.mark.parametrize("template", sorted(EXAMPLES.glob("*/template.py")), ids=lambda template: template.parent.name)
def test_a_template_listens_on_no_port_once_it_is_connected(template, tmp_path):
    program = f"""
import psutil, runpy
server, spark = runpy.run_path({str(template)!r})["start_spark"]()
print(spark.range(3).count(), [held for held in psutil.Process().net_connections() if held.status == "LISTEN"])
spark.stop()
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
    assert sorted(file.name for file in tmp_path.iterdir()) == ["pdfs", "template.py"]


@pytest.fixture(scope="module")
def ocr_template():
    return runpy.run_path(str(EXAMPLES / "ocr-scanned-pdfs" / "template.py"))


def test_the_ocr_template_leaves_a_folder_that_it_did_not_write(tmp_path):
    mine = save(tmp_path / "pages/part-0.parquet", b"mine")
    done = run_script(alone("ocr-scanned-pdfs", tmp_path), "--out", "pages", cwd=tmp_path, code=1)
    assert "did not write" in done.stderr
    assert list(mine.parent.iterdir()) == [mine] and mine.read_bytes() == b"mine"


def test_the_old_table_outlasts_a_copy_that_fails(ocr_template, tmp_path):
    def visible():
        return [file.read_bytes() for file in out.glob("[!.]*")]

    written, out = save(tmp_path / "written/a.parquet", b"new").parent, tmp_path / "out"
    save(out / "ocr-template-0.parquet", b"old")
    (written / "b.parquet").mkdir()  # it cannot be copied
    with pytest.raises(OSError):
        ocr_template["keep"](written, out)
    assert visible() == [b"old"]
    (written / "b.parquet").rmdir()
    ocr_template["keep"](written, out)
    assert visible() == [b"new"] and len(list(out.iterdir())) == 1


@unix_only
def test_a_new_table_is_private_and_an_old_one_keeps_its_mode(ocr_template, tmp_path):
    def modes():
        return [stat.S_IMODE(path.stat().st_mode) for path in (out, *out.iterdir())]

    written, out = save(tmp_path / "written/a.parquet", b"new").parent, tmp_path / "out"
    ocr_template["keep"](written, out)
    assert modes() == [0o700, 0o600]
    out.chmod(0o750)
    next(out.iterdir()).chmod(0o640)
    ocr_template["keep"](written, out)
    assert modes() == [0o750, 0o640]


def test_the_search_template_ends_when_no_page_has_text(tmp_path, model):
    typed_pdf(tmp_path / "pdfs/blank.pdf", "")
    assert (
        "no page has any text" in run_script(alone("pdf-search", tmp_path), "Why?", "pdfs", cwd=tmp_path, code=1).stderr
    )

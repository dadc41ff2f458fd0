"""The launchers find the library and pin what it pins, and the package works outside the clone."""

import io
import re
import shutil
import subprocess
import sys
from collections import Counter

import pikepdf
import pytest

from launchers import LAUNCHERS, PROJECT, TEMPLATES, header_of, pins_needed_by
from scripts import NOTO
from support import (
    DATA_SOURCE,
    LAKEHOUSE,
    OCR,
    REVIEW,
    ROOT,
    SEARCH,
    SEARCHABLE,
    new_pdf,
    pdf_bytes,
    picture_of,
    rows_of,
    save,
    scanned_pdf,
    texts,
)

OWN_FILES = shutil.ignore_patterns("__pycache__", "*.egg-info")
PROGRAM = """
import sail_pdf

summary = sail_pdf.write_pages(["searchable"], out="again")
sail_pdf.write_index(["again"], index="other")
with sail_pdf.SearchIndex("other") as index:
    for hit in index.search("What is the single fare to each destination?", k=1):
        print(hit.file, hit.page, hit.text)
"""
ON_DELTA = """
import pathlib, sail_pdf
from sail_pdf import functions as pdf

with sail_pdf.local_spark() as spark:
    bills = spark.createDataFrame([(7, pathlib.Path("bill.pdf").read_bytes())], "id int, content binary")
    bills.write.format("delta").save("bills")
    bills = spark.read.format("delta").load("bills")
    pdf.read_pages(bills, "content").write.format("delta").save("pages")
    pages = spark.read.format("delta").load("pages")
    print([len(row.embedding) for row in pdf.embed(pdf.chunk_pages(pages), "text").collect()])
    print("overdue" in pdf.to_markdown(pages).first().markdown)
    pdf.register(spark)
    bills.createOrReplaceTempView("bills")
    found = spark.sql("SELECT id, page FROM bills, LATERAL pdf_pages(content) WHERE contains(text, 'overdue')")
    print(list(map(tuple, found.collect())))
"""


def shell(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_headers_pin_what_the_package_pins():
    def pins_of(scripts):
        return {pin for script in scripts for pin in header_of(script)["dependencies"]}

    headers, pins = list(map(header_of, LAUNCHERS + TEMPLATES)), set(PROJECT["project"]["dependencies"])
    assert pins_of(LAUNCHERS) == pins and all("==" in pin for pin in pins)
    assert pins_of(TEMPLATES) <= pins | set(PROJECT["dependency-groups"]["dev"])
    assert {header["requires-python"] for header in headers} == {PROJECT["project"]["requires-python"]}
    assert {header["tool"]["uv"]["exclude-newer"] for header in headers} == {PROJECT["tool"]["uv"]["exclude-newer"]}


@pytest.mark.parametrize("launcher", LAUNCHERS, ids=lambda launcher: launcher.parent.name)
def test_a_header_has_all_that_its_launcher_can_import(launcher):
    assert pins_needed_by(launcher) <= set(header_of(launcher)["dependencies"])


@pytest.mark.parametrize("launcher", sorted(set(LAUNCHERS) - {LAKEHOUSE}), ids=lambda launcher: launcher.parent.name)
def test_a_launcher_alone_says_what_to_copy(tmp_path, launcher):
    done = subprocess.run([sys.executable, "-S", shutil.copy(launcher, tmp_path)], capture_output=True, text=True)
    assert done.returncode == 1 and "copy the folder src/sail_pdf" in done.stderr
    assert (ROOT / re.search(r"\S+template.py", done.stderr)[0]).is_file()


def test_a_launcher_runs_with_the_library_beside_it(tmp_path):
    shutil.copytree(ROOT / "src" / "sail_pdf", tmp_path / "sail_pdf", ignore=OWN_FILES)
    assert "Copies written: 2" in shell("uv", "run", shutil.copy(SEARCHABLE, tmp_path), cwd=tmp_path)


def test_each_launcher_runs_in_its_own_environment_on_typed_pages_scans_and_pictures(tmp_path):
    def run(launcher, *arguments):
        return shell("uv", "run", "--quiet", launcher, *arguments, cwd=tmp_path)

    typed = new_pdf()
    typed.add_font("embedded", fname=NOTO / "NotoSerif-Regular.ttf")
    typed.set_font("embedded")
    typed.add_page()
    typed.cell(text="Walruses eat clams")
    with pikepdf.open(io.BytesIO(typed.output())) as pdf:
        for font in pdf.pages[0].Resources.Font.values():
            font.ToUnicode = pdf.make_stream(b"")  # so that the reader has to look into the font's program
        pdf.save(save(tmp_path / "files/unmapped.pdf", b""))
    save(tmp_path / "files/typed.pdf", typed.output())
    scanned_pdf(tmp_path / "files/scan.pdf", "The lighthouse needs paint")
    picture_of("Tides are high in spring").save(tmp_path / "files/photo.png")

    run(OCR, "files", "--pictures", "--out", "pages", "--markdown", "markdown")
    assert texts(tmp_path / "pages") == [
        ("photo.png", 1, "Tides are high in spring"),
        ("scan.pdf", 1, "The lighthouse needs paint"),
        ("typed.pdf", 1, "Walruses eat clams"),
        ("unmapped.pdf", 1, "Walruses eat clams"),
    ]
    run(SEARCHABLE, "pages", "--out", "copies")
    assert (tmp_path / "copies/scan.pdf").exists()
    run(REVIEW, "pages", "--out", "report.html")
    assert "photo.png" in (tmp_path / "report.html").read_text(encoding="utf-8")
    run(SEARCH, "index", "files", "--index", "index")
    assert "typed.pdf" in run(SEARCH, "query", "walrus", "--index", "index")
    assert "Walruses eat clams" in run(DATA_SOURCE, "files")


def installed(tmp_path, origin):
    """An empty folder to work in, and that of the programs of a new environment. No source is left."""
    source, empty, programs = tmp_path / "source", tmp_path / "empty", tmp_path / "environment" / "bin"
    shutil.copytree(ROOT / "src", source / "src", ignore=OWN_FILES)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    if origin == "wheel":
        shell("uv", "build", "--wheel", cwd=source)
        (requirement,) = (shutil.move(wheel, tmp_path) for wheel in source.glob("dist/*.whl"))
    else:
        shell("git", "init", cwd=source)
        shell("git", "add", ".", cwd=source)
        shell("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Copy", cwd=source)
        requirement = f"git+{source.as_uri()}"
    empty.mkdir()
    shell("uv", "venv", "--python", sys.executable, programs.parent, cwd=empty)
    shell("uv", "pip", "install", "--python", programs / "python", requirement, cwd=empty)
    shutil.rmtree(source)
    return empty, programs


def test_the_functions_work_from_a_git_url(tmp_path):
    empty, programs = installed(tmp_path, "git")
    save(empty / "bill.pdf", pdf_bytes("Thank you", "The bill is overdue"))
    assert shell(programs / "python", "-c", ON_DELTA, cwd=empty).splitlines() == ["[384, 384]", "True", "[(7, 2)]"]
    assert {program.name for program in programs.glob("sail-pdf-*")} == set(PROJECT["project"]["scripts"])


def test_the_commands_work_from_a_wheel(tmp_path):
    empty, programs = installed(tmp_path, "wheel")
    assert "handbill.pdf" in shell(programs / "sail-pdf-ocr", "--out", "pages", cwd=empty)
    assert {row["reader"].split()[0] for row in rows_of(empty / "pages") if row["reader"]} == {"tuned"}
    shell(programs / "sail-pdf-search", "index", "pages", "--index", "index", cwd=empty)
    assert "newspaper" in shell(programs / "sail-pdf-search", "query", "bridge", "--index", "index", "-k", 1, cwd=empty)
    shell(programs / "sail-pdf-searchable", "pages", "--out", "searchable", cwd=empty)
    assert (empty / "searchable" / "book.pdf").exists()
    shell(programs / "sail-pdf-review", "pages", "--out", "report.html", cwd=empty)
    assert "handbill.pdf" in (empty / "report.html").read_text(encoding="utf-8")
    assert shell(programs / "python", "-c", PROGRAM, cwd=empty).startswith("fares.pdf 1 TABLE OF FARES")
    program = "from sail_pdf.datasource import PdfDataSource, read_pdf, main; main.main()"
    assert "TABLE OF FARES" in shell(programs / "python", "-c", program, cwd=empty)
    assert {path.parent.name for path in programs.parent.rglob("sail_pdf*/py.typed")} == {"sail_pdf", "sail_pdf_reader"}


def test_no_two_types_share_a_name():
    names = Counter(
        name for file in ROOT.glob("src/**/*.py") for name in re.findall(r"^class (\w+)", file.read_text("utf-8"), re.M)
    )
    assert [name for name, count in names.items() if count > 1] == []

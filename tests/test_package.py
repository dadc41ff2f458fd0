"""The scripts stand alone and agree with each other, and the package is the same files."""

import ast
import re
import shutil
import subprocess
import sys
import tomllib
from collections import defaultdict

import pytest

from support import EXAMPLES, ROOT, rows_of

SCRIPTS = sorted(EXAMPLES.glob("*/main.py"))
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
OWN_TO_EACH_SCRIPT = {"main", "parse_arguments", "run", "demo"}


def header_of(script):
    block = re.match(r"# /// script\n(.*?)# ///\n", script.read_text(encoding="utf-8"), re.DOTALL)[1]
    return tomllib.loads(re.sub(r"^# ?", "", block, flags=re.MULTILINE))


def shell(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_headers_pin_what_the_package_pins():
    headers = list(map(header_of, SCRIPTS))
    pins = {pin for header in headers for pin in header["dependencies"]} - {"sail-pdf"}
    assert pins == set(PROJECT["project"]["dependencies"])
    assert all("==" in pin for pin in pins)
    assert {header["requires-python"] for header in headers} == {PROJECT["project"]["requires-python"]}
    assert {header["tool"]["uv"]["exclude-newer"] for header in headers} == {PROJECT["tool"]["uv"]["exclude-newer"]}


def test_repeated_helpers_are_identical():
    copies = defaultdict(list)
    for script in SCRIPTS:
        source = script.read_text(encoding="utf-8")
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name not in OWN_TO_EACH_SCRIPT:
                copies[node.name].append(ast.get_source_segment(source, node))
    assert len(copies["process_lock"]) > 1
    assert [name for name, sources in copies.items() if len(set(sources)) > 1] == []


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_installed_package_works_outside_the_checkout(tmp_path, origin):
    source, empty, programs = tmp_path / "source", tmp_path / "empty", tmp_path / "environment" / "bin"
    shutil.copytree(EXAMPLES, source / "multimodal", ignore=shutil.ignore_patterns("__pycache__"))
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

    assert "handbill.pdf" in shell(programs / "sail-pdf-ocr", "--out", "pages", cwd=empty)
    assert {row["reader"].split()[0] for row in rows_of(empty / "pages") if row["reader"]} == {"tuned"}
    shell(programs / "sail-pdf-search", "index", "pages", "--index", "index", cwd=empty)
    assert "newspaper" in shell(programs / "sail-pdf-search", "query", "bridge", "--index", "index", "-k", 1, cwd=empty)
    shell(programs / "sail-pdf-searchable", "pages", "--out", "searchable", cwd=empty)
    assert (empty / "searchable" / "book.pdf").exists()
    shell(programs / "sail-pdf-review", "pages", "--out", "report.html", cwd=empty)
    assert "handbill.pdf" in (empty / "report.html").read_text(encoding="utf-8")
    program = "from sail_pdf.datasource import PdfDataSource, read_pdf, main; main.main()"
    assert "TABLE OF FARES" in shell(programs / "python", "-c", program, cwd=empty)
    assert {path.parent.name for path in programs.parent.rglob("sail_pdf*/py.typed")} == {"sail_pdf", "sail_pdf_reader"}

"""The docs prove themselves: their recordings match the scripts, and their commands and snippets run."""

import re
import shlex
import shutil
import subprocess
import sys
from importlib.metadata import version

import pytest

from make_invoices import write_invoices
from record import PAGES, RECORDING, output_of, same_output
from support import EXAMPLES, OCR, ROOT, run_script, save, scanned_pdf, typed_pdf

TEXTS = {page.name: page.read_text(encoding="utf-8") for page in PAGES}
RECORDINGS = {match["script"]: match for text in TEXTS.values() for match in RECORDING.finditer(text)}
BLOCK = re.compile(r"(?:<!-- (?P<mark>[^\n]*?) -->\n)?```(?P<language>\w*)\n(?P<code>.*?)```", re.DOTALL)
NOT_RUN = {"needs a cluster", "needs training data", "run by CI", "benchmark", "runs until stopped"}
SECTIONS = ["Run it", "Output", "Use your own PDFs"]
SQL_RUNNER = r"""
import sys
import sail_pdf

with sail_pdf.local_spark() as spark:
    spark.read.parquet("pages").createOrReplaceTempView("pages")
    for query in sys.argv[1:]:
        print(*("  ".join(map(str, row)) for row in spark.sql(query).collect()), sep="\n")
"""
SCRIPTS = {f"{script.parent.name}.md": script for script in sorted(EXAMPLES.glob("*/main.py"))} | {
    "ocr-template.md": EXAMPLES / "ocr-scanned-pdfs" / "template.py",
    "search-template.md": EXAMPLES / "pdf-search" / "template.py",
}


@pytest.mark.parametrize("page_name", SCRIPTS)
def test_each_example_has_its_page_and_a_true_recording(page_name):
    page, name = TEXTS[page_name], SCRIPTS[page_name].relative_to(ROOT).as_posix()
    assert [heading for heading in re.findall(r"^## (.*)", page, re.MULTILINE) if heading in SECTIONS] == SECTIONS
    assert f"](../{name})" in page
    assert f"Recorded with Sail {version('pysail')} and Python" in RECORDINGS[name][0]
    fresh = output_of(name)
    assert same_output(RECORDINGS[name]["output"], fresh), f"run tests/record.py; the script now prints:\n{fresh}"


def test_a_recording_fails_when_its_script_changes(tmp_path):
    name = "multimodal/pdf-search/template.py"
    changed = (ROOT / name).read_text(encoding="utf-8").replace("LIMIT 3", "LIMIT 2")
    printed = run_script(save(tmp_path / "template.py", changed.encode()), cwd=tmp_path).stdout
    assert not same_output(RECORDINGS[name]["output"], printed)


def test_a_recording_allows_for_timings_and_last_digits_only():
    recorded = "ok  15  0.994 in 3.2 s"
    assert same_output(recorded, "ok 15 0.991 in 12 s")
    for changed in ("ok 16 0.994 in 3.2 s", "ok 15 0.974 in 3.2 s", "no 15 0.994 in 3.2 s", "ok 15 0.994"):
        assert not same_output(recorded, changed)
    assert not any(same_output("0.0", changed) for changed in ("0.09", "0.001"))
    assert same_output("(score -6.76)", "(score -6.81)")
    assert not any(same_output("(score -6.76)", changed) for changed in ("(score -6.96)", "(score 6.76)", "(6.76)"))


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    scanned_pdf(folder / "scans" / "fares.pdf", "The return fare to Heron Point is 70 pence.")
    typed_pdf(folder / "scans" / "letter.pdf", "The invoice is due in May.", "A refund takes five days.")
    save(folder / "scans" / "fares.txt", b"The return fare to Heron Point is 70 pence.")
    return folder


def snippets(text):
    """A page's code by language, less the demos, which are run for their recordings."""
    found = {"sh": [], "sql": [], "python": []}
    for block in BLOCK.finditer(text):
        assert block["language"] in {*found, "text", "json"}, block[0]
        if block["language"] in found and block["mark"] not in NOT_RUN:
            found[block["language"]].append(block["code"])
    demos = {f"uv run {script}" for script in RECORDINGS}
    found["sh"] = [line for line in "".join(found["sh"]).splitlines() if line.partition("#")[0].strip() not in demos]
    return found


@pytest.mark.skipif(sys.platform == "win32", reason="the commands are written for a Unix shell")
@pytest.mark.parametrize("name", [name for name, text in TEXTS.items() if any(snippets(text).values())])
def test_the_snippets_run(name, workspace, tmp_path):
    def succeeds(*command):
        done = subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    code = snippets(TEXTS[name])
    shutil.copytree(workspace / "scans", tmp_path / "scans")
    write_invoices(tmp_path / "invoices")
    (tmp_path / "multimodal").symlink_to(EXAMPLES)
    if "pages" in str(code) and "--out pages" not in str(code["sh"]):
        run_script(OCR, "scans", "--out", "pages", cwd=tmp_path)
    # The recordings show that uv runs each script. Here the tests' own environment saves making more.
    uv = f'uv() {{ [ "$1" = run ] && shift && {shlex.quote(sys.executable)} "$@"; }}'
    succeeds("bash", "-euo", "pipefail", "-c", "\n".join([uv, *code["sh"]]))
    if code["sql"]:
        succeeds(sys.executable, "-c", SQL_RUNNER, *code["sql"])
    if name == "markdown.md":
        assert f"```text\n{(tmp_path / 'markdown' / 'march.md').read_text()}```" in TEXTS[name]
    if code["python"]:
        succeeds(sys.executable, "-c", "\n".join(code["python"]))


def test_links_and_benchmark_commands_lead_to_files():
    for page in PAGES:
        without_examples = re.sub(r"`[^`\n]*`", "``", TEXTS[page.name])
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", without_examples):
            linked = page.parent / (target or page.name)
            assert linked.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", TEXTS[linked.name], re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings]
    commands = set(re.findall(r"uv run (tests/benchmarks/\w+\.py)", TEXTS["benchmarks.md"]))
    runnable = [path for path in (ROOT / "tests" / "benchmarks").glob("*.py") if "__main__" in path.read_text("utf-8")]
    assert commands == {path.relative_to(ROOT).as_posix() for path in runnable}

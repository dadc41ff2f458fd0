"""Record each example's output into its page of the docs.

uv run tests/record.py
"""

import math
import platform
import re
import shutil
import subprocess
import tempfile
from importlib.metadata import version

from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RECORDING = re.compile(
    r"<!-- recorded: (?P<script>\S+) -->\n(?:```text\n(?P<output>.*?)```\n.*?)?<!-- /recorded -->", re.DOTALL
)
# The models run in int8, so their results differ between processors. A hit's score runs from about -10 to 10.
TOLERANCE, SCORE_TOLERANCE = 0.0101, 0.101


def output_of(script):
    """A template is run as its readers will run it: copied alone into an empty folder."""
    with tempfile.TemporaryDirectory() as folder:
        file = shutil.copy(ROOT / script, folder) if script.endswith("template.py") else ROOT / script
        done = subprocess.run(["uv", "run", file], cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout.strip("\n") + "\n"


def same_output(recorded, fresh):
    """Equal but for spacing, timings, a hundredth of a fraction and a tenth of a hit's score. A zero stays a zero."""

    def tokens(output):
        return re.findall(r"(?:score -?)?\d+\.\d+|\S", re.sub(r"\b\d+(\.\d+)? ?(ms|s|seconds)\b", "time", output))

    def same(old, new):
        if old == new or "." not in old[1:] or "." not in new[1:]:
            return old == new
        if old.startswith("score") or new.startswith("score"):
            scores = [token.removeprefix("score") for token in (old, new) if token.startswith("score")]
            return len(scores) == 2 and math.isclose(*map(float, scores), abs_tol=SCORE_TOLERANCE)
        return math.isclose(float(old), float(new), abs_tol=TOLERANCE) and (float(old) == 0) == (float(new) == 0)

    old, new = tokens(recorded), tokens(fresh)
    return len(old) == len(new) and all(map(same, old, new))


def record(match):
    stamp = f"Recorded with Sail {version('pysail')} and Python {platform.python_version()}."
    script = match["script"]
    return f"<!-- recorded: {script} -->\n```text\n{output_of(script)}```\n\n{stamp}\n<!-- /recorded -->"


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(RECORDING.sub(record, page.read_text(encoding="utf-8")), encoding="utf-8")

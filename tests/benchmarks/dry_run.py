"""A dry run's estimate beside the real run.

uv run tests/benchmarks/dry_run.py INPUT [INPUT ...] [FLAG ...]
"""

import json
import sys
import tempfile
from pathlib import Path

from measure import measure

OCR = Path(__file__).parents[2] / "multimodal" / "ocr-scanned-pdfs" / "main.py"

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, OCR, *sys.argv[1:], "--out", out, "--json"]
        dry, real = measure(*command, "--dry-run"), measure(*command)
        size = sum(part.stat().st_size for part in Path(out).iterdir())
    told = json.loads(dry.stdout.splitlines()[-1])
    print(f"{told['pages']} pages, about {told['pages_for_ocr']} for OCR")
    print(f"The run: {real.wall:.0f} s, {real.megabytes:.0f} MB")
    print(f"Estimate over truth: time {told['seconds'] / real.wall:.2f}, disk {told['bytes'] / size:.2f}")
    print(f"The dry run takes {dry.wall / real.wall:.3f} of the time")

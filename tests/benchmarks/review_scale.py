"""Time ocr-review on a table of 100,000 pages, beside the small table that it repeats and a plain read of it.

uv run tests/benchmarks/review_scale.py PAGES SCRATCH_FOLDER
"""

import math
import os
import random
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq

from measure import measure

SCRIPT = Path(__file__).parents[2] / "multimodal" / "ocr-review" / "main.py"
PAGES = 100_000
READ_ALL = (
    "import sys, pyarrow.dataset as ds; print(sum(map(len, ds.dataset(sys.argv[1]).to_batches(use_threads=False))))"
)


def grow(small, scratch):
    """Repeat the rows under linked folders, some 50 to a part, with confidences that scatter the worst pages."""
    rows, chance = pyarrow.dataset.dataset(small).to_table().combine_chunks(), random.Random(0)
    paths = rows["path"].to_pylist()
    root = os.path.commonpath([Path(path).parent for path in paths])
    repeats = math.ceil(50 / len(rows))
    (scratch / "pages").mkdir(parents=True)
    for part in range(math.ceil(PAGES / len(rows) / repeats)):
        copies = []
        for repeat in range(repeats):
            link = scratch / f"box-{part:05}-{repeat}"
            link.symlink_to(root)
            changes = {
                "path": [f"{link}{path.removeprefix(root)}" for path in paths],
                "confidence": [1 - 0.5 * chance.random() ** 8 for _ in paths],
            }
            copies.append(pa.table({name: changes.get(name, rows[name]) for name in rows.column_names}))
        pq.write_table(pa.concat_tables(copies), scratch / "pages" / f"part-{part:05}.parquet", compression="zstd")


def main(small, scratch):
    scratch = Path(scratch).resolve()
    if not (scratch / "pages").exists():
        grow(small, scratch)
    parts = list((scratch / "pages").iterdir())
    print(f"{len(parts):,} parts, {sum(part.stat().st_size for part in parts) / 1e6:,.0f} MB")
    report = scratch / "report.html"
    for name, table in ("small table", small), ("large table", scratch / "pages"):
        cost = measure(sys.executable, SCRIPT, table, "--out", report)
        pictures = report.read_bytes().count(b"<img")
        print(f"{name}: {' '.join(cost.stdout.splitlines()[1].split())}, {pictures} pictures,", end=" ")
        print(f"{report.stat().st_size / 1e6:.1f} MB of HTML,", end=" ")
        print(f"{cost.wall:.1f} s, {cost.cpu:.1f} CPU s, {cost.megabytes:.0f} MB peak")
    cost = measure(sys.executable, "-c", READ_ALL, scratch / "pages")
    print(f"pyarrow reads all {int(cost.stdout):,} rows in {cost.wall:.1f} s, {cost.cpu:.1f} CPU s")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The CPU time of the report on 100,000 pages, beside that of an earlier commit's report on the same table.

    uv run tests/benchmarks/review_scale.py PAGES WORK_FOLDER --against CHECKOUT

PAGES is a small table, whose rows are repeated. The large table stays in WORK_FOLDER for later runs.
"""

import argparse
import math
import os
import random
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq

from measure import measure

LAUNCHER = Path("multimodal", "ocr-review", "main.py")
PAGES = 100_000
ROUNDS = 2  # the commits take turns, and the best of each counts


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


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("small", metavar="PAGES")
    parser.add_argument("work", type=Path)
    parser.add_argument("--against", type=Path, required=True, help="a folder with the files of the earlier commit")
    options = parser.parse_args()
    work = options.work.resolve()
    if not (work / "pages").exists():
        grow(options.small, work)
    parts = list((work / "pages").iterdir())
    print(f"{len(parts):,} parts, {sum(part.stat().st_size for part in parts) / 1e6:,.0f} MB")
    checkouts = {"this": Path(__file__).parents[2], "earlier": options.against.resolve()}
    costs = {name: [] for name in checkouts}
    for _ in range(ROUNDS):
        for name, checkout in checkouts.items():
            arguments = checkout / LAUNCHER, work / "pages", "--out", work / f"{name}.html"
            costs[name].append(measure(sys.executable, *arguments))
    best = {name: min(runs, key=lambda cost: cost.cpu) for name, runs in costs.items()}
    for name, cost in best.items():
        html = (work / f"{name}.html").read_bytes()
        print(f"{name} commit: {html.count(b'<img alt')} pictures, {len(html) / 1e6:.1f} MB of HTML,", end=" ")
        print(f"{cost.wall:.1f} s, {cost.cpu:.1f} CPU s, {cost.megabytes:.0f} MB peak")
    print(f"CPU ratio: {best['this'].cpu / best['earlier'].cpu:.2f}")


if __name__ == "__main__":
    main()

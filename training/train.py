"""Train the layout model, and write its weights into the package.

    python -m training.train MADE [--labelled FOLDER] [--unlabelled FOLDER] [--epochs 9]

MADE comes from training.make_pages. In it and in the labelled folder, each NAME.pdf has its regions in NAME.json.
The pages that set-aside.txt names are never read. The unlabelled folder has the PDFs that model-labelled.jsonl names.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import sail_pdf
from sail_pdf.layout.model.network import WEIGHTS
from sail_pdf.reading.ocr_choice import TUNED, Reader

from .examples import Example, example_of, inputs_in
from .fitting import fit

HERE = Path(__file__).parent
NETWORKS = 3  # their mean is steadier on strange pages than one that is trained three times as long
LABELLED_REPEATS = 2  # pages that people have labelled are few, and the best that there are
# DP-Bench calls many list items paragraphs.
RELABELLED = {"paragraph": "prose"}


def regions_of(pdf: Path) -> list[dict[str, Any]]:
    return list(json.loads(pdf.with_suffix(".json").read_bytes())["regions"])


def examples_in(pdf: Path, regions: list[dict[str, Any]], is_real: bool, reader: Reader | None = None) -> list[Example]:
    return list(filter(None, map(example_of, inputs_in(pdf, regions, is_real, reader))))


def made_examples(folder: Path) -> Iterator[Example]:
    for pdf in sorted(folder.glob("*.pdf")):
        yield from examples_in(pdf, regions_of(pdf), is_real=False)


def labelled_examples(folder: Path) -> Iterator[Example]:
    set_aside = (HERE / "set-aside.txt").read_text(encoding="utf-8").split()
    for pdf in sorted(folder.glob("*.pdf")):
        if pdf.stem not in set_aside:
            regions = [region | {"kind": RELABELLED.get(region["kind"], region["kind"])} for region in regions_of(pdf)]
            yield from examples_in(pdf, regions, is_real=True, reader=TUNED) * LABELLED_REPEATS


def model_labelled_examples(folder: Path) -> Iterator[Example]:
    by_file = defaultdict(list)
    for line in (HERE / "model-labelled.jsonl").read_text(encoding="utf-8").splitlines():
        page = json.loads(line)
        by_file[page["file"]] += [{"page": page["page"], "kind": kind, "box": box} for kind, *box in page["regions"]]
    for name, regions in by_file.items():
        yield from examples_in(folder / name, regions, is_real=True)


def main(made: Path, labelled: Path | None, unlabelled: Path | None, epochs: int) -> None:
    examples = list(made_examples(made))
    if labelled:
        examples += labelled_examples(labelled)
    if unlabelled:
        examples += model_labelled_examples(unlabelled)
    print(f"{len(examples):,} pages, {sum(len(example.allowed) for example in examples):,} pieces", flush=True)
    networks = [fit(examples, epochs, seed, print) for seed in range(NETWORKS)]
    weights: dict[str, Any] = {name: np.stack([network[name] for network in networks]) for name in networks[0]}
    np.savez_compressed(Path(sail_pdf.__file__).parent / WEIGHTS, **weights)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("made", type=Path)
    parser.add_argument("--labelled", type=Path)
    parser.add_argument("--unlabelled", type=Path)
    parser.add_argument("--epochs", type=int, default=9)
    main(**vars(parser.parse_args()))

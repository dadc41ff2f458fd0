"""The model's parts, and that the training code still fits them."""

import random
from pathlib import Path

import numpy as np
import pytest

from drawn import SENTENCES, drawn, paragraph, table, text
from sail_pdf.core.isolation.shipping import package_file
from sail_pdf.layout.arrange import arrange
from sail_pdf.layout.finds import clusters
from sail_pdf.layout.graphics import Graphics
from sail_pdf.layout.model.network import KINDS, WEIGHTS, score
from sail_pdf.layout.scored import Links
from sail_pdf.layout.words import PlacedWord, flat
from support import save

ROOT = Path(__file__).parents[2]


def test_the_model_is_small():
    assert len(package_file(WEIGHTS)) < 5_000_000


def test_one_false_link_does_not_join_two_tables():
    within = [(0, 1, 1), (1, 2, 1), (3, 4, 1), (4, 5, 1)]
    between = [(0, 3, 0.8), (1, 4, 0.1), (2, 5, 0.1)]
    assert clusters(6, Links(*map(np.array, zip(*within, *between, strict=True)))).tolist() == [0, 0, 0, 3, 3, 3]


@pytest.mark.parametrize("seed", range(30))
def test_any_page_gives_each_word_once(seed):
    chance = random.Random(seed)
    texts = ["12", "3,400", "Quay", "the", "•", "=", "∑", "(1)", "Table", "שלום", "港口", "x" * 40, "....."]
    lines = []
    for _ in range(chance.choice([0, 1, 3, 40, 300])):
        x, y, height = chance.uniform(-20, 600), chance.uniform(-20, 850), chance.choice([0, 0.01, 8, 10, 10, 300])
        angle, certainty = chance.choice([0, 0, 0, 0, 90, 45, 180]), chance.choice([None, 0.9])
        places = range(chance.randint(1, 6))
        lines.append([PlacedWord(chance.choice(texts), x + 35 * n, y, 28, height, angle, certainty) for n in places])

    def boxes():
        corners = np.array([[chance.choice([0, 100, 300, 595]) for _ in range(4)] for _ in range(chance.randint(0, 9))])
        return np.sort(corners.reshape(-1, 2, 2), axis=1).reshape(-1, 4).astype(float)

    with np.errstate(all="raise", under="ignore"):
        blocks = arrange(lines, 0, False, Graphics(boxes(), boxes(), boxes()), (595, 842))
    placed = [word for block in blocks for line in block.lines for word in line.words]
    assert sorted(map(id, placed)) == sorted(map(id, flat(lines)))


def test_the_training_examples_fit_the_model(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from training.examples import example_of, inputs_in

    rows = [["Route", "Adults", "Children"], ["Heron Point", "1,250", "310"], ["Long Sands", "980", "45"]]
    content = [text(60, 80, "Fares", 16, "B"), *paragraph(60, 110, " ".join(SENTENCES))]
    pdf = save(tmp_path / "page.pdf", drawn(content + table(60, 220, rows, [130, 80, 80], "grid")))
    spans = {"heading": (0.07, 0.1), "paragraph": (0.11, 0.24), "table": (0.255, 0.33)}
    regions = [{"kind": kind, "box": [0.09, top, 0.92, bottom]} for kind, (top, bottom) in spans.items()]
    typed, scanned = map(example_of, inputs_in(pdf, regions, is_real=True))
    for example in (typed, scanned):
        is_labelled = example.allowed.sum(axis=1) == 1
        wanted = example.allowed[is_labelled].argmax(axis=1)
        assert {KINDS[kind] for kind in wanted} == set(spans)
        assert (score(example.description).kinds[is_labelled].argmax(axis=1) == wanted).mean() > 0.9

"""Pages with typed text and pictures: OCR reads the writing in the pictures, and nothing else."""

import numpy as np
import pytest
from PIL import Image, ImageFilter

from drawn import SENTENCES, box, drawn, paragraph, picture, reading, rendered, rule, text
from sail_pdf.reading import scanning
from sail_pdf.reading.rows import LAYER_UNCHECKED, REVISION
from sail_pdf.recognition import finding
from support import PROSE, picture_of

ABOVE, BELOW = "Zoë’s reply, § 4: see the notice.", " ".join(SENTENCES)
MIXED = [*paragraph(50, 300, BELOW), picture(30, 90, 420, 160), text(50, 70, ABOVE)]


@pytest.fixture
def no_ocr(monkeypatch):
    monkeypatch.setattr(scanning, "load_reader", lambda _: pytest.fail("OCR was run"))


def test_a_pasted_scan_takes_its_place_and_typed_words_stay_exact():
    row = reading(drawn(MIXED, image=picture_of(PROSE)), "auto")
    assert (row.status, row.source) == ("ok", "ocr")
    assert row.text.split() == f"{ABOVE} {PROSE} {BELOW}".split()
    assert [word.text for word in row.words if word.score is not None] == PROSE.split()
    assert row.confidence > 0.9


def test_without_ocr_a_mixed_page_keeps_its_typed_words_and_is_skipped(no_ocr):
    row = reading(drawn(MIXED, image=picture_of(PROSE)))
    assert (row.status, row.text.split()) == ("skipped", f"{ABOVE} {BELOW}".split())


@pytest.mark.parametrize("blur", [0, 1.5, 5])
def test_a_photograph_costs_no_ocr(no_ocr, blur):
    grain = Image.fromarray(np.random.default_rng(0).integers(0, 255, (80, 210), np.uint8))
    row = reading(drawn(MIXED, image=grain.resize((840, 320)).filter(ImageFilter.GaussianBlur(blur))), "auto")
    assert (row.status, row.source) == ("ok", "text")


def over_scan(layer, lines=8):
    """A scan of PROSE four times over, with some hidden lines where its own are."""
    hidden = [
        text(31.2, 42.5 + 20 * n, line, 14, before="3 Tr") for n, line in enumerate((layer.split("\n") * 4)[:lines])
    ]
    return drawn([picture(0, 0, 420, 260), *hidden], image=picture_of("\n".join([PROSE] * 4), (420, 260)))


def test_a_sound_hidden_layer_is_kept():
    row = reading(over_scan(PROSE), "auto")
    assert (row.source, row.text, row.revision) == ("text", "\n".join([PROSE] * 4), REVISION)


@pytest.mark.parametrize(
    "data", [over_scan(PROSE.replace("rn", "m").replace("ev", "cv")), over_scan(PROSE, 3)], ids=["poor", "part"]
)
def test_a_poor_or_partial_hidden_layer_is_replaced(data):
    row = reading(data, "auto")
    assert (row.source, row.text) == ("ocr", "\n".join([PROSE] * 4))


def test_a_layer_that_could_not_be_checked_is_left_for_a_refresh(no_ocr):
    row = reading(over_scan(PROSE))
    assert (row.status, row.revision) == ("ok", LAYER_UNCHECKED)


def test_of_a_chart_the_detector_sees_only_the_labels_and_all_are_read(monkeypatch):
    labels = {"Spring": 60, "Summer": 160, "Autumn": 110, "Winter": 30}
    chart = [rule(60, 20, 60, 220), rule(60, 220, 420, 220), text(170, 258, "Passengers by season")]
    for number, (label, height) in enumerate(labels.items()):
        x = 80 + 85 * number
        chart += [
            box(x, 220 - height, 50, height, 0.5),
            text(x + 8, 234, label),
            text(x + 16, 212 - height, str(height)),
        ]
    image = rendered(drawn(chart, MediaBox=[0, 572, 450, 842]))
    seen, detect = [], finding.text_probability
    monkeypatch.setattr(finding, "text_probability", lambda model, grey: seen.append(grey.size) or detect(model, grey))
    row = reading(drawn([picture(50, 50, 450, 270), *paragraph(50, 360, BELOW)], image=image), "auto")
    read = [word.text for word in row.words if word.score is not None]
    assert sorted(read) == sorted([*labels, *map(str, labels.values()), "Passengers", "by", "season"])
    assert 0 < sum(seen) < 450 * 270 / 2

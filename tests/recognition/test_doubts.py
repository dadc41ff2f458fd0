"""What the reader cannot read for certain is mended or marked, and never looks sure."""

import shutil
import subprocess
from pathlib import Path

import pytest
from benchmarks.scanned_figures import outcomes
from PIL import Image, ImageDraw
from recognition.typeset import system_font

from drawn import drawn, picture, reading
from sail_pdf import Error
from sail_pdf.reading.ocr_choice import TUNED, with_languages
from sail_pdf.recognition.finding import Strip
from sail_pdf.recognition.program import check_installed
from sail_pdf.recognition.strays import with_figures_mended
from sail_pdf.recognition.words import ReadWord

needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")


def letter_with(line):
    image, font = Image.new("L", (900, 220), 245), system_font("DejaVuSans.ttf", 28)
    ImageDraw.Draw(image).multiline_text(
        (40, 40), f"The ferry leaves the quay every morning\n{line}", 20, font, spacing=20
    )
    return drawn([picture(0, 0, 450, 110)], image=image, MediaBox=[0, 732, 450, 842])


@pytest.mark.parametrize(
    "line",
    [
        "It is signed by الطاحونة today",
        "It comes from Петербург today",
        "המעבורת",
        "He said הערב and left",
        "It says εισιτήρια on it",
    ],
)
def test_a_few_words_in_another_script_make_the_page_doubtful_and_leave_a_trace(line):
    row = reading(letter_with(line), "auto")
    assert row.text.startswith("The ferry leaves the quay every morning\n")
    assert row.confidence < 0.9
    assert any(word.score <= 0.5 for word in row.words)


def test_a_page_in_latin_letters_is_not_doubted():
    assert reading(letter_with("McKay's iPhone, 25 µg of α-tocopherol"), "auto").confidence > 0.95


@needs_tesseract
def test_with_their_language_the_few_words_are_read():
    row = reading(letter_with("It comes from Петербург today"), "auto", reader=with_languages(TUNED, "rus+eng"))
    assert row.text.endswith("It comes from Петербург today")
    assert row.confidence > 0.9


@needs_tesseract
def test_a_language_that_tesseract_cannot_load_is_an_error(tmp_path, monkeypatch):
    listing = subprocess.check_output(["tesseract", "--list-langs"], encoding="utf-8")
    shutil.copy(Path(listing.split('"')[1]) / "eng.traineddata", tmp_path)
    (tmp_path / "ukr.traineddata").write_bytes(b"half a download")
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    with pytest.raises(Error, match="cannot load its data for ukr"):
        check_installed("ukr+eng")


@pytest.mark.parametrize("seed", [12, 30])
def test_a_blurred_table_keeps_its_signs_and_points_or_marks_their_loss(seed):
    system_font("LiberationSansNarrow-Regular.ttf", 10)
    kinds = [kind for _, _, kind in outcomes(seed)]
    assert not {"wrong sign", "wrong point"} & set(kinds)
    assert kinds.count("right, marked as doubtful") >= 3
    assert kinds.count("right") >= 12


def mended(*rows):
    """The texts of a table's cells once they are checked against their columns, with a ? after each doubtful one."""
    lines = [
        [ReadWord(text, 1.0, Strip(100 * column, 30 * number, 0, 10 * len(text), 14), 0.1)]
        for number, row in enumerate(rows)
        for column, text in enumerate(row.split())
    ]
    return " ".join(word.text + ("?" if word.score < 0.8 else "") for (word,) in with_figures_mended(lines, 0))


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["12.5", "419", "7.0", "33.1"], "12.5 419? 7.0 33.1"),
        (["2024", "12.5", "7.0", "33.1"], "2024 12.5 7.0 33.1"),
        (["5%", "1796", "12%", "8%"], "5% 17%? 12% 8%"),
        (["20%", "12.96", "3.50", "1796"], "20% 12.96 3.50 1796"),
        (["$ 12", "S 619"], "$ 12 $ 619"),
        (["S $12", "M $14"], "S $12 M $14"),
    ],
)
def test_a_column_shows_what_its_figures_should_be(rows, expected):
    assert mended(*rows) == expected

"""Whole pages, read by the real models."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from rapidfuzz.distance import Levenshtein
from recognition.typeset import SIZE, Sheet, default_font, renderer, system_font, turn

from sail_pdf.recognition.models import shared_models
from sail_pdf.recognition.page import read_lines
from sail_pdf.recognition.picture import take_picture
from sail_pdf.recognition.words import split_words
from sail_pdf_reader import read_page

JAPANESE = ["駅の売店は、朝七時に開きます。切符を", "買ってから「ホーム」へ進んでください。"]


def read(picture):
    lines, rotation = read_page(renderer(picture))
    return [line for line in lines if line["score"] >= 0.5], rotation


def error_rate(lines, truth):
    return Levenshtein.normalized_distance("\n".join(line["text"] for line in lines), "\n".join(truth))


def paragraph(seed, lines=3):
    sheet = Sheet(seed)
    sheet.prose(0, 20 * SIZE, 0, lines)
    return sheet


def written(lines, font, size=(760, 220)):
    picture = Image.new("L", size, 250)
    ImageDraw.Draw(picture).multiline_text((40, 30), "\n".join(lines), 10, font, spacing=14)
    return picture


@pytest.mark.parametrize(("seed", "quarters"), [(0, 0), (5, 1), (2, 2), (7, 3)])
def test_turned_skewed_and_cropped_pages_give_their_words_and_boxes(seed, quarters):
    sheet = paragraph(seed)
    degrees = 90 * quarters + sheet.random.uniform(-6, 6)
    picture, corners = turn(*sheet.draw(), degrees)
    left, top = sheet.random.randrange(40), sheet.random.randrange(40)
    picture = picture.crop((left, top, picture.width, picture.height))

    lines, rotation = read(picture)

    assert rotation == -90 * quarters % 360
    assert error_rate(lines, sheet.texts()) < 0.02
    words = [word for line in lines for word in line["words"]]
    for word, ink in zip(words, corners - (left, top), strict=True):
        start = np.multiply((word["x"], word["y"]), picture.size)
        end = start + np.multiply((word["width"], word["height"]), picture.size)
        room = np.array([ink.min(axis=0) - start, end - ink.max(axis=0)]) / SIZE
        assert room.min() > -0.2, f"{word} cuts its ink"
        assert room[:, quarters % 2].max() < 0.15, f"{word} is too long"
        assert room.max() < 0.35, f"{word} is taller than its line"
        assert abs((word["angle"] - degrees + 180) % 360 - 180) < 1.5
        assert -180 < word["angle"] <= 180
        assert {type(value) for value in word.values()} == {str, float}


@pytest.mark.parametrize(
    "spoil",
    [ImageOps.invert, lambda picture: picture.resize((picture.width * 6 // 10, picture.height * 6 // 10))],
    ids=["white on black", "coarse"],
)
def test_spoiled_pages_read_like_clean_ones(spoil):
    sheet = paragraph(20)
    assert error_rate(read(spoil(sheet.draw()[0]))[0], sheet.texts()) < 0.02


def test_small_print_on_a_large_sheet_is_rendered_again():
    sheet, page, sizes = paragraph(21), Image.new("L", (4000, 5000), 245), []
    page.paste(sheet.draw()[0], (2500, 3000))
    lines, _ = read_page(lambda pixels: sizes.append(pixels) or renderer(page)(pixels))
    assert error_rate(lines, sheet.texts()) < 0.02
    assert sizes[-1] > 3 * sizes[0]


def test_small_print_is_found_beneath_a_large_title():
    page = written(["Annual Report"], default_font(110), (1650, 2340))
    ImageDraw.Draw(page).text((100, 2200), "Printed at the mill beside the river", 0, default_font(19))
    assert error_rate(read(page)[0], ["Annual Report", "Printed at the mill beside the river"]) < 0.03


def test_a_narrow_ruled_gutter_parts_the_columns():
    sheet = Sheet(3)
    sheet.is_justified = True
    sheet.prose(0, 300, 0, 10)
    sheet.prose(314, 614, 0, 10)
    picture, _ = sheet.draw()
    ImageDraw.Draw(picture).line([(367, 40), (367, picture.height - 40)], 0)
    assert error_rate(read(picture)[0], sheet.texts()) < 0.02


def test_close_set_single_figures_stay_in_their_rows():
    sheet = Sheet(1)
    for row in range(10):
        cells = [sheet.phrase(2), *sheet.random.choices("0234567", k=3)]
        sheet.rows.append([sheet.cell(text, x, 22 * row) for text, x in zip(cells, (0, 300, 400, 500), strict=True)])
    assert error_rate(read(sheet.draw()[0])[0], sheet.texts()) < 0.02


def test_dust_is_not_text_and_is_not_enlarged():
    page, sizes = Image.new("L", (1240, 1750), 240), []
    for x, y in np.random.default_rng(1).uniform(0, 1240, (150, 2)):
        ImageDraw.Draw(page).ellipse((x, y, x + 3, y + 2), 40)
    lines, _ = read_page(lambda pixels: sizes.append(pixels) or renderer(page)(pixels))
    assert all(line["score"] < 0.5 for line in lines)
    assert len(sizes) == 1


@pytest.mark.parametrize("size", [12, 30])
def test_lone_bold_signs_are_not_taken_for_dust(size):
    signs = (" " * (360 // size)).join("8B0M")
    lines, _ = read(written([signs], system_font("DejaVuSans-Bold.ttf", size)))
    assert [line["text"] for line in lines] == ["8 B 0 M"]


@pytest.mark.parametrize("size", [(20000, 2), (1, 1)])
def test_pages_of_absurd_shapes_are_empty(size):
    assert read_page(renderer(Image.new("L", size, 255))) == ([], 0)


def test_a_page_reads_the_same_beside_others():
    renders = [renderer(paragraph(seed, 2).draw()[0]) for seed in (30, 31)]
    alone = [read_page(render) for render in renders]
    with ThreadPoolExecutor(2) as workers:
        assert list(workers.map(read_page, renders)) == alone


def test_accents():
    text = ["Die Brücke über den Fluß ist schön", "Le garçon a déjà fermé la fenêtre", "El niño llegó mañana"]
    assert error_rate(read(written(text, system_font("DejaVuSans.ttf", 26)))[0], text) < 0.02


@pytest.mark.parametrize(("is_vertical", "degrees"), [(False, 90), (True, 0), (True, 90)])
def test_japanese_with_its_punctuation(is_vertical, degrees):
    font = system_font("NotoSerifCJK-Regular.ttc", 30)
    picture = written(JAPANESE, font)
    if is_vertical:
        if font.layout_engine.name != "RAQM":
            pytest.skip("needs libfribidi to set vertical type")
        picture = Image.new("L", (260, 700), 250)
        for number, line in enumerate(JAPANESE):
            ImageDraw.Draw(picture).text((150 - 52 * number, 40), line, 10, font, direction="ttb")
    lines, rotation = read(picture.rotate(degrees, expand=True))
    assert error_rate(lines, JAPANESE) < 0.06
    assert rotation == degrees
    assert lines[0]["words"][0]["angle"] == pytest.approx(90 * is_vertical - degrees, abs=2)


@pytest.mark.parametrize(
    "text",
    [
        ["Мельница стоит у реки, за старым мостом.", "Зимой её колесо покрывается льдом.", "1921"],
        ["تقع الطاحونة بجانب النهر خلف الجسر القديم", "وفي الشتاء يغطي الجليد عجلتها الكبيرة", "1921"],
    ],
    ids=["Russian", "Arabic"],
)
def test_an_unknown_script_never_looks_well_read(text):
    lines, _ = read(written(text, system_font("DejaVuSans.ttf", 26)))
    assert all(line["score"] < 0.9 for line in lines)


def test_a_space_that_the_recogniser_passes_over_is_found_in_the_ink():
    picture = written(["The ferry leaves the quay at noon"], default_font(32), (760, 100))
    (seen,) = read_lines(shared_models(), take_picture(renderer(picture), picture.width * picture.height)).along
    lost = seen.text.index(" quay")
    without_it = seen._replace(
        text=seen.text[:lost] + seen.text[lost + 1 :],
        scores=np.delete(seen.scores, lost),
        columns=np.delete(seen.columns, lost),
    )
    assert [word.text for word in split_words(without_it)] == ["The", "ferry", "leaves", "the", "quay", "at", "noon"]

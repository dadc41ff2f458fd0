"""Figures, formulas, and the order of short texts that stand side by side."""

import pytest

from drawn import HEIGHT, SENTENCES, box, drawn, paragraph, picture, reading, rule, text
from support import LIGHT

PROSE = " ".join(SENTENCES[:4])


def between_prose(*content):
    return [*paragraph(60, 80, PROSE), *content, *paragraph(60, 440, PROSE)]


def kinds_of(row):
    return [block.kind for block in row.blocks]


def place_of(block):
    return block.x, block.y, block.width, block.height


def test_a_picture_without_words_is_a_figure_with_its_box():
    content = between_prose(picture(150, 150, 300, 220), text(150, 390, "Figure 2: The quay at low water", 9))
    row = reading(drawn(content, image=LIGHT))
    assert kinds_of(row) == ["paragraph", "figure", "caption", "paragraph"]
    assert place_of(row.blocks[1]) == pytest.approx((150, 150, 300, 220), abs=1)
    assert (row.blocks[1].text, row.blocks[1].words) == ("", [])
    assert "\n\n" not in row.text


def test_a_figure_on_a_turned_page_has_its_box_as_the_page_is_shown():
    row = reading(drawn(between_prose(picture(150, 150, 300, 220)), image=LIGHT, Rotate=90))
    (figure,) = (block for block in row.blocks if block.kind == "figure")
    assert place_of(figure) == pytest.approx((HEIGHT - 370, 150, 220, 300), abs=1)


def bar_chart():
    heights = [60, 110, 150, 90]
    content = [text(230, 172, "Passengers by year", 12, "B")]
    for step in range(5):
        content += [rule(130, 350 - 40 * step, 480, 350 - 40 * step), text(108, 353 - 40 * step, str(20 * step), 8)]
    for number, height in enumerate(heights):
        x = 155 + 85 * number
        content += [box(x, 350 - height, 45, height, 0.5), text(x + 16, 345 - height, str(height // 2), 8)]
        content.append(text(x + 12, 364, str(2020 + number), 8))
    return content


def test_a_bar_chart_is_one_figure_and_its_title_no_heading():
    row = reading(drawn(between_prose(*bar_chart())))
    assert kinds_of(row) == ["paragraph", "figure", "paragraph"]
    assert "Passengers by year" in row.blocks[1].text


def test_the_labels_of_a_diagram_break_no_sentence_that_flows_past_it():
    content = [*paragraph(60, 100, " ".join(SENTENCES * 2), 270)]
    for number, label in enumerate(["TICKETS", "BOARDING", "SAILING"]):
        top = 100 + 60 * number
        content += [box(380, top, 130, 34, 0.85), text(410, top + 21, label, 12, "B")]
        if number:
            content.append(f"445 {HEIGHT - top + 26} m 445 {HEIGHT - top} l 441 {HEIGHT - top + 7} l S\n")
    row = reading(drawn([*content, text(380, 275, "Figure 3: A crossing", 9)]))
    assert sorted(set(kinds_of(row))) == ["caption", "figure", "paragraph"]
    assert " ".join(SENTENCES * 2) in " ".join(row.text.split())


def test_a_displayed_formula_is_one_block_in_its_place():
    formula = [text(190, 180, "Load factor ="), text(264, 172, "tickets sold"), rule(258, 177, 322, 177)]
    formula += [text(260, 188, "seats offered"), text(328, 180, "× 100"), text(520, 180, "(1)")]
    row = reading(drawn([*paragraph(60, 100, PROSE), *formula, *paragraph(60, 215, PROSE)]))
    assert kinds_of(row) == ["paragraph", "formula", "caption", "paragraph"]
    assert row.blocks[1].text == r"Load factor = \frac{tickets sold}{seats offered} × 100"
    assert "Load factor = tickets sold seats offered × 100\n(1)" in row.text


@pytest.mark.parametrize("count", [2, 3])
def test_each_column_of_a_slide_keeps_its_bullets(count):
    columns = [
        ["Buy a boat", "• Costly at first", "• Lasts thirty years"],
        ["Lease a boat", "• Ready by spring", "• Dearer over time"],
        ["Do nothing", "• No new debt", "• Longer queues"],
    ][:count]
    content = [text(40, 80, "Options for next year", 28, "B")]
    for number, (title, *items) in enumerate(columns):
        x = 40 + number * 540 // count
        content += [text(x, 150, title, 18, "B"), *(text(x, 180 + 24 * n, item, 14) for n, item in enumerate(items))]
    row = reading(drawn(content, MediaBox=[0, HEIGHT - 335, 595, HEIGHT]))
    assert [block.text for block in row.blocks] == [
        "Options for next year",
        *(line for lines in columns for line in lines),
    ]
    assert kinds_of(row) == ["heading", *["heading", "item", "item"] * count]


def test_addresses_side_by_side_are_each_read_whole():
    addresses = {
        60: ["Invoice to", "Marlow Bakery Ltd", "14 Quay Street", "Holmhaven HV2 7PL"],
        330: ["Deliver to", "Fenwick Stores", "Unit 6, Tideway Park", "Upper Landing Road", "Sandbar SB9 1RT"],
    }
    content = [text(x, 170 + 13 * n, line) for x, lines in addresses.items() for n, line in enumerate(lines)]
    row = reading(drawn([*paragraph(60, 80, PROSE), *content, *paragraph(60, 270, PROSE)]))
    assert "table" not in kinds_of(row)
    assert "\n".join(line for lines in addresses.values() for line in lines) in row.text


def test_a_slanted_watermark_is_a_margin():
    watermark = ["q 0.707 0.707 -0.707 0.707 600 -100 cm\n", text(150, 200, "DRAFT COPY", 48, before="0.8 g"), "Q\n"]
    row = reading(drawn([*watermark, *between_prose()]))
    assert [block.text for block in row.blocks if block.kind != "paragraph"] == ["DRAFT COPY"]
    assert "margin" in kinds_of(row)

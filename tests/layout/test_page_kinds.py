"""Pages that look like something else than they are."""

from PIL import Image, ImageDraw, ImageFont

from drawn import SENTENCES, drawn, paragraph, picture, reading, rule, scanned, table, text, width_of, wrapped

ABOVE = paragraph(60, 150, " ".join(SENTENCES[:4]))


def test_temperatures_without_rules_are_a_table():
    rows = [
        ["Hold", "Morning", "Noon", "Night"],
        ["Fore", "4 °C", "7 °C", "3 °C"],
        ["Main", "-18 °C", "-16 °C", "-19 °C"],
    ]
    rows.append(["Aft", "11 °C", "15 °C", "9 °C"])
    blocks = reading(drawn([*ABOVE, *table(60, 220, rows, [110] * 4)])).blocks
    assert [[cell.text for cell in block.cells] for block in blocks if block.cells] == [
        [cell for row in rows for cell in row]
    ]


def test_listings_side_by_side_each_keep_their_first_word():
    def listing(x, name):
        lines = [f"    total = {name}(fares)", "    if total > limit:", "        warn(total)", "    return total"]
        content = [text(x, 220, "def", 9, "M", before="0 0 1 rg"), text(x + 21.6, 220, f"{name}_of(fares):", 9, "M")]
        return content + [text(x, 231 + 11 * number, line, 9, "M") for number, line in enumerate(lines)]

    blocks = reading(
        drawn([*ABOVE, *listing(60, "sum"), *listing(320, "max"), *paragraph(60, 310, SENTENCES[5])])
    ).blocks
    listings = [block.text.split("\n") for block in blocks if block.kind == "code"]
    assert [(lines[0], len(lines)) for lines in listings] == [("def sum_of(fares):", 5), ("def max_of(fares):", 5)]


def test_words_in_a_photograph_are_no_heading():
    photograph = Image.effect_mandelbrot((600, 300), (-2, -1, 1, 1), 40).point(lambda shade: 170 + shade // 4)
    ImageDraw.Draw(photograph).text((60, 60), "HARBOUR TOURS\nEVERY MORNING", fill=0, font=ImageFont.load_default(56))
    content = [*ABOVE, picture(140, 220, 300, 150), *paragraph(60, 400, " ".join(SENTENCES[3:]))]
    blocks = reading(drawn(content, image=photograph), ocr="auto").blocks
    assert [block.kind for block in blocks] == ["paragraph", "figure", "paragraph"]
    assert blocks[1].text == "HARBOUR TOURS\nEVERY MORNING"


def test_a_scan_of_justified_columns_with_a_rule_between_them_is_prose():
    content = [rule(297, 90, 297, 260), rule(120, 90, 475, 90), rule(120, 260, 475, 260)]
    for x, sentences in ((130, SENTENCES[:3]), (310, SENTENCES[3:])):
        for number, line in enumerate(wrapped(" ".join(sentences), 125)):
            stretch = (155 - width_of(line)) / max(line.count(" "), 1)
            content.append(text(x, 110 + 13 * number, line, before=f"{min(stretch, 16):.2f} Tw"))
    blocks = reading(scanned(drawn(content)), ocr="auto").blocks
    assert not any(block.cells for block in blocks)
    assert " ".join(block.text for block in blocks).split() == " ".join(SENTENCES).split()


def test_units_that_line_up_stay_with_their_figures():
    rows = [
        ["The old deck oven", "240", "220"],
        ["A rack on wheels", "200", "190"],
        ["Stone of the yard", "310", "300"],
    ]
    content = [text(60 + 110 * column, 220, title, font="B") for column, title in enumerate(["Oven", "Top", "Floor"])]
    for number, (name, *degrees) in enumerate(rows, 1):
        y = 220 + 18 * number
        content.append(text(60, y, name))
        for x, figure in zip((170, 280), degrees, strict=True):
            content += [text(x, y, figure), text(x + width_of(figure) + 3.6, y, "°C")]  # as a browser rounds a space
    (cells,) = [block.cells for block in reading(drawn([*ABOVE, *content])).blocks if block.cells]
    assert [cell.text for cell in cells if cell.row == 1] == ["The old deck oven", "240 °C", "220 °C"]

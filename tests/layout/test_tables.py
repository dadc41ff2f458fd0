"""Tables of each kind, typed and scanned, and what only looks like one."""

import random
from collections import Counter

import pytest

from drawn import SENTENCES, drawn, paragraph, reading, rule, scanned, table, text

FARES = [
    ["Route", "Adults", "Children", "Change"],
    ["Heron Point", "1,250", "310", "-4.5"],
    ["Long Sands", "980", "", "12.0"],
    ["Seal Rock", "14,300", "2,075", "0.8"],
    ["Old Quay", "45", "17", "(3.1)"],
]
DUTIES = [
    ["Post", "Duty", "Hours"],
    ["Pilot", "Brings each vessel over the bar and\nreports on the state of the channel", "40"],
    ["Clerk", "Keeps the ledger", "35"],
    ["Harbour master", "Gives out the berths, collects the\ndues and settles every quarrel", "45"],
]
RULINGS = ["grid", "book", "shaded", "none"]


def page_with(*content):
    prose = " ".join(SENTENCES[:3])
    return [*paragraph(60, 80, prose), *content, *paragraph(60, 420, prose)]


def tables_of(row):
    def rows(cells):
        return [[cell.text for cell in cells if cell.row == number] for number in range(cells[-1].row + 1)]

    return [rows(block.cells) for block in row.blocks if block.kind == "table"]


@pytest.mark.parametrize("is_scanned", [False, True], ids=["typed", "scanned"])
@pytest.mark.parametrize("ruling", RULINGS)
def test_a_table_of_figures(ruling, is_scanned):
    data = drawn(page_with(*table(60, 150, FARES, [130, 80, 80, 80], ruling)))
    row = reading(scanned(data) if is_scanned else data, "auto")
    assert [block.kind for block in row.blocks] == ["paragraph", "table", "paragraph"]
    assert tables_of(row) == [FARES]
    assert {cell.row for cell in row.blocks[1].cells if cell.header} == {0}


@pytest.mark.parametrize("ruling", RULINGS)
def test_a_cell_keeps_its_lines_together_and_a_row_is_one_line(ruling):
    row = reading(drawn(page_with(*table(60, 150, DUTIES, [110, 200, 60], ruling))))
    rows = [[cell.replace("\n", " ") for cell in own] for own in DUTIES]
    assert tables_of(row) == [rows]
    assert "\n".join(map(" ".join, rows)) in row.text


def test_a_header_of_two_rows_with_spans():
    rows = [["Route", "Passengers", None, "Fares"], ["", "Adults", "Children", "Change"], *FARES[1:]]
    cells = reading(drawn(page_with(*table(60, 150, rows, [130, 80, 80, 80], "grid")))).blocks[1].cells
    assert (0, 1, 1, 2, True, "Passengers") in [cell[:6] for cell in cells]
    assert {cell.row for cell in cells if cell.header} == {0, 1}


def test_a_turned_table():
    turned = ["q 0 1 -1 0 900 100 cm\n", *table(60, 150, FARES, [130, 80, 80, 80], "book"), "Q\n"]
    assert tables_of(reading(drawn([*turned, text(290, 810, "12")], MediaBox=[0, 0, 842, 842]))) == [FARES]


def test_rows_far_apart():
    assert tables_of(reading(drawn(page_with(*table(60, 150, FARES, [130, 80, 80, 80], step=42))))) == [FARES]


def test_prose_between_two_shaded_tables_is_in_neither():
    first, second = (table(60, y, FARES[:4], [240, 80, 80, 80], "shaded") for y in (130, 255))
    row = reading(drawn(page_with(*first, *paragraph(60, 222, " ".join(SENTENCES[3:5])), *second)))
    assert tables_of(row) == [FARES[:4]] * 2


def columns():
    return [line for x in (60, 310) for line in paragraph(x, 150, " ".join(SENTENCES), 220)]


def framed_columns():
    frame = [rule(x, 135, x, 400) for x in (50, 295, 545)] + [rule(50, y, 545, y) for y in (135, 400)]
    return [
        *frame,
        *(line for x in (60, 310) for line in paragraph(x, 150, " ".join(SENTENCES * 2), 170, step=12.5)[:19]),
    ]


def items():
    return [text(x, 150 + 15 * n, words) for n in range(5) for x, words in ((60, f"{n + 1}."), (90, SENTENCES[n][:50]))]


def contents():
    entries = [("1 Fares", "3"), ("2 The winter timetable", "7"), ("3 Repairs", "12"), ("4 Accounts", "20")]
    return [text(x, 150 + 16 * n, own[x > 60]) for n, own in enumerate(entries) for x in (60, 500)]


def chart():
    grid = [rule(90, 150 + 30 * n, 450, 150 + 30 * n) for n in range(6)] + [rule(x, 150, x, 300) for x in (90, 450)]
    ticks = [text(68, 153 + 30 * n, str(50 - 10 * n)) for n in range(6)]
    years = [text(110 + 90 * n, 315, str(2020 + n)) for n in range(4)]
    return [*grid, *ticks, *years, "100 560 m 200 650 l 300 600 l 440 680 l S\n"]


@pytest.mark.parametrize(
    ("content", "kind"),
    [(columns, "paragraph"), (framed_columns, "paragraph"), (items, "item"), (contents, "contents"), (chart, "figure")],
)
def test_what_is_no_table(content, kind):
    assert {block.kind for block in reading(drawn(page_with(*content()))).blocks} == {"paragraph", kind}


@pytest.mark.parametrize("seed", range(60))
def test_every_word_is_in_one_block_and_cells_tile_their_table(seed):
    chance, content = random.Random(seed), []
    for y in range(40, 700, 170):
        width = chance.randint(2, 5)
        values = ["", None, "12", "3,400", "-7.5", "Quay", "north bank", "Tide and\nweather"]
        rows = [[chance.choice(values[2:]), *chance.choices(values, k=width - 1)] for _ in range(chance.randint(1, 5))]
        content += table(chance.randint(30, 90), y, rows, [chance.randint(62, 95)] * width, chance.choice(RULINGS))
        content += paragraph(60, y + 158, chance.choice(SENTENCES)) * (chance.random() < 0.5)
        content += [rule(*(chance.randint(0, 595) for _ in range(4)))] * (chance.random() < 0.3)
    drawn_words = Counter(
        word
        for own in content
        if "<" in own
        for word in bytes.fromhex(own.partition("<")[2].partition(">")[0]).decode().split()
    )
    row = reading(drawn(content))
    assert Counter(word.text for word in row.words) == drawn_words
    assert Counter(word for block in row.blocks for word in block.text.split()) == drawn_words
    assert Counter(row.text.split()) == drawn_words
    for block in (block for block in row.blocks if block.cells):
        places = [
            (cell.row + down, cell.column + across)
            for cell in block.cells
            for down in range(cell.rows)
            for across in range(cell.columns)
        ]
        height, width = (max(side) + 1 for side in zip(*places, strict=True))
        assert len(places) == len(set(places)) == height * width
        assert Counter(word for cell in block.cells for word in cell.text.split()) == Counter(block.text.split())


def test_narrow_prose_beside_a_chart_is_not_its_labels():
    row = reading(drawn([*chart(), *paragraph(458, 150, " ".join(SENTENCES[:3]), 100)]))
    assert " ".join(b.text for b in row.blocks if b.kind == "paragraph").split() == " ".join(SENTENCES[:3]).split()

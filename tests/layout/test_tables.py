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
    rows = [[cell.replace("\n", " ") for cell in duty] for duty in DUTIES]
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
    return [
        text(x, 150 + 16 * n, words)
        for n, entry in enumerate(entries)
        for x, words in zip((60, 500), entry, strict=True)
    ]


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
        sentence = chance.choice(SENTENCES)
        if chance.random() < 0.5:
            content += paragraph(60, y + 158, sentence)
        stroke = rule(*(chance.randint(0, 595) for _ in range(4)))
        if chance.random() < 0.3:
            content.append(stroke)
    drawn_words = Counter(
        word
        for operators in content
        if "<" in operators
        for word in bytes.fromhex(operators.partition("<")[2].partition(">")[0]).decode().split()
    )
    row = reading(drawn(content))
    assert Counter(word.text for word in row.words) == drawn_words
    assert Counter(word for block in row.blocks for word in block.text.split()) == drawn_words
    assert [place for block in row.blocks for place in block.words] == list(range(len(row.words)))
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


def words_of_kind(row, kind):
    return " ".join(block.text for block in row.blocks if block.kind == kind).split()


def test_ruled_columns_of_a_scan_are_read_one_after_the_other():
    frame = [rule(x, 60, x, 330) for x in (45, 297, 550)] + [rule(45, y, 550, y) for y in (60, 330)]
    texts = " ".join(SENTENCES), " ".join(reversed(SENTENCES))
    row = reading(scanned(drawn(frame + paragraph(55, 80, texts[0], 232) + paragraph(307, 80, texts[1], 232))), "auto")
    assert tables_of(row) == []
    assert row.text.split() == " ".join(texts).split()


@pytest.mark.parametrize("ruling", RULINGS)
@pytest.mark.parametrize("table_x, prose_x", [(50, 355), (265, 50)], ids=["left", "right"])
def test_a_paragraph_beside_a_table_stays_out_of_it(ruling, table_x, prose_x):
    prose = " ".join(SENTENCES[:4])
    row = reading(drawn([*table(table_x, 150, FARES, [90, 60, 65, 65], ruling), *paragraph(prose_x, 162, prose, 190)]))
    assert tables_of(row) == [FARES]
    assert words_of_kind(row, "paragraph") == prose.split()


def test_a_statement_keeps_its_header_and_its_sections():
    rows = [
        ["", "2023", "2022"],
        ["Assets", "", ""],
        ["Current assets:", "", ""],
        ["Cash", "1,874", "2,936"],
        ["Receivables", "1,141", "1,042"],
        ["Total assets", "3,015", "3,978"],
        ["Liabilities", "", ""],
        ["Accounts payable", "5,687", "6,803"],
        ["Total liabilities", "5,687", "6,803"],
    ]
    title = [text(60, 60, "Consolidated Balance Sheets", 12, "B"), text(60, 74, "$ in millions", 9)]
    row = reading(drawn([*title, *table(60, 90, rows, [300, 90, 90], step=15)]))
    assert [(block.kind, block.text) for block in row.blocks[:2]] == [
        ("heading", "Consolidated Balance Sheets"),
        ("caption", "$ in millions"),
    ]
    (found,) = tables_of(row)
    assert [[cell for cell in cells if cell] for cells in found] == [[cell for cell in cells if cell] for cells in rows]


@pytest.mark.parametrize(
    "rows",
    [
        [["Boat", "Departs", "Arrives", "Notes"], *([name, "", "", ""] for name in ("Heron", "Curlew", "Teal"))],
        [["Species on the list"], ["Grey heron"], ["Common curlew"], ["Little egret"], ["Ringed plover"]],
    ],
    ids=["to fill in", "one column"],
)
def test_a_ruled_table_with_few_words(rows):
    assert tables_of(reading(drawn(page_with(*table(60, 150, rows, [110] * len(rows[0]), "grid"))))) == [rows]


@pytest.mark.parametrize("count", [1, 4])
def test_rows_that_open_a_page_are_no_margin(count):
    rows = [[f"2{day}/03/2025", "Transfer to R Okoro", "120.00", "1,147.50"] for day in range(count)]
    row = reading(drawn([*table(60, 30, rows, [90, 200, 90, 90]), *paragraph(60, 140, " ".join(SENTENCES[:3]))]))
    assert words_of_kind(row, "margin") == []
    assert row.text.startswith("\n".join(map(" ".join, rows)))

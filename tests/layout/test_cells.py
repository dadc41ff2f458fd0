"""The rows, columns, header and spans of tables as statements, invoices and reports set them."""

import random
from collections import Counter

import numpy as np
import pytest
from made_tables import MadeTable, made_table, on_one_line, rows_of, set_row, set_rows, width_of

from drawn import SENTENCES, box, drawn, paragraph, reading, rule, scanned, table, text
from sail_pdf.layout.tables.cells import Table
from sail_pdf.layout.tables.extent import lines_around
from sail_pdf.layout.tables.splitting import find_parts
from sail_pdf.layout.tables.values import is_datum, is_value

FARES = [
    ["Route", "Adults", "Children"],
    ["Heron Point", "1,250", "310"],
    ["Long Sands", "980", "95"],
    ["Seal Rock", "14,300", "2,075"],
    ["Old Quay", "45", "17"],
]


def page_of(*content, is_scanned=False):
    prose = " ".join(SENTENCES[:3])
    data = drawn([*paragraph(60, 70, prose), *content, *paragraph(60, 620, prose)])
    return reading(scanned(data, 0.3), "auto") if is_scanned else reading(data)


def cells_in(*content, **options):
    (cells,) = [block.cells for block in page_of(*content, **options).blocks if block.cells]
    return cells


def tables_in(*content):
    return [rows_of(block.cells) for block in page_of(*content).blocks if block.cells]


def titles_over(cells, text):
    (cell,) = [cell for cell in cells if cell.text == text]
    return [c.text for c in cells if c.header and c.text and c.column <= cell.column < c.column + c.columns]


def texts_of(part):
    height, width = part.shape
    rows = [[""] * width for _ in range(height)]
    for cell in part.cells:
        rows[cell.top][cell.left] = cell.text
    return rows


def evenly(rows):
    return [(16 * number, row) for number, row in enumerate(rows)]


def written(lines, places):
    """Words for a region, from lines that each have their height. A negative place is that of a cell's right end."""
    made = MadeTable([], "none", 0, False)
    for y, row in lines:
        for x, words in zip(places, row, strict=True):
            if words:
                made.write(x if x >= 0 else -x - width_of(words), y, words, False)
    return made


def balance_sheet():
    content = [*set_row(150, ["June 30,\n2025", "June 30,\n2024"], [-440, -530], font="B")]
    content += [rule(x, 166, x + 75, 166) for x in (365, 455)]
    rows = [
        (0, "Assets", "", ""),
        (0, "Current assets:", "", ""),
        (1, "Cash", "1,874", "2,936"),
        (1, "Amounts that customers owe for crossings, net of the\nallowance for bad debts", "1,141", "1,042"),
        (1, "Fuel", "-", "(596)"),
        (2, "Total current assets", "3,015", "3,382"),
        (0, "Boats", "6,976", "8,341"),
        (0, "Total assets", "9,991", "11,723"),
    ]
    y = 180
    for indent, label, *amounts in rows:
        content += set_row(y, [label], [60 + 12 * indent])
        y += 12 * label.count("\n")
        content += set_row(y, amounts, [-440, -530])
        if label in ("Cash", "Total assets"):
            content += set_row(y, ["$", "$"], [365, 446])
        y += 16
    return content


def test_a_balance_sheet_keeps_its_header_its_signs_and_its_indents():
    cells = cells_in(*balance_sheet())
    assert rows_of(cells) == [
        ["", "June 30, 2025", "June 30, 2024"],
        ["Assets", "", ""],
        ["Current assets:", "", ""],
        ["Cash", "$ 1,874", "$ 2,936"],
        ["Amounts that customers owe for crossings, net of the allowance for bad debts", "1,141", "1,042"],
        ["Fuel", "-", "(596)"],
        ["Total current assets", "3,015", "3,382"],
        ["Boats", "6,976", "8,341"],
        ["Total assets", "$ 9,991", "$ 11,723"],
    ]
    assert {cell.row for cell in cells if cell.header} == {0}
    assert [cell.indent for cell in cells if cell.row and not cell.column] == [0, 0, 1, 1, 1, 2, 0, 0]


def test_a_cell_knows_its_words_and_their_box():
    page = page_of(*balance_sheet())
    filled = [cell for block in page.blocks for cell in block.cells or () if cell.text]
    assert len(filled) > 20
    for cell in filled:
        words = [page.words[number] for number in cell.words]
        assert " ".join(word.text for word in words) == cell.text
        assert cell.x == pytest.approx(min(word.x for word in words))


def test_totals_stay_in_their_column_in_a_sparse_statement_with_stripes():
    rows = [
        ["", "Common\nStock", "Retained\nEarnings", "Other\nLoss", "Total"],
        ["Balance at January 1", "$5,061", "$50,482", "($16,153)", "$39,390"],
        ["Net loss", "", "(11,873)", "", "(11,873)"],
        ["Other loss", "", "", "(980)", "(980)"],
        ["Shares issued", "250", "", "", "250"],
        ["Balance at December 31", "$5,311", "$38,609", "($17,133)", "$26,787"],
    ]
    stripes = [box(58, y, 475, 18, 0.9) for y in (167, 203, 239)]
    assert tables_in(*stripes, *set_rows(150, rows, [60, -290, -370, -450, -530])) == [on_one_line(rows)]


def test_between_shaded_subtotals_each_line_is_a_row():
    rows = [["Item", "2024", "2025"], ["1) Fares", "139,000", "584,000"], ["a) Cars", "509,000", "781,000"]]
    rows += [["b) Vans", "66,000", "263,000"], ["2) Shares", "98,000", "501,000"], ["Subsidiaries", "", ""]]
    rows += [["Associates", "", ""], ["3) Costs", "24,000", "28,000"], ["a) Fuel", "11,000", "392,000"]]
    rows += [["b) Wages", "434,000", "745,000"], ["4) Result", "646,000", "743,000"]]
    shades = [box(55, 139 + 15 * number, 400, 15, 0.8) for number, row in enumerate(rows) if row[0][0].isdigit()]
    frame = [rule(x, 139, x, 304) for x in (55, 275, 365, 455)] + [rule(55, y, 455, y) for y in (139, 154, 304)]
    assert tables_in(*shades, *frame, *set_rows(150, rows, [60, -355, -445], step=15)) == [rows]


def test_titles_of_one_and_two_lines_under_a_group_stay_over_their_columns():
    def centred(x, y, words):
        return text(x - width_of(words) / 2, y, words)

    header = [box(240, 138, 240, 16, 0.9), centred(360, 150, "Summer season"), text(60, 180, "Route")]
    header += [centred(280, 174, "Adult Fare Day"), centred(360, 174, "Adult Fare Night")]
    header += [centred(440, 168, "Booking"), centred(440, 180, "Charge"), rule(55, 186, 480, 186)]
    body = [[row[0], f"4{n}.48", f"3{n}.39", f"2{n}.42"] for n, row in enumerate(FARES[1:])]
    cells = cells_in(*header, *set_rows(200, body, [60, -292, -372, -452], has_header=False), rule(55, 262, 480, 262))
    assert titles_over(cells, "40.48") == ["Summer season", "Adult Fare Day"]
    assert titles_over(cells, "30.39") == ["Summer season", "Adult Fare Night"]
    assert titles_over(cells, "20.42") == ["Summer season", "Booking Charge"]


def test_a_year_heads_the_columns_that_it_is_centred_over():
    years = [text(x, 150, year, font="B") for x, year in ((266, "2025"), (426, "2024"))]
    rows = [["Route", "Trips", "Fares", "Trips", "Fares"]]
    rows += [[row[0], f"1{n}0", f"1,{n}10", f"2{n}0", f"2,{n}10"] for n, row in enumerate(FARES[1:])]
    cells = cells_in(*years, *set_rows(166, rows, [60, -250, -330, -410, -490]))
    assert [titles_over(cells, value) for value in rows[1][1:]] == [
        [year, title] for year in ("2025", "2024") for title in ("Trips", "Fares")
    ]


def test_text_one_space_after_a_date_is_a_cell_of_its_own():
    rows = [["Date", "Details", "Paid out", "Paid in"], ["01/03/2025", "CARD BAKERY", "159.95", ""]]
    rows += [["03/03/2025", "DIRECT DEBIT WATER\nREF 40417", "392.39", ""], ["05/03/2025", "WAGES", "", "360.66"]]
    rows += [["08/03/2025", "CASH QUAY STREET", "89.47", ""]]
    places = [60, 60 + width_of("01/03/2025 "), -440, -530]
    assert tables_in(*set_rows(150, rows, places), rule(60, 155, 530, 155)) == [on_one_line(rows)]


def test_a_name_that_runs_up_to_the_next_cell_leaves_it_its_number():
    rows = [["Customer", "Policy", "Due"], ["Marlow", "20813867", "25.40"], ["Holm Ltd", "45114241", "31.00"]]
    rows += [["Northern Harbour an", "22644680", "18.75"], ["Fenwick", "10060628", "90.10"]]
    assert tables_in(*set_rows(150, rows, [60, 60 + width_of("Northern Harbour an "), 260], step=15)) == [rows]


def test_titles_one_space_apart_head_their_own_columns():
    rows = [["Item", "Count", "Tax", "Price with tax"], ["Rope", "2", "21%", "399.00"]]
    rows += [["Fender", "1", "21%", "69.99"], ["Deck lamp", "4", "9%", "189.00"]]
    places = [60, -380, -(530 - width_of(" Price with tax", font="B")), -530]
    assert tables_in(*set_rows(150, rows, places), rule(60, 155, 530, 155)) == [rows]


def test_an_invoice_item_keeps_the_lines_that_describe_it():
    rows = [["Item", "Quantity", "Rate", "Amount"]]
    rows += [["Service A\nRepair of the pump\nParts: 1 seal\nTax: 5%", "12", "$10.00", "$120.00"]]
    rows += [["Service B\nCleaning\nParts: 2 brushes\nTax: 5%", "5", "$1.50", "$7.50"]]
    content = set_rows(150, rows, [60, -360, -440, -530], step=24)
    assert tables_in(box(55, 137, 480, 19, 0.85), *content) == [on_one_line(rows)]


def test_cells_that_are_centred_beside_a_wrapped_one_are_in_its_row():
    works = ["Hull scraped\nPropeller balanced", "Rails renewed\nBenches varnished", "Engine stripped\nSeals replaced"]
    rows = [["Boat", "Work", "Cost"], *([FARES[n + 1][0], works[n % 3], f"4{n}0.00"] for n in range(4))]
    content = [*set_row(150, rows[0], [60, 180, -480], font="B"), *(box(55, y, 430, 34, 0.9) for y in (158, 226))]
    for number, (boat, work, cost) in enumerate(rows[1:]):
        content += set_row(178 + 34 * number, [boat, cost], [60, -480]) + set_row(172 + 34 * number, [work], [180])
    assert tables_in(*content) == [on_one_line(rows)]


def test_stripes_of_many_heights_are_rows():
    rows = [["Cause", "What to do"], ["Fuse is blown", "Fit a new one"]]
    rows += [["Float is stuck", "Lift the cover\nFree the arm\nRinse the well"], ["Cable is worn", "Call the yard"]]
    rows += [["Battery is flat", "Charge it overnight\nTest each cell"], ["Switch is worn", "Order another"]]
    assert tables_in(*table(60, 150, rows, [180, 260], "shaded")) == [on_one_line(rows)]


def test_lines_of_detail_under_their_group_are_rows():
    rows = [["Date", "Item", "State", "Amount"]]
    for day in ("03/03/2025", "10/03/2025"):
        rows += [[day, "Sent by the morning boat", "Closed", ""], ["", "Deck lamp", "Sent", "$3,057.81"]]
        rows += [["", "Life ring", "Sent", "$845.81"]]
    assert tables_in(*set_rows(150, rows, [60, 150, 340, -500], step=15), rule(60, 154, 500, 154)) == [rows]


def test_rows_of_one_line_stay_apart_though_they_are_set_in_pairs():
    rows = [["Boat", "Master", "Home"], ["Heron", "Ida Marlow", "Inner quay"], ["Curlew", "Tom Fenwick", "Sandbar"]]
    rows += [["Dunlin", "Ria Okonkwo", "Old mill"], ["Avocet", "Joe Tallis", "North pier"]]
    rows += [["Teal", "Eve Barlow", "Holm"], ["Snipe", "Sam Iredale", "Upper landing"]]
    made = written(zip((0, 22, 34, 56, 68, 90, 102), rows, strict=True), [0, 120, 260])
    assert [texts_of(part) for part in find_parts(*made.region())] == [rows]


def test_a_ruled_cell_keeps_all_its_lines():
    rows = [["At each station", "To be shared"], ["Test tubes\nA rack\nPipettes\nA marker", "Water bath\nScales"]]
    assert tables_in(*table(60, 150, rows, [220, 220], "grid")) == [on_one_line(rows)]


def test_a_table_to_fill_in_keeps_its_empty_columns():
    rows = [["", "Morning", "Evening"], ["Sailings", "", ""], ["Passengers", "", ""], ["Cars", "", ""]]
    assert tables_in(*table(60, 150, rows, [160, 120, 120], "grid")) == [rows]


def test_a_label_spans_the_rows_that_no_rule_parts_it_from():
    rows = [["Store", "Part", "Count"], ["Inner quay", "Rope", "3"], ["", "Fender", "10"]]
    rows += [["Sandbar", "Lamp", "17"], ["", "Pump", "24"]]
    rules = [rule(55 if n in (0, 1, 3, 5) else 175, 137 + 18 * n, 400, 137 + 18 * n) for n in range(6)]
    cells = cells_in(
        *rules, *(rule(x, 137, x, 227) for x in (55, 175, 300, 400)), *set_rows(150, rows, [60, 180, -395])
    )
    assert [(cell.text, cell.rows) for cell in cells if not cell.column] == [
        ("Store", 1),
        ("Inner quay", 2),
        ("Sandbar", 2),
    ]


def test_leaders_and_typed_rules_are_in_no_cell():
    made = written(zip((0, 24, 36, 48, 60), FARES, strict=True), [0, -270, -350])
    made.write(0, 12, "-" * 105, False)
    for y in (24, 36, 48, 60):
        made.write(70, y, ". " * 25, False)
    (found,) = find_parts(*made.region())
    assert texts_of(found) == FARES
    assert len(found.fillers) == 5


def test_thousands_that_a_space_sets_off_stay_in_their_figure():
    rows = [["Route", "2024", "2025"], *([row[0], f"1{n} 250", f"1 {n}04 300,50"] for n, row in enumerate(FARES[1:]))]
    assert tables_in(*set_rows(150, rows, [60, -260, -380]), rule(60, 155, 380, 155)) == [rows]


def test_a_euro_sign_behind_its_figure_stays_with_it():
    rows = [
        ["Item", "Price", "Count", "Amount"],
        ["Rope", "12,50 €", "2", "25,00 €"],
        ["Lamp", "8,00 €", "3", "24,00 €"],
    ]
    made = written(evenly(rows), [0, -150, -175, -240])
    assert [texts_of(part) for part in find_parts(*made.region())] == [rows]


def test_a_label_halfway_between_two_rows_spans_both():
    rows = [
        ["Boat", "Season", "Trips"],
        ["", "Summer", "120"],
        ["", "Winter", "45"],
        ["", "Summer", "98"],
        ["", "Winter", "7"],
    ]
    made = written([*evenly(rows), (24, ["Heron", "", ""]), (56, ["Curlew", "", ""])], [0, 90, -220])
    (found,) = find_parts(*made.region())
    assert [(cell.text, cell.top, cell.bottom) for cell in found.cells if not cell.left][1:] == [
        ("Heron", 1, 2),
        ("Curlew", 3, 4),
    ]


def test_a_region_gives_up_its_caption_its_note_and_the_box_above_its_header():
    lines = [(0, ["Table 2: Passengers", "", ""]), (20, ["", "Amount due:", "127.50"])]
    lines += [*((70 + y, row) for y, row in evenly(FARES)), (152, ["Source: the ticket office", "", ""])]
    caption, due, fares, note = find_parts(*written(lines, [0, -270, -350]).region())
    assert [row[0].text for row in (caption, note)] == ["Table 2: Passengers", "Source: the ticket office"]
    assert (texts_of(due), texts_of(fares)) == ([["Amount due:", "127.50"]], FARES)


def test_a_table_takes_the_bold_header_that_stands_well_above_it():
    made = written(evenly(FARES[1:]), [0, -270, -350])
    inside, _ = made.region()
    for x, title in zip((0, 270 - width_of("Adults"), 350 - width_of("Children")), FARES[0], strict=True):
        made.write(x, -32, title, True)
    phrases, setting = made.region()
    assert [phrase.text for phrase in lines_around(inside, phrases[len(inside) :], setting)] == FARES[0]


@pytest.mark.parametrize(
    ("lines", "is_taken"),
    [
        ([(80, ["Winter routes", "", ""]), (96, ["Sandbar", "12", "3"])], True),
        ([(76, ["and the old mill", "", ""])], True),
        ([(-13, ["", "Paying", ""])], True),
        ([(80, ["The figures are those of the ticket office.", "", ""])], False),
        ([(80, ["Winter routes", "", ""]), (96, ["Route", "Cars", "Vans"])], False),
        ([(-13, ["Table 3", "", ""])], False),
        ([(140, ["Sandbar", "12", "3"])], False),
    ],
    ids=["a section", "a wrapped label", "a title", "a sentence", "another table", "a caption", "a row far off"],
)
def test_a_table_takes_the_lines_at_its_edges_that_keep_to_its_columns(lines, is_taken):
    phrases, setting = written([*evenly(FARES), *lines], [0, -270, -350]).region()
    inside = [phrase for phrase in phrases if 0 <= phrase.middle <= 64]
    others = [phrase for phrase in phrases if phrase not in inside]
    assert lines_around(inside, others, setting) == (others if is_taken else [])


def test_tables_side_by_side_are_two():
    deductions = [["Deductions", "Amount"], ["Income tax", "374.50"], ["Pension", "146.00"], ["Dues", "14.20"]]
    left, right = set_rows(150, FARES, [60, -210, -280]), set_rows(150, deductions, [330, -530])
    assert tables_in(*left, *right, rule(60, 155, 280, 155), rule(330, 155, 530, 155)) == [FARES, deductions]


def test_tables_in_one_frame_keep_their_own_columns():
    berths = [["Sailing", "From", "To", "Reason"], ["07:40", "North 2", "South 1", "Dredging"]]
    berths += [["11:15", "North 4", "Inner 3", "Crane at work"]]
    title = [text(230, 255, "Berths changed", font="B"), rule(60, 240, 60, 264), rule(480, 240, 480, 264)]
    content = [
        *table(60, 150, FARES, [180, 120, 120], "grid"),
        *title,
        *table(60, 264, berths, [70, 80, 90, 180], "grid"),
    ]
    assert tables_in(*content) == [FARES, berths]


def test_each_striped_panel_is_a_table_without_the_next_title():
    stocks = [["Buildings", "121,930.50"], ["Spare engines", "90,275.05"], ["Fuel in store", "27,598.16"]]
    content = []
    for x, y, title, rows in (
        (40, 150, "Fares", FARES),
        (305, 150, "Season tickets", FARES),
        (40, 255, "Stocks", stocks),
    ):
        content += [text(x, y, title, 14, "B"), rule(x, y + 5, x + 255, y + 5)]
        content += [box(x, y + 8 + 15 * number, 255, 15, 0.92) for number in range(1, len(rows), 2)]
        places = [x + 3, -(x + 190), -(x + 252)] if rows is FARES else [x + 3, -(x + 252)]
        content += set_rows(y + 19, rows, places, step=15, has_header=False)
    assert sorted(tables_in(*content)) == sorted([FARES, FARES, stocks])


def test_a_second_header_begins_a_second_table():
    assert tables_in(*set_rows(150, FARES, [60, -330, -410]), *set_rows(240, FARES, [60, -330, -410])) == [FARES] * 2


def test_a_tight_scanned_grid_has_a_row_for_each_line():
    rows = [["Part", "Shelf", "Count", "Price"]]
    rows += [[str(8812311 - 70913 * n), str(25 + n), str(68 - 3 * n), f"{570.37 - 41.13 * n:.2f}"] for n in range(8)]
    grid = [rule(60, 140.5 + 12.5 * n, 340, 140.5 + 12.5 * n) for n in range(10)]
    grid += [rule(x, 140.5, x, 253) for x in range(60, 341, 70)]
    content = set_rows(150, rows, [-126, -196, -266, -336], step=12.5, has_header=False)
    assert rows_of(cells_in(*grid, *content, is_scanned=True)) == rows


def test_false_walls_in_the_shading_of_a_scan_add_no_columns():
    made = written(evenly(FARES), [5, -175, -255])
    made.rules += [(x, -8, x, 72) for x in (0, 100, 162, 180, 243, 260)]
    made.as_scanned(random.Random(1))
    assert [texts_of(part) for part in find_parts(*made.region())] == [FARES]


@pytest.mark.parametrize(("is_scanned", "least"), [(False, 0.95), (True, 0.92)], ids=["typed", "scanned"])
def test_tables_of_many_styles_come_out_whole(is_scanned, least):
    """Some cannot: without rules or padding, a name's second line looks just like the title of a section."""
    is_right = []
    for seed in range(200):
        made = made_table(seed, is_scanned)
        parts = find_parts(*made.region())
        is_right.append([texts_of(part) for part in parts if isinstance(part, Table)] == [made.rows])
        assert is_right[-1] or made.ruling != "grid", seed
    assert np.mean(is_right) >= least


def test_no_word_is_lost_or_doubled_however_words_and_rules_lie():
    texts = [
        "12",
        "3,400",
        "(7.5)",
        "$",
        "%",
        "-",
        "2024",
        "Quay",
        "north bank",
        "......",
        "-----",
        "Table 1",
        "Note: a",
    ]
    for seed in range(300):
        chance, made = random.Random(seed), MadeTable([], "none", 0, False)
        for _ in range(chance.randint(1, 40)):
            x, y = chance.randrange(0, 300, chance.choice([1, 50])), chance.randrange(0, 150, chance.choice([1, 14]))
            made.write(x, y, " ".join(chance.sample(texts, chance.randint(1, 2))), chance.random() < 0.2)
        for _ in range(chance.randint(0, 8)):
            place, start, end = chance.randrange(300), chance.randrange(-100, 100), chance.randrange(100, 400)
            made.rules.append(chance.choice([(place, start, place, end), (start, place / 2, end, place / 2)]))
        if seed % 2:
            made.as_scanned(chance)
        found = Counter()
        for part in find_parts(*made.region()):
            found.update(
                word for phrase in (part.phrases if isinstance(part, Table) else part) for word in phrase.words
            )
            if isinstance(part, Table):
                assert max(Counter(place for cell in part.cells for place in cell.places).values()) == 1, seed
        assert found == Counter(range(len(made.words))), seed


@pytest.mark.parametrize(
    "words", ["1,250.50", "(3.1)", "40 °C", "3 Std", "EUR 12.00", "€ 4,24", "$ —", "19 %", "12.00 CR"]
)
def test_what_is_a_datum(words):
    assert is_datum(words)


def test_years_and_dates_are_values_that_may_head_a_column():
    for words in ("2024", "2023/24", "2017 ⁽¹⁾", "31.12.2024"):
        assert is_value(words)
        assert not is_datum(words)
    assert not any(map(is_value, ["Quay", "30,", "10 green bottles", "Level 2"]))


@pytest.mark.parametrize("first_line", ["Supplier No.", "Article number of the client"])
def test_a_title_keeps_a_first_line_that_is_abbreviated_or_wider_than_its_column(first_line):
    rows = [["Pos", "Code", "Description", "Amount"]]
    rows += [[str(number), f"K{number}07", "Mooring rope", f"{number}4.00"] for number in range(1, 5)]
    phrases, setting = written([*evenly(rows), (-12, ["", first_line, "", ""])], [0, 40, 180, -500]).region()
    inside = [phrase for phrase in phrases if phrase.middle >= 0]
    assert [phrase.text for phrase in lines_around(inside, phrases[len(inside) :], setting)] == [first_line]


def test_the_title_of_a_statement_is_no_title_of_its_labels():
    made = written([(-13, ["", "Paying", ""]), *evenly(FARES)], [0, -270, -350])
    made.write(0, -36, "Passengers by route", True)
    (title,), fares = find_parts(*made.region())
    assert title.text == "Passengers by route" and texts_of(fares)[-4:] == FARES[1:]


def test_a_code_in_brackets_stays_with_its_word():
    rows = [["Kind (category)", "Allowances", "Base", "Tax"], ["Sales taxes  (S)", "", "15387.08", "2923.55"]]
    rows += [["Other taxes  (E)", "", "120.00", "0.00"]]
    content = [
        text(x, 200 + 14 * number, cell, font="M")
        for number, row in enumerate(rows)
        for x, cell in zip([60, 168, 280, 380], row, strict=True)
        if cell
    ]
    assert tables_in(*content) == [[[" ".join(cell.split()) for cell in row] for row in rows]]

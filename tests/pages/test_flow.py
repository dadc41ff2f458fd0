"""Tables that run over pages, and those that only seem to."""

from dataclasses import replace

import pytest
from made_tables import on_one_line, rows_of, set_rows

from drawn import HEIGHT, SENTENCES, WIDTH, drawn, paragraph, reading, rule, table, text
from sail_pdf.pages.flow import flow_of
from sail_pdf.pages.roles.document import with_roles
from sail_pdf.pages.types import Cell, Page

LOW = 640  # a table that starts here reaches the foot of its page
STATEMENT = [
    ["Date", "Details", "Paid out", "Paid in", "Balance"],
    ["01/03/2025", "CARD BAKERY", "159.95", "", "9,240.05"],
    ["02/03/2025", "DIRECT DEBIT WATER\nREF 40417", "392.39", "", "8,847.66"],
    ["03/03/2025", "WAGES", "", "360.66", "9,208.32"],
    ["04/03/2025", "CASH QUAY STREET", "89.47", "", "9,118.85"],
]
PLACES = [60, 140, -380, -455, -535]
WORKS = [
    ["No.", "Boat", "Work", "Cost"],
    ["1", "Heron", "Scrape the hull", "410.00"],
    ["2", "Curlew", "Renew the rails", "547.50"],
    ["3", "Dunlin", "Strip the port engine and", "685.00"],
]
WIDTHS = [40, 90, 240, 90]


def pages_of(*contents, **keys):
    data = drawn(*contents, **keys)
    numbers = range(1, len(contents) + 1)
    pages = [replace(Page.from_row(reading(data, number=number).as_row()), page=number) for number in numbers]
    return [replace(page, blocks=blocks) for page, blocks in zip(pages, with_roles(pages), strict=True)]


def tables_in(pages):
    return [passage for passage in flow_of(pages) if passage.cells]


def tables_of(*contents):
    return [rows_of(passage.cells) for passage in tables_in(pages_of(*contents))]


def statement_pages(rest):
    first = [*set_rows(LOW, STATEMENT, PLACES), rule(60, LOW + 5, 535, LOW + 5)]
    return first, set_rows(70, rest, PLACES, has_header=False)


@pytest.mark.parametrize("numbers", [(1, 2, 4), (1, 3, 4)], ids=["no credits", "debits and credits"])
def test_on_a_last_page_without_a_header_each_figure_stays_in_its_column(numbers):
    rest = [STATEMENT[number] for number in numbers]
    assert tables_of(*statement_pages(rest)) == [on_one_line(STATEMENT + rest)]


def test_pages_that_are_turned_are_joined_as_if_upright():
    rest = [STATEMENT[1], STATEMENT[2], STATEMENT[4]]
    pages = pages_of(*statement_pages(rest), Rotate=90)
    assert (pages[0].width, pages[0].height) == (HEIGHT, WIDTH)
    assert [rows_of(passage.cells) for passage in tables_in(pages)] == [on_one_line(STATEMENT + rest)]


def test_a_repeated_header_is_dropped_and_each_cell_knows_its_page():
    (joined,) = tables_in(pages_of(table(60, LOW, WORKS, WIDTHS, "grid"), table(60, 60, WORKS[:3], WIDTHS, "grid")))
    assert rows_of(joined.cells) == WORKS + WORKS[1:3]
    assert [joined.page_of(cell).page for cell in joined.cells if not cell.column] == [1, 1, 1, 1, 2, 2]
    assert all(" ".join(word.text for word in joined.words_of(cell)) == cell.text for cell in joined.cells)


def test_a_row_that_the_break_cuts_is_one():
    rest = [["", "", "replace its bearings\nand its seals", ""], *WORKS[1:3]]
    second = [piece.replace("/B ", "/F ") for piece in table(60, 60, rest, WIDTHS, "grid")]
    (joined,) = tables_in(pages_of(table(60, LOW, WORKS, WIDTHS, "grid"), second))
    whole = "Strip the port engine and replace its bearings and its seals"
    assert rows_of(joined.cells) == [*WORKS[:3], ["3", "Dunlin", whole, "685.00"], *WORKS[1:3]]
    assert [word.text for cell in joined.cells if cell.text == whole for word in joined.words_of(cell)] == whole.split()


@pytest.mark.parametrize("ruling", ["grid", "none"])
def test_a_row_that_is_alone_on_its_page_is_still_in_the_table(ruling):
    last = ["4", "Avocet", "Lift the ramp", "822.50"]
    second = [*table(60, 60, [last], WIDTHS, ruling), *paragraph(60, 130, " ".join(SENTENCES[:2]))]
    flow = flow_of(pages_of(table(60, LOW, WORKS, WIDTHS, ruling), second))
    assert [rows_of(passage.cells) for passage in flow if passage.cells] == [[*WORKS, last]]
    assert [passage.kind for passage in flow] == ["page", "table", "page", "paragraph"]


def test_rows_beside_a_cell_that_runs_over_the_break_keep_their_columns():
    first = [
        ["Store", "Code", "Part", "Price"],
        ["Inner quay", "P101", "Rope", "12.50"],
        ["", "P102", "Fender", "21.85"],
    ]
    rest = [["", "P103", "Lamp", "31.20"], ["", "P104", "Pump", "40.55"], ["", "P105", "Hook", "49.90"]]

    def ruled(y, rows):
        walls = [rule(x, y - 13, x, y + 41) for x in (55, 175, 255, 400, 480)]
        across = [rule(175, y - 13 + 18 * number, 480, y - 13 + 18 * number) for number in range(4)]
        return [*walls, *across, *set_rows(y, rows, [60, 180, 260, -475], has_header=rows is first)]

    assert tables_of([*ruled(LOW, first), rule(55, LOW + 5, 175, LOW + 5)], ruled(70, rest)) == [first + rest]


def test_a_table_of_words_goes_on_though_its_first_row_looks_like_a_header():
    crews = [["Boat", "Master", "Home"], ["Heron", "Ida Marlow", "Inner quay"], ["Curlew", "Tom Fenwick", "Sandbar"]]
    rest = [["Dunlin", "Ria Okonkwo", "Old mill"], ["Avocet", "Joe Tallis", "North pier"], ["Teal", "Eve Holm", "Ford"]]
    second = [piece.replace("/B ", "/F ") for piece in table(60, 60, rest, [120] * 3, "grid")]
    assert tables_of(table(60, LOW, crews, [120] * 3, "grid"), second) == [crews + rest]


def test_headers_that_differ_in_a_currency_are_two_tables():
    dollars, euros = (
        [["Item", "Count", f"Price ({sign})"], ["Berth", "3", "410.50"], ["Pilot", "4", "447.50"]] for sign in "$€"
    )
    assert tables_of(table(60, LOW, dollars, [120] * 3, "grid"), table(60, 60, euros, [120] * 3, "grid")) == [
        dollars,
        euros,
    ]


@pytest.mark.parametrize(
    ("y", "last"), [(100, WORKS[3]), (LOW, ["", "", "Total", "957.50"])], ids=["room left", "total"]
)
def test_invoices_in_one_file_keep_their_own_tables(y, last):
    rows = [*WORKS[:3], last]
    pages = ([text(60, 40, f"Page {number}", 8), *table(60, y, rows, WIDTHS, "grid")] for number in range(1, 5))
    assert tables_of(*pages) == [rows] * 4


def test_the_cells_of_format_2_have_no_boxes_and_are_joined_by_their_numbers():
    def as_released(page):
        blocks = [block._replace(words=None, cells=[Cell(*cell[:6]) for cell in block.cells]) for block in page.blocks]
        return replace(page, blocks=blocks)

    pages = pages_of(table(60, LOW, WORKS, WIDTHS, "grid"), table(60, 60, WORKS, WIDTHS, "grid"))
    (joined,) = tables_in(map(as_released, pages))
    assert rows_of(joined.cells) == WORKS + WORKS[1:]
    assert joined.words_of(joined.cells[0]) == []

"""The labels, scales, units and sums of a table's figures."""

import random
import re
from decimal import Decimal

import pytest
from facts.made import laid_out, typed

from sail_pdf.facts.tables.scales import read_note
from sail_pdf.facts.values import read_values

MILLION = 10**6


def values_of(*parts):
    return read_values([laid_out(*parts)])


def by_label(values, attribute):
    """Of the first column."""
    return {value.row_labels[-1]: getattr(value, attribute) for value in values if value.column == 1}


STATEMENT = """
#|Year ended June 30|<
#|2024|2023
Revenue:||
  Fares|$ 1,250|$ 1,100
  Freight|431|402
    Total revenue|1,681|1,502
Cost of sales|977|911
Gross profit|704|591
Gross margin|41.9 %|39.3 %
Dividends paid ($0.40 per share)|(52)|—
Earnings per share:||
  Basic|$ 5.42|$ 4.51
Weighted average shares:||
  Basic|130|131
Number of employees|4,210|4,003
"""


def test_a_figure_has_its_labels_number_scale_unit_and_box():
    values = values_of("Statement of Income", "(In millions, except per share data)", STATEMENT)
    first = values[0]
    assert (first.row_labels, first.column_labels) == (["Revenue", "Fares"], ["Year ended June 30", "2024"])
    assert (first.text, first.number, first.scale, first.unit) == ("$ 1,250", 1250, MILLION, "USD")
    assert (first.caption, first.table, first.row, first.column) == ("Statement of Income", 1, 3, 1)
    assert (first.page, first.x, first.y, first.width, first.height) == (1, 520, 70, 35, 10)
    assert [(value.row_labels, value.number, value.scale, value.unit) for value in values[4::2]] == [
        (["Revenue", "Total revenue"], 1681, MILLION, "USD"),
        (["Cost of sales"], 977, MILLION, "USD"),
        (["Gross profit"], 704, MILLION, "USD"),
        (["Gross margin"], Decimal("41.9"), 1, "%"),
        (["Dividends paid ($0.40 per share)"], -52, MILLION, "USD"),
        (["Earnings per share", "Basic"], Decimal("5.42"), 1, "USD"),
        (["Weighted average shares", "Basic"], 130, MILLION, None),
        (["Number of employees"], 4210, 1, None),
    ]


def test_totals_and_differences_are_checked_and_the_rest_is_not():
    values = values_of(STATEMENT)
    checked = [label for label, check in by_label(values, "check").items() if check == "checked"]
    assert checked == ["Fares", "Freight", "Total revenue", "Cost of sales", "Gross profit"]
    assert [label for label, is_total in by_label(values, "is_total").items() if is_total] == checked[2::2]


@pytest.mark.parametrize(
    ("text", "amounts", "shares"),
    [
        ("(Dollars in millions, except per share data)", MILLION, None),
        ("$ and shares in millions, except per share amounts", MILLION, MILLION),
        ("(In thousands, except share and per share data)", 1000, 1),
        ("(Dollars in millions; shares in thousands)", MILLION, 1000),
        ("(In millions, except number of shares, which are reflected in thousands)", MILLION, 1000),
        ("Sales of $5 million were as follows (in thousands):", 1000, 1000),
        ("2024 £m", MILLION, None),
        ("€'000", 1000, None),
        ("in TEUR", 1000, 1000),
        ("in Mio. €", MILLION, MILLION),
        ("(en milliers d'euros)", 1000, 1000),
        ("En miles de millones", 10**9, 10**9),
        ("₹ in crores", 10**7, None),
    ],
)
def test_notes_of_scale(text, amounts, shares):
    assert read_note(text)[:2] == (amounts, shares)


@pytest.mark.parametrize(
    "text",
    ["Sales rose by $5 million.", "We serve millions of people.", "Notes, $1,000 each", "Cases per million", "Miles"],
)
def test_other_sentences_are_no_notes_of_scale(text):
    assert read_note(text) is None


def test_prices_terms_and_rates_take_no_scale():
    awards = "#|Number of units|Weighted average grant date fair value|Contractual term\nGranted|1,250|$ 41.20|6.5"
    assert [value.scale for value in values_of("(In thousands)", awards)] == [1000, 1, 1]
    table = "#|2024\nCommon stock, 305 shares outstanding|3\nEffective tax rate|19.5\nEarnings, diluted|3.74\nCash|80"
    assert [value.scale for value in values_of("(In millions, except share data)", table)] == [MILLION, 1, 1, MILLION]


def test_a_note_that_was_taken_for_a_running_head_still_holds():
    page = laid_out("$ in millions", "#|2024\nFuel|410.5")
    page.blocks[0] = page.blocks[0]._replace(kind="margin")
    assert [(value.scale, value.unit) for value in read_values([page])] == [(MILLION, "USD")]


def test_a_scale_does_not_leak_into_the_next_table():
    fleet = "#|Ferries|Tugs\nNorth|12|3\nSouth|7|1"
    values = values_of(
        "Costs were as follows (in thousands):", "#|2024\nFuel|$ 410.5", "The fleet is as follows:", fleet
    )
    assert [(value.table, value.scale) for value in values] == [(1, 1000)] + [(2, 1)] * 4


def test_a_note_for_all_tables_holds_for_money_on_later_pages():
    first = laid_out("Tabular dollars are in millions, unless otherwise noted.")
    later = laid_out("#|2024|Vessels\nFuel|$ 410.5|12\nWages|95.1|7", number=2)
    assert [value.scale for value in read_values([first, later])] == [MILLION, 1, MILLION, 1]


def test_a_percent_sign_holds_for_the_figures_beneath_it():
    table = "#($ millions)|2024\nSales|$ 1,200\nGrowth:|\nVolume|2.6 %\nPrice|(0.9)\nTotal growth|1.7 %\nStock|$ 75"
    assert by_label(values_of(table), "unit") == {
        "Sales": "USD",
        "Volume": "%",
        "Price": "%",
        "Total growth": "%",
        "Stock": "USD",
    }


def test_signs_in_cells_of_their_own_go_to_their_figures():
    values = values_of("#||2024|||2023|\nRent|€|(1.200,50|)|€|900,00|\nFuel|€|15,00||€|(7,25|)")
    assert [(value.number, value.unit) for value in values] == [
        (Decimal(number), "EUR") for number in ("-1200.50", "900.00", "15.00", "-7.25")
    ]


def test_the_decimal_sign_comes_from_the_table_the_document_or_the_sums():
    table = "#|Count\nNorth|1.234\nSouth|567"
    assert [(value.text, value.number) for value in values_of(table)] == [("1.234", None), ("567", 567)]
    assert values_of(table + "\nEast|8,5")[0].number == 1234
    assert values_of("It costs 12,50 € a head.", table)[0].number == 1234
    assert values_of("It costs $12.50 a head.", table)[0].number == Decimal("1.234")
    assert values_of(table + "\nTotal|1.801")[0].number == 1234
    assert values_of(table + "\nA|12\nB|71\nC|400\nD|9")[0].number == 1234
    assert values_of("#|Cost\nNorth|$1,234")[0].number == 1234
    assert {value.number for value in values_of("#|Cost\nNorth|1,234 €\nSouth|2,111 €\nTotal|3,345 €")} == {None}


def test_years_and_article_numbers_are_labels():
    values = values_of("#Year|Art. no.|Payment\n2025|4711|10.50\n2026|4712|11.50")
    assert [(value.row_labels[0], value.number) for value in values] == [("2025", 10.5), ("2026", 11.5)]


@pytest.mark.parametrize(
    "table",
    [
        "#Item|Amount\nRent|2000\nFuel|310",
        "#|North|South\nFares|12|7\nFreight|1990|2004",
        "#Qty|Item|Amount\n1|Rope|5.50\n2|Tar|6.50\n3|Oar|7.50",
        "#|Notes|Loans\nDue in May|1,200.50|310.25",
    ],
)
def test_figures_that_only_look_like_years_or_references_are_kept(table):
    assert [value.text for value in values_of(table)] == re.findall(r"\d[\d.,]*", table)


def test_a_second_header_labels_the_rows_beneath_it():
    values = values_of("#|2024|2023\nFares|10.5|11.5\n|2022|2021\nFares|12.5|13.5")
    assert [value.column_labels for value in values] == [["2024"], ["2023"], ["2022"], ["2021"]]


def test_the_second_half_of_a_statement_has_the_header_and_scale_of_the_first():
    assets, liabilities = "#|2024|2023\nCash|410.5|300.1", "Loans|95.2|80.4"
    last = values_of("(In millions)", assets, "Liabilities", liabilities)[-1]
    assert (last.row_labels, last.column_labels, last.scale) == (["Loans"], ["2023"], MILLION)


def test_a_table_keeps_its_number_and_headers_over_pages():
    first, second = "#Item|Amount\nRope|10.25\nTar|4.10", "Paint|7.00\nTotal|21.35"
    values = read_values([laid_out(first), laid_out(second, number=2)])
    assert [(value.page, value.table, value.row) for value in values] == [(1, 1, 1), (1, 1, 2), (2, 1, 3), (2, 1, 4)]
    assert {(*value.column_labels, value.check) for value in values} == {("Amount", "checked")}


def test_a_misread_digit_is_never_checked():
    rng = random.Random(1)
    for _ in range(150):
        count, width, note = rng.randint(2, 7), rng.randint(1, 3), rng.choice(["Costs", "(in millions)"])
        rows = [[rng.randrange(100, 9000) for _ in range(width)] for _ in range(count)]
        rows.append([sum(column) for column in zip(*rows, strict=True)])
        row, column, error = rng.randrange(count + 1), rng.randrange(width), rng.choice([1, 7, 10, 300])
        rows[row][column] += error
        lines = [
            f"{label}|" + "|".join(map(str, figures))
            for label, figures in zip([*"ABCDEFG"[:count], "Total"], rows, strict=True)
        ]
        values = values_of(note, "\n".join(["#" + "|Costs" * width, *lines]))
        may_be_rounding = note != "Costs" and error <= (count + 1) / 2
        assert {value.check for value in values if value.column == column + 1} == {
            "unchecked" if may_be_rounding else "conflict"
        }, lines
        assert all(value.check == "checked" for value in values if value.column != column + 1), lines


def test_a_conflict_says_what_the_parts_come_to():
    values = values_of("#Item|Amount\nRope|1,010.25\nTar|4.10\nTotal|1,014.36")
    assert {(value.check, value.why) for value in values} == {
        ("conflict", "the parts add up to 1,014.35, not 1,014.36")
    }


def test_a_lost_minus_is_not_excused():
    values = values_of("#Item|Amount\nRope|110.25\nTar|4.10\nTotal|106.15")
    assert {value.check for value in values} == {"conflict"}
    values = values_of("#|2024|2023\nGains|3410|2275\nFees|112|96\nLosses|159|—\nTotal|3363|2371")
    assert [value.check for value in values] == ["conflict", "checked"] * 4


def test_costs_that_are_printed_without_a_minus_are_taken_from_the_first_row():
    table = "#|2024|2023\nGross profit|8293|7200\nResearch|1687|1472\nRestructuring|—|306\nOperating income|6606|5422"
    assert {value.check for value in values_of(table)} == {"checked"}


def test_a_subtotal_that_leaves_a_column_blank_lets_its_parts_count():
    table = "#|All|North\nFares|1250|700\nFreight|431|112\nSubtotal|1681|\nRent|95|41\nTotal|1776|853"
    assert {value.check for value in values_of(table)} == {"checked"}


def test_rows_that_add_up_by_chance_are_no_totals():
    values = values_of("#Item|Amount\nRope|10.00\nTar|20.00\nPaint|30.00\nTotal|60.00")
    assert [value.is_total for value in values] == [False, False, False, True]


def test_selected_figures_and_averages_are_no_conflict():
    selected = "#|2024|2023|2022\nSales|910|850|700\nProfit|75|61|40\nTotal assets|2400|2210|1985"
    assert {value.check for value in values_of(selected)} == {"unchecked"}
    prices = values_of("#|Shares|Average price\nMay|1200|$ 7.10\nJune|350|$ 7.90\nTotal|1550|$ 7.28")
    assert [value.check for value in prices] == ["checked", "unchecked"] * 3


def test_a_total_above_its_indented_parts():
    values = values_of("#|2024\nStock|1456\n  Fuel|1200\n  Parts|256\nCash|31\nTotal|1487")
    assert by_label(values, "is_total") == {"Stock": True, "Fuel": False, "Parts": False, "Cash": False, "Total": True}
    assert {value.check for value in values} == {"checked"}
    assert values[1].row_labels == ["Stock", "Fuel"]


def test_a_column_of_totals_checks_its_rows():
    values = values_of("#|North|South|Total\nFares|120|345|465\nFreight|77|18|95\nFuel|210|33|248")
    assert [value.check for value in values] == ["checked"] * 6 + ["conflict"] * 3


def test_a_running_balance_finds_the_line_that_is_wrong():
    statement = """
#Date|Details|Paid out|Paid in|Balance
01/03/2025|Brought forward|||100.00
02/03/2025|Wages||1,500.00|1,600.00
03/03/2025|Rent|700.00||900.00
04/03/2025|Bread|3.80||
04/03/2025|Milk|1.20||895.00
09/03/2025|Boots|950.00||55.00 DR
11/03/2025|Refund||80.00|5.00
"""
    values = values_of(statement)
    assert [value.text for value in values if value.check != "checked"] == ["55.00 DR", "80.00", "5.00"]
    assert values[-1].check == "conflict"


def test_an_invoices_items_are_numbered_and_its_sums_are_not():
    table = """
#Description|Qty|Price|Amount
Total Care wax|2|12.50|25.00
for the deck|||
Tax advice|1|80.00|80.00
Subtotal|||105.00
VAT 20%|||21.00
Amount due|||126.00
"""
    amounts = [value for value in values_of("Invoice No. 17", table) if value.column == 3]
    assert [(value.item, value.is_total) for value in amounts] == [(1, False), (2, False)] + [(None, True)] * 3
    assert {value.check for value in amounts} == {"checked"}


def test_a_receipts_items_are_found_without_a_table():
    receipt = (
        "RECEIPT\nSoup of the day\n2 x 2.25    4.50 A\nBread    1.50 B\nTOTAL    £6.00\nCASH    10.00\nCHANGE    4.00"
    )
    assert [(value.item, value.row_labels, value.number, value.unit) for value in read_values([typed(receipt)])] == [
        (1, ["Soup of the day 2 x 2.25"], Decimal("4.50"), "GBP"),
        (2, ["Bread"], Decimal("1.50"), "GBP"),
    ]
    assert read_values([typed(receipt.replace("1.50", "7.50"))]) == []


def test_payments_and_a_summary_of_taxes_are_no_items():
    items = "#Item|Qty|Amount\nSoup|1|4.50\nBread|1|1.50\nTotal||6.00\nCash||10.00\nChange||4.00\nA 20%||1.00"
    values = values_of("RECEIPT", items, "#Description|Points\nEarned|60")
    assert {value.item: value.row_labels for value in values if value.item} == {1: ["Soup"], 2: ["Bread"]}


def test_items_are_checked_against_a_total_beneath_their_table():
    table = "#Description|Amount\nRope|10.25\nTar|4.10"
    assert {value.check for value in values_of("Invoice No. 17", table, "Total   14.35")} == {"checked"}
    assert {value.check for value in values_of("Invoice No. 17", table, "Total   14.85")} == {"conflict"}
    with_postage = values_of("Invoice No. 17", table, "Postage   0.50\nTotal   14.85")
    assert "conflict" not in {value.check for value in with_postage}

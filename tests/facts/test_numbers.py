"""Numbers and dates, printed in every style and read back."""

import random
from datetime import date, timedelta
from decimal import Decimal

import pytest
from babel.dates import format_date
from babel.numbers import format_decimal

from sail_pdf.facts.dates import DAY_FIRST, MONTH_FIRST, find_dates, order_of
from sail_pdf.facts.numbers import canonical, decimal_sign_of, find_amounts, read_figure

# Babel prints them: 1,234.56  1.234,56  1 234,56  1'234.56  1,23,456.00
DECIMAL_SIGNS = {"en_US": ".", "de_DE": ",", "fr_FR": ",", "de_CH": ".", "en_IN": "."}
NEGATIVES = ["-{}", "−{}", "({})", "{}-", "{} DR", "$ ({})", "(${})", "-€{}", "{}- EUR", "({})%", "({}%)", "({})⁽¹⁾"]
POSITIVES = ["{}", "+{}", "{} CR", "${}", "{} €", "CHF {}", "RM{}", "{}%", "{} %", "{}*", "{}²", "{} (a)", "{}(3)"]


def printed(rng, locale):
    places = rng.choice([0, 1, 2, 3, 4])
    number = Decimal(rng.randrange(1, 10 ** rng.randint(1, 13))).scaleb(-places)
    grouping = "#,##,##0" if locale == "en_IN" else rng.choice(["#,##0", "#,##0", "0"])
    text = format_decimal(number, f"{grouping}.{'0' * places}".rstrip("."), locale=locale.replace("de_CH", "en"))
    if locale == "de_CH":  # Babel takes its own apostrophes for quotes, and drops them in pairs
        text = text.replace(",", "’")
    return number, rng.choice([text, text.replace("\u202f", " ").replace("’", "'")])


@pytest.mark.parametrize("locale", DECIMAL_SIGNS)
def test_a_printed_number_reads_back(locale):
    rng = random.Random(locale)
    for _ in range(1500):
        number, digits = printed(rng, locale)
        style = rng.choice(NEGATIVES + POSITIVES)
        expected = -number if style in NEGATIVES else number
        figure = read_figure(style.format(digits))
        assert figure.number(DECIMAL_SIGNS[locale]) == expected, style.format(digits)
        assert figure.number() in (expected, None), style.format(digits)  # never wrong for want of the sign
        assert (figure.unit == "%") == ("%" in style)


@pytest.mark.parametrize("locale", DECIMAL_SIGNS)
def test_a_column_never_shows_the_wrong_decimal_sign(locale):
    rng = random.Random(locale)
    signs = {decimal_sign_of(read_figure(printed(rng, locale)[1]).digits for _ in range(4)) for _ in range(300)}
    assert signs - {None} == {DECIMAL_SIGNS[locale]}


@pytest.mark.parametrize("locale", DECIMAL_SIGNS)
def test_an_amount_is_found_in_a_sentence(locale):
    rng = random.Random(locale)
    for _ in range(300):
        number, digits = printed(rng, locale)
        sentence = rng.choice(["We paid {}.", "EUR{}, at once", "(about {} in all)"]).format(digits)
        whole = find_amounts(sentence)[0]
        assert sentence[whole.start : whole.end] == digits
        assert canonical(number) in whole.readings


@pytest.mark.parametrize("text", ["-", "—", "$ —", "— %", "–", "nil"])
def test_a_dash_is_nothing(text):
    assert read_figure(text).number() == 0


@pytest.mark.parametrize(
    "text",
    [
        "",
        "n/a",
        "10-K",
        "2018-19",
        "Note 5",
        "1)",
        "3rd",
        "12.05.2018",
        "1,2,3",
        "12/31",
        "12.50*2",
        "5 - 7",
        "12\n345",
        "<0.1",
        "9" * 40,
    ],
)
def test_other_things_are_no_figures(text):
    assert read_figure(text) is None


@pytest.mark.parametrize(
    ("text", "number", "currency", "unit", "scale"),
    [
        ("12,-", 12, None, None, None),
        ("£5m", 5, "£", None, 10**6),
        ("5 m", 5, None, "m", None),
        ("12 m²", 12, None, "m²", None),
        ("$1.5 billion", Decimal("1.5"), "$", None, 10**9),
        ("3 Stk", 3, None, "Stk", None),
        ("１２３", 123, None, None, None),
        ("١٢٫٥", Decimal("12.5"), None, None, None),
    ],
)
def test_what_stands_around_the_digits(text, number, currency, unit, scale):
    figure = read_figure(text)
    assert (figure.number(), figure.currency, figure.unit, figure.scale) == (number, currency, unit, scale)


def test_running_text_gives_every_reading_and_no_times_or_codes():
    found = find_amounts("1,234 or 2 150.00 at 12:30 on 1.2.2018 in FY2018")
    assert [mention.readings for mention in found] == [("1234", "1.234"), ("2150",), ("2",), ("150",)]


@pytest.mark.parametrize("locale", ["en_US", "en_GB", "de_DE", "fr_FR", "es_ES", "nl_NL", "ja_JP"])
def test_a_printed_date_reads_back(locale):
    rng = random.Random(locale)
    for _ in range(300):
        day = date(2000, 1, 1) + timedelta(rng.randrange(12_000))
        text = format_date(day, rng.choice(["short", "medium", "long", "full"]), locale)
        (mention,) = find_dates(f"No. 7 of {text}, 10:30")
        assert mention.day(MONTH_FIRST if locale == "en_US" else DAY_FIRST) == day, text
        assert mention.day(None) in (day, None), text


def test_only_another_date_settles_the_order():
    assert order_of(find_dates("03/04/2025 and 5 May 2025")) is None
    assert order_of(find_dates("03/04/2025 and 04/30/2025")) == MONTH_FIRST
    assert order_of(find_dates("30/04/2025 and 04/30/2025")) is None


@pytest.mark.parametrize("text", ["31.02.2024", "version 1.2.10", "10.1.2.2020", "1-300-22-2828", "12 items 2024"])
def test_other_things_are_no_dates(text):
    assert find_dates(text) == []


@pytest.mark.parametrize("text", ["500.-", "500. —", "500, –", "Fr. 500. --"])
def test_a_dash_in_place_of_the_cents_is_no_minus(text):
    assert read_figure(text).number() == 500

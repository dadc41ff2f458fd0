"""Which cells the search page tells its user to compare with the page."""

import pytest

from sail_pdf.facts.values import read_values
from sail_pdf.pages.types import Block, Cell, Page, Word
from sail_pdf.serve.doubts import LOST_POINT, LOW_SCORE, SWAPPED_SIGN
from sail_pdf.serve.extracted import shown_cells, span_around


def doubts(rows, scores=None, usual=0.99, is_format_2=False):
    words, cells = [], []
    for row, line in enumerate(["Item A B C D", *rows]):
        for column, text in enumerate(line.split()):
            box, score = (60 * column, 20 * row, 40, 10), (scores or {}).get(text, usual)
            known = () if is_format_2 else (*box, score, [len(words)])
            cells.append(Cell(row, column, 1, 1, row == 0, text, *known))
            words.append(Word(text, row + 1, score, *box, 0))
    text = "\n".join(["Item A B C D", *rows])
    page = Page(
        page=1,
        width=400,
        height=400,
        text=text,
        words=words,
        blocks=[Block("table", None, text, 0, 0, 300, 200, cells)],
    )
    return {shown.cell.text: shown.doubt for shown in shown_cells(cells, read_values([page]), page) if shown.doubt}


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["Rain 40.2 419 38.7 44.0"], {"419": LOST_POINT}),
        (["May 40.2", "June 419", "July 38.7", "August 44.1"], {"419": LOST_POINT}),
        (
            ["Sales 31,150 34.229 32,765 30,274", "Staff 90 95 91 88", "Rate 1.25 1.50 1.75 1.20"],
            {"34.229": SWAPPED_SIGN},
        ),
        (["Rain 40.2 41.9", "Sun 11.5 12.5", "Wind 3.5 4.5", "Days 31 30"], {}),
        (["Rain 40.2 7 38.7 44.0"], {}),
    ],
)
def test_a_figure_unlike_its_neighbours(rows, expected):
    assert doubts(rows) == expected
    assert doubts(rows, usual=None) == {}  # typed


@pytest.mark.parametrize("is_format_2", [False, True])
def test_a_low_score_counts_unless_a_sum_settles_the_figure(is_format_2):
    rows = ["Coal 120 11%", "Slate 340 25%", "Timber 215 13%", "Total 675"]
    assert doubts(rows, {"340": 0.7, "11%": 0.9}, is_format_2=is_format_2) == {"11%": LOW_SCORE}


def test_a_long_document_is_read_in_spans_with_room_around_each_page():
    assert span_around(7, 12, 12) == range(1, 13)
    for number in range(1, 501):
        span = span_around(number, 500, 100)
        assert len(span) <= 100 and {max(1, number - 25), min(500, number + 25)} <= set(span)

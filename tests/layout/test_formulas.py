"""The marks in a displayed formula. Signs are placed as in TeX, where the tall ones hang from their baseline."""

import pytest

from drawn import SENTENCES, drawn, paragraph, reading, rule, text

SIGNS = {"S": "∑", "R": "√"}  # what the font says that these letters are
ROW = 260


def small(x, y, letters):
    return text(x, y, letters, 7)


FORMULAS = {
    r"y = \frac{a + b}{2c}": [
        text(260, ROW, "y ="),
        *(text(279, ROW - 7, "a + b"), rule(278, ROW - 2.5, 303, ROW - 2.5), text(285, ROW + 7, "2c")),
    ],
    r"y = x_{i}^{2} + z_{j}": [
        *(text(260, ROW, "y = x"), small(281.6, ROW + 2.5, "i"), small(281.6, ROW - 4, "2")),
        *(text(289, ROW, "+ z"), small(302.8, ROW + 2.5, "j")),
    ],
    r"y = \frac{1}{n} ∑_{k=1}^{n} f(k)": [
        *(
            text(250, ROW, "y ="),
            text(269, ROW - 7, "1"),
            rule(268, ROW - 2.5, 276, ROW - 2.5),
            text(269, ROW + 7, "n"),
        ),
        *(text(282, ROW - 9.5, "S"), small(284, ROW - 12.5, "n"), small(280, ROW + 12, "k=1"), text(296, ROW, "f(k)")),
    ],
    r"x = \frac{b + \sqrt{c + d}}{2a}": [
        *(text(250, ROW, "x ="), text(269, ROW - 7, "b +"), text(288, ROW - 15, "R")),
        *(rule(293.5, ROW - 15.5, 317, ROW - 15.5), text(294, ROW - 7, "c + d")),
        *(rule(268, ROW - 2.5, 318, ROW - 2.5), text(287, ROW + 7, "2a")),
    ],
    r"y = \frac{a + \frac{b}{c}}{d + e}": [
        *(text(260, ROW, "y ="), text(279, ROW - 7.5, "a +"), small(297, ROW - 11.5, "b"), small(297, ROW - 4, "c")),
        *(rule(296.5, ROW - 10, 301.5, ROW - 10), rule(278, ROW - 2.5, 303, ROW - 2.5), text(279, ROW + 7, "d + e")),
    ],
}


@pytest.mark.parametrize("formula", FORMULAS)
def test_a_formula_is_one_block_with_its_parts_marked(formula):
    prose = " ".join(SENTENCES[:5]).replace("R", "r")
    page = drawn([*paragraph(60, 180, prose), *FORMULAS[formula], *paragraph(60, 296, prose)], claims=SIGNS)
    assert [(block.kind, block.text) for block in reading(page).blocks[1:-1]] == [("formula", formula)]


def test_the_plain_text_has_the_numerator_before_the_denominator():
    prose = paragraph(60, 180, " ".join(SENTENCES[:5]))
    assert "y = a + b 2c" in reading(drawn([*prose, *FORMULAS[r"y = \frac{a + b}{2c}"]])).text

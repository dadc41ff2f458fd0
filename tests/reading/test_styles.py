"""A typed word knows its type, its link and whether it is struck out. Check boxes are words."""

import io

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pikepdf import Dictionary, Name
from PIL import Image

from drawn import HEIGHT, box, drawn, field, picture, reading, rendered, rule, table, text, text_of, width_of, words_on
from sail_pdf.documents.font_names import ITALIC_NAME, MATH_NAME, SYMBOL_NAME
from sail_pdf.layout.words import BOLD, ITALIC, LOWERED, MATH, RAISED, STRUCK

SENTENCE = "Pay within sixty fourteen days."
START, END = 50 + width_of("Pay within "), 50 + width_of("Pay within sixty")


def having(flag, data):
    return [word.text for word in words_on(data) if word.style & flag]


def area(left, top, right, bottom):
    return [left, HEIGHT - bottom, right, HEIGHT - top]


def test_bold_and_italic_whether_true_or_faked():
    slanted = f"BT /F 10 Tf 1 0 0.3 1 50 {HEIGHT - 160} Tm (slanted) Tj ET "
    content = [text(50, 80, "plain"), text(50, 100, "bold", font="B"), text(50, 120, "italic", font="I")]
    data = drawn([*content, text(50, 140, "outlined", before="2 Tr"), slanted])
    assert having(BOLD, data) == ["bold", "outlined"]
    assert having(ITALIC, data) == ["italic", "slanted"]


def test_a_few_bold_letters_do_not_make_their_word_bold():
    pieces = [text(50, 100, "abc"), text(50 + width_of("abc"), 100, "de", font="B"), text(78, 100, "fgh")]
    assert [(word.text, word.style) for word in words_on(drawn(pieces))] == [("abcdefgh", 0)]


def test_a_font_with_a_made_up_name_has_the_style_of_its_program():
    def embed(pdf):
        builder = FontBuilder(unitsPerEm=1000)
        pen = TTGlyphPen(None)
        pen.moveTo((50, 0))
        pen.lineTo((250, 700))
        pen.lineTo((450, 0))
        pen.closePath()
        glyphs = dict.fromkeys([".notdef", "A"], pen.glyph())
        builder.setupGlyphOrder(list(glyphs))
        builder.setupCharacterMap({ord("A"): "A"})
        builder.setupGlyf(glyphs)
        builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (500, 50)))
        builder.setupHorizontalHeader()
        builder.updateHead(macStyle=1)
        builder.save(program := io.BytesIO())
        font = pdf.pages[0].Resources.Font.F
        font.Subtype, font.BaseFont = Name.TrueType, Name("/CIDFont+F2")
        font.FontDescriptor = Dictionary(Flags=32, FontFile2=pdf.make_stream(program.getvalue()))

    assert having(BOLD, drawn(text(50, 100, "AA"), change=embed)) == ["AA"]


@pytest.mark.parametrize("name", ["Digital-Regular", "Lexicon", "Montserrat-ExtraBold", "ReadingSans", "Mathilde"])
def test_a_part_of_a_word_in_a_fonts_name_means_nothing(name):
    assert not any(pattern.search(name) for pattern in (ITALIC_NAME, MATH_NAME, SYMBOL_NAME))


def test_a_formula_has_its_font_and_its_indices():
    def rename(pdf):
        pdf.pages[0].Resources.Font.I.BaseFont = Name("/ABCDEF+CMMI10")

    content = [text(50, 100, "Take"), text(80, 100, "x", font="I"), text(85, 102, "i", 7), text(87, 96, "2", 7)]
    data = drawn([*content, text(100, 100, "n", font="I")], change=rename)
    assert [word.indexed for word in words_on(data)] == [None, "x_{i}^{2}", None]
    assert having(MATH, data)[-1] == "n"


def test_a_large_operator_is_a_word_of_its_own():
    words = words_on(drawn(text(50, 100, "aSx R2"), claims={"S": "∑", "R": "√"}))
    assert [word.text for word in words] == ["a", "∑", "x", "√2"]


def test_a_word_is_raised_or_lowered_only_as_a_whole():
    content = [text(50, 100, "Sail"), text(70, 96, "note", 7), text(87, 100, "10"), text(98.2, 96, "6", 7)]
    data = drawn([*content, text(106, 100, "and"), text(126, 102, "low", 7)])
    assert (having(RAISED, data), having(LOWERED, data)) == (["note"], ["low"])


@pytest.mark.parametrize("turn", [0, 90])
@pytest.mark.parametrize("strike", [rule(START, 97, END, 97), box(START, 96.7, END - START, 0.6, grey=0)])
def test_a_line_through_a_word_strikes_it_out(strike, turn):
    assert having(STRUCK, drawn([text(50, 100, SENTENCE), strike], Rotate=turn)) == ["sixty"]


def test_a_word_on_a_scan_is_struck_out_too():
    sheet = {"MediaBox": [0, 692, 250, 842]}
    content = [text(50, 100, SENTENCE), rule(START, 97, END, 97), text(50, 120, "Underlined"), rule(50, 121, 98, 121)]
    row = reading(drawn([picture(0, 0, 250, 150)], image=rendered(drawn(content, **sheet)), **sheet), "auto")
    assert [word.text for word in row.words if word.style == "struck"] == ["sixty"]


def test_a_reviewers_mark_strikes_a_word_out():
    left, bottom, right, top = area(START, 91, END, 103)
    mark = {"Subtype": Name.StrikeOut, "Rect": area(0, 0, 500, 500)}
    mark["QuadPoints"] = [left, top, right, top, left, bottom, right, bottom]
    assert having(STRUCK, drawn(text(50, 100, SENTENCE), annotations=[mark])) == ["sixty"]


def test_a_struck_figure_is_parted_from_the_one_that_replaces_it():
    data = drawn([text(50, 100, "3060 days"), rule(50, 97, 50 + width_of("30"), 97)])
    assert [word.text for word in words_on(data)] == ["30", "60", "days"]
    assert having(STRUCK, data) == ["30"]


@pytest.mark.parametrize("line", [rule(START, 101.5, END, 101.5), rule(START, 92, END, 92), rule(20, 97, 500, 97)])
def test_an_underline_an_overline_and_a_grid_line_strike_nothing(line):
    assert having(STRUCK, drawn([text(50, 100, SENTENCE), line])) == []


def test_lined_paper_and_a_marker_pen_strike_nothing():
    line = f"{START} {HEIGHT - 97} m {END} {HEIGHT - 97} l S Q "
    assert having(STRUCK, drawn([f"q 0.8 G {line}", text(50, 100, SENTENCE)])) == []
    assert having(STRUCK, drawn([f"q 0.2 G 11 w {line}", text(50, 100, SENTENCE, before="0.4 g")])) == []
    assert having(STRUCK, drawn([text(50, 100, SENTENCE), f"q 1 0 0 RG {line}"])) == ["sixty"]


def test_a_link_belongs_to_its_words_also_over_a_line_end():
    first, second = area(START, 91, 200, 103), area(48, 104, 50 + width_of("See"), 116)
    link = {"Subtype": Name.Link, "Rect": area(48, 91, 200, 116), "A": Dictionary(S=Name.URI, URI="https://a.example")}
    link["QuadPoints"] = [number for a, b, c, d in (first, second) for number in (a, d, c, d, a, b, c, b)]
    words = words_on(drawn([text(50, 100, SENTENCE), text(50, 113, "See above")], annotations=[link]))
    assert [word.text for word in words if word.link] == ["sixty", "fourteen", "days.", "See"]
    assert {word.link for word in words} == {None, "https://a.example"}


def square(x, y, side=9, paint="S"):
    return f"q 0.7 w {x} {HEIGHT - y - side} {side} {side} re {paint} Q\n"


FORM = [
    *(text(66, 100 + 20 * row, label) for row, label in enumerate(["Insured", "Lived in", "Gas on board", "Moored"])),
    *(square(50, 92 + 20 * row) for row in range(4)),
    rule(50, 92, 59, 101) + rule(50, 101, 59, 92),
    rule(51, 137, 54, 140) + rule(54, 140, 62, 128),  # a tick that overshoots
    text(51.5, 159.5, "X", 8),
]


def test_drawn_bullets_are_words_and_the_dots_of_a_charts_key_are_not():
    items = [square(50, 95, 3.5, "f"), text(60, 100, "Oars"), square(50, 115, 3), text(60, 120, "Rope")]
    key = ["1 0 0 rg ", square(50, 295, 4, "f"), "0 0 1 rg ", square(50, 315, 4, "f"), "0 g "]
    key += [text(60, 300, "Summer"), text(60, 320, "Winter")]
    assert " ".join(word.text for word in words_on(drawn([*items, *key]))) == "• Oars • Rope Summer Winter"


def test_drawn_check_boxes_are_words():
    assert text_of(FORM) == "☒ Insured\n☐ Lived in\n☒ Gas on board\n☒ Moored"


@pytest.mark.parametrize("degrees", [0.6, 90])
def test_scanned_check_boxes_are_words(degrees):
    image = rendered(drawn(FORM, MediaBox=[0, 642, 200, 842])).rotate(
        degrees, Image.Resampling.BICUBIC, fillcolor="white"
    )
    row = reading(drawn([picture(0, 0, 200, 200)], image=image, MediaBox=[0, 642, 200, 842]), "auto")
    assert row.text == "☒ Insured\n☐ Lived in\n☒ Gas on board\n☒ Moored"


def test_a_box_in_a_square_cell_is_not_that_cells_mark():
    assert text_of([square(46, 88, 17), square(50, 92), text(68, 100, "Insured")]) == "☐ Insured"


def test_a_box_may_follow_its_label_and_a_field_over_it_counts_once():
    content = [text(50, 100, "Paid"), square(75, 92), square(50, 122), text(66, 130, "Sail")]
    ticked = field(50, 122, 9, 9, FT=Name.Btn, V=Name.Yes, AS=Name.Yes)
    assert text_of(content, annotations=[ticked]) == "Paid ☐\n☒ Sail"


def test_a_charts_key_a_framed_number_and_a_small_cell_are_no_check_boxes():
    key = [square(50, 92, paint="B"), text(66, 100, "Summer"), square(50, 112), text(66, 120, "Winter")]
    key += ["1 0.8 0.6 rg ", square(350, 92, paint="B"), "0 g ", text(366, 100, "Pale")]
    framed = [square(250, 190, 12), text(253, 199.5, "7"), text(268, 200, "Sign here")]
    grid = table(50, 300, [["", "Day"], ["", "Night"]], [18, 80], "grid")
    assert not {"☐", "☒"} & set(text_of([*key, *framed, *grid]))

"""A typed page's text is what a person sees on it, in the order in which they read it."""

import random

import pikepdf
import pytest
from pikepdf import Dictionary, Name

from drawn import HEIGHT, SENTENCES, box, drawn, field, paragraph, reading, text, text_of, width_of, wrapped
from sail_pdf import Error


def in_a_row(*pieces, y=100):
    """Each piece is some words, or a tuple of them, their size and their rise."""
    x, content = 50, []
    for words, size, rise in ((piece, 10, 0) if isinstance(piece, str) else piece for piece in pieces):
        content.append(text(x, y - rise, words, size))
        x += width_of(words, size)
    return content


@pytest.mark.parametrize("claim", ["\xad", "2", "\x03", " ", "\ue000"])
def test_a_minus_stays_a_minus_whatever_the_font_claims(claim):
    found = text_of(
        [text(50, 100, "It fell to"), text(87, 100, "~40 degrees")], claims={"~": claim}, names={"~": "minus"}
    )
    assert found.replace("−", "-") == "It fell to -40 degrees"


def test_raised_and_lowered_figures_stay_apart():
    content = in_a_row("About 10", ("6", 7, 4), " litres of H", ("2", 7, -2), "O by the 3", ("rd", 7, 4), " day")
    assert text_of(content) == "About 10⁶ litres of H₂O by the 3rd day"


def test_a_loose_accent_joins_its_letter():
    assert text_of([text(50, 100, "Mohre"), text(51 + width_of("M"), 100, "¨")]) == "Möhre"


@pytest.mark.parametrize("claim", ["\ufb01", "\x00", "\ue001"])
def test_a_ligature_is_spelled_by_its_name(claim):
    assert text_of(text(50, 100, "The ~rst of~ce"), claims={"~": claim}, names={"~": "fi"}) == "The first office"


def test_a_ligature_that_claims_one_of_its_letters_is_spelled_by_its_name():
    def give_widths(pdf):
        font = pdf.pages[0].Resources.Font.F
        font.FirstChar, font.LastChar = 32, 126
        font.Widths = [500 if code == 126 else round(width_of(chr(code), 1000)) for code in range(32, 127)]

    options = {"claims": {"~": "i", "i": "i"}, "names": {"~": "fi"}, "change": give_widths}
    assert text_of(text(50, 100, "His ~rst of~ce"), **options) == "His first office"


def test_a_sign_without_map_or_name_is_read_by_ocr_and_the_rest_stays_typed():
    data = drawn(text(50, 100, "The walkers kept to the marked track", 12), claims={"k": "\ue005"})
    row = reading(data, "auto")
    assert (row.status, row.source, row.text) == ("ok", "ocr", "The walkers kept to the marked track")
    assert [word.text for word in row.words if word.score is None] == ["The", "to", "the"]
    assert reading(data).status == "skipped"


def test_a_font_without_a_map_is_read_by_ocr_beside_a_sound_one():
    content = [
        text(50, 80, "Zoë’s minutes, § 4", 12, "B"),
        *paragraph(50, 110, " ".join(SENTENCES[:2]), size=12, step=16),
    ]
    row = reading(drawn(content, claims={chr(code): chr(0xE000 + code) for code in range(33, 127)}), "auto")
    assert row.text.split() == f"Zoë’s minutes, § 4 {SENTENCES[0]} {SENTENCES[1]}".split()


def test_letter_spacing_makes_no_words():
    assert text_of(text(50, 100, "HARBOUR BOARD", 14, before="5 Tc")) == "HARBOUR BOARD"


@pytest.mark.parametrize("shift", [0.3, 1.2])
def test_text_drawn_twice_is_read_once_and_true_doubles_stay(shift):
    words = "All 1100 bookkeepers had had a fill"
    assert text_of([text(50 + shift, 100 + shift / 2, words, before="0.6 g"), text(50, 100, words)]) == words


SECRET = text(50, 200, "Secret")
UNSEEN = {
    "covered": [SECRET, box(45, 188, 80, 16)],
    "blacked out": [SECRET, box(45, 188, 80, 16, grey=0)],
    "white on white": [text(50, 200, "Secret", before="1 g")],
    "black on black": [box(45, 188, 80, 16, grey=0), SECRET],
    "clipped": ["q 300 300 50 50 re W n ", SECRET, "Q "],
    "invisible": [text(50, 200, "Secret", before="3 Tr")],
    "off the page": [text(700, 200, "Secret")],
}


@pytest.mark.parametrize("kind", UNSEEN)
def test_what_is_not_shown_stays_out(kind):
    assert text_of([text(50, 100, "Shown"), *UNSEEN[kind]]) == "Shown"


def test_a_layer_that_is_switched_off_and_a_hidden_note_stay_out():
    def add_layers(pdf):
        on, off = (pdf.make_indirect(Dictionary(Type=Name.OCG, Name=name)) for name in ("on", "off"))
        pdf.Root.OCProperties = Dictionary(OCGs=[on, off], D=Dictionary(OFF=[off]))
        pdf.pages[0].Resources.Properties = Dictionary(On=on, Off=off)

    content = ["/OC /On BDC ", text(50, 100, "Shown"), "EMC /OC /Off BDC ", SECRET, "EMC"]
    note = {"Subtype": Name.FreeText, "Rect": [50, 500, 200, 520], "Contents": "Unseen", "F": 32}
    assert text_of(content, change=add_layers, annotations=[note]) == "Shown"


def test_a_correction_replaces_what_it_covers_and_white_on_dark_stays():
    due = 50 + width_of("Due: ")
    content = [text(50, 100, "Due: 1,900"), box(due - 1, 90, 40, 14), text(due, 100, "1,250")]
    content += [box(45, 188, 80, 16, grey=0.1), text(50, 200, "Paid", before="1 g")]
    assert text_of(content) == "Due: 1,250\nPaid"


def test_right_to_left_lines_keep_their_numbers():
    assert text_of(text(50, 100, "de 125 abc"), claims=dict(zip("abcde", "םולבר", strict=True))) == "לום 125 רב"


def test_an_indic_vowel_follows_its_consonant():
    assert text_of(text(50, 100, "idn"), claims={"i": "ि", "d": "द", "n": "न"}) == "दिन"


def test_actual_text_replaces_its_glyphs():
    content = [text(50, 100, "Brand"), "/Span <</ActualText (Sail)>> BDC ", text(82, 100, "xQz"), "EMC"]
    assert text_of(content) == "Brand Sail"


def test_vertical_columns_are_read_from_the_right():
    content = [
        text(x, 100 + 20 * n, sign, 20) for x, signs in ((100, "defg"), (130, "abch")) for n, sign in enumerate(signs)
    ]
    assert text_of(content, claims=dict(zip("abchdegf", "春の朝に川を行下", strict=True))) == "春の朝に\n川を下行"


@pytest.mark.parametrize("ocr", ["never", "always"])
def test_line_numbers_stay_out_of_sentences(ocr):
    words = " ".join(SENTENCES)
    lines = paragraph(90, 100, words, 330, 12, 24)
    row = reading(drawn(lines + [text(55, 100 + 24 * n, str(n + 1), 12) for n in range(len(lines))]), ocr)
    assert " ".join(row.text.split()).startswith(words)
    assert row.blocks[-1].kind == "margin"


def columns(seed):
    chance = random.Random(seed)
    count = chance.choice([1, 2, 3])
    width, content, expected = 500 / count - 18, [text(50, 60, "Minutes of the Harbour Board", 18, "B")], []
    for column in range(count):
        words = " ".join(chance.sample(SENTENCES, chance.randint(4, 6)))
        content += paragraph(50 + column * 500 / count, 100, words, width)
        expected += wrapped(words, width)
    return content, "\n".join(["Minutes of the Harbour Board", *expected])


@pytest.mark.parametrize("seed", range(12))
def test_the_order_of_drawing_changes_no_text(seed):
    content, expected = columns(seed)
    random.Random(seed).shuffle(content)
    assert text_of(content) == expected


@pytest.mark.parametrize("seed", range(12))
def test_turning_the_page_changes_no_text(seed):
    content, expected = columns(seed)
    turn = 90 * (seed % 3 + 1)
    by_key = reading(drawn(content, Rotate=turn))
    assert (by_key.text, by_key.rotation) == (expected, 360 - turn)
    matrix = pikepdf.Matrix().translated(500, 500).rotated(turn + seed % 4).translated(-300, -420)
    assert text_of([f"{matrix.encode().decode()} cm ", *content], MediaBox=[0, 0, 1000, 1000]) == expected


@pytest.mark.parametrize("unit", [1, 3])
def test_typed_words_have_boxes_in_true_points_and_no_score(unit):
    row = reading(drawn(text(50, 100, "Low tide"), UserUnit=unit))
    word = row.words[1]
    assert (row.height, word.text, word.line, word.score, row.confidence) == (HEIGHT * unit, "tide", 1, None, None)
    expected = [unit * side for side in (50 + width_of("Low "), 92, width_of("tide"), 10)]
    assert [word.x, word.y, word.width, word.height] == pytest.approx(expected, abs=0.1 * unit)


def test_values_stand_beside_their_labels():
    content = [
        text(50, 100, "Name:"),
        text(50, 130, "I moor at ____________________ each night."),
        text(70, 160, "Sail"),
    ]
    fields = [
        field(50, 181, 10, 10, FT=Name.Btn, V=Name.Off, AS=Name.Off),
        field(50, 151, 10, 10, FT=Name.Btn, V=Name.Yes, AS=Name.Yes),
        field(94, 119, 110, 14, FT=Name.Tx, V="Berth 9"),
        field(90, 89, 200, 14, FT=Name.Tx, V="Müller & Söhne"),
    ]
    found = text_of([*content, text(70, 190, "Motor")], annotations=fields)
    assert found == "Name: Müller & Söhne\nI moor at Berth 9 each night.\n☒ Sail\n☐ Motor"


def as_xfa(pdf):
    pdf.Root.AcroForm = Dictionary(Fields=[], XFA=pdf.make_stream(b"<xdp/>"))
    pdf.Root.NeedsRendering = True


def as_portfolio(pdf):
    pdf.attachments["deed.pdf"] = drawn(text(50, 100, "Deed"))
    pdf.Root.Collection = Dictionary(Type=Name.Collection)


@pytest.mark.parametrize(("change", "says"), [(as_xfa, "XFA.*print it"), (as_portfolio, "portfolio.*save the files")])
def test_a_stand_in_page_is_an_error_that_says_what_to_do(change, says):
    with pytest.raises(Error, match=says):
        reading(drawn(text(50, 100, "Please open this file in another viewer."), change=change))

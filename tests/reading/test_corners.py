"""Pages that use the rarer corners of PDF."""

import builtins

import pytest
from pikepdf import Dictionary, Name, String

from drawn import HEIGHT, SENTENCES, box, drawn, field, paragraph, reading, text, text_of
from sail_pdf.documents.pdf import Pdf
from sail_pdf.reading.ocr_choice import TUNED
from sail_pdf.reading.page import read_stored

FORMAT = Dictionary(F=Dictionary(S=Name.JavaScript, JS="AFPercent_Format(1,0);"))
LABEL = text(50, 100, "Rate:")


def showing(words, needs_appearances=False):
    """Give the first annotation an appearance that writes these words."""

    def change(pdf):
        page, content = pdf.pages[0], f"BT /F 10 Tf 2 3 Td ({words}) Tj ET".encode()
        appearance = pdf.make_stream(content, Subtype=Name.Form, BBox=[0, 0, 200, 14], Resources=page.Resources)
        page.Annots[0].AP = Dictionary(N=appearance)
        pdf.Root.AcroForm.NeedAppearances = needs_appearances

    return change


@pytest.mark.parametrize("turn", [0, 90])
@pytest.mark.parametrize(
    "keys",
    [
        {"FT": Name.Tx, "V": "0.075", "AA": FORMAT},
        {"FT": Name.Tx, "V": "0.075", "Parent": Dictionary(T="rates", AA=FORMAT)},
        {"FT": Name.Sig, "V": Dictionary(Type=Name.Sig)},
        {"Subtype": Name.FreeText},
        {"Subtype": Name.Stamp},
    ],
    ids=["format", "parent's format", "signature", "note", "stamp"],
)
def test_an_annotation_reads_as_it_is_shown(keys, turn):
    note = field(80, 89, 200, 14, **keys)
    assert text_of(LABEL, annotations=[note], change=showing("7.5% a year"), Rotate=turn) == "Rate: 7.5% a year"


def test_a_formatted_field_reads_as_it_is_shown_without_layout():
    note = field(80, 89, 200, 14, FT=Name.Tx, V="0.075", AA=FORMAT)
    with Pdf(drawn(LABEL, annotations=[note], change=showing("7.5%"))).page(1) as page:
        assert read_stored(page, "never", TUNED).text == "Rate:\n7.5%"


def test_an_appearance_that_may_be_stale_gives_way_to_the_value():
    note = field(80, 89, 200, 14, FT=Name.Tx, V="0.075", AA=FORMAT)
    assert text_of(LABEL, annotations=[note], change=showing("2.0%", needs_appearances=True)) == "Rate: 0.075"


def test_a_password_stays_out_whatever_its_appearance():
    note = field(80, 89, 200, 14, FT=Name.Tx, V="4711", Ff=1 << 13)
    assert text_of(LABEL, annotations=[note], change=showing("4711")) == "Rate:"


def test_a_note_in_rich_text_loses_its_tags():
    note = field(80, 89, 200, 14, Subtype=Name.FreeText, RC="<body><p>Paid <b>in</b> full &amp; final</p></body>")
    assert text_of(LABEL, annotations=[note]) == "Rate: Paid in full & final"


CLIPPING = f"q BT 7 Tr /B 30 Tf 50 {HEIGHT - 200} Td (SALE) Tj ET "
PAINT = box(40, 160, 200, 60, grey=0.3)


@pytest.mark.parametrize(
    ("content", "expected"),
    [([CLIPPING, "Q "], "Rate:"), ([CLIPPING, "Q ", PAINT], "Rate:"), ([CLIPPING, PAINT, "Q "], "Rate:\nSALE")],
    ids=["nothing painted", "painted after the clip has ended", "painted through"],
)
def test_text_that_only_clips_is_seen_if_something_is_painted_through_it(content, expected):
    assert text_of([LABEL, *content]) == expected


@pytest.mark.parametrize("language", [b"en", b"enGB"])
def test_actual_text_may_name_its_language(language):
    spelled = String(b"\xfe\xff\0\x1b" + language + b"\0\x1b" + "five".encode("utf-16-be")).unparse().decode()
    assert text_of([f"/Span <</ActualText {spelled}>> BDC ", text(50, 100, "5"), "EMC"]) == "five"


@pytest.mark.parametrize("name", ["Montserrat-ExtraBold", "Lexicon", "Reading-Regular", "ITCSymbolStd-Book"])
def test_a_broken_map_is_noticed_whatever_the_fonts_name(name):
    def rename(pdf):
        pdf.pages[0].Resources.Font.F.BaseFont = Name(f"/{name}")

    claims = {chr(code): chr(0xE000 + code) for code in range(33, 127)}
    assert reading(drawn(paragraph(50, 100, " ".join(SENTENCES)), claims=claims, change=rename)).status == "skipped"


def test_a_bullet_and_its_space_without_a_map_make_one_bullet():
    def draw_own_glyphs(pdf):
        dot, flat_space = b"500 0 100 200 400 500 d1 100 200 300 300 re f", b"300 0 0 0 300 1 d1"
        pdf.pages[0].Resources.Font.M = Dictionary(
            Type=Name.Font,
            Subtype=Name.Type3,
            FontBBox=[0, 0, 500, 500],
            FontMatrix=[0.001, 0, 0, 0.001, 0, 0],
            CharProcs=Dictionary(g1=pdf.make_stream(dot), g2=pdf.make_stream(flat_space)),
            Encoding=Dictionary(Differences=[4, Name.g1, Name.g2]),
            FirstChar=4,
            LastChar=5,
            Widths=[500, 300],
        )

    assert text_of([text(50, 100, "\x04\x05", font="M"), text(58, 100, "Fares")], change=draw_own_glyphs) == "• Fares"


@pytest.mark.parametrize("package", ["fontTools", "pikepdf"])
def test_a_missing_package_is_not_taken_for_damage(package, monkeypatch):
    def add_metadata(pdf):
        pdf.Root.Metadata = pdf.make_stream(b"<x/>")

    def import_without(name, *arguments, real_import=builtins.__import__, **keywords):
        if name.startswith(package):
            raise ModuleNotFoundError(f"No module named {name!r}")
        return real_import(name, *arguments, **keywords)

    data = drawn(text(50, 100, "a~b"), claims={"~": "\ue001"}, names={"~": f"unseen{package}"}, change=add_metadata)
    with Pdf(data).page(1) as page, monkeypatch.context() as patched, pytest.raises(ModuleNotFoundError):
        patched.setattr(builtins, "__import__", import_without)
        page.about() if package == "pikepdf" else reading(data)

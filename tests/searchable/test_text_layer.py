"""What `add_text` does to a page, judged by PDFium and Poppler."""

import io
import random
import shutil
import subprocess

import pikepdf
import pyarrow as pa
import pypdfium2 as pdfium
import pytest
from benchmarks.searchable_fidelity import missed_by_pdfium, missed_by_poppler, pixels
from pikepdf import Dictionary, Name
from searchable.tables import LINES, words_of

from sail_pdf.searchable.hidden_text import add_text

needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext, of poppler-utils")
ANGLES = [0, 2, -4, 8, 90, 93, -90, -87, 180, 177, -176]
PICTURE = b"q 400 0 0 400 0 0 cm /Scan Do Q "


def made_pdf(content=PICTURE, form=b"", pages=1, **entries):
    """Pages that share their content and resources: a font, pictures, a form and some graphics states."""
    pdf = pikepdf.new()
    grey = {"Subtype": Name.Image, "Width": 2, "Height": 2, "ColorSpace": Name.DeviceGray, "BitsPerComponent": 8}
    fonts = Dictionary(F=Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica))
    drawn = Dictionary(
        Scan=pdf.make_stream(b"\xc0\xd0\xe0\xf0", **grey),
        Veil=pdf.make_stream(b"\xc0" * 4, SMask=pdf.make_stream(b"\x40" * 4, **grey), **grey),
        Form=pdf.make_stream(form, Subtype=Name.Form, BBox=[0, 0, 400, 400], Resources=Dictionary(Font=fonts)),
    )
    states = Dictionary(Clear=Dictionary(ca=0), Half=Dictionary(ca=0.5), Ink=Dictionary(BM=Name.Multiply))
    states.Plain = Dictionary(ca=1.0, BM=Name.Normal, SMask=Name("/None"))
    shared = {"Resources": pdf.make_indirect(Dictionary(Font=fonts, XObject=drawn, ExtGState=states))}
    shared["Contents"] = pdf.make_stream(content)
    for _ in range(pages):
        page = pdf.add_blank_page(page_size=(400, 400))
        for key, value in (shared | entries).items():
            page[f"/{key}"] = value
    return pdf


def viewed(pdf):
    pdf.save(saved := io.BytesIO())
    return pdfium.PdfDocument(saved.getvalue())


def with_words(pdf, words, lines=LINES):
    """The first page once it has the words. It must look as it did."""
    before = pixels(viewed(pdf)[0])
    add_text(pdf, pa.array([{"page": 1, "text": "\n".join(lines), "words": words}]))
    page = viewed(pdf)[0]
    assert pixels(page) == before
    return page


def text_of(page):
    return page.get_textpage().get_text_range()


@pytest.mark.parametrize("angle", [*ANGLES, 25, -60, 150])
def test_words_lie_at_their_boxes_and_in_order_at_any_angle(angle):
    words = words_of(angle=angle)
    page = with_words(made_pdf(), words)
    assert missed_by_pdfium(page, words) == []
    assert text_of(page).split() == " ".join(LINES).split()


@pytest.mark.parametrize("angle", [0, 2, -4, 90, -90, 180])
def test_copied_text_keeps_its_lines(angle):
    page = with_words(made_pdf(), words_of(angle=angle))
    assert [line.strip() for line in text_of(page).splitlines()] == LINES


def test_a_diagonal_word_whose_box_is_square_is_placed_in_it():
    words = words_of(["diagonal"], angle=45)
    assert missed_by_pdfium(with_words(made_pdf(), words), words) == []


def test_the_checks_notice_a_misplaced_word():
    page = with_words(made_pdf(), words_of(["pears"]))
    assert len(missed_by_pdfium(page, words_of(["pears"], centre=(200, 207)))) == 1


@needs_poppler
@pytest.mark.parametrize("seed", range(12))
def test_turned_cropped_and_shifted_pages_in_both_viewers(seed, tmp_path):
    chance = random.Random(seed)
    left, bottom = chance.randint(-300, 300), chance.randint(-300, 300)
    media = [left, bottom, left + 600, bottom + 700]
    crop = [left + chance.randint(-50, 90), bottom + 120, left + 500, bottom + chance.randint(550, 800)]
    pdf = made_pdf(MediaBox=media, CropBox=crop, Rotate=[0, 90, 180, 270, -90, 450][seed % 6])
    words = words_of(angle=ANGLES[seed % len(ANGLES)])
    assert missed_by_pdfium(with_words(pdf, words), words) == []
    pdf.save(tmp_path / "copy.pdf")
    assert missed_by_poppler(tmp_path / "copy.pdf", 1, words) == []
    assert missed_by_poppler(tmp_path / "copy.pdf", 1, words_of(centre=(200, 100))) != []


@needs_poppler
def test_words_whose_boxes_touch_keep_their_spaces(tmp_path):
    pdf = made_pdf()
    with_words(pdf, words_of(gap=0))
    pdf.save(tmp_path / "copy.pdf")
    for mode in [], ["-raw"]:
        text = subprocess.check_output(["pdftotext", *mode, tmp_path / "copy.pdf", "-"], encoding="utf-8")
        assert text.split() == " ".join(LINES).split()


@pytest.mark.parametrize("scale", [0.05, 30])
def test_pages_the_size_of_a_stamp_or_a_wall(scale):
    words = words_of(centre=(200 * scale, 200 * scale), size=12 * scale, gap=4 * scale)
    assert missed_by_pdfium(with_words(made_pdf(MediaBox=[0, 0, 400 * scale, 400 * scale]), words), words) == []


@pytest.mark.parametrize("angle", [0, 90, 180])
def test_any_script_and_no_spaces_where_the_text_has_none(angle):
    lines = ["Déjà œuvre Straße Łódź (a\\b)", "梨園は𠮷田の北門にあります", "果园在北门"]
    words = words_of([lines[0]], angle=angle, centre=(200, 100)) + [
        word | {"line": word["line"] + 1} for word in words_of(map(" ".join, lines[1:]), angle=angle, gap=0)
    ]
    page = with_words(made_pdf(), words, lines)
    assert text_of(page).split() == " ".join(lines).split()


def test_many_different_characters():
    lines = ["".join(chr(0x4E00 + 30 * line + place) for place in range(30)) for line in range(10)]
    assert text_of(with_words(made_pdf(), words_of(lines))).split() == lines


@pytest.mark.parametrize("content", [b"", b"2 0 0 2 50 50 cm q q 5 Tc 0 0 9 9 re W n ", b"Q Q " + PICTURE])
def test_whatever_state_the_content_leaves_behind(content):
    assert missed_by_pdfium(with_words(made_pdf(content), words_of()), words_of()) == []


def show(text, before=""):
    return f"BT /F 12 Tf 20 20 Td {before} ({text}) Tj ET ".encode()


@pytest.mark.parametrize(
    ("content", "form"),
    [
        (PICTURE + show("stale", "3 Tr"), b""),
        (PICTURE + b"BT /F 12 Tf 3 Tr 14 TL 20 90 Td [(sta) 5 (le)] TJ (stale) ' 1 2 (stale) \" ET", b""),
        (PICTURE + b"/Form Do", show("stale", "3 Tr")),
        (PICTURE + b"3 Tr /Form Do", show("stale")),
        (PICTURE + b"/Clear gs " + show("stale"), b""),
        (show("stale") + PICTURE, b""),
        (b"/Form Do /Plain gs " + PICTURE, show("stale")),
    ],
    ids=["invisible", "every operator", "in a form", "inherited", "transparent", "under the picture", "form under it"],
)
def test_an_old_hidden_layer_is_replaced_on_that_page_only(content, form):
    pdf = made_pdf(content, form, pages=2)
    other = text_of(viewed(pdf)[1])
    assert "stale" in other
    assert text_of(with_words(pdf, words_of())).split() == " ".join(LINES).split()
    assert text_of(viewed(pdf)[1]) == other
    assert set(pdf.pages[1].Resources.Font.keys()) == {"/F"}


@pytest.mark.parametrize(
    "content",
    [
        PICTURE + b"q " + show("stale", "3 Tr") + b"Q " + show("stamp"),
        PICTURE + show("stamp", "3 Tr (stale) Tj 0 Tr"),
        PICTURE + b'BT /F 12 Tf 20 TL 20 90 Td 3 Tr 1 2 (stale) " T* 0 Tr (stamp) Tj ET',
        PICTURE + b"/Clear gs " + show("stamp", "1 Tr"),
        show("stamp", "7 Tr") + PICTURE,
        show("stamp") + b"q 400 0 0 300 0 100 cm /Scan Do Q",
        show("stamp") + b"q 400 0 0 400 0 0 cm /Veil Do Q",
        show("stamp") + b"/Half gs " + PICTURE,
        show("stamp") + b"/Ink gs " + PICTURE,
        show("stamp") + b"0 100 400 300 re W n " + PICTURE,
        show("stamp") + b"BI /W 1 /H 1 /CS /G /BPC 8 ID x EI " + show("stale", "3 Tr"),
    ],
    ids=["restored", "same line", "spacing", "outline", "clip", "beside", "veil", "half", "blend", "clipped", "inline"],
)
def test_visible_text_stays(content):
    text = text_of(with_words(made_pdf(content), words_of())).replace(" ", "")
    assert "stamp" in text
    assert "stale" not in text


@pytest.mark.parametrize("media", [[0, 0, 0, 0], [400, 400, 0, 0]])
def test_an_odd_media_box_does_not_make_a_small_picture_cover_the_page(media):
    pdf = made_pdf(show("stamp") + b"q 9 0 0 9 0 0 cm /Scan Do Q", MediaBox=media)
    assert "stamp" in text_of(with_words(pdf, words_of()))


def test_resources_that_a_whole_book_shares_are_not_repeated():
    pdf = made_pdf(pages=20)
    pictures = pdf.pages[0].Resources.XObject
    pictures["/Shared"] = pictures.Scan
    add_text(pdf, pa.array([{"page": number + 1, "text": "", "words": words_of()} for number in range(20)]))
    pdf.save(saved := io.BytesIO())
    assert saved.getvalue().count(b"/Shared") == 1


def test_a_form_that_draws_itself_ends():
    pdf = made_pdf(PICTURE + b"/Form Do", show("stale", "3 Tr") + b"/Form Do")
    form = pdf.pages[0].Resources.XObject.Form
    form.Resources.XObject = Dictionary(Form=form)
    assert "pears" in text_of(with_words(pdf, words_of()))


def test_visible_text_that_ocr_read_too_is_found_once():
    stamp = {"text": "Received", "line": 4, "score": 1.0, "x": 20, "y": 370, "width": 50, "height": 12, "angle": 0}
    elsewhere = stamp | {"line": 5, "y": 20}
    assert text_of(with_words(made_pdf(PICTURE + show("Received")), [stamp])).count("Received") == 1
    assert text_of(with_words(made_pdf(PICTURE + show("Received")), [stamp, elsewhere])).count("Received") == 2


def test_a_copy_of_a_copy_has_one_layer():
    pdf = made_pdf()
    with_words(pdf, words_of(["earlier reading"]))
    pdf.save(saved := io.BytesIO())
    assert text_of(with_words(pikepdf.open(saved), words_of())).split() == " ".join(LINES).split()


@pytest.mark.parametrize("mode", [4, 5, 6, 7])
def test_a_picture_that_text_clips_covers_nothing(mode):
    pdf = made_pdf(show("stamp") + b"q BT %d Tr /F 90 Tf 20 200 Td (CUT) Tj ET " % mode + PICTURE + b"Q")
    assert "stamp" in text_of(with_words(pdf, words_of()))

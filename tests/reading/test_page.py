"""What one page becomes: its text layer, OCR, blank, or an error that names the cause."""

import io
import zlib

import cv2
import numpy as np
import pikepdf
import pytest
from PIL import Image, ImageDraw, ImageFilter

from documents.opened import opened
from sail_pdf import Error
from sail_pdf.reading.ocr_choice import OUR_READERS
from sail_pdf.reading.page import BROKEN_IMAGE, read_page
from support import PROSE, new_pdf, picture_of, save, scanned_pdf, typed_pdf


def read(path, mode="auto", reader="tuned", passwords=()):
    with opened(path, passwords) as pdf, pdf.page(1) as page:
        return read_page(page, mode, OUR_READERS[reader])


def with_font_map(path, text, mapping):
    """A typed page whose font claims that its glyphs are other characters."""
    pairs = "".join(f"<{ord(old):02x}> <{new.encode('utf-16-be', 'surrogatepass').hex()}>\n" for old, new in mapping)
    cmap = f"begincmap 1 begincodespacerange <00> <ff> endcodespacerange {len(mapping)} beginbfchar {pairs} endbfchar"
    with pikepdf.open(io.BytesIO(typed_pdf(path, text).read_bytes())) as pdf:
        pdf.pages[0].Resources.Font.F1.ToUnicode = pdf.make_stream(f"{cmap} endcmap".encode())
        pdf.save(path)
    return path


def over_picture(path, picture, typed, mode="FILL"):
    pdf = new_pdf((420, 160))
    pdf.set_auto_page_break(False)
    pdf.add_page()
    pdf.image(picture, 0, 0, 420, 160)
    pdf.text_mode = mode
    if mode == "FILL":
        pdf.set_y(130)
    pdf.multi_cell(0, 20, typed, align="L")
    return save(path, pdf.output())


@pytest.mark.parametrize("shift", [-29, 0xE000, 0x7F, 0x2200])
def test_a_broken_font_map_goes_to_ocr(tmp_path, shift):
    mapping = [(sign, chr(ord(sign) + shift)) for sign in set(PROSE) - {"\n"}]
    assert read(with_font_map(tmp_path / "a.pdf", PROSE * 2, mapping), "never").status == "skipped"


def test_half_a_surrogate_pair_is_never_stored(tmp_path):
    row = read(with_font_map(tmp_path / "a.pdf", "~" + PROSE, [("~", "\ud835")]))
    assert row.text in ("~" + PROSE, "\ufffd" + PROSE)


def test_form_values_join_the_text_but_passwords_do_not(tmp_path):
    values = [{"T": "owner", "V": "Müller & Söhne"}, {"T": "pin", "V": "4711", "Ff": 1 << 13}]
    with_annotations(tmp_path / "a.pdf", *({"FT": pikepdf.Name.Tx} | value for value in values))
    assert read(tmp_path / "a.pdf").text == "Owner:\nMüller & Söhne"


def test_a_stamp_is_no_text_layer(tmp_path):
    row = read(over_picture(tmp_path / "a.pdf", picture_of(PROSE), "RECEIVED 0042"))
    assert row.source == "ocr"
    assert row.text.startswith(PROSE)


def test_a_hidden_layer_that_covers_the_scan_is_used(tmp_path):
    row = read(over_picture(tmp_path / "a.pdf", picture_of(PROSE), PROSE, "INVISIBLE"), "never")
    assert (row.source, row.text) == ("text", PROSE)


def test_a_caption_keeps_its_layer_beside_a_photograph(tmp_path):
    grain = np.random.default_rng(0).integers(0, 255, (32, 84), np.uint8)
    path = over_picture(tmp_path / "a.pdf", Image.fromarray(grain).resize((840, 320)), "Plate 4")
    assert (read(path).source, read(path).text) == ("text", "Plate 4")


def test_text_drawn_as_outlines_goes_to_ocr(tmp_path):
    pdf = new_pdf((420, 160))
    pdf.add_page()
    pdf.text(30, 140, "Page 1")
    ink = np.asarray(picture_of(PROSE, dpi=288)) < 128
    for outline in cv2.findContours(ink.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        pdf.polygon((outline[:, 0] / 4).tolist())
    assert read(save(tmp_path / "a.pdf", pdf.output()), "never").status == "skipped"


@pytest.mark.parametrize("reader", ["plain", "tuned"])
def test_words_lie_where_they_are_printed(tmp_path, reader):
    row = read(scanned_pdf(tmp_path / "a.pdf", PROSE), reader=reader)
    assert (row.text, row.lines, row.width, row.height) == (PROSE, 2, 420, 160)
    assert row.confidence > 0.9
    returns = next(word for word in row.words if word.text == "returns")
    left, width = 31.2 + new_pdf().get_string_width("and "), new_pdf().get_string_width("returns")
    assert returns.line == 2
    assert (returns.x, returns.width) == pytest.approx((left, width), abs=8)
    assert returns.y + returns.height / 2 == pytest.approx(58.3, abs=3)


def test_an_empty_page_is_blank_without_ocr(tmp_path):
    assert read(typed_pdf(tmp_path / "a.pdf", ""), "never").status == "blank"


def test_specks_are_blank_but_smeared_writing_is_not(tmp_path):
    specks = Image.new("L", (840, 320), 235)
    for x, y in np.random.default_rng(0).random((25, 2)) * specks.size:
        ImageDraw.Draw(specks).circle((x, y), 1.5, fill=60)
    smeared = picture_of(PROSE).filter(ImageFilter.MinFilter(7)).filter(ImageFilter.GaussianBlur(5))
    assert read(scanned_pdf(tmp_path / "specks.pdf", specks)).status == "blank"
    assert read(scanned_pdf(tmp_path / "smeared.pdf", smeared)).status == "unreadable"


def test_an_image_that_cannot_be_decoded_is_not_blank(tmp_path):
    with pikepdf.open(scanned_pdf(tmp_path / "whole.pdf", PROSE)) as pdf:
        (image,) = pdf.pages[0].Resources.XObject.values()
        image.write(zlib.compress(b"no JPEG"), filter=pikepdf.Name.DCTDecode)
        pdf.save(tmp_path / "a.pdf")
    with pytest.raises(Error, match="cannot be decoded"):
        read(tmp_path / "a.pdf")


def stamped_scan(path, picture, stamp="ACME-000123", size=14, angle=0, at=(300, 580)):
    pdf = new_pdf()
    pdf.add_page()
    pdf.image(picture, 0, 0, 420, 595)
    pdf.set_font_size(size)
    pdf.set_text_color(200 if angle else 0)
    with pdf.rotation(angle, *at):
        pdf.text(*at, stamp)
    return save(path, pdf.output())


def letter():
    return picture_of("\n".join([PROSE] * 4), (420, 595))


def test_a_faint_scan_beneath_a_stamp_is_read(tmp_path):
    row = read(stamped_scan(tmp_path / "a.pdf", letter().point(lambda shade: 225 + shade * 25 // 255)))
    assert row.text.startswith(PROSE)


def test_a_scan_beneath_a_slanted_watermark_is_read(tmp_path):
    row = read(stamped_scan(tmp_path / "a.pdf", letter(), "CONFIDENTIAL", size=78, angle=55, at=(60, 520)))
    assert row.text.startswith(PROSE)


def test_a_stamp_does_not_make_smeared_writing_ok(tmp_path):
    smeared = letter().filter(ImageFilter.MinFilter(3)).filter(ImageFilter.GaussianBlur(5))
    row = read(stamped_scan(tmp_path / "a.pdf", smeared))
    assert (row.status, row.text) == ("unreadable", "ACME-000123")


def test_a_stamp_does_not_hide_an_image_that_cannot_be_decoded(tmp_path):
    with pikepdf.open(stamped_scan(tmp_path / "whole.pdf", letter())) as pdf:
        (image,) = pdf.pages[0].Resources.XObject.values()
        image.write(b"no JPEG", filter=pikepdf.Name.DCTDecode)
        pdf.save(tmp_path / "a.pdf")
    row = read(tmp_path / "a.pdf")
    assert (row.status, row.text, row.error) == ("error", "ACME-000123", BROKEN_IMAGE)


def with_content(path, content, password=""):
    with pikepdf.new() as pdf:
        page = pdf.add_blank_page()
        form = pdf.make_stream(b"", Subtype=pikepdf.Name.Form, BBox=[0, 0, 9, 9])
        page.Resources = pikepdf.Dictionary(XObject=pikepdf.Dictionary(Empty=form))
        page.Contents = pdf.make_stream(content, Filter=pikepdf.Name.FlateDecode)
        pdf.save(path, encryption=pikepdf.Encryption(user=password, owner="owner") if password else None)
    return path


@pytest.mark.parametrize("password", ["", "tide"])
@pytest.mark.parametrize("content", [b"x\x9c" + b"\xff" * 40, bytes(40), zlib.compress(b"q /Missing Do Q")])
def test_a_page_whose_content_is_lost_is_not_blank(tmp_path, content, password):
    with pytest.raises(Error, match="content cannot be decoded"):
        read(with_content(tmp_path / "a.pdf", content, password), passwords=[password])


@pytest.mark.parametrize("content", [b"", zlib.compress(b""), zlib.compress(b"q Q"), zlib.compress(b"/Empty Do")])
def test_a_page_that_draws_nothing_is_blank(tmp_path, content):
    assert read(with_content(tmp_path / "a.pdf", content)).status == "blank"


def with_annotations(path, *annotations, form=True):
    with pikepdf.open(io.BytesIO(typed_pdf(path, "Owner:").read_bytes())) as pdf:
        common = {"Subtype": pikepdf.Name.Widget}
        placed = [common | {"Rect": [31, 500 - 40 * n, 300, 530 - 40 * n]} | own for n, own in enumerate(annotations)]
        pdf.pages[0].Annots = [pdf.make_indirect(pikepdf.Dictionary(**own)) for own in placed]
        if form:
            pdf.Root.AcroForm = pikepdf.Dictionary(Fields=pdf.pages[0].Annots)
        pdf.save(path)
    return path


@pytest.mark.filterwarnings("ignore:This document has 3 form widget")
def test_fields_that_lost_their_form_and_typewriter_notes_join_the_text(tmp_path):
    name = pikepdf.Name
    path = with_annotations(
        tmp_path / "a.pdf",
        {"FT": name.Tx, "T": "owner", "V": "Müller"},
        {"FT": name.Tx, "T": "pin", "V": "4711", "Ff": 1 << 13},
        {"FT": name.Btn, "T": "paid", "V": name.Off},
        {"Subtype": name.FreeText, "Contents": "Berth 9"},
        {"Subtype": name.Text, "Contents": "A comment that the page does not show"},
        form=False,
    )
    assert read(path).text == "Owner:\nMüller\n☐\nBerth 9"


def test_lists_give_their_labels(tmp_path):
    choice = {"FT": pikepdf.Name.Ch, "Opt": [["DE", "Germany"], ["FR", "France"], ["NO", "Norway"]]}
    one, several = {"T": "flag", "V": "FR", "Ff": 1 << 17}, {"T": "calls", "V": ["DE", "NO"], "Ff": 1 << 21}
    path = with_annotations(tmp_path / "a.pdf", choice | one, choice | several)
    assert read(path).text == "Owner:\nFrance\nGermany\nNorway"


@pytest.mark.parametrize("angle", [0, 90])
def test_text_that_is_cropped_off_is_left_out(tmp_path, angle):
    pdf = new_pdf((840, 595))
    pdf.add_page()
    for x, side in ((100, "left"), (520, "right")):
        with pdf.rotation(angle, x, 300):
            pdf.text(x, 300, f"The {side} page")
            pdf.text(x, 320, "of the spread")
    with pikepdf.open(io.BytesIO(pdf.output())) as spread:
        spread.pages[0].CropBox = [420, 0, 840, 595]
        spread.save(tmp_path / "a.pdf")
    assert read(tmp_path / "a.pdf").text.split() == ["The", "right", "page", "of", "the", "spread"]

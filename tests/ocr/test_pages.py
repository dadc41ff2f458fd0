"""What one page becomes: its text layer, OCR, blank, or an error that names the cause."""

import io
import random
import string
import zlib
from contextlib import closing

import numpy as np
import pikepdf
import pytest
from PIL import Image, ImageDraw, ImageFilter

from sail_pdf.ocr import main as ocr
from support import new_pdf, picture_of, save, scanned_pdf, typed_pdf

PROSE = "The ferry leaves the northern quay every morning\nand returns before the evening tide turns."


def read(path, mode="auto", reader="tuned", passwords=()):
    with closing(ocr.Pdf(str(path), passwords)) as pdf, pdf.page(1) as page:
        return ocr.read_page(page, mode, ocr.choose_reader(reader))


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


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("o\ufb03ce \ufb02oor x²", "office floor x²"),
        ("is permit\ufffeted only\r\nhere", "is permitted\nonly\nhere"),
        ("Ge-\nbühr\nfällig", "Gebühr\nfällig"),
        ("HAR-\nBOUR DUES", "HARBOUR\nDUES"),
        ("Anglo\ufffeSaxon", "Anglo-\nSaxon"),
        ("pages 10-\n12 -\nand", "pages 10-\n12 -\nand"),
        ("soft\xadly\x00\x0c cafe\u0301", "softly café"),
    ],
)
def test_text_is_cleaned(raw, clean):
    assert ocr.clean_text(raw) == clean


@pytest.mark.parametrize(
    "sound",
    [
        "Die Geschwindigkeitsbeschränkung gilt nicht für Rettungsschiffe, sprach der Hafenmeister schließlich streng.",
        "Przystań jest zamknięta w święta, a wszystkie statki muszą czekać przed wschodnim falochronem do zmierzchu.",
        "Satamatoimisto on auki aamuisin, ja kaikki alukset odottavat vuoroaan aallonmurtajan ulkopuolella iltaan.",
        "Контора порта открыта каждое утро, и все суда ждут своей очереди.",
        "港の事務所は毎朝九時に開きます。",
        "1 Fares . . . . . . . . . . . . . . . . . . 3\n2 Tides ................................ 9",
        "$1,200.50 (3.5%) 12/03/2024 -$98.00",
        "7",
        "港口办公室每天早上九点开门，所有船只都在防波堤外排队等候，直到黄昏。",
        "港務局每天早上九點開門，所有船隻都在防波堤外排隊等候，直到黃昏為止。",
        "Λιμάνι, порт, נמל, ميناء, बंदरगाह, ท่าเรือ: the harbour",
        "┌──────┬──────┐\n│ Fare │ 3.20 │\n└──────┴──────┘",
    ],
)
def test_sound_text_is_no_noise(sound):
    assert not ocr.is_noise(sound)


def test_shuffled_alphabets_are_mostly_noise():
    shuffle, letters = random.Random(1).sample, string.ascii_lowercase
    maps = [str.maketrans(letters, "".join(shuffle(letters, 26))) for _ in range(200)]
    assert sum(ocr.is_noise((PROSE * 2).translate(shuffled)) for shuffled in maps) > 130


@pytest.mark.parametrize("shift", [-29, 0xE000, 0x7F, 0x2200])
def test_a_broken_font_map_goes_to_ocr(tmp_path, shift):
    mapping = [(sign, chr(ord(sign) + shift)) for sign in set(PROSE) - {"\n"}]
    assert read(with_font_map(tmp_path / "a.pdf", PROSE * 2, mapping), "never")["status"] == "skipped"


def test_half_a_surrogate_pair_is_dropped(tmp_path):
    row = read(with_font_map(tmp_path / "a.pdf", "~" + PROSE, [("~", "\ud835")]))
    assert (row["source"], row["text"]) == ("text", PROSE)


def test_form_values_join_the_text_but_passwords_do_not(tmp_path):
    values = [{"T": "owner", "V": "Müller & Söhne"}, {"T": "pin", "V": "4711", "Ff": 1 << 13}]
    with_annotations(tmp_path / "a.pdf", *({"FT": pikepdf.Name.Tx} | value for value in values))
    assert read(tmp_path / "a.pdf")["text"] == "Owner:\nMüller & Söhne"


def test_a_stamp_is_no_text_layer(tmp_path):
    row = read(over_picture(tmp_path / "a.pdf", picture_of(PROSE), "RECEIVED 0042"))
    assert row["source"] == "ocr"
    assert row["text"].startswith(PROSE)


def test_a_hidden_layer_that_covers_the_scan_is_used(tmp_path):
    row = read(over_picture(tmp_path / "a.pdf", picture_of(PROSE), PROSE, "INVISIBLE"), "never")
    assert (row["source"], row["text"]) == ("text", PROSE)


def test_a_caption_keeps_its_layer_beside_a_photograph(tmp_path):
    grain = np.random.default_rng(0).integers(0, 255, (32, 84), np.uint8)
    path = over_picture(tmp_path / "a.pdf", Image.fromarray(grain).resize((840, 320)), "Plate 4")
    assert (read(path)["source"], read(path)["text"]) == ("text", "Plate 4")


def test_text_drawn_as_outlines_goes_to_ocr(tmp_path):
    pdf = new_pdf((420, 160))
    pdf.add_page()
    pdf.text(30, 140, "Page 1")
    ink = np.asarray(picture_of(PROSE, dpi=288)) < 128
    for outline in ocr.cv2.findContours(ink.astype(np.uint8), ocr.cv2.RETR_LIST, ocr.cv2.CHAIN_APPROX_SIMPLE)[0]:
        pdf.polygon((outline[:, 0] / 4).tolist())
    assert read(save(tmp_path / "a.pdf", pdf.output()), "never")["status"] == "skipped"


@pytest.mark.parametrize("reader", ["plain", "tuned"])
def test_words_lie_where_they_are_printed(tmp_path, reader):
    row = read(scanned_pdf(tmp_path / "a.pdf", PROSE), reader=reader)
    assert (row["text"], row["lines"], row["width"], row["height"]) == (PROSE, 2, 420, 160)
    assert row["confidence"] > 0.9
    returns = next(word for word in row["words"] if word["text"] == "returns")
    left, width = 31.2 + new_pdf().get_string_width("and "), new_pdf().get_string_width("returns")
    assert returns["line"] == 2
    assert (returns["x"], returns["width"]) == pytest.approx((left, width), abs=8)
    assert returns["y"] + returns["height"] / 2 == pytest.approx(58.3, abs=3)


def test_an_empty_page_is_blank_without_ocr(tmp_path):
    assert read(typed_pdf(tmp_path / "a.pdf", ""), "never")["status"] == "blank"


def test_specks_are_blank_but_smeared_writing_is_not(tmp_path):
    specks = Image.new("L", (840, 320), 235)
    for x, y in np.random.default_rng(0).random((25, 2)) * specks.size:
        ImageDraw.Draw(specks).circle((x, y), 1.5, fill=60)
    smeared = picture_of(PROSE).filter(ImageFilter.MinFilter(7)).filter(ImageFilter.GaussianBlur(5))
    assert read(scanned_pdf(tmp_path / "specks.pdf", specks))["status"] == "blank"
    assert read(scanned_pdf(tmp_path / "smeared.pdf", smeared))["status"] == "unreadable"


def test_an_image_that_cannot_be_decoded_is_not_blank(tmp_path):
    with pikepdf.open(scanned_pdf(tmp_path / "whole.pdf", PROSE)) as pdf:
        (image,) = pdf.pages[0].Resources.XObject.values()
        image.write(zlib.compress(b"no JPEG"), filter=pikepdf.Name.DCTDecode)
        pdf.save(tmp_path / "a.pdf")
    with pytest.raises(ocr.Refusal, match="cannot be decoded"):
        read(tmp_path / "a.pdf")


@pytest.mark.parametrize("size", [(14_400, 14_400), (3, 14_400)])
def test_rendering_stays_within_the_budget(tmp_path, size):
    path = scanned_pdf(tmp_path / "a.pdf", Image.new("L", (8, 8)), size=size)
    with closing(ocr.Pdf(str(path), [])) as pdf, pdf.page(1) as page:
        height, width, _ = page.render(1e12).shape
    assert height * width <= ocr.MAX_PIXELS
    assert height == pytest.approx(min(6_000 * (size[1] / size[0]) ** 0.5, ocr.MAX_SIDE), abs=1)


def test_a_cut_off_file_is_refused_even_if_pdfium_opens_it(tmp_path):
    with pikepdf.open(scanned_pdf(tmp_path / "whole.pdf", PROSE, "two", "three")) as pdf:
        pdf.save(whole := io.BytesIO(), linearize=True)
    with pytest.raises(ocr.Refusal, match="cut off"):
        read(save(tmp_path / "a.pdf", whole.getvalue()[:-1500]))


def test_bytes_around_the_pdf_do_no_harm(tmp_path):
    whole = typed_pdf(tmp_path / "whole.pdf", PROSE).read_bytes()
    assert read(save(tmp_path / "a.pdf", b"\r\n\xef\xbb\xbf" + whole + bytes(5_000)))["text"] == PROSE


def test_a_long_file_is_reopened_to_free_what_pdfium_keeps(tmp_path, monkeypatch):
    monkeypatch.setattr(ocr, "OPEN_PAGES", 2)
    documents = []
    with closing(ocr.Pdf(str(typed_pdf(tmp_path / "a.pdf", *"12345")), [])) as pdf:
        for number in range(1, 6):
            with pdf.page(number) as page:
                assert page.text_layer() == str(number)
                documents.append(pdf.document)
    assert len(set(documents)) == 3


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
    assert row["text"].startswith(PROSE)


def test_a_scan_beneath_a_slanted_watermark_is_read(tmp_path):
    row = read(stamped_scan(tmp_path / "a.pdf", letter(), "CONFIDENTIAL", size=78, angle=55, at=(60, 520)))
    assert row["text"].startswith(PROSE)


def test_a_stamp_does_not_make_smeared_writing_ok(tmp_path):
    smeared = letter().filter(ImageFilter.MinFilter(3)).filter(ImageFilter.GaussianBlur(5))
    row = read(stamped_scan(tmp_path / "a.pdf", smeared))
    assert (row["status"], row["text"]) == ("unreadable", "ACME-000123")


def test_a_stamp_does_not_hide_an_image_that_cannot_be_decoded(tmp_path):
    with pikepdf.open(stamped_scan(tmp_path / "whole.pdf", letter())) as pdf:
        (image,) = pdf.pages[0].Resources.XObject.values()
        image.write(b"no JPEG", filter=pikepdf.Name.DCTDecode)
        pdf.save(tmp_path / "a.pdf")
    row = read(tmp_path / "a.pdf")
    assert (row["status"], row["text"], row["error"]) == ("error", "ACME-000123", ocr.BROKEN_IMAGE)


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
    with pytest.raises(ocr.Refusal, match="content cannot be decoded"):
        read(with_content(tmp_path / "a.pdf", content, password), passwords=[password])


@pytest.mark.parametrize("content", [b"", zlib.compress(b""), zlib.compress(b"q Q"), zlib.compress(b"/Empty Do")])
def test_a_page_that_draws_nothing_is_blank(tmp_path, content):
    assert read(with_content(tmp_path / "a.pdf", content))["status"] == "blank"


@pytest.mark.parametrize("block", [range(0x400, 0x1000), range(0x4E00, 0x9FFF)])
def test_glyphs_mapped_at_random_are_noise(block):
    signs = sorted(set(PROSE) - {"\n", " "})
    maps = [
        dict(zip(map(ord, signs), random.Random(seed).sample(block, len(signs)), strict=True)) for seed in range(50)
    ]
    assert sum(ocr.is_noise(PROSE.translate(mapping)) for mapping in maps) >= 45


def with_annotations(path, *annotations, form=True):
    with pikepdf.open(io.BytesIO(typed_pdf(path, "Owner:").read_bytes())) as pdf:
        common = {"Subtype": pikepdf.Name.Widget, "Rect": [90, 540, 300, 560]}
        pdf.pages[0].Annots = [pdf.make_indirect(pikepdf.Dictionary(**common | own)) for own in annotations]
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
    assert read(path)["text"] == "Owner:\nMüller\nBerth 9"


def test_lists_give_their_labels(tmp_path):
    choice = {"FT": pikepdf.Name.Ch, "Opt": [["DE", "Germany"], ["FR", "France"], ["NO", "Norway"]]}
    one, several = {"T": "flag", "V": "FR", "Ff": 1 << 17}, {"T": "calls", "V": ["DE", "NO"], "Ff": 1 << 21}
    path = with_annotations(tmp_path / "a.pdf", choice | one, choice | several)
    assert read(path)["text"] == "Owner:\nFrance\nGermany\nNorway"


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
    assert read(tmp_path / "a.pdf")["text"].split() == ["The", "right", "page", "of", "the", "spread"]

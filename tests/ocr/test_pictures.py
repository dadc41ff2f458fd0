"""Pictures as documents, and scripts that need --language, from OCR to a hit and a searchable copy."""

import shutil
import subprocess

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageOps
from rapidfuzz.distance import Levenshtein

import sail_pdf
from drawn import drawn, reading, scanned, table
from sail_pdf.documents.pictures import Pictures
from scripts import NOTO, TEXTS, page_in
from support import OCR, picture_of, rows_of, run_here, save, typed_pdf

needs_tesseract = pytest.mark.skipif(
    not shutil.which("tesseract") or not NOTO.exists(), reason="needs Tesseract and Noto"
)
WORDS = {"rus": "капитана", "ell": "γραφείο", "ara": "المدرسة"}


def exif(orientation):
    tags = Image.Exif()
    tags[274] = orientation
    return tags


def shown(path):
    with Pictures(path.read_bytes()).page(1) as page:
        return page.render(page.width * page.height).mean(axis=2), (round(page.width), round(page.height))


def follow(folder, sail, word):
    """The first hit, and where PDFium and Poppler find the word in its page's searchable copy."""
    sail_pdf.write_index(folder / "pages", folder / "index", spark=sail)
    sail_pdf.write_searchable(folder / "pages", folder / "copies", spark=sail)
    with sail_pdf.SearchIndex(folder / "index", spark=sail) as index:
        hit = index.search(word)[0]
    copy = (folder / "copies" / hit.file).with_suffix(".pdf")
    with pdfium.PdfDocument(copy) as pdf:
        assert pdf[hit.page - 1].get_textpage().search(word).get_next()
    if shutil.which("pdftotext"):
        assert word in subprocess.check_output(["pdftotext", copy, "-"]).decode()
    return hit.file, hit.page


def test_a_fax_and_a_turned_photo(tmp_path, sail):
    pages = [picture_of(text, dpi=204) for text in ("Cover sheet of the fax", "The walrus arrives on Friday")]
    first, second = (page.resize((page.width, page.height * 98 // 204)).convert("1", dither=0) for page in pages)
    typed_pdf(tmp_path / "in" / "photo.pdf", "A letter")
    first.save(tmp_path / "in" / "fax.TIF", save_all=True, append_images=[second], compression="group4", dpi=(204, 98))
    picture_of("Lunch for the pilots").rotate(90, expand=True).save(tmp_path / "in" / "photo.jpg", exif=exif(6))

    assert "--pictures" in sail_pdf.write_pages(tmp_path / "in", tmp_path / "pages", spark=sail).notices[0]
    assert len(rows_of(tmp_path / "pages")) == 1
    sail_pdf.write_pages(tmp_path / "in", tmp_path / "pages", pictures=True, markdown=tmp_path / "md", spark=sail)
    rows = rows_of(tmp_path / "pages")
    assert [(row["text"], row["rotation"]) for row in rows[:3]] == [
        (text, 0) for text in ("Cover sheet of the fax", "The walrus arrives on Friday", "Lunch for the pilots")
    ]
    assert (rows[0]["width"], rows[0]["height"]) == pytest.approx((420, 160), abs=1)
    assert sorted(file.name for file in (tmp_path / "md").iterdir()) == ["fax.md", "photo.jpg.md", "photo.md"]
    assert follow(tmp_path, sail, "walrus") == ("fax.TIF", 2)
    with pdfium.PdfDocument(tmp_path / "copies" / "photo.jpg.pdf") as pdf:
        assert "pilots" in pdf[0].get_textpage().get_text_range()
    assert not sail_pdf.write_review(tmp_path / "pages", tmp_path / "report.html", spark=sail).notices


@pytest.mark.parametrize("ending", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_picture_is_shown_as_its_orientation_says(tmp_path, ending, orientation):
    stored = Image.new("L", (80, 40), 255)
    stored.paste(0, (0, 0, 24, 16))
    stored.save(file := tmp_path / f"a.{ending}", exif=exif(orientation))
    stored.save(tmp_path / "b.png", exif=exif(orientation))
    expected, (seen, _) = ImageOps.exif_transpose(Image.open(tmp_path / "b.png")), shown(file)
    assert (seen.shape[0] > seen.shape[1]) == (expected.height > expected.width)
    assert np.abs(np.array(expected.resize(seen.shape[::-1])) - seen).mean() < 12


def clear(grey):
    return Image.merge("LA", [grey.point(lambda _: 0), ImageOps.invert(grey)])


@pytest.mark.parametrize(
    ("name", "convert"),
    [
        ("clear.png", clear),
        ("clear.webp", lambda grey: clear(grey).convert("RGBA")),
        ("palette.png", lambda grey: grey.convert("P")),
        ("cmyk.jpg", lambda grey: grey.convert("CMYK")),
        ("cmyk.tif", lambda grey: grey.convert("CMYK")),
        ("deep.png", lambda grey: Image.fromarray(np.array(grey, np.uint16) * 257)),
        ("deep.tif", lambda grey: Image.fromarray(np.array(grey, np.uint16) * 16)),
    ],
)
def test_any_kind_of_picture_looks_like_a_plain_one(tmp_path, name, convert):
    (grey := picture_of("Plain words")).save(tmp_path / "plain.png")
    convert(grey).save(tmp_path / name)
    (plain, size), (seen, own_size) = shown(tmp_path / "plain.png"), shown(tmp_path / name)
    assert size == own_size and plain.min() < 60 and np.abs(plain - seen).max() < 40


def test_a_named_picture_that_is_huge_cut_off_or_none_is_an_error_row(tmp_path, sail):
    Image.new("1", (10_000, 9_000)).save(tmp_path / "a.png")
    Image.effect_noise((300, 300), 50).save(tmp_path / "b.jpg")
    files = [
        tmp_path / "a.png",
        save(tmp_path / "b.jpg", (tmp_path / "b.jpg").read_bytes()[:9000]),
        save(tmp_path / "c.tif", b"no"),
    ]
    errors = [own.error for own in sail_pdf.write_pages(files, tmp_path / "pages", spark=sail).errors]
    assert [
        cause in error for cause, error in zip(["80 megapixels", "damaged", "not a JPEG"], errors, strict=True)
    ] == [True] * 3


@needs_tesseract
@pytest.mark.parametrize("language", WORDS)
def test_another_script_is_unreadable_until_its_language_is_given(tmp_path, sail, language):
    page_in(language).rotate(180 * (language == "ell")).save(file := tmp_path / "a.png", dpi=(200, 200))
    picture_of("The ferry leaves every morning").save(english := tmp_path / "b.png")
    sail_pdf.write_pages(file, tmp_path / "pages", spark=sail)
    (row,) = rows_of(tmp_path / "pages")
    assert row["status"] == "unreadable" and "--language" in row["error"]
    assert sail_pdf.write_pages([file, english], tmp_path / "pages", language=language, spark=sail).pages_read == 2
    row, other = rows_of(tmp_path / "pages")
    assert (row["status"], row["error"], other["text"]) == ("ok", None, "The ferry leaves every morning")
    assert Levenshtein.normalized_distance(row["text"], TEXTS[language]) < 0.05
    assert {block["kind"] for block in row["blocks"]} == {"paragraph"}
    assert follow(tmp_path, sail, WORDS[language]) == ("a.png", 1)


@needs_tesseract
@pytest.mark.parametrize(
    ("language", "given"), [("vie", None), ("heb", None), ("tha", "eng+deu"), ("kor", None), ("hin", "rus")]
)
def test_a_page_that_we_cannot_read_is_never_ok(tmp_path, sail, language, given):
    page_in(language).save(tmp_path / "a.png")
    assert (
        sail_pdf.write_pages(tmp_path / "a.png", tmp_path / "pages", language=given, spark=sail).counts[0].status
        == "unreadable"
    )


def test_without_tesseract_the_run_stops_at_the_start(tmp_path):
    file = typed_pdf(tmp_path / "a.pdf", "A letter")
    done = run_here(OCR, file, "--out", tmp_path / "pages", "--language", "rus", env={"PATH": str(tmp_path)}, code=1)
    assert "apt install tesseract-ocr-rus" in done.stderr and not (tmp_path / "pages").exists()


@pytest.mark.parametrize("ruling", ["grid", "none"])
def test_lone_digits_and_dashes_in_a_scanned_table(ruling):
    rows = [["Quay", "Boats", "Cranes", "Change"], ["North", "1", "0", "-"], ["South", "-", "7", "1"]]
    rows += [["East", "12", "-", "0"], ["Inner", "+", "5", "3"], ["West", "0", "1", "-4%"]]
    row = reading(scanned(drawn(table(60, 150, rows, [120, 80, 80, 80], ruling))), "auto")
    assert row.text.split("\n") == list(map(" ".join, rows))

"""From a PDF to its Markdown, for each thing that Markdown can show."""

import io
import sys

import numpy as np
import pikepdf
import pytest
from pikepdf import Dictionary, Name
from PIL import Image

import sail_pdf
from drawn import HEIGHT, SENTENCES, box, drawn, paragraph, picture, reading, rule, table, text, width_of
from sail_pdf.export.files import files_of
from sail_pdf.export.markdown import markdown_of
from sail_pdf.pages.roles.document import with_roles
from sail_pdf.pages.types import Page
from support import save

PROSE = paragraph(60, 150, " ".join(SENTENCES[:4]))
MORE_PROSE = paragraph(60, 520, " ".join(SENTENCES[2:]))


def pages_of(data, count=1):
    pages = [reading(data, number=number) for number in range(1, count + 1)]
    return [Page(**vars(page) | {"blocks": blocks}) for page, blocks in zip(pages, with_roles(pages), strict=True)]


def markdown(content, **options):
    return markdown_of(pages_of(drawn([*PROSE, *content], **options)))


def test_bold_italic_and_struck_words():
    content, x = [], 60
    for words, font in [("Pay", "F"), ("the fare", "B"), ("within", "F"), ("sixty", "F"), ("ten", "I"), ("days.", "F")]:
        content.append(text(x, 250, words, font=font))
        width = width_of(words, font=font)
        if words == "sixty":
            content.append(rule(x, 247, x + width, 247))
        x += width + width_of(" ")
    assert "\nPay **the fare** within ~~sixty~~ *ten* days.\n" in markdown(content)


def test_a_link_whose_address_is_not_printed():
    left, right = 60 + width_of("See the "), 60 + width_of("See the winter timetable")
    action = Dictionary(S=Name.URI, URI="https://ferry.example/winter")
    link = {"Subtype": Name.Link, "A": action, "Rect": [left, HEIGHT - 253, right, HEIGHT - 241]}
    written = markdown([text(60, 250, "See the winter timetable, or ask.")], annotations=[link])
    assert "See the [winter timetable](https://ferry.example/winter), or ask." in written


def test_drawn_check_boxes():
    content = []
    for y, label, is_marked in [(250, "The boat is insured", True), (272, "Gas is carried", False)]:
        content += [f"q 0.8 w 60 {HEIGHT - y - 1} 9 9 re S Q\n", text(76, y, label)]
        if is_marked:
            content += [rule(61, y - 7, 68, y), rule(61, y, 68, y - 7)]
    assert "- [x] The boat is insured\n\n- [ ] Gas is carried\n" in markdown(content)


def test_a_stacked_fraction():
    content = [text(190, 264, "Load factor ="), text(262, 256, "tickets sold"), rule(257, 260.5, 317, 260.5)]
    content += [text(259, 272, "seats offered"), text(322, 264, "× 100"), *paragraph(60, 310, " ".join(SENTENCES[3:]))]
    formula = r"\text{Load factor} = \frac{\text{tickets sold}}{\text{seats offered}} × 100"
    assert f"```math\n{formula}\n```" in markdown(content)


def test_indented_labels():
    rows = [["Assets", "2024", "2023"], ["Current:", "", ""], ["    Cash", "70", "35"], ["    Stock", "90", "45"]]
    written = markdown(table(60, 250, [*rows, ["Total", "160", "80"]], [160, 90, 90], "book"))
    assert "| &emsp;Stock | 90 | 45 |\n| Total | 160 | 80 |" in written


def test_a_compound_keeps_its_hyphen_if_another_paragraph_prints_it_whole():
    lines = [f"{SENTENCES[0]} It asked for a new log-", "likelihood test, and for the mainte-"]
    content = [text(60, 250, lines[0]), text(60, 263, f"{lines[1][:-7]}{SENTENCES[0][4:64]} mainte-")]
    content += [text(60, 276, "nance of the boats."), text(60, 320, "The log-likelihood was low.")]
    written = markdown(content)
    assert "a new log-likelihood test" in written
    assert "maintenance of the boats" in written


@pytest.mark.parametrize("total", [[], [["Total", "", "160"]]], ids=["without a total", "with one"])
def test_four_invoices_in_one_file_keep_their_titles_and_their_own_tables(total):
    def invoice(number):
        rows = [["Item", "Count", "Amount"], ["Berth", str(number % 100), "70"], ["Pilot", "1", "90"], *total]
        return [text(60, 60, f"Invoice {number}", 14, "B"), *table(60, 100, rows, [160, 90, 90], "grid")]

    pages = pages_of(drawn(*map(invoice, range(1001, 1005))), count=4)
    assert all(f"Invoice {number}" in markdown_of(pages) for number in range(1001, 1005))
    assert list(files_of("tables", pages, "a")) == [f"a-page-{page}-table-1.csv" for page in range(1, 5)]


def report(**page_keys):
    """Its figure is twice as wide as high, and grows darker towards its right."""
    shades = Image.linear_gradient("L").rotate(-90).resize((400, 200))
    figure = [picture(140, 260, 300, 150), box(140, 260, 300, 4, 0), text(140, 430, "Figure 1: Depth of the channel")]
    return drawn([*PROSE, *figure, *MORE_PROSE], image=shades, **page_keys)


@pytest.fixture
def run(tmp_path, sail):
    def run(**options):
        options = {"markdown": tmp_path / "md", "ocr": "never", "workers": 1} | options
        return sail_pdf.write_pages(tmp_path / "pdfs", tmp_path / "pages", spark=sail, **options)

    return run


def test_figures_are_pictures_beside_the_markdown_while_they_are_asked_for(run, tmp_path):
    save(tmp_path / "pdfs/2024/the report.pdf", report())
    save(tmp_path / "pdfs/2024/sideways.pdf", report(Rotate=90))
    folder = tmp_path / "md/2024"
    run(figures=True)
    link = "![Figure 1: Depth of the channel](the%20report-page-1-figure-1.png)"
    assert f"{link}\n\nFigure 1: Depth of the channel\n" in (folder / "the report.md").read_text()
    for name in ("the report", "sideways"):
        shades = np.array(Image.open(io.BytesIO((folder / f"{name}-page-1-figure-1.png").read_bytes())).convert("L"))
        height, width = shades.shape
        assert width / height == pytest.approx(2, abs=0.1)
        assert shades[height // 2, width // 10] > 200 > 50 > shades[height // 2, -width // 10]

    run()
    assert sorted(file.name for file in folder.iterdir()) == ["sideways.md", "the report.md"]
    assert "![" not in (folder / "the report.md").read_text()


def test_a_figure_waits_for_its_pdf_and_outlives_it(run, tmp_path):
    pdf = save(tmp_path / "pdfs/report.pdf", report())
    save(tmp_path / "pdfs/note.pdf", drawn(PROSE))
    run()
    pdf.rename(tmp_path / "away.pdf")
    assert any("Figures not drawn" in notice for notice in run(figures=True).notices)
    assert "![" not in (tmp_path / "md/report.md").read_text()

    (tmp_path / "away.pdf").rename(pdf)
    run(figures=True)
    pdf.unlink()
    (tmp_path / "md/report.md").unlink()
    run(figures=True)
    assert "(report-page-1-figure-1.png)" in (tmp_path / "md/report.md").read_text()
    assert (tmp_path / "md/report-page-1-figure-1.png").exists()


def test_figures_need_markdown(run):
    with pytest.raises(sail_pdf.Error, match="--figures needs --markdown"):
        run(figures=True, markdown=None)


def test_the_figures_of_a_locked_file_are_drawn_with_its_password_and_are_private(run, tmp_path):
    (tmp_path / "pdfs").mkdir()
    with pikepdf.open(io.BytesIO(report())) as pdf:
        pdf.save(tmp_path / "pdfs/report.pdf", encryption=pikepdf.Encryption(user="sesame", owner="owner"))
    run(figures=True, password="sesame")
    mode = (tmp_path / "md/report-page-1-figure-1.png").stat().st_mode & 0o777
    assert mode == 0o600 or sys.platform == "win32"


def test_figures_that_are_read_as_pictures_get_no_exports_of_their_own(run, tmp_path):
    save(tmp_path / "pdfs/report.pdf", report())
    options = {"markdown": tmp_path / "pdfs", "figures": True, "pictures": True}
    run(**options)
    assert any("--exclude" in notice for notice in run(**options).notices)
    names = sorted(file.name for file in (tmp_path / "pdfs").iterdir())
    assert names == ["report-page-1-figure-1.png", "report.md", "report.pdf"]

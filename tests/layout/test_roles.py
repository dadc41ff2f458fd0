"""Headings, margins and the other kinds of block, which need the whole document."""

from dataclasses import replace

import pyarrow.parquet as pq
import pytest

import sail_pdf
from drawn import SENTENCES, drawn, paragraph, picture, reading, scanned, table, text
from sail_pdf.layout.kinds import TEXT_KINDS, kind_of
from sail_pdf.pages.roles.document import with_roles
from support import LIGHT, rows_of, save

PROSE = " ".join(SENTENCES[:4])
TITLES = [("1 Fares", 15), ("1.1 Children", 12), ("1.2 Dogs and bicycles", 12), ("2 Repairs", 15), ("Outlook", 15)]


def page(number, title, size):
    return [
        text(60, 40, "Harbour board, annual report", 9),
        text(60, 120, title, size, "B"),
        *paragraph(60, 145, PROSE),
        text(290, 810, str(number), 9),
    ]


@pytest.fixture
def report(tmp_path):
    return save(tmp_path / "report.pdf", drawn(*(page(n, *title) for n, title in enumerate(TITLES, 1))))


def blocks_in(table):
    return [row["blocks"] for row in rows_of(table)]


def test_levels_and_margins_agree_however_the_run_went(report, tmp_path, sail):
    sail_pdf.write_pages(report, tmp_path / "one", workers=1, spark=sail)
    expected = blocks_in(tmp_path / "one")
    assert [[block["kind"] for block in blocks] for blocks in expected] == [
        ["margin", "heading", "paragraph", "margin"]
    ] * 5
    assert [blocks[1]["level"] for blocks in expected] == [1, 2, 2, 1, 1]

    sail_pdf.write_pages(report, tmp_path / "three", workers=3, spark=sail)
    assert blocks_in(tmp_path / "three") == expected

    for part in (tmp_path / "three").glob("*.parquet"):  # as if it had stopped with each page judged alone
        rows = pq.read_table(part)
        kept = [row for row in rows.to_pylist() if row["page"] in (2, 3)]
        for row in kept:
            row["blocks"] = [block._asdict() for block in reading(report.read_bytes(), number=row["page"]).blocks]
            assert row["blocks"] != expected[row["page"] - 1]
        pq.write_table(type(rows).from_pylist(kept, rows.schema), part)
    assert sail_pdf.write_pages(report, tmp_path / "three", spark=sail).pages_read == 3
    assert blocks_in(tmp_path / "three") == expected


def test_the_kinds_of_block_on_a_page():
    content = [
        text(60, 70, "The winter timetable:", 16, "B"),
        text(60, 89, "what will change", 16, "B"),
        *paragraph(60, 120, PROSE),
        text(70, 190, "- The early boat stays"),
        text(90, 204, "\u2022 except on Sundays"),
        text(70, 218, "- The late boat goes"),
        text(60, 250, "Figure 1: Boats in a week"),
        text(60, 285, "for boat in boats:", font="M"),
        text(84, 297, "print(boat)", font="M"),
        *paragraph(60, 330, PROSE),
        text(60, 740, "* As the board agreed in May.", 8),
    ]
    blocks = reading(drawn(content)).blocks
    assert [(block.kind, block.level) for block in blocks] == [
        ("heading", 1),
        ("paragraph", None),
        *(("item", level) for level in (1, 2, 1)),
        *((kind, None) for kind in ("caption", "code", "paragraph", "footnote")),
    ]
    assert blocks[6].text == "for boat in boats:\n    print(boat)"


def test_a_scan_shows_its_headings_by_size_and_weight():
    content = [text(60, 80, "Annual report", 20), *paragraph(60, 110, PROSE)]
    content += [text(60, 190, "Repairs to the slipway", 10, "B"), *paragraph(60, 208, PROSE)]
    blocks = reading(scanned(drawn(content)), "auto").blocks
    assert [(block.text, block.level) for block in blocks if block.kind == "heading"] == [
        ("Annual report", 1),
        ("Repairs to the slipway", 2),
    ]


def test_a_caption_is_not_read_into_the_text_beside_it():
    content = [*paragraph(60, 100, " ".join(SENTENCES), 280), picture(380, 90, 150, 50), text(380, 152, "The quay", 8)]
    blocks = reading(drawn(content, image=LIGHT)).blocks
    assert [block.text for block in blocks if block.kind == "caption"] == ["The quay"]
    assert " ".join(block.text for block in blocks if block.kind == "paragraph").split() == " ".join(SENTENCES).split()


def test_pages_that_have_nothing_else_keep_the_line_that_they_repeat(tmp_path, sail):
    tickets = save(tmp_path / "tickets.pdf", drawn(*([text(60, 40, f"Admit one, ticket {n}")] for n in (1, 2, 3))))
    sail_pdf.write_pages(tickets, tmp_path / "pages", spark=sail)
    assert [blocks[0]["kind"] for blocks in blocks_in(tmp_path / "pages")] == ["paragraph"] * 3


def settled(*contents):
    """The pages of a document with their final blocks, which settling them again must not change."""
    data = drawn(*contents)
    pages = [reading(data, number=number) for number in range(1, len(contents) + 1)]
    pages = [replace(page, blocks=blocks) for page, blocks in zip(pages, with_roles(pages), strict=True)]
    assert with_roles(pages) == [page.blocks for page in pages]
    return pages


@pytest.mark.parametrize("size, font", [(18, "B"), (10, "B"), (10, "F")])
def test_invoices_that_count_up_keep_their_titles(size, font):
    titles = [f"Invoice {number}" for number in range(1001, 1005)]
    pages = settled(*([text(60, 50, title, size, font), *paragraph(60, 90, PROSE)] for title in titles))
    assert [page.blocks[0].text for page in pages] == titles
    assert "margin" not in {block.kind for page in pages for block in page.blocks}


def test_a_running_head_with_the_number_of_its_page_is_a_margin():
    pages = settled(*([text(60, 40, f"Annual report {n}", 9), *paragraph(60, 90, PROSE)] for n in range(3, 7)))
    assert [page.blocks[0].kind for page in pages] == ["margin"] * 4


@pytest.mark.parametrize("note", ["$ in millions", "(In thousands, except per share data)", "EUR million"])
def test_a_note_of_scale_is_no_margin_though_every_page_has_it(note):
    rows = [["", "2023", "2022"], ["Revenue", "46,298", "51,761"], ["Cost of sales", "36,386", "40,121"]]
    pages = settled(*[[text(60, 40, note, 9), *table(60, 70, rows, [300, 90, 90])]] * 4)
    assert all(note in " ".join(block.text for block in page.blocks if block.kind != "margin") for page in pages)


@pytest.mark.parametrize(
    "content",
    [
        [text(200, 300, "Harbour dues", 20)],
        [*paragraph(60, 90, PROSE), text(60, 170, "Shares held:"), text(60, 190, "250")],
    ],
    ids=["a title alone", "a value under its label"],
)
def test_what_is_no_margin(content):
    assert "margin" not in {block.kind for block in reading(drawn(content)).blocks}


def test_rows_from_before_the_model_keep_their_kinds():
    pages = settled(*(page(number, *title) for number, title in enumerate(TITLES, 1)))
    older = [replace(page, blocks=[block._replace(style="") for block in page.blocks]) for page in pages]
    assert [[block.kind for block in blocks] for blocks in with_roles(older)] == [
        ["margin", "heading", "paragraph", "margin"]
    ] * len(TITLES)


def test_a_line_that_is_alone_on_its_page_and_not_repeated_is_no_margin():
    first, *_ = settled([text(30, 40, "The bill is overdue")], paragraph(60, 100, " ".join(SENTENCES), 400))
    assert first.blocks[0].kind != "margin"


def test_the_foot_of_a_spread_is_a_margin():
    prose = [line for x in (40, 320) for line in paragraph(x, 80, " ".join(SENTENCES * 4), 235)]
    foot = [(40, "208"), (150, "The harbour board"), (360, "Annual report"), (540, "209")]
    row = reading(drawn([*prose, *(text(x, 815, words, 8) for x, words in foot)]))
    assert {block.kind for block in row.blocks if block.y > 800} == {"margin"}


def test_a_line_that_may_be_a_heading_is_not_left_out_as_a_margin():
    votes = dict.fromkeys(TEXT_KINDS, 0.0) | {"margin": 0.7}
    assert kind_of("NET INCOME", votes | {"heading": 0.3}) == "paragraph"
    assert kind_of("NET INCOME", votes | {"paragraph": 0.3}) == "margin"

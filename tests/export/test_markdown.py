"""Markdown and CSV from blocks, checked by parsing them again."""

import csv
import io
import random
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from sail_pdf.export.markdown import as_markdown
from sail_pdf.export.tables import as_csv
from sail_pdf.pages.flow import flow_of
from sail_pdf.pages.types import Block, Cell

HOSTILE = r"""# ## > - + * ** _x_ __ ` ``` ~~~ ~~x~~ <b> </td> <script> <!-- --> &amp; &#60; [a](b) ![a](b) [a]:
[^1] [ ] ] ( <http://a.b> | \| \ === --- *** 1. 2) -40 +5 : :-: a_b Word Fee 3.5 ! $x$""".split()  # noqa: SIM905


def block(kind, text, level=None, cells=None, y=100):
    return Block(kind, level, text, 50, y, 400, 20, cells, None if cells else 10, "")


def grid(rows, header=True):
    cells = [Cell(r, c, 1, 1, header and not r, text) for r, row in enumerate(rows) for c, text in enumerate(row)]
    return block("table", "\n".join(map(" ".join, rows)), cells=cells)


def markdown(*pages):
    return as_markdown(flow_of(enumerate(pages, 1)))


class Parsed(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.words = [], []
        self.feed(MarkdownIt().enable(["table", "strikethrough"]).render(text))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.words += data.split()


@pytest.mark.parametrize("seed", range(300))
def test_parsed_again_it_gives_the_words_of_its_blocks_and_no_markup_of_theirs(seed):
    chance = random.Random(seed)

    def words(lines=1):
        return "\n".join(" ".join(chance.choices(HOSTILE, k=chance.randint(1, 4))) for _ in range(lines))

    spanning = [Cell(0, 0, 1, 2, True, words()), Cell(1, 0, 1, 1, False, words()), Cell(1, 1, 1, 1, False, words())]
    blocks = [
        block("heading", words(), 2),
        *(block(kind, words(2)) for kind in ("paragraph", "caption", "footnote", "code", "figure", "contents")),
        block("item", "• " + words(2), 1),
        grid([[words(), words()], [words(), words()]]),
        block("table", " ".join(cell.text for cell in spanning), cells=spanning),
    ]
    chance.shuffle(blocks)
    parsed = Parsed(markdown(blocks))
    assert "".join(parsed.words) == "".join(word for own in blocks for word in own.text.lstrip("•").split())
    assert set(parsed.tags) <= {"h2", "p", "br", "pre", "code", "ul", "li", "table", "thead", "tbody", "tr", "th", "td"}
    assert [parsed.tags.count(tag) for tag in ("h2", "li", "code", "table", "td", "th")] == [1, 1, 1, 2, 4, 3]


def test_an_address_is_not_left_for_a_viewer_to_link():
    assert r"https\://a.example www\.a.example me\@a.example" in markdown(
        [block("paragraph", "https://a.example www.a.example me@a.example")]
    )


def test_a_paragraph_runs_on_past_margins_and_footnotes():
    first = [
        block("paragraph", "The boats of the northern\nquay will be re-\npaired before"),
        block("footnote", "¹ Or sold."),
    ]
    second = [block("margin", "Annual report"), block("paragraph", "the winter.")]
    assert markdown([*first, block("margin", "1")], second) == (
        "<!-- page 1 -->\n\n"
        "The boats of the northern quay will be repaired before <!-- page 2 --> the winter.\n\n"
        "¹ Or sold.\n"
    )


@pytest.mark.parametrize("repeats_header", [True, False])
def test_a_table_over_two_pages_is_one(repeats_header):
    rest = grid([["Route", "Fare"]] * repeats_header + [["Sands", "90"]], repeats_header)
    written = markdown([grid([["Route", "Fare"], ["Point", "70"]]), block("margin", "1")], [rest])
    assert "| Route | Fare |\n| --- | --- |\n| Point | 70 |\n| Sands | 90 |\n" in written
    assert written.count("Route") == 1
    assert "<!-- page 2 -->" in written


def test_another_header_begins_another_table():
    written = markdown([grid([["Route", "Fare"], ["Point", "70"]])], [grid([["Post", "Pay"], ["Clerk", "9"]])])
    assert Parsed(written).tags.count("table") == 2


def test_csv_keeps_numbers_and_runs_no_formula():
    texts = ["-40", "−1,250.50", "+3%", "=SUM(A1)", "-2+3", "@cmd", "+A1", 'Größe, "groß"']
    data = as_csv(grid([texts]).cells)
    assert data.startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(io.StringIO(data.decode("utf-8-sig")))) == [
        ["-40", "-1,250.50", "+3%", "'=SUM(A1)", "'-2+3", "'@cmd", "'+A1", 'Größe, "groß"']
    ]

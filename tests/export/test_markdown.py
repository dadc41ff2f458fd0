"""Markdown and CSV from blocks, checked by parsing them again."""

import csv
import io
import random
from html.parser import HTMLParser

import cmarkgfm
import pytest
from markdown_it import MarkdownIt

from sail_pdf.export.files import files_of
from sail_pdf.export.markdown import markdown_of
from sail_pdf.pages.types import Block, Cell, Page, Word

HOSTILE = r"""# ## > - + * ** _x_ __ ` ``` ~~~ ~~x~~ <b> </td> <script> <!-- --> &amp; &#60; [a](b) ![a](b) [a]: [x]
[^1] [ ] ] ( <http://a.b> | \| \ === --- *** 1. 2) -40 +5 : :-: a_b Word Fee 3.5 ! $x$ me@a.example www.a.example
https://a.example (so) end. wow! "this",""".split()  # noqa: SIM905
ADDRESS = "https://ferry.example/a_(b)?c=1&amp;d=*"
TAGS = {"bold": "strong", "italic": "em", "struck": "del", "raised": "sup", "lowered": "sub"}


def github(markdown):
    return cmarkgfm.github_flavored_markdown_to_html(markdown, cmarkgfm.Options.CMARK_OPT_UNSAFE)


def markdown_it(markdown):
    return (
        MarkdownIt()
        .enable(["table", "strikethrough"])
        .render(markdown)
        .replace("<s>", "<del>")
        .replace("</s>", "</del>")
    )


class Sheet:
    """Makes a page block by block. `look` gives each word's style and link."""

    def __init__(self, number=1, look=lambda word: (None, None), status="ok"):
        self.number, self.look, self.status = number, look, status
        self.words, self.blocks = [], []

    def indices(self, text):
        start = len(self.words)
        self.words += [Word(word, 1, None, 0, 0, 0, 0, 0, *self.look(word)) for word in text.split()]
        return list(range(start, len(self.words)))

    def add(self, kind, text, level=None, y=100):
        self.blocks.append(Block(kind, level, text, 50, y, 400, 20, None, 10, "", self.indices(text)))
        return self

    def table(self, rows, header=True):
        """A cell that is None is spanned by the one to its left, and two spaces before a label are an indent."""
        cells = []
        for row, texts in enumerate(rows):
            for column, text in enumerate(texts):
                if text is not None:
                    span = 1 + texts[column + 1 : column + 2].count(None)
                    box, indent = (50 + 100 * column, 100 + 20 * row, 90, 10), (len(text) - len(text.lstrip())) // 2
                    place = row, column, 1, span, header and not row
                    cells.append(Cell(*place, text.strip(), *box, None, self.indices(text), indent))
        text, words = " ".join(cell.text for cell in cells), [word for cell in cells for word in cell.words]
        self.blocks.append(Block("table", None, text, 50, 100, 400, 650, cells, None, None, words))
        return self

    @property
    def page(self):
        return Page(page=self.number, status=self.status, width=595, height=842, words=self.words, blocks=self.blocks)


def markdown(*sheets):
    return markdown_of(sheet.page for sheet in sheets)


def body(sheet):
    return markdown(sheet).removeprefix("<!-- page 1 -->\n\n").removesuffix("\n")


def looking(**looks):
    found = {word: look for look, words in looks.items() for word in words.split()}
    return lambda word: (found.get(word, "").replace("_", " ") or None, None)


def linking(words, address):
    return lambda word: (None, address if word in words.split() else None)


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.open, self.addresses = [], [], set()
        self.signs = []  # each printed character, and the tags that it stands in
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.open.append(tag)
        self.addresses.update(value for name, value in attributes if name == "href")

    def handle_endtag(self, tag):
        self.open.remove(tag)

    def handle_data(self, data):
        self.signs += [(sign, set(self.open)) for sign in data if not sign.isspace()]

    @property
    def text(self):
        return "".join(sign for sign, _ in self.signs)


def random_look(chance):
    def look(word):
        if chance.random() < 0.6:
            look.last = " ".join(chance.sample(list(TAGS), chance.randint(0, 2))), chance.choice([None, None, ADDRESS])
        return look.last

    look.last = None, None
    return look


@pytest.mark.parametrize("render", [github, markdown_it])
@pytest.mark.parametrize("is_styled", [False, True], ids=["plain", "styled"])
def test_parsed_again_it_gives_the_words_of_its_blocks_and_no_markup_of_theirs(render, is_styled):
    for seed in range(150):
        chance = random.Random(seed)

        def words(lines=1, chance=chance):
            return "\n".join(" ".join(chance.choices(HOSTILE, k=chance.randint(1, 4))) for _ in range(lines))

        sheet = Sheet(look=random_look(chance)) if is_styled else Sheet()
        sheet.add("heading", words(), 2).add("item", "• " + words(2), 1)
        sheet.blocks.append(Sheet().add("code", words(2)).blocks[0]._replace(words=None))
        for kind in ("paragraph", "caption", "footnote", "figure", "contents"):
            sheet.add(kind, words(2))
        sheet.add("formula", "x<b>``` </code>[a](b)")
        sheet.table([[words(), words()], [words(), words()]]).table([[words(), None], [words(), words()]])
        chance.shuffle(sheet.blocks)
        parsed = Parsed(render(markdown(sheet)))
        printed = "".join(word for block in sheet.blocks for word in block.text.lstrip("•").split())
        assert parsed.text == printed, seed
        blocks = {"h2", "p", "br", "pre", "code", "ul", "li", "table", "thead", "tbody", "tr", "th", "td"}
        assert set(parsed.tags) <= (blocks | {"a", *TAGS.values()} if is_styled else blocks), seed
        assert [parsed.tags.count(tag) for tag in ("h2", "li", "code", "table", "td", "th")] == [1, 1, 2, 2, 4, 3], seed
        assert parsed.addresses <= {ADDRESS}, seed


@pytest.mark.parametrize("render", [github, markdown_it])
@pytest.mark.parametrize("space", [" ", ""], ids=["spaced", "unspaced"])
def test_parsed_again_each_word_has_its_own_style(render, space):
    for seed in range(300):
        chance = random.Random(seed)
        words = chance.choices([word for word in HOSTILE if "-" not in word], k=8)
        sheet = Sheet(look=random_look(chance)).add("paragraph", " ".join(words))
        sheet.blocks[0] = sheet.blocks[0]._replace(text=space.join(words))
        expected = [(sign, word) for word in sheet.words for sign in word.text]
        for (sign, tags), (printed, word) in zip(Parsed(render(markdown(sheet))).signs, expected, strict=True):
            wanted = {"p", *(TAGS[style] for style in (word.style or "").split()), *(["a"] if word.link else [])}
            assert sign == printed, seed
            assert tags == wanted or (sign in ".,;:" and tags < wanted), seed


def test_styles_are_written_as_a_person_would():
    look = looking(bold="Note: pay", bold_italic="now", struck="sixty", italic="Hamlet", raised="a", italic_math="x")
    sheet = Sheet(look=look).add("paragraph", "Note: pay now for Hamlet a within sixty fourteen days, or x")
    assert body(sheet) == "**Note: pay *now*** for *Hamlet* <sup>a</sup> within ~~sixty~~ fourteen days, or x"


def test_punctuation_is_emphasised_only_with_a_whole_sentence():
    sheet = Sheet(look=looking(bold="Tuesday, Friday. Be early."))
    sheet.add("paragraph", "On Tuesday, not on Friday. So? Be early.")
    assert body(sheet) == "On **Tuesday**, not on **Friday**. So? **Be early.**"


def test_a_style_follows_a_word_that_a_line_or_a_page_splits():
    first, second = (Sheet(number, looking(struck="re- paired pain- ted")) for number in (1, 2))
    first.add("paragraph", "The boats of the northern quay will be re-\npaired and pain-")
    first.blocks[0] = first.blocks[0]._replace(text="The boats of the northern quay will be repaired\nand pain-")
    second.add("paragraph", "ted before the winter.")
    assert "be ~~repaired~~ and ~~painted~~ <!-- page 2 --> before the" in markdown(first, second)


def test_headings_and_headers_are_not_made_bold_twice():
    sheet = Sheet(look=looking(bold="Fares Route Fare Total", struck="old"))
    sheet.add("heading", "Fares old", 1).table([["Route", "Fare"], ["Total", "70"]])
    assert body(sheet) == "# Fares ~~old~~\n\n| Route | Fare |\n| --- | --- |\n| **Total** | 70 |"


def test_a_link_keeps_its_words_and_leaves_the_comma_out():
    sheet = Sheet(look=linking("winter timetable,", "https://ferry.example/a b"))
    assert body(sheet.add("paragraph", "See the winter timetable, page 2")) == (
        "See the [winter timetable](https://ferry.example/a%20b), page 2"
    )


@pytest.mark.parametrize("address", ["javascript:alert(1)", "file:///etc/passwd", "data:text/html,a", "#page=2"])
def test_only_links_to_the_web_and_to_people_are_kept(address):
    assert body(Sheet(look=linking("here", address)).add("paragraph", "Click here")) == "Click here"


def test_github_links_no_address_that_is_only_printed():
    text = "https://a.example www.a.example jane@example.com mailto:jane.@example.com"
    sheet = Sheet().add("heading", text, 1).add("paragraph", text).table([["A", "B"], [text, "1"]])
    assert "<a" in github(text)
    assert "<a" not in github(markdown(sheet))


def test_prices_stay_plain_and_what_looks_like_mathematics_is_escaped():
    assert body(Sheet().add("paragraph", "From $5 to $10")) == "From $5 to $10"
    assert body(Sheet().add("paragraph", "Set $x$ to 1")) == r"Set \$x$ to 1"


def test_check_boxes_that_begin_lines_are_a_task_list():
    sheet = Sheet().add("item", "☒ The boat is\ninsured\n☐ Gas is carried", 1).add("paragraph", "☐ Yes ☒ No")
    assert body(sheet) == "- [x] The boat is insured\n\n- [ ] Gas is carried\n\n☐ Yes ☒ No"
    assert github(markdown(sheet)).count('type="checkbox"') == 2


def test_a_number_that_markdown_would_change_stays_text():
    sheet = (
        Sheet().add("item", "1. One", 1).add("item", "• Within", 2).add("item", "2. Two", 1).add("item", "7. Seven", 1)
    )
    assert body(sheet).split("\n\n") == ["1. One", "   - Within", "2. Two", r"- 7\. Seven"]


@pytest.mark.parametrize(
    ("text", "is_reflowed"),
    [
        ("Marlow Bakery Ltd\n14 Quay Street", False),
        ("Date: 1 May\nSubject: The repairs to the northern slipway.", False),
        ("The repairs to the slipway will begin in\nMarch, when the divers can work.", True),
        ("A narrow column\nof prose in\nHolmhaven", True),
    ],
)
def test_lines_that_were_ended_on_purpose_stay_lines(text, is_reflowed):
    assert body(Sheet().add("paragraph", text)) == text.replace("\n", " " if is_reflowed else "\\\n")


def test_a_formula_is_a_block_of_mathematics():
    sheet = Sheet().add("formula", "Load = \\frac{tickets sold}{seats} × 100%\nx_{i}^{2}")
    assert body(sheet) == "```math\nLoad = \\frac{\\text{tickets sold}}{seats} × 100\\% \\\\\nx_{i}^{2}\n```"


def test_a_figure_is_linked_with_the_nearer_caption():
    sheet = Sheet().add("caption", "Figure 1: Far", y=10).add("figure", "").add("caption", "Figure 2: [Near]", y=125)
    assert "<!-- figure -->" in markdown(sheet)
    written = markdown_of([sheet.page], lambda page, figure: "my report (1).png")
    assert '<img src="my%20report%20%281%29.png" alt="Figure 2: [Near]" />' in github(written)


@pytest.mark.parametrize("title", [["Assets", "2024"], ["Assets", None]], ids=["pipes", "html"])
def test_labels_keep_their_indentation(title):
    sheet = Sheet().table([title, ["Current:", ""], ["  Cash", "70"], ["    Total", "70"]])
    assert [github(markdown(sheet)).count(label) for label in (">\u2003Cash", ">&emsp;Cash")].count(1) == 1
    assert "&emsp;&emsp;Total" in markdown(sheet)
    assert csv_rows(sheet)[2] == ["Cash", "70"]


def test_a_page_that_was_not_read_says_so():
    assert markdown(Sheet(1).add("paragraph", "Read."), Sheet(2, status="skipped")).endswith(
        "Read.\n\n<!-- page 2 --> <!-- status: skipped -->\n"
    )
    first = Sheet(1).add("paragraph", "The boats of the northern\nquay will be")
    second = Sheet(2, status="unreadable").add("paragraph", "repaired.")
    assert "will be <!-- page 2 --> <!-- status: unreadable --> repaired." in markdown(first, second)


def test_no_sentence_runs_on_past_a_page_that_was_not_read():
    first = Sheet(1).add("paragraph", "The boats of the northern\nquay will be")
    written = markdown(first, Sheet(2, status="error"), Sheet(3).add("paragraph", "sold."))
    assert "will be\n\n<!-- page 2 --> <!-- status: error -->\n\n<!-- page 3 -->\n\nsold." in written


def test_what_is_struck_out_in_a_typewritten_text_is_marked_too():
    sheet = Sheet(look=looking(struck="sixty")).add("code", "Pay within sixty\nten days")
    assert body(sheet) == "Pay within ~~sixty~~\\\nten days"


def test_a_paragraph_runs_on_past_margins_and_footnotes():
    first = Sheet().add("paragraph", "The boats of the northern\nquay will be re-\npaired before")
    first.add("footnote", "¹ Or sold.").add("margin", "1")
    second = Sheet(2).add("margin", "Annual report").add("paragraph", "the winter.")
    assert markdown(first, second) == (
        "<!-- page 1 -->\n\n"
        "The boats of the northern quay will be repaired before <!-- page 2 --> the winter.\n\n"
        "¹ Or sold.\n"
    )


@pytest.mark.parametrize("repeats_header", [True, False])
def test_a_table_over_two_pages_is_one(repeats_header):
    header = [["Route", "Fare"]]
    rest = Sheet(2, looking(bold="Sands")).table([*(header if repeats_header else []), ["Sands", "90"]], repeats_header)
    written = markdown(Sheet().table([*header, ["Point", "70"]]).add("margin", "1"), rest)
    assert "| Route | Fare |\n| --- | --- |\n| Point | 70 |\n| **Sands** | 90 |\n" in written
    assert written.count("Route") == 1
    assert "<!-- page 2 -->" in written


def test_another_header_begins_another_table():
    first, second = (
        Sheet().table([["Route", "Fare"], ["Point", "70"]]),
        Sheet(2).table([["Post", "Pay"], ["Clerk", "9"]]),
    )
    assert Parsed(github(markdown(first, second))).tags.count("table") == 2


def csv_rows(sheet):
    (data,) = files_of("tables", [sheet.page], "a").values()
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))


def test_csv_keeps_numbers_and_runs_no_formula():
    texts = ["-40", "−1,250.50", "+3%", "=SUM(A1)", "-2+3", "@cmd", "+A1", 'Größe, "groß"']
    assert csv_rows(Sheet().table([texts])) == [
        ["-40", "-1,250.50", "+3%", "'=SUM(A1)", "'-2+3", "'@cmd", "'+A1", 'Größe, "groß"']
    ]


def test_csv_marks_a_price_that_is_struck_out():
    sheet = Sheet(look=looking(struck="90", bold="75")).table([["Route", "Fare"], ["Sands", "90 75"]])
    assert csv_rows(sheet)[1] == ["Sands", "~~90~~ 75"]

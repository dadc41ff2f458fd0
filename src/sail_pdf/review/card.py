"""One page of the report: its picture beside its text."""

import itertools
import statistics
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from PIL import Image

from sail_pdf.core.inputs import InputFile
from sail_pdf.documents.opening import Row, failure_of
from sail_pdf.export.tables import html_table
from sail_pdf.layout.text import count_letters, unspaced
from sail_pdf.pages.types import Block, Page, Word
from sail_pdf.viewer.picture import page_as_read, picture_url, shares_of, upright_picture, upright_size
from sail_pdf.viewer.scores import SURE, grade

PIXELS, MOST_PIXELS = 2e6, 30e6
LEGIBLE_HEIGHT = 13  # pixels of a word's ink
SHORT_WORD = 2  # letters; such a word may be narrower than it is high, and so hides the size of its type
BYTES_PER_PIXEL = 0.15  # enough for dense print. Noise would take more, and its picture is shrunk

CARD = """
<article tabindex="0" data-name="{name}">
  <header>
    <h3 title="{path}"><bdi>{name}</bdi> <small>page {page}</small></h3>
    <b class="{grade}">{verdict}</b> <output></output>{notes}
  </header>
  <div class="pane"><figure style="aspect-ratio: {width:.2f} / {height:.2f}">{image}</figure></div>
  <div class="pane text" tabindex="-1">{words}</div>
</article>"""


class ShownLine(NamedTuple):
    words: list[Word]
    html: str


def verdict(status: str | None, confidence: float | None) -> str:
    if status != "ok":
        return str(status)
    return "typed" if confidence is None else f"{confidence:.3f}"


def score_of(word: Word) -> float:
    return 1 if word.score is None else word.score


def pixels_for(page: Page) -> float:
    """Choose so many pixels that the page's small print is legible, the doubtful words above all."""
    words = [word for word in page.words or () if len(word.text) > SHORT_WORD]
    doubtful = [word for word in words if score_of(word) < SURE]
    sizes = [statistics.median(min(word.width, word.height) for word in some) for some in (words, doubtful) if some]
    if not sizes:
        return PIXELS
    width, height = upright_size(page)
    pixels_per_point = LEGIBLE_HEIGHT / max(1, min(sizes))
    return min(max(width * height * pixels_per_point**2, PIXELS), MOST_PIXELS)


def place_of(part: Word | Block, page: Page) -> str:
    """Give its box in ten thousandths of the upright page."""
    return " ".join(f"{10_000 * share:.0f}" for share in shares_of(part, page) or ())


def lines_of(page: Page) -> Iterator[ShownLine]:
    """Give the page's lines. The report's script draws a box for each word from its data-word."""
    for _, grouped in itertools.groupby(page.words or (), key=lambda word: word.line):
        words, html, before = list(grouped), "", ""
        for word in words:
            if before and not unspaced(before, word.text, page.text or ""):
                html += " "
            score = score_of(word)
            marking = "" if score >= SURE else f' class="{grade(score)}"'
            html += f'<span{marking} data-word="{place_of(word, page)} {score:.3f}">{escape(word.text)}</span>'
            before = word.text
        yield ShownLine(words, f"<p>{html}</p>")


def words_html(page: Page) -> str:
    """Gather the lines into their numbered blocks. Format 2 lists no words for a block, so its letters count."""
    lines, html, owed = lines_of(page), "", 0
    for number, block in enumerate(page.blocks or (), 1):
        label = escape(f"{number} {block.kind} {block.level or ''}".strip())
        html += f'<div data-block="{place_of(block, page)}" data-label="{label}">'
        owed += count_letters(block.text) if block.words is None else len(block.words)
        while owed > 0 and (line := next(lines, None)):
            owed -= sum(count_letters(word.text) for word in line.words) if block.words is None else len(line.words)
            html += line.html
        if block.cells:
            html += html_table(block.cells)
        html += "</div>"
    html += "".join(line.html for line in lines)
    return html or '<p class="note">No line was read with enough confidence to keep.</p>'


def card_html(page: Page, name: str, picture: Image.Image | None, notes: Sequence[str] = ()) -> str:
    image = ""
    if picture:
        url = picture_url(picture, round(BYTES_PER_PIXEL * pixels_for(page)))
        image = f'<img alt="Page {page.page} of {escape(name)}" src="{url}">'
    width, height = upright_size(page)
    confidence = 1 if page.confidence is None else page.confidence
    return CARD.format(
        name=escape(name),
        path=escape(page.path or ""),
        page=page.page,
        grade=grade(confidence if page.status == "ok" else 0),
        verdict=escape(verdict(page.status, page.confidence)),
        notes="".join(f'<p class="note">{escape(note)}</p>' for note in notes),
        width=width,
        height=height,
        image=image,
        words=words_html(page),
    )


def draw_card(row: Row, *, passwords: Sequence[str]) -> Row:
    """Make a page's `html` in a child process, and give the `problem` if it has no picture.

    The row is the page's, with the file's `name` and `account`. One that comes with a `problem` gets no picture.
    """
    page, picture, problem = Page.from_row(row), None, row.get("problem")
    if not problem:
        try:
            file = InputFile(row["path"], row["size"], row["modified"])
            with page_as_read(file, row["sha256"], row["page"], passwords) as opened:
                picture = upright_picture(opened, page.rotation or 0, pixels_for(page))
        except Exception as error:
            problem = failure_of(error)["error"]
    notes = [page.error and f"Cause: {page.error}.", problem and f"No picture: {problem}.", row["account"]]
    return {"html": card_html(page, row["name"], picture, list(filter(None, notes))), "problem": problem}

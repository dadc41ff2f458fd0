"""One page of the report: its picture beside its text."""

import itertools
import statistics
from collections.abc import Iterator, Sequence
from datetime import datetime
from html import escape
from typing import NamedTuple

from PIL import Image

from sail_pdf.core.inputs import InputFile
from sail_pdf.documents.opening import Row, failure_of
from sail_pdf.export.markdown import html_table
from sail_pdf.layout.text import count_letters, unspaced
from sail_pdf.pages.types import Block, Word, as_block
from sail_pdf.viewer.picture import page_as_read, picture_url, upright_box, upright_picture

PIXELS, MOST_PIXELS = 2e6, 30e6
LEGIBLE_HEIGHT = 13  # pixels of a word's ink
BYTES_PER_PIXEL = 0.15  # enough for dense print. Noise would take more, and its picture is shrunk
SURE, DOUBTFUL = 0.95, 0.8  # the scores from which a word has these colours; below both it is poor

CARD = """
<article tabindex="0" data-path="{path}">
  <header>
    <h3 title="{path}"><bdi>{name}</bdi> <small>page {page}</small></h3>
    <b class="{grade}">{verdict}</b> <output></output>{note}
  </header>
  <div class="pane"><figure style="aspect-ratio: {width:.2f} / {height:.2f}">{image}</figure></div>
  <div class="pane text" tabindex="-1">{words}</div>
</article>"""


class ShownPage(NamedTuple):
    name: str
    path: str
    page: int
    status: str
    confidence: float | None
    text: str
    width: float
    height: float
    rotation: int
    words: list[Word]
    blocks: list[Block]
    size: int
    modified: datetime
    sha256: str

    @staticmethod
    def from_row(row: Row) -> "ShownPage":
        words, blocks = (
            [Word(**own) for own in row["words"] or []],
            [as_block(block) for block in row.get("blocks") or []],
        )
        row = row | {"words": words, "blocks": blocks, "rotation": row["rotation"] or 0}
        return ShownPage(*(row[name] for name in ShownPage._fields))

    def place_of(self, own: Word | Block) -> str:
        """In ten thousandths of the upright page."""
        shares = upright_box((own.x, own.y, own.width, own.height), (self.width, self.height), self.rotation)
        return " ".join(f"{10_000 * share:.0f}" for share in shares)

    @property
    def pixels(self) -> float:
        """So many that its small print is legible, the doubtful words above all."""
        sizes = [min(word.width, word.height) for word in self.words if len(word.text) > 2]
        doubted = [min(w.width, w.height) for w in self.words if len(w.text) > 2 and (w.score or 1) < SURE]
        smallest = max(1, min((statistics.median(own) for own in (sizes, doubted) if own), default=1e9))
        return min(max(self.width * self.height * (LEGIBLE_HEIGHT / smallest) ** 2, PIXELS), MOST_PIXELS)


def grade(score: float) -> str:
    return "sure" if score >= SURE else "doubtful" if score >= DOUBTFUL else "poor"


def verdict(status: str, confidence: float | None) -> str:
    return f"{confidence:.3f}" if status == "ok" and confidence is not None else "typed" if status == "ok" else status


def lines_of(page: ShownPage) -> Iterator[tuple[int, str]]:
    """Each line's number of letters, and its HTML. The report's script draws a box for each word from its data-word."""
    for _, grouped in itertools.groupby(page.words, key=lambda word: word.line):
        spans, before, line = [], "", list(grouped)
        for word in line:
            score = 1 if word.score is None else word.score
            marking = "" if score >= SURE else f' class="{grade(score)}"'
            spans.append("" if not before or unspaced(before, word.text, page.text) else " ")
            spans.append(f'<span{marking} data-word="{page.place_of(word)} {score:.3f}">{escape(word.text)}</span>')
            before = word.text
        yield sum(count_letters(word.text) for word in line), f"<p>{''.join(spans)}</p>"


def words_html(page: ShownPage) -> str:
    """The lines, gathered into their numbered blocks."""
    lines, html, owed = lines_of(page), "", 0
    for number, block in enumerate(page.blocks, 1):
        label = escape(f"{number} {block.kind} {block.level or ''}".strip())
        html, owed = (
            html + f'<div data-block="{page.place_of(block)}" data-label="{label}">',
            owed + count_letters(block.text),
        )
        while owed > 0 and (line := next(lines, None)):
            owed, html = owed - line[0], html + line[1]
        html += (html_table(block.cells) if block.cells else "") + "</div>"
    html += "".join(line for _, line in lines)
    return html or '<p class="note">No line was read with enough confidence to keep.</p>'


def card_html(page: ShownPage, picture: Image.Image | str) -> str:
    """In place of the picture may come the reason why there is none."""
    words, name = words_html(page), escape(page.name)
    width, height = (page.height, page.width) if page.rotation in (90, 270) else (page.width, page.height)
    if isinstance(picture, str):
        image, note = "", f'<p class="note">No picture: {escape(picture)}</p>'
    else:
        url = picture_url(picture, round(BYTES_PER_PIXEL * page.pixels))
        image, note = f'<img alt="Page {page.page} of {name}" src="{url}">', ""
    heading = {"name": name, "path": escape(page.path), "page": page.page, "note": note}
    score = 0 if page.status != "ok" else page.confidence or 1
    judged = {"grade": grade(score), "verdict": escape(verdict(page.status, page.confidence))}
    return CARD.format(**heading, **judged, width=width, height=height, image=image, words=words)


def draw_card(row: Row, *, passwords: Sequence[str]) -> Row:
    """A child process's task: a page's `html`, and the `problem` if it has no picture, or is not to get one."""
    page, picture = ShownPage.from_row(row), row.get("problem")
    try:
        if not picture:
            with page_as_read(
                InputFile(page.path, page.size, page.modified), page.sha256, page.page, passwords
            ) as shown:
                picture = upright_picture(shown, page.rotation, page.pixels)
    except Exception as error:
        picture = failure_of(error)["error"]
    return {"html": card_html(page, picture), "problem": picture if isinstance(picture, str) else None}

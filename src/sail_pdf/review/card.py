"""One page of the report: its picture beside its text."""

import itertools
from collections.abc import Sequence
from datetime import datetime
from html import escape
from typing import NamedTuple

from PIL import Image

from sail_pdf.core.inputs import InputFile
from sail_pdf.documents.opening import Row, failure_of, kept_open
from sail_pdf.documents.source import open_stored
from sail_pdf.layout.text import unspaced
from sail_pdf.reading.rows import Word
from sail_pdf.viewer.picture import picture_url, upright_box, upright_picture

PAGE_BYTES = 370_000  # for a page's words and picture together, so that the default 50 pages stay under 20 MB
LEAST_PICTURE_BYTES = 50_000  # however many words crowd the page
SURE, DOUBTFUL = 0.95, 0.8  # the scores from which a word has these colours; below both it is poor

CARD = """
<article tabindex="0" data-name="{name}">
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
    size: int
    modified: datetime
    sha256: str

    @staticmethod
    def from_row(row: Row) -> "ShownPage":
        row = row | {"words": [Word(**word) for word in row["words"] or []], "rotation": row["rotation"] or 0}
        return ShownPage(*(row[name] for name in ShownPage._fields))


def grade(score: float) -> str:
    return "sure" if score >= SURE else "doubtful" if score >= DOUBTFUL else "poor"


def verdict(status: str, confidence: float | None) -> str:
    return status if confidence is None else f"{confidence:.3f}"


def words_html(page: ShownPage) -> str:
    """A paragraph for each line. The report's script draws a box for each word from its data-word."""
    lines = []
    for _, line in itertools.groupby(page.words, key=lambda word: word.line):
        spans, before = [], ""
        for word in line:
            box = " ".join(
                f"{1000 * share:.0f}" for share in upright_box(word, (page.width, page.height), page.rotation)
            )
            score = 1 if word.score is None else word.score
            spans.append("" if not before or unspaced(before, word.text, page.text) else " ")
            spans.append(f'<span data-word="{box} {score:.3f}">{escape(word.text)}</span>')
            before = word.text
        lines.append(f"<p>{''.join(spans)}</p>")
    return "".join(lines) or '<p class="note">No line was read with enough confidence to keep.</p>'


def card_html(page: ShownPage, picture: Image.Image | str) -> str:
    """In place of the picture may come the reason why there is none."""
    words, name = words_html(page), escape(page.name)
    width, height = (page.height, page.width) if page.rotation in (90, 270) else (page.width, page.height)
    if isinstance(picture, str):
        image, note = "", f'<p class="note">No picture: {escape(picture)}</p>'
    else:
        url = picture_url(picture, max(PAGE_BYTES - len(words.encode()), LEAST_PICTURE_BYTES))
        image, note = f'<img alt="Page {page.page} of {name}" src="{url}">', ""
    heading = {"name": name, "path": escape(page.path), "page": page.page, "note": note}
    judged = {"grade": grade(page.confidence or 0), "verdict": escape(verdict(page.status, page.confidence))}
    return CARD.format(**heading, **judged, width=width, height=height, image=image, words=words)


def draw_card(row: Row, *, passwords: Sequence[str]) -> Row:
    """A child process's task: a page's `html`, and the `problem` if it has no picture, or is not to get one."""
    page, picture = ShownPage.from_row(row), row.get("problem")
    file = InputFile(page.path, page.size, page.modified)
    try:
        if not picture:
            with kept_open(file, lambda: open_stored(file, page.sha256), passwords).page(page.page) as shown:
                picture = upright_picture(shown, page.rotation)
    except Exception as error:
        picture = failure_of(error)["error"]
    return {"html": card_html(page, picture), "problem": picture if isinstance(picture, str) else None}

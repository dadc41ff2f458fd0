"""Write a document as Markdown, in which its text stays text."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from urllib.parse import quote

from sail_pdf.layout.text import reflowed
from sail_pdf.layout.wording import BULLETS, ends_sentence
from sail_pdf.pages.flow import UNREAD, Passage, flow_of
from sail_pdf.pages.types import Block, Page, Word

from .inline import NO_LINK, PAGE_BREAK, StyledText, styled
from .tables import markdown_table

NUMBERED = re.compile(r"(\d{1,3})[.)] ")
CHECK_BOXES = {"☐": "[ ] ", "☒": "[x] ", "☑": "[x] "}
CHECK_BOX = re.compile(f"[{''.join(CHECK_BOXES)}]")
WORDS_IN_FORMULA = re.compile(r"(?<![\\\w])[^\W\d_]{2,}(?: [^\W\d_]{2,})+")  # TeX would drop their spaces
SPECIAL_IN_TEX = re.compile(r"(?<!\\)(?:[%#&$]|[_^](?!\{))")
TABLE_CAPTION = re.compile(r"tab|cuadro|таблица|表", re.IGNORECASE)
FULL_LINE = 0.8  # of the longest line's characters. Letters differ in width, so a full line may have fewer
ADDRESS_LINE = 30  # characters. Few columns of prose are so narrow
WEIGHT = ("bold", "italic")  # a heading has its own

PictureOf = Callable[[Page, Block], str | None]


def markdown_of(pages: Iterable[Page], picture_of: PictureOf | None = None) -> str:
    """One document's Markdown.

    Args:
        pages: The document's pages, in order.
        picture_of: Gives the file that shows a figure, relative to the Markdown, or None if there is none.

    Example:
        >>> markdown_of([Page.from_row({"page": 1, "status": "ok", "text": "Fares rise"})]).split("\\n\\n")
        ['<!-- page 1 -->', 'Fares rise\\n']
    """
    pages = list(pages)
    statuses = {page.page: page.status for page in pages}
    flow = flow_of(pages)
    written: list[str] = []
    lists = Lists()
    for number, passage in enumerate(flow):
        if passage.kind == "item" or is_checklist(passage):
            written += lists.items(passage)
            continue
        lists = Lists()
        if passage.kind == "page":
            written.append(page_comment(passage.page, statuses[passage.page]))
        elif is_picture(passage):
            written += figure(passage, flow[max(number - 1, 0) : number + 2], picture_of)
        elif text := block(passage):
            written.append(text)
    return "\n\n".join(written) + "\n"


def page_comment(page: int | None, status: str | None) -> str:
    """A page that could not be read whole says so, or its Markdown would look complete."""
    return f"<!-- page {page} -->" + (f" <!-- status: {status} -->" if status in UNREAD else "")


def block(passage: Passage) -> str:
    """Anything but an item of a list."""
    text = passage.pieces[0].block.text
    if passage.cells:
        return markdown_table(passage.cells, passage.words_of)
    if not text.strip():
        return ""
    if passage.kind == "heading":
        title = styled(reflowed(text), words_in(passage), ignored=WEIGHT)
        return "#" * (passage.level or 1) + " " + title.as_markdown(also_escaped="#")
    # A code block cannot show what is struck out, as in an amended text from a typewriter.
    if passage.kind == "code" and not any("struck" in (word.style or "") for word in words_in(passage)):
        return fenced(text)
    if passage.kind == "formula":
        return fenced(as_tex(text), "math")
    if passage.kind in ("code", "contents", "figure") or has_own_lines(passage):
        lines = styled(text, words_in(passage), ignored=WEIGHT if passage.kind == "figure" else ()).lines()
        return "\\\n".join(line.as_markdown(begins_line=True) for line in lines)
    return with_page_comments(running_text(passage).as_markdown(begins_line=True), passage)


def has_own_lines(passage: Passage) -> bool:
    """Whether a paragraph's lines were ended on purpose, as those of an address are, and not for want of room."""
    text = passage.pieces[0].block.text
    lines = [line.strip() for line in text.strip().split("\n")]
    if passage.kind != "paragraph" or len(passage.pieces) > 1 or len(lines) < 2 or not all(lines):
        return False
    if any(line.endswith("-") or not begins_anew(following) for line, following in pairwise(lines)):
        return False
    longest = max(map(len, lines))
    had_room = (len(f"{line} {following.split()[0]}") < FULL_LINE * longest for line, following in pairwise(lines))
    return any(had_room) or (longest <= ADDRESS_LINE and not ends_sentence(text))


def begins_anew(line: str) -> bool:
    return line[0].isupper() or line[0].isdigit() or line[0] in CHECK_BOXES


def as_tex(formula: str) -> str:
    """A formula's text has its fractions and indices marked as in TeX, and all else as printed."""
    formula = SPECIAL_IN_TEX.sub(r"\\\g<0>", formula)
    return WORDS_IN_FORMULA.sub(r"\\text{\g<0>}", formula).replace("\n", " \\\\\n")


def fenced(text: str, language: str = "") -> str:
    """Unlike what stands between dollar signs, this is never markup, even to a viewer that knows no mathematics."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def is_picture(passage: Passage) -> bool:
    return passage.kind == "figure" or (passage.kind == "formula" and not passage.pieces[0].block.text)


def figure(passage: Passage, neighbours: Sequence[Passage], picture_of: PictureOf | None) -> list[str]:
    """Its picture, or a comment that shows where one is left out, and then its words."""
    piece = passage.pieces[0]
    file = picture_of(piece.page, piece.block) if picture_of else None
    if file:
        caption = StyledText(reflowed(caption_of(passage, neighbours)), [])
        # A description is never linked, and would show the comment that protects a mail address.
        shown = f"![{caption.as_markdown(also_escaped='[]').replace(NO_LINK, '')}]({quote(file)})"
    else:
        shown = f"<!-- {passage.kind} -->"
    return [shown, block(passage)] if piece.block.text.strip() else [shown]


def caption_of(passage: Passage, neighbours: Sequence[Passage]) -> str:
    """Of the captions right before and after a figure, the nearer."""
    box = passage.pieces[0].block

    def distance(caption: Block) -> float:
        across = max(caption.x - box.x - box.width, box.x - caption.x - caption.width, 0)
        return across + max(caption.y - box.y - box.height, box.y - caption.y - caption.height, 0)

    captions = [other.pieces[0].block for other in neighbours if other.kind == "caption"]
    captions = [caption for caption in captions if not TABLE_CAPTION.match(caption.text)]
    return min(captions, key=distance).text if captions else ""


def words_in(passage: Passage) -> list[Word]:
    return [word for piece in passage.pieces for word in piece.page.words_of(piece.block)]


def running_text(passage: Passage) -> StyledText:
    """A paragraph's pieces on one line, with PAGE_BREAK where a page begins."""
    text, page = "", passage.pieces[0].page
    for piece in passage.pieces:
        addition = piece.block.text.replace(PAGE_BREAK, "")
        if piece.page is not page:
            # The comment never parts a word.
            rest_of_word = re.split(r"\s", addition, maxsplit=1)[0] if text.endswith("-") else ""
            addition = f"{rest_of_word} {PAGE_BREAK} {addition.removeprefix(rest_of_word).lstrip()}".lstrip()
            page = piece.page
        text += f"\n{addition}"
    return styled(reflowed(text), words_in(passage))


def with_page_comments(written: str, passage: Passage) -> str:
    """Put a comment for each PAGE_BREAK in what was written of a passage."""
    statuses = {piece.page.page: piece.page.status for piece in passage.pieces}
    comments = iter([page_comment(page, status) for page, status in statuses.items()][1:])
    return re.sub(PAGE_BREAK, lambda _: next(comments), written)


def is_checklist(passage: Passage) -> bool:
    """Whether a text has check boxes, each before a label at the start of a line. Others stay as they are printed."""
    if passage.kind not in ("paragraph", "item") or len(passage.pieces) > 1:
        return False
    lines = passage.pieces[0].block.text.split("\n")
    if any(CHECK_BOX.search(line, 1) or line.strip() in CHECK_BOXES for line in lines):
        return False
    return lines[0][:1] in CHECK_BOXES


class Lists:
    """The lists that are open. Markdown counts items itself, so a number is left to it only if it counts the same."""

    def __init__(self) -> None:
        self.markers: list[str] = []  # the last one of each level

    def items(self, passage: Passage) -> list[str]:
        text, level = running_text(passage), min(passage.level or 1, len(self.markers) + 1)
        if is_checklist(passage):
            tasks = text.split([found.start() for found in CHECK_BOX.finditer(text.text)])
            return [
                self.begin(level, "- ") + CHECK_BOXES[task.text[0]] + task.after(1).as_markdown(begins_line=True)
                for task in tasks
            ]
        numbered = NUMBERED.match(text.text)
        if numbered and self.last_number(level) in (None, int(numbered[1]) - 1):
            marker, text = numbered[0], text.after(numbered.end())
        else:
            has_bullet = text.text[:1] in BULLETS + "o" and text.text[1:2].isspace()
            marker, text = "- ", text.after(1 if has_bullet else 0)
        return [with_page_comments(self.begin(level, marker) + text.as_markdown(begins_line=True), passage)]

    def last_number(self, level: int) -> int | None:
        numbered = NUMBERED.match(self.markers[level - 1]) if level <= len(self.markers) else None
        return int(numbered[1]) if numbered else None

    def begin(self, level: int, marker: str) -> str:
        """An item's indent and marker."""
        del self.markers[level - 1 :]
        indent = " " * sum(map(len, self.markers))
        self.markers.append(marker)
        return indent + marker

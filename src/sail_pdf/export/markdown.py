"""Write a document as Markdown, in which its text stays text."""

import html
import re
from itertools import groupby

from sail_pdf.layout.text import reflowed
from sail_pdf.layout.wording import BULLETS
from sail_pdf.pages.flow import Passage, shape_of
from sail_pdf.pages.types import Cell

# Brackets may stay: without a round one behind them they need a definition, which would have to begin a line.
INLINE = re.compile(
    r"[\\`*<~|]|(?<=\])\(|\[(?=[\[^])|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|:(?=//)|(?<=www)\.|(?<=\w)@(?=\w)",
    re.IGNORECASE,
)
NUMBERED = re.compile(r"(\d{1,3})[.)] ")
BREAK = "\ue000"  # where a page begins within a paragraph. No stored text has private characters


def escaped(text: str) -> str:
    return INLINE.sub(r"\\\g<0>", text)


def as_line(text: str) -> str:
    """Escaped so that it may begin a line."""
    return re.sub(r"^(?:(\d{1,9})(?=[.)](?:\s|$))|(?=[#>\[]|[-+=:](?![\d.]\d*\S)))", r"\1\\", escaped(text))


def comment(page: int) -> str:
    return f"<!-- page {page} -->"


def paragraph(passage: Passage, without: int = 0) -> str:
    """`without` is the number of characters to leave off its start."""
    (page, text), *rest = passage.pieces
    text, marks = text[without:], []
    for own, piece in rest:
        first, gap, others = re.match(r"(\S*)(\s?)(.*)", piece, re.DOTALL).groups()  # type: ignore[union-attr]
        is_split = text.endswith("-")  # a word is not parted by the comment
        text += f"\n{piece}" if own == page else f"\n{first} {BREAK}{gap}{others}" if is_split else f"\n{BREAK} {piece}"
        marks += [comment(own)] if own != page else []
        page = own
    written = as_line(reflowed(text))
    for mark in marks:
        written = written.replace(BREAK, mark, 1)
    return written


def pipe_table(cells: list[Cell]) -> str:
    rows = [[escaped(cell.text) for cell in row] for _, row in groupby(cells, lambda cell: cell.row)]
    header = rows.pop(0) if cells[0].header else [""] * len(rows[0])
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def html_table(cells: list[Cell]) -> str:
    rows = [""] * shape_of(cells)[0]
    for cell in cells:
        spans = "".join(
            f' {name}="{span}"' for name, span in (("rowspan", cell.rows), ("colspan", cell.columns)) if span > 1
        )
        tag = "th" if cell.header else "td"
        rows[cell.row] += f"<{tag}{spans}>{html.escape(cell.text, quote=False)}</{tag}>"
    return "\n".join(["<table>", *(f"<tr>{row}</tr>" for row in rows), "</table>"])


class Lists:
    """Markdown counts items itself, so a number is left to it only where it would count the same."""

    def __init__(self) -> None:
        self.open: list[tuple[str, int | None]] = []  # for each level, its last marker and number

    def item(self, passage: Passage) -> str:
        text, level = passage.pieces[0][1], min(passage.level or 1, len(self.open) + 1)
        before = self.open[level - 1][1] if level <= len(self.open) else None
        del self.open[level - 1 :]
        indent, numbered = " " * sum(len(marker) for marker, _ in self.open), NUMBERED.match(text)
        if numbered and before in (None, int(numbered[1]) - 1):
            self.open.append((numbered[0], int(numbered[1])))
            return indent + numbered[0] + paragraph(passage, numbered.end())
        self.open.append(("- ", None))
        return f"{indent}- {paragraph(passage, text[0] in BULLETS + 'o' and text[1].isspace())}"


def block(passage: Passage) -> str:
    text = passage.pieces[0][1] if passage.pieces else ""
    if passage.kind == "page":
        return comment(passage.page)
    if passage.cells:
        has_spans = any(cell.rows > 1 or cell.columns > 1 or (cell.header and cell.row) for cell in passage.cells)
        return (html_table if has_spans else pipe_table)(passage.cells)
    if passage.kind == "heading":
        return "#" * (passage.level or 1) + " " + escaped(reflowed(text)).replace("#", r"\#")
    if passage.kind == "code":
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        return f"{fence}\n{text}\n{fence}"
    if passage.kind in ("contents", "figure"):
        return "\\\n".join(as_line(line.strip()) for line in text.split("\n"))
    return paragraph(passage)


def as_markdown(flow: list[Passage]) -> str:
    written, lists = [], Lists()
    for passage in flow:
        if passage.kind == "item":
            written.append(lists.item(passage))
        else:
            written.append(block(passage))
            lists = Lists()
    return "\n\n".join(written) + "\n"

"""Write a table as Markdown, as HTML, or as CSV that a spreadsheet opens rightly and never runs."""

import csv
import io
import re
from collections.abc import Callable, Sequence

from sail_pdf.pages.flow import shape_of
from sail_pdf.pages.types import Cell, Word

from .inline import StyledText, styled

NUMBER = re.compile(r"[-+]? ?[$€£¥]? ?\.?\d[\d.,' ]*(?:[eE][-+]?\d+)? ?[%€]?|-")
STARTS_FORMULA = tuple("=+-@\t\r＝＋－＠")
INDENT = "&emsp;"  # Markdown and HTML drop plain spaces

WordsOf = Callable[[Cell], Sequence[Word]]


def no_words(cell: Cell) -> Sequence[Word]:
    return ()


def markdown_table(cells: list[Cell], words_of: WordsOf) -> str:
    """A pipe table, unless it has spans or several rows of header, which only HTML can show."""
    needs_html = any(cell.rows > 1 or cell.columns > 1 or (cell.header and cell.row) for cell in cells)
    return html_table(cells, words_of) if needs_html else pipe_table(cells, words_of)


def pipe_table(cells: list[Cell], words_of: WordsOf) -> str:
    rows = grid_of(cells, lambda cell: indent_of(cell) + text_of(cell, words_of).as_markdown())
    header = rows.pop(0) if any(cell.header for cell in cells) else [""] * len(rows[0])
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def html_table(cells: list[Cell], words_of: WordsOf = no_words) -> str:
    """`words_of` gives a cell's words, for their styles and links."""
    rows = [""] * shape_of(cells)[0]
    for cell in sorted(cells, key=lambda cell: (cell.row, cell.column)):
        spans = {"rowspan": cell.rows, "colspan": cell.columns}
        attributes = "".join(f' {name}="{span}"' for name, span in spans.items() if span > 1)
        tag = "th" if cell.header else "td"
        rows[cell.row] += f"<{tag}{attributes}>{indent_of(cell)}{text_of(cell, words_of).as_html()}</{tag}>"
    return "\n".join(["<table>", *(f"<tr>{row}</tr>" for row in rows), "</table>"])


def text_of(cell: Cell, words_of: WordsOf) -> StyledText:
    """On one line. A header has its own weight."""
    return styled(" ".join(cell.text.split()), words_of(cell), ignored=["bold"] if cell.header else [])


def indent_of(cell: Cell) -> str:
    return INDENT * (cell.indent or 0)


def grid_of(cells: list[Cell], written: Callable[[Cell], str]) -> list[list[str]]:
    """A cell that spans others stands in its first place."""
    height, width = shape_of(cells)
    rows = [[""] * width for _ in range(height)]
    for cell in cells:
        rows[cell.row][cell.column] = written(cell)
    return rows


def as_value(text: str) -> str:
    """A number gets a plain minus sign, and what a spreadsheet would run gets a leading quote."""
    plain = re.sub(r"^[−–](?=[ $€£¥]*\.?\d)", "-", text)
    if NUMBER.fullmatch(plain):
        return plain
    return f"'{text}" if text.startswith(STARTS_FORMULA) else text


def as_csv(cells: list[Cell], words_of: WordsOf = no_words) -> bytes:
    """Without the byte order mark, Excel would not take it for UTF-8. `words_of` shows which words are struck out."""
    rows = grid_of(cells, lambda cell: as_value(styled(cell.text, words_of(cell)).as_plain_text()))
    return csv_text(rows).encode("utf-8-sig")


def csv_text(rows: Sequence[Sequence[str]]) -> str:
    """Where a semicolon parts the fields, only quotes keep what follows one from beginning a cell."""
    written = io.StringIO()
    csv.writer(written, quoting=csv.QUOTE_ALL).writerows(rows)
    return written.getvalue()

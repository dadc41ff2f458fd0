"""Write a table as CSV that a spreadsheet opens rightly, and never runs."""

import csv
import io
import re

from sail_pdf.pages.flow import shape_of
from sail_pdf.pages.types import Cell

NUMBER = re.compile(r"[-+]? ?[$€£¥]? ?\.?\d[\d.,' ]*(?:[eE][-+]?\d+)? ?[%€]?|-")


def as_value(text: str) -> str:
    if NUMBER.fullmatch(plain := re.sub(r"^[−–](?=[ $€£¥]*\.?\d)", "-", text)):
        return plain
    return f"'{text}" if text.startswith(tuple("=+-@\t\r＝＋－＠")) else text


def as_csv(cells: list[Cell]) -> bytes:
    """A cell that spans others stands in its first place. Without the byte order mark, Excel would not take UTF-8."""
    height, width = shape_of(cells)
    rows = [[""] * width for _ in range(height)]
    for cell in cells:
        rows[cell.row][cell.column] = as_value(cell.text)
    return csv_text(rows).encode("utf-8-sig")


def csv_text(rows: list[list[str]]) -> str:
    """Where a semicolon parts the fields, only quotes keep what follows one from beginning a cell."""
    csv.writer(written := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(rows)
    return written.getvalue()

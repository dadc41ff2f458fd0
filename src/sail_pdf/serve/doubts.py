"""Which cells of a table OCR may have misread."""

import re
from collections.abc import Collection

from sail_pdf.facts.values import Value
from sail_pdf.pages.types import Cell, Page
from sail_pdf.viewer.scores import SURE

LOW_SCORE = "OCR is not sure of it"
LOST_POINT = "the figures around it have decimals, so OCR may have lost its decimal sign"
SWAPPED_SIGN = "the figures around it are whole, so OCR may have confused a comma and a point"
BARE_DIGITS = re.compile(r"\D*\d{2,}\D*")
LIKE_THOUSANDS = re.compile(r".*\d[.,]\d{3}\D*")
LEAST_NEIGHBOURS = 3  # that are alike, before one that differs stands out


def score_of(cell: Cell, value: Value | None, page: Page) -> float | None:
    """Give the lowest score of a cell's words, or None if it is typed. Format 2 has it only in the words."""
    if cell.words is not None or value is None:
        return cell.score
    left, top, width, height = (side or 0 for side in (value.x, value.y, value.width, value.height))
    scores = [
        word.score
        for word in page.words or ()
        if word.score is not None
        and left <= word.x + word.width / 2 <= left + width
        and top <= word.y + word.height / 2 <= top + height
    ]
    return min(scores, default=None)


def has_decimals(value: Value) -> bool:
    return "." in f"{value.number:f}"


def stands_out(value: Value, table: Collection[Value]) -> bool:
    """Whether it alone in its row or column has decimals, or lacks them, and is not one of many in the other."""
    others = [other for other in table if other is not value and other.number]
    in_row = [has_decimals(other) != has_decimals(value) for other in others if other.row == value.row]
    in_column = [has_decimals(other) != has_decimals(value) for other in others if other.column == value.column]
    for differ, differ_across in (in_row, in_column), (in_column, in_row):
        is_explained = bool(differ_across) and not any(differ_across)  # as in a row of counts among rows of rates
        if len(differ) >= LEAST_NEIGHBOURS and all(differ) and not is_explained:
            return True
    return False


def doubt_about(score: float | None, value: Value | None, table: Collection[Value]) -> str | None:
    """Say why a cell should be compared with the page. A sum that adds up settles its figures."""
    if score is None or (value and value.check == "checked"):
        return None
    if value and value.number:
        if not has_decimals(value) and BARE_DIGITS.fullmatch(value.text) and stands_out(value, table):
            return LOST_POINT
        if has_decimals(value) and LIKE_THOUSANDS.fullmatch(value.text) and stands_out(value, table):
            return SWAPPED_SIGN
    return LOW_SCORE if score < SURE else None

"""The amounts, dates and account numbers that a question asks for."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from sail_pdf.embedding.terms import stem
from sail_pdf.embedding.values import WHOLE_PART, amount_term, date_term, find_years
from sail_pdf.facts.currencies import is_currency
from sail_pdf.facts.dates import find_dates
from sail_pdf.facts.numbers import find_amounts

from .patterns import LONG_NUMBER, Pattern, number_pattern

MOST_FIGURES = 40
FEWEST_DIGITS = 4  # of a whole amount; a shorter one is written in only one way, and is searched as a word
GROUP = r"(?=[^\W_]*\d)[A-Za-z0-9]{2,6}"
SPACED = rf"{GROUP}(?: [A-Z]{{4}})?(?: {GROUP}){{2,}}(?: \d)?|\d{{3,6}} \d{{4,7}}"
ACCOUNT = regex.compile(
    rf"(?<![\w.,-])(?:{SPACED}|(?=(?:[A-Za-z]*\d){{6}})[A-Za-z0-9]{{8,40}})(?![\w-]|[.,]\d)", regex.ASCII
)
WITHIN_CODE_BEFORE = regex.compile(r"(?<=\w[-/_])")
WITHIN_CODE_AFTER = regex.compile(r"[-/_]\w")


class AskedFigure(NamedTuple):
    kind: str  # amount, date or number
    start: int
    end: int
    exact: tuple[str, ...]  # its terms, one for each way to read it
    near: tuple[str, ...] = ()
    pattern: Pattern | None = None  # where no term can stand for it

    def overlaps(self, start: int, end: int) -> bool:
        return start < self.end and self.start < end


def find_accounts(text: str) -> Iterator[AskedFigure]:
    """Long numbers, which a page may group in any way."""
    for match in ACCOUNT.finditer(text):
        signs = match[0].replace(" ", "").lower()
        are_years = len(list(find_years(match[0]))) >= max(1, len(match[0].split()) - 1)
        if len(signs) >= LONG_NUMBER and not are_years:
            pattern = number_pattern(signs)
            yield AskedFigure("number", match.start(), match.end(), (pattern.regex, stem(signs)), pattern=pattern)


def find_telling_amounts(text: str, has_value_terms: bool) -> Iterator[AskedFigure]:
    years = {(year.start, year.end) for year in find_years(text)}
    for start, end, readings in find_amounts(text):
        written = text[start:end]
        is_in_code = WITHIN_CODE_BEFORE.match(text, start) or WITHIN_CODE_AFTER.match(text, end)
        is_plain = written.isdigit() and (len(written) < FEWEST_DIGITS or written.startswith("0"))
        if is_in_code or is_plain or (start, end) in years:
            continue
        wholes = sorted(filter(str.isdigit, readings), key=len, reverse=True)
        # Digits such as 1,200 have both their readings on a page, so one will do. The other, 1.2, would find too much.
        as_word = (written,) if written.isdigit() else ()  # it may be part of a code on the page
        if has_value_terms:
            near = tuple(WHOLE_PART + whole for whole in wholes)
            yield AskedFigure("amount", start, end, (amount_term((wholes or readings)[0]), *as_word), near)
        elif wholes and len(wholes[0]) >= FEWEST_DIGITS:
            pattern = number_pattern(wholes[0])
            yield AskedFigure("amount", start, end, (pattern.regex, *as_word), pattern=pattern)


def only_figure_in(text: str, has_value_terms: bool) -> AskedFigure | None:
    """The figure of a question that has nothing else, but for a currency."""
    figures = find_figures(text, has_value_terms)
    if len(figures) != 1:
        return None
    other_words = regex.findall(r"\w+", f"{text[: figures[0].start]} {text[figures[0].end :]}")
    return figures[0] if all(map(is_currency, other_words)) else None


def find_figures(text: str, has_value_terms: bool) -> list[AskedFigure]:
    """The figures of a question, none within another. An index of format 1 or 2 has no terms for values."""
    dates = [AskedFigure("date", day.start, day.end, tuple(map(date_term, day.readings))) for day in find_dates(text)]
    figures: list[AskedFigure] = []
    found = [*dates, *find_accounts(text), *find_telling_amounts(text, has_value_terms)]
    for figure in sorted(found, key=lambda figure: figure.start - figure.end)[:MOST_FIGURES]:  # the longest first
        if not any(longer.overlaps(figure.start, figure.end) for longer in figures):
            figures.append(figure)
    return [figure for figure in figures if has_value_terms or figure.kind != "date"]

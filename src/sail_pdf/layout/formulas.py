"""Write a displayed formula on one line for each of its rows, with its fractions and indices marked as in TeX."""

import re
from typing import NamedTuple

import numpy as np

from .boxes import Box, group_rows, merge
from .upright import UprightPage
from .words import Line, Region, join_words

LARGE_OPERATORS = re.compile(r"[∑∏⋃⋂∫∮]|lim|max|min|sup|inf|arg ?(?:max|min)")
SMALLER = 0.88  # the most that an index is of the formula's size
# In sizes of the formula's type:
FRACTION_REACH = 0.9  # from the bar to the nearest edge of what stands above or below it
LIMIT_REACH = 2.0  # from the middle of an operator to that of its limits
INDEX_GAP, INDEX_SHIFT = 0.4, 0.1  # from its base, across and up or down
MOST_WORDS = 400  # more are no formula that anyone would set, and are left as they stand


class Term(NamedTuple):
    """A word, or several that have been put together."""

    box: Box  # around all of it, with its marked text
    axis: float  # the height at which it stands in its row
    size: float

    @property
    def centre(self) -> float:
        return (self.box.left + self.box.right) / 2

    @property
    def in_row(self) -> Box:
        return self.box._replace(top=self.axis - self.size / 2, bottom=self.axis + self.size / 2)


def escaped(text: str) -> str:
    return re.sub(r"[\\{}]", r"\\\g<0>", text)


def put_together(parts: list[Term], text: str, axis: float, size: float) -> Term:
    whole = merge([part.box for part in parts])
    top, bottom = min(part.box.top for part in parts), max(part.box.bottom for part in parts)
    return Term(whole._replace(top=top, bottom=bottom, text=text), axis, size)


def in_a_row(terms: list[Term]) -> Term:
    """Terms from left to right, in which a small one that is set high or low is an index of the one before."""
    terms = sorted(terms)
    base, text = terms[0], terms[0].box.text
    for term in terms[1:]:
        shift = (term.axis - base.axis) / base.size
        if term.size < SMALLER * base.size and abs(shift) > INDEX_SHIFT:
            mark = "_{" if shift > 0 else "^{"
            goes_on = text.endswith("}") and text.rfind(mark) == text.rfind("{") - 1
            text = f"{text[:-1]} {term.box.text}}}" if goes_on else f"{text}{mark}{term.box.text}}}"
        else:
            base, text = term, f"{text} {term.box.text}"
    return put_together(terms, text, base.axis, base.size)


def with_fraction(terms: list[Term], bar: list[float], size: float) -> list[Term]:
    """A rule that has terms only on one side is a root's or a mean's, and is left out."""
    left, y, right, _ = bar
    spanned = [term for term in terms if left - 0.3 * size < term.box.left and term.box.right < right + 0.3 * size]
    above = [term for term in spanned if term.axis < y and y - term.box.bottom < FRACTION_REACH * size]
    below = [term for term in spanned if term.axis > y and term.box.top - y < FRACTION_REACH * size]
    if not above or not below:
        return terms
    numerator, denominator = in_a_row(above), in_a_row(below)
    text = rf"\frac{{{numerator.box.text}}}{{{denominator.box.text}}}"
    fraction = put_together([numerator, denominator], text, y, size)
    fraction = fraction._replace(box=fraction.box._replace(left=left, right=right))
    return [*(term for term in terms if term not in above and term not in below), fraction]


def with_limits(terms: list[Term], operator: Term, size: float) -> list[Term]:
    """The small terms beneath and above a sum or the like become its indices."""
    box = operator.box
    near = [
        term
        for term in terms
        if term.size < SMALLER * size
        and term.box.left < box.right + 0.2 * size
        and term.box.right > box.left
        and 0.5 * size < abs(term.axis - operator.axis) < LIMIT_REACH * size
    ]
    parts, text = [operator], box.text
    for mark, is_lower in (("_", True), ("^", False)):
        if limit := [term for term in near if (term.axis > operator.axis) == is_lower]:
            parts.append(in_a_row(limit))
            text += f"{mark}{{{parts[-1].box.text}}}"
    return [
        *(term for term in terms if term != operator and term not in near),
        put_together(parts, text, operator.axis, size),
    ]


def bars_in(box: np.ndarray, page: UprightPage) -> list[list[float]]:
    """The level rules in a formula's box, from the shortest on, so that inner fractions come first."""
    rules, slack = page.graphics.rules, page.em * np.array([1, 0])
    is_inside = (rules[:, :2] > box[:2] - slack).all(axis=1) & (rules[:, 2:] < box[2:] + slack).all(axis=1)
    rules = rules[is_inside & (rules[:, 3] - rules[:, 1] < 0.1 * (rules[:, 2] - rules[:, 0]))]
    return list(rules[np.argsort(rules[:, 2] - rules[:, 0])][:MOST_WORDS].tolist())


def terms_of(runs: list[Box], page: UprightPage) -> list[Term]:
    terms = []
    for number in (number for run in runs for number in run.words):
        word, box = page.sheet.words[number], page.sheet.boxes[number]
        terms.append(Term(box._replace(text=word.indexed or escaped(word.text)), box.middle, box.height))
    return terms


def formula_region(runs: list[Box], box: np.ndarray, page: UprightPage) -> Region:
    """The region's lines have the words as printed, and its `markup` the formula. A picture has neither."""
    terms = terms_of(runs, page)
    if not terms:
        return Region("formula", [], markup="")
    sizes = sorted(term.size for term in terms)
    size = sizes[3 * len(sizes) // 4]  # indices are smaller, and a few signs larger
    if len(terms) <= MOST_WORDS:
        for operator in [term for term in terms if LARGE_OPERATORS.fullmatch(term.box.text)]:
            terms = with_limits(terms, operator, size) if operator in terms else terms
        for bar in bars_in(box, page):
            terms = with_fraction(terms, bar, size)
    by_words = {term.box.words: term for term in terms}
    # Indices must fall into the row of their base, so every term is given the full size.
    rows = group_rows([term._replace(size=1.3 * size).in_row for term in terms])
    written = [in_a_row([by_words[part.words] for part in row]).box for row in rows]
    lines = []
    for row in written:
        words = [page.sheet.words[number] for number in row.words]
        lines.append(Line(words, join_words(words), row))
    return Region("formula", lines, markup="\n".join(row.text for row in written))

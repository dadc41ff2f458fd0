"""Write a displayed formula on one line for each of its rows, with its fractions and indices marked as in TeX."""

import re
from typing import NamedTuple

import numpy as np

from .boxes import Box, group_rows, merge
from .upright import UprightPage
from .words import Line, PlacedWord, Region, join_words

INDICES = r"(?:_\{(?P<lower>[^{}]*)\})?(?:\^\{(?P<upper>[^{}]*)\})?"  # as a word brings them along
OPERATOR = re.compile(rf"(?P<sign>[∑∏⋃⋂∫∬∮]|lim|max|min|sup|inf|arg ?(?:max|min)){INDICES}")
TALL_SIGN = re.compile(rf"(?P<sign>[∑∏⋃⋂∫∬∮(\[]|\\\{{|(?P<closing>[)\]]|\\\}})){INDICES}")
ONLY_INDICES = re.compile(INDICES)
ONE_INDEX = re.compile(r"[_^]\{([^{}]+)\}")
INDEX_RUN = re.compile(r"(?:[_^]\{[^{}]*\}){2,}")
SMALLER = 0.88  # the most that an index is of the formula's size
# In sizes of the formula's type:
FRACTION_REACH = 0.9  # from the bar to the nearest edge of what stands above or below it
LIMIT_REACH = 2.0  # from the middle of an operator to that of its limits
INDEX_GAP, INDEX_SHIFT = 0.4, 0.1  # from its base, across and up or down
SLACK = 0.3  # by which edges that meet may miss each other
DEEPEST_HANG = 1.7  # from the top of a tall sign down to its row
MOST_WORDS = 400  # more are no formula that anyone would set, and are left as they stand


class FormulaTerm(NamedTuple):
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


class FormulaBar(NamedTuple):
    """A level rule: a fraction's, or the top of a root."""

    left: float
    y: float
    right: float

    def spans(self, term: FormulaTerm, size: float) -> bool:
        return self.left - SLACK * size < term.box.left and term.box.right < self.right + SLACK * size


def escaped(text: str) -> str:
    return re.sub(r"[\\{}]", r"\\\g<0>", text)


def with_indices(base: str, lower: str | None, upper: str | None) -> str:
    return base + (f"_{{{lower}}}" if lower else "") + (f"^{{{upper}}}" if upper else "")


def replaced(terms: list[FormulaTerm], parts: list[FormulaTerm], whole: FormulaTerm) -> list[FormulaTerm]:
    return [*(term for term in terms if term not in parts), whole]


def put_together(parts: list[FormulaTerm], text: str, axis: float, size: float) -> FormulaTerm:
    whole = merge([part.box for part in parts])
    top, bottom = min(part.box.top for part in parts), max(part.box.bottom for part in parts)
    return FormulaTerm(whole._replace(top=top, bottom=bottom, text=text), axis, size)


def in_a_row(terms: list[FormulaTerm]) -> FormulaTerm:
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


def root_sign_of(bar: FormulaBar, terms: list[FormulaTerm], size: float) -> FormulaTerm | None:
    for term in terms:
        is_beside = abs(term.box.right - bar.left) < SLACK * size and -size < term.axis - bar.y < DEEPEST_HANG * size
        if term.box.text == "√" and is_beside:
            return term
    return None


def beneath(bar: FormulaBar, terms: list[FormulaTerm], size: float) -> list[FormulaTerm]:
    spanned = [term for term in terms if bar.spans(term, size)]
    return [term for term in spanned if term.axis > bar.y and term.box.top - bar.y < FRACTION_REACH * size]


def seated(term: FormulaTerm, terms: list[FormulaTerm], fraction_bars: list[FormulaBar], size: float) -> FormulaTerm:
    """TeX's tall signs hang from their baseline, so one seems to stand above its row. It is moved to its neighbour.

    What seemed to be an index of such a sign is near its top, and so the upper one.
    """
    sign = TALL_SIGN.fullmatch(term.box.text)
    if not sign:
        return term
    plain = [other for other in terms if other.size >= SMALLER * size and not TALL_SIGN.fullmatch(other.box.text)]
    places = [
        *fraction_bars,
        *(FormulaBar(other.box.left, other.axis, other.box.right) for other in plain if other.box.text != "√"),
    ]

    def gap_to(place: FormulaBar) -> float:
        return term.box.left - place.right if sign["closing"] else place.left - term.box.right

    is_level = [place for place in places if -SLACK < (place.y - term.axis) / size < DEEPEST_HANG]
    beside = [place for place in is_level if gap_to(place) > -SLACK * size]
    if not beside:
        return term
    # A fraction's bar is as near as its widest part, and it is the bar that stands in the row.
    axis = min(beside, key=lambda place: gap_to(place) - (SLACK * size if place in fraction_bars else 0)).y
    if axis - term.axis < SLACK * size:
        return term
    lower, upper = (sign["lower"], sign["upper"]) if sign["upper"] else (None, sign["lower"])
    moved = FormulaTerm(term.box._replace(text=with_indices(sign["sign"], lower, upper)), axis, size)
    return moved._replace(box=moved.in_row)


def with_limits(terms: list[FormulaTerm], operator: FormulaTerm, size: float) -> list[FormulaTerm]:
    """The small terms beneath and above a sum or the like become its indices."""
    sign, box = OPERATOR.fullmatch(operator.box.text), operator.box
    if not sign:
        return terms
    others = [term.box for term in terms if term != operator and OPERATOR.fullmatch(term.box.text)]
    near = [
        term
        for term in terms
        if term.size < SMALLER * size
        and term.box.left < box.right + SLACK * size
        and term.box.right > box.left
        and 0.5 * size < abs(term.axis - operator.axis) < LIMIT_REACH * size
        and (box.left < term.centre < box.right or not any(other.left < term.centre < other.right for other in others))
    ]

    def limit(brought: str | None, found: list[FormulaTerm]) -> str:
        return " ".join(filter(None, [brought, in_a_row(found).box.text if found else None]))

    lower = limit(sign["lower"], [term for term in near if term.axis > operator.axis])
    upper = limit(sign["upper"], [term for term in near if term.axis < operator.axis])
    parts = [operator, *sorted(near, key=lambda term: (term.axis < operator.axis, term.box.left))]
    return replaced(terms, parts, put_together(parts, with_indices(sign["sign"], lower, upper), operator.axis, size))


def with_root(terms: list[FormulaTerm], sign: FormulaTerm, bar: FormulaBar, size: float) -> list[FormulaTerm]:
    inside = beneath(bar, [term for term in terms if term != sign], size)
    if not inside:
        return terms
    radicand = in_a_row(inside)
    root = put_together([sign, radicand], rf"\sqrt{{{radicand.box.text}}}", radicand.axis, radicand.size)
    return replaced(terms, [sign, *inside], root._replace(box=root.box._replace(top=bar.y)))


def with_fraction(terms: list[FormulaTerm], bar: FormulaBar, size: float) -> list[FormulaTerm]:
    """A rule that has terms only on one side is a mean's, and is left out."""
    spanned = [term for term in terms if bar.spans(term, size)]
    above = [term for term in spanned if term.axis < bar.y and bar.y - term.box.bottom < FRACTION_REACH * size]
    below = beneath(bar, terms, size)
    # The two parts of a small fraction are so close that they come as one word, with a lower and an upper index.
    stacked = [
        term for term in [*above, *below] if term.box.text.startswith("_{") and term.box.top < bar.y + SLACK * size
    ]
    if len(stacked) == 1 and (indices := ONLY_INDICES.fullmatch(stacked[0].box.text)):
        parts, numerator, denominator = stacked, indices["upper"], indices["lower"]
    elif above and below:
        parts = [*sorted(above), *sorted(below)]  # the order of the words in the page's text
        numerator, denominator = in_a_row(above).box.text, in_a_row(below).box.text
    else:
        return terms
    text = rf"\frac{{{numerator}}}{{{denominator}}}"
    fraction = put_together(parts, text, bar.y, max(part.size for part in parts))
    return replaced(terms, parts, fraction._replace(box=fraction.box._replace(left=bar.left, right=bar.right)))


def is_cut_off(term: FormulaTerm, bar: FormulaBar, longer: list[FormulaBar], size: float) -> bool:
    """Whether a longer bar lies between a term and this one."""
    if not bar.spans(term, size):
        return False
    return any(other.spans(term, size) and min(bar.y, term.axis) < other.y < max(bar.y, term.axis) for other in longer)


def assembled(terms: list[FormulaTerm], bars: list[FormulaBar], size: float) -> list[FormulaTerm]:
    """Operators get their limits, and then roots and fractions are made, from the shortest bar to the longest."""
    fraction_bars = [bar for bar in bars if not root_sign_of(bar, terms, size)]
    terms = [seated(term, terms, fraction_bars, size) for term in terms]
    for operator in list(terms):
        if operator in terms:
            terms = with_limits(terms, operator, size)
    waiting = sorted(bars, key=lambda bar: bar.right - bar.left)
    while waiting:
        bar = waiting.pop(0)
        beyond = [term for term in terms if is_cut_off(term, bar, waiting, size)]
        within = [term for term in terms if term not in beyond]
        sign = root_sign_of(bar, within, size)
        terms = beyond + (with_root(within, sign, bar, size) if sign else with_fraction(within, bar, size))
    return terms


def bars_in(box: np.ndarray, page: UprightPage) -> list[FormulaBar]:
    rules, slack = page.graphics.rules, page.em * np.array([1, 0])
    is_inside = (rules[:, :2] > box[:2] - slack).all(axis=1) & (rules[:, 2:] < box[2:] + slack).all(axis=1)
    rules = rules[is_inside & (rules[:, 3] - rules[:, 1] < 0.1 * (rules[:, 2] - rules[:, 0]))]
    return [FormulaBar(left, y, right) for left, y, right, _ in rules[:MOST_WORDS].tolist()]


def gathered(indices: re.Match[str]) -> str:
    """Letters come from left to right, whether high or low, but TeX takes one index of each kind."""
    lower, upper = ("".join(re.findall(rf"\{mark}\{{([^{{}}]*)\}}", indices[0])) for mark in "_^")
    return with_indices("", lower, upper)


def marked_text(word: PlacedWord) -> str:
    """A word that is one index as a whole loses the mark: its place among the terms says what it is."""
    if not word.indexed:
        return escaped(word.text)
    index = ONE_INDEX.fullmatch(word.indexed)
    return index[1] if index else INDEX_RUN.sub(gathered, word.indexed)


def terms_of(runs: list[Box], page: UprightPage) -> list[FormulaTerm]:
    terms = []
    for number in (number for run in runs for number in run.words):
        word, box = page.sheet.words[number], page.sheet.boxes[number]
        terms.append(FormulaTerm(box._replace(text=marked_text(word)), box.middle, box.height))
    return terms


def formula_region(runs: list[Box], box: np.ndarray, page: UprightPage) -> Region:
    """The region's lines have the words as printed, and its `markup` the formula. A picture has neither."""
    terms = terms_of(runs, page)
    if not terms:
        return Region("formula", [], markup="")
    sizes = sorted(term.size for term in terms)
    size = sizes[3 * len(sizes) // 4]  # indices are smaller, and a few signs larger
    if len(terms) <= MOST_WORDS:
        terms = assembled(terms, bars_in(box, page), size)
    by_words = {term.box.words: term for term in terms}
    # Indices must fall into the row of their base, so every term is given the full size.
    rows = group_rows([term._replace(size=1.3 * size).in_row for term in terms])
    written = [in_a_row([by_words[part.words] for part in row]).box for row in rows]
    lines = []
    for row in written:
        words = [page.sheet.words[number] for number in row.words]
        lines.append(Line(words, join_words(words), row))
    return Region("formula", lines, markup="\n".join(row.text for row in written))

"""Tell the values of a table from its words, and keep each value with its signs."""

import re

from ..boxes import Box, merge
from ..wording import CURRENCIES, YEAR, is_figure

CODES = "EUR|USD|GBP|CHF|JPY|CNY|CAD|AUD|INR|SEK|NOK|DKK|PLN|RM|Rs\\.?|kr\\.?|[A-Z]{1,2}\\$"
# A figure with a currency's code before it, or with a short unit or a footnote's mark behind it.
QUANTITY = re.compile(rf"(?:(?:{CODES}) ?|\*+)?(?P<figure>[^A-Za-z]+?)(?: ?(?:[^\W\d]|[°/]){{1,5}}(?:\.|\(\w+\))?)?")
DIGIT = re.compile(r"\d")
THOUSANDS = re.compile(r"(?:^|[^\d.,])\d{1,3} \d{3}(?:[.,]\d{1,2})?\D*$")
WIDEST_THOUSANDS_GAP = 0.42  # ems
NIL = re.compile(rf"[{CURRENCIES}]? ?[-−–—]{{1,3}} ?%?")
DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{2,4}")
PERIOD = re.compile(r"(?:\d{1,2}, )?(?:19|20)\d\d(?:[^\d%]{0,12}|(?: ?\(\d\))+)")
DAY = re.compile(r"\d{1,2}\.? (?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])\w*\.?", re.IGNORECASE)
RAISED_MARKS = "⁽⁾⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜᵈᵉ "  # of footnotes
CLOSING_SIGNS = ("%", ")", ")%", "%)", ") %")
FURTHEST_CLOSING_SIGN = 1.6  # ems; accounts give a bracket or a percent sign a narrow column of its own
LONGEST_VALUE = 30  # characters


def is_value(text: str) -> bool:
    """Whether a text is a figure, a quantity with its unit, or a dash that stands for none."""
    text = text.rstrip(RAISED_MARKS) or text
    if len(text) > LONGEST_VALUE or text.endswith(","):
        return False
    if is_figure(text) or NIL.fullmatch(text):
        return True
    quantity = QUANTITY.fullmatch(text)
    return quantity is not None and is_figure(quantity["figure"].strip())


def is_datum(text: str) -> bool:
    """Whether a text is a value that is unlikely to head a column, as years and dates do."""
    is_time = YEAR.fullmatch(text) or DATE.fullmatch(text) or PERIOD.fullmatch(text) or DAY.fullmatch(text)
    return is_value(text) and not is_time and (DIGIT.search(text) or NIL.fullmatch(text)) is not None


def parts_thousands(before: Box, after: Box, em: float) -> bool:
    """Whether the space between two words is that in 12 500."""
    is_narrow = after.left - before.right < WIDEST_THOUSANDS_GAP * em
    return is_narrow and after.text[0].isdigit() and THOUSANDS.search(f"{before.text} {after.text}") is not None


def leading_signs(rows: list[list[Box]], words: list[Box]) -> set[str]:
    """The currency signs that this table sets before their figures, going by those with a figure on one side only."""
    # Without votes, only the euro follows its figure.
    votes = dict.fromkeys(CURRENCIES, 0.5) | {"€": -0.5}
    for row in rows:
        texts = ["", *(words[number].text for phrase in row for number in phrase.words), ""]
        for before, text, after in zip(texts, texts[1:], texts[2:], strict=False):
            if text in votes:
                votes[text] += is_value(after) - is_value(before)
    return {sign for sign, vote in votes.items() if vote > 0}


def cut_before_signs(phrase: Box, words: list[Box], leading: set[str]) -> list[Box]:
    """Cut a phrase where the sign of the next column follows a figure or a label closely."""
    if not any(sign in phrase.text[1:] for sign in leading):
        return [phrase]
    groups: list[list[Box]] = []
    for word in (words[number] for number in phrase.words):
        is_left_over = word.text in leading and word.right >= phrase.right
        if not groups or is_left_over or (word.text[0] in leading and is_value(merge(groups[-1]).text)):
            groups.append([])
        groups[-1].append(word)
    return [merge(group) for group in groups]


def with_signs_attached(rows: list[list[Box]], words: list[Box], em: float) -> list[list[Box]]:
    """Join each figure with its currency, bracket or percent sign, which accounts set apart from it."""
    leading = leading_signs(rows, words)
    attached = []
    for row in rows:
        joined: list[Box] = []
        for phrase in (part for whole in row for part in cut_before_signs(whole, words, leading)):
            if joined and belong_together(joined[-1], phrase, leading, em):
                joined[-1] = merge([joined[-1], phrase])
            else:
                joined.append(phrase)
        attached.append(joined)
    return attached


def belong_together(before: Box, after: Box, leading: set[str], em: float) -> bool:
    if before.text in leading:
        return is_value(after.text)
    is_closing = after.text in CLOSING_SIGNS or (after.text in CURRENCIES and after.text not in leading)
    return is_closing and is_value(before.text) and after.left - before.right < FURTHEST_CLOSING_SIGN * em

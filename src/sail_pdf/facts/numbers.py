"""Read numbers as they are printed: in a cell with `read_figure`, and in running text with `find_amounts`."""

import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from .currencies import is_currency

POINT, COMMA = ".", ","
WHOLE_DIGITS = 17  # a longer run of digits is an identifier
DECIMAL_PLACES = 10  # that are stored; with the whole digits, they fit the 28 digits of Python's decimals
DECISIVE_MAJORITY = 4  # so many times the other sign's votes; a misread figure or a section number must not decide

# Every replacement is one character, so that places in the text stay as they are.
PLAIN_SIGNS = str.maketrans(
    "−–—‒‐‑―－＋’ʼ`´٫٬，．（）％＄￥￡\xa0\u2009\u202f\u2007\n\t", "--------+''''.,,.()%$¥£      "
)
DIGITS = r"(?:\d{1,3}(?: \d{3})+(?![\d'])(?:[.,]\d+)?|\d+(?:[.,']\d+)*|[.,]\d+)"
RAISED_MARK = re.compile(r"[⁽⁾⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ*†‡§]+(?:,[⁽⁾⁰¹²³⁴⁵⁶⁷⁸⁹]+)*")
BRACKETED_MARK = re.compile(r"(?<=[\d)%a-z-]) ?(?:[(\[](?:[a-z]|\d{1,2})[)\]],? ?)+$")
FIGURE = re.compile(rf"(?P<before>[^\d]{{0,9}}?)(?P<digits>{DIGITS})(?:[.,] ?-{{1,2}}|\.)?(?P<after>[^\d]{{0,16}})")
NOTHING = re.compile(r"(?P<before>[^\d-]{0,4}?) ?(?:-{1,3}|[Nn]il|NIL) ?(?P<after>[^\d-]{0,4})")
TOKEN = re.compile(r"[-+()%‰]|[^-+()%‰ ]+")
UNIT = re.compile(r"[^\W\d_]{1,10}[²³]?\.?(?:/[^\W\d_]{1,6}[²³]?)?|°[CF]?|×")
SCALE_SUFFIXES = {
    10**3: "k K thousand thousands Tsd Tsd.",
    10**5: "lakh lakhs",
    10**6: "M MM mn Mn million millions Million Millionen Mio Mio. millones",
    10**7: "crore crores",
    10**9: "B bn Bn billion billions Billion Mrd Mrd. Md Mds milliards",
}
SCALE_OF_SUFFIX = {suffix: scale for scale, suffixes in SCALE_SUFFIXES.items() for suffix in suffixes.split()}
SCALES_OF_MONEY_ONLY = {"m": 10**6, "b": 10**9}  # "5 m" is a length, and "£5m" is not
LETTERS_OF_MONEY_ONLY = ("K", "M", "MM", "B")


class Figure(NamedTuple):
    """A printed number, whose decimal sign may not be known yet."""

    digits: str  # with their separators; "0" for a dash
    is_negative: bool = False
    currency: str | None = None  # its sign or code, as printed
    unit: str | None = None  # "%", or a word such as "kg"
    scale: int | None = None  # from a suffix of its own, as in "$1.2bn"
    is_dash: bool = False

    def number(self, decimal_sign: str | None = None) -> Decimal | None:
        """Its value. The decimal sign matters only for digits such as 1,234, which are None without one."""
        found = readings(self.digits)
        if len(set(found.values())) == 1:
            value = next(iter(found.values()))
        elif decimal_sign in found:
            value = found[decimal_sign]
        else:
            return None
        return value.copy_negate() if self.is_negative and value else value


class AmountMention(NamedTuple):
    start: int
    end: int
    readings: tuple[str, ...]  # canonical; two for digits such as 1,234


def _grouped(decimal_sign: str) -> re.Pattern[str]:
    other = re.escape(COMMA if decimal_sign == POINT else POINT)
    western = rf"(?!0)\d{{1,3}}(?P<separator>[{other}' ])\d{{3}}(?:(?P=separator)\d{{3}})*"
    indian = r"|(?!0)\d{1,2}(?:,\d\d)+,\d{3}" if decimal_sign == POINT else ""
    return re.compile(rf"(?P<whole>\d*|{western}{indian})(?:{re.escape(decimal_sign)}(?P<fraction>\d+))?")


GROUPED = {sign: _grouped(sign) for sign in (POINT, COMMA)}


@lru_cache(maxsize=4096)
def readings(digits: str) -> dict[str, Decimal]:
    """What the digits are worth under each decimal sign that fits them. Do not change the result, which is cached.

    >>> readings("1.234,50")
    {',': Decimal('1234.50')}
    """
    found = {}
    for sign, pattern in GROUPED.items():
        match = pattern.fullmatch(digits)
        if match and digits:
            whole, fraction = re.sub(r"\D", "", match["whole"]) or "0", match["fraction"] or ""
            if len(whole) <= WHOLE_DIGITS and len(fraction) <= 2 * DECIMAL_PLACES:
                found[sign] = Decimal(f"{whole}.{fraction}")
    return found


def decimal_sign_of(all_digits: Iterable[str]) -> str | None:
    """The decimal sign that these figures show, or None if they show none or disagree."""
    votes = Counter(next(iter(found)) for found in map(readings, all_digits) if len(found) == 1)
    for sign, other in ((POINT, COMMA), (COMMA, POINT)):
        if votes[sign] and votes[sign] >= DECISIVE_MAJORITY * votes[other]:
            return sign
    return None


def without_marks(text: str) -> str:
    """Without raised footnote marks. The square in "m²" is none, and nor is the star in "2*3.50"."""
    return RAISED_MARK.sub(lambda mark: "" if _is_footnote_mark(mark) else mark[0], text).strip()


def _is_footnote_mark(mark: re.Match[str]) -> bool:
    before, after = mark.string[: mark.start()], mark.string[mark.end() :]
    is_power = mark[0] in "²³" and re.search(r"(?<![^\W\d])(?:[ckm]?m|ft)$", before)
    return not is_power and not (before[-1:].isalnum() and after[:1].isdecimal())


@lru_cache(maxsize=4096)
def read_figure(text: str) -> Figure | None:
    """The figure that a cell holds, or None if it holds anything else, such as a date, a range or words.

    Brackets, a minus on either side and DR make it negative. A dash is nothing, which is zero.

    >>> read_figure("$ (1,577)").number(".")
    Decimal('-1577')
    """
    if re.search(r"\d\s*\n\s*\d", text):
        return None  # two figures, one above the other
    plain = BRACKETED_MARK.sub("", " ".join(without_marks(text).translate(PLAIN_SIGNS).split()))
    match = FIGURE.fullmatch(plain)
    if match:
        figure = Figure(match["digits"]) if readings(match["digits"]) else None
    else:
        match = NOTHING.fullmatch(plain)
        figure = Figure("0", is_dash=True)
    if not match or not figure:
        return None
    figure = _with_signs(figure, TOKEN.findall(match["before"]), TOKEN.findall(match["after"]))
    if figure and figure.is_dash and figure.unit not in (None, "%"):
        return None
    return figure


def _with_signs(figure: Figure, before: list[str], after: list[str]) -> Figure | None:
    """Apply what stands around the digits. Anything unknown before them, as in "Note 5", makes it no figure."""
    if "(" in after:
        return None
    for token in before:
        if token in ("-", "(", "△", "▲"):
            figure = figure._replace(is_negative=True)
        elif is_currency(token):
            figure = figure._replace(currency=token)
        elif token == "%":
            figure = figure._replace(unit="%")
        elif token != "+":
            return None
    for place, token in enumerate(after):
        if token == "-" and after[place + 1 :] and not all(map(is_currency, after[place + 1 :])):
            return None  # "10-K", "5-year"
        if token == "-" or token.upper().rstrip(".") == "DR":
            figure = figure._replace(is_negative=True)
        elif token == ")":
            if "(" not in before:
                return None  # "1)" numbers an item
        elif token == "+" or token.upper().rstrip(".") == "CR":
            continue
        elif is_currency(token):
            if figure.unit is None:  # in "12.5% $", the sign belongs to the next column
                figure = figure._replace(currency=figure.currency or token)
        else:
            suffixed = _with_suffix(figure, token)
            if suffixed is None:
                return None
            figure = suffixed
    return figure


def _with_suffix(figure: Figure, token: str) -> Figure | None:
    if token[:-1] in SCALE_OF_SUFFIX and is_currency(token[-1]):  # "12 M€"
        return figure._replace(scale=SCALE_OF_SUFFIX[token[:-1]], currency=token[-1])
    if figure.currency and token in SCALES_OF_MONEY_ONLY:
        return figure._replace(scale=SCALES_OF_MONEY_ONLY[token])
    if token in SCALE_OF_SUFFIX and (figure.currency or token not in LETTERS_OF_MONEY_ONLY):
        return figure._replace(scale=SCALE_OF_SUFFIX[token])
    if figure.unit is None and (token in ("%", "‰") or UNIT.fullmatch(token)):
        return None if token in ("st", "nd", "rd", "th") else figure._replace(unit=token)
    return None


def canonical(number: Decimal) -> str:
    """A number without grouping, an exponent or trailing zeros, so that equal numbers are equal strings."""
    text = f"{number:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


# Not within a word, a longer run of digits and separators, a time or a date. A currency's letters may touch it.
RUNNING = re.compile(rf"(?<![\d.,'])(?<!\d[/:])(?=\d){DIGITS}(?![.,'/:]?\d)")
LETTERS_BEFORE = re.compile(r"[A-Za-z]+$")


def find_amounts(text: str) -> list[AmountMention]:
    """Every number in running text or a query, without its sign, in all its readings.

    Digits that are grouped by plain spaces may be one number or several, so both are given.

    >>> [mention.readings for mention in find_amounts("EUR 18.310,60 or 1,234")]
    [('18310.6',), ('1234', '1.234')]
    """
    plain, mentions = text.translate(PLAIN_SIGNS), []
    for match in RUNNING.finditer(plain):
        letters = LETTERS_BEFORE.search(plain, max(0, match.start() - 5), match.start())
        if letters and not is_currency(letters[0]):
            continue
        spans = [match.span()]
        if re.search("[ \n\t]", text[match.start() : match.end()]):
            spans += [part.span() for part in re.compile(r"\S+").finditer(plain, *match.span())]
        for start, end in spans:
            values = dict.fromkeys(map(canonical, readings(plain[start:end]).values()))
            if values:
                mentions.append(AmountMention(start, end, tuple(values)))
    return mentions

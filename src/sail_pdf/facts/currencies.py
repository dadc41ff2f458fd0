"""Currency signs and their ISO 4217 codes."""

import re
from collections import Counter
from functools import cache

from babel.core import get_global

# One currency uses each of these. Babel has them only in each country's own locale, and those are slow to load.
OWN_SIGNS = {
    "€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₪": "ILS", "₫": "VND", "₺": "TRY", "₽": "RUB", "₴": "UAH",
    "₱": "PHP", "฿": "THB", "₦": "NGN", "US$": "USD", "U$S": "USD", "CA$": "CAD", "C$": "CAD", "AU$": "AUD",
    "A$": "AUD", "NZ$": "NZD", "HK$": "HKD", "S$": "SGD", "MX$": "MXN", "NT$": "TWD", "R$": "BRL", "RM": "MYR",
    "Rp": "IDR", "RMB": "CNY", "zł": "PLN", "Kč": "CZK", "Fr.": "CHF", "SFr.": "CHF", "Euro": "EUR", "Euros": "EUR",
    "euro": "EUR", "euros": "EUR", "EURO": "EUR", "Eur": "EUR", "円": "JPY", "元": "CNY",
}  # fmt: skip
# Several currencies use each of these. The first is taken, unless the document names another.
SHARED_SIGNS = {
    "$": ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN", "ARS", "CLP", "COP", "TWD"),
    "¥": ("JPY", "CNY"),
    "Rs": ("INR", "PKR", "LKR", "NPR"),
    "Rs.": ("INR", "PKR", "LKR", "NPR"),
    "kr": ("SEK", "NOK", "DKK", "ISK"),
    "kr.": ("DKK", "SEK", "NOK", "ISK"),
}
SIGNS_PER_NAMING = 30  # a report with hundreds of "$" that mentions CAD once is not in Canadian dollars
CODES_THAT_ARE_WORDS = {"ALL", "BAM", "BOB", "CUP", "GEL", "MAD", "MOP", "PEN", "SOS", "TOP", "AMD"}
SYMBOLS = "".join(sign for sign in (*OWN_SIGNS, *SHARED_SIGNS) if len(sign) == 1)
ABBREVIATIONS = "|".join(re.escape(sign) for sign in sorted([*OWN_SIGNS, *SHARED_SIGNS], reverse=True) if len(sign) > 1)
POSSIBLE_SIGN = re.compile(rf"(?<![^\W\d])(?:[A-Z]{{1,2}}\$|(?:[A-Z]{{3}}|{ABBREVIATIONS})(?![^\W\d]))|[{SYMBOLS}]")


@cache
def codes() -> frozenset[str]:
    """The codes of the currencies that are legal tender, or were so in this century."""
    uses = (use for territory in get_global("territory_currencies").values() for use in territory)
    current = {code for code, _start, end, is_tender in uses if is_tender and (end is None or end[0] > 2002)}
    return frozenset(current - CODES_THAT_ARE_WORDS)


def is_currency(sign: str) -> bool:
    return sign in OWN_SIGNS or sign in SHARED_SIGNS or sign in codes()


def signs_in(text: str) -> list[str]:
    signs = ("$" if sign.endswith("$") and not is_currency(sign) else sign for sign in POSSIBLE_SIGN.findall(text))
    return [sign for sign in signs if is_currency(sign)]


def count_named(text: str) -> Counter[str]:
    """How often the text names each currency, by its code; and how often it has each of the shared signs."""
    return Counter(OWN_SIGNS.get(sign, sign) for sign in signs_in(text))


def code_of(sign: str, named: Counter[str]) -> str:
    """The code for a sign, in a document that names these currencies."""
    if sign not in SHARED_SIGNS:
        return OWN_SIGNS.get(sign, sign)
    usual, *others = SHARED_SIGNS[sign]
    rivals = [code for code in others if named[code] and named[code] * SIGNS_PER_NAMING >= named[sign]]
    return rivals[0] if len(rivals) == 1 and not named[usual] else usual

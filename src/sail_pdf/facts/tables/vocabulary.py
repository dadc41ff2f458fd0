"""The words by which tables name their totals and their columns, in English, German, French and Spanish.

All patterns are for text in lower case and without accents.
"""

import re
from functools import lru_cache

from ..dates import folded

TOTAL_WORD = (
    r"(?:(?:sub|grand|sous)[ -]?)?(?:totals?|totaux|totales|totaal)|(?:zwischen|gesamt|end)?summe|gesamt(?:betrag)?"
    r"|insgesamt|sum|suma|somme"
)
TOTAL = re.compile(rf"^\W*(?:{TOTAL_WORD})\b|\b(?:(?:sub)?total|gesamt|insgesamt)\W*$")
WHOLE = re.compile(rf"\W*(?:{TOTAL_WORD})(?: (?:general|amount|due|in|eur|usd|gbp|chf))*\W*")
RESULT = re.compile(
    r"\b(?:net|gross|profit|income|earnings|loss|margin|result|balances?|ending|end of|ebit(?:da)?|adjusted|change"
    r"|increase|decrease|cash (?:provided|used|flows?)|netto\w*|brutto\w*|\w*ergebnis|saldo|resultat|marge|solde"
    r"|resultado|beneficio|neto|bruto|due|payable)\b"
)
DEDUCTION = re.compile(
    r"\b(?:less|minus|discounts?|rebates?|costs?|expenses?|tax(?:es)?|paid|deposit|abzgl|abzuglich|rabatt|skonto"
    r"|remise|moins|descuento|menos)\b"
)
BALANCE = re.compile(r"\b(?:balances?|saldo|solde|kontostand)\b")
CARRIED_OVER = re.compile(r"\b(?:(?:carried|brought) (?:forward|over)|[bc]/f|ubertrag|a reporter|suma y sigue)\b")
NOT_ADDITIVE = re.compile(
    r"average|\b(?:prices?|rates?|per|each|life|term|mean|median|prix|precio|tarifa?|taux|p\.? ?u)\b|preis|satz\b"
    r"|\b(?:change|variance)\b"  # whose signs may say better or worse, and not more or less
)
IDENTIFIER_HEADER = re.compile(
    r"(?:#|n[or]\.?|n ?[°o]|pos(?:ition)?\.?|notes?|anhang|notas?|id|code|codigo|sku|ean"
    r"|ref(?:erence|erencia)?\.?|page|line"
    r"|(?:art(?:ikel|icle)?|item|order|part|account|invoice|cheque|check|serial|s)[. -]*"
    r"(?:n[or]\.?|number|nummer|code|#)"
    r"(?:[ -].*)?|exhibits?|(?!total)\w+ (?:number|no\.))"
)
ITEM_HEADERS = ("item", "article", "artikel", "product", "rank")
QUANTITY_HEADER = re.compile(r"q(?:ty|uantit|te)|menge|anz|cant|aantal")
PERIOD = re.compile(r"\b(?:years?|fiscal|ended|ending|as (?:of|at)|jahr|exercice|ejercicio|ano)\b|\b3[01],?$")
IDENTIFIER_LABEL = re.compile(
    r"^(?!total|average).*(?:nummer|referenz|\b(?:reference|\w+ number|n[or]|id|code|tel|phone|fax))\W*$"
)


@lru_cache(maxsize=4096)
def names_total(label: str) -> bool:
    return bool(TOTAL.search(folded(label)))


@lru_cache(maxsize=4096)
def is_deduction(label: str) -> bool:
    return bool(DEDUCTION.search(folded(label)))


def names_period(label: str) -> bool:
    return bool(PERIOD.search(folded(label)))


def names_whole(label: str) -> bool:
    """Whether a label says "Total" and no more, so that it can only mean the rows above."""
    return bool(WHOLE.fullmatch(folded(label)))


def stems_of(label: str) -> set[str]:
    """The first letters of its words, so that "revenue" and "revenues" are one."""
    return {word[:5] for word in re.findall(r"[^\W\d]{3,}", folded(label))}

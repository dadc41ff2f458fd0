"""Read notes of scale, such as "(Dollars in millions, except per share; shares in thousands)"."""

import re
from functools import lru_cache
from typing import NamedTuple

from ..currencies import signs_in
from ..dates import folded

SCALE_WORDS = {
    10**3: r"thousands?|tausend|tsd\b\.?|milliers|miles(?= de\b)|(?<=en )miles|duizenden",
    10**5: r"lakhs?|lacs",
    10**6: r"million(?:s|en)?|mio\b\.?|millones|miljoen(?:en)?",
    10**7: r"crores?",
    10**9: r"billions?|milliard(?:s|en)|mrd\b\.?|miles de millones",
}
SIGN = r"(?:[$€£¥₹]|\b(?:usd|eur|gbp|chf|cad|aud|sek|nok|dkk|jpy|inr|rmb|rm|rs\.?))"
SCALE_SHORTHANDS = {
    10**3: rf"(?<![\d,.'’])['’]000s?\b|{SIGN} ?000s?\b|\(000(?:['’]?s)?(?: omitted)?\)|\b000['’]?s\b"
    rf"|\b[tk](?:eur\b|usd\b|chf\b|€)|{SIGN} ?k\b",
    10**6: rf"{SIGN} ?(?:m|mm|mn|mil)\b|\bm(?:eur\b|usd\b|sek\b|€)|\((?:mm|mn) ?{SIGN}\)|\bin mn\b",
    10**9: rf"{SIGN} ?(?:b|bn)\b|\bmds? ?€|\bin bn\b",
}  # fmt: skip
SCALE = re.compile(
    "|".join(rf"(?P<word{scale}>\b(?:{words})(?![a-z]))" for scale, words in reversed(SCALE_WORDS.items()))
    + "".join(f"|(?P<short{scale}>{shorthand})" for scale, shorthand in SCALE_SHORTHANDS.items())
)
# Most text has none of this, and it is quick to find that out.
HINT = re.compile(
    r"(?:thous|taus|tsd|mil|duiz|lac|lakh|mio|cror|bill|mrd|000|[$€£¥₹]|eur|usd|chf|sek|\b[mb]n?\b|\bm?[km]\b)"
)
AFTER_A_QUANTITY = re.compile(r"(?:\d|\b(?:a|one|two|three|five|ten|hundred|several|many|per|of|pro|par|por))[ -]?$")
OF_OTHER_THINGS = re.compile(
    r" of (?!u\.?s\b|us ?\$|[a-z. ]{0,16}(?:dollars|euros?|pounds|francs|yen|rupees|shares|units|ton))"
)
OF_WHAT = re.compile(r" of [a-z.$ ]+?(?=,|$| except| and)")
EXCEPT = re.compile(r"\b(?:except|excluding|other than|ausser|ausgenommen|sauf|hors|excepto|salvo)\b")
SHARES = re.compile(r"(?<!per )(?<!per-)(?<!per common )\b(?:shares?|options|aktien|actions|acciones)\b")
MONEY = re.compile(rf"{SIGN}|\b(?:dollars?|euros?|pounds|francs|yen|rupees)\b")
CURRENCY_WORDS = {"canadian dollar": "CAD", "australian dollar": "AUD", "dollar": "$", "euro": "EUR", "sterling": "GBP"}
FOR_ALL_TABLES = re.compile(
    r"\btabular\b|\bunless otherwise\b|\ball (?:dollar )?(?:amounts|figures)\b|\bin (?:the )?tables\b"
)
NOTE_WORDS = re.compile(
    r"\b(?:in|en|of|de|and|all|are|amounts?|figures|angaben|betrage|montants|cifras|shares?|dollars?|euros?|u\.?s\.?"
    r"|unaudited|expressed|stated|tabular|[a-z]{3})\b"
)
FILLER = {"per", "share", "shares", "and", "amount", "amounts", "data", "for", "the", "number", "value", "values"}
FILLER |= {"information", "where", "otherwise", "noted", "stated", "indicated", "which", "are", "common", "figures"}
SUBJECT_LENGTH = 40  # letters before "in millions" that may say what is in millions


class ScaleNote(NamedTuple):
    amounts: int | None  # None where the note speaks of shares alone
    shares: int | None  # None where it does not say
    currency: str | None  # a sign or a code
    exceptions: frozenset[str]  # the first letters of other things that it excepts, such as "emplo"


@lru_cache(maxsize=4096)
def read_note(text: str) -> ScaleNote | None:
    """The note of scale in a header, a caption or a sentence. "Sales rose by $5 million" is none."""
    plain = folded(" ".join(text.split()))
    if not HINT.search(plain):
        return None
    amounts = shares = None
    clause_start, exceptions = 0, ""
    for match in SCALE.finditer(plain):
        if AFTER_A_QUANTITY.search(plain[max(0, match.start() - 10) : match.start()]) and not _follows_year(match):
            continue
        if OF_OTHER_THINGS.match(plain, match.end()):
            continue
        scale = int(re.sub(r"\D", "", match.lastgroup or ""))
        subject = re.split(r"[(;]", plain[max(clause_start, match.start() - SUBJECT_LENGTH) : match.end()])[-1]
        tail = re.split(r"[);]|\. ", plain[match.end() :])[0]
        of_what = OF_WHAT.match(tail)
        subject += of_what[0] if of_what else ""
        names_shares, names_money = bool(SHARES.search(subject)), bool(MONEY.search(subject))
        if names_shares:
            shares = scale
        if amounts is None and (names_money or not names_shares or re.search(r"amounts\b.* and shares", subject)):
            amounts = scale
            shares = shares if names_money else shares or scale
            exceptions = "".join(EXCEPT.split(tail, maxsplit=1)[1:])
            if SHARES.search(exceptions):
                shares = 1
        clause_start = match.end()
    if amounts is None and shares is None:
        return None
    excepted = {word[:5] for word in re.findall("[a-z]{3,}", exceptions) if word not in FILLER}
    return ScaleNote(
        amounts, shares, _currency_of(text, plain), frozenset(() if SCALE.search(exceptions) else excepted)
    )


def _follows_year(match: re.Match[str]) -> bool:
    """As in the header "2023 £m"."""
    return bool(re.search(r"(?<![\d$,.])(?:19|20)\d\d $", match.string[: match.start()]))


def _currency_of(text: str, plain: str) -> str | None:
    joined = re.findall(r"\b[TkKM](EUR|USD|CHF|SEK)\b", text)
    words = [code for word, code in CURRENCY_WORDS.items() if re.search(rf"\b{word}s?\b", plain)]
    return next(iter(joined + words + signs_in(re.sub(r"(?<=[$€£])[mMkKbB]\w?\b", "", text))), None)


def is_only_a_note(text: str) -> bool:
    """Whether the text is a note of scale and names nothing, so that it is no row's label and no caption."""
    if not read_note(text):
        return False
    rest = NOTE_WORDS.sub("", SCALE.sub("", EXCEPT.split(folded(text))[0]))
    return not re.search("[a-z]{3}", rest)


def holds_for_all_tables(text: str) -> bool:
    return bool(FOR_ALL_TABLES.search(folded(text)) and read_note(text))

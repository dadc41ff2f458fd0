"""Tell an invoice's sender from its recipient and from the other words at its head."""

import itertools
import re
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..dates import find_dates
from ..found import Field, printed_field
from ..lines import GAP, Span, TextLine
from . import labels

HEAD_LINES = 12  # a name without a legal form is looked for only in so many
BLOCK_REACH = 9.0  # heights; how far beneath a name its address and its registration may stand
LONGEST_NAME = 70
SEPARATOR = re.compile(r" [|•●·∙▪*–—−-] |[|•●·∙▪]|, (?!(?:inc|llc|ltd|s\.?[al])\b)| ?\((?=[^)]*\d{3})| (?=\d{5})")
DOMAIN = re.compile(r"(?:@|www\.|https?://(?:www\.)?)([a-z0-9-]{4,})\.[a-z]")
NAME_LABEL = re.compile(r"(?:name|nom|nombre|firma|company|razon social) ?:\s*")
LEAD_IN = re.compile(
    r"(?:welcome to|thank you for \w+ (?:at|with)|(?:owned|operated|managed) by:?|c/o|\(c\)|©)\s+(?:the )?"
)
NO_NAME = re.compile(r"\(.*?\)|^[^(]*\)|\([^)]*$|\bco\b|\W")  # what cannot be a name on its own
BANK = re.compile(r"\bbank|\bbanque|\bbanco|sparkasse")

# What speaks for a name being the sender's, and against it:
WEIGHTS = {
    "it is labelled as the seller": 8.0,
    "it has a legal form": 4.0,
    "a company number follows it": 2.5,
    "it matches a web or mail address": 3.0,
    "a registration or a telephone number goes with it": 1.5,
    "it heads a return address": 4.0,
    "it names a trade": 1.5,
    "an address follows it": 1.0,
    "it is printed again": 1.0,
    "it is in large type": 0.5,
}
LIKE_A_RECIPIENT = {"it has a legal form", "an address follows it"}  # with no way to reach it, and named only once
RECIPIENT_PENALTY = 1.5
HANDWRITING_PENALTY = 1.5  # words in lower case at the head of a scan are mostly somebody's note
FIRST_LINE_WEIGHT, LOSS_PER_LINE = 2.0, 0.25
LARGE_TYPE = 1.3  # times the usual height
SURE_WEIGHT, SURE_LEAD = 7.5, 3.5


class Name(NamedTuple):
    span: Span
    text: str  # with the line before it or after it, where it is wrapped
    reasons: list[str]
    weight: float


def _key(text: str) -> str:
    return re.sub("[^a-z0-9]", "", labels.LEGAL_FORM.sub("", text))


def _phrases(line: TextLine) -> list[Span]:
    """A till spaces its letters so widely that the gaps in a line of words alone mean nothing."""
    phrases = line.phrases()
    is_spaced_out = line.is_scanned and all(
        right.extent.left - left.extent.right < 2.5 * left.extent.height for left, right in itertools.pairwise(phrases)
    )
    return [Span(line, phrases[0].start, phrases[-1].end)] if phrases and is_spaced_out else phrases


def _name_in(phrase: Span) -> Span | None:
    """The part of a phrase that may be a name: up to its legal form, or to where an address begins."""
    plain = phrase.plain
    lead = NAME_LABEL.match(plain) or LEAD_IN.match(plain) or labels.SELLER.match(plain)
    start = lead.end() if lead else 0
    start = next((place for place in range(start, len(plain)) if plain[place].isalnum()), len(plain))
    separator = SEPARATOR.search(plain.replace("\t", " "), start)
    end = separator.start() if separator else len(plain)
    if separator and separator[0].strip() in (",", "("):  # "Smith, Jones & Co." goes on to its legal form
        whole = _legal_form(Span(phrase.line, phrase.start + start, phrase.end))
        if whole and not re.search(r"\d|formerly|known as", plain[start : start + whole.start()]):
            end = max(end, start + whole.end())
    form = _legal_form(Span(phrase.line, phrase.start + start, phrase.start + end))
    if form and not (form[0] == "ag" and re.fullmatch(r" \w+", plain[start + form.end() : end])):
        end = start + form.end()
    name = Span(phrase.line, phrase.start + start, phrase.start + len(plain[:end].rstrip(" ,-*")))
    letters = sum(map(str.isalpha, name.text))
    if (
        letters < 3
        or letters < 1.5 * sum(map(str.isdecimal, name.text))
        or len(name.text) > LONGEST_NAME
        or re.search("[:@]|www", name.plain)
    ):
        return None
    if form:
        return name
    is_other = any(
        pattern.search(name.plain)
        for pattern in (
            labels.TITLE,
            labels.ADDRESS,
            labels.GREETING,
            labels.REGISTRATION,
            labels.ANY_DATE,
            labels.BUYER,
        )
    )
    is_label = phrase.line.text[name.end :].lstrip().startswith(":") or re.search(labels.INVOICE, name.plain)
    return None if is_other or is_label or find_dates(phrase.text) or len(name.text.split()) > 7 else name


def _legal_form(span: Span) -> re.Match[str] | None:
    """Short forms such as SA and AG are words too, unless they are in capitals."""
    forms = [
        form
        for form in labels.LEGAL_FORM.finditer(span.plain)
        if (
            len(form[0]) > 3
            or span.text[form.start() : form.end()].isupper()
            or form[0] in ("ltd", "inc", "bhd", "sdn")
        )
        and not re.match(r"\W*(?:of )?(?:gst|vat|tax|\d+ ?%)", span.plain[form.end() :])
    ]
    return forms[0] if forms else None


def _party(label: Span) -> list[Span]:
    """The phrases that a label such as "Bill to" stands over, until the next such label."""
    phrases = label.beside()[:1] if label.text.endswith(":") else []
    for phrase in label.beneath(BLOCK_REACH):
        if labels.SELLER.match(phrase.plain) or labels.BUYER.match(phrase.plain):
            break
        is_key = phrase.text.endswith(":") or phrase.line.text[phrase.end :].lstrip().startswith(":")
        if not is_key:
            phrases.append(phrase)
        elif NAME_LABEL.match(phrase.plain + ":"):
            phrases += phrase.beside()[:1]
    return [phrase for phrase in phrases if not labels.BUYER.match(phrase.plain)]


def _first_names(lines: Sequence[TextLine], pattern: re.Pattern[str]) -> Iterator[Span]:
    for label in (phrase for line in lines for phrase in line.phrases()):
        match = pattern.match(label.plain)
        if match:
            rest = [] if "/" in label.text else label.line.phrases(label.start + match.end(), label.end)
            name = next(filter(None, map(_name_in, rest + _party(label))), None)
            if name:
                yield name


def _unwrapped(name: Span) -> str:
    """A long name runs on over two lines: the first ends in "&", or the second is little more than a legal form."""
    text = name.text
    below = next(name.beneath(2), None)
    if below and text.endswith("&"):
        return f"{text} {below.text}"
    for above in itertools.islice(name.overhead(5), 3):
        rest = NO_NAME.sub("", labels.TRADE.sub("", labels.LEGAL_FORM.sub("", text.lower())))
        start = _name_in(_phrases(above.line)[0]) if len(_phrases(above.line)) == 1 else _name_in(above)
        if start is None or (rest and not text.startswith("&") and not start.text.endswith("&")):
            break
        text = f"{start.text} {text}"
    return text


def _reasons(name: Span, lines: Sequence[TextLine], domains: set[str], usual_height: float) -> list[str]:
    key, after = _key(name.plain), name.line.plain[name.end :].split(GAP)[0]
    beneath = [phrase.plain for phrase in name.beneath(BLOCK_REACH)]
    facts = {
        "it has a legal form": _legal_form(name) is not None,
        "a company number follows it": any(map(labels.COMPANY_NUMBER.search, [after, *beneath[:1]])),
        "it matches a web or mail address": any(_is_domain_of(domain, key) for domain in domains),
        "a registration or a telephone number goes with it": any(map(labels.REGISTRATION.search, [after, *beneath])),
        "it heads a return address": len(SEPARATOR.findall(after)) > 1 and bool(re.search(r"\b\d{4,5} [a-z]", after)),
        "it names a trade": bool(labels.TRADE.search(name.plain)) and not _legal_form(name),
        "an address follows it": any(map(labels.ADDRESS.search, beneath[:2])),
        "it is printed again": len(key) > 5 and sum(name.plain in line.plain for line in lines) > 1,
        "it is in large type": name.extent.height > LARGE_TYPE * usual_height,
    }
    return [reason for reason, holds in facts.items() if holds]


def _is_in_an_address(name: Span) -> bool:
    above = next(name.overhead(2), None)
    is_plain = not _legal_form(name) and not labels.TRADE.search(name.plain)
    return is_plain and above is not None and bool(labels.ADDRESS.search(above.plain)) and "," in above.line.text


def _is_domain_of(domain: str, key: str) -> bool:
    return len(key) > 3 and (key.startswith(domain) or domain.startswith(key))


def choose_sender(lines: Sequence[TextLine]) -> Field:
    first_page = [line for line in lines if line.page == lines[0].page]
    domains = {match[1].replace("-", "") for line in lines for match in DOMAIN.finditer(line.plain)}
    usual_height = statistics.median(extent.height for line in first_page for extent in line.extents)
    # On a till roll, "Sold by" names the assistant.
    sellers = [
        name for name in _first_names(first_page, labels.SELLER) if _legal_form(name) or not name.line.is_scanned
    ]
    sellers = sellers[:1]
    buyers = {_key(name.plain) for name in _first_names(first_page, labels.BUYER)} - {_key(s.plain) for s in sellers}
    spans = [name for line in first_page for name in map(_name_in, _phrases(line)) if name]
    names = []
    for span in dict.fromkeys(sellers + spans):
        is_named = span.line.index < HEAD_LINES or span in sellers or _legal_form(span)
        if _key(span.plain) in buyers or not (is_named or _key(span.plain) in domains):
            continue
        if _is_in_an_address(span) and span not in sellers:
            continue
        if (
            re.search(r"\d[.,]\d\d\b", span.line.text)
            and span.line.index >= HEAD_LINES
            and "capital" not in span.line.plain
        ):
            continue  # an item, or a row of the tax summary
        if BANK.search(span.line.plain) and span.line.index >= HEAD_LINES:
            continue
        reasons = (["it is labelled as the seller"] if span in sellers else []) + _reasons(
            span, lines, domains, usual_height
        )
        position = max(0.0, FIRST_LINE_WEIGHT - LOSS_PER_LINE * span.line.index)
        weight = position + sum(WEIGHTS[reason] for reason in reasons)
        if set(reasons) == LIKE_A_RECIPIENT and span.line.index:
            weight -= RECIPIENT_PENALTY
        if span.line.is_scanned and span.text.islower():
            weight -= HANDWRITING_PENALTY
        names.append(Name(span, _unwrapped(span), reasons, weight))
    if not names:
        return Field("sender")
    best = max(names, key=lambda name: name.weight)
    doubt = _doubt(best, names)
    found = printed_field("sender", best.text, best.span, doubt is None, doubt or "; ".join(best.reasons))
    return found._replace(text=best.text)


def _doubt(best: Name, names: list[Name]) -> str | None:
    key = _key(best.text.lower())
    others = [name for name in names if _key(name.span.plain) not in key and key not in _key(name.span.plain)]
    is_labelled = "it is labelled as the seller" in best.reasons
    for other in others:
        is_brand = other.span.line.index < best.span.line.index and other.span.is_clear and other.span.line.is_scanned
        if best.weight - other.weight < SURE_LEAD or (is_brand and not is_labelled):
            return f"it may also be {other.text}"
    if best.weight < SURE_WEIGHT:
        return "too little shows that it is the sender"
    if not best.span.is_clear or best.text != best.span.text:
        return "it is hard to read"
    return None

"""Find an invoice's number."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..dates import find_dates
from ..found import Field, printed_field
from ..lines import Span, TextLine
from .labels import BARE_NUMBER, INVOICE_NUMBER, RECEIPT_NUMBER, REFERS_BACK, TITLE

# A prefix in capitals, or a part after a slash or a dash, may stand apart: "CS 67832", "2024 / 17".
IDENTIFIER = re.compile(
    r"[\s:.#°=-]*(?P<id>(?:[A-Z]{1,4} )?(?=[\w/.-]*\d)\w[\w/.-]*(?:(?: [/-] |(?<=[/-]) )\d[\w/.-]*)*)"
)
NOT_AN_IDENTIFIER = re.compile(r"\d+[.,]\d\d|\d\d?:\d\d.*|\d{1,2}\.")  # an amount, a time, a day
NEAR_TITLE = 3  # lines
LABELLED, AFTER_TITLE, OF_RECEIPT, BARE = 3, 2, 1, 0


class Numbered(NamedTuple):
    span: Span
    rank: int


def identifier_after(label: Span, may_be_beneath: bool = True) -> Span | None:
    """The identifier beside a label, or else beneath it."""
    found = _identifier_at(label.line, label.end)
    is_whole_phrase = not label.line.text[label.end :].split("\t")[0].strip(" :.")
    if found is None and may_be_beneath and is_whole_phrase:
        beneath = next(label.beneath(), None)
        found = _identifier_at(beneath.line, beneath.start) if beneath else None
    return found


def _identifier_at(line: TextLine, start: int) -> Span | None:
    match = IDENTIFIER.match(line.text, start)
    if not match:
        return None
    text = match["id"].rstrip("./-")
    is_date = any(
        date.start == match.start("id") and date.end >= match.start("id") + len(text) for date in find_dates(line.text)
    )
    if is_date or NOT_AN_IDENTIFIER.fullmatch(text) or re.match(r"[,:]\d", line.text[match.end() :]):
        return None
    return Span(line, match.start("id"), match.start("id") + len(text))


def _candidates(lines: Sequence[TextLine]) -> Iterator[Numbered]:
    title_line = None
    for line in lines:
        labels = [(Span(line, *match.span()), LABELLED) for match in INVOICE_NUMBER.finditer(line.plain)]
        labels += [(Span(line, *match.span()), OF_RECEIPT) for match in RECEIPT_NUMBER.finditer(line.plain)]
        for phrase in line.phrases():
            title = TITLE.match(phrase.plain)
            if title:
                title_line = line.index
                labels.append((Span(line, phrase.start, phrase.start + title.end()), AFTER_TITLE))
        is_near_title = title_line is not None and line.index - title_line <= NEAR_TITLE
        for match in BARE_NUMBER.finditer(line.plain):
            is_marked = bool(re.match(r"[ \t]*:", line.plain[match.end() :])) or match[0] != "no." or is_near_title
            if is_marked and not re.search(r"\d\w?, ?\w", line.text[match.end() :]):  # "No. 5, High Street"
                label = Span(line, *match.span())
                is_under_title = any(TITLE.fullmatch(above.plain) for above in itertools.islice(label.overhead(), 1))
                labels.append((label, AFTER_TITLE if is_under_title else OF_RECEIPT if is_near_title else BARE))
        for label, rank in labels:
            found = identifier_after(label, may_be_beneath=rank != AFTER_TITLE and label.text != "#")
            is_of_another = REFERS_BACK.search(line.plain[: label.start].rpartition("\t")[2])
            if found and not is_of_another and (rank == LABELLED or len(found.text) > 2):
                yield Numbered(found, rank)


def choose_number(lines: Sequence[TextLine]) -> tuple[Field, bool]:
    """The field; and whether other pages bear other invoice numbers, as in a file of several invoices."""
    candidates = list(_candidates(lines))
    if not candidates:
        return Field("number"), False
    chosen = max(candidates, key=lambda candidate: candidate.rank)
    value = chosen.span.text
    rivals = [other.span for other in candidates if other.rank == chosen.rank and other.span.text != value]
    is_repeated = sum(value in line.text for line in lines) > 1
    if rivals:
        sure, why = False, f"another number has a like label: {rivals[0].text}"
    elif chosen.rank < AFTER_TITLE:
        sure, why = False, "its label does not say that it is the invoice's"
    elif chosen.span.line.is_scanned and not (is_repeated or (chosen.span.is_clear and not re.search("[OIl]", value))):
        sure, why = False, "it is hard to read"
    elif re.match(r" \d", chosen.span.line.text[chosen.span.end :]) and not find_dates(chosen.span.line.text):
        sure, why = False, "the digits after it may belong to it"
    else:
        sure, why = True, "it has its label"
    has_several = chosen.rank >= AFTER_TITLE and any(rival.line.page != chosen.span.line.page for rival in rivals)
    return printed_field("number", value, chosen.span, sure, why), has_several

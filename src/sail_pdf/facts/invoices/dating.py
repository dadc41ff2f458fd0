"""Choose an invoice's date and its due date."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from enum import IntEnum
from typing import NamedTuple

from ..dates import DAY_FIRST, MONTH_FIRST, DateMention, find_dates, order_of
from ..found import Field, printed_field
from ..lines import Span, TextLine
from .labels import ANY_DATE, DUE_DATE, INVOICE_DATE, OTHER_DATE, TERMS


class Kind(IntEnum):
    """From the least likely to be the invoice's date to the most."""

    DUE = 0
    OTHER = 1
    UNLABELLED = 2
    DATE = 3
    INVOICE_DATE = 4


class Dated(NamedTuple):
    span: Span
    mention: DateMention
    kind: Kind


class DateOrder(NamedTuple):
    settled: str | None  # by the document
    likely: str  # where it is not


def printed_dates(lines: Sequence[TextLine]) -> list[Dated]:
    found = []
    for line in lines:
        start = 0
        for mention in find_dates(line.text):
            span = Span(line, mention.start, mention.end)
            found.append(Dated(span, mention, _kind(span, start)))
            start = mention.end
    return found


def _kind(span: Span, start: int) -> Kind:
    """By the words before it, or else by those above it."""
    line = span.line
    phrases = line.phrases(start, span.start)
    labels = [Span(line, phrase.start, span.start).plain for phrase in reversed(phrases[-2:])]
    above = next((phrase for phrase in span.overhead() if not find_dates(phrase.text)), None)
    begins_phrase = not phrases or "\t" in line.text[phrases[-1].end : span.start]
    if above and begins_phrase and not _has_its_own_value(above):
        is_titled = not phrases or not phrases[-1].text.endswith(":")
        labels.insert(1 if not is_titled or len(above.line.phrases()) < 3 else 0, above.plain)
    for label in labels:
        if DUE_DATE.search(label):
            return Kind.OTHER if "skonto" in label else Kind.DUE
        if INVOICE_DATE.search(label):
            return Kind.INVOICE_DATE
        if OTHER_DATE.search(label):
            return Kind.OTHER
        if ANY_DATE.search(label):
            return Kind.DATE
    return Kind.UNLABELLED


def _has_its_own_value(label: Span) -> bool:
    """As "Change due  0.00" has, which is no title for the date beneath it."""
    return any(map(str.isdecimal, label.text + "".join(phrase.text[:5] for phrase in label.beside()[:1])))


def date_order(dates: Sequence[Dated], lines: Sequence[TextLine], is_american: bool) -> DateOrder:
    """Another date settles the order of day and month. So do terms of payment that lead to the due date."""
    settled = order_of(dated.mention for dated in dates)
    issued = max(dates, key=lambda dated: dated.kind, default=None)
    due = next((dated for dated in dates if dated.kind is Kind.DUE), None)
    if settled is None and issued:
        spelled = {dated.mention.readings[0] for dated in dates if len(dated.mention.readings) == 1}
        terms = {int(match[1] or match[2]) for line in lines for match in TERMS.finditer(line.plain)}
        fitting = []
        for order in (DAY_FIRST, MONTH_FIRST):
            day, last_day = issued.mention.day(order), due.mention.day(order) if due else None
            is_spelled_out = len(issued.mention.readings) > 1 and day in spelled
            if is_spelled_out or (day and any(day + timedelta(days) == last_day for days in terms if days)):
                fitting.append(order)
        settled = fitting[0] if len(fitting) == 1 else None
    return DateOrder(settled, settled or (MONTH_FIRST if is_american else DAY_FIRST))


def date_field(name: str, chosen: Dated, order: DateOrder, doubt: str | None, evidence: str) -> Field:
    day = chosen.mention.day(order.likely)
    assert day is not None
    if chosen.mention.day(order.settled) is None:
        other = next(reading for reading in chosen.mention.readings if reading != day)
        doubt = f"nothing settles the order of day and month: it may be {other}"
    return printed_field(name, day.isoformat(), chosen.span, doubt is None, doubt or evidence)


def choose_dates(dates: Sequence[Dated], order: DateOrder) -> dict[str, Field]:
    fields = {"date": Field("date"), "due_date": Field("due_date")}
    issued = [dated for dated in dates if dated.kind is not Kind.DUE]
    if issued:
        best = max(dated.kind for dated in issued)
        peers = [dated for dated in issued if dated.kind == best]
        counts = Counter(dated.mention.readings for dated in issued)
        chosen = max(peers, key=lambda dated: counts[dated.mention.readings])
        is_only = len(_same_day(chosen, issued)) == len(issued)
        doubt = _doubt(chosen, peers, dates)
        if best is Kind.OTHER or (best is Kind.UNLABELLED and not is_only):
            doubt = "no date is labelled as the invoice's"
        evidence = "it is the only date" if best is Kind.UNLABELLED else "it has its label"
        fields["date"] = date_field("date", chosen, order, doubt, evidence)
    due = [dated for dated in dates if dated.kind is Kind.DUE]
    if due:
        found = date_field("due_date", due[0], order, _doubt(due[0], due, dates), "it has its label")
        is_early = (found.value or "") < (fields["date"].value or "")
        fields["due_date"] = found.doubted("it lies before the invoice's date") if is_early else found
    return fields


def _same_day(chosen: Dated, dates: Sequence[Dated]) -> list[Dated]:
    return [dated for dated in dates if set(dated.mention.readings) & set(chosen.mention.readings)]


def _doubt(chosen: Dated, peers: Sequence[Dated], dates: Sequence[Dated]) -> str | None:
    rival = next((dated for dated in peers if not _same_day(chosen, [dated])), None)
    if rival:
        return f"another date has a like label: {rival.span.text}"
    if not chosen.span.is_clear and len(_same_day(chosen, dates)) == 1:
        return "it is hard to read"
    return None

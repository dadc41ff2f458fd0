"""Fields that the user defines by their labels, as in `--field "order=Order no,Bestellung"`."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sail_pdf.core.errors import UsageError
from sail_pdf.pages.types import Page

from .boxes import BoxOnPage
from .dates import DAY_FIRST, find_dates, order_of
from .found import Field, named_values
from .lines import Span, TextLine, plain_letters, read_lines
from .numbers import decimal_sign_of, find_amounts, read_figure

TYPES = ("text", "number", "amount", "date", "iban", "vat")
BUILT_IN_TYPES = {"date": "date", "due_date": "date", "net": "amount", "tax": "amount", "total": "amount"}
RESERVED_NAMES = ("path", "unsure")  # the other columns of a spreadsheet of fields
LEAST_TITLES = 3  # so many phrases on a line are more likely a row of titles than a label and its value
IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]){11,30}")
VAT_NUMBER = re.compile(r"\b[A-Z]{2}(?:[ .-]?[A-Z0-9]){8,14}")


@dataclass(frozen=True)
class OwnField:
    name: str
    labels: tuple[str, ...]
    type: str = "text"


def parse_own_fields(definitions: str | Iterable[str] | None) -> tuple[OwnField, ...]:
    """Each definition is NAME=LABEL[,LABEL…][:TYPE]. One with the name of a built-in field takes its place."""
    fields = tuple(map(_parse, [definitions] if isinstance(definitions, str) else definitions or ()))
    names = [field.name.casefold() for field in fields]
    for name in names:
        if names.count(name) > 1:
            raise UsageError(f"--field {name} is given twice: put all its labels in one, parted by commas")
    return fields


def _parse(definition: str) -> OwnField:
    name, _, rest = (part.strip() for part in definition.partition("="))
    listed, kind = rest.rsplit(":", 1) if re.search(r":\s*\w*$", rest) else (rest, "")
    labels = tuple(label.strip(" :") for label in listed.split(",") if re.search(r"[^\s:.]", label))
    kind = kind.strip().lower() or BUILT_IN_TYPES.get(name, "text")
    if not name or not labels:
        raise UsageError(f"--field must look like NAME=LABEL[,LABEL…][:TYPE], not {definition!r}")
    if kind not in TYPES:
        raise UsageError(f"the type of --field {name} must be one of {', '.join(TYPES)}, not {kind!r}")
    if name.casefold() in RESERVED_NAMES:
        raise UsageError(f"--field cannot be called {name}, which is a column of the output: choose another name")
    return OwnField(name, labels, kind)


class Parsed(NamedTuple):
    start: int
    end: int
    value: str | None
    doubt: str | None = None


class Conventions(NamedTuple):
    """How the document writes its numbers and its dates, if it shows that."""

    decimal_sign: str | None
    date_order: str | None


def _text(text: str, _: Conventions) -> Parsed | None:
    return Parsed(0, len(text), text) if re.search(r"[^\s_.…]", text) else None


def _number(text: str, conventions: Conventions) -> Parsed | None:
    """The longest start of the text that is a figure, so that words may follow it."""
    if any(date.start == 0 for date in find_dates(text)):
        return None
    for end in reversed([word.end() for word in re.finditer(r"\S+", text)][:5]):
        figure = read_figure(text[:end].rstrip(",;"))
        if figure:
            number = figure.number(conventions.decimal_sign)
            if number is None:
                return Parsed(0, end, None, "nothing settles its decimal sign")
            return Parsed(0, end, f"{number * (figure.scale or 1):f}")
    return None


def _date(text: str, conventions: Conventions) -> Parsed | None:
    for mention in find_dates(text)[:1]:
        day = mention.day(conventions.date_order)
        doubt = None if day else f"nothing settles the order of day and month: it may be {mention.readings[1]}"
        return Parsed(mention.start, mention.end, str(day or mention.day(DAY_FIRST)), doubt)
    return None


def _checked(text: str, pattern: re.Pattern[str], is_valid: Callable[[str], bool]) -> Parsed | None:
    """An identifier with check digits. The pattern may take in a word that follows, so shorter ends are tried too."""
    match = pattern.search(text)
    if not match:
        return None
    ends = [match.start() + word.end() for word in re.finditer(r"\S+", match[0])]
    end = next((end for end in reversed(ends) if is_valid(text[match.start() : end])), None)
    value = re.sub(r"\W", "", text[match.start() : end or match.end()])
    return Parsed(match.start(), end or match.end(), value, None if end else "its check digits are wrong")


def _iban(text: str, _: Conventions) -> Parsed | None:
    from stdnum import iban  # slow to import

    return _checked(text, IBAN, iban.is_valid)


def _vat(text: str, _: Conventions) -> Parsed | None:
    from stdnum import vatin

    return _checked(text, VAT_NUMBER, vatin.is_valid)


PARSERS = {"text": _text, "number": _number, "amount": _number, "date": _date, "iban": _iban, "vat": _vat}


def read_own_fields(pages: Sequence[Page], definitions: Sequence[OwnField]) -> list[Field]:
    if not definitions:
        return []
    text = "\n".join(page.text or "" for page in pages)
    digits = (text[mention.start : mention.end] for mention in find_amounts(text))
    conventions = Conventions(decimal_sign_of(digits), order_of(find_dates(text)))
    lines = read_lines(pages)
    fields = []
    for definition in definitions:
        found = list(_in_forms(definition, pages, conventions)) or _beside_labels(definition, lines, conventions)
        rival = next((other for other in found if other.value != found[0].value), None)
        if rival:
            fields.append(found[0].doubted(f"its label also stands with {rival.text}"))
        else:
            fields.append(found[0] if found else Field(definition.name))
    return fields


def _in_forms(definition: OwnField, pages: Sequence[Page], conventions: Conventions) -> Iterator[Field]:
    """A form names its fields like "form1[0].Surname[0]". The whole name counts, and so does its last part."""
    wanted = {_key(name) for name in (definition.name, *definition.labels)}
    for page, note in named_values(pages, "field"):
        name = re.sub(r"\[\d+\]", "", note.target)
        is_wanted = _key(name) in wanted or _key(name.rpartition(".")[2]) in wanted
        parsed = PARSERS[definition.type](note.text, conventions) if is_wanted else None
        if parsed:
            why = parsed.doubt or f"it is in the form field {note.target}"
            found = Field(definition.name, parsed.value, note.text, parsed.doubt is None, why)
            yield found.at(BoxOnPage(page, note.x, note.y, note.width, note.height))


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", plain_letters(name))


def _beside_labels(definition: OwnField, lines: Sequence[TextLine], conventions: Conventions) -> list[Field]:
    """Labels that are set apart count. One within running text counts only if there is no such label."""
    apart, within = [], []
    for label in definition.labels:
        words = r"[\s.:-]*".join(map(re.escape, re.findall(r"[^\s.:-]+", plain_letters(label))))
        pattern = re.compile(rf"(?<![^\W_]){words}(?:(?![^\W\d_])(?!(?<=\d)\d)|(?<=\W))\.?(?: ?[:#=])?")
        for line in lines:
            for match in pattern.finditer(line.plain):
                span = Span(line, *match.span())
                found = _value_of(definition, span, conventions)
                if found and _is_apart(span):
                    apart.append(found)
                elif found:
                    within.append(found.doubted("its label is part of other words"))
    return apart or within


def _is_apart(label: Span) -> bool:
    before, after = label.line.text[: label.start], label.line.text[label.end :]
    begins = not before or before.endswith("\t") or (label.text.endswith(":") and not before.rstrip()[-1:].isalpha())
    ends = label.text[-1] in ":#=" or bool(re.match(r"$|\t| ?\.\.| ?\S*\d", after))  # a gap, a leader or a figure
    return begins and ends


def _is_label(span: Span) -> bool:
    return bool(re.match(r"[^\d:]+:(?: |$)", span.text)) or span.line.text[span.end :].lstrip().startswith(":")


def _value_of(definition: OwnField, label: Span, conventions: Conventions) -> Field | None:
    beside = next(iter(label.beside()), None)
    is_attached = beside is not None and "\t" not in label.line.text[label.end : beside.start]
    beneath = None if is_attached else next(label.beneath(), None)
    options = []
    for span, where in ((beside, "beside"), (beneath, "beneath")):
        if span and (is_attached or not _is_label(span)):
            parsed = PARSERS[definition.type](_up_to_next_label(span.text), conventions)
            if parsed:
                options.append((Span(span.line, span.start + parsed.start, span.start + parsed.end), parsed, where))
    if not options:
        return None
    doubt = None
    if len(options) == 2 and not label.text.endswith(":"):
        # Either a list of labels with values beside them, or a row of titles with values beneath them.
        with_digits = [option for option in options if any(map(str.isdecimal, option[0].text))]
        if len(with_digits) == 1:
            options = with_digits
        elif definition.type == "text":
            if len(label.line.phrases()) >= LEAST_TITLES:
                options.reverse()
            doubt = f"it may also be {options[1][0].text}, {options[1][2]} the label"
    elif beside is None and beneath and beneath.beside():
        doubt = "what stands beneath the label may be another label"
    span, parsed, where = options[0]
    doubt = parsed.doubt or doubt
    if not doubt and not span.is_clear and definition.type not in ("iban", "vat"):
        doubt = "it is hard to read"
    why = doubt or f"it stands {where} the label {label.text.rstrip(': ')}"
    return Field(definition.name, parsed.value, span.text, doubt is None, why).at(span.place)


def _up_to_next_label(text: str) -> str:
    return re.split(r"[,;]? (?:[A-Z][^\W\d]+:(?: |$)|[A-Z]\S*[ -]N[or]\.:? )", text)[0]

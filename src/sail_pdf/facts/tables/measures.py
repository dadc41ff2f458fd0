"""Decide what each figure measures, and from that its scale and its unit."""

import re
from collections import Counter, defaultdict
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from ..currencies import code_of, signs_in
from ..dates import folded
from .scales import EXCEPT, ScaleNote, read_note
from .types import FilledCell, Row, Section
from .vocabulary import stems_of

AMOUNT, PERCENT, PER_SHARE, SHARES, COUNT, RATE = "amount", "percent", "per share", "shares", "count", "rate"

# A percentage that follows a number, as in "5.25% notes" or "VAT 19 %", is part of a name.
NAMES_PERCENT = re.compile(
    r"(?<![\d%])(?<!\d )%|(?<=(?:19|20)\d\d )%"
    r"|\bpercent(?:ages?)?\b|\bper cent\b|\bprozent\b|\bpourcentage\b|\bporcentaje\b"
)
NAMES_PER_SHARE = re.compile(
    r"\bper[ -](?:[a-z]+ ){0,3}?(?:share|ads|adr|unit)\b|\beps\b|\b(?:je|pro) aktie\b|\bpar action\b|\bpor accion\b"
    r"|\b(?:exercise|share|stock|market|closing|average) price\b|\baverage grant[ -]date fair value\b"
)
QUOTES_A_PRICE = re.compile(r"[$€£] ?\.?\d|\d\.\d|\d ?(?:¢|cents)|\bpar value\b")  # "Dividends ($1.20 per share)"
NAMES_SHARES = re.compile(
    r"^(?:number of |no\. of )?(?:(?:weighted|average|basic|diluted|common|ordinary|total|and|of|number)[ -]+)*shares\b"
    r"(?! (?:issued|repurchased|purchased|withheld|held|acquired|\(|at cost))"
    r"|\b(?:average|number of)\b.{0,40}\bshares\b|\bshares (?:outstanding|used)\b|\banzahl\b.{0,20}aktien\b"
    r"|\bnumber of (?:stock )?(?:options|awards|rsus|units)\b"
    r"|^(?:supplemental |common )?share (?:information|activity|count)\b"
)
NAMES_COUNT = re.compile(
    r"\b(?:number|no\.) of\b|^(?:total |full-time )?(?:employees|headcount|stores|staff|count|quantity|qty)\b(?! [a-z])"
    r"|\banzahl\b|^menge\b|^mitarbeiter\b|\bnombre d|^effectifs?\b|^quantite\b|\bnumero de\b|^cantidad\b"
)
NAMES_RATE = re.compile(
    r"\bratio\b|\((?:in )?(?:years|months|days|times)\)|\bin (?:years|months|days)$|\bcontractual (?:term|life)\b"
    r"|^effective (?:income )?tax rate$|^return on (?:average )?(?:\w+ )?(?:equity|assets|capital)\b"
)
PRINTED_UNIT = re.compile(r"(?:[(\[](?:in )?|\bin )([kmMG]?(?:g|m[²³23]?|Wh?|t|l|L)|ha|h|hours|years|days|°C)[)\]]?$")
SHARE_CAPITAL = re.compile(r"(?:common|ordinary) shares")  # as the label of a row, it is money
SMALL_COIN = re.compile(r"(?<!\d )\b(?:cents|pence)\b")
TITLE_OF_MONEY = re.compile(r"(?:par )?(?:amounts?|value)|cost|\$|betrag|montant|importe")
CENTS = 2  # decimal places
LONGEST_EXCEPTED = 3  # words; "except employees" means "Full-time employees", and not their pension costs
LARGEST_LIKELY_RATE = 1000
LARGEST_LIKELY_SCALED = 1_000_000  # a table with more is hardly in the millions that a distant note speaks of
FEWEST_LIKELY_SHARES = 20_000  # that a company has


class Context(NamedTuple):
    """What the document says around a table."""

    note: ScaleNote | None  # from its caption or lead-in
    general_note: ScaleNote | None  # from further up, for amounts of money in tables that have no note
    named_currencies: Counter[str]


def size_of(entry: FilledCell) -> Decimal:
    return abs(entry.number or Decimal(0))


def is_dash(entry: FilledCell) -> bool:
    return entry.figure is not None and entry.figure.is_dash


def _currency_sign(entry: FilledCell) -> str | None:
    return entry.figure.currency if entry.figure else None


def _printed_unit(entry: FilledCell) -> str | None:
    return entry.figure.unit if entry.figure else None


@lru_cache(maxsize=4096)
def _measure_named(label: str) -> str | None:
    plain = EXCEPT.split(folded(label))[0] if read_note(label) or "except" in label else folded(label)
    has_figures = bool(QUOTES_A_PRICE.search(plain) or re.search(r"\d,\d{3}|\d (?:[mb]illion )?shares", plain))
    if NAMES_PERCENT.search(plain):
        return PERCENT
    if NAMES_SHARES.search(plain) and not has_figures:
        return SHARES
    if NAMES_PER_SHARE.search(plain) and not has_figures:
        return PER_SHARE
    if NAMES_COUNT.search(plain):
        return COUNT
    return RATE if NAMES_RATE.search(plain) else None


def measure_section(section: Section, context: Context) -> None:
    """Set the measure, the scale and the unit of every figure."""
    columns: dict[int, list[tuple[Row, FilledCell]]] = defaultdict(list)
    for row in section:
        for column, entry in row.figures.items():
            columns[column].append((row, entry))
    for cells in columns.values():
        is_money = bool(_currency_sign(cells[0][1]) and _currency_sign(cells[-1][1])) and len(cells) > 1
        for row, entry in cells:
            entry.measure = _measure_of(entry, row, is_money)
        _carry_percent_signs(cells)
    amounts = [entry for row in section for entry in row.figures.values() if entry.measure == AMOUNT]
    usual_decimals = Counter(entry.decimals for entry in amounts if not is_dash(entry))
    has_cents = max(usual_decimals, key=usual_decimals.__getitem__, default=0) >= CENTS
    is_in_full = has_cents or any(size_of(entry) >= LARGEST_LIKELY_SCALED for entry in amounts)
    general_note = context.general_note
    if general_note and is_in_full and general_note.amounts != 1000:
        general_note = None
    table_signs = {sign for entry in amounts if (sign := _currency_sign(entry))}
    for cells in columns.values():
        signed = [(row, entry) for row, entry in cells if _currency_sign(entry)]
        # A sign holds for the figures beneath it. One on a total holds for its parts too.
        sign = _currency_sign(signed[0][1]) if signed and signed[0][0].is_total else None
        has_one_sign = len({_currency_sign(entry) for _, entry in signed}) == 1
        for row, entry in cells:
            sign = _currency_sign(entry) or (sign if has_one_sign else None)
            note = _note_for(entry, row) or context.note or (general_note if signed else None)
            if note and entry.measure == AMOUNT and not has_cents and _looks_like_a_rate(entry, row):
                entry.measure = PER_SHARE if _currency_sign(entry) else RATE
            entry.scale = _scale_of(entry, row, note)
            noted_sign = note.currency if note and (not table_signs or sign) else None
            entry.unit = _unit_of(entry, row, sign, noted_sign, context.named_currencies)


def _measure_of(entry: FilledCell, row: Row, is_column_of_money: bool) -> str:
    """The figure's own signs decide, then its own labels, then those of the groups that it is in."""
    if _printed_unit(entry):
        return PERCENT if _printed_unit(entry) == "%" else COUNT
    direct = [*entry.column_labels[-1:], row.label, *reversed(entry.column_labels[:-1])]
    inherited = [parent.label for parent in reversed(row.parents) if not parent.figures]
    if not read_note(row.corner) and "%" not in row.corner[2:]:
        inherited.append(row.corner)
    if entry.column_labels and TITLE_OF_MONEY.fullmatch(folded(entry.column_labels[-1])):
        direct = [row.label] if _measure_named(row.label) != PERCENT else []  # beneath a title such as "Common shares"
    elif is_column_of_money:
        direct = [label for label in direct if label is row.label or _measure_named(label) == PER_SHARE]
    if SHARE_CAPITAL.fullmatch(folded(row.label)):
        direct = [label for label in direct if label is not row.label]
    for place, label in enumerate(direct + inherited):
        measure = _measure_named(label)
        if measure is None or (_currency_sign(entry) and measure != PER_SHARE):
            continue
        is_small = entry.number is None or abs(entry.number) < LARGEST_LIKELY_RATE
        if place >= len(direct) and measure in (PERCENT, RATE) and not is_small:
            continue  # a group that is not indented may have ended
        if place >= len(direct) and measure == PER_SHARE and entry.decimals < CENTS and not is_dash(entry):
            continue
        return measure
    return AMOUNT


def _carry_percent_signs(cells: list[tuple[Row, FilledCell]]) -> None:
    """Statements print "%" only on the first figure of a run and on its total."""
    marked = [place for place, (_, entry) in enumerate(cells) if _printed_unit(entry) or _currency_sign(entry)]
    for start, end in zip(marked, [*marked[1:], len(cells)], strict=False):
        (first_row, first), between = cells[start], cells[start + 1 : end]
        if _printed_unit(first) != "%":
            continue
        last_row, last = cells[end] if end < len(cells) else (None, None)
        is_closed = last is not None and _printed_unit(last) == "%"
        opens_a_run = start == 0 or cells[start - 1][0].parents != first_row.parents
        opens_a_run = opens_a_run or _printed_unit(cells[start - 1][1]) == "%"
        if not opens_a_run and not (is_closed and last_row and last_row.is_total):
            continue
        for _, entry in between:
            fits = is_dash(entry) or is_dash(first) or entry.decimals == first.decimals
            if entry.measure == AMOUNT and not (fits and size_of(entry) < LARGEST_LIKELY_RATE):
                break
            if entry.measure == AMOUNT:
                entry.measure = PERCENT


def _looks_like_a_rate(entry: FilledCell, row: Row) -> bool:
    """Among whole millions, 3.74 is a price or a ratio, whatever its label."""
    return entry.decimals >= CENTS and size_of(entry) < LARGEST_LIKELY_RATE and not read_note(row.label)


def _own_note(entry: FilledCell, row: Row) -> ScaleNote | None:
    """A note in the label of its row or of its own column."""
    return next(filter(None, map(read_note, [row.label, *entry.column_labels[-1:]])), None)


def _note_for(entry: FilledCell, row: Row) -> ScaleNote | None:
    groups = [parent.label for parent in reversed(row.parents) if not parent.figures]
    texts = [row.label, *groups, *reversed(entry.column_labels), *reversed(row.notes)]
    return next(filter(None, map(read_note, texts)), None)


def _scale_of(entry: FilledCell, row: Row, note: ScaleNote | None) -> int:
    if entry.figure and entry.figure.scale:
        return entry.figure.scale
    if note is None or entry.measure in (PERCENT, PER_SHARE, RATE):
        return 1
    is_own = note == _own_note(entry, row) or any(read_note(parent.label) == note for parent in row.parents)
    if entry.measure == SHARES:
        # "$ in millions" leaves the shares open, but nobody counts single shares in tenths, or has only 1,487.
        are_all_shares = re.search("average|outstanding", folded(" ".join(row.labels)))
        is_few = are_all_shares and size_of(entry) < FEWEST_LIKELY_SHARES
        return note.shares or (note.amounts if entry.decimals or is_few else None) or 1
    if entry.measure == COUNT:
        return (note.amounts or 1) if is_own and not note.currency else 1
    if note.exceptions and not _currency_sign(entry):
        stems = stems_of(" ".join([row.label, *entry.column_labels[-1:]]))
        if note.exceptions & stems and len(stems) <= LONGEST_EXCEPTED:
            return 1
    return note.amounts or (note.shares if is_own or not _currency_sign(entry) else None) or 1


def _unit_of(entry: FilledCell, row: Row, sign: str | None, noted_sign: str | None, named: Counter[str]) -> str | None:
    if entry.measure == PERCENT:
        return "%"
    if _printed_unit(entry):
        return _printed_unit(entry)
    labels = [*entry.column_labels[-1:], row.label]
    small_coin = SMALL_COIN.search(" ".join(labels)) if entry.measure == PER_SHARE else None
    if small_coin and not _currency_sign(entry):
        return small_coin[0]
    printed = next((match[1] for label in labels if (match := PRINTED_UNIT.search(label))), None)
    if not _currency_sign(entry) and (printed or entry.measure not in (AMOUNT, PER_SHARE)):
        return printed
    titled = [sign for label in reversed(entry.column_labels) for sign in signs_in(label)]
    chosen = _currency_sign(entry) or next(iter(titled), None) or sign or noted_sign
    if chosen == "$" and noted_sign and noted_sign.endswith("D"):  # "in millions of Canadian dollars"
        chosen = noted_sign
    return code_of(chosen, named) if chosen else None

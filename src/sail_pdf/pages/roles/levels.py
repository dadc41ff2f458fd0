"""Give a document's headings levels that agree throughout it."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from typing import NamedTuple

from sail_pdf.layout.wording import depth_of, is_in_capitals
from sail_pdf.layout.words import BOLD, ITALIC

from .blocks import Part

DEEPEST = 6
SIZE_STEP, MEASURED_SIZE_STEP = 1.03, 1.12  # sizes nearer than this are one. A scan's are only measured
RARE = 1 / 80  # a rank with a smaller share of the headings gets no level of its own
DIVISION = re.compile(
    r"(part|chapter|section|article|item|teil|kapitel|abschnitt|artikel|partie|chapitre|parte|capítulo)"
    r"\s+(?:\d+[A-Z]?|[IVX]+|[A-Z])\b",
    re.IGNORECASE,
)
LETTER_OR_ROMAN = re.compile(r"([IVX]{1,5}|[A-Z])\.\s")


class Look(NamedTuple):
    """A heading's type. The more prominent sorts first."""

    size_step: int
    is_light: bool
    has_small_letters: bool
    is_italic: bool


class Numbering(NamedTuple):
    depth: int  # 2 for 3.1
    is_in_figures: bool


class Rank(NamedTuple):
    look: Look
    depth: int


def set_levels(headings: list[Part]) -> None:
    """Larger and heavier type ranks higher. Numbers of one depth have one rank, and deeper ones a lower."""
    looks = looks_of(headings)
    usual = usual_looks(looks)
    ranks = with_series_nested({part: rank_of(part, looks[part], usual) for part in headings})
    steady = steady_ranks(ranks)
    for part in headings:
        part.level = min(bisect_left(steady, ranks[part]) + 1, DEEPEST)


def looks_of(headings: list[Part]) -> dict[Part, Look]:
    looks = {}
    step, largest = -1, None  # the largest size of this step
    for part in sorted(headings, key=lambda part: -part.type.size):
        size, style = part.type.size, part.type.style
        if largest is None or largest > size * (MEASURED_SIZE_STEP if part.type.is_measured else SIZE_STEP):
            step, largest = step + 1, size
        looks[part] = Look(step, not style & BOLD, not is_in_capitals(part.text), bool(style & ITALIC))
    return looks


def numbering_of(part: Part) -> Numbering | None:
    depth = depth_of(part.text)
    return Numbering(depth, part.text[0].isdigit()) if depth else None


def usual_looks(looks: dict[Part, Look]) -> dict[Numbering, Look]:
    """The commonest look of each numbering, but never a more prominent one than that of the numbering above it."""
    counts: dict[Numbering, Counter[Look]] = defaultdict(Counter)
    for part, look in looks.items():
        if numbering := numbering_of(part):
            counts[numbering][look] += 1
    usual: dict[Numbering, Look] = {}
    for numbering in sorted(counts):
        commonest = max(sorted(counts[numbering]), key=counts[numbering].__getitem__)
        usual[numbering] = max(commonest, usual.get(numbering._replace(depth=numbering.depth - 1), commonest))
    return usual


def rank_of(part: Part, look: Look, usual: dict[Numbering, Look]) -> Rank:
    """A heading without a number ranks with the highest numbered ones that look like it."""
    if numbering := numbering_of(part):
        steps_allowed = 1 if part.type.is_measured else 0
        if numbering.depth > 1 or abs(usual[numbering].size_step - look.size_step) <= steps_allowed:
            return Rank(usual[numbering], numbering.depth)
    return Rank(look, min((numbering.depth for numbering in usual if usual[numbering] == look), default=1))


def series_of(headings: list[Part]) -> dict[Part, str]:
    """What each numbered heading is counted in: figures, letters, Roman numbers, or a word such as "chapter"."""
    series, last_letter = {}, ""
    for part in headings:
        if division := DIVISION.match(part.text):
            series[part] = division[1].lower()
        elif label := LETTER_OR_ROMAN.match(part.text):
            follows_letter = bool(last_letter) and label[1] == chr(ord(last_letter) + 1)
            is_roman = label[1][0] in "IVX" and not follows_letter
            series[part], last_letter = ("roman", "") if is_roman else ("letters", label[1])
        elif depth_of(part.text) and part.text[0].isdigit():
            series[part] = "figures"
    return series


def with_series_nested(ranks: dict[Part, Rank]) -> dict[Part, Rank]:
    """In one type, a series that begins between the headings of another lies beneath it: I, 1, 2, II.

    One that only follows it, as appendices follow chapters, does not.
    """
    series = series_of(list(ranks))
    places: dict[Look, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for place, (part, name) in enumerate(series.items()):
        places[ranks[part].look][name].append(place)
    nested = dict(ranks)
    for part, name in series.items():
        look, depth = ranks[part]
        start = places[look][name][0]
        nested[part] = Rank(look, depth + sum(other[0] < start < other[-1] for other in places[look].values()))
    return nested


def steady_ranks(ranks: dict[Part, Rank]) -> list[Rank]:
    """Those that get a level of their own: the highest, and the commonest. The many sizes of a cover get none."""
    later = Counter(rank for part, rank in ranks.items() if part.page > 1)
    counts = later if later.total() > 2 * DEEPEST else Counter(ranks.values())
    common = [rank for rank in sorted(counts) if counts[rank] > RARE * counts.total()]
    common.sort(key=lambda rank: -counts[rank])
    return sorted({*sorted(ranks.values())[:1], *common[: DEEPEST - 1]})

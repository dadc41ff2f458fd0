"""Give a document's headings levels that agree throughout it."""

from bisect import bisect_left
from collections import Counter, defaultdict

from sail_pdf.layout.wording import depth_of, is_in_capitals
from sail_pdf.layout.words import BOLD, ITALIC

from .blocks import Part

DEEPEST = 6

Look = tuple[int, bool, bool, bool]  # the step of its size, then light, in small letters and italic
Numbering = tuple[int, bool] | None  # its depth, and whether it is in figures


def set_levels(headings: list[Part]) -> None:
    """Larger and heavier type ranks higher. Numbers of one depth have one rank, and deeper ones a lower."""
    steps: dict[Part, int] = {}
    first = None
    for part in sorted(headings, key=lambda part: -part.type.size):
        if first is None or first.type.size > part.type.size * (1.12 if part.type.is_measured else 1.03):
            first, step = part, len(set(steps.values()))
        steps[part] = step

    def look(part: Part) -> Look:
        return steps[part], not part.type.style & BOLD, not is_in_capitals(part.text), bool(part.type.style & ITALIC)

    def numbering(part: Part) -> Numbering:
        return (depth, part.text[0].isdigit()) if (depth := depth_of(part.text)) else None

    looks: dict[Numbering, Counter[Look]] = defaultdict(Counter)
    for part in headings:
        looks[numbering(part)][look(part)] += 1
    usual = {key: min(counts, key=lambda own: (-counts[own], own)) for key, counts in looks.items() if key}
    for depth, in_figures in sorted(usual):
        usual[depth, in_figures] = max(
            usual[depth, in_figures], usual.get((depth - 1, in_figures), usual[depth, in_figures])
        )

    def rank(part: Part) -> tuple[Look, int]:
        if (key := numbering(part)) and (key[0] > 1 or abs(usual[key][0] - steps[part]) <= part.type.is_measured):
            return usual[key], key[0]
        return look(part), min((depth for (depth, _), own in usual.items() if own == look(part)), default=1)

    ranks = {part: rank(part) for part in headings}
    steady = steady_ranks(ranks)
    for part in headings:
        part.level = min(bisect_left(steady, ranks[part]) + 1, DEEPEST)


def steady_ranks(ranks: dict[Part, tuple[Look, int]]) -> list[tuple[Look, int]]:
    """Those that get a level of their own: the highest, and the commonest. The many sizes of a cover get none."""
    later = Counter(own for part, own in ranks.items() if part.page > 1)
    counts = later if later.total() > 2 * DEEPEST else Counter(ranks.values())
    common = [own for own in sorted(counts, key=lambda own: (-counts[own], own)) if counts[own] > counts.total() / 80]
    return sorted({*sorted(ranks.values())[:1], *common[: DEEPEST - 1]})

"""Find headings, and give them levels that agree throughout a document."""

import re
from collections import Counter, defaultdict

from ..typeface import Type
from ..wording import BULLETS, NOTE, SECTION_NUMBER
from ..words import BOLD, ITALIC, MONO
from .blocks import Part

LONGEST, LONGEST_PLAIN = 200, 90  # characters
FAR_LARGER = 1.3
DEEPEST = 6
ADDRESS = re.compile(r"@|://|www\.|[=∈≤≥∑]")

Look = tuple[int, bool, bool, bool]  # the step of its size, then light, in small letters and italic
Numbering = tuple[int, bool] | None  # its depth, and whether it is in figures


def depth_of(text: str) -> int:
    """Of its number: 2 for 3.1. Nothing, if it has none."""
    number = SECTION_NUMBER.match(text)
    return len(number[1].rstrip(".").split(".")) if number else 0


def is_in_capitals(text: str) -> bool:
    return text.isupper() and sum(map(str.isalpha, text)) > 3


def reads_like_title(part: Part, body: Type) -> bool:
    text, is_larger = part.text, part.type.is_larger_than(body)
    letters = sum(map(str.isalpha, text))
    if (
        len(text) > LONGEST
        or part.lines > (4 if is_larger else 2)
        or letters < max(2, 0.4 * len(text.replace(" ", "")))
    ):
        return False
    if text[0] in BULLETS or text[0] in "([“„" or text[-1] in ",;" or ADDRESS.search(text) or NOTE.match(text):
        return False
    if text[0].islower() and not (is_larger or (text[1].isupper() and part.type.style & BOLD)):
        return False
    is_sentence = text[-1] in ".。" and (len(text) > 40 or not (is_larger or depth_of(text)))
    is_single = ". " not in text[8:] or (part.lines <= 2 and part.type.size > FAR_LARGER * body.size)
    return not is_sentence or (is_larger and is_single and bool(part.type.style & BOLD or depth_of(text)))


def stands_out(part: Part, before: Part | None, after: Part | None, body: Type) -> bool:
    own, style = part.type, part.type.style & ~body.style
    if own.size > FAR_LARGER * body.size:
        return True
    if own.size < 0.85 * body.size or style & MONO:
        return False
    is_larger, depth = own.is_larger_than(body), depth_of(part.text)
    if style & BOLD:
        return is_larger or not re.search(r":\s+\S*\d|\d[.,]\d\d$", part.text)
    if after is None or len(part.text) > LONGEST_PLAIN:
        return is_larger and depth > 0
    # Without weight, its place must tell: it opens a text, and is no further from that than from the text before.
    above = part.top - before.bottom if before and before.page == part.page and before.top < part.top else 1e9
    below = after.top - part.bottom if after.page == part.page and after.top > part.top else 0
    opens_text = (
        after.kind != "paragraph"
        or len(after.text) > LONGEST_PLAIN
        or depth_of(after.text) > depth > 0
        or bool(after.type.style & BOLD and is_larger)
    )
    if not opens_text or above < max(0.45 * own.size, 0.9 * below) or part.text[-1] == ":":
        return False
    return (
        is_larger
        or depth > 1
        or is_in_capitals(part.text)
        or (bool(style & ITALIC) and part.lines == 1 and after.kind in ("paragraph", "item"))
    )


def beside_title(parts: list[Part], body: Type) -> list[Part]:
    """On a cover, the subtitle, the authors and the date are large too, but head nothing."""
    first = [part for part in parts if part.page == parts[0].page]
    headings = [part for part in first if part.kind == "heading"]
    has_text = any(part.kind == "table" or (len(part.text) > LONGEST and part.kind != "heading") for part in first)
    if has_text or not headings or len(first) == len(parts):
        return []
    title = max(headings, key=lambda part: part.type.size)
    is_cover = title.type.size > FAR_LARGER * body.size and sum(len(part.text) for part in first) < 3 * LONGEST
    return [part for part in headings if is_cover and part is not title and not (part.is_marked or depth_of(part.text))]


def mark_headings(parts: list[Part], body: Type) -> None:
    """`parts` is the whole document without its margins."""
    found = [
        part
        for before, part, after in zip([None, *parts], parts, [*parts[1:], None], strict=False)
        if part.kind == "paragraph"
        if (part.is_marked and len(part.text) < 2 * LONGEST)
        or (reads_like_title(part, body) and stands_out(part, before, after, body))
    ]
    for part in found:
        part.kind = "heading"
    # Three in a row that look alike are a list, of names perhaps.
    listed = [
        three
        for three in zip(parts, parts[1:], parts[2:], strict=False)
        if all(part.kind == "heading" and part.type.is_like(three[0].type) and not part.is_marked for part in three)
        if len({depth_of(part.text) for part in three}) == 1 and three[0].page == three[2].page
    ]
    for part in [*(part for three in listed for part in three), *beside_title(parts, body)]:
        part.kind = "paragraph"
    set_levels([part for part in found if part.kind == "heading"])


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

    ranks = sorted(set(map(rank, headings)))
    for part in headings:
        part.level = min(ranks.index(rank(part)) + 1, DEEPEST)

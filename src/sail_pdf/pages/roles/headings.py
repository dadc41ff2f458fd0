"""Add to a document's headings those that only the whole of it reveals."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from sail_pdf.layout.typeface import Type
from sail_pdf.layout.wording import MARKER, SECTION_NUMBER, is_in_capitals

from .blocks import Part
from .levels import set_levels

LONGEST_MARKED = 400  # characters; some files tag whole paragraphs as headings
LONGEST_NUMBERED = 90  # characters
FEWEST_ALIKE = 2  # headings, for their look to count as a heading's


def look_of(part: Part) -> tuple[int, int, bool]:
    return round(2 * part.type.size), part.type.style, is_in_capitals(part.text)


def like_the_headings(parts: list[Part]) -> list[Part]:
    """The blocks of which the model was unsure, and whose look is mostly that of headings in this document."""
    headings = Counter(look_of(part) for part in parts if part.kind == "heading")
    others = Counter(look_of(part) for part in parts if part.kind == "paragraph" and not part.is_nearly_heading)
    return [
        part
        for part in parts
        if part.is_nearly_heading
        and part.kind in ("paragraph", "item")
        and headings[look_of(part)] >= max(FEWEST_ALIKE, others[look_of(part)])
    ]


def number_of(text: str) -> tuple[int, ...]:
    number = SECTION_NUMBER.match(text)
    return tuple(map(int, number[1].rstrip(".").split("."))) if number and text[0].isdigit() else ()


def missing_numbers(parts: list[Part], body: Type) -> Iterator[Part]:
    """Lines that carry on the numbering of the headings before them, though their type does not show it."""
    taken = {number_of(part.text) for part in parts if part.kind == "heading"}
    last: tuple[int, ...] = ()
    for part, after in pairwise(parts):
        number = number_of(part.text)
        if not number:
            continue
        following = {(*last, 1), *((*last[:depth], last[depth] + 1) for depth in range(len(last)))} - taken
        is_listed = len(number_of(after.text)) == len(number) or (len(number) == 1 and MARKER.match(part.text))
        is_title = part.lines == 1 and len(part.text) <= LONGEST_NUMBERED and part.text[-1].isalpha()
        is_plain = part.kind in ("paragraph", "item") and not body.is_larger_than(part.type)
        if part.kind == "heading":
            last = number
        elif last and number in following and is_title and is_plain and not is_listed:
            last = number
            yield part


def mark_headings(parts: list[Part], body: Type) -> None:
    """`parts` is the whole document without its margins."""
    for part in parts:
        if part.is_marked and part.is_text and len(part.text) < LONGEST_MARKED:
            part.kind = "heading"
    for part in like_the_headings(parts):
        part.kind = "heading"
    for part in list(missing_numbers(parts, body)):
        part.kind = "heading"
    set_levels([part for part in parts if part.kind == "heading"])

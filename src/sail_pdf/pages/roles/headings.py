"""Find the headings among a document's paragraphs."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sail_pdf.layout.typeface import Type
from sail_pdf.layout.wording import BULLETS, MARKER, NOTE, SECTION_NUMBER, depth_of, is_in_capitals
from sail_pdf.layout.words import BOLD, COLOURED, GAPPED, ITALIC, MONO

from .blocks import Part
from .levels import set_levels

LONGEST, LONGEST_PLAIN = 200, 90  # characters
FAR_LARGER = 1.3
ADDRESS_OR_CODE = re.compile(r"@|://|www\.|[=∈≤≥∑{}\\]")


def reads_like_title(part: Part, body: Type) -> bool:
    text, is_larger = part.text, part.type.is_larger_than(body)
    letters = sum(map(str.isalpha, text))
    if (
        len(text) > LONGEST
        or part.lines > (4 if is_larger else 2)
        or letters < max(2, 0.4 * len(text.replace(" ", "")))
    ):
        return False
    if text[0] in BULLETS or text[0] in "([“„" or text[-1] in ",;" or ADDRESS_OR_CODE.search(text) or NOTE.match(text):
        return False
    if text[0].islower() and not (is_larger or (text[1].isupper() and part.type.style & BOLD)):
        return False
    is_sentence = text[-1] in ".。" and (len(text) > 40 or not (is_larger or depth_of(text)))
    is_bold_or_numbered = bool(part.type.style & BOLD or depth_of(text))
    if part.lines <= 2 and part.type.size > FAR_LARGER * body.size and (is_bold_or_numbered or part.type.is_measured):
        return True
    return not is_sentence or (is_larger and is_bold_or_numbered and ". " not in text[8:])


def stands_out(part: Part, before: Part | None, after: Part | None, body: Type, is_bare: bool) -> bool:
    """`is_bare`: the document has hardly any bold type, so that its headings can show only by their place."""
    own, style = part.type, part.type.style & ~body.style
    if own.size > FAR_LARGER * body.size:
        return True
    if own.size < 0.85 * body.size or style & (MONO | GAPPED):
        return False
    is_larger, depth = own.is_larger_than(body), depth_of(part.text)
    if style & BOLD:
        return is_larger or not re.search(r":\s+\S*\d|\d[.,]\d\d$", part.text)
    if after is None or len(part.text) > LONGEST_PLAIN:
        return is_larger and depth > 0
    # Without weight, its place must tell: it opens a text, and is no further from that than from the text before.
    above = part.top - before.bottom if before and before.page == part.page and before.top < part.top else 1e9
    below = after.top - part.bottom if after.page == part.page and after.top > part.top else 0
    is_above_prose, is_above_section = len(after.text) > LONGEST_PLAIN, depth_of(after.text) > depth > 0
    is_above_list = bool(MARKER.match(after.text)) and bool(is_bare or style & COLOURED)
    opens_text = after.kind not in ("paragraph", "heading") or is_above_prose or is_above_section or is_above_list
    opens_text |= bool(style & COLOURED and is_in_capitals(part.text))
    if not (opens_text or (after.type.style & BOLD and is_larger)) or part.text[-1] == ":":
        return False
    if above < max(0.45 * own.size, 0.9 * below):
        return False
    is_one_line = part.lines == 1 and after.kind in ("paragraph", "item")
    # Ink tells neither colour nor slant, and weight only roughly.
    is_set_apart = (is_above_prose or is_bare) and own.size > 0.97 * body.size and above > 1.3 * below > 0
    is_styled = style & (ITALIC | COLOURED) or (is_set_apart and (own.is_measured or is_bare))
    return is_larger or depth > 1 or is_in_capitals(part.text) or (is_one_line and bool(is_styled))


def lies_in_picture(part: Part, after: Part | None, body: Type) -> bool:
    """A scan does not show where its pictures are. Their writing is of any size, and heads no text."""
    if not part.type.is_measured or part.page == 1 or depth_of(part.text) or after is None:
        return False
    heads_text = after.kind in ("table", "item", "contents") or len(after.text) > 40 or depth_of(after.text)
    return (after.kind in ("caption", "figure") and not part.type.style & BOLD) or not (
        heads_text or (after.kind == "heading" and not after.type.is_larger_than(part.type))
    )


def number_of(text: str) -> tuple[int, ...]:
    number = SECTION_NUMBER.match(text)
    return tuple(map(int, number[1].rstrip(".").split("."))) if number and text[0].isdigit() else ()


def missing_numbers(parts: list[Part], body: Type) -> Iterator[Part]:
    """Lines that carry on the numbering of the headings before them, though their type does not show it."""
    taken = {number_of(part.text) for part in parts if part.kind == "heading"}
    last: tuple[int, ...] = ()
    for part, after in pairwise(parts):
        number = number_of(part.text)
        following = {(*last, 1), *((*last[:depth], last[depth] + 1) for depth in range(len(last)))} - taken
        is_listed = len(number_of(after.text)) == len(number) or (len(number) == 1 and MARKER.match(part.text))
        if last and number in following and part.kind == "paragraph" and part.lines == 1 and not is_listed:
            if reads_like_title(part, body) and not body.is_larger_than(part.type):
                last = number
                yield part
        elif number and part.kind == "heading":
            last = number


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
    is_bare = len(parts) > 30 + 30 * sum(bool(part.type.style & BOLD or part.type.is_measured) for part in parts)
    for before, part, after in reversed(list(zip([None, *parts], parts, [*parts[1:], None], strict=False))):
        if part.kind != "paragraph":
            continue
        is_seen = reads_like_title(part, body) and stands_out(part, before, after, body, is_bare)
        if (part.is_marked and len(part.text) < 2 * LONGEST) or (is_seen and not lies_in_picture(part, after, body)):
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
    for part in list(missing_numbers(parts, body)):
        part.kind = "heading"
    set_levels([part for part in parts if part.kind == "heading"])

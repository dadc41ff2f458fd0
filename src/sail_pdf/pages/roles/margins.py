"""Find running heads and feet, and page numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator

from sail_pdf.layout.typeface import Type
from sail_pdf.layout.wording import is_caption
from sail_pdf.layout.words import BOLD

from .blocks import Part

EDGE = 0.17  # of a page's height
SAME_PLACE = 0.015
NUMBER = r"(?:(?:[A-Z]{1,3}|\d{1,2}) ?[-–] ?)?(?:\d{1,4}|[ivx]{1,6})"
PAGE_WORD, OUT_OF = r"(?:[Pp]age|PAGE|Seite|[Pp]ágina|[Pp]\.) ?", r" ?(?:of|/|von|de|sur) ?\d+"
FOLIO = re.compile(rf"[-–—\[(|•✶* ]*(?:{PAGE_WORD})?{NUMBER}(?:{OUT_OF})?[-–—\])|•✶*. ]*")
WITH_FOLIO = re.compile(r"^\d{1,4} +\D|\D +\d{1,3}$|\b[Pp]age \d+")


def outermost(parts: list[Part]) -> Iterator[tuple[Part, int, bool]]:
    """The short blocks at a page's top (0) and bottom (1), from the edge inwards, and whether they stand apart."""
    for side in (0, 1):
        spans = sorted(
            (
                (part.page_height - part.bottom, part.page_height - part.top, number)
                if side
                else (part.top, part.bottom, number)
            )
            for number, part in enumerate(parts)
        )
        for _, end, number in spans[:5]:
            part = parts[number]
            if part.kind != "paragraph" or part.lines > 3 or end > EDGE * part.page_height:
                break
            inner = min((start for start, *_ in spans if start > end - 0.3 * part.type.size), default=part.page_height)
            yield part, side, inner - end > 0.9 * part.type.size


def keys_of(part: Part) -> set[str]:
    """What stays the same from page to page: the whole text, or all but a number that counts the pages."""
    text = "".join(part.text.casefold().split())
    counted = (f"{text[: n.start()]}<{int(n[0]) - part.page}>{text[n.end() :]}" for n in re.finditer(r"\d{1,5}", text))
    return {text, *counted}


def mark_margins(pages: list[list[Part]], body: Type) -> None:
    candidates = [found for parts in pages for found in outermost(parts) if not is_caption(found[0].text)]
    alike = defaultdict(list)
    for part, side, is_apart in candidates:
        for key in keys_of(part):
            alike[side, key].append((part, is_apart))
    for group in alike.values():
        usual = sorted(part.top / part.page_height for part, _ in group)[len(group) // 2]
        level = [(part, is_apart) for part, is_apart in group if abs(part.top / part.page_height - usual) < SAME_PLACE]
        count, own = len({part.page for part, _ in level}), level[0][0].type
        # A title that is repeated on a few slides or forms is large, or close to its text.
        is_modest = own.size < 1.25 * body.size and 2 * sum(is_apart for _, is_apart in level) >= len(level)
        if count >= (2 if is_modest else max(3, 0.6 * len(pages))):
            for part, _ in level:
                part.kind = "margin"

    for *others, last in filter(None, pages):  # the page that was printed may be shorter than its sheet
        is_alone = others and last.top > max(part.bottom for part in others) + 0.5 * last.type.size
        if is_alone and last.kind == "paragraph" and last.text.isdecimal() and len(last.text) < 4:
            last.kind = "margin"

    places = defaultdict(set)  # the pages that have a margin at each height
    for part, side, is_apart in candidates:
        is_plain = not (part.type.is_larger_than(body) or part.type.style & BOLD) and part.text[-1] != "."
        is_small = body.is_larger_than(part.type) and not (side and part.text[0].isdigit())
        is_counted = part.page > 1 and part.text.endswith(f" {part.page}")
        has_folio = is_apart and part.lines == 1 and is_plain and WITH_FOLIO.search(part.text)
        if FOLIO.fullmatch(part.text) or (has_folio and (is_small or is_counted)):
            part.kind = "margin"
        if part.kind == "margin":
            places[round(part.top / 3), round(part.type.size)].add(part.page)
    # A head that names its section changes too often to be repeated, but keeps its place.
    for part, _, is_apart in candidates:
        near = (places.get((round(part.top / 3) + shift, round(part.type.size)), set()) for shift in (-1, 0, 1))
        if is_apart and part.lines == 1 and len(set().union(*near)) >= max(2, 0.4 * len(pages)):
            part.kind = "margin"
    # Where most pages would be left empty, as with tickets or labels, what they repeat is their text.
    emptied = [parts for parts in pages if parts and all(part.kind == "margin" for part in parts)]
    for parts in emptied if 2 * len(emptied) > len(pages) else ():
        for part in parts:
            part.kind = "margin" if FOLIO.fullmatch(part.text) and len(parts) > 1 else "paragraph"

"""Hits as text for a terminal, as JSON and as CSV."""

import json
import textwrap
from typing import Any

from sail_pdf.export.tables import as_value, csv_text

from .hits import Hit, Hits
from .passages import excerpt

CSV_COLUMNS = ["question", "rank", "score", "path", "file", "page", "label", "heading", "found_in", "text", "passage"]
CSV_COLUMNS += ["title", "author", "created", "url", "also_in"]
BYTE_ORDER_MARK = "\ufeff"  # by which Excel knows UTF-8


def plain_value(value: object) -> str:
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def as_json(hit: Hit) -> str:
    return json.dumps(vars(hit), default=plain_value)


def as_plain(hit: Hit) -> dict[str, Any]:
    """A hit with only such values as JSON has."""
    return json.loads(as_json(hit), parse_constant=lambda _: None)


def as_csv(hits: Hits, with_header: bool) -> str:
    """The hits for a spreadsheet. The columns of --keep come last."""
    kept = list(hits[0].kept) if hits else []
    rows: list[list[object]] = [[*CSV_COLUMNS, *kept]] if with_header else []
    for hit in hits:
        values = vars(hit) | {"also_in": "; ".join(hit.also_in)}
        rows.append([*(values[name] for name in CSV_COLUMNS), *hit.kept.values()])
    cells = [[as_value("" if value is None else plain_value(value)) for value in row] for row in rows]
    return BYTE_ORDER_MARK + csv_text(cells) if with_header else csv_text(cells)


def place_of(hit: Hit, home: str) -> str:
    label = f" ({hit.label})" if hit.label not in (None, str(hit.page)) else ""
    within = f", in its {hit.found_in}" if hit.found_in != "text" else f", under {hit.heading}" if hit.heading else ""
    copies = f", and {len(hit.also_in)} more with this page" if hit.also_in else ""
    return f"{hit.path.removeprefix(home)}, page {hit.page}{label}{within}{copies}"


def shown_text(hit: Hit, marks: list[tuple[int, int]], marked: bool) -> str:
    """The chunk's best lines. Control characters become spaces, so that a text cannot command the terminal."""
    start = max(0, hit.passage.find(hit.text))
    inside = [(left - start, right - start) for left, right in marks if start <= left <= right <= start + len(hit.text)]
    text = "".join(sign if sign.isprintable() or sign in "\u200c\u200d" else " " for sign in hit.text)
    wrapper = textwrap.TextWrapper(100, "   ", "   ", break_long_words=False, break_on_hyphens=False)
    return wrapper.fill(excerpt(text, inside, marked=marked))

"""Put the report together."""

import base64
import hashlib
import json
from datetime import datetime
from html import escape
from importlib.resources import files
from string import Template

from sail_pdf.viewer.assets import with_viewer
from sail_pdf.viewer.scores import DOUBTFUL, SURE, grade

from .findings import BARS, Cause, Findings, Totals

LONGEST_BAR_PERCENT = 60  # of the row; its label and its count need the rest


def histogram_html(counts: dict[int, int]) -> str:
    if not counts:
        return '<p class="note">No page was read by OCR.</p>'
    bars = []
    for bar, start in enumerate(BARS):
        pages = counts.get(bar, 0)
        if pages or bar > 0:  # OCR keeps few lines that score under a half, so the lowest bar is seldom needed
            length = f"{LONGEST_BAR_PERCENT * pages / max(counts.values()):.1f}%"
            label = f"<small>from {start:g}</small>"
            bars.append(f'<div class="{grade(start)}">{label}<i style="width: {length}"></i>{pages:,}</div>')
    return f'<div class="bars">{"".join(bars)}</div>'


def cause_html(cause: Cause) -> str:
    """Give a cause's row. A library's own message is folded away behind our plain one."""
    plain, _, raw = (cause.cause or "").partition(": ")
    is_raw = plain in ("reading failed", "the page is damaged", "the picture is damaged") and raw[:1].isupper()
    told = f"<details><summary>{plain}</summary>{escape(raw)}</details>" if is_raw else escape(cause.cause or "")
    more = f", and {cause.files - len(cause.names):,} more" if cause.files > len(cause.names) else ""
    names = escape(", ".join(cause.names)) + more
    return f'<tr><td>{told}<p class="path">{names}</p><td>{cause.errors:,}<td>{cause.files:,}'


def errors_html(errors: list[Cause], total: int) -> str:
    if not errors:
        return '<p class="note">None.</p>'
    rows = "".join(map(cause_html, errors))
    others = total - sum(row.errors for row in errors)
    if others:
        rows += f"<tr><td>Rarer causes<td>{others:,}<td>"
    return f"<table><tr><th>Cause, and its files<th>Errors<th>Files{rows}</table>"


def unfinished_html(pages_missing: int, is_running: bool) -> str:
    missing = f" Pages missing from its files: {pages_missing:,}." if pages_missing else ""
    running = " A run is writing to it or was stopped, so whole files may be missing." if is_running else ""
    return f'<p role="alert">This table is unfinished.{missing}{running}</p>' if missing or running else ""


def shown_html(pages_by_fate: dict[str, int]) -> str:
    """Say how many pages are shown, and why the others are not."""
    told = f"{pages_by_fate.get('shown', 0):,} of {sum(pages_by_fate.values()):,} pages shown."
    others = [f"{pages:,} {fate}" for fate, pages in pages_by_fate.items() if fate != "shown"]
    if others:
        told += f" The others: {'; '.join(others)}. The filter says which they are in each file."
    return escape(told)


def labelled(totals: Totals) -> dict[str, str]:
    labels = (name.replace("_", " ").capitalize().replace("ocr", "OCR") for name in totals._fields)
    return {label: f"{value:,}" for label, value in zip(labels, totals, strict=True) if value is not None}


def report_html(findings: Findings, table: str, is_running: bool) -> str:
    style, script = (with_viewer(__package__, name) for name in ("report.css", "report.js"))
    listed = {"root": findings.root, "files": list(findings.accounts.by_file.items()), "count": findings.totals.files}
    return Template(files(__package__).joinpath("report.html").read_text("utf-8")).substitute(
        table=escape(table),
        date=f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}",
        unfinished=unfinished_html(findings.accounts.pages_missing, is_running),
        listed=escape(json.dumps(listed, ensure_ascii=False), quote=False),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        sure=SURE,
        doubtful=DOUBTFUL,
        totals="".join(f"<div><dt>{label}<dd>{value}</div>" for label, value in labelled(findings.totals).items()),
        histogram=histogram_html(findings.histogram),
        errors=errors_html(findings.causes, findings.totals.errors),
        shown=shown_html(findings.accounts.pages_by_fate),
        cards="".join(card.html for card in findings.cards.values()),
    )

"""Put the report together."""

import base64
import hashlib
from html import escape
from importlib.resources import files
from string import Template

from .card import DOUBTFUL, SURE, grade
from .findings import BARS, Cause, Findings, Totals

KINDS = ("html", "css", "js")


def histogram_html(counts: dict[int, int]) -> str:
    if not counts:
        return '<p class="note">No page was read by OCR.</p>'
    bars = [
        f'<div class="{grade(bar / BARS)}">{counts.get(bar, 0):,}'
        f'<i style="height: {5 * counts.get(bar, 0) / max(counts.values()):.2f}rem"></i>{bar / BARS:.2f}</div>'
        for bar in range(min(BARS // 2, *counts), BARS)
    ]
    return f'<div class="bars">{"".join(bars)}</div>'


def errors_html(errors: list[Cause], total: int) -> str:
    if not errors:
        return '<p class="note">None.</p>'
    rows = "".join(
        f'<tr><td>{escape(row.cause or "")}<p class="path">{escape(row.example)}</p><td>{row.errors:,}<td>{row.files:,}'
        for row in errors
    )
    if others := total - sum(row.errors for row in errors):
        rows += f"<tr><td>Rarer causes<td>{others:,}<td>"
    return f"<table><tr><th>Cause, and one file that has it<th>Errors<th>Files{rows}</table>"


def labelled(totals: Totals) -> dict[str, str]:
    labels = (name.replace("_", " ").capitalize().replace("ocr", "OCR") for name in totals._fields)
    return {label: f"{value:,}" for label, value in zip(labels, totals, strict=True) if value is not None}


def report_html(findings: Findings) -> str:
    page, style, script = (files(__package__).joinpath(f"report.{kind}").read_text("utf-8") for kind in KINDS)
    return Template(page).substitute(
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        sure=SURE,
        doubtful=DOUBTFUL,
        totals="".join(f"<div><dt>{label}<dd>{value}</div>" for label, value in labelled(findings.totals).items()),
        histogram=histogram_html(findings.histogram),
        errors=errors_html(findings.causes, findings.totals.errors),
        cards="".join(findings.cards.values()),
    )

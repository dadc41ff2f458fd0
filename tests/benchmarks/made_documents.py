"""Make PDFs with known tables and headings, in varied styles, through Chromium, LibreOffice and LaTeX.

    uv run tests/benchmarks/made_documents.py FOLDER [--count 20] [--seed 0]

Needs chromium, soffice and pdflatex. Each NAME.pdf gets its truth as NAME.json. The PDFs have no tags or bookmarks.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from made_content import Writer

FAMILIES = ["Liberation Serif", "Liberation Sans", "DejaVu Sans", "DejaVu Serif", "Bitstream Charter"]
# For the title and each level: its size against the text's, and its other traits.
HEADING_STYLES = [
    [(2, "bold"), (1.5, "bold"), (1.25, "bold"), (1, "bold")],
    [(2.4, ""), (1.45, "colour"), (1.2, "colour"), (1.1, "colour italic")],
    [(1.6, "bold"), (1, "bold capitals"), (1, "bold"), (1, "italic")],
    [(1.8, "bold"), (1.3, "bold colour"), (1.15, "bold italic"), (1, "bold italic")],
]
TRAITS = {
    "bold": "font-weight:bold",
    "italic": "font-style:italic",
    "colour": "color:#2a5599",
    "capitals": "text-transform:uppercase",
}
LINE = "0.75pt solid #444"


def html_table(table, chance, is_for_browser):
    padding, width = chance.choice([1, 2, 4, 6]), chance.choice(["", 'width="100%"'])
    weight, rows = chance.choice(["bold", "bold", "normal"]), []
    for number, row in enumerate(table.rows):
        cells, is_header = [], number < table.header_rows
        for cell, way in ((cell, way) for cell, way in zip(row, table.aligned, strict=True) if cell):
            end = number + cell.rows
            ends_part = end in (table.header_rows, len(table.rows)) or cell.columns > 1
            sides = {
                "grid": ["top", "bottom", "left", "right"],
                "book": ["top"] * (number == 0) + ["bottom"] * ends_part,
                "rows": ["bottom"],
                "header": ["bottom"] * (end == table.header_rows),
                "columns": ["left", "right"] + ["top"] * (number == 0) + ["bottom"] * ends_part,
            }.get(table.ruling, [])
            style = [f"border-{side}:{LINE}" for side in sides] + [f"padding:{padding}pt 7pt"] * is_for_browser
            shade = "#c9d6ea" if is_header else "#eeeeee" if number % 2 == 0 else ""
            shade = f'bgcolor="{shade}"' if shade and table.ruling == "zebra" else ""
            align = "center" if cell.columns > 1 else {"r": "right", "c": "center"}.get(way, "left")
            text = f"<b>{cell.text}</b>" if is_header and weight == "bold" else cell.text
            spans = f'rowspan="{cell.rows}" colspan="{cell.columns}"'
            cells.append(f'<td {spans} {shade} align="{align}" valign="top" style="{";".join(style)}">{text}</td>')
        rows.append(f"<tr>{''.join(cells)}</tr>")
    head, body = "".join(rows[: table.header_rows]), "".join(rows[table.header_rows :])
    if not is_for_browser:  # LibreOffice leaves padding out of its widths, and would break words
        width = f'width="{chance.choice([90, 100])}%" cellpadding="{padding + 3}"'
    return f'<table {width} cellspacing="0" style="border-collapse:collapse"><thead>{head}</thead>{body}</table>'


def as_html(parts, chance, is_narrow, is_for_browser):
    size, family = chance.choice([9.5, 10, 11, 12]) - is_narrow, chance.choice(FAMILIES)
    style = f"body, td, p {{font-family:'{family}'; font-size:{size}pt}}"
    style += f"body {{line-height:{chance.choice([1.15, 1.3, 1.5])}}}"
    style += f"body > p {{text-align:{chance.choice(['left', 'justify'])}}} table {{margin:9pt 0; break-inside:avoid}}"
    style += "body {columns:2; column-gap:22pt} h1 {column-span:all}" * is_narrow
    style += "@page {size:A4; margin:2.2cm} * {print-color-adjust:exact}"
    for level, (ratio, traits) in enumerate(chance.choice(HEADING_STYLES), 1):
        own = ";".join(TRAITS[trait] for trait in traits.split())
        style += f"h{level} {{font-family:'{family}'; font-size:{ratio * size:.1f}pt; font-weight:normal;"
        style += f"margin-top:14pt; margin-bottom:5pt; {own}}}"
    body = ""
    for kind, content in parts:
        if kind == "table":
            body += html_table(content, chance, is_for_browser)
        else:
            tag = f"h{kind + 1}" if isinstance(kind, int) else {"caption": "p", "code": "pre"}.get(kind, kind)
            inside = content if isinstance(content, str) else "".join(f"<li>{own}</li>" for own in content)
            body += f"<{tag}>{inside}</{tag}>"
    if not is_for_browser:  # its cells hold paragraphs, and it drops the first one of a page that has a size
        style = style.replace("size:A4;", "") + "td p {margin:0}"
        body = "<p>&nbsp;</p>" + body
    return f'<!doctype html><html><head><meta charset="utf-8"><style>{style}</style></head><body>{body}</body></html>'


def tex(text):
    return re.sub("[$%]", r"\\\g<0>", text)


def tex_table(table, is_narrow):
    wall = "|" * (table.ruling in ("grid", "columns"))
    width = 0.45 if is_narrow else 0.6 / max(2, table.aligned.count("p") + 1) * 1.1
    columns = wall + wall.join(rf"p{{{width:.2f}\linewidth}}" if way == "p" else way for way in table.aligned) + wall
    outer = {"book": r"\toprule ", "grid": r"\hline ", "columns": r"\hline "}.get(table.ruling, "")
    rows = []
    for number, row in enumerate(table.rows):
        cells, end = [], ""
        for column, cell in enumerate(row):
            if cell and cell.columns > 1:
                cells.append(rf"\multicolumn{{2}}{{c{wall}}}{{{cell.text}}}")
                end += rf"\cmidrule(lr){{{column + 1}-{column + 2}}}" if table.ruling == "book" else ""
            elif cell or not column:
                cells.append(tex(cell.text) if cell else "")
        if table.ruling in ("grid", "rows"):
            end = rf"\cline{{2-{len(row)}}}" if row[0] and row[0].rows > 1 else r"\hline"
        elif number + 1 == table.header_rows and table.ruling not in ("none", "zebra"):
            end = r"\midrule" if table.ruling == "book" else r"\hline"
        shade = r"\rowcolor[gray]{0.9}" * (table.ruling == "zebra" and number % 2 == 0)
        rows.append(rf"{shade}{' & '.join(cells)} \\ {end}")
    body = "\n".join(rows) + "\n" + outer.replace("top", "bottom") * (table.ruling != "grid")
    return rf"\begin{{center}}\small\begin{{tabular}}{{{columns}}}{outer}{body}\end{{tabular}}\end{{center}}"


def as_tex(parts, chance, is_narrow):
    options = chance.choice(["10pt", "11pt", "12pt"][: 1 if is_narrow else 3]) + ",twocolumn" * is_narrow
    packages = "booktabs,colortbl," + chance.choice(["lmodern", "mathptmx", "mathpazo", "charter"])
    lines = [rf"\documentclass[{options}]{{article}}\usepackage[T1]{{fontenc}}\usepackage{{{packages}}}"]
    lines.append(r"\usepackage[margin=2.2cm]{geometry}\pagestyle{myheadings}\markright{Harbour report}\begin{document}")
    for kind, content in parts:
        if kind == 0:
            lines.append(rf"\title{{{content}}}\author{{}}\date{{}}\maketitle")
        elif isinstance(kind, int):
            title = content.lstrip("0123456789. ")
            lines.append(rf"\{'sub' * (kind - 1)}section{'*' * (title == content)}{{{title}}}")
        elif kind in ("ul", "ol", "code"):
            name = {"ul": "itemize", "ol": "enumerate", "code": "verbatim"}[kind]
            inside = content if kind == "code" else "".join(rf"\item {own} " for own in content)
            lines.append(f"\\begin{{{name}}}\n{inside}\n\\end{{{name}}}")
        else:
            lines.append(tex_table(content, is_narrow) if kind == "table" else content)
    return "\n\n".join([*lines, r"\end{document}"])


COMMANDS = {
    "chromium": "chromium --headless --no-sandbox --disable-pdf-tagging --no-pdf-header-footer "
    "--print-to-pdf=a.pdf a.html",
    "libreoffice": "soffice --headless --convert-to pdf:writer_web_pdf_Export a.html",
    "latex": "pdflatex -interaction=batchmode a.tex",
}


def make(producer, name, folder):
    chance = random.Random(name)
    is_narrow = producer != "libreoffice" and chance.random() < 0.35
    parts = Writer(chance, is_narrow).document(is_numbered=chance.random() < 0.5)
    with tempfile.TemporaryDirectory() as scratch:
        command = COMMANDS[producer].split()
        write = as_tex if producer == "latex" else partial(as_html, is_for_browser=producer == "chromium")
        Path(scratch, command[-1]).write_text(write(parts, chance, is_narrow))
        subprocess.run(command, cwd=scratch, check=True, capture_output=True)
        shutil.copy(Path(scratch, "a.pdf"), folder / f"{name}.pdf")
    truth = {"headings": [content for kind, content in parts if isinstance(kind, int)]}
    if tables := [content.cells() for kind, content in parts if kind == "table"]:
        truth["tables"] = [tables]
    (folder / f"{name}.json").write_text(json.dumps(truth))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=20, help="for each producer")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for producer in COMMANDS:
        for number in range(options.count):
            make(producer, f"{producer}-{options.seed}-{number:02}", options.folder)

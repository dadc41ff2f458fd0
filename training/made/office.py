"""Reports as a word processor sets them, through LibreOffice."""

import subprocess
from html import escape
from itertools import count
from pathlib import Path

from .tables import MadeTable, make_table
from .theme import ACCENTS, FAMILIES, TINTS
from .wording import Writer

SPACES = {name: f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0" for name in ("office", "style", "text", "table")}
SPACES["fo"] = "urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0"
SPACES["xlink"] = "http://www.w3.org/1999/xlink"


class Report:
    """Makes the blocks of a flat OpenDocument text. Each region's text is a link without a look of its own."""

    def __init__(self, writer: Writer) -> None:
        self.writer, self.numbers = writer, count()
        self.styles: dict[tuple[str, str], str] = {}  # the name for each family and properties
        self.restyle()

    def restyle(self) -> None:
        writer = self.writer
        self.size, self.family = writer.one_of(10, 11, 11, 12), writer.choice(FAMILIES)
        self.spacing, self.leading = writer.one_of(4, 6, 8, 12), writer.one_of(100, 100, 115, 150)
        self.aligned, self.colour = writer.one_of("start", "justify"), writer.one_of("#000000", writer.choice(ACCENTS))

    def style(self, family: str, properties: str) -> str:
        return self.styles.setdefault((family, properties), f"S{len(self.styles)}")

    def line(
        self, kind: str, text: str, place: str, look: str = "", scale: float = 1, number: int | None = None
    ) -> str:
        font = f'fo:font-family="{self.family}" fo:font-size="{self.size * scale:.0f}pt" {look}'
        properties = f'<style:paragraph-properties fo:keep-together="always" {place}/><style:text-properties {font}/>'
        target = f"https://region.invalid/{kind}/{next(self.numbers) if number is None else number}"
        content = escape(text).replace("\t", "<text:tab/>").replace("\n", "<text:line-break/>")
        link = f'<text:a xlink:href="{target}" text:style-name="Plain">{content}</text:a>' if text else ""
        return f'<text:p text:style-name="{self.style("paragraph", properties)}">{link}</text:p>'

    def paragraph(self) -> str:
        place = f'fo:margin-bottom="{self.spacing}pt" fo:line-height="{self.leading}%" fo:text-align="{self.aligned}"'
        return self.line("paragraph", self.writer.prose(self.writer.one_of(1, 4, 7)), place)

    def section(self) -> str:
        writer, scale = self.writer, self.writer.one_of(1, 1, 1.15, 1.3, 1.6)
        look = f'fo:color="{self.colour}" fo:font-weight="{"bold" if scale < 1.2 or writer.happens(0.5) else "normal"}"'
        title = writer.one_of("", "", f"{writer.section_number(2)}\t") + writer.title()
        place = f'fo:margin-top="12pt" fo:margin-bottom="{writer.one_of(0, 4, 8)}pt" fo:keep-with-next="always"'
        return self.line("heading", title, place, look, scale) + writer.one_of(self.paragraph, self.items)()

    def items(self) -> str:
        writer, marker, longest = self.writer, self.writer.markers(), self.writer.one_of(5, 12, 40)
        place = f'fo:margin-left="36pt" fo:text-indent="-18pt" fo:margin-bottom="{writer.one_of(0, self.spacing)}pt"'
        texts = (f"{marker(number)}\t{writer.label(2, longest)}" for number in range(writer.randint(2, 7)))
        return "".join(self.line("item", text, place) for text in texts) + self.line("paragraph", "", "")

    def rows(self, table: MadeTable) -> str:
        number, scale, tint = next(self.numbers), self.writer.one_of(1, 0.9, 0.8), self.writer.choice(TINTS)
        padding, rows = self.writer.one_of(0, 1, 3), []
        for row_number, row in enumerate(table.rows):
            cells, column, is_header = [], 0, row_number < table.header_rows
            for cell in row:
                sides = [f'fo:border-{side}="0.5pt solid #000000"' for side in table.sides(row_number, cell)]
                if is_header or (table.ruling in ("zebra", "tiles") and row_number % 2 == 0):
                    sides.append(f'fo:background-color="{tint}"')
                space = f'fo:padding-top="{padding}pt" fo:padding-bottom="{padding}pt" fo:padding-left="5pt"'
                properties = f'<style:table-cell-properties {space} fo:padding-right="5pt" {" ".join(sides)}/>'
                place = f'fo:text-align="{ {"r": "end", "c": "center"}.get(table.aligned[column], "start") }"'
                look = 'fo:font-weight="bold"' if is_header or cell.is_bold else ""
                content = self.line("table", cell.text, place, look, scale, number)
                traits = f'table:style-name="{self.style("table-cell", properties)}"'
                traits += f' table:number-columns-spanned="{cell.columns}"'
                covered = "<table:covered-table-cell/>" * (cell.columns - 1)
                cells.append(f"<table:table-cell {traits}>{content}</table:table-cell>{covered}")
                column += cell.columns
            rows.append(f"<table:table-row>{''.join(cells)}</table:table-row>")
        return "".join(rows)

    def table(self) -> str:
        table = make_table(self.writer, 36)
        caption = ""
        if self.writer.happens(0.6):
            look = self.writer.one_of('fo:font-weight="bold"', 'fo:font-style="italic"')
            caption = self.line("caption", " ".join(self.writer.caption("Table")), 'fo:margin-bottom="4pt"', look)
        columns = ""
        for texts in zip(*(row for row in table.rows if len(row) == len(table.aligned)), strict=True):
            share = 100 * (5 + min(35, max(len(cell.text) for cell in texts)))
            width = f'<style:table-column-properties style:rel-column-width="{share}*"/>'
            columns += f'<table:table-column table:style-name="{self.style("table-column", width)}"/>'
        note = self.line("paragraph", self.writer.note(), "", scale=0.8) if self.writer.happens(0.3) else ""
        return f"{caption}<table:table>{columns}{self.rows(table)}</table:table>{note}{self.line('paragraph', '', '')}"


def make_pdf(number: int, pages: int, scratch: Path) -> Path:
    """Set the document of this number, of roughly so many pages, in the folder `scratch`."""
    report = Report(writer := Writer(f"office {number}"))
    blocks = []
    for place in range(6 * pages):
        if place % 12 == 0:
            report.restyle()
        blocks.append(writer.one_of(*[report.paragraph] * 3, *[report.section, report.table] * 2, report.items)())
    head = report.line("margin", writer.running_head(), 'fo:margin-bottom="20pt"', scale=0.9)
    styles = "".join(
        f'<style:style style:name="{name}" style:family="{family}">{properties}</style:style>'
        for (family, properties), name in report.styles.items()
    )
    paper = '<style:page-layout-properties fo:page-width="595pt" fo:page-height="842pt" fo:margin="60pt"/>'
    spaces = " ".join(f'xmlns:{name}="{space}"' for name, space in SPACES.items())
    source = scratch / "pages.fodt"
    source.write_text(
        f"""<?xml version="1.0" encoding="UTF-8"?>
<office:document {spaces} office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.text">
<office:styles><style:style style:name="Plain" style:family="text"/></office:styles>
<office:automatic-styles>{styles}<style:page-layout style:name="Paper">{paper}</style:page-layout>
</office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="Paper">
<style:header>{head}</style:header></style:master-page></office:master-styles>
<office:body><office:text>{"".join(blocks)}</office:text></office:body></office:document>""",
        encoding="utf-8",
    )
    profile = f"-env:UserInstallation={(scratch / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", source.name]
    subprocess.run(command, cwd=scratch, check=True, capture_output=True)
    return scratch / "pages.pdf"

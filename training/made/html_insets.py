"""Tables, figures and formulas as HTML."""

from .drawings import make_drawing
from .formulas import equation
from .html_text import TextBlocks
from .markup import as_svg, box, picture, region
from .tables import SCALES, MadeTable, make_table, statement
from .wording import Writer


class InsetBlocks(TextBlocks):
    def formula(self, width: float) -> str:
        writer = self.writer
        mathml = equation(writer, width / self.theme.size).mathml
        family = writer.one_of("Latin Modern Math", "Latin Modern Math", "DejaVu Math TeX Gyre", "Liberation Serif")
        shown = region("formula", f'<math displaystyle="true" style="font-family:\'{family}\'">{mathml}</math>')
        if writer.happens(0.25):
            names = [writer.one_of(writer.label(1, 2), writer.choice("ABKLPRxy"), writer.numbers()()) for _ in range(4)]
            shown = region("formula", f"{names[0]} = " + writer.one_of(" × ", " + ", " / ").join(names[1:]))
        number = region("caption", f"({writer.randint(1, 30)})", "position:absolute;right:0")
        place = writer.one_of("justify-content:center", "justify-content:center", "padding-left:2em")
        look = f"display:flex;align-items:center;position:relative;margin:{writer.uniform(0.5, 1.3):.1f}em 0;{place}"
        lead = region("paragraph", writer.one_of(writer.label(3, 25), writer.words(1, 6)) + writer.one_of("", ":"))
        return lead + box(shown + (number if writer.happens(0.4) else ""), look)

    def caption(self, subject: str) -> str:
        label, text = self.writer.caption(subject)
        form = self.writer.one_of("{} {}", "{} {}", "<b>{}</b> {}", "<b>{}</b> {}", "{}<br>{}")
        if subject == "Figure" and self.writer.happens(0.25):
            text = self.writer.one_of(text, text, f"({self.writer.name(1, 3)} {self.writer.year()})")
            return region("caption", text, f"{self.theme.caption};font-size:0.8em;font-weight:normal")
        if self.writer.happens(0.2):
            halves = box(label, "flex:none;font-weight:bold") + box(text)
            return region("caption", halves, f"{self.theme.caption};display:flex;gap:1.5em;text-align:left")
        text += self.writer.one_of("", "", "", "", f"<br>({self.writer.words(1, 6)})")
        return region("caption", form.format(label, text), self.theme.caption)

    def with_caption(self, content: str, subject: str, above: float, below: float) -> str:
        """`above` and `below` are how often the caption stands there."""
        writer, place = self.writer, self.writer.random()
        if writer.happens(0.25):
            look = f"font-size:{writer.uniform(0.7, 0.95):.2f}em;line-height:1.2;margin-top:0.4em;text-align:left"
            content += "".join(region("paragraph", writer.note(), look) for _ in range(writer.one_of(1, 1, 2)))
        if place < above:
            content = self.caption(subject) + content
        elif place < above + below:
            content += self.caption(subject)
        frame = "border:0.7pt solid #555;padding:0.5em" if writer.happens(0.07) else ""
        return box(content, f"margin:{writer.uniform(0.5, 2):.1f}em 0;{frame}")

    def set_table(self, table: MadeTable) -> str:
        """Most tables of a page look alike."""
        writer, theme = Writer(self.table_seed if self.writer.happens(0.8) else self.writer.random()), self.theme
        line = f"{writer.one_of(0.5, 0.75, 1)}pt solid {writer.one_of('black', 'black', '#aaa', theme.accent)}"
        padding = f"padding:{writer.one_of(0, 0.1, 0.2, 0.3, 0.5, 0.9)}em {writer.one_of(0.3, 0.5, 0.6, 1)}em"
        header = writer.one_of(
            *["font-weight:bold"] * 3,
            *[
                "",
                f"font-weight:bold;background:{theme.tint}",
                f"font-weight:bold;color:white;background:{theme.accent}",
            ],
        )
        header += writer.one_of("", ";text-align:center") + writer.one_of("", ";vertical-align:bottom")
        header += writer.one_of("", "", "", "", "", ";font-size:1.15em", ";font-size:0.85em")
        has_bold_labels, wrapped, rows = writer.happens(0.15), writer.one_of("left", "left", "justify", "center"), []
        for number, row in enumerate(table.rows):
            cells, column = [], 0
            for cell in row:
                aligned = {"r": "right", "c": "center", "p": wrapped}.get(table.aligned[column], "left")
                aligned = "center" if cell.is_centred or (cell.columns > 1 and column) else aligned
                look = [
                    f"text-align:{aligned}",
                    padding,
                    *(f"border-{side}:{line}" for side in table.sides(number, cell)),
                ]
                shares = {
                    f"padding-left:{cell.indent + 0.3}em": cell.indent > 0,
                    "font-weight:bold": cell.is_bold or (has_bold_labels and column == 0),
                    f"background:{theme.tint}": table.ruling == "tiles"
                    or (table.ruling == "zebra" and number % 2 == 1),
                    "border:1.5pt solid white": table.ruling == "tiles",
                    "white-space:nowrap": table.aligned[column] in "rc" and number >= table.header_rows,
                    header: number < table.header_rows,
                }
                look += [trait for trait, applies in shares.items() if applies]
                text = cell.text.replace("\n", "<br>") or ("" if any(other.text for other in row) else "&nbsp;")
                if cell.is_picture:
                    text += picture(writer.uniform(30, 70), writer.uniform(25, 70), "display:block;margin:4pt auto")
                cells.append(f'<td colspan="{cell.columns}" style="{";".join(look)}">{text}</td>')
                column += cell.columns
            rows.append(f'<tr style="vertical-align:inherit">{"".join(cells)}</tr>')
        look = [
            writer.one_of("width:100%", "width:100%", "width:80%;margin:auto", "margin:auto", ""),
            writer.one_of(*[""] * 14, "font-family:'Liberation Mono'"),
            f"font-size:{writer.one_of(1, 1, 0.9, 0.8, 0.7)}em;line-height:{writer.uniform(1.1, 1.45):.2f}",
            f"border:{line}" if "frame" in table.ruling else "",
        ]
        body = (
            f'<tbody style="vertical-align:{writer.one_of("top", "top", "middle", "bottom")}">{"".join(rows)}</tbody>'
        )
        return f'<table data-kind="table" style="{";".join(look)}">{body}</table>'

    def table(self, width: float) -> str:
        return self.with_caption(self.set_table(make_table(self.writer, width / self.theme.size)), "Table", 0.45, 0.15)

    def tables_in_a_row(self, width: float) -> str:
        """Tables that follow each other closely, with no more than a title or a note between them."""
        writer, parts = self.writer, []
        ruling, gap = writer.one_of("grid", "grid", "grid", "book", "rows"), writer.uniform(0.2, 1.5)
        title = writer.one_of(
            lambda: self.caption("Table"),
            lambda: region("heading", writer.label(2, 9), f"font-weight:bold;margin:{gap:.1f}em 0"),
            lambda: region("paragraph", writer.prose(1), f"margin:{gap:.1f}em 0"),
            lambda: box("", f"height:{1 + gap:.1f}em"),
        )
        for _ in range(writer.randint(2, 3)):
            table = make_table(writer, width / self.theme.size)
            table.rows, table.ruling = table.rows[:8], ruling if len(table.aligned) > 1 else "grid"
            note = writer.one_of("", "", "", writer.note(), f"n = {writer.randint(9, 900)}, p &lt; 0.05")
            parts += [title(), self.set_table(table), region("paragraph", note, "font-size:0.9em") if note else ""]
        return box("".join(parts), "margin:1em 0")

    def table_end(self, width: float) -> str:
        """The last rows of a table that began on the page before."""
        table = make_table(self.writer, width / self.theme.size)
        table.rows, table.header_rows = table.rows[-self.writer.randint(2, 6) :], 0
        return box(self.set_table(table), "margin-bottom:1.5em") if len(table.aligned) > 2 else self.paragraph(width)

    def accounts(self, width: float) -> str:
        writer, look = self.writer, f"text-align:{self.writer.one_of('center', 'left')};font-weight:bold"
        lines = "<br>".join(writer.name(2, 5) for _ in range(writer.randint(1, 2)))
        title = region("heading", lines, f"{look};margin-top:1em;{writer.one_of('', 'text-transform:uppercase')}")
        scale = region("caption", writer.choice(SCALES), look + writer.one_of("", ";font-weight:normal"))
        lead = writer.one_of(title, title + scale, region("paragraph", f"{writer.label(8, 30)} (in millions):"))
        return lead + box(self.set_table(statement(writer, int(width / self.theme.size / 5))), "margin:0.8em 0")

    def image(self, width: float) -> str:
        writer = self.writer
        if width > 130 and writer.happens(0.62):
            content = as_svg(make_drawing(writer, width, self.theme.size))
        else:
            content = picture(width, min(380, width * writer.uniform(0.25, 1.2)), "display:block")
            if width > 130 and writer.happens(0.25):  # several pictures make one figure
                across, gap = writer.randint(2, 5), writer.uniform(1, 8)
                side = width / across - gap - 1
                label = box(writer.label(1, 1)[:8], "font-size:0.75em;line-height:1.4") if writer.happens(0.4) else ""
                tile = box(picture(side, side * writer.uniform(0.6, 1.1), "display:block") + label)
                content = box(tile * across * writer.randint(1, 2), f"display:flex;flex-wrap:wrap;gap:{gap:.0f}pt")
        return region("figure", content, f"width:{width:.0f}pt;line-height:0;margin:auto")

    def figure(self, width: float) -> str:
        return self.with_caption(self.image(width * self.writer.uniform(0.55, 0.98)), "Figure", 0.3, 0.5)

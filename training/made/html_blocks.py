"""The blocks of a page as HTML. An element with `data-kind` is a region; label.js gives it its link."""

import base64
import io
from html import escape

import numpy as np
from PIL import Image

from .drawings import Drawing, make_drawing
from .formulas import equation, term
from .tables import SCALES, MadeTable, make_table, statement
from .theme import Theme
from .wording import Writer


def region(kind: str, content: str, style: str = "") -> str:
    return f'<div data-kind="{kind}" style="{style}">{content}</div>'


def box(content: str, style: str = "") -> str:
    return f'<div style="{style}">{content}</div>'


def blotches() -> str:
    """The address of a small picture that has edges all over, as a photograph has."""
    file = io.BytesIO()
    Image.fromarray(np.random.default_rng(0).integers(30, 200, (24, 24), np.uint8)).save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


PHOTOGRAPH = blotches()


def picture(width: float, height: float, style: str = "") -> str:
    return f'<img src="{PHOTOGRAPH}" style="width:{width:.0f}pt;height:{height:.0f}pt;{style}">'


def as_svg(drawing: Drawing) -> str:
    parts = []
    for stroke in drawing.strokes:
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in stroke.points)
        paint = f'fill="#{stroke.colour}"' if stroke.is_filled else f'fill="none" stroke="#{stroke.colour}"'
        parts.append(f'<polyline points="{points}" {paint} stroke-width="0.7"/>')
    for label in drawing.labels:
        look = f'font-size="{1.3 * drawing.size:.1f}" font-weight="bold"' if label.is_title else ""
        place = f'transform="translate({label.x:.1f} {label.y:.1f}) rotate({label.angle})" dy="0.35em"'
        parts.append(f'<text {place} text-anchor="{label.anchor}" {look}>{label.text}</text>')
    width, height = f"{drawing.width:.0f}", f"{drawing.height:.0f}"
    sizes = f'width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}" font-size="{drawing.size:.1f}"'
    return f"<svg {sizes}>{''.join(parts)}</svg>"


class Blocks:
    """Makes blocks in one theme. Each method takes the width of the column in points."""

    def __init__(self, writer: Writer, theme: Theme) -> None:
        self.writer, self.theme = writer, theme
        self.has_mathematics = writer.happens(0.1)
        self.table_seed = writer.random()

    def running_text(self, most: int) -> str:
        writer, words = self.writer, self.writer.prose(most).split(" ")
        for _ in range(writer.one_of(0, 0, 0, 1, 2)):
            start = writer.randrange(len(words))
            end = start + writer.one_of(1, 2, 3, 12)
            look = writer.one_of("font-weight:bold", "font-style:italic", "color:#1155cc;text-decoration:underline")
            words[start:end] = [f'<span style="{look}">{" ".join(words[start:end])}</span>']
        for _ in range(writer.randint(0, 1 + len(words) // 10) if self.has_mathematics else 0):
            words.insert(writer.randint(1, len(words)), f"<math>{term(writer, 0, False).mathml}</math>")
        return " ".join(words)

    def paragraph(self, width: float) -> str:
        writer = self.writer
        text = self.running_text(writer.one_of(1, 2, 5, 8) if width > 20 * self.theme.size else 3)
        if writer.happens(0.1):
            tag = writer.one_of("b", "b", "i")
            text = f"<{tag}>{writer.name(1, 5)}{writer.one_of('.', ':', '')}</{tag}> {text}"
        elif writer.happens(0.03):
            text = (
                f'<span style="float:left;font-size:3.2em;line-height:0.9;text-indent:0">{text[0]}</span>{text[1:]}'
                if text[0] != "<"
                else text
            )
        return region("paragraph", text, self.theme.paragraph)

    def remark(self, width: float) -> str:
        """A short or emphatic paragraph, of the sort that is mistaken for a heading."""
        writer = self.writer
        text = writer.one_of(
            *[f"{writer.label(3, 12)}:", f"{writer.label(2, 8)}.", writer.words(1, 3), writer.address()],
            *[
                f"<b>{writer.label(7, 22)}.</b>",
                f"<i>{writer.prose(2)}</i>",
                f"<b>{writer.label()}:</b> {writer.name()}",
            ],
            *[f"{writer.label(9, 40).upper()}.", f"{writer.words(2, 12)}.", f"<b>{writer.prose(3)}</b>"],
        )
        return region("paragraph", text, f"margin:{max(0.4, self.theme.spacing):.1f}em 0")

    def quotation(self, width: float) -> str:
        look = self.writer.one_of(
            *["font-size:0.9em", "font-style:italic", "", "border-left:2pt solid #999;padding-left:1em"],
            f"font-size:1.35em;color:{self.theme.accent};font-style:italic",
        )
        return region("paragraph", f"“{self.writer.prose(2)}”", f"margin:0.9em 2em;{look}")

    def heading(self, width: float, level: int | None = None) -> str:
        writer = self.writer
        level = writer.one_of(0, 1, 1, 2, 2) if level is None else level
        text = writer.title()
        if self.theme.numbers_sections and writer.happens(0.85):
            gap = writer.one_of(0.3, 0.3, 1, 2)
            text = f'<span style="margin-right:{gap}em">{writer.section_number(level + 1)}</span>{text}'
        return region("heading", text, self.theme.headings[level])

    def section(self, width: float) -> str:
        writer = self.writer
        headings = self.heading(width)
        if writer.happens(0.15):
            headings = self.heading(width, writer.one_of(0, 1)) + self.heading(width, 2)
        body = writer.one_of(*[self.paragraph] * 12, self.items, self.items, self.table, self.figure, self.remark)
        return headings + body(width)

    def items(self, width: float) -> str:
        writer, longest = self.writer, self.writer.one_of(3, 6, 12, 30, 60)
        marker, inner, hang = writer.markers(), writer.markers(), writer.uniform(1, 3.2)
        left, gap = writer.one_of(0, 0, 1, 2.5), writer.one_of(0, 0, 0.3, self.theme.spacing)
        has_terms, is_hanging, items = writer.happens(0.2), writer.happens(0.85), []
        for number in range(writer.randint(2, 8)):
            text = writer.label(1 + longest // 5, longest) + ("." if longest > 10 else "")
            text = f"<b>{writer.name(1, 4)}{writer.one_of(':', '.')}</b> {text}" if has_terms else text
            is_inner = number > 0 and writer.happens(0.15)
            sign = (inner if is_inner else marker)(number)
            lead = f'<span style="display:inline-block;text-indent:0;min-width:{hang:.1f}em">{sign}&nbsp;</span>'
            place = f"margin:0 0 {gap}em {left + hang * (is_hanging + is_inner):.1f}em"
            items.append(region("item", lead + text, f"{place};text-indent:{-hang if is_hanging else 0:.1f}em"))
        return "".join(items) + box("", f"height:{self.theme.spacing:.1f}em")

    def clauses(self, width: float) -> str:
        """Numbered paragraphs, as in contracts and reports."""
        writer, chapter, hang = self.writer, self.writer.randint(1, 12), self.writer.uniform(2.5, 5)
        return "".join(
            box(
                region(
                    "paragraph",
                    box(f"{chapter}.{number}", f"float:left;width:{hang:.1f}em")
                    + box(writer.prose(3), f"margin-left:{hang:.1f}em"),
                ),
                "margin:0.7em 0",
            )
            for number in range(1, writer.randint(3, 5))
        )

    def references(self, width: float) -> str:
        writer, is_numbered = self.writer, self.writer.happens(0.5)
        look = f"margin:0 0 {writer.one_of(0, 0.4, 0.8)}em 2.4em;text-indent:-2.4em;"
        look += f"font-size:{writer.one_of(0.8, 0.9, 1)}em"
        mark = writer.one_of("[{}]", "{}.")
        lead = f'<span style="display:inline-block;text-indent:0;width:2.4em">{mark}</span>' if is_numbered else ""
        return (self.heading(width, 1) if writer.happens(0.5) else "") + "".join(
            region("item" if is_numbered else "paragraph", lead.format(number) + writer.reference(), look)
            for number in range(1, writer.randint(4, 14))
        )

    def lines(self, width: float) -> str:
        """An address, a signature, a verse or a list without bullets."""
        writer = self.writer
        makers = [writer.name, writer.label, writer.date, lambda: f"{writer.randint(1, 9999)} {writer.name()}"]
        makers += [
            lambda: f"Tel: +1 555 01{writer.randint(10, 99)}",
            lambda: f"{writer.word()}@{writer.word()}.example",
        ]
        if writer.happens(0.4):
            makers = [lambda: writer.label(1, 7)]
        lines = [writer.choice(makers)() for _ in range(writer.randint(2, 7))]
        aligned = writer.one_of("left", "left", "left", "center", "right")
        return region("paragraph", "<br>".join(lines), f"margin:1em 0;text-align:{aligned}")

    def fields(self, width: float) -> str:
        """Labels with their values or blanks, as on a form."""
        writer, rows = self.writer, []
        across = writer.one_of(1, 1, 2) if width > 35 * self.theme.size else 1
        look = f"display:inline-block;min-width:{writer.one_of(0, 8, 11)}em;{writer.one_of('', 'font-weight:bold')}"
        blank = '<span style="display:inline-block;width:9em;border-bottom:0.6pt solid"></span>'
        boxes = f"☐ {writer.label(1, 1)} &emsp; ☐ {writer.label(1, 1)}"
        values = [writer.name, writer.date, writer.code, writer.label]
        if writer.happens(0.4):
            values = [lambda: blank, lambda: "_" * 18, lambda: boxes]
        elif writer.happens(0.3):  # filled in with a typewriter
            typed = '<span style="font-family:Liberation Mono;border-bottom:0.6pt solid;padding:0 2em">{}</span>'
            values = [lambda: typed.format(writer.name(1, 6 // across))]
        colon, case = writer.one_of(":", ":", ""), writer.one_of(str, str, str.upper)
        for _ in range(writer.randint(2, 6)):
            pairs = (
                f'<span style="{look}">{case(writer.label(1, 2))}{colon}</span> {writer.choice(values)()}'
                for _ in range(across)
            )
            rows.append(region("paragraph", "".join(box(pair, "flex:1") for pair in pairs), "display:flex"))
        return box("".join(rows), f"margin:1em 0;text-align:left;line-height:{writer.uniform(1.2, 2.2):.1f}")

    def contents(self, width: float) -> str:
        writer, page, rows = self.writer, self.writer.randint(1, 30), []
        leader = writer.one_of("", "." * 250, "." * 250, ". " * 150)
        is_numbered, has_parts, gap = writer.happens(0.6), writer.happens(0.5), writer.uniform(0, 0.8)
        for number in range(1, writer.randint(4, writer.one_of(8, 26, 26))):
            is_part, page = has_parts and writer.happens(0.25), page + writer.randint(0, 9)
            title = writer.name(1, 8)[: int(1.5 * width / self.theme.size)]
            parts = (
                box(f"{number}." if is_part or not has_parts else f"2.{number}", "min-width:2.5em")
                if is_numbered
                else ""
            )
            dots = leader[: int(max(0, width / self.theme.size - 0.6 * len(title) - 7) * 3.3)]
            parts += box(title) + box(dots, "flex:1;overflow:hidden;text-align:right") + box(str(page))
            look = "font-weight:bold;margin-top:0.8em" if is_part else f"margin-left:{int(has_parts)}em"
            rows.append(box(parts, f"display:flex;white-space:nowrap;margin-bottom:{gap:.1f}em;{look}"))
        return region("contents", "".join(rows), "margin:1em 0;line-height:1.25")

    def code(self, width: float) -> str:
        frame = self.writer.one_of("", "background:#f2f2f2;padding:0.6em", "border:0.6pt solid;padding:0.6em")
        look = f"font:0.88em/1.25 'Liberation Mono';white-space:pre-wrap;text-align:left;margin:0.9em 0;{frame}"
        lines = [escape(line) for line in self.writer.program()[: self.writer.one_of(1, 2, 14, 14)]]
        if self.writer.happens(0.4):
            lines = [
                f'<span style="color:{self.writer.one_of("#238", "#999", "#085")}">{line}</span>' for line in lines
            ]
        if self.writer.happens(0.25):
            lines = [f"<small>{number:2}</small>  {line}" for number, line in enumerate(lines, 1)]
        return region("code", "\n".join(lines), look)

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

    def boxed_form(self, width: float) -> str:
        """Questions with boxes for their answers, which have many rules but are no table."""
        writer, rows = self.writer, []
        for _ in range(writer.randint(2, 6)):
            row = ""
            for _ in range(writer.randint(1, max(1, int(width / self.theme.size / 16)))):
                value = region("paragraph", writer.name(1, 2)) if writer.happens(0.25) else ""
                row += region("paragraph", writer.label(1, 4))
                row += box(value, "flex:1;border:0.7pt solid;height:1.7em;background:white;white-space:nowrap")
            rows.append(box(row, "display:flex;gap:0.8em;margin:0.6em 0;text-align:left"))
        frame = writer.one_of("", "border:0.8pt solid", f"border:0.8pt solid;background:{self.theme.tint}")
        return box(self.heading(width, 2) + "".join(rows), f"{frame};padding:0.5em;margin:1em 0")

    def signatures(self, width: float) -> str:
        writer, sides = self.writer, []
        for _ in range(2 if width > 30 * self.theme.size else 1):
            lines = [region("paragraph", writer.name(2, 3).upper(), "margin-bottom:1em")]
            for label in ("By:", "Name:", "Title:", "Date:")[: writer.randint(2, 4)]:
                value = box(writer.one_of("", writer.name(1, 2)), "flex:1;border-bottom:0.6pt solid")
                lines.append(region("paragraph", box(label, "width:4em") + value, "display:flex;margin:0.4em 0"))
            sides.append(box("".join(lines), "flex:1"))
        return box("".join(sides), "display:flex;gap:3em;margin:1.5em 0;text-align:left")

    def entries(self, width: float) -> str:
        """An index, a directory or a catalogue: many short entries with figures in them."""
        writer, look = (
            self.writer,
            f"margin-left:1.5em;text-indent:-1.5em;text-align:{self.writer.one_of('left', 'justify')}",
        )
        make = writer.one_of(
            lambda: (
                f"{writer.words(1, 3)}, {', '.join(str(writer.randint(1, 400)) for _ in range(writer.randint(1, 4)))}"
            ),
            lambda: f"<b>{writer.name(1, 2)}</b> ({writer.word()}), {writer.words(3, 22)}, {writer.year()}.",
            lambda: f"{writer.name(2, 3)}, {writer.word()}, {writer.name(1, 2)} {writer.randint(1, 200)}.",
        )
        return "".join(region("paragraph", make(), look) for _ in range(writer.randint(4, 12)))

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

    def pair(self, width: float) -> str:
        """Two blocks side by side, such as a paragraph beside a table."""
        writer, gap = self.writer, self.writer.uniform(10, 30)
        if width < 32 * self.theme.size:
            return self.paragraph(width)
        first = writer.one_of(self.table, self.table, self.figure, self.figure, self.figure, self.lines, self.code)
        first = self.formula if self.has_mathematics else first
        second = first if writer.happens(0.35) else writer.one_of(self.paragraph, self.paragraph, self.items)
        share = 0.5 if first == second else writer.uniform(0.4, 0.6)
        halves = [(first, (width - gap) * share), (second, (width - gap) * (1 - share))]
        writer.shuffle(halves)
        content = "".join(box(make(room), f"width:{room:.0f}pt") for make, room in halves)
        return box(content, f"display:flex;gap:{gap:.0f}pt;margin:0.8em 0")

    def wrapped(self, width: float) -> str:
        """Text that flows around a figure or a table."""
        writer, room = self.writer, width * self.writer.uniform(0.35, 0.55)
        if width < 32 * self.theme.size:
            return self.paragraph(width)
        side = writer.one_of("float:left;margin-right:1.2em", "float:right;margin-left:1.2em")
        inset = box(
            writer.one_of(self.figure, self.figure, self.table, self.callout)(room), f"{side};width:{room:.0f}pt"
        )
        return box(inset + "".join(self.paragraph(width) for _ in range(3)), "display:flow-root")

    def callout(self, width: float) -> str:
        writer, theme = self.writer, self.theme
        frame = writer.one_of(
            *[f"background:{theme.tint}", "border:0.8pt solid", f"border:1pt solid {theme.accent};border-radius:9pt"],
            *[f"background:{theme.tint};border-radius:12pt", "border-top:1pt solid;border-bottom:1pt solid"],
        )
        title = self.heading(width, writer.one_of(1, 2)) if writer.happens(0.6) else ""
        makers = writer.choices([self.paragraph, self.paragraph, self.items], k=writer.randint(1, 2))
        return box(title + "".join(make(width - 20) for make in makers), f"{frame};padding:0.7em;margin:1em 0")

    def cards(self, width: float) -> str:
        """Short texts in a row, each with a title and perhaps an icon, as on slides and in brochures."""
        writer, count = self.writer, max(1, min(self.writer.randint(2, 4), int(width / self.theme.size / 12)))
        frame = writer.one_of("", "", f"background:{self.theme.tint};padding:0.8em", "border:0.6pt solid;padding:0.8em")
        icon, has_figures = picture(30, 30) if writer.happens(0.3) else "", writer.happens(0.3)
        has_items, cards = writer.happens(0.35), []
        for _ in range(count):
            text = self.items(width / count) if has_items else region("paragraph", writer.label(6, 30))
            text = self.image(width / count - 40) if has_figures else text
            title = region("heading", writer.name(1, 5), self.theme.headings[1])
            cards.append(box(icon + title + text, f"flex:1;min-width:0;text-align:left;{frame}"))
        return box("".join(cards), "display:flex;gap:2em;margin:1em 0")

    def with_icon(self, width: float) -> str:
        side = self.writer.uniform(14, 36)
        return box(picture(side, side) + self.remark(width), "display:flex;gap:0.7em;align-items:center")

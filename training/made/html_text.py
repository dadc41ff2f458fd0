"""Blocks of text as HTML."""

from html import escape

from .formulas import term
from .markup import box, picture, region
from .theme import Theme
from .wording import Writer


class TextBlocks:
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

    def callout(self, width: float) -> str:
        writer, theme = self.writer, self.theme
        frame = writer.one_of(
            *[f"background:{theme.tint}", "border:0.8pt solid", f"border:1pt solid {theme.accent};border-radius:9pt"],
            *[f"background:{theme.tint};border-radius:12pt", "border-top:1pt solid;border-bottom:1pt solid"],
        )
        title = self.heading(width, writer.one_of(1, 2)) if writer.happens(0.6) else ""
        makers = writer.choices([self.paragraph, self.paragraph, self.items], k=writer.randint(1, 2))
        return box(title + "".join(make(width - 20) for make in makers), f"{frame};padding:0.7em;margin:1em 0")

    def with_icon(self, width: float) -> str:
        side = self.writer.uniform(14, 36)
        return box(picture(side, side) + self.remark(width), "display:flex;gap:0.7em;align-items:center")

"""Pages for Chromium that dwell on what is easily taken for something else."""

from pathlib import Path

from . import browser
from .formulas import equation
from .html_blocks import Blocks
from .markup import box, picture, region
from .tables import MadeTable, cells, make_table
from .theme import make_theme
from .wording import ROMAN, Writer


class Lookalikes(Blocks):
    def contents_in_parts(self, width: float) -> str:
        """Contents whose parts look like headings, and whose entries may wrap or name an author."""
        writer, page, rows = self.writer, self.writer.randint(1, 20), []
        gap, has_authors, indent = writer.uniform(0, 0.7), writer.happens(0.2), writer.one_of(0, 0, 1.5, 3)
        leader, mark = writer.one_of("", "", "." * 12), writer.one_of("", "{}.", "{}", "Chapter {}", "Item {}.")
        part_look = writer.one_of(self.theme.headings[1], self.theme.headings[2], "font-weight:bold;margin:1em 0 0.4em")
        for part in ROMAN[: writer.randint(2, 5)]:
            title = writer.one_of(f"Part {part}. {writer.name(1, 5)}", f"PART {part}", writer.name(1, 4))
            rows.append(box(title, f"{part_look};background:none;color:inherit"))
            for number in range(1, writer.randint(2, 7)):
                page += writer.randint(1, 15)
                entry = box(mark.format(number), "flex:none") + box(writer.name(1, writer.one_of(4, 7, 14)), "flex:1")
                look = f"display:flex;gap:0.8em;align-items:last baseline;margin:{gap:.1f}em 0 0 {indent}em"
                rows.append(box(entry + box(f"{leader}{page}"), look))
                if has_authors:
                    rows.append(box(f"<i>{writer.name(2, 4)}</i>", f"margin-left:{indent + 2}em"))
        return region("contents", "".join(rows), "line-height:1.25;text-align:left")

    def mathematical_items(self, width: float) -> str:
        writer, marker, items = self.writer, self.writer.markers(), []
        for number in range(writer.randint(2, 4)):
            formula = f"<math>{equation(writer, 16).mathml}</math>"
            text = writer.one_of(formula, f"{writer.label(1, 4)} {formula}", f"{formula} {writer.words(2, 8)}")
            items.append(region("item", f"{marker(number)}&ensp;{text}", "margin:0.3em 0 0.3em 2em"))
        return "".join(items)

    def tall_rows(self, width: float) -> str:
        """A ruled table without a header, whose cells hold whole paragraphs."""
        writer = self.writer

        def text() -> str:
            return writer.one_of(
                writer.prose(5), "\n".join(f"• {writer.prose(2)}" for _ in range(writer.randint(1, 3)))
            )

        rows = [cells(writer.label(1, 4), text()) for _ in range(writer.randint(2, 4))]
        return box(self.set_table(MadeTable(rows, 0, "lp", "grid")), "margin:1em 0")

    def last_row(self, width: float) -> str:
        """All that is left of a table from the page before."""
        table = make_table(self.writer, width / self.theme.size)
        table.rows, table.header_rows = table.rows[-1:], 0
        is_full = sum(bool(cell.text) for cell in table.rows[0]) > 2
        return box(self.set_table(table), "margin-bottom:2em") if is_full else self.paragraph(width)

    def beside_text(self, width: float) -> str:
        """A small picture or a flow chart, with a few words beneath it, beside a paragraph."""
        writer, room = self.writer, width * self.writer.uniform(0.22, 0.4)
        shown = picture(room, room * writer.uniform(0.3, 1.1), "display:block")
        if writer.happens(0.4):
            look = "padding:0.7em;text-align:center;"
            look += writer.one_of(f"background:{self.theme.tint}", "border:0.7pt solid")
            look += f";font-size:{writer.uniform(0.9, 1.3):.1f}em;{writer.one_of('', 'font-weight:bold')}"
            arrow = '<svg width="100%" height="26pt"><path d="M60 0V34L54 24" stroke="black" fill="none"/></svg>'
            case = writer.one_of(str, str.upper)
            shown = arrow.join(box(case(writer.label(1, 2)), look) for _ in range(writer.randint(3, 5)))
        caption = region("caption", writer.label(1, 5), f"font-size:{writer.uniform(0.7, 0.9):.2f}em;margin-top:0.3em")
        inset = box(
            region("figure", shown) + writer.one_of(caption, self.caption("Figure")), f"flex:none;width:{room:.0f}pt"
        )
        halves = writer.sample([inset, box(self.paragraph(width) + self.paragraph(width), "flex:1")], 2)
        return box("".join(halves), f"display:flex;gap:{writer.uniform(1, 4):.1f}em;margin:1em 0")

    def emphatic(self, width: float) -> str:
        """Lines that stand out, but head nothing."""
        writer, accent = self.writer, self.theme.accent
        line = writer.one_of(
            *[f"{writer.label(6, 16)}:", f"{writer.label(4, 14)}.", f"“{writer.label(4, 12)}”", writer.address()],
            *[
                f"({writer.name(1, 3)}, {writer.year()})",
                f"— {writer.name(2, 3)}",
                f"{writer.label(1, 2)}: {writer.date()}",
            ],
            f"{writer.numbers()()} {writer.words(1, 5)}",
        )
        look = writer.one_of(
            "font-weight:bold", "font-style:italic", f"color:{accent}", f"color:{accent};font-size:1.3em"
        )
        return region("paragraph", line, f"{look};margin:0.9em 0;text-align:{writer.one_of('left', 'left', 'center')}")

    def broken_heading(self, width: float) -> str:
        """A heading whose lines were broken by hand."""
        writer = self.writer
        first = writer.one_of("", f"{writer.section_number(2)} ") + writer.name(1, 4) + writer.one_of("", ":")
        lines = "<br>".join([first, *(writer.title() for _ in range(writer.one_of(1, 1, 2)))])
        return region("heading", lines, writer.choice(self.theme.headings)) + self.paragraph(width)


def page(writer: Writer, width: float, height: float) -> str:
    blocks = Lookalikes(writer, make_theme(writer, writer.uniform(9, 12)))
    inset, top = width * writer.uniform(0.08, 0.16), height * writer.uniform(0.07, 0.12)
    makers = [blocks.paragraph] * 6 + [blocks.section, blocks.emphatic, blocks.broken_heading] * 2
    makers += [blocks.beside_text, blocks.beside_text, blocks.mathematical_items, blocks.tall_rows, blocks.items]
    room, genre, first, parts = width - 2 * inset, writer.random(), "", []
    if genre < 0.2:
        first = writer.one_of("", *[blocks.heading(room, 0)] * 2) + blocks.contents_in_parts(room)
    elif genre < 0.3:
        first, top = blocks.last_row(room), top * writer.uniform(0.4, 1)
    if not 0.2 <= genre < 0.3 and writer.happens(0.6):
        head = writer.one_of(writer.running_head(), f"{writer.label(2, 4)} {writer.randint(1, 99)}")
        look = f"font-size:{writer.uniform(0.8, 1):.2f}em;position:absolute;left:{inset:.0f}pt;top:{0.4 * top:.0f}pt"
        parts.append(region("margin", head, look))
    place = f"position:absolute;left:{inset:.0f}pt;right:{inset:.0f}pt"
    if writer.happens(0.3):
        note = f"{writer.one_of('*', '**', '†', '1.')} {writer.label(3, 20)}."
        parts.append(
            region("footnote", note, f"{place};bottom:{writer.uniform(0.05, 0.11) * height:.0f}pt;font-size:0.8em")
        )
    filled = (0.84 * height - top) * (1 if first else writer.one_of(1, writer.uniform(0.25, 0.8)))
    content = browser.column(blocks, [blocks.contents_in_parts] if genre < 0.2 else makers, room, filled, first=first)
    parts.append(f'<div class="column" style="{place};top:{top:.0f}pt;height:{filled + 2:.0f}pt">{content}</div>')
    return f'<div class="page" style="width:{width}pt;height:{height}pt;{blocks.theme.body}">{"".join(parts)}</div>'


def make_pdf(number: int, pages: int, scratch: Path) -> Path:
    """Set the document of this number in the folder `scratch`."""
    writer, (width, height) = Writer(f"lookalikes {number}"), browser.PAPERS[number % 5]
    return browser.print_pages([page(writer, width, height - 1) for _ in range(pages)], width, height, scratch)

"""Blocks that are put together from text and insets, as HTML."""

from .html_insets import InsetBlocks
from .markup import box, picture, region


class Blocks(InsetBlocks):
    def section(self, width: float) -> str:
        writer = self.writer
        headings = self.heading(width)
        if writer.happens(0.15):
            headings = self.heading(width, writer.one_of(0, 1)) + self.heading(width, 2)
        body = writer.one_of(*[self.paragraph] * 12, self.items, self.items, self.table, self.figure, self.remark)
        return headings + body(width)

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

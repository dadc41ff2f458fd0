"""Reports, books, newspapers, slides, forms and invoices, set by Chromium."""

import os
import subprocess
from collections.abc import Callable
from pathlib import Path

from .html_blocks import Blocks
from .markup import box, picture, region
from .tables import invoice_items
from .theme import make_theme
from .wording import Writer

PAPERS = [(595, 842), (612, 792), (595, 842), (612, 792), (432, 648), (842, 595), (612, 792), (720, 405)]  # points
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
FLAGS += ["--disable-component-update", "--disable-sync", "--no-pdf-header-footer", "--disable-pdf-tagging"]
STYLE = """body{margin:0} *{box-sizing:border-box;print-color-adjust:exact}
table{border-collapse:collapse;color:inherit}
.page{position:relative;overflow:hidden;break-after:page;contain:strict} .column{flex:none;min-height:0}"""

Maker = Callable[[float], str]


def mixture(blocks: Blocks) -> list[Maker]:
    """The blocks of one genre, each as often as it should be drawn."""
    prose = [blocks.paragraph] * 6 + [blocks.section] * 3 + [blocks.remark]
    rare = [blocks.quotation, blocks.callout, blocks.lines, blocks.with_icon, blocks.code, blocks.clauses, blocks.cards]
    figures = [blocks.figure] * 3 + [blocks.pair, blocks.wrapped]
    if blocks.has_mathematics:
        return prose + [blocks.formula] * 9 + [blocks.figure, blocks.table, blocks.items]
    return blocks.writer.one_of(
        *[prose * 2 + rare + figures + [blocks.table, blocks.items] * 4 + [blocks.formula]] * 4,
        *[prose + [blocks.table] * 8 + [blocks.tables_in_a_row] * 3 + [blocks.pair, blocks.wrapped, blocks.items]] * 3,
        *[prose + figures * 2 + [blocks.table]] * 2,
        [blocks.paragraph] * 12 + [blocks.section, blocks.quotation],
        prose + [blocks.items] * 5 + rare + [blocks.references, blocks.code],
        prose + [blocks.accounts] * 12,
        prose
        + [blocks.fields] * 5
        + [blocks.boxed_form, blocks.signatures] * 3
        + [blocks.lines, blocks.table, blocks.items, blocks.clauses] * 2,
        [blocks.references, blocks.lines, blocks.entries, blocks.entries, blocks.section, blocks.code, blocks.clauses],
    )


def column(blocks: Blocks, makers: list[Maker], width: float, height: float, style: str = "", first: str = "") -> str:
    writer, size = blocks.writer, blocks.theme.size
    if not first and writer.happens(0.35):  # a paragraph goes on from the page before
        first = region(
            "paragraph", f"{writer.words(2, 14)}. {writer.prose(3)}", f"{blocks.theme.paragraph};text-indent:0"
        )
    elif not first and writer.happens(0.25):
        first = blocks.section(width)
    elif not first and writer.happens(0.15):
        first = blocks.table_end(width)
    count = writer.randint(1, 3) if writer.happens(0.08) else 2 + int(height / size / 7)
    parts = [first, *(writer.choice(makers)(width) for _ in range(count))]
    if writer.happens(0.1):  # it may come to stand last, with its text on the next page
        parts.insert(writer.randint(len(parts) // 2, len(parts)), blocks.heading(width))
    content = "".join(map(box, parts))
    return f'<div class="column" style="width:{width:.0f}pt;height:{height:.0f}pt;{style}">{content}</div>'


def columns(blocks: Blocks, makers: list[Maker], width: float, height: float) -> str:
    writer, size = blocks.writer, blocks.theme.size
    count = max(1, min(writer.one_of(2, 2, 2, 2, 3, 4), int(width / size / 13)))
    gap, is_ruled = size * writer.uniform(0.9, 3), writer.happens(0.3)
    widths = [(width - gap * (count - 1)) / count] * count
    if count == 2 and writer.happens(0.2):
        widths = writer.sample([0.3 * (width - gap), 0.7 * (width - gap)], 2)
    wall = box("", f"margin:0 {gap / 2:.1f}pt;{'border-left:0.6pt solid' if is_ruled else ''}")
    frame = writer.one_of("", "outline:0.7pt solid;outline-offset:5pt", "border-top:0.7pt solid") if is_ruled else ""
    return box(wall.join(column(blocks, makers, room, height) for room in widths), f"display:flex;{frame}")


def title_block(blocks: Blocks, width: float) -> str:
    writer, aligned = blocks.writer, f"text-align:{blocks.writer.one_of('center', 'left')}"
    title = region("heading", writer.name(2, 12), f"{blocks.theme.headings[0]};{aligned}")
    if writer.happens(0.25):
        chapter = f"{writer.one_of('Chapter ', 'CHAPTER ', 'Part ')}{writer.randint(1, 12)}"
        return region("heading", chapter, f"{blocks.theme.headings[writer.one_of(0, 1)]};{aligned}") + title
    authors = ", ".join(writer.name(2, 2) for _ in range(writer.randint(1, 5)))
    look = f"margin:0.7em 0;{aligned};font-size:{writer.one_of(1, 1, 1.15)}em"
    lines = writer.sample([authors, writer.name(4, 9), writer.date()], writer.randint(0, 3))
    if writer.happens(0.3):  # each author has a place of their own
        people = (f"<b>{writer.name(2, 2)}</b><br>{writer.name(1, 3)}" for _ in range(writer.randint(2, 8)))
        names = "".join(region("paragraph", person) for person in people)
        return title + box(names, "display:flex;flex-wrap:wrap;gap:0.7em 3em;justify-content:center;text-align:center")
    return title + "".join(region("paragraph", line, look) for line in lines)


def invoice(blocks: Blocks, width: float) -> str:
    writer = blocks.writer
    title = region("heading", writer.one_of("INVOICE", f"Invoice {writer.code()}"), blocks.theme.headings[0])
    halves = [box(writer.one_of(blocks.lines, blocks.fields)(width / 2), "flex:1") for _ in range(4)]
    rows = [box("".join(pair), "display:flex;gap:2em") for pair in (halves[:2], halves[2:])][: writer.randint(1, 2)]
    items = blocks.set_table(invoice_items(writer, int(width / blocks.theme.size / 6)))
    return title + "".join(rows) + box(items, "margin:1.5em 0")


def body(blocks: Blocks, width: float, height: float) -> str:
    writer, makers, genre = blocks.writer, mixture(blocks), blocks.writer.random()
    if genre < 0.04:
        title = blocks.heading(width, 0) if writer.happens(0.7) else ""
        return column(blocks, [blocks.contents], width, height, first=title + blocks.contents(width))
    if genre < 0.095:
        return column(blocks, [blocks.remark, blocks.lines, blocks.fields], width, height, first=invoice(blocks, width))
    if genre < 0.11:  # a receipt
        narrow = min(width, 26 * blocks.theme.size)
        items = blocks.lines(narrow) + blocks.fields(narrow) + blocks.set_table(invoice_items(writer, 4))
        return column(blocks, [blocks.lines, blocks.fields], narrow, height, first=items)
    if genre < 0.13:  # a chart or a picture has the page to itself
        return column(
            blocks, [blocks.figure], width, height, first=blocks.with_caption(blocks.image(width), "Figure", 0.3, 0.4)
        )
    if genre < 0.66:
        return column(blocks, makers, width, height, first=title_block(blocks, width) if writer.happens(0.15) else "")
    if genre < 0.86:
        return columns(blocks, makers, width, height)
    across = writer.one_of(title_block(blocks, width), blocks.table(width), blocks.figure(width))
    rest = height * writer.uniform(0.35, 0.6)
    return box(across, "display:flow-root;margin-bottom:1em") + columns(blocks, makers, width, rest)


def slide(blocks: Blocks, width: float, height: float) -> str:
    writer = blocks.writer
    makers = [blocks.items, blocks.cards, blocks.cards, blocks.pair, blocks.table, blocks.table, blocks.figure]
    title = region("heading", writer.title(), f"{blocks.theme.headings[0]};margin:0 0 0.7em")
    if writer.happens(0.3):
        title = region("margin", writer.name(2, 4), f"font-size:0.85em;color:{blocks.theme.accent}") + title
    if writer.happens(0.3):
        title += region("paragraph", writer.label(6, 20), "margin-bottom:1em")
    return column(blocks, makers, width, height, first=title)


def margin(blocks: Blocks, side: str, inset: float, distance: float) -> str:
    """A running head or foot."""
    writer, number = blocks.writer, blocks.writer.page_number()
    text, other = writer.running_head(), writer.running_head()
    parts = writer.one_of(
        *[["", number, ""], ["", number], [number, text], [text, number], [text, other], ["", text, ""], [text]],
        *[[f"{number} | {text}"], ["", f"{text} | {number}"], [f"{number} &emsp; {text}"], [number, text, ""]],
        *[["", f"{text} &emsp; {number}"], [f"{text}<br>{other}", number], [text, number, other], ["", text]],
    )
    content = "".join(region("margin", part) if part else box("") for part in parts)
    if writer.happens(0.15):
        logo = picture(writer.uniform(25, 130), writer.uniform(16, 34))
        content = writer.one_of(logo + content, content + logo)
    inner = "bottom" if side == "top" else "top"
    look = [
        f"position:absolute;{side}:{distance:.0f}pt;left:{inset:.0f}pt;right:{inset:.0f}pt;line-height:1.2",
        "display:flex;justify-content:space-between",
        f"font-size:{writer.one_of(0.6, 0.7, 0.8, 0.8, 0.9, 0.9, 1, 1, 1.15)}em",
        writer.one_of(
            "", "", "", "font-style:italic", "font-weight:bold", f"color:{blocks.theme.accent}", "color:#777"
        ),
        writer.one_of("", "", "", f"border-{inner}:0.6pt solid;padding:3pt 0", f"background:{blocks.theme.tint}"),
    ]
    return box(content, ";".join(look))


def footnotes(blocks: Blocks) -> tuple[str, int]:
    """The notes, and how many there are."""
    writer, first, count = blocks.writer, blocks.writer.randint(1, 90), blocks.writer.randint(1, 4)
    mark = writer.one_of("<sup>{}</sup> ", "<sup>{}</sup>", "{}. ", "{} &ensp; ", "{}. ")
    hang = writer.one_of("", "margin-left:1.6em;text-indent:-1.6em", "text-indent:1.5em")
    texts = (writer.one_of(writer.prose(2), writer.reference(), writer.address(), "Ibid.") for _ in range(count))
    notes = "".join(region("footnote", mark.format(number) + text, hang) for number, text in enumerate(texts, first))
    rule = box("", f"width:{writer.one_of(0, 30, 30, 100)}%;border-top:0.5pt solid;margin-bottom:0.4em")
    return box(rule + notes, f"font-size:{writer.uniform(0.72, 0.9):.2f}em;line-height:1.2"), count


def ornament(blocks: Blocks, width: float, height: float) -> str:
    """Grounds, bands and blobs, which are no figures."""
    writer, tint, behind = blocks.writer, blocks.theme.tint, "position:absolute;z-index:-1"
    blob = f"width:{writer.uniform(60, 220):.0f}pt;height:{writer.uniform(50, 160):.0f}pt;border-radius:50%"
    return writer.one_of(
        picture(width, height, f"{behind};left:0;top:0;opacity:0.06"),
        picture(width, writer.uniform(15, 45), f"{behind};left:0;{writer.one_of('top', 'bottom')}:0;opacity:0.3"),
        box("", f"{behind};inset:0;background:{tint}"),
        box(
            picture(writer.uniform(30, 130), writer.uniform(20, 45)),
            f"{behind};top:8pt;{writer.one_of('left', 'right')}:30pt",
        ),
        box("", f"{behind};inset:14pt;border:1pt solid"),
        box("", f"{behind};left:0;top:0;bottom:0;width:24pt;background:{blocks.theme.accent}"),
        box("", f"{behind};right:-30pt;{writer.one_of('top', 'bottom')}:-30pt;{blob};background:{tint}"),
    )


def page(writer: Writer, width: float, height: float) -> str:
    writer.is_chinese = writer.happens(0.04)
    is_slide = width > height and (height < 500 or writer.happens(0.3))
    blocks = Blocks(
        writer,
        make_theme(
            writer,
            writer.uniform(8, writer.one_of(12, 12, 20))
            if is_slide
            else writer.uniform(8.3, writer.one_of(11, 12, 12, 14)),
        ),
    )
    inset, top, bottom = width * writer.uniform(0.04, 0.17), *(height * writer.uniform(0.075, 0.13) for _ in range(2))
    parts = [ornament(blocks, width, height)] if writer.happens(0.5 if is_slide else 0.13) else []
    if not is_slide and writer.happens(0.5):
        distance = max(8, top - writer.uniform(2.3, 5.5) * blocks.theme.size)
        parts.append(margin(blocks, "top", inset, distance))
        if distance > 28 and writer.happens(0.1):  # the stamp of a download
            stamp = f"{writer.label(2, 3)} {writer.address()} {writer.date()}"
            parts.append(region("margin", stamp, f"position:absolute;top:6pt;left:{inset:.0f}pt;font-size:7pt"))
    elif writer.happens(0.3):
        top *= writer.uniform(0.25, 0.8)
    if writer.happens(0.7):
        parts.append(margin(blocks, "bottom", inset, max(5, bottom - writer.uniform(2.2, 5) * blocks.theme.size)))
    elif writer.happens(0.3):
        bottom *= writer.uniform(0.25, 0.8)
    room, place = height - top - bottom, f"position:absolute;left:{inset:.0f}pt;right:{inset:.0f}pt"
    if not is_slide and writer.happens(0.2):
        notes, count = footnotes(blocks)
        parts.append(box(notes, f"{place};bottom:{bottom:.0f}pt"))
        room -= (1 + 3 * count) * blocks.theme.size
    content = (slide if is_slide else body)(blocks, width - 2 * inset, room)
    parts.append(f'<div class="column" style="{place};top:{top:.0f}pt;height:{room + 2:.0f}pt">{content}</div>')
    return f'<div class="page" style="width:{width}pt;height:{height}pt;{blocks.theme.body}">{"".join(parts)}</div>'


def print_pages(pages: list[str], width: float, height: float, scratch: Path) -> Path:
    script = Path(__file__).with_name("label.js").read_text(encoding="utf-8")
    head = f'<!doctype html><meta charset="utf-8"><style>@page{{size:{width}pt {height}pt;margin:0}}{STYLE}</style>'
    source, pdf = scratch / "pages.html", scratch / "pages.pdf"
    source.write_text(f"{head}{''.join(pages)}<script>{script}</script>", encoding="utf-8")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    places = [f"--user-data-dir={scratch / 'profile'}", f"--print-to-pdf={pdf}", source.as_uri()]
    subprocess.run(["chromium", *FLAGS, *as_root, *places], check=True, capture_output=True)
    return pdf


def make_pdf(number: int, pages: int, scratch: Path) -> Path:
    """Set the document of this number in the folder `scratch`."""
    writer, (width, height) = Writer(f"browser {number}"), PAPERS[number % len(PAPERS)]
    return print_pages([page(writer, width, height - 1) for _ in range(pages)], width, height, scratch)

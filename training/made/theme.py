"""The look of a page for Chromium, as CSS. Every page has its own."""

from dataclasses import dataclass

from .wording import Writer

FAMILIES = [
    *["Liberation Serif", "Liberation Sans"] * 3,
    *["DejaVu Sans", "DejaVu Serif", "Noto Sans", "Noto Serif", "Liberation Sans Narrow", "LM Roman 10"],
]
ACCENTS = ["#2a5599", "#a02020", "#1b7a55", "#d9731a", "#4a90c2", "#663399"]
TINTS = ["#eeeeee", "#dde6f3", "#cceeff", "#f7ecd9", "#e3f0e0"]


@dataclass
class Theme:
    size: float  # points
    body: str
    paragraph: str
    headings: list[str]  # for three levels
    caption: str
    accent: str
    tint: str
    spacing: float  # ems between paragraphs
    numbers_sections: bool


def heading_style(writer: Writer, level: int, accent: str, spacing: float) -> str:
    scale = writer.uniform(*[(1.25, 2.5), (1.0, 1.55), (0.95, 1.2)][level])
    if level and writer.happens(0.4):
        scale = 1
    bold, coloured, capitals = "font-weight:bold", f"color:{accent}", "text-transform:uppercase"
    shares = {bold: 0.68, coloured: 0.3, capitals: 0.17, "font-style:italic": 0.12, "text-decoration:underline": 0.05}
    shares["font-variant:small-caps"] = 0.06
    traits = [trait for trait, share in shares.items() if writer.happens(share)]
    is_plain = scale < 1.15 and not traits and writer.happens(0.15)  # only the space around it tells
    if scale < 1.15 and not traits and not is_plain:
        traits = [writer.one_of(bold, bold, bold, coloured, capitals, "font-style:italic")]
    extras = {
        f"font-family:'{writer.choice(FAMILIES)}'": 0.35,
        "letter-spacing:0.08em": 0.05,
        "text-align:center": 0.3 if level == 0 else 0.1,
        f"border-bottom:0.7pt solid {accent}": 0.08,
        f"background:{accent};color:white;padding:0.2em 0.4em": 0.05,
    }
    traits += [trait for trait, share in extras.items() if writer.happens(share)]
    above = (max(spacing, 0.5) + writer.uniform(0.1, 1.5)) / scale
    below = writer.one_of(writer.uniform(0, 0.4), writer.uniform(0.3, 1.1), spacing / scale)
    if is_plain:
        above, below = max(2.2, spacing + 1), 1
    spaced = f"margin:{above:.2f}em 0 {below:.2f}em;line-height:{writer.uniform(1.1, 1.35):.2f}"
    return f"font-size:{scale:.2f}em;text-align:left;{spaced};{';'.join(traits)}"


def make_theme(writer: Writer, size: float) -> Theme:
    accent = writer.choice(ACCENTS)
    family = "Liberation Mono" if writer.happens(0.04) else writer.choice(FAMILIES)
    leading = writer.one_of(*[writer.uniform(1.1, 1.3)] * 5, *[writer.uniform(1.3, 1.6)] * 4, writer.uniform(1.6, 2.2))
    spacing = writer.one_of(0, writer.uniform(0.3, 0.9), writer.uniform(0.5, 1.5), leading)
    indent = writer.uniform(1, 3) if spacing == 0 or writer.happens(0.1) else 0
    colour = writer.one_of(*["black"] * 6, "#333", "#555")
    caption = [
        f"font-size:{writer.one_of(1, 1, 0.9, 0.8, 0.75)}em;line-height:1.25;margin:{writer.uniform(0.2, 0.9):.2f}em 0",
        writer.one_of("text-align:left", "text-align:left", "text-align:center"),
        writer.one_of("", "", "font-weight:bold", "font-weight:bold", "font-style:italic"),
        writer.one_of("", "", "", f"color:{accent}"),
    ]
    return Theme(
        size=size,
        body=f"font:{size:.1f}pt/{leading:.2f} '{family}';color:{colour};text-align:{writer.one_of('left', 'justify')}",
        paragraph=f"margin:0 0 {spacing:.2f}em;text-indent:{indent:.1f}em",
        headings=[heading_style(writer, level, accent, spacing) for level in range(3)],
        caption=";".join(caption),
        accent=accent,
        tint=writer.choice(TINTS),
        spacing=spacing,
        numbers_sections=writer.happens(0.45),
    )

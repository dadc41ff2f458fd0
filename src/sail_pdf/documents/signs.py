"""Tell which character a glyph shows, where its font's map is missing or wrong."""

import math
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from sail_pdf.layout.scripts import RIGHT_TO_LEFT

from .fonts import Font

UNKNOWN = "\ufffd"
NO_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\uf8ff\ufffd-\uffff\U000f0000-\U0010ffff]")
INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
PRESENTATION_FORMS = re.compile("[\ufb00-\ufdff\ufe10-\ufe19\ufe30-\ufe48\ufe70-\ufefc\u2f00-\u2fd5]")
# TeX names each size of a sign.
SIZE_IN_NAME = re.compile(r"(?<=...)([bB]igg?|display|text|wide|wider|widest)$")
TEX_NAMES = {"prime": "′", "negationslash": "\u0338", "vector": "\u20d7", "bardbl": "‖", "epsilon1": "ε", "square": "□"}
TEX_NAMES |= {"triangle": "△", "mapsto": "↦", "vextendsingle": "|", "vextenddouble": "‖", "angbracketleft": "⟨"}
TEX_NAMES |= {"angbracketright": "⟩", "owner": "∋", "lscript": "ℓ", "phi1": "φ", "hat": "ˆ", "latticetop": "⊤"}
# Adobe's private places for the pieces of tall brackets.
PIECES = dict(enumerate("‾⏐⎯®©™⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪⎮⎞⎟⎠⎤⎥⎦⎫⎬⎭", 0xF8E5))
# In ems. A glyph that is said to be one of these letters, and has wider ink, is a ligature that has lost the others.
WIDEST_INK = {"f": 0.55, "h": 0.85, "i": 0.4, "l": 0.47, "t": 0.6}

# Word maps these two fonts to private characters: U+F000 plus the code.
SYMBOL = dict(enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾", 0x20))
SYMBOL |= enumerate("αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼", 0x61)
SYMBOL |= enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓", 0xA0)
SYMBOL |= enumerate("◊〈®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ 〉∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭", 0xE0)
WINGDINGS = dict(zip(b" lnopqruvx", " ●■☐☐☐☐◆❖☒", strict=True))
WINGDINGS |= zip(b"\x9f\xa1\xa7\xa8\xd8\xe0\xe8\xf0\xfb\xfc\xfd\xfe", "•○▪☐➢→➔⇨✗✓☒☑", strict=True)


class Shape(NamedTuple):
    """A glyph, measured in ems."""

    text: str
    is_unmapped: bool  # then the text is the glyph's code
    advance: float
    width: float  # this and the next two are the ink's
    low: float  # above the baseline
    high: float

    @property
    def has_ink(self) -> bool:
        return min(self.width, self.high - self.low) >= 0.02 or self.is_bar

    @property
    def is_bar(self) -> bool:
        is_thin = self.high - self.low < (0.15 if self.width < 0.4 else 0.125)  # a tilde is not
        return is_thin and self.width > 0.18 and 0.12 < self.low < 0.45


@lru_cache(4096)
def text_of_name(name: str) -> str:
    from fontTools.agl import toUnicode  # slow to import

    bare = SIZE_IN_NAME.sub("", name)
    text = TEX_NAMES.get(name) or toUnicode(name) or TEX_NAMES.get(bare) or toUnicode(bare)
    if "\uf721" <= text[:1] <= "\uf7ff":  # Adobe's private places for small capitals and old figures
        return chr(ord(text[0]) - 0xF700)
    return "" if NO_CHARACTER.search(text) else text


def by_name(shape: Shape, font: Font) -> str:
    """Return what the glyph's name says, if all the glyphs that it may be agree."""
    codings = font.codings(shape.text, shape.is_unmapped)
    fitting = [coding for coding in codings if coding.width is None or abs(coding.width - shape.advance) < 0.02]
    texts = {text_of_name(coding.name) for coding in (fitting if len(codings) > 1 else codings)}
    return texts.pop() if len(texts) == 1 else ""


def by_symbol_font(shape: Shape, font: Font) -> str:
    code, name = ord(shape.text[0]), font.name.lower().replace(" ", "")
    is_private = 0xF020 <= code <= 0xF0FF
    if re.match(r"wingdings(?!-?[23])", name) and (is_private or (code < 256 and not font.is_composite)):
        return WINGDINGS.get(code % 256, UNKNOWN)
    return SYMBOL.get(code % 256, "") if is_private and "symbol" in name else ""


def as_ligature(shape: Shape, font: Font) -> str:
    """Return the letters of a ligature that claims to be just one of them, or nothing if the glyph is that letter."""
    if font.is_mono or font.is_drawn or shape.width < WIDEST_INK.get(shape.text, math.inf) * (1 + font.is_italic / 2):
        return ""
    codings = font.codings(shape.text, is_code=False)
    fitting = [coding for coding in codings if coding.width and abs(coding.width - shape.width) < 0.12]
    texts = {unicodedata.normalize("NFKC", text_of_name(coding.name)) for coding in fitting}
    if len(texts) == 1:
        text = texts.pop()
        return text if len(text) > 1 else ""
    return UNKNOWN if len(codings) > len(font.definitions) > 0 and not fitting and shape.high > 0.6 else ""


def is_mathematical(text: str) -> bool:
    return len(text) == 1 and not text.isascii() and (unicodedata.category(text) == "Sm" or text in "°µμ–—‰€£")


def true_text(shape: Shape, font: Font) -> str:
    """Return a glyph's characters in logical order: none if it shows none, and UNKNOWN if only OCR can tell."""
    text = shape.text.translate(PIECES)
    if len(text) > 1:
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = text[::-1] if RIGHT_TO_LEFT.search(text) else text  # PDFium reversed it, along with its line
    if text == "\xad":
        return "-" if shape.advance > 0.1 else ""
    if symbol := by_symbol_font(shape, font) or as_ligature(shape, font):
        return symbol
    is_lost = shape.is_unmapped or bool(NO_CHARACTER.search(text))
    may_be_renamed = text < "\u0100" and not is_lost and font.renames_glyphs
    named = by_name(shape, font) if is_lost or may_be_renamed else ""
    if is_lost and named:
        text, is_lost = named, False
    elif shape.is_bar and (is_lost or text.isspace() or (text < "\u0100" and text not in "-_~¯¬=")):
        return "−" if shape.width > 0.4 else "-"
    elif is_mathematical(named):
        return named
    if is_lost:  # a simple font's code is mostly ASCII. If it is not, the page's text is noise, and goes to OCR
        is_ascii = shape.is_unmapped and " " <= text <= "~" and not font.is_composite
        if is_ascii:
            return text
        return UNKNOWN if shape.has_ink else " "
    return PRESENTATION_FORMS.sub(lambda form: unicodedata.normalize("NFKC", form[0]).strip(), INVISIBLE.sub("", text))

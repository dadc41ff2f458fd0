"""The font of the hidden text."""

import io

import pikepdf
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pikepdf import Dictionary, Name

from .objects import deflated

GLYPH_WIDTH, GLYPH_DESCENT = 0.5, 0.2  # ems; the hidden font's one glyph is a rectangle, one em high


def hidden_font(pdf: pikepdf.Pdf, codes: dict[str, int]) -> Dictionary:
    """Return a font that draws every character as the same rectangle, and tells viewers which character each code is.

    It is embedded and its glyph has an outline, because PDFium drops text that covers no area.
    """
    width, bottom, top = round(1000 * GLYPH_WIDTH), round(-1000 * GLYPH_DESCENT), round(1000 * (1 - GLYPH_DESCENT))
    pen = TTGlyphPen(None)
    pen.moveTo((0, bottom))
    for corner in (0, top), (width, top), (width, bottom):
        pen.lineTo(corner)
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", "box"], pen.glyph())
    builder = FontBuilder(unitsPerEm=1000)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (width, 0)))
    builder.setupHorizontalHeader(ascent=top, descent=bottom)
    builder.setupNameTable({"familyName": "Hidden", "styleName": "Regular", "psName": "Hidden"})
    builder.setupPost()
    program = io.BytesIO()
    builder.save(program)

    pairs = [f"<{code:04x}> <{character.encode('utf-16-be').hex()}>" for character, code in codes.items()]
    blocks = [pairs[start : start + 100] for start in range(0, len(pairs), 100)]  # a CMap's limit
    to_unicode = [
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapName /Hidden def /CMapType 2 def",
        "1 begincodespacerange <0000> <ffff> endcodespacerange",
        *("\n".join([f"{len(block)} beginbfchar", *block, "endbfchar"]) for block in blocks),
        "endcmap CMapName currentdict /CMap defineresource pop end end",
    ]
    descriptor = Dictionary(
        Type=Name.FontDescriptor,
        FontName=Name.Hidden,
        Flags=4,
        FontBBox=[0, bottom, width, top],
        ItalicAngle=0,
        Ascent=top,
        Descent=bottom,
        CapHeight=top,
        StemV=80,
        FontFile2=deflated(pdf, program.getvalue(), Length1=len(program.getvalue())),
    )
    shapes = Dictionary(
        Type=Name.Font,
        Subtype=Name.CIDFontType2,
        BaseFont=Name.Hidden,
        CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
        CIDToGIDMap=deflated(pdf, b"\0\1" * (len(codes) + 1)),
        DW=width,
        FontDescriptor=pdf.make_indirect(descriptor),
    )
    font = Dictionary(
        Type=Name.Font,
        Subtype=Name.Type0,
        BaseFont=Name.Hidden,
        Encoding=Name("/Identity-H"),
        DescendantFonts=[pdf.make_indirect(shapes)],
        ToUnicode=deflated(pdf, "\n".join(to_unicode).encode()),
    )
    return pdf.make_indirect(font)

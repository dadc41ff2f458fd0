"""What a font tells about its glyphs besides their characters: its style, and their names."""

import ctypes
import io
import logging
import re
import struct
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from .calls import plain
from .damage import ignoring_damage
from .font_names import BOLD_NAME, ITALIC_NAME, MADE_UP_NAME, MATH_NAME, MONO_NAME, SYMBOL_NAME, without_subset

FORCE_BOLD, ITALIC = 1 << 18, 1 << 6
MAC_BOLD, MAC_ITALIC = 1, 2  # bits of the style in a TrueType or OpenType program
HEX = rb"<([0-9a-fA-F]*)>\s*"
LONGEST_RANGE = 256  # of a map to Unicode, by the standard


class Coding(NamedTuple):
    """One code of a font."""

    code: int
    name: str
    width: float | None  # in ems


class Definition:
    """A font's dictionary, as qpdf reads it: PDFium tells neither a glyph's code nor its name."""

    def __init__(self, font: Any) -> None:
        self.font = font
        self.is_composite = font.get("/Subtype") == "/Type0"

    @cached_property
    def named(self) -> dict[int, str]:
        import pikepdf

        encoding, names, code = self.font.get("/Encoding"), {}, 0
        if not isinstance(encoding, pikepdf.Dictionary):
            return {}
        for item in encoding.get("/Differences", ()):
            if isinstance(item, pikepdf.Name):
                names[code], code = item.unparse().decode("latin-1")[1:], code + 1
            else:
                code = int(item)
        return names

    @cached_property
    def codes_of(self) -> dict[str, list[int]]:
        """The font's map to Unicode, backwards."""
        import pikepdf

        stream, codes = self.font.get("/ToUnicode"), defaultdict(list)
        for code, target in mappings(stream.read_bytes() if isinstance(stream, pikepdf.Stream) else b""):
            codes[target.decode("utf-16-be", "surrogatepass") if len(target) % 2 == 0 else ""].append(code)
        return codes

    @cached_property
    def outline_names(self) -> list[str]:
        """The names of the glyphs of a composite font, by code."""
        import pikepdf

        inner = self.font.DescendantFonts[0]
        program = inner.FontDescriptor.get("/FontFile2")
        if program is None or self.font.Encoding not in ("/Identity-H", "/Identity-V"):
            return []
        from fontTools.ttLib import TTFont  # slow to import

        logging.getLogger("fontTools").setLevel(logging.CRITICAL)
        names = TTFont(io.BytesIO(program.read_bytes())).getGlyphOrder()
        order = inner.get("/CIDToGIDMap")
        if not isinstance(order, pikepdf.Stream):
            return names
        data = order.read_bytes()
        numbers = (int.from_bytes(data[at : at + 2]) for at in range(0, len(data), 2))
        return [names[number] if number < len(names) else "" for number in numbers]

    @cached_property
    def built_in_names(self) -> dict[int, str]:
        """The glyphs' names by code, from a simple font's program. TeX's fonts name their signs nowhere else."""
        descriptor = self.font.get("/FontDescriptor", {})
        program = descriptor.get("/FontFile")
        if program is not None:
            listed = re.findall(rb"dup\s+(\d+)\s*/(\S+)\s+put", program.read_bytes().partition(b"eexec")[0])
            return {int(code): name.decode("latin-1") for code, name in listed}
        program = descriptor.get("/FontFile3")
        if program is None or program.get("/Subtype") != "/Type1C":
            return {}
        from fontTools.cffLib import CFFFontSet  # slow to import

        fonts = CFFFontSet()
        fonts.decompile(io.BytesIO(program.read_bytes()), None)
        names = fonts[0].Encoding
        return dict(enumerate(names)) if isinstance(names, list) else {}

    def codes_for(self, text: str, is_code: bool) -> list[int]:
        """Return the codes that give this text. A map need not list those that stand for themselves."""
        listed, code = self.codes_of.get(text, []), ord(text[0])
        if is_code:
            return listed if code == 0 and listed else [code]
        is_implied = listed and len(text) == 1 and 32 <= code < 127 and not self.is_composite
        return [*listed, code] if is_implied and code not in chain(*self.codes_of.values()) else listed

    def coding(self, code: int, is_unmapped: bool) -> Coding:
        if self.is_composite:
            return Coding(code, self.outline_names[code] if code < len(self.outline_names) else "", None)
        widths, place = self.font.get("/Widths", ()), code - int(self.font.get("/FirstChar", 0))
        has_width = 0 <= place < len(widths) and self.font.get("/Subtype") != "/Type3"
        name = self.named.get(code) or (self.built_in_names.get(code, "") if is_unmapped else "")
        return Coding(code, name, float(widths[place]) / 1000 if has_width else None)


def mappings(cmap: bytes) -> Iterator[tuple[int, bytes]]:
    def as_bytes(digits: bytes) -> bytes:
        return bytes.fromhex(digits.decode().zfill(len(digits) + len(digits) % 2))

    for block in re.findall(rb"beginbfchar(.*?)endbfchar", cmap, re.DOTALL):
        yield from ((int(code or b"0", 16), as_bytes(target)) for code, target in re.findall(HEX * 2, block))
    for block in re.findall(rb"beginbfrange(.*?)endbfrange", cmap, re.DOTALL):
        for low, high, first, listed in re.findall(HEX * 2 + rb"(?:" + HEX + rb"|\[([^\]]*)\])", block):
            codes = range(int(low or b"0", 16), int(high or b"0", 16) + 1)[:LONGEST_RANGE]
            start = as_bytes(first)
            if listed:
                yield from zip(codes, map(as_bytes, re.findall(HEX, listed)), strict=False)
            elif start:
                yield from zip(codes, (start[:-1] + bytes([last]) for last in range(start[-1], 256)), strict=False)


@dataclass
class Font:
    handle: int
    name: str
    is_bold: bool
    is_italic: bool
    is_mono: bool
    is_drawn: bool  # a Type 3 font
    definitions: list[Definition]  # those on the page that have its name
    widths: dict[int, float] = field(default_factory=dict)

    @cached_property
    def is_math(self) -> bool:
        return bool(MATH_NAME.search(self.name))

    @property
    def is_of_signs(self) -> bool:
        """Whether its name says that it holds formulas or symbols, which spell no language."""
        return self.is_math or bool(SYMBOL_NAME.search(self.name))

    @property
    def is_composite(self) -> bool:
        return any(definition.is_composite for definition in self.definitions)

    @cached_property
    def renames_glyphs(self) -> bool:
        with ignoring_damage():
            return any(definition.named and definition.codes_of for definition in self.definitions)
        return False

    def width_of(self, character: int) -> float:
        if character not in self.widths:
            width = ctypes.c_float()
            if character > 0:
                plain("FPDFFont_GetGlyphWidth")(self.handle, character, 1.0, ctypes.byref(width))
            self.widths[character] = width.value
        return self.widths[character]

    def codings(self, text: str, is_code: bool) -> list[Coding]:
        """Return what a glyph may be that PDFium gives as this text. Without a map, it gives the code itself."""
        with ignoring_damage():
            return [
                definition.coding(code, is_code)
                for definition in self.definitions
                for code in definition.codes_for(text, is_code)
            ]
        return []


def style_in_program(handle: int) -> int:
    """Return the style bits in the header of a font's embedded program, or 0 if it has none."""
    if not plain("FPDFFont_GetIsEmbedded")(handle):
        return 0
    length = ctypes.c_size_t()
    plain("FPDFFont_GetFontData")(handle, None, 0, ctypes.byref(length))
    program = ctypes.create_string_buffer(length.value)
    plain("FPDFFont_GetFontData")(handle, program, len(program), ctypes.byref(length))
    with ignoring_damage():  # fontTools would do, but takes longer to import than a page takes to read
        (table_count,) = struct.unpack_from(">H", program, 4)
        for number in range(table_count):
            tag, _checksum, offset = struct.unpack_from(">4sII", program, 12 + 16 * number)
            if tag == b"head":
                return struct.unpack_from(">H", program, offset + 44)[0]
    return 0


class Fonts(NamedTuple):
    """The fonts of one page."""

    definitions: Callable[[str], list[Definition]]  # by name

    def font(self, handle: int) -> Font:
        buffer = ctypes.create_string_buffer(256)
        plain("FPDFFont_GetBaseFontName")(handle, buffer, len(buffer))
        full_name = buffer.value.decode("latin-1")
        name, definitions = without_subset(full_name), self.definitions(full_name)
        flags = max(0, plain("FPDFFont_GetFlags")(handle))
        style = style_in_program(handle) if MADE_UP_NAME.fullmatch(name) else 0
        return Font(
            handle,
            name,
            is_bold=bool(BOLD_NAME.search(name) or flags & FORCE_BOLD or style & MAC_BOLD),
            is_italic=bool(ITALIC_NAME.search(name) or flags & ITALIC or style & MAC_ITALIC),
            is_mono=bool(MONO_NAME.search(name)),
            is_drawn=not name or any(definition.font.get("/Subtype") == "/Type3" for definition in definitions),
            definitions=definitions,
        )

"""A page's glyphs, each with its place and what the file says that it is. The caller holds the PDFium lock."""

import zlib
from typing import NamedTuple

import numpy as np

from sail_pdf.layout.scripts import JOINED_SCRIPTS

from .calls import matrices, moved, moved_boxes, outputs, plain, results
from .drawing import TEXT, Drawing
from .fonts import Font, Fonts
from .signs import WIDEST_INK, Shape, true_text

GLYPH = np.dtype(
    [
        ("x", float),  # where it starts on the baseline, in points from the top left of the page as it is shown
        ("y", float),
        ("angle", float),  # of the baseline, in degrees clockwise from left-to-right
        ("advance", float),
        ("size", float),
        ("ink", float, 4),
        ("text", np.int32),  # an index into the page's texts
        ("shape", np.int32),  # equal for glyphs that look the same
        ("font", np.int32),
        ("owner", np.int32),  # the object that draws it
        ("space_before", bool),  # whether the file has a space on that side, however narrow
        ("space_after", bool),
        ("is_slanted", bool),  # by its matrix, as a faked italic is
    ]
)
LEAST_SLANT = 0.12  # of a glyph's height
LINE_END_HYPHEN = 2  # PDFium's mark
CAPITAL_HEIGHT = 0.7  # ems
MIXERS = np.random.default_rng(0).integers(2**62, size=8) * 2 + 1


class Entries(NamedTuple):
    """Glyphs in PDFium's list of characters."""

    place: np.ndarray
    code: np.ndarray
    ink: np.ndarray
    owner: np.ndarray
    longer: dict[int, str]  # by place: the texts of more than one character


class Lettering:
    """The texts and fonts to which the glyphs of one page refer."""

    def __init__(self, fonts: Fonts) -> None:
        self.source = fonts
        self.texts: list[str] = []
        self.fonts: list[Font] = []
        self.numbers: dict[str, int] = {}
        self.font_numbers: dict[int, int] = {}
        self.shapes = 0

    def number_of(self, text: str) -> int:
        if text not in self.numbers:
            self.numbers[text] = len(self.texts)
            self.texts.append(text)
        return self.numbers[text]

    def font_number(self, handle: int) -> int:
        if handle not in self.font_numbers:
            self.font_numbers[handle] = len(self.fonts)
            self.fonts.append(self.source.font(handle))
        return self.font_numbers[handle]


def fingerprints(*columns: np.ndarray) -> np.ndarray:
    mixed = np.zeros(len(columns[0]), np.int64)
    for column, mixer in zip(columns, MIXERS, strict=False):
        mixed = (mixed ^ (mixed >> 29)) + column.astype(np.int64) * mixer
    return mixed


def read_entries(layer: int, drawing: Drawing, to_view: np.ndarray) -> Entries:
    every = range(max(0, plain("FPDFText_CountChars")(layer)))
    ink = outputs("FPDFText_GetCharBox", np.float64, 4, layer, every)[:, [0, 2, 1, 3]]
    index = np.flatnonzero((ink[:, :2] != ink[:, 2:]).any(axis=1))  # the spaces that PDFium makes up have no box
    codes = np.array(results("FPDFText_GetUnicode", layer, index.tolist()), np.int64).clip(0, 0x10FFFF)
    handles = np.array([handle or 0 for handle in results("FPDFText_GetTextObject", layer, index.tolist())], np.int64)
    texts = drawing.of_kind(TEXT)
    texts = texts[np.argsort(drawing.objects["handle"][texts])]
    owners = texts[np.searchsorted(drawing.objects["handle"][texts], handles).clip(max=len(texts) - 1)]
    ink = ink[index]

    # A glyph that stands for several characters is listed once for each.
    is_first = np.ones(len(index), bool)
    is_first[1:] = (owners[1:] != owners[:-1]) | (ink[1:] != ink[:-1]).any(axis=1)
    firsts = np.flatnonzero(is_first)
    lengths = np.diff(firsts, append=len(index))
    longer = {
        int(index[first]): "".join(map(chr, codes[first : first + length]))
        for first, length in zip(firsts[lengths > 1], lengths[lengths > 1], strict=True)
    }
    codes[firsts[lengths > 1]] = [-zlib.crc32(text.encode(errors="surrogatepass")) - 1 for text in longer.values()]
    firsts = firsts[handles[firsts] != 0]
    return Entries(index[firsts], codes[firsts], moved_boxes(ink[firsts], to_view), owners[firsts], longer)


def styled(layer: int, entries: Entries, drawing: Drawing, to_view: np.ndarray, lettering: Lettering) -> np.ndarray:
    """Make glyphs with what they have from the object that draws them. `advance` is the length of an em."""
    owners, firsts, owner_of = np.unique(entries.owner, return_index=True, return_inverse=True)
    handles = drawing.objects["handle"][owners].tolist()
    font_sizes = outputs("FPDFTextObj_GetFontSize", np.float32, 1, handles)
    axes = matrices(outputs("FPDFText_GetMatrix", np.float32, 6, layer, entries.place[firsts].tolist())) @ to_view
    ahead, up = axes[:, 0, :2] * font_sizes, axes[:, 1, :2] * font_sizes
    em = np.maximum(np.hypot(*ahead.T), 1e-6)
    styles = np.zeros(len(owners), GLYPH)
    styles["angle"] = np.degrees(np.arctan2(ahead[:, 1], ahead[:, 0])).round(1) % 360
    styles["size"] = np.maximum(np.abs(ahead[:, 0] * up[:, 1] - ahead[:, 1] * up[:, 0]) / em, 1e-3)
    styles["is_slanted"] = (ahead * up).sum(axis=1) / em > LEAST_SLANT * styles["size"]
    styles["font"] = [lettering.font_number(font) for font in results("FPDFTextObj_GetFont", handles)]
    styles["advance"], styles["owner"] = em, owners
    glyphs = styles[owner_of]
    glyphs["ink"] = entries.ink
    return glyphs


def extents(boxes: np.ndarray, origins: np.ndarray, direction: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return from where to where some boxes reach in a direction, measured from their origins."""
    middle = (((boxes[:, :2] + boxes[:, 2:]) / 2 - origins) * direction).sum(axis=1)
    half = ((boxes[:, 2:] - boxes[:, :2]) / 2 * np.abs(direction)).sum(axis=1)
    return middle - half, middle + half


def directions(angles: np.ndarray) -> np.ndarray:
    return np.stack([np.cos(np.radians(angles)), np.sin(np.radians(angles))], axis=1)


def measure(layer: int, index: list[int], samples: np.ndarray, to_view: np.ndarray, widths: list[float]) -> np.ndarray:
    """Set the start and the advance of some glyphs. Return the most that a doubtful advance can be."""
    origins = moved(outputs("FPDFText_GetCharOrigin", np.float64, 2, layer, index), to_view)
    loose = outputs("FPDFText_GetLooseCharBox", np.float32, 4, layer, index)[:, [0, 3, 2, 1]]
    ahead, em = directions(samples["angle"]), samples["advance"]
    start, end = extents(moved_boxes(loose, to_view), origins, ahead)
    # PDFium's box holds the ink too, which in italics overhangs, and it grows if it is slanted. The font knows better,
    # unless it has several glyphs for the character.
    advance = np.where(samples["angle"] % 90 == 0, end, start + end).clip(0)
    claimed = np.array(widths) * em
    is_swollen = (extents(samples["ink"], origins, ahead)[1] > end - 0.02 * em) | (start < -0.02 * em)
    slack = np.where(samples["angle"] % 90 == 0, 0, 0.3 * em)
    is_better = is_swollen & (claimed > 0.4 * advance) & (claimed < advance + slack)
    samples["x"], samples["y"], samples["advance"] = *origins.T, np.where(is_better, claimed, advance)
    return np.where(is_swollen, advance, 0)


def meet_neighbours(glyphs: np.ndarray, reach: np.ndarray) -> None:
    """Let a glyph whose ink reaches its neighbour advance as far. Joined scripts have many glyphs for a letter."""
    nearest = np.full(len(glyphs), np.inf)
    for step in (-1, 1):
        other, (cos, sin) = np.roll(glyphs, step), directions(glyphs["angle"]).T
        dx, dy = other["x"] - glyphs["x"], other["y"] - glyphs["y"]
        ahead, is_level = dx * cos + dy * sin, np.abs(dy * cos - dx * sin) < 0.05 * glyphs["size"]
        is_met = is_level & (ahead > 0.15 * glyphs["size"]) & (ahead < reach + 0.02 * glyphs["size"])
        nearest[is_met] = np.minimum(nearest, ahead)[is_met]
    glyphs["advance"] = np.where(np.isfinite(nearest), nearest, glyphs["advance"])


def name_shapes(layer: int, entries: Entries, chosen: np.ndarray, samples: np.ndarray, lettering: Lettering) -> None:
    index, ems = entries.place[chosen].tolist(), samples["size"]
    origins, ahead = np.stack([samples["x"], samples["y"]], axis=1), directions(samples["angle"])
    left, right = extents(samples["ink"], origins, ahead)
    low, high = extents(samples["ink"], origins, ahead[:, ::-1] * [1, -1])
    sides = np.stack([samples["advance"], right - left, low, high], axis=1) / ems[:, None]
    are_unmapped, numbers, is_ligature = results("FPDFText_HasUnicodeMapError", layer, index), [], []
    described = zip(index, entries.code[chosen].tolist(), are_unmapped, samples["font"].tolist(), strict=True)
    for (entry, code, is_unmapped, font), measures in zip(described, sides.tolist(), strict=True):
        text = entries.longer[entry] if code < 0 else chr(code)
        if code == LINE_END_HYPHEN and plain("FPDFText_IsHyphen")(layer, entry) == 1:
            text, is_unmapped = "-", False
        shape = Shape(text, is_unmapped == 1 or code == 0, *measures)
        shown = true_text(shape, lettering.fonts[font])
        numbers.append(lettering.number_of(shown))
        is_ligature.append(text in WIDEST_INK and shown != text)
    samples["text"] = numbers
    samples["advance"] = np.where(is_ligature, np.maximum(samples["advance"], right), samples["advance"])


def without_spaces(glyphs: np.ndarray, texts: list[str]) -> np.ndarray:
    """Replace each space by a note on the glyphs beside it. The list's order does not tell on which side they are."""
    is_space = np.array([text.isspace() for text in texts], bool)[glyphs["text"]]
    is_kept = np.array([bool(text.strip()) for text in texts], bool)[glyphs["text"]]
    spaces = np.flatnonzero(is_space)
    for step in (-1, 1):
        near = spaces[(spaces + step >= 0) & (spaces + step < len(glyphs))]
        near = near[is_kept[near + step]]
        space, glyph = glyphs[near], glyphs[near + step]
        (cos, sin), dx, dy = directions(glyph["angle"]).T, space["x"] - glyph["x"], space["y"] - glyph["y"]
        ahead, is_level = dx * cos + dy * sin, np.abs(dy * cos - dx * sin) < glyph["size"] / 2
        is_near = is_level & (ahead < glyph["advance"] + 0.3 * glyph["size"]) & (ahead > -glyph["size"])
        glyphs["space_after"][(near + step)[is_near & (ahead > 0)]] = True
        glyphs["space_before"][(near + step)[is_near & (ahead < 0)]] = True
    return glyphs[is_kept]


def read_glyphs(page: int, drawing: Drawing, to_view: np.ndarray, lettering: Lettering) -> np.ndarray:
    """Return the glyphs of the objects that are active. Only one glyph of each shape is looked at closely."""
    layer = plain("FPDFText_LoadPage")(page)
    try:
        entries = read_entries(layer, drawing, to_view)
        if not len(entries.place):
            return np.zeros(0, GLYPH)
        glyphs = styled(layer, entries, drawing, to_view, lettering)
        sides = ((entries.ink[:, 2:] - entries.ink[:, :2]) * 200 / glyphs["size"][:, None]).round().T
        style = glyphs["font"], glyphs["angle"] * 10, glyphs["size"] * 1e3, glyphs["advance"] * 1e3
        keys = fingerprints(entries.code, *sides, *style)
        _, chosen, shape_of = np.unique(keys, return_index=True, return_inverse=True)
        samples = glyphs[chosen]
        letters = list(zip(samples["font"].tolist(), entries.code[chosen].tolist(), strict=True))
        widths = [lettering.fonts[font].width_of(code) for font, code in letters]
        reach = measure(layer, entries.place[chosen].tolist(), samples, to_view, widths)
        name_shapes(layer, entries, chosen, samples, lettering)
    finally:
        plain("FPDFText_ClosePage")(layer)
    for name, side in (("x", 0), ("y", 1)):
        glyphs[name] = glyphs["ink"][:, side] + (samples[name] - samples["ink"][:, side])[shape_of]
    glyphs["advance"], glyphs["text"] = samples["advance"][shape_of], samples["text"][shape_of]
    is_joined = np.array([bool(JOINED_SCRIPTS.search(text)) for text in lettering.texts])
    if is_joined.any():
        meet_neighbours(glyphs, np.where(is_joined[samples["text"]], reach, 0)[shape_of])
    glyphs["shape"] = lettering.shapes + shape_of
    lettering.shapes += len(samples)
    return without_spaces(with_true_sizes(glyphs, lettering), lettering.texts)


def with_true_sizes(glyphs: np.ndarray, lettering: Lettering) -> np.ndarray:
    """Measure the size of fonts that draw their own glyphs. They have no em, and may claim any size."""
    for number, font in enumerate(lettering.fonts):
        members = np.flatnonzero(glyphs["font"] == number)
        if font.is_drawn and len(members) > 3:
            ink = glyphs["ink"][members]
            usual_side = np.quantile((ink[:, 2:] - ink[:, :2]).max(axis=1) / glyphs["size"][members], 0.8)
            if not 0.3 < usual_side < 1.3:
                glyphs["size"][members] *= max(usual_side, 1e-3) / CAPITAL_HEIGHT
    return glyphs

"""Make each glyph stand for all that is read in its place, and point the way in which it is read."""

import unicodedata
from collections.abc import Callable

import numpy as np

from sail_pdf.documents.drawing import Drawing
from sail_pdf.documents.glyphs import Lettering, directions
from sail_pdf.documents.signs import UNKNOWN
from sail_pdf.layout.pairs import around, best_of_each, overlapping
from sail_pdf.layout.scripts import CJK

ACCENTS = dict(
    zip(
        "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
DOTLESS = {"ı": "i", "ȷ": "j"}
LAST_MARKS = ("TONE", "MAI E", "MAI T", "MAI CHATTAWA", "THANTHAKHAT", "ANUSVARA", "CANDRABINDU", "BINDI", "TIPPI")
SPELLED = "\u2060"  # before an ActualText, which is in logical order already; it is taken out of the word
REPH_MARK = "\u2061"  # before a reph, which is stored ahead of the syllable over which it is drawn
MIDDLE = 0.3  # ems from the baseline up to the middle of a line
SHARPEST_BEND = 30  # degrees from glyph to glyph, in text that follows a curve


def are(glyphs: np.ndarray, lettering: Lettering, test: Callable[[str], object]) -> np.ndarray:
    return np.array([bool(test(text)) for text in lettering.texts], bool)[glyphs["text"]]


def offsets(origins: np.ndarray, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return how far points lie ahead of some glyphs' starts, and how far below their baselines."""
    (cos, sin), dx, dy = directions(origins["angle"]).T, x - origins["x"], y - origins["y"]
    return dx * cos + dy * sin, dy * cos - dx * sin


def stretches(is_linked: np.ndarray) -> list[tuple[int, int]]:
    """Return the start and end of each run of things, given for each whether it is linked to the next."""
    edges = np.flatnonzero(np.diff(is_linked, prepend=False, append=False))
    return [(start, last + 1) for start, last in edges.reshape(-1, 2).tolist()]


def spelled_out(glyphs: np.ndarray, drawing: Drawing, lettering: Lettering, are_hidden: bool) -> np.ndarray:
    """Replace glyphs by their ActualText, if they lie on one line."""
    spans, is_kept = drawing.objects["span"][glyphs["owner"]], np.ones(len(glyphs), bool)
    order = np.flatnonzero(spans >= 0)
    if not len(order):
        return glyphs
    order = order[np.argsort(spans[order], kind="stable")]
    for members in np.split(order, np.flatnonzero(np.diff(spans[order])) + 1):
        span, text = glyphs[members], drawing.actual_texts[spans[members[0]]].replace("\xad", "").strip()
        drawn = "".join(lettering.texts[number] for number in span["text"])
        if not text:
            is_kept[members] = not are_hidden and UNKNOWN not in drawn
        if not text or drawn == "".join(text.split()):
            continue
        ahead, below = offsets(span[:1], span["x"], span["y"])
        if np.ptp(below) > 0.9 * span["size"].max():
            continue
        is_wide = span["advance"] > 0.05 * span["size"]
        first = int(np.lexsort((ahead, ~is_wide))[0])
        whole = glyphs[members[first] : members[first] + 1]
        whole["advance"], whole["ink"] = (ahead + span["advance"]).max() - ahead[first], around(span["ink"])
        whole["text"] = lettering.number_of(text if is_mark(text) else SPELLED + " ".join(text.split()))
        whole["space_after"] = span["space_after"][ahead.argmax()]
        is_kept[np.delete(members, first)] = False
    return glyphs if is_kept.all() else glyphs[is_kept]


def is_mark(text: str) -> bool:
    """Whether a text is a combining mark, or a reph: the r above a Devanagari syllable."""
    return text in ("र्", "র্", "ર્") or (bool(text) and unicodedata.category(text[0]) in ("Mn", "Me"))


def rank_of(mark: str) -> int:
    """Return a mark's place among those on one letter: what changes the consonant, then the vowel, then the tone."""
    name = unicodedata.name(mark[0], "")
    if "NUKTA" in name or (len(mark) > 1 and "VIRAMA" in name):
        return 0
    return 2 if any(last in name for last in LAST_MARKS) else 1


def with_marks_attached(glyphs: np.ndarray, lettering: Lettering) -> np.ndarray:
    """Join each mark or loose accent to the letter over or under which its ink lies."""
    is_combining, is_accent = are(glyphs, lettering, is_mark), are(glyphs, lettering, ACCENTS.get)
    marks = np.flatnonzero(is_combining | is_accent)
    if not len(marks):
        return glyphs
    bases = np.flatnonzero(~is_combining & ~is_accent)
    reach = glyphs["size"][marks, None] * [-0.7, -0.7, 0.7, 0.7]
    mark, base = overlapping(glyphs["ink"][marks] + reach, glyphs["ink"][bases])
    mark, base = marks[mark], bases[base]
    over, under, ink = glyphs[mark], glyphs[base], glyphs["ink"][mark]
    ahead, _ = offsets(under, (ink[:, 0] + ink[:, 2]) / 2, (ink[:, 1] + ink[:, 3]) / 2)
    _, below = offsets(under, over["x"], over["y"])
    outside = np.maximum(-2 * ahead, ahead - under["advance"]) / under["size"]  # in doubt, it is the letter before
    is_on_letter = (outside < -0.04) & are(under, lettering, lambda text: text[-1:].isalpha())
    fits = (np.abs(below) < 0.6 * under["size"]) & np.where(is_accent[mark], is_on_letter, outside < 0.5)
    fits &= over["angle"] == under["angle"]
    cost = outside.clip(0) + np.where(np.abs(below) > 0.35 * under["size"], 0.2, 0)  # a letter off its line costs more
    best = np.flatnonzero(fits)[best_of_each(mark[fits], cost[fits], outside[fits])]
    texts = lettering.texts
    sign_of = {
        pair: ACCENTS.get(texts[number], texts[number]) for pair, number in zip(best, over["text"][best], strict=True)
    }
    for pair in sorted(best, key=lambda pair: rank_of(sign_of[pair])):
        sign, letter = sign_of[pair], base[pair]
        text = texts[glyphs["text"][letter]]
        if not (is_accent[mark[pair]] and text.endswith(sign)):  # bold may be faked by drawing it twice
            text = text + REPH_MARK + sign if sign[0].isalpha() else DOTLESS.get(text, text) + sign
        glyphs["text"][letter] = lettering.number_of(text)
        glyphs["space_after"][letter] |= glyphs["space_after"][mark[pair]]
    return np.delete(glyphs, mark[best])


def with_columns_turned(glyphs: np.ndarray, lettering: Lettering) -> tuple[np.ndarray, int]:
    """Point downwards the CJK characters that follow one another that way. Also return their number."""
    is_cjk = are(glyphs, lettering, lambda text: CJK.match(text.lstrip(SPELLED)))
    if is_cjk.sum() < 2:
        return glyphs, 0
    this, following = glyphs[:-1], glyphs[1:]
    ahead, below = np.array(offsets(this, following["x"], following["y"])) / this["size"]
    is_sign = is_cjk & ~are(glyphs, lettering, lambda text: text[-1:].isalpha())  # these are set off the middle
    slack = np.where(is_sign[:-1] | is_sign[1:], 0.75, 0.3)
    is_linked = (np.abs(ahead) < slack) & (np.abs(below - 1.1) < slack + 0.1) & (is_cjk[:-1] | is_cjk[1:])
    turned = 0
    for start, end in stretches(is_linked & (this["angle"] == following["angle"])):
        column = glyphs[start:end]
        if 2 * is_cjk[start:end].sum() <= len(column) or (len(column) < 3 and np.ptp(column["owner"])):
            continue
        (cos, sin), size, ink = directions(column["angle"])[0], column["size"], column["ink"]
        across, down = offsets(column[:1], (ink[:, 0] + ink[:, 2]) / 2, (ink[:, 1] + ink[:, 3]) / 2)
        across, down = np.median(across) - MIDDLE * size, down - size / 2
        column["x"], column["y"] = (
            column["x"][0] + across * cos - down * sin,
            column["y"][0] + across * sin + down * cos,
        )
        column["angle"], column["advance"] = (column["angle"] + 90) % 360, size
        turned += len(column)
    return glyphs, turned


def straightened(glyphs: np.ndarray) -> np.ndarray:
    """Lay text that follows a curve along its mean direction."""
    bend = (np.diff(glyphs["angle"]) + 180) % 360 - 180
    is_bent = (bend != 0) & (np.abs(bend) < SHARPEST_BEND)
    if not is_bent.any():
        return glyphs
    steps = np.hypot(np.diff(glyphs["x"]), np.diff(glyphs["y"]))
    for start, end in stretches(is_bent & (np.abs(steps - glyphs["advance"][:-1]) < 0.7 * glyphs["size"][:-1])):
        curve = glyphs[start:end]
        if len(curve) > 2:
            curve["angle"] = round(curve["angle"][0] + np.cumsum(bend[start : end - 1]).mean(), 1) % 360
            along, (cos, sin) = np.cumsum([0, *steps[start : end - 1]]), directions(curve["angle"])[0]
            along -= along.mean()
            curve["x"], curve["y"] = curve["x"].mean() + along * cos, curve["y"].mean() + along * sin
    return glyphs

"""Write running text as Markdown or HTML: its words keep their styles and links, and make no markup of their own."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote

from sail_pdf.layout.text import LETTER, clean_text
from sail_pdf.layout.wording import ends_sentence
from sail_pdf.pages.types import Word

PAGE_BREAK = "\ue000"  # stands where a page begins within a paragraph

# Brackets may stay: without a round one behind them they need a definition, which would have to begin a line.
MARKUP = re.compile(
    r"""[\\`*<~|]
      | (?<=\])\( | \[(?=[\[^])         # a link, a wiki's link, a footnote
      | (?<![^\W_])_ | _(?![^\W_])      # within a word it is no emphasis
      | &(?=\#?\w+;)                    # an entity
      | :(?=//) | (?<=www)\.            # an address that a viewer would link
      | \$(?=(?:\S[^$]*)?(?<=\S)\$(?!\d))  # mathematics; two prices in a sentence are none
    """,
    re.IGNORECASE | re.VERBOSE,
)
# At the start of a line, the last character of this would begin a list, a heading, a quotation or a definition.
BLOCK_MARKUP = re.compile(r"\d{1,9}[.)](?=\s|$)|[#>\[]|[-+=:](?![\d.]\d*\S)")
# GitHub looks for mail addresses after it has removed the escapes, so only a comment keeps one from being a link.
MAIL_SIGN = re.compile(r"(?<=\S)@(?=[\w-]*\.\w)")
NO_LINK = "<!---->"
SAFE_LINK = re.compile(
    r"(?:https?://|ftp://|mailto:|tel:)\S", re.IGNORECASE
)  # a PDF may also link to scripts and files
DELIMITERS = {"del": "~~", "strong": "**", "em": "*"}
TAGS = {"struck": "del", "bold": "strong", "italic": "em", "raised": "sup", "lowered": "sub"}  # from the outermost in
CLOSING_PUNCTUATION = re.compile(r"(?<=[^\s.,;:])[.,;:](?!\S)")


class Mark(NamedTuple):
    tag: str
    address: str = ""


Marks = tuple[Mark, ...]  # of one character, from the outermost in


@dataclass(frozen=True)
class StyledText:
    text: str
    marks: list[Marks]  # for each character. Empty if none has any

    def after(self, count: int) -> "StyledText":
        """Without its first characters, and the spaces that follow them."""
        start = len(self.text) - len(self.text[count:].lstrip())
        return StyledText(self.text[start:], self.marks[start:])

    def split(self, places: Sequence[int]) -> list["StyledText"]:
        """Cut before these characters. Spaces at the cuts are dropped."""
        pieces = []
        for start, end in zip([0, *places], [*places, len(self.text)], strict=True):
            text = self.text[start:end].rstrip()
            pieces.append(StyledText(text, self.marks[start : start + len(text)]).after(0))
        return [piece for piece in pieces if piece.text]

    def lines(self) -> list["StyledText"]:
        return self.split([found.start() for found in re.finditer("\n", self.text)])

    def as_markdown(self, begins_line: bool = False, also_escaped: str = "") -> str:
        escaped = {found.start() for found in MARKUP.finditer(self.text)}
        if begins_line and (found := BLOCK_MARKUP.match(self.text)):
            escaped.add(found.end() - 1)
        escaped.update(self.places_unsafe_beside_marks())
        if also_escaped:
            escaped.update(place for place, sign in enumerate(self.text) if sign in also_escaped)
        signs = list(self.text)
        for place in escaped:
            signs[place] = "\\" + signs[place]
        for found in MAIL_SIGN.finditer(self.text):
            if not (self.marks and is_linked(self.marks[found.start()])):
                signs[found.start()] = f"{NO_LINK}@"
        return self.marked(signs, 0, len(signs), depth=0, as_html=False)

    def as_plain_text(self) -> str:
        """A price that is struck out must not pass for one that stands, so that alone is still marked."""
        if not self.marks:
            return self.text
        written = ""
        for is_struck, run in groupby(range(len(self.text)), lambda place: Mark("del") in self.marks[place]):
            text = "".join(self.text[place] for place in run)
            written += f"~~{text}~~" if is_struck else text
        return written

    def as_html(self) -> str:
        signs = [html.escape(sign, quote=False) for sign in self.text]
        return self.marked(signs, 0, len(signs), depth=0, as_html=True)

    def places_unsafe_beside_marks(self) -> list[int]:
        """Brackets in a link, and where a mark begins or ends, a `!` that would make a picture or a `_`."""
        places = []
        for found in re.finditer(r"[][!_]", self.text if self.marks else ""):
            place = found.start()
            is_at_edge = len(set(self.marks[max(place - 1, 0) : place + 2])) > 1
            is_unsafe = is_linked(self.marks[place]) if found[0] in "[]" else is_at_edge
            if is_unsafe:
                places.append(place)
        return places

    def marked(self, signs: list[str], start: int, end: int, depth: int, as_html: bool) -> str:
        """These characters, which share their first `depth` marks, within the marks that follow those."""
        if not self.marks:
            return "".join(signs[start:end])
        written = []
        for marks, run in groupby(range(start, end), lambda place: self.marks[place][depth : depth + 1]):
            places = list(run)
            first, last = places[0], places[-1]
            if marks:
                inner = self.marked(signs, first, last + 1, depth + 1, as_html)
                written.append(self.wrapped(inner, marks[0], first, last, as_html))
            else:
                written += signs[first : last + 1]
        return "".join(written)

    def wrapped(self, inner: str, mark: Mark, first: int, last: int, as_html: bool) -> str:
        if mark.address and as_html:
            return f'<a href="{html.escape(mark.address)}">{inner}</a>'
        if mark.address:
            return f"[{inner}]({destination(mark.address)})"
        # Markdown's own signs work only at the edges of words. Chinese has no spaces to show those.
        before, after = self.text[max(first - 1, 0) : first], self.text[last + 1 : last + 2]
        is_apart = not before.strip() and (not after.strip() or CLOSING_PUNCTUATION.match(self.text, last + 1))
        if mark.tag in DELIMITERS and is_apart and not as_html:
            return DELIMITERS[mark.tag] + inner + DELIMITERS[mark.tag]
        return f"<{mark.tag}>{inner}</{mark.tag}>"


def is_linked(marks: Marks) -> bool:
    return any(mark.address for mark in marks)


def destination(address: str) -> str:
    """A percent-encoded address as it stands in a Markdown link."""
    return re.sub(r"&(?=#?\w+;)", "&amp;", re.sub(r"[()]", r"\\\g<0>", address))


def marks_of(word: Word, ignored: Sequence[str]) -> Marks:
    styles = set((word.style or "").split()).difference(ignored)
    if "math" in styles:  # a variable is not emphasised
        styles.discard("italic")
    marks = [Mark(tag) for style, tag in TAGS.items() if style in styles]
    if word.link and SAFE_LINK.match(word.link):
        marks.insert(0, Mark("a", quote(word.link.strip(), safe=":/?#@!$&'()*+,;=%")))
    return tuple(marks)


def styled(text: str, words: Sequence[Word], ignored: Sequence[str] = ()) -> StyledText:
    """A text with the styles and links of the words that it was made of, except for the `ignored` styles."""
    word_marks = [marks_of(word, ignored) if word.style or word.link else () for word in words]
    if not any(word_marks):
        return StyledText(text, [])
    # The text differs from its words only in spaces and hyphens, so the other characters say where each word is.
    places = [found.start() for found in LETTER.finditer(text) if found[0] != PAGE_BREAK]
    letters = "".join(text[place] for place in places)
    marks: list[Marks | None] = [None] * len(text)
    cursor = 0
    for word, wanted in zip(words, word_marks, strict=True):
        spelled = "".join(LETTER.findall(clean_text(word.text)))
        start = letters.find(spelled, cursor)
        if start < 0:  # a reader of the user's own may order its words otherwise
            start = letters.find(spelled)
        if spelled and start >= 0:
            cursor = start + len(spelled)
            for place in places[start:cursor]:
                marks[place] = wanted
    return StyledText(text, with_punctuation_left_out(text, with_gaps_filled(text, marks)))


def with_gaps_filled(text: str, marks: list[Marks | None]) -> list[Marks]:
    """A hyphen goes with the word that it touches, and a space has the marks that its two neighbours share."""
    filled = [known or () for known in marks]
    start = 0
    for is_gap, run in groupby(marks, lambda known: known is None):
        end = start + len(list(run))
        if is_gap:
            before, after = filled[start - 1] if start else (), filled[end] if end < len(text) else ()
            gap = re.fullmatch(r"(\S*)(.*?)(\S*)", text[start:end], re.DOTALL)
            assert gap
            leading, between, trailing = map(len, gap.groups())
            if not start and not between:  # a minus sign begins the text
                before = after
            filled[start:end] = [before] * leading + [shared(before, after)] * between + [after] * trailing
        start = end
    return filled


def shared(first: Marks, second: Marks) -> Marks:
    """The outer marks that both have."""
    while first != second[: len(first)]:
        first = first[:-1]
    return first


def with_punctuation_left_out(text: str, marks: list[Marks]) -> list[Marks]:
    """A word includes the punctuation that follows it, but a link or an emphasis that ends there seldom does.

    A whole sentence or a label, such as a bold "Note:", keeps its own.
    """
    for found in CLOSING_PUNCTUATION.finditer(text):
        place = start = found.start()
        going_on = shared(marks[place], marks[place + 1] if found.end() < len(text) else ())
        ending = marks[place][: len(going_on) + 1]
        if ending == going_on:
            continue
        while start and marks[start - 1][: len(ending)] == ending:
            start -= 1
        before = text[:start].strip()
        is_sentence = found[0] in ".:" and (not any(map(str.isalpha, before)) or ends_sentence(before))
        if start < place and (ending[-1].address or not is_sentence):
            marks[place] = going_on
    return marks

"""Turn lines as printed into plain text."""

import re
import unicodedata
from functools import partial

from .hyphens import WORD, PageVocabulary, keeps_hyphen
from .scripts import CJK

# Words, blocks and a page's text differ only in their spaces, and in the hyphens at the ends of lines.
LETTER = re.compile(r"[^\s\-\u2010¬\xad]")
SPLIT = re.compile(r"(?P<hyphen>[-\u2010¬\xad])(?<=[^\W\d_].) *\n *(?P<rest>[^\W\d_]\S*) *\n?")
SOFT_HYPHENS = "¬\xad"  # these are only ever printed to split a word
# Before these, a hyphen stands for a half that comes later: "pre- and post-war", "Ein- und Ausgang".
CONJUNCTIONS = ("and", "und", "oder", "bzw.", "sowie")
LONGEST_WORD = 60


def count_letters(text: str) -> int:
    return len(LETTER.findall(text))


def clean_text(text: str, vocabulary: PageVocabulary | None = None) -> str:
    """Plain letters and line ends, with words that were split at a line end rejoined on the first of their lines.

    `vocabulary` is that of the page, if the text is only a part of one.
    """
    if text.isascii() and text.isprintable():
        return text.strip()
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = re.sub("[\ufffe\x02]\n?", "-\n", text)  # PDFium's marks for a hyphen that ends a line
    text = re.sub("[\x00-\x08\x0b-\x1f]|\xad(?!\n)", "", text)
    text = re.sub("[\ufb00-\ufb06]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    text = unicodedata.normalize("NFC", text)
    text = SPLIT.sub(partial(rejoined, vocabulary=vocabulary or PageVocabulary(text)), text)
    return text.replace("\xad", "-").strip()


def rejoined(split: re.Match[str], vocabulary: PageVocabulary) -> str:
    """What stands for a match of SPLIT."""
    hyphen, rest = split["hyphen"], split["rest"]
    before = WORD.findall(split.string[max(split.start() - LONGEST_WORD, 0) : split.start()])[-1]
    after = WORD.findall(rest)[0]
    if not rest[0].islower() and not (before[-1] + rest[:2]).isupper():  # "Anglo-Saxon"
        return split[0]
    if rest in CONJUNCTIONS and (before + rest).lower() not in vocabulary.spellings:
        return f"{hyphen} {rest}\n"
    if hyphen not in SOFT_HYPHENS and keeps_hyphen(before, after, vocabulary):
        return f"{hyphen}{rest}\n"
    return f"{rest}\n"


def unspaced(first: str, second: str, page_text: str) -> bool:
    """Whether one word follows the other without a space, as in Chinese and Japanese."""
    return first + second in page_text and f"{first} {second}" not in page_text


def reflowed(text: str) -> str:
    """Clean text on one line. Chinese and Japanese lines, and a name's two halves, join without a space."""
    if "\n" in (text := clean_text(text)):
        text = re.sub(rf"(?<={CJK.pattern})\n(?={CJK.pattern})|(?<=\w[-–/])\n", "", text).replace("\n", " ")
    return text

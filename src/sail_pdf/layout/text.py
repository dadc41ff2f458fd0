"""Turn lines as printed into plain text."""

import re
import unicodedata

from .scripts import CJK

# Words, blocks and a page's text differ only in their spaces, and in the hyphens at the ends of lines.
LETTER = re.compile(r"[^\s\-\u2010¬\xad]")


def count_letters(text: str) -> int:
    return len(LETTER.findall(text))


def clean_text(text: str) -> str:
    """Plain letters and line ends, with words that were split at a line end rejoined."""

    def rejoin(split: re.Match[str]) -> str:
        before, rest = split.string[split.start() - 1], split[1]
        # "Anglo-Saxon" keeps its hyphen.
        return rest + "\n" if rest[0].islower() or (before + rest[:2]).isupper() else split[0]

    if text.isascii() and text.isprintable():
        return text.strip()
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = re.sub("[\ufffe\x02]\n?|\xad\n", "-\n", text)  # PDFium's marks for a hyphen that ends a line
    text = re.sub("[\x00-\x08\x0b-\x1f\xad]", "", text)
    text = re.sub("[\ufb00-\ufb06]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    text = re.sub(r"[-\u2010¬](?<=[^\W\d_].) *\n *([^\W\d_]\S*) *\n?", rejoin, text)
    return unicodedata.normalize("NFC", text).strip()


def unspaced(first: str, second: str, page_text: str) -> bool:
    """Whether one word follows the other without a space, as in Chinese and Japanese."""
    return first + second in page_text and f"{first} {second}" not in page_text


def reflowed(text: str) -> str:
    """Clean text on one line. Chinese and Japanese lines, and a name's two halves, join without a space."""
    if "\n" in (text := clean_text(text)):
        text = re.sub(rf"(?<={CJK.pattern})\n(?={CJK.pattern})|(?<=\w[-–/])\n", "", text).replace("\n", " ")
    return text

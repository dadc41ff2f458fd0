"""Turn what is seen from left to right into the order of reading, where some of it is Arabic or Hebrew."""

import re
import unicodedata
from collections.abc import Sequence

from .scripts import RIGHT_TO_LEFT

OPENING, CLOSING = "([{«‹", ")]}»›"
TO_OPENING, TO_CLOSING = str.maketrans(CLOSING, OPENING), str.maketrans(OPENING, CLOSING)


def kind_of(text: str) -> str:
    """R or L for letters that run that way, 0 for a figure, and else a sign that says how it clings to figures."""
    if RIGHT_TO_LEFT.search(text):
        return "R" if any(map(str.isalpha, text)) else " "
    if any(map(str.isalpha, text)):
        return "L"
    if any(map(str.isdigit, text)):
        return "0"
    return {"CS": ",", "ES": ",", "ET": "%"}.get(unicodedata.bidirectional(text[0]), " ")


def runs_leftwards(texts: Sequence[str]) -> bool:
    text = "".join(texts)
    return not text.isascii() and 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def reading_order(texts: Sequence[str], leftwards: bool, within_word: bool = False) -> list[int]:
    """The order in which to read some words or glyphs. A stretch in the other direction is turned round."""
    order, kinds = list(range(len(texts))), "".join(map(kind_of, texts))
    number = "|%?0(?:,?0)*%?" if within_word else ""  # two numbers with a space between follow their line
    for stretch in re.finditer(f"L(?:[^R]*L)?(?:,?0)*{number}" if leftwards else "R(?:[^L]*R)?", kinds):
        order[stretch.start() : stretch.end()] = reversed(order[stretch.start() : stretch.end()])
    return order[::-1] if leftwards else order


def leftward_word(glyphs: Sequence[str]) -> str:
    """Producers disagree on what a mirrored bracket stands for, so its place in the word decides."""
    text = "".join(glyphs[index] for index in reading_order(glyphs, leftwards=True, within_word=True))
    before, inside, after = re.split(r"(\w(?:.*\w)?)", text, maxsplit=1) if re.search(r"\w", text) else ("", text, "")
    return before.translate(TO_OPENING) + inside + after.translate(TO_CLOSING)

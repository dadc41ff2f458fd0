"""Write a word's glyphs as characters: raised and lowered ones as such, and Indic and Thai ones in logical order."""

import re
import unicodedata

from .clusters import REPH_MARK, SPELLED

RAISED = str.maketrans("0123456789+-−–=()abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ")
LOWERED = str.maketrans("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
# People write these on the line when they type or search: 1st, 2ème, Mme.
ENDING = re.compile(r"(st|nd|rd|th|d|e|er|re|ère|[eè]me|o|os|me|lle)\W*")

# Vowel signs that are drawn before the consonants after which they are spoken and stored.
LEADING_VOWEL = (
    "[\u093f\u094e\u09bf\u09c7\u09c8\u0a3f\u0abf\u0b47\u0bc6-\u0bc8\u0d46-\u0d48\u0dd9\u0ddb\u1031\u17c1-\u17c3]"
)
BLOCKS = range(0x900, 0xD80, 0x80)
CONSONANT = "[" + "".join(f"{chr(at + 0x15)}-{chr(at + 0x39)}{chr(at + 0x58)}-{chr(at + 0x5F)}" for at in BLOCKS)
CONSONANT += "\u0d9a-\u0dc6\u1000-\u1021\u1780-\u17a2]"
NUKTA = "[" + "".join(chr(at + 0x3C) for at in BLOCKS) + "]"
JOINER = "[" + "".join(chr(at + 0x4D) for at in BLOCKS if at != 0xB80) + "\u1039\u17d2]"  # Tamil joins none
CONJUNCT = f"(?:{CONSONANT}{NUKTA}?{JOINER}\u200d?)*{CONSONANT}{NUKTA}?"
DRAWN_FIRST = "\u2062"  # before a leading vowel that is a glyph of its own
AS_DRAWN = re.compile(f"{DRAWN_FIRST}({LEADING_VOWEL})([\u0901\u0902]?){SPELLED}?({CONJUNCT})")
REPH = re.compile(f"({CONJUNCT}[\u093e-\u094c\u09be-\u09cc\u0abe-\u0acc\u0902]*){REPH_MARK}(..)")
NOT_LOGICAL = re.compile(f"(?<!{CONSONANT})(?<!{NUKTA}){LEADING_VOWEL}")
NOT_AS_DRAWN = re.compile(f"{LEADING_VOWEL}(?![\u0901\u0902]?{SPELLED}?{CONSONANT})")
SARA_AM = re.compile("[\u0e4d\u0e33]([\u0e48-\u0e4b]?)[\u0e32\u0e33]|\u0e33([\u0e48-\u0e4b])")


def raised(text: str, before: str) -> str:
    """Write a text as raised. Where Unicode has no raised form, a caret keeps two numbers apart."""
    is_word = len(text) > 2 and text.isalpha()
    if ENDING.fullmatch(text) or is_word or (text.isalpha() and before.isalpha() and len(text) > 1):
        return text
    plain = text.translate(RAISED)
    if any(sign.isalnum() and ord(sign) not in RAISED for sign in text):
        return f"^{text}" if before.isdigit() and any(map(str.isdigit, text)) else text
    return plain if any(map(str.isalnum, text)) or before.isalnum() else text


def lowered(text: str) -> str:
    return text if any(map(str.isalpha, text)) or not any(map(str.isdigit, text)) else text.translate(LOWERED)


def marked_if_leading(text: str) -> str:
    return DRAWN_FIRST + text if re.match(LEADING_VOWEL, text) else text


def in_logical_order(words: list[str]) -> list[str]:
    """Put vowels after their consonants, unless their places in the words show that they are there already."""
    page = "\n".join(words)
    plain = page.replace(DRAWN_FIRST, "")
    loose = re.sub(f"(?<!{DRAWN_FIRST}){LEADING_VOWEL}", "\u093e", page).replace(DRAWN_FIRST, "")
    if DRAWN_FIRST in page and len(NOT_LOGICAL.findall(loose)) >= len(NOT_AS_DRAWN.findall(loose)):
        plain = AS_DRAWN.sub(r"\3\1\2", page).replace(DRAWN_FIRST, "")
    plain = REPH.sub(r"\2\1", plain.replace(SPELLED, "")).replace(REPH_MARK, "")
    plain = SARA_AM.sub(lambda am: f"{am[1] or am[2] or ''}\u0e33", plain)
    return unicodedata.normalize("NFC", plain).split("\n")

"""What a font's name says about its style. Parts of words do not count: Digital is not italic, nor Lexicon an icon."""

import re

BOLD_NAME = re.compile(
    r"(?i:bold|black(?!a|l|o)|heavy|(?<!aca)demi(?!light)|[-,]medi(?!um)|\bbd\b|\.bi?$)"
    r"|(?i:(?:^|_)(?:cm|ec|sf)(?:ss)?bx?(?:ti|sl)?\d)|Bd(?:Cn)?(?:It)?$"
)
ITALIC_NAME = re.compile(
    r"(?i:italic|(?<![a-z])ital|obliq|(?<![a-z])obli|slant|^(?:cm|ec|sf)(?:bx)?(?:ti|sl)\d|\.b?i$)"
    r"|Ital|Obli|It$|(?i:-(?:bold|semibold)?it$)"
)
MONO_NAME = re.compile(
    r"mono(?!type|ton)|courier|consol|menlo|typewriter|^(?:cm|ec|sf|tx)[a-z]?tt|nimbusmon|(?<!uni)code", re.IGNORECASE
)
MATH_NAME = re.compile(
    r"math(?![iu]|ew)|mathit|^symbol|symbolmt|mt-?\s?extra|^stix(?!two-?text)|^euclid ?(?:symbol|extra)"
    r"|(?:^|_)(?:(?:cm|lm|n?tx|n?px|eu|rtx|rpx|mt|rmt)(?:mi|sy|ex|bsy)|euf[mb]|ms[ab]m|rsfs|xy[a-z]+\d)",
    re.IGNORECASE,
)
SYMBOL_NAME = re.compile(
    r"(?i:symb|(?:wing|web)dings|dingbat|awesome|icomoon)|(?:Sym|Icons?|(?<![a-z])icons?)(?![a-z])"
)
# Some printer drivers number their fonts, and only the embedded program knows the style.
MADE_UP_NAME = re.compile(r"(?:CIDFont\+)?(?:F|TT|Font)[\dA-F]\w*")


def without_subset(name: str) -> str:
    return re.sub(r"^/?([A-Z]{6}\+)?", "", name)

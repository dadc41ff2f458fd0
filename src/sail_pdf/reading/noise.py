"""Tell a text layer from what a missing or wrong font map yields."""

import itertools
import re
import unicodedata

from sail_pdf.layout.scripts import OTHER_SCRIPTS


def is_jumble_of_scripts(signs: str) -> bool:
    """Whether the script changes every few letters, as when glyph numbers are taken for characters."""
    scripts = [unicodedata.name(sign, "")[:4] for sign in re.findall(f"[{OTHER_SCRIPTS}]", signs)]
    return len(list(itertools.groupby(scripts))) > max(4, len(signs) / 4)


def is_rare_han(signs: str) -> bool:
    """Whether many Han characters are rare ones, as when pairs of bytes are taken for characters."""
    han = re.findall("[\u3400-\u9fff]", signs)
    last_common = {"gb2312": b"\xd7\xf9", "big5": b"\xc6\x7e", "shift_jis": b"\x98\x72"}  # each standard's level 1
    rare = sum(not any(b"" < sign.encode(code, "ignore") <= last for code, last in last_common.items()) for sign in han)
    return len(han) >= 20 and rare > 0.4 * len(han)


def is_noise(layer: str) -> bool:
    """Whether a text layer is what a missing or wrong font map yields."""
    layer = layer[:600] + layer[600:][-600:]  # both ends: enough to tell, and quick
    signs = "".join(re.sub(r"([-._*=])(?: ?\1)+", "", layer).split())  # leaders and rules say nothing
    unmapped = len(re.findall("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]", signs))
    punctuation = len(re.findall(r"[!-/:-@\[-`{-~\xa1-\xbf\u2190-\u24ff\u2580-\u27ff\u2900-\u2bff]", signs))
    if unmapped > 0.25 * len(signs) or (len(signs) > 3 and unmapped + punctuation > 0.65 * len(signs)):
        return True
    if not signs.isascii() and (is_jumble_of_scripts(signs) or is_rare_han(signs)):
        return True
    # Languages in Latin script have 35 to 60% vowels and accented letters. A shuffled alphabet has about 23%.
    # Each word counts once, since a table may repeat one in every row.
    words = set(re.findall("[a-zß-ɏḀ-ỿ]{4,}", layer.lower()))
    letters = "".join(words)
    consonants = sum(map(letters.count, "bcdfghjklmnpqrstvwxz"))
    return len(letters) >= 60 and not 0.2 < consonants / len(letters) < 0.72

"""Which characters belong to which kind of writing."""

import re

# Chinese and Japanese characters with their punctuation: seven in eight of those that OCR knows.
CJK = re.compile(r"[\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")
OTHER_SCRIPTS = "\u0370-\u1dff"  # Greek, Cyrillic, and most scripts of western and southern Asia
RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")  # not their figures
BEYOND_OCR = re.compile(f"[{OTHER_SCRIPTS}\u1ea0-\u1ef9\uac00-\ud7af]")  # those, Vietnamese letters and Korean
JOINED_SCRIPTS = re.compile("[\u0600-\u0dff]")  # Arabic, and those of India

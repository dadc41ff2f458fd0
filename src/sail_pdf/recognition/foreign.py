"""Tell from what the model has read that a line or a page is in a script which it does not know."""

import re

from .line import Reading

LONG_LINE = 6  # line heights
# It passes over most such letters, takes Hebrew and Thai for unlikely Latin ones, and knows half of Greek.
MOSTLY_UNREAD, UNLIKELY = 0.5, 0.83
GREEK, HORNED, VIETNAMESE = re.compile("[α-ωΑ-Ω]"), re.compile("[ươƯƠ]"), re.compile("[ươƯƠđĐă]")


def room_of(reading: Reading) -> float:
    return reading.cutting.strip.length / reading.cutting.height


def is_greek(text: str) -> bool:
    return len(GREEK.findall(text)) >= max(6, 0.45 * len(text))


def is_vietnamese(text: str) -> bool:
    """The letters with two marks vanish without a trace, but those with a horn give it away."""
    return bool(HORNED.search(text)) and len(VIETNAMESE.findall(text)) >= max(2, 0.004 * len(text))


def is_foreign(readings: list[Reading]) -> bool:
    lines = [reading for reading in readings if room_of(reading) > LONG_LINE]
    room = sum(map(room_of, readings))
    certain = [own for own in lines if own.unread > MOSTLY_UNREAD or is_greek(own.text)]
    unlikely = [own for own in lines if own.score < UNLIKELY]
    if (
        sum(map(room_of, certain)) > (0.1 if len(certain) > 2 else 0.4) * room
        or sum(map(room_of, unlikely)) > 0.55 * room
    ):
        return True
    return is_vietnamese(" ".join(reading.text for reading in readings))

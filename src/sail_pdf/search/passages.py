"""Show a hit on a terminal's three lines."""

import itertools
import re

from .terms import find_terms, question_terms

PASSAGE_CHARACTERS = 280  # three lines of a terminal


def passage(text: str, question: str, *, marked: bool) -> str:
    """The stretch of a chunk that holds most of the question's terms, or all of it if none."""
    text, wanted = " ".join(text.split()), question_terms(question)
    matches = [match for match in find_terms(text) if match[0] in wanted]

    def terms_shown(start: int) -> int:
        return len({term for term, left, right in matches if start <= left and right <= start + PASSAGE_CHARACTERS})

    sentences = [0, *(stop.end() for stop in re.finditer(r"[.!?] |[。！？]", text))]
    start = max([*sentences, *(left for _, left, _ in matches)], key=terms_shown)
    end = start + PASSAGE_CHARACTERS if matches else len(text)
    end = len(text) if end >= len(text) else max(text.find(" ", end, end + 20), end)
    bold = {position for _, left, right in matches for position in range(left, right) if marked}
    shown = ""
    for is_bold, positions in itertools.groupby(range(start, end), bold.__contains__):
        piece = "".join(text[position] for position in positions)
        shown += f"\x1b[1m{piece}\x1b[0m" if is_bold else piece
    return ("…" if start else "") + shown + ("…" if end < len(text) else "")

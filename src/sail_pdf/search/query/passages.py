"""The text around a chunk, and the part of it that fits a terminal's three lines."""

import itertools
import re
from collections.abc import Iterable

from sail_pdf.layout.scripts import CJK

PASSAGE_WORDS = 200
PASSAGE_CHARACTERS = 280  # three lines of a terminal
SNAP_WORDS = 12  # that a passage gives up at either end, to begin or end with a sentence or a line
WORD = re.compile(rf"(?:{CJK.pattern}){{1,2}}|(?:(?!{CJK.pattern})\S)+")  # two Chinese characters make about a word


def stitched(chunks: Iterable[str]) -> str:
    """A page's text from its overlapping chunks, for an index of format 1."""
    text = ""
    for chunk in chunks:
        shared = next((size for size in range(len(chunk), 3, -1) if text.endswith(chunk[:size])), 0)
        text += chunk[shared:] if shared or not text else f"\n{chunk}"
    return text


def place_in(page: str, chunk: str) -> tuple[int, int] | None:
    """A table's header may have been put before rows that lie further down."""
    for skipped in [0, *(line_end.end() for line_end in re.finditer("\n", chunk))]:
        if (start := page.find(chunk[skipped:])) >= 0:
            return start, start + len(chunk) - skipped
    return None


def widened(chunk: str, page: str) -> str:
    """The chunk with as much of its page before as after it. Rows that were given their header grow downwards first."""
    if (place := place_in(page, chunk)) is None:
        return chunk
    (start, end), room = place, max(0, PASSAGE_WORDS - len(WORD.findall(chunk)))
    before, after = (
        [word.start() for word in WORD.finditer(page, 0, start)],
        [w.end() for w in WORD.finditer(page, end)],
    )
    has_header = end - start < len(chunk)
    forward = min(len(after), room if has_header else max(room // 2, room - len(before)))
    back = min(len(before), room - forward)
    starts, ends = [*before[len(before) - back :], start], [end, *after[:forward]]

    def is_break(at: int) -> bool:
        return at in (0, len(page)) or bool(re.search(r"[.!?:]\s$|[。！？]$", page[max(0, at - 2) : at]))

    first = next((at for at in starts[:SNAP_WORDS] if is_break(at)), starts[0])
    last = next((at for at in ends[: -SNAP_WORDS - 1 : -1] if is_break(min(at + 1, len(page)))), ends[-1])
    return page[first:start] + chunk + page[end:last]


def excerpt(text: str, marks: list[tuple[int, int]], *, marked: bool) -> str:
    """The stretch of a text that holds most of the marked words, or all of it if none."""

    def words_shown(start: int) -> int:
        return len({text[a:b].lower() for a, b in marks if start <= a and b <= start + PASSAGE_CHARACTERS})

    sentences = [0, *(stop.end() for stop in re.finditer(r"[.!?] |[。！？]", text))]
    start = max([*sentences, *(left for left, _ in marks)], key=words_shown)
    end = start + PASSAGE_CHARACTERS if marks else len(text)
    end = len(text) if end >= len(text) else max(text.find(" ", end, end + 20), end)
    bold = {position for left, right in marks for position in range(left, right) if marked}
    shown = ""
    for is_bold, positions in itertools.groupby(range(start, end), bold.__contains__):
        piece = "".join(text[position] for position in positions)
        shown += f"\x1b[1m{piece}\x1b[0m" if is_bold else piece
    return ("…" if start else "") + shown + ("…" if end < len(text) else "")

"""The text around a chunk, and the part of it that fits a terminal's three lines."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from sail_pdf.layout.scripts import CJK

PASSAGE_WORDS = 200
PASSAGE_CHARACTERS = 280  # three lines of a terminal
SNAP_WORDS = 12  # that a passage gives up at either end, to begin or end with a sentence or a line
SNAP_CHARACTERS = 20  # that an excerpt may run on, to end with a word
SHORTEST_OVERLAP = 4  # characters; two chunks may share fewer by chance
WORD = re.compile(rf"(?:{CJK.pattern}){{1,2}}|(?:(?!{CJK.pattern})\S)+")  # two Chinese characters make about a word
BOLD, PLAIN = "\x1b[1m", "\x1b[0m"


def stitched(chunks: Iterable[str]) -> str:
    """A page's text from its overlapping chunks, for an index of format 1."""
    text = ""
    for chunk in chunks:
        sizes = range(len(chunk), SHORTEST_OVERLAP - 1, -1)
        shared = next((size for size in sizes if text.endswith(chunk[:size])), 0)
        text += chunk[shared:] if shared or not text else f"\n{chunk}"
    return text


def place_in(page: str, chunk: str) -> tuple[int, int] | None:
    """Where a chunk starts and ends in its page, less a table's header that was put before rows from further down."""
    for skipped in [0, *(line_end.end() for line_end in re.finditer("\n", chunk))]:
        start = page.find(chunk[skipped:])
        if start >= 0:
            return start, start + len(chunk) - skipped
    return None


def widened(chunk: str, page: str) -> str:
    """The chunk with as much of its page before as after it. Rows that were given their header grow downwards first."""
    place = place_in(page, chunk)
    if place is None:
        return chunk
    start, end = place
    room = max(0, PASSAGE_WORDS - len(WORD.findall(chunk)))
    starts_before = [word.start() for word in WORD.finditer(page, 0, start)]
    ends_after = [word.end() for word in WORD.finditer(page, end)]
    has_header = end - start < len(chunk)
    forward = min(len(ends_after), room if has_header else max(room // 2, room - len(starts_before)))
    back = min(len(starts_before), room - forward)
    # Both are ordered from the outermost in.
    starts, ends = [*starts_before[len(starts_before) - back :], start], [*reversed(ends_after[:forward]), end]

    def is_break(at: int) -> bool:
        return at in (0, len(page)) or bool(re.search(r"[.!?:]\s$|[。！？]$", page[max(0, at - 2) : at]))

    first = next((at for at in starts[:SNAP_WORDS] if is_break(at)), starts[0])
    last = next((at for at in ends[:SNAP_WORDS] if is_break(min(at + 1, len(page)))), ends[0])
    return page[first:start] + chunk + page[end:last]


def excerpt(text: str, marks: Sequence[tuple[int, int]], *, marked: bool) -> str:
    """The stretch of a text that holds most of the marked words, or all of it if there are none."""

    def words_shown(start: int) -> int:
        return len(
            {text[left:right].lower() for left, right in marks if start <= left <= right <= start + PASSAGE_CHARACTERS}
        )

    sentences = [0, *(stop.end() for stop in re.finditer(r"[.!?] |[。！？]", text))]
    start = max([*sentences, *(left for left, _ in marks)], key=words_shown)
    end = start + PASSAGE_CHARACTERS if marks else len(text)
    end = len(text) if end >= len(text) else max(text.find(" ", end, end + SNAP_CHARACTERS), end)
    bold = {position for left, right in marks for position in range(left, right)} if marked else set()
    shown = ""
    for is_bold, positions in groupby(range(start, end), lambda position: position in bold):
        piece = "".join(text[position] for position in positions)
        shown += BOLD + piece + PLAIN if is_bold else piece
    return ("…" if start else "") + shown + ("…" if end < len(text) else "")

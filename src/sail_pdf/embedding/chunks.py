"""Cut a page into the pieces that are embedded."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from tokenizers import Tokenizer

from .outline import Span

CHUNK_TOKENS = 160  # a paragraph or so; the cost of attention grows with the square of this
FEWEST_TOKENS = 32
NOT_EMBEDDED = ("margin", "contents")


class Piece(NamedTuple):
    """A stretch of a page's text."""

    start: int
    end: int
    tokens: int
    header: str = ""  # of its table, where that does not lie in the stretch
    heading: str | None = None
    is_heading: bool = False

    def text_in(self, text: str) -> str:
        return self.header + text[self.start : self.end].strip()


def overlapping(text: str, tokenizer: Tokenizer, most: int, shift: int = 0) -> list[Piece]:
    """Pieces of about equal size. A phrase that a cut splits is whole in the next."""
    tokens = tokenizer.encode(text, add_special_tokens=False)
    offsets, words = tokens.offsets, tokens.word_ids
    overlap, slack = most // 10, most * 3 // 40  # how far a cut may move to meet the end of a sentence or a word

    def merit_of_cut_before(token: int) -> tuple[bool, bool, bool]:
        end = offsets[token - 1][1]
        at_space = text[end : end + 1].isspace()
        ends_sentence = text[end - 1] in ("。！？.!?" if at_space else "。！？")
        return ends_sentence, at_space, words[token] != words[token - 1]

    def cut_near(token: int, limit: int) -> int:
        candidates = range(token - slack, min(token + slack, limit) + 1)
        return max(candidates, key=lambda cut: (merit_of_cut_before(cut), -abs(cut - token)))

    pieces, start = [], 0
    while (left := len(offsets) - start) > most:
        pieces_left = math.ceil((left - overlap) / (most - overlap))
        end = cut_near(start + overlap + (left - overlap) // pieces_left, limit=start + most)
        pieces.append(Piece(shift + offsets[start][0], shift + offsets[end - 1][1], end - start))
        start = cut_near(end - overlap, limit=end - overlap // 2)
    return [*pieces, Piece(shift + offsets[start][0], shift + len(text), left)] if offsets else []


def rows_of(text: str, table: Span, tokenizer: Tokenizer, most: int) -> Iterator[Piece]:
    """Each row of a long table, with the header that it needs if it begins a chunk."""
    header = text[table.start : table.header_end]
    size = len(tokenizer.encode(header, add_special_tokens=False))
    if size > most // 2:
        header, size = "", 0
    elif header:
        yield Piece(table.start, table.header_end, size, is_heading=True)
    start = table.start + len(header)
    for row in text[start : table.end].splitlines(keepends=True):
        yield from (piece._replace(header=header) for piece in overlapping(row, tokenizer, most - size, start))
        start += len(row)


def joined(pieces: list[Piece], tokenizer: Tokenizer, most: int) -> Iterator[Piece]:
    """As many neighbours as fit. A heading begins a chunk, unless the one before has hardly begun."""

    def begun(piece: Piece) -> Piece:
        return piece._replace(tokens=piece.tokens + len(tokenizer.encode(piece.header, add_special_tokens=False)))

    chunk = begun(pieces[0])
    for piece in pieces[1:]:
        tokens = chunk.tokens + piece.tokens
        is_new_topic = piece.is_heading and not chunk.is_heading and chunk.tokens > most // 4
        if tokens > most or is_new_topic or piece.start < chunk.end:
            yield chunk
            chunk = begun(piece)
        else:
            heading = piece.heading if chunk.is_heading else chunk.heading
            is_heading = chunk.is_heading and piece.is_heading
            chunk = chunk._replace(end=piece.end, tokens=tokens, heading=heading, is_heading=is_heading)
    yield chunk


def split_into_chunks(
    text: str, spans: list[Span], tokenizer: Tokenizer, most: int = CHUNK_TOKENS, heading: str | None = None
) -> list[Piece]:
    """Chunks end with a block where they can. `heading` is the last one on the pages before."""
    if not spans:
        return overlapping(text, tokenizer, most)
    chunks: list[Piece] = []
    for is_left_out, run in groupby(spans, lambda span: span.kind in NOT_EMBEDDED):
        pieces: list[Piece] = []
        for span in () if is_left_out else run:
            own, is_heading = text[span.start : span.end], span.kind == "heading"
            heading = " ".join(own.split()) if is_heading else heading
            waiting = pieces[-1].tokens if pieces and pieces[-1].is_heading else 0  # room for it to join the text
            found = overlapping(own, tokenizer, most - min(waiting, most // 4), span.start)
            if span.kind == "table" and len(found) > 1:
                found = list(rows_of(text, span, tokenizer, most))
            pieces += [piece._replace(heading=heading, is_heading=is_heading or piece.is_heading) for piece in found]
        chunks += joined(pieces, tokenizer, most) if pieces else []
    return chunks

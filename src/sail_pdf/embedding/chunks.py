"""Cut a page's text into the pieces that are embedded."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from tokenizers import Tokenizer

from .context import NOT_EMBEDDED, one_line
from .outline import BlockRange

CHUNK_TOKENS = 160  # a paragraph or so; the cost of attention grows with the square of this
FEWEST_TOKENS = 32
CONTEXT_SHARE = 0.2  # of a chunk's tokens, at most, go to a table's headings and caption


class TextPiece(NamedTuple):
    """Some characters of a page's text, with what has to be read before them."""

    start: int
    end: int
    tokens: int
    header: str = ""  # of its table, where that does not lie within the piece
    context: str = ""  # the headings and caption of its table
    heading: str | None = None
    is_heading: bool = False

    def text_in(self, text: str) -> str:
        return self.header + text[self.start : self.end].strip()


def count_tokens(text: str, tokenizer: Tokenizer) -> int:
    return len(tokenizer.encode(text, add_special_tokens=False)) if text else 0


def overlapping(text: str, tokenizer: Tokenizer, most: int, shift: int = 0) -> list[TextPiece]:
    """Pieces of about equal size, which overlap so that a phrase that a cut splits is whole in the next.

    They are placed as if the text began at `shift`.
    """
    tokens = tokenizer.encode(text, add_special_tokens=False)
    offsets, words = tokens.offsets, tokens.word_ids
    if not offsets:
        return []
    starts, ends = zip(*offsets, strict=True)
    overlap = most // 10
    slack = most * 3 // 40  # how far a cut may move to meet the end of a sentence or a word

    def merit_of_cut_before(token: int) -> tuple[bool, bool, bool]:
        end = ends[token - 1]
        at_space = text[end : end + 1].isspace()
        ends_sentence = text[end - 1] in ("。！？.!?" if at_space else "。！？")
        return ends_sentence, at_space, words[token] != words[token - 1]

    def cut_near(token: int, limit: int) -> int:
        candidates = range(token - slack, min(token + slack, limit) + 1)
        return max(candidates, key=lambda cut: (merit_of_cut_before(cut), -abs(cut - token)))

    pieces, first = [], 0
    while len(offsets) - first > most:
        new_tokens = len(offsets) - first - overlap
        pieces_left = math.ceil(new_tokens / (most - overlap))
        cut = cut_near(first + overlap + new_tokens // pieces_left, limit=first + most)
        pieces.append(TextPiece(shift + starts[first], shift + ends[cut - 1], cut - first))
        first = cut_near(cut - overlap, limit=cut - overlap // 2)
    return [*pieces, TextPiece(shift + starts[first], shift + len(text), len(offsets) - first)]


def fitted(lines: Sequence[str], tokenizer: Tokenizer, most: int) -> str:
    """The lines, cut to so many tokens. The longest give way first: a title is short."""
    offsets = [tokenizer.encode(line, add_special_tokens=False).offsets for line in lines]
    each = most
    while sum(min(len(tokens), each) for tokens in offsets) > most:
        each -= 1
    kept = []
    for line, tokens in zip(lines, offsets, strict=True):
        if len(tokens) > each:
            start_of_cut, _ = tokens[each]
            line = line[: start_of_cut + 1].rpartition(" ")[0] or line[:start_of_cut]
        kept.append(line)
    return "\n".join(filter(None, kept))


def table_pieces(text: str, table: BlockRange, context: str, tokenizer: Tokenizer, most: int) -> list[TextPiece]:
    """A short table whole, or each row of a long one with the header that it needs if it begins a chunk."""
    most -= count_tokens(context, tokenizer)
    pieces = overlapping(text[table.start : table.end], tokenizer, most, table.start)
    if len(pieces) > 1:
        header = text[table.start : table.header_end]
        if count_tokens(header, tokenizer) > most // 2:
            header = ""
        header_tokens = count_tokens(header, tokenizer)
        pieces = [TextPiece(table.start, table.header_end, header_tokens, is_heading=True)] if header else []
        start = table.start + len(header)
        for row in text[start : table.end].splitlines(keepends=True):
            pieces += [
                piece._replace(header=header) for piece in overlapping(row, tokenizer, most - header_tokens, start)
            ]
            start += len(row)
    return [piece._replace(context=context) for piece in pieces]


def joined(pieces: list[TextPiece], tokenizer: Tokenizer, most: int) -> Iterator[TextPiece]:
    """Join as many neighbours as fit. A heading begins a chunk, unless the one before has hardly begun."""

    def begin(piece: TextPiece) -> TextPiece:
        return piece._replace(tokens=piece.tokens + count_tokens(f"{piece.context}\n{piece.header}", tokenizer))

    chunk = begin(pieces[0])
    for piece in pieces[1:]:
        tokens = chunk.tokens + piece.tokens
        is_new_topic = piece.is_heading and not chunk.is_heading and chunk.tokens > most // 4
        overlaps = piece.start < chunk.end
        if tokens > most or is_new_topic or overlaps:
            yield chunk
            chunk = begin(piece)
        else:
            heading = piece.heading if chunk.is_heading else chunk.heading
            is_heading = chunk.is_heading and piece.is_heading
            chunk = chunk._replace(end=piece.end, tokens=tokens, heading=heading, is_heading=is_heading)
    yield chunk


def split_into_chunks(
    text: str,
    stretches: Sequence[BlockRange],
    tokenizer: Tokenizer,
    most: int = CHUNK_TOKENS,
    heading: str | None = None,
    contexts: Mapping[int, Sequence[str]] | None = None,
) -> list[TextPiece]:
    """Cut a page into chunks of at most so many tokens, which end with a block where they can.

    `heading` is the last one on the pages before. `contexts` has the lines that say what each table is, by its block.
    """
    if not stretches:
        return overlapping(text, tokenizer, most)
    chunks: list[TextPiece] = []
    for is_left_out, run in groupby(stretches, lambda stretch: stretch.kind in NOT_EMBEDDED):
        if is_left_out:
            continue
        pieces: list[TextPiece] = []
        for stretch in run:
            block_text, is_heading = text[stretch.start : stretch.end], stretch.kind == "heading"
            if is_heading:
                heading = one_line(block_text)
            if stretch.kind == "table":
                context = fitted((contexts or {}).get(stretch.block, ()), tokenizer, int(most * CONTEXT_SHARE))
                found = table_pieces(text, stretch, context, tokenizer, most)
            else:
                # Leave room for a heading just above to join its text.
                waiting = pieces[-1].tokens if pieces and pieces[-1].is_heading else 0
                found = overlapping(block_text, tokenizer, most - min(waiting, most // 4), stretch.start)
            pieces += [piece._replace(heading=heading, is_heading=is_heading or piece.is_heading) for piece in found]
        if pieces:
            chunks += joined(pieces, tokenizer, most)
    return chunks

"""Cut a page into the pieces that are embedded."""

import math

from tokenizers import Tokenizer

CHUNK_TOKENS = 160  # a paragraph or so; the cost of attention grows with the square of this
OVERLAP_TOKENS = 16  # a phrase that a cut splits is whole in the next chunk
CUT_SLACK_TOKENS = 12  # how far a cut may move to meet the end of a sentence or a word


def split_into_chunks(text: str, tokenizer: Tokenizer) -> list[str]:
    """Cut a page into overlapping chunks of about equal size, none longer than CHUNK_TOKENS."""
    tokens = tokenizer.encode(text, add_special_tokens=False)
    offsets, words = tokens.offsets, tokens.word_ids

    def merit_of_cut_before(token: int) -> tuple[bool, bool, bool]:
        end = offsets[token - 1][1]
        at_space = text[end : end + 1].isspace()
        ends_sentence = text[end - 1] in ("。！？.!?" if at_space else "。！？")
        return ends_sentence, at_space, words[token] != words[token - 1]

    def cut_near(token: int, limit: int) -> int:
        candidates = range(token - CUT_SLACK_TOKENS, min(token + CUT_SLACK_TOKENS, limit) + 1)
        return max(candidates, key=lambda cut: (merit_of_cut_before(cut), -abs(cut - token)))

    chunks, start = [], 0
    while (left := len(offsets) - start) > CHUNK_TOKENS:
        chunks_left = math.ceil((left - OVERLAP_TOKENS) / (CHUNK_TOKENS - OVERLAP_TOKENS))
        end = cut_near(start + OVERLAP_TOKENS + (left - OVERLAP_TOKENS) // chunks_left, limit=start + CHUNK_TOKENS)
        chunks.append(text[offsets[start][0] : offsets[end - 1][1]].strip())
        start = cut_near(end - OVERLAP_TOKENS, limit=end - OVERLAP_TOKENS // 2)
    return [*chunks, text[offsets[start][0] :].strip()] if offsets else []

"""What an index keeps of a page: its chunks, the texts beside them, and its terms."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sail_pdf.core.options import check_number
from sail_pdf.pages.types import Page

from .chunks import CHUNK_TOKENS, FEWEST_TOKENS, split_into_chunks
from .context import NOT_EMBEDDED, Above, above_each, table_contexts
from .models.embedding import Model, load_tokenizer
from .outline import LineBox, Outline
from .terms import find_terms
from .values import find_value_terms

SAID_OF_DOCUMENT = ("title", "author", "subject")
ON_THE_PAGE = ("field", "invoice")  # the kinds of annotations whose text the page shows too


class Chunk(NamedTuple):
    chunk: int  # from 0 on each page
    text: str
    heading: str | None
    context: str | None  # the headings and caption of the table whose rows it begins with
    boxes: list[LineBox]

    @property
    def embedded_text(self) -> str:
        return embedded_text(self.context, self.text)


class Aside(NamedTuple):
    """A text that keywords find, but that no chunk has."""

    kind: str
    text: str


class TermCount(NamedTuple):
    term: str
    count: int  # type: ignore[assignment]
    aside: int  # how many of those are in the page's asides


class PageTerms(NamedTuple):
    length: int  # in words, for BM25
    terms: list[TermCount]


def embedded_text(context: str | None, text: str) -> str:
    """What the models read of a chunk."""
    return f"{context}\n{text}" if context else text


def chunk_page(page: Page, above: Above, model: Model, tokens: int = CHUNK_TOKENS) -> list[Chunk]:
    """Cut a page into chunks that, with their context, have at most so many of the model's tokens.

    `above` is what `above_each` gives for this page.
    """
    text, blocks = page.text or "", page.blocks or []
    outline = Outline(text, blocks, page.words or ())
    tokenizer = load_tokenizer(model)
    pieces = split_into_chunks(text, outline.stretches, tokenizer, tokens, above.heading, table_contexts(blocks, above))
    return [
        Chunk(number, piece.text_in(text), piece.heading, piece.context or None, outline.boxes(piece.start, piece.end))
        for number, piece in enumerate(pieces)
    ]


def chunk_rows(pages: Sequence[Page], model: Mapping[str, Any], tokens: int) -> Iterator[dict[str, Any]]:
    """The chunks of a document as plain rows, each with its context in its text. `model` has a `Model`'s fields."""
    for page, above in zip(pages, above_each(pages), strict=True):
        for chunk in chunk_page(page, above, Model(**model), tokens):
            yield {
                "page": page.page,
                "chunk": chunk.chunk,
                "text": chunk.embedded_text,
                "heading": chunk.heading,
                "boxes": [box._asdict() for box in chunk.boxes],
            }


def chunk_tokens_for(model: Model, choice: int | None, option: str) -> int:
    """The size of chunks that was chosen with this option, or the default, within what the model takes."""
    room = model.tokens - len(load_tokenizer(model).encode(model.passage_prefix))
    tokens = min(CHUNK_TOKENS, room) if choice is None else choice
    check_number(option, tokens, FEWEST_TOKENS, room)
    return tokens


def said_about(page: Page) -> Iterator[Aside]:
    """What a file says beside what a page shows. What concerns all its pages is found on the first."""
    document = page.document if page.page == 1 and page.document else {}
    for kind in SAID_OF_DOCUMENT:
        yield Aside(kind, document.get(kind) or "")
    for name in document.get("attachments") or ():
        yield Aside("attachment", name)
    for note in page.annotations or ():
        if note["kind"] in ON_THE_PAGE:
            continue
        address = None if (note["target"] or "").startswith("#") else note["target"]
        yield Aside(note["kind"], " ".join(filter(None, [note["text"], address])))


def asides_of(page: Page) -> list[Aside]:
    """A page's margins and table of contents, and what its file says about it."""
    text = page.text or ""
    left_out = [
        Aside(stretch.kind, text[stretch.start : stretch.end].strip())
        for stretch in Outline(text, page.blocks or [], page.words or ()).stretches
        if stretch.kind in NOT_EMBEDDED
    ]
    return left_out + list(dict.fromkeys(aside for aside in said_about(page) if aside.text))


def word_counts(texts: Iterable[str]) -> Counter[str]:
    return Counter(found.term for text in texts for found in find_terms(text))


def value_counts(texts: Iterable[str]) -> Counter[str]:
    return Counter(found.term for text in texts for found in find_value_terms(text))


def count_terms(text: str, asides: Iterable[tuple[str, str]], contexts: Iterable[str | None] = ()) -> PageTerms:
    """Count a page's terms from what the index stores of it: its text, its asides and its chunks' contexts."""
    beside = list(map(Aside._make, asides))
    printed = " ".join(text.split())
    context_lines = dict.fromkeys(line for context in contexts for line in (context or "").splitlines())
    carried_over = [line for line in context_lines if line not in printed]
    texts = [text, *carried_over, *(aside.text for aside in beside if aside.kind not in NOT_EMBEDDED)]
    # A bookmark repeats its heading, and a title its first page, so these count no more than a margin does.
    aside_texts = [aside.text for aside in beside]
    words = word_counts(texts)
    counts, aside_counts = words + value_counts(texts), word_counts(aside_texts) + value_counts(aside_texts)
    return PageTerms(words.total(), [TermCount(term, count, aside_counts[term]) for term, count in counts.items()])

"""A table's chunks carry its caption and the headings above it."""

from sail_pdf.embedding.chunks import count_tokens
from sail_pdf.embedding.models.embedding import load_model
from sail_pdf.embedding.pages import above_each, asides_of, chunk_page, count_terms
from sail_pdf.pages.types import Block, Page, Word

ROWS = "\n".join(f"Stop {number} {number},250.50 {number}17.25" for number in range(1, 40))
PROSE = "The board met twice in the winter, and it heard that the boats had kept their times in all weathers."


def page(*parts):
    blocks = [Block(kind, level, text, 0, 0, 1, 1) for kind, level, text in parts]
    return Page(page=2, text="\n".join(block.text for block in blocks), blocks=blocks)


def chunks_of(pages, model, **options):
    return [chunk_page(page, above, model, **options) for page, above in zip(pages, above_each(pages), strict=True)]


def contexts(chunks):
    return [chunk.context for chunk in chunks]


def test_a_long_table_keeps_its_headings_and_caption_over_pages(model):
    first = page(
        ("heading", 1, "Fares"),
        ("heading", 2, "Summer"),
        ("paragraph", None, PROSE),
        ("heading", 2, "Winter"),
        ("paragraph", None, f"{PROSE} The prices are as follows:"),
        ("table", None, ROWS),
    )
    later = page(("margin", None, "Ledger"), ("table", None, ROWS), ("margin", None, "7"))
    chunks = chunks_of([first, later, later], model)
    expected = "Fares\nWinter\nThe prices are as follows:"
    assert chunks[0][0].context is None and chunks[0][-1].context == expected
    assert set(contexts(chunks[1] + chunks[2])) == {expected}
    assert chunks[2][0].embedded_text.startswith(f"{expected}\nStop 1 ")
    terms = count_terms(later.text, asides_of(later), contexts(chunks[2])).terms
    assert ("winter", 1, 0) in terms and ("ledger", 1, 1) in terms


def test_a_caption_at_the_foot_of_a_page_or_below_its_table_is_found(model):
    before = page(("paragraph", None, PROSE), ("caption", None, "Table 3: Fares by stop"))
    below = page(("paragraph", None, PROSE), ("table", None, ROWS), ("caption", None, "Table 4: Freight"))
    _, second, third = chunks_of([before, page(("table", None, ROWS)), below], model)
    assert set(contexts(second)) == {"Table 3: Fares by stop"} and third[1].context == "Table 4: Freight"


def test_a_page_that_opens_with_a_title_takes_nothing_from_the_one_before(model):
    before = page(("heading", 1, "Fares"), ("table", None, ROWS))
    titled = page(("paragraph", None, "Wages by port"), ("table", None, ROWS))
    assert chunks_of([before, titled], model)[1][-1].context == "Wages by port"


def test_context_and_text_together_fit_the_size_of_chunks(model):
    wordy = page(("heading", 1, "Fares"), ("caption", None, " ".join([PROSE] * 5)), ("table", None, ROWS))
    for tokens in (32, 160):
        (chunks,) = chunks_of([wordy], model, tokens=tokens)
        assert max(count_tokens(chunk.embedded_text, load_model(model)[0]) for chunk in chunks) <= tokens
        assert chunks[-1].context.startswith("Fares\nThe board")


def test_a_formula_whose_text_is_markup_does_not_cost_a_page_its_blocks(model):
    words = [Word(text, line, None, 0, 10 * line, 5, 5, 0) for line, text in enumerate(["Areas", "ab", "Ledger"], 1)]
    blocks = [
        Block("heading", 1, "Areas", 0, 0, 1, 1, words=[0]),
        Block("formula", None, r"\frac{a}{b}", 0, 0, 1, 1, words=[1]),
        Block("margin", None, "Ledger", 0, 0, 1, 1, words=[2]),
    ]
    ((chunk,),) = chunks_of([Page(text="Areas\nab\nLedger", blocks=blocks, words=words)], model)
    assert (chunk.text, chunk.heading, len(chunk.boxes)) == ("Areas\nab", "Areas", 2)

import pytest

from drawn import SENTENCES, drawn, paragraph, reading, text


@pytest.mark.parametrize(
    "outline",
    [
        {"I. The service": 1, "1. Sailings": 2, "2. Fares": 2, "II. The boats": 1, "1. Upkeep": 2},
        {"Part I Service": 1, "Item 1. Sailings": 2, "Part II Boats": 1, "Item 2. Upkeep": 2},
        {"1. The service": 1, "A. Sailings": 2, "B. Fares": 2, "2. The boats": 1},
        {"1. The service": 1, "2. The boats": 1, "A. Timetables": 1, "B. Accounts": 1},
    ],
    ids=["roman", "words", "letters", "appendices"],
)
def test_in_one_type_the_numbering_shows_which_headings_hold_which(outline):
    content = []
    for number, title in enumerate(outline):
        content.append(text(60, 130 + 90 * number, title, 13, "B"))
        content += paragraph(60, 152 + 90 * number, " ".join(SENTENCES[:3]))
    blocks = reading(drawn(content)).blocks
    assert {block.text: block.level for block in blocks if block.kind == "heading"} == outline

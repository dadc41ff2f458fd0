"""Reading order, on boxes alone."""

import random

import pytest
from recognition.typeset import LAYOUTS, SIZE, laid_out

from sail_pdf.layout.boxes import Box, split_at_gutters
from sail_pdf.layout.ordering import order_boxes


def as_detected(sheet):
    """The cells as a detector gives them: in any order, a little off, and some joined across a narrow gap."""
    lines = []
    for cell in sorted((cell for row in sheet.rows for cell in row), key=lambda cell: (cell[0].top, cell[0].left)):
        last = lines[-1][-1] if lines else None
        is_near = last and last.top == cell[0].top and cell[0].left - last.right < 1.2 * SIZE
        if is_near and sheet.random.random() < 0.3:
            lines[-1] = lines[-1] + cell
        else:
            lines.append(cell)
    sheet.random.shuffle(lines)
    lean = sheet.random.uniform(-0.005, 0.005)  # margins are seldom quite square to the lines
    for line in lines:
        dx, up, down = (sheet.random.uniform(-0.08, 0.08) * SIZE for _ in range(3))
        dx += lean * line[0].top
        line[:] = [Box(word.left + dx, word.top + up, word.right + dx, word.bottom + down, word.text) for word in line]
    return lines


def ordered_texts(lines):
    return [" ".join(box.text for box in row) for row in order_boxes(split_at_gutters(lines))]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_generated_layouts_come_out_in_the_order_they_were_written(layout):
    for seed in range(10):
        sheet = laid_out(layout, seed)
        assert ordered_texts(as_detected(sheet)) == sheet.texts(), f"seed {seed}"


def test_any_boxes_come_out_once_each_whatever_their_order_and_scale():
    for seed in range(20):
        chance = random.Random(seed)
        corners = [(chance.uniform(0, 800), chance.uniform(0, 500)) for _ in range(chance.randrange(60))]
        boxes = [
            Box(x, y, x + chance.uniform(5, 300), y + chance.uniform(8, 30), f"some running words {number}")
            for number, (x, y) in enumerate(corners)
        ]
        texts = [box.text for row in order_boxes(boxes) for box in row]
        assert sorted(texts) == sorted(box.text for box in boxes)
        enlarged = [Box(*(4 * edge for edge in box[:4]), box.text) for box in reversed(boxes)]
        assert [box.text for row in order_boxes(enlarged) for box in row] == texts


def test_an_initial_joins_the_first_line_beside_it():
    lines = [[Box(0, 0, 55, 66, "O")], *([Box(60, 24 * row, 500, 24 * row + 18, f"line {row}")] for row in range(3))]
    assert ordered_texts(lines) == ["O line 0", "line 1", "line 2"]

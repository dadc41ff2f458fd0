"""Divide lines that are in reading order into paragraphs."""

from .words import Block, Line


def into_blocks(lines: list[Line]) -> list[Block]:
    blocks: list[Block] = []
    for number, line in enumerate(lines):
        above = lines[number - 1].box
        if not number or not -0.5 < (line.box.top - above.bottom) / line.box.height < 0.7:
            blocks.append(Block("paragraph", []))
        blocks[-1].lines.append(line)
    return blocks

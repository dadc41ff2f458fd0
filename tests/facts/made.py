"""Pages that are set down word by word, so that a test of their meaning depends on no reader and no layout."""

import re

import pyarrow as pa

from sail_pdf.pages.schema import TABLE
from sail_pdf.pages.types import Page

LETTER, LINE, SIZE = 5, 14, 10  # points


def words_of(text, x, y, score=None):
    """Each letter and each space is as wide as any other, so two spaces or more make a wide gap."""
    places = [(word[0], x + LETTER * word.start()) for word in re.finditer(r"\S+", text)]
    common = {"line": 1, "score": score, "y": y, "height": SIZE, "angle": 0}
    return [{"text": word, "x": left, "width": LETTER * len(word), **common} for word, left in places]


def page_of(words, blocks, number=1, **columns):
    text = "\n".join(block["text"] for block in blocks)
    row = {"path": "/made.pdf", "page": number, "status": "ok", "text": text, "words": words, "blocks": blocks}
    row |= {"width": 2000, "height": 2000, "rotation": 0, **columns}
    return Page.from_row(pa.Table.from_pylist([row], TABLE).to_pylist()[0])


def typed(text, number=1, score=None, **columns):
    """A page that looks like the text. With a score, it is as OCR read it."""
    lines = text.strip("\n").split("\n")
    words = [word for index, line in enumerate(lines) for word in words_of(line, 0, LINE * index, score)]
    return page_of(words, [block("paragraph", text, 0, LINE * len(lines))], number, **columns)


def block(kind, text, y, height, cells=None):
    return {"kind": kind, "text": text, "x": 0, "y": y, "width": 1900, "height": height, "cells": cells, "size": SIZE}


def laid_out(*parts, number=1):
    """A page of paragraphs and tables, as format 2 stores them: without boxes for the cells.

    A table is lines with "|" between the cells. "#" begins a line of its header, and "<" is spanned from the left.
    """
    words, blocks, y = [], [], 0
    for part in parts:
        top, cells = y, []
        for row, line in enumerate(part.strip("\n").split("\n")):
            for column, text in enumerate(line.removeprefix("#").split("|")):
                if text.strip() == "<":
                    cells[-1]["columns"] += 1
                    continue
                place = {"row": row, "column": column, "rows": 1, "columns": 1}
                cells.append({**place, "header": line.startswith("#"), "text": text.strip()})
                words += words_of(text, 400 + 120 * column if column else 0, y)
            y += LINE
        blocks.append(
            block("table", part, top, y - top, cells) if "|" in part else block("paragraph", part, top, y - top)
        )
    return page_of(words, blocks, number, height=y)

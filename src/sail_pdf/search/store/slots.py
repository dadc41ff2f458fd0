"""A page's slot says where it is stored: its high bits are the start of its part's name, and its low bits its row.

Unlike `page_id`, it is sorted within a file and names that file, so a few pages are fetched without a search.
It changes whenever the part is written anew.
"""

from typing import TypeVar

import numpy as np

ROW_BITS = 20
NAME_DIGITS = 10  # 40 bits: among a thousand parts, two share them once in two million indexes

Slots = TypeVar("Slots", int, np.ndarray)


def part_number(part: str) -> int:
    return int(part.removeprefix("part-")[:NAME_DIGITS], 16)


def slots_of(part: str, pages: int) -> np.ndarray:
    return (part_number(part) << ROW_BITS) + np.arange(pages, dtype=np.int64)


def part_number_of(slots: Slots) -> Slots:
    return slots >> ROW_BITS

"""What a file's bookmarks and tags say that its headings are. The caller holds the PDFium lock."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from .calls import plain, results, string
from .drawing import TEXT, Drawing

MOST_BOOKMARKS, MOST_TAGS = 20_000, 3_000  # a damaged file's may run in circles
DEEPEST_CONTENT = 3  # tags within a heading
HEADING_TAG = re.compile(r"H\d?|Title")
CONTAINERS = ("Document", "Part", "Art", "Sect", "Div", "NonStruct")  # no other tag is searched for headings


class Bookmark(NamedTuple):
    title: str
    depth: int


def read_bookmarks(document: int) -> dict[int, list[Bookmark]]:
    """Return the bookmarks by the number of the page to which they lead."""
    found, seen = defaultdict(list), set[int]()
    waiting = [(plain("FPDFBookmark_GetFirstChild")(document, None), 1)]
    while waiting and len(seen) < MOST_BOOKMARKS:
        bookmark, depth = waiting.pop()
        if bookmark and bookmark not in seen:
            seen.add(bookmark)
            if target := plain("FPDFBookmark_GetDest")(document, bookmark):
                page = plain("FPDFDest_GetDestPageIndex")(document, target) + 1
                found[page].append(Bookmark(string("FPDFBookmark_GetTitle", bookmark), depth))
            waiting.append((plain("FPDFBookmark_GetNextSibling")(document, bookmark), depth))
            waiting.append((plain("FPDFBookmark_GetFirstChild")(document, bookmark), depth + 1))
    return found


def children_of(element: int) -> list[int]:
    places = range(min(plain("FPDF_StructElement_CountChildren")(element), MOST_TAGS))
    return list(filter(None, results("FPDF_StructElement_GetChildAtIndex", element, places)))


def contents_of(element: int, depth: int = 0) -> Iterator[int]:
    places = range(plain("FPDF_StructElement_CountChildren")(element))
    yield from results("FPDF_StructElement_GetChildMarkedContentID", element, places)
    if depth < DEEPEST_CONTENT:
        for child in children_of(element):
            yield from contents_of(child, depth + 1)


def tagged_headings(page: int, drawing: Drawing) -> np.ndarray:
    """Return the boxes of the text that is tagged as a heading."""
    marks: set[int] = set()
    if tree := plain("FPDF_StructTree_GetForPage")(page):
        tops = range(plain("FPDF_StructTree_CountChildren")(tree))
        waiting = list(filter(None, results("FPDF_StructTree_GetChildAtIndex", tree, tops)))
        for element in islice(waiting, MOST_TAGS):  # the list grows meanwhile
            tag = string("FPDF_StructElement_GetType", element)
            if tag in CONTAINERS:
                waiting += children_of(element)
            elif HEADING_TAG.fullmatch(tag):
                marks.update(contents_of(element))
        plain("FPDF_StructTree_Close")(tree)
    marks.discard(-1)  # a child that is no marked content
    if not marks:
        return np.zeros((0, 4))
    texts = drawing.objects[drawing.of_kind(TEXT)]
    return texts["box"][np.isin(results("FPDFPageObj_GetMarkedContentID", texts["handle"].tolist()), list(marks))]

"""Give each word the address of the link that lies over it."""

import numpy as np

from sail_pdf.documents.markup import Markup
from sail_pdf.layout.pairs import best_of_each, overlapping, shared_sides
from sail_pdf.layout.words import PlacedWord, corners_of, flat

# Of the smaller of the two boxes. A link may cover many words, or only the figure in "[12],".
LEAST_SHARED = 0.5


def areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)


def with_links(lines: list[list[PlacedWord]], markup: Markup) -> list[list[PlacedWord]]:
    if not markup.link_targets:
        return lines
    words = flat(lines)
    corners = corners_of(words)
    word, link = overlapping(corners, markup.link_boxes)
    shared = shared_sides(corners[word], markup.link_boxes[link]).prod(axis=1)
    link_areas = areas(markup.link_boxes)[link]
    fitting = np.flatnonzero(shared > LEAST_SHARED * np.minimum(areas(corners)[word], link_areas))
    best = fitting[best_of_each(word[fitting], -shared[fitting].round(), link_areas[fitting])]
    targets = {words[word[pair]]: markup.link_targets[link[pair]] for pair in best}
    return [[word._replace(link=targets[word]) if word in targets else word for word in line] for line in lines]

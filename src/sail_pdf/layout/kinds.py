"""Give a block of text the kind that the model sees, unless its words or its place rule that out."""

import numpy as np

from .boxes import Box, group_rows
from .pairs import around
from .scored import SURELY_NOT, ScoredPage
from .typeface import type_of, usual_type
from .wording import FOLIO, MARKER, SCALE_NOTE, is_caption
from .words import Line, Region

TEXT_KINDS = ("paragraph", "heading", "item", "caption", "footnote", "margin", "code")
SURE_MARGIN = 0.6  # exports leave margins out, so a wrong one loses text
SURE_OF_NO_HEADING = 0.75  # likewise, for a line that may be a heading whose text begins on the next page
NEARLY = 0.15  # a block that is this likely to be a heading becomes one if its document has others like it
TELLING_LINES = 3  # are enough to show a block's type
LONGEST_HEADING = 300  # characters
HARDLY_MARGIN = 0.2  # a piece that is less likely to be a margin is main text
MARGIN_EDGE = 0.2  # of the page, within which a margin begins
MOST_IN_MARGIN = 3  # runs in a row; more are the cells of a table
MOST_BEYOND_MARGIN = 40  # characters, such as those of a stamp


def pages_under(row: list[Box]) -> int:
    """Two if a row runs from one page number to the next, as the foot of a spread does. Otherwise one."""
    first, last = row[0].text, row[-1].text
    is_spread = FOLIO.fullmatch(first) and FOLIO.fullmatch(last) and first.isdecimal() and last.isdecimal()
    return 2 if is_spread and int(last) == int(first) + 1 else 1


def may_be_margin(members: list[int], page: ScoredPage) -> bool:
    """Whether some pieces stand outside the main text: beside it, or above or below it in a row of their own."""
    left, top, right, bottom = page.pieces.boxes.T
    start, upper, end, lower = around(page.pieces.boxes[members])
    lengths = np.where(page.scores.of("margin") < HARDLY_MARGIN, page.pieces.lengths, 0)
    lengths[members] = 0
    paper = page.upright.paper
    to_edges = np.array([start, upper, -end, -lower]) - paper * [1, 1, -1, -1]
    is_at_edge = to_edges < MARGIN_EDGE * np.tile(paper[2:] - paper[:2], 2)
    if is_at_edge[0::2].any() and lengths.any() and min(lengths @ (left < end), lengths @ (right > start)) == 0:
        return True
    # A short page may have its number anywhere beneath its text, in the middle or at the right.
    is_folio = FOLIO.fullmatch(" ".join(run.text for run in page.runs_of(members)))
    if not is_at_edge[1::2].any() and not (is_folio and end > (paper[0] + paper[2]) / 2 - page.upright.em):
        return False
    is_level = page.pieces.is_run & (upper < (top + bottom) / 2) & ((top + bottom) / 2 < lower)
    rows = group_rows(page.runs_of(np.flatnonzero(is_level)))
    has_own_row = not lengths[is_level].any() and all(len(row) <= MOST_IN_MARGIN * pages_under(row) for row in rows)
    return bool(has_own_row and min(lengths @ (bottom < upper), lengths @ (top > lower)) <= MOST_BEYOND_MARGIN)


def votes_for(members: list[int], page: ScoredPage) -> dict[str, float]:
    votes = page.vote(members)
    if votes["margin"] > NEARLY and not may_be_margin(members, page):
        votes["margin"] = 0
    return votes


def likeliest(votes: dict[str, float]) -> str:
    """The kind of a block of text. What looked like an inset and has not become one is a paragraph."""
    as_text = {kind: votes[kind] for kind in TEXT_KINDS}
    as_text["paragraph"] += 1 - sum(as_text.values())
    return max(as_text, key=as_text.__getitem__)


def kind_of(text: str, votes: dict[str, float]) -> str:
    """The model's choice, unless the text cannot be of that kind."""
    kind = likeliest(votes)
    if kind == "paragraph" and is_caption(text) and votes["caption"] > SURELY_NOT:
        return "caption"
    if kind in ("paragraph", "item"):
        has_marker = MARKER.match(text) and len(text) > 2
        is_listed = kind == "item" or not text[:1].isalnum() or votes["item"] > NEARLY
        return "item" if has_marker and is_listed else "paragraph"
    if kind in ("margin", "heading") and SCALE_NOTE.match(text):
        return "caption"
    if kind == "margin" and votes[kind] < (SURE_OF_NO_HEADING if votes["heading"] > NEARLY else SURE_MARGIN):
        return "paragraph"
    if kind == "heading" and (len(text) > LONGEST_HEADING or sum(map(str.isalpha, text)) < 2):
        return "paragraph"
    return kind


def text_region(lines: list[Line], votes: dict[str, float]) -> Region:
    longest = sorted(lines, key=lambda line: -len(line.text))[:TELLING_LINES]
    look = usual_type([type_of(line.words, line.text) for line in longest], [len(line.text) for line in longest])
    kind = kind_of(" ".join([line.text for line in lines]), votes)
    is_nearly_heading = kind != "heading" and votes["heading"] > NEARLY
    return Region(kind, lines, size=look.size, style=look.style, is_nearly_heading=is_nearly_heading)

"""Assemble rows that are in reading order into blocks of text, along the links that the model sees."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby
from math import isclose

from .boxes import Box, merge, runs_on
from .kinds import TEXT_KINDS, likeliest, text_region, votes_for
from .scored import LIKELY, ScoredPage
from .wording import NOTE, PLAIN_BULLETS, SCALE_NOTE, depth_of, is_caption
from .words import Line, PlacedWord, Region

SURE_LINK = 0.8  # for a line to join a block from which other lines have parted it
SAME_SIZE = 0.03  # sizes that differ by a smaller share are one
WIDEST_LEADING = 1.6  # sizes of its type, from one line of a heading to the next


@dataclass(eq=False)
class RowStretch:
    """The part of a row that belongs to one block."""

    row: int
    words: list[Box] = field(default_factory=list)
    pieces: list[int] = field(default_factory=list)
    given: Line | None = None  # as a reader has it, if that is to be kept

    @property
    def has_bullet(self) -> bool:
        return len(self.words) > 1 and self.words[0].text in PLAIN_BULLETS


@dataclass(eq=False)
class Draft:
    """A block of text that is being put together."""

    stretches: list[RowStretch]

    @property
    def pieces(self) -> list[int]:
        return [piece for stretch in self.stretches for piece in stretch.pieces]


class Assembly:
    """Takes a page's rows in reading order, and its insets between them."""

    def __init__(self, page: ScoredPage) -> None:
        self.page, self.rows = page, 0
        self.piece_of = {word: piece for piece, run in enumerate(page.pieces.runs) for word in run.words}
        self.linked: dict[int, dict[int, float]] = defaultdict(dict)
        for one, other, strength in zip(*(column.tolist() for column in page.links), strict=True):
            self.linked[one][other] = self.linked[other][one] = strength
        self.parts: list[Draft | Region] = []
        self.ending_with: dict[int, Draft] = {}  # by the pieces of its last stretch

    def stretches_of(self, row: list[Box]) -> list[RowStretch]:
        stretches: list[RowStretch] = []
        words = (self.page.upright.sheet.boxes[number] for box in row for number in box.words)
        for piece, run in groupby(words, lambda word: self.piece_of[word.words[0]]):
            if not stretches or self.linked[piece].get(stretches[-1].pieces[-1], 1) < LIKELY:
                stretches.append(RowStretch(self.rows))
            stretches[-1].words += run
            stretches[-1].pieces.append(piece)
        return stretches

    def draft_before(self, stretch: RowStretch) -> Draft | None:
        """The block that a stretch goes on with, if any."""
        if stretch.has_bullet:
            return None
        strengths: dict[Draft, list[float]] = defaultdict(list)
        for piece in stretch.pieces:
            for other, strength in self.linked[piece].items():
                if (draft := self.ending_with.get(other)) and draft.stretches[-1].row < stretch.row:
                    strengths[draft].append(strength)
        best = max(strengths, key=lambda draft: max(strengths[draft]), default=None)
        if best is None:
            return None
        strength = (max(strengths[best]) + sum(strengths[best]) / len(strengths[best])) / 2
        if best is self.parts[-1]:
            return best if strength > LIKELY else None
        # This changes the order of the text. In a scan, the labels of a form look too much like a column for that.
        upper, lower = merge(best.stretches[-1].words), merge(stretch.words)
        is_safe = not self.page.is_scanned(stretch.pieces[0]) or runs_on(upper, lower)
        return best if strength > SURE_LINK and is_safe else None

    def add(self, stretch: RowStretch, draft: Draft | None) -> None:
        if draft:
            for piece in draft.stretches[-1].pieces:
                self.ending_with.pop(piece, None)
        else:
            draft = Draft([])
            self.parts.append(draft)
        draft.stretches.append(stretch)
        self.ending_with |= dict.fromkeys(stretch.pieces, draft)

    def add_row(self, row: list[Box]) -> None:
        for stretch in self.stretches_of(row):
            self.add(stretch, self.draft_before(stretch))
        self.rows += 1

    def add_line(self, boxes: list[Box], words: list[PlacedWord], text: str) -> None:
        """Add a line that stays whole and in its place."""
        pieces = sorted({self.piece_of[box.words[0]] for box in boxes})
        stretch = RowStretch(self.rows, boxes, pieces, Line(words, text, merge(boxes)))
        draft = self.draft_before(stretch)
        self.add(stretch, draft if draft and draft is self.parts[-1] else None)
        self.rows += 1

    def add_inset(self, regions: list[Region]) -> None:
        self.parts += regions

    def share_a_line(self, before: Draft | Region, after: Draft | Region) -> bool:
        """Whether two blocks of one line each, such as a label and its value, are best left side by side."""
        if isinstance(before, Region) or isinstance(after, Region) or len(before.stretches + after.stretches) > 2:
            return False
        if before.stretches[0].row != after.stretches[0].row or after.stretches[0].has_bullet:
            return False
        kinds = {likeliest(votes_for(draft.pieces, self.page)) for draft in (before, after)}
        return kinds == {"margin"} or kinds <= {"paragraph", "item"}

    def regions(self) -> list[Region]:
        parts: list[Draft | Region] = []
        for part in self.parts:
            before = parts[-1] if parts else None
            if isinstance(before, Draft) and isinstance(part, Draft) and self.share_a_line(before, part):
                before.stretches[0].words += part.stretches[0].words
                before.stretches[0].pieces += part.stretches[0].pieces
            else:
                parts.append(part)
        return with_headings_joined([self.finished(part) if isinstance(part, Draft) else part for part in parts])

    def finished(self, draft: Draft) -> Region:
        lines = [stretch.given or self.page.upright.sheet.line_of(stretch.words) for stretch in draft.stretches]
        return text_region(lines, votes_for(draft.pieces, self.page))


def goes_on_heading(upper: Region, lower: Region) -> bool:
    """Whether two headings are the lines of one: in the same type, with no more than a line's leading between them."""
    are_headings = upper.kind == "heading" and (lower.kind == "heading" or lower.is_nearly_heading)
    if not (are_headings and upper.size and lower.size) or upper.style != lower.style:
        return False
    above, below = upper.lines[-1].box, lower.lines[0].box
    is_close = 0 < below.middle - above.middle < WIDEST_LEADING * upper.size
    is_beneath = below.left < above.right and above.left < below.right
    is_alike = isclose(upper.size, lower.size, rel_tol=SAME_SIZE)
    return is_close and is_beneath and is_alike and not depth_of(lower.lines[0].text)


def with_headings_joined(regions: list[Region]) -> list[Region]:
    joined: list[Region] = []
    for region in regions:
        if joined and goes_on_heading(joined[-1], region):
            joined[-1].lines += region.lines
        else:
            joined.append(region)
    return joined


def into_blocks(parts: list[Line | Region]) -> list[Region]:
    """Make blocks of the titles and notes that lay within a table's region, and were set aside from its cells."""
    drafts: list[list[Line] | Region] = []
    for part in parts:
        if isinstance(part, Region):
            drafts.append(part)
        elif drafts and isinstance(drafts[-1], list) and not (is_caption(part.text) or NOTE.match(part.text)):
            drafts[-1].append(part)
        else:
            drafts.append([part])
    return [draft if isinstance(draft, Region) else aside_region(draft) for draft in drafts]


def aside_region(lines: list[Line]) -> Region:
    is_title = is_caption(lines[0].text) or SCALE_NOTE.match(lines[0].text)
    return text_region(lines, dict.fromkeys(TEXT_KINDS, 0.0) | {"caption" if is_title else "paragraph": 1.0})

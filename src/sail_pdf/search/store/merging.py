"""Decide which parts become one part, and which parts share a segment. Nothing here reads or writes."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from .index import Index

PART_PAGES = 4096  # a change to one page writes its whole part anew
SEGMENT_PAGES = 64 * PART_PAGES  # and the part's segment, but a query pays for each segment

PagesOf = Mapping[str, Mapping[str, int]]  # for each part, how many pages it has of each path
Merge = dict[str, list[str]]  # the paths to take from each part


def is_small(pages: int) -> bool:
    return pages < PART_PAGES // 2


def parts_to_settle(index: Index, pages_of: PagesOf) -> list[str]:
    """The unsettled parts, those that hold other pages of their documents, and the small ones."""
    split = {path for part in index.unsettled for path in pages_of[part]}
    return [
        part
        for part, pages in index.parts.items()
        if part in index.unsettled or is_small(pages) or not split.isdisjoint(pages_of[part])
    ]


def plan_merges(parts: Collection[str], pages_of: PagesOf) -> list[Merge]:
    """Share out the documents of some parts among new parts of about PART_PAGES pages. None is split."""
    holders: dict[str, list[str]] = defaultdict(list)
    for part in parts:
        for path in pages_of[part]:
            holders[path].append(part)
    sizes = {part: sum(pages_of[part].values()) for part in parts}
    first_paths = {part: min(pages_of[part]) for part in parts}

    def place_in_line(path: str) -> tuple[str, str, str]:
        """The documents of a large part stay together, so that few tasks have to read it."""
        home = max(holders[path], key=sizes.__getitem__)
        return (path, "", "") if is_small(sizes[home]) else (first_paths[home], home, path)

    merges: list[Merge] = []
    pages = PART_PAGES
    for path in sorted(holders, key=place_in_line):
        if pages >= PART_PAGES:
            merges.append({})
            pages = 0
        for part in holders[path]:
            merges[-1].setdefault(part, []).append(path)
            pages += pages_of[part][path]
    return merges


def plan_segments(index: Index) -> list[list[str]]:
    """The parts of each new segment, so that no part is left loose.

    A small part gets a segment to itself, since the next addition replaces it. Other parts take in the segments that
    are no larger than twice themselves. So there are few segments, and a small addition rebuilds no large one.
    """

    def pages_in(parts: list[str]) -> int:
        return sum(index.parts[part] for part in parts)

    loose = index.loose_parts
    groups: list[list[str]] = []
    for part in loose:
        if not is_small(index.parts[part]):
            if not groups or pages_in([*groups[-1], part]) > SEGMENT_PAGES:
                groups.append([])
            groups[-1].append(part)
    small = [[part] for part in loose if is_small(index.parts[part])]
    if not groups:
        return small
    for parts in sorted((segment.parts for segment in index.segments.values()), key=pages_in):
        pages, room = pages_in(parts), SEGMENT_PAGES - pages_in(groups[-1])
        if not is_small(pages) and pages <= min(2 * pages_in(groups[-1]), room):
            groups[-1] += parts
    return groups + small

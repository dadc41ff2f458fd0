"""Settle what needs a whole document, such as heading levels and running heads, for files that were read in spans."""

from collections.abc import Collection, Iterator
from functools import partial

from sail_pdf.core.isolation.workers import Task
from sail_pdf.pages.holdings import Holdings
from sail_pdf.pages.writer import PagesWriter

from .tasks import Settling, apply_patches, stage_patch

UNSETTLED = "unsettled"  # in the table's marker: the contents that a killed run may have left unsettled
MOST_FILES = 50  # of one task, which holds all their blocks


def settle(table: PagesWriter, paths: Collection[str], task: Task, workers: int) -> None:
    """Some tasks work out the new blocks, file by file. Others then put them in, part by part."""
    groups = list(in_groups(table.holdings, paths, workers))
    settlings = [Settling(group, table.holdings.parts_of(group), table.new_staged()) for group in groups]
    changed_parts = table.staging.tasks.run(partial(stage_patch, task=task), settlings)
    patches_of: dict[str, list[str]] = {}
    for settling, parts in zip(settlings, changed_parts, strict=True):
        for part in parts:
            patches_of.setdefault(part, []).append(settling.staged)
    table.rewrite(apply_patches, patches_of)


def in_groups(holdings: Holdings, paths: Collection[str], workers: int) -> Iterator[list[str]]:
    """Files that share parts go together, so that few tasks read each part."""
    first_part = {path: part for part in reversed(holdings.parts_of(paths)) for path in holdings.by_part[part].paths}
    ordered = sorted(first_part.keys() & paths, key=lambda path: (first_part[path], path))
    size = min(MOST_FILES, 1 + len(ordered) // (2 * workers))
    for start in range(0, len(ordered), size):
        yield ordered[start : start + size]


def settle_what_was_left(table: PagesWriter, task: Task, workers: int) -> None:
    contents = table.marker.get(UNSETTLED, [])
    paths = {path for _, rows in table.holdings.outlines_with(contents) for path in rows["path"].to_pylist()}
    settle(table, paths, task, workers)
    table.mark(UNSETTLED, None)

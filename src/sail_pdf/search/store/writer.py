"""Commit changes to an index. Tasks write every file; this only decides which, moves them in and names them."""

import posixpath
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from sail_pdf.core.parts import Staging
from sail_pdf.core.progress import Reporter
from sail_pdf.core.sink import writing_to
from sail_pdf.core.storage import DRAFT, delete, move, names_in

from .clusters import FEWEST_CLUSTERED, GROWTH_BEFORE_RETRAINING, stage_centroids
from .files import Workplace
from .index import PART, Clustering, Index, Segment
from .merging import parts_to_settle, plan_merges, plan_segments
from .parts import StagedPart, stage_merged, stage_without
from .schema import CENTROIDS, FORMAT_VERSION, PART_TABLES, SEGMENT_TABLES
from .segments import StagedSegment, stage_segment

SAMPLED_PAGES = 2000  # they give the spread of a question's cosines to within 2%


class PartContents(NamedTuple):
    pages_of: dict[str, int]  # by path
    page_ids: np.ndarray


@dataclass
class IndexWriter:
    index: Index
    place: Workplace
    staging: Staging
    check_lock: Callable[[], None]
    reporter: Reporter
    known: dict[str, PartContents] = field(default_factory=dict)  # by part, of those that have been looked at

    def run_tasks(self, task: Callable[..., Any], jobs: Sequence[tuple[Any, ...]]) -> list[Any]:
        """Give `task(place, *job)` for each job. A named tuple comes back as a list."""
        place = self.place

        def run_one(_: object, job: tuple[Any, ...]) -> Any:
            with writing_to(place.url):
                return task(place, *job)

        return self.staging.tasks.run(run_one, jobs)

    def stage_parts(self, task: Callable[..., StagedPart], jobs: Sequence[tuple[Any, ...]]) -> list[StagedPart]:
        return list(map(StagedPart._make, self.run_tasks(task, jobs)))

    def contents_of(self, part: str) -> PartContents:
        if part not in self.known:
            pages = self.place.read("pages", part, ["path", "page_id"])
            self.known[part] = PartContents(Counter(pages["path"].to_pylist()), pages["page_id"].to_numpy())
        return self.known[part]

    def publish(self, index: Index) -> None:
        """Switch to a new state in one step. Its new files come from the staging folder, and the old ones go."""
        before, after = self.index.contents(), index.contents()
        self.check_lock()
        index = replace(index, writer=posixpath.basename(self.staging.folder))
        with writing_to(index.url):
            for table, names in after.items():
                for name in set(names).difference(before.get(table, ())):
                    move(self.place.staged(table, name), index.file(table, name))
            index.publish()
        self.index = index
        for table, names in before.items():
            for name in set(names).difference(after.get(table, ())):
                delete(index.file(table, name))
        self.known = {part: contents for part, contents in self.known.items() if part in index.parts}

    def replacing(self, old: Iterable[str], new: Iterable[StagedPart], unsettled: Iterable[str] = ()) -> Index:
        """The index with some parts in place of others."""
        index, new = self.index.without(old), list(new)
        for part in new:
            self.known[part.name] = PartContents(part.pages_of, np.array(part.page_ids, np.int64))
        return replace(
            index,
            parts=index.parts | {part.name: len(part.page_ids) for part in new},
            chunks=index.chunks | {part.name: part.chunks for part in new},
            unsettled=index.unsettled.union(unsettled),
        )

    def commit(self, new: Sequence[StagedPart] = (), removed: Collection[int] = ()) -> None:
        """Add parts, whose pages take the place of their earlier rows, and remove other pages by `page_id`."""
        added = [page_id for part in new for page_id in part.page_ids]
        if len(set(added)) < len(added):  # a task was tried twice, and the later copy replaces the earlier
            for staged in new:
                self.commit([staged], removed)
            return
        if not added and not removed:
            return
        outdated = np.array([*added, *removed], np.int64)
        paths = {path for part in new for path in part.pages_of}
        emptied, thinned = [], {}
        for part in self.index.parts:
            pages_of, page_ids = self.contents_of(part)
            if not removed and pages_of.keys().isdisjoint(paths):
                continue
            is_outdated = np.isin(page_ids, outdated)
            if is_outdated.all():
                emptied.append(part)
            elif is_outdated.any():
                thinned[part] = page_ids[is_outdated].tolist()
        rest = self.stage_parts(stage_without, list(thinned.items()))
        if new or emptied or thinned:
            unsettled = [part.name for part in [*new, *rest]]
            self.publish(self.replacing([*emptied, *thinned], [*new, *rest], unsettled))

    def settle(self) -> None:
        """Merge the new parts and the small ones, so that each document lies in one part and has a description."""
        if self.index.unsettled:
            pages_of = {part: self.contents_of(part).pages_of for part in self.index.parts}
            self.publish(self.merged(parts_to_settle(self.index, pages_of)))

    def upgrade(self) -> None:
        """Write every part anew in the newest format, and with all the kept columns."""
        pages = sum(self.index.parts.values())
        self.reporter.count("pages upgraded", 0, pages)
        merged = self.merged(list(self.index.parts))
        self.reporter.count("pages upgraded", pages, pages)
        self.publish(replace(merged, version=FORMAT_VERSION, kept=self.place.kept))

    def merged(self, parts: list[str]) -> Index:
        merges = plan_merges(parts, {part: self.contents_of(part).pages_of for part in parts})
        is_upgrade = self.index.version < FORMAT_VERSION
        new = self.stage_parts(stage_merged, [(merge, is_upgrade) for merge in merges])
        return self.replacing(parts, new)

    def cluster(self) -> None:
        """Give every part a segment, if the index is to be clustered. All its parts are settled."""
        index, chunks = self.index, sum(self.index.chunks.values())
        fewest = {"always": 1, "auto": FEWEST_CLUSTERED, "never": np.inf}[index.cluster]
        if chunks < fewest:
            if index.clustering:
                self.publish(index.without([index.clustering.name]))
            return
        clustering = index.clustering
        if clustering and max(chunks / clustering.chunks, clustering.chunks / chunks) <= GROWTH_BEFORE_RETRAINING:
            centroids = index.file(CENTROIDS, clustering.name)
        else:  # until the new segments are whole, the old ones go on answering
            self.reporter.count("parts clustered", 0, len(index.parts))
            (name,) = self.run_tasks(stage_centroids, [(list(index.parts), chunks)])
            clustering = Clustering(name, chunks, max(1, sum(index.parts.values()) // SAMPLED_PAGES))
            index = replace(index, clustering=clustering, segments={})
            centroids = self.place.staged(CENTROIDS, name)
        if groups := plan_segments(index):
            regrouped = {part for parts in groups for part in parts}
            self.reporter.count("parts clustered", 0, len(regrouped))
            staged = self.run_tasks(stage_segment, [(parts, centroids, clustering.sample_step) for parts in groups])
            self.reporter.count("parts clustered", len(regrouped), len(regrouped))
            segments = {name: old for name, old in index.segments.items() if regrouped.isdisjoint(old.parts)}
            for parts, new in zip(groups, map(StagedSegment._make, staged), strict=True):
                segments[new.name] = Segment(parts, new.pages, new.old_pages, new.length, new.documents)
            self.publish(replace(index, segments=segments))


def delete_uncounted(index: Index) -> None:
    """Delete the files that a run left which was killed in the middle of a commit."""
    counted = index.contents()
    for table in {*PART_TABLES, *SEGMENT_TABLES, CENTROIDS}.intersection(names_in(index.url)):
        for name in set(names_in(f"{index.url}/{table}", rf"\.?{PART}|{DRAFT}")).difference(counted.get(table, ())):
            delete(index.file(table, name))
    for name in names_in(index.url, DRAFT):
        delete(f"{index.url}/{name}")

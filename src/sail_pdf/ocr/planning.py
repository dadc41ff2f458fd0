"""Work out what a table lacks of some files, without writing to it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import chain

from sail_pdf.core.changes import FileState
from sail_pdf.core.errors import FileChanged
from sail_pdf.core.inputs import InputFile, same_file_in_sql
from sail_pdf.core.isolation.limits import FAULT_KINDS
from sail_pdf.core.isolation.workers import Row
from sail_pdf.core.plan import States, Step
from sail_pdf.core.pruning import has_vanished
from sail_pdf.core.spark.engine import Engine
from sail_pdf.pages.holdings import Holdings
from sail_pdf.pages.schema import FILE, TABLE
from sail_pdf.pages.stored import StoredPages

from .files import Copies, Inspected, by_content
from .freshness import JUDGED_COLUMNS, Freshness
from .states import states_of

STORED_COLUMNS = ["path", "size", "modified", "page_count", *JUDGED_COLUMNS]
UNREAD_FILES = f"""
    WITH finished AS (
        SELECT path, size, modified FROM {{stored}} s
        LEFT SEMI JOIN {{finished_kinds}} k ON {" AND ".join(f"s.{name} <=> k.{name}" for name in JUDGED_COLUMNS)}
        GROUP BY path, size, modified HAVING count(*) = coalesce(max(page_count), 1)
    )
    SELECT f.path FROM {{files}} f LEFT ANTI JOIN finished t ON f.path = t.path AND {same_file_in_sql("f", "t")}
"""

# By part, then by the path and page of one of its rows: the columns of the files that get a copy of that row.
Reuse = dict[str, dict[tuple[str, int], list[Row]]]


@dataclass(kw_only=True)
class Round(Step):
    """The plan for some files."""

    copies: Copies
    reuse: Reuse
    missing: dict[str, set[int]]  # the pages to read, by content
    shut: list[Inspected]  # files that do not open, and get an error row
    changing: list[Inspected]  # files that changed while they were hashed, and get a second try
    stored_paths: set[str]  # those whose new rows replace old ones


def unread_files(
    engine: Engine, stored: StoredPages, holdings: Holdings, files: list[InputFile], freshness: Freshness
) -> list[InputFile]:
    """Find the files that a table does not have, whole, as they are now."""
    if not any(stored.row_counts.values()):
        return files
    engine.view("files", engine.send_files(files))
    with stored.in_use():
        if stored.schema.names == TABLE.names:
            rows = engine.view("stored", stored.frame(engine, STORED_COLUMNS))
        else:  # a dry run does not migrate an older table
            rows = engine.view("stored", engine.send(holdings.outline_of(holdings.paths()).select(STORED_COLUMNS)))
        kinds = rows.select(*JUDGED_COLUMNS).distinct().toArrow()
        engine.view("finished_kinds", engine.send(freshness.finished(kinds)))
        paths = set(engine.sql(UNREAD_FILES).toArrow()["path"].to_pylist())
    return [file for file in files if file.path in paths]


@dataclass
class Planner:
    holdings: Holdings
    freshness: Freshness
    listed: Collection[str]
    since: str  # under --redo, only parts from this name on count as read
    notices: list[str] = field(default_factory=list)

    @property
    def reads_again(self) -> bool:
        return bool(self.since) or self.freshness.refresh

    def plan(self, inspected: list[Inspected], before: States, is_last_try: bool = False) -> Round:
        """`before` has the states that the files had when the run began."""
        changing = [] if is_last_try else [file for file in inspected if file.error_kind == FileChanged.kind]
        copies = by_content(self.fetched([file for file in inspected if file not in changing]))
        covered, reuse = self.reusable(copies)
        missing, shut = {}, []
        for content, files in copies.items():
            first = files[0]
            if self.reads_again and first.error and covered[content]:
                self.notices += [f"Kept the old rows of {file.path}: {file.error}" for file in files]
            if not first.page_count:
                shut += files
            elif pages := set(range(1, first.page_count + 1)) - covered[content]:
                missing[content] = pages
        twins = self.twins(copies)
        foreseen = self.foresee(copies, missing, before, twins)
        return Round(
            before={file.path: before[file.path] for file in inspected if file.path in before},
            foreseen=foreseen,
            vanished={path: state for path, state in twins.items() if path not in self.listed and has_vanished(path)},
            copies=copies,
            reuse=reuse,
            missing=missing,
            shut=[file for file in shut if foreseen[file.path] is not before.get(file.path)],
            changing=changing,
            stored_paths=self.holdings.paths() & {file.path for file in inspected},
        )

    def fetched(self, files: list[Inspected]) -> list[Inspected]:
        """Leave out the files that met a fault and that have pages in the table: those stay."""
        unfetched = {file.path: file for file in files if file.error_kind in FAULT_KINDS}
        kept = set(self.holdings.outline_of(unfetched).select(["path", "page"]).drop_null()["path"].to_pylist())
        self.notices += [f"Kept the old rows of {path}: {unfetched[path].error}" for path in sorted(kept)]
        for file in unfetched.values():
            file.sha256 = None  # so that it does not speak for its copies
        return [file for file in files if file.path not in kept]

    def finished_rows(self, copies: Copies) -> Iterator[tuple[str, Row]]:
        """Give each stored row of these contents, under any name, that need not be read again, with its part."""
        shut = {content for content, files in copies.items() if files[0].error}
        lenient = self.freshness._replace(refresh=False)  # not even --redo trades text for an error
        for contents, since, freshness in (copies.keys() - shut, self.since, self.freshness), (shut, "", lenient):
            for part, outline in self.holdings.outlines_with(contents, since):
                for row in freshness.finished_pages(outline).select([*FILE.names, "page"]).to_pylist():
                    yield part, row

    def reusable(self, copies: Copies) -> tuple[dict[str, set[int]], Reuse]:
        """Find the pages of each content that the table has, and the rows to copy so that all its files have them."""
        rows = list(self.finished_rows(copies))
        in_place = {tuple(row.values()) for _, row in rows}
        covered: dict[str, set[int]] = defaultdict(set)
        reuse: Reuse = defaultdict(dict)
        for part, row in rows:
            if row["page"] in covered[row["sha256"]]:
                continue
            covered[row["sha256"]].add(row["page"])
            for file in copies[row["sha256"]]:
                file.page_count = file.page_count or row["page_count"]
                if (*file.columns().values(), row["page"]) not in in_place:
                    reuse[part].setdefault((row["path"], row["page"]), []).append(file.columns())
        return covered, dict(reuse)

    def twins(self, copies: Copies) -> dict[str, FileState]:
        """Give the stored files that have one of these contents."""
        paths = chain.from_iterable(rows["path"].to_pylist() for _, rows in self.holdings.outlines_with(copies))
        return states_of(self.holdings.outline_of(set(paths)))

    def foresee(
        self, copies: Copies, missing: dict[str, set[int]], before: States, twins: States
    ) -> dict[str, FileState]:
        failed = defaultdict(set)
        for _, outline in self.holdings.outlines_with(missing):
            for row in outline.select(["sha256", "page", "status"]).to_pylist():
                if row["status"] == "error":
                    failed[row["sha256"]].add(row["page"])
        twin_of = {state.stamp.sha256: state for state in twins.values()}
        return {
            file.path: foreseen_state(
                file, before.get(file.path), twin_of.get(content), bool(missing.get(content, set()) - failed[content])
            )
            for content, files in copies.items()
            for file in files
        }


def foreseen_state(file: Inspected, old: FileState | None, twin: FileState | None, has_new_pages: bool) -> FileState:
    """`twin` is a stored file of the same content. A page that has failed is expected to fail again."""
    error = None if file.page_count else file.error
    if file.page_count and twin and not has_new_pages:
        error = twin.error
    if old is not None and not has_new_pages and error == old.error:
        is_same_file = (old.stamp.sha256, old.stamp.size, old.stamp.modified) == (file.sha256, file.size, file.modified)
        if is_same_file and old.stamp.row_count == (file.page_count or 1):
            return old
    return FileState((file.sha256,), object(), error)

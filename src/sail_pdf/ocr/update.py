"""Read what a pages table lacks of some files."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sail_pdf.core.changes import Event, FileState, events_between
from sail_pdf.core.errors import FileChanged, StorageFault
from sail_pdf.core.inputs import InputFile, is_same_file, same_file_in_sql
from sail_pdf.core.isolation.workers import Task
from sail_pdf.core.progress import Reporter
from sail_pdf.core.spark.engine import Engine
from sail_pdf.pages.schema import UNFINISHED
from sail_pdf.pages.stored import StoredPages
from sail_pdf.pages.writer import PagesWriter

from .contents import Copies, Inspected, by_content, reuse_rows, rows_for
from .freshness import JUDGED_COLUMNS, Freshness
from .settling import with_documents_settled
from .states import COLUMNS, states_of, vanished_twins
from .udfs import INSPECTED, READ, SPAN, deal, inspect_files, read_pages

ROUND_FILES, ROUND_BYTES = 5_000, 1e9  # fingerprinted ahead of reading, so lost to an interruption: seconds of work

STORED_COLUMNS = ["path", "size", "modified", "page_count", *JUDGED_COLUMNS]
UNREAD_FILES = f"""
    WITH finished AS (
        SELECT path, size, modified FROM {{stored}} s
        LEFT SEMI JOIN {{finished_kinds}} k ON {" AND ".join(f"s.{name} <=> k.{name}" for name in JUDGED_COLUMNS)}
        GROUP BY path, size, modified HAVING count(*) = coalesce(max(page_count), 1)
    )
    SELECT f.path FROM {{files}} f LEFT ANTI JOIN finished t ON f.path = t.path AND {same_file_in_sql("f", "t")}
"""


def in_rounds(files: list[InputFile]) -> Iterator[list[InputFile]]:
    batch, size = [], 0
    for file in files:
        batch.append(file)
        size += file.size or 0
        if len(batch) >= ROUND_FILES or size >= ROUND_BYTES or file is files[-1]:
            yield batch
            batch, size = [], 0


def unread_files(engine: Engine, stored: StoredPages, files: list[InputFile], freshness: Freshness) -> list[InputFile]:
    """The files that a table does not have, whole, as they are now."""
    engine.view("files", engine.send_files(files))
    if not any(stored.row_counts.values()):
        return files
    with stored.in_use():
        rows = stored.frame(engine, [name for name in STORED_COLUMNS if name in stored.schema.names])
        rows = engine.view("stored", rows if "revision" in rows.columns else rows.withColumn("revision", F.lit(1)))
        engine.view(
            "finished_kinds", engine.send(freshness.finished(rows.select(*JUDGED_COLUMNS).distinct().toArrow()))
        )
        paths = set(engine.sql(UNREAD_FILES).toArrow()["path"].to_pylist())
    return [file for file in files if file.path in paths]


def inspect(engine: Engine, files: list[InputFile], inspecting: Task) -> list[Inspected]:
    listed, found = {file.path: file for file in files}, dict[str, Inspected]()

    def remaining() -> DataFrame:
        return inspect_files(engine, engine.send_paths(path for path in listed if path not in found), inspecting)

    for rows in engine.stream(remaining, INSPECTED) if files else ():
        for file in (Inspected(**row) for row in rows.to_pylist()):
            # The listing's time is the finer, but only as long as it is that of the content.
            if file.size is None or is_same_file(file.listed, listed[file.path]):
                _, file.size, file.modified = listed[file.path]
            found[file.path] = file
    return [found[path] for path in listed]


@dataclass
class Update:
    engine: Engine
    table: PagesWriter
    inspecting: Task
    reading: Task
    reporter: Reporter
    freshness: Freshness
    since: str = ""  # under --redo, only parts from this name on count as read
    pages_read: int = 0
    pages_planned: int = 0
    share_planned: float = 1.0  # of the files; the total is an estimate until the last round
    read_before: dict[str, set[tuple[int, str]]] = field(default_factory=dict)
    touched: set[str] = field(default_factory=set)
    before: dict[str, FileState] = field(default_factory=dict)  # of those

    @property
    def reads_again(self) -> bool:
        return bool(self.since) or self.freshness.refresh

    def run(self, files: list[InputFile]) -> None:
        unread, seen = unread_files(self.engine, self.table.stored(self.since), files, self.freshness), 0
        self.before = states_of(self.table.rows_of({file.path for file in unread}, COLUMNS))
        self.touched = {file.path for file in unread}
        self.table.mark_unfinished(bool(self.touched - self.before.keys()))
        # New names go first: one may be the new home of rows that a changed file is about to lose.
        for batch in in_rounds(sorted(unread, key=lambda file: file.path in self.before)):
            self.share_planned = (seen := seen + len(batch)) / len(unread)
            if changed := self.read_round(batch, is_last_try=False):
                self.read_round(changed, is_last_try=True)
        self.table.mark_unfinished(False)

    def events(self, listed: set[str], gone: set[str]) -> list[Event]:
        """After the run, and before the files that are gone are removed."""
        after = states_of(self.table.rows_of(self.touched, COLUMNS))
        new = [state for path, state in after.items() if path not in self.before]
        vanished = vanished_twins(self.table.paths_with, new, listed) if self.table.known_paths() - listed else set()
        before = self.before | states_of(self.table.rows_of(gone | vanished, COLUMNS))
        return events_between(before, after, vanished, gone)

    def name_attachments(self, rows: pa.Table) -> None:
        for row in rows.select(["path", "page", "document", "annotations"]).to_pylist():
            names = (row["document"] or {}).get("attachments") or [] if row["page"] == 1 else []
            if names := names + [own["text"] for own in row["annotations"] or () if own["kind"] == "attachment"]:
                self.reporter.say(
                    f"Attachments not read, in {row['path']}: {', '.join(names[:10])}" + ", …" * bool(names[10:])
                )

    def read_round(self, files: list[InputFile], is_last_try: bool) -> list[InputFile]:
        """Returns the files that changed meanwhile, and their copies, which deserve a second try."""
        inspected = inspect(self.engine, files, self.inspecting)
        changed = [file for file in inspected if file.fault == FileChanged.kind and not is_last_try]
        settled = [file for file in inspected if file.fault != FileChanged.kind or is_last_try]
        copies = by_content(self.fetched(settled))
        changed += self.read(copies, self.plan(copies), is_last_try)
        self.table.save()
        return [file.listed for file in changed]

    def fetched(self, files: list[Inspected]) -> list[Inspected]:
        """Leave out the files that cannot be had and that have pages in the table: those stay."""
        unfetched = {file.path: file for file in files if file.fault in (StorageFault.kind, FileChanged.kind)}
        rows = self.table.rows_of(set(unfetched), ["path", "page"]).drop_null()
        kept = set(rows["path"].to_pylist())
        for path in sorted(kept):
            self.reporter.say(f"Kept the old rows of {path}: {unfetched[path].error}")
        for file in unfetched.values():
            file.sha256 = None  # so that it does not speak for its copies
        return [file for file in files if file.path not in kept]

    def plan(self, copies: Copies) -> dict[str, set[int]]:
        """The pages to read, by content. Files that stay shut get their error row."""
        covered, missing, shut = reuse_rows(self.table, copies, self.since, self.freshness), {}, []
        for content, files in copies.items():
            if self.reads_again and files[0].error and covered[content]:
                for file in files:
                    self.reporter.say(f"Kept the old rows of {file.path}: {file.error}")
            if page_count := files[0].page_count:
                missing[content] = set(range(1, page_count + 1)) - covered[content]
            else:
                shut += files
        errors = pa.array([file.error for file in shut], pa.string())
        self.table.add(rows_for(shut, pa.table({"status": pa.repeat("error", len(shut)), "error": errors})))
        return missing

    def read(self, copies: Copies, missing: dict[str, set[int]], is_last_try: bool) -> list[Inspected]:
        """Read the missing pages of each content from one of its files, and give them to all."""
        content_of = {files[0].path: content for content, files in copies.items()}
        changed: set[str] = set()

        def remaining() -> DataFrame:
            spans = [
                vars(copies[content][0]) | {"pages": pages} for content, pages in deal(missing, self.engine.workers)
            ]
            return read_pages(self.engine, self.engine.send(pa.Table.from_pylist(spans, SPAN)), self.reading)

        self.pages_planned = self.pages_read + sum(map(len, missing.values()))
        for rows in self.engine.stream(remaining, READ) if any(missing.values()) else ():
            numbers, owners, finished = [], [], []
            for number, row in enumerate(rows.select(["path", "page", "error", "fault"]).to_pylist()):
                content, page = content_of[row["path"]], row["page"]
                if page not in missing[content]:
                    continue
                missing[content].remove(page)
                if row["fault"] == FileChanged.kind and not is_last_try:
                    changed.add(content)
                    continue
                self.pages_read += 1
                finished += [] if missing[content] or content in changed else copies[content]
                for file in copies[content]:
                    if row["fault"] and self.has_text(file, page):
                        self.reporter.say(f"Kept the old rows of {file.path}: {row['error']}")
                    else:
                        numbers.append(number)
                        owners.append(file)
            new = rows_for(owners, rows.take(pa.array(numbers, pa.int64())))
            self.name_attachments(new)
            self.table.add(with_documents_settled(new, finished, self.table))
            self.reporter.count("pages", self.pages_read, round(self.pages_planned / self.share_planned))
        return [file for content in changed for file in copies[content]]

    def has_text(self, file: Inspected, page: int) -> bool:
        """Whether the table has this page of this content from before a --redo or a --refresh."""
        if self.reads_again and file.path not in self.read_before:
            rows = self.table.rows_of({file.path}, ["path", "page", "sha256", "status"]).to_pylist()
            self.read_before[file.path] = {(r["page"], r["sha256"]) for r in rows if r["status"] not in UNFINISHED}
        return (page, file.sha256) in self.read_before.get(file.path, ())

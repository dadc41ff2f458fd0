"""Commit the parts of a pages table, so that it is whole at every moment, with one row for each `path` and `page`."""

import json
import posixpath
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from sail_pdf.core.errors import Error
from sail_pdf.core.inputs import InputFile, Say
from sail_pdf.core.isolation.runs import Run
from sail_pdf.core.locking import sole_writer
from sail_pdf.core.parts import Staging, Tasks, nothing, open_staging
from sail_pdf.core.sink import writing_to
from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.storage import DRAFT, absolute, delete, is_vacant, move, names_in, write_whole

from . import rewriting
from .formats import KNOWN_COLUMNS
from .holdings import HELD_COLUMNS, Holding, Holdings
from .rewriting import EMPTIED, STAGED, Rewrite, read_stored, write_rows, write_staged
from .schema import FORMAT_VERSION, MARKER, PART, PENDING, TABLE, read_marker
from .stored import StoredPages, list_parts

SMALL_BYTES = 8e6  # small parts are merged up to this size, or just past it. A change rewrites a whole part
MOST_SMALL_PARTS = 16
MOST_REWRITTEN, MOST_MERGED = 64, 16  # parts and groups at a time, which bounds the room that their staged copies take


@dataclass
class PagesWriter:
    """Rows that replace others land under a pending name that plain readers ignore.

    Then the old rows are removed, and the new part gets its real name. Whoever writes to the table next finishes what
    a crash left pending.
    """

    url: str
    marker: dict[str, Any]
    staging: Staging
    check_lock: Callable[[], None]
    holdings: Holdings = field(default_factory=lambda: Holdings(read_stored))
    pending: list[str] = field(default_factory=list)

    def prepare(self) -> None:
        for name in names_in(self.url, DRAFT):
            delete(f"{self.url}/{name}")
        if not read_marker(self.url):
            self.write_marker()
        if not self.named(PART):  # so that even a table without rows opens
            with writing_to(self.url):
                write_rows(f"{self.url}/part-0.parquet", TABLE.empty_table())
        self.migrate()
        self.pending = self.named(PENDING)
        self.holdings.load([*self.named(PART), *self.pending])
        self.finish_pending()

    def migrate(self) -> None:
        """Give each part of an older format the new columns, in its place.

        Readers take a folder's columns from its first part, and pass over others in the rest. So that part is the last
        to change, and the table opens at every moment. The marker goes first, to keep older releases from writing.
        """
        columns = self.stored().columns
        if any(names not in KNOWN_COLUMNS for names in columns.values()):
            raise Error(f"{self.url} has other columns than this release writes: give --out a new folder")
        self.mark("format", FORMAT_VERSION)
        older = sorted((part for part, names in columns.items() if names != TABLE.names), reverse=True)
        self.rewrite(rewriting.migrate_part, dict.fromkeys(older, ()))

    def named(self, pattern: str) -> list[str]:
        return [f"{self.url}/{name}" for name in names_in(self.url, pattern)]

    def stored(self) -> StoredPages:
        return StoredPages.open(self.url)

    def mark(self, name: str, value: object) -> None:
        """Keep a note in the marker that outlives a crash, or remove it if the value is empty."""
        if self.marker.get(name) == (value or None):
            return
        if value:
            self.marker[name] = value
        else:
            del self.marker[name]
        self.write_marker()

    def write_marker(self) -> None:
        self.check_lock()
        with writing_to(self.url):
            write_whole(f"{self.url}/{MARKER}", json.dumps(self.marker).encode())

    def new_staged(self) -> str:
        return f"{self.staging.new_stem()}.parquet"

    def move(self, source: str, target: str) -> None:
        self.check_lock()
        with writing_to(self.url):
            move(source, target)

    def accept(self, staged: str, keys: pa.Table, replaces: bool, stem: str = "") -> None:
        """Commit a staged part. If it `replaces` any row, it is pending until `finish_pending`."""
        name = f"{stem or f'part-{time.time_ns()}'}-{uuid.uuid4().hex[:8]}"
        part = f"{self.url}/_{name}.pending" if replaces else f"{self.url}/{name}.parquet"
        self.move(staged, part)
        self.holdings.by_part[part] = Holding.of(keys)
        if replaces:
            self.pending.append(part)

    def store(self, rows: pa.Table) -> None:
        """Commit a few rows of the client's own, such as those of files that do not open."""
        if len(rows):
            write_staged(staged := self.new_staged(), rows)
            self.accept(staged, rows, replaces=bool(self.holdings.parts_of(set(rows["path"].to_pylist()))))

    def finish_pending(self) -> None:
        """Remove the rows that pending parts replace, so that their text is in no file, and give those their names."""
        pending, self.pending = sorted(self.pending), []  # more may come while the tasks run
        replaced_by: dict[str, list[str]] = {}
        for newer in pending:
            for part in self.holdings.parts_of(self.holdings.by_part[newer].paths):
                if not part.endswith(".pending") or part < newer:
                    replaced_by.setdefault(part, []).append(newer)
        self.rewrite(rewriting.drop_replaced_rows, dict(sorted(replaced_by.items(), key=is_pending)))
        for part in pending:
            if part in self.holdings.by_part:
                named = f"{self.url}/{posixpath.basename(part)[1:].removesuffix('.pending')}.parquet"
                self.move(part, named)
                self.holdings.by_part[named] = self.holdings.by_part.pop(part)

    def remove(self, paths: set[str]) -> None:
        parts = self.holdings.parts_of(paths)
        self.rewrite(rewriting.drop_files, {part: sorted(paths & self.holdings.by_part[part].paths) for part in parts})

    def rewrite(self, task: Callable[[Run, Rewrite], str], others_by_part: dict[str, Any]) -> None:
        """Have the workers stage these parts anew, and put each in the place of the old, in this order."""
        rewrites = [Rewrite(part, self.new_staged(), others) for part, others in others_by_part.items()]
        for start in range(0, len(rewrites), MOST_REWRITTEN):
            some = rewrites[start : start + MOST_REWRITTEN]
            for rewrite, result in zip(some, self.staging.tasks.run(task, some), strict=True):
                if result == STAGED:
                    self.move(rewrite.staged, rewrite.part)
                    self.holdings.by_part[rewrite.part] = Holding.of(read_stored(rewrite.part, HELD_COLUMNS))
                elif result == EMPTIED:
                    self.check_lock()
                    delete(rewrite.part)
                    del self.holdings.by_part[rewrite.part]

    def merge_small_parts(self) -> None:
        """Store their rows again, as fewer parts that replace them."""
        small = [file for file in list_parts(self.url) if file.size < SMALL_BYTES and self.has_rows(file.path)]
        if len(small) <= MOST_SMALL_PARTS:
            return
        groups = [group for group in merge_groups(small, self.marker.get("redo", {}).get("since", "")) if group[1:]]
        merges = [Rewrite(first, self.new_staged(), others) for first, *others in groups]
        for start in range(0, len(merges), MOST_MERGED):
            some = merges[start : start + MOST_MERGED]
            self.staging.tasks.run(rewriting.merge_parts, some)
            for merge in some:  # one by one, since plain readers miss a group's rows while it is pending
                time_of_last = "-".join(posixpath.basename(merge.others[-1]).removesuffix(".parquet").split("-")[:2])
                self.accept(merge.staged, read_stored(merge.staged, HELD_COLUMNS), replaces=True, stem=time_of_last)
                self.finish_pending()

    def has_rows(self, part: str) -> bool:
        return part in self.holdings.by_part and bool(self.holdings.by_part[part].paths)

    def finish_on_the_client(self) -> None:
        """After an interrupt or a fault, which may have come in the middle of a commit."""
        self.staging.tasks = Tasks()
        self.pending = self.named(PENDING)
        if self.pending:
            self.holdings.by_part.clear()
            self.holdings.load([*self.named(PART), *self.pending])
            self.finish_pending()


def is_pending(item: tuple[str, object]) -> bool:
    """Pending parts are rewritten last, since the tasks for the others read them."""
    part, _ = item
    return part.endswith(".pending")


def merge_groups(files: Sequence[InputFile], since: str) -> Iterator[list[str]]:
    """Group neighbouring parts up to a size. Parts from before and after an unfinished --redo stay apart."""
    group: list[InputFile] = []
    for file in files:
        is_full = sum(member.size for member in group) >= SMALL_BYTES
        if group and (is_full or group[-1].name < since <= file.name):
            yield [member.path for member in group]
            group = []
        group.append(file)
    yield [member.path for member in group]


def check_is_table(url: str) -> None:
    if not read_marker(url) and not is_vacant(url):
        raise Error(f"{url} holds something that is not a pages table: give --out a new or empty folder")


@contextmanager
def open_writer(location: str, engine: Engine | None = None, say: Say = nothing) -> Iterator[PagesWriter]:
    """Lock a table for writing. Without an engine, the client does the workers' tasks."""
    check_is_table(url := absolute(location))
    with sole_writer(url) as check_lock, open_staging(engine, url, say) as staging:
        table = PagesWriter(url, read_marker(url) or {"format": FORMAT_VERSION}, staging, check_lock)
        table.prepare()
        try:
            yield table
        except BaseException:
            table.finish_on_the_client()
            raise
        table.finish_pending()

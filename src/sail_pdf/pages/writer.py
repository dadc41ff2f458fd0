"""Write a pages table that is whole at every moment, with one row for each `path` and `page`."""

import hashlib
import json
import posixpath
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from sail_pdf.core.errors import Error
from sail_pdf.core.locking import sole_writer
from sail_pdf.core.parquet import THREADS, read_part, way_out_of_damage, write_part
from sail_pdf.core.storage import DRAFT, absolute, delete, is_url, is_vacant, names_in, write_whole

from .schema import (
    FORMAT_1,
    FORMAT_2,
    FORMAT_VERSION,
    KEY,
    MARKER,
    PART,
    PENDING,
    TABLE,
    in_current_format,
    read_marker,
    survivors,
)
from .stored import WAY_OUT, StoredPages, list_parts

SAVE_SECONDS = 15  # the most that a finished page waits for the disk
SAVE_ROWS = 1_000  # bounds the client's memory when pages come fast
SMALL_BYTES = 8e6  # small parts are merged up to this size, or just past it. A change rewrites a whole part
MOST_SMALL_PARTS = 16


class PagesWriter:
    """The engine's own writer saves nothing until a job ends, so the client writes.

    Rows that replace others land under a pending name that plain readers ignore. Then the old rows are removed, and
    the new part gets its real name. Whoever writes to the table next finishes what a crash left pending.
    """

    def __init__(self, url: str, marker: dict[str, Any]) -> None:
        self.url, self.marker = url, marker
        self.paths: dict[str, set[str]] = {}  # by part
        self.contents: dict[str, set[str]] = {}  # the sha256s, by part
        self.unsaved: list[pa.Table] = []
        self.saved_at = time.monotonic()

    def prepare(self) -> None:
        for name in names_in(self.url, DRAFT):
            delete(f"{self.url}/{name}")
        if not read_marker(self.url):
            self.write_marker()
        if not (parts := self.named(PART)):  # so that even a table without rows opens
            self.write(f"{self.url}/part-0.parquet", TABLE.empty_table())
        self.migrate()
        with ThreadPoolExecutor(THREADS) as pool:
            for part, keys in zip(parts, pool.map(lambda part: self.read(part, KEY), parts), strict=True):
                self.note(part, keys)
        self.finish_pending()

    def migrate(self) -> None:
        """Give each part of an older format the new columns, in its place.

        Readers take a folder's columns from its first part, and pass over others in the rest. So that part is the last
        to change, and the table opens at every moment. The marker goes first, to keep older releases from writing.
        """
        stored = self.stored()
        if any(names not in (FORMAT_1.names, FORMAT_2.names, TABLE.names) for names in stored.columns.values()):
            raise Error(f"{self.url} has other columns than this release writes: give --out a new folder")
        if self.marker["format"] < FORMAT_VERSION:
            self.marker["format"] = FORMAT_VERSION
            self.write_marker()
        for part in sorted(stored.columns, reverse=True):
            if stored.columns[part] != TABLE.names:
                self.write(part, in_current_format(self.read(part)))

    def named(self, pattern: str) -> list[str]:
        return [f"{self.url}/{name}" for name in names_in(self.url, pattern)]

    def note(self, part: str, rows: pa.Table) -> None:
        self.paths[part] = set(rows["path"].unique().to_pylist())
        self.contents[part] = set(rows["sha256"].unique().to_pylist())

    def known_paths(self) -> set[str]:
        return set().union(*self.paths.values())

    def stored(self, since: str = "") -> StoredPages:
        """The table for reading, or only its parts from a name on."""
        table = StoredPages.open(self.url, [file for file in list_parts(self.url) if file.name >= since])
        table.schema = table.schema if table.files else TABLE
        return table

    def read(self, part: str, columns: list[str] | None = None) -> pa.Table:
        with way_out_of_damage(WAY_OUT):
            return read_part(part, columns)

    def rows_with(self, sha256s: set[str], since: str = "") -> Iterator[pa.Table]:
        for part in sorted(self.contents):
            if posixpath.basename(part) >= since and self.contents[part] & sha256s:
                yield self.read(part).filter(pc.field("sha256").isin(list(sha256s)))

    def paths_with(self, sha256s: set[str]) -> set[str]:
        found = (self.read(part, KEY) for part, held in self.contents.items() if held & sha256s)
        return {
            path for keys in found for path in keys.filter(pc.field("sha256").isin(list(sha256s)))["path"].to_pylist()
        }

    def rows_of(self, paths: set[str], columns: list[str]) -> pa.Table:
        wanted = pa.array(paths, pa.string())
        found = (self.read(part, columns) for part, held in self.paths.items() if held & paths)
        return pa.concat_tables(
            [TABLE.empty_table().select(columns), *(rows.filter(pc.is_in(rows["path"], wanted)) for rows in found)]
        )

    def documents(self, paths: set[str], columns: list[str]) -> Iterator[tuple[str, pa.Table]]:
        """Each file's rows in order. Every part is read once, and only files that go on in a later part are held."""
        last_parts = {path: part for part in sorted(self.paths) for path in self.paths[part] & paths}
        held: dict[str, list[pa.Table]] = defaultdict(list)
        for part in (part for part in sorted(self.paths) if self.paths[part] & paths):
            rows, start = self.read(part, columns).sort_by("path"), 0
            for path, run in groupby(rows["path"].to_pylist()):
                count = len(list(run))
                if path in paths:
                    held[path].append(rows.take(pa.arange(start, start + count)))
                    if last_parts[path] == part:
                        yield path, pa.concat_tables(held.pop(path)).sort_by("page")
                start += count

    def latest_rows(self, paths: set[str]) -> pa.Table:
        """Of some files, the stored rows and then those that wait to be saved."""
        is_wanted = pa.array(paths, pa.string())
        unsaved = (rows.filter(pc.is_in(rows["path"], is_wanted)) for rows in self.unsaved)
        return pa.concat_tables([self.rows_of(paths, TABLE.names), *unsaved])

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Error(f"cannot write to {self.url}: {error.strerror or error}. The same command resumes.") from None

    def write(self, part: str, rows: pa.Table) -> None:
        with self.writing():
            write_part(part, rows)

    def write_marker(self) -> None:
        with self.writing():
            write_whole(f"{self.url}/{MARKER}", json.dumps(self.marker).encode())

    def add(self, rows: pa.Table) -> None:
        """Take some rows, or none, and save if it is time."""
        self.unsaved += [rows] if len(rows) else []
        if sum(map(len, self.unsaved)) >= SAVE_ROWS or time.monotonic() - self.saved_at >= SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        if self.unsaved:
            rows = pa.concat_tables(self.unsaved)
            # A task that the engine retries repeats its rows.
            keys = zip(rows["path"].to_pylist(), rows["page"].fill_null(0).to_pylist(), strict=True)
            latest = {key: number for number, key in enumerate(keys)}
            self.store(rows.take([latest[key] for key in sorted(latest)]), f"part-{time.time_ns()}")
            self.unsaved = []
        self.saved_at = time.monotonic()

    def store(self, rows: pa.Table, stem: str) -> None:
        name = f"{stem}-{uuid.uuid4().hex[:8]}"
        paths = set(rows["path"].unique().to_pylist())
        if any(held & paths for held in self.paths.values()):
            self.write(pending := f"{self.url}/_{name}.pending", rows)
            self.commit(pending, rows)
        else:
            self.note(part := f"{self.url}/{name}.parquet", rows)  # first, in case an interrupt follows the writing
            self.write(part, rows)

    def finish_pending(self) -> None:
        for pending in self.named(PENDING):
            self.commit(pending, self.read(pending))

    def commit(self, pending: str, rows: pa.Table) -> None:
        self.rewrite(set(rows["path"].unique().to_pylist()), lambda keys: survivors(keys, rows))
        self.note(part := f"{self.url}/{Path(pending).stem[1:]}.parquet", rows)
        if is_url(part):  # a store cannot rename
            self.write(part, rows)
            delete(pending)
        else:
            Path(pending).replace(part)

    def remove(self, paths: set[str]) -> None:
        self.rewrite(paths, lambda keys: pc.invert(pc.is_in(keys["path"], pa.array(paths, pa.string()))))

    def rewrite(self, paths: set[str], staying: Callable[[pa.Table], pa.Array]) -> None:
        """Rewrite just the parts that hold rows which must go, so that their text is in no file."""
        for part in [part for part, held in self.paths.items() if held & paths]:
            try:
                keys = self.read(part, KEY)
            except FileNotFoundError:  # its writing or deleting was interrupted
                keys = TABLE.empty_table()
            kept = keys.filter(stays := staying(keys))
            if not len(kept):
                delete(part)
                del self.paths[part], self.contents[part]
            elif len(kept) < len(keys):
                self.write(part, self.read(part).filter(stays))
                self.note(part, kept)

    def merge_small_parts(self) -> None:
        """Store their rows again, as one part that replaces them. Parts from before and after a --redo stay apart."""
        small = [file for file in list_parts(self.url) if file.size < SMALL_BYTES and self.paths.get(file.path)]
        since = self.marker.get("redo", {}).get("since", "")
        group: list[str] = []
        size = 0
        for file, following in zip(small, [*small[1:], None], strict=False) if len(small) > MOST_SMALL_PARTS else ():
            group.append(file.path)
            size += file.size
            if size >= SMALL_BYTES or following is None or file.name < since <= following.name:
                if len(group) > 1:
                    rows = pa.concat_tables(map(self.read, group))
                    stem = "-".join(file.name.removesuffix(".parquet").split("-")[:2])
                    self.store(rows.sort_by([("path", "ascending"), ("page", "ascending")]), stem)
                group, size = [], 0

    def begin_redo(self, command: object) -> str:
        """The name from which parts count as read again. It outlives a crash, so that --redo too resumes."""
        digest = hashlib.sha256(repr(command).encode()).hexdigest()
        if self.marker.get("redo", {}).get("command") != digest:
            self.marker["redo"] = {"command": digest, "since": f"part-{time.time_ns()}"}
            self.write_marker()
        return self.marker["redo"]["since"]

    def mark_unfinished(self, is_unfinished: bool) -> None:
        """Rows cannot show the files that a run has not reached."""
        was_unfinished = self.marker.pop("unfinished", False)
        self.marker |= {"unfinished": True} if is_unfinished else {}
        if is_unfinished != was_unfinished:
            self.write_marker()

    def end_redo(self) -> None:
        del self.marker["redo"]
        self.write_marker()


def check_is_table(url: str) -> None:
    if not read_marker(url) and not is_vacant(url):
        raise Error(f"{url} holds something that is not a pages table: give --out a new or empty folder")


@contextmanager
def open_writer(location: str) -> Iterator[PagesWriter]:
    """However the block ends, the rows that it has added are saved."""
    check_is_table(url := absolute(location))
    with sole_writer(url):
        table = PagesWriter(url, read_marker(url) or {"format": FORMAT_VERSION})
        table.prepare()
        try:
            yield table
        except BaseException:
            table.finish_pending()  # an interrupt may have come in the middle of a save
            raise
        finally:
            table.save()

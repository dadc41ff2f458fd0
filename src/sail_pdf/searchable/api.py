"""Write a copy of each PDF in a pages table, with the words that OCR read hidden over the scanned pages.

Spark SQL gathers each file's pages into one row. A UDF has the file opened, its old hidden text removed, the new
written and the copy saved. No OCR runs here, and no picture is decoded.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from sail_pdf.core.errors import Error, plain_errors
from sail_pdf.core.inputs import PICTURES, Say, list_files
from sail_pdf.core.isolation.limits import PAGE_SECONDS
from sail_pdf.core.isolation.runs import Run
from sail_pdf.core.isolation.workers import Row, Task, isolated_once, task_of
from sail_pdf.core.options import Location, document_options, engine_options
from sail_pdf.core.privacy import make_output_folder, may_be_public
from sail_pdf.core.progress import ProgressCallback, Reporter
from sail_pdf.core.spark.engine import Engine, open_engine
from sail_pdf.core.storage import absolute, delete, filesystem, is_within, shared_folder
from sail_pdf.pages.stored import StoredPages, rounds_of

from .copying import stamp_of, write_copy

COLUMNS = ["path", "page", "status", "source", "text", "error", "words", "width", "size", "modified", "sha256"]
COPY = pa.schema({"path": pa.string(), "result": pa.string(), "note": pa.string()})

FILES = """
    SELECT path, target, sha256, max(size) AS size, max(modified) AS modified, max(page) AS last_page,
           max(CASE WHEN page IS NULL THEN error END) AS error,
           count_if(status NOT IN ('error', 'skipped')) AS pages_read,
           concat(sha256, '/', bit_xor(xxhash64(page, source, text, words))) AS fingerprint,
           collect_list(struct(page, text, words, width)) FILTER (WHERE source = 'ocr' AND size(words) > 0) AS scans
    FROM {pages} JOIN {targets} USING (path)
    GROUP BY path, target, sha256
"""


class Copy(NamedTuple):
    path: str  # of the original, or of a copy that was pruned
    result: str  # written, kept (done before), pruned, skipped (the file is at fault) or unwritten (the target is)
    note: str


@dataclass(frozen=True)
class SearchableSummary:
    copies: list[Copy]
    notices: list[str]

    def count(self, result: str) -> int:
        return sum(copy.result == result for copy in self.copies)


class CopiesNotWritten(Error):
    def __init__(self, summary: SearchableSummary) -> None:
        super().__init__(f"copies that could not be written: {summary.count('unwritten'):,}. The same command resumes.")
        self.summary = summary


def write_searchable(
    pages: Location,
    out: Location,
    *,
    root: Location | None = None,
    password: str | Iterable[str] | None = None,
    prune: bool = False,
    page_seconds: float = PAGE_SECONDS,
    workers: int | None = None,
    remote: str | None = None,
    spark: SparkSession | None = None,
    progress: ProgressCallback | None = None,
) -> SearchableSummary:
    """Write a searchable copy of each file in a pages table, unless its copy is up to date.

    Args:
        pages: The folder or URL of a pages table.
        out: The folder or URL for the copies. A new folder is private, unless everyone may read every original.
        root: The folder that `out` mirrors. By default, the deepest one that holds all the table's files.
        password: One or more passwords to try on locked files.
        prune: Whether to delete the unedited copies of files that the table no longer has.
        page_seconds: A file with a page that takes longer is skipped.
        workers: How many files to copy at once. By default, one for each core.
        remote: The `sc://` address of a Spark Connect server to run on.
        spark: A session to run in. Without this or `remote`, an embedded engine is started.
        progress: A function that is told of the progress, and of notices.

    Returns:
        What became of each file.

    Raises:
        CopiesNotWritten: If the disk or the store refused some copies. The others have been written.

    Example:
        summary = sail_pdf.write_searchable("pages", "searchable", root="scans")
        print(summary.count("written"))
    """
    engine_choice, documents = engine_options(workers, remote, spark), document_options(password, page_seconds)
    folder, reporter = absolute(out), Reporter(progress)
    task = task_of(write_copy, documents.limits, passwords=documents.passwords)
    with plain_errors():
        table = StoredPages.with_columns(absolute(pages), COLUMNS)
        if is_within(folder, table.url):
            raise Error("--out must lie outside the pages table, which holds nothing but the table")
        if filesystem(folder).isfile(folder):
            raise Error(f"{folder} is a file: give --out a folder")
        with open_engine(engine_choice) as engine, table.in_use():
            counted = table.frame(engine, ["path"]).groupBy("path").count().collect()
            page_counts = {row["path"]: row["count"] for row in counted}
            targets = mirror(list(page_counts), None if root is None else absolute(root), folder)
            make_output_folder(folder, may_be_public(targets, folder))  # each copy has a mode of its own, too
            copies: dict[str, Copy] = {}  # by path, as a task that the engine retries repeats its rows
            for paths in rounds_of(page_counts):
                for copy in copy_round(engine, task, table, {path: targets[path] for path in paths}):
                    copies.setdefault(copy.path, copy)
                    reporter.count("files", len(copies), len(targets))
            if copies.keys() != targets.keys():
                table.check_unchanged()
        if prune:
            table.check_unchanged()
            copies |= {path: Copy(path, "pruned", "") for path in remove_copies(folder, targets, reporter.say)}
    summary = SearchableSummary(sorted(copies.values()), reporter.notices)
    if summary.count("unwritten"):
        raise CopiesNotWritten(summary)
    return summary


def copy_round(engine: Engine, task: Task, table: StoredPages, targets: dict[str, str]) -> Iterator[Copy]:
    """Copy some of the table's files to their targets, and yield each result as it comes."""
    engine.view("pages", table.frame(engine, COLUMNS, path=list(targets)))
    engine.view("targets", engine.send(pa.table({"path": list(targets), "target": list(targets.values())})))
    for rows in engine.stream(partial(write_copies, engine, task), COPY):
        for row in rows.to_pylist():
            yield Copy(**row)


def write_copies(engine: Engine, task: Task) -> DataFrame:
    """Return a frame that copies each file of the view `pages`, and has a row of COPY for it."""

    def copy_each(run: Run, batches: Iterable[pa.RecordBatch]) -> Iterator[Row]:
        for batch in batches:
            for file, scans in zip(batch.drop_columns("scans").to_pylist(), batch["scans"], strict=True):
                done = isolated_once(run, task, file | {"scans": as_stream(scans.values) if scans.values else b""})
                yield {"path": file["path"], "result": "skipped", "note": done.get("error")} | done

    return engine.map_batches(engine.sql(FILES), copy_each, COPY)


def remove_copies(folder: str, targets: dict[str, str], say: Say) -> list[str]:
    """Delete the unedited copies that belong to none of the table's files. Without any file, the table says nothing."""
    if not targets:
        return []
    spared = {*targets, *targets.values()}
    others = [file.path for file in list_files(folder, say) if file.path not in spared]
    stale = [path for path in others if stamp_of(path)]
    for path in stale:
        delete(path)
    return stale


def as_stream(rows: pa.StructArray) -> bytes:
    """Serialise rows for a child process. As Python objects, their words would take ten times the memory."""
    batch, sink = pa.RecordBatch.from_struct_array(rows), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema) as writer:
        writer.write_batch(batch)
    return sink.getvalue().to_pybytes()


def mirror(paths: Sequence[str], root: str | None, out: str) -> dict[str, str]:
    """Return each copy's path: beneath `out` as its file lies beneath `root`, or the folder that all share."""
    if root:
        prefix = root.rstrip("/") + "/"
        if outside := [path for path in paths if not path.startswith(prefix)]:
            raise Error(f"{outside[0]} does not lie beneath --root")
    else:
        prefix = shared_folder(paths)
    # With no folder in common, "s3://" and "C:/" become folders themselves.
    targets = {path: f"{out}/" + re.sub(r"^/|^(\w+):/+", r"\1/", path[len(prefix) :]).lstrip("/") for path in paths}
    taken = {target.lower() for target in targets.values()}
    for path in sorted(path for path in paths if path.lower().endswith(PICTURES)):
        target = f"{targets[path].rpartition('.')[0]}.pdf"
        targets[path] = f"{targets[path]}.pdf" if target.lower() in taken else target
        taken.add(targets[path].lower())
    if originals := targets.keys() & set(targets.values()):
        raise Error(
            f"a copy would replace {min(originals)}, which the table lists as an original: choose another --out"
        )
    return targets

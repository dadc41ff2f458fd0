"""Work out what a run would do to a table, without writing to it."""

from collections import defaultdict
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from sail_pdf.core.changes import Event, FileState, events_between
from sail_pdf.core.inputs import InputFile
from sail_pdf.core.isolation.workers import Row, Task
from sail_pdf.core.spark.engine import Engine
from sail_pdf.pages.stored import StoredPages

from .contents import Inspected, by_content
from .freshness import Freshness
from .states import rows_in, states_of, vanished_twins
from .update import inspect, unread_files


class Plan(NamedTuple):
    events: list[Event]
    known_failures: int
    to_read: list[tuple[Row, list[int]]]


def foreseen(file: Inspected, old: FileState | None, twin: FileState | None, has_work: bool) -> FileState:
    """`twin` is a stored file of the same content. What fails within a file shows only when it is read."""
    error = file.error or (twin.error if twin and not has_work else None)
    is_same = old is not None and old.stamp[:3] == (file.sha256, file.size, file.modified)
    if old and is_same and not has_work and error == old.error:
        return old
    return FileState((file.sha256,), object(), error)


def plan_run(
    engine: Engine,
    stored: StoredPages,
    files: list[InputFile],
    inspecting: Task,
    freshness: Freshness,
    *,
    gone: set[str],
    redo: bool,
) -> Plan:
    rows, listed = rows_in(stored), {file.path for file in files}
    before = states_of(rows)
    inspected = inspect(engine, files if redo else unread_files(engine, stored, files, freshness), inspecting)
    alike = rows.filter(pc.is_in(rows["sha256"], pa.array({file.sha256 for file in inspected}, pa.string())))
    done, failed, holders = defaultdict(set), defaultdict(set), defaultdict(list)
    for row in freshness.finished_pages(alike).select(["sha256", "page"]).to_pylist():
        done[row["sha256"]].add(row["page"])
    for row in alike.filter(pc.field("status") == "error").select(["sha256", "page"]).to_pylist():
        failed[row["sha256"]].add(row["page"])
    for path, state in before.items():
        holders[state.contents[0]].append(path)

    after, to_read = {}, []
    for content, copies in by_content(inspected).items():
        pages = set(range(1, (copies[0].page_count or 0) + 1)) - (set() if redo else done[content])
        to_read += [(vars(copies[0]), sorted(pages))] if pages else []
        twin = next((before[path] for path in holders.get(content, ())), None)
        for file in copies:
            if file.fault and file.path in before:  # its old rows would stay
                continue
            file.error = None if done[content] else file.error
            is_short = file.path in before and before[file.path].stamp.rows < (file.page_count or 0)
            has_work = bool(pages - failed[content]) or is_short
            after[file.path] = foreseen(file, before.get(file.path), twin, has_work)

    new = [state for path, state in after.items() if path not in before]
    vanished = vanished_twins(lambda contents: [path for own in contents for path in holders[own]], new, listed)
    events = events_between(before, after, vanished, gone)
    failing = sum(bool(state.error) for path, state in (before | after).items() if path in listed)
    return Plan(events, failing - sum(own.event == "failed" for own in events), to_read)

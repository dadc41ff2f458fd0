"""What runs inside a UDF: rows in, perhaps through a child process, and batches out."""

import pickle
import queue
import time
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import pyarrow as pa

from ..errors import Fault
from .limits import Limits
from .runs import Run
from .shipping import Modules, own_modules
from .supervisor import Child, Ended

Row = dict[str, Any]  # as it crosses to the engine or a child, where our types are unknown

HOLD_SECONDS = 0.5  # the longest that a finished row waits for others
MOST_HELD = 250
AHEAD = 16  # requests that a child has in hand, so that it does not wait while the UDF waits for the GIL


class Task(NamedTuple):
    """A function from row to row, and all that a child process needs to run it."""

    code: bytes
    call: bytes
    limits: Limits
    content: bytes | None = None  # a document that the requests concern; a child is sent it once


def packed(modules: Modules) -> bytes:
    return zlib.compress(pickle.dumps(modules), 1)


@cache
def own_code() -> bytes:
    return packed(own_modules())


def task_of(function: Callable[..., Row], limits: Limits, modules: Modules | None = None, **settings: object) -> Task:
    """Make a task on the client. `function` takes a row, and the settings as keywords."""
    code = packed(modules | own_modules()) if modules else own_code()
    return Task(code, pickle.dumps(partial(function, **settings)), limits)


def failure(fault: Fault) -> Row:
    return {"error": str(fault), "error_kind": fault.kind, "error_limit": fault.limit}


def isolated(run: Run, task: Task, items: Iterable[Row], affinity: object = None) -> Iterator[tuple[Row, Row] | None]:
    """Each item with its result, or with the `failure` that ended its child. None comes while a result is slow."""
    items = iter(items)
    asked: deque[Row] = deque()
    child: Child | None = None
    second_try = False
    try:
        while True:
            while len(asked) < AHEAD and (item := next(items, None)) is not None:
                asked.append(item)
                if child:
                    child.ask(task.call, item, task.content)
            if not asked:
                return
            if child is None:
                child = run.borrow(task.code, task.limits, affinity)
                for item in asked:
                    child.ask(task.call, item, task.content)
            try:
                reply = child.replies.get(timeout=HOLD_SECONDS)
            except queue.Empty:
                yield None
                continue
            if isinstance(reply, Fault):
                child = None
                if isinstance(reply, Ended) and not second_try:
                    second_try = True
                    continue
                run.check()
                reply = failure(reply)
            elif isinstance(reply, Exception):
                raise reply
            second_try = False
            yield asked.popleft(), reply
    finally:
        if child and asked:
            child.close()
        elif child:
            run.give_back(child)


def isolated_once(run: Run, task: Task, item: Row, affinity: object = None) -> Row:
    (answer,) = filter(None, isolated(run, task, [item], affinity))
    return answer[1]


def merged(answers: Iterable[tuple[Row, Row] | None]) -> Iterator[Row | None]:
    """Each item's columns together with its result's."""
    return (answer and answer[0] | answer[1] for answer in answers)


def rows_of(batches: Iterable[pa.RecordBatch]) -> Iterator[Row]:
    """A few at a time: as Python objects, words and vectors take ten times the memory."""
    for batch in batches:
        size = batch.get_total_buffer_size()  # `nbytes` crashes on the empty lists that Apache Spark sends
        step = max(1, len(batch) * 1_000_000 // max(size, 1))
        for start in range(0, len(batch), step):
            yield from batch.slice(start, step).to_pylist()


def as_batches(rows: Iterable[Row | None], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """Sending a batch costs more than reading a typed page, but a row that is held back is not yet safe."""
    batch, sent = [], time.monotonic()
    for count, row in enumerate(rows):
        batch += [row] if row else []
        if len(batch) > min(count / 10, MOST_HELD) or (batch and time.monotonic() - sent > HOLD_SECONDS):
            yield pa.RecordBatch.from_pylist(batch, schema)
            batch, sent = [], time.monotonic()
    if batch:
        yield pa.RecordBatch.from_pylist(batch, schema)

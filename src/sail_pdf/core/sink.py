"""The end of a task: gather its rows, write them as staged parts, and tell the client in a few bytes."""

import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import pyarrow as pa

from .errors import Error
from .isolation.workers import Row
from .storage import exists

SAVE_SECONDS = 15  # the most that a finished row waits for the disk
SAVE_ROWS = 1_000  # bounds a task's memory when rows come fast
LOOK_SECONDS = 1  # between two looks at whether the run goes on
MOST_REPORT_SECONDS = 5  # between two reports of progress. Each costs the client milliseconds, so they thin out
RUNNING = "_running"  # a file in the staging folder. The client deletes it to make the tasks save and stop

# What a task sends to the client.
WORKING, STAGED, UNWRITTEN, STOPPED = "working", "staged", "unwritten", "stopped"
MESSAGE = pa.schema({"status": pa.string(), "stem": pa.string(), "done": pa.int64(), "rows": pa.binary()})

# What a task makes: rows that must be saved together, or how many more units of work are done, or None while it waits.
Product: TypeAlias = pa.Table | int | None


class Sink(NamedTuple):
    """`write(rows, stem)` writes files whose paths begin with the stem, and returns what the client needs to know."""

    write: Callable[[pa.Table, str], pa.Table]
    seconds: float = SAVE_SECONDS
    rows: int = SAVE_ROWS


class Receipt(NamedTuple):
    stem: str  # the start of the staged files' paths
    keys: pa.Table  # what the sink returned


@contextmanager
def writing_to(url: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Error(f"cannot write to {url}: {error.strerror or error}. The same command resumes.") from None


def as_bytes(rows: pa.Table) -> bytes:
    stream = pa.BufferOutputStream()
    with pa.ipc.new_stream(stream, rows.schema) as writer:
        writer.write_table(rows)
    return stream.getvalue().to_pybytes()


def from_bytes(data: bytes) -> pa.Table:
    return pa.ipc.open_stream(data).read_all()


@dataclass
class Gatherer:
    """Holds rows until it is time to write a part of them."""

    sink: Sink
    store: str
    folder: str
    held: list[pa.Table] = field(default_factory=list)
    count: int = 0
    saved_at: float = field(default_factory=time.monotonic)

    def add(self, rows: pa.Table) -> None:
        self.held.append(rows)
        self.count += len(rows)

    def is_due(self) -> bool:
        return self.count >= self.sink.rows or time.monotonic() - self.saved_at >= self.sink.seconds

    def save(self) -> Iterator[Receipt]:
        held, self.held, self.count = self.held, [], 0
        if held:
            stem = f"{self.folder}/{uuid.uuid4().hex}"
            with writing_to(self.store):
                keys = self.sink.write(pa.concat_tables(held), stem)
            self.saved_at = time.monotonic()
            yield Receipt(stem, keys)


def messages_of(products: Iterable[Product], gatherer: Gatherer | None) -> Iterator[Row | None]:
    """Run in a task. Without a gatherer the store is out of reach, and the rows themselves go to the client."""

    def receipts() -> Iterator[Row]:
        if gatherer is None:
            return
        for receipt in gatherer.save():
            yield {"status": STAGED, "stem": receipt.stem, "rows": as_bytes(receipt.keys)}

    done, is_stopping, report_seconds = 0, False, LOOK_SECONDS
    looked_at = reported_at = time.monotonic()
    for product in products:
        if isinstance(product, int):
            done += product
        elif product is not None and gatherer is None:
            yield {"status": UNWRITTEN, "rows": as_bytes(product)}
        elif product is not None and gatherer:
            gatherer.add(product)
            if is_stopping:  # these are the rows that were in the making
                yield {"status": STOPPED}
                break
        if time.monotonic() - looked_at >= LOOK_SECONDS:
            is_stopping = gatherer is not None and not exists(f"{gatherer.folder}/{RUNNING}")
            looked_at = time.monotonic()
        if done and time.monotonic() - reported_at >= report_seconds:
            yield {"status": WORKING, "done": done}
            done, reported_at = 0, time.monotonic()
            report_seconds = min(report_seconds + 1, MOST_REPORT_SECONDS)
        if gatherer and (is_stopping or gatherer.is_due()):
            yield from receipts()
        yield None  # lets the engine send what it holds
    yield {"status": WORKING, "done": done}
    yield from receipts()

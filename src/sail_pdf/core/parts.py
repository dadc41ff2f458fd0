"""Workers write a store's parts, and the client commits them.

Spark's own writers commit only as a job ends, so a killed job would keep nothing. Instead a task writes its rows into
`_staging/RUN/` every few seconds, and sends a receipt. The client accepts a receipt by moving its files into place, and
deletes whatever else was staged. Where the workers cannot reach the store, the same code runs on the client.
"""

import json
import pickle
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pyarrow as pa
from pyspark.sql import DataFrame

from .errors import Error, comes_from_surroundings
from .inputs import Say
from .isolation.runs import Run, part_of_run
from .isolation.workers import Row
from .sink import (
    MESSAGE,
    RUNNING,
    STAGED,
    STOPPED,
    UNWRITTEN,
    Gatherer,
    Product,
    Receipt,
    Sink,
    from_bytes,
    messages_of,
    writing_to,
)
from .spark.engine import ATTEMPTS, Engine
from .spark.fetching import TICK_SECONDS, Fetch, has_lost_a_task
from .spark.pickling import pickled_for
from .storage import delete, delete_folder, read_whole, write_whole

STAGING = "_staging"  # Parquet readers pass over names that begin with an underscore
SECONDS_TO_SAVE = 6  # how long an interrupted run waits for the tasks' last receipts
MOST_PROBED = 16  # workers
TASK = pa.schema({"number": pa.int32(), "item": pa.binary()})
RESULT = pa.schema({"number": pa.int32(), "result": pa.string()})

Item = TypeVar("Item")
Producer = Callable[[Run, Iterator[Row]], Iterable[Product]]


def nothing(*_: object) -> None:
    pass


@dataclass
class Job:
    """Work whose rows go into a store."""

    remaining: Callable[[], DataFrame]  # the items that no accepted receipt covers; asked again if a task is lost
    produce: Producer  # runs in each task, on its share of the items
    sink: Sink
    accept: Callable[[Receipt], object]  # commits a receipt. After a retry, two receipts may hold the same row
    tidy: Callable[[], object] = nothing  # called between receipts, and may run tasks
    count: Callable[[int], object] = nothing  # is told how many more units of work are done


@dataclass
class Tasks:
    """Runs functions that read and write a store: on the workers if they can reach it, and otherwise on the client."""

    engine: Engine | None = None  # None for the client
    meanwhile: Callable[[], object] = nothing  # called while it waits

    def run(self, function: Callable[[Run, Item], Any], items: Sequence[Item]) -> list[Any]:
        """Give the result for each item, which must be fit for JSON. A function may run twice for one item."""
        if self.engine is None or not items:
            with part_of_run("") as run:
                return [json.loads(json.dumps(function(run, item))) for item in items]
        engine, results = self.engine, dict[int, Any]()

        def work(run: Run, tasks: Iterator[Row]) -> Iterator[Row]:
            for task in tasks:
                yield {"number": task["number"], "result": json.dumps(function(run, pickle.loads(task["item"])))}

        def remaining() -> DataFrame:
            waiting = [number for number in range(len(items)) if number not in results]
            pickled = [pickled_for(engine.spark, items[number]) for number in waiting]
            tasks = pa.table([waiting, pickled], schema=TASK)
            return engine.map_rows(engine.send(tasks), work, RESULT)

        for rows in engine.stream(remaining, RESULT):
            results |= {row["number"]: json.loads(row["result"]) for row in rows.to_pylist()}
            self.meanwhile()
        return [results[number] for number in range(len(items))]


def workers_reach(engine: Engine, folder: str) -> bool:
    """Find out whether every worker sees this very folder, and can write there what the client can read."""
    if engine.is_embedded:
        return True
    question = f"{folder}/.probe-{uuid.uuid4().hex}"

    def answer(_: Run, path: str) -> bool:
        try:
            write_whole(path, read_whole(question))
        except Exception as error:
            if isinstance(error, Error) or comes_from_surroundings(error):
                return False
            raise
        return True

    answers = [f"{question}-{number}" for number in range(min(engine.workers, MOST_PROBED))]
    write_whole(question, question.encode())
    try:
        return all(Tasks(engine).run(answer, answers)) and all(read_whole(path) for path in answers)
    except (FileNotFoundError, PermissionError):
        return False
    finally:
        for path in (question, *answers):
            delete(path)


@dataclass
class Staging:
    """One run's folder for parts that are not yet committed."""

    engine: Engine | None
    store: str
    folder: str
    tasks: Tasks = field(default_factory=Tasks)

    def new_stem(self) -> str:
        return f"{self.folder}/{uuid.uuid4().hex}"

    def run(self, job: Job) -> None:
        """Do the job, and have each of its receipts accepted. After Ctrl-C, what the tasks have finished is saved."""
        assert self.engine is not None
        gatherer = Gatherer(job.sink, self.store, self.folder)
        sink, store, folder, produce = job.sink, self.store, self.folder, job.produce  # only these go to the workers
        workers_write = self.tasks.engine is not None

        def task(run: Run, items: Iterator[Row]) -> Iterator[Row | None]:
            return messages_of(produce(run, items), Gatherer(sink, store, folder) if workers_write else None)

        for attempts_left in reversed(range(ATTEMPTS)):
            try:
                with Fetch(self.engine.map_rows(job.remaining(), task, MESSAGE)) as fetch:
                    return self.follow(Inbox(job, fetch, gatherer))
            except Exception as error:
                if not attempts_left or not has_lost_a_task(error):
                    raise
            finally:
                for receipt in gatherer.save():
                    job.accept(receipt)

    def follow(self, inbox: "Inbox") -> None:
        try:
            while not inbox.fetch.has_ended:
                inbox.take()
                self.tasks.meanwhile = inbox.take_what_has_come  # the job may hold all the cores for a long time
                try:
                    inbox.job.tidy()
                finally:
                    self.tasks.meanwhile = nothing
        except KeyboardInterrupt:
            delete(f"{self.folder}/{RUNNING}")
            deadline = time.monotonic() + SECONDS_TO_SAVE
            while self.tasks.engine and not inbox.fetch.has_ended and time.monotonic() < deadline:
                inbox.take()
            raise
        if inbox.was_cut_short:
            raise Error(f"a worker no longer sees {self.folder}, and has stopped. The same command resumes.")


@dataclass
class Inbox:
    """Hands the messages of a job's tasks to those whom they concern."""

    job: Job
    fetch: Fetch
    gatherer: Gatherer  # for the rows that the workers cannot write
    was_cut_short: bool = False

    def take(self, seconds: float = TICK_SECONDS) -> bool:
        """Say whether a message has come in this time."""
        messages = self.fetch.next_rows(seconds)
        if messages is not None:
            for message in messages.to_pylist():
                self.deliver(message)
        if self.gatherer.is_due():
            for receipt in self.gatherer.save():
                self.job.accept(receipt)
        return messages is not None

    def deliver(self, message: Row) -> None:
        if message["status"] == STAGED:
            self.job.accept(Receipt(message["stem"], from_bytes(message["rows"])))
        elif message["status"] == UNWRITTEN:
            self.gatherer.add(from_bytes(message["rows"]))
        elif message["status"] == STOPPED:
            self.was_cut_short = True
        else:
            self.job.count(message["done"])

    def take_what_has_come(self) -> None:
        while self.take(seconds=0):
            pass


@contextmanager
def open_staging(engine: Engine | None, store: str, say: Say = nothing) -> Iterator[Staging]:
    """Stage parts for a store whose lock is held. What an earlier run has left staged is deleted first."""
    folder = f"{store}/{STAGING}/{uuid.uuid4().hex}"
    with writing_to(store):
        delete_folder(f"{store}/{STAGING}")
        write_whole(f"{folder}/{RUNNING}", b"")
    try:
        is_reached = engine is not None and workers_reach(engine, folder)
        if engine is not None and not is_reached:
            say(f"The workers cannot reach {store}, so the client writes it. A store that they share is faster.")
        yield Staging(engine, store, folder, Tasks(engine if is_reached else None))
    finally:
        with suppress(OSError):  # the next run tries again
            delete_folder(f"{store}/{STAGING}")

"""A query's rows as they arrive, like toLocalIterator, but without a Python object for every value."""

import queue
import threading
import uuid
from contextlib import suppress
from typing import Any

import pyarrow as pa
from pyspark.errors import PySparkException

TICK_SECONDS = 0.25
MOST_WAITING = 8  # batches; then the server has to wait for us


class Fetch:
    """A thread does the waiting, so the caller can do other work meanwhile, and can go on after an interrupt."""

    def __init__(self, frame: Any) -> None:
        self.frame = frame
        self.arrived: queue.Queue[pa.Table | Exception | None] = queue.Queue(MOST_WAITING)
        self.abandoned = threading.Event()
        self.tag = uuid.uuid4().hex
        self.has_ended = False

    def __enter__(self) -> "Fetch":
        threading.Thread(target=self.receive, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.abandoned.set()
        if not self.has_ended:
            with suppress(PySparkException):
                self.frame.sparkSession.interruptTag(self.tag)

    def next_rows(self, seconds: float = TICK_SECONDS) -> pa.Table | None:
        """Give the next batch, or None if none comes in this time or the query has ended."""
        if self.has_ended:
            return None
        try:
            message = self.arrived.get(timeout=seconds)
        except queue.Empty:
            return None
        self.has_ended = not isinstance(message, pa.Table)
        if isinstance(message, Exception):
            raise message
        return message

    def receive(self) -> None:
        client = self.frame.sparkSession.client
        try:
            client.add_tag(self.tag)  # for this thread alone
            for rows in client.to_table_as_iterator(self.frame._plan.to_proto(client), {}):
                if self.abandoned.is_set():
                    return
                if isinstance(rows, pa.Table):
                    self.hand_over(rows)
            self.hand_over(None)
        except Exception as error:
            self.hand_over(error)

    def hand_over(self, message: pa.Table | Exception | None) -> None:
        while not self.abandoned.is_set():
            with suppress(queue.Full):
                return self.arrived.put(message, timeout=TICK_SECONDS)


def has_lost_a_task(error: BaseException) -> bool:
    """A Sail cluster cannot retry a task that has sent some rows, so a new job has to do what remains."""
    return isinstance(error, PySparkException) and "a different attempt" in str(error)

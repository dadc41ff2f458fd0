"""Keep a pages table and an index up to date with the inputs, in the background."""

import queue
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from sail_pdf.core.changes import Changes
from sail_pdf.core.errors import Error, plain_errors
from sail_pdf.core.inputs import InputFile, Say, list_pdfs
from sail_pdf.core.progress import Progress
from sail_pdf.pages.stored import list_parts

from .archive import ServedIndex
from .watching import watching

LOOK_SECONDS = 2  # between looks at what has been read so far
RELIST_SECONDS = 60  # stores and network drives send no word of a change. A failed update waits as long
FAILURES_SAID = 10  # in the terminal, for each update. The page lists them all

Job = Callable[..., Changes]  # takes inputs, and a callback as `progress`


class FollowedInputs(NamedTuple):
    documents: list[str]  # files, folders and globs
    tables: list[str]  # the user's own pages tables
    pictures: bool


class Listing(NamedTuple):
    documents: dict[str, list[InputFile]]  # by input; one that is empty or cannot be reached is left out
    table_parts: list[InputFile]

    @property
    def paths(self) -> set[str]:
        return {file.path for files in self.documents.values() for file in files}


def list_inputs(inputs: FollowedInputs) -> Listing:
    listing = Listing({}, [])
    for given in inputs.documents:
        with suppress(Error), plain_errors():
            listing.documents[given] = list_pdfs([given], lambda _: None, pictures=inputs.pictures)
    for table in inputs.tables:
        with suppress(Error), plain_errors():  # indexing tells why
            listing.table_parts.extend(list_parts(table))
    return listing


@dataclass
class Updater:
    inputs: FollowedInputs
    pages: str  # the table into which the documents are read
    read: Job
    index: Job
    prunes: bool  # only a table and an index in our own cache are pruned unasked
    archive: ServedIndex
    say: Say
    is_updating: bool
    updates: int = 0  # that have ended
    steps: dict[str, Progress] = field(default_factory=dict)  # that are going on
    errors: list[str] = field(default_factory=list)  # of the last update
    said: set[str] = field(default_factory=set)
    changes: queue.SimpleQueue[set[str]] = field(default_factory=queue.SimpleQueue)
    first_update_ended: threading.Event = field(default_factory=threading.Event)
    stopped: threading.Event = field(default_factory=threading.Event)

    def run(self) -> None:
        """Update whenever the inputs differ from what the last update saw, until `stop` is called."""
        last_listing, touched, retry_at = None, set[str](), 0.0
        with watching([*self.inputs.documents, *self.inputs.tables], self.changes.put, self.say):
            while not self.stopped.is_set():
                listing = list_inputs(self.inputs)
                is_retry_due = self.errors and time.monotonic() >= retry_at
                if listing != last_listing or touched & listing.paths or is_retry_due:
                    self.is_updating = bool(self.inputs.documents or self.inputs.tables)
                    self.errors = self.update(listing)
                    self.updates += 1
                    retry_at = time.monotonic() + RELIST_SECONDS
                else:
                    self.note_gone(listing)
                self.is_updating, last_listing = False, listing
                self.first_update_ended.set()
                touched = self.wait_for_changes()

    def stop(self) -> None:
        self.stopped.set()
        self.first_update_ended.set()
        self.changes.put(set())

    def wait_for_changes(self) -> set[str]:
        touched: set[str] = set()
        with suppress(queue.Empty):
            touched |= self.changes.get(timeout=RELIST_SECONDS)
            while True:
                touched |= self.changes.get_nowait()
        return touched

    def note_gone(self, listing: Listing) -> int | None:
        """Stop offering the files that are gone. Gives the `max_prune` with which to prune them."""
        with suppress(Error), plain_errors():  # the page tells of an index that cannot be read
            max_prune = self.archive.check_all(listing.paths)
            for notice in self.archive.kept:
                self.say_once(notice)
            return max_prune
        return None

    def update(self, listing: Listing) -> list[str]:
        """Read in one thread, and meanwhile index what has been read so far. Gives the causes of failures."""
        max_prune = self.note_gone(listing)
        read_job = partial(self.read, prune=True, max_prune=max_prune) if self.prunes else self.read
        index_job = partial(self.index, prune=self.prunes)
        reading_errors: list[str] = []

        def read() -> None:
            reading_errors.extend(self.attempt("reading", read_job, list(listing.documents)))

        reader = threading.Thread(target=read, daemon=True)
        reader.start()
        indexed_parts, indexing_errors, is_reading = None, list[str](), True
        while is_reading and not self.stopped.is_set():
            reader.join(LOOK_SECONDS)
            is_reading = reader.is_alive()
            parts = self.parts_read()
            if parts != indexed_parts or indexing_errors:  # it can fail while the table is being written
                tables = [*self.inputs.tables, self.pages] if parts else self.inputs.tables
                indexed_parts, indexing_errors = parts, self.attempt("indexing", index_job, tables)
        reader.join()
        if self.stopped.is_set():
            return []
        self.note_gone(list_inputs(self.inputs))
        for cause in reading_errors + indexing_errors:
            self.say_once(f"error: {cause}")
        return reading_errors + indexing_errors

    def parts_read(self) -> list[InputFile]:
        with suppress(Error), plain_errors():  # reading tells why
            return list_parts(self.pages) if self.inputs.documents else []
        return []

    def attempt(self, step: str, job: Job, inputs: list[str]) -> list[str]:
        """Run a job, if it has inputs. Gives the cause if it fails."""
        if not inputs:
            return []
        self.steps[step] = Progress()
        try:
            events = job(inputs, progress=partial(self.note_progress, step)).events
        except Error as error:
            return [str(error)]
        except Exception as error:  # a fault of ours must not leave the page waiting for ever
            self.say_once(traceback.format_exc())
            return [f"{type(error).__name__}: {error}"]
        finally:
            del self.steps[step]
        self.archive.note_moves(events)
        for failure in [event for event in events if event.event == "failed"][:FAILURES_SAID]:
            self.say_once(f"New failure: {failure.path}: {failure.error}")
        return []

    def note_progress(self, step: str, progress: Progress) -> None:
        if self.stopped.is_set():
            raise Error("stopped")  # the job saves its work on the way out
        if not progress.notice:
            self.steps[step] = progress
        elif step == "reading":
            self.say_once(progress.notice)

    def say_once(self, notice: str) -> None:
        if notice not in self.said:
            self.said.add(notice)
            self.say(notice)

    def status(self) -> dict[str, Any]:
        steps = {step: {"done": count.done, "total": count.total} for step, count in self.steps.copy().items()}
        return {"updating": self.is_updating, "updates": self.updates, "steps": steps, "errors": self.errors}

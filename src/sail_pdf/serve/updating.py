"""Bring a pages table and an index up to date in the background, indexing what is read so far."""

import threading
from dataclasses import dataclass, field
from typing import Any

from sail_pdf.core.errors import Error
from sail_pdf.core.inputs import Say
from sail_pdf.core.progress import Progress
from sail_pdf.ocr.api import write_pages
from sail_pdf.pages.stored import list_parts
from sail_pdf.search.build.api import write_index

LOOK_SECONDS = 2


@dataclass
class Updating:
    documents: list[str]
    tables: list[str]  # the user's own, beside the one at `pages`
    pages: str
    index: str
    reading: dict[str, Any]  # keywords for write_pages alone
    shared: dict[str, Any]
    say: Say
    counts: dict[str, Progress] = field(default_factory=dict)  # by the step that is going on
    errors: list[str] = field(default_factory=list)
    done: threading.Event = field(default_factory=threading.Event)
    stopped: threading.Event = field(default_factory=threading.Event)

    def attempt(self, step: str, job: Any, *arguments: object, **keywords: object) -> str | None:
        """Gives the cause, if the job fails."""

        def note(progress: Progress) -> None:
            if self.stopped.is_set():
                raise Error("stopped")  # the job saves its work on the way out
            if not progress.notice:
                self.counts[step] = progress
            elif step == "reading":
                self.say(progress.notice)

        self.counts[step] = Progress()
        try:
            job(*arguments, **keywords, **self.shared, progress=note)
        except Error as error:
            return str(error)
        finally:
            del self.counts[step]
        return None

    def fail(self, cause: str | None) -> None:
        if cause and not self.stopped.is_set():
            self.errors.append(cause)
            self.say(f"error: {cause}")

    def read(self) -> None:
        if self.documents:
            self.fail(self.attempt("reading", write_pages, self.documents, self.pages, **self.reading))

    def run(self) -> None:
        (reader := threading.Thread(target=self.read, daemon=True)).start()
        indexed, cause = None, None
        try:
            while not self.stopped.is_set():
                reader.join(LOOK_SECONDS)
                is_last = not reader.is_alive()
                parts = list_parts(self.pages) if self.documents else []
                if (inputs := self.tables + [self.pages] * bool(parts)) and (parts != indexed or cause):
                    # While the table is being written this may fail, and is then tried again.
                    indexed, cause = parts, self.attempt("indexing", write_index, inputs, self.index)
                if is_last:
                    self.fail(cause)
                    return
        finally:
            reader.join()
            self.done.set()

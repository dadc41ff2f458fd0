"""Child processes that read documents for a UDF, so that a crash, a hang or a runaway costs one page."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import zlib
from collections import Counter
from contextlib import suppress
from typing import IO, Any, cast

import psutil

from ..errors import Error, Fault, StorageFault
from .limits import DOCUMENT, KILLED, OCR, STARTING, STORAGE, Limits, crashed, over_memory, over_time

WATCH_SECONDS = 0.05  # memory cannot grow by much more than 100 MB in between
IDLE_SECONDS = 3  # a server is not told that its client was killed, so a child without work leaves by itself
# The children are the parallelism. numpy's own threads would spin on the other children's cores.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}
# Ctrl-C reaches every process of a terminal, and is the parent's to handle.
PRELUDE = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)\n"


class Ended(Fault):
    """The child went for a reason that is not its page's: it was idle, or something else killed it."""

    kind = KILLED


class Child:
    """One process, which answers requests in order. One thread takes its replies, and another watches its limits."""

    def __init__(self, code: bytes, limits: Limits) -> None:
        self.code, self.limits = code, limits
        self.replies: queue.SimpleQueue[Any] = queue.SimpleQueue()  # results, and at the end an exception
        self.lock = threading.Lock()
        self.running, self.gone = threading.Event(), threading.Event()
        self.call = b""  # the pickled function that it has loaded
        self.content: bytes | None = None  # the document that it was sent last
        self.affinity: object = None  # what it has open, for whoever borrows it next
        self.unanswered = 0
        self.verdict: Error | None = None
        self.phase = STARTING
        self.memory = self.memory_of_models = 0  # bytes: now, and when it last started or ran OCR
        self.begin_request()

    def begin_request(self) -> None:
        self.spent: Counter[str] = Counter()  # watches, by phase
        self.grown: Counter[str] = Counter()  # bytes, by phase
        self.extra_megabytes = 0.0

    def start(self) -> None:
        boot = pickle.loads(zlib.decompress(self.code))
        threading.Thread(
            target=self.live, args=(boot["sail_pdf.core.isolation.boot"][1].decode(),), daemon=True
        ).start()
        self.running.wait()
        if self.verdict:
            raise self.verdict
        self.write((sys.path, boot))

    def write(self, message: object) -> None:
        with suppress(OSError, ValueError):  # it has died, which its replies will tell
            requests = cast(IO[bytes], self.process.stdin)
            requests.write(pickle.dumps(message))
            requests.flush()

    def ask(self, call: bytes, item: object, content: bytes | None = None) -> None:
        with self.lock:
            if not self.unanswered:
                self.begin_request()
            self.unanswered += 1
        new_content = None if content is self.content else content
        self.write((None if call == self.call else call, item, new_content))
        self.call, self.content = call, self.content if content is None else content

    def live(self, boot: str) -> None:
        """Linux ends a child with the thread that started it, so that is done by a thread that outlives it."""
        try:
            command = [sys.executable, "-P", "-c", PRELUDE + boot]
            environment = ONE_THREAD | dict(os.environ)
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
            self.usage = psutil.Process(self.process.pid)
        except (OSError, psutil.Error) as error:
            self.verdict = Error(f"cannot start a process to read documents: {error}")
            self.gone.set()
            return
        finally:
            self.running.set()
        threading.Thread(target=self.watch, daemon=True).start()
        with suppress(OSError), self.process:  # closes the pipes and awaits the process
            self.take_replies(cast(IO[bytes], self.process.stdout))
        self.process.wait()
        self.replies.put(self.verdict or self.cause_of_death())
        self.gone.set()

    def take_replies(self, replies: IO[bytes]) -> None:
        while True:
            try:
                kind, value = pickle.load(replies)
            except Exception:  # cut off, in whatever way
                return
            with self.lock:
                if kind == "phase":
                    self.phase, self.spent[STORAGE] = value, 0
                elif kind == "allow":
                    self.extra_megabytes += value
                    self.spent[DOCUMENT] = 0
                elif not self.verdict:
                    self.unanswered -= 1
                    self.begin_request()
                    self.replies.put(Error(value) if kind == "error" else value)
                    if self.memory - self.memory_of_models > 1e6 * self.limits.megabytes / 2:
                        self.verdict = Ended("it kept too much memory from earlier pages")

    def cause_of_death(self) -> Error:
        code = self.process.returncode
        how = f"exit code {code}" if code >= 0 else f"signal {-code}: {signal.strsignal(-code)}"
        if -code in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGKILL", None)):
            return Ended(f"the process that read it was killed, perhaps for want of memory ({how})")
        if self.phase == STARTING:
            return Error(f"a process to read documents ended as it started ({how})")
        return crashed(OCR if self.phase == OCR else DOCUMENT, how)

    def watch(self) -> None:
        """Time is counted in watches, so that a machine that was asleep has used none."""
        idle = 0
        while not self.gone.wait(WATCH_SECONDS):
            try:  # on Windows, a virtual environment's Python only starts the real one
                family = [self.usage, *(self.usage.children() if sys.platform == "win32" else [])]
                memory = sum(process.memory_info().rss for process in family)
            except psutil.Error:
                return
            with self.lock:
                idle = 0 if self.unanswered else idle + 1
                self.spent[self.phase] += 1
                self.grown[self.phase] += memory - self.memory
                self.memory = memory
                if self.phase in (STARTING, OCR):
                    self.memory_of_models = memory
                if idle * WATCH_SECONDS > IDLE_SECONDS:
                    self.verdict = Ended("it was idle")
                elif self.unanswered:
                    self.verdict = self.verdict or self.breach()
            if self.verdict:
                self.kill()
                return

    def breach(self) -> Error | None:
        limits = self.limits.of(self.phase)
        if (self.spent[self.phase] - 1) * WATCH_SECONDS > limits.seconds:
            if self.phase in (STORAGE, STARTING):
                return StorageFault(f"{self.phase} took over {limits.seconds:g} seconds")
            return over_time(self.phase, self.limits)
        if self.phase != STARTING and self.grown[self.phase] > 1e6 * (limits.megabytes + self.extra_megabytes):
            return over_memory(OCR if self.phase == OCR else DOCUMENT, self.limits)
        return None

    def kill(self) -> None:
        with suppress(psutil.Error):
            for process in self.usage.children(recursive=True):  # a reader may have started programs
                process.kill()
        self.process.kill()

    def close(self) -> None:
        """End it and await it, so that its CPU time counts as ours."""
        if self.running.wait(1) and not self.gone.is_set():
            self.verdict = self.verdict or Ended("the run has ended")
            self.kill()
            self.gone.wait(5)

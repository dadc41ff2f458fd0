"""Inside a child process: take requests from the parent, and tell it which clock runs."""

import ctypes
import gc
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, BinaryIO

from ..errors import Error
from .limits import DOCUMENT, STARTING

PR_SET_PDEATHSIG = 1
COPIES_OF_CONTENT = 2  # a document's size is no fault of its pages


@dataclass
class Channel:
    """The way back to the parent. Outside a child process there is none, and nothing is limited."""

    replies: BinaryIO | None = None
    phase: str = DOCUMENT
    content: bytes = b""  # of the document that the parent sent last, instead of a path

    def send(self, kind: str, value: object = None) -> None:
        if self.replies is not None:
            self.replies.write(pickle.dumps((kind, value)))
            self.replies.flush()


CHANNEL = Channel()


@contextmanager
def clock(phase: str) -> Iterator[None]:
    """Charge this stretch of time and memory to another phase."""
    before, CHANNEL.phase = CHANNEL.phase, phase
    CHANNEL.send("phase", phase)
    try:
        yield
    finally:
        CHANNEL.phase = before
        CHANNEL.send("phase", before)


def allow(megabytes: float = 0) -> None:
    """For a request that concerns a whole file: start the clock anew, and allow it so much more memory."""
    CHANNEL.send("allow", megabytes)


def take_requests(requests: BinaryIO, waiting: queue.SimpleQueue[Any]) -> None:
    """The pipe ends when the parent does, however it ends."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            waiting.put(pickle.load(requests))
    os._exit(0)


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    if sys.platform == "linux":  # works even while a library hangs with the GIL held
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    gc.set_threshold(50_000)  # a page makes many small objects and few cycles
    CHANNEL.replies = replies
    waiting: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=take_requests, args=(requests, waiting), daemon=True).start()
    function: Callable[[Any], object] = repr
    while True:
        call, item, content = waiting.get()
        if content is not None:
            CHANNEL.content = content
            allow(COPIES_OF_CONTENT * len(content) / 1e6)
        try:
            if call:
                with clock(STARTING):
                    function = pickle.loads(call)
            CHANNEL.send("result", function(item))
        except BrokenPipeError:
            os._exit(0)
        except Exception as error:  # the functions turn a file's failures into rows, so this one is the worker's
            CHANNEL.send("error", str(error) if isinstance(error, Error) else traceback.format_exc())

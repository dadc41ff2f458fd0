"""Keep a second writer out of a table or an index: by a file lock on a disk, and by a conditional write on S3."""

import json
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Any

import psutil

from .errors import Error
from .storage import delete, filesystem, is_url, retried

LOCK = "_lock"
LEASE_SECONDS = 60  # a lock on S3 that has not been renewed for so long belongs to a run that was killed
RENEW_SECONDS = 10
REFUSED = ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey")


def busy(folder: str, advice: str = "") -> Error:
    return Error(f"another run is writing to {folder}: wait for it to end{advice}")


def this_process() -> dict[str, Any]:
    process = psutil.Process()
    return {"host": socket.gethostname(), "pid": process.pid, "started": process.create_time()}


def has_died_here(holder: dict[str, Any]) -> bool:
    if holder["host"] != socket.gethostname():
        return False
    try:
        process = psutil.Process(holder["pid"])
        return process.status() == psutil.STATUS_ZOMBIE or abs(process.create_time() - holder["started"]) > 1
    except psutil.NoSuchProcess:
        return True


def code_of(error: OSError) -> str:
    """s3fs keeps S3's own word for an error in its cause."""
    return getattr(error.__cause__, "response", {}).get("Error", {}).get("Code", "")


@dataclass
class Lease:
    """An object on S3 that names its holder. It is written only if it is absent, or is still as we last saw it."""

    folder: str
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    etag: str | None = None
    renewed_at: float = 0
    guard: threading.Lock = field(default_factory=threading.Lock)

    def request(self, method: str, **arguments: object) -> Any:
        bucket, _, key = f"{self.folder}/{LOCK}".removeprefix("s3://").partition("/")
        return filesystem(self.folder).call_s3(method, Bucket=bucket, Key=key, **arguments)

    def write(self) -> bool:
        """Say whether the lock is ours now."""
        holder = {"token": self.token, **this_process()}
        condition = {"IfMatch": self.etag} if self.etag else {"IfNoneMatch": "*"}
        body, started = json.dumps(holder | {"time": time.time()}), time.monotonic()
        try:
            self.etag = self.request("put_object", Body=body, Metadata={"holder": json.dumps(holder)}, **condition)[
                "ETag"
            ]
        except OSError as error:
            if code_of(error) not in REFUSED:
                raise
            return False
        self.renewed_at = started
        return True

    def acquire(self) -> bool:
        if self.write():
            return True
        try:
            head = self.request("head_object")
        except FileNotFoundError:  # it was released meanwhile
            return self.etag is None and self.write()
        holder = json.loads(head["Metadata"].get("holder", "null"))
        now = parsedate_to_datetime(head["ResponseMetadata"]["HTTPHeaders"]["date"])  # the store's clock, not ours
        is_stale = not holder or (now - head["LastModified"]).total_seconds() > LEASE_SECONDS or has_died_here(holder)
        is_ours = bool(holder) and holder["token"] == self.token  # the answer to our write was lost
        if not is_ours and not (is_stale and not self.renewed_at):
            return False
        self.etag = head["ETag"]
        return self.write()

    def check(self) -> None:
        """Renew the lease if that is due, and stop the run if another has taken it over."""
        with self.guard:
            if time.monotonic() - self.renewed_at >= RENEW_SECONDS and not retried(self.acquire):
                raise Error(f"another run has taken {self.folder} over, as this one was cut off from it for too long")

    def keep_renewing(self, released: threading.Event) -> None:
        while not released.wait(RENEW_SECONDS):
            with suppress(Exception):  # the run's next commit will meet the same fault
                self.check()


@contextmanager
def leased(folder: str) -> Iterator[Callable[[], None]]:
    lease, released = Lease(folder), threading.Event()
    if not retried(lease.acquire):
        raise busy(folder, f", or for {LEASE_SECONDS} seconds if it was killed")
    threading.Thread(target=lease.keep_renewing, args=(released,), daemon=True).start()
    try:
        yield lease.check
    finally:
        released.set()
        with suppress(Error, OSError):  # it is another's by now, or will lapse
            lease.check()
            delete(f"{folder}/{LOCK}")


@contextmanager
def file_locked(folder: str) -> Iterator[None]:
    import filelock  # slow to import

    lock = filelock.FileLock(f"{folder}/{LOCK}", blocking=False, thread_local=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise busy(folder) from None
    except OSError as error:
        raise Error(f"cannot write to {folder}: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def sole_writer(folder: str) -> Iterator[Callable[[], None]]:
    """Hold a folder's lock. Call what this yields before each commit: it raises if the lock has been lost."""
    if folder.startswith("s3://"):
        with leased(folder) as check:
            yield check
    elif is_url(folder):  # fsspec offers other stores no conditional write
        yield lambda: None
    else:
        with file_locked(folder):
            yield lambda: None

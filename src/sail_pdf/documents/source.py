"""A file's bytes, all from one version of it. A fault in fetching them is never taken for content."""

import hashlib
import io
import os
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from sail_pdf.core.errors import FileChanged, StorageFault, comes_from_surroundings
from sail_pdf.core.inputs import InputFile, is_same_file, local_file, stored_object
from sail_pdf.core.isolation.child import clock
from sail_pdf.core.isolation.limits import STORAGE
from sail_pdf.core.storage import filesystem, is_url, retried

BLOCK_BYTES = 2**19  # PDFium's small reads are served from blocks that are fetched once
BLOCKS_KEPT = 64
WHOLE_BYTES = 2**21  # a smaller file is fetched in one piece
HASHED_BYTES = 2**23
CHANGED = "the file changed while it was being read"
CHANGED_SINCE = "the file has changed since it was read: run the OCR again"

Result = TypeVar("Result")


class SourceState(NamedTuple):
    file: InputFile
    version: str  # differs after any change, even one that keeps the size and the time


def look_at(path: str) -> SourceState:
    if is_url(path):
        info = filesystem(path).info(path)
        file = stored_object(path, info)
        return SourceState(file, f"{file.size} {file.modified} {info.get('ETag', info.get('etag'))}")
    status = Path(path).stat()
    return SourceState(local_file(path, status), f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")


def from_storage(path: str, action: Callable[[], Result]) -> Result:
    """Retry faults that may pass, and give the cause of one that lasts."""
    try:
        with clock(STORAGE):
            return retried(action)
    except (FileNotFoundError, NotADirectoryError):
        cause = "the file's name is not UTF-8: rename it" if "\\udc" in path else "the file is gone since it was listed"
        raise StorageFault(cause) from None
    except Exception as error:
        if not comes_from_surroundings(error):
            raise
        cause = str(error.__cause__ or getattr(error, "strerror", None) or error)  # s3fs keeps S3's words in the cause
        raise StorageFault(f"the file cannot be fetched: {cause or type(error).__name__}") from None


def fetch(state: SourceState, start: int, end: int) -> bytes:
    path, size, _ = state.file

    def once() -> bytes:
        if is_url(path):
            data = filesystem(path).cat_file(path, start=start, end=end) if end > start else b""
            data = data[start:end] if len(data) == size else data  # a plain web server ignores the range
        else:
            with Path(path).open("rb") as file:
                file.seek(start)
                data = file.read(end - start)
        if look_at(path).version != state.version:
            raise FileChanged(CHANGED)
        if len(data) != end - start:
            raise OSError(f"{len(data):,} bytes came of {end - start:,}")
        return data

    try:
        return from_storage(path, once)
    except StorageFault:
        if from_storage(path, lambda: look_at(path)).version != state.version:  # a range past its new end, say
            raise FileChanged(CHANGED) from None
        raise


class Source(io.RawIOBase):
    """A file as it was at one moment.

    A read that fails gives zeros, since PDFium takes an exception in its callback for data. So whoever has read must
    call `check` before trusting the result.
    """

    def __init__(self, state: SourceState) -> None:
        self.state, self.path, self.size = state, state.file.path, state.file.size
        self.block_bytes = WHOLE_BYTES if self.size <= WHOLE_BYTES else BLOCK_BYTES
        self.block = lru_cache(BLOCKS_KEPT)(self.fetch_block)
        self.position = 0
        self.fault: Exception | None = None

    def fetch_block(self, number: int) -> bytes:
        return fetch(self.state, number * self.block_bytes, min((number + 1) * self.block_bytes, self.size))

    def whole(self) -> bytes:
        return self.block(0) if self.size <= WHOLE_BYTES else fetch(self.state, 0, self.size)

    def sha256(self) -> str:
        if self.size <= WHOLE_BYTES:
            return hashlib.sha256(self.whole()).hexdigest()
        digest = hashlib.sha256()
        for start in range(0, self.size, HASHED_BYTES):
            data = fetch(self.state, start, min(start + HASHED_BYTES, self.size))
            with clock(STORAGE):  # a file's size is no fault of its pages
                digest.update(data)
        return digest.hexdigest()

    def check(self) -> None:
        if self.fault:
            raise self.fault.with_traceback(None)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self.position = max(0, offset + (0, self.position, self.size)[whence])
        return self.position

    def readinto(self, buffer: Any) -> int:
        view = memoryview(buffer).cast("B")
        length = max(0, min(len(view), self.size - self.position))
        done = 0
        while done < length and not self.fault:
            number, offset = divmod(self.position + done, self.block_bytes)
            try:
                piece = self.block(number)[offset : offset + length - done]
            except Exception as fault:
                self.fault = fault
                break
            view[done : done + len(piece)] = piece
            done += len(piece)
        view[done:length] = bytes(length - done)
        self.position += length
        return length

    def close(self) -> None:
        self.block.cache_clear()
        super().close()


class SentSource(Source):
    """A document that is given as bytes. Its path is only a name."""

    def __init__(self, content: bytes, path: str) -> None:
        self.content = content
        super().__init__(SourceState(InputFile(path, len(content), None), hashlib.sha256(content).hexdigest()))

    def fetch_block(self, number: int) -> bytes:
        return self.content[number * self.block_bytes : (number + 1) * self.block_bytes]

    def whole(self) -> bytes:
        return self.content

    def sha256(self) -> str:
        return self.state.version


def open_source(path: str, version: str | None = None, sha256: str | None = None) -> Source:
    """The file as it is now, provided that it still has this version or, failing that, this content."""
    source = Source(from_storage(path, lambda: look_at(path)))
    if version not in (None, source.state.version) and not (sha256 and source.sha256() == sha256):
        raise FileChanged(CHANGED)
    return source


def open_stored(file: InputFile, sha256: str) -> Source:
    """The file that rows of a pages table describe."""
    source = open_source(file.path)
    if not is_same_file(file, source.state.file) and source.sha256() != sha256:
        raise FileChanged(CHANGED_SINCE)
    return source

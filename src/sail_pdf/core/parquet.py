"""Parquet parts that are written whole, and whose damage never passes for an empty table."""

import io
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from .errors import Error
from .storage import filesystem, is_url, retried, write_whole

THREADS = 8  # that look at parts together, for a store's latency

Found = TypeVar("Found")


class DamagedPart(Error):
    def __init__(self, url: str, cause: object, way_out: str = "") -> None:
        super().__init__(f"{url} is damaged ({cause})" + (f": {way_out}" if way_out else ""))
        self.url, self.cause = url, cause


@contextmanager
def way_out_of_damage(advice: str) -> Iterator[None]:
    try:
        yield
    except DamagedPart as damage:
        raise DamagedPart(damage.url, damage.cause, advice) from None


class WatchedFile(io.RawIOBase):
    """Notes a fault of the storage, which pyarrow would report like damage."""

    def __init__(self, file: Any) -> None:
        self.file = file
        self.fault: Exception | None = None

    def readable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        return self.file.seek(offset, whence)

    def read(self, size: int = -1) -> bytes:
        try:
            return self.file.read(size)
        except Exception as fault:
            self.fault = fault
            raise


@contextmanager
def open_part(url: str) -> Iterator[pq.ParquetFile]:
    with filesystem(url).open(url, cache_type="none") as file:
        watched = WatchedFile(file)
        try:
            yield pq.ParquetFile(watched, page_checksum_verification=True)
        except (pa.ArrowException, OSError, UnicodeError) as error:
            if watched.fault or isinstance(error, MemoryError):
                raise watched.fault or error from None
            raise DamagedPart(url, str(error).strip().partition("\n")[0]) from None


def map_parts(look_at: Callable[[str], Found], urls: Sequence[str]) -> list[Found]:
    """Take a quick look at each part. Threads hide a store's latency, but on a disk they only double the CPU."""
    if not any(map(is_url, urls)):
        return list(map(look_at, urls))
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(look_at, urls))


def describe_part(url: str) -> tuple[int, pa.Schema]:
    """Its number of rows, and its columns."""

    def describe() -> tuple[int, pa.Schema]:
        with open_part(url) as part:
            return part.metadata.num_rows, part.schema_arrow

    return retried(describe)


def read_part(url: str, columns: Sequence[str] | None = None) -> pa.Table:
    def read() -> pa.Table:
        with open_part(url) as part:
            return part.read(columns, use_threads=False)

    return retried(read)


def verify_part(url: str, columns: Sequence[str] | None = None) -> None:
    """Decode it all and check its checksums, in little memory."""

    def verify() -> None:
        with open_part(url) as part:
            for batch in part.iter_batches(2048, columns=columns, use_threads=False):
                batch.validate(full=True)

    retried(verify)


def write_part(url: str, rows: pa.Table, **layout: Any) -> None:
    pq.write_table(rows, data := io.BytesIO(), write_page_checksum=True, **{"compression": "zstd"} | layout)
    write_whole(url, data.getvalue())


def widened(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    """The rows in a schema that has more columns, or more fields within them. What they lack is null."""
    columns = [
        rows[field.name].cast(field.type) if field.name in rows.column_names else pa.nulls(len(rows), field.type)
        for field in schema
    ]
    return pa.table(columns, schema=schema)
